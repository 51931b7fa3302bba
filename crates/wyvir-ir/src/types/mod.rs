//! Types. They are immutable values that need no module; only the body of a named struct lives in
//! one, in its [`StructTable`].

mod queries;
mod shared;
mod spelling;
mod table;

use std::hash::{Hash, Hasher};

use bstr::BString;

use crate::keyword::keywords;
pub(crate) use shared::Extent;
pub use shared::Shared;
use shared::extent_around;
pub use table::StructTable;

/// A type of LLVM IR.
///
/// ```
/// use wyvir_ir::Type;
///
/// let pair = Type::structure([Type::I32, Type::array(Type::F64, 4)]);
/// assert_eq!(pair.to_string(), "{ i32, [4 x double] }");
/// assert!(matches!(Type::I64, Type::Int(64)));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Type {
    /// `void`
    Void,
    /// `label`, the type of a block.
    Label,
    /// `metadata`
    Metadata,
    /// `token`
    Token,
    /// `x86_amx`
    X86Amx,
    /// An integer of this many bits.
    Int(u32),
    /// A floating-point number.
    Float(FloatKind),
    /// `ptr`
    Ptr {
        /// The address space.
        space: u32,
        /// What the pointer remembers that it points to. This takes no part in comparisons.
        pointee: Pointee,
    },
    /// `[N x T]`
    Array(Shared<ArrayType>),
    /// `<N x T>` or `<vscale x N x T>`
    Vector(Shared<VectorType>),
    /// A literal struct: `{ T, U }` or `<{ T, U }>`.
    Struct(Shared<StructType>),
    /// A named struct, `%name`, whose body is in the module.
    Named(Shared<StructName>),
    /// `R (T, U)`
    Function(Shared<FunctionType>),
    /// `target("name", ...)`
    Target(Shared<TargetType>),
    /// What a constructor gives in place of a type past the [limits](crate::limits), so that no walk
    /// over a type can run out of stack. The verifier rejects it.
    Oversized,
}

keywords! {
    /// A floating-point format.
    pub enum FloatKind {
        Half = "half" 10,
        BFloat = "bfloat" 23,
        Single = "float" 3,
        Double = "double" 4,
        X86Fp80 = "x86_fp80" 13,
        Fp128 = "fp128" 14,
        PpcFp128 = "ppc_fp128" 15,
    }
}

impl FloatKind {
    /// The letter after `0x` in a literal, for the formats that are not written as a double.
    pub(crate) const fn hex_letter(self) -> Option<u8> {
        match self {
            Self::Single | Self::Double => None,
            Self::Half => Some(b'H'),
            Self::BFloat => Some(b'R'),
            Self::X86Fp80 => Some(b'K'),
            Self::Fp128 => Some(b'L'),
            Self::PpcFp128 => Some(b'M'),
        }
    }

    /// The number of bits in a value.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

/// The type that a pointer remembers, if any. All are equal, since LLVM's pointers are opaque.
#[derive(Clone, Debug, Default)]
pub struct Pointee(Option<Shared<Type>>);

impl PartialEq for Pointee {
    #[inline]
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Pointee {}

impl Hash for Pointee {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// The parts of an array type.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    /// The type of each element.
    pub element: Type,
    /// The number of elements.
    pub len: u64,
}

/// The parts of a vector type.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    /// The type of each lane.
    pub element: Type,
    /// The number of lanes, or their least number if the vector is scalable.
    pub len: u32,
    /// Whether the length is multiplied by `vscale`.
    pub scalable: bool,
}

/// The body of a struct, literal or named.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// The types of the fields.
    pub fields: Box<[Type]>,
    /// Whether the fields lie end to end, with no padding.
    pub packed: bool,
}

/// What identifies a named struct within its module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StructName {
    /// `%name`
    Text(BString),
    /// `%7`. The printer numbers these afresh.
    Number(u32),
}

/// A signature.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    /// The type of the result.
    pub ret: Type,
    /// The types of the fixed parameters.
    pub params: Box<[Type]>,
    /// Whether more arguments may follow.
    pub variadic: bool,
}

/// The parts of a target extension type.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    /// The name, such as `spirv.Image`.
    pub name: BString,
    /// The type parameters.
    pub types: Box<[Type]>,
    /// The integer parameters.
    pub ints: Box<[u32]>,
}

impl FunctionType {
    /// A signature. One past the [limits](crate::limits) returns [`Type::Oversized`].
    pub fn new(
        ret: impl Into<Type>,
        params: impl IntoIterator<Item: Into<Type>>,
        variadic: bool,
    ) -> Shared<Self> {
        let (ret, params) = (ret.into(), collect(params));
        match extent_around(params.iter().chain([&ret])) {
            Some(extent) => Shared::new(Self { ret, params, variadic }, extent),
            None => {
                let params = params.iter().map(|_| Type::Oversized).collect();
                Shared::new(Self { ret: Type::Oversized, params, variadic }, Extent::OVERSIZED)
            }
        }
    }
}

impl StructType {
    /// A body. The fields of one past the [limits](crate::limits) are [`Type::Oversized`].
    pub fn new(fields: impl IntoIterator<Item: Into<Type>>, packed: bool) -> Shared<Self> {
        let mut fields = collect(fields);
        let extent = extent_around(&fields).unwrap_or_else(|| {
            fields.fill(Type::Oversized);
            Extent::OVERSIZED
        });
        Shared::new(Self { fields, packed }, extent)
    }
}

