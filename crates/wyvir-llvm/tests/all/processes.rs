//! Compiling on threads, after a fork and in a child process; remarks, which need one.

use std::thread;

use wyvir_llvm::{Compiler, Error, OptLevel, Passes, Phase, Place, RemarkFilter};

use crate::modules::SCALE;
use crate::support::*;

fn compiler() -> Compiler {
    Compiler::new(&machine("x86_64-linux-gnu"))
}

#[test]
fn threads_share_a_compiler_and_get_the_same_code() {
    let compiler = compiler();
    let expected = compiler.compile_llvm(parse(SCALE)).unwrap().objects;
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                assert_eq!(compiler.compile_llvm(parse(SCALE)).unwrap().objects, expected)
            });
        }
    });
}

#[test]
fn a_child_forked_while_others_compile_can_compile() {
    let compiler = compiler();
    let compile = || compiler.compile_llvm(parse(SCALE)).map(|compiled| compiled.objects).ok();
    let expected = compile().unwrap();
    thread::scope(|scope| {
        let busy = scope.spawn(|| (0..20).all(|_| compile().is_some()));
        loop {
            // SAFETY: the child only compiles, and leaves without returning to the test harness.
            let status = unsafe {
                let (child, mut status) = (libc::fork(), -1);
                if child == 0 {
                    libc::alarm(60);
                    libc::_exit(i32::from(compile().as_ref() != Some(&expected)));
                }
                libc::waitpid(child, &mut status, 0);
                status
            };
            assert_eq!(status, 0);
            if busy.is_finished() {
                break;
            }
        }
        assert!(busy.join().unwrap());
    });
}

#[test]
fn a_child_process_gives_the_same_code_and_errors() {
    let isolated = compiler().isolated(true);
    let compiled = isolated.compile_llvm(parse(SCALE)).unwrap();
    assert_eq!(compiled.objects, compiler().compile_llvm(parse(SCALE)).unwrap().objects);
    assert!(!compiled.report.timings.get(Phase::Generate).is_zero());
    let failure = isolated.compile_llvm(parse("module asm \"nopp\""));
    assert!(matches!(&failure, Err(Error::Reported(why)) if why.contains("nopp")), "{failure:?}");
}

#[test]
fn a_crash_in_a_child_process_is_an_error() {
    // LLVM's own pass for testing crash reports.
    let crashing = compiler().passes(Passes::pipeline("trigger-crash-module")).isolated(true);
    let failure = crashing.compile_llvm(parse(SEVEN));
    assert!(matches!(failure, Err(Error::Crashed(_))), "{failure:?}");
    compiler().compile_llvm(parse(SEVEN)).unwrap();
}

#[test]
fn remarks_say_why_a_loop_was_not_vectorised() {
    let compiler = compiler().remarks(RemarkFilter::default());
    let remarks = |text: &str| compiler.compile_llvm(parse(text)).unwrap().report.remarks;
    let body = Place::Block { function: "scale".into(), block: "body".into() };
    assert!(
        remarks(SCALE).iter().any(|r| r.message.starts_with("vectorized loop") && r.place == body)
    );

    let calling = SCALE.replace("fmul float %x, 3.0", "call float @g(float %x)");
    let why = remarks(&format!("{calling}\ndeclare float @g(float)"));
    let reason = "call instruction cannot be vectorized";
    assert!(why.iter().any(|r| r.message.contains(reason) && r.place == body), "{why:?}");
}

#[test]
fn remarks_change_neither_the_module_nor_later_compilations() {
    let (passes, machine) = (Passes::level(OptLevel::O2), machine("x86_64-linux-gnu"));
    let (mut plain, mut remarked) = (parse(SCALE), parse(SCALE));
    let filter = RemarkFilter::passes("loop-vectorize");
    assert!(!remarked.optimize_with_remarks(&passes, Some(&machine), &filter).unwrap().is_empty());
    plain.optimize(&passes, Some(&machine)).unwrap();
    assert_eq!(machine.emit_assembly(&remarked).unwrap(), machine.emit_assembly(&plain).unwrap());
    assert_lacks(&remarked.to_text().unwrap(), "!DI");
    assert!(compiler().compile_llvm(parse(SCALE)).unwrap().report.remarks.is_empty());
    assert_fails(plain.optimize_with_remarks(&passes, None, &RemarkFilter::passes("(")), &["("]);
}
