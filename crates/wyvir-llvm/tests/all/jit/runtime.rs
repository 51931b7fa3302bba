//! What loaded code expects of the process: constructors, exceptions, thread-locals and helpers.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

use super::*;
use crate::support::assert_has;

thread_local! {
    static NOTES: RefCell<Vec<i32>> = const { RefCell::new(Vec::new()) };
}

extern "C" fn note(number: i32) {
    NOTES.with_borrow_mut(|notes| notes.push(number));
}

/// Its constructors note 1 and 2, and its exit handler and destructors 3, 4 and 5.
const STRUCTORS: &str = "@llvm.global_ctors = appending global [2 x {i32, ptr, ptr}] [
      {i32, ptr, ptr} {i32 65535, ptr @second, ptr null},
      {i32, ptr, ptr} {i32 200, ptr @first, ptr null}]
    @llvm.global_dtors = appending global [2 x {i32, ptr, ptr}] [
      {i32, ptr, ptr} {i32 200, ptr @fifth, ptr null},
      {i32, ptr, ptr} {i32 65535, ptr @fourth, ptr null}]
    declare void @note(i32)
    declare i32 @atexit(ptr)
    define internal void @first() { call void @note(i32 1)\n ret void }
    define internal void @second() { call void @note(i32 2)\n call i32 @atexit(ptr @third)\n ret void }
    define internal void @third() { call void @note(i32 3)\n ret void }
    define internal void @fourth() { call void @note(i32 4)\n ret void }
    define internal void @fifth() { call void @note(i32 5)\n ret void }
    define i64 @f() { ret i64 0 }";

#[test]
fn constructors_run_before_the_first_call_and_destructors_at_unloading() {
    for engine in engines() {
        engine.define("note", note as _);
        drop(compile(&engine, STRUCTORS));
        let used = compile(&engine, STRUCTORS);
        let user = compile(&engine, &calling("g", "f"));
        assert_eq!(NOTES.take(), []);
        assert_eq!([get(&user, "g"), get(&used, "f")], [1, 0]);
        drop(used);
        assert_eq!(NOTES.take(), [1, 2]);
        drop(user);
        assert_eq!(NOTES.take(), [3, 4, 5]);
    }
}

#[test]
fn destructors_can_run_early_and_only_once() {
    let engine = engine();
    engine.define("note", note as _);
    let code = compile(&engine, STRUCTORS);
    // SAFETY: they only take notes.
    unsafe {
        code.run_constructors();
        code.run_destructors();
    }
    assert_eq!(NOTES.take(), [1, 2, 3, 4, 5]);
    drop(code);
    assert_eq!(NOTES.take(), []);
}

#[test]
fn a_cxx_exception_crosses_modules() {
    let thrower = "@_ZTIl = external constant ptr
        declare ptr @__cxa_allocate_exception(i64)
        declare void @__cxa_throw(ptr, ptr, ptr)
        define void @throw() {
          %exception = call ptr @__cxa_allocate_exception(i64 8)
          store i64 42, ptr %exception
          call void @__cxa_throw(ptr %exception, ptr @_ZTIl, ptr null)
          unreachable
        }";
    let catcher = "@_ZTIl = external constant ptr
        declare void @throw()
        declare i32 @__gxx_personality_v0(...)
        declare ptr @__cxa_begin_catch(ptr)
        declare void @__cxa_end_catch()
        define i64 @catch() personality ptr @__gxx_personality_v0 {
          invoke void @throw() to label %returned unwind label %caught
        returned:
          ret i64 0
        caught:
          %pad = landingpad {ptr, i32} catch ptr @_ZTIl
          %header = extractvalue {ptr, i32} %pad, 0
          %exception = call ptr @__cxa_begin_catch(ptr %header)
          %r = load i64, ptr %exception
          call void @__cxa_end_catch()
          ret i64 %r
        }";
    for engine in engines() {
        let _thrower = compile(&engine, thrower);
        assert_eq!(get(&compile(&engine, catcher), "catch"), 42);
    }
}