fn collect(types: impl IntoIterator<Item: Into<Type>>) -> Box<[Type]> {
    types.into_iter().map(Into::into).collect()
}

impl Type {
    /// `i1`, the type of conditions.
    pub const I1: Self = Self::Int(1);
    /// `i8`
    pub const I8: Self = Self::Int(8);
    /// `i16`
    pub const I16: Self = Self::Int(16);
    /// `i32`
    pub const I32: Self = Self::Int(32);
    /// `i64`
    pub const I64: Self = Self::Int(64);
    /// `i128`
    pub const I128: Self = Self::Int(128);
    /// `half`
    pub const F16: Self = Self::Float(FloatKind::Half);
    /// `bfloat`
    pub const BF16: Self = Self::Float(FloatKind::BFloat);
    /// `float`
    pub const F32: Self = Self::Float(FloatKind::Single);
    /// `double`
    pub const F64: Self = Self::Float(FloatKind::Double);
    /// `fp128`
    pub const F128: Self = Self::Float(FloatKind::Fp128);
    /// `ptr`, in address space 0.
    pub const PTR: Self = Self::ptr_in(0);

    /// `ptr addrspace(space)`
    pub const fn ptr_in(space: u32) -> Self {
        Self::Ptr { space, pointee: Pointee(None) }
    }

    /// A pointer in address space `space` that remembers what it points to.
    pub fn ptr_to(pointee: impl Into<Type>, space: u32) -> Self {
        let pointee = pointee.into();
        extent_around([&pointee]).map_or(Self::Oversized, |extent| Self::Ptr {
            space,
            pointee: Pointee(Some(Shared::new(pointee, extent))),
        })
    }

    /// `[len x element]`
    pub fn array(element: impl Into<Type>, len: u64) -> Self {
        let element = element.into();
        extent_around([&element]).map_or(Self::Oversized, |extent| {
            Self::Array(Shared::new(ArrayType { element, len }, extent))
        })
    }

    /// `<len x element>`
    pub fn vector(element: impl Into<Type>, len: u32) -> Self {
        Self::vector_of(element.into(), len, false)
    }

    /// `<vscale x len x element>`
    pub fn scalable_vector(element: impl Into<Type>, len: u32) -> Self {
        Self::vector_of(element.into(), len, true)
    }

    /// A fixed or scalable vector.
    pub fn vector_of(element: Type, len: u32, scalable: bool) -> Self {
        extent_around([&element]).map_or(Self::Oversized, |extent| {
            Self::Vector(Shared::new(VectorType { element, len, scalable }, extent))
        })
    }

    /// `{ fields }`
    pub fn structure(fields: impl IntoIterator<Item: Into<Type>>) -> Self {
        StructType::new(fields, false).into()
    }

    /// `<{ fields }>`
    pub fn packed_structure(fields: impl IntoIterator<Item: Into<Type>>) -> Self {
        StructType::new(fields, true).into()
    }

    /// The struct called `%name`. It is opaque until [`StructTable::define`] gives it a body.
    pub fn named(name: impl AsRef<[u8]>) -> Self {
        StructName::Text(name.as_ref().into()).into()
    }

    /// `ret (params)`
    pub fn function(ret: impl Into<Type>, params: impl IntoIterator<Item: Into<Type>>) -> Self {
        FunctionType::new(ret, params, false).into()
    }

    /// `ret (params, ...)`
    pub fn variadic(ret: impl Into<Type>, params: impl IntoIterator<Item: Into<Type>>) -> Self {
        FunctionType::new(ret, params, true).into()
    }

    /// `target("name", types, ints)`
    pub fn target(name: impl AsRef<[u8]>, types: &[Type], ints: &[u32]) -> Self {
        extent_around(types).map_or(Self::Oversized, |extent| {
            let (name, types, ints) = (name.as_ref().into(), types.into(), ints.into());
            Self::Target(Shared::new(TargetType { name, types, ints }, extent))
        })
    }

    /// What a pointer remembers that it points to.
    pub fn pointee(&self) -> Option<&Type> {
        match self {
            Self::Ptr { pointee, .. } => pointee.0.as_deref(),
            _ => None,
        }
    }

    fn extent(&self) -> Extent {
        match self {
            Self::Ptr { pointee: Pointee(Some(pointee)), .. } => pointee.extent(),
            Self::Array(array) => array.extent(),
            Self::Vector(vector) => vector.extent(),
            Self::Struct(body) => body.extent(),
            Self::Function(signature) => signature.extent(),
            Self::Target(target) => target.extent(),
            Self::Oversized => Extent::OVERSIZED,
            _ => Extent::default(),
        }
    }
}

impl From<&Type> for Type {
    #[inline]
    fn from(ty: &Type) -> Self {
        ty.clone()
    }
}

impl From<StructName> for Type {
    fn from(name: StructName) -> Self {
        Self::Named(Shared::new(name, Extent::default()))
    }
}

impl From<Shared<StructType>> for Type {
    fn from(body: Shared<StructType>) -> Self {
        match body.fields.first() {
            Some(Self::Oversized) => Self::Oversized,
            _ => Self::Struct(body),
        }
    }
}

impl From<Shared<FunctionType>> for Type {
    fn from(signature: Shared<FunctionType>) -> Self {
        match signature.ret {
            Self::Oversized => Self::Oversized,
            _ => Self::Function(signature),
        }
    }
}
