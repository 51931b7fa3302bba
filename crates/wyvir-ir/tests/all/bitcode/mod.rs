//! Bitcode, with no LLVM at hand. wyvir-llvm's tests hold it against LLVM's own.

mod damaged;
mod older;
mod parts;

use wyvir_ir::instruction::Op;
use wyvir_ir::{Instruction, Module, Type, Value, bitcode, text};

const ENCODINGS: &str = include_str!("encodings.ll");

fn parse(text: &str) -> Module {
    text::parse(text).unwrap()
}

#[track_caller]
fn assert_survives(module: &Module) {
    let bytes = bitcode::write(module).unwrap();
    let read = bitcode::read(&bytes).unwrap();
    let (before, after) = (module.to_string(), read.to_string());
    before.lines().zip(after.lines()).for_each(|(before, after)| assert_eq!(before, after));
    assert_eq!(before.len(), after.len());
    assert!(bitcode::write(&read).unwrap() == bytes, "equal modules have equal bytes");
}

#[test]
fn every_encoding_reads_back() {
    assert_survives(&parse(ENCODINGS));
    assert_survives(&Module::default());
}

#[test]
fn long_chains_need_no_stack() {
    const LEN: usize = 30_000;
    let link = |at: usize| {
        let next = at + 1;
        format!(
            "%t{at} = type {{ %t{next} }}\n!{at} = !{{!{next}}}\n@g{at} = global ptr @g{next}\n"
        )
    };
    let links: String = (0..LEN).map(link).collect();
    let ends = format!("%t{LEN} = type {{}}\n!{LEN} = !{{}}\n@g{LEN} = external global %t0");
    assert_survives(&parse(&format!("{links}{ends}\n!root = !{{!0}}")));
}

#[test]
fn a_splat_takes_no_room_for_its_lanes() {
    let module = parse("@wide = global <4000000000 x i8> splat (i8 1)");
    assert!(bitcode::write(&module).unwrap().len() < 400);
    assert_survives(&module);
}

#[test]
fn what_bitcode_cannot_express_is_an_error_that_names_the_function() {
    const SOUND: &str = "@g = global i8 0
        define ptr @f(ptr %p) {\n  %q = freeze ptr @g\n  ret ptr %q\n}";
    let error = |damage: fn(&mut Module, &mut wyvir_ir::Body)| {
        let mut module = parse(SOUND);
        let func = module.function("f").unwrap();
        let mut body = std::mem::take(&mut module[func].body);
        damage(&mut module, &mut body);
        module[func].body = body;
        let error = bitcode::write(&module).unwrap_err().to_string();
        error.strip_prefix("cannot write bitcode for `@f`: ").unwrap().to_owned()
    };
    fn first(body: &wyvir_ir::Body) -> wyvir_ir::Inst {
        body.all_insts().next().unwrap()
    }
    fn set_operands(body: &mut wyvir_ir::Body, operands: &[Value]) {
        let inst = first(body);
        body[inst].operands = operands.into();
    }
    assert_eq!(error(|_, body| _ = body.add_block()), "a block has no terminator");
    assert_eq!(
        error(|_, body| {
            body.push(body.entry().unwrap(), Instruction::new(Op::Unreachable, Type::Void, &[]));
        }),
        "a block goes on after its terminator"
    );
    assert_eq!(error(|_, body| set_operands(body, &[])), "a `freeze` cannot have 0 operands");
    assert_eq!(
        error(|_, body| body.detach(first(body))),
        "an operand is not a value with a place in the function"
    );
    assert_eq!(
        error(|module, _| _ = module.globals.erase(module.globals.named("g").unwrap())),
        "an operand is not usable: this global has been erased"
    );
    assert_eq!(
        error(|_, body| set_operands(body, &[Module::default().constants.add(1i8)])),
        "an operand is not usable: this constant belongs to another function or module"
    );
    assert_eq!(
        error(|module, body| set_operands(body, &[module.metadata.reserve().into()])),
        "reserved metadata was never defined"
    );
}

#[test]
fn a_struct_that_contains_itself_is_an_error() {
    let mut module = parse("%s = type opaque\n@g = external global %s");
    module.structs.define("s", [Type::array(Type::named("s"), 1)]);
    let error = bitcode::write(&module).unwrap_err();
    assert_eq!(error.to_string(), "cannot write bitcode for `@g`: `%s` contains itself");
}

#[test]
fn a_wrapper_is_looked_through() {
    let module = parse(ENCODINGS);
    let bytes = bitcode::write(&module).unwrap();
    let wrap = |size: usize| {
        let header = [0x0b17_c0de, 0, 20, size as u32, 7].map(u32::to_le_bytes);
        [header.as_flattened(), &bytes, &[0; 12]].concat()
    };
    assert!(bitcode::is_bitcode(&wrap(bytes.len())));
    assert_eq!(bitcode::read(&wrap(bytes.len())).unwrap().to_string(), module.to_string());
    let error = bitcode::read(&wrap(bytes.len() + 13)).unwrap_err().to_string();
    assert!(error.ends_with("the wrapper's header points past the end of the data"), "{error}");
}
