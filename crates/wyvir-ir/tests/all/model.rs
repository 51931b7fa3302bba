//! The model's own promises: handles, order, names, constants and metadata.

use wyvir_ir::constant::{ConstKind, Int};
use wyvir_ir::instruction::Op;
use wyvir_ir::limits::MAX_NESTING;
use wyvir_ir::metadata::MdKind;
use wyvir_ir::{BadHandle, Body, Constant, Inst, Instruction, Module, Type};

fn freeze(body: &Body) -> Instruction {
    Instruction::new(Op::Freeze, Type::I32, &[body.arg(0).unwrap().into()])
}

#[test]
fn modules_can_be_shared_between_threads() {
    let module = wyvir_ir::text::parse("@g = global i8 1").unwrap();
    let text = std::thread::scope(|scope| scope.spawn(|| module.to_string()).join().unwrap());
    assert_eq!(std::thread::spawn(move || module.to_string()).join().unwrap(), text);
}

#[test]
fn handles_carry_over_to_a_clone_but_later_ones_do_not() {
    let mut original = Body::new(&[Type::I32]);
    let block = original.add_block();
    let shared = original.push(block, freeze(&original));
    let mut clone = original.clone();
    let (ours, theirs) =
        (original.push(block, freeze(&original)), clone.push(block, freeze(&clone)));

    assert_eq!(clone.get(shared), original.get(shared));
    assert_eq!(ours.index(), theirs.index());
    assert_eq!(clone.get(ours), Err(BadHandle::Foreign("instruction")));
    original.erase(shared).unwrap();
    assert_eq!(original.get(shared), Err(BadHandle::Erased("instruction")));
    assert!(clone.get(shared).is_ok());
}

#[test]
fn order_uses_and_attachments_follow_random_edits() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut module = Module::new("edits");
    let nodes = ["a", "b", "c"].map(|text| module.metadata.string(text));
    let kinds = [MdKind::TBAA, MdKind::PROF, MdKind::RANGE];
    let mut body = Body::new(&[Type::I32]);
    let (block, arg) = (body.add_block(), body.arg(0).unwrap());
    let mut expected: Vec<(Inst, [_; 3])> = Vec::new();
    for _ in 0..2000 {
        let at = rng.usize(..=expected.len());
        match (rng.u8(..4), expected.get_mut(at)) {
            (_, None) => expected.push((body.push(block, freeze(&body)), [None; 3])),
            (0, _) => drop(body.erase(expected.remove(at).0).unwrap()),
            (1, Some((next, _))) => {
                let inst = body.create(freeze(&body));
                body.insert_before(*next, inst);
                expected.insert(at, (inst, [None; 3]));
            }
            (_, Some((inst, attached))) => {
                let (kind, node) = (rng.usize(..3), nodes.get(rng.usize(..4)).copied());
                body.attach(*inst, kinds[kind], node);
                attached[kind] = node;
            }
        }
        let attached = |inst| (inst, kinds.map(|kind| body.attachment(inst, kind)));
        assert!(body.insts(block).map(attached).eq(expected.iter().copied()));
        assert!(body.insts(block).rev().eq(expected.iter().rev().map(|it| it.0)));
        assert_eq!(body.uses(arg).len(), expected.len());
    }
}

#[test]
fn a_taken_name_gets_a_suffix_and_an_erased_one_is_free() {
    let mut body = Body::new(&[Type::I32]);
    let block = body.add_block();
    let [first, second] = [(); 2].map(|()| body.push(block, freeze(&body)));
    body.set_name(first, "x");
    body.set_name(second, "x");
    assert_eq!(body.name(second), "x.1");
    body.erase(first).unwrap();
    body.set_name(block, "x");
    assert_eq!(body.value_named("x"), Some(block.into()));
}

#[test]
fn equal_constants_are_one_however_they_are_made() {
    let constants = &mut Module::new("constants").constants;
    let [zero, a] = [0u8, b'a'].map(|byte| constants.add(byte));
    let pair = Type::array(Type::I8, 2);
    assert_eq!(constants.add(255u8), constants.add(-1i8));
    assert_eq!(
        constants.add(Constant::aggregate(&pair, [a, zero])),
        constants.add(Constant::c_string("a"))
    );
    assert_eq!(
        constants.add(Constant::aggregate(&pair, [zero; 2])),
        constants.add(Constant::zero(&pair))
    );
    let splat = constants.add(Constant::aggregate(Type::vector(Type::I8, 2), [a; 2]));
    assert_eq!(constants.of(splat).unwrap().kind, ConstKind::Splat(a));
}

#[test]
fn integers_wrap_and_fit_at_any_width() {
    assert_eq!(Int::from(u128::MAX).wrap(128), Int::from(-1));
    assert_eq!(Int::from(u64::MAX).wrap(65).to_u64(65), Some(u64::MAX));
    assert_eq!(Int::from(-1).to_u64(65), None);
    for (value, fits) in [(-129, false), (-128, true), (255, true), (256, false)] {
        assert_eq!(Int::from(value).fits(8), fits, "{value}");
    }
}

#[test]
fn nothing_can_be_built_past_the_limits() {
    let nest = |depth| (0..depth).fold(Type::I8, |inner, _| Type::array(inner, 1));
    assert_ne!(nest(MAX_NESTING), Type::Oversized);
    assert_eq!(nest(1_000_000), Type::Oversized);
    assert_eq!((0..40).fold(Type::I8, |half, _| Type::structure([&half, &half])), Type::Oversized);

    let constants = &mut Module::new("deep").constants;
    let one = constants.add(1i8);
    let deep = (0..1000)
        .fold(one, |inner, _| constants.add(Constant::aggregate(Type::named("t"), [inner, one])));
    assert_eq!(constants.of(deep).unwrap().ty, Type::Oversized);
}