#[test]
fn a_panic_passes_through_compiled_code() {
    extern "C-unwind" fn fail() -> i64 {
        panic::resume_unwind(Box::new(7_u8))
    }
    for engine in engines() {
        engine.define("fail", fail as _);
        let code = compile(&engine, &calling("f", "fail"));
        // SAFETY: it only calls `fail`.
        let f = unsafe { code.function::<extern "C-unwind" fn() -> i64>("f") }.unwrap();
        let payload = panic::catch_unwind(AssertUnwindSafe(|| f.call())).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&7_u8));
    }
}

#[test]
fn unwinding_goes_on_while_other_code_comes_and_goes() {
    extern "C-unwind" fn fail() -> i64 {
        panic::resume_unwind(Box::new(()))
    }
    let engine = engine();
    engine.define("f0", fail as _);
    let chain = |length| {
        let step =
            |n| format!("define i64 @f{n}() {{\n %r = call i64 @f{}()\n ret i64 %r\n}}\n", n - 1);
        let text = (1..=length).map(step).collect::<String>() + "declare i64 @f0()";
        (format!("f{length}"), engine.precompile(parse(&text)).unwrap())
    };
    let chains = [1, 2, 5, 17, 60].map(chain);
    let churn = |seed| {
        let (mut random, mut live) = (fastrand::Rng::with_seed(seed), Vec::new());
        for _ in 0..1000 {
            let (name, compiled) = random.choice(&chains).unwrap();
            let code = engine.load(std::slice::from_ref(compiled)).unwrap();
            // SAFETY: it only leads to `fail`.
            live.push(unsafe { code.function::<extern "C-unwind" fn() -> i64>(name) }.unwrap());
            let f = random.choice(&live).unwrap();
            assert!(panic::catch_unwind(AssertUnwindSafe(|| f.call())).is_err());
            if live.len() > 30 {
                live.swap_remove(random.usize(..live.len()));
            }
        }
    };
    std::thread::scope(|scope| drop([1, 2, 3].map(|seed| scope.spawn(move || churn(seed)))));
}

#[test]
fn each_thread_has_its_own_thread_locals() {
    let owner = r#"@shared = thread_local(initialexec) global i64 5
        @zeroed = internal thread_local(localexec) global i64 0, align 256
        define i64 @own() {
          %at = call ptr @llvm.threadlocal.address.p0(ptr @zeroed)
          %old = atomicrmw add ptr %at, i64 1 monotonic
          ret i64 %old
        }
        !llvm.module.flags = !{!0}
        !0 = !{i32 7, !"PIE Level", i32 2}"#;
    let user = "@shared = external thread_local global i64
        define i64 @other() {
          %old = atomicrmw add ptr @shared, i64 1 monotonic
          ret i64 %old
        }";
    for engine in engines() {
        let (owner, user) = (compile(&engine, owner), compile(&engine, user));
        let count = || {
            assert_eq!([get(&owner, "own"), get(&user, "other")], [0, 5]);
            assert_eq!([get(&owner, "own"), get(&user, "other")], [1, 6]);
            // SAFETY: it is this thread's own integer.
            assert_eq!(unsafe { owner.symbol("shared").unwrap().read::<i64>() }.unwrap(), 7);
        };
        count();
        std::thread::scope(|scope| drop([scope.spawn(count), scope.spawn(count)]));
    }
}

