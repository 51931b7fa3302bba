//! Constants and inline assembly.

use std::io::Write;

use rustc_apfloat::{Float, ieee};

use super::writer::Writer;
use crate::constant::{ConstExpr, ConstKind, InlineAsm, Int, float};
use crate::instruction::Op;
use crate::types::FloatKind;
use crate::{Constant, Type, Value};

/// The longest vector of equal lanes that is written lane by lane where LLVM would do so.
const MAX_SPELLED_LANES: u32 = 1 << 16;

impl Writer<'_> {
    /// A constant without its type.
    pub(super) fn constant(&mut self, constant: &Constant) {
        let ty = &constant.ty;
        match &constant.kind {
            ConstKind::Int(int) if matches!(ty, Type::Int(1)) => {
                self.put(if int.is_zero() { "false" } else { "true" });
            }
            ConstKind::Int(int) => self.int(int),
            ConstKind::Float(bits) => {
                self.float(ty.float_kind().unwrap_or(FloatKind::Double), *bits)
            }
            ConstKind::Zero => self.put(match ty {
                Type::Ptr { .. } => "null",
                Type::Token => "none",
                _ => "zeroinitializer",
            }),
            ConstKind::Undef => self.put("undef"),
            ConstKind::Poison => self.put("poison"),
            ConstKind::Aggregate(members) => self.aggregate(ty, members),
            ConstKind::Bytes(bytes) => {
                self.put("c");
                self.quoted(bytes);
            }
            ConstKind::Splat(lane) => match self.module.constants.of(*lane).map(|it| &it.kind) {
                Some(ConstKind::Int(_) | ConstKind::Float(_)) => {
                    self.enclosed("splat (", &[*lane], ")")
                }
                _ => self.splat_in_full(ty, *lane),
            },
            ConstKind::Expr(expr) => self.expression(expr),
            ConstKind::BlockAddress { function, block } => {
                self.put("blockaddress(");
                self.operand((*function).into());
                self.put(", ");
                self.local_of(*function, (*block).into());
                self.put(")");
            }
            ConstKind::DsoLocalEquivalent(global) => {
                self.put("dso_local_equivalent ");
                self.operand(*global);
            }
            ConstKind::NoCfi(global) => {
                self.put("no_cfi ");
                self.operand(*global);
            }
            ConstKind::PtrAuth(operands) => {
                let constants = &self.module.constants;
                let is_given = |&it: &Value| !constants.of(it).is_some_and(Constant::is_zero);
                let last = operands.iter().rposition(is_given).unwrap_or(0).max(1);
                self.enclosed("ptrauth (", &operands[..=last], ")");
            }
            ConstKind::InlineAsm(asm) => self.inline_asm(asm),
        }
    }

    #[inline]
    pub(super) fn int(&mut self, int: &Int) {
        match int.to_i64() {
            Some(small) => self.number(small),
            None => self.put(&int.to_string()),
        }
    }

    fn float(&mut self, kind: FloatKind, bits: u128) {
        let (low, high) = (bits as u64, (bits >> 64) as u64);
        // Writing to memory cannot fail.
        _ = match kind {
            FloatKind::Half => write!(self.out, "0xH{low:04X}"),
            FloatKind::BFloat => write!(self.out, "0xR{low:04X}"),
            FloatKind::X86Fp80 => write!(self.out, "0xK{high:04X}{low:016X}"),
            FloatKind::Fp128 => write!(self.out, "0xL{low:016X}{high:016X}"),
            FloatKind::PpcFp128 => write!(self.out, "0xM{low:016X}{high:016X}"),
            FloatKind::Single | FloatKind::Double => {
                let value = float::to_f64(kind, bits);
                match exact_decimal(value) {
                    Some(decimal) => write!(self.out, "{decimal}"),
                    None => write!(self.out, "0x{:X}", value.to_bits()),
                }
            }
        };
    }

    fn enclosed(&mut self, opening: &str, members: &[Value], closing: &str) {
        self.put(opening);
        self.typed_list(members);
        self.put(closing);
    }

    fn aggregate(&mut self, ty: &Type, members: &[Value]) {
        let (opening, closing) = match ty {
            Type::Array(_) => ("[", "]"),
            Type::Vector(_) => ("<", ">"),
            _ if self.module.structs.body(ty).is_some_and(|body| body.packed) => ("<{ ", " }>"),
            _ => ("{ ", " }"),
        };
        self.enclosed(opening, members, closing);
    }

    /// A vector of equal lanes, lane by lane if it can be.
    pub(super) fn splat_in_full(&mut self, ty: &Type, lane: Value) {
        match ty.lanes() {
            Some((len @ ..=MAX_SPELLED_LANES, false)) => {
                self.enclosed("<", &vec![lane; len as usize], ">");
            }
            _ => self.enclosed("splat (", &[lane], ")"),
        }
    }

    fn expression(&mut self, ConstExpr { inst, in_range }: &ConstExpr) {
        self.opcode(inst);
        if let Some((start, end)) = in_range {
            self.put(&format!(" inrange({start}, {end})"));
        }
        self.put(" (");
        match (&inst.op, &inst.operands[..]) {
            (Op::Gep(source), operands) => {
                self.ty(source);
                self.enclosed(", ", operands, "");
            }
            (Op::Cast(_), operands) => {
                self.enclosed("", operands, " to ");
                self.ty(&inst.ty);
            }
            (Op::ShuffleVector, [inputs @ .., mask]) => {
                self.typed_list(inputs);
                self.shuffle_mask(*mask);
            }
            (_, operands) => self.typed_list(operands),
        }
        self.put(")");
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.keyword("asm");
        self.keyword(asm.side_effects.then_some("sideeffect"));
        self.keyword(asm.align_stack.then_some("alignstack"));
        self.keyword(asm.intel_dialect.then_some("inteldialect"));
        self.keyword(asm.unwind.then_some("unwind"));
        self.quoted(&asm.text);
        self.put(", ");
        self.quoted(&asm.constraints);
    }
}

/// The value in six digits, if they read back as it. They are LLVM's digits, which are not always the
/// nearest: it prints 0.7 in hexadecimal.
fn exact_decimal(value: f64) -> Option<String> {
    let reads_back = |text: &String| value.is_finite() && text.parse() == Ok(value);
    // Most values fail with the nearest digits, which are far quicker to find.
    Some(format!("{value:.5e}")).filter(reads_back)?;
    let exact = ieee::Double::from_bits(value.to_bits().into());
    Some(format!("{exact:#padding$.6}", padding = 0)).filter(reads_back)
}
