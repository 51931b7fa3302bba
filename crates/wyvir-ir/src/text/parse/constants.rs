//! Operands, and the constants among them.

use super::{ParseError, Parser, Result};
use crate::constant::{ConstExpr, ConstKind, Constant, InlineAsm};
use crate::instruction::{BinaryOp, CastOp, Op};
use crate::types::{FunctionType, Shared};
use crate::{Instruction, Type, Value};

/// Opcodes that older LLVM allowed in constants.
const RETIRED_EXPRESSIONS: [&str; 6] =
    ["icmp", "fcmp", "select", "fneg", "extractvalue", "insertvalue"];

impl Parser<'_> {
    /// An operand of a known type.
    #[inline(always)]
    pub(super) fn value(&mut self, ty: &Type) -> Result<Value> {
        if self.peek() == b'%' && self.depth == 0 && self.local.function.is_some() {
            return self.local_value(ty);
        }
        self.constant(ty)
    }

    /// A type and an operand of it.
    #[inline(always)]
    pub(super) fn typed_value(&mut self) -> Result<(Type, Value)> {
        let ty = self.ty()?;
        let value = self.value(&ty)?;
        Ok((ty, value))
    }

    /// An operand after its type, which the caller has no use for.
    #[inline(always)]
    pub(super) fn operand(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.value(&ty)
    }

    pub(super) fn typed_constant(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.constant(&ty)
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: &Type) -> Result<Value> {
        match (self.peek(), ty) {
            (b'0'..=b'9' | b'-', Type::Int(_)) => {
                let value = self.integer()?;
                Ok(self.module.constants.int(ty, value))
            }
            (b'@', _) => self.global_reference(ty).map(Value::from),
            _ => self.nested(|parser| parser.other_constant(ty)),
        }
    }

    fn other_constant(&mut self, ty: &Type) -> Result<Value> {
        let start = self.pos;
        let kind = match (self.peek(), ty) {
            (b'%', _) => return Err(self.error(start, "a constant cannot use a local value")),
            (_, Type::Label | Type::Metadata | Type::Function(_)) => {
                return Err(self.error(start, format!("there are no constants of type `{ty}`")));
            }
            (b'0'..=b'9' | b'-' | b'+', Type::Float(kind)) => ConstKind::Float(self.float(*kind)?),
            (_, Type::Int(_)) if self.at_integer() => ConstKind::Int(self.integer()?),
            (b'0'..=b'9' | b'-' | b'+', _) => return Err(self.not_of_type(start, "a number", ty)),
            (b'[' | b'{' | b'<', _) => self.aggregate(ty)?,
            (b'c', _) if self.ahead(1) == b'"' => {
                let bytes = self.string_after(1)?;
                let constant = Constant::bytes(bytes);
                self.expect_type(start, &constant.ty, ty)?;
                constant.kind
            }
            _ => return self.keyword_constant(ty),
        };
        Ok(self.module.constants.add(Constant { ty: ty.clone(), kind }))
    }

    #[cold]
    fn not_of_type(&self, at: usize, what: &str, ty: &Type) -> ParseError {
        self.error(at, format!("{what} cannot have the type `{ty}`"))
    }

    fn expect_type(&self, at: usize, found: &Type, expected: &Type) -> Result<()> {
        if found == expected {
            return Ok(());
        }
        Err(self.error(at, format!("this constant has the type `{found}`, not `{expected}`")))
    }

    fn keyword_constant(&mut self, ty: &Type) -> Result<Value> {
        let start = self.pos;
        let word = self.peek_word();
        self.advance(word.len());
        let kind = match (word, ty) {
            (b"null", Type::Ptr { .. }) | (b"none", Type::Token) | (b"zeroinitializer", _) => {
                ConstKind::Zero
            }
            (b"true" | b"false", Type::Int(1)) => ConstKind::Int(u8::from(word == b"true").into()),
            (b"undef", _) => ConstKind::Undef,
            (b"poison", _) => ConstKind::Poison,
            (b"splat", Type::Vector(vector)) => {
                ConstKind::Splat(self.in_parentheses(|it| it.member(Some(&vector.element)))?)
            }
            (b"blockaddress", Type::Ptr { .. }) => {
                self.in_parentheses(|it| it.block_address(ty))?
            }
            (b"dso_local_equivalent", _) => {
                ConstKind::DsoLocalEquivalent(self.global_reference(ty)?.into())
            }
            (b"no_cfi", _) => ConstKind::NoCfi(self.global_reference(ty)?.into()),
            (b"ptrauth", Type::Ptr { .. }) => self.signed_pointer(start)?,
            (
                b"null" | b"none" | b"true" | b"false" | b"splat" | b"blockaddress" | b"ptrauth",
                _,
            ) => {
                return Err(self.not_of_type(start, &format!("`{}`", word.escape_ascii()), ty));
            }
            _ => {
                let expr = self.constant_expression(word, start)?;
                self.expect_type(start, &expr.inst.ty, ty)?;
                return Ok(self.add_expression(expr));
            }
        };
        Ok(self.module.constants.add(Constant { ty: ty.clone(), kind }))
    }

    fn add_expression(&mut self, expr: ConstExpr) -> Value {
        self.unchanged_operand(&expr).unwrap_or_else(|| {
            let ty = expr.inst.ty.clone();
            self.module.constants.add(Constant { ty, kind: ConstKind::Expr(Box::new(expr)) })
        })
    }

    /// The operand of a cast or an offset that typed pointers needed, and that now does nothing.
    fn unchanged_operand(&self, expr: &ConstExpr) -> Option<Value> {
        let (&first, indices) = expr.inst.operands.split_first()?;
        let is_zero =
            |&index: &Value| self.module.constants.of(index).is_some_and(Constant::is_zero);
        let idle = match expr.inst.op {
            Op::Cast(CastOp::BitCast) => true,
            Op::Gep(_) => expr.in_range.is_none() && indices.iter().all(is_zero),
            _ => false,
        };
        (idle && self.module.type_of(None, first) == Ok(&expr.inst.ty)).then_some(first)
    }

    /// A member of an aggregate, which must have the type `expected` if that is known.
    fn member(&mut self, expected: Option<&Type>) -> Result<Value> {
        let start = self.pos;
        let ty = self.ty()?;
        expected.map_or(Ok(()), |expected| self.expect_type(start, &ty, expected))?;
        self.constant(&ty)
    }

    fn aggregate(&mut self, ty: &Type) -> Result<ConstKind> {
        let start = self.pos;
        let body = self.module.structs.body(ty).cloned();
        let (brackets, len, element) = match (ty, &body) {
            (Type::Array(array), _) => (*b"[]", array.len, Some(&array.element)),
            (Type::Vector(it), _) if !it.scalable => (*b"<>", it.len.into(), Some(&it.element)),
            (_, Some(body)) => (*b"{}", body.fields.len() as u64, None),
            (Type::Named(_), None) => {
                return Err(self.error(start, format!("`{ty}` has no body at this point")));
            }
            _ => return Err(self.not_of_type(start, "a list of members", ty)),
        };
        let packed = body.as_ref().is_some_and(|body| body.packed);
        let mut members = Vec::new();
        if packed {
            self.expect(b'<')?;
        }
        self.list(brackets, |parser| {
            let expected = element.or_else(|| body.as_ref()?.fields.get(members.len()));
            parser.member(expected).map(|member| members.push(member))
        })?;
        if packed {
            self.expect(b'>')?;
        }
        if members.len() as u64 != len {
            let message = format!("`{ty}` has {len} members, but this has {}", members.len());
            return Err(self.error(start, message));
        }
        // LLVM reads `[]` as undefined, though there is nothing in it to be so.
        let is_empty_array = members.is_empty() && element.is_some();
        Ok(if is_empty_array { ConstKind::Poison } else { ConstKind::Aggregate(members.into()) })
    }

    fn signed_pointer(&mut self, start: usize) -> Result<ConstKind> {
        let given = self.collect(*b"()", Self::typed_constant)?;
        if !(2..=5).contains(&given.len()) {
            return Err(self.error(start, "`ptrauth` takes two to five operands"));
        }
        let null = self.module.constants.add(Constant::zero(Type::PTR));
        let mut operands = [null, null, self.module.constants.add(0i64), null, null];
        operands[..given.len()].copy_from_slice(&given);
        Ok(ConstKind::PtrAuth(Box::new(operands)))
    }

    fn constant_expression(&mut self, word: &[u8], start: usize) -> Result<ConstExpr> {
        use {BinaryOp::*, CastOp::*};
        let op =
            BinaryOp::from_name(word).map(Op::Binary).or(CastOp::from_name(word).map(Op::Cast));
        let op = match (word, op) {
            (b"getelementptr", _) => Op::Gep(Type::Void),
            (b"extractelement", _) => Op::ExtractElement,
            (b"insertelement", _) => Op::InsertElement,
            (b"shufflevector", _) => Op::ShuffleVector,
            (_, Some(op @ Op::Binary(Add | Sub | Xor))) => op,
            (_, Some(op @ Op::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr))) => op,
            (_, Some(op @ Op::Cast(BitCast | AddrSpaceCast))) => op,
            (_, op)
                if op.is_some() || RETIRED_EXPRESSIONS.iter().any(|it| it.as_bytes() == word) =>
            {
                let word = word.escape_ascii();
                let message = format!("LLVM no longer has `{word}` constants; use an instruction");
                return Err(self.error(start, message));
            }
            _ => {
                self.pos = start;
                return Err(self.expected("a value"));
            }
        };
        let flags = self.flags(op.allowed_flags());
        let has_range = matches!(op, Op::Gep(_)) && self.eat_word("inrange");
        let in_range = has_range.then(|| self.bounds()).transpose()?;
        // The operands are written as the instruction's are, but that each has its type.
        let inst = self.in_parentheses(|parser| match op {
            Op::Binary(_) => {
                let (ty, left) = parser.typed_value()?;
                let right = parser.then(|parser| parser.member(Some(&ty)))?;
                Ok(Instruction::new(op, ty, &[left, right]))
            }
            Op::Cast(cast) => parser.cast(cast),
            Op::Gep(_) => parser.gep(),
            _ => parser.vector_operation(op),
        })?;
        Ok(ConstExpr { inst: Instruction { flags, ..inst }, in_range })
    }

    /// What an alias or an ifunc stands for. An expression may leave out its type.
    pub(super) fn alias_target(&mut self) -> Result<(Type, Value)> {
        let (start, word) = (self.pos, self.peek_word());
        if !matches!(word, b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr") {
            return self.typed_value();
        }
        self.advance(word.len());
        let expr = self.constant_expression(word, start)?;
        Ok((expr.inst.ty.clone(), self.add_expression(expr)))
    }

    /// What follows `asm`. The signature is known only once the arguments are.
    pub(super) fn inline_asm(
        &mut self,
    ) -> Result<impl FnOnce(Shared<FunctionType>) -> InlineAsm + use<>> {
        let side_effects = self.eat_word("sideeffect");
        let align_stack = self.eat_word("alignstack");
        let intel_dialect = self.eat_word("inteldialect");
        let unwind = self.eat_word("unwind");
        let text = self.string()?.into_owned().into();
        let constraints = self.then(|parser| parser.string())?.into_owned().into();
        Ok(move |signature| InlineAsm {
            signature,
            text,
            constraints,
            side_effects,
            align_stack,
            intel_dialect,
            unwind,
        })
    }
}
