//! The sizes and alignments of types.

use rustc_hash::FxHashMap;

use super::rules::{Alignments, Rules};
use super::{DataLayout, StructLayout};
use crate::types::{StructTable, StructType};
use crate::{Align, Type};

/// Why a question about a type has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SizeError {
    /// This type, which is or is within the one asked about, has no size: `void`, an opaque struct,
    /// or a struct that mixes a scalable vector with other fields.
    #[error("`{0}` has no size")]
    Unsized(Type),
    /// This struct contains itself.
    #[error("`{0}` has no size, since it contains itself")]
    Recursive(Type),
    /// The size is a multiple of `vscale`. [`DataLayout::measure`] tells which.
    #[error("the size of `{0}` is known only at run time")]
    Scalable(Type),
    /// The size does not fit in 64 bits.
    #[error("the size of `{0}` does not fit in 64 bits")]
    TooLarge(Type),
    /// Fields were asked of a type that has none.
    #[error("`{0}` is not a struct")]
    NotAStruct(Type),
}

/// The sizes and alignments of one type. A size is `None` if it does not fit in 64 bits, and is
/// to be multiplied by `vscale` if the type [is scalable](Self::is_scalable).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeLayout {
    /// This saturates, at far more than can be asked for.
    bits: u128,
    /// In bytes, as is the next. Those of a huge vector are past [`Align::MAX`].
    abi: u64,
    preferred: u64,
    scalable: bool,
}

impl TypeLayout {
    /// The number of bits in a value.
    pub fn size_in_bits(&self) -> Option<u64> {
        self.bits.try_into().ok()
    }

    /// The number of bytes that a store may overwrite.
    pub fn store_size(&self) -> Option<u64> {
        self.bits.div_ceil(8).try_into().ok()
    }

    /// The distance in bytes between the elements of an array.
    pub fn alloc_size(&self) -> Option<u64> {
        (self.alloc_bits() / 8).try_into().ok()
    }

    /// Whether the sizes are multiples of `vscale`.
    pub fn is_scalable(&self) -> bool {
        self.scalable
    }

    /// The least alignment that the ABI allows, up to [`Align::MAX`].
    #[inline]
    pub fn abi_align(&self) -> Align {
        Align::new(self.abi).unwrap_or(Align::MAX)
    }

    /// The alignment that is fastest, up to [`Align::MAX`].
    #[inline]
    pub fn preferred_align(&self) -> Align {
        Align::new(self.preferred).unwrap_or(Align::MAX)
    }

    /// Whether the ABI wants more than [`Align::MAX`], as it does of a vector of over 4 GB.
    pub fn is_over_aligned(&self) -> bool {
        self.abi > Align::MAX.bytes()
    }

    #[inline]
    fn new(bits: u128, Alignments { abi, preferred }: Alignments) -> Self {
        Self { bits, abi: abi.bytes(), preferred: preferred.bytes(), scalable: false }
    }

    /// A float or vector whose width is not in `table` is aligned to its size, rounded up.
    #[inline]
    fn listed_in(table: &[(u32, Alignments)], bits: u128) -> Self {
        if let Ok(row) = table.binary_search_by_key(&bits, |row| row.0.into()) {
            return Self::new(bits, table[row].1);
        }
        let natural = bits.div_ceil(8).next_power_of_two().min(1 << 63) as u64;
        Self { bits, abi: natural, preferred: natural, scalable: false }
    }

    fn alloc_bits(&self) -> u128 {
        pad(self.bits, self.abi)
    }
}

/// Rounds a number of bits up to an alignment in bytes.
fn pad(bits: u128, align: u64) -> u128 {
    let mask = u128::from(align) * 8 - 1;
    bits.saturating_add(mask) & !mask
}

impl Rules {
    /// The layout of an integer, a float or a pointer.
    #[inline]
    pub(super) fn scalar(&self, ty: &Type) -> Option<TypeLayout> {
        Some(match *ty {
            Type::Int(bits) => TypeLayout::new(bits.into(), self.integer(bits)),
            Type::Float(kind) => TypeLayout::listed_in(&self.floats, kind.bits().into()),
            Type::Ptr { space, .. } => {
                let pointers = self.pointers(space);
                TypeLayout::new(pointers.bits.into(), pointers.alignments)
            }
            _ => return None,
        })
    }
}

/// Measures types under one layout, each struct only once.
///
/// Named structs may be given bodies between queries. After a body is changed, make a new cache.
#[derive(Clone, Debug, Default)]
pub struct LayoutCache {
    layout: DataLayout,
    /// `None` while the struct's fields are being measured.
    structs: FxHashMap<Type, Option<TypeLayout>>,
}

/// The structs that are being measured, outermost first, each with the fields yet to visit.
type Path<'a> = Vec<(&'a Type, &'a StructType, std::slice::Iter<'a, Type>)>;

impl LayoutCache {
    /// An empty cache.
    pub fn new(layout: &DataLayout) -> Self {
        Self { layout: layout.clone(), structs: FxHashMap::default() }
    }

