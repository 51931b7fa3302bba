//! Functions that are compiled when first called.
//!
//! A module's variables are loaded at once, with a stub for each function. The stub is the function's
//! one address, for good. Every symbol that the module uses is bound at once too, so what a function
//! means does not depend on when it is first called.

mod ahead;
mod claim;
mod doubts;
mod odds;
mod plan;

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::claim::Claim;
pub(super) use self::plan::Plan;
use super::engine::Services;
use super::link::{Binding, Definition, Definitions, Image, Kind, Location, Scope};
use super::names::EngineScope;
use super::runtime::exits::Exits;
use super::runtime::lock::Lock;
use super::runtime::stubs::Stubs;
use super::unit::Linked;
use super::{Compiled, JitError, Object, Result, Unresolved, arch};
use crate::protect::protect;
use crate::{Phase, Report};

/// Links `objects` with stubs for the functions that `plans` leave until they are called.
pub(super) fn link(
    services: &Arc<Services>,
    objects: &[&Object],
    plans: &[Arc<Plan>],
    scope: &mut EngineScope,
    report: &Arc<Lock<Report>>,
) -> Result<Linked> {
    let mut parts = Vec::new();
    for plan in plans {
        parts.extend((0..plan.parts.len()).map(|index| Part::new(plan, index)));
    }
    let numbered = parts.iter().enumerate();
    let functions = numbered.flat_map(|(n, part)| (0..part.functions().len()).map(move |f| (n, f)));
    let functions: Vec<_> = functions.collect();

    let stubs = Stubs::new(functions.len())?;
    let stand_in = |(stub, &(part, function)): (usize, &(usize, usize))| {
        let plan::Deferred { name, binding, hidden } = &parts[part].functions()[function];
        let own = Location { address: stubs.address(stub), kind: Kind::Function };
        let (size, binding, hidden) = (arch::BINDING_STUB_SIZE as u64, *binding, *hidden);
        (name.clone(), Definition { own, bound: own, size, binding, hidden })
    };
    let stand_ins: Definitions = functions.iter().enumerate().map(stand_in).collect();
    let (image, definitions) = services.link(objects, &stand_ins, scope)?;

    let lazy = Arc::new(Lazy {
        parts,
        spare_threads: services.compiler.spare_threads(),
        symbols: bind_symbols(plans, &definitions, scope)?,
        thread_locals: image.thread_locals.as_ref().map(|template| Arc::as_ptr(template) as usize),
        exits: scope.imports.exits.clone(),
        services: services.clone(),
        report: report.clone(),
    });
    stubs.bind_with(move |stub| {
        let (part, function) = functions[stub];
        lazy.address(part, function)
    });
    Ok(Linked { image, definitions, lazy: Some(stubs) })
}

type Symbols = FxHashMap<Box<[u8]>, Location>;

/// What each name stands for in the deferred functions.
fn bind_symbols(
    plans: &[Arc<Plan>],
    definitions: &Definitions,
    scope: &mut EngineScope,
) -> Result<Symbols> {
    let shared = definitions.iter().filter(|(_, definition)| definition.binding != Binding::Local);
    let mut symbols: Symbols = shared.map(|(name, found)| (name.clone(), found.bound)).collect();
    let mut unresolved = Vec::new();
    for plan in plans {
        for import in plan.imports() {
            let name = import.name();
            if symbols.contains_key(name) {
                continue;
            }
            if let Some(found) = scope.import(name, import.is_thread_local())? {
                symbols.insert(name.into(), found);
            } else if import.is_required() {
                let user = (unresolved.len() < Unresolved::SHOWN).then(|| import.user()).flatten();
                unresolved.push(Unresolved::new(name, user, &plan.name));
            }
        }
    }
    if unresolved.is_empty() { Ok(symbols) } else { Err(JitError::Unresolved(unresolved)) }
}

/// The parts of one unit, and what they are compiled and linked with.
struct Lazy {
    /// Each plan's are together, and in its order.
    parts: Vec<Part>,
    spare_threads: usize,
    symbols: Symbols,
    thread_locals: Option<usize>,
    exits: Arc<Exits>,
    services: Arc<Services>,
    report: Arc<Lock<Report>>,
}

