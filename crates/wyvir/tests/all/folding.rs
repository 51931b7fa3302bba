//! Folded constants equal what the machine computes.

use fastrand::Rng;
use wyvir::constant::{ConstKind, Int};
use wyvir::instruction::typing::cast_is_valid;
use wyvir::prelude::*;
use wyvir::types::FloatKind;

use crate::{call, pick};

const WIDTHS: [u32; 12] = [1, 2, 7, 8, 16, 31, 32, 64, 65, 80, 128, 200];

fn floats() -> Vec<Type> {
    let x87 = cfg!(target_arch = "x86_64").then_some(Type::Float(FloatKind::X86Fp80));
    [Type::F16, Type::BF16, Type::F32, Type::F64, Type::F128].into_iter().chain(x87).collect()
}

fn number(rng: &mut Rng, ty: &Type) -> Constant {
    if let Type::Float(kind) = ty {
        let special = [0.0, -0.0, 1.0, 0.5, -2.5, 65504.0, 1e-7, 1e-40, 5e-324, 1e30, f64::MAX];
        let value = match rng.u8(..10) {
            0 => pick(rng, &[f64::INFINITY, f64::NEG_INFINITY, f64::NAN]),
            1..=3 => pick(rng, &special),
            _ => (rng.f64() - 0.3) * 2f64.powi(rng.i32(-8..70) / rng.i32(1..6)),
        };
        let mut constant = Constant::float(ty, value);
        if let (ConstKind::Float(bits), true) =
            (&mut constant.kind, kind.bits() > 64 && value.is_normal())
        {
            *bits ^= u128::from(rng.u16(..));
        }
        return constant;
    }
    let (bits, one) = (ty.int_bits().unwrap(), Int::from(1).to_big());
    let value = match rng.u8(..6) {
        0 => Int::from(rng.i8(-2..3)).to_big(),
        1 => Int::from(rng.u32(..=bits)).to_big(),
        2 => (one << rng.u32(..bits)) + rng.i8(-1..2),
        3 => (one << (bits - 1)) - rng.u8(..2),
        _ => ((one * rng.i128(..)) << 128 | Int::from(rng.u128(..)).to_big()) >> rng.u32(..250),
    };
    Constant::int(ty, value)
}

/// Whether LLVM's machine code for a cast is right for every operand.
fn is_exact(op: CastOp, from: &Type, to: &Type) -> bool {
    let (from_bits, to_bits) = (from.primitive_bits().unwrap(), to.primitive_bits().unwrap());
    match op {
        // x87 has bit patterns that are not numbers.
        CastOp::BitCast => to_bits != 80,
        // It rounds twice on the way to 16 bits, and lets no wide integer overflow to infinity.
        CastOp::FpTrunc => to_bits > 16 || *from == Type::F32,
        CastOp::SiToFp | CastOp::UiToFp => from_bits <= if to_bits > 16 { 128 } else { 16 },
        _ => true,
    }
}

