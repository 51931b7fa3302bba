//! The one pipeline from a module to machine code, for files and for the JIT alike.
//!
//! Verify, check against the target and partition; then for each part, on all cores: hand it to
//! LLVM, optimise it and generate its code.

mod parallel;
mod plan;
mod report;

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

pub use report::{Compilation, Phase, Progress, Report, Timings};
use wyvir_ir::BString;

use crate::module::LocalNames;
use crate::process::isolate;
use crate::remarks::read_printed;
use crate::{FileType, LlvmModule, Passes, RemarkFilter, Result, TargetMachine};

/// Optimises modules and generates their code. It is cheap to clone, and threads can share it.
///
/// ```
/// use wyvir_llvm::{Compiler, FileType, LlvmModule, TargetMachine};
///
/// let compiler = Compiler::new(&TargetMachine::builder().triple("wasm32").build()?);
/// let module = LlvmModule::parse("define i32 @f() {\n %r = mul i32 6, 7\n ret i32 %r\n}", "f")?;
/// let compiled = compiler.emit_llvm(module, FileType::Assembly)?;
/// assert!(String::from_utf8_lossy(&compiled.objects[0]).contains("i32.const\t42"));
/// # Ok::<(), wyvir_llvm::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Compiler {
    machine: TargetMachine,
    passes: Passes,
    exports: Option<Vec<BString>>,
    jobs: usize,
    already_verified: bool,
    isolated: bool,
    remarks: Option<RemarkFilter>,
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    prepare: fn(&mut LlvmModule) -> Result<()>,
}

/// A piece of a program that becomes one object file.
pub(crate) struct Unit<'a> {
    size: usize,
    bitcode: Box<dyn Fn() -> Result<Vec<u8>> + Sync + 'a>,
}

impl<'a> Unit<'a> {
    /// `size` estimates the work, relative to the other units'. `bitcode` is called once, by the
    /// thread that compiles the unit.
    pub(crate) fn new(size: usize, bitcode: impl Fn() -> Result<Vec<u8>> + Sync + 'a) -> Unit<'a> {
        Unit { size: size.max(1), bitcode: Box::new(bitcode) }
    }
}

impl Compiler {
    /// A compiler for `machine`, which runs the passes of the machine's level on all cores.
    pub fn new(machine: &TargetMachine) -> Compiler {
        Compiler {
            machine: machine.clone(),
            passes: Passes::level(machine.opt_level()),
            exports: None,
            jobs: 0,
            already_verified: false,
            isolated: false,
            remarks: None,
            progress: None,
            prepare: |_| Ok(()),
        }
    }

    /// The passes to run before code generation.
    pub fn passes(self, passes: impl Into<Passes>) -> Compiler {
        Compiler { passes: passes.into(), ..self }
    }

