//! Refuses, by name, valid IR that a target cannot compile and that LLVM would not refuse cleanly.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use wyvir_target::{Arch, SubtargetInfo, Triple};

use crate::ffi::*;
use crate::machine::tables_apply;
use crate::{Error, LlvmModule, Result, TargetMachine};

/// Checks each function's `target-cpu` and `target-features`. LLVM would ignore an unknown one.
pub(crate) fn check_subtargets(module: &LlvmModule, machine: &TargetMachine) -> Result<()> {
    if !tables_apply()? {
        return Ok(());
    }
    let mut seen = FxHashSet::default();
    // SAFETY: the module is live, and nothing changes it meanwhile.
    module.with_raw(|module| unsafe {
        for function in walk::definitions(module) {
            let attribute = |key| walk::string_attribute(function, key).unwrap_or_default();
            let (cpu, features) = (attribute("target-cpu"), attribute("target-features"));
            if !(cpu.is_empty() && features.is_empty()) && seen.insert((cpu, features)) {
                // Turning off a feature that does not exist changes nothing, and is common in the
                // output of a compiler built on another release.
                let features = features.to_str_lossy();
                let wanted: Vec<_> = features.split(',').filter(|f| !f.starts_with('-')).collect();
                SubtargetInfo::new(machine.triple(), &cpu.to_str_lossy(), &wanted.join(","))
                    .map_err(|error| refusal(walk::name(function), error))?;
            }
        }
        Ok(())
    })
}

/// Checks what the code asks of the target.
pub(crate) fn check_code(module: &LlvmModule, machine: &TargetMachine) -> Result<()> {
    // SAFETY: the module is live, and nothing changes it meanwhile.
    module.with_raw(|module| unsafe {
        for function in walk::functions(module).filter(|&f| !LLVMGetFirstUse(f).is_null()) {
            let name = walk::name(function);
            if is_foreign_intrinsic(name, machine.triple()) {
                let triple = machine.triple();
                return Err(Error::Unsupported(format!(
                    "`{name}` is not an intrinsic of `{triple}`"
                )));
            }
        }
        Ok(())
    })
}

fn is_foreign_intrinsic(name: &[u8], triple: &Triple) -> bool {
    let Some((prefix, _)) = name.strip_prefix(b"llvm.").and_then(|rest| rest.split_once_str("."))
    else {
        return false;
    };
    let owns = |arch: &&Arch| arch.intrinsic_prefix().is_some_and(|own| own.as_bytes() == prefix);
    let mut owners = Arch::ALL.iter().filter(owns).peekable();
    owners.peek().is_some() && owners.all(|arch| arch.backend() != triple.backend())
}

fn refusal(function: impl std::fmt::Display, why: impl std::fmt::Display) -> Error {
    Error::Unsupported(format!("in function `{function}`: {why}"))
}
