//! Operands: values, constants, and Rust literals that take the type that is wanted of them.

use smallvec::SmallVec;

use super::{Builder, NOTHING};
use crate::constant::{ConstKind, Constants, Int};
use crate::instruction::CastOp;
use crate::{Arg, Block, Const, Constant, Func, Global, Inst, Md, Type, Value, fold};

/// Anything that can be an operand: a [`Value`] or any handle, a [`Constant`], or a Rust number or
/// `bool`.
///
/// A number takes the type that its place calls for, such as that of the other operand. An integer
/// must fit that type as a signed or as an unsigned number; a floating-point type gets the nearest
/// value; a vector gets the number in each lane. Where no type is called for, as in the extra
/// arguments of `printf`, a number has its Rust type.
#[derive(Clone, Debug)]
pub struct Operand(Repr);

#[derive(Clone, Debug)]
enum Repr {
    Value(Value),
    Other(Other),
}

/// What has yet to be added to the module. A number comes with the width of its Rust type.
#[derive(Clone, Debug)]
enum Other {
    Int(Int, u32),
    Float(f64, u32),
    Constant(Box<Constant>),
}

macro_rules! from_handles {
    ($($handle:ty)*) => {$(
        impl From<$handle> for Operand {
            #[inline]
            fn from(handle: $handle) -> Self {
                Self(Repr::Value(handle.into()))
            }
        }
    )*};
}

from_handles!(Value Inst Arg Block Const Global Func Md);

macro_rules! from_integers {
    ($($primitive:ty)*) => {$(
        impl From<$primitive> for Operand {
            #[inline]
            fn from(number: $primitive) -> Self {
                Self(Repr::Other(Other::Int(number.into(), <$primitive>::BITS)))
            }
        }
    )*};
}

from_integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

/// An integer of any size, which is an `i64` where no type is called for.
impl From<Int> for Operand {
    fn from(number: Int) -> Self {
        Self(Repr::Other(Other::Int(number, 64)))
    }
}

impl From<bool> for Operand {
    fn from(truth: bool) -> Self {
        Self(Repr::Other(Other::Int(u8::from(truth).into(), 1)))
    }
}

impl From<f32> for Operand {
    fn from(number: f32) -> Self {
        Self(Repr::Other(Other::Float(number.into(), 32)))
    }
}

impl From<f64> for Operand {
    fn from(number: f64) -> Self {
        Self(Repr::Other(Other::Float(number, 64)))
    }
}

impl From<Constant> for Operand {
    fn from(constant: Constant) -> Self {
        Self(Repr::Other(Other::Constant(Box::new(constant))))
    }
}

impl<T: Clone + Into<Operand>> From<&T> for Operand {
    #[inline]
    fn from(operand: &T) -> Self {
        operand.clone().into()
    }
}

impl Operand {
    /// Whether this is a number, which has no type of its own yet.
    #[inline]
    pub(crate) fn is_literal(&self) -> bool {
        matches!(self.0, Repr::Other(Other::Int(..) | Other::Float(..)))
    }

    /// The type of an index that is this number: its Rust type, unless it would read as negative.
    #[inline]
    pub(crate) fn index_type(&self) -> Option<Type> {
        let Repr::Other(Other::Int(number, bits)) = &self.0 else { return None };
        Some(Type::Int(if number.clone().wrap(*bits) == *number { *bits } else { 64 }))
    }

    /// The operand as a value. A number gets the type `wanted`; others keep their own.
    #[inline]
    pub(crate) fn resolve(
        self,
        constants: &mut Constants,
        wanted: Option<&Type>,
    ) -> Result<Value, String> {
        match self.0 {
            Repr::Value(value) => Ok(value),
            Repr::Other(other) => other.resolve(constants, wanted),
        }
    }
}

impl Other {
    fn resolve(self, constants: &mut Constants, wanted: Option<&Type>) -> Result<Value, String> {
        let own = match self {
            Self::Constant(constant) => return Ok(constants.add(*constant)),
            Self::Int(_, bits) => Type::Int(bits),
            Self::Float(_, 32) => Type::F32,
            Self::Float(..) => Type::F64,
        };
        let ty = wanted.filter(|ty| !matches!(ty, Type::Metadata | Type::Void)).unwrap_or(&own);
        let lane = match (self, ty.scalar()) {
            (Self::Int(number, _), &Type::Int(bits)) if number.fits(bits) => {
                constants.int(Type::Int(bits), number)
            }
            (Self::Int(number, _), Type::Int(_)) => {
                return Err(format!("{number} does not fit in `{}`", ty.scalar()));
            }
            (Self::Int(number, _), &Type::Float(kind)) => {
                let kind = ConstKind::Float(fold::int_to_float(&number.to_big(), kind));
                constants.add(Constant { ty: ty.scalar().clone(), kind })
            }
            (Self::Float(number, _), Type::Float(_)) => {
                constants.add(Constant::float(ty.scalar(), number))
            }
            (Self::Int(..), Type::Ptr { .. }) => {
                let cast = CastOp::IntToPtr;
                return Err(format!("a number cannot be a pointer: use `null` or `{cast}`"));
            }
            (Self::Int(number, _), _) => return Err(format!("{number} cannot be a `{ty}`")),
            (Self::Float(number, _), _) => return Err(format!("{number:?} cannot be a `{ty}`")),
            (Self::Constant(_), _) => unreachable!("it was added above"),
        };
        Ok(match ty {
            Type::Vector(_) => {
                constants.add(Constant { ty: ty.clone(), kind: ConstKind::Splat(lane) })
            }
            _ => lane,
        })
    }
}

