//! The constants block.

use rustc_hash::FxHashMap;

use super::Emitter;
use super::error::{Result, WriteError};
use super::function::number_blocks;
use super::tables::push_range;
use crate::bitcode::bitstream::{Abbreviation, Encoding};
use crate::bitcode::codes::{block, constant as code};
use crate::bitcode::encoding::{pack_flags, pack_float, pack_signed, pack_words};
use crate::constant::{ConstExpr, ConstKind, Constant, Constants, InlineAsm};
use crate::instruction::Op;
use crate::limits::MAX_PARTS;
use crate::{Block, Global, Type, Value};

const BYTES: &[Encoding] = &[Encoding::Array, Encoding::Fixed(8)];
const SET_TYPE: Abbreviation =
    Abbreviation { index: 0, code: code::SET_TYPE, operands: &[Encoding::Vbr(6)] };
const INT: Abbreviation = Abbreviation { index: 1, code: code::INT, operands: &[Encoding::Vbr(8)] };
const STRING: Abbreviation = Abbreviation { index: 2, code: code::STRING, operands: BYTES };
const C_STRING: Abbreviation = Abbreviation { index: 3, code: code::C_STRING, operands: BYTES };

/// How many constants come before one for which [`is_shuffled_splat`] holds.
pub(super) const AUXILIARY_CONSTANTS: u32 = 4;

/// Whether a constant is an array or a vector whose record holds its numbers themselves.
pub(super) fn is_plain_data(pool: &Constants, constant: &Constant) -> bool {
    let is_number = |element: &Type, member: Value| {
        pool.of(member).is_some_and(|member| {
            matches!(member.kind, ConstKind::Int(_) | ConstKind::Float(_)) && member.ty == *element
        })
    };
    match (&constant.kind, &constant.ty, constant.ty.parts().next()) {
        (&ConstKind::Splat(lane), Type::Vector(_), Some(element)) => is_number(element, lane),
        (ConstKind::Aggregate(members), Type::Array(_) | Type::Vector(_), Some(element)) => {
            matches!(element.primitive_bits(), Some(8 | 16 | 32 | 64))
                && members.iter().all(|&member| is_number(element, member))
        }
        _ => false,
    }
}

/// Whether a constant is a splat that bitcode can only spell as a shuffle of an insertion.
pub(super) fn is_shuffled_splat(pool: &Constants, constant: &Constant) -> bool {
    matches!((&constant.kind, constant.ty.lanes()), (ConstKind::Splat(_), Some((_, true))))
        && !is_plain_data(pool, constant)
}

fn mismatch(ty: &Type) -> WriteError {
    WriteError::new(format_args!("a constant does not suit its type, `{ty}`"))
}

/// What carries over from one record of the block to the next.
struct Progress {
    ty: Option<u64>,
    next_id: u64,
    block_numbers: FxHashMap<Global, Vec<u32>>,
}

