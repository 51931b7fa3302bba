//! `wyvir opt`, `build`, `link` and `info`.

use std::fs;

use assert_cmd::Command;
use tempfile::TempDir;

const MAIN: &str = "@k = internal global i32 2
declare i32 @forty()
define i32 @main() {
  %k = load volatile i32, ptr @k
  %forty = call i32 @forty()
  %sum = add i32 %forty, %k
  ret i32 %sum
}";
const FORTY: &str = "@k = internal global i32 20
define internal i32 @twice(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %product = mul i32 %y, 2
  ret i32 %product
}
define i32 @forty() {
  %k = load i32, ptr @k
  %result = call i32 @twice(i32 %k)
  ret i32 %result
}";

/// A directory that holds `main.ll` and `forty.ll`, in which commands run.
struct Project(TempDir);

impl Project {
    fn new() -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        project.write("main.ll", MAIN);
        project.write("forty.ll", FORTY);
        project
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// Standard output and standard error, of a call that must end with `status`.
    #[track_caller]
    fn wyvir(&self, status: i32, line: &str) -> (String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wyvir"));
        let ran = command.current_dir(&self.0).args(line.split(' ')).assert().code(status);
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        (text(&ran.get_output().stdout), text(&ran.get_output().stderr))
    }

    #[track_caller]
    fn assert_builds_42(&self, inputs: &str) {
        self.wyvir(0, &format!("build {inputs} -o program"));
        let mut program = Command::new(self.0.path().join("program"));
        program.env("LD_LIBRARY_PATH", self.0.path()).assert().code(42);
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[test]
fn info_names_the_library() {
    let llvm = wyvir::llvm::Llvm::load().unwrap();
    let (out, _) = Project::new().wyvir(0, "info");
    assert_has(&out, &llvm.path().display().to_string());
    assert_has(&out, &llvm.host_cpu().unwrap());
}

#[test]
fn opt_runs_a_level_or_a_pipeline() {
    let project = Project::new();
    assert_has(&project.wyvir(0, "opt forty.ll").0, "ret i32 40");
    assert_has(&project.wyvir(0, "opt -O0 forty.ll").0, "alloca");
    assert_has(&project.wyvir(0, "opt --passes mem2reg forty.ll").0, "mul i32 %x, 2");
    assert_has(&project.wyvir(0, "opt -O1 --passes strip forty.ll").0, "ret i32 40");
    assert_has(&project.wyvir(1, "opt --passes mem3reg forty.ll").1, "mem3reg");
    assert_has(&project.wyvir(2, "opt -O7 forty.ll").1, "7");
}

#[test]
fn remarks_and_timings_go_to_standard_error() {
    let project = Project::new();
    for command in ["opt forty.ll", "build forty.ll -o forty.o", "build forty.ll -o forty.so"] {
        let (_, said) = project.wyvir(0, &format!("{command} --remarks --time"));
        for part in ["remark: @forty", "'twice' inlined into 'forty'", "optimise ", "elapsed "] {
            assert_has(&said, part);
        }
        assert_eq!(project.wyvir(0, command).1, "");
    }
}

#[test]
fn link_merges_modules() {
    let project = Project::new();
    project.wyvir(0, "link main.ll forty.ll -o both.bc");
    assert!(project.read("both.bc").starts_with(b"BC"));
    project.assert_builds_42("both.bc");
    let (_, said) = project.wyvir(1, "link both.bc forty.ll");
    assert_has(&said, "forty.ll");
    assert_has(&said, "'forty'");
}

#[test]
fn build_makes_each_kind_of_file_and_takes_it_back() {
    let project = Project::new();
    project.assert_builds_42("main.ll forty.ll");
    project.assert_builds_42("-O0 --reloc-model static main.ll forty.ll");
    for made in ["forty.s", "forty.o", "libforty.so"] {
        project.wyvir(0, &format!("build forty.ll -o {made}"));
        project.assert_builds_42(&format!("main.ll {made}"));
    }
    project.assert_builds_42("main.ll -L . -lforty");
    project.wyvir(0, "build main.ll forty.ll -o both.o");
    project.assert_builds_42("both.o");
}

#[test]
fn build_compiles_for_other_targets() {
    let project = Project::new();
    assert_has(&project.wyvir(0, "build forty.ll --target aarch64 -o -").0, "mov\tw0, #40");
    assert_has(&project.wyvir(0, "build forty.ll --target riscv64-linux-gnu -o -").0, "_d2p2");
    project.write("arm.ll", &format!("target triple = \"armv7-linux-gnueabi\"\n{FORTY}"));
    assert_has(&project.wyvir(0, "build arm.ll -o -").0, "mov\tr0, #40");
    project.wyvir(0, "build forty.ll -o forty.wasm");
    assert!(project.read("forty.wasm").starts_with(b"\0asm"));
}

#[test]
fn a_failed_build_names_the_cause_and_leaves_the_output() {
    let project = Project::new();
    project.write("typo.ll", "module asm \"nopp\"");
    project.write("typo.s", "\nnopp");
    for (arguments, output, cause) in [
        ("absent.ll", "out.o", "absent.ll"),
        ("typo.ll", "out.o", "nopp"),
        ("main.ll typo.s", "out", "typo.s: line 2"),
        ("main.ll", "out", "forty"),
        ("main.ll --cpu skylaek", "out.s", "skylaek"),
        ("main.ll --target x68_64", "out.s", "x68_64"),
        ("main.ll --target sparcv9-linux-gnu", "out", "cross compiler"),
        ("main.ll --target aarch64", "out.wasm", "aarch64"),
        ("main.ll --passes trigger-crash-module", "out.o", "LLVM crashed"),
        ("same", "same", "both an input and the output"),
    ] {
        project.write(output, "before");
        assert_has(&project.wyvir(1, &format!("build {arguments} -o {output}")).1, cause);
        assert_eq!(project.read(output), b"before");
    }
}
