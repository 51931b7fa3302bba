//! Data layouts, which measure the types of `wyvir.ir`.

use pyo3::prelude::*;
use wyvir::ir::Type;
use wyvir::ir::layout::{self, FunctionPointerAlign, SizeError};
use wyvir::ir::types::StructTable;

use super::triple::triple_of;
use crate::ir::{Ty, value_error};

/// A `target datalayout` string, which measures the types of `wyvir.ir`. It needs no LLVM.
///
/// Sizes, alignments and offsets are in bytes unless the name says bits.
#[pyclass(frozen, eq, module = "wyvir.target")]
#[derive(PartialEq)]
pub struct DataLayout(pub layout::DataLayout);

impl DataLayout {
    fn ask<T>(
        &self,
        ty: &Bound<'_, Ty>,
        question: fn(&layout::DataLayout, &Type, &StructTable) -> Result<T, SizeError>,
    ) -> PyResult<T> {
        question(&self.0, &Ty::core(ty)?, &Ty::structs(ty)?).map_err(value_error)
    }
}

#[pymethods]
impl DataLayout {
    #[new]
    #[pyo3(signature = (text=""))]
    fn new(text: &str) -> PyResult<Self> {
        layout::DataLayout::parse(text).map(Self).map_err(value_error)
    }

    /// Return a triple's default layout.
    #[staticmethod]
    fn for_triple(triple: &Bound<'_, PyAny>) -> PyResult<Self> {
        let triple = triple_of(triple)?;
        let found = layout::DataLayout::for_triple(&triple).map(Self);
        found.ok_or_else(|| value_error(format!("`{triple}` has no default data layout")))
    }

    /// Return an older release's layout as LLVM 22 reads it.
    #[staticmethod]
    fn upgrade(text: &str, triple: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::new(&layout::upgrade(text, &triple_of(triple)?))
    }

    /// Return the number of the address space that has this name, if one has.
    fn address_space_named(&self, name: &str) -> Option<u32> {
        self.0.address_space_named(name)
    }

    /// Return the name of an address space, if it has one.
    fn address_space_name(&self, space: u32) -> Option<&str> {
        self.0.address_space_name(space)
    }

    /// Return the size of a pointer.
    #[pyo3(signature = (space=0))]
    fn pointer_size(&self, space: u32) -> u32 {
        self.0.pointer_size(space)
    }

    /// Return the bits in a pointer.
    #[pyo3(signature = (space=0))]
    fn pointer_bits(&self, space: u32) -> u32 {
        self.0.pointer_bits(space)
    }