/// Operands in an array, a slice, a `Vec` or a tuple. A tuple can mix values and literals, and `()`
/// is no operands.
pub trait OperandList {
    /// The operands, in order.
    fn into_operands(self) -> impl Iterator<Item = Operand>;
}

impl<T: Into<Operand>, const N: usize> OperandList for [T; N] {
    fn into_operands(self) -> impl Iterator<Item = Operand> {
        self.into_iter().map(Into::into)
    }
}

impl<T: Into<Operand>> OperandList for Vec<T> {
    fn into_operands(self) -> impl Iterator<Item = Operand> {
        self.into_iter().map(Into::into)
    }
}

impl<T: Clone + Into<Operand>> OperandList for &[T] {
    fn into_operands(self) -> impl Iterator<Item = Operand> {
        self.iter().map(Into::into)
    }
}

impl<T: Clone + Into<Operand>, const N: usize> OperandList for &[T; N] {
    fn into_operands(self) -> impl Iterator<Item = Operand> {
        self.iter().map(Into::into)
    }
}

impl<T: Clone + Into<Operand>> OperandList for &Vec<T> {
    fn into_operands(self) -> impl Iterator<Item = Operand> {
        self.iter().map(Into::into)
    }
}

macro_rules! tuples {
    ($(($($index:tt $ty:ident)*))*) => {$(
        impl<$($ty: Into<Operand>),*> OperandList for ($($ty,)*) {
            fn into_operands(self) -> impl Iterator<Item = Operand> {
                [$(self.$index.into()),*].into_iter()
            }
        }
    )*};
}

tuples! {
    () (0 A) (0 A 1 B) (0 A 1 B 2 C) (0 A 1 B 2 C 3 D) (0 A 1 B 2 C 3 D 4 E)
    (0 A 1 B 2 C 3 D 4 E 5 F) (0 A 1 B 2 C 3 D 4 E 5 F 6 G) (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H)
}

impl Builder<'_> {
    /// A literal as a constant of type `ty`.
    #[track_caller]
    pub fn constant(&mut self, ty: impl Into<Type>, value: impl Into<Operand>) -> Value {
        self.value_of_type(value.into(), &ty.into(), "constant")
    }

    /// The null pointer.
    pub fn null(&mut self) -> Value {
        self.module.constants.add(Constant::zero(Type::PTR))
    }

    /// An operand as a value. A number has its Rust type.
    #[inline]
    #[track_caller]
    pub fn value(&mut self, operand: impl Into<Operand>) -> Value {
        self.value_as(operand.into(), |_| None)
    }

    /// An operand as a value. `wanted` is asked only for the type of a number.
    #[inline(always)]
    #[track_caller]
    pub(super) fn value_as(
        &mut self,
        operand: Operand,
        wanted: impl FnOnce(&Self) -> Option<Type>,
    ) -> Value {
        match operand.0 {
            Repr::Value(value) => value,
            Repr::Other(other) => {
                let wanted = wanted(self);
                self.add_constant(other, wanted)
            }
        }
    }

    #[track_caller]
    fn add_constant(&mut self, other: Other, wanted: Option<Type>) -> Value {
        match other.resolve(&mut self.module.constants, wanted.as_ref()) {
            Ok(value) => value,
            Err(problem) => self.misuse(problem).into(),
        }
    }

    /// An operand as a value, where a number takes the type of `model`.
    #[inline(always)]
    #[track_caller]
    pub(super) fn value_like(&mut self, operand: Operand, model: Value) -> Value {
        match operand.0 {
            Repr::Value(value) => value,
            Repr::Other(other) => self.add_constant_like(other, model),
        }
    }

    #[track_caller]
    fn add_constant_like(&mut self, other: Other, model: Value) -> Value {
        match (other, self.ty(model)) {
            (Other::Int(number, _), &Type::Int(bits)) if number.fits(bits) => {
                self.module.constants.int(Type::Int(bits), number)
            }
            (other, ty) => self.add_constant(other, Some(ty.clone())),
        }
    }

    /// An operand that no instruction's check will see, as a value of type `ty`.
    #[track_caller]
    pub(super) fn value_of_type(&mut self, operand: Operand, ty: &Type, role: &str) -> Value {
        let value = self.value_as(operand, |_| Some(ty.clone()));
        match self.module.type_of(self.body(), value) {
            Ok(found) if found == ty => return value,
            Ok(found) => self.misuse(format!("the {role} must be `{ty}`, but is `{found}`")),
            Err(bad) => self.misuse(format!("the {role} is unusable: {bad}")),
        };
        NOTHING.into()
    }

    /// Two operands that should have one type.
    #[inline(always)]
    #[track_caller]
    pub(super) fn pair(&mut self, left: Operand, right: Operand) -> [Value; 2] {
        if left.is_literal() && !right.is_literal() {
            let right = self.value(right);
            [self.value_like(left, right), right]
        } else {
            let left = self.value(left);
            [left, self.value_like(right, left)]
        }
    }

    /// Appends operands as values, where a number takes the type at its place in `types`, if any.
    #[inline]
    #[track_caller]
    pub(super) fn push_values<const N: usize>(
        &mut self,
        values: &mut SmallVec<[Value; N]>,
        operands: impl OperandList,
        types: &[Type],
    ) {
        for (position, operand) in operands.into_operands().enumerate() {
            values.push(self.value_as(operand, |_| types.get(position).cloned()));
        }
    }
}
