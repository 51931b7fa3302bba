//! Object files and shared libraries that the engine did not compile.

use std::process::Command;

use wyvir_llvm::jit::Object;
use wyvir_llvm::{CodeModel, RelocModel, TargetMachine};

use super::*;
use crate::support::{assert_fails, machine};

/// Uses a table, a string, a variable, a constructor and the C library, and returns 42.
const VARIED: &str = r#"@word = private constant [6 x i8] c"seven\00"
    @words = constant [1 x ptr] [ptr @word]
    @base = global i64 0
    @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]
      [{i32, ptr, ptr} {i32 65535, ptr @start, ptr null}]
    declare i64 @strlen(ptr)
    define internal void @start() {
      store i64 37, ptr @base
      ret void
    }
    define i64 @f() {
      %word = load volatile ptr, ptr @words
      %length = call i64 @strlen(ptr %word)
      %base = load i64, ptr @base
      %r = add i64 %base, %length
      ret i64 %r
    }"#;

fn object(machine: &TargetMachine, text: &str) -> Object {
    Object::new("test.o", machine.emit_object(&parse(text)).unwrap())
}

/// Has the C compiler make `name` from `source`.
fn cc(directory: &tempfile::TempDir, name: &str, flag: &str, source: &str) -> std::path::PathBuf {
    let (input, output) = (directory.path().join("input.c"), directory.path().join(name));
    std::fs::write(&input, source).unwrap();
    let mut command = Command::new("cc");
    assert!(
        command
            .args(["-O2", "-fPIC", flag, "-o"])
            .args([&output, &input])
            .status()
            .unwrap()
            .success()
    );
    output
}

#[test]
fn objects_of_each_code_model_load() {
    let models = [(RelocModel::Pic, CodeModel::Small), (RelocModel::Static, CodeModel::Large)];
    let x86_only = [(RelocModel::Pic, CodeModel::Large), (RelocModel::Pic, CodeModel::Medium)];
    let x86_only = x86_only.into_iter().filter(|_| cfg!(target_arch = "x86_64"));
    for (reloc, code) in models.into_iter().chain(x86_only) {
        let machine = TargetMachine::builder().reloc_model(reloc).code_model(code).build().unwrap();
        assert_eq!(get(&engine().load_objects(&[object(&machine, VARIED)]).unwrap(), "f"), 42);
    }
}

#[test]
fn an_object_lists_its_names() {
    let object = object(&machine(""), &calling("f", "g"));
    assert_eq!(object.exports_and_imports().unwrap(), (vec!["f"], vec!["g"]));
}

#[test]
fn the_c_compilers_objects_and_libraries_join_modules() {
    let directory = tempfile::tempdir().unwrap();
    let library = "__thread long shared = 30; long bump(void) { return ++shared; }";
    let source = "extern __thread long shared; long bump(void);
        static __thread long own = 10;
        __attribute__((constructor)) static void start(void) { own += bump() - 31; }
        long sum(void) { return own++ + shared; }";
    let engine = engine();
    // SAFETY: it has no initialisers.
    unsafe { engine.load_library(cc(&directory, "libshared.so", "-shared", library)) }.unwrap();
    let object = Object::read(cc(&directory, "sum.o", "-c", source)).unwrap();
    let objects = engine.load_objects(&[object]).unwrap();
    let code = compile(&engine, &calling("f", "sum"));
    assert_eq!([get(&code, "f"), get(&code, "f")], [42, 43]);
    assert_eq!(std::thread::spawn(move || get(&code, "f")).join().unwrap(), 41);
    // SAFETY: nothing is called.
    assert_fails(unsafe { objects.call("sum", &[]) }, &["signature is not known"]);
}

#[test]
fn what_is_not_an_object_for_this_machine_is_refused() {
    let engine = engine();
    let load = |object| engine.load_objects(&[object]);
    assert_fails(load(Object::new("f.s", ".text\nret\n")), &["f.s", "not an object file"]);
    assert_fails(load(object(&machine("riscv64-linux-gnu"), VARIED)), &["test.o", "Riscv64"]);
    let program = Object::read(std::env::current_exe().unwrap()).unwrap();
    assert_fails(load(program), &["a program, not an object file"]);
    assert_fails(Object::read("nowhere.o"), &["nowhere.o"]);

    let near = "@environ = external dso_local global ptr\ndefine ptr @f() { ret ptr @environ }";
    engine.define("environ", (1_usize << 62) as _);
    assert_fails(load(object(&machine(""), near)), &["`f` cannot reach `environ`", "-fPIC"]);
    let fixed = "@t = thread_local(localexec) global i8 0\ndefine ptr @f() { ret ptr @t }";
    assert_fails(load(object(&machine(""), fixed)), &["thread-local `t`", "global-dynamic"]);
    assert_eq!(get(&load(object(&machine(""), VARIED)).unwrap(), "f"), 42);
}

#[test]
fn a_damaged_object_never_crashes_the_loader() {
    let (engine, whole) = (engine(), object(&machine(""), VARIED));
    let mut random = fastrand::Rng::with_seed(5);
    let mut refused = 0;
    for _ in 0..20_000 {
        let mut bytes = whole.bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        refused += usize::from(engine.load_objects(&[Object::new("damaged.o", bytes)]).is_err());
    }
    assert!(refused > 2_000, "{refused}");
    assert_eq!(get(&engine.load_objects(&[whole]).unwrap(), "f"), 42);
}
