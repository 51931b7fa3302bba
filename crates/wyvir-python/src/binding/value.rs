//! The values of a module inside LLVM.

use std::hash::{Hash, Hasher};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wyvir::ir::attr::AttrKind;
use wyvir::ir::global::{DllStorage, Linkage, Visibility};
use wyvir::llvm::{LlvmModule, LlvmValue, Result, ValueId};

use super::Module;
use super::types::Type;

/// A global, argument, block, instruction or constant. It keeps its module alive, but not open.
#[pyclass(frozen, eq, hash, module = "wyvir._native.binding")]
pub struct Value {
    module: Py<Module>,
    pub id: ValueId,
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Value {
    /// The values of `module` that `find` gives.
    pub fn all<I: IntoIterator<Item = ValueId>>(
        module: &Bound<'_, Module>,
        find: impl FnOnce(&mut LlvmModule) -> Result<I>,
    ) -> PyResult<Vec<Self>> {
        let ids = module.get().attached(module.py(), find)?;
        Ok(ids.into_iter().map(|id| Self { module: module.clone().unbind(), id }).collect())
    }

    fn read<T>(
        &self,
        py: Python<'_>,
        read: impl FnOnce(LlvmValue<'_>) -> Result<T>,
    ) -> PyResult<T> {
        self.module.get().attached(py, |module| read(module.value(self.id)?))
    }

    fn parts(
        &self,
        py: Python<'_>,
        list: impl FnOnce(LlvmValue<'_>) -> Result<Vec<ValueId>>,
    ) -> PyResult<Vec<Self>> {
        Self::all(self.module.bind(py), |module| list(module.value(self.id)?))
    }
}

/// The meaning of a keyword, or an error that says `what` it is not.
fn known<T>(what: &str, keyword: &str, meaning: Option<T>) -> PyResult<T> {
    meaning.ok_or_else(|| PyValueError::new_err(format!("no such {what} '{keyword}'")))
}

#[pymethods]
impl Value {
    fn text(&self, py: Python<'_>) -> PyResult<String> {
        self.read(py, |value| value.to_text())
    }

    #[getter]
    fn name(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.read(py, |value| value.name())?.to_string())
    }

    #[setter]
    fn set_name(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        self.module.get().attached(py, |module| module.rename(self.id, name))
    }

    #[getter]
    fn linkage(&self, py: Python<'_>) -> PyResult<&'static str> {
        Ok(self.read(py, |value| value.linkage())?.name())
    }

    #[setter]
    fn set_linkage(&self, py: Python<'_>, keyword: &str) -> PyResult<()> {
        let linkage = known("linkage", keyword, Linkage::from_name(keyword))?;
        self.module.get().attached(py, |module| module.set_linkage(self.id, linkage))
    }

    #[getter]
    fn visibility(&self, py: Python<'_>) -> PyResult<&'static str> {
        Ok(self.read(py, |value| value.visibility())?.name())
    }

    #[setter]
    fn set_visibility(&self, py: Python<'_>, keyword: &str) -> PyResult<()> {
        let visibility = known("visibility", keyword, Visibility::from_name(keyword))?;
        self.module.get().attached(py, |module| module.set_visibility(self.id, visibility))
    }

    #[getter]
    fn dll_storage(&self, py: Python<'_>) -> PyResult<&'static str> {
        Ok(self.read(py, |value| value.dll_storage())?.map_or("default", DllStorage::name))
    }

    #[setter]
    fn set_dll_storage(&self, py: Python<'_>, keyword: &str) -> PyResult<()> {
        let storage = (keyword != "default")
            .then(|| known("storage class", keyword, DllStorage::from_name(keyword)));
        let storage = storage.transpose()?;
        self.module.get().attached(py, |module| module.set_dll_storage(self.id, storage))
    }

    fn add_attribute(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        let kind = known("attribute", name, AttrKind::from_name(name))?;
        self.module.get().attached(py, |module| module.add_attribute(self.id, kind))
    }

    fn attributes(&self, py: Python<'_>) -> PyResult<Vec<Vec<String>>> {
        self.read(py, |value| value.attributes())
    }

    fn kind(&self, py: Python<'_>) -> PyResult<i32> {
        self.read(py, |value| value.kind())
    }

    fn is_constant(&self, py: Python<'_>) -> PyResult<bool> {
        self.read(py, |value| value.is_constant())
    }

    fn is_declaration(&self, py: Python<'_>) -> PyResult<bool> {
        self.read(py, |value| value.is_declaration())
    }

    fn r#type(&self, py: Python<'_>) -> PyResult<Type> {
        self.read(py, |value| value.ty()).map(Type::from)
    }

    fn global_value_type(&self, py: Python<'_>) -> PyResult<Type> {
        self.read(py, |value| value.global_value_type()).map(Type::from)
    }

    fn opcode(&self, py: Python<'_>) -> PyResult<&'static str> {
        self.read(py, |value| value.opcode())
    }

    fn to_float(&self, py: Python<'_>) -> PyResult<(f64, bool)> {
        self.read(py, |value| value.to_f64())
    }

    fn arguments(&self, py: Python<'_>) -> PyResult<Vec<Self>> {
        self.parts(py, |value| value.arguments())
    }

    fn blocks(&self, py: Python<'_>) -> PyResult<Vec<Self>> {
        self.parts(py, |value| value.blocks())
    }

    fn instructions(&self, py: Python<'_>) -> PyResult<Vec<Self>> {
        self.parts(py, |value| value.instructions())
    }

    fn operands(&self, py: Python<'_>) -> PyResult<Vec<Self>> {
        self.parts(py, |value| value.operands())
    }

    fn successors(&self, py: Python<'_>) -> PyResult<Vec<Self>> {
        self.parts(py, |value| value.successors())
    }

    fn incoming_blocks(&self, py: Python<'_>) -> PyResult<Vec<Self>> {
        self.parts(py, |value| value.incoming_blocks())
    }
}
