//! Typed handles and dynamically typed calls.

use super::*;
use crate::support::assert_fails;

fn identity(convention: &str, ty: &str, attribute: &str) -> Code {
    let head = format!("define {convention} {attribute} {ty} @f({ty} {attribute} %x)");
    compile(&engine(), &format!("{head} {{\n ret {ty} %x\n}}"))
}

#[test]
fn a_typed_handle_must_match_the_signature() {
    let code = identity("", "i8", "signext");
    // SAFETY: it returns its argument.
    unsafe {
        assert_eq!(code.function::<extern "C" fn(i8) -> i8>("f").unwrap().call(-3), -3);
        assert_fails(
            code.function::<extern "C" fn(u8) -> i8>("f"),
            &["i8 (i8 signext)", "zeroext"],
        );
        assert_fails(code.function::<extern "C" fn() -> i8>("f"), &["`f`", "not `i8 ()`"]);
        assert_fails(code.function::<extern "C" fn(i8) -> f32>("f"), &["float"]);
        let fast = identity("fastcc", "i8", "");
        assert_fails(fast.function::<extern "C" fn(i8) -> i8>("f"), &["convention"]);
    }
}

#[test]
fn both_kinds_of_module_give_the_same_signatures() {
    let text = "define preserve_mostcc zeroext i1 @f(i8 signext, i128, float, double, ptr, ...) { ret i1 0 }
        define void @g(ptr byval(i8), i129, half, ptr addrspace(1), i32 inreg) { ret void }
        @h = alias i8, ptr @g";
    let (engine, other) = (engine(), "void (<other>, <other>, <other>, <other>, <other>)");
    for code in [compile(&engine, text), engine.compile(parse(text)).unwrap()] {
        let [f, g, h] =
            ["f", "g", "h"].map(|name| code.symbol(name).unwrap().signature().unwrap().clone());
        assert_eq!(f.to_string(), "i1 (i8 signext, i128, float, double, ptr, ...)");
        assert_eq!((f.convention, f.result.extension), (14, wyvir_llvm::jit::Extension::Zero));
        assert_eq!([g.to_string(), h.to_string()], [other; 2]);
    }
}

#[test]
fn only_a_narrow_results_own_bits_count() {
    let text = "define i1 @odd(i32 %n) {\n %r = trunc i32 %n to i1\n ret i1 %r\n}
        define i8 @low(i32 %n) {\n %r = trunc i32 %n to i8\n ret i8 %r\n}";
    let code = compile(&Engine::new().unwrap(), text);
    // SAFETY: they only truncate.
    unsafe {
        assert!(!code.function::<extern "C" fn(i32) -> bool>("odd").unwrap().call(2));
        let low = code.function::<extern "C" fn(i32) -> u8>("low").unwrap();
        assert_eq!(u32::from(low.call(0x1234)), 0x34);
    }
}

#[test]
fn values_come_back_as_they_went() {
    let cases: [(&str, &str, Value, Value); 9] = [
        ("i1", "", true.into(), 1.into()),
        ("i8", "", 255.into(), (-1).into()),
        ("i8", "zeroext", (-1).into(), 255.into()),
        ("i24", "signext", (-70_000).into(), (-70_000).into()),
        ("i64", "", i64::MIN.into(), i64::MIN.into()),
        ("i128", "", i128::MIN.into(), i128::MIN.into()),
        ("float", "", 0.1.into(), 0.1_f32.into()),
        ("double", "", 0.1.into(), 0.1.into()),
        ("ptr", "", Value::Pointer(usize::MAX), Value::Pointer(usize::MAX)),
    ];
    for (ty, attribute, argument, result) in cases {
        for convention in ["", "tailcc"] {
            assert_eq!(
                call(&identity(convention, ty, attribute), "f", &[argument]),
                result,
                "{ty}"
            );
        }
    }
}

#[test]
fn arguments_past_the_registers_keep_their_order() {
    let params: Vec<_> = (0..12).map(|n| format!("i32 %i{n}, double %d{n}")).collect();
    let text = format!(
        "define double @f({}) {{
           %i = sitofp i32 %i10 to double
           %r = fsub double %d11, %i
           ret double %r
         }}",
        params.join(", ")
    );
    let arguments: Vec<_> = (0..12).flat_map(|n| [n.into(), (f64::from(n) * 1.5).into()]).collect();
    assert_eq!(call(&compile(&engine(), &text), "f", &arguments), Value::Float(6.5));
}

/// Formats into a buffer, through a `va_list`.
pub(super) const FORMAT: &str = "declare i32 @vsprintf(ptr, ptr, ptr)
    define i32 @format(ptr %out, ptr %pattern, ...) noinline {
      %list = alloca [4 x i64]
      call void @llvm.va_start.p0(ptr %list)
      %r = call i32 @vsprintf(ptr %out, ptr %pattern, ptr %list)
      ret i32 %r
    }";

pub(super) fn check_format(code: &Code) {
    let mut out = [0_u8; 16];
    let (pattern, word) = (c"%ld %.1f %s".as_ptr(), c"ok".as_ptr());
    let arguments = [out.as_mut_ptr().into(), pattern.into(), (-7).into(), 2.5.into(), word.into()];
    assert_eq!(call(code, "format", &arguments), Value::Int(9));
    assert_eq!(&out[..9], b"-7 2.5 ok");
}

#[test]
fn a_variadic_function_takes_further_values() {
    check_format(&compile(&engine(), FORMAT));
}

#[test]
fn values_must_suit_the_signature() {
    let refused = |ty, arguments: &[Value], cause| {
        // SAFETY: it returns its argument.
        assert_fails(unsafe { identity("", ty, "").call("f", arguments) }, &["`f`", cause]);
    };
    refused("i8", &[], "given 0 arguments");
    refused("i8", &[1.into(), 2.into()], "given 2 arguments");
    refused("i8", &[256.into()], "256 does not fit `i8`");
    refused("i8", &[(-129).into()], "-129 does not fit `i8`");
    refused("i8", &[1.0.into()], "argument 1: expected `i8`, found a float");
    refused("ptr", &[1.into()], "expected `ptr`, found an integer");
    refused("<2 x i64>", &[1.into()], "only integers, floats and pointers");
    refused("i256", &[1.into()], "only integers, floats and pointers");
}

#[test]
fn main_gets_its_arguments() {
    let text = "declare i32 @atoi(ptr)
        define i32 @main(i32 %count, ptr %vector) {
          %at = getelementptr ptr, ptr %vector, i64 1
          %text = load ptr, ptr %at
          %number = call i32 @atoi(ptr %text)
          %r = add i32 %number, %count
          ret i32 %r
        }";
    // SAFETY: each is given what it reads.
    let run = |text, arguments: &[&str]| unsafe { compile(&engine(), text).run_main(arguments) };
    assert_eq!(run(text, &["name", "40"]).unwrap(), 42);
    assert_eq!(run("define void @main() { ret void }", &["name"]).unwrap(), 0);
    assert_fails(run(text, &["name", "4\0"]), &["NUL"]);
    assert_fails(run("define float @main() { ret float 1.0 }", &[]), &["`main`", "float ()"]);
    assert_fails(run("", &[]), &["`main` is not defined"]);
}
