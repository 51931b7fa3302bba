//! Builds a function that adds two numbers, prints its IR and its assembly, and calls it.

use wyvir::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = Module::new("sum");
    let mut b = module.define("sum", Type::I64, &[Type::I64, Type::I64]);
    let [x, y] = b.params(["x", "y"]);
    let total = b.named("total").add(x, y);
    b.ret(total);
    b.finish()?;
    println!("{module}");

    let engine = Engine::new()?;
    println!("{}", engine.machine().emit_assembly(&module)?);

    let code = engine.compile(&module)?;
    // SAFETY: `sum` only adds.
    let sum = unsafe { code.function::<extern "C" fn(i64, i64) -> i64>("sum")? };
    println!("{}", sum.call(17, 42));
    Ok(())
}
