//! Files that older releases of LLVM wrote. The expected forms are what LLVM 22 makes of them.

use wyvir_ir::bitcode;

use super::parse;

fn printed(bytes: &[u8]) -> String {
    let module = bitcode::read(bytes).unwrap();
    module.verify().unwrap();
    module.to_string()
}

#[test]
fn llvm_19_to_21_are_read_and_upgraded() {
    let source = include_str!("older/sample.ll");
    // Their `read` did not reach the memory that LLVM 22 first told apart.
    let expected =
        parse(&source.replace("readwrite)", "readwrite, target_mem0: none, target_mem1: none)"));
    let expected = expected.to_string();
    assert!(expected.contains("captures(none)") && expected.contains("#dbg_value(!DIArgList("));
    assert_eq!(printed(include_bytes!("older/19.bc")), expected);
    assert_eq!(printed(include_bytes!("older/20.bc")), expected);
    assert_eq!(printed(include_bytes!("older/21.bc")), expected);
}

#[test]
fn retired_constant_expressions_become_instructions() {
    let expected = "define { i64, i64 } @scaled(<1 x i64> %unused) {
  %1 = mul i64 ptrtoint (ptr @cell to i64), 3
  %2 = add i64 %1, 1
  %3 = insertvalue { i64, i64 } poison, i64 1, 0
  %4 = insertvalue { i64, i64 } %3, i64 %2, 1
  ret { i64, i64 } %4
}";
    let text = printed(include_bytes!("older/retired-19.bc"));
    assert!(text.contains(expected), "{text}");
}

#[test]
fn what_is_too_old_says_who_wrote_it() {
    let error = bitcode::read(include_bytes!("older/typed-14.bc")).unwrap_err();
    assert!(error.is_from_other_llvm());
    assert_eq!(error.producer(), Some("LLVM14.0.6"));
    assert!(error.to_string().starts_with("this bitcode was written by LLVM14.0.6"), "{error}");
}
