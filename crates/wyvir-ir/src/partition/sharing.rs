//! Foreseeing what LLVM will inline, and so what a part needs a copy of.
//!
//! A wrong guess costs time, at compilation or when the code runs, but never changes what it does.

use super::graph::{CALL_SIZE, Edge, Graph, Id};
use super::survey::{Survey, is_elsewhere};
use super::{Grain, Options};
use crate::Module;
use crate::analysis::walk::{Visitor, depth_first};
use crate::attr::AttrKind;
use crate::global::{Function, GlobalData, Linkage, Variable};

// Sizes are in the inliner's instructions, of which it allows 45 at `-O2` before its bonuses.

/// The size up to which a function is inlined at every call, and so needs no definition of its own.
const SURE_SIZE: u32 = 45;

/// The size up to which it is inlined at most calls.
const LIKELY_SIZE: u32 = 55;

/// The size up to which it may be inlined, as when its arguments are constants.
const POSSIBLE_SIZE: u32 = 90;

/// The same for a function that is seldom run.
const COLD_SIZE: u32 = 12;

/// The same for a function that is not declared `inline`, where each function is compiled as it is
/// called. The program waits meanwhile, and every caller would optimise its own copy.
const LAZY_SIZE: u32 = 12;

/// The size up to which a function that is called only once is inlined.
const ONLY_CALL_SIZE: u32 = 3000;

/// The most instructions that copying one function may bring with it.
const MAX_COPIED_BULK: u32 = 4000;

/// The most members of a constant that is copied so that loads from it can be folded.
const MAX_COPIED_MEMBERS: u32 = 512;

/// How a part gets at a global that it uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Sharing {
    /// One part defines it, and the others declare it.
    #[default]
    Linked,
    /// One part defines it, and others have an `available_externally` copy.
    Lent,
    /// As `Lent`, but the definition is another module's.
    Borrowed,
    /// Each part that calls the function has a private copy.
    Copied,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Forecast {
    pub sharing: Sharing,
    /// Its size once its callees are inlined.
    pub size: u32,
    /// The work of compiling it, and of optimising a copy that is then dropped.
    pub cost: u32,
    pub copy_cost: u32,
    /// The instructions of it and of the callees that a copy brings with it.
    bulk: u32,
    /// What a call of it adds to the size of the caller.
    call_size: u32,
    pub is_function: bool,
    is_done: bool,
}

impl Forecast {
    /// Whether some part holds the one definition.
    pub fn has_owner(&self) -> bool {
        matches!(self.sharing, Sharing::Linked | Sharing::Lent)
    }

    /// Whether a part that has `user` also needs the body of this global, to which `edge` leads.
    pub fn is_copied_for(&self, user: &Forecast, edge: &Edge) -> bool {
        match self.sharing {
            Sharing::Linked => false,
            Sharing::Borrowed if edge.binds => true,
            Sharing::Lent | Sharing::Borrowed if self.is_function => edge.calls > 0,
            Sharing::Lent | Sharing::Borrowed => user.is_function,
            Sharing::Copied => true,
        }
    }
}

/// A forecast for each global, and the live ones with callees before their callers.
pub(super) fn forecast(
    module: &Module,
    graph: &Graph,
    survey: &Survey,
    options: &Options,
) -> (Vec<Forecast>, Vec<Id>) {
    let len = graph.nodes.len();
    let mut forecaster = Forecaster {
        module,
        graph,
        survey,
        options,
        forecasts: vec![Forecast::default(); len],
        order: Vec::new(),
        entered: vec![false; len],
    };
    let callees = |id| graph.edges(id).iter().filter(|edge| edge.calls > 0).map(|edge| edge.to);
    for (global, _) in module.globals.iter() {
        depth_first(global.0.index, callees, &mut forecaster);
    }
    (forecaster.forecasts, forecaster.order)
}

struct Forecaster<'a> {
    module: &'a Module,
    graph: &'a Graph,
    survey: &'a Survey,
    options: &'a Options,
    forecasts: Vec<Forecast>,
    order: Vec<Id>,
    entered: Vec<bool>,
}

impl Visitor for Forecaster<'_> {
    fn enter(&mut self, id: Id, _: Id) -> bool {
        self.survey[id].is_live && !std::mem::replace(&mut self.entered[id as usize], true)
    }

    fn leave(&mut self, id: Id, _: Id) {
        let Some(data) = self.data(id) else { return };
        let mut forecast = match (data.as_function(), data.as_variable()) {
            (Some(function), _) => self.function(id, data, function),
            (_, Some(variable)) => self.variable(id, data, variable),
            _ => Forecast::default(),
        };
        if is_elsewhere(data) {
            forecast.sharing = Sharing::Borrowed;
        }
        self.forecasts[id as usize] = Forecast { is_done: true, ..forecast };
        self.order.push(id);
    }
}

