//! `wyvir api`. The program that it prints for `sample.ll` is kept in `sample.rs`, so that it is
//! compiled with these tests. To refresh it:
//!
//! ```text
//! wyvir api - -o sample.rs < sample.ll
//! ```

use assert_cmd::Command;
use assert_cmd::assert::Assert;

const SAMPLE: &str = include_str!("sample.ll");

#[allow(clippy::too_many_arguments, reason = "a function is passed all that it refers to")]
mod program {
    include!("sample.rs");

    #[test]
    fn builds_the_module_that_it_came_from() {
        let expected = super::wyvir(&["convert", "-"], super::SAMPLE).success();
        let expected = String::from_utf8_lossy(&expected.get_output().stdout);
        assert_eq!(build().unwrap().to_string(), expected);
        main().unwrap();
    }
}

fn wyvir(args: &[&str], input: &str) -> Assert {
    Command::new(env!("CARGO_BIN_EXE_wyvir")).args(args).write_stdin(input).assert()
}

#[test]
fn prints_the_program_that_is_compiled_here() {
    wyvir(&["api", "--lang", "rust", "-"], SAMPLE).success().stdout(include_str!("sample.rs"));
}

#[test]
fn refuses_an_invalid_module_and_an_unknown_language() {
    wyvir(&["api", "-"], "define void @f() { %x = add i32 %x, 1 ret void }").code(1).stdout("");
    wyvir(&["api", "--lang", "cobol", "-"], "").code(2);
}
