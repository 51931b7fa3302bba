//! Turns the `mul` and `shl` constant expressions of older bitcode into instructions.

use rustc_hash::FxHashMap;

use super::error::{Result, fail};
use crate::constant::{ConstKind, Constants};
use crate::instruction::{BinaryOp, Op};
use crate::{Body, Constant, Func, Inst, Instruction, Module, Type, Value};

pub(super) fn expand(module: &mut Module) -> Result {
    // By index, whether a constant is retired or is made of one that is.
    let mut affected = vec![false; module.constants.capacity()];
    for (handle, constant) in module.constants.iter() {
        let is_retired = matches!(&constant.kind, ConstKind::Expr(expr)
            if matches!(expr.inst.op, Op::Binary(BinaryOp::Mul | BinaryOp::Shl)));
        affected[handle.index()] =
            is_retired || constant.operands().iter().any(|&it| is_affected(&affected, it));
    }
    for (_, data) in module.globals.iter() {
        if data.operands().any(|operand| is_affected(&affected, operand)) {
            fail!("`@{}` holds a `mul` or `shl` constant, which LLVM no longer has", data.name());
        }
    }
    for func in module.globals.functions().map(|it| it.0).collect::<Vec<Func>>() {
        let body = &mut module.globals.function_mut(func)?.body;
        // None of these expressions can trap, so each is computed once, as the function begins.
        let Some(first) = body.all_insts().next() else { continue };
        let insts: Vec<Inst> = body.all_insts().collect();
        let (constants, done) = (&mut module.constants, FxHashMap::default());
        let mut expander = Expander { constants, affected: &affected, body, first, done };
        for inst in insts {
            for position in 0..expander.body[inst].operands.len() {
                let operand = expander.value(expander.body[inst].operands[position])?;
                expander.body.set_operand(inst, position, operand);
            }
        }
    }
    Ok(())
}

fn is_affected(affected: &[bool], value: Value) -> bool {
    value.as_const().is_some_and(|it| affected.get(it.index()) == Some(&true))
}

struct Expander<'a> {
    constants: &'a mut Constants,
    affected: &'a [bool],
    body: &'a mut Body,
    first: Inst,
    done: FxHashMap<Value, Value>,
}

impl Expander<'_> {
    /// What stands for `value` from now on. The pool limits how deep this recurses.
    fn value(&mut self, value: Value) -> Result<Value> {
        if let Some(&result) = self.done.get(&value) {
            return Ok(result);
        }
        let constant = self.constants.of(value).filter(|_| is_affected(self.affected, value));
        let Some(mut constant) = constant.cloned() else { return Ok(value) };
        for operand in constant.operands_mut() {
            *operand = self.value(*operand)?;
        }
        let Constant { ty, kind } = constant;
        let poison = self.constants.add(Constant::poison(&ty));
        let result = match kind {
            ConstKind::Expr(expr) => self.insert(expr.inst),
            ConstKind::Aggregate(members) => (0..)
                .zip(members)
                .fold(poison, |whole, (index, member)| self.set_member(&ty, whole, index, member)),
            ConstKind::Splat(lane) => {
                let mask = self.constants.add(Constant::zero(ty.with_scalar(Type::I32)));
                let one = self.set_member(&ty, poison, 0, lane);
                self.insert(Instruction::new(Op::ShuffleVector, ty, &[one, poison, mask]))
            }
            _ => fail!("a `mul` or `shl` constant stands where no instruction can"),
        };
        self.done.insert(value, result);
        Ok(result)
    }

    fn set_member(&mut self, ty: &Type, whole: Value, index: u32, member: Value) -> Value {
        let data = if ty.as_vector().is_some() {
            let index = self.constants.add(index);
            Instruction::new(Op::InsertElement, ty.clone(), &[whole, member, index])
        } else {
            Instruction::new(Op::InsertValue([index].into()), ty.clone(), &[whole, member])
        };
        self.insert(data)
    }

    fn insert(&mut self, data: Instruction) -> Value {
        let inst = self.body.create(data);
        self.body.insert_before(self.first, inst);
        inst.into()
    }
}
