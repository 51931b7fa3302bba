//! Target machines: what to compile for, and LLVM's code generator set up for it.

mod builder;
mod constructors;
mod emit;

use std::sync::{Arc, Mutex, OnceLock};
use std::{fmt, mem};

pub use builder::{CodeModel, RelocModel, TargetMachineBuilder};
pub(crate) use builder::{resolve_cpu, tables_apply};
pub use emit::FileType;
use wyvir_ir::global::Function;
use wyvir_target::{SubtargetInfo, Triple};

use crate::ffi::*;
use crate::process::Busy;
use crate::protect::{fatal_errors, protect};
use crate::{Error, Llvm, LlvmModule, OptLevel, Result, Target, guard};

/// A triple, a CPU and the options of code generation.
///
/// It is cheap to clone, and any number of threads can compile with it at once. Keep it rather than
/// make another: LLVM builds tables for the CPU in the first compilation, and later ones reuse them.
///
/// ```
/// use wyvir_llvm::{LlvmModule, TargetMachine};
///
/// let machine = TargetMachine::builder().triple("riscv64-linux-gnu").features("+m").build()?;
/// let text = "define i64 @square(i64 %x) {\n  %r = mul i64 %x, %x\n  ret i64 %r\n}";
/// let assembly = machine.emit_assembly(&LlvmModule::parse(text, "square.ll")?)?;
/// assert!(assembly.contains("mul\ta0, a0, a0"));
/// # Ok::<(), wyvir_llvm::Error>(())
/// ```
#[derive(Clone)]
pub struct TargetMachine(Arc<Shared>);

struct Shared {
    settings: TargetMachineBuilder,
    triple: Triple,
    target: Target,
    data_layout: String,
    shape: Shape,
    /// LLVM's machines serve one compilation at a time, so there is one for each at the peak.
    idle: Mutex<Vec<RawMachine>>,
}

/// The parts of a data layout on which a module and a machine must agree.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    little_endian: bool,
    pointer_bits: u32,
}

struct RawMachine(LLVMTargetMachineRef);

// SAFETY: LLVM ties a machine to no thread, and this is its only owner.
unsafe impl Send for RawMachine {}

impl TargetMachine {
    /// Starts on the settings of a machine.
    pub fn builder() -> TargetMachineBuilder {
        TargetMachineBuilder::default()
    }

    /// The machine that this process runs on, with all that its CPU can do, at `O2`.
    pub fn host() -> Result<TargetMachine> {
        static HOST: OnceLock<TargetMachine> = OnceLock::new();
        if let Some(host) = HOST.get() {
            return Ok(host.clone());
        }
        let host = TargetMachine::builder().cpu("native").build()?;
        Ok(HOST.get_or_init(|| host).clone())
    }

    fn new(settings: TargetMachineBuilder, triple: Triple, target: Target) -> Result<Self> {
        let raw = RawMachine::new(&settings, target)?;
        // SAFETY: the machine is live, and the layout and its text are ours to free.
        let (data_layout, shape) = protect(|| unsafe {
            let layout = LLVMCreateTargetDataLayout(raw.0);
            let read = (take_message(LLVMCopyStringRepOfTargetData(layout)), Shape::of(layout));
            LLVMDisposeTargetData(layout);
            Ok(read)
        })?;
        let idle = Mutex::new(vec![raw]);
        Ok(TargetMachine(Arc::new(Shared { settings, triple, target, data_layout, shape, idle })))
    }

    /// Its settings, from which to make a machine that differs in some.
    pub fn to_builder(&self) -> TargetMachineBuilder {
        self.0.settings.clone()
    }

    /// The same machine at another level.
    pub fn with_opt_level(&self, level: OptLevel) -> TargetMachine {
        if level == self.opt_level() {
            return self.clone();
        }
        TargetMachine(Arc::new(Shared {
            settings: self.to_builder().opt_level(level),
            triple: self.0.triple.clone(),
            data_layout: self.0.data_layout.clone(),
            idle: Mutex::default(),
            ..*self.0
        }))
    }

    /// The back end's entry for this architecture.
    pub fn target(&self) -> Target {
        self.0.target
    }

    /// The triple, normalised.
    pub fn triple(&self) -> &Triple {
        &self.0.triple
    }

    /// The CPU, with `native` spelt out. Empty means the target's baseline.
    pub fn cpu(&self) -> &str {
        &self.0.settings.cpu
    }

    /// The feature string, after those of a `native` CPU.
    pub fn features(&self) -> &str {
        &self.0.settings.features
    }

    /// The ABI. Empty means the target's own choice.
    pub fn abi(&self) -> &str {
        &self.0.settings.abi
    }

    /// How hard the code generator works.
    pub fn opt_level(&self) -> OptLevel {
        self.0.settings.opt_level
    }

    /// The relocation model, which reads `Pic` where that is the default.
    pub fn reloc_model(&self) -> RelocModel {
        self.0.settings.reloc_model
    }

    /// The code model.
    pub fn code_model(&self) -> CodeModel {
        self.0.settings.code_model
    }

    /// Whether assembly has LLVM's comments.
    pub fn verbose_asm(&self) -> bool {
        self.0.settings.verbose_asm
    }

    /// The data layout of the code that it generates.
    pub fn data_layout(&self) -> &str {
        &self.0.data_layout
    }

    /// The features that follow from its triple, CPU and feature string.
    pub fn subtarget(&self) -> Result<SubtargetInfo> {
        Ok(SubtargetInfo::new(self.triple(), self.cpu(), self.features())?)
    }

