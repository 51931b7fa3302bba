//! Records where the building toolchain lives, so that its libLLVM is found without a search.

use std::env;
use std::process::Command;

fn main() {
    let rustc = env::var_os("RUSTC").expect("cargo sets RUSTC");
    let output = Command::new(rustc).args(["--print", "sysroot"]).output().expect("rustc runs");
    let sysroot = String::from_utf8_lossy(&output.stdout);
    println!("cargo::rustc-env=WYVIR_BUILD_SYSROOT={}", sysroot.trim());
    println!(
        "cargo::rustc-env=WYVIR_HOST_TRIPLE={}",
        env::var("TARGET").expect("cargo sets TARGET")
    );
    println!("cargo::rerun-if-changed=build.rs");

    // The platforms on which the JIT can load code.
    let target = |part| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    let platform = ["ARCH", "POINTER_WIDTH", "ENDIAN", "OS", "ENV"].map(target).join(" ");
    println!("cargo::rustc-check-cfg=cfg(jit)");
    if matches!(&*platform, "x86_64 64 little linux gnu" | "aarch64 64 little linux gnu") {
        println!("cargo::rustc-cfg=jit");
    }
}
