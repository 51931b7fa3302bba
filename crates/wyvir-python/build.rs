//! Gathers the Rust toolchain's libLLVM, and its licence, for the wheel.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_BUNDLE_LLVM").is_none() {
        return Ok(());
    }
    let variable = |name| env::var_os(name).expect("cargo sets it");
    let sysroot = Command::new(variable("RUSTC")).args(["--print", "sysroot"]).output()?.stdout;
    let sysroot = PathBuf::from(String::from_utf8_lossy(&sysroot).trim());
    let out = Path::new(&variable("OUT_DIR")).join("_llvm");
    fs::create_dir_all(&out)?;

    let mut files = fs::read_dir(sysroot.join("lib"))?.flatten();
    let library =
        files.find(|file| file.file_name().as_encoded_bytes().starts_with(b"libLLVM.so."));
    let Some(library) = library.filter(|_| variable("HOST") == variable("TARGET")) else {
        println!(
            "cargo::warning=this toolchain has no libLLVM to bundle, so the system's will be used"
        );
        return Ok(());
    };
    fs::copy(library.path(), out.join("libLLVM.so"))?;
    for licence in ["Apache-2.0.txt", "LLVM-exception.txt"] {
        fs::copy(sysroot.join("share/doc/rust/licenses").join(licence), out.join(licence))?;
    }
    Ok(())
}
