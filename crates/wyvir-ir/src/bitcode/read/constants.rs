//! Constants blocks. A constant may come before its operands, so those that have any are put aside
//! until the block ends.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::error::{ReadError, Result, fail};
use super::words::{Words, entry, text};
use super::{Loader, each_record};
use crate::bitcode::bitstream::Reader;
use crate::bitcode::codes::constant as code;
use crate::bitcode::encoding::{unpack_flags, unpack_float, unpack_signed, unpack_words};
use crate::constant::{ConstExpr, ConstKind, InlineAsm};
use crate::instruction::{BinaryOp, CastOp, Flags, Op, Operands};
use crate::limits::MAX_NESTING;
use crate::{Block, Constant, Func, Instruction, Type, Value};

/// A record that has been put aside.
struct Waiting {
    code: u32,
    ty: Type,
    /// Where its operands are in [`Pending::words`].
    words: Range<usize>,
}

/// The records of one block that have been put aside, by the number of their value.
#[derive(Default)]
struct Pending {
    records: FxHashMap<u64, Waiting>,
    words: Vec<u64>,
}

/// What constants leave to be done.
#[derive(Default)]
pub(super) struct Constants {
    /// The blocks whose address was taken before their function was read, by position.
    pub awaited_blocks: FxHashMap<Func, FxHashMap<u64, Block>>,
    /// The blocks of the functions that were read before an address in them was taken.
    known_blocks: FxHashMap<Func, Vec<Block>>,
    /// Whether there is an expression that LLVM 22 no longer has.
    pub has_retired: bool,
}

impl Constants {
    pub fn check_block_addresses(&self) -> Result {
        if !self.awaited_blocks.is_empty() {
            fail!("a `blockaddress` names a function that has no body");
        }
        Ok(())
    }
}

impl Loader<'_> {
    pub(super) fn read_constants(&mut self, stream: &mut Reader<'_>) -> Result {
        let first = self.values.len() as u64;
        let mut pending = Pending::default();
        let mut ty = Type::I32;
        each_record(stream, |code, mut words| {
            if code == code::SET_TYPE {
                ty = self.ty(&mut words)?.clone();
                if !ty.is_first_class() || matches!(ty, Type::Label | Type::Metadata) {
                    fail!("there are no constants of type `{ty}`");
                }
                return Ok(());
            }
            let constant = self.leaf_constant(code, &ty, words)?;
            if constant.is_none() {
                let start = pending.words.len();
                pending.words.extend_from_slice(words.0);
                let waiting = Waiting { code, ty: ty.clone(), words: start..pending.words.len() };
                pending.records.insert(self.values.len() as u64, waiting);
            }
            self.values.push(constant.map(|constant| self.module.constants.add(constant)));
            Ok(())
        })?;
        let mut builder = Builder { loader: self, pending: &pending, depth: 0 };
        (first..builder.loader.values.len() as u64)
            .try_for_each(|id| builder.constant(id).map(drop))
    }

    /// The constant in a record that names no other, or `None` for any other record.
    fn leaf_constant(
        &mut self,
        code: u32,
        ty: &Type,
        mut words: Words<'_>,
    ) -> Result<Option<Constant>> {
        let number = match (code, ty.scalar()) {
            (code::INT, Type::Int(_)) => Constant::int(ty.scalar(), unpack_signed(words.word()?)),
            (code::WIDE_INT, &Type::Int(bits)) => {
                Constant::int(ty.scalar(), unpack_words(words.0, bits))
            }
            (code::FLOAT, &Type::Float(kind)) => {
                let bits = unpack_float(kind, [words.word()?, words.or_zero()]);
                Constant { ty: Type::Float(kind), kind: ConstKind::Float(bits) }
            }
            (code::INT | code::WIDE_INT | code::FLOAT, _) => fail!("a number has the wrong type"),
            (code::NULL, _) => return Ok(Some(Constant::zero(ty))),
            (code::UNDEF, _) => return Ok(Some(Constant::undef(ty))),
            (code::POISON, _) => return Ok(Some(Constant::poison(ty))),
            (code::STRING, _) => return Ok(Some(Constant::bytes(text(words.0)))),
            (code::C_STRING, _) => return Ok(Some(Constant::c_string(text(words.0)))),
            (code::DATA, _) => return self.plain_data(ty, words.0).map(Some),
            (code::INLINE_ASM, _) => return self.inline_asm(words).map(Some),
            _ => return Ok(None),
        };
        Ok(Some(match ty {
            Type::Vector(_) => {
                let kind = ConstKind::Splat(self.module.constants.add(number));
                Constant { ty: ty.clone(), kind }
            }
            _ => number,
        }))
    }

    /// An array or a vector whose record holds its numbers themselves.
    fn plain_data(&mut self, ty: &Type, words: &[u64]) -> Result<Constant> {
        self.check_member_count(ty, words.len())?;
        let element = ty.parts().next().filter(|_| !matches!(ty, Type::Struct(_)));
        let pool = &mut self.module.constants;
        Ok(match element {
            Some(int @ Type::Int(_)) => {
                Constant::aggregate(ty, words.iter().map(|&word| pool.int(int, word)))
            }
            Some(&Type::Float(kind)) => {
                let float = |&word: &u64| {
                    let bits = unpack_float(kind, [word, 0]);
                    pool.add(Constant { ty: Type::Float(kind), kind: ConstKind::Float(bits) })
                };
                Constant::aggregate(ty, words.iter().map(float))
            }
            _ => fail!("a list of numbers has the wrong type"),
        })
    }

    fn check_member_count(&self, ty: &Type, count: usize) -> Result {
        let expected = match ty {
            Type::Array(array) => Some(array.len),
            Type::Vector(vector) if !vector.scalable => Some(vector.len.into()),
            _ => self.module.structs.body(ty).map(|body| body.fields.len() as u64),
        };
        if expected != Some(count as u64) {
            fail!("a constant has {count} members, which its type does not");
        }
        Ok(())
    }

    fn inline_asm(&self, mut words: Words<'_>) -> Result<Constant> {
        let (signature, flags) = (self.signature(&mut words)?.clone(), words.word()?);
        let [side_effects, align_stack, intel_dialect, unwind] =
            [1, 2, 4, 8].map(|it| flags & it != 0);
        let (text, constraints) = (text(words.counted()?), text(words.counted()?));
        let asm = InlineAsm {
            signature,
            text,
            constraints,
            side_effects,
            align_stack,
            intel_dialect,
            unwind,
        };
        Ok(asm.into())
    }

    /// The block at a position in a function, which need not have been read yet.
    fn block_at(&mut self, func: Func, position: u64) -> Result<Block> {
        let body = &mut self.module[func].body;
        if body.is_empty() {
            let awaited = self.constants.awaited_blocks.entry(func).or_default();
            return Ok(*awaited.entry(position).or_insert_with(|| body.create_block()));
        }
        let known = self.constants.known_blocks.entry(func);
        entry(known.or_insert_with(|| body.blocks().collect()), position, "block").copied()
    }
}

