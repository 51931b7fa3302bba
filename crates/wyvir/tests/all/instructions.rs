//! What the builder's less common methods make, checked by running it or by LLVM's verifier.

use wyvir::builder::FlagBehavior;
use wyvir::prelude::*;

use crate::{call, compile};

/// Builds an `i64 (i64)` function that returns what `build` gives, and calls it with each argument.
fn run<const N: usize>(
    arguments: [i64; N],
    build: impl FnOnce(&mut Builder<'_>, Value) -> Value,
) -> [i64; N] {
    let mut module = Module::new("test");
    let mut b = module.define("f", Type::I64, &[Type::I64]);
    let x = b.param(0);
    let result = build(&mut b, x);
    let result = b.convert(result, Type::I64, false);
    b.ret(result);
    b.finish().unwrap();
    let code = compile(&module);
    arguments.map(|argument| call(&code, "f", argument))
}

#[test]
fn intrinsics_are_overloaded_by_their_arguments() {
    assert_eq!(run([-3, 9], |b, x| b.intrinsic("smax", (x, 1))), [1, 9]);
    assert_eq!(run([1, 0], |b, x| b.intrinsic("llvm.ctlz", (x, false))), [63, 64]);
    assert_eq!(run([i64::MAX, 1], |b, x| b.with_overflow("sadd", x, 1).1), [1, 0]);
    let cubed_and_clamped = run([3, 9], |b, x| {
        let real = b.sitofp(x, Type::F32);
        let cube = b.intrinsic("powi", (real, 3));
        b.intrinsic_returning("fptoui.sat", Type::I8, [cube])
    });
    assert_eq!(cubed_and_clamped, [27, 255]);
    let summed = run([5], |b, x| {
        let real = b.sitofp(x, Type::F32);
        let lanes = b.splat(Type::vector(Type::F32, 4), real);
        let lanes = b.fmul(lanes, 2);
        b.intrinsic("vector.reduce.fadd", (1.0, lanes))
    });
    assert_eq!(summed, [41]);
}

#[test]
fn heap_memory_is_sized_by_the_machines_layout() {
    let pair = Type::structure([Type::I8, Type::I128]);
    let copied = run([77], |b, x| {
        let (one, many) = (b.malloc(&pair), b.malloc_array(&pair, 3));
        let (field, wide) = (b.struct_gep(&pair, one, 1), b.sext(x, Type::I128));
        b.store(wide, field);
        let (last, size) = (b.gep(&pair, many, [2]), b.module_mut().size_of(&pair));
        b.memcpy(last, one, size);
        let field = b.gep(&pair, many, [2, 1]);
        let value = b.load(b.pointee(field), field);
        b.free(one);
        b.free(many);
        let size = b.zext(size, Type::I128);
        b.add(value, size)
    });
    assert_eq!(copied, [77 + 32]);
    let is_refused = run([4, 1 << 61, -1], |b, count| {
        let memory = b.malloc_array(Type::I64, count);
        b.free(memory);
        b.is_null(memory)
    });
    assert_eq!(is_refused, [0, 1, 1]);
}

#[test]
fn atomics_need_no_library_and_give_the_old_value() {
    let results = run([15, 0], |b, expected| {
        let cell = b.stack_slot(Type::I64);
        b.atomic(Ordering::Release).store(10, cell);
        let old = b.atomic_rmw(RmwOp::Add, cell, 5, Ordering::AcqRel);
        b.syncscope("singlethread").fence(Ordering::SeqCst);
        b.cmpxchg(cell, expected, 100, Ordering::SeqCst, Ordering::Acquire);
        let now = b.atomic(Ordering::Acquire).load(Type::I64, cell);
        assert_eq!(b.module().to_string().matches("align 8").count(), 5);
        b.add(old, now)
    });
    assert_eq!(results, [110, 25]);
}

#[test]
fn assembly_pointers_and_block_addresses_can_be_jumped_to() {
    let identity = InlineAsm::new(Type::I64, &[Type::I64], "", "=r,0");
    assert_eq!(run([7], |b, x| b.call(identity, [x])), [7]);
    let absolute = run([-7], |b, x| {
        let labs = b.module_mut().declare("labs", Type::I64, &[Type::I64]).unwrap();
        let pointer = b.freeze(labs);
        b.call_indirect(Type::function(Type::I64, [Type::I64]), pointer, [x])
    });
    assert_eq!(absolute, [7]);
    let chosen = run([0, 1], |b, x| {
        let (zero, other) = (b.block("zero"), b.block("other"));
        let (is_zero, [first, second]) =
            (b.is_null(x), [zero, other].map(|it| b.block_address(it)));
        let target = b.select(is_zero, first, second);
        b.indirect_br(target, &[zero, other]);
        b.switch_to(zero);
        b.ret(100);
        b.switch_to(other);
        b.value(200)
    });
    assert_eq!(chosen, [100, 200]);
}

#[test]
fn a_landing_pad_runs_when_its_callee_unwinds() {
    extern "C-unwind" fn fail_if_negative(x: i64) {
        if x < 0 {
            std::panic::resume_unwind(Box::new(x));
        }
    }
    let mut module = Module::new("unwind");
    let cleaned = module.global_variable("cleaned", Type::I64, 0).unwrap();
    let callee = module.declare("fail_if_negative", Type::Void, &[Type::I64]).unwrap();
    let personality = module.declare_variadic("__gcc_personality_v0", Type::I32, &[]).unwrap();
    let mut b = module.define("f", Type::I64, &[Type::I64]);
    b.set_personality(personality);
    let (normal, unwind, doubled) = (b.block("normal"), b.block("unwind"), b.variable(Type::I64));
    let value = b.shl(b.param(0), 1);
    b.set(doubled, value);
    b.invoke(callee, [b.param(0)], normal, unwind);
    b.switch_to(normal);
    b.ret(1);
    b.switch_to(unwind);
    let exception = b.landing_pad(Type::structure([Type::PTR, Type::I32]), true, ());
    let value = b.get(doubled);
    b.store(value, cleaned);
    b.resume(exception);
    b.finish().unwrap();

    let engine = Engine::new().unwrap();
    engine.define("fail_if_negative", fail_if_negative as *const ());
    let code = engine.compile(&module).unwrap();
    // SAFETY: `f` has this type, and writes only `cleaned`, an `i64` that this thread alone reads.
    unsafe {
        let f = code.function::<extern "C-unwind" fn(i64) -> i64>("f").unwrap();
        assert_eq!(f.call(4), 1);
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| f.call(-4))).is_err());
        assert_eq!(code.symbol("cleaned").unwrap().read::<i64>().unwrap(), -8);
    }
}

