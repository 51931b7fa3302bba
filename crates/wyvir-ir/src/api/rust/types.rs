//! The spelling of what needs no module: types, flags and attributes.

use super::format::{joined, string};
use crate::Type;
use crate::attr::{AttrSet, Attribute};
use crate::constant::Int;
use crate::instruction::CallConv;
use crate::types::{FloatKind, FunctionType, StructName};

pub(super) fn ty(of: &Type) -> String {
    match of {
        Type::Void => "Type::Void".into(),
        Type::Label => "Type::Label".into(),
        Type::Metadata => "Type::Metadata".into(),
        Type::Token => "Type::Token".into(),
        Type::X86Amx => "Type::X86Amx".into(),
        Type::Oversized => "Type::Oversized".into(),
        Type::Int(bits @ (1 | 8 | 16 | 32 | 64 | 128)) => format!("Type::I{bits}"),
        Type::Int(bits) => format!("Type::Int({bits})"),
        Type::Float(FloatKind::BFloat) => "Type::BF16".into(),
        Type::Float(kind @ (FloatKind::X86Fp80 | FloatKind::PpcFp128)) => {
            format!("Type::Float(FloatKind::{kind:?})")
        }
        Type::Float(kind) => format!("Type::F{}", kind.bits()),
        Type::Ptr { space: 0, .. } => "Type::PTR".into(),
        Type::Ptr { space, .. } => format!("Type::ptr_in({space})"),
        Type::Array(array) => format!("Type::array({}, {})", ty(&array.element), array.len),
        Type::Vector(vector) => {
            let scalable = if vector.scalable { "scalable_" } else { "" };
            format!("Type::{scalable}vector({}, {})", ty(&vector.element), vector.len)
        }
        Type::Struct(body) => {
            let packed = if body.packed { "packed_" } else { "" };
            format!("Type::{packed}structure({})", type_array(&body.fields))
        }
        Type::Named(name) => match &**name {
            StructName::Text(text) => format!("Type::named({})", string(text)),
            StructName::Number(number) => format!("Type::from(StructName::Number({number}))"),
        },
        Type::Function(it) => {
            let make = if it.variadic { "variadic" } else { "function" };
            format!("Type::{make}({}, {})", ty(&it.ret), type_array(&it.params))
        }
        Type::Target(it) => {
            let (name, types) = (string(&it.name), type_slice(&it.types));
            format!("Type::target({name}, {types}, &[{}])", joined(&it.ints))
        }
    }
}

pub(super) fn type_slice(types: &[Type]) -> String {
    format!("&[{}]", joined(types.iter().map(ty)))
}

/// Types for a generic parameter, where an empty array must say what it lacks.
pub(super) fn type_array(types: &[Type]) -> String {
    if types.is_empty() { "[Type::Void; 0]".into() } else { type_slice(types)[1..].into() }
}

pub(super) fn signature(it: &FunctionType) -> String {
    format!("FunctionType::new({}, {}, {})", ty(&it.ret), type_array(&it.params), it.variadic)
}

/// A union of flags, such as `Flags::NUW | Flags::NSW`, from their keywords.
pub(super) fn flags<'a>(of: &str, keywords: impl Iterator<Item = &'a str>) -> String {
    let flags: Vec<_> = keywords.map(|word| format!("{of}::{}", word.to_uppercase())).collect();
    flags.join(" | ")
}

pub(super) fn convention(conv: CallConv) -> String {
    match conv {
        CallConv::C => "CallConv::C".into(),
        CallConv::FAST => "CallConv::FAST".into(),
        CallConv::COLD => "CallConv::COLD".into(),
        CallConv(number) => match conv.name() {
            Some(name) => format!("CallConv({number} /* {name} */)"),
            None => format!("CallConv({number})"),
        },
    }
}

/// A number as something that converts to an [`Int`]. Without a suffix it would be an `i32`.
pub(super) fn number(int: &Int) -> String {
    match i128::try_from(int.to_big()) {
        Ok(small) if i32::try_from(small).is_ok() => small.to_string(),
        Ok(small) if i64::try_from(small).is_ok() => format!("{small}i64"),
        Ok(large) => format!("{large}i128"),
        Err(_) => format!("\"{int}\".parse::<Int>().unwrap()"),
    }
}

pub(super) fn attribute_set(set: &AttrSet) -> String {
    let are_flags = set.iter().all(|it| matches!(it, Attribute::Flag(_)));
    let attribute = |attribute: &Attribute| match attribute {
        Attribute::Flag(kind) if are_flags => format!("AttrKind::{kind:?}"),
        Attribute::Flag(kind) => format!("Attribute::Flag(AttrKind::{kind:?})"),
        Attribute::Int(kind, value) => format!("Attribute::Int(AttrKind::{kind:?}, {value})"),
        Attribute::Type(kind, of) => format!("Attribute::Type(AttrKind::{kind:?}, {})", ty(of)),
        Attribute::Range { bits, lower, upper } => {
            let [lower, upper] = [lower, upper].map(|it| format!("Int::from({})", number(it)));
            format!("Attribute::Range {{ bits: {bits}, lower: {lower}, upper: {upper} }}")
        }
        Attribute::Ranges(ranges) => format!("Attribute::Ranges(Box::new({ranges:?}))"),
        Attribute::Text(key, value) => {
            format!("Attribute::text({}, {})", string(key), string(value))
        }
    };
    format!("AttrSet::from_iter([{}])", joined(set.iter().map(attribute)))
}
