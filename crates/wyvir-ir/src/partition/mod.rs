//! Splitting a module, before it is optimised, into parts that are compiled apart and then linked.
//!
//! The cut follows the call graph. A part gets copies of the small functions and constants that it
//! uses, so its code is as good as if nothing were split. What nothing reaches is left out. A plan
//! depends on the module and the options alone, never on the machine that makes it.

mod balance;
mod graph;
mod groups;
mod lazy;
mod parts;
mod sharing;
mod survey;

use bstr::BString;

use crate::Module;
use graph::{Edge, Graph, Id};
pub use parts::Part;
use parts::Split;
use sharing::Forecast;
use survey::Survey;

/// The part that has the module's assembly, its constructors and its other special variables.
const HOME: u32 = 0;

/// A module with fewer instructions is compiled before threads could help.
const SMALL_MODULE: usize = 3000;

/// How many times cheaper an instruction is to compile when it is not optimised.
const UNOPTIMIZED_SPEEDUP: usize = 8;

/// How finely to split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Grain {
    /// A few parts, to compile side by side. A small module is one part.
    #[default]
    Cores,
    /// A part for each function, to compile when it is first called. The first part is needed at
    /// once, and may be empty: no other defines a name that is not a function's.
    Function,
}

/// What a [`Plan`] is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    /// How finely to split.
    pub grain: Grain,
    /// Whether the parts will be optimised. If not, only `alwaysinline` functions are copied.
    pub optimize: bool,
    /// Ends the names of the internal globals that parts share, which become hidden external ones.
    /// It must differ between modules whose parts are linked together.
    pub suffix: BString,
    /// The only names that anything outside will use, such as `main`, if that is known. A module that
    /// is split may then treat its other definitions as internal.
    pub exports: Option<Vec<BString>>,
}

impl Default for Options {
    fn default() -> Self {
        Self { grain: Grain::Cores, optimize: true, suffix: ".part".into(), exports: None }
    }
}

/// How a module is split. It borrows nothing, and holds for as long as the module is not changed.
///
/// ```
/// use wyvir_ir::partition::{Grain, Options, Plan};
///
/// let module = wyvir_ir::Module::new("empty");
/// let plan = Plan::new(&module, &Options { grain: Grain::Function, ..Options::default() });
/// assert_eq!(plan.parts(&module).len(), 1);
/// ```
#[derive(Debug)]
pub struct Plan {
    /// `None` if the module stays whole.
    split: Option<Box<Split>>,
}

impl Plan {
    /// Plans the parts of `module`, in time that is linear in its size.
    ///
    /// # Panics
    /// May panic if the module is not valid.
    pub fn new(module: &Module, options: &Options) -> Self {
        let small = SMALL_MODULE * if options.optimize { 1 } else { UNOPTIMIZED_SPEEDUP };
        if options.grain == Grain::Cores && instruction_count(module) < small {
            return Self { split: None };
        }
        let analysis = Analysis::new(module, options);
        let owners = match options.grain {
            Grain::Cores => balance::assign(&analysis, small as u64 / 2),
            Grain::Function => lazy::assign(&analysis),
        };
        Self { split: Some(Box::new(Split::new(module, analysis, owners, options))) }
    }

    /// The parts, of which there is at least one. `module` is the one that was planned.
    pub fn parts<'a>(&'a self, module: &'a Module) -> impl ExactSizeIterator<Item = Part<'a>> {
        let count = self.split.as_ref().map_or(1, |split| split.len());
        (0..count).map(move |index| self.part(module, index))
    }

    /// One of the [`parts`](Self::parts). Its methods panic if there is no such part.
    pub fn part<'a>(&'a self, module: &'a Module, index: usize) -> Part<'a> {
        Part { module, split: self.split.as_deref(), index }
    }
}

fn instruction_count(module: &Module) -> usize {
    module.globals.functions().map(|(_, function)| function.body.inst_capacity()).sum()
}

/// All that is known of a module before it is cut.
#[derive(Debug)]
struct Analysis {
    graph: Graph,
    survey: Survey,
    forecasts: Vec<Forecast>,
    /// The live globals, with callees before their callers.
    order: Vec<Id>,
}

impl Analysis {
    fn new(module: &Module, options: &Options) -> Self {
        let graph = Graph::new(module);
        let survey = Survey::new(module, &graph, options);
        let (forecasts, order) = sharing::forecast(module, &graph, &survey, options);
        Self { graph, survey, forecasts, order }
    }

    /// The globals that exactly one part must define.
    fn owned(&self) -> impl Iterator<Item = Id> {
        self.order.iter().copied().filter(|&id| self.forecasts[id as usize].has_owner())
    }

    /// Whether a part that has the body of `user` also needs that at the end of `edge`.
    fn copies(&self, user: Id, edge: &Edge) -> bool {
        self.forecasts[edge.to as usize].is_copied_for(&self.forecasts[user as usize], edge)
    }
}
