//! An engine's table of names, and the order in which it searches for a symbol.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::Result;
use super::link::{Binding, Kind, Location, Scope};
use super::runtime::exits::Exits;
use super::runtime::host::Host;
use super::runtime::lock::Lock;
use super::runtime::tls::Template;
use super::unit::Unit;

/// The units that define one name, best first: strong definitions from the newest, then weak ones
/// from the oldest. Each has its rank in that order, so that it can be found by bisection.
type Candidates = VecDeque<(i64, Weak<Unit>)>;

#[derive(Default)]
struct Table {
    by_name: FxHashMap<Box<[u8]>, Candidates>,
    published: i64,
}

impl Table {
    fn candidates(&self, name: &[u8]) -> impl Iterator<Item = &Weak<Unit>> {
        self.by_name.get(name).into_iter().flatten().map(|(_, unit)| unit)
    }
}

/// Which unit each exported name leads to. It keeps none of them alive.
#[derive(Default)]
pub(super) struct Names(Lock<Table>);

impl Names {
    pub(super) fn find(&self, name: &[u8]) -> Option<Arc<Unit>> {
        self.0.with(|table| table.candidates(name).find_map(Weak::upgrade))
    }

    /// Makes a unit's exports visible. Refuses, so that it can be linked again, if another thread
    /// has meanwhile defined a name for which this unit uses its own weak definition.
    pub(super) fn publish(&self, unit: &Arc<Unit>) -> bool {
        self.0.with(|table| {
            let mut own_weak = unit.exports().filter(|(_, export)| {
                export.binding == Binding::Weak && export.bound.address == export.own.address
            });
            if own_weak.any(|(name, _)| table.candidates(name).any(|unit| unit.strong_count() > 0))
            {
                return false;
            }
            table.published += 1;
            let serial = *unit.serial.get_or_init(|| table.published);
            for (name, export) in unit.exports() {
                let candidates =
                    table.by_name.entry(name.into()).or_insert_with(|| VecDeque::with_capacity(1));
                let candidate = (rank(serial, export.binding), Arc::downgrade(unit));
                match export.binding {
                    Binding::Strong => candidates.push_front(candidate),
                    _ => candidates.push_back(candidate),
                }
            }
            true
        })
    }

    /// Removes a unit's exports, which uncovers those that they replaced.
    pub(super) fn withdraw(&self, unit: &Unit) {
        let Some(&serial) = unit.serial.get() else { return };
        self.0.with(|table| {
            for (name, export) in unit.exports() {
                let Some(candidates) = table.by_name.get_mut(name) else { continue };
                let rank = rank(serial, export.binding);
                if let Ok(index) = candidates.binary_search_by_key(&rank, |(rank, _)| *rank) {
                    candidates.remove(index);
                }
                if candidates.is_empty() {
                    table.by_name.remove(name);
                }
            }
        });
    }
}

fn rank(serial: i64, binding: Binding) -> i64 {
    if binding == Binding::Strong { -serial } else { serial }
}

/// What a unit has been bound to, and must keep alive.
#[derive(Default)]
pub(super) struct Imports {
    /// By their serial numbers.
    pub(super) units: std::collections::BTreeMap<i64, Arc<Unit>>,
    pub(super) exits: Arc<Exits>,
    shared_thread_locals: Vec<Arc<Template>>,
}

/// The names that a new unit sees: other units', then the host's.
pub(super) struct EngineScope<'a> {
    pub(super) names: &'a Names,
    pub(super) host: &'a Host,
    pub(super) imports: Imports,
}

impl EngineScope<'_> {
    fn of_other_unit(&mut self, name: &[u8]) -> Option<Location> {
        let unit = self.names.find(name)?;
        let symbol = unit.export(name)?.bound;
        self.imports.units.insert(*unit.serial.get()?, unit);
        Some(symbol)
    }
}

impl Scope for EngineScope<'_> {
    fn import(&mut self, name: &[u8], thread_local: bool) -> Result<Option<Location>> {
        if let Some(symbol) = self.of_other_unit(name) {
            return Ok(Some(symbol));
        }
        if !thread_local {
            return self.host.find(name, &self.imports.exits);
        }
        Ok(self.host.find_thread_local(name).map(Arc::new).map(|template| {
            let kind = Kind::ThreadLocal { template: Arc::as_ptr(&template) as usize };
            self.imports.shared_thread_locals.push(template);
            Location { address: 0, kind }
        }))
    }

    fn preempt(&mut self, name: &[u8], binding: Binding) -> Option<Location> {
        if binding == Binding::Weak { self.of_other_unit(name) } else { None }
    }
}
