//! The record of each instruction, calls aside.

use smallvec::smallvec;

use super::Loader;
use super::error::{ReadError, Result, fail};
use super::words::{Words, entry};
use crate::bitcode::codes::function as code;
use crate::bitcode::encoding::{unpack_alloca_align, unpack_flags, unpack_signed};
use crate::instruction::{
    Access, Alloca, BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Op, Operands, Ordering,
    RmwOp, SyncScope, typing,
};
use crate::{Align, Instruction, Type, Value};

/// An instruction whose flags, if it has any, are packed in `word`.
#[inline]
pub(super) fn build(op: Op, ty: Type, operands: Operands, word: u64) -> Instruction {
    Instruction { flags: unpack_flags(&op, word), op, ty, operands }
}

/// `flag` if the next word is not 0.
#[inline]
fn flag_if(words: &mut Words<'_>, flag: Flags) -> Result<Flags> {
    Ok(if words.word()? != 0 { flag } else { Flags::empty() })
}

fn ordering(words: &mut Words<'_>) -> Result<Ordering> {
    words.keyword("ordering", Ordering::from_code)
}

impl Loader<'_> {
    /// The number of the value that is as far back as the next word says.
    #[inline]
    pub(super) fn relative_id(&self, words: &mut Words<'_>) -> Result<u64> {
        Ok((self.values.len() as u32).wrapping_sub(words.word()? as u32).into())
    }

    /// A value, which its type follows if it is yet to be defined.
    #[inline]
    pub(super) fn typed_value(&mut self, words: &mut Words<'_>) -> Result<Value> {
        let id = self.relative_id(words)?;
        match self.defined_value(id) {
            Some(value) => Ok(value),
            None => self.forward_value(id, self.ty(words)?.clone()),
        }
    }

    /// A value whose type is known.
    #[inline]
    pub(super) fn value(&mut self, words: &mut Words<'_>, ty: &Type) -> Result<Value> {
        self.value_of_type(self.relative_id(words)?, ty)
    }

    #[inline]
    fn type_of(&self, value: Value) -> Result<&Type> {
        Ok(self.module.type_of(&self.local.body, value)?)
    }

    /// Two values of one type, and that type.
    #[inline]
    fn value_pair(&mut self, words: &mut Words<'_>) -> Result<(Value, Value, Type)> {
        let left = self.typed_value(words)?;
        let ty = self.type_of(left)?.clone();
        Ok((left, self.value(words, &ty)?, ty))
    }

    /// A type, and then a value of it.
    fn type_and_value(&mut self, words: &mut Words<'_>) -> Result<(Type, Value)> {
        let ty = self.ty(words)?.clone();
        self.value(words, &ty).map(|value| (ty, value))
    }

    #[inline]
    pub(super) fn block(&self, words: &mut Words<'_>) -> Result<Value> {
        entry(&self.local.blocks, words.word()?, "block").map(|&block| block.into())
    }

    fn sync_scope(&self, words: &mut Words<'_>) -> Result<SyncScope> {
        entry(&self.sync_scopes, words.word()?, "`syncscope`").copied()
    }

    /// An ordering and a scope. The alignment is left to the caller.
    fn atomic_access(&self, words: &mut Words<'_>) -> Result<Access> {
        Ok(Access { ordering: ordering(words)?, scope: self.sync_scope(words)?, align: Align::ONE })
    }

    /// The end of a load or a store.
    #[inline]
    fn access(&self, words: &mut Words<'_>, is_atomic: bool) -> Result<(Access, Flags)> {
        let (align, flags) = (words.align()?, flag_if(words, Flags::VOLATILE)?);
        let access = if is_atomic { self.atomic_access(words)? } else { Access::plain(align) };
        Ok((Access { align, ..access }, flags))
    }

    #[inline]
    pub(super) fn instruction(&mut self, code: u32, words: &mut Words<'_>) -> Result<Instruction> {
        Ok(match code {
            code::LOAD | code::ATOMIC_LOAD => {
                let (address, ty) = (self.typed_value(words)?, self.ty(words)?.clone());
                let (access, flags) = self.access(words, code == code::ATOMIC_LOAD)?;
                Instruction { flags, ..Instruction::new(Op::Load(access), ty, &[address]) }
            }
            code::STORE | code::ATOMIC_STORE => {
                let (address, value) = (self.typed_value(words)?, self.typed_value(words)?);
                let (access, flags) = self.access(words, code == code::ATOMIC_STORE)?;
                let store = Instruction::new(Op::Store(access), Type::Void, &[value, address]);
                Instruction { flags, ..store }
            }
            code::GEP => {
                let (flags, source) = (words.word()?, self.ty(words)?.clone());
                let mut operands = Operands::with_capacity(words.0.len());
                operands.push(self.typed_value(words)?);
                words.each(|words| self.typed_value(words).map(|index| operands.push(index)))?;
                let indices = operands[1..].iter().filter_map(|&index| self.type_of(index).ok());
                let ty = typing::gep(self.type_of(operands[0])?, indices);
                build(Op::Gep(source), ty, operands, flags)
            }
            code::ALLOCA => {
                let (ty, count_type) = (self.ty(words)?.clone(), self.ty(words)?.clone());
                let count = self.value_of_type(words.word()?, &count_type)?;
                let packed = words.word()?;
                let align = Words(&[packed]).keyword("alignment", unpack_alloca_align)?;
                let space = match words.is_empty() {
                    true => self.module.layout.alloca_address_space(),
                    false => words.address_space()?,
                };
                let op = Op::Alloca(Box::new(Alloca { ty, align }));
                build(op, Type::ptr_in(space), smallvec![count], packed)
            }
            code::BINARY => {
                let (left, right, ty) = self.value_pair(words)?;
                let is_float = ty.scalar().is_float();
                let op = words.keyword("operator", |code| {
                    let mut all = BinaryOp::ALL.iter().copied();
                    all.find(|op| op.code() == code && op.is_float() == is_float)
                })?;
                build(Op::Binary(op), ty, smallvec![left, right], words.or_zero())
            }
            code::COMPARE => {
                let (left, right, ty) = self.value_pair(words)?;
                let op = words.keyword("predicate", |code| {
                    let float = || FloatPredicate::from_code(code).map(Op::FCmp);
                    IntPredicate::from_code(code).map(Op::ICmp).or_else(float)
                })?;
                build(op, typing::comparison(&ty), smallvec![left, right], words.or_zero())
            }
            code::CAST => {
                let (value, ty) = (self.typed_value(words)?, self.ty(words)?.clone());
                let op = Op::Cast(words.keyword("cast", CastOp::from_code)?);
                build(op, ty, smallvec![value], words.or_zero())
            }
            code::SELECT => {
                let (then, otherwise, ty) = self.value_pair(words)?;
                let operands = smallvec![self.typed_value(words)?, then, otherwise];
                build(Op::Select, ty, operands, words.or_zero())
            }
            code::PHI => {
                let ty = self.ty(words)?.clone();
                let mut operands = Operands::with_capacity(words.0.len() & !1);
                while words.0.len() >= 2 {
                    let back = unpack_signed(words.word()?);
                    let id = (self.values.len() as i64).wrapping_sub(back) as u64;
                    operands.push(self.value_of_type(id, &ty)?);
                    operands.push(self.block(words)?);
                }
                build(Op::Phi, ty, operands, words.or_zero())
            }
            code::BR => {
                let then = self.block(words)?;
                if words.is_empty() {
                    return Ok(Instruction::new(Op::Br, Type::Void, &[then]));
                }
                let (otherwise, condition) = (self.block(words)?, self.value(words, &Type::I1)?);
                Instruction::new(Op::Br, Type::Void, &[condition, then, otherwise])
            }
            code::CALL | code::INVOKE | code::CALL_BR => self.call(code, words)?,
            code::CMPXCHG | code::ATOMIC_RMW | code::FENCE => self.atomic(code, words)?,
            _ => self.rare_instruction(code, words)?,
        })
    }

    fn atomic(&mut self, code: u32, words: &mut Words<'_>) -> Result<Instruction> {
        if code == code::FENCE {
            let op = Op::Fence(ordering(words)?, self.sync_scope(words)?);
            return Ok(Instruction::new(op, Type::Void, &[]));
        }
        let address = self.typed_value(words)?;
        if code == code::CMPXCHG {
            let (expected, new, ty) = self.value_pair(words)?;
            let (volatile, access) = (flag_if(words, Flags::VOLATILE)?, self.atomic_access(words)?);
            let (failure, flags) = (ordering(words)?, volatile | flag_if(words, Flags::WEAK)?);
            let op = Op::CmpXchg { access: Access { align: words.align()?, ..access }, failure };
            let operands = smallvec![address, expected, new];
            return Ok(Instruction { op, ty: typing::cmpxchg(&ty), operands, flags });
        }
        let (value, op) = (self.typed_value(words)?, words.keyword("operator", RmwOp::from_code)?);
        let (flags, access) = (flag_if(words, Flags::VOLATILE)?, self.atomic_access(words)?);
        let op = Op::AtomicRmw(op, Access { align: words.align()?, ..access });
        let (ty, operands) = (self.type_of(value)?.clone(), smallvec![address, value]);
        Ok(Instruction { op, ty, operands, flags })
    }

    fn rare_instruction(&mut self, code: u32, words: &mut Words<'_>) -> Result<Instruction> {
        let mut operands = Operands::new();
        let (op, ty) = match code {
            code::FNEG | code::FREEZE => {
                operands.push(self.typed_value(words)?);
                let op = match code {
                    code::FNEG => words.keyword("operator", |it| (it == 0).then_some(Op::FNeg))?,
                    _ => Op::Freeze,
                };
                let ty = self.type_of(operands[0])?.clone();
                return Ok(build(op, ty, operands, words.or_zero()));
            }
            code::EXTRACT_ELEMENT => {
                operands.extend([self.typed_value(words)?, self.typed_value(words)?]);
                (Op::ExtractElement, self.type_of(operands[0])?.scalar().clone())
            }
            code::INSERT_ELEMENT => {
                let vector = self.typed_value(words)?;
                let ty = self.type_of(vector)?.clone();
                operands.extend([
                    vector,
                    self.value(words, ty.scalar())?,
                    self.typed_value(words)?,
                ]);
                (Op::InsertElement, ty)
            }
            code::SHUFFLE => {
                let (left, right, input) = self.value_pair(words)?;
                operands.extend([left, right, self.typed_value(words)?]);
                let ty = typing::shuffle(&input, self.type_of(operands[2])?);
                let Some(ty) = ty else { fail!("a `shufflevector` is not of vectors") };
                (Op::ShuffleVector, ty)
            }
            code::EXTRACT_VALUE | code::INSERT_VALUE => {
                for _ in 0..if code == code::INSERT_VALUE { 2 } else { 1 } {
                    operands.push(self.typed_value(words)?);
                }
                let (whole, mut path) = (self.type_of(operands[0])?, thin_vec::ThinVec::new());
                words.each(|words| words.narrow().map(|index| path.push(index)))?;
                match self.module.structs.nested_member(whole, &path) {
                    Some(_) if code == code::INSERT_VALUE => (Op::InsertValue(path), whole.clone()),
                    Some(member) => (Op::ExtractValue(path), member.clone()),
                    None => fail!("the indices into an aggregate lead nowhere"),
                }
            }
            code::VA_ARG => {
                operands.push(self.type_and_value(words)?.1);
                (Op::VaArg, self.ty(words)?.clone())
            }
            code::LANDING_PAD => {
                let (ty, flags) = (self.ty(words)?.clone(), flag_if(words, Flags::CLEANUP)?);
                for _ in 0..words.word()? {
                    // The type of a clause says again whether it is a filter.
                    operands.push(words.word().and_then(|_| self.typed_value(words))?);
                }
                return Ok(Instruction { op: Op::LandingPad, ty, operands, flags });
            }
            code::CATCH_PAD | code::CLEANUP_PAD => {
                operands.push(self.value(words, &Type::Token)?);
                for _ in 0..words.word()? {
                    operands.push(self.typed_value(words)?);
                }
                (if code == code::CATCH_PAD { Op::CatchPad } else { Op::CleanupPad }, Type::Token)
            }
            _ => return self.terminator(code, words),
        };
        Ok(build(op, ty, operands, 0))
    }

    /// A terminator that is neither `br` nor a call. Most end in a list of blocks.
    fn terminator(&mut self, code: u32, words: &mut Words<'_>) -> Result<Instruction> {
        let mut operands = Operands::with_capacity(words.0.len());
        let op = match code {
            code::UNREACHABLE => Op::Unreachable,
            code::RET if words.is_empty() => Op::Ret,
            code::RET | code::RESUME => {
                operands.push(self.typed_value(words)?);
                if code == code::RET { Op::Ret } else { Op::Resume }
            }
            code::SWITCH => {
                let (ty, value) = self.type_and_value(words)?;
                operands.extend([value, self.block(words)?]);
                words.each(|words| {
                    operands.push(self.value_of_type(words.word()?, &ty)?);
                    self.block(words).map(|dest| operands.push(dest))
                })?;
                Op::Switch
            }
            code::INDIRECT_BR => {
                operands.push(self.type_and_value(words)?.1);
                Op::IndirectBr
            }
            code::CATCH_RET | code::CLEANUP_RET => {
                operands.push(self.value(words, &Type::Token)?);
                if code == code::CATCH_RET { Op::CatchRet } else { Op::CleanupRet }
            }
            code::CATCH_SWITCH => {
                operands.push(self.value(words, &Type::Token)?);
                Op::CatchSwitch { has_unwind: words.word()? < words.0.len() as u64 }
            }
            _ => return Err(ReadError::unknown("instruction", code)),
        };
        words.each(|words| self.block(words).map(|dest| operands.push(dest)))?;
        let ty = if code == code::CATCH_SWITCH { Type::Token } else { Type::Void };
        Ok(build(op, ty, operands, 0))
    }
}
