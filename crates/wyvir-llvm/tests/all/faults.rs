//! Valid IR that cannot be compiled: each kind is an error that names the cause, and the machine
//! works afterwards.

use wyvir_llvm::{Compiler, Error, LlvmModule, Passes};

use crate::support::*;

const X86: &str = "x86_64-linux-gnu";

#[track_caller]
fn assert_refused(triple: &str, text: &str, causes: &[&str]) {
    let machine = machine(triple);
    assert_fails(machine.emit_object(&parse(text)), causes);
    assert_has(&machine.emit_assembly(&parse(SEVEN)).unwrap(), "seven");
}

/// A function `@f` with this body.
fn function(body: &str) -> String {
    format!("define void @f(ptr %p, i32 %i, double %d, <2 x i64> %v) {{\n{body}\nret void\n}}")
}

#[test]
fn inline_assembly_with_a_typo() {
    assert_refused(X86, &function(r#"call void asm sideeffect "nopp", ""()"#), &["nopp"]);
    assert_refused(X86, &function(r#"call void asm sideeffect "$3", "r"(i32 %i)"#), &["$3"]);
    let good = function(r#"call void asm sideeffect "pause", ""()"#);
    assert_has(&machine(X86).emit_assembly(&parse(&good)).unwrap(), "pause");
}

#[test]
fn inline_assembly_with_impossible_constraints() {
    assert_refused(X86, &function(r#"call i32 asm sideeffect "", "=m"()"#), &["=*m"]);
    assert_refused(X86, &function(r#"call void asm sideeffect "", "{nope}"(i32 %i)"#), &["nope"]);
    let tie = |to| {
        function(&format!(
            r#"call {{i32, double}} asm sideeffect "", "=*m,=r,=x,{to},~{{memory}}"(ptr elementtype(i32) %p, double %d)"#
        ))
    };
    assert_refused(X86, &tie(1), &["`double`", "`i32`"]);
    machine(X86).emit_object(&parse(&tie(2))).unwrap();
}

#[test]
fn an_intrinsic_of_another_target() {
    let text = function("call i32 @llvm.nvvm.read.ptx.sreg.tid.x()");
    assert_refused(X86, &text, &["`f`", "llvm.nvvm.read.ptx.sreg.tid.x", "x86_64"]);
    let text = function("call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0)");
    assert_refused("wasm32", &text, &["llvm.experimental.stackmap"]);
}

#[test]
fn an_intrinsic_that_the_cpu_lacks() {
    let text = function(
        "%r = call i32 @llvm.x86.sse41.ptestz(<2 x i64> %v, <2 x i64> %v)\nstore i32 %r, ptr %p",
    );
    assert_refused(X86, &text, &["llvm.x86.sse41.ptestz", "feature"]);
    let capable = machine(X86).to_builder().features("+sse4.1").build().unwrap();
    assert_has(&capable.emit_assembly(&parse(&text)).unwrap(), "ptest");
}

#[test]
fn an_intrinsic_that_is_unknown_or_not_yet_lowered() {
    let text = format!("declare void @llvm.nope()\n{}", function("call void @llvm.nope()"));
    assert_refused(X86, &text, &["llvm.nope"]);
    let count = function("call void @llvm.instrprof.increment(ptr @name, i64 0, i32 1, i32 0)");
    let text = format!("@name = private constant [1 x i8] c\"f\"\n{count}");
    assert_refused(X86, &text, &["llvm.instrprof.increment"]);
    let lowering = Compiler::new(&machine(X86)).passes(Passes::pipeline("instrprof"));
    lowering.compile_llvm(parse(&text)).unwrap();
    let text = function("call token @llvm.call.preallocated.setup(i32 1)");
    assert_refused(X86, &text, &["llvm.call.preallocated.setup"]);
}

#[test]
fn a_calling_convention_of_another_target() {
    assert_refused(X86, "define ptx_kernel void @f() {\nret void\n}", &["calling convention"]);
    assert_refused(X86, &function("call anyregcc void %p()"), &["anyregcc"]);
    assert_refused("aarch64", &function("call x86_stdcallcc void %p()"), &["calling convention"]);
}

#[test]
fn a_function_for_an_unknown_cpu() {
    let text = |attribute| format!("define void @f() {attribute} {{\nret void\n}}");
    assert_refused(X86, &text(r#""target-cpu"="skylaek""#), &["`f`", "skylaek"]);
    assert_refused(X86, &text(r#""target-features"="+avx22""#), &["`f`", "avx22"]);
}

#[test]
fn a_type_that_no_register_holds() {
    let copy = |ty| function(&format!("%x = load {ty}, ptr %p\nstore volatile {ty} %x, ptr %p"));
    assert_refused(X86, &copy("<vscale x 4 x float>"), &["<vscale x 4 x float>"]);
    assert_refused(X86, &copy("[70000 x i8]"), &["[70000 x i8]", "llvm.memcpy"]);
    assert_refused(X86, "define void @f(target(\"odd\") %x) {\nret void\n}", &["odd"]);
    assert_refused(X86, &function("va_arg ptr %p, {i32, i32}"), &["va_arg"]);
}

#[test]
fn exception_handling_of_the_wrong_style() {
    let text = |personality, pad| {
        format!(
            "declare i32 @{personality}(...)
             define void @f(ptr %p) personality ptr @{personality} {{
               invoke void %p() to label %done unwind label %pad
             done:\n ret void\n pad:\n {pad}\n unreachable\n}}"
        )
    };
    let (windows, funclet) = ("x86_64-pc-windows-msvc", "cleanuppad within none []");
    assert_refused(
        windows,
        &text("__CxxFrameHandler3", "landingpad {ptr, i32} cleanup"),
        &["landingpad"],
    );
    assert_refused("aarch64-linux-gnu", &text("__gxx_personality_v0", funclet), &["cleanuppad"]);
    assert_refused(X86, &text("__gxx_personality_v0", "landingpad i8 cleanup"), &["`i8`"]);
    assert_refused(X86, &text("__CxxFrameHandler3", funclet), &["__CxxFrameHandler3"]);
    machine(windows).emit_object(&parse(&text("__CxxFrameHandler3", funclet))).unwrap();
}

#[test]
fn what_an_object_format_lacks() {
    let flag = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"cfguard\", i32 1}";
    assert_refused(X86, &format!("{SEVEN}\n{flag}"), &["cfguard"]);
    assert_refused("wasm32", "@slot = common global i32 0", &["slot", "common"]);
    assert_fails(machine("powerpc-apple-darwin").emit_object(&parse(SEVEN)), &["macho"]);
}

#[test]
fn a_definition_with_the_debug_info_of_a_declaration() {
    let text = "define void @f() !dbg !1 {\nret void\n}
        !llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}
        !1 = distinct !DISubprogram(isDefinition: false)";
    assert_refused(X86, text, &["DISubprogram"]);
}

#[test]
fn a_fatal_error_costs_only_its_module() {
    let mut module = parse("define void @f() gc \"nope\" {\nret void\n}");
    let compiler = Compiler::new(&machine(X86));
    for _ in 0..20 {
        let failure = compiler.compile_llvm(module.try_clone().unwrap());
        assert!(matches!(&failure, Err(Error::Fatal(why)) if why.contains("nope")), "{failure:?}");
        compiler.compile_llvm(parse(SEVEN)).unwrap();
    }
    let failure = module.optimize(&Passes::pipeline("rewrite-statepoints-for-gc"), None);
    assert!(matches!(failure, Err(Error::Fatal(_))), "{failure:?}");
    assert!(matches!(module.to_text(), Err(Error::Abandoned)));
    assert!(LlvmModule::parse(SEVEN, "seven.ll").is_ok());
}

#[test]
fn broken_debug_info_never_reaches_llvm() {
    use wyvir_llvm::ToLlvm;

    // LLVM's verifier reads this tuple as if it were an expression.
    let module = wyvir_ir::text::parse(
        r#"@g = global i32 7, !dbg !3
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!2}
        !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, globals: !{!3})
        !1 = !DIFile(filename: "a.c", directory: "")
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = !DIGlobalVariableExpression(var: !4, expr: !{i32 1})
        !4 = distinct !DIGlobalVariable(name: "g", type: !DIBasicType(name: "int"))"#,
    )
    .unwrap();
    let ours = [
        "ignoring invalid debug info: `expr:` of `!DIGlobalVariableExpression` must be an expression",
    ];
    assert_eq!(module.to_llvm().unwrap().take_warnings(), ours);
    let compiler = Compiler::new(&machine(X86));
    for compiler in [compiler.clone(), compiler.already_verified(true)] {
        assert_eq!(compiler.compile(&module).unwrap().report.warnings, ours);
    }
}
