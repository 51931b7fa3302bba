//! Mistakes, each of which is an error that names its cause and leaves the engine working.

use wyvir_llvm::jit::JitError;
use wyvir_llvm::{Compiler, RelocModel, TargetMachine};

use super::*;
use crate::support::{assert_fails, machine};

#[track_caller]
fn assert_refused(text: &str, causes: &[&str]) {
    let (text, [lazy, _]) = (returning("mark", 1) + text, lazy_engines());
    for engine in [engine(), lazy, Engine::builder().isolated(true).build().unwrap()] {
        assert_fails(engine.compile(parse(&text)), causes);
        let mut own = module(&text);
        own.name = "test.ll".into();
        assert_fails(engine.compile(own), causes);
        assert_eq!(current(&engine, "mark"), None);
        assert_eq!(get(&compile(&engine, &returning("f", 7)), "f"), 7);
    }
}

#[test]
fn an_unresolved_symbol_names_its_user() {
    assert_refused(&calling("user", "nobody"), &["`nobody`", "`user`", "test.ll"]);
    let table = "@nothing = external global i8\n@table = constant ptr @nothing";
    assert_refused(table, &["`nothing`", "`table`"]);
}

#[test]
fn every_unresolved_symbol_is_listed_and_can_be_supplied() {
    extern "C" fn supplied() -> i64 {
        1
    }
    let engine = engine();
    let text: String = (0..12).map(|n| calling(&format!("f{n}"), &format!("missing{n}"))).collect();
    let error = engine.compile(parse(&text)).unwrap_err();
    assert!(error.to_string().ends_with("and 2 more"), "{error}");
    let JitError::Unresolved(all) = error else { panic!("{error}") };
    all.iter().for_each(|missing| engine.define(&missing.symbol, supplied as _));
    assert_eq!(get(&compile(&engine, &text), "f11"), 2);
}

#[test]
fn an_invalid_module() {
    let text = "define i32 @f(i1 %c) {
        entry:
          br i1 %c, label %other, label %join
        other:
          br label %join
        join:
          %r = phi i32 [1, %other]
          ret i32 %r
        }";
    assert_refused(text, &["phi"]);
}

#[test]
fn a_typo_in_inline_assembly() {
    let text = "define void @f() {\n call void asm sideeffect \"nopp\", \"\"()\n ret void\n}";
    assert_refused(text, &["nopp"]);
}

#[test]
fn an_intrinsic_of_another_target() {
    let text = "define i32 @f() {\n %r = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n ret i32 %r\n}";
    assert_refused(text, &["llvm.nvvm.read.ptx.sreg.tid.x"]);
}

#[test]
fn a_function_for_an_unknown_cpu_or_another_targets_convention() {
    assert_refused(r#"define void @f() "target-cpu"="skylaek" { ret void }"#, &["skylaek"]);
    assert_refused("define amdgpu_kernel void @f() { ret void }", &["`f`", "convention"]);
}

#[test]
fn a_module_for_another_architecture() {
    let module = parse("target triple = \"riscv64-unknown-linux-gnu\"");
    assert_fails(engine().compile(module), &["riscv64", "cannot run on this machine"]);
}

#[test]
fn a_machine_whose_code_cannot_run_here() {
    let build = |machine| Engine::builder().compiler(Compiler::new(&machine)).build();
    assert_fails(build(machine("riscv64-linux-gnu")), &["riscv64", "cannot run on this machine"]);
    let windows = format!("{}-pc-windows-msvc", std::env::consts::ARCH);
    assert_fails(build(machine(&windows)), &["windows"]);
    let fixed = TargetMachine::builder().reloc_model(RelocModel::Static).build().unwrap();
    assert_fails(build(fixed), &["static", "pic"]);

    let host = TargetMachine::host().unwrap();
    let with = |feature| build(TargetMachine::builder().features(feature).build().unwrap());
    if host.triple().is_x86() {
        // No CPU has both.
        assert!(matches!(with("+xop,+avx512f"), Err(JitError::MissingFeature(_))));
        assert!(with("+pku,+lwp,+sgx").is_ok());
    }
    assert_eq!(get(&compile(&build(machine("")).unwrap(), &returning("f", 7)), "f"), 7);
}

#[test]
fn a_library_that_is_not_there() {
    // SAFETY: nothing is opened.
    assert_fails(unsafe { engine().load_library("libnowhere.so") }, &["libnowhere.so"]);
}

#[test]
fn more_memory_than_there_is() {
    let text = "@huge = global [1152921504606846976 x i8] zeroinitializer";
    assert_refused(text, &["1152921504606846976 bytes"]);
}
