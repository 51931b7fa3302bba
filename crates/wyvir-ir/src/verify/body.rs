//! The walk over a function's blocks and instructions.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use wyvir_target::Arch;

use super::checker::Checker;
use super::types::Facts;
use super::{Check, operands};
use crate::analysis::{Cfg, Dominators};
use crate::attr::AttrKind;
use crate::global::Function;
use crate::instruction::{CastOp, Flags, Op};
use crate::metadata::MdKind;
use crate::{Arg, Block, Body, Func, Inst, Instruction, Md, Module, Place, Type, Value};

/// Tables that one function after another uses.
#[derive(Default)]
pub(super) struct Scratch {
    /// The block of each instruction that the walk has passed.
    pub passed: Vec<Option<Block>>,
    /// For each block, while a phi is checked: its edges that have no entry yet, and its value.
    pub edges: Vec<(u32, Option<Value>)>,
}

/// The check of one function's body.
pub(super) struct BodyChecker<'a, 'c> {
    pub checker: &'c mut Checker<'a>,
    pub module: &'a Module,
    pub func: Func,
    pub function: &'a Function,
    pub body: &'a Body,
    pub entry: Option<Block>,
    /// The function's `!dbg`.
    pub subprogram: Option<Md>,
    /// Whether the result of each `invoke` that was asked about is all that enters its block.
    pub sole_entries: FxHashMap<Inst, bool>,
    /// The variable that debug records have given to each argument number.
    pub debug_args: FxHashMap<u64, Md>,
    /// The pads, and the instructions that throw or leave one.
    pub unwinding: Vec<Inst>,
    /// The calls of intrinsics whose rules involve other instructions.
    pub deferred: Vec<Inst>,
    // Most functions of unoptimised code need neither.
    cfg: OnceCell<Cfg>,
    dominators: OnceCell<Dominators>,
    /// Whether every instruction so far has the operands that it should.
    is_well_formed: bool,
    has_zero_bytes: bool,
    swift_errors: Vec<Value>,
}

impl<'a> Checker<'a> {
    pub fn body(&mut self, func: Func, function: &'a Function) {
        let (module, body) = (self.module, &function.body);
        self.scratch.passed.clear();
        self.scratch.passed.resize(body.inst_capacity(), None);
        let is_swift_error =
            |arg: &Arg| function.attrs.param(arg.index()).has(AttrKind::SwiftError);
        BodyChecker {
            checker: self,
            module,
            func,
            function,
            body,
            entry: body.entry(),
            subprogram: module.globals[func].metadata.get(MdKind::DBG),
            sole_entries: FxHashMap::default(),
            debug_args: FxHashMap::default(),
            unwinding: Vec::new(),
            deferred: Vec::new(),
            cfg: OnceCell::new(),
            dominators: OnceCell::new(),
            is_well_formed: true,
            has_zero_bytes: body.ever_named_with(0),
            swift_errors: body.args().filter(is_swift_error).map(Value::from).collect(),
        }
        .run();
    }
}

