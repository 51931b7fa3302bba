//! The settings of an engine.

use std::fmt;
use std::sync::Arc;

use super::engine::Services;
use super::runtime::host::{Host, Resolver};
use super::{Cache, Engine, JitError, Result, prepare, processor};
use crate::{Compiler, OptLevel, TargetMachine};

/// The settings of an [`Engine`]. By default it compiles at once, at `O2`, for this machine's CPU.
///
/// ```
/// use wyvir_llvm::OptLevel;
/// use wyvir_llvm::jit::Engine;
///
/// let engine = Engine::builder().opt_level(OptLevel::O1).lazy(true).build()?;
/// assert_eq!(engine.machine().opt_level(), OptLevel::O1);
/// # Ok::<(), wyvir_llvm::jit::JitError>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct EngineBuilder {
    opt_level: OptLevel,
    compiler: Option<Compiler>,
    isolated: bool,
    lazy: bool,
    cache: Option<Cache>,
    perf_map: bool,
    resolver: Option<Arc<Resolver>>,
}

impl EngineBuilder {
    /// The level of optimisation and code generation. It replaces an earlier
    /// [`compiler`](EngineBuilder::compiler).
    pub fn opt_level(self, opt_level: OptLevel) -> Self {
        Self { opt_level, compiler: None, ..self }
    }

    /// What compiles modules, which chooses the CPU, the passes, the number of threads, remarks and
    /// progress reports. This machine must be able to run its code.
    pub fn compiler(self, compiler: Compiler) -> Self {
        Self { compiler: Some(compiler), ..self }
    }

    /// Has LLVM run in [child processes](Compiler::isolated), so that even a crash is an error.
    pub fn isolated(self, isolated: bool) -> Self {
        Self { isolated, ..self }
    }

    /// Has each function optimised and compiled when it is first called.
    ///
    /// A module is still verified, and its symbols resolved, at once. Should LLVM fail later all
    /// the same, there is no caller to tell: the process prints the error and exits with status 1.
    pub fn lazy(self, lazy: bool) -> Self {
        Self { lazy, ..self }
    }

    /// Keeps compiled code in `cache`, and looks there before compiling.
    pub fn cache(self, cache: impl Into<Option<Cache>>) -> Self {
        Self { cache: cache.into(), ..self }
    }

    /// Lists compiled functions in `/tmp/perf-PID.map`, where `perf` finds their names.
    pub fn perf_map(self, perf_map: bool) -> Self {
        Self { perf_map, ..self }
    }

    /// Asks `resolver` for each symbol that neither loaded code nor [`Engine::define`] supplies,
    /// before libraries are searched.
    pub fn resolver(
        self,
        resolver: impl Fn(&str) -> Option<*const ()> + Send + Sync + 'static,
    ) -> Self {
        Self { resolver: Some(Arc::new(resolver)), ..self }
    }

    /// Checks the settings and makes the engine.
    pub fn build(self) -> Result<Engine> {
        if !cfg!(jit) {
            return Err(JitError::Platform);
        }
        let compiler = match self.compiler {
            Some(compiler) => processor::check_machine(compiler.machine()).map(|()| compiler)?,
            None => Compiler::new(&TargetMachine::host()?.with_opt_level(self.opt_level)),
        };
        let compiler = if self.isolated { compiler.isolated(true) } else { compiler };
        let services = Services {
            processor: processor::describe(compiler.machine()).into(),
            compiler: compiler.prepare(prepare::for_loading),
            cache: self.cache,
            host: Host::new(self.resolver),
            perf_map: self.perf_map.into(),
        };
        Ok(Engine::from_parts(services, self.lazy))
    }
}

impl fmt::Debug for EngineBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("EngineBuilder");
        fields.field("lazy", &self.lazy).field("cache", &self.cache).finish_non_exhaustive()
    }
}
