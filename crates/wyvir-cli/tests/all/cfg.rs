//! `wyvir cfg`.

use std::fs;

use assert_cmd::Command;

const MODULE: &str = "declare void @outside()
define void @first() { one: ret void }
define void @second() { two: unreachable }";

/// The exit status, and what was printed to either stream.
fn cfg(input: &str, args: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wyvir"));
    let output = command.args(["cfg", "-"]).args(args).write_stdin(input).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn draws_every_definition_or_those_that_are_named() {
    let shown = |args| {
        ["outside", "one:", "two:", "unreachable"].map(|it| cfg(MODULE, args).1.contains(it))
    };
    assert_eq!(shown(&[]), [false, true, true, true]);
    assert_eq!(shown(&["--function", "first"]), [false, true, false, false]);
    assert_eq!(shown(&["--function", "@second", "--names-only"]), [false, false, true, false]);
}

#[test]
fn the_ending_of_the_output_chooses_the_format() {
    let directory = tempfile::tempdir().unwrap();
    for (name, status, start) in
        [("f.svg", 0, "<svg"), ("f.dot", 0, "digraph"), ("f.png", 2, "old")]
    {
        let path = directory.path().join(name);
        fs::write(&path, "old").unwrap();
        assert_eq!(cfg(MODULE, &["-o", path.to_str().unwrap()]).0, status);
        assert!(fs::read_to_string(path).unwrap().starts_with(start));
    }
}

#[test]
fn says_why_there_is_nothing_to_draw() {
    let error = |message| (1, format!("error: <stdin>: {message}\n"));
    assert_eq!(cfg(MODULE, &["-f", "third"]), error("there is no function `@third`"));
    assert_eq!(cfg(MODULE, &["-f", "outside"]), error("`@outside` is only declared"));
    assert_eq!(cfg("", &[]), error("the module defines no function"));
}
