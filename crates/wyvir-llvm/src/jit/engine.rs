//! The engine: from modules and objects to loaded code, and the names that they share.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::cache::Key;
use super::lazy::{self, Plan};
use super::link::{self, Definition, Definitions, Image, Scope};
use super::names::{EngineScope, Imports, Names};
use super::runtime::host::Host;
use super::runtime::lock::Lock;
use super::runtime::memory::{Extent, Memory};
use super::runtime::perf;
use super::signature::Interface;
use super::source::{self, Outline};
use super::unit::{Linked, Unit};
use super::{
    Cache, Code, Compiled, EngineBuilder, Function, FunctionPointer, JitError, Object, Result,
    Source, Symbol, Value, processor,
};
use crate::{Compilation, Compiler, Phase, Report, TargetMachine};

/// Compiles modules, and links them with each other, the host and shared libraries.
///
/// Any number of threads may use one engine at once, and clones of it are the same engine.
///
/// A module is bound, when it is loaded, to the newest definition of each name that it uses. So a
/// redefinition serves later modules and lookups, while earlier code keeps what it was bound to.
///
/// ```
/// use wyvir_llvm::LlvmModule;
/// use wyvir_llvm::jit::{Engine, Value};
///
/// extern "C" fn base() -> i32 { 40 }
///
/// let engine = Engine::new()?;
/// engine.define("base", base as *const ());
/// for step in [1, 2] {
///     let text = format!(
///         "declare i32 @base()
///          define i32 @f() {{
///            %base = call i32 @base()
///            %r = add i32 %base, {step}
///            ret i32 %r
///          }}"
///     );
///     engine.add(LlvmModule::parse(text, "line")?)?;
///     // SAFETY: `f` only calls `base`.
///     assert_eq!(unsafe { engine.call("f", &[])? }, Value::from(40 + step));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    services: Arc<Services>,
    lazy: bool,
    names: Arc<Names>,
    /// By their serial numbers.
    kept: Lock<BTreeMap<i64, Arc<Unit>>>,
}

/// The part of an engine that code may need after the engine is gone, to compile a function.
pub(super) struct Services {
    pub(super) compiler: Compiler,
    /// What the compiler's code needs in order to run.
    pub(super) processor: Arc<str>,
    pub(super) cache: Option<Cache>,
    pub(super) host: Host,
    pub(super) perf_map: AtomicBool,
}

impl Engine {
    /// An engine with the [default settings](EngineBuilder).
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts on the settings of an engine.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    /// Fails if this process cannot run generated code: on another platform, or under a security
    /// policy that forbids executable memory. It needs no LLVM.
    pub fn check_execution() -> Result<()> {
        if !cfg!(jit) {
            return Err(JitError::Platform);
        }
        Ok(Memory::allocate(Extent::of(1), Extent::EMPTY)?.write_text(&[0])?)
    }

    pub(super) fn from_parts(services: Services, lazy: bool) -> Self {
        let (names, kept) = Default::default();
        Self(Arc::new(Shared { services: Arc::new(services), lazy, names, kept }))
    }

    /// The machine that it compiles for.
    pub fn machine(&self) -> &TargetMachine {
        self.0.services.compiler.machine()
    }

    /// Turns the [`perf` map](EngineBuilder::perf_map) on or off, for code loaded from now on.
    pub fn set_perf_map(&self, perf_map: bool) {
        self.0.services.perf_map.store(perf_map, Ordering::Relaxed);
    }

