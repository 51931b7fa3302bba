//! What a compilation tells about itself.

use std::fmt;
use std::hash::Hash;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use crate::Remark;

/// A step on the way from a module to machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Wyvir's verifier, and its checks against the target.
    Verify,
    /// Cutting the module into parts.
    Partition,
    /// Writing bitcode, and LLVM reading and verifying it.
    HandOver,
    /// LLVM's IR passes.
    Optimize,
    /// LLVM's code generator.
    Generate,
    /// Linking, into a file or into memory.
    Link,
}

impl Phase {
    /// Every phase, in the order in which they run.
    pub const ALL: [Phase; 6] = [
        Phase::Verify,
        Phase::Partition,
        Phase::HandOver,
        Phase::Optimize,
        Phase::Generate,
        Phase::Link,
    ];
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Phase::Verify => "verify",
            Phase::Partition => "partition",
            Phase::HandOver => "hand over",
            Phase::Optimize => "optimise",
            Phase::Generate => "generate code",
            Phase::Link => "link",
        })
    }
}

/// How far a compilation has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The phase that the reporting thread is starting or, last of all, has finished.
    pub phase: Phase,
    /// The work done, in no particular unit.
    pub done: usize,
    /// All the work, in the same unit; 0 until the module has been partitioned.
    pub total: usize,
}

/// The time spent in each phase, summed over the threads that shared it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timings([Duration; Phase::ALL.len()]);

impl Timings {
    /// The time spent in one phase.
    pub fn get(&self, phase: Phase) -> Duration {
        self.0[phase as usize]
    }

    /// The phases that ran, in order, with their times.
    pub fn iter(&self) -> impl Iterator<Item = (Phase, Duration)> + use<> {
        Phase::ALL.into_iter().zip(self.0).filter(|(_, time)| !time.is_zero())
    }

    /// Counts `time` towards a phase.
    pub fn add(&mut self, phase: Phase, time: Duration) {
        self.0[phase as usize] += time;
    }

    /// Runs `work`, and counts its time towards a phase.
    pub fn measure<T>(&mut self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add(phase, start.elapsed());
        result
    }
}

/// A line for each phase that ran.
impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|(phase, time)| {
            writeln!(f, "{phase:<14}{:>10.2} ms", time.as_secs_f64() * 1e3)
        })
    }
}

/// All that a compilation gives besides its code.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Where the time went.
    pub timings: Timings,
    /// The optimiser's remarks, if [asked for](crate::Compiler::remarks).
    pub remarks: Vec<Remark>,
    /// LLVM's warnings.
    pub warnings: Vec<String>,
}

impl Report {
    /// Adds another compilation's report to this one.
    pub fn merge(&mut self, other: Report) {
        other.timings.iter().for_each(|(phase, time)| self.timings.add(phase, time));
        // The parts of a module repeat what is said of the whole, and of the functions that they copy.
        add_new(&mut self.remarks, other.remarks);
        add_new(&mut self.warnings, other.warnings);
    }
}

fn add_new<T: Eq + Hash>(known: &mut Vec<T>, mut more: Vec<T>) {
    let seen: FxHashSet<_> = known.iter().collect();
    more.retain(|item| !seen.contains(item));
    known.append(&mut more);
}

/// The outcome of a compilation.
#[derive(Clone, Debug, Default)]
pub struct Compilation {
    /// The object files, one for each part, to be linked together; or the one file asked for.
    pub objects: Vec<Vec<u8>>,
    /// Timings, remarks and warnings.
    pub report: Report,
}

impl Compilation {
    /// Counts the phases that came before.
    pub(super) fn after(mut self, earlier: Report) -> Compilation {
        self.report.merge(earlier);
        self
    }

    /// Adds another compilation's objects and report to this one.
    pub fn merge(&mut self, other: Compilation) {
        self.objects.extend(other.objects);
        self.report.merge(other.report);
    }
}
