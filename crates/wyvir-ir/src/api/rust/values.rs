//! The spelling of operands. A number is a bare literal wherever the builder gives it the right type.

use super::Speller;
use super::format::{joined, string};
use super::types::{flags, number, signature, ty};
use crate::constant::{ConstExpr, ConstKind, InlineAsm, float};
use crate::instruction::Op;
use crate::types::FloatKind;
use crate::{Constant, Instruction, Type, Value, ValueKind};

/// The longest tuple that is an `OperandList`.
const MAX_TUPLE: usize = 8;

/// What type the builder gives to a literal in some place.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Literal {
    /// The right one.
    Fitted,
    /// Its Rust type.
    AsWritten,
    /// None that can be relied on.
    Refused,
}

/// An expression. Those of one `class` can share an array.
pub(super) struct Expr {
    pub text: String,
    class: &'static str,
}

/// The items of an array, converted if they would have different types.
pub(super) fn of_one_type(items: Vec<Expr>) -> Vec<String> {
    let is_mixed = items.iter().any(|item| item.class != items[0].class);
    let convert = |it: Expr| if is_mixed { format!("Operand::from({})", it.text) } else { it.text };
    items.into_iter().map(convert).collect()
}

/// An `OperandList`.
pub(super) fn list(items: Vec<Expr>) -> String {
    let is_mixed = items.iter().any(|item| item.class != items[0].class);
    if items.is_empty() || is_mixed && items.len() <= MAX_TUPLE {
        format!("({})", joined(items.iter().map(|item| &item.text)))
    } else {
        format!("[{}]", joined(of_one_type(items)))
    }
}

fn literal(constant: &Constant, mode: Literal) -> Option<Expr> {
    let is_fitted = mode == Literal::Fitted;
    let (text, class) = match (&constant.kind, &constant.ty) {
        _ if mode == Literal::Refused => return None,
        (ConstKind::Int(int), Type::Int(1)) => ((!int.is_zero()).to_string(), "bool"),
        (ConstKind::Int(int), _) if is_fitted && int.to_i64().is_some() => (number(int), "integer"),
        (ConstKind::Int(int), Type::Int(8)) => (format!("{int}i8"), "i8"),
        (ConstKind::Int(int), Type::Int(16)) => (format!("{int}i16"), "i16"),
        (ConstKind::Int(int), Type::Int(32)) => (int.to_string(), "i32"),
        (ConstKind::Int(int), Type::Int(64)) => (format!("{int}i64"), "i64"),
        (&ConstKind::Float(bits), Type::Float(FloatKind::Single)) => {
            let number = Some(f32::from_bits(bits as u32)).filter(|it| it.is_finite())?;
            (format!("{number:?}f32"), "f32")
        }
        (&ConstKind::Float(bits), Type::Float(FloatKind::Double)) => {
            let number = Some(f64::from_bits(bits as u64)).filter(|it| it.is_finite())?;
            (format!("{number:?}"), "f64")
        }
        _ => return None,
    };
    Some(Expr { text, class })
}

pub(super) fn inline_asm(asm: &InlineAsm) -> String {
    let InlineAsm { side_effects, align_stack, intel_dialect, unwind, .. } = asm;
    format!(
        "InlineAsm {{ signature: {}, text: {}.into(), constraints: {}.into(), side_effects: \
         {side_effects}, align_stack: {align_stack}, intel_dialect: {intel_dialect}, unwind: {unwind} }}",
        signature(&asm.signature),
        string(&asm.text),
        string(&asm.constraints),
    )
}

