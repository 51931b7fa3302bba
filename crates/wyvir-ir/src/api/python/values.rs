//! The spelling of strings, types and operands.

use std::fmt::{Display, Write};

use super::Speller;
use crate::constant::ConstKind;
use crate::types::{FloatKind, StructName};
use crate::{Constant, Type, Value};

pub(super) fn boolean(value: bool) -> &'static str {
    if value { "True" } else { "False" }
}

impl Speller<'_> {
    /// A string literal, in ASCII.
    pub(super) fn string(&mut self, bytes: impl AsRef<[u8]>) -> String {
        let text = String::from_utf8_lossy(bytes.as_ref());
        if text.as_bytes() != bytes.as_ref() {
            self.unspellable.get_or_insert_with(|| text.to_string());
        }
        let quote = if text.contains('"') && !text.contains('\'') { '\'' } else { '"' };
        let mut literal = String::from(quote);
        for character in text.chars() {
            match character {
                _ if character == quote || character == '\\' => literal.extend(['\\', character]),
                ' '..='~' => literal.push(character),
                '\0'..='\u{ff}' => _ = write!(literal, "\\x{:02x}", u32::from(character)),
                _ => _ = write!(literal, "\\U{:08x}", u32::from(character)),
            }
        }
        literal.push(quote);
        literal
    }

    /// A list of string literals.
    pub(super) fn strings(&mut self, items: impl IntoIterator<Item: Display>) -> String {
        let literals = Vec::from_iter(items.into_iter().map(|item| self.string(item.to_string())));
        format!("[{}]", literals.join(", "))
    }

    pub(super) fn type_list(&mut self, types: &[Type]) -> String {
        Vec::from_iter(types.iter().map(|it| self.ty(it))).join(", ")
    }

    /// A type. One that is a single word in assembly gets a variable.
    pub(super) fn ty(&mut self, of: &Type) -> String {
        if let Some(name) = self.types.get(of) {
            return name.clone();
        }
        let expression = match of {
            Type::Void => "ir.VoidType()".into(),
            Type::Label => "ir.LabelType()".into(),
            Type::Metadata => "ir.MetaDataType()".into(),
            Type::Token => "ir.TokenType()".into(),
            Type::Int(bits) => format!("ir.IntType({bits})"),
            Type::Float(kind) => format!("ir.{}Type()", float_class(*kind)),
            Type::Ptr { space: 0, .. } => "ir.PointerType()".into(),
            Type::Ptr { space, .. } => format!("ir.PointerType(addrspace={space})"),
            Type::Named(name) => {
                let name = match &**name {
                    StructName::Text(text) => self.string(text),
                    StructName::Number(number) => number.to_string(),
                };
                format!("module.context.get_identified_type({name})")
            }
            Type::Array(it) => {
                return format!("ir.ArrayType({}, {})", self.ty(&it.element), it.len);
            }
            Type::Vector(it) => {
                let scalable = if it.scalable { ", scalable=True" } else { "" };
                return format!("ir.VectorType({}, {}{scalable})", self.ty(&it.element), it.len);
            }
            Type::Struct(it) => {
                let packed = if it.packed { ", packed=True" } else { "" };
                return format!("ir.LiteralStructType([{}]{packed})", self.type_list(&it.fields));
            }
            Type::Function(it) => {
                let (result, params) = (self.ty(&it.ret), self.type_list(&it.params));
                let variadic = if it.variadic { ", var_arg=True" } else { "" };
                return format!("ir.FunctionType({result}, [{params}]{variadic})");
            }
            Type::Target(it) => {
                let (name, types) = (self.string(&it.name), self.type_list(&it.types));
                return format!("ir.TargetExtType({name}, [{types}], {:?})", it.ints);
            }
            Type::X86Amx | Type::Oversized => format!("ir.types._VerbatimType(\"{of}\")"),
        };
        let name = self.fresh(of.to_string().as_bytes(), false);
        _ = writeln!(self.type_lines, "{name} = {expression}");
        self.types.insert(of.clone(), name.clone());
        name
    }

    pub(super) fn values(&mut self, values: &[Value]) -> String {
        Vec::from_iter(values.iter().map(|&value| self.value(value))).join(", ")
    }

    pub(super) fn value(&mut self, value: Value) -> String {
        if let Some(name) = self.variables.get(&value) {
            return name.clone();
        }
        let module = self.module;
        let ty = self.ty(module.type_of(self.body, value).unwrap_or(&Type::Void));
        if let Some(inst) = value.as_inst() {
            if !self.stand_ins.contains_key(&inst) {
                let name = self.fresh(b"later", true);
                self.line(format!("{name} = {ty}(ir.Poison)"));
                self.stand_ins.insert(inst, name);
            }
            return self.stand_ins[&inst].clone();
        }
        match module.constants.of(value).and_then(|constant| self.payload(constant)) {
            Some(payload) => format!("{ty}({payload})"),
            None => {
                let text = self.string(self.printer.operand(None, value));
                format!("ir.FormattedConstant({ty}, {text})")
            }
        }
    }

    /// The Python value that a type makes a constant from, if there is one.
    fn payload(&mut self, constant: &Constant) -> Option<String> {
        let finite = |number: f64| number.is_finite().then(|| format!("{number:?}"));
        match (&constant.kind, &constant.ty) {
            (ConstKind::Int(int), Type::Int(1)) => Some(boolean(!int.is_zero()).into()),
            (ConstKind::Int(int), _) => int.to_i64().map(|int| int.to_string()),
            (&ConstKind::Float(bits), Type::Float(FloatKind::Single)) => {
                finite(f32::from_bits(bits as u32).into())
            }
            (&ConstKind::Float(bits), Type::Float(FloatKind::Double)) => {
                finite(f64::from_bits(bits as u64))
            }
            (ConstKind::Zero, _) => Some("None".into()),
            (ConstKind::Undef | ConstKind::Poison, Type::Vector(_)) => None,
            (ConstKind::Undef, _) => Some("ir.Undefined".into()),
            (ConstKind::Poison, _) => Some("ir.Poison".into()),
            (ConstKind::Aggregate(members), _) => Some(format!("[{}]", self.values(members))),
            (ConstKind::Bytes(bytes), Type::Array(_)) => {
                Some(format!("bytearray(b\"{}\")", bytes.escape_ascii()))
            }
            _ => None,
        }
    }
}

fn float_class(kind: FloatKind) -> &'static str {
    match kind {
        FloatKind::Half => "Half",
        FloatKind::BFloat => "BFloat",
        FloatKind::Single => "Float",
        FloatKind::Double => "Double",
        FloatKind::X86Fp80 => "X86FP80",
        FloatKind::Fp128 => "FP128",
        FloatKind::PpcFp128 => "PPCFP128",
    }
}
