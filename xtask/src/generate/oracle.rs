//! A C++ program that answers questions on LLVM's behalf, built against each libLLVM at hand.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// `oracle.cpp`, linked to one libLLVM.
pub struct Oracle {
    program: PathBuf,
}

impl Oracle {
    /// Builds two oracles in `directory`: on the Rust toolchain's libLLVM, and on Debian's.
    /// Each of those has back ends that the other lacks.
    pub fn build(directory: &Path) -> Result<[Self; 2]> {
        let config = |option| output(Command::new("llvm-config-22").arg(option));
        let object = directory.join("oracle.o");
        crate::run(
            Command::new("c++")
                .args(config("--cxxflags")?.split_whitespace())
                // The toolchain's libLLVM has no run-time type information, and its data must not be copied.
                .args(["-fno-rtti", "-fPIC", "-c", "-o"])
                .arg(&object)
                .arg(crate::root().join("xtask/src/generate/oracle.cpp")),
        )?;
        let link = |name: &str, library: &Path| -> Result<Self> {
            let program = directory.join(name);
            let search = library.parent().context("libLLVM is in no directory")?;
            let mut command = Command::new("c++");
            command.arg(&object).arg(library).arg("-o").arg(&program);
            crate::run(command.args(["-ldl", "-Xlinker", "-rpath", "-Xlinker"]).arg(search))?;
            Ok(Self { program })
        };
        Ok([
            link("toolchain", &toolchain_library()?)?,
            link("debian", Path::new(config("--libfiles")?.trim()))?,
        ])
    }

    /// Returns one answer for each question. `oracle.cpp` lists what may be asked.
    pub fn ask(&self, questions: &[String]) -> Result<Vec<String>> {
        let input = self.program.with_extension("questions");
        fs::write(&input, questions.join("\n") + "\n")?;
        let answers = output(Command::new(&self.program).stdin(File::open(&input)?))?;
        Ok(answers.lines().map(String::from).collect())
    }

    /// Asks one question.
    pub fn ask_one(&self, question: &str) -> Result<String> {
        self.ask(&[question.into()])?.pop().context("the oracle gave no answer")
    }

    /// Asks `question` about each case, after `setup`. Returns a line for each: `CASE => ANSWER`.
    pub fn record(&self, setup: &[String], question: &str, cases: &[String]) -> Result<String> {
        let questions = cases.iter().map(|case| format!("{question}\t{case}"));
        let answers = self.ask(&setup.iter().cloned().chain(questions).collect::<Vec<_>>())?;
        let pairs = cases.iter().zip(&answers[setup.len()..]);
        Ok(pairs.map(|(case, answer)| format!("{case} => {answer}\n")).collect())
    }
}

fn toolchain_library() -> Result<PathBuf> {
    let sysroot = output(Command::new("rustc").args(["--print", "sysroot"]))?;
    fs::read_dir(Path::new(sysroot.trim()).join("lib"))?
        .flatten()
        .find(|entry| entry.file_name().to_string_lossy().starts_with("libLLVM.so.22."))
        .map(|entry| entry.path())
        .context("the Rust toolchain has no libLLVM 22: use Rust 1.95")
}

/// What a command prints.
fn output(command: &mut Command) -> Result<String> {
    let result = command.stderr(Stdio::inherit()).output();
    let result = result.with_context(|| format!("cannot start {command:?}"))?;
    ensure!(result.status.success(), "{command:?} failed: {}", result.status);
    Ok(String::from_utf8(result.stdout)?)
}