impl Speller<'_> {
    /// Something that converts to an `Operand`. It borrows nothing, so what needs the module is made
    /// in a statement before it.
    pub(super) fn operand(&mut self, value: Value, mode: Literal) -> Expr {
        let module = self.module;
        match value.kind() {
            ValueKind::Const(constant) => {
                let constant = &module.constants[constant];
                if let Some(literal) = literal(constant, mode) {
                    return literal;
                } else if constant.operands().is_empty() {
                    return Expr { text: self.constant(constant), class: "Constant" };
                }
                self.make_constant(value, constant);
            }
            ValueKind::Inst(inst) if self.code.own(inst).is_none() => {
                let of = self.body.map_or(&Type::Void, |body| &body[inst].ty);
                return Expr { text: format!("Constant::poison({})", ty(of)), class: "Constant" };
            }
            ValueKind::Metadata(md)
                if module.metadata.node(md).is_none() && self.code.own(md).is_none() =>
            {
                let text = self.metadata(md);
                self.code.bind(md, b"metadata", "Md", text);
            }
            _ => {}
        }
        let variable = self.code.variable(value);
        Expr { text: variable.name.clone(), class: variable.ty }
    }

    pub(super) fn operands(&mut self, values: &[Value], mode: Literal) -> String {
        list(values.iter().map(|&value| self.operand(value, mode)).collect())
    }

    /// An expression that is exactly a `Value`.
    pub(super) fn value(&mut self, value: Value) -> String {
        if let Some(constant) = self.module.constants.of(value) {
            self.make_constant(value, constant);
            return self.code.name(value);
        }
        match self.operand(value, Literal::Refused) {
            Expr { text, class: "Value" } => text,
            Expr { text, class: "Constant" } => format!("b.value({text})"),
            Expr { text, .. } => format!("Value::from({text})"),
        }
    }

    fn make_constant(&mut self, value: Value, constant: &Constant) {
        if self.code.own(value).is_some() {
            return;
        }
        let (hint, text) = match (&constant.kind, literal(constant, Literal::AsWritten)) {
            (ConstKind::Aggregate(members), _) => {
                let (of, members) = (ty(&constant.ty), self.operands(members, Literal::Fitted));
                ("aggregate", format!("{}.aggregate({of}, {members})?", self.module_mut()))
            }
            (kind, literal) => {
                let hint = match kind {
                    ConstKind::Expr(expr) if matches!(expr.inst.op, Op::Gep(_)) => "address",
                    ConstKind::Splat(_) => "splat",
                    _ => "constant",
                };
                let text = literal.map_or_else(|| self.constant(constant), |it| it.text);
                (hint, format!("{}.constants.add({text})", self.module_mut()))
            }
        };
        self.code.bind(value, hint.as_bytes(), "Value", text);
    }

    /// An expression that is a `Constant`.
    fn constant(&mut self, constant: &Constant) -> String {
        let of = ty(&constant.ty);
        let kind = match &constant.kind {
            ConstKind::Int(int) => return format!("Constant::int({of}, {})", number(int)),
            ConstKind::Zero => return format!("Constant::zero({of})"),
            ConstKind::Undef => return format!("Constant::undef({of})"),
            ConstKind::Poison => return format!("Constant::poison({of})"),
            ConstKind::InlineAsm(asm) => return format!("Constant::from({})", inline_asm(asm)),
            ConstKind::Bytes(bytes) => {
                return match bytes.strip_suffix(&[0]) {
                    Some(text) => format!("Constant::c_string({})", string(text)),
                    None => format!("Constant::bytes({})", string(bytes)),
                };
            }
            &ConstKind::Float(bits) => {
                let kind = constant.ty.float_kind().unwrap_or(FloatKind::Double);
                let near = float::to_f64(kind, bits);
                if near.is_finite() && float::from_f64(kind, near).0 == bits {
                    return format!("Constant::float({of}, {near:?})");
                }
                format!("Float({bits:#x})")
            }
            ConstKind::Expr(expr) => match **expr {
                ConstExpr { ref inst, in_range: None } => {
                    return format!("Constant::expr({})", self.instruction(inst));
                }
                ConstExpr { ref inst, in_range } => {
                    let inst = self.instruction(inst);
                    format!("Expr(Box::new(ConstExpr {{ inst: {inst}, in_range: {in_range:?} }}))")
                }
            },
            ConstKind::Aggregate(members) => {
                format!("Aggregate(Box::new({}))", self.values(members))
            }
            ConstKind::PtrAuth(operands) => {
                format!("PtrAuth(Box::new({}))", self.values(&**operands))
            }
            &ConstKind::Splat(lane) => format!("Splat({})", self.value(lane)),
            &ConstKind::DsoLocalEquivalent(it) => format!("DsoLocalEquivalent({})", self.value(it)),
            &ConstKind::NoCfi(it) => format!("NoCfi({})", self.value(it)),
            &ConstKind::BlockAddress { function, block } => {
                let (function, block) = (self.global(function), self.code.name(block));
                format!("BlockAddress {{ function: {function}, block: {block} }}")
            }
        };
        format!("Constant {{ ty: {of}, kind: ConstKind::{kind} }}")
    }

    pub(super) fn values(&mut self, values: &[Value]) -> String {
        format!("[{}]", joined(values.iter().map(|&value| self.value(value))))
    }

    /// An `Instruction`, for a constant expression or what the builder has no method for.
    pub(super) fn instruction(&mut self, inst: &Instruction) -> String {
        let op = match &inst.op {
            Op::Binary(op) => format!("Binary(BinaryOp::{op:?})"),
            Op::Cast(op) => format!("Cast(CastOp::{op:?})"),
            Op::Gep(source) => format!("Gep({})", ty(source)),
            Op::Debug { kind, list } => {
                format!("Debug {{ kind: DebugKind::{kind:?}, list: {list} }}")
            }
            Op::Alloca(slot) => {
                let (of, align) = (ty(&slot.ty), slot.align);
                format!(
                    "Alloca(Box::new(Alloca {{ ty: {of}, align: Align::new({align}).unwrap() }}))"
                )
            }
            // The other operations that a constant can have carry nothing.
            op => format!("{op:?}"),
        };
        let (of, operands) = (ty(&inst.ty), self.values(&inst.operands));
        let plain = format!("Instruction::new(Op::{op}, {of}, &{operands})");
        if inst.flags.is_empty() {
            return plain;
        }
        format!("Instruction {{ flags: {}, ..{plain} }}", flags("Flags", inst.flags.keywords()))
    }
}
