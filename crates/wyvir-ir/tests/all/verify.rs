//! What the verifier says of modules that only the builder or an edit can make. wyvir-llvm's tests
//! compare its verdicts with LLVM's.

use std::fmt::Write;

use wyvir_ir::attr::{AttrKind, Attribute};
use wyvir_ir::instruction::{BinaryOp, Op};
use wyvir_ir::intrinsic::Intrinsic;
use wyvir_ir::metadata::{Field, MdKind, Node, NodeKind};
use wyvir_ir::verify::diagnose;
use wyvir_ir::{Constant, Func, Inst, Instruction, Module, Place, Type, text};

const DIAMOND: &str = "
@g = global i32 0
define i32 @f(i32 %x, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %sum = add i32 %x, 1
  store i32 %sum, ptr @g
  br label %join
join:
  ret i32 %x
}";

/// The module above, its function, and the instructions in order.
fn diamond() -> (Module, Func, [Inst; 5]) {
    let module = text::parse(DIAMOND).unwrap();
    let func = module.function("f").unwrap();
    let insts: Vec<_> = module[func].body.all_insts().collect();
    (module, func, insts.try_into().unwrap())
}

#[track_caller]
fn assert_edit_gives(message: &str, edit: impl FnOnce(&mut Module, Func, [Inst; 5])) {
    let (mut module, func, insts) = diamond();
    module.verify().unwrap();
    edit(&mut module, func, insts);
    let errors = module.verify().unwrap_err();
    assert!(errors.findings()[0].message.contains(message), "{errors}");
}

#[test]
fn an_error_names_its_place_and_points_to_the_definition() {
    let (mut module, func, [_, sum, _, _, ret]) = diamond();
    module[func].body.set_operand(ret, 0, sum);
    let errors = module.verify().unwrap_err();
    assert_eq!(
        errors.to_string(),
        "error: `%sum` is not defined on every path to this use: a definition must dominate its uses
  in block `%join` of `@f`:
    ret i32 %sum"
    );
    let [finding] = errors.findings() else { panic!("{errors}") };
    assert_eq!(finding.place, Place::Inst(func, ret));
    let label = "`%sum` is defined here, in block `%then`".to_owned();
    assert_eq!(finding.related, [(Place::Inst(func, sum), label)]);
}

#[test]
fn blocks_end_in_exactly_one_terminator() {
    assert_edit_gives(
        "block `%then` does not end in a terminator",
        |module, func, [_, _, _, br, _]| {
            module[func].body.detach(br);
        },
    );
    assert_edit_gives(
        "this `store` comes after the end of its block",
        |module, func, [_, _, store, br, _]| {
            module[func].body.insert_before(store, br);
        },
    );
}

#[test]
fn operands_must_exist_and_have_a_place() {
    assert_edit_gives("this instruction has been erased", |module, func, [_, sum, ..]| {
        module[func].body.erase(sum).unwrap();
    });
    assert_edit_gives("`%sum` is used, but has no place", |module, func, [_, sum, ..]| {
        module[func].body.detach(sum);
    });
    assert_edit_gives("block `%then` has no place", |module, func, [_, sum, ..]| {
        let then = module[func].body.block_of(sum).unwrap();
        module[func].body.detach_block(then);
    });
    assert_edit_gives("this global has been erased", |module, _, _| {
        module.globals.erase(module.globals.named("g").unwrap()).unwrap();
    });
    assert_edit_gives("belongs to another function or module", |module, func, [.., ret]| {
        module[func].body.set_operand(ret, 0, diamond().2[1]);
    });
    assert_edit_gives("`add` takes 2 operands, but has 1", |module, func, [_, sum, ..]| {
        module[func].body[sum].operands.pop();
    });
}

#[test]
fn only_what_is_used_must_be_sound() {
    let (mut module, func, [_, _, store, ..]) = diamond();
    let one = module.constants.add(1i32);
    let product = Instruction::new(Op::Binary(BinaryOp::Mul), Type::I32, &[one, one]);
    let product = module.constants.add(Constant::expr(product));
    let nested = module.constants.add(Constant::aggregate(Type::array(Type::I32, 1), [product]));
    let pending = module.metadata.reserve();
    let holder = module.metadata.tuple([pending]);
    module.verify().unwrap();

    module[func].body.set_operand(store, 0, nested);
    module[func].body.attach(store, MdKind::NONTEMPORAL, holder);
    let messages: Vec<_> = diagnose(&module).into_iter().map(|it| it.message).collect();
    assert_eq!(
        messages,
        [
            "`mul` cannot be a constant expression; use an instruction",
            "this metadata was reserved, but never defined"
        ]
    );
}