#[test]
fn the_back_ends_helpers_are_there() {
    let text = "@wide = global i128 0, align 8
        define i128 @divide(i128 %a, i128 %b) {
          store atomic i128 %a, ptr @wide seq_cst, align 8
          %stored = load atomic i128, ptr @wide seq_cst, align 8
          %r = sdiv i128 %stored, %b
          ret i128 %r
        }
        define double @half(double %x) {
          %narrow = fptrunc double %x to half
          %r = fpext half %narrow to double
          ret double %r
        }
        define double @bfloat(double %x) {
          %narrow = fptrunc double %x to bfloat
          %r = fpext bfloat %narrow to double
          ret double %r
        }
        define double @quad(double %x) {
          %wide = fpext double %x to fp128
          %square = fmul fp128 %wide, %wide
          %narrow = fptrunc fp128 %square to half
          %r = fpext half %narrow to double
          ret double %r
        }
        define double @power(double %x, i32 %n) {
          %power = call double @llvm.powi.f64.i32(double %x, i32 %n)
          %r = frem double %power, 1000.0
          ret double %r
        }";
    let baseline = wyvir_llvm::Compiler::new(&crate::support::machine(""));
    for engine in [engine(), Engine::builder().compiler(baseline).build().unwrap()] {
        let code = compile(&engine, text);
        let quotient = call(&code, "divide", &[(3_i128 << 100).into(), (-7).into()]);
        assert_eq!(quotient, Value::Int((3 << 100) / -7));
        assert_eq!(call(&code, "half", &[2051.0.into()]), Value::Float(2052.0));
        assert_eq!(call(&code, "bfloat", &[259.0.into()]), Value::Float(260.0));
        assert_eq!(call(&code, "quad", &[47.0.into()]), Value::Float(2208.0));
        assert_eq!(call(&code, "power", &[2.0.into(), 10.into()]), Value::Float(24.0));
    }
}

#[test]
fn an_indirect_function_is_resolved_when_called() {
    let text = "@chosen = ifunc i64 (), ptr @choose
        define internal i64 @best() { ret i64 41 }
        define internal ptr @choose() { ret ptr @best }";
    for engine in engines() {
        let owner = compile(&engine, text);
        assert_eq!(
            [get(&compile(&engine, &calling("f", "chosen")), "f"), get(&owner, "chosen")],
            [42, 41]
        );
    }
}

#[test]
fn perf_is_told_the_names() {
    let engine = Engine::builder().perf_map(true).build().unwrap();
    let symbol = compile(&engine, &returning("profiled", 1)).symbol("profiled").unwrap();
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    assert_has(&map, &format!("{:x} {:x} profiled\n", symbol.address() as usize, symbol.size()));
}

#[test]
fn a_debugger_is_shown_objects_with_debug_info_while_they_are_loaded() {
    use object::{Object, ObjectSection, ObjectSymbol};

    /// GDB's `jit_descriptor` and `jit_code_entry`, as far as they are read.
    #[repr(C)]
    struct Descriptor([u32; 2], usize, Option<&'static Entry>);
    #[repr(C)]
    struct Entry(usize, usize, *const u8, usize);
    unsafe extern "C" {
        static mut __jit_debug_descriptor: Descriptor;
    }
    let text = r#"define void @f() !dbg !2 { ret void, !dbg !4 }
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!3}
        !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
        !1 = !DIFile(filename: "f.c", directory: "")
        !2 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}),
                                    spFlags: DISPFlagDefinition, unit: !0)
        !3 = !{i32 2, !"Debug Info Version", i32 3}
        !4 = !DILocation(line: 7, scope: !2)"#;
    let f = compile(&engine(), text).symbol("f").unwrap();
    // SAFETY: no other test loads debug info, and the entry is read only while `f` is loaded.
    unsafe {
        let entry = __jit_debug_descriptor.2.unwrap();
        let shown = object::File::parse(std::slice::from_raw_parts(entry.2, entry.3)).unwrap();
        assert!(shown.section_by_name(".debug_line").is_some());
        let start = shown.section_by_name(".text").unwrap().address();
        assert_eq!(start + shown.symbol_by_name("f").unwrap().address(), f.address() as u64);
        drop(f);
        assert!((&raw const __jit_debug_descriptor).read().2.is_none());
    }
}
