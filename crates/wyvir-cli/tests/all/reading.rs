//! `wyvir check` and `convert`, which must work with no LLVM.

use std::fs;

use assert_cmd::Command;
use tempfile::TempDir;

const GOOD: &str = "source_filename = \"one.c\"

define i32 @one() {
entry:
  ret i32 1
}
";

const TWO_ERRORS: &str = "define i32 @f(i1 %c) {
entry:
  br i1 %c, label %then, label %done
then:
  %x = add i32 1, 2
  br label %done
done:
  %y = zext i32 %x to i64
  ret i64 %y
}";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

/// The exit status, standard output and standard error.
fn wyvir(folder: &TempDir, line: &str, input: &[u8]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wyvir"));
    command.current_dir(folder).env("WYVIR_LIBLLVM", "none").args(line.split(' '));
    let output = command.write_stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn text_goes_to_bitcode_and_back() {
    let folder = folder(&[("één.ll", GOOD)]);
    assert_eq!(wyvir(&folder, "convert één.ll -o one.bc", b""), (0, "".into(), "".into()));
    let bitcode = fs::read(folder.path().join("one.bc")).unwrap();
    assert!(bitcode.starts_with(b"BC\xc0\xde"));
    assert_eq!(wyvir(&folder, "convert -", &bitcode).1, format!("; ModuleID = '<stdin>'\n{GOOD}"));
}

#[test]
fn check_reports_every_error_of_every_file() {
    let folder =
        folder(&[("good.ll", GOOD), ("bad.ll", TWO_ERRORS), ("typo.ll", "\n@g = globl i8 0")]);
    assert_eq!(wyvir(&folder, "check good.ll", b""), (0, "".into(), "".into()));
    let (status, _, errors) = wyvir(&folder, "check bad.ll absent.ll typo.ll good.ll", b"");
    assert_eq!(status, 1);
    for expected in [
        "bad.ll:8:3\n",
        "8 |   %y = zext i32 %x to i64\n  |   ^^^^^^^^^^^^^^^^^^^^^^^ in block `%done` of `@f`",
        "bad.ll:5:3\n",
        "bad.ll:9:3\n",
        "absent.ll: No such file",
        "typo.ll:2:6\n",
    ] {
        assert!(errors.contains(expected), "{expected} is not in:\n{errors}");
    }
    assert!(!errors.contains('\x1b'), "only a terminal gets colour");
}

#[test]
fn places_are_right_however_the_file_was_saved() {
    let folder = folder(&[]);
    let long = format!("@s = global [9000 x i8] c\"{}\", algn 1", "a".repeat(9000));
    for (text, place) in [
        (format!("\u{feff}{}", TWO_ERRORS.replace('\n', "\r\n")).into_bytes(), "<stdin>:9:3\n"),
        ("\u{feff}@\"é\" = globl i8 0".into(), "<stdin>:1:8\n"),
        (b"; caf\xe9\n\t\xff".to_vec(), "<stdin>:2:2\n"),
        (long.into_bytes(), "<stdin>:1:9030\n"),
        (b"define void @f() {".to_vec(), "<stdin>:1:19\n"),
    ] {
        let (status, _, errors) = wyvir(&folder, "check -", &text);
        assert!(status == 1 && errors.contains(place) && errors.len() < 1000, "{errors}");
    }
}

#[test]
fn a_failed_conversion_leaves_the_output_as_it_was() {
    let folder = folder(&[("bad.ll", TWO_ERRORS), ("out.ll", "precious")]);
    assert_eq!(wyvir(&folder, "convert bad.ll -o out.ll", b"").0, 1);
    assert_eq!(fs::read_to_string(folder.path().join("out.ll")).unwrap(), "precious");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_wrong_call_exits_with_2() {
    assert_eq!(wyvir(&folder(&[]), "convert --frobnicate", b"").0, 2);
}
