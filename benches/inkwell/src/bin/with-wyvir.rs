use wyvir::prelude::*;
use wyvir_bench_inkwell::{FUNCTIONS, LAYOUT, ROUNDS, TRIPLE, measure};

fn build() -> Result<Module, Box<dyn std::error::Error>> {
    let mut module = Module::new("bench");
    (module.triple, module.layout) = (TRIPLE.into(), LAYOUT.parse()?);
    let helper = module.declare("helper", Type::I64, &[Type::I64, Type::I64])?;
    for function in 0..FUNCTIONS {
        let mut b = module.define(format!("f{function}"), Type::I64, &[Type::I64, Type::PTR]);
        let (mut x, array) = (b.param(0), b.param(1));
        for round in 0..ROUNDS {
            let (then, otherwise, join) = (b.block(""), b.block(""), b.block(""));
            let index = b.and(x, 255);
            let address = b.gep(Type::I64, array, [index]);
            let loaded = b.load(Type::I64, address);
            let sum = b.nsw().add(loaded, round);
            let product = b.mul(sum, x);
            let less = b.icmp(IntPredicate::Slt, product, loaded);
            b.cond_br(less, then, otherwise);

            b.switch_to(then);
            let real = b.sitofp(product, Type::F64);
            let scaled = b.fmul(real, 1.5);
            let moved = b.fadd(scaled, real);
            let first = b.fptosi(moved, Type::I64);
            b.br(join);

            b.switch_to(otherwise);
            let shifted = b.lshr(product, 3);
            let second = b.call(helper, [shifted, sum]);
            b.br(join);

            b.switch_to(join);
            let merged = b.phi(Type::I64);
            b.add_incoming(merged, first, then);
            b.add_incoming(merged, second, otherwise);
            let mixed = b.xor(merged, x);
            let chosen = b.select(less, mixed, sum);
            b.store(chosen, address);
            x = b.sub(chosen, index);
        }
        b.ret(x);
        b.finish()?;
    }
    Ok(module)
}

fn main() {
    measure(|| build().unwrap(), Module::to_string);
}
