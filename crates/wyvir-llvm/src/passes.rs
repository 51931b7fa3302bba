//! Optimisation pipelines.

use std::str::FromStr;
use std::{fmt, ptr};

use crate::ffi::*;
use crate::inspect::Class;
use crate::{Error, LlvmModule, Result, TargetMachine, ValueId};

/// How hard to optimise, as clang's `-O` options say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum OptLevel {
    /// Only what correctness needs, such as inlining `alwaysinline` functions.
    O0,
    /// What is quick to do.
    O1,
    /// Most optimisations.
    #[default]
    O2,
    /// Also those that make code much larger.
    O3,
    /// Like `O2`, but favouring small code.
    Os,
    /// The smallest code.
    Oz,
}

impl fmt::Display for OptLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// Reads `2` or `O2`, and so on.
impl FromStr for OptLevel {
    type Err = Error;

    fn from_str(text: &str) -> Result<OptLevel> {
        Ok(match text.strip_prefix('O').unwrap_or(text) {
            "0" => OptLevel::O0,
            "1" => OptLevel::O1,
            "2" => OptLevel::O2,
            "3" => OptLevel::O3,
            "s" => OptLevel::Os,
            "z" => OptLevel::Oz,
            _ => {
                return Err(Error::Pipeline(format!("`{text}` is not one of 0, 1, 2, 3, s and z")));
            }
        })
    }
}

/// A pipeline of LLVM's passes, with its tuning. It is a plain value, to use on any number of modules.
///
/// ```
/// use wyvir_llvm::{OptLevel, Passes};
///
/// let like_opt = Passes::level(OptLevel::O2);
/// let compact = Passes::level(OptLevel::O2).unroll_loops(false).vectorize(false);
/// let by_hand = Passes::pipeline("mem2reg,instcombine,simplifycfg");
/// assert_eq!(like_opt.as_str(), "default<O2>");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Passes {
    pipeline: String,
    vectorize: bool,
    unroll_loops: bool,
    interleave_loops: bool,
    merge_functions: bool,
    inline_threshold: Option<i32>,
    alias_analyses: Option<String>,
}

impl Passes {
    /// What `opt` runs at this level.
    pub fn level(level: OptLevel) -> Passes {
        Passes::pipeline(format!("default<{level}>"))
    }

    /// A pipeline in the syntax of `opt -passes`. The empty one does nothing.
    pub fn pipeline(text: impl Into<String>) -> Passes {
        Passes {
            pipeline: text.into(),
            vectorize: true,
            unroll_loops: true,
            interleave_loops: true,
            merge_functions: false,
            inline_threshold: None,
            alias_analyses: None,
        }
    }

    /// The pipeline's text.
    pub fn as_str(&self) -> &str {
        &self.pipeline
    }

    /// The level whose pipeline this is, if any. The empty pipeline counts as `O0`'s.
    pub(crate) fn as_level(&self) -> Option<OptLevel> {
        match self.as_str() {
            "" => Some(OptLevel::O0),
            text => text.strip_prefix("default<")?.strip_suffix('>')?.parse().ok(),
        }
    }

    /// Whether loops and straight-line code may be vectorised, as they are from `O2` up.
    pub fn vectorize(self, vectorize: bool) -> Passes {
        Passes { vectorize, ..self }
    }

    /// Whether loops may be unrolled. On by default.
    pub fn unroll_loops(self, unroll_loops: bool) -> Passes {
        Passes { unroll_loops, ..self }
    }

    /// Whether the loop vectoriser may interleave iterations. On by default.
    pub fn interleave_loops(self, interleave_loops: bool) -> Passes {
        Passes { interleave_loops, ..self }
    }

    /// Whether identical functions are merged. Off by default.
    pub fn merge_functions(self, merge_functions: bool) -> Passes {
        Passes { merge_functions, ..self }
    }

    /// The cost up to which a call is inlined, in place of the level's own (225 at `O2`).
    pub fn inline_threshold(self, threshold: i32) -> Passes {
        Passes { inline_threshold: Some(threshold), ..self }
    }

    /// The alias analyses to use, in the syntax of `opt -aa-pipeline`.
    pub fn alias_analyses(self, pipeline: impl Into<String>) -> Passes {
        Passes { alias_analyses: Some(pipeline.into()), ..self }
    }

