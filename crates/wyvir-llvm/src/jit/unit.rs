//! One loaded module or batch of objects, from its constructors to its destructors.

use std::cell::RefCell;
use std::sync::{Arc, Once, OnceLock, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use super::link::{Binding, Definition, Definitions, Image};
use super::names::{Imports, Names};
use super::program;
use super::runtime::stubs::Stubs;
use super::signature::{Interface, Signature};

thread_local! {
    /// The units whose constructors this thread is in the middle of.
    static INITIALISING: RefCell<Vec<*const Unit>> = const { RefCell::new(Vec::new()) };
}

/// Loaded code. Handles share it, and so do the units that were linked against it.
pub(super) struct Unit {
    /// Its place in the order in which its engine's units were published.
    pub(super) serial: OnceLock<i64>,
    exports: FxHashMap<Box<[u8]>, Definition>,
    internals: Definitions,
    interface: Option<Arc<Interface>>,
    names: Weak<Names>,
    initialised: Once,
    /// The stubs of functions that are compiled when first called; they own what that takes.
    _lazy: Option<Box<Stubs>>,
    image: Image,
    imports: Imports,
}

/// What linking made, before it is a [`Unit`].
pub(super) struct Linked {
    pub(super) image: Image,
    pub(super) definitions: Definitions,
    pub(super) lazy: Option<Box<Stubs>>,
}

impl Unit {
    pub(super) fn new(
        Linked { image, definitions, lazy }: Linked,
        imports: Imports,
        interface: Option<Arc<Interface>>,
        names: &Arc<Names>,
    ) -> Arc<Self> {
        // A hidden name that the module did not export is one that its parts share.
        let exported = |(name, definition): &(Box<[u8]>, Definition)| {
            let declared = || interface.as_ref().is_none_or(|known| known.contains_key(name));
            definition.binding != Binding::Local && (!definition.hidden || declared())
        };
        let (exports, internals): (Definitions, _) = definitions.into_iter().partition(exported);
        let unit = Arc::new(Self {
            serial: OnceLock::new(),
            exports: exports.into_iter().collect(),
            internals,
            interface,
            names: Arc::downgrade(names),
            initialised: Once::new(),
            _lazy: lazy,
            image,
            imports,
        });
        unit.imports.exits.set_owner(Arc::downgrade(&unit) as _);
        unit
    }

    pub(super) fn exports(&self) -> impl Iterator<Item = (&[u8], &Definition)> {
        self.exports.iter().map(|(name, export)| (&**name, export))
    }

    pub(super) fn export(&self, name: &[u8]) -> Option<&Definition> {
        self.exports.get(name)
    }

    pub(super) fn internal(&self, name: &[u8]) -> Option<&Definition> {
        // One that a module's parts share has been given a suffix.
        let is_named = |internal: &[u8]| {
            internal
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(b".llvm."))
        };
        self.internals.iter().find(|(internal, _)| is_named(internal)).map(|(_, found)| found)
    }

    pub(super) fn signature(&self, name: &[u8]) -> Option<&Signature> {
        self.interface.as_ref()?.get(name)?.as_ref()
    }

    /// Takes its names out of its engine's table.
    pub(super) fn withdraw(&self) {
        if let Some(names) = self.names.upgrade() {
            names.withdraw(self);
        }
    }

    /// Its serial number, if it was published in `names`.
    pub(super) fn serial_in(&self, names: &Arc<Names>) -> Option<i64> {
        self.serial.get().copied().filter(|_| self.names.as_ptr() == Arc::as_ptr(names))
    }

    /// Runs the destructors and exit handlers that are due, ahead of unloading.
    ///
    /// # Safety
    /// They are the user's code.
    pub(super) unsafe fn finalise(&self) {
        // SAFETY: the caller's promise.
        unsafe { self.imports.exits.run() };
    }

    /// Runs the constructors that have not run, of this unit and of those it depends on.
    ///
    /// # Safety
    /// They are the user's code.
    #[inline]
    pub(super) unsafe fn initialise(&self) {
        if !self.initialised.is_completed() {
            // SAFETY: the caller's promise.
            unsafe { self.initialise_in_order() }
        }
    }

    /// # Safety
    /// Runs the user's code.
    #[cold]
    unsafe fn initialise_in_order(&self) {
        let (mut waiting, mut seen, mut next) = (vec![self], FxHashSet::default(), 0);
        while let Some(&unit) = waiting.get(next) {
            next += 1;
            let new = unit.imports.units.iter().filter(|&(serial, dependency)| {
                !dependency.initialised.is_completed() && seen.insert(*serial)
            });
            waiting.extend(new.map(|(_, dependency)| &**dependency));
        }
        // A unit can depend only on older ones.
        waiting.sort_by_key(|unit| unit.serial.get());
        for unit in waiting {
            // A constructor may call the host, and the host ask for a function of the same unit.
            if !INITIALISING.with_borrow(|units| units.contains(&(unit as _))) {
                INITIALISING.with_borrow_mut(|units| units.push(unit));
                // SAFETY: the caller's promise.
                unit.initialised.call_once(|| unsafe { unit.construct() });
                INITIALISING.with_borrow_mut(Vec::pop);
            }
        }
    }

    /// # Safety
    /// Runs the user's code.
    unsafe fn construct(&self) {
        for &destructor in &self.image.destructors {
            // SAFETY: the image lists it as a destructor, and `drop` runs it before unloading.
            unsafe { self.imports.exits.push(destructor) };
        }
        for &constructor in &self.image.constructors {
            // SAFETY: the image lists it as a constructor; the rest is the caller's promise.
            unsafe { program::construct(constructor) };
        }
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        self.withdraw();
        // SAFETY: a handler is there only if the user has chosen to run this unit's code.
        unsafe { self.finalise() };

        // Newest first, and without recursion: a REPL's chain of units can be very long.
        let mut dependencies = std::mem::take(&mut self.imports.units);
        while let Some((_, dependency)) = dependencies.pop_last() {
            if let Some(mut last_use) = Arc::into_inner(dependency) {
                dependencies.extend(std::mem::take(&mut last_use.imports.units));
            }
        }
    }
}
