//! Target machines.

use pyo3::prelude::*;
use wyvir::llvm::{FileType, TargetMachine};

use super::{Module, exception};

/// What to compile for.
#[pyclass(frozen, module = "wyvir._native.binding")]
pub struct Machine(pub TargetMachine);

#[pymethods]
impl Machine {
    #[new]
    fn new(
        triple: &str,
        cpu: &str,
        features: &str,
        abi: &str,
        level: &str,
        reloc_model: &str,
        code_model: &str,
    ) -> PyResult<Self> {
        let build = || {
            let builder =
                TargetMachine::builder().triple(triple).cpu(cpu).features(features).abi(abi);
            builder
                .opt_level(level.parse()?)
                .reloc_model(reloc_model.parse()?)
                .code_model(code_model.parse()?)
                .build()
        };
        build().map(Self).map_err(exception)
    }

    /// The same machine, with or without comments in its assembly.
    fn with_verbose_asm(&self, verbose: bool) -> PyResult<Self> {
        self.0.to_builder().verbose_asm(verbose).build().map(Self).map_err(exception)
    }

    #[getter]
    fn triple(&self) -> &str {
        self.0.triple().as_str()
    }

    #[getter]
    fn data_layout(&self) -> &str {
        self.0.data_layout()
    }

    /// A module's assembly, or its object file.
    fn emit(&self, py: Python<'_>, module: &Module, assembly: bool) -> PyResult<Vec<u8>> {
        let kind = if assembly { FileType::Assembly } else { FileType::Object };
        module.detached(py, |module| self.0.emit(module, kind))
    }
}
