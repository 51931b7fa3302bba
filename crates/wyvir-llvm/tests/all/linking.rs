//! Executables, shared libraries and WebAssembly modules.

use std::fs;
use std::path::Path;
use std::process::Command;

use wyvir_llvm::{Linker, Product, RelocModel, TargetMachine};

use crate::support::*;

fn linker(machine: &TargetMachine, texts: &[&str]) -> Linker {
    Linker::new(machine)
        .objects(texts.iter().map(|text| machine.emit_object(&parse(text)).unwrap()))
}

fn status(program: &Path) -> Option<i32> {
    Command::new(program).status().unwrap().code()
}

#[test]
fn a_program_runs_its_constructors_and_finds_the_maths_library() {
    let text = "@x = global double 0.0
        @llvm.global_ctors = appending global [2 x {i32, ptr, ptr}]
            [{i32, ptr, ptr} {i32 65535, ptr @second, ptr null}, {i32, ptr, ptr} {i32 200, ptr @first, ptr null}]
        declare double @cbrt(double)
        define internal void @first() {\n store double 74089.0, ptr @x\n ret void\n}
        define internal void @second() {
          %a = load double, ptr @x\n %b = call double @cbrt(double %a)\n store double %b, ptr @x\n ret void\n}
        define i32 @main() {\n %a = load double, ptr @x\n %r = fptosi double %a to i32\n ret i32 %r\n}";
    let directory = tempfile::tempdir().unwrap();
    for model in [RelocModel::Default, RelocModel::Static] {
        let machine = TargetMachine::builder().reloc_model(model).build().unwrap();
        let program = directory.path().join("-a program; $x");
        linker(&machine, &[text]).link(Product::Executable, &program).unwrap();
        assert_eq!(status(&program), Some(42));
    }
}

#[test]
fn a_program_calls_a_shared_library() {
    let (directory, machine) = (tempfile::tempdir().unwrap(), machine(""));
    let (library, program) = (directory.path().join("libseven.so"), directory.path().join("main"));
    linker(&machine, &[SEVEN]).link(Product::SharedLibrary, &library).unwrap();
    let main =
        "declare i32 @seven()\ndefine i32 @main() {\n %r = call i32 @seven()\n ret i32 %r\n}";
    let main = linker(&machine, &[main]);
    main.clone().file(&library).link(Product::Executable, &program).unwrap();
    assert_eq!(status(&program), Some(7));

    assert_fails(main.link(Product::Executable, &program), &["undefined", "seven"]);
    assert_eq!(status(&program), Some(7));
    assert_eq!(directory.path().read_dir().unwrap().count(), 2);
}

#[test]
fn webassembly_exports_its_definitions_and_imports_the_rest() {
    let text = "declare i32 @from_host()
        define hidden i32 @helper() {\n %r = call i32 @from_host()\n ret i32 %r\n}
        define i32 @entry() {\n %r = call i32 @helper()\n ret i32 %r\n}";
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out.wasm");
    let machine = machine("wasm32");
    let assembled = machine.assemble(machine.emit_assembly(&parse(SEVEN)).unwrap()).unwrap();
    let linker = linker(&machine, &[text]).objects([assembled]).argument("--strip-all");
    linker.link(Product::SharedLibrary, &path).unwrap();
    let module = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
    // A name follows its length, and precedes its kind: 0 for a function.
    assert_has(&module, "\x05entry\0");
    assert_has(&module, "\x05seven\0");
    assert_has(&module, "\x03env\x09from_host\0");
    assert_lacks(&module, "helper");
}

#[test]
fn a_missing_linker_is_named() {
    let directory = tempfile::tempdir().unwrap();
    let link = |linker: Linker| linker.link(Product::Executable, directory.path().join("out"));
    assert_fails(link(linker(&machine(""), &[SEVEN]).program("no-such-cc")), &["no-such-cc"]);
    assert_fails(
        link(linker(&machine("sparcv9-linux-gnu"), &[SEVEN])),
        &["sparcv9", "cross compiler"],
    );
    assert_fails(link(linker(&machine(""), &[SEVEN]).file("absent.a")), &["absent.a"]);
}