impl Emitter<'_> {
    pub(super) fn write_constants(&mut self) -> Result {
        if self.ids.constants.is_empty() {
            return Ok(());
        }
        self.out.enter(block::CONSTANTS, 3);
        [SET_TYPE, INT, STRING, C_STRING].iter().for_each(|it| self.out.define(it));
        let next_id = self.ids.symbols.len() as u64;
        let mut progress = Progress { ty: None, next_id, block_numbers: FxHashMap::default() };
        for constant in &self.ids.constants {
            self.write_constant(constant, &mut progress)?;
        }
        self.out.exit();
        Ok(())
    }

    /// Prepares for the record of a constant of this type, and returns its number.
    fn begin_constant(&mut self, ty: &Type, progress: &mut Progress) -> Result<u64> {
        let ty = self.tables.ty(ty)?;
        if progress.ty.replace(ty) != Some(ty) {
            self.out.abbreviated(&SET_TYPE, &[ty]);
        }
        progress.next_id += 1;
        Ok(progress.next_id - 1)
    }

    fn write_constant(&mut self, constant: &Constant, progress: &mut Progress) -> Result {
        let (pool, ids) = (&self.module.constants, self.ids);
        if let ConstKind::Splat(lane) = constant.kind
            && is_shuffled_splat(pool, constant)
        {
            return self.write_shuffled_splat(&constant.ty, lane, progress);
        }
        self.begin_constant(&constant.ty, progress)?;
        match &constant.kind {
            ConstKind::Int(_) | ConstKind::Float(_) => self.write_number(constant)?,
            ConstKind::Zero => self.emit(code::NULL),
            ConstKind::Undef => self.emit(code::UNDEF),
            ConstKind::Poison => self.emit(code::POISON),
            ConstKind::Bytes(bytes) => match bytes.split_last() {
                Some((0, text)) => self.out.with_bytes(&C_STRING, &[], text),
                _ => self.out.with_bytes(&STRING, &[], bytes),
            },
            ConstKind::Aggregate(members) if is_plain_data(pool, constant) => {
                let number = |&member: &Value| match pool.of(member).map(|it| &it.kind) {
                    Some(&ConstKind::Float(bits)) => bits as u64,
                    _ => pool.as_u64(member).unwrap_or(0),
                };
                self.out.record_from(code::DATA, members.iter().map(number));
            }
            ConstKind::Aggregate(members) => {
                self.out.record_from(code::AGGREGATE, members.iter().map(|&it| ids.value_id(it)));
            }
            &ConstKind::Splat(lane) => match (pool.of(lane), constant.ty.lanes()) {
                // A number whose type is a vector stands for a splat.
                (Some(number), _) if is_plain_data(pool, constant) => self.write_number(number)?,
                (_, Some((len, _))) if len <= MAX_PARTS => {
                    let lanes = std::iter::repeat_n(ids.value_id(lane), len as usize);
                    self.out.record_from(code::AGGREGATE, lanes);
                }
                _ => return Err(mismatch(&constant.ty)),
            },
            ConstKind::Expr(expr) => self.write_expression(expr)?,
            &ConstKind::BlockAddress { function, block } => {
                let block = self.block_number(function, block, progress)?;
                self.push_typed_constant(function.into())?;
                self.record.push(block);
                self.emit(code::BLOCK_ADDRESS);
            }
            &ConstKind::DsoLocalEquivalent(global) => {
                self.push_typed_constant(global)?;
                self.emit(code::DSO_LOCAL_EQUIVALENT);
            }
            &ConstKind::NoCfi(global) => {
                self.push_typed_constant(global)?;
                self.emit(code::NO_CFI);
            }
            ConstKind::PtrAuth(operands) => {
                self.out.record(code::PTR_AUTH, &operands.map(|it| ids.value_id(it)));
            }
            ConstKind::InlineAsm(asm) => self.write_inline_asm(asm)?,
        }
        Ok(())
    }

    fn write_number(&mut self, number: &Constant) -> Result {
        match (&number.kind, &number.ty) {
            (ConstKind::Int(int), &Type::Int(bits)) => match int.to_i64() {
                Some(small) if bits <= 64 || small >= 0 => {
                    self.out.abbreviated(&INT, &[pack_signed(small)]);
                }
                _ => self.out.record(code::WIDE_INT, &pack_words(int, bits)),
            },
            (&ConstKind::Float(bits), &Type::Float(kind)) => {
                let words = pack_float(kind, bits);
                self.out.record(code::FLOAT, &words[..kind.bits().div_ceil(64) as usize]);
            }
            _ => return Err(mismatch(&number.ty)),
        }
        Ok(())
    }

    fn write_shuffled_splat(&mut self, ty: &Type, lane: Value, progress: &mut Progress) -> Result {
        let poison = self.begin_constant(ty, progress)?;
        self.emit(code::POISON);
        let zero = self.begin_constant(&Type::I64, progress)?;
        self.emit(code::NULL);
        let mask = self.begin_constant(&ty.with_scalar(Type::I32), progress)?;
        self.emit(code::NULL);
        let inserted = self.begin_constant(ty, progress)?;
        let operands = [poison, self.ids.value_id(lane), self.tables.ty(&Type::I64)?, zero];
        self.out.record(code::INSERT_ELEMENT, &operands);
        self.begin_constant(ty, progress)?;
        self.out.record(code::SHUFFLE, &[inserted, poison, mask]);
        Ok(())
    }

    /// Appends the type and the number of a constant or a global.
    pub(super) fn push_typed_constant(&mut self, value: Value) -> Result {
        let ty = self.tables.ty(self.module.type_of(None, value)?)?;
        self.record.extend([ty, self.ids.value_id(value)]);
        Ok(())
    }

    fn write_expression(&mut self, expr: &ConstExpr) -> Result {
        let (inst, ids) = (&expr.inst, self.ids);
        let flags = pack_flags(&inst.op, inst.flags);
        let code = match (&inst.op, &inst.operands[..]) {
            (Op::Binary(op), &[left, right]) => {
                self.record.extend([op.code(), ids.value_id(left), ids.value_id(right), flags]);
                code::BINARY
            }
            (Op::Cast(op), &[value]) => {
                self.record.push(op.code());
                self.push_typed_constant(value)?;
                code::CAST
            }
            (Op::Gep(source), operands @ &[base, ..]) => {
                self.record.extend([self.tables.ty(source)?, flags]);
                if let Some((start, end)) = expr.in_range {
                    let space = self.module.type_of(None, base)?.scalar().address_space();
                    let bits = self.module.layout.index_bits(space.unwrap_or(0));
                    push_range(&mut self.record, bits, &start.into(), &end.into())?;
                }
                operands.iter().try_for_each(|&operand| self.push_typed_constant(operand))?;
                if expr.in_range.is_some() { code::GEP_IN_RANGE } else { code::GEP }
            }
            (Op::ExtractElement, &[vector, index]) => {
                self.push_typed_constant(vector)?;
                self.push_typed_constant(index)?;
                code::EXTRACT_ELEMENT
            }
            (Op::InsertElement, &[vector, element, index]) => {
                self.record.extend([vector, element].map(|it| ids.value_id(it)));
                self.push_typed_constant(index)?;
                code::INSERT_ELEMENT
            }
            (Op::ShuffleVector, &[left, right, mask]) => {
                self.push_typed_constant(left)?;
                self.record.extend([right, mask].map(|it| ids.value_id(it)));
                code::RESIZING_SHUFFLE
            }
            (op, operands) => {
                let (name, count) = (op.name(), operands.len());
                let reason = format!("there is no constant `{name}` with {count} operands");
                return Err(WriteError::new(reason));
            }
        };
        self.emit(code);
        Ok(())
    }

    fn write_inline_asm(&mut self, asm: &InlineAsm) -> Result {
        let flags = [asm.unwind, asm.intel_dialect, asm.align_stack, asm.side_effects];
        let flags = flags.into_iter().fold(0, |bits, flag| bits << 1 | u64::from(flag));
        self.record.extend([self.tables.ty(&asm.signature.clone().into())?, flags]);
        for text in [&asm.text, &asm.constraints] {
            self.record.push(text.len() as u64);
            self.record.extend(text.iter().map(|&byte| u64::from(byte)));
        }
        self.emit(code::INLINE_ASM);
        Ok(())
    }

    fn block_number(&self, function: Global, block: Block, progress: &mut Progress) -> Result<u64> {
        let symbol = &self.ids.symbols[self.ids.value_id(function.into()) as usize];
        let body = symbol.data.as_function().map(|function| &function.body);
        let Some(body) = body.filter(|body| symbol.has_body() && body.is_placed(block)) else {
            let name = symbol.data.name();
            let reason =
                format!("a `blockaddress` names a block that `@{name}` does not have here");
            return Err(WriteError::new(reason));
        };
        let numbers = progress.block_numbers.entry(function).or_insert_with(|| {
            let mut numbers = Vec::new();
            number_blocks(body, &mut numbers);
            numbers
        });
        Ok(numbers[block.index()].into())
    }
}
