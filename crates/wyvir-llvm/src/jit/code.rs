//! The handle on what one request to an engine loaded.

use std::ffi::OsStr;
use std::fmt;
use std::sync::Arc;

use super::program::CommandLine;
use super::runtime::lock::Lock;
use super::unit::Unit;
use super::{Function, FunctionPointer, JitError, Result, Symbol, Value};
use crate::Report;

/// Loaded code, with its variables. It may outlive its engine.
///
/// It is unloaded once it, its clones and the [`Symbol`]s and [`Function`]s taken from it are
/// dropped, unless other code uses it or the engine [keeps](super::Engine::keep) it.
///
/// Static constructors run when a function is first asked for. Destructors and `atexit` handlers run
/// when the code is unloaded or the process exits.
#[derive(Clone)]
pub struct Code {
    pub(super) unit: Arc<Unit>,
    report: Arc<Lock<Report>>,
}

impl Code {
    pub(super) fn new(unit: Arc<Unit>, report: Arc<Lock<Report>>) -> Self {
        Self { unit, report }
    }

    /// The names that it exports, in no particular order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.unit.exports().filter_map(|(name, _)| str::from_utf8(name).ok())
    }

    /// A function or variable that it exports, even if the name has since been redefined.
    pub fn symbol(&self, name: &str) -> Result<Symbol> {
        Symbol::exported(&self.unit, name)
    }

    /// A function or variable with internal linkage, if the optimiser has left it.
    ///
    /// Its signature is not known, since the optimiser is free to change it.
    pub fn internal_symbol(&self, name: &str) -> Result<Symbol> {
        let found = self.unit.internal(name.as_bytes());
        Ok(Symbol::new(&self.unit, name, found.ok_or_else(|| JitError::NotFound(name.into()))?))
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

    /// Runs `main` as a C program's, and returns its status. `arguments` starts with the program's
    /// name; they are never freed, since a program may keep them.
    ///
    /// # Safety
    /// Runs the code, which can do anything.
    pub unsafe fn run_main(&self, arguments: &[impl AsRef<OsStr>]) -> Result<i32> {
        let main = self.symbol("main")?;
        let address = main.function_address()?;
        let command_line = CommandLine::new(arguments, main.signature())?;
        // SAFETY: the caller's promise; the signature has been checked.
        unsafe {
            self.run_constructors();
            Ok(command_line.call(address))
        }
    }

    /// Runs the static constructors that have not run: first those of the code that this uses.
    ///
    /// # Safety
    /// Runs them now, and lets the destructors run later.
    pub unsafe fn run_constructors(&self) {
        // SAFETY: the caller's promise.
        unsafe { self.unit.initialise() }
    }

    /// Runs the static destructors and exit handlers now rather than at unloading.
    ///
    /// # Safety
    /// Runs them, and whatever is called afterwards must not need what they destroyed.
    pub unsafe fn run_destructors(&self) {
        // SAFETY: the caller's promise.
        unsafe { self.unit.finalise() }
    }

    /// The timings, remarks and warnings since the last call: at first those of loading, and then
    /// those of functions compiled lazily.
    pub fn take_report(&self) -> Report {
        self.report.with(std::mem::take)
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Code ")?;
        f.debug_set().entries(self.names()).finish()
    }
}
