//! Instructions, other than those that touch memory or call.

use smallvec::smallvec;
use thin_vec::ThinVec;

use super::{Parser, Result};
use crate::instruction::{
    BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Op, Operands, TailKind, typing,
};
use crate::{Instruction, Type, Value};

#[inline(always)]
pub(super) fn build(op: Op, ty: Type, operands: Operands) -> Instruction {
    Instruction { op, ty, operands, flags: Flags::empty() }
}

impl Parser<'_> {
    /// Any flags that come next and are `allowed`.
    #[inline(always)]
    pub(super) fn flags(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::empty();
        // No flag starts as the commonest types do.
        while !matches!(self.rest(), [b'i', b'0'..=b'9', ..] | [b'p' | b'%' | b'[' | b'<', ..])
            && let Some(&(flag, word)) =
                Flags::KEYWORDS.iter().find(|row| allowed.contains(row.0) && self.at_word(row.1))
        {
            self.advance(word.len());
            flags |= flag;
        }
        flags
    }

    /// Parses the flags that are `allowed`, and then the rest.
    #[inline(always)]
    pub(super) fn flagged(
        &mut self,
        allowed: Flags,
        rest: impl FnOnce(&mut Self) -> Result<Instruction>,
    ) -> Result<Instruction> {
        let flags = self.flags(allowed);
        let mut inst = rest(self)?;
        inst.flags |= flags;
        Ok(inst)
    }

    /// An instruction from its opcode on, without its attachments.
    #[inline]
    pub(super) fn instruction(&mut self) -> Result<Instruction> {
        let (start, opcode) = (self.pos, self.peek_word());
        self.advance(opcode.len());
        match opcode {
            b"load" => self.load(),
            b"store" => self.store(),
            b"getelementptr" => self.flagged(Flags::INBOUNDS | Flags::NUW, Self::gep),
            b"br" => self.branch(),
            b"call" => self.call(None),
            b"alloca" => self.flagged(Flags::INALLOCA | Flags::SWIFTERROR, Self::alloca),
            b"icmp" => self.flagged(Flags::SAMESIGN, |parser| {
                let predicate =
                    parser.expect_keyword("an integer predicate", IntPredicate::from_name)?;
                parser.comparison(Op::ICmp(predicate))
            }),
            b"phi" => self.flagged(Flags::FAST, Self::phi),
            b"ret" => match self.result_type()? {
                Type::Void => Ok(build(Op::Ret, Type::Void, smallvec![])),
                ty => Ok(build(Op::Ret, Type::Void, smallvec![self.value(&ty)?])),
            },
            _ => self.rarer_instruction(opcode, start),
        }
    }

    fn rarer_instruction(&mut self, opcode: &[u8], start: usize) -> Result<Instruction> {
        if let Some(op) = BinaryOp::from_name(opcode).map(Op::Binary) {
            return self.flagged(op.allowed_flags(), |parser| {
                let (ty, operands) = parser.operand_pair()?;
                Ok(build(op, ty, operands))
            });
        }
        if let Some(cast) = CastOp::from_name(opcode) {
            return self.flagged(Op::Cast(cast).allowed_flags(), |parser| parser.cast(cast));
        }
        if let Some(tail) = TailKind::from_name(opcode) {
            self.expect_word("call")?;
            return self.call(Some(tail));
        }
        match opcode {
            b"" if self.rest().starts_with(b"#dbg_") => self.debug_record(),
            b"fcmp" => self.flagged(Flags::FAST, |parser| {
                let predicate =
                    parser.expect_keyword("a float predicate", FloatPredicate::from_name)?;
                parser.comparison(Op::FCmp(predicate))
            }),
            b"select" => self.flagged(Flags::FAST, |parser| {
                let condition = parser.operand()?;
                let (ty, then) = parser.then(Self::typed_value)?;
                Ok(build(Op::Select, ty, smallvec![condition, then, parser.then(Self::operand)?]))
            }),
            b"fneg" => self.flagged(Flags::FAST, |parser| parser.unary(Op::FNeg)),
            b"freeze" => self.unary(Op::Freeze),
            b"switch" => self.switch(),
            b"unreachable" => Ok(build(Op::Unreachable, Type::Void, smallvec![])),
            b"indirectbr" => {
                let mut operands: Operands = smallvec![self.operand()?];
                operands.extend(self.then(Self::destinations)?);
                Ok(build(Op::IndirectBr, Type::Void, operands))
            }
            b"invoke" => self.invoke(),
            b"callbr" => self.callbr(),
            b"extractelement" => self.vector_operation(Op::ExtractElement),
            b"insertelement" => self.vector_operation(Op::InsertElement),
            b"shufflevector" => self.vector_operation(Op::ShuffleVector),
            b"extractvalue" => {
                let (aggregate, value) = self.typed_value()?;
                let (path, ty) = self.member_path(&aggregate)?;
                Ok(build(Op::ExtractValue(path), ty, smallvec![value]))
            }
            b"insertvalue" => {
                let (ty, aggregate) = self.typed_value()?;
                let member = self.then(Self::operand)?;
                let (path, _) = self.member_path(&ty)?;
                Ok(build(Op::InsertValue(path), ty, smallvec![aggregate, member]))
            }
            b"va_arg" => {
                let list = self.operand()?;
                Ok(build(Op::VaArg, self.then(Self::ty)?, smallvec![list]))
            }
            b"fence" => self.fence(),
            b"cmpxchg" => self.flagged(Flags::WEAK | Flags::VOLATILE, Self::cmpxchg),
            b"atomicrmw" => self.flagged(Flags::VOLATILE, Self::atomicrmw),
            _ => self.exception_instruction(opcode, start),
        }
    }

    fn exception_instruction(&mut self, opcode: &[u8], start: usize) -> Result<Instruction> {
        let pad_after = |parser: &mut Self, word| -> Result<Operands> {
            parser.expect_word(word)?;
            Ok(smallvec![parser.value(&Type::Token)?])
        };
        match opcode {
            b"resume" => Ok(build(Op::Resume, Type::Void, smallvec![self.operand()?])),
            b"landingpad" => self.landing_pad(),
            b"catchswitch" => {
                let mut operands = pad_after(self, "within")?;
                operands.extend(self.destinations()?);
                let unwind = self.unwind_destination()?;
                operands.extend(unwind);
                Ok(build(Op::CatchSwitch { has_unwind: unwind.is_some() }, Type::Token, operands))
            }
            b"catchpad" | b"cleanuppad" => {
                let mut operands = pad_after(self, "within")?;
                operands.extend(self.collect(*b"[]", Self::operand_or_metadata)?);
                let op = if opcode == b"catchpad" { Op::CatchPad } else { Op::CleanupPad };
                Ok(build(op, Type::Token, operands))
            }
            b"catchret" => {
                let mut operands = pad_after(self, "from")?;
                self.expect_word("to")?;
                operands.push(self.destination()?);
                Ok(build(Op::CatchRet, Type::Void, operands))
            }
            b"cleanupret" => {
                let mut operands = pad_after(self, "from")?;
                operands.extend(self.unwind_destination()?);
                Ok(build(Op::CleanupRet, Type::Void, operands))
            }
            _ => {
                self.pos = start;
                Err(self.expected("an instruction"))
            }
        }
    }

    pub(super) fn destinations(&mut self) -> Result<Vec<Value>> {
        self.collect(*b"[]", Self::destination)
    }

    fn unwind_destination(&mut self) -> Result<Option<Value>> {
        self.expect_word("unwind")?;
        if self.eat_word("to") {
            return self.expect_word("caller").map(|()| None);
        }
        self.destination().map(Some)
    }

    fn landing_pad(&mut self) -> Result<Instruction> {
        let mut inst = build(Op::LandingPad, self.ty()?, smallvec![]);
        inst.flags.set(Flags::CLEANUP, self.eat_word("cleanup"));
        loop {
            let start = self.pos;
            let is_filter = self.eat_word("filter");
            if !is_filter && !self.eat_word("catch") {
                return Ok(inst);
            }
            let ty = self.ty()?;
            if is_filter != matches!(ty, Type::Array(_)) {
                return Err(self.error(start, "a `filter` takes an array, and a `catch` does not"));
            }
            inst.operands.push(self.constant(&ty)?);
        }
    }

    #[inline]
    fn branch(&mut self) -> Result<Instruction> {
        let operands = if self.at_word("label") {
            smallvec![self.destination()?]
        } else {
            smallvec![self.operand()?, self.then(Self::destination)?, self.then(Self::destination)?]
        };
        Ok(build(Op::Br, Type::Void, operands))
    }

    fn switch(&mut self) -> Result<Instruction> {
        let mut operands: Operands = smallvec![self.operand()?, self.then(Self::destination)?];
        self.expect(b'[')?;
        while !self.eat(b']') {
            operands.extend([self.typed_constant()?, self.then(Self::destination)?]);
        }
        Ok(build(Op::Switch, Type::Void, operands))
    }

    fn phi(&mut self) -> Result<Instruction> {
        let mut inst = build(Op::Phi, self.ty()?, smallvec![]);
        let mut more = self.peek() == b'[';
        while more {
            self.expect(b'[')?;
            inst.operands.extend([self.value(&inst.ty)?, self.then(Self::block_reference)?]);
            self.expect(b']')?;
            more = self.eat_comma_before_operand();
        }
        Ok(inst)
    }

    fn unary(&mut self, op: Op) -> Result<Instruction> {
        let (ty, value) = self.typed_value()?;
        Ok(build(op, ty, smallvec![value]))
    }

    #[inline]
    fn operand_pair(&mut self) -> Result<(Type, Operands)> {
        let (ty, left) = self.typed_value()?;
        let right = self.then(|parser| parser.value(&ty))?;
        Ok((ty, Operands::from_buf([left, right])))
    }

    #[inline]
    fn comparison(&mut self, op: Op) -> Result<Instruction> {
        let (ty, operands) = self.operand_pair()?;
        Ok(build(op, typing::comparison(&ty), operands))
    }

    pub(super) fn cast(&mut self, cast: CastOp) -> Result<Instruction> {
        let value = self.operand()?;
        self.expect_word("to")?;
        Ok(build(Op::Cast(cast), self.ty()?, smallvec![value]))
    }

    pub(super) fn vector_operation(&mut self, op: Op) -> Result<Instruction> {
        let start = self.pos;
        let (input, first) = self.typed_value()?;
        let mut operands: Operands = smallvec![first, self.then(Self::operand)?];
        let ty = if op == Op::ExtractElement {
            input.as_vector().map(|vector| vector.element.clone())
        } else {
            let (last_type, last) = self.then(Self::typed_value)?;
            operands.push(last);
            if op == Op::InsertElement { Some(input) } else { typing::shuffle(&input, &last_type) }
        };
        let ty = ty.ok_or_else(|| self.error(start, format!("`{}` needs vectors", op.name())))?;
        Ok(build(op, ty, operands))
    }

    /// The indices of an `extractvalue` or `insertvalue`, and the type that they lead to.
    fn member_path(&mut self, aggregate: &Type) -> Result<(ThinVec<u32>, Type)> {
        self.expect(b',')?;
        let start = self.pos;
        let mut path = ThinVec::from([self.number()?]);
        while self.eat_comma_before_operand() {
            path.push(self.number()?);
        }
        match self.module.structs.nested_member(aggregate, &path) {
            Some(ty) => Ok((path, ty.clone())),
            None => Err(self.error(start, format!("`{aggregate}` has no member {path:?}"))),
        }
    }
}
