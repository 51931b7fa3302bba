//! The parser: older spellings, files as people save them, and what it says about bad ones.

use wyvir_ir::text::parse;

const SAMPLE: &str = r#"%pair = type { i32, ptr }

@"größe" = global %pair { i32 1, ptr @f } ; a comment

define i32 @f(i32 %x) #0 {
entry:
  br label %done

done:
  ret i32 %x, !note !0
}

attributes #0 = { nounwind "key"="value" }

!0 = !{!"text", i8 1}
"#;

fn printed(text: impl AsRef<[u8]>) -> String {
    parse(text).unwrap().to_string()
}

#[track_caller]
fn assert_same(old: &str, new: &str) {
    assert_eq!(printed(old), printed(new));
}

/// Inside a function of `ptr %p` that returns nothing.
fn in_function(lines: &str) -> String {
    format!("define void @f(ptr %p) {{\n{lines}\nret void\n}}")
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    assert_same(&SAMPLE.replace('\n', "\r\n"), SAMPLE);
    assert_same(&SAMPLE.replace('\n', "\r"), SAMPLE);
    assert_same(&SAMPLE.replace("  ", "\t"), SAMPLE);
    assert_same(&format!("\u{feff}{}", SAMPLE.trim_end()), SAMPLE);
    assert_same(&SAMPLE.replace("ret ", "ret /* the\nargument */ "), SAMPLE);
}

#[test]
fn typed_pointers_become_opaque() {
    assert_same(
        &in_function("%q = getelementptr [2 x i8*]* %p, i32 0, i32 1\n%r = load i8** %q"),
        &in_function("%q = getelementptr [2 x ptr], ptr %p, i32 0, i32 1\n%r = load ptr, ptr %q"),
    );
    assert_same(
        "@a = global [1 x i8] c\"a\"\n@b = global i32* bitcast (i8* getelementptr ([1 x i8]* @a, i32 0, i32 0) to i32*)",
        "@a = global [1 x i8] c\"a\"\n@b = global ptr @a",
    );
}

#[test]
fn a_calls_pointer_type_is_the_callees_or_the_results() {
    let call = |ty: &str, declaration: &str| {
        let function = in_function(&format!("%r = call {ty} @g(i8* %p)"));
        [format!("{declaration}\n{function}"), format!("{function}\n{declaration}")]
    };
    for text in call("i32 (i8*, ...)*", "declare i32 @g(i8*, ...)") {
        assert!(printed(text).contains("call i32 (ptr, ...) @g(ptr %p)"));
    }
    for text in call("void (i8*)*", "declare void (i8*)* @g(i8*)") {
        assert!(printed(text).contains("call ptr @g(ptr %p)"));
    }
    let [declared_first, declared_last] = call("i32 (i8*, ...)*", "declare ptr @g(i8*)");
    assert!(printed(declared_first).contains("call ptr @g(ptr %p)"));
    assert!(parse(declared_last).unwrap_err().message().contains("the callee or of its result"));
}

#[test]
fn older_attributes_and_metadata_are_upgraded() {
    assert_same(
        r#"declare void @f(i8* nocapture, i32* byval) argmemonly readonly "no-frame-pointer-elim"="true""#,
        r#"declare void @f(ptr captures(none), ptr byval(i32)) memory(argmem: read) "frame-pointer"="all""#,
    );
    assert_same("!n = !{!0}\n!0 = metadata !{metadata !\"a\"}", "!n = !{!0}\n!0 = !{!\"a\"}");
    let store = in_function("store i8 0, ptr %p, !tbaa !0");
    assert_same(
        &format!("{store} !0 = !{{!\"t\"}}"),
        &format!("{store} !0 = !{{!1, !1, i64 0}} !1 = !{{!\"t\"}}"),
    );
}

#[test]
fn debug_intrinsics_become_records() {
    let nodes = "!0 = !DILocalVariable(scope: !2) !1 = !DILocation(scope: !2) !2 = distinct !DISubprogram()";
    let record = in_function("#dbg_value(!DIArgList(ptr %p, i8 1), !0, !DIExpression(), !1)");
    let call = in_function(
        "call void @llvm.dbg.value(metadata !DIArgList(ptr %p, i8 1), metadata !0, metadata !DIExpression()), !dbg !1",
    );
    for declaration in ["", "declare void @llvm.dbg.value(metadata, metadata, metadata)"] {
        assert_same(&format!("{call} {declaration} {nodes}"), &format!("{record} {nodes}"));
    }
}

