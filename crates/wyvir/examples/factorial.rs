//! A global variable, a call from one function to another, and a loop whose blocks and phis are
//! written by hand. `Builder::variable` and `Builder::for_range` would make them for you.

use wyvir::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = Module::new("factorial");
    let calls = module.global_variable("calls", Type::I32, 0)?;

    // Multiplies, and counts how often it has.
    let mut b = module.define("multiply", Type::I64, &[Type::I64, Type::I64]);
    let [x, y] = b.params(["x", "y"]);
    let before = b.load(Type::I32, calls);
    let after = b.add(before, 1);
    b.store(after, calls);
    let product = b.mul(x, y);
    b.ret(product);
    let multiply = b.finish()?;
    module.globals[multiply].linkage = Linkage::Internal;

    let mut b = module.define("factorial", Type::I64, &[Type::I64]);
    let [n] = b.params(["n"]);
    let (entry, again, done) = (b.current_block(), b.block("again"), b.block("done"));
    b.br(again);

    b.switch_to(again);
    let i = b.named("i").phi(Type::I64);
    let so_far = b.named("so_far").phi(Type::I64);
    let product = b.named("product").call(multiply, [so_far, i]);
    let next = b.named("next").add(i, 1);
    let more = b.named("more").icmp(IntPredicate::Ule, next, n);
    b.cond_br(more, again, done);
    b.add_incoming(i, 1, entry);
    b.add_incoming(i, next, again);
    b.add_incoming(so_far, 1, entry);
    b.add_incoming(so_far, product, again);

    b.switch_to(done);
    b.ret(product);
    b.finish()?;
    println!("{module}");

    let code = Engine::new()?.compile(&module)?;
    // SAFETY: `factorial` touches only its own module's counter.
    let factorial = unsafe { code.function::<extern "C" fn(u64) -> u64>("factorial")? };
    println!("10! = {}", factorial.call(10));
    // SAFETY: `calls` is an `i32`, and nothing is writing it.
    println!("after {} calls", unsafe { code.symbol("calls")?.read::<i32>()? });
    Ok(())
}
