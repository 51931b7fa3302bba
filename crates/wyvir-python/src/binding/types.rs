//! Types read from LLVM, and their sizes.

use std::fmt::Display;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wyvir::ir::layout::DataLayout;
use wyvir::ir::types::{StructName, StructTable};
use wyvir::ir::{self, Type as Ty};
use wyvir::llvm::DetachedType;

/// A type. It needs no module.
#[pyclass(frozen, eq, hash, module = "wyvir._native.binding")]
pub struct Type {
    ty: ir::Type,
    structs: Arc<StructTable>,
}

impl From<DetachedType> for Type {
    fn from(DetachedType { ty, structs }: DetachedType) -> Self {
        Self { ty, structs: Arc::new(structs) }
    }
}

/// Two modules may give one name to different structs.
impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.structs.body(&self.ty) == other.structs.body(&other.ty)
    }
}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.ty.hash(state);
    }
}

#[pymethods]
impl Type {
    /// As LLVM prints it: a named struct with its body.
    fn __str__(&self) -> String {
        match (&self.ty, self.structs.body(&self.ty)) {
            (Ty::Named(_), Some(body)) => {
                format!("{} = type {}", self.ty, Ty::Struct(body.clone()))
            }
            (Ty::Named(_), None) => format!("{} = type opaque", self.ty),
            _ => self.ty.to_string(),
        }
    }

    /// The name of a member of `TypeKind`.
    #[getter]
    fn kind(&self) -> &'static str {
        match &self.ty {
            Ty::Void => "void",
            Ty::Label => "label",
            Ty::Metadata => "metadata",
            Ty::Token => "token",
            Ty::X86Amx => "x86_amx",
            Ty::Int(_) => "integer",
            Ty::Float(kind) => kind.name(),
            Ty::Ptr { .. } => "pointer",
            Ty::Array(_) => "array",
            Ty::Vector(vector) if vector.scalable => "scalable_vector",
            Ty::Vector(_) => "vector",
            Ty::Struct(_) | Ty::Named(_) | Ty::Oversized => "struct",
            Ty::Function(_) => "function",
            Ty::Target(_) => "target_extension",
        }
    }

    /// A named struct's name.
    #[getter]
    fn name(&self) -> Option<String> {
        let Ty::Named(name) = &self.ty else { return None };
        Some(match &**name {
            StructName::Text(text) => text.to_string(),
            StructName::Number(number) => number.to_string(),
        })
    }

    /// The types in it: a struct's fields, an element, or a function's result and then its parameters.
    #[getter]
    fn parts(&self) -> Vec<Self> {
        let part = |ty: &Ty| Self { ty: ty.clone(), structs: self.structs.clone() };
        match self.structs.body(&self.ty) {
            Some(body) => body.fields.iter().map(part).collect(),
            None => self.ty.parts().map(part).collect(),
        }
    }

    /// The number of an array's or a vector's elements.
    #[getter]
    fn count(&self) -> Option<u64> {
        match &self.ty {
            Ty::Array(array) => Some(array.len),
            other => other.lanes().map(|(lanes, _)| lanes.into()),
        }
    }

    /// The size of a number, or a vector of numbers; else 0.
    #[getter]
    fn bits(&self) -> u64 {
        self.ty.primitive_bits().unwrap_or(0)
    }

    /// A pointer's address space; else 0.
    #[getter]
    fn address_space(&self) -> u32 {
        self.ty.address_space().unwrap_or(0)
    }

    /// Whether a struct is packed; `None` if it has no body.
    #[getter]
    fn packed(&self) -> Option<bool> {
        self.structs.body(&self.ty).map(|body| body.packed)
    }

    #[getter]
    fn variadic(&self) -> bool {
        matches!(&self.ty, Ty::Function(function) if function.variadic)
    }
}

/// A data layout.
#[pyclass(frozen, module = "wyvir._native.binding")]
pub struct Layout(DataLayout);

fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

#[pymethods]
impl Layout {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        DataLayout::parse(text).map(Self).map_err(value_error)
    }

    fn __str__(&self) -> &str {
        self.0.as_str()
    }

    fn size(&self, ty: &Type) -> PyResult<u64> {
        self.0.alloc_size(&ty.ty, &ty.structs).map_err(value_error)
    }

    fn alignment(&self, ty: &Type) -> PyResult<u64> {
        Ok(self.0.abi_align(&ty.ty, &ty.structs).map_err(value_error)?.bytes())
    }

    /// Where each field of a struct starts.
    fn offsets(&self, ty: &Type) -> PyResult<Vec<u64>> {
        Ok(self.0.struct_layout(&ty.ty, &ty.structs).map_err(value_error)?.offsets().to_vec())
    }
}