    /// Return the integer type that is as wide as a pointer.
    #[pyo3(signature = (space=0))]
    fn pointer_int<'py>(&self, py: Python<'py>, space: u32) -> PyResult<Bound<'py, PyAny>> {
        py.import("wyvir.ir")?.call_method1("IntType", (self.0.pointer_bits(space),))
    }

    /// Return the bits in an index of `getelementptr`.
    #[pyo3(signature = (space=0))]
    fn index_bits(&self, space: u32) -> u32 {
        self.0.index_bits(space)
    }

    /// Return whether pointers have no stable value as integers.
    #[pyo3(signature = (space=0))]
    fn is_non_integral(&self, space: u32) -> bool {
        self.0.is_non_integral(space)
    }

    /// Return the sizes and alignments of a type, which may be scalable.
    fn measure(&self, ty: &Bound<'_, Ty>) -> PyResult<TypeLayout> {
        self.ask(ty, layout::DataLayout::measure).map(TypeLayout)
    }

    /// Return the bits in a value.
    fn size_in_bits(&self, ty: &Bound<'_, Ty>) -> PyResult<u64> {
        self.ask(ty, layout::DataLayout::size_in_bits)
    }

    /// Return how many bytes a store may write.
    fn store_size(&self, ty: &Bound<'_, Ty>) -> PyResult<u64> {
        self.ask(ty, layout::DataLayout::store_size)
    }

    /// Return the distance between two values in an array.
    fn alloc_size(&self, ty: &Bound<'_, Ty>) -> PyResult<u64> {
        self.ask(ty, layout::DataLayout::alloc_size)
    }

    /// Return the alignment that the ABI requires.
    fn abi_align(&self, ty: &Bound<'_, Ty>) -> PyResult<u64> {
        Ok(self.ask(ty, layout::DataLayout::abi_align)?.bytes())
    }

    /// Return the alignment that is fastest.
    fn preferred_align(&self, ty: &Bound<'_, Ty>) -> PyResult<u64> {
        Ok(self.ask(ty, layout::DataLayout::preferred_align)?.bytes())
    }

    /// Return the alignment in a call frame.
    fn call_frame_align(&self, ty: &Bound<'_, Ty>) -> PyResult<u64> {
        Ok(self.ask(ty, layout::DataLayout::call_frame_align)?.bytes())
    }

    /// Return where the fields of a struct lie.
    fn struct_layout(&self, ty: &Bound<'_, Ty>) -> PyResult<StructLayout> {
        self.ask(ty, layout::DataLayout::struct_layout).map(StructLayout)
    }

    fn __str__(&self) -> &str {
        self.0.as_str()
    }

    fn __repr__(&self) -> String {
        format!("DataLayout({:?})", self.0.as_str())
    }

    fn __getnewargs__(&self) -> (&str,) {
        (self.0.as_str(),)
    }
}

attributes! { DataLayout, |it|
    /// "little" or "big".
    byte_order: &'static str = super::byte_order(it.byte_order());
    /// How names become symbols, such as "elf" or "macho", if the layout says.
    mangling: Option<String> = it.mangling().map(|style| format!("{style:?}").to_lowercase());
    /// The widths in bits of the CPU's own integers.
    native_integers: Vec<u32> = it.native_integers().to_vec();
    /// The alignment of the stack, if the layout says.
    stack_align: Option<u64> = it.stack_align().map(|align| align.bytes());
    /// The alignment of a function's address, and whether the function's own counts too.
    function_pointer_align: Option<(u64, bool)> = it.function_pointer_align().map(|it| match it {
        FunctionPointerAlign::Independent(align) => (align.bytes(), false),
        FunctionPointerAlign::MultipleOfFunction(align) => (align.bytes(), true),
    });
    /// The address space of functions.
    program_address_space: u32 = it.program_address_space();
    /// The address space of global variables.
    globals_address_space: u32 = it.globals_address_space();
    /// The address space of the stack.
    alloca_address_space: u32 = it.alloca_address_space();
}

/// The sizes and alignments of a type. A size that does not fit in 64 bits is None.
#[pyclass(frozen, module = "wyvir.target")]
pub struct TypeLayout(layout::TypeLayout);

attributes! { TypeLayout, |it|
    /// The bits in a value.
    size_in_bits: Option<u64> = it.size_in_bits();
    /// How many bytes a store may write.
    store_size: Option<u64> = it.store_size();
    /// The distance between two values in an array.
    alloc_size: Option<u64> = it.alloc_size();
    /// Whether the sizes are to be multiplied by `vscale`.
    is_scalable: bool = it.is_scalable();
    /// The alignment that the ABI requires.
    abi_align: u64 = it.abi_align().bytes();
    /// The alignment that is fastest.
    preferred_align: u64 = it.preferred_align().bytes();
}

/// Where the fields of a struct lie.
#[pyclass(frozen, module = "wyvir.target")]
pub struct StructLayout(layout::StructLayout);

attributes! { StructLayout, |it|
    /// The offset of each field.
    offsets: Vec<u64> = it.offsets().to_vec();
    /// The size, with padding.
    size: u64 = it.size();
}

#[pymethods]
impl StructLayout {
    /// Return the index of the field that an offset lies in, or None past the end.
    fn field_at(&self, offset: u64) -> Option<usize> {
        self.0.field_at(offset)
    }
}
