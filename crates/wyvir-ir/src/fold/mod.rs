//! Arithmetic on constants, exact at every integer width and in every floating-point format.
//!
//! Each function gives what the instruction of its name would compute. Where that is undefined, as
//! in a division by zero, it gives `poison`. An operand that only the linker knows, such as the
//! address of a global, makes a constant expression if LLVM has one, and an error if not.
//!
//! ```
//! use wyvir_ir::instruction::{BinaryOp, CastOp};
//! use wyvir_ir::{Constant, Module, Type, fold};
//!
//! let mut module = Module::new("demo");
//! let one = Constant::int(Type::Int(256), 1);
//! let huge = fold::binary(&mut module, BinaryOp::Shl, one, 200)?;
//! let near = fold::cast(&mut module, CastOp::UiToFp, huge, Type::F64)?;
//! assert_eq!(near, module.constants.add(2f64.powi(200)));
//! # Ok::<(), wyvir_ir::BuildError>(())
//! ```

mod evaluate;
mod float;
mod int;

use crate::builder::{BuildError, Operand, OperandList};
use crate::instruction::{BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Op, typing};
use crate::verify::check_instruction;
use crate::{Constant, Instruction, Module, Type, Value};
pub(crate) use evaluate::evaluate;
pub(crate) use float::from_int as int_to_float;

type Folded = Result<Value, BuildError>;

/// Any instruction whose operands are constants.
#[track_caller]
pub fn instruction(module: &mut Module, inst: Instruction) -> Folded {
    let name = inst.op.name();
    if !inst.operands.iter().all(|operand| operand.is_constant()) {
        return Err(BuildError::new(format!("an operand of this `{name}` is not a constant")));
    }
    check_instruction(module, None, &inst).map_err(BuildError::here())?;
    let mut types = inst.operands.iter().map(|&it| type_of(module, it)).chain([inst.ty.clone()]);
    if let Some(flaw) = types.find_map(|ty| ty.flaw().or_else(|| ty.scalar().flaw())) {
        return Err(BuildError::new(flaw));
    }
    if let Some(value) = evaluate(module, &inst) {
        return Ok(value);
    }
    match inst.op {
        Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor)
        | Op::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr)
        | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast)
        | Op::Gep(_)
        | Op::ExtractElement
        | Op::InsertElement
        | Op::ShuffleVector => Ok(module.constants.add(Constant::expr(inst))),
        _ => {
            Err(BuildError::new(format!("this `{name}` cannot be computed until the program runs")))
        }
    }
}

/// An operator with two operands.
#[track_caller]
pub fn binary(
    module: &mut Module,
    op: BinaryOp,
    left: impl Into<Operand>,
    right: impl Into<Operand>,
) -> Folded {
    let operands = pair(module, left.into(), right.into())?;
    instruction(module, Instruction::new(Op::Binary(op), type_of(module, operands[0]), &operands))
}

/// `fneg`
#[track_caller]
pub fn fneg(module: &mut Module, value: impl Into<Operand>) -> Folded {
    let value = resolve(module, value.into(), None)?;
    instruction(module, Instruction::new(Op::FNeg, type_of(module, value), &[value]))
}

/// A cast.
#[track_caller]
pub fn cast(
    module: &mut Module,
    op: CastOp,
    value: impl Into<Operand>,
    to: impl Into<Type>,
) -> Folded {
    let value = resolve(module, value.into(), None)?;
    instruction(module, Instruction::new(Op::Cast(op), to.into(), &[value]))
}

/// `icmp`
#[track_caller]
pub fn icmp(
    module: &mut Module,
    predicate: IntPredicate,
    left: impl Into<Operand>,
    right: impl Into<Operand>,
) -> Folded {
    compare(module, Op::ICmp(predicate), left.into(), right.into())
}

/// `fcmp`
#[track_caller]
pub fn fcmp(
    module: &mut Module,
    predicate: FloatPredicate,
    left: impl Into<Operand>,
    right: impl Into<Operand>,
) -> Folded {
    compare(module, Op::FCmp(predicate), left.into(), right.into())
}

/// `select`
#[track_caller]
pub fn select(
    module: &mut Module,
    condition: impl Into<Operand>,
    then: impl Into<Operand>,
    otherwise: impl Into<Operand>,
) -> Folded {
    let condition = resolve(module, condition.into(), Some(Type::I1))?;
    let [then, otherwise] = pair(module, then.into(), otherwise.into())?;
    let ty = type_of(module, then);
    instruction(module, Instruction::new(Op::Select, ty, &[condition, then, otherwise]))
}

