//! What the tests share.

use std::fmt::{Debug, Display};

use wyvir_llvm::{LlvmModule, TargetMachine};

/// A function that every target can compile.
pub const SEVEN: &str = "define i32 @seven() {\n  ret i32 7\n}";

pub fn parse(text: &str) -> LlvmModule {
    LlvmModule::parse(text, "test.ll").unwrap()
}

pub fn machine(triple: &str) -> TargetMachine {
    TargetMachine::builder().triple(triple).build().unwrap()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "`{part}` in:\n{text}");
}

/// Asserts a failure whose message has each of `parts`.
#[track_caller]
pub fn assert_fails(result: Result<impl Debug, impl Display>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    for part in parts {
        assert_has(&message, part);
    }
}
