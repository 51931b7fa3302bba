//! The builder's output and its errors. What needs LLVM is tested in the `wyvir` crate.

use wyvir_ir::builder::Position;
use wyvir_ir::instruction::{Flags, IntPredicate, Op, Ordering, TailKind};
use wyvir_ir::{Builder, Constant, Module, Type, Value};

const PARAMS: [Type; 4] = [Type::I8, Type::F32, Type::PTR, Type::I1];

/// The instructions that `build` makes from the [`PARAMS`], one a line.
fn built(mut module: Module, build: impl FnOnce(&mut Builder<'_>, [Value; 4])) -> String {
    let mut b = module.define("f", Type::Void, &PARAMS);
    let params = b.params(["i", "f", "p", "c"]);
    build(&mut b, params);
    b.ret_void();
    b.finish().unwrap();
    let text = module.to_string();
    let lines =
        text.lines().filter_map(|line| line.strip_prefix("  ")).filter(|&it| it != "ret void");
    Vec::from_iter(lines).join("\n")
}

#[track_caller]
fn refuses<T>(message: &str, build: impl FnOnce(&mut Builder<'_>, [Value; 4]) -> T) {
    let mut module = Module::new("test");
    let mut b = module.define("f", Type::Void, &PARAMS);
    let params = b.params(["i", "f", "p", "c"]);
    build(&mut b, params);
    b.ret_void();
    let error = b.finish().unwrap_err();
    assert!(error.message().contains(message), "{error}");
    assert_eq!(error.location().file(), file!(), "{error}");
    assert!(error.location().line() >= std::panic::Location::caller().line(), "{error}");
    assert!(module.to_string().contains("define void @f("));
}

#[test]
fn literals_take_the_type_that_is_wanted() {
    let text = built(Module::new("test"), |b, [i, f, p, c]| {
        b.named("x").sub(255, i);
        b.named("x").fmul(f, 0.1);
        b.fadd(16_777_217, f);
        b.select(c, i, -128);
        b.not(c);
        b.add(Constant::zero(Type::vector(Type::I16, 2)), 3);
        b.gep(Type::structure([Type::I8, Type::array(Type::I8, 300)]), p, (1i64, 1usize, 200u8));
    });
    let expected = "\
%x = sub i8 -1, %i
%x.1 = fmul float %f, 0x3FB99999A0000000
%0 = fadd float 0x4170000000000000, %f
%1 = select i1 %c, i8 %i, i8 -128
%2 = xor i1 %c, true
%3 = add <2 x i16> zeroinitializer, splat (i16 3)
%4 = getelementptr { i8, [300 x i8] }, ptr %p, i64 1, i32 1, i64 200";
    assert_eq!(text, expected);
}

#[test]
fn modifiers_apply_once_and_fast_math_lasts() {
    let text = built(Module::new("test"), |b, [i, f, p, c]| {
        b.nsw().nuw().add(i, i);
        b.add(i, i);
        b.volatile().align(64).store(i, p);
        b.set_fast_math(Flags::NNAN);
        b.fneg(f);
        b.select(c, i, i);
    });
    let expected = "\
%0 = add nuw nsw i8 %i, %i
%1 = add i8 %i, %i
store volatile i8 %i, ptr %p, align 64
%2 = fneg nnan float %f
%3 = select i1 %c, i8 %i, i8 %i";
    assert_eq!(text, expected);
}

#[test]
fn alignments_suit_the_target_or_else_any() {
    let alignments = |triple: &str| {
        let mut module = Module::new("test");
        module.triple = triple.into();
        let text = built(module, |b, [_, _, p, _]| {
            b.alloca(Type::I128);
            for ty in [Type::I16, Type::F64, Type::I128] {
                b.load(ty, p);
            }
            b.atomic(Ordering::SeqCst).load(Type::I64, p);
        });
        Vec::from_iter(
            text.lines().map(|line| line.rsplit(' ').next().unwrap().parse::<u8>().unwrap()),
        )
    };
    assert_eq!(alignments(""), [16, 2, 4, 4, 8]);
    assert_eq!(alignments("x86_64-unknown-linux-gnu"), [16, 2, 8, 16, 8]);
    assert_eq!(alignments("armv7-unknown-linux-gnueabihf"), [8, 2, 8, 8, 8]);
}

#[test]
fn stack_slots_go_to_the_entry_block_in_order() {
    let text = built(Module::new("test"), |b, [i, _, _, c]| {
        b.named("early").add(i, 1);
        b.if_then(c, |b| {
            let slot = b.named("a").stack_slot(Type::I16);
            b.named("b").stack_slot(Type::I8);
            b.store(7, slot);
        });
    });
    assert!(
        text.starts_with("%a = alloca i16, align 2\n%b = alloca i8, align 1\n%early"),
        "{text}"
    );
    assert!(text.contains("store i16 7, ptr %a"), "{text}");
}

#[test]
fn a_misuse_is_reported_with_its_callers_line() {
    refuses("must have one type, but are `i8` and `float`", |b, [i, f, ..]| b.add(i, f));
    refuses("256 does not fit in `i8`", |b, [i, ..]| b.add(i, 256));
    refuses("-129 does not fit in `i8`", |b, [i, ..]| b.icmp(IntPredicate::Eq, -129, i));
    refuses("1.5 cannot be a `i8`", |b, [i, ..]| b.mul(i, 1.5));
    refuses("cannot be a pointer", |b, [_, _, p, _]| b.icmp(IntPredicate::Eq, p, 0));
    refuses("there is no parameter 4", |b, _| b.param(4));
    refuses("returns `void`, not `i8`", |b, [i, ..]| b.ret(i));
    refuses("cannot follow the terminator of block `%entry`", |b, _| {
        (b.unreachable(), b.freeze(1))
    });
    refuses("block `%open` does not end in a terminator", |b, _| b.block("open").index());
}

#[test]
fn misused_memory_calls_and_modifiers_are_reported() {
    refuses("is not known", |b, [_, _, p, _]| b.store(0, p));
    refuses("`%opaque` has no size", |b, [_, _, p, _]| b.load(Type::named("opaque"), p));
    refuses("`void` has no size", |b, _| b.malloc(Type::Void));
    refuses("constant below 1", |b, [_, _, p, _]| b.struct_gep(Type::structure([Type::I8]), p, 1));
    refuses("use `call_indirect`", |b, [_, _, p, _]| b.call(p, ()));
    refuses("`@f` takes 4 arguments", |b, [i, ..]| b.call(b.func(), [i]));
    refuses("did you mean `llvm.sqrt`", |b, [_, f, ..]| b.intrinsic("sqrtt", [f]));
    refuses("`llvm.smax`", |b, [i, f, ..]| b.intrinsic("smax", [i, f]));
    refuses("cannot be marked `exact`", |b, [i, ..]| b.exact().add(i, i));
    refuses("cannot have an alignment", |b, [i, ..]| b.align(4).add(i, i));
    refuses("options of a call", |b, [i, ..]| b.tail(TailKind::Tail).freeze(i));
    refuses("not 3", |b, _| b.align(3).alloca(Type::I8));
    refuses("no result to name", |b, [i, _, p, _]| b.named("x").store(i, p));
    refuses("NUL", |b, [i, ..]| b.named("a\0b").freeze(i));
    refuses("needs a `phi`", |b, [i, ..]| b.add_incoming(i, 1, b.current_block()));
}

#[test]
fn misused_variables_and_control_flow_are_reported() {
    refuses("must be `i8`, but is `float`", |b, [i, f, ..]| {
        let variable = b.variable_with(i);
        b.set(variable, f);
    });
    refuses("only at the end of a block", |b, [i, ..]| {
        let (variable, first) = (b.variable_with(i), b.freeze(i));
        b.set_position(Position::Before(first.as_inst().unwrap()));
        b.get(variable)
    });
    refuses("cannot have the type `void`", |b, _| b.variable(Type::Void));
    refuses("no loop is open", |b, _| b.break_());
    refuses("that loop has ended", |b, _| {
        let ended = b.begin_loop();
        b.end_loop();
        b.continue_in(ended);
    });
    refuses("`begin_if` has no `end_if`", |b, [.., c]| b.begin_if(c));
    refuses("`end_loop` needs", |b, [.., c]| b.if_then(c, |b| b.end_loop()));
    refuses("must be `i1`", |b, [i, ..]| b.if_then(i, |_| ()));
}

#[test]
fn foreign_and_erased_handles_are_reported() {
    let mut other = Module::new("other");
    let mut b = other.define("g", Type::I8, &[Type::I8]);
    let (block, variable, value) = (b.current_block(), b.variable(Type::I8), b.freeze(b.param(0)));
    b.ret(value);
    let func = b.finish().unwrap();
    refuses("belongs to another", |b, [i, ..]| b.add(i, value));
    refuses("belongs to another", |b, _| b.br(block));
    refuses("belongs to another", |b, _| b.switch_to(block));
    refuses("belongs to another", |b, _| b.call(func, [1]));
    refuses("belongs to another", |b, [i, ..]| (b.variable_with(i), b.get(variable)));
    refuses("has been erased", |b, [i, ..]| {
        let gone = b.freeze(i);
        b.body_mut().erase(gone.as_inst().unwrap()).unwrap();
        b.freeze(gone)
    });
    let mut module = Module::new("test");
    assert!(Builder::at(&mut module, func, Position::End(block)).is_err());
    assert!(module.build(func).finish().is_err());
    assert_eq!(module.globals.iter().count(), 0);
}

#[test]
fn a_misuse_that_is_never_collected_spoils_the_function() {
    let mut module = Module::new("test");
    let mut b = module.define("f", Type::Void, &[Type::PTR]);
    b.store(1, b.param(0));
    b.ret_void();
    drop(b);
    let errors = module.verify().unwrap_err().to_string();
    assert!(errors.contains("unreported misuse at") && errors.contains("builder.rs"), "{errors}");
}

#[test]
fn a_builder_can_be_made_afresh_for_each_instruction_or_suspended() {
    let mut module = Module::new("test");
    let mut b = module.define("f", Type::I8, &[Type::I8]);
    let (func, x, variable) = (b.func(), b.param(0), b.variable_with(b.param(0)));
    let (ret, suspended) = (b.ret(x), b.suspend());
    let before = module.to_string();
    let mut b = Builder::at(&mut module, func, Position::Before(ret)).unwrap();
    assert!(b.checked(|b| b.named("x").fadd(x, x)).is_err());
    assert_eq!(b.module().to_string(), before);
    b.checked(|b| b.add(x, 1)).unwrap();
    let mut b = suspended.resume(&mut module).unwrap();
    b.set_position(Position::Before(ret));
    assert_eq!(b.get(variable), x);
    b.finish().unwrap();
    assert!(module.to_string().contains("%1 = add i8 %0, 1\n  ret i8 %0"));
}

#[test]
fn globals_keep_their_names_or_are_refused() {
    let mut module = Module::new("test");
    let declared = module.declare("f", Type::I8, &[]).unwrap();
    let mut b = module.define("f", Type::I8, &[]);
    b.ret(1);
    assert_eq!(b.finish().unwrap(), declared);
    let pair = Type::structure([Type::I8, Type::PTR]);
    let initial = module.aggregate(&pair, (200, declared)).unwrap();
    let table = module.global_constant("table", &pair, initial).unwrap();
    module.alias("other", table).unwrap();
    assert_eq!(module.declare_global("table", &pair), Ok(table));
    let before = module.to_string();
    assert!(before.contains("@table = constant { i8, ptr } { i8 -56, ptr @f }"), "{before}");

    let errors = [
        module.define("f", Type::I8, &[]).finish().unwrap_err(),
        module.declare("f", Type::I16, &[]).unwrap_err(),
        module.declare("g", Type::I8, &[Type::Void]).unwrap_err(),
        module.global_variable("f", Type::I8, 0).unwrap_err(),
        module.global_variable("g", Type::I8, table).unwrap_err(),
        module.aggregate(&pair, [1]).unwrap_err(),
    ];
    let expected = [
        "`@f` is defined already",
        "`@f` has the type `i8 ()`, not `i16 ()`",
        "a parameter cannot have the type `void`",
        "the name `@f` is taken",
        "the constant must be `i8`, but is `ptr`",
        "`{ i8, ptr }` has 2 members, but is given 1",
    ];
    assert_eq!(errors.each_ref().map(|error| error.message()), expected);
    assert!(errors.iter().all(|error| error.location().file() == file!()));
    assert_eq!(module.to_string(), before);
}

#[test]
fn a_variable_is_found_across_very_many_blocks() {
    let mut module = Module::new("test");
    let mut b = module.define("f", Type::I8, &PARAMS);
    let (variable, condition) = (b.variable_with(b.param(0)), b.param(3));
    (0..20_000).for_each(|_| b.if_then(condition, |_| ()));
    for _ in 0..20_000 {
        b.begin_loop();
        b.break_if(condition);
    }
    (0..20_000).for_each(|_| b.end_loop());
    let (value, expected) = (b.get(variable), b.param(0));
    let ret = b.ret(value);
    let func = b.finish().unwrap();
    let body = &module[func].body;
    assert_eq!(body[ret].operands[..], [expected]);
    assert!(body.all_insts().all(|inst| body[inst].op != Op::Phi));
}
