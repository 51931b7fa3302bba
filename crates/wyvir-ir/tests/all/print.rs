//! The printer on parts of a module, and on modules that are wrong. wyvir-llvm compares it with LLVM.

use wyvir_ir::attr::{AttrKind, AttrSet, Attribute};
use wyvir_ir::instruction::{BinaryOp, Op};
use wyvir_ir::metadata::{Metadata, Node};
use wyvir_ir::text::{self, Printer, parse};
use wyvir_ir::{Constant, Func, Inst, Instruction, Module, Type, Value};

const SAMPLE: &str = "@0 = global i32 7

define i32 @f(i32 %0, ptr %p) nounwind {
  %2 = load i32, ptr @0, !note !{!\"seen\"}
  %sum = add nsw i32 %0, %2
  br label %3
3:
  %4 = call i32 @f(i32 %sum, ptr null) cold
  switch i32 %4, label %3 [i32 1, label %5]
5:
  ret i32 %4
}";

fn sample() -> (Module, Func, Vec<Inst>) {
    let module = parse(SAMPLE).unwrap();
    let func = module.function("f").unwrap();
    let insts = module[func].body.all_insts().collect();
    (module, func, insts)
}

#[test]
fn a_part_prints_as_it_does_in_the_whole() {
    let (module, func, insts) = sample();
    let (printer, body) = (Printer::new(&module), &module[func].body);
    assert_eq!(printer.header(func), "define i32 @f(i32 %0, ptr %p) #0");
    assert_eq!(printer.inst(func, insts[0]), "%2 = load i32, ptr @0, align 4, !note !0");
    assert_eq!(printer.bare_inst(func, insts[0]), "%2 = load i32, ptr @0, align 4");
    assert_eq!(printer.inst(func, insts[3]), "%4 = call i32 @f(i32 %sum, ptr null) #1");
    assert_eq!(printer.value(func, insts[1]), "i32 %sum");
    assert_eq!(printer.operand(func, body.entry().unwrap()), "%1");
    assert_eq!(printer.block(func, body.block_of(insts[5]).unwrap()), "5:\n  ret i32 %4");
    assert_eq!(printer.metadata(body.attachments(insts[0])[0].1), "!0 = !{!\"seen\"}");
    assert!(module.to_string().contains(&printer.global(func)));

    let resumed = Printer::with_numbering(&module, printer.into_numbering());
    assert_eq!(resumed.operand(func, insts[3]), "%4");
}

#[test]
fn attributes_print_without_a_module() {
    let set = AttrSet::from_iter([
        Attribute::text("a\"", "b"),
        Attribute::Int(AttrKind::Align, 8),
        AttrKind::NoUndef.into(),
    ]);
    assert_eq!(set.to_string(), r#"noundef align 8 "a\22"="b""#);
}

#[test]
fn what_is_erased_foreign_or_undefined_is_a_bad_reference() {
    let (mut module, func, insts) = sample();
    let (other, other_func, other_insts) = sample();
    let variable = module.globals.iter().next().unwrap().0;
    module.globals.erase(variable).unwrap();
    let (pending, cyclic) = (module.metadata.reserve(), module.metadata.reserve());
    let holder = module.constants.add(Constant::aggregate(Type::array(Type::I8, 1), [cyclic]));
    module.metadata.define(cyclic, Metadata::Value(holder));
    let node = module.metadata.tuple([pending, cyclic]);
    let body = &mut module[func].body;
    body.erase(insts[1]).unwrap();
    body.set_operand(insts[5], 0, other_insts[0]);

    let printer = Printer::new(&module);
    assert_eq!(printer.bare_inst(func, insts[0]), "%2 = load i32, <badref>, align 4");
    assert_eq!(printer.inst(func, insts[1]), "<badref>");
    assert_eq!(printer.inst(func, insts[3]), "%4 = call i32 @f(<badref>, ptr null) #1");
    assert_eq!(printer.inst(func, insts[5]), "ret <badref>");
    assert_eq!(printer.metadata(node), "!{<badref>, [1 x i8] [metadata <badref>]}");
    assert_eq!(printer.header(other_func), "<badref>");
    assert_eq!(Printer::new(&other).value(None, other_insts[0]), "<badref>");
}

#[test]
fn operands_of_unequal_types_show_both() {
    let (mut module, func, insts) = sample();
    let wide = module.constants.add(1i64);
    let operands = [insts[0].into(), wide];
    module[func].body[insts[1]] = Instruction::new(Op::Binary(BinaryOp::Mul), Type::I32, &operands);
    assert_eq!(Printer::new(&module).inst(func, insts[1]), "%sum = mul i32 %2, i64 1");
}

#[test]
fn any_operands_at_all_can_be_printed() {
    let (mut module, func, insts) = sample();
    let body = &module[func].body;
    let mut values: Vec<Value> = insts.iter().flat_map(|&it| body[it].operands.clone()).collect();
    let mut ops: Vec<Op> = insts.iter().map(|&it| body[it].op.clone()).collect();
    ops.extend([Op::Phi, Op::ShuffleVector, Op::CatchSwitch { has_unwind: true }, Op::CleanupRet]);
    ops.push(Op::Debug { kind: wyvir_ir::instruction::DebugKind::Assign, list: true });
    values.extend([module.metadata.string("text").into(), sample().2[0].into()] as [Value; 2]);
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let op = rng.choice(&ops).unwrap();
        let operands: Vec<_> = (0..rng.usize(..6)).map(|_| *rng.choice(&values).unwrap()).collect();
        let inst = *rng.choice(&insts).unwrap();
        module[func].body[inst] = Instruction::new(op.clone(), Type::I32, &operands);
        assert!(module.to_string().contains(op.name()));
    }
}

/// LLVM leaves these out, and then cannot read its own text.
#[test]
fn a_required_field_is_printed_even_when_empty() {
    let text =
        "\n!all = !{!0}\n\n!0 = !DILabel(scope: !1, name: \"\", file: null, line: 0)\n!1 = !{}\n";
    assert_eq!(parse(text).unwrap().to_string(), text);
}

#[test]
fn a_name_cannot_end_the_comment_that_it_is_in() {
    let module = Module::new("a\n@injected = global i8 0");
    assert_eq!(module.to_string(), "source_filename = \"a\\0A@injected = global i8 0\"\n");
}

#[test]
fn a_long_chain_of_metadata_needs_no_stack_and_stops_at_a_failed_write() {
    let mut module = Module::default();
    let first = module.metadata.add(Node::tuple([None]));
    let last = (1..200_000).fold(first, |next, _| module.metadata.tuple([next]));
    module.metadata.push_named("chain", last);
    assert!(module.to_string().ends_with("!199998 = !{!199999}\n!199999 = !{null}\n"));
    let error = text::write(&module, &mut [0; 100_000][..]).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::WriteZero);
}