/// Builds the constants that were put aside, each after its operands.
struct Builder<'l, 'a> {
    loader: &'l mut Loader<'a>,
    pending: &'l Pending,
    depth: u32,
}

impl Builder<'_, '_> {
    fn constant(&mut self, id: u64) -> Result<Value> {
        match *entry(&self.loader.values, id, "constant")? {
            Some(value) if value.is_constant() => return Ok(value),
            Some(_) => fail!("a constant is made of a local value"),
            None => {}
        }
        let too_deep = || {
            ReadError::new(format_args!(
                "a constant is nested over {MAX_NESTING} deep or too large"
            ))
        };
        let waiting = self.pending.records.get(&id).filter(|_| self.depth <= MAX_NESTING);
        let Waiting { code, ty, words } = waiting.ok_or_else(too_deep)?;
        self.depth += 1;
        let kind = self.compound(*code, ty, &mut Words(&self.pending.words[words.clone()]))?;
        self.depth -= 1;
        let pool = &mut self.loader.module.constants;
        let value = pool.add(Constant { ty: ty.clone(), kind });
        if pool.of(value).is_some_and(|constant| constant.ty == Type::Oversized) {
            return Err(too_deep());
        }
        self.loader.values[id as usize] = Some(value);
        Ok(value)
    }

    fn operand(&mut self, words: &mut Words<'_>) -> Result<Value> {
        self.constant(words.word()?)
    }

    /// An operand that follows its type, which a constant knows anyway.
    fn typed_operand(&mut self, words: &mut Words<'_>) -> Result<Value> {
        words.word().and_then(|_| self.operand(words))
    }