    /// The features of one function: its `target-cpu` and `target-features`, else the machine's.
    pub fn subtarget_of(&self, function: &Function) -> Result<SubtargetInfo> {
        let attribute = |key| function.attrs.function.text(key).map(ToString::to_string);
        let (cpu, features) = (attribute("target-cpu"), attribute("target-features"));
        Ok(self.subtarget()?.for_function(cpu.as_deref(), features.as_deref())?)
    }

    /// A text that changes with anything about the machine, or LLVM, that changes the code.
    pub fn fingerprint(&self) -> String {
        let llvm = Llvm::load().expect("a machine has loaded LLVM");
        format!("LLVM {} {:?} {:?}", llvm.version(), llvm.path().file_name(), self.0.settings)
    }

    /// Gives `module` this machine's triple and data layout, if what it has allows that.
    pub(crate) fn adopt(&self, module: &mut LlvmModule) -> Result<()> {
        let layout = module.data_layout()?;
        if layout != self.data_layout() {
            // SAFETY: the module is live, and its layout is only read.
            let shape =
                module.with_raw(|raw| Ok(unsafe { Shape::of(LLVMGetModuleDataLayout(raw)) }))?;
            if !layout.is_empty() && shape != self.0.shape {
                let (triple, own) = (self.triple(), self.0.shape);
                return Err(Error::Unsupported(format!(
                    "the module's data layout `{layout}` is {shape}, but `{triple}` is {own}"
                )));
            }
            module.set_text(LLVMSetDataLayout, self.data_layout())?;
        }
        let triple = module.triple()?;
        if triple != self.triple().as_str() {
            let backend = Triple::new(&*triple).backend();
            if backend.is_some() && backend != self.triple().backend() {
                module.warn(format!(
                    "compiling a module made for `{triple}` for `{}`",
                    self.triple()
                ));
            }
            module.set_triple(self.triple().as_str())?;
        }
        if !module.subtargets_checked.get() {
            guard::check_subtargets(module, self)?;
            module.subtargets_checked.set(true);
        }
        Ok(())
    }

    /// Lends `work` one of LLVM's machines.
    pub(crate) fn with_raw<T>(
        &self,
        work: impl FnOnce(LLVMTargetMachineRef) -> Result<T>,
    ) -> Result<T> {
        // Also keeps a fork from finding the list locked.
        let _busy = Busy::enter();
        let idle = || self.0.idle.lock().expect("nothing panics under this lock");
        let spare = idle().pop();
        let raw = spare.map_or_else(|| RawMachine::new(&self.0.settings, self.0.target), Ok)?;
        let survived = fatal_errors();
        let result = work(raw.0);
        if fatal_errors() == survived {
            idle().push(raw);
        } else {
            // LLVM may have stopped half-way through changing it.
            mem::forget(raw);
        }
        result
    }
}

impl fmt::Debug for TargetMachine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TargetMachine").field(&self.0.settings).finish()
    }
}

impl RawMachine {
    fn new(settings: &TargetMachineBuilder, target: Target) -> Result<RawMachine> {
        let (triple, abi) = (c_string(&settings.triple)?, c_string(&settings.abi)?);
        let (cpu, features) = (c_string(&settings.cpu)?, c_string(&settings.features)?);
        let level = match settings.opt_level {
            OptLevel::O0 => 0,
            OptLevel::O1 => 1,
            OptLevel::O2 | OptLevel::Os | OptLevel::Oz => 2,
            OptLevel::O3 => 3,
        };
        let _busy = Busy::enter();
        // SAFETY: the target is initialised, the strings are copied, and the enums hold C's values.
        let made = protect(|| unsafe {
            let options = LLVMCreateTargetMachineOptions();
            LLVMTargetMachineOptionsSetCPU(options, cpu.as_ptr());
            LLVMTargetMachineOptionsSetFeatures(options, features.as_ptr());
            LLVMTargetMachineOptionsSetABI(options, abi.as_ptr());
            LLVMTargetMachineOptionsSetCodeGenOptLevel(options, level);
            LLVMTargetMachineOptionsSetRelocMode(options, settings.reloc_model as c_int);
            LLVMTargetMachineOptionsSetCodeModel(options, settings.code_model as c_int);
            let raw = LLVMCreateTargetMachineWithOptions(target.as_raw(), triple.as_ptr(), options);
            LLVMDisposeTargetMachineOptions(options);
            if raw.is_null() {
                return Err(Error::Fatal("it has no code generator".to_owned()));
            }
            LLVMSetTargetMachineAsmVerbosity(raw, settings.verbose_asm.into());
            Ok(RawMachine(raw))
        });
        made.map_err(|error| match error {
            Error::Fatal(why) => {
                let TargetMachineBuilder { triple, code_model, .. } = settings;
                Error::Machine(match code_model {
                    CodeModel::Default => format!("cannot compile for `{triple}`: {why}"),
                    _ => format!("cannot use the code model `{code_model}` on `{triple}`: {why}"),
                })
            }
            other => other,
        })
    }
}

impl Drop for RawMachine {
    fn drop(&mut self) {
        // SAFETY: the machine is ours, and no compilation has it.
        unsafe { LLVMDisposeTargetMachine(self.0) }
    }
}

impl Shape {
    /// # Safety
    /// `layout` is live.
    unsafe fn of(layout: LLVMTargetDataRef) -> Shape {
        // SAFETY: the caller's promise.
        let (order, bytes) = unsafe { (LLVMByteOrder(layout), LLVMPointerSize(layout)) };
        Shape { little_endian: order == 1, pointer_bits: 8 * bytes }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let order = if self.little_endian { "little" } else { "big" };
        write!(f, "{order}-endian with {}-bit pointers", self.pointer_bits)
    }
}
