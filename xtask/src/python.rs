//! The Python package's part of `cargo xtask test`.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::{cargo, root, run};

/// A virtualenv under `target/`, in which the checkout's `python/` can be imported.
pub struct Python(PathBuf);

impl Python {
    /// Installs the test dependencies, and builds the extension in this cargo profile.
    pub fn prepare(profile: &str) -> Result<Self> {
        let target = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
        let target = root().join(target);
        let python = Self(target.join("venv/bin/python"));
        if !python.0.exists() {
            run(Command::new("python3").args(["-m", "venv"]).arg(target.join("venv")))?;
        }
        // Dependency groups need a newer pip than Python 3.11 comes with.
        python.module("pip", &["install", "--quiet", "pip>=25.1"])?;
        python.module("pip", &["install", "--quiet", "--group", "test"])?;

        run(cargo().args(["build", "--package", "wyvir-python", "--profile", profile]))?;
        let directory = if profile == "dev" { "debug" } else { profile };
        install(&target.join(directory).join(format!("{DLL_PREFIX}wyvir_native{DLL_SUFFIX}")))?;
        // As an installer does, so that importing takes the time that it takes for users.
        python.module("compileall", &["-q", "python/wyvir"])?;
        Ok(python)
    }

    /// The interpreter, to run in the root of the workspace.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.0);
        command.current_dir(root()).env("PYTHONPATH", root().join("python"));
        command
    }

    fn module(&self, name: &str, arguments: &[&str]) -> Result<()> {
        run(self.command().args(["-m", name]).args(arguments))
    }
}

/// Puts the extension into the package. The old one is removed first, since it may be running.
fn install(library: &Path) -> Result<()> {
    let extension = root().join("python/wyvir/_native.abi3.so");
    _ = fs::remove_file(&extension);
    fs::copy(library, &extension).with_context(|| format!("cannot copy {}", library.display()))?;
    Ok(())
}

/// Checks the style, the types and the stubs, and runs the tests, llvmlite's among them.
pub fn test() -> Result<()> {
    let python = Python::prepare("dev")?;
    python.module("ruff", &["check", "python", "benches/python"])?;
    python.module("ruff", &["format", "--check", "python", "benches/python"])?;
    python.module("mypy", &[])?;
    python.module("mypy.stubtest", &["--mypy-config-file=pyproject.toml", "wyvir._native"])?;
    python.module("pytest", &["--quiet"])
}
