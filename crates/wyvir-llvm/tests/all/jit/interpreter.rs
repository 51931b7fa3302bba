//! LLVM's interpreter agrees with compiled code, or refuses.

use wyvir_llvm::jit::Interpreter;

use super::*;
use crate::support::assert_fails;

const PROGRAM: &str = r#"@table = global {i16, [2 x double]} {i16 -3, [2 x double] [double 1.5, double 2.5]}
    @start = global i32 0
    @pattern = private constant [3 x i8] c"%d\00"
    @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]
      [{i32, ptr, ptr} {i32 65535, ptr @construct, ptr null}]
    declare i32 @sscanf(ptr, ptr, ...)
    define void @construct() {
      store i32 1, ptr @start
      ret void
    }
    define i64 @factorial(i8 %n) {
    entry:
      %start = load i32, ptr @start
      %one = sext i32 %start to i64
      br label %loop
    loop:
      %i = phi i8 [%n, %entry], [%next, %loop]
      %product = phi i64 [%one, %entry], [%more, %loop]
      %wide = zext i8 %i to i64
      %more = mul i64 %product, %wide
      %next = sub i8 %i, 1
      %again = icmp ne i8 %next, 0
      br i1 %again, label %loop, label %done
    done:
      ret i64 %more
    }
    define float @scale(float %x) {
      %copy = alloca double
      call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr getelementptr (i8, ptr @table, i64 16), i64 8, i1 false)
      %factor = load double, ptr %copy
      %narrow = fptrunc double %factor to float
      %r = fmul float %x, %narrow
      ret float %r
    }
    define i32 @lanes(i32 %x) {
      %vector = insertelement <2 x i32> <i32 1, i32 2>, i32 %x, i32 0
      %square = mul <2 x i32> %vector, %vector
      %lane = extractelement <2 x i32> %square, i32 0
      %pair = insertvalue {i32, i8} poison, i32 %lane, 0
      %field = extractvalue {i32, i8} %pair, 0
      %r = call i32 @llvm.ctpop.i32(i32 %field)
      ret i32 %r
    }
    define ptr @next(ptr %at) {
      %r = getelementptr i32, ptr %at, i32 -1
      ret ptr %r
    }
    define i32 @main(i32 %count, ptr %vector) {
      %at = getelementptr ptr, ptr %vector, i64 1
      %text = load ptr, ptr %at
      %number = alloca i32
      call i32 (ptr, ptr, ...) @sscanf(ptr %text, ptr @pattern, ptr %number)
      %r = load i32, ptr %number
      ret i32 %r
    }"#;

#[test]
fn it_agrees_with_compiled_code() {
    let mut interpreter = Interpreter::new(&parse(PROGRAM)).unwrap();
    let code = compile(&engine(), PROGRAM);
    let calls: [(&str, Value, Value); 4] = [
        ("factorial", 20.into(), 2_432_902_008_176_640_000_i64.into()),
        ("scale", 3.0.into(), 7.5.into()),
        ("lanes", (-7).into(), 3.into()),
        ("next", Value::Pointer(64), Value::Pointer(60)),
    ];
    // SAFETY: the functions touch only the module's variables, and `main` its argument.
    unsafe {
        for (name, argument, result) in calls {
            assert_eq!(interpreter.call(name, &[argument]).unwrap(), result);
            assert_eq!(call(&code, name, &[argument]), result);
        }
        assert_eq!(interpreter.run_main(&["name", "42"]).unwrap(), 42);
        assert_fails(interpreter.call("factorial", &[300.into()]), &["300 does not fit `i8`"]);
        assert_fails(interpreter.call("sscanf", &[]), &["`sscanf` is not defined"]);
    }
}

#[test]
fn what_it_cannot_run_is_refused_by_name() {
    let cases = [
        ("call i32 @puts(ptr %p)", "`puts`"),
        ("store ptr @puts, ptr %p", "`puts`"),
        ("call i32 @llvm.smax.i32(i32 1, i32 2)", "`llvm.smax.i32`"),
        ("freeze i32 1", "`freeze`"),
        ("atomicrmw add ptr %p, i32 1 seq_cst", "`atomicrmw`"),
        ("call void asm \"nop\", \"\"()", "inline assembly"),
        ("load half, ptr %p", "`half`"),
        ("load {i8, i32}, ptr %p", "load or store of `{ i8, i32 }`"),
        ("store <8 x i1> zeroinitializer, ptr %p", "`<8 x i1>`"),
        ("insertvalue [2 x i8] poison, i8 1, 0", "`[2 x i8]`"),
        ("extractvalue {i8} {i8 1}, 0", "constant struct"),
        ("getelementptr i8, ptr %p, i8 -1", "index of type `i8`"),
    ];
    for (instruction, construct) in cases {
        let text = format!(
            "declare i32 @puts(ptr)\ndefine void @f(ptr %p) {{\n{instruction}\nret void\n}}"
        );
        assert_fails(Interpreter::new(&parse(&text)), &[construct, "in `f`"]);
    }
    let refused = |text, parts| assert_fails(Interpreter::new(&parse(text)), parts);
    let counts = "declare i32 @printf(ptr, ...)
        define i32 @f(ptr %p) { %r = call i32 (ptr, ...) @printf(ptr %p)  ret i32 %r }";
    refused(counts, &["the result of `printf`"]);
    refused("@t = thread_local global i8 1", &["thread-local", "`t`"]);
    refused("@nobody = external global i8", &["external variable", "`nobody`"]);
    refused("define void @f(ptr byval(i8) %p) { ret void }", &["`byval`"]);
}

#[test]
fn reaching_unreachable_is_an_error() {
    let mut interpreter = Interpreter::new(&parse("define void @f() { unreachable }")).unwrap();
    // SAFETY: the interpreter stops there.
    assert_fails(unsafe { interpreter.call("f", &[]) }, &["unreachable"]);
}