    /// Promises that nothing outside a module uses any name of it but these, such as `main`. What they
    /// do not reach may then be left out, and the rest treated as internal.
    pub fn exports(self, names: impl IntoIterator<Item: Into<BString>>) -> Compiler {
        Compiler { exports: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// The most threads to use, or 0 for one a core. The code does not depend on it.
    pub fn jobs(self, jobs: usize) -> Compiler {
        Compiler { jobs, ..self }
    }

    /// Saves verifying a module again, for a caller that has just done so. If it is invalid after all,
    /// partitioning may panic; LLVM's verifier still guards LLVM.
    ///
    /// A module with debug info is verified all the same, to leave that out if it is broken.
    pub fn already_verified(self, already_verified: bool) -> Compiler {
        Compiler { already_verified, ..self }
    }

    /// Whether LLVM runs in child processes, so that even a crash is only an
    /// [error](crate::Error::Crashed). It costs a `fork` for each part.
    pub fn isolated(self, isolated: bool) -> Compiler {
        Compiler { isolated, ..self }
    }

    /// Collects the optimiser's remarks, for which LLVM runs in child processes.
    pub fn remarks(self, filter: impl Into<Option<RemarkFilter>>) -> Compiler {
        Compiler { remarks: filter.into(), ..self }
    }

    /// Calls `report` as the work goes on, from whichever thread has something to tell.
    pub fn on_progress(self, report: impl Fn(Progress) + Send + Sync + 'static) -> Compiler {
        Compiler { progress: Some(Arc::new(report)), ..self }
    }

    /// Has `prepare` adjust each part once it is verified, before the passes. It must stay valid.
    pub(crate) fn prepare(self, prepare: fn(&mut LlvmModule) -> Result<()>) -> Compiler {
        Compiler { prepare, ..self }
    }

    /// How many threads may compile in the background. None do if that would fork the process.
    pub(crate) fn spare_threads(&self) -> usize {
        static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        match self.jobs {
            _ if self.isolated || self.remarks.is_some() => 0,
            0 => CORES.get_or_init(cores) - 1,
            jobs => jobs - 1,
        }
    }

    /// The machine that it compiles for.
    pub fn machine(&self) -> &TargetMachine {
        &self.machine
    }

    /// A text that changes with anything but the module that changes the code, for a cache's keys.
    pub fn fingerprint(&self) -> String {
        let version = env!("CARGO_PKG_VERSION");
        format!(
            "Wyvir {version} {} {:?} {:?}",
            self.machine.fingerprint(),
            self.passes,
            self.exports
        )
    }

    /// Compiles each unit to an object, the largest first. The objects are in the units' order.
    pub(crate) fn compile_parts(&self, units: &[Unit<'_>]) -> Result<Compilation> {
        let mut order: Vec<_> = (0..units.len()).collect();
        order.sort_by_key(|&index| Reverse(units[index].size));
        let meter = Meter::new(self, units.iter().map(|unit| unit.size).sum());
        let parts = parallel::run(&order, self.jobs, |index| {
            let Unit { size, bitcode } = &units[index];
            let load = || LlvmModule::from_bitcode(&bitcode()?, "", self.local_names());
            self.compile_one(load, FileType::Object, &meter, *size)
        })?;
        Ok(parts.into_iter().fold(Compilation::default(), |mut all, part| {
            all.merge(part);
            all
        }))
    }

    /// Compiles a module that is already in LLVM to one object.
    pub fn compile_llvm(&self, module: LlvmModule) -> Result<Compilation> {
        self.emit_llvm(module, FileType::Object)
    }

    /// Compiles a module that is already in LLVM to one file.
    pub fn emit_llvm(&self, module: LlvmModule, kind: FileType) -> Result<Compilation> {
        self.compile_one(|| Ok(module), kind, &Meter::new(self, 1), 1)
    }

    /// Remarks name blocks.
    fn local_names(&self) -> LocalNames {
        if self.remarks.is_some() { LocalNames::Keep } else { LocalNames::Drop }
    }

    fn compile_one(
        &self,
        load: impl FnOnce() -> Result<LlvmModule>,
        kind: FileType,
        meter: &Meter<'_>,
        size: usize,
    ) -> Result<Compilation> {
        meter.advance(Phase::HandOver, 0);
        let compiled = if self.isolated || self.remarks.is_some() {
            meter.advance(Phase::Optimize, size);
            let (fields, printed) =
                isolate::run(|| Ok(pack(self.run_llvm(load, kind, |_| {})?)))?;
            unpack(fields, &printed)
        } else {
            let advance =
                |phase| meter.advance(phase, if phase == Phase::Generate { size } else { 0 });
            self.run_llvm(load, kind, advance)?
        };
        meter.advance(Phase::Generate, size);
        Ok(compiled)
    }

    fn run_llvm(
        &self,
        load: impl FnOnce() -> Result<LlvmModule>,
        kind: FileType,
        starting: impl Fn(Phase),
    ) -> Result<Compilation> {
        let (machine, mut timings) = (&self.machine, Timings::default());
        let mut module = timings.measure(Phase::HandOver, || -> Result<_> {
            let mut module = load()?;
            machine.admit(&mut module)?;
            (self.prepare)(&mut module)?;
            Ok(module)
        })?;
        starting(Phase::Optimize);
        timings.measure(Phase::Optimize, || match &self.remarks {
            Some(filter) => module.optimize_aloud(&self.passes, Some(machine), filter),
            None => module.run_passes(&self.passes, Some(machine)),
        })?;
        starting(Phase::Generate);
        let code = timings.measure(Phase::Generate, || machine.generate(&mut module, kind))?;
        let report = Report { timings, remarks: Vec::new(), warnings: module.take_warnings() };
        Ok(Compilation { objects: vec![code], report })
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Compiler");
        fields.field("machine", &self.machine).field("passes", &self.passes).finish_non_exhaustive()
    }
}

/// Counts the work of one compilation, in which each unit's size counts twice: once optimised, and
/// once generated.
struct Meter<'a> {
    compiler: &'a Compiler,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Meter<'a> {
    fn new(compiler: &'a Compiler, size: usize) -> Meter<'a> {
        Meter { compiler, done: AtomicUsize::new(0), total: 2 * size }
    }

    fn advance(&self, phase: Phase, work: usize) {
        if let Some(report) = &self.compiler.progress {
            report(Progress {
                phase,
                done: self.done.fetch_add(work, Relaxed) + work,
                total: self.total,
            });
        }
    }
}

/// One unit's compilation, as a child sends it: the code, the timings, then the warnings.
fn pack(Compilation { objects: mut fields, report }: Compilation) -> isolate::Fields {
    let nanoseconds = Phase::ALL.map(|phase| report.timings.get(phase).as_nanos() as u64);
    fields.push(nanoseconds.map(u64::to_ne_bytes).concat());
    fields.extend(report.warnings.into_iter().map(String::into_bytes));
    fields
}

fn unpack(mut fields: isolate::Fields, printed: &str) -> Compilation {
    let (remarks, warnings) = read_printed(printed);
    let mut report = Report { remarks, warnings, ..Report::default() };
    let rest = fields.split_off(1);
    for (phase, time) in Phase::ALL.into_iter().zip(rest[0].as_chunks().0) {
        report.timings.add(phase, Duration::from_nanos(u64::from_ne_bytes(*time)));
    }
    report.warnings.extend(rest[1..].iter().map(|text| String::from_utf8_lossy(text).into_owned()));
    Compilation { objects: fields, report }
}
