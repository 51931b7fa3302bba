//! How llvmlite's dialect spells types, names and strings.

use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::prelude::*;
use wyvir::ir::Type;
use wyvir::ir::types::{FunctionType, StructName};

/// The name of a target type that starts with this is the text of a type, to print as it is.
const VERBATIM: &str = "\0";

static TYPED_POINTERS: AtomicBool = AtomicBool::new(true);

/// Set whether a pointer that has a pointee prints it.
#[pyfunction]
pub fn use_typed_pointers(enabled: bool) {
    TYPED_POINTERS.store(enabled, Ordering::Relaxed);
}

/// Return a name as it stands in double quotes, with them.
#[pyfunction]
pub fn quote(name: &str) -> String {
    let mut out = String::with_capacity(name.len() + 2);
    out.push('"');
    write_name(&mut out, name);
    out + "\""
}

/// Return bytes as they stand between double quotes.
#[pyfunction]
pub fn escape(data: &[u8]) -> String {
    let mut out = String::with_capacity(data.len());
    for &byte in data {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => out.push(byte.into()),
            _ => write_escape(&mut out, byte),
        }
    }
    out
}

fn write_escape(out: &mut String, byte: u8) {
    let digit = |value: u8| char::from(b"0123456789abcdef"[usize::from(value)]);
    out.extend(['\\', digit(byte >> 4), digit(byte & 15)]);
}

/// Appends a name as it stands between double quotes.
pub fn write_name(out: &mut String, mut name: &str) {
    while let Some(at) = name.bytes().position(|byte| matches!(byte, b'"' | b'\\' | 0)) {
        out.push_str(&name[..at]);
        write_escape(out, name.as_bytes()[at]);
        name = &name[at + 1..];
    }
    out.push_str(name);
}

pub fn write_number(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

/// A type that only its text is known of, such as one of a user's own class.
pub fn verbatim_type(text: &str) -> Type {
    Type::target(format!("{VERBATIM}{text}"), &[], &[])
}

pub fn spell_type(ty: &Type) -> String {
    let mut out = String::new();
    write_type(&mut out, ty);
    out
}

pub fn write_type(out: &mut String, ty: &Type) {
    match ty {
        Type::Void => out.push_str("void"),
        Type::Label => out.push_str("label"),
        Type::Int(1) => out.push_str("i1"),
        Type::Int(8) => out.push_str("i8"),
        Type::Int(32) => out.push_str("i32"),
        Type::Int(64) => out.push_str("i64"),
        Type::Int(bits) => {
            out.push('i');
            write_number(out, *bits);
        }
        Type::Float(kind) => out.push_str(kind.name()),
        Type::Ptr { space, .. } => {
            let pointee = ty.pointee().filter(|_| TYPED_POINTERS.load(Ordering::Relaxed));
            match pointee {
                Some(pointee) => write_type(out, pointee),
                None => out.push_str("ptr"),
            }
            write_address_space(out, " ", *space);
            out.extend(pointee.map(|_| '*'));
        }
        Type::Array(array) => write_repeated(out, "[", array.len, &array.element, "]"),
        Type::Vector(vector) => {
            let opening = if vector.scalable { "<vscale x " } else { "<" };
            write_repeated(out, opening, vector.len.into(), &vector.element, ">");
        }
        Type::Struct(body) => {
            out.push_str(if body.packed { "<{" } else { "{" });
            write_list(out, &body.fields);
            out.push_str(if body.packed { "}>" } else { "}" });
        }
        Type::Named(name) if let StructName::Text(name) = &**name => {
            out.push_str("%\"");
            write_name(out, &String::from_utf8_lossy(name));
            out.push('"');
        }
        Type::Function(signature) => write_signature(out, signature),
        Type::Target(target) if let Some(text) = target.name.strip_prefix(VERBATIM.as_bytes()) => {
            out.push_str(&String::from_utf8_lossy(text));
        }
        _ => out.push_str(&ty.to_string()),
    }
}

/// Appends `before` and `addrspace(space)`, unless it is the default one.
pub fn write_address_space(out: &mut String, before: &str, space: u32) {
    if space != 0 {
        out.push_str(&format!("{before}addrspace({space})"));
    }
}

pub fn write_signature(out: &mut String, signature: &FunctionType) {
    write_type(out, &signature.ret);
    out.push_str(" (");
    write_list(out, &signature.params);
    out.push_str(match (signature.variadic, signature.params.is_empty()) {
        (false, _) => ")",
        (true, true) => "...)",
        (true, false) => ", ...)",
    });
}

fn write_repeated(out: &mut String, opening: &str, count: u64, element: &Type, closing: &str) {
    out.push_str(opening);
    write_number(out, count);
    out.push_str(" x ");
    write_type(out, element);
    out.push_str(closing);
}

fn write_list(out: &mut String, types: &[Type]) {
    for (position, ty) in types.iter().enumerate() {
        if position > 0 {
            out.push_str(", ");
        }
        write_type(out, ty);
    }
}