    /// Verifies, optimises, compiles and loads a module. None of its code runs yet.
    ///
    /// It stays loaded, and its names visible, while the result or any handle from it is alive, or
    /// other code uses it.
    pub fn compile<'a>(&self, module: impl Into<Source<'a>>) -> Result<Code> {
        self.compile_all([module])
    }

    /// [Compiles](Engine::compile) a module, and [keeps](Engine::keep) it.
    pub fn add<'a>(&self, module: impl Into<Source<'a>>) -> Result<Code> {
        let code = self.compile(module)?;
        self.keep(&code)?;
        Ok(code)
    }

    /// [Compiles](Engine::compile) modules as one piece of code, so each may use the others' names.
    pub fn compile_all<'a>(
        &self,
        modules: impl IntoIterator<Item = impl Into<Source<'a>>>,
    ) -> Result<Code> {
        let (services, mut report, mut plans) = (&self.0.services, Report::default(), Vec::new());
        let compile = |module| match Into::into(module) {
            Source(source::Kind::Ir(module)) if self.0.lazy => {
                let (plan, compiled) = Plan::new(module.into_owned(), services, &mut report)?;
                plans.push(Arc::new(plan));
                Ok(compiled)
            }
            module => services.precompile(module, &mut report),
        };
        let compiled = modules.into_iter().map(compile).collect::<Result<Vec<_>>>()?;
        self.link_compiled(&compiled, &plans, report)
    }

    /// [Compiles](Engine::compile) the module that `make` returns, unless the cache has code filed
    /// under `source`: then `make` is not called.
    ///
    /// `source` is anything that determines the module, such as the text that it is parsed from.
    pub fn compile_from<'a, M: Into<Source<'a>>, E: From<JitError>>(
        &self,
        source: &[u8],
        make: impl FnOnce() -> Result<M, E>,
    ) -> Result<Code, E> {
        let (services, mut report) = (&self.0.services, Report::default());
        let key = services.key("source", || Some(source));
        let compiled = match services.look_up(key) {
            Some(compiled) => compiled,
            None if self.0.lazy => return Ok(self.compile(make()?)?),
            None => services.compile(make()?.into(), key, &mut report)?,
        };
        Ok(self.link_compiled(&[compiled], &[], report)?)
    }

    /// Compiles all of a module without loading it. Its symbols need not be defined yet.
    pub fn precompile<'a>(&self, module: impl Into<Source<'a>>) -> Result<Compiled> {
        self.0.services.precompile(module.into(), &mut Report::default())
    }

    /// Loads precompiled modules, which may use each other's names, with new copies of their
    /// variables.
    pub fn load(&self, modules: &[Compiled]) -> Result<Code> {
        let mut foreign =
            modules.iter().filter(|module| module.processor != self.0.services.processor);
        foreign.try_for_each(|module| processor::check(&module.processor))?;
        self.link_compiled(modules, &[], Report::default())
    }

    /// Loads object files, which may use each other's names.
    ///
    /// They must be position-independent (`-fPIC`), or of the large code model.
    pub fn load_objects(&self, objects: &[Object]) -> Result<Code> {
        self.link(&objects.iter().collect::<Vec<_>>(), None, &[], Report::default())
    }

    /// Keeps this engine's `code` loaded until it is [removed](Engine::remove) or the engine goes.
    pub fn keep(&self, code: &Code) -> Result<()> {
        let serial = code.unit.serial_in(&self.0.names).ok_or(JitError::OtherEngine)?;
        self.0.kept.with(|kept| kept.insert(serial, code.unit.clone()));
        Ok(())
    }

    /// Forgets the names that `code` defines, which uncovers any that they replaced.
    ///
    /// Its destructors run and its memory is freed once no handle and no other code needs it.
    pub fn remove(&self, code: &Code) -> Result<()> {
        let serial = code.unit.serial_in(&self.0.names).ok_or(JitError::OtherEngine)?;
        code.unit.withdraw();
        self.0.kept.with(|kept| kept.remove(&serial));
        Ok(())
    }

    /// Has `name` stand for the host's function or variable at `address`, in code loaded from now
    /// on. Loaded code's own definitions come first, and libraries' after.
    pub fn define(&self, name: &str, address: *const ()) {
        self.0.services.host.define(name, address as usize);
    }

    /// Opens a shared library, for good, and has code that is loaded from now on search it.
    ///
    /// A name without a slash is searched for as the system's loader does.
    ///
    /// # Safety
    /// Runs the library's initialisers.
    pub unsafe fn load_library(&self, path: impl AsRef<OsStr>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.services.host.load_library(path.as_ref()) }
    }

    /// The function or variable that loaded code would now get for `name` from other loaded code.
    pub fn symbol(&self, name: &str) -> Result<Symbol> {
        let unit = self.0.names.find(name.as_bytes());
        Symbol::exported(&unit.ok_or_else(|| JitError::NotFound(name.into()))?, name)
    }

    /// The [function](Symbol::function) called `name`.
    ///
    /// # Safety
    /// As for [`Symbol::function`].
    pub unsafe fn function<F: FunctionPointer>(&self, name: &str) -> Result<Function<F>> {
        // SAFETY: the caller's promise.
        unsafe { self.symbol(name)?.function() }
    }

    /// [Calls](Symbol::call) the function called `name`.
    ///
    /// # Safety
    /// As for [`Symbol::call`].
    pub unsafe fn call(&self, name: &str, arguments: &[Value]) -> Result<Value> {
        // SAFETY: the caller's promise.
        unsafe { self.symbol(name)?.call(arguments) }
    }

    fn link_compiled(
        &self,
        modules: &[Compiled],
        plans: &[Arc<Plan>],
        report: Report,
    ) -> Result<Code> {
        let objects: Vec<_> = modules.iter().flat_map(|module| &module.objects).collect();
        let interface = match modules {
            [module] => module.interface.clone(),
            _ => Arc::new(modules.iter().flat_map(|module| (*module.interface).clone()).collect()),
        };
        self.link(&objects, Some(interface), plans, report)
    }

    fn link(
        &self,
        objects: &[&Object],
        interface: Option<Arc<Interface>>,
        plans: &[Arc<Plan>],
        report: Report,
    ) -> Result<Code> {
        let Shared { services, names, .. } = &*self.0;
        let (start, report) = (Instant::now(), Arc::new(Lock::new(report)));
        loop {
            let mut scope =
                EngineScope { names, host: &services.host, imports: Imports::default() };
            let linked = if plans.is_empty() {
                let (image, definitions) = services.link(objects, &[], &mut scope)?;
                Linked { image, definitions, lazy: None }
            } else {
                lazy::link(services, objects, plans, &mut scope, &report)?
            };
            let unit = Unit::new(linked, scope.imports, interface.clone(), names);
            if names.publish(&unit) {
                report.with(|report| report.timings.add(Phase::Link, start.elapsed()));
                return Ok(Code::new(unit, report));
            }
        }
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Engine");
        fields.field("machine", self.machine()).field("lazy", &self.0.lazy).finish_non_exhaustive()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // Newest first, as a process runs its destructors.
        self.kept.with(std::mem::take).into_values().rev().for_each(drop);
    }
}

