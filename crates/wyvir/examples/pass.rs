//! A pass written in Rust, run between two of LLVM's pipelines.
//!
//! The first pipeline removes the divisions that it can. The pass makes those that are left give zero
//! for a divisor of zero. The second pipeline tidies up after it.

use wyvir::prelude::*;

const PROGRAM: &str = "
define internal i32 @divide(i32 %a, i32 %b) {
  %quotient = udiv i32 %a, %b
  ret i32 %quotient
}

define i32 @share(i32 %total, i32 %people) {
  %half = call i32 @divide(i32 %total, i32 2)
  %each = call i32 @divide(i32 %half, i32 %people)
  ret i32 %each
}";

/// Rewrites `a / b` as `(b == 0 ? 0 : a) / max(b, 1)`, and returns how often it did.
fn guard_divisions(module: &mut Module) -> Result<usize, BuildError> {
    let mut divisions = Vec::new();
    for (func, function) in module.globals.functions() {
        for inst in function.body.all_insts() {
            let data = &function.body[inst];
            if let (Op::Binary(BinaryOp::UDiv), &[left, right]) = (&data.op, &data.operands[..]) {
                divisions.push((func, inst, left, right));
            }
        }
    }
    for &(func, inst, left, right) in &divisions {
        Builder::at(module, func, Position::Before(inst))?.checked(|b| {
            let is_zero = b.is_null(right);
            let left = b.select(is_zero, 0, left);
            let right = b.intrinsic("umax", (right, 1));
            b.body_mut().set_operand(inst, 0, left);
            b.body_mut().set_operand(inst, 1, right);
        })?;
    }
    Ok(divisions.len())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut early = wyvir::text::parse(PROGRAM)?.to_llvm()?;
    early.optimize(&Passes::pipeline("cgscc(inline),function(instcombine)"), None)?;

    let mut module = early.to_module()?;
    println!("divisions guarded: {}", guard_divisions(&mut module)?);

    let mut late = module.to_llvm()?;
    late.optimize(&Passes::level(OptLevel::O2), None)?;
    println!("{}", late.to_text()?);

    let code = Engine::new()?.compile(late)?;
    // SAFETY: `share` only computes, and never divides by zero now.
    let share = unsafe { code.function::<extern "C" fn(u32, u32) -> u32>("share")? };
    println!("share(100, 5) = {}", share.call(100, 5));
    println!("share(100, 0) = {}", share.call(100, 0));
    Ok(())
}
