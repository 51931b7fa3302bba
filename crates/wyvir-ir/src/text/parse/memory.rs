//! The instructions that reserve, address, read or write memory.

use smallvec::smallvec;

use super::instructions::build;
use super::{Parser, Result};
use crate::instruction::{Access, Alloca, Flags, Op, Operands, Ordering, RmwOp, SyncScope, typing};
use crate::layout::TypeLayout;
use crate::{Align, Instruction, Type, Value};

impl Parser<'_> {
    /// `T, ptr %p`, or as up to LLVM 3.6 just `T* %p`. Gives `T`, and the pointer with its type.
    #[inline(always)]
    fn type_and_address(&mut self) -> Result<(Type, Type, Value)> {
        let ty = self.ty()?;
        if self.eat(b',') {
            let (pointer, address) = self.typed_value()?;
            return Ok((ty, pointer, address));
        }
        let pointee = self.written_pointee();
        let pointee =
            pointee.ok_or_else(|| self.expected("`,` after the type that is pointed to"))?;
        let address = self.value(&ty)?;
        Ok((pointee, ty, address))
    }

    #[inline]
    pub(super) fn gep(&mut self) -> Result<Instruction> {
        let (source, base_type, base) = self.type_and_address()?;
        let mut operands: Operands = smallvec![base];
        let mut vector_index = None;
        while self.eat_comma_before_operand() {
            let (ty, index) = self.typed_value()?;
            operands.push(index);
            if vector_index.is_none() && ty.as_vector().is_some() {
                vector_index = Some(ty);
            }
        }
        Ok(build(Op::Gep(source), typing::gep(&base_type, &vector_index), operands))
    }

    /// `, align N`, or else what `default` makes of the layout of `ty`.
    #[inline(always)]
    fn alignment_or(
        &mut self,
        ty: &Type,
        start: usize,
        default: fn(&TypeLayout) -> Align,
    ) -> Result<Align> {
        if self.eat_comma_before_operand() {
            self.expect_word("align")?;
            return self.alignment();
        }
        self.measure(ty, start).map(|layout| default(&layout))
    }

    fn measure(&mut self, ty: &Type, start: usize) -> Result<TypeLayout> {
        let layout = self.layouts.measure(ty, &self.module.structs);
        layout.map_err(|error| self.error(start, error.to_string()))
    }

    pub(super) fn alloca(&mut self) -> Result<Instruction> {
        let start = self.pos;
        let ty = self.ty()?;
        let (mut count, mut align, mut space) = (None, None, None);
        while space.is_none() && self.eat_comma_before_operand() {
            if align.is_none() && self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if count.is_some() || align.is_some() || self.at_word("addrspace") {
                space = Some(self.address_space()?.ok_or_else(|| self.expected("`addrspace`"))?);
            } else {
                count = Some(self.operand()?);
            }
        }
        let align = match align {
            Some(align) => align,
            None => self.measure(&ty, start)?.preferred_align(),
        };
        let count = count.unwrap_or_else(|| self.module.constants.int(Type::I32, 1));
        let op = Op::Alloca(Box::new(Alloca { ty, align }));
        Ok(build(op, Type::ptr_in(space.unwrap_or(0)), smallvec![count]))
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.expect_keyword("an ordering, such as `seq_cst`", |word| {
            Ordering::from_name(word).filter(|&ordering| ordering != Ordering::NotAtomic)
        })
    }

    fn scope_and_ordering(&mut self) -> Result<(SyncScope, Ordering)> {
        let start = self.pos;
        let scope = if self.eat_word("syncscope") {
            let name = self.in_parentheses(|parser| parser.string())?;
            self.module.sync_scope(name).ok_or_else(|| self.error(start, "too many scopes"))?
        } else {
            SyncScope::SYSTEM
        };
        Ok((scope, self.ordering()?))
    }

    /// What follows the operands of a load or a store of type `ty`.
    #[inline(always)]
    fn access(&mut self, is_atomic: bool, ty: &Type, start: usize) -> Result<Access> {
        if !is_atomic {
            return self.alignment_or(ty, start, TypeLayout::abi_align).map(Access::plain);
        }
        let (scope, ordering) = self.scope_and_ordering()?;
        if !(self.eat_comma_before_operand() && self.eat_word("align")) {
            return Err(self.error(start, "an atomic load or store must state its alignment"));
        }
        Ok(Access { align: self.alignment()?, ordering, scope })
    }

    #[inline]
    pub(super) fn load(&mut self) -> Result<Instruction> {
        let is_atomic = self.eat_word("atomic");
        self.flagged(Flags::VOLATILE, |parser| {
            let start = parser.pos;
            let (ty, _, address) = parser.type_and_address()?;
            Ok(build(Op::Load(parser.access(is_atomic, &ty, start)?), ty, smallvec![address]))
        })
    }

    #[inline]
    pub(super) fn store(&mut self) -> Result<Instruction> {
        let is_atomic = self.eat_word("atomic");
        self.flagged(Flags::VOLATILE, |parser| {
            let start = parser.pos;
            let (ty, value) = parser.typed_value()?;
            let operands = Operands::from_buf([value, parser.then(Self::operand)?]);
            Ok(build(Op::Store(parser.access(is_atomic, &ty, start)?), Type::Void, operands))
        })
    }

    pub(super) fn fence(&mut self) -> Result<Instruction> {
        let (scope, ordering) = self.scope_and_ordering()?;
        Ok(build(Op::Fence(ordering, scope), Type::Void, smallvec![]))
    }

    pub(super) fn cmpxchg(&mut self) -> Result<Instruction> {
        let (address, start) = (self.operand()?, self.pos);
        let (ty, expected) = self.then(Self::typed_value)?;
        let operands = smallvec![address, expected, self.then(Self::operand)?];
        let ((scope, ordering), failure) = (self.scope_and_ordering()?, self.ordering()?);
        let access = Access { align: self.alignment_or(&ty, start, own_size)?, ordering, scope };
        Ok(build(Op::CmpXchg { access, failure }, typing::cmpxchg(&ty), operands))
    }

    pub(super) fn atomicrmw(&mut self) -> Result<Instruction> {
        let op = self.expect_keyword("an atomic operation, such as `add`", RmwOp::from_name)?;
        let (address, start) = (self.operand()?, self.pos);
        let (ty, value) = self.then(Self::typed_value)?;
        let (scope, ordering) = self.scope_and_ordering()?;
        let access = Access { align: self.alignment_or(&ty, start, own_size)?, ordering, scope };
        Ok(build(Op::AtomicRmw(op, access), ty, smallvec![address, value]))
    }
}

/// An atomic operand is aligned to its size. One that is no power of two is the verifier's to find.
fn own_size(layout: &TypeLayout) -> Align {
    layout.store_size().and_then(Align::new).unwrap_or(Align::ONE)
}
