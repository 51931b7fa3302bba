//! The IR of real programs, which clang makes from sources that cargo fetches.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{cargo, root, run};

/// What a front end hands over: meant for `-O2`, but not yet optimised.
const UNOPTIMISED: &[&str] = &["-O2", "-Xclang", "-disable-llvm-passes"];

/// Writes `lua.ll`, `lua-O2-g.ll` and `sqlite.ll` into `folder`, unless the last is there.
pub fn make(folder: &Path) -> Result<()> {
    if folder.join("sqlite.ll").exists() {
        return Ok(());
    }
    let (programs, sources) = (root().join("benches/programs"), folder.join("sources"));
    run(cargo()
        .args(["vendor", "--quiet", "--respect-source-config", "--manifest-path"])
        .args([&programs.join("Cargo.toml"), &sources])
        .stdout(std::process::Stdio::null()))?;

    let lua = entries(&sources.join("lua-src"), |name| name.starts_with("lua-5.4"))?;
    let lua = lua.first().context("lua-src has no Lua 5.4")?;
    // Lua's own interpreter and compiler each have a `main`.
    let library =
        entries(lua, |name| name.ends_with(".c") && !["lua.c", "luac.c"].contains(&name))?;
    let mut lua_args =
        ["-DLUA_CORE", "-DLUA_LIB", "-Dltable_c", "-Dlvm_c"].map(PathBuf::from).to_vec();
    lua_args.extend(library.into_iter().flat_map(|file| ["-include".into(), file]));
    lua_args.push(programs.join("lua.c"));
    let sqlite_args =
        ["-I".into(), sources.join("libsqlite3-sys/sqlite3"), programs.join("sqlite.c")];

    for (output, flags, args) in [
        ("lua.ll", UNOPTIMISED, &lua_args[..]),
        ("lua-O2-g.ll", &["-O2", "-g"], &lua_args),
        ("sqlite.ll", UNOPTIMISED, &sqlite_args),
    ] {
        let mut clang = Command::new("clang-22");
        clang.args(["-S", "-emit-llvm", "-fPIC", "-w"]).args(flags).args(args);
        run(clang.arg("-o").arg(folder.join(output)))?;
    }
    Ok(())
}

fn entries(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let entry = entry?;
        paths.extend(wanted(&entry.file_name().to_string_lossy()).then(|| entry.path()));
    }
    paths.sort();
    Ok(paths)
}