impl<'a> BodyChecker<'a, '_> {
    pub fn cfg(&self) -> &Cfg {
        self.cfg.get_or_init(|| Cfg::new(self.body))
    }

    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(self.cfg()))
    }

    #[inline]
    pub fn at(&self, inst: Inst) -> Place {
        Place::Inst(self.func, inst)
    }

    #[inline]
    pub fn note(&mut self, inst: Inst, check: Check) {
        self.checker.note(self.at(inst), check);
    }

    /// A value as a message names it.
    #[cold]
    pub fn spell(&self, value: impl Into<Value>) -> String {
        format!("`{}`", self.checker.survey.printer.operand(self.func, value))
    }

    /// The type of an operand of an instruction that is well formed.
    pub fn type_of(&self, value: Value) -> &'a Type {
        self.module.type_of(self.body, value).unwrap_or(&Type::Void)
    }

    /// The instruction whose result `value` is.
    pub fn definition(&self, value: Value) -> Option<&'a Instruction> {
        self.body.get(value.as_inst()?).ok()
    }

    /// The next instruction that is not a debug record.
    pub fn following(&self, inst: Inst) -> Option<Inst> {
        let body = self.body;
        std::iter::successors(body.next(inst), |&it| body.next(it))
            .find(|&it| !body[it].op.is_debug())
    }

    /// The instructions in the function that compute with `value`.
    pub fn users(&self, value: Value) -> impl Iterator<Item = Inst> + use<'a> {
        let body = self.body;
        let users = body.uses(value).into_iter().map(|used| used.user);
        users.filter(move |&user| body.block_of(user).is_some() && !body[user].op.is_debug())
    }

    fn run(mut self) {
        for block in self.body.blocks() {
            self.block(block);
        }
        // These go from one instruction to another, and rely on their shapes.
        if self.is_well_formed {
            self.exceptions();
            self.deferred_intrinsics();
            for value in std::mem::take(&mut self.swift_errors) {
                self.swift_error(value);
            }
        }
        if self.function.attrs.function.has(AttrKind::Naked) {
            for user in Vec::from_iter(self.body.args().flat_map(|arg| self.users(arg.into()))) {
                self.checker.error(self.at(user), "a `naked` function cannot use its arguments");
            }
        }
    }

    fn block(&mut self, block: Block) {
        let (body, place) = (self.body, Place::Block(self.func, block));
        let (mut first_other, mut terminator, mut last) = (None, None, None);
        for inst in body.insts(block) {
            let data = &body[inst];
            if let Some(terminator) = terminator.take() {
                let message = format!("this `{}` comes after the end of its block", data.op.name());
                let end = self.at(terminator);
                self.checker.error(self.at(inst), message).relate(end, "the block ends here");
                self.is_well_formed = false;
            }
            match data.op {
                Op::Phi
                | Op::LandingPad
                | Op::CatchPad
                | Op::CleanupPad
                | Op::CatchSwitch { .. } => {
                    self.leading(inst, first_other);
                    first_other = first_other.or((!matches!(data.op, Op::Phi)).then_some(inst));
                }
                Op::Debug { .. } => {}
                _ => first_other = first_other.or(Some(inst)),
            }
            if data.op.is_terminator() {
                terminator = Some(inst);
            }
            self.instruction(block, inst, data);
            self.checker.scratch.passed[inst.index()] = Some(block);
            last = Some(inst);
        }
        if terminator.is_none() && !body.insts(block).any(|inst| body[inst].op.is_terminator()) {
            let message = format!("block {} does not end in a terminator", self.spell(block));
            let finding = self.checker.error(place, message);
            if let Some(last) = last {
                finding
                    .relate(Place::Inst(self.func, last), "a `br`, `ret` or the like must follow");
            }
            self.is_well_formed = false;
        }
        if self.has_zero_bytes && body.name(block).contains(&0) {
            self.checker.error(place, "a name cannot hold a zero byte");
        }
    }

    /// Checks the place of a phi or a pad, before which only phis may come.
    fn leading(&mut self, inst: Inst, first_other: Option<Inst>) {
        let op = &self.body[inst].op;
        if let Some(other) = first_other {
            let message = format!("only phis can come before a `{}` in its block", op.name());
            let other = self.at(other);
            self.checker.error(self.at(inst), message).relate(other, "this is not a phi");
            self.is_well_formed = false;
        } else if *op == Op::Phi
            && self.body.prev(inst).is_some_and(|it| self.body[it].op.is_debug())
        {
            self.checker
                .broken_debug_info(self.at(inst), "a debug record cannot come before a `phi`");
        }
    }

    #[inline]
    fn instruction(&mut self, block: Block, inst: Inst, data: &'a Instruction) {
        let check = operands::check(self.module, Some(self.function), data)
            .and_then(|()| self.checker.types.value(&data.ty));
        if let Err(message) = check {
            self.checker.error(self.at(inst), message);
            self.is_well_formed = false;
            return;
        }
        self.operands(block, inst, data);
        let check = self.operation(block, inst, data);
        self.note(inst, check);
        if self.subprogram.is_some() || self.body.location(inst).is_some() {
            self.location(inst);
        }
        for &(kind, md) in self.body.attachments(inst) {
            let check = self.attachment(data, kind, md);
            self.note(inst, check);
        }
    }

    /// What is asked of a well-formed instruction, beyond its operands' being in reach.
    #[inline]
    fn operation(&mut self, block: Block, inst: Inst, data: &'a Instruction) -> Check {
        if data.ty.is_void() || self.has_zero_bytes {
            let name = self.body.name(inst);
            ensure!(
                name.is_empty() || !data.ty.is_void(),
                "this `{}` gives no value, so it cannot have a name",
                data.op.name()
            );
            ensure!(!name.contains(&0), "a name cannot hold a zero byte");
        }
        match &data.op {
            Op::Load(_) => _ = self.checker.types.sized("load", &data.ty)?,
            Op::Store(_) => {
                _ = self.checker.types.sized("store", self.type_of(data.operands[0]))?
            }
            Op::Gep(source) => {
                let is_scalable =
                    self.checker.types.sized("getelementptr", source)?.contains(Facts::SCALABLE);
                let fits = !is_scalable || !matches!(source, Type::Struct(_) | Type::Named(_));
                ensure!(
                    fits,
                    "`getelementptr` cannot go into `{source}`, which holds a scalable vector"
                );
            }
            Op::Alloca(alloca) => self.alloca(inst, data, &alloca.ty)?,
            Op::Call(_) | Op::CallBr(_) => self.call(inst, data)?,
            Op::Invoke(_) => {
                self.unwinding.push(inst);
                self.call(inst, data)?;
            }
            Op::Phi => self.phi_entries(block, data)?,
            Op::Switch => {
                let mut seen = FxHashSet::with_capacity_and_hasher(
                    data.operands.len() / 2,
                    Default::default(),
                );
                if let Some((case, _)) = data.cases().find(|&(case, _)| !seen.insert(case)) {
                    fail!("this `switch` has two cases for {}", self.spell(case));
                }
            }
            Op::Cast(CastOp::PtrToAddr) => {
                self.checker.address_width(data, self.type_of(data.operands[0]))?
            }
            Op::Debug { kind, list } => self.record(inst, *kind, *list)?,
            Op::Resume | Op::CatchRet | Op::CleanupRet => self.unwinding.push(inst),
            op if op.is_exception_pad() => self.unwinding.push(inst),
            _ => {}
        }
        Ok(())
    }

    fn alloca(&mut self, inst: Inst, data: &Instruction, ty: &'a Type) -> Check {
        let facts = self.checker.types.sized("alloca", ty)?;
        ensure!(!facts.contains(Facts::NOT_LOCAL), "`{ty}` cannot be on the stack");
        if data.flags.contains(Flags::SWIFTERROR) {
            self.swift_errors.push(inst.into());
            let is_one = self.module.constants.as_u64(data.operands[0]) == Some(1);
            ensure!(ty.is_ptr() && is_one, "a `swifterror` slot must hold one pointer");
        }
        let is_amdgpu = matches!(self.checker.survey.triple.arch(), Arch::AmdGcn | Arch::R600);
        ensure!(
            !is_amdgpu || data.ty == Type::ptr_in(5),
            "on AMD GPUs the stack is `addrspace(5)`"
        );
        Ok(())
    }

    fn swift_error(&mut self, value: Value) {
        for used in self.body.uses(value) {
            let (user, position) = (&self.body[used.user], used.operand as usize);
            let fits = match (&user.op, user.as_call()) {
                (Op::Load(_) | Op::Debug { .. }, _) => true,
                (Op::Store(_), _) => position == 1,
                (_, Some(call)) => {
                    !(1..=call.args.len()).contains(&position)
                        || call.site.attrs.param(position - 1).has(AttrKind::SwiftError)
                        || call.site.signature.params.get(position - 1) == Some(&Type::Metadata)
                }
                _ => self.body.block_of(used.user).is_none(),
            };
            if !fits {
                let name = self.spell(value);
                self.note(
                    used.user,
                    Err(format!("{name} can only be loaded, stored to or passed as `swifterror`")
                        .into()),
                );
            }
        }
    }
}