#[test]
fn what_text_cannot_spell_is_refused() {
    assert_edit_gives(
        "the operands of `add` must have one type, but are `i32` and `i64`",
        |module, func, [_, sum, ..]| {
            let wide = module.constants.add(1i64);
            module[func].body.set_operand(sum, 1, wide);
        },
    );
    assert_edit_gives(
        "member 0 of `[1 x ptr]` must be `ptr`, but is `i32`",
        |module, func, [_, _, store, ..]| {
            let one = module.constants.add(1i32);
            let array = module.constants.add(Constant::aggregate(Type::array(Type::PTR, 1), [one]));
            module[func].body.set_operand(store, 0, array);
        },
    );
    assert_edit_gives("`!llvm.loop` must hold", |module, func, [_, _, _, br, _]| {
        let empty = module.metadata.add(Node::new(NodeKind::Tuple));
        module[func].body.attach(br, MdKind::LOOP, empty);
    });
    assert_edit_gives("an array cannot hold `void`", |module, func, [_, _, store, ..]| {
        let ty = Type::structure([Type::array(Type::Void, 1)]);
        let value = module.constants.add(Constant::poison(ty));
        module[func].body.set_operand(store, 0, value);
    });
    assert_edit_gives("`byval` takes a type", |module, func, _| {
        module[func].attrs.add_param(0, AttrKind::ByVal);
    });
    assert_edit_gives("`alignstack` takes a power of two", |module, func, _| {
        module[func].attrs.function.insert(Attribute::Int(AttrKind::AlignStack, 3));
    });
    assert_edit_gives("cannot have a name", |module, func, [_, _, store, ..]| {
        module[func].body.set_name(store, "nothing");
    });
    assert_edit_gives("a zero byte", |module, func, [_, sum, ..]| {
        module[func].body.set_name(sum, "a\0b")
    });
    assert_edit_gives("this `!DILexicalBlock` is within itself", |module, _, _| {
        let scope = module.metadata.reserve();
        module
            .metadata
            .define(scope, Node::new(NodeKind::LexicalBlock).with_md(Field::Scope, scope));
        module.metadata.push_named("scopes", scope);
    });
}

#[test]
fn a_large_module_reports_every_error_in_order() {
    let mut source = String::new();
    for index in 0..60 {
        let padding = "  fence acquire\n".repeat(1000);
        writeln!(source, "define i32 @f{index}() {{\n{padding}  ret i64 0\n}}").unwrap();
    }
    let found = diagnose(&text::parse(source).unwrap()).into_iter().map(|it| it.context);
    assert!(found.eq((0..60).map(|index| format!("in block `%0` of `@f{index}`"))));
}

#[test]
fn long_chains_need_no_stack() {
    const LEN: usize = 20_000;
    let mut source = "!kept = !{!0}\n".to_owned();
    for (this, next) in (0..LEN).zip(1..) {
        writeln!(source, "%s{this} = type {{ %s{next} }}\n@a{this} = alias i8, ptr @a{next}")
            .unwrap();
        writeln!(source, "!{this} = distinct !DILexicalBlock(scope: !{next})").unwrap();
    }
    writeln!(source, "%s{LEN} = type {{ %s0 }}\n@a{LEN} = alias i8, ptr @a0\n!{LEN} = !{{}}")
        .unwrap();
    let module = text::parse(source).unwrap();
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    let findings = thread.spawn(move || diagnose(&module)).unwrap().join().unwrap();
    assert_eq!(
        findings.iter().map(|it| &it.message[..]).collect::<Vec<_>>(),
        [
            "the struct `%s0` contains itself",
            "this alias leads back to itself",
            "`scope:` of `!DILexicalBlock` must be a subprogram or a lexical block"
        ]
    );
}

#[test]
fn intrinsics_are_found_by_name_and_typed_by_their_arguments() {
    let name = |name| Intrinsic::lookup(name).map(Intrinsic::name);
    assert_eq!(name("llvm.memcpy.p0i8.p0i8.i64"), Some("llvm.memcpy"));
    assert_eq!(name("llvm.memcpy.inline.p0.p0.i64"), Some("llvm.memcpy.inline"));
    assert_eq!(name("llvm.exp2.f32"), Some("llvm.exp2"));
    assert_eq!([name("llvm.trap.i32"), name("llvm.x86.sse2.pause"), name("memcpy")], [None; 3]);
    assert!(Intrinsic::named("llvm.sqr").unwrap_err().to_string().ends_with("`llvm.sqrt`?"));

    let saturate = Intrinsic::lookup("llvm.fptosi.sat").unwrap();
    let overloads = saturate.infer(&[Type::F32], Some(&Type::I8)).unwrap();
    assert_eq!(saturate.mangle(&overloads), "llvm.fptosi.sat.i8.f32");
    let error = saturate.infer(&[Type::F32], None).unwrap_err();
    assert_eq!(error.to_string(), "`llvm.fptosi.sat` needs to be told its result type");
    let abs = Intrinsic::lookup("llvm.abs").unwrap();
    assert_eq!([abs.fixed_param(0), abs.fixed_param(1)], [None, Some(Type::I1)]);
}

#[test]
fn the_old_result_of_ending_a_coroutine_is_kept() {
    let module = text::parse(
        "declare i1 @llvm.coro.end(ptr, i1, token)
        define i1 @f() {
          %resumed = call i1 @llvm.coro.end(ptr null, i1 true, token none)
          ret i1 %resumed
        }",
    )
    .unwrap();
    module.verify().unwrap();
    let upgraded = "  call void @llvm.coro.end(ptr null, i1 true, token none)
  %1 = call i1 @llvm.coro.is_in_ramp()
  %resumed = xor i1 %1, true";
    assert!(module.to_string().contains(upgraded), "{module}");
}