/// `getelementptr`, with flags such as [`Flags::INBOUNDS`].
#[track_caller]
pub fn gep(
    module: &mut Module,
    flags: Flags,
    source: impl Into<Type>,
    base: impl Into<Operand>,
    indices: impl OperandList,
) -> Folded {
    let (source, base) = (source.into(), resolve(module, base.into(), None)?);
    let operands = module.gep_operands(&source, base, indices).map_err(BuildError::here())?;
    let types = Vec::from_iter(operands.iter().map(|&operand| type_of(module, operand)));
    let ty = typing::gep(&types[0], &types[1..]);
    instruction(module, Instruction { op: Op::Gep(source), ty, operands, flags })
}

/// `extractelement`
#[track_caller]
pub fn extract_element(
    module: &mut Module,
    vector: impl Into<Operand>,
    lane: impl Into<Operand>,
) -> Folded {
    let operands = [resolve(module, vector.into(), None)?, resolve(module, lane.into(), None)?];
    let ty = type_of(module, operands[0]).scalar().clone();
    instruction(module, Instruction::new(Op::ExtractElement, ty, &operands))
}

/// `insertelement`
#[track_caller]
pub fn insert_element(
    module: &mut Module,
    vector: impl Into<Operand>,
    element: impl Into<Operand>,
    lane: impl Into<Operand>,
) -> Folded {
    let vector = resolve(module, vector.into(), None)?;
    let ty = type_of(module, vector);
    let element = resolve(module, element.into(), Some(ty.scalar().clone()))?;
    let lane = resolve(module, lane.into(), None)?;
    instruction(module, Instruction::new(Op::InsertElement, ty, &[vector, element, lane]))
}

/// `shufflevector`
#[track_caller]
pub fn shuffle_vector(
    module: &mut Module,
    left: impl Into<Operand>,
    right: impl Into<Operand>,
    mask: impl Into<Operand>,
) -> Folded {
    let [left, right] = pair(module, left.into(), right.into())?;
    let mask = resolve(module, mask.into(), None)?;
    let ty = typing::shuffle(&type_of(module, left), &type_of(module, mask)).unwrap_or(Type::Void);
    instruction(module, Instruction::new(Op::ShuffleVector, ty, &[left, right, mask]))
}

/// `extractvalue`
#[track_caller]
pub fn extract_value(module: &mut Module, aggregate: impl Into<Operand>, path: &[u32]) -> Folded {
    let aggregate = resolve(module, aggregate.into(), None)?;
    let ty = module.structs.nested_member(&type_of(module, aggregate), path).cloned();
    let op = Op::ExtractValue(path.into());
    instruction(module, Instruction::new(op, ty.unwrap_or(Type::Void), &[aggregate]))
}

/// `insertvalue`
#[track_caller]
pub fn insert_value(
    module: &mut Module,
    aggregate: impl Into<Operand>,
    member: impl Into<Operand>,
    path: &[u32],
) -> Folded {
    let aggregate = resolve(module, aggregate.into(), None)?;
    let ty = type_of(module, aggregate);
    let member = resolve(module, member.into(), module.structs.nested_member(&ty, path).cloned())?;
    instruction(module, Instruction::new(Op::InsertValue(path.into()), ty, &[aggregate, member]))
}

#[track_caller]
fn compare(module: &mut Module, op: Op, left: Operand, right: Operand) -> Folded {
    let operands = pair(module, left, right)?;
    let ty = typing::comparison(&type_of(module, operands[0]));
    instruction(module, Instruction::new(op, ty, &operands))
}

/// The type of an operand, or `void` for a bad one, which [`instruction`] reports.
fn type_of(module: &Module, value: Value) -> Type {
    module.type_of(None, value).map_or(Type::Void, Type::clone)
}

#[track_caller]
fn resolve(module: &mut Module, operand: Operand, wanted: Option<Type>) -> Folded {
    operand.resolve(&mut module.constants, wanted.as_ref()).map_err(BuildError::here())
}

/// Two operands that should have one type.
#[track_caller]
fn pair(module: &mut Module, left: Operand, right: Operand) -> Result<[Value; 2], BuildError> {
    if left.is_literal() && !right.is_literal() {
        return pair(module, right, left).map(|[right, left]| [left, right]);
    }
    let left = resolve(module, left, None)?;
    Ok([left, resolve(module, right, Some(type_of(module, left)))?])
}
