//! Functions that are compiled when first called.
//!
//! A module's variables are loaded at once, with a stub for each function. The stub is the function's
//! one address, for good. Every symbol that the module uses is bound at once too, so what a function
//! means does not depend on when it is first called.

mod doubts;
mod plan;

use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub(super) use self::plan::Plan;
use super::engine::Services;
use super::link::{Binding, Definition, Definitions, Image, Kind, Location, Scope};
use super::names::EngineScope;
use super::runtime::exits::Exits;
use super::runtime::lock::Lock;
use super::runtime::stubs::Stubs;
use super::unit::Linked;
use super::{JitError, Object, Result, Unresolved, arch};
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
    let parts =
        plans.iter().flat_map(|plan| (0..plan.parts.len()).map(|index| Part::new(plan, index)));
    let parts: Vec<_> = parts.collect();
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

    let lazy = Lazy {
        symbols: bind_symbols(plans, &definitions, scope)?,
        thread_locals: image.thread_locals.as_ref().map(|template| Arc::as_ptr(template) as usize),
        exits: scope.imports.exits.clone(),
        services: services.clone(),
        report: report.clone(),
    };
    stubs.bind_with(move |stub| {
        let (part, function) = functions[stub];
        parts[part].address(function, &lazy)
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

/// What the parts of one unit are compiled and linked with.
struct Lazy {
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
    /// The process in which a thread has started on it. A forked child lacks that thread.
    claimed_in: AtomicU32,
    /// The code, and the address of each function.
    loaded: OnceLock<(Image, Vec<usize>)>,
}

impl Part {
    fn new(plan: &Arc<Plan>, index: usize) -> Self {
        Self { plan: plan.clone(), index, claimed_in: AtomicU32::new(0), loaded: OnceLock::new() }
    }

    fn functions(&self) -> &[plan::Deferred] {
        &self.plan.parts[self.index].functions
    }

    /// Compiles the part, or waits for the thread that does.
    fn address(&self, function: usize, lazy: &Lazy) -> usize {
        let process = std::process::id();
        if self.loaded.get().is_none()
            && self.claimed_in.swap(process, Ordering::Relaxed) != process
        {
            // On a stack of ours, since the caller's may be small or nearly used up.
            let loaded = protect(|| Ok(self.load(lazy))).unwrap_or_else(|error| Err(error.into()));
            let loaded =
                loaded.unwrap_or_else(|error| give_up(&self.functions()[function].name, &error));
            lazy.exits.move_to_front();
            self.loaded.get_or_init(|| loaded);
        }
        self.loaded.wait().1[function]
    }

    fn load(&self, mut lazy: &Lazy) -> Result<(Image, Vec<usize>)> {
        let (services, mut report) = (lazy.services.clone(), Report::default());
        let compiled = self.plan.compile_part(self.index, &services, &mut report)?;
        let objects: Vec<_> = compiled.objects.iter().collect();
        let link = || services.link(&objects, &[], &mut lazy);
        let (image, definitions) = report.timings.measure(Phase::Link, link)?;
        lazy.report.with(|all| all.merge(report));

        let own: FxHashMap<_, _> =
            definitions.iter().map(|(name, found)| (name, found.own)).collect();
        let address = |function: &plan::Deferred| match own.get(&function.name) {
            Some(found) => Ok(found.address),
            None => Err(JitError::NotFound(String::from_utf8_lossy(&function.name).into())),
        };
        Ok((image, self.functions().iter().map(address).collect::<Result<_>>()?))
    }
}

/// The caller is compiled code, which cannot take an error and must not be given a made-up result.
fn give_up(function: &[u8], error: &JitError) -> ! {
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
