//! Wyvir's verifier and intrinsics, held against LLVM's.

mod cases;
mod edits;

use wyvir_ir::intrinsic::Intrinsic;
use wyvir_ir::verify::{Severity, diagnose};
use wyvir_ir::{Module, Type, text};
use wyvir_llvm::LlvmModule;

use crate::support::parse;

fn llvm_verdict(source: impl AsRef<[u8]>) -> wyvir_llvm::Result<()> {
    LlvmModule::parse(source, "case")?.verify()
}

/// The lines of a module that say something.
fn lines(text: &str) -> Vec<&str> {
    let is_noise = |line: &str| {
        line.is_empty() || line.starts_with(';') || line.starts_with("source_filename")
    };
    text.lines().filter(|line| !is_noise(line)).collect()
}

#[test]
fn each_mistake_gets_its_message_and_llvms_verdict() {
    let mut failures = Vec::new();
    for case in cases::all() {
        let findings = |source: &str| text::parse(source).map(|module| diagnose(&module));
        let (wrong, right) = (findings(&case.wrong), findings(&case.right));
        let is_found = wrong.as_ref().is_ok_and(|all| {
            all.iter().any(|it| it.message.contains(case.message))
                && all.iter().any(|it| it.severity == Severity::Error) == case.is_error
        });
        let theirs = (llvm_verdict(&case.wrong), llvm_verdict(&case.right));
        let agrees = theirs.0.is_err() == case.is_error && theirs.1.is_ok();
        if !is_found || !right.as_ref().is_ok_and(Vec::is_empty) || !agrees {
            failures.push(format!("{}\n{wrong:?}\n{right:?}\nLLVM: {theirs:?}", case.message));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn every_intrinsic_is_declared_as_llvm_would() {
    // 840 lanes can be interleaved any number of ways up to eight.
    let samples = [Type::I32, Type::F64, Type::ptr_in(1)];
    let samples = [samples.clone(), samples.map(|ty| Type::scalable_vector(ty, 840))].concat();
    let mut module = Module::new("all");
    for intrinsic in Intrinsic::all().filter(|it| !it.name().starts_with("llvm.dbg.")) {
        let count = intrinsic.overload_count() as u32;
        let pick =
            |choice: usize, slot| samples[choice / samples.len().pow(slot) % samples.len()].clone();
        let choices = (0..samples.len().pow(count))
            .map(|it| Vec::from_iter((0..count).map(|slot| pick(it, slot))));
        let overloads: Vec<_> = choices.filter(|it| intrinsic.signature(it).is_ok()).collect();
        for overloads in [&overloads[0], &overloads[overloads.len() - 1]] {
            let func = module.declare_intrinsic(intrinsic, overloads).unwrap();
            assert_eq!(Intrinsic::lookup(module.globals[func].name()), Some(intrinsic));
            assert_eq!(intrinsic.overloads(module[func].signature()).as_ref(), Ok(overloads));
        }
    }
    module.verify().unwrap();
    // LLVM would correct a wrong name or attribute as it reads.
    let ours = module.to_string();
    let theirs = parse(&ours).to_text().unwrap();
    lines(&ours).iter().zip(lines(&theirs)).for_each(|(ours, theirs)| assert_eq!(*ours, theirs));
}

#[test]
fn old_intrinsics_are_upgraded_as_llvm_does() {
    let old = include_str!("old.ll");
    let module = text::parse(old).unwrap();
    module.verify().unwrap();
    assert_eq!(lines(&module.to_string()), lines(&parse(old).to_text().unwrap()));
}