/// A random operation, on operands that pass through `input`.
fn operation(
    b: &mut Builder<'_>,
    rng: &mut Rng,
    input: fn(&mut Builder<'_>, Constant) -> Value,
) -> Value {
    let types = Vec::from_iter(WIDTHS.map(Type::Int).into_iter().chain(floats()).chain(floats()));
    let ty = pick(rng, &types);
    let (left, right) = (input(b, number(rng, &ty)), input(b, number(rng, &ty)));
    match rng.u8(..8) {
        0 if ty.is_int() => b.icmp(pick(rng, IntPredicate::ALL), left, right),
        0 => b.fcmp(pick(rng, FloatPredicate::ALL), left, right),
        1 if ty.is_float() => b.fneg(left),
        1..=3 => {
            let to = pick(rng, &types);
            let is_valid = |&op: &CastOp| cast_is_valid(op, &ty, &to) && is_exact(op, &ty, &to);
            let casts = Vec::from_iter(CastOp::ALL.iter().copied().filter(is_valid));
            if casts.is_empty() { left } else { b.cast(pick(rng, &casts), left, to) }
        }
        _ => {
            let ops = BinaryOp::ALL.iter().filter(|op| op.is_float() == ty.is_float());
            b.binary(pick(rng, &Vec::from_iter(ops.copied())), left, right)
        }
    }
}

/// A constant that LLVM cannot see, and so cannot fold itself.
fn hidden(b: &mut Builder<'_>, constant: Constant) -> Value {
    let ty = constant.ty.clone();
    let global = b.module_mut().global_variable("", &ty, constant).unwrap();
    b.volatile().load(ty, global)
}

#[test]
fn folded_constants_equal_what_the_jit_computes() {
    let (mut module, mut seeds) = (Module::new("folding"), Vec::new());
    for seed in 0..2500 {
        let mut b = module.define(format!("same{seed}"), Type::I64, &[Type::I64]);
        b.set_folding(true);
        let folded = operation(&mut b, &mut Rng::with_seed(seed), |b, constant| b.value(constant));
        let Constant { ty, kind } = b.module().constants.of(folded).expect("it folds").clone();
        // Poison stands for an operation that has no result to compare, and may trap.
        if kind == ConstKind::Poison {
            b.unreachable();
        } else {
            let computed = operation(&mut b, &mut Rng::with_seed(seed), hidden);
            let bits = Type::Int(ty.primitive_bits().unwrap() as u32);
            let (left, right) = (b.bitcast(computed, &bits), b.bitcast(folded, &bits));
            let mut same = b.icmp(IntPredicate::Eq, left, right);
            if ty.is_float() {
                let [left, right] =
                    [computed, folded].map(|it| b.fcmp(FloatPredicate::Uno, it, it));
                let both_nan = b.and(left, right);
                same = b.or(same, both_nan);
            }
            let same = b.zext(same, Type::I64);
            b.ret(same);
            seeds.push(seed);
        }
        b.finish().unwrap();
    }
    assert!(seeds.len() > 2000);
    // The instructions that some CPUs have for `bfloat` flush its subnormal numbers to zero.
    let baseline = TargetMachine::builder().opt_level(OptLevel::O0).build().unwrap();
    let engine = Engine::builder().compiler(wyvir::Compiler::new(&baseline)).build().unwrap();
    let code = engine.compile(&module).unwrap();
    for name in seeds.iter().map(|seed| format!("same{seed}")) {
        let text =
            || wyvir::text::Printer::new(&module).global(module.function(&name).unwrap().global());
        assert_eq!(call(&code, &name, 0), 1, "{}", text());
    }
}

/// This reaches what no machine here computes exactly: double-double, and the other casts.
#[test]
fn folded_constants_equal_llvms_own_folding() {
    let ppc = Type::Float(FloatKind::PpcFp128);
    let integers = [32, 64, 100, 200].map(Type::Int);
    let types = [[Type::F16, Type::BF16, Type::F64, ppc], integers].concat();
    let mut modules = [Module::new("folding"), Module::new("folding")];
    for (seed, side) in (0..600).flat_map(|seed| [(seed, 0), (seed, 1)]) {
        let mut rng = Rng::with_seed(seed);
        let (from, mut to) = (pick(&mut rng, &types), pick(&mut rng, &types));
        let is_cast = rng.bool() && from != to && from.primitive_bits() != to.primitive_bits();
        if !is_cast {
            to = from.clone();
        }
        let finite = |rng: &mut Rng| match from {
            Type::Float(_) => Constant::float(&from, (rng.f64() + 0.01) * 1000.0),
            _ => number(rng, &from),
        };
        let mut b = modules[side].define(format!("f{seed}"), &to, &[]);
        b.set_folding(side == 0);
        let (left, right) = (finite(&mut rng), finite(&mut rng));
        let mut value = match from {
            Type::Float(_) => {
                b.binary(pick(&mut rng, &[BinaryOp::FAdd, BinaryOp::FMul]), left, right)
            }
            _ => b.mul(left, right),
        };
        value = b.convert(value, to, rng.bool());
        b.ret(value);
        b.finish().unwrap();
    }
    let [ours, mut theirs] = modules.map(|module| module.to_llvm().unwrap());
    theirs.optimize(&Passes::pipeline("instsimplify"), None).unwrap();
    // When the second half of a double-double is zero, its sign means nothing.
    let second_halves = |text: String| text.replace("8000000000000000\n", "0000000000000000\n");
    let [ours, theirs] = [ours, theirs].map(|module| second_halves(module.to_text().unwrap()));
    for (ours, theirs) in ours.split("define").zip(theirs.split("define")) {
        assert_eq!(ours, theirs);
    }
}
