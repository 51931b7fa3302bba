//! How the types of an overload are spelled in its name.

use bstr::{BString, ByteVec};

use super::Intrinsic;
use crate::Type;
use crate::types::{FloatKind, StructName};

impl Intrinsic {
    /// The name of one overload, such as `llvm.memcpy.p0.p0.i64`.
    pub fn mangle(self, overloads: &[Type]) -> BString {
        let mut name = BString::from(self.name());
        for ty in overloads {
            name.push(b'.');
            spell(&mut name, ty);
        }
        name
    }

    /// The names that an overload may have. Numbered structs are all spelled alike, so with one of
    /// those any number follows.
    pub(super) fn names(self, overloads: &[Type]) -> impl Iterator<Item = BString> + use<> {
        let (name, numbered) = (self.mangle(overloads), overloads.iter().any(has_numbered_struct));
        (0..if numbered { u32::MAX } else { 1 }).map(move |number| {
            let mut name = name.clone();
            if numbered {
                name.push_str(format!(".{number}"));
            }
            name
        })
    }

    /// Whether `name` is right for this overload.
    pub(crate) fn is_mangled_as(self, overloads: &[Type], name: &[u8]) -> bool {
        match name.strip_prefix(self.mangle(overloads).as_slice()) {
            Some([b'.', number @ ..]) if overloads.iter().any(has_numbered_struct) => {
                !number.is_empty() && number.iter().all(u8::is_ascii_digit)
            }
            Some([]) => !overloads.iter().any(has_numbered_struct),
            _ => false,
        }
    }
}

fn has_numbered_struct(ty: &Type) -> bool {
    matches!(ty, Type::Named(name) if matches!(**name, StructName::Number(_)))
        || ty.parts().any(has_numbered_struct)
}

fn spell(out: &mut BString, ty: &Type) {
    let (before, after): (String, &str) = match ty {
        Type::Void => ("isVoid".into(), ""),
        Type::Metadata => ("Metadata".into(), ""),
        Type::X86Amx => ("x86amx".into(), ""),
        Type::Float(FloatKind::BFloat) => ("bf16".into(), ""),
        Type::Float(FloatKind::PpcFp128) => ("ppcf128".into(), ""),
        Type::Float(kind) => (format!("f{}", kind.bits()), ""),
        Type::Ptr { space, .. } => (format!("p{space}"), ""),
        Type::Array(array) => (format!("a{}", array.len), ""),
        Type::Vector(it) => (format!("{}v{}", if it.scalable { "nx" } else { "" }, it.len), ""),
        Type::Struct(_) => ("sl_".into(), "s"),
        Type::Function(it) => ("f_".into(), if it.variadic { "varargf" } else { "f" }),
        Type::Named(name) => {
            out.push_str("s_");
            if let StructName::Text(text) = &**name {
                out.push_str(text);
            }
            return out.push(b's');
        }
        Type::Target(target) => {
            out.push(b't');
            out.push_str(&target.name);
            for part in &target.types {
                out.push(b'_');
                spell(out, part);
            }
            target.ints.iter().for_each(|int| out.push_str(format!("_{int}")));
            return out.push(b't');
        }
        Type::Int(_) | Type::Label | Type::Token | Type::Oversized => (ty.to_string(), ""),
    };
    out.push_str(before);
    ty.parts().for_each(|part| spell(out, part));
    out.push_str(after);
}
