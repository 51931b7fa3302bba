//! `wyvir targets` and `wyvir disasm`.

use assert_cmd::Command;
use wyvir::llvm::{LlvmModule, TargetMachine};

fn wyvir(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wyvir"));
    command.args(args);
    command
}

fn stdout(command: &mut Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

fn stderr(command: &mut Command, status: i32) -> String {
    String::from_utf8(command.assert().code(status).stdout("").get_output().stderr.clone()).unwrap()
}

fn has_line(text: &str, start: &[&str]) -> bool {
    text.lines().any(|line| line.split_whitespace().collect::<Vec<_>>().starts_with(start))
}

#[test]
fn targets_are_listed() {
    let list = stdout(&mut wyvir(&["targets"]));
    assert!(has_line(&list, &["x86-64", "yes", "yes"]), "{list}");
    assert!(has_line(&list, &["nvptx64", "no", "no"]), "{list}");
}

#[test]
fn a_triple_is_described_without_llvm() {
    let mut command =
        wyvir(&["targets", "x86_64-w64-mingw32", "--cpu=haswell", "--features", "-fma"]);
    let text = stdout(command.env("WYVIR_LIBLLVM", "missing"));
    let layout = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";
    let lines: [&[&str]; 6] = [
        &["triple", "x86_64-w64-windows-gnu"],
        &["object", "format", "coff"],
        &["data", "layout", layout],
        &["znver4"],
        &["+", "avx2"],
        &["fma"],
    ];
    for line in lines {
        assert!(has_line(&text, line), "{line:?} in {text}");
    }
    assert!(has_line(&stdout(&mut wyvir(&["targets", "spir64"])), &["pointer", "width", "64"]));
    assert!(stderr(&mut wyvir(&["targets", "arch64-linux"]), 1).contains("`aarch64`"));
}

#[test]
fn bare_bytes_are_disassembled() {
    let wasm = || wyvir(&["disasm", "--target", "wasm32", "--address", "0x100"]);
    let expected =
        "     100: 41 2a                    i32.const 42\n     102: 0b                       end\n";
    for hex in ["41 2a 0b", "412A0b", "[0x41,0x2a,0x0b]"] {
        assert_eq!(stdout(wasm().args(["--hex", hex])), expected);
    }
    assert_eq!(stdout(wasm().args(["--raw", "-"]).write_stdin([0x41, 0x2a, 0x0b])), expected);
    assert!(stderr(wasm().args(["--hex", "41 2g"]), 1).contains("`2g`"));
    assert!(stderr(wasm().args(["--hex", "412"]), 1).contains("`412`"));

    let mut x86 = wyvir(&["disasm", "--target=x86_64", "--intel", "--hex-immediates"]);
    assert!(stdout(x86.args(["--hex", "83 c0 2a"])).ends_with(" add eax, 0x2a\n"));
}

#[test]
fn a_file_tells_its_own_target() {
    let machine = TargetMachine::builder().triple("aarch64-apple-darwin").build().unwrap();
    let module = LlvmModule::parse("define i32 @answer() { ret i32 42 }", "test").unwrap();
    let mut command = wyvir(&["disasm", "-"]);
    let listing = stdout(command.write_stdin(machine.emit_object(&module).unwrap()));
    assert!(listing.contains("\n_answer:\n       0: 40 05 80 52              mov w0, #42\n"));
}

#[test]
fn a_failed_disassembly_leaves_the_output_alone() {
    let directory = tempfile::tempdir().unwrap();
    let (input, output) = (directory.path().join("notes.txt"), directory.path().join("out.s"));
    std::fs::write(&input, "this is no object file").unwrap();
    std::fs::write(&output, "before").unwrap();
    let error = stderr(wyvir(&["disasm"]).arg(&input).arg("-o").arg(&output), 1);
    assert!(error.contains("notes.txt: not a readable ELF"), "{error}");
    assert_eq!(std::fs::read_to_string(&output).unwrap(), "before");

    stdout(wyvir(&["disasm", "--target=wasm32", "--hex=0b", "-o"]).arg(&output));
    assert!(std::fs::read_to_string(&output).unwrap().ends_with(" end\n"));
}

#[test]
fn disasm_needs_exactly_one_input() {
    stderr(&mut wyvir(&["disasm"]), 2);
    stderr(&mut wyvir(&["disasm", "a.o", "--hex", "90"]), 2);
    stderr(&mut wyvir(&["disasm", "a.o", "--address", "4"]), 2);
}