    /// The layout that it measures by.
    pub fn data_layout(&self) -> &DataLayout {
        &self.layout
    }

    /// The sizes and alignments of a type.
    #[inline]
    pub fn measure(&mut self, ty: &Type, structs: &StructTable) -> Result<TypeLayout, SizeError> {
        if let Some(layout) = self.layout.0.scalar(ty) {
            return Ok(layout);
        }
        let mut path = Path::new();
        let outcome = self.measure_structs(ty, structs, &mut path);
        for (unfinished, ..) in path {
            self.structs.remove(unfinished);
        }
        outcome.and_then(|()| self.combine(ty))
    }

    /// Where the fields of a struct lie.
    pub fn struct_layout(
        &mut self,
        ty: &Type,
        structs: &StructTable,
    ) -> Result<StructLayout, SizeError> {
        let size = self.measure(ty, structs)?.store_size();
        let body = structs.body(ty).ok_or_else(|| SizeError::NotAStruct(ty.clone()))?;
        let size = size.ok_or_else(|| SizeError::TooLarge(ty.clone()))?;
        let mut offsets = Vec::with_capacity(body.fields.len());
        self.place_fields(ty, body, |bits| offsets.push((bits / 8) as u64))?;
        Ok(StructLayout { offsets, size })
    }

    /// Caches every struct within `root`, innermost first. Named structs nest without limit, so
    /// this must not recurse.
    fn measure_structs<'a>(
        &mut self,
        root: &'a Type,
        structs: &'a StructTable,
        path: &mut Path<'a>,
    ) -> Result<(), SizeError> {
        self.enter(root, structs, path)?;
        while let Some((ty, body, fields)) = path.last_mut() {
            if let Some(field) = fields.next() {
                self.enter(field, structs, path)?;
            } else {
                let layout = self.place_fields(ty, body, drop)?;
                self.structs.insert((*ty).clone(), Some(layout));
                path.pop();
            }
        }
        Ok(())
    }

    /// Adds to the path the struct that `ty` is, or is an array of, unless it has been measured.
    fn enter<'a>(
        &mut self,
        mut ty: &'a Type,
        structs: &'a StructTable,
        path: &mut Path<'a>,
    ) -> Result<(), SizeError> {
        while let Type::Array(array) = ty {
            ty = &array.element;
        }
        let Some(body) = structs.body(ty) else { return Ok(()) };
        match self.structs.get(ty) {
            Some(Some(_)) => {}
            Some(None) => return Err(SizeError::Recursive(ty.clone())),
            None => {
                self.structs.insert(ty.clone(), None);
                path.push((ty, body, body.fields.iter()));
            }
        }
        Ok(())
    }

    /// The layout of a type whose structs are all cached.
    fn combine(&self, ty: &Type) -> Result<TypeLayout, SizeError> {
        let rules = &self.layout.0;
        let layout = match ty {
            Type::Array(array) => {
                let element = self.combine(&array.element)?;
                let bits = element.alloc_bits().saturating_mul(array.len.into());
                Some(TypeLayout { bits, ..element })
            }
            Type::Vector(vector) => {
                let bits = self.combine(&vector.element)?.bits.saturating_mul(vector.len.into());
                let layout = TypeLayout::listed_in(&rules.vectors, bits);
                Some(TypeLayout { scalable: vector.scalable, ..layout })
            }
            Type::Struct(_) | Type::Named(_) => self.structs.get(ty).copied().flatten(),
            Type::Target(target) => target.layout_type().and_then(|ty| self.combine(&ty).ok()),
            Type::X86Amx => {
                Some(TypeLayout { bits: 8192, abi: 64, preferred: 64, scalable: false })
            }
            _ => rules.scalar(ty),
        };
        layout.ok_or_else(|| SizeError::Unsized(ty.clone()))
    }

    /// Lays out a struct whose fields are all cached, and reports each one's offset in bits.
    fn place_fields(
        &self,
        ty: &Type,
        body: &StructType,
        mut report: impl FnMut(u128),
    ) -> Result<TypeLayout, SizeError> {
        let first = body.fields.first();
        let scalable = first.and_then(Type::as_vector).is_some_and(|vector| vector.scalable);
        let (mut bits, mut widest) = (0, 1);
        for field in &body.fields {
            let layout = self.combine(field)?;
            // Scalable vectors can share a struct only with more of the same.
            if (scalable || layout.scalable) && !(scalable && Some(field) == first) {
                return Err(SizeError::Unsized(ty.clone()));
            }
            if !body.packed {
                bits = pad(bits, layout.abi);
                widest = widest.max(layout.abi);
            }
            report(bits);
            bits = bits.saturating_add(layout.alloc_bits());
        }
        let Alignments { abi, preferred } = self.layout.0.aggregates;
        let abi = if body.packed { 1 } else { widest.max(abi.bytes()) };
        let preferred = widest.max(preferred.bytes());
        Ok(TypeLayout { bits: pad(bits, widest), abi, preferred, scalable })
    }
}
