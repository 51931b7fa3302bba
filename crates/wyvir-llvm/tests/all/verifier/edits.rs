//! Whatever an edit leaves behind, the verifier does not panic, and LLVM takes what it passes.

use fastrand::Rng;
use wyvir_ir::attr::{AttrKind, Attribute};
use wyvir_ir::global::Linkage;
use wyvir_ir::instruction::Flags;
use wyvir_ir::metadata::{Metadata, Node};
use wyvir_ir::{Constant, Instruction, Md, Module, Type, Value, bitcode, text};

use super::{cases, llvm_verdict};

const ROUNDS: usize = 40;

fn any_type(rng: &mut Rng) -> Type {
    let simple = [Type::I1, Type::I32, Type::I64, Type::F32, Type::PTR, Type::Int(0), Type::Void];
    let special =
        [Type::Label, Type::Token, Type::Metadata, Type::Oversized, Type::named("opaque")];
    let ty = rng.choice([&simple[..], &special].concat()).unwrap();
    match rng.u8(..8) {
        0 => Type::vector(ty, 4),
        1 => Type::structure([ty]),
        _ => ty,
    }
}

/// Every instruction and every value of a module.
fn contents(module: &Module) -> (Vec<Instruction>, Vec<Value>) {
    let mut values: Vec<Value> = module.globals.iter().map(|it| it.0.into()).collect();
    values.extend(module.constants.iter().map(|it| Value::from(it.0)));
    values.extend(module.metadata.iter().map(|it| Value::from(it.0)));
    let mut insts = Vec::new();
    for (_, function) in module.globals.functions() {
        let body = &function.body;
        values.extend(body.args().map(Value::from).chain(body.blocks().map(Value::from)));
        values.extend(body.all_insts().map(Value::from));
        insts.extend(body.all_insts().map(|inst| body[inst].clone()));
    }
    (insts, values)
}

fn edit(module: &mut Module, other: &Module, rng: &mut Rng) -> Option<()> {
    let (_, values) = contents(if rng.u8(..8) == 0 { other } else { module });
    let mut value = *rng.choice(&values)?;
    if rng.u8(..6) == 0 {
        let ty = any_type(rng);
        let made = [
            Constant::zero(&ty),
            Constant::poison(&ty),
            Constant::aggregate(&ty, [value]),
            Constant::int(&ty, 3),
        ];
        value = module.constants.add(rng.choice(made)?);
    }
    let md = rng.choice(values.iter().filter_map(|it| it.as_metadata()).collect::<Vec<Md>>());
    let global = rng.choice(module.globals.iter().map(|it| it.0).collect::<Vec<_>>())?;
    // LLVM 22 cannot read `hybrid_patchable` even from its own bitcode.
    let kind = *rng.choice(AttrKind::ALL).filter(|&&it| it != AttrKind::HybridPatchable)?;
    let attribute = rng.clone().choice([
        kind.into(),
        Attribute::Int(kind, rng.u64(..9)),
        Attribute::Type(kind, any_type(rng)),
    ])?;
    let names: Vec<_> = module.metadata.kind_names().map(ToOwned::to_owned).collect();
    let attachment = module.metadata.kind(rng.choice(names)?);
    match rng.u8(..24) {
        0 => return module.globals.erase(global).ok().map(drop),
        1 => module[global].linkage = *rng.choice(Linkage::ALL)?,
        2 => *module[global].operands_mut().next()? = value,
        3 => module[global].as_function_mut()?.attrs.add_param(rng.usize(..3), attribute),
        4 => module[global].metadata.push(attachment, md?),
        5..8 => {
            let own = rng.choice(module.metadata.iter().map(|it| it.0).collect::<Vec<_>>())?;
            let mut node = module.metadata.node(own).cloned().unwrap_or(Node::tuple([md]));
            node.map_refs(|old| md.filter(|_| rng.u8(..3) == 0).unwrap_or(old));
            module
                .metadata
                .define(own, rng.choice([node.into(), Metadata::Value(value), Metadata::Pending])?);
        }
        choice => {
            let model = rng.choice(contents(other).0);
            let body = &mut module[global].as_function_mut()?.body;
            let inst = rng.choice(body.all_insts().collect::<Vec<_>>())?;
            let block = rng.choice(body.blocks().collect::<Vec<_>>())?;
            match choice {
                8 => _ = body.erase(inst),
                9 => body.detach(inst),
                10 => body.detach_block(block),
                11 => body.insert_before(body.terminator(block)?, inst),
                12 => body[inst].ty = any_type(rng),
                13 => body[inst].op = model?.op,
                14 => body[inst].flags = Flags::from_bits_retain(1 << rng.u32(..21)),
                15 => _ = body[inst].operands.pop(),
                16 => body[inst].operands.push(value),
                17 => body[inst].call_site_mut()?.attrs.function.insert(attribute),
                18 | 19 => body.attach(inst, attachment, md),
                _ => *rng.choice(&mut body[inst].operands)? = value,
            }
        }
    }
    Some(())
}

#[test]
fn llvm_reads_whatever_passes_after_random_edits() {
    let modules: Vec<Module> = cases::all().map(|case| text::parse(case.right).unwrap()).collect();
    let (mut rng, mut passed) = (Rng::with_seed(3), 0);
    for original in modules.iter().cycle().take(ROUNDS * modules.len()) {
        let (mut module, other) = (original.clone(), rng.choice(&modules).unwrap());
        let edits = (0..rng.u8(1..3)).filter_map(|_| edit(&mut module, other, &mut rng)).count();
        if edits > 0 && module.verify().is_ok() {
            passed += 1;
            let bitcode = bitcode::write(&module).unwrap_or_else(|why| panic!("{why}\n{module}"));
            llvm_verdict(bitcode).unwrap_or_else(|why| panic!("{why}\n{module}"));
        }
    }
    assert!(passed > modules.len(), "only {passed} edited modules were valid");
}
