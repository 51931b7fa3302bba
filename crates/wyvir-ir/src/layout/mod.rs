//! A target's data layout: the sizes and alignments of types, and what its address spaces hold.

mod extension;
mod fields;
mod measure;
mod parse;
mod rules;
mod upgrade;

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use wyvir_target::{ByteOrder, Triple};

use crate::types::StructTable;
use crate::{Align, Type};
pub use fields::StructLayout;
pub use measure::{LayoutCache, SizeError, TypeLayout};
pub use parse::LayoutError;
use rules::Rules;
pub use rules::{FunctionPointerAlign, Mangling};
pub use upgrade::upgrade;

/// A parsed `target datalayout` string. It is cheap to clone, and two are equal if their texts are.
///
/// Sizes are in bytes unless a name says bits. A query about a type takes the [`StructTable`] that
/// holds the bodies of named structs. To ask about many structs, use a [`LayoutCache`].
///
/// ```
/// use wyvir_ir::layout::DataLayout;
/// use wyvir_ir::types::{StructTable, Type};
///
/// let mut structs = StructTable::default();
/// let node = structs.define("node", [Type::I8, Type::F64, Type::PTR]);
///
/// let layout = DataLayout::parse("e-p:32:32-f64:32:64")?;
/// assert_eq!(layout.alloc_size(&node, &structs)?, 16);
/// assert_eq!(layout.abi_align(&Type::F64, &structs)?.bytes(), 4);
/// assert_eq!(layout.struct_layout(&node, &structs)?.offsets(), [0, 4, 12]);
/// assert_eq!(layout.pointer_int(0), Type::I32);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct DataLayout(Arc<Rules>);

static DEFAULT: LazyLock<DataLayout> =
    LazyLock::new(|| DataLayout::parse("").expect("the defaults are well-formed"));

impl DataLayout {
    /// Reads a layout string. The empty string gives LLVM's defaults.
    pub fn parse(text: &str) -> Result<Self, LayoutError> {
        Ok(Self(Arc::new(parse::parse(text)?)))
    }

    /// The layout of a target under its default ABI, or `None` if LLVM has no back end for it.
    pub fn for_triple(triple: &Triple) -> Option<Self> {
        Some(Self::parse(&triple.data_layout()?).expect("a target's layout is well-formed"))
    }

    /// The string that this layout was read from.
    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    /// The byte order.
    pub fn byte_order(&self) -> ByteOrder {
        if self.0.big_endian { ByteOrder::Big } else { ByteOrder::Little }
    }

    /// How the names of globals become symbols, if they change at all.
    pub fn mangling(&self) -> Option<Mangling> {
        self.0.mangling
    }

    /// The widths, in bits, of the integers that the CPU computes with.
    pub fn native_integers(&self) -> &[u32] {
        &self.0.native_integers
    }

    /// The natural alignment of the stack, if the layout gives one.
    pub fn stack_align(&self) -> Option<Align> {
        self.0.stack
    }

    /// The alignment of pointers to functions, if the layout gives one.
    pub fn function_pointer_align(&self) -> Option<FunctionPointerAlign> {
        self.0.function_pointers
    }

    /// The address space of code.
    #[inline]
    pub fn program_address_space(&self) -> u32 {
        self.0.program_space
    }

    /// The address space of new global variables.
    #[inline]
    pub fn globals_address_space(&self) -> u32 {
        self.0.globals_space
    }

    /// The address space of the stack.
    #[inline]
    pub fn alloca_address_space(&self) -> u32 {
        self.0.alloca_space
    }

    /// What `addrspace("name")` stands for: `P`, `G` or `A`, or a name that the layout gives.
    pub fn address_space_named(&self, name: &str) -> Option<u32> {
        let named = |row: &&(u32, rules::Pointers)| row.1.name.as_deref() == Some(name);
        match name {
            "P" => Some(self.program_address_space()),
            "G" => Some(self.globals_address_space()),
            "A" => Some(self.alloca_address_space()),
            _ => self.0.pointers.iter().find(named).map(|row| row.0),
        }
    }

    /// The name that the layout gives an address space. One that it does not list is like space 0.
    pub fn address_space_name(&self, space: u32) -> Option<&str> {
        self.0.pointers(space).name.as_deref()
    }