impl Services {
    /// The cache's key, if there is a cache, for the code that some `kind` of content determines.
    pub(super) fn key<B: AsRef<[u8]>>(
        &self,
        kind: &str,
        content: impl FnOnce() -> Option<B>,
    ) -> Option<Key> {
        let content = self.cache.as_ref().and_then(|_| content())?;
        Some(Key::new(&format!("{kind} {}", self.compiler.fingerprint()), content.as_ref()))
    }

    pub(super) fn look_up(&self, key: Option<Key>) -> Option<Compiled> {
        self.cache.as_ref()?.get(key?)
    }

    fn precompile(&self, module: Source, report: &mut Report) -> Result<Compiled> {
        let key = self.key("module", || module.to_bitcode());
        self.look_up(key).map_or_else(|| self.compile(module, key, report), Ok)
    }

    fn compile(&self, module: Source, key: Option<Key>, report: &mut Report) -> Result<Compiled> {
        let outline = module.outline()?;
        Ok(self.record(outline, module.compile(&self.compiler)?, key, report))
    }

    /// Files what the compiler made under `key`, and adds what it said to `report`.
    pub(super) fn record(
        &self,
        Outline { name, interface }: Outline,
        compilation: Compilation,
        key: Option<Key>,
        report: &mut Report,
    ) -> Compiled {
        report.merge(compilation.report);
        let compiled = Compiled {
            objects: compilation.objects.into_iter().map(|code| Object::new(&name, code)).collect(),
            interface: Arc::new(interface),
            processor: self.processor.clone(),
        };
        if let Some((cache, key)) = self.cache.as_ref().zip(key)
            && let Err(error) = cache.put(key, &compiled)
        {
            report.warnings.push(format!("cannot write to the cache: {error}"));
        }
        compiled
    }

    pub(super) fn link(
        &self,
        objects: &[&Object],
        stand_ins: &[(Box<[u8]>, Definition)],
        scope: &mut dyn Scope,
    ) -> Result<(Image, Definitions)> {
        let (image, definitions) = link::link(objects, stand_ins, scope)?;
        if self.perf_map.load(Ordering::Relaxed) {
            perf::record(&definitions)?;
        }
        Ok((image, definitions))
    }
}
