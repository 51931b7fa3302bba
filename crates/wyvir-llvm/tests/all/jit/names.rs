//! Which definition a name leads to, and how long code lives.

use super::*;
use crate::support::{assert_fails, machine};

#[test]
fn a_redefinition_serves_later_code_only() {
    let engine = engine();
    let first = engine.add(parse(&returning("f", 10))).unwrap();
    let early = compile(&engine, &calling("early", "f"));
    let second = engine.add(parse(&returning("f", 20))).unwrap();
    let late = compile(&engine, &calling("late", "f"));
    assert_eq!([get(&early, "early"), get(&late, "late"), get(&first, "f")], [11, 21, 10]);
    assert_eq!(current(&engine, "f"), Some(20));

    engine.remove(&second).unwrap();
    assert_eq!(current(&engine, "f"), Some(10));
    engine.remove(&first).unwrap();
    assert_eq!(current(&engine, "f"), None);
    drop((first, second, engine));
    assert_eq!([get(&early, "early"), get(&late, "late")], [11, 21]);
}

#[test]
fn added_code_stays_and_compiled_code_goes_with_its_handles() {
    let engine = engine();
    engine.add(parse(&returning("kept", 1))).unwrap();
    let symbol = compile(&engine, &returning("passing", 2)).symbol("passing").unwrap();
    assert_eq!([current(&engine, "kept"), current(&engine, "passing")], [Some(1), Some(2)]);
    drop(symbol);
    assert_eq!(current(&engine, "passing"), None);
}

#[test]
fn a_function_outlives_its_engine() {
    let code = compile(&engine(), &returning("f", 7));
    // SAFETY: it returns a constant.
    let f = unsafe { code.function::<extern "C" fn() -> i64>("f") }.unwrap();
    drop(code);
    let _reuses_any_freed_memory = compile(&engine(), &returning("f", 8));
    assert_eq!(f.call(), 7);
}

#[test]
fn one_module_serves_two_engines() {
    let module = parse(&returning("f", 7));
    let [first, second, ..] = engines();
    let code = second.compile(&module).unwrap();
    drop(first.add(&module).unwrap());
    assert_fails(first.remove(&code), &["another engine"]);
    drop((first, module));
    assert_eq!(get(&code, "f"), 7);
}

#[test]
fn weak_and_common_definitions_yield_to_the_first() {
    for (engine, linkage) in engines().iter().zip(["common", "weak", "weak", "common"]) {
        let text = format!(
            "@slot = {linkage} dso_local global i64 0
             define i64 @bump() {{
               %old = atomicrmw add ptr @slot, i64 1 monotonic
               ret i64 %old
             }}"
        );
        let (first, second) = (compile(engine, &text), compile(engine, &text));
        assert_eq!([get(&first, "bump"), get(&second, "bump")], [0, 1]);
        drop(first);
        assert_eq!(get(&second, "bump"), 2);

        let _strong = compile(engine, "@slot = global i64 100");
        assert_eq!(get(&compile(engine, &text), "bump"), 100);
    }
}

#[test]
fn modules_of_one_batch_call_each_other() {
    let half = |own: &str, other: &str, at_zero: u8| {
        parse(&format!(
            "declare i1 @{other}(i32)
             define i1 @{own}(i32 %n) {{
               %zero = icmp eq i32 %n, 0
               br i1 %zero, label %done, label %more
             done:
               ret i1 {at_zero}
             more:
               %m = sub i32 %n, 1
               %r = call i1 @{other}(i32 %m)
               ret i1 %r
             }}"
        ))
    };
    let code = engine().compile_all([half("even", "odd", 1), half("odd", "even", 0)]).unwrap();
    assert_eq!(call(&code, "even", &[10.into()]), Value::Int(1));
    assert_eq!(call(&code, "odd", &[10.into()]), Value::Int(0));
}

#[test]
fn the_host_comes_before_the_resolver_and_that_before_libraries() {
    extern "C" fn hundred() -> i64 {
        100
    }
    extern "C" fn thousand() -> i64 {
        1000
    }
    let resolver = |name: &str| name.starts_with("get").then_some(thousand as *const ());
    let engine = Engine::builder().resolver(resolver).build().unwrap();
    assert_eq!(get(&compile(&engine, &calling("f", "getpid")), "f"), 1001);
    engine.define("getpid", hundred as _);
    assert_eq!(get(&compile(&engine, &calling("f", "getpid")), "f"), 101);
}

#[test]
fn imports_that_claim_to_be_near_may_be_far() {
    static FAR: i64 = 41;
    extern "C" fn far() {}
    let text = "@far_data = external dso_local constant i64
        @absent = extern_weak global i64
        declare dso_local void @far_code()
        define i64 @data() {
          %r = load i64, ptr @far_data
          ret i64 %r
        }
        define i64 @code() { ret i64 ptrtoint (ptr @far_code to i64) }
        define i64 @weak() { ret i64 ptrtoint (ptr @absent to i64) }";
    for engine in engines() {
        engine.define("far_data", (&raw const FAR).cast());
        engine.define("far_code", far as _);
        let code = compile(&engine, text);
        let expected = [41, far as *const () as i64, 0];
        assert_eq!(["data", "code", "weak"].map(|name| get(&code, name)), expected);
    }
}

#[test]
fn variables_are_found_by_name() {
    let text = "@count = global i64 5
        @limit = constant i32 9
        @own = internal global i8 3
        define i64 @read() {
          %r = load i64, ptr @count
          ret i64 %r
        }";
    let code = compile(&engine(), text);
    let mut names: Vec<_> = code.names().collect();
    names.sort_unstable();
    assert_eq!(names, ["count", "limit", "read"]);
    let symbol = |name| code.symbol(name).unwrap();
    // SAFETY: they are integers, and this thread alone has them.
    unsafe {
        symbol("count").write(6_i64).unwrap();
        assert_eq!(symbol("limit").read::<i32>().unwrap(), 9);
        assert_eq!(code.internal_symbol("own").unwrap().read::<u8>().unwrap(), 3);
        assert_fails(symbol("limit").write(1_i32), &["`limit`", "constant"]);
        assert_fails(symbol("count").read::<u8>(), &["`count`", "8 bytes"]);
        assert_fails(symbol("read").read::<u8>(), &["`read`", "function"]);
        assert_fails(code.call("count", &[]), &["`count` is a variable"]);
    }
    assert_fails(code.symbol("own"), &["`own`", "internal"]);
    assert_eq!(get(&code, "read"), 6);
}

#[test]
fn a_long_chain_of_code_unloads_on_a_small_stack() {
    let engine = engine();
    let host = machine("");
    let steps = [calling("a", "b"), calling("b", "a")];
    let steps = steps.map(|text| host.emit_object(&parse(&text)).unwrap());
    let mut newest = compile(&engine, &returning("b", 0));
    for step in steps.iter().cycle().take(10_000) {
        newest = engine.load_objects(&[wyvir_llvm::jit::Object::new("step", &**step)]).unwrap();
    }
    assert_eq!(get(&newest, "b"), 10_000);
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    thread.spawn(|| drop(newest)).unwrap().join().unwrap();
    assert_eq!(current(&engine, "b"), None);
}
