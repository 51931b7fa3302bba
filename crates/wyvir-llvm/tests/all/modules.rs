//! Modules inside LLVM: reading, writing, linking and passes.

use wyvir_llvm::{Error, LlvmModule, OptLevel, Passes};

use crate::support::*;

pub const BAD_PHI: &str = "define i32 @pick(i1 %flag) {
entry:
  br i1 %flag, label %other, label %join
other:
  br label %join
join:
  %result = phi i32 [ 1, %other ]
  ret i32 %result
}";
const DEBUG_FLAG: &str =
    "\n!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}";

pub const SCALE: &str = "define void @scale(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %body
body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %source = getelementptr float, ptr %from, i64 %i
  %x = load float, ptr %source
  %y = fmul float %x, 3.0
  %target = getelementptr float, ptr %to, i64 %i
  store float %y, ptr %target
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %body
exit:
  ret void
}";

fn optimized(text: &str, passes: Passes) -> String {
    let mut module = parse(text);
    module.optimize(&passes, Some(&machine("x86_64-linux-gnu"))).unwrap();
    module.to_text().unwrap()
}

#[test]
fn bitcode_reads_back_as_the_same_text() {
    let module = parse(SCALE);
    let again = LlvmModule::parse(module.to_bitcode().unwrap(), "test.ll").unwrap();
    assert_eq!(again.to_text().unwrap(), module.to_text().unwrap());
}

#[test]
fn unreadable_input_is_an_error_with_its_place() {
    assert_fails(LlvmModule::parse("\ndefine i32 @f( {", "f.ll"), &["f.ll:2:"]);
    let bitcode = parse(SCALE).to_bitcode().unwrap();
    let cut = LlvmModule::parse(&bitcode[..bitcode.len() / 8 * 4], "cut.bc");
    assert!(matches!(cut, Err(Error::Parse(_))), "{cut:?}");
}

#[test]
fn an_invalid_module_never_reaches_passes_or_the_code_generator() {
    let machine = machine("");
    assert_fails(machine.emit_assembly(&parse(BAD_PHI)), &["phi"]);
    assert_fails(parse(BAD_PHI).optimize(&OptLevel::O2.into(), None), &["phi"]);
    assert_fails(LlvmModule::parse(format!("{BAD_PHI}{DEBUG_FLAG}"), "test.ll"), &["phi"]);
    assert_has(&machine.emit_assembly(&parse(&format!("{SEVEN}{DEBUG_FLAG}"))).unwrap(), "seven");
}

#[test]
fn a_bad_data_layout_leaves_the_module_usable() {
    let mut module = parse(SEVEN);
    assert_fails(module.set_data_layout("e-q:nonsense"), &["e-q:nonsense"]);
    assert_has(&module.to_text().unwrap(), "@seven");
}

#[test]
fn linking_resolves_declarations_and_keeps_internals_apart() {
    let user = "@k = internal constant i32 1\ndeclare i32 @two()
        define i32 @sum() {\n %a = load i32, ptr @k\n %b = call i32 @two()\n %r = add i32 %a, %b\n ret i32 %r\n}";
    let library =
        "@k = internal constant i32 2\ndefine i32 @two() {\n %a = load i32, ptr @k\n ret i32 %a\n}";
    let mut module = parse(user);
    module.link(&parse(library)).unwrap();
    assert_fails(module.link(&parse(library)), &["two", "multiply defined"]);
    module.optimize(&OptLevel::O2.into(), None).unwrap();
    assert_has(&module.to_text().unwrap(), "ret i32 3");
}

#[test]
fn one_pipeline_serves_many_modules() {
    let passes = Passes::pipeline("mem2reg,instcombine");
    for n in 2..5 {
        let text = format!("define i32 @f() {{\n %r = mul i32 {n}, 10\n ret i32 %r\n}}");
        assert_has(&optimized(&text, passes.clone()), &format!("ret i32 {}", n * 10));
    }
}

#[test]
fn an_unknown_pass_is_named() {
    let mut module = parse(SEVEN);
    assert_fails(module.optimize(&Passes::pipeline("instcombine,mem3reg"), None), &["mem3reg"]);
    module.optimize(&Passes::pipeline("instcombine"), None).unwrap();
}

#[test]
fn o0_inlines_only_what_must_be() {
    let text = "define available_externally i32 @must() alwaysinline {\n ret i32 1\n}
        define i32 @may() {\n ret i32 2\n}
        define i32 @f() {\n %a = call i32 @must()\n %b = call i32 @may()\n %r = add i32 %a, %b\n ret i32 %r\n}";
    let text = optimized(text, OptLevel::O0.into());
    assert_lacks(&text, "call i32 @must");
    assert_has(&text, "call i32 @may");
}

#[test]
fn vectorising_can_be_turned_off_without_a_trace() {
    assert_has(&optimized(SCALE, OptLevel::O2.into()), "<4 x float>");
    let scalar = optimized(SCALE, Passes::level(OptLevel::O2).vectorize(false));
    for trace in ["<4 x float>", "noimplicitfloat", "wyvir"] {
        assert_lacks(&scalar, trace);
    }
}

#[test]
fn the_inline_threshold_takes_effect() {
    let text = "declare void @effect(i32)
        define void @callee(i32 %x) {\n call void @effect(i32 %x)\n call void @effect(i32 1)\n call void @effect(i32 2)\n ret void\n}
        define void @caller(i32 %x) {\n call void @callee(i32 %x)\n ret void\n}";
    let at = |threshold| optimized(text, Passes::level(OptLevel::O2).inline_threshold(threshold));
    assert_has(&at(0), "call void @callee");
    assert_lacks(&at(1000), "call void @callee");
}
