//! Older spellings of a target's data layout.
//!
//! LLVM matches on the text, not on its meaning, and so must this to print what `llvm-dis` prints.

use wyvir_target::{Arch, Backend, Os, Triple};

const MIXED_POINTERS: &str = "-p270:32:32-p271:32:32-p272:64:64";
const ALIGNED_I128: &str = "-i128:128";

/// Adds to a layout string what newer releases of LLVM have added to `triple`'s, as LLVM does when
/// it reads bitcode. A current layout comes back as it is.
///
/// ```
/// use wyvir_ir::layout::upgrade;
///
/// let old = "e-m:e-p:64:64-i64:64-i128:128-n64-S128";
/// assert_eq!(upgrade(old, &"riscv64".into()), "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128");
/// ```
pub fn upgrade(layout: &str, triple: &Triple) -> String {
    let mut text = layout.to_owned();
    let wide = triple.pointer_width() == Some(64);
    match triple.backend() {
        _ if matches!(triple.arch(), Arch::Spir | Arch::Spir64 | Arch::SpirV32 | Arch::SpirV64) => {
            add_missing(&mut text, "G", "G1");
        }
        Some(Backend::AmdGpu) => upgrade_amdgpu(&mut text, wide),
        Some(Backend::AArch64) => {
            if !text.is_empty() && !text.contains("-Fn32") {
                text += "-Fn32";
            }
            add_mixed_pointers(&mut text);
        }
        Some(Backend::LoongArch | Backend::RiscV) if wide => {
            text = text.replacen("-n64-", "-n32:64-", 1);
        }
        Some(Backend::Mips) if wide && !text.contains("m:m") => align_i128_after_i64(&mut text),
        Some(Backend::Sparc | Backend::WebAssembly) => align_i128_after_i64(&mut text),
        Some(Backend::PowerPc) => {
            if wide {
                align_i128_after_i64(&mut text);
            }
            if triple.os() == Os::Aix && !text.is_empty() && !text.contains("f64:32:64") {
                text.insert_str(text.find("-S128").unwrap_or(text.len()), "-f64:32:64");
            }
        }
        Some(Backend::X86) => {
            add_mixed_pointers(&mut text);
            if triple.os() != Os::ElfIamcu {
                align_i128_after_integers(&mut text);
            }
            if triple.is_windows_msvc() && !wide {
                text = text.replacen("-f80:32-", "-f80:128-", 1);
            }
        }
        _ => {}
    }
    text
}

fn upgrade_amdgpu(text: &mut String, gcn: bool) {
    let rest_of_list = [("ni:7", ":8:9"), ("ni:7:8", ":9")];
    let rest_of_list = rest_of_list.iter().find(|(old, _)| text.ends_with(old));
    add_missing(text, "G", "G1");
    if gcn {
        add_missing(text, "ni", "ni:7:8:9");
        text.extend(rest_of_list.map(|&(_, rest)| rest));
        add_missing(text, "p7", "p7:160:256:256:32");
        add_missing(text, "p8", "p8:128:128:128:48");
        *text = text.replacen("-p8:128:128-", "-p8:128:128:128:48-", 1);
        add_missing(text, "p9", "p9:192:256:256:32");
    }
    if !text.contains("m:e") {
        text.insert_str(0, "m:e-");
    }
}

/// Appends `part` unless some part starts with `key`.
fn add_missing(text: &mut String, key: &str, part: &str) {
    if !text.split('-').any(|present| present.starts_with(key)) {
        text.extend([if text.is_empty() { "" } else { "-" }, part]);
    }
}

/// They follow the byte order, the mangling and a 32-bit default pointer, if more comes after.
fn add_mixed_pointers(text: &mut String) {
    if let [b'e' | b'E', b'-', b'm', b':', b'a'..=b'z', b'-', ..] = text.as_bytes()
        && !text.contains(MIXED_POINTERS)
    {
        let pointer = if text[5..].starts_with("-p:32:32-") { "-p:32:32" } else { "" };
        text.insert_str(5 + pointer.len(), MIXED_POINTERS);
    }
}

fn align_i128_after_i64(text: &mut String) {
    if !text.contains(ALIGNED_I128) {
        *text = text.replacen("-i64:64", "-i64:64-i128:128", 1);
    }
}

/// Only where the mangling, pointers and integers all come before the other parts.
fn align_i128_after_integers(text: &mut String) {
    let is_early = |part: &&str| part.starts_with(['m', 'p', 'i']);
    let mut parts = text.split('-').peekable();
    if parts.next() != Some("e") || text.contains(ALIGNED_I128) {
        return;
    }
    let mut end = 1;
    while let Some(part) = parts.next_if(is_early) {
        end += 1 + part.len();
    }
    if parts.all(|part| !part.is_empty() && !is_early(&part)) {
        text.insert_str(end, ALIGNED_I128);
    }
}
