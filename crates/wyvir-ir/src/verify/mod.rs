//! The verifier: whether a module is one that LLVM accepts.
//!
//! It assumes nothing of the module, so it also makes the checks that LLVM leaves to its parser.
//!
//! ```
//! use wyvir_ir::Module;
//! use wyvir_ir::global::{Function, GlobalData};
//! use wyvir_ir::types::{FunctionType, Type};
//!
//! let mut module = Module::new("demo");
//! let mut function = Function::new(FunctionType::new(Type::Void, [Type::I32], false));
//! function.body.add_block();
//! module.globals.add(GlobalData::new("f", function));
//!
//! let errors = module.verify().unwrap_err();
//! assert_eq!(errors.findings()[0].message, "block `%1` does not end in a terminator");
//! ```

/// Returns the formatted message as an error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            fail!($($message)+);
        }
    }};
}

/// Returns the formatted message as an error.
macro_rules! fail {
    ($($message:tt)+) => {
        return Err($crate::verify::Message::from(format_args!($($message)+)))
    };
}

mod address;
mod asm;
mod attachments;
mod attributes;
mod body;
mod bundles;
mod calls;
mod checker;
mod constants;
mod debug;
mod exceptions;
mod finding;
mod functions;
mod globals;
mod graph;
mod intrinsics;
mod metadata;
mod named;
mod operands;
mod ssa;
mod tbaa;
mod types;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::Module;
use checker::{Checker, Survey};
pub use finding::{Finding, Severity, VerifyErrors};
pub use operands::check_instruction;

/// The result of one check: on failure, what is wrong.
type Check<T = ()> = Result<T, Message>;

/// What is wrong. It is one word, so that a check returns in registers.
#[derive(Clone)]
#[expect(clippy::box_collection, reason = "the box is for the size")]
struct Message(Box<String>);

impl<T: std::fmt::Display> From<T> for Message {
    #[cold]
    #[inline(never)]
    fn from(text: T) -> Self {
        Self(Box::new(text.to_string()))
    }
}

/// How many instructions make another thread worth starting.
const INSTS_PER_THREAD: usize = 20_000;

/// Checks a module. Warnings alone do not fail it; [`diagnose`] gives those too.
pub fn verify(module: &Module) -> Result<(), VerifyErrors> {
    warnings(module).map(drop)
}

/// Checks a module, and gives its warnings if it is valid.
pub fn warnings(module: &Module) -> Result<Vec<Finding>, VerifyErrors> {
    let findings = diagnose(module);
    match findings.iter().any(|finding| finding.severity == Severity::Error) {
        true => Err(VerifyErrors(findings)),
        false => Ok(findings),
    }
}

/// Every error and warning in a module: first of its globals, then of each function's body, and
/// last of its metadata.
pub fn diagnose(module: &Module) -> Vec<Finding> {
    let survey = Survey::new(module);
    let bodies = module.globals.functions().filter(|(_, function)| !function.body.is_empty());
    let bodies: Vec<_> = bodies.collect();
    let size: usize = bodies.iter().map(|(_, function)| function.body.inst_capacity()).sum();

    // Metadata is the longest task, so it starts first though it is reported last.
    let next = AtomicUsize::new(0);
    let work = || {
        let (mut checker, mut results) = (Checker::new(&survey), Vec::new());
        loop {
            let task = next.fetch_add(1, Ordering::Relaxed);
            match task {
                0 => checker.metadata(),
                1 => checker.globals(),
                _ => match bodies.get(task - 2) {
                    Some(&(func, function)) => checker.body(func, function),
                    None => return results,
                },
            }
            results.extend(checker.findings.drain(..).map(|found| (task.wrapping_sub(1), found)));
        }
    };
    let helpers = match size / INSTS_PER_THREAD {
        0 | 1 => 0,
        wanted => wanted.min(thread::available_parallelism().map_or(1, usize::from)) - 1,
    };
    let mut results = thread::scope(|scope| {
        // If a thread cannot be had, this one does its share.
        let start = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (0..helpers).filter_map(start).collect();
        let mut results = work();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|&(rank, _)| rank);
    let mut checker = Checker::new(&survey);
    checker.findings.extend(results.into_iter().map(|(_, finding)| finding));
    if survey.loses_debug_info.load(Ordering::Relaxed) {
        checker.surviving_units();
    }
    checker.findings
}

impl Module {
    /// Checks that LLVM would accept the module, and reports every reason why not.
    pub fn verify(&self) -> Result<(), VerifyErrors> {
        verify(self)
    }
}
