//! Types as LLVM's assembly spells them.

use std::fmt;

use super::{StructName, StructType, Type};
use crate::escape::{write_name, write_number, write_quoted};

fn write_list(out: &mut Vec<u8>, types: &[Type], renumber: &dyn Fn(u32) -> u32) {
    for (position, ty) in types.iter().enumerate() {
        if position > 0 {
            out.extend_from_slice(b", ");
        }
        ty.write(out, renumber);
    }
}

impl StructType {
    pub(crate) fn write(&self, out: &mut Vec<u8>, renumber: &dyn Fn(u32) -> u32) {
        out.extend(self.packed.then_some(b'<'));
        if self.fields.is_empty() {
            out.extend_from_slice(b"{}");
        } else {
            out.extend_from_slice(b"{ ");
            write_list(out, &self.fields, renumber);
            out.extend_from_slice(b" }");
        }
        out.extend(self.packed.then_some(b'>'));
    }
}

impl Type {
    /// Appends the type. `renumber` gives the printed number of each [`StructName::Number`].
    pub(crate) fn write(&self, out: &mut Vec<u8>, renumber: &dyn Fn(u32) -> u32) {
        match self {
            Self::Void => out.extend_from_slice(b"void"),
            Self::Label => out.extend_from_slice(b"label"),
            Self::Metadata => out.extend_from_slice(b"metadata"),
            Self::Token => out.extend_from_slice(b"token"),
            Self::X86Amx => out.extend_from_slice(b"x86_amx"),
            Self::Oversized => out.extend_from_slice(b"<oversized>"),
            Self::Int(bits) => {
                out.push(b'i');
                write_number(out, *bits);
            }
            Self::Float(kind) => out.extend_from_slice(kind.name().as_bytes()),
            Self::Ptr { space: 0, .. } => out.extend_from_slice(b"ptr"),
            Self::Ptr { space, .. } => {
                out.extend_from_slice(b"ptr addrspace(");
                write_number(out, *space);
                out.push(b')');
            }
            Self::Array(array) => {
                out.push(b'[');
                write_number(out, array.len);
                out.extend_from_slice(b" x ");
                array.element.write(out, renumber);
                out.push(b']');
            }
            Self::Vector(vector) => {
                out.extend_from_slice(if vector.scalable { b"<vscale x " } else { b"<" });
                write_number(out, vector.len);
                out.extend_from_slice(b" x ");
                vector.element.write(out, renumber);
                out.push(b'>');
            }
            Self::Struct(body) => body.write(out, renumber),
            Self::Named(name) => {
                out.push(b'%');
                match &**name {
                    StructName::Text(text) => write_name(out, text),
                    StructName::Number(number) => write_number(out, renumber(*number)),
                }
            }
            Self::Function(signature) => {
                signature.ret.write(out, renumber);
                out.extend_from_slice(b" (");
                write_list(out, &signature.params, renumber);
                out.extend_from_slice(match (signature.variadic, signature.params.is_empty()) {
                    (false, _) => b")",
                    (true, true) => b"...)",
                    (true, false) => b", ...)",
                });
            }
            Self::Target(target) => {
                out.extend_from_slice(b"target(");
                write_quoted(out, &target.name);
                for ty in &target.types {
                    out.extend_from_slice(b", ");
                    ty.write(out, renumber);
                }
                for &int in &target.ints {
                    out.extend_from_slice(b", ");
                    write_number(out, int);
                }
                out.push(b')');
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = Vec::new();
        self.write(&mut out, &|number| number);
        f.pad(&String::from_utf8_lossy(&out))
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
