//! Running one side of a comparison.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// What a run must print, and where its time comes from.
#[derive(Clone, Copy)]
pub enum Output {
    /// Exactly this. The time is from start to exit.
    Is(&'static str),
    /// The seconds that the part of interest took.
    Seconds,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    /// The peak resident memory of the largest process.
    pub megabytes: f64,
}

impl Sample {
    pub fn median(samples: &[Self]) -> Self {
        let median = |field: fn(&Self) -> f64| {
            let mut values: Vec<f64> = samples.iter().map(field).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        Self { seconds: median(|it| it.seconds), megabytes: median(|it| it.megabytes) }
    }
}

/// Runs a line of shell in `folder`.
pub fn measure(
    line: &str,
    output: Output,
    folder: &Path,
    env: &[(&str, OsString)],
) -> Result<Sample> {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).current_dir(folder).envs(env.iter().cloned()).stdout(Stdio::piped());
    let start = Instant::now();
    let mut child = shell.spawn()?;
    let printed = io::read_to_string(child.stdout.take().expect("it was piped"))?;
    let usage = child.wait4()?;
    let elapsed = start.elapsed().as_secs_f64();
    ensure!(usage.status.success(), "`{line}` failed: {}", usage.status);
    let printed = printed.trim();
    let seconds = match output {
        Output::Is(expected) => (printed == expected).then_some(elapsed),
        Output::Seconds => printed.parse().ok(),
    };
    let seconds = seconds.with_context(|| format!("`{line}` printed {printed:?}"))?;
    Ok(Sample { seconds, megabytes: usage.rusage.maxrss as f64 / 1e6 })
}
