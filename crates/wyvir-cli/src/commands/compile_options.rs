//! The options, the progress bar and the report that the compiling commands share.

use std::time::{Duration, Instant};

use anstream::{eprint, eprintln};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use wyvir::llvm::{
    Compiler, OptLevel, Passes, Progress, RemarkFilter, Report, TargetMachine, TargetMachineBuilder,
};
use wyvir::target::Triple;

/// A compilation that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// How to optimise, and what to tell about it.
#[derive(clap::Args)]
#[command(next_help_heading = "Optimisation")]
pub struct CompileOptions {
    /// The level: 0, 1, 2, 3, s or z [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", overrides_with = "level")]
    level: Option<OptLevel>,
    /// Passes to run, as in "mem2reg,instcombine": after those of -O if it is given, else alone
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// Say what was inlined, vectorised and unrolled, and why not; or hear the passes that match
    #[arg(long, value_name = "REGEX", require_equals = true)]
    remarks: Option<Option<String>>,
    /// Print the time that each phase took
    #[arg(long)]
    time: bool,
    #[arg(skip = Instant::now())]
    start: Instant,
    #[arg(skip = progress_bar())]
    bar: ProgressBar,
}

impl CompileOptions {
    pub fn level(&self) -> OptLevel {
        self.level.unwrap_or_default()
    }

    pub fn passes(&self) -> Passes {
        let level = Passes::level(self.level());
        match self.passes.as_deref() {
            Some(own) if self.level.is_none() => Passes::pipeline(own),
            None | Some("") => level,
            Some(own) => Passes::pipeline(format!("{},{own}", level.as_str())),
        }
    }

    pub fn remarks(&self) -> Option<RemarkFilter> {
        Some(
            self.remarks
                .as_ref()?
                .as_ref()
                .map_or_else(RemarkFilter::default, RemarkFilter::passes),
        )
    }

    /// A compiler with these options that, on a terminal, shows its progress until
    /// [`report`](Self::report) is called.
    pub fn compiler(&self, machine: &TargetMachine) -> Compiler {
        let (bar, start) = (self.bar.downgrade(), self.start);
        let show = move |Progress { phase, done, total }| {
            let wanted = |bar: &ProgressBar| !bar.is_finished() && start.elapsed() > PATIENCE;
            if let Some(bar) = bar.upgrade().filter(wanted) {
                bar.update(|state| {
                    state.set_len(total.max(1) as u64);
                    state.set_pos(done as u64);
                });
                bar.set_message(phase.to_string());
            }
        };
        let compiler = Compiler::new(&machine.with_opt_level(self.level()));
        // Every input is verified as it is read.
        let compiler = compiler.already_verified(true);
        compiler.passes(self.passes()).remarks(self.remarks()).on_progress(show)
    }

    /// Prints a compilation's warnings, and its remarks and timings if they were asked for.
    pub fn report(&self, report: &Report) {
        self.bar.finish_and_clear();
        warn(&report.warnings);
        for remark in &report.remarks {
            eprintln!("remark: {remark}");
        }
        if self.time {
            eprint!("{}", report.timings);
            eprintln!("{:<14}{:>10.2} ms", "elapsed", self.start.elapsed().as_secs_f64() * 1e3);
        }
    }
}

pub fn warn(warnings: &[String]) {
    for warning in warnings {
        eprintln!("warning: {warning}");
    }
}

fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:14} [{bar:30}] {percent:>3}%");
    let style = style.expect("the template is well formed").progress_chars("=> ");
    ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// What to compile for.
#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub struct TargetOptions {
    /// The triple [default: the module's own]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The CPU, or `native` for this machine's [default: the target's baseline]
    #[arg(long)]
    cpu: Option<String>,
    /// Turn features on or off, as in +avx2,-fma
    #[arg(long, allow_hyphen_values = true)]
    features: Option<String>,
}

impl TargetOptions {
    pub fn any_given(&self) -> bool {
        self.target.is_some() || self.cpu.is_some() || self.features.is_some()
    }

    /// The machine's settings. Without `--target` it is for `triple`; if that is empty, the host.
    pub fn machine(&self, triple: &str) -> TargetMachineBuilder {
        let triple = self.target.as_deref().unwrap_or(triple);
        // LLVM's baseline for RISC-V has no floats, so its code cannot join a Linux C library.
        let normal = Triple::new(triple).normalize();
        let usual = self.cpu.is_none() && normal.is_riscv() && normal.is_linux();
        let features = [usual.then_some("+m,+a,+f,+d,+c"), self.features.as_deref()];
        TargetMachine::builder()
            .triple(triple)
            .cpu(self.cpu.as_deref().unwrap_or_default())
            .features(features.into_iter().flatten().collect::<Vec<_>>().join(","))
    }
}
