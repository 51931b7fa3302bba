//! The CPUs and features that functions ask for.

use bstr::{BStr, ByteSlice};
use rustc_hash::FxHashSet;
use wyvir_target::{SubtargetInfo, Triple};

use super::in_function;
use crate::ffi::*;
use crate::machine::tables_apply;
use crate::{LlvmModule, Result, TargetMachine};

/// Checks each function's `target-cpu` and `target-features`. LLVM would ignore an unknown one.
pub(crate) fn check_subtargets(module: &LlvmModule, machine: &TargetMachine) -> Result<()> {
    let mut seen = FxHashSet::default();
    // SAFETY: the module is live, and nothing changes it meanwhile.
    module.with_raw(|module| unsafe {
        for function in walk::definitions(module) {
            let attribute = |key| walk::string_attribute(function, key).unwrap_or_default();
            let (cpu, features) = (attribute("target-cpu"), attribute("target-features"));
            if !(cpu.is_empty() && features.is_empty()) && seen.insert((cpu, features)) {
                check_subtarget(machine.triple(), cpu, features)
                    .map_err(|error| in_function(walk::name(function), error))?;
            }
        }
        Ok(())
    })
}

pub(crate) fn check_subtarget(triple: &Triple, cpu: &BStr, features: &BStr) -> Result<()> {
    // Turning off a feature that does not exist changes nothing, and is common in the output of a
    // compiler built on another release.
    let features = features.to_str_lossy();
    let wanted: Vec<_> = features.split(',').filter(|f| !f.starts_with('-')).collect();
    if tables_apply()? {
        SubtargetInfo::new(triple, &cpu.to_str_lossy(), &wanted.join(","))?;
    }
    Ok(())
}