    fn compound(&mut self, code: u32, ty: &Type, words: &mut Words<'_>) -> Result<ConstKind> {
        Ok(match code {
            code::AGGREGATE => {
                self.loader.check_member_count(ty, words.0.len())?;
                let mut members = Vec::with_capacity(words.0.len());
                words.each(|words| self.operand(words).map(|member| members.push(member)))?;
                ConstKind::Aggregate(members.into())
            }
            code::BLOCK_ADDRESS => {
                let global = self.typed_operand(words)?.as_global();
                let func = global.and_then(|global| self.loader.module.globals.as_func(global));
                let Some(func) = func else { fail!("a `blockaddress` names no function") };
                let block = self.loader.block_at(func, words.word()?)?;
                ConstKind::BlockAddress { function: func.global(), block }
            }
            code::DSO_LOCAL_EQUIVALENT => ConstKind::DsoLocalEquivalent(self.typed_operand(words)?),
            code::NO_CFI => ConstKind::NoCfi(self.typed_operand(words)?),
            code::PTR_AUTH | code::SHORT_PTR_AUTH => {
                let mut operands = [self.loader.module.constants.add(Constant::zero(Type::PTR)); 5];
                for operand in &mut operands[..if code == code::PTR_AUTH { 5 } else { 4 }] {
                    *operand = self.operand(words)?;
                }
                ConstKind::PtrAuth(operands.into())
            }
            _ => {
                let expr = self.expression(code, ty, words)?;
                self.splat_lane(&expr.inst).map_or_else(|| ConstKind::Expr(expr), ConstKind::Splat)
            }
        })
    }

    fn expression(
        &mut self,
        code: u32,
        ty: &Type,
        words: &mut Words<'_>,
    ) -> Result<Box<ConstExpr>> {
        use {BinaryOp::*, CastOp::*};
        let (mut flags, mut in_range, mut operands) = (Flags::empty(), None, Operands::new());
        // For each operand, whether its type comes first.
        let (op, typed): (_, &[bool]) = match code {
            code::BINARY => match words.keyword("operator", BinaryOp::from_code)? {
                op @ (Add | Sub | Xor | Mul | Shl) if ty.scalar().is_int() => {
                    self.loader.constants.has_retired |= matches!(op, Mul | Shl);
                    (Op::Binary(op), &[false, false])
                }
                op => fail!("LLVM no longer has `{op}` constants"),
            },
            code::CAST => match words.keyword("cast", CastOp::from_code)? {
                op @ (Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast) => {
                    (Op::Cast(op), &[true])
                }
                op => fail!("LLVM no longer has `{op}` constants"),
            },
            code::GEP | code::GEP_IN_RANGE | code::PLAIN_GEP | code::INBOUNDS_GEP => {
                let op = Op::Gep(self.loader.ty(words)?.clone());
                flags = match code {
                    code::PLAIN_GEP => Flags::empty(),
                    code::INBOUNDS_GEP => Flags::INBOUNDS,
                    _ => unpack_flags(&op, words.word()?),
                };
                if code == code::GEP_IN_RANGE {
                    in_range = Some(words.width().and_then(|bits| words.offsets(bits))?);
                }
                while words.0.len() > 2 {
                    operands.push(self.typed_operand(words)?);
                }
                (op, &[true])
            }
            code::EXTRACT_ELEMENT => (Op::ExtractElement, &[true, true]),
            code::INSERT_ELEMENT => (Op::InsertElement, &[false, false, true]),
            code::SHUFFLE => (Op::ShuffleVector, &[false, false, false]),
            code::RESIZING_SHUFFLE => (Op::ShuffleVector, &[true, false, false]),
            _ => return Err(ReadError::unknown("kind of constant", code)),
        };
        for &is_typed in typed {
            operands.push(if is_typed { self.typed_operand(words) } else { self.operand(words) }?);
        }
        flags |= unpack_flags(&op, words.or_zero());
        let inst = Instruction { op, ty: ty.clone(), operands, flags };
        Ok(Box::new(ConstExpr { inst, in_range }))
    }

    /// The lane of the shuffle that is how LLVM spells a splat of a scalable vector.
    fn splat_lane(&self, shuffle: &Instruction) -> Option<Value> {
        let pool = &self.loader.module.constants;
        let (Op::ShuffleVector, &[inserted, _, mask]) = (&shuffle.op, &shuffle.operands[..]) else {
            return None;
        };
        let ConstKind::Expr(inserted) = &pool.of(inserted)?.kind else { return None };
        let (Op::InsertElement, &[_, lane, index]) =
            (&inserted.inst.op, &inserted.inst.operands[..])
        else {
            return None;
        };
        let is_splat = pool.of(mask)?.is_zero() && *pool.of(index)? == Constant::from(0i64);
        (is_splat && inserted.inst.ty == shuffle.ty).then_some(lane)
    }
}
