//! Questions about a type that need no module.

use super::{FloatKind, Type, VectorType};
use crate::limits::{MAX_ADDRESS_SPACE, MAX_INT_BITS, MAX_NESTING, MAX_PARTS};

impl Type {
    /// Whether this is `void`.
    #[inline]
    pub fn is_void(&self) -> bool {
        matches!(self, Self::Void)
    }

    /// Whether this is an integer.
    #[inline]
    pub fn is_int(&self) -> bool {
        matches!(self, Self::Int(_))
    }

    /// Whether this is a floating-point number.
    #[inline]
    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// Whether this is a pointer.
    #[inline]
    pub fn is_ptr(&self) -> bool {
        matches!(self, Self::Ptr { .. })
    }

    /// Whether this is an array or a struct.
    #[inline]
    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Struct(_) | Self::Named(_))
    }

    /// Whether a value can have this type: all but `void` and function types.
    #[inline]
    pub fn is_first_class(&self) -> bool {
        !matches!(self, Self::Void | Self::Function(_) | Self::Oversized)
    }

    /// The width of an integer.
    #[inline]
    pub fn int_bits(&self) -> Option<u32> {
        if let Self::Int(bits) = self { Some(*bits) } else { None }
    }

    /// The format of a floating-point number.
    #[inline]
    pub fn float_kind(&self) -> Option<FloatKind> {
        if let Self::Float(kind) = self { Some(*kind) } else { None }
    }

    /// The address space of a pointer.
    #[inline]
    pub fn address_space(&self) -> Option<u32> {
        if let Self::Ptr { space, .. } = self { Some(*space) } else { None }
    }

    /// The parts of a vector.
    #[inline]
    pub fn as_vector(&self) -> Option<&VectorType> {
        if let Self::Vector(vector) = self { Some(vector) } else { None }
    }

    /// The length of a vector, and whether it is scalable.
    #[inline]
    pub fn lanes(&self) -> Option<(u32, bool)> {
        self.as_vector().map(|vector| (vector.len, vector.scalable))
    }

    /// The element of a vector; any other type itself.
    #[inline]
    pub fn scalar(&self) -> &Type {
        self.as_vector().map_or(self, |vector| &vector.element)
    }

    /// `scalar`, or a vector of it with as many lanes as this type has.
    #[inline]
    pub fn with_scalar(&self, scalar: Type) -> Type {
        match self.lanes() {
            Some((len, scalable)) => Self::vector_of(scalar, len, scalable),
            None => scalar,
        }
    }

    /// The width of an integer, a float or a vector of either, with `vscale` taken as 1.
    pub fn primitive_bits(&self) -> Option<u64> {
        match self {
            Self::Int(bits) => Some(u64::from(*bits)),
            Self::Float(kind) => Some(u64::from(kind.bits())),
            Self::X86Amx => Some(8192),
            Self::Vector(vector) => vector.element.primitive_bits()?.checked_mul(vector.len.into()),
            _ => None,
        }
    }

    /// The types that this one is made of. A named struct and a pointer have none.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &Type> {
        let (first, rest): (Option<&Type>, &[Type]) = match self {
            Self::Array(array) => (Some(&array.element), &[]),
            Self::Vector(vector) => (Some(&vector.element), &[]),
            Self::Struct(body) => (None, &body.fields),
            Self::Function(signature) => (Some(&signature.ret), &signature.params),
            Self::Target(target) => (None, &target.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest)
    }

    /// Why LLVM has no such type, judging by its outermost layer alone.
    ///
    /// ```
    /// use wyvir_ir::Type;
    ///
    /// assert_eq!(Type::array(Type::Void, 2).flaw().unwrap(), "an array cannot hold `void`");
    /// assert_eq!(Type::I32.flaw(), None);
    /// ```
    pub fn flaw(&self) -> Option<String> {
        use Type::*;
        let storable = |ty: &Type| !matches!(ty, Void | Label | Metadata | Function(_) | Token);
        match self {
            Int(bits) if !(1..=MAX_INT_BITS).contains(bits) => {
                Some(format!("an integer type has 1 to {MAX_INT_BITS} bits, not {bits}"))
            }
            Ptr { space, .. } if *space > MAX_ADDRESS_SPACE => {
                Some(format!("address space {space} is above the highest, {MAX_ADDRESS_SPACE}"))
            }
            Array(array) if !storable(&array.element) || array.element == X86Amx => {
                Some(format!("an array cannot hold `{}`", array.element))
            }
            Vector(vector) if vector.len == 0 => Some("a vector needs at least one lane".into()),
            Vector(vector) => match &vector.element {
                Int(_) | Float(_) | Ptr { .. } => None,
                Target(target) if target.name == "llvm.test.vectorelement" => None,
                other => Some(format!("a vector cannot hold `{other}`")),
            },
            Struct(body) => (body.fields.iter().find(|field| !storable(field)))
                .map(|field| format!("a struct cannot hold `{field}`")),
            Function(signature) if matches!(signature.ret, Function(_) | Label | Metadata) => {
                Some(format!("a function cannot return `{}`", signature.ret))
            }
            Function(signature) => (signature.params.iter())
                .find(|param| !param.is_first_class() || **param == Label)
                .map(|param| format!("a parameter cannot have the type `{param}`")),
            Oversized => Some(format!(
                "a type or constant is nested over {MAX_NESTING} deep or has over {MAX_PARTS} parts"
            )),
            _ => None,
        }
    }
}
