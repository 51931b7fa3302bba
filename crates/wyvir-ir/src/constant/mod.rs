//! Constants. A [`Constant`] is a plain value; a module's [`Constants`] gives it a handle.

mod decimal;
pub mod float;
mod int;
mod pool;

use bstr::BString;

use crate::types::{FunctionType, Shared};
use crate::{Block, Global, Instruction, Type, Value};
pub use int::Int;
pub use pool::Constants;

/// A constant with its type. One that names no other value needs no module.
///
/// ```
/// use wyvir_ir::{Constant, Module, Type};
///
/// let mut module = Module::new("demo");
/// let answer = module.constants.add(Constant::int(Type::I32, 42));
/// assert_eq!(module.constants.add(Constant::from(42i32)), answer);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    /// The type.
    pub ty: Type,
    /// The value.
    pub kind: ConstKind,
}

/// The value of a [`Constant`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    /// An integer.
    Int(Int),
    /// A floating-point number, as LLVM's `bitcastToAPInt` gives its bits.
    Float(u128),
    /// All bits zero, in any type but an integer or a float: `null`, `none` or `zeroinitializer`.
    Zero,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// The members of an array, a struct or a vector.
    Aggregate(Box<[Value]>),
    /// An array of `i8` whose members are all plain numbers: `c"..."`.
    Bytes(Box<[u8]>),
    /// A vector with the same constant in every lane.
    Splat(Value),
    /// A constant expression.
    Expr(Box<ConstExpr>),
    /// `blockaddress(@function, %block)`
    BlockAddress {
        /// The function.
        function: Global,
        /// A block of its body.
        block: Block,
    },
    /// `dso_local_equivalent @function`, holding the global.
    DsoLocalEquivalent(Value),
    /// `no_cfi @function`, holding the global.
    NoCfi(Value),
    /// `ptrauth (...)`: pointer, key, discriminator, address discriminator and deactivation symbol.
    PtrAuth(Box<[Value; 5]>),
    /// Inline assembly, which can only be called.
    InlineAsm(Box<InlineAsm>),
}

/// An instruction whose operands are constants, evaluated by the compiler or the linker.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    /// The operation, its flags and its operands.
    pub inst: Instruction,
    /// `inrange(start, end)` on a `getelementptr`.
    pub in_range: Option<(i64, i64)>,
}

/// A piece of inline assembly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// The signature with which it is called.
    pub signature: Shared<FunctionType>,
    /// The template.
    pub text: BString,
    /// The constraints, separated by commas.
    pub constraints: BString,
    /// `sideeffect`
    pub side_effects: bool,
    /// `alignstack`
    pub align_stack: bool,
    /// `inteldialect`
    pub intel_dialect: bool,
    /// `unwind`
    pub unwind: bool,
}

impl Constant {
    /// An integer of type `ty`, holding as many low bits of `value` as fit.
    #[inline]
    pub fn int(ty: impl Into<Type>, value: impl Into<Int>) -> Self {
        let ty = ty.into();
        let kind = ConstKind::Int(value.into().wrap(ty.int_bits().unwrap_or(u32::MAX)));
        Self { ty, kind }
    }

    /// The number of the floating-point type `ty` that is nearest to `value`.
    pub fn float(ty: impl Into<Type>, value: f64) -> Self {
        let ty = ty.into();
        let bits = ty.float_kind().map_or(0, |kind| float::from_f64(kind, value).0);
        Self { ty, kind: ConstKind::Float(bits) }
    }

    /// The zero of any type: `0`, `0.0`, `null`, `none` or `zeroinitializer`.
    pub fn zero(ty: impl Into<Type>) -> Self {
        let ty = ty.into();
        let kind = match ty {
            Type::Int(_) => ConstKind::Int(Int::ZERO),
            Type::Float(_) => ConstKind::Float(0),
            _ => ConstKind::Zero,
        };
        Self { ty, kind }
    }

    /// `undef`
    pub fn undef(ty: impl Into<Type>) -> Self {
        Self { ty: ty.into(), kind: ConstKind::Undef }
    }

    /// `poison`
    pub fn poison(ty: impl Into<Type>) -> Self {
        Self { ty: ty.into(), kind: ConstKind::Poison }
    }

    /// An array of these bytes, with nothing added.
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self { ty: Type::array(Type::I8, bytes.len() as u64), kind: ConstKind::Bytes(bytes.into()) }
    }

    /// An array of these bytes and a final zero.
    pub fn c_string(text: impl AsRef<[u8]>) -> Self {
        Self::bytes([text.as_ref(), &[0]].concat())
    }

    /// An array, struct or vector of type `ty` with these members.
    pub fn aggregate(ty: impl Into<Type>, members: impl IntoIterator<Item: Into<Value>>) -> Self {
        let members = members.into_iter().map(Into::into).collect();
        Self { ty: ty.into(), kind: ConstKind::Aggregate(members) }
    }

    /// The constant expression that computes `inst`.
    pub fn expr(inst: Instruction) -> Self {
        let ty = inst.ty.clone();
        Self { ty, kind: ConstKind::Expr(Box::new(ConstExpr { inst, in_range: None })) }
    }

    /// Whether every bit is zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        match &self.kind {
            ConstKind::Int(int) => int.is_zero(),
            kind => matches!(kind, ConstKind::Zero | ConstKind::Float(0)),
        }
    }

    /// The constants and globals that this one is made of. A block address has none, though it
    /// names a function.
    #[inline]
    pub fn operands(&self) -> &[Value] {
        match &self.kind {
            ConstKind::Aggregate(members) => members,
            ConstKind::Splat(one) | ConstKind::DsoLocalEquivalent(one) | ConstKind::NoCfi(one) => {
                std::slice::from_ref(one)
            }
            ConstKind::Expr(expr) => &expr.inst.operands,
            ConstKind::PtrAuth(operands) => &**operands,
            _ => &[],
        }
    }

    /// The [`operands`](Self::operands), to make a changed copy of a constant.
    pub fn operands_mut(&mut self) -> &mut [Value] {
        match &mut self.kind {
            ConstKind::Aggregate(members) => members,
            ConstKind::Splat(one) | ConstKind::DsoLocalEquivalent(one) | ConstKind::NoCfi(one) => {
                std::slice::from_mut(one)
            }
            ConstKind::Expr(expr) => &mut expr.inst.operands,
            ConstKind::PtrAuth(operands) => &mut **operands,
            _ => &mut [],
        }
    }
}

macro_rules! from_integers {
    ($($primitive:ty)*) => {$(
        impl From<$primitive> for Constant {
            fn from(value: $primitive) -> Self {
                Self::int(Type::Int(<$primitive>::BITS), value)
            }
        }
    )*};
}

from_integers!(i8 i16 i32 i64 i128 u8 u16 u32 u64 u128);

impl From<bool> for Constant {
    fn from(value: bool) -> Self {
        Self::int(Type::I1, u8::from(value))
    }
}

impl From<f32> for Constant {
    fn from(value: f32) -> Self {
        Self { ty: Type::F32, kind: ConstKind::Float(value.to_bits().into()) }
    }
}

impl From<f64> for Constant {
    fn from(value: f64) -> Self {
        Self { ty: Type::F64, kind: ConstKind::Float(value.to_bits().into()) }
    }
}

impl From<InlineAsm> for Constant {
    fn from(asm: InlineAsm) -> Self {
        Self { ty: Type::PTR, kind: ConstKind::InlineAsm(Box::new(asm)) }
    }
}
