//! Functions that are compiled on their first call.

use std::sync::Barrier;

use wyvir_llvm::jit::Cache;
use wyvir_llvm::{Compiler, Phase, TargetMachine};

use super::*;
use crate::support::assert_fails;

/// Whether any code was generated since the last time this was asked.
fn generated(code: &Code) -> bool {
    !code.take_report().timings.get(Phase::Generate).is_zero()
}

#[test]
fn a_function_is_compiled_once_and_only_when_called() {
    for engine in lazy_engines() {
        let code = compile(&engine, &(returning("f", 1) + &returning("g", 2)));
        generated(&code);
        let address = code.symbol("f").unwrap().address();
        assert!(!generated(&code));
        assert_eq!((get(&code, "f"), generated(&code)), (1, true));
        assert_eq!((get(&code, "f"), generated(&code)), (1, false));
        drop(engine);
        assert_eq!((get(&code, "g"), generated(&code)), (2, true));
        assert_eq!(code.symbol("f").unwrap().address(), address);
    }
}

#[test]
fn a_likely_callee_is_compiled_ahead_on_a_spare_thread() {
    let text = "define i64 @callee() noinline optnone { ret i64 42 }
        define i64 @f(i1 %go) {
          br i1 %go, label %call, label %done
        call:
          %r = call i64 @callee()
          ret i64 %r
        done:
          ret i64 0
        }";
    let (sender, threads) = std::sync::mpsc::channel();
    let compiler = Compiler::new(&TargetMachine::host().unwrap()).jobs(2).on_progress(move |_| {
        let _ = sender.send(std::thread::current().id());
    });
    let code = compile(&Engine::builder().compiler(compiler).lazy(true).build().unwrap(), text);
    threads.try_iter().for_each(drop);
    assert_eq!(call(&code, "f", &[false.into()]), Value::Int(0));
    let next = || threads.recv_timeout(std::time::Duration::from_secs(60)).ok();
    assert!(std::iter::from_fn(next).any(|thread| thread != std::thread::current().id()));
    assert_eq!(call(&code, "f", &[true.into()]), Value::Int(42));
}

#[test]
fn a_function_has_one_address() {
    let text = "@table = constant [2 x ptr] [ptr @own, ptr @inner]
        define dso_local ptr @own() { ret ptr @own }
        define internal ptr @inner() noinline { ret ptr @inner }
        define ptr @outer() {
          %r = call ptr @inner()
          ret ptr %r
        }";
    for engine in lazy_engines() {
        let code = compile(&engine, text);
        // SAFETY: it is a constant.
        let table = unsafe { code.symbol("table").unwrap().read::<[usize; 2]>() }.unwrap();
        assert_eq!([call(&code, "own", &[]), call(&code, "outer", &[])], table.map(Value::Pointer));
        assert_eq!(code.symbol("own").unwrap().address() as usize, table[0]);
        assert_eq!(code.internal_symbol("inner").unwrap().address() as usize, table[1]);
        assert_eq!(code.names().count(), 3);
    }
}

#[test]
fn block_addresses_work_from_private_and_public_tables() {
    for linkage in ["private", ""] {
        let text = format!(
            "@table = {linkage} constant [2 x ptr] [ptr blockaddress(@f, %a), ptr blockaddress(@f, %b)]
             define i64 @f(i64 %n) {{
               %at = getelementptr ptr, ptr @table, i64 %n
               %target = load ptr, ptr %at
               indirectbr ptr %target, [label %a, label %b]
             a:
               ret i64 10
             b:
               ret i64 20
             }}"
        );
        for engine in lazy_engines() {
            let code = compile(&engine, &text);
            assert_eq!([1, 0].map(|n| call(&code, "f", &[n.into()])), [20, 10].map(Value::Int));
        }
    }
}

#[test]
fn variadic_and_wide_vector_arguments_survive_the_first_call() {
    let text = r#"define internal i64 @sum(<8 x i64> %a, <8 x i64> %b) noinline optnone "min-legal-vector-width"="512" {
          %both = mul <8 x i64> %a, %b
          %r = call i64 @llvm.vector.reduce.add.v8i64(<8 x i64> %both)
          ret i64 %r
        }
        define i64 @f() "min-legal-vector-width"="512" {
          %r = call i64 @sum(<8 x i64> <i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8>,
                             <8 x i64> splat (i64 3))
          ret i64 %r
        }"#;
    for engine in lazy_engines() {
        calls::check_format(&compile(&engine, calls::FORMAT));
        assert_eq!(get(&compile(&engine, text), "f"), 108);
    }
}

#[test]
fn eight_threads_make_the_first_calls_at_once() {
    let step = |n: u32| {
        format!(
            "define i64 @f{n}() noinline {{
               %r = call i64 @f{}()
               %s = add i64 %r, 1
               ret i64 %s
             }}\n",
            n - 1
        )
    };
    let text = (1..=24).map(step).collect::<String>() + &returning("f0", 0);
    let [engine, _] = lazy_engines();
    let (code, start) = (&compile(&engine, &text), &Barrier::new(8));
    std::thread::scope(|scope| {
        for n in [24, 24, 24, 24, 20, 15, 10, 5] {
            let small_stack = std::thread::Builder::new().stack_size(64 << 10);
            let work = move || {
                start.wait();
                assert_eq!(get(code, &format!("f{n}")), n);
            };
            small_stack.spawn_scoped(scope, work).unwrap();
        }
    });
}

#[test]
fn symbols_are_bound_at_loading_and_not_at_the_first_call() {
    for engine in lazy_engines() {
        let first = engine.add(module(&returning("f", 10))).unwrap();
        let user = compile(&engine, &calling("user", "f"));
        engine.add(module(&returning("f", 20))).unwrap();
        engine.remove(&first).unwrap();
        drop(first);
        assert_eq!(get(&user, "user"), 11);
        assert_fails(engine.compile(module(&calling("user", "nobody"))), &["`nobody`", "`user`"]);
    }
}

#[test]
fn modules_of_one_batch_keep_their_internal_names_apart() {
    let half = |own: &str, value: u8| {
        module(&format!(
            "@state = internal global i64 {value}
             define internal i64 @helper() noinline {{
               %r = load volatile i64, ptr @state
               ret i64 %r
             }}
             define i64 @{own}() {{
               %r = call i64 @helper()
               ret i64 %r
             }}"
        ))
    };
    for engine in lazy_engines() {
        let code =
            engine.compile_all([half("a", 1), half("b", 2), module(&calling("c", "b"))]).unwrap();
        assert_eq!(["a", "b", "c"].map(|name| get(&code, name)), [1, 2, 3]);
    }
}

#[test]
fn the_cache_keeps_each_function_by_itself() {
    let directory = tempfile::tempdir().unwrap();
    let cache = Cache::open(directory.path()).unwrap();
    let engine = Engine::builder().lazy(true).cache(cache).build().unwrap();
    let run = |g: i64| {
        let code = compile(&engine, &(returning("f", 1) + &returning("g", g)));
        generated(&code);
        ["f", "g"].map(|name| (get(&code, name), generated(&code)))
    };
    assert_eq!(run(2), [(1, true), (2, true)]);
    assert_eq!(run(2), [(1, false), (2, false)]);
    assert_eq!(run(3), [(1, false), (3, true)]);
}
