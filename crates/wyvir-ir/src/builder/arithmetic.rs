//! Arithmetic, comparisons and casts.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::{Builder, Operand};
use crate::instruction::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Op, typing};
use crate::{Type, Value};

macro_rules! binary_methods {
    ($($(#[$meta:meta])* $method:ident $op:ident,)*) => {$(
        $(#[$meta])*
        #[inline]
        #[track_caller]
        pub fn $method(&mut self, left: impl Into<Operand>, right: impl Into<Operand>) -> Value {
            self.binary(BinaryOp::$op, left, right)
        }
    )*};
}

macro_rules! cast_methods {
    ($($(#[$meta:meta])* $method:ident $op:ident,)*) => {$(
        $(#[$meta])*
        #[inline]
        #[track_caller]
        pub fn $method(&mut self, value: impl Into<Operand>, to: impl Into<Type>) -> Value {
            self.cast(CastOp::$op, value, to)
        }
    )*};
}

/// Arithmetic and comparisons. Each also works lane by lane on vectors.
impl Builder<'_> {
    binary_methods! {
        /// Adds integers, wrapping around.
        add Add,
        /// Subtracts integers, wrapping around.
        sub Sub,
        /// Multiplies integers, wrapping around.
        mul Mul,
        /// Divides unsigned integers.
        udiv UDiv,
        /// Divides signed integers, rounding towards zero.
        sdiv SDiv,
        /// The remainder of [`udiv`](Self::udiv).
        urem URem,
        /// The remainder of [`sdiv`](Self::sdiv), which has the sign of `left`.
        srem SRem,
        /// Shifts left. A shift by the width or more gives poison.
        shl Shl,
        /// Shifts right, filling with zeros.
        lshr LShr,
        /// Shifts right, filling with the sign.
        ashr AShr,
        /// Bitwise and.
        and And,
        /// Bitwise or.
        or Or,
        /// Bitwise exclusive or.
        xor Xor,
        /// Adds floating-point numbers.
        fadd FAdd,
        /// Subtracts floating-point numbers.
        fsub FSub,
        /// Multiplies floating-point numbers.
        fmul FMul,
        /// Divides floating-point numbers.
        fdiv FDiv,
        /// The remainder of a floating-point division, as C's `fmod`.
        frem FRem,
    }

    /// Any operator with two operands.
    #[inline]
    #[track_caller]
    pub fn binary(
        &mut self,
        op: BinaryOp,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> Value {
        let operands = self.pair(left.into(), right.into());
        match self.quick_binary(op, operands[0], operands[1]) {
            Some(inst) => inst.into(),
            None => self.like_first(Op::Binary(op), &operands),
        }
    }

    /// An instruction whose result has the type of its first operand.
    #[track_caller]
    pub(super) fn like_first(&mut self, op: Op, operands: &[Value]) -> Value {
        let ty = self.ty(operands[0]).clone();
        self.compute(op, ty, operands)
    }

    /// Negates an integer: `sub 0, value`.
    #[track_caller]
    pub fn neg(&mut self, value: impl Into<Operand>) -> Value {
        let value = self.value(value);
        self.sub(0, value)
    }

    /// Flips every bit: `xor value, -1`.
    #[track_caller]
    pub fn not(&mut self, value: impl Into<Operand>) -> Value {
        self.xor(value, -1)
    }

    /// Flips the sign of a floating-point number.
    #[track_caller]
    pub fn fneg(&mut self, value: impl Into<Operand>) -> Value {
        let value = self.value(value);
        self.like_first(Op::FNeg, &[value])
    }

    /// Compares integers or pointers, giving `i1`.
    #[inline]
    #[track_caller]
    pub fn icmp(
        &mut self,
        predicate: IntPredicate,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> Value {
        let operands = self.pair(left.into(), right.into());
        match self.quick_icmp(predicate, operands[0], operands[1]) {
            Some(inst) => inst.into(),
            None => self.compare(Op::ICmp(predicate), operands),
        }
    }

    /// Compares floating-point numbers, giving `i1`.
    #[inline]
    #[track_caller]
    pub fn fcmp(
        &mut self,
        predicate: FloatPredicate,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> Value {
        let operands = self.pair(left.into(), right.into());
        match self.quick_fcmp(predicate, operands[0], operands[1]) {
            Some(inst) => inst.into(),
            None => self.compare(Op::FCmp(predicate), operands),
        }
    }

    #[track_caller]
    fn compare(&mut self, op: Op, operands: [Value; 2]) -> Value {
        let ty = typing::comparison(self.ty(operands[0]));
        self.compute(op, ty, &operands)
    }

    /// Whether a pointer is null, or an integer zero.
    #[track_caller]
    pub fn is_null(&mut self, value: impl Into<Operand>) -> Value {
        let value = self.value(value);
        self.icmp(IntPredicate::Eq, value, crate::Constant::zero(self.ty(value)))
    }

    /// `then` if the condition holds, and `otherwise` if not. Both are always computed.
    #[inline]
    #[track_caller]
    pub fn select(
        &mut self,
        condition: impl Into<Operand>,
        then: impl Into<Operand>,
        otherwise: impl Into<Operand>,
    ) -> Value {
        let condition = self.value_as(condition.into(), |_| Some(Type::I1));
        let [then, otherwise] = self.pair(then.into(), otherwise.into());
        let operands = [condition, then, otherwise];
        match self.quick_select(operands) {
            Some(inst) => inst.into(),
            None => self.compute(Op::Select, self.ty(then).clone(), &operands),
        }
    }

    /// Turns poison or `undef` into some fixed value.
    #[track_caller]
    pub fn freeze(&mut self, value: impl Into<Operand>) -> Value {
        let value = self.value(value);
        self.like_first(Op::Freeze, &[value])
    }
}

/// Casts.
impl Builder<'_> {
    cast_methods! {
        /// Makes an integer narrower.
        trunc Trunc,
        /// Makes an integer wider, filling with zeros.
        zext ZExt,
        /// Makes an integer wider, filling with its sign.
        sext SExt,
        /// Rounds a floating-point number towards zero, to an unsigned integer.
        fptoui FpToUi,
        /// Rounds a floating-point number towards zero, to a signed integer.
        fptosi FpToSi,
        /// The floating-point number nearest to an unsigned integer.
        uitofp UiToFp,
        /// The floating-point number nearest to a signed integer.
        sitofp SiToFp,
        /// Makes a floating-point number narrower.
        fptrunc FpTrunc,
        /// Makes a floating-point number wider.
        fpext FpExt,
        /// A pointer as an integer, from which it can be made again.
        ptrtoint PtrToInt,
        /// The address in a pointer, without the right to access it.
        ptrtoaddr PtrToAddr,
        /// An integer as a pointer.
        inttoptr IntToPtr,
        /// The same bits as another type of the same size.
        bitcast BitCast,
        /// A pointer in another address space.
        addrspacecast AddrSpaceCast,
    }

    /// Any cast.
    #[inline]
    #[track_caller]
    pub fn cast(&mut self, op: CastOp, value: impl Into<Operand>, to: impl Into<Type>) -> Value {
        let (value, to) = (self.value(value), to.into());
        match self.quick_cast(op, value, &to) {
            Some(inst) => inst.into(),
            None => self.compute(Op::Cast(op), to, &[value]),
        }
    }

    /// Converts any number to any numeric type, as Rust's `as` does for values that are in range.
    /// Integers are taken as signed if `signed` is true. It adds nothing if the types are the same.
    #[track_caller]
    pub fn convert(
        &mut self,
        value: impl Into<Operand>,
        to: impl Into<Type>,
        signed: bool,
    ) -> Value {
        let (value, to) = (self.value(value), to.into());
        let from = self.ty(value);
        if *from == to {
            self.take_name("a conversion that changes nothing");
            return value;
        }
        let width = |ty: &Type| ty.scalar().primitive_bits();
        let op = match (
            from.scalar().is_float(),
            to.scalar().is_float(),
            width(from).cmp(&width(&to)),
        ) {
            (false, false, Greater | Equal) => CastOp::Trunc,
            (false, false, Less) if signed => CastOp::SExt,
            (false, false, Less) => CastOp::ZExt,
            (false, true, _) if signed => CastOp::SiToFp,
            (false, true, _) => CastOp::UiToFp,
            (true, false, _) if signed => CastOp::FpToSi,
            (true, false, _) => CastOp::FpToUi,
            (true, true, Greater | Equal) => CastOp::FpTrunc,
            (true, true, Less) => CastOp::FpExt,
        };
        self.cast(op, value, to)
    }
}