    /// # Safety
    /// `module` is live and valid; `only` is one of its definitions; `machine` is null, or live and
    /// in no other thread's use.
    unsafe fn run(
        &self,
        module: LLVMModuleRef,
        only: Option<LLVMValueRef>,
        machine: LLVMTargetMachineRef,
    ) -> Result<()> {
        let pipeline = c_string(&self.pipeline)?;
        let alias_analyses = self.alias_analyses.as_deref().map(c_string).transpose()?;
        // SAFETY: the caller's promise; the strings outlive the options, which point at them.
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            LLVMPassBuilderOptionsSetLoopUnrolling(options, self.unroll_loops.into());
            LLVMPassBuilderOptionsSetLoopInterleaving(options, self.interleave_loops.into());
            LLVMPassBuilderOptionsSetMergeFunctions(options, self.merge_functions.into());
            if let Some(threshold) = self.inline_threshold {
                LLVMPassBuilderOptionsSetInlinerThreshold(options, threshold);
            }
            if let Some(alias_analyses) = &alias_analyses {
                LLVMPassBuilderOptionsSetAAPipeline(options, alias_analyses.as_ptr());
            }
            let run = || {
                take_error(match only {
                    Some(function) => {
                        LLVMRunPassesOnFunction(function, pipeline.as_ptr(), machine, options)
                    }
                    None => LLVMRunPasses(module, pipeline.as_ptr(), machine, options),
                })
            };
            let outcome = if self.vectorize { run() } else { without_vectors(module, run) };
            LLVMDisposePassBuilderOptions(options);
            outcome.map_err(Error::Pipeline)
        }
    }
}

impl From<OptLevel> for Passes {
    fn from(level: OptLevel) -> Passes {
        Passes::level(level)
    }
}

impl LlvmModule {
    /// Verifies the module and runs `passes` on it.
    ///
    /// With a machine, the module takes its triple and data layout, and the passes know what
    /// instructions cost. Without one, little is vectorised.
    pub fn optimize(&mut self, passes: &Passes, machine: Option<&TargetMachine>) -> Result<()> {
        if let Some(machine) = machine {
            machine.adopt(self)?;
        }
        self.run_passes(passes, machine)
    }

    /// As [`optimize`](LlvmModule::optimize), for a pipeline of function passes on one function.
    pub fn optimize_function(
        &mut self,
        function: ValueId,
        passes: &Passes,
        machine: Option<&TargetMachine>,
    ) -> Result<()> {
        let raw = self.value(function)?.read_as(Class::FUNCTION, |raw| raw)?;
        if self.value(function)?.is_declaration()? {
            return Ok(());
        }
        if let Some(machine) = machine {
            machine.adopt(self)?;
        }
        self.run_on(Some(raw), passes, machine)
    }

    /// As `optimize`, for a module that the machine has adopted.
    pub(crate) fn run_passes(
        &mut self,
        passes: &Passes,
        machine: Option<&TargetMachine>,
    ) -> Result<()> {
        self.run_on(None, passes, machine)
    }

    fn run_on(
        &mut self,
        only: Option<LLVMValueRef>,
        passes: &Passes,
        machine: Option<&TargetMachine>,
    ) -> Result<()> {
        self.verify()?;
        if passes.pipeline.is_empty() {
            return Ok(());
        }
        self.ids.forget_addresses();
        // SAFETY: the module is verified, and the machine is lent to this thread alone.
        let run = |machine| self.with_raw(|module| unsafe { passes.run(module, only, machine) });
        match machine {
            Some(machine) => machine.with_raw(run),
            None => run(ptr::null_mut()),
        }
    }
}

/// Keeps both vectorisers off every function while `run` runs.
///
/// The C API has switches for them, but `default<..>` sets those again from its level. Both respect
/// `noimplicitfloat`, so functions carry it meanwhile, with a mark that their clones inherit too.
///
/// # Safety
/// `module` is live.
unsafe fn without_vectors<T>(module: LLVMModuleRef, run: impl FnOnce() -> T) -> T {
    use walk::FUNCTION_INDEX as OWN;
    const MARK: &str = "wyvir-no-vectors";
    const ATTRIBUTE: &str = "noimplicitfloat";
    let (mark, length) = (MARK.as_ptr().cast(), MARK.len() as c_uint);
    // SAFETY: the caller's promise.
    unsafe {
        let context = LLVMGetModuleContext(module);
        let kind = LLVMGetEnumAttributeKindForName(ATTRIBUTE.as_ptr().cast(), ATTRIBUTE.len());
        let attribute = LLVMCreateEnumAttribute(context, kind, 0);
        let marker = LLVMCreateStringAttribute(context, mark, length, mark, 0);
        for function in walk::definitions(module) {
            if LLVMGetEnumAttributeAtIndex(function, OWN, kind).is_null() {
                LLVMAddAttributeAtIndex(function, OWN, attribute);
                LLVMAddAttributeAtIndex(function, OWN, marker);
            }
        }
        let result = run();
        for function in walk::functions(module) {
            if walk::string_attribute(function, MARK).is_some() {
                LLVMRemoveEnumAttributeAtIndex(function, OWN, kind);
                LLVMRemoveStringAttributeAtIndex(function, OWN, mark, length);
            }
        }
        result
    }
}
