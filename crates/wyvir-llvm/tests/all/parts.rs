//! Wyvir's own modules, compiled whole and in parts.

use std::fmt::Write;
use std::process::Command;
use std::sync::{Arc, Mutex};

use wyvir_ir::{Module, text};
use wyvir_llvm::{Compiler, Linker, OptLevel, Passes, Phase, Product, ToLlvm};

use crate::modules::{BAD_PHI, SCALE};
use crate::support::*;

const LINKS: usize = 21;

/// A module too large for one part. Its `entry` calls a chain of internal functions, each of which adds
/// one to an internal counter, and returns the counter.
fn chain(entry: &str) -> Module {
    let mut source = "@count = internal global i32 0\n@noise = internal global i32 0\n".to_owned();
    for link in 0..LINKS {
        writeln!(source, "define internal void @link{link}() noinline {{").unwrap();
        source += &"store volatile i32 0, ptr @noise\n".repeat(400);
        source += "atomicrmw add ptr @count, i32 1 monotonic\n";
        if link > 0 {
            writeln!(source, "call void @link{}()", link - 1).unwrap();
        }
        source += "ret void\n}\n";
    }
    let last = LINKS - 1;
    writeln!(source, "@keep.{entry} = global [2 x ptr] [ptr @link7, ptr @link14]").unwrap();
    writeln!(source, "define i32 @{entry}() {{\ncall void @link{last}()").unwrap();
    text::parse(source + "%r = load i32, ptr @count\nret i32 %r\n}").unwrap()
}

#[test]
fn the_parts_of_modules_with_the_same_internals_link_and_run() {
    let main = "declare i32 @a()\ndeclare i32 @b()\ndefine i32 @main() {
        %a = call i32 @a()\n%b = call i32 @b()\n%r = add i32 %a, %b\nret i32 %r\n}";
    let machine = machine("");
    let compiler = Compiler::new(&machine);
    let mut compiled = compiler.compile_all(&[&text::parse(main).unwrap(), &chain("a")]).unwrap();
    compiled.merge(compiler.compile(&chain("b")).unwrap());
    assert!(compiled.objects.len() >= 5, "{} parts", compiled.objects.len());

    let directory = tempfile::tempdir().unwrap();
    let program = directory.path().join("program");
    Linker::new(&machine).objects(compiled.objects).link(Product::Executable, &program).unwrap();
    assert_eq!(Command::new(program).status().unwrap().code(), Some(2 * LINKS as i32));
}

#[test]
fn the_code_depends_on_neither_threads_nor_processes() {
    let (compiler, module) = (Compiler::new(&machine("")), chain("a"));
    let objects = |compiler: Compiler| compiler.compile(&module).unwrap().objects;
    let serial = objects(compiler.clone().jobs(1));
    assert!(serial == objects(compiler.clone().jobs(5)));
    assert!(serial == objects(compiler.jobs(5).isolated(true)));
}

#[test]
fn a_pipeline_of_ones_own_sees_the_whole_module() {
    let compiler = Compiler::new(&machine("")).passes(Passes::pipeline("globalopt"));
    assert_eq!(compiler.compile(&chain("a")).unwrap().objects.len(), 1);
}

#[test]
fn progress_reaches_its_total_and_each_phase_is_timed() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let compiler =
        Compiler::new(&machine("")).on_progress(move |step| log.lock().unwrap().push(step));
    let timings = compiler.jobs(1).compile(&chain("a")).unwrap().report.timings;
    assert_eq!(timings.iter().map(|(phase, _)| phase).collect::<Vec<_>>(), Phase::ALL[..5]);
    let seen = seen.lock().unwrap();
    assert!(seen.is_sorted_by_key(|step| step.done));
    let last = seen.last().unwrap();
    assert!(last.total > 0 && last.done == last.total, "{last:?}");
}

#[test]
fn an_invalid_module_does_not_cross() {
    let (module, machine) = (text::parse(BAD_PHI).unwrap(), machine(""));
    assert_fails(module.to_llvm(), &["phi"]);
    assert_fails(machine.emit_object(&module), &["phi"]);
    assert_fails(Compiler::new(&machine).compile(&module), &["phi"]);
}

#[test]
fn a_module_crosses_and_comes_back_optimised() {
    let mut inside = text::parse(SCALE).unwrap().to_llvm().unwrap();
    inside.optimize(&OptLevel::O2.into(), Some(&machine("x86_64-linux-gnu"))).unwrap();
    let back = inside.to_module().unwrap().to_string();
    assert_has(&back, "<4 x float>");
    assert_has(&back, "ptr noalias readonly captures(none) %from");
}