impl Scope for &Lazy {
    fn import(&mut self, name: &[u8], _: bool) -> Result<Option<Location>> {
        // Any other is a helper that LLVM has brought in, such as `memcpy`.
        match self.symbols.get(name) {
            Some(&known) => Ok(Some(known)),
            None => self.services.host.find(name, &self.exits),
        }
    }

    fn preempt(&mut self, name: &[u8], _: Binding) -> Option<Location> {
        self.symbols.get(name).copied()
    }

    fn thread_locals(&self) -> Option<usize> {
        self.thread_locals
    }
}

/// Functions that are compiled together.
struct Part {
    plan: Arc<Plan>,
    index: usize,
    compiled: Claim<Result<(Compiled, Report), String>>,
    /// The code, and the address of each function.
    loaded: Claim<(Image, Vec<usize>)>,
}

impl Part {
    fn new(plan: &Arc<Plan>, index: usize) -> Self {
        Self { plan: plan.clone(), index, compiled: Claim::new(), loaded: Claim::new() }
    }

    fn functions(&self) -> &[plan::Deferred] {
        &self.plan.parts[self.index].functions
    }
}

impl Lazy {
    /// Compiles and loads a part, or waits for the threads that do.
    fn address(self: &Arc<Self>, number: usize, function: usize) -> usize {
        let part = &self.parts[number];
        let load = || {
            ahead::foresee(self, number);
            let compiled = part.compiled.get_or_make(|| self.compile(number));
            let (compiled, report) = compiled.as_ref().map_err(String::clone)?;
            self.exits.move_to_front();
            self.load(part, compiled, report.clone()).map_err(|error| error.to_string())
        };
        let name = &part.functions()[function].name;
        // On a stack of ours, since the caller's may be small or nearly used up.
        let load = || protect(|| Ok(load())).unwrap_or_else(|error| Err(error.to_string()));
        part.loaded.get_or_make(|| load().unwrap_or_else(|error| give_up(name, &error))).1[function]
    }

    fn compile(&self, number: usize) -> Result<(Compiled, Report), String> {
        let (part, mut report) = (&self.parts[number], Report::default());
        let compile = || part.plan.compile_part(part.index, &self.services, &mut report);
        let compiled =
            panic::catch_unwind(AssertUnwindSafe(compile)).or(Err("it caused a panic"))?;
        Ok((compiled.map_err(|error| error.to_string())?, report))
    }

    fn load(
        &self,
        part: &Part,
        compiled: &Compiled,
        mut report: Report,
    ) -> Result<(Image, Vec<usize>)> {
        let objects: Vec<_> = compiled.objects.iter().collect();
        let link = || self.services.link(&objects, &[], &mut &*self);
        let (image, definitions) = report.timings.measure(Phase::Link, link)?;
        self.report.with(|all| all.merge(report));

        let own: FxHashMap<_, _> =
            definitions.iter().map(|(name, found)| (name, found.own)).collect();
        let address = |function: &plan::Deferred| match own.get(&function.name) {
            Some(found) => Ok(found.address),
            None => Err(JitError::NotFound(String::from_utf8_lossy(&function.name).into())),
        };
        Ok((image, part.functions().iter().map(address).collect::<Result<_>>()?))
    }

    /// The parts that a part may call and no thread has started on, each with the odds that it does.
    fn uncompiled_callees(&self, number: usize) -> impl Iterator<Item = (usize, f32)> {
        let Part { plan, index, .. } = &self.parts[number];
        let callees =
            plan.callees(*index).into_iter().map(move |(to, odds)| (number - index + to, odds));
        callees.filter(|&(callee, _)| !self.parts[callee].compiled.is_claimed())
    }
}

/// The caller is compiled code, which cannot take an error and must not be given a made-up result.
fn give_up(function: &[u8], error: &str) -> ! {
    let function = String::from_utf8_lossy(function);
    let _ = writeln!(
        std::io::stderr(),
        "error: cannot compile `{function}` for its first call: {error}"
    );
    // SAFETY: flushes every stream. Exit handlers are passed over, since they may call this function.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(1)
    }
}
