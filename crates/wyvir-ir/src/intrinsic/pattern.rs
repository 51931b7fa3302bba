//! The types in an intrinsic's signature, in terms of its overload types.

use crate::Type;

/// What an overload type must be.
#[derive(Clone, Copy, Debug)]
pub(super) enum Class {
    Any,
    Int,
    Float,
    Vector,
    Ptr,
}

/// One type of a signature. Each `usize` is the position of an overload type.
#[derive(Debug)]
pub(super) enum Pattern {
    Fixed(Type),
    Struct(Vec<Pattern>),
    /// The overload type itself.
    Overload(usize, Class),
    /// The inner type, in as many lanes as the overload type has.
    Lanes(usize, Box<Pattern>),
    /// One lane of the overload type.
    Element(usize),
    /// The overload type with its lanes divided by this number.
    Part(usize, u32),
    /// The first overload type, which is a vector with a pointer for each lane of the second.
    Pointers(usize, usize),
}

impl Pattern {
    /// One more than the highest position that the pattern mentions.
    pub fn overloads(&self) -> usize {
        match self {
            Self::Struct(fields) => fields.iter().map(Self::overloads).max().unwrap_or(0),
            Self::Overload(slot, _) | Self::Pointers(slot, _) => slot + 1,
            _ => 0,
        }
    }

    /// Fills the empty slots that can be read off `ty`, were it to match.
    pub fn bind(&self, ty: &Type, slots: &mut [Option<Type>]) {
        match (self, ty) {
            (Self::Struct(patterns), Type::Struct(body)) => {
                patterns.iter().zip(&body.fields).for_each(|(it, field)| it.bind(field, slots));
            }
            (Self::Overload(slot, _) | Self::Pointers(slot, _), _) => {
                slots[*slot].get_or_insert_with(|| ty.clone());
            }
            (Self::Part(slot, parts), Type::Vector(part)) => {
                let (element, len) = (part.element.clone(), part.len.saturating_mul(*parts));
                slots[*slot].get_or_insert_with(|| Type::vector_of(element, len, part.scalable));
            }
            _ => {}
        }
    }

    /// The type that the pattern stands for. The error follows the intrinsic's name in a message.
    pub fn instantiate(&self, overloads: &[Type]) -> Result<Type, String> {
        let get = |slot: &usize| overloads.get(*slot).ok_or("is overloaded");
        let refuse = |wanted: &str, ty: &Type| Err(format!("works on {wanted}, not on `{ty}`"));
        match self {
            Self::Fixed(ty) => Ok(ty.clone()),
            Self::Struct(fields) => {
                let fields = fields.iter().map(|field| field.instantiate(overloads));
                Ok(Type::structure(fields.collect::<Result<Vec<_>, _>>()?))
            }
            Self::Overload(slot, class) => match (class, get(slot)?) {
                (Class::Int, ty) if !ty.scalar().is_int() => refuse("integers", ty),
                (Class::Float, ty) if !ty.scalar().is_float() => {
                    refuse("floating-point numbers", ty)
                }
                (Class::Vector, ty) if ty.lanes().is_none() => refuse("vectors", ty),
                (Class::Ptr, ty) if !ty.is_ptr() => refuse("pointers", ty),
                (_, ty) => Ok(ty.clone()),
            },
            Self::Lanes(slot, inner) => Ok(get(slot)?.with_scalar(inner.instantiate(overloads)?)),
            Self::Element(slot) => Ok(get(slot)?.scalar().clone()),
            Self::Part(slot, parts) => match get(slot)? {
                Type::Vector(it) if it.len.is_multiple_of(*parts) => {
                    Ok(Type::vector_of(it.element.clone(), it.len / parts, it.scalable))
                }
                ty => refuse(&format!("vectors that divide into {parts}"), ty),
            },
            Self::Pointers(slot, data) => match (get(slot)?, get(data)?) {
                (ty, data) if ty.scalar().is_ptr() && ty.lanes() == data.lanes() => Ok(ty.clone()),
                (ty, data) => refuse(&format!("a pointer for each lane of `{data}`"), ty),
            },
        }
    }
}
