//! The checks that one instruction allows by itself: operands, result type and flags.

use super::Check;
use crate::constant::ConstKind;
use crate::global::Function;
use crate::instruction::{Access, CastOp, Flags, Op, Ordering, RmwOp, SyncScope, typing};
use crate::{Instruction, Module, Type, Value, ValueKind};

/// How many operands are checked without an allocation.
const FEW_OPERANDS: usize = 8;

/// Checks the number and types of an instruction's operands, its result type and its flags. The
/// error says what is wrong.
///
/// `function` is where the instruction is or will be, and `None` for a constant expression. What
/// depends on other instructions, or on struct bodies that may yet be given, is not checked.
///
/// ```
/// use wyvir_ir::instruction::{BinaryOp, Op};
/// use wyvir_ir::verify::check_instruction;
/// use wyvir_ir::{Instruction, Module, Type};
///
/// let mut module = Module::new("demo");
/// let operands = [module.constants.add(1i32), module.constants.add(1i64)];
/// let add = Instruction::new(Op::Binary(BinaryOp::Add), Type::I32, &operands);
/// assert_eq!(
///     check_instruction(&module, None, &add).unwrap_err(),
///     "the operands of `add` must have one type, but are `i32` and `i64`"
/// );
/// ```
pub fn check_instruction(
    module: &Module,
    function: Option<&Function>,
    inst: &Instruction,
) -> Result<(), String> {
    check(module, function, inst).map_err(|message| *message.0)
}

#[inline]
pub(super) fn check(module: &Module, function: Option<&Function>, inst: &Instruction) -> Check {
    let body = function.map(|function| &function.body);
    let operands = &inst.operands[..];
    let (mut few, mut many);
    let types = if operands.len() <= FEW_OPERANDS {
        few = [&Type::Void; FEW_OPERANDS];
        &mut few[..operands.len()]
    } else {
        many = vec![&Type::Void; operands.len()];
        &mut many[..]
    };
    for (index, &operand) in operands.iter().enumerate() {
        let position = index + 1;
        match module.type_of(body, operand) {
            Ok(Type::Void) => fail!("operand {position} of `{}` has no value", inst.op.name()),
            Ok(ty) => types[index] = ty,
            Err(bad) => fail!("operand {position} of `{}` is unusable: {bad}", inst.op.name()),
        }
    }
    let typed = Typed { module, function, inst, types };
    typed.check()?;
    if inst.flags.is_empty() { Ok(()) } else { typed.flags() }
}

/// Whether fast-math flags apply to a `select`, `phi` or `call` of this type.
pub(super) fn is_float_like(mut ty: &Type) -> bool {
    if let Type::Struct(body) = ty {
        return (body.fields.first()).is_some_and(|first| {
            first.scalar().is_float() && body.fields.iter().all(|field| field == first)
        });
    }
    while let Type::Array(array) = ty {
        ty = &array.element;
    }
    ty.scalar().is_float()
}

/// Whether the type is that of a run-time value, unlike a label or metadata.
#[inline]
fn is_data(ty: &Type) -> bool {
    ty.is_first_class() && !matches!(ty, Type::Label | Type::Metadata)
}

/// An instruction whose operands are all live, with their types.
struct Typed<'a> {
    module: &'a Module,
    function: Option<&'a Function>,
    inst: &'a Instruction,
    types: &'a [&'a Type],
}