#[test]
fn an_intrinsic_needs_no_declaration() {
    let text = printed(in_function("call i8 @llvm.ctpop(i8 1)\ncall i16 @llvm.ctpop(i16 1)"));
    assert!(
        text.contains("declare i8 @llvm.ctpop.i8(i8)")
            && text.contains("declare i16 @llvm.ctpop.i16(i16)")
    );
}

#[test]
fn equal_nodes_are_merged_unless_distinct() {
    assert_same(
        "!n = !{!0, !1, !4} !0 = !{!2} !1 = !{!3} !2 = !{} !3 = !{} !4 = distinct !{}",
        "!n = !{!0, !0, !2} !0 = !{!1} !1 = !{} !2 = distinct !{}",
    );
}

#[test]
fn a_blocks_address_can_be_taken_before_in_and_after_its_function() {
    let text = printed(
        "@early = global ptr blockaddress(@f, %b)
         define ptr @f() { br label %b  b: ret ptr blockaddress(@f, %b) }
         @late = global ptr blockaddress(@f, %b)",
    );
    assert_eq!(text.matches("blockaddress(@f, %b)").count(), 3);
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let cases = [
        (
            "@g = globl i8 0".into(),
            "1:6: expected `global`, `constant`, `alias` or `ifunc`, found `globl`",
        ),
        ("@g = global ptr @h".into(), "1:17: `@h` is never defined"),
        ("@g = external global %t".into(), "1:22: `%t` is never defined"),
        ("!n = !{!4000000000}".into(), "1:8: `!4000000000` is never defined"),
        ("@g = global i8 0, comdat".into(), "1:1: the comdat `$g` is never defined"),
        ("@g = global i8 0\n@g = global i8 0".into(), "2:1: `@g` is defined twice"),
        (
            "@g = global float 0.1".into(),
            "1:19: no `float` is exactly this; the nearest is 0x3FB99999A0000000",
        ),
        ("@g = global double 1".into(), "1:20: expected a number with a decimal point, found `1`"),
        ("@g = global [2 x i8] [i8 1]".into(), "1:22: `[2 x i8]` has 2 members, but this has 1"),
        ("@g = global i8 mul (i8 1, i8 2)".into(), "1:16: LLVM no longer has `mul` constants"),
        ("@g = global [1 x i8] c\"a".into(), "1:23: this string has no closing quote"),
        (
            "@é = global i8 0".into(),
            "1:1: put a name with characters outside ASCII in double quotes",
        ),
        (
            "@\"é\" =\u{a0}global i8 0".into(),
            "1:7: expected `global`, `constant`, `alias` or `ifunc`, found the character U+00A0",
        ),
        ("d\0e\0f\0".into(), "1:1: the input is UTF-16 or binary"),
        ("!0 = !DIFile(filename: \"a\")".into(), "1:6: a `!DIFile` needs the field `directory:`"),
        (in_function("%x = add i32 %p, 1"), "2:14: `%p` has the type `ptr`, not `i32`, in `@f`"),
        (in_function("%x = store i8 0, ptr %p"), "2:1: this `store` has no value to name"),
        (in_function("%0 = freeze i8 0"), "2:1: this number is taken; the next free one is `%1`"),
        (
            "define void @f() {\nret void\nfreeze i8 0\n}".into(),
            "3:1: this instruction comes after the terminator",
        ),
    ];
    for (text, expected) in cases {
        let error = parse(&text).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{text}\n{error}");
    }
}

#[test]
fn deep_nesting_is_refused_without_using_up_the_stack() {
    let deep = |head: &str, level: &str| format!("{head}{}", level.repeat(100_000));
    for text in [
        deep("@g = global ", "[1 x "),
        deep("@g = global ", "void ("),
        deep("@g = global i8 ", "add (i8 "),
        deep("@g = global ptr ", "getelementptr (i8, ptr "),
        deep("!0 = ", "!{"),
        deep("!0 = ", "!DILocation(scope: "),
    ] {
        assert_eq!(parse(text).unwrap_err().message(), "this is nested over 256 deep");
    }
}

#[test]
fn damaged_text_is_read_or_refused_at_a_place_within_it() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..3000 {
        let mut text = SAMPLE.as_bytes().to_vec();
        let (to, from) = (rng.usize(..text.len()), rng.usize(..text.len()));
        match rng.u8(..3) {
            0 => text.truncate(to),
            1 => text[to] = text[from],
            _ => text[to] = rng.u8(..),
        }
        match parse(&text) {
            Ok(module) => assert_eq!(printed(module.to_string()), module.to_string()),
            Err(error) => assert!(error.span().end <= text.len(), "{error}"),
        }
    }
}
