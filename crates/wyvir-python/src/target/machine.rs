//! Back ends and target machines.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use wyvir::ir::{Module, Source};
use wyvir::llvm::{self, Llvm};

use super::layout::DataLayout;
use super::subtarget::SubtargetInfo;
use super::triple::{Triple, triple_of};
use crate::binding::exception;
use crate::ir::value_error;

/// The exception for a failure to find or set up a target, which is the caller's if LLVM is there.
pub fn bad_setting(error: llvm::Error) -> PyErr {
    if Llvm::load().is_ok() { value_error(error) } else { exception(error) }
}

/// One of LLVM's back ends.
#[pyclass(frozen, eq, module = "wyvir.target")]
#[derive(PartialEq)]
pub struct Target(llvm::Target);

#[pymethods]
impl Target {
    /// Return all the back ends of the libLLVM in use.
    #[staticmethod]
    fn all() -> PyResult<Vec<Self>> {
        Ok(llvm::Target::all().map_err(exception)?.into_iter().map(Self).collect())
    }

    /// Return the back end that has a name such as "x86-64".
    #[staticmethod]
    fn by_name(name: &str) -> PyResult<Self> {
        llvm::Target::by_name(name).map(Self).map_err(bad_setting)
    }

    /// Return the back end for a triple.
    #[staticmethod]
    fn for_triple(triple: &Bound<'_, PyAny>) -> PyResult<Self> {
        llvm::Target::for_triple(triple_of(triple)?.as_str()).map(Self).map_err(bad_setting)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        PyString::new(py, self.0.name()).hash()
    }

    fn __repr__(&self) -> String {
        format!("<Target {}>", self.0.name())
    }
}

attributes! { Target, |it|
    /// The short name.
    name: &'static str = it.name();
    /// What it compiles for.
    description: &'static str = it.description();
    /// Whether LLVM says that it supports a JIT.
    has_jit: bool = it.has_jit();
    /// Whether it generates code.
    has_target_machine: bool = it.has_target_machine();
    /// Whether it writes object files.
    has_asm_backend: bool = it.has_asm_backend();
}

/// What to compile for: by default this process's triple and its baseline CPU, at level 2.
///
/// A wrong setting is a `ValueError`. Threads can share a machine.
#[pyclass(frozen, module = "wyvir.target")]
pub struct TargetMachine(llvm::TargetMachine);

/// Verifies an argument that is a module, its text or its bitcode.
fn read(module: &Bound<'_, PyAny>) -> PyResult<Module> {
    let verified = |source: &[u8]| {
        let read = || Source::new("<module>", source).read_verified().map_err(value_error);
        Ok(module.py().detach(read)?.0)
    };
    if let Ok(text) = module.cast::<PyString>() {
        verified(text.to_str()?.as_bytes())
    } else if let Ok(bytes) = module.cast::<PyBytes>() {
        verified(bytes.as_bytes())
    } else if module.hasattr("as_bitcode")? {
        verified(module.call_method0("as_bitcode")?.cast::<PyBytes>()?.as_bytes())
    } else {
        Err(PyTypeError::new_err(format!("expected a module, text or bitcode, got {module:?}")))
    }
}

#[pymethods]
impl TargetMachine {
    #[new]
    #[pyo3(signature = (
        triple=None, cpu="", features="", *,
        abi="", opt_level=None, reloc_model="default", code_model="default", verbose_asm=false,
    ))]
    #[expect(clippy::too_many_arguments)]
    fn new(
        triple: Option<&Bound<'_, PyAny>>,
        cpu: &str,
        features: &str,
        abi: &str,
        opt_level: Option<&Bound<'_, PyAny>>,
        reloc_model: &str,
        code_model: &str,
        verbose_asm: bool,
    ) -> PyResult<Self> {
        let mut builder = llvm::TargetMachine::builder().cpu(cpu).features(features).abi(abi);
        if let Some(triple) = triple {
            builder = builder.triple(triple_of(triple)?);
        }
        if let Some(level) = opt_level {
            builder = builder.opt_level(level.str()?.to_str()?.parse().map_err(value_error)?);
        }
        let builder = builder
            .reloc_model(reloc_model.parse().map_err(value_error)?)
            .code_model(code_model.parse().map_err(value_error)?);
        builder.verbose_asm(verbose_asm).build().map(Self).map_err(bad_setting)
    }

    /// Return a machine for this CPU, with all its features.
    #[staticmethod]
    fn host() -> PyResult<Self> {
        llvm::TargetMachine::host().map(Self).map_err(exception)
    }

    /// Return the same machine at another level: 0 to 3, "s" or "z".
    fn with_opt_level(&self, level: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(self.0.with_opt_level(level.str()?.to_str()?.parse().map_err(value_error)?)))
    }

    /// Return the features that are on for a module's function, whose attributes come first.
    fn subtarget_of(&self, module: &Bound<'_, PyAny>, name: &str) -> PyResult<SubtargetInfo> {
        let module = read(module)?;
        let missing = || value_error(format!("the module has no function `{name}`"));
        let function = module.function(name).ok_or_else(missing)?;
        self.0.subtarget_of(&module[function]).map(SubtargetInfo).map_err(exception)
    }

    /// Return the assembly for a module, its text or its bitcode. No IR passes are run.
    fn emit_assembly(&self, module: &Bound<'_, PyAny>) -> PyResult<String> {
        let (py, module) = (module.py(), read(module)?);
        py.detach(|| self.0.emit_assembly(&module)).map_err(exception)
    }

    /// Return the object file for a module, its text or its bitcode. No IR passes are run.
    fn emit_object(&self, module: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
        let (py, module) = (module.py(), read(module)?);
        py.detach(|| self.0.emit_object(&module)).map_err(exception)
    }

    /// Return the object file for assembly.
    fn assemble(&self, py: Python<'_>, source: &str) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.assemble(source)).map_err(exception)
    }

    fn __repr__(&self) -> String {
        let machine = &self.0;
        format!("TargetMachine{:?}", (machine.triple().as_str(), machine.cpu(), machine.features()))
    }
}

attributes! { TargetMachine, |it|
    /// The back end.
    target: Target = Target(it.target());
    /// The triple, in normal form.
    triple: Triple = Triple(it.triple().clone());
    /// The CPU.
    cpu: String = it.cpu().into();
    /// The feature string.
    features: String = it.features().into();
    /// The ABI, or "" for LLVM's choice.
    abi: String = it.abi().into();
    /// The level, such as "O2".
    opt_level: String = it.opt_level().to_string();
    /// The relocation model, such as "pic".
    reloc_model: String = it.reloc_model().to_string();
    /// The code model, such as "small".
    code_model: String = it.code_model().to_string();
    /// Whether assembly has comments.
    verbose_asm: bool = it.verbose_asm();
    /// Text that differs between machines that generate different code.
    fingerprint: String = it.fingerprint();
    /// The layout that modules are compiled with.
    data_layout: PyResult<DataLayout> =
        it.data_layout().parse().map(DataLayout).map_err(value_error);
    /// The features that are on.
    subtarget: PyResult<SubtargetInfo> = it.subtarget().map(SubtargetInfo).map_err(exception);
}