impl<'a> Typed<'a> {
    #[cold]
    fn name(&self) -> &'static str {
        self.inst.op.name()
    }

    #[inline]
    fn exactly<const N: usize>(&self) -> Check<[&'a Type; N]> {
        match self.types.try_into() {
            Ok(types) => Ok(types),
            Err(_) => {
                let plural = if N == 1 { "" } else { "s" };
                fail!("`{}` takes {N} operand{plural}, but has {}", self.name(), self.types.len())
            }
        }
    }

    #[cold]
    fn wrong_count(&self) -> Check {
        fail!("`{}` cannot have {} operands", self.name(), self.types.len())
    }

    /// Requires `holds` of the operand in `role`, which has type `ty` and should be `wanted`.
    #[inline]
    fn expect(&self, holds: bool, role: &str, wanted: &str, ty: &Type) -> Check {
        ensure!(holds, "the {role} of `{}` must be {wanted}, but is `{ty}`", self.name());
        Ok(())
    }

    #[inline]
    fn same(&self, roles: &str, a: &Type, b: &Type) -> Check {
        let name = || self.name();
        ensure!(a == b, "the {roles} of `{}` must have one type, but are `{a}` and `{b}`", name());
        Ok(())
    }

    #[inline]
    fn gives(&self, ty: &Type) -> Check {
        let found = &self.inst.ty;
        ensure!(found == ty, "this `{}` gives `{ty}`, but has the type `{found}`", self.name());
        Ok(())
    }

    #[inline]
    fn address(&self, ty: &Type) -> Check {
        self.expect(ty.is_ptr(), "address", "a pointer", ty)
    }

    #[inline]
    fn blocks<'v>(&self, role: &str, operands: impl IntoIterator<Item = &'v Value>) -> Check {
        let all = operands.into_iter().all(|operand| operand.as_block().is_some());
        ensure!(all, "each {role} of `{}` must be a block", self.name());
        Ok(())
    }

    /// Requires a type that memory can hold, as far as can be told without struct bodies.
    #[inline]
    fn storable(&self, role: &str, ty: &Type) -> Check {
        self.expect(is_data(ty) && !matches!(ty, Type::Token), role, "of a sized type", ty)
    }

    fn check(&self) -> Check {
        match &self.inst.op {
            Op::Load(access) => {
                self.address(self.exactly::<1>()?[0])?;
                self.storable("result", &self.inst.ty)?;
                self.access(access, &self.inst.ty, &[Ordering::Release, Ordering::AcqRel])
            }
            Op::Store(access) => {
                let [value, address] = self.exactly()?;
                self.address(address)?;
                self.storable("value", value)?;
                self.access(access, value, &[Ordering::Acquire, Ordering::AcqRel])?;
                self.gives(&Type::Void)
            }
            Op::Alloca(alloca) => {
                let [count] = self.exactly()?;
                self.expect(count.is_int(), "count", "an integer", count)?;
                self.storable("slot", &alloca.ty)?;
                self.expect(self.inst.ty.is_ptr(), "result", "a pointer", &self.inst.ty)
            }
            Op::Gep(source) => self.gep(source),
            Op::Fence(..) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => self.atomic(),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.call(),
            Op::Binary(op) => {
                let [left, right] = self.exactly()?;
                self.same("operands", left, right)?;
                self.number(op.is_float(), left)?;
                self.gives(left)
            }
            Op::FNeg => {
                let [value] = self.exactly()?;
                self.number(true, value)?;
                self.gives(value)
            }
            Op::Cast(op) => {
                let ([from], to) = (self.exactly()?, &self.inst.ty);
                ensure!(
                    typing::cast_is_valid(*op, from, to),
                    "`{op}` cannot convert `{from}` to `{to}`: it {}",
                    purpose(*op)
                );
                Ok(())
            }
            Op::ICmp(_) | Op::FCmp(_) => {
                let [left, right] = self.exactly()?;
                self.same("operands", left, right)?;
                if matches!(self.inst.op, Op::FCmp(_)) || !left.scalar().is_ptr() {
                    self.number(matches!(self.inst.op, Op::FCmp(_)), left)?;
                }
                self.gives(&typing::comparison(left))
            }
            Op::Select => {
                let [condition, then, otherwise] = self.exactly()?;
                self.same("choices", then, otherwise)?;
                self.expect(is_data(then) && *then != Type::Token, "choice", "a value", then)?;
                let fits = *condition.scalar() == Type::I1
                    && condition.lanes().is_none_or(|lanes| then.lanes() == Some(lanes));
                self.expect(fits, "condition", "`i1`, or one for each lane", condition)?;
                self.gives(then)
            }
            Op::Freeze => {
                let [value] = self.exactly()?;
                self.expect(is_data(value), "operand", "a value", value)?;
                self.gives(value)
            }
            Op::Phi => self.phi(),
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => self.vector(),
            Op::ExtractValue(path) => self.gives(self.member(self.exactly::<1>()?[0], path)?),
            Op::InsertValue(path) => {
                let [aggregate, value] = self.exactly()?;
                self.same("member and its new value", self.member(aggregate, path)?, value)?;
                self.gives(aggregate)
            }
            Op::VaArg => {
                let [list] = self.exactly()?;
                self.expect(is_data(list), "list", "a value", list)?;
                self.expect(is_data(&self.inst.ty), "result", "a value", &self.inst.ty)
            }
            Op::Debug { kind, list } => {
                let values = self.types.len().checked_sub(kind.fixed_operands());
                let wanted = usize::from(kind.fixed_operands() > 1);
                if values.is_none_or(|count| count != wanted && !(*list && wanted == 1)) {
                    return self.wrong_count();
                }
                self.gives(&Type::Void)
            }
            Op::Ret | Op::Br | Op::Switch | Op::IndirectBr | Op::Unreachable => self.branch(),
            Op::Resume | Op::LandingPad | Op::CatchPad | Op::CleanupPad => self.exception(),
            Op::CatchSwitch { .. } | Op::CatchRet | Op::CleanupRet => self.exception(),
        }
    }

    #[inline]
    fn number(&self, float: bool, ty: &Type) -> Check {
        let name = || self.name();
        match ty.scalar() {
            Type::Float(_) if float => Ok(()),
            Type::Int(_) if !float => Ok(()),
            _ if float => fail!("`{}` works on floating-point numbers, not on `{ty}`", name()),
            _ => fail!("`{}` works on integers, not on `{ty}`", name()),
        }
    }

    fn flags(&self) -> Check {
        let Instruction { op, ty, flags, .. } = self.inst;
        let extra = *flags - op.allowed_flags();
        let words = || extra.keywords().collect::<Vec<_>>().join(" ");
        ensure!(extra.is_empty(), "`{}` cannot be marked `{}`", self.name(), words());
        ensure!(
            !matches!(op, Op::Select | Op::Phi | Op::Call(_)) || is_float_like(ty),
            "fast-math flags need a floating-point result, but this `{}` gives `{ty}`",
            self.name()
        );
        let half_inbounds = *flags & Flags::INBOUNDS == Flags::INBOUNDS - Flags::NUSW;
        ensure!(!half_inbounds, "`inbounds` cannot do without `nusw`");
        Ok(())
    }

    fn branch(&self) -> Check {
        let operands = &self.inst.operands[..];
        match (&self.inst.op, self.types) {
            (Op::Ret, [] | [_]) => {
                let found = self.types.first().copied().unwrap_or(&Type::Void);
                let wanted = self.function.map_or(found, |function| &function.signature().ret);
                ensure!(found == wanted, "the function returns `{wanted}`, not `{found}`");
            }
            (Op::Br, [_]) => self.blocks("destination", operands)?,
            (Op::Br, [condition, _, _]) => {
                self.expect(matches!(condition, Type::Int(1)), "condition", "`i1`", condition)?;
                self.blocks("destination", &operands[1..])?;
            }
            (Op::Switch, [value, ..]) if operands.len().is_multiple_of(2) => {
                self.expect(value.is_int(), "value", "an integer", value)?;
                self.blocks("destination", operands.iter().skip(1).step_by(2))?;
                for (&case, ty) in operands.iter().zip(self.types).skip(2).step_by(2) {
                    self.same("value and the cases", value, ty)?;
                    let is_number = self.module.constants.as_int(case).is_some();
                    ensure!(is_number, "each case of `switch` must be an integer constant");
                }
            }
            (Op::IndirectBr, [address, ..]) => {
                self.address(address)?;
                self.blocks("destination", &operands[1..])?;
            }
            (Op::Unreachable, []) => {}
            _ => return self.wrong_count(),
        }
        self.gives(&Type::Void)
    }

    fn phi(&self) -> Check {
        let Instruction { ty, operands, .. } = self.inst;
        if !operands.len().is_multiple_of(2) {
            return self.wrong_count();
        }
        ensure!(is_data(ty) && *ty != Type::Token, "a `phi` cannot have the type `{ty}`");
        for &found in self.types.iter().step_by(2) {
            ensure!(found == ty, "a `phi` of `{ty}` cannot take a value of type `{found}`");
        }
        self.blocks("source", operands.iter().skip(1).step_by(2))
    }

    fn exception(&self) -> Check {
        let operands = &self.inst.operands[..];
        let pad = |ty: &Type| self.expect(*ty == Type::Token, "pad", "a token", ty);
        match (&self.inst.op, self.types) {
            (Op::Resume, [value]) => {
                self.expect(is_data(value), "operand", "a value", value)?;
                self.gives(&Type::Void)
            }
            (Op::LandingPad, clauses) => {
                for (operand, ty) in operands.iter().zip(clauses) {
                    ensure!(operand.is_constant(), "a clause of `landingpad` must be a constant");
                    let fits = matches!(ty, Type::Ptr { .. } | Type::Array(_));
                    self.expect(fits, "clause", "a pointer or an array", ty)?;
                }
                let ty = &self.inst.ty;
                self.expect(is_data(ty), "result", "a value", ty)
            }
            (Op::CatchPad | Op::CleanupPad, [parent, arguments @ ..]) => {
                pad(parent)?;
                for ty in arguments {
                    self.expect(is_data(ty), "argument", "a value", ty)?;
                }
                self.gives(&Type::Token)
            }
            (Op::CatchSwitch { has_unwind }, [parent, dests @ ..]) => {
                pad(parent)?;
                ensure!(dests.len() > usize::from(*has_unwind), "`catchswitch` needs a handler");
                self.blocks("destination", &operands[1..])?;
                self.gives(&Type::Token)
            }
            (Op::CatchRet, [from, _]) | (Op::CleanupRet, [from] | [from, _]) => {
                pad(from)?;
                self.blocks("destination", &operands[1..])?;
                self.gives(&Type::Void)
            }
            _ => self.wrong_count(),
        }
    }

    fn call(&self) -> Check {
        let Some(call) = self.inst.as_call() else { return self.wrong_count() };
        let signature = &call.site.signature;
        self.expect(self.types[0].is_ptr(), "callee", "a pointer", self.types[0])?;
        let (given, wanted) = (call.args.len(), signature.params.len());
        ensure!(
            given == wanted || (given > wanted && signature.variadic),
            "{} takes {}{wanted} argument{}, but is given {given}",
            self.callee(),
            if signature.variadic { "at least " } else { "" },
            if wanted == 1 { "" } else { "s" }
        );
        for (position, (param, &ty)) in (1..).zip(signature.params.iter().zip(&self.types[1..])) {
            ensure!(
                param == ty || (*param == Type::Metadata && *ty != Type::Label),
                "argument {position} of {} must be `{param}`, but is `{ty}`",
                self.callee()
            );
        }
        for ty in &self.types[1 + wanted..self.types.len() - call.dests.len()] {
            let fits = is_data(ty) || **ty == Type::Metadata;
            self.expect(fits, "argument", "a value", ty)?;
        }
        self.blocks("destination", call.dests)?;
        let is_plain = matches!(self.inst.op, Op::Call(_));
        ensure!(is_plain || call.site.tail.is_none(), "`{}` cannot be a tail call", self.name());
        self.gives(&signature.ret)
    }

    #[cold]
    fn callee(&self) -> String {
        match self.inst.operands[0].kind() {
            ValueKind::Global(global) if !self.module[global].name().is_empty() => {
                format!("`{}`", crate::escape::spell_name('@', self.module[global].name()))
            }
            _ => "the callee".into(),
        }
    }

    fn gep(&self, source: &Type) -> Check {
        let Some((base, indices)) = self.types.split_first() else { return self.wrong_count() };
        self.expect(base.scalar().is_ptr(), "base", "a pointer or a vector of them", base)?;
        let mut lanes = base.lanes();
        for index in indices.iter().filter(|index| !index.is_int()) {
            self.expect(index.scalar().is_int(), "index", "an integer", index)?;
            let agrees = lanes.is_none() || lanes == index.lanes();
            ensure!(agrees, "the vector operands of `getelementptr` must have equal lengths");
            lanes = index.lanes();
        }
        self.storable("source", source)?;
        let (Module { structs, constants, .. }, path) = (self.module, &self.inst.operands[1..]);
        if let Err(position) = typing::gep_target(structs, constants, source, path) {
            let outer = typing::gep_target(structs, constants, source, &path[..position]);
            let (outer, position) = (outer.unwrap_or(source), position + 1);
            match structs.body(outer).map(|body| body.fields.len()) {
                Some(len) => fail!(
                    "index {position} of `getelementptr` chooses a field of `{outer}`, \
                     so it must be an `i32` constant below {len}"
                ),
                None => fail!("index {position} of `getelementptr` cannot go into `{outer}`"),
            }
        }
        match lanes {
            None => self.gives(base),
            Some(_) => self.gives(&typing::gep(base, indices.iter().copied())),
        }
    }

    fn member(&self, aggregate: &'a Type, path: &[u32]) -> Check<&'a Type> {
        self.expect(aggregate.is_aggregate(), "operand", "a struct or an array", aggregate)?;
        ensure!(!path.is_empty(), "`{}` needs an index", self.name());
        path.iter().try_fold(aggregate, |ty, &index| {
            let member = self.module.structs.member(ty, index.into());
            member.ok_or_else(|| format!("`{ty}` has no member {index}").into())
        })
    }

    fn vector(&self) -> Check {
        let (vector, last) = match self.inst.op {
            Op::ExtractElement => self.exactly().map(|[vector, last]| (vector, last))?,
            _ => self.exactly().map(|[vector, _, last]| (vector, last))?,
        };
        self.expect(vector.lanes().is_some(), "first operand", "a vector", vector)?;
        if self.inst.op == Op::ShuffleVector {
            self.same("inputs", vector, self.types[1])?;
            self.shuffle_mask(vector, last)?;
            return self.gives(&last.with_scalar(vector.scalar().clone()));
        }
        self.expect(last.is_int(), "index", "an integer", last)?;
        if self.inst.op == Op::ExtractElement {
            return self.gives(vector.scalar());
        }
        self.same("lanes and the new element", vector.scalar(), self.types[1])?;
        self.gives(vector)
    }

    fn shuffle_mask(&self, input: &Type, ty: &Type) -> Check {
        let (len, scalable) = input.lanes().unwrap_or_default();
        let fits = *ty.scalar() == Type::I32 && ty.lanes().is_some_and(|it| it.1 == scalable);
        self.expect(fits, "mask", "a vector of `i32`, scalable only if the inputs are", ty)?;
        let constants = &self.module.constants;
        let kind = |value| constants.of(value).map(|constant| &constant.kind);
        let lanes = match kind(self.inst.operands[2]) {
            Some(ConstKind::Zero | ConstKind::Undef | ConstKind::Poison) => &[],
            Some(ConstKind::Aggregate(lanes)) if !scalable => &lanes[..],
            Some(ConstKind::Splat(lane)) if !scalable => std::slice::from_ref(lane),
            _ if scalable => fail!("the mask of a scalable `shufflevector` must be zero or poison"),
            _ => fail!("the mask of `shufflevector` must be a constant"),
        };
        let limit = 2 * u64::from(len);
        for &lane in lanes {
            let fits = matches!(kind(lane), Some(ConstKind::Undef | ConstKind::Poison))
                || constants.as_u64(lane).is_some_and(|index| index < limit);
            ensure!(fits, "each lane of this mask must be a number below {limit}, or poison");
        }
        Ok(())
    }

    /// Checks a load or a store of a `ty`, which cannot have the `forbidden` orderings.
    #[inline]
    fn access(&self, access: &Access, ty: &Type, forbidden: &[Ordering]) -> Check {
        if access.ordering == Ordering::NotAtomic {
            let unscoped = access.scope == SyncScope::SYSTEM;
            ensure!(unscoped, "a `{}` that is not atomic cannot have a `syncscope`", self.name());
            return Ok(());
        }
        self.ordered(access.ordering, access.scope, forbidden)?;
        let fits = matches!(ty.scalar(), Type::Int(_) | Type::Float(_) | Type::Ptr { .. });
        self.expect(fits, "atomic value", "a number, a pointer or a vector", ty)?;
        self.atomic_size(ty)
    }

    fn ordered(&self, ordering: Ordering, scope: SyncScope, forbidden: &[Ordering]) -> Check {
        ensure!(ordering != Ordering::NotAtomic, "`{}` needs an atomic ordering", self.name());
        ensure!(!forbidden.contains(&ordering), "`{}` cannot be `{ordering}`", self.name());
        let known = self.module.sync_scope_name(scope).is_some();
        ensure!(known, "this `syncscope` belongs to another module");
        Ok(())
    }

    fn atomic_size(&self, ty: &Type) -> Check {
        let bits = self.module.layout.size_in_bits(ty, &self.module.structs).unwrap_or(0);
        ensure!(
            bits >= 8 && bits.is_power_of_two() && !matches!(ty.lanes(), Some((_, true))),
            "an atomic value must be a power of two of bytes long, which `{ty}` is not"
        );
        Ok(())
    }

    fn atomic(&self) -> Check {
        use Ordering::*;
        match &self.inst.op {
            Op::CmpXchg { access, failure } => {
                let [address, expected, new] = self.exactly()?;
                self.address(address)?;
                self.same("expected and new values", expected, new)?;
                self.expect(new.is_int() || new.is_ptr(), "value", "an integer or a pointer", new)?;
                self.ordered(access.ordering, access.scope, &[Unordered])?;
                let fits = matches!(failure, Monotonic | Acquire | SeqCst);
                ensure!(fits, "`cmpxchg` cannot be `{failure}` on failure");
                self.atomic_size(new)?;
                self.gives(&typing::cmpxchg(new))
            }
            Op::AtomicRmw(op, access) => {
                let [address, value] = self.exactly()?;
                self.address(address)?;
                let (fits, wanted) = match op {
                    RmwOp::Xchg => (
                        value.is_int() || value.is_float() || value.is_ptr(),
                        "numbers or pointers",
                    ),
                    _ if op.is_float() => (value.scalar().is_float(), "floating-point numbers"),
                    _ => (value.is_int(), "integers"),
                };
                ensure!(fits, "`atomicrmw {op}` works on {wanted}, not on `{value}`");
                self.ordered(access.ordering, access.scope, &[Unordered])?;
                self.atomic_size(value)?;
                self.gives(value)
            }
            Op::Fence(ordering, scope) => {
                self.exactly::<0>()?;
                self.ordered(*ordering, *scope, &[Unordered, Monotonic])?;
                self.gives(&Type::Void)
            }
            _ => Ok(()),
        }
    }
}

/// What a cast does, to follow the word "it".
fn purpose(op: CastOp) -> &'static str {
    match op {
        CastOp::Trunc => "makes integers narrower",
        CastOp::ZExt | CastOp::SExt => "makes integers wider",
        CastOp::FpTrunc => "makes floating-point numbers narrower",
        CastOp::FpExt => "makes floating-point numbers wider",
        CastOp::FpToUi | CastOp::FpToSi => "turns floating-point numbers into integers",
        CastOp::UiToFp | CastOp::SiToFp => "turns integers into floating-point numbers",
        CastOp::PtrToInt | CastOp::PtrToAddr => "turns pointers into integers",
        CastOp::IntToPtr => "turns integers into pointers",
        CastOp::BitCast => "keeps the size, and turns a pointer only into one of its address space",
        CastOp::AddrSpaceCast => "moves pointers to another address space",
    }
}