#[test]
fn llvm_accepts_funclets_bundles_varargs_and_metadata() {
    let mut module = Module::new("rest");
    let personality = module.declare_variadic("__CxxFrameHandler3", Type::I32, &[]).unwrap();
    let work = module.declare("work", Type::Void, &[]).unwrap();
    module[work].conv = CallConv::FAST;
    let (domain, weights) = (module.alias_domain("domain"), module.branch_weights(&[9, 1]));
    let (scope, group) = (module.alias_scope(domain, "scope"), module.access_group());
    let (scopes, level) = (module.metadata.tuple([scope]), module.int_metadata(2i32));
    module.set_flag(FlagBehavior::Error, "PIC Level", level);
    module.set_flag(FlagBehavior::Min, "PIC Level", level);

    let mut b = module.define_as("f", Type::variadic(Type::Void, [Type::PTR]));
    b.set_personality(personality);
    let [asm, dispatch, handler, cleanup, done] =
        ["asm", "dispatch", "handler", "cleanup", "done"].map(|name| b.block(name));
    let list = b.stack_slot(Type::array(Type::PTR, 4));
    b.intrinsic("lifetime.start", [list]);
    b.intrinsic("va_start", [list]);
    let extra = b.va_arg(list, Type::I32);
    let store = b.store(extra, b.param(0));
    b.attach(store, MdKind::ALIAS_SCOPE, scopes);
    b.attach(store, MdKind::ACCESS_GROUP, group);
    let stack = b.intrinsic_returning("stacksave", Type::PTR, ());
    b.intrinsic("stackrestore", [stack]);
    b.intrinsic("prefetch", (stack, 0, 3, 1));
    b.intrinsic("readcyclecounter", ());
    b.memset(list, 255, 8);
    let invoke = b.bundle("deopt", (extra, 1)).invoke(work, (), asm, dispatch);
    b.attach(invoke, MdKind::PROF, weights);
    b.switch_to(asm);
    let other = b.block("other");
    b.call_br(InlineAsm::new(Type::Void, &[], "", "!i"), (), done, &[other]);
    b.switch_to(other);
    b.trap();
    b.switch_to(dispatch);
    let switch = b.catch_switch(None, &[handler], Some(cleanup));
    b.switch_to(handler);
    let null = b.null();
    let pad = b.catch_pad(switch, (null, 64, null));
    b.bundle("funclet", [pad]).call(work, ());
    b.catch_ret(pad, done);
    b.switch_to(cleanup);
    let pad = b.cleanup_pad(None, ());
    b.cleanup_ret(pad, None);
    b.switch_to(done);
    b.tail(TailKind::Tail).call(work, ());
    b.ret_void();
    b.finish().unwrap();

    let text = module.to_llvm().unwrap().to_text().unwrap();
    for expected in [
        r#"invoke fastcc void @work() [ "deopt"(i32 %"#,
        "tail call fastcc void @work()",
        r#"!{i32 8, !"PIC Level", i32 2}"#,
        "to label %done [label %other]",
    ] {
        assert!(text.contains(expected), "no {expected} in {text}");
    }
}