impl<'a> Forecaster<'a> {
    fn data(&self, id: Id) -> Option<&'a GlobalData> {
        self.graph[id].global.map(|global| &self.module[global])
    }

    /// Whether a copy is sure to be the same as the definition that the linker will choose.
    fn can_copy(&self, id: Id, data: &GlobalData) -> bool {
        use Linkage::*;
        matches!(data.linkage, External | Internal | Private | LinkOnceOdr | WeakOdr)
            && !self.graph[id].is_unique
            && !self.survey[id].is_tied
            && !self.graph.edges(id).iter().any(|edge| edge.binds)
    }

    /// Whether no one can tell several copies from one.
    fn can_multiply(&self, id: Id, data: &GlobalData) -> bool {
        let facts = &self.survey[id];
        facts.is_discardable && !facts.is_address_taken && data.section.is_empty()
    }

    fn variable(&self, id: Id, data: &GlobalData, variable: &Variable) -> Forecast {
        let members = self.graph[id].bulk;
        let is_lent = self.options.optimize
            && variable.constant
            && !variable.externally_initialized
            && members <= MAX_COPIED_MEMBERS
            && self.can_copy(id, data);
        let sharing = if is_lent { Sharing::Lent } else { Sharing::Linked };
        let cost = 2 + members / 16;
        Forecast { sharing, cost, copy_cost: cost, ..Forecast::default() }
    }

    fn function(&self, id: Id, data: &GlobalData, function: &Function) -> Forecast {
        let node = &self.graph[id];
        // `own_size` leaves out the callees that only move here, whose work is counted as theirs.
        let (mut size, mut own_size, mut bulk) = (node.size, node.size, node.bulk);
        for edge in self.graph.edges(id).iter().filter(|_| self.options.optimize) {
            let callee = &self.forecasts[edge.to as usize];
            if edge.calls == 0 || !callee.is_done || !callee.is_function {
                continue;
            }
            let growth = |size: u32| {
                let inlined = edge.calls.saturating_mul(callee.size);
                size.saturating_add(inlined)
                    .saturating_sub(edge.calls.saturating_mul(callee.call_size))
            };
            if callee.sharing != Sharing::Linked {
                bulk = bulk.saturating_add(callee.bulk);
            }
            if callee.sharing != Sharing::Linked && callee.size <= LIKELY_SIZE {
                (size, own_size) = (growth(size), growth(own_size));
            } else if self.is_inlined_at_only_call(edge.to) {
                size = growth(size);
            }
        }

        let has = |kind| function.attrs.function.has(kind);
        // Templates and member functions in headers have this linkage, and no hint.
        let is_odr = data.linkage == Linkage::LinkOnceOdr;
        let limit = match () {
            _ if has(AttrKind::NoReturn) || has(AttrKind::Cold) => COLD_SIZE,
            _ if has(AttrKind::InlineHint) => POSSIBLE_SIZE * 3 / 2,
            _ if self.options.grain == Grain::Function && !is_odr => LAZY_SIZE,
            _ => POSSIBLE_SIZE,
        };
        let is_forced = has(AttrKind::AlwaysInline);
        let is_candidate = self.options.optimize
            && is_inlinable(function)
            && size <= limit
            && bulk <= MAX_COPIED_BULK
            && !self.graph.edges(id).iter().any(|edge| edge.to == id && edge.calls > 0);
        let sharing = if !(is_candidate || is_forced) || !self.can_copy(id, data) {
            Sharing::Linked
        } else if self.can_multiply(id, data)
            && (is_forced || size <= SURE_SIZE && node.assembly.is_empty())
        {
            Sharing::Copied
        } else {
            Sharing::Lent
        };
        // Every copy is simplified; a definition is also optimised further, and its code generated.
        let [own_work, work] = [own_size, size].map(|size| size.min(1 << 24));
        let copy_cost = 10 + node.bulk / 3 + own_work;
        let cost = copy_cost + 20 + own_work + work / 2;
        let call_size = CALL_SIZE + function.signature().params.len() as u32;
        Forecast {
            sharing,
            size,
            cost,
            copy_cost,
            bulk,
            call_size,
            is_function: true,
            is_done: false,
        }
    }

    fn is_inlined_at_only_call(&self, id: Id) -> bool {
        let facts = &self.survey[id];
        self.options.grain != Grain::Function
            && facts.is_local
            && facts.calls == 1
            && !facts.is_address_taken
            && self.forecasts[id as usize].size <= ONLY_CALL_SIZE
            && self.data(id).and_then(GlobalData::as_function).is_some_and(is_inlinable)
    }
}

fn is_inlinable(function: &Function) -> bool {
    use AttrKind::*;
    let obstacles = [NoInline, OptNone, Naked, NoDuplicate, PresplitCoroutine];
    !obstacles.into_iter().any(|kind| function.attrs.function.has(kind))
}
