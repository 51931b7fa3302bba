//! The engine, which takes modules as text or bitcode, and objects as bytes.

use std::ffi::CString;
use std::path::PathBuf;

use pyo3::exceptions::{PyRuntimeWarning, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use wyvir::ir::{Module, Source};
use wyvir::llvm::jit::{self, Cache, Compiled, JitError, Object, Signature};
use wyvir::llvm::{CodeModel, Compiler, OptLevel, Passes, RelocModel, TargetMachine};

use super::code::Code;
use super::symbol::{Types, types};
use super::{Failure, exception};
use crate::binding::{self, Machine};

#[pyclass(frozen, module = "wyvir._native.jit")]
pub struct Engine(jit::Engine);

#[pymethods]
impl Engine {
    #[new]
    fn new(opt: &str, lazy: bool, cache: Option<PathBuf>) -> PyResult<Self> {
        let level = opt.parse::<OptLevel>();
        let level =
            level.map_err(|_| PyValueError::new_err("opt must be 0, 1, 2, 3, 's' or 'z'"))?;
        let cache = cache.map(Cache::open).transpose().map_err(exception)?;
        let machine = TargetMachine::host().map_err(binding::exception)?.with_opt_level(level);
        // `read` verifies, and says where in the text a fault is.
        let compiler = Compiler::new(&machine).already_verified(true);
        let settings = jit::Engine::builder().compiler(compiler).lazy(lazy).cache(cache);
        settings.build().map(Self).map_err(exception)
    }

    /// An engine that runs no passes, and generates code as `machine` does, or else for this CPU.
    #[staticmethod]
    fn for_machine(machine: Option<&Machine>) -> Result<Self, Failure> {
        let machine = machine.map_or_else(TargetMachine::host, |machine| {
            // Our linker keeps code and data close together, so the compact model reaches them.
            let asked_for_large = machine.0.code_model() == CodeModel::Large;
            let model = if asked_for_large { CodeModel::Large } else { CodeModel::Default };
            machine.0.to_builder().code_model(model).reloc_model(RelocModel::Pic).build()
        });
        let compiler =
            Compiler::new(&machine.map_err(JitError::from)?).passes(Passes::pipeline(""));
        Ok(Self(jit::Engine::builder().compiler(compiler).build()?))
    }

    #[getter]
    fn data_layout(&self) -> &str {
        self.0.machine().data_layout()
    }

    fn enable_perf_map(&self) {
        self.0.set_perf_map(true);
    }

    /// A module's object file.
    fn generate(&self, py: Python, module: &binding::Module) -> PyResult<Vec<u8>> {
        let compiled = module.detached(py, |module| Ok(self.0.precompile(&*module)))?;
        Ok(compiled.map_err(exception)?.objects()[0].bytes().into())
    }

    /// Has `name` stand for `address` in what is loaded from now on.
    fn define(&self, name: &str, address: usize) {
        self.0.define(name, address as _);
    }

    /// Compiles and loads text or bitcode, which is not even read if the cache has its code.
    fn compile(&self, py: Python, source: &[u8]) -> PyResult<Code> {
        let code = py.detach(|| self.0.compile_from(source, || read(source)))?;
        for warning in code.take_report().warnings {
            PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &CString::new(warning)?, 3)?;
        }
        Ok(code.into())
    }

    /// Compiles text or bitcode to an image for `load`.
    fn precompile(&self, py: Python, source: &[u8]) -> Result<Vec<u8>, Failure> {
        py.detach(|| Ok(self.0.precompile(read(source)?)?.to_bytes()))
    }

    /// Loads an image, unless it is another version's or needs another processor.
    fn load(&self, image: &[u8]) -> Result<Option<Code>, Failure> {
        use JitError::{ForeignTarget, MissingFeature, Stale};
        match Compiled::from_bytes(image).and_then(|compiled| self.0.load(&[compiled])) {
            Err(Stale(_) | MissingFeature(_) | ForeignTarget { .. }) => Ok(None),
            loaded => Ok(Some(loaded?.into())),
        }
    }

    /// Loads object files, each with its name, that may use each other's symbols.
    fn load_objects(&self, objects: Vec<(String, PyBackedBytes)>) -> Result<Code, Failure> {
        let objects: Vec<_> =
            objects.into_iter().map(|(name, it)| Object::new(name, &*it)).collect();
        Ok(self.0.load_objects(&objects)?.into())
    }

    /// Hides the names of `code` from what is loaded from now on.
    fn remove(&self, code: &Code) -> PyResult<()> {
        self.0.remove(&code.loaded()?).map_err(exception)
    }
}

fn read(source: &[u8]) -> Result<Module, Failure> {
    let module = Source::new("<module>", source).read_verified();
    Ok(module.map_err(|error| PyValueError::new_err(error.to_string())).map_err(Failure)?.0)
}

/// Raises if the system gives this process no memory to run code from.
#[pyfunction]
pub fn check_execution() -> Result<(), Failure> {
    Ok(jit::Engine::check_execution()?)
}

/// The types of each of the named functions, which the module must declare and not define.
#[pyfunction]
pub fn declared_signatures(source: &[u8], names: Vec<String>) -> PyResult<Vec<Types>> {
    let module = read(source)?;
    let of = |name: &String| {
        let function = module.function(name).map(|function| &module[function]);
        let declared = function.filter(|function| function.body.is_empty());
        let missing = || PyValueError::new_err(format!("the module declares no function `{name}`"));
        types(name, &Signature::of(declared.ok_or_else(missing)?))
    };
    names.iter().map(of).collect()
}

/// The names that an object file defines for other code, and those that it needs.
#[pyfunction]
pub fn exports_and_imports(name: &str, object: &[u8]) -> Result<[Vec<String>; 2], Failure> {
    let object = Object::new(name, object);
    let (exports, imports) = object.exports_and_imports()?;
    Ok([exports, imports].map(|names| names.into_iter().map(Into::into).collect()))
}