    /// The width of a pointer into an address space.
    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.0.pointers(space).bits
    }

    /// The size of a pointer into an address space.
    pub fn pointer_size(&self, space: u32) -> u32 {
        self.pointer_bits(space).div_ceil(8)
    }

    /// The integer type that is as wide as a pointer into an address space.
    pub fn pointer_int(&self, space: u32) -> Type {
        Type::Int(self.pointer_bits(space))
    }

    /// The width of the offsets that `getelementptr` computes in an address space.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.0.pointers(space).index_bits
    }

    /// Whether a pointer into an address space is more than an address, or may change by itself.
    pub fn is_non_integral(&self, space: u32) -> bool {
        self.0.pointers(space).non_integral
    }

    /// The sizes and alignments of a type, scalable or not.
    #[inline]
    pub fn measure(&self, ty: &Type, structs: &StructTable) -> Result<TypeLayout, SizeError> {
        match self.0.scalar(ty) {
            Some(layout) => Ok(layout),
            None => LayoutCache::new(self).measure(ty, structs),
        }
    }

    /// The number of bits in a value: 80 for `x86_fp80`.
    pub fn size_in_bits(&self, ty: &Type, structs: &StructTable) -> Result<u64, SizeError> {
        self.fixed_size(ty, structs, TypeLayout::size_in_bits)
    }

    /// The number of bytes that a store may overwrite: 10 for `x86_fp80`.
    pub fn store_size(&self, ty: &Type, structs: &StructTable) -> Result<u64, SizeError> {
        self.fixed_size(ty, structs, TypeLayout::store_size)
    }

    /// The distance between the elements of an array, as C's `sizeof`: 12 or 16 for `x86_fp80`.
    pub fn alloc_size(&self, ty: &Type, structs: &StructTable) -> Result<u64, SizeError> {
        self.fixed_size(ty, structs, TypeLayout::alloc_size)
    }

    /// The least alignment that the ABI allows: that of a `load` or `store` that states none.
    #[inline]
    pub fn abi_align(&self, ty: &Type, structs: &StructTable) -> Result<Align, SizeError> {
        Ok(self.measure(ty, structs)?.abi_align())
    }

    /// The alignment that is fastest: that of an `alloca` that states none.
    #[inline]
    pub fn preferred_align(&self, ty: &Type, structs: &StructTable) -> Result<Align, SizeError> {
        Ok(self.measure(ty, structs)?.preferred_align())
    }

    /// The alignment of an argument in a call frame, which LLVM takes to be the ABI's.
    pub fn call_frame_align(&self, ty: &Type, structs: &StructTable) -> Result<Align, SizeError> {
        self.abi_align(ty, structs)
    }

    /// Where the fields of a struct lie.
    pub fn struct_layout(
        &self,
        ty: &Type,
        structs: &StructTable,
    ) -> Result<StructLayout, SizeError> {
        LayoutCache::new(self).struct_layout(ty, structs)
    }

    fn fixed_size(
        &self,
        ty: &Type,
        structs: &StructTable,
        size: fn(&TypeLayout) -> Option<u64>,
    ) -> Result<u64, SizeError> {
        match self.measure(ty, structs)? {
            layout if layout.is_scalable() => Err(SizeError::Scalable(ty.clone())),
            layout => size(&layout).ok_or_else(|| SizeError::TooLarge(ty.clone())),
        }
    }
}

/// Whether values of a type can be kept in memory. The answer is the same under every layout.
#[inline]
pub fn is_sized(ty: &Type, structs: &StructTable) -> bool {
    matches!(ty, Type::Int(_) | Type::Float(_) | Type::Ptr { .. })
        || DEFAULT.measure(ty, structs).is_ok()
}

impl Default for DataLayout {
    fn default() -> Self {
        DEFAULT.clone()
    }
}

impl PartialEq for DataLayout {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for DataLayout {}

impl FromStr for DataLayout {
    type Err = LayoutError;

    fn from_str(text: &str) -> Result<Self, LayoutError> {
        Self::parse(text)
    }
}

impl fmt::Display for DataLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for DataLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DataLayout").field(&self.as_str()).finish()
    }
}
