//! [`Editor`]: checked edits of one function's instructions.

use rustc_hash::FxHashSet;

use super::EditError;
use super::error::{describe_local, refuse, require_same_type};
use crate::instruction::Op;
use crate::metadata::MdKind;
use crate::verify::check_instruction;
use crate::{
    BadHandle, Block, Body, Constant, Func, Inst, Instruction, Module, Place, Type, Use, Value,
};

/// Where in a function an instruction goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Just before this instruction.
    Before(Inst),
    /// Just after this instruction.
    After(Inst),
    /// As early in the block as it may: anything but a phi follows the phis and an exception pad.
    Start(Block),
    /// As late in the block as it may, which is before the terminator if there is one.
    End(Block),
}

/// Changes one function. [`Module::edit`] makes one, at no cost.
///
/// It keeps handles, types, phis and debug records right. Whether each value still dominates its
/// uses after a move or a replacement is for the verifier to say.
///
/// ```
/// use wyvir_ir::edit::Position;
/// use wyvir_ir::global::{Function, GlobalData};
/// use wyvir_ir::instruction::Op;
/// use wyvir_ir::types::FunctionType;
/// use wyvir_ir::{Instruction, Module, Type};
///
/// let mut module = Module::new("demo");
/// let signature = FunctionType::new(Type::I32, [Type::I32], false);
/// module.globals.add(GlobalData::new("same", Function::new(signature)));
/// let mut editor = module.edit(module.function("same").unwrap())?;
/// let (x, entry) = (editor.body().arg(0).unwrap(), editor.add_block("entry"));
/// let freeze = Instruction::new(Op::Freeze, Type::I32, &[x.into()]);
/// let frozen = editor.insert(Position::End(entry), freeze)?;
/// editor.insert(Position::End(entry), Instruction::new(Op::Ret, Type::Void, &[frozen.into()]))?;
///
/// let error = editor.erase(frozen).unwrap_err().to_string();
/// assert_eq!(error, "cannot erase the `freeze` in `%entry`: it is still used by the `ret` in `%entry`");
/// editor.replace(frozen, x)?;
/// assert_eq!(editor.erase(frozen).unwrap_err().to_string(), "this instruction has been erased");
/// # Ok::<(), wyvir_ir::edit::EditError>(())
/// ```
#[derive(Debug)]
pub struct Editor<'m> {
    pub(super) module: &'m mut Module,
    pub(super) func: Func,
}

impl Module {
    /// An editor for one function.
    pub fn edit(&mut self, func: Func) -> Result<Editor<'_>, EditError> {
        self.globals.function(func)?;
        Ok(Editor { module: self, func })
    }
}

impl Editor<'_> {
    /// The module, as it is now.
    pub fn module(&self) -> &Module {
        self.module
    }

    /// The function's body, as it is now.
    pub fn body(&self) -> &Body {
        &self.module[self.func].body
    }

    pub(super) fn body_mut(&mut self) -> &mut Body {
        &mut self.module[self.func].body
    }

    /// The value that stands for a constant.
    pub fn constant(&mut self, constant: impl Into<Constant>) -> Value {
        self.module.constants.add(constant)
    }

    /// The type of any value.
    pub fn type_of(&self, value: impl Into<Value>) -> Result<&Type, BadHandle> {
        self.module.type_of(self.body(), value)
    }

    /// The operands of this function that are `value`.
    pub fn uses(&self, value: impl Into<Value>) -> Result<Vec<Use>, BadHandle> {
        let value = value.into();
        self.type_of(value).map(|_| self.body().uses(value))
    }

    /// Names an argument, block or instruction. A name that is taken gets a suffix such as `.1`.
    pub fn rename(
        &mut self,
        value: impl Into<Value>,
        name: impl AsRef<[u8]>,
    ) -> Result<(), EditError> {
        let value = value.into();
        if self.type_of(value)?.is_void() || !value.is_local() {
            refuse!("only an argument, a block or an instruction with a result has a local name");
        }
        self.body_mut().set_name(value, name);
        Ok(())
    }

    pub(super) fn check(&self, inst: &Instruction) -> Result<(), EditError> {
        inst.operands.iter().try_for_each(|&operand| self.type_of(operand).map(drop))?;
        check_instruction(self.module, Some(&self.module[self.func]), inst)
            .map_err(EditError::Invalid)
    }

    pub(super) fn block_of(&self, inst: Inst) -> Result<Block, EditError> {
        self.body().check(inst)?;
        let Some(block) = self.body().block_of(inst) else {
            refuse!("{} is in no block", describe_local(self.body(), inst));
        };
        Ok(block)
    }

    /// The block that `position` is in and the instruction that follows it, if `op` may stand
    /// there. An instruction that is `moving` is taken as gone from its old place.
    fn locate(
        &self,
        position: Position,
        op: &Op,
        moving: Option<Inst>,
    ) -> Result<(Block, Option<Inst>), EditError> {
        let body = self.body();
        let block = match position {
            Position::Before(inst) | Position::After(inst) => self.block_of(inst)?,
            Position::Start(block) | Position::End(block) => body.check(block).map(|()| block)?,
        };
        let is_phi = |op: &Op| matches!(op, Op::Phi);
        let leads = |op: &Op| is_phi(op) || op.is_exception_pad();
        let mut others = body.insts(block).filter(|&inst| Some(inst) != moving);
        let next = match position {
            Position::Before(inst) => Some(inst),
            Position::After(inst) => body.next(inst),
            Position::Start(_) if is_phi(op) => others.next(),
            _ if leads(op) => others.find(|&inst| !is_phi(&body[inst].op)),
            Position::Start(_) => others.find(|&inst| !leads(&body[inst].op)),
            Position::End(_) => body.terminator(block),
        };
        let next = next.and_then(|it| if Some(it) == moving { body.next(it) } else { Some(it) });
        let prev = next.map_or_else(|| body.insts(block).next_back(), |it| body.prev(it));
        let prev = prev.and_then(|it| if Some(it) == moving { body.prev(it) } else { Some(it) });

        let may_follow =
            |first: &Op, then: &Op| !first.is_terminator() && (is_phi(first) || !leads(then));
        let (side, neighbour) = match (prev, next) {
            (Some(prev), _) if !may_follow(&body[prev].op, op) => ("after", prev),
            (_, Some(next)) if !may_follow(op, &body[next].op) => ("before", next),
            _ => return Ok((block, next)),
        };
        refuse!(
            "`{}` cannot stand {side} {}: a block has its phis first, then any exception pad, \
             and one terminator last",
            op.name(),
            describe_local(body, neighbour)
        )
    }

    fn place(&mut self, inst: Inst, (block, next): (Block, Option<Inst>)) {
        match next {
            Some(next) => self.body_mut().insert_before(next, inst),
            None => self.body_mut().append(block, inst),
        }
    }

    /// Adds an instruction whose operands suit it. It takes the debug location of the instruction
    /// that it is put before or after.
    pub fn insert(&mut self, position: Position, data: Instruction) -> Result<Inst, EditError> {
        self.check(&data)?;
        let spot = self.locate(position, &data.op, None)?;
        let neighbour = if let Position::After(prev) = position { Some(prev) } else { spot.1 };
        let body = self.body_mut();
        let inst = body.create(data);
        if let Some(location) = neighbour.and_then(|it| body.location(it)) {
            body.attach(inst, MdKind::DBG, location);
        }
        self.place(inst, spot);
        Ok(inst)
    }

    /// Moves an instruction, within its block or to another.
    pub fn move_to(&mut self, inst: Inst, position: Position) -> Result<(), EditError> {
        let spot = self.locate(position, &self.body().get(inst)?.op, Some(inst))?;
        self.place(inst, spot);
        Ok(())
    }

    /// Changes one operand to a value of the same type.
    pub fn set_operand(&mut self, at: Use, value: impl Into<Value>) -> Result<(), EditError> {
        let (value, data) = (value.into(), self.body().get(at.user)?);
        let Some(&old) = data.operands.get(at.operand as usize) else {
            refuse!("{} has no operand {}", describe_local(self.body(), at.user), at.operand);
        };
        let new = self.type_of(value)?;
        // A stale operand has no type, and this is how it gets mended.
        require_same_type(self.type_of(old).unwrap_or(new), new)?;
        self.body_mut().set_operand(at.user, at.operand as usize, value);
        Ok(())
    }

    /// Changes every operand of this function that is `old` to `new`, in debug records too.
    ///
    /// If `new` is an instruction that uses `old`, it goes on doing so unless it is a phi.
    /// [`Module::replace_all_uses`] also looks inside constants.
    pub fn replace_all_uses(
        &mut self,
        old: impl Into<Value>,
        new: impl Into<Value>,
    ) -> Result<(), EditError> {
        let (old, new) = (old.into(), new.into());
        require_same_type(self.type_of(old)?, self.type_of(new)?)?;
        let body = self.body_mut();
        for Use { user, operand } in body.uses(old) {
            if Value::from(user) != new || matches!(body[user].op, Op::Phi) {
                body.set_operand(user, operand as usize, new);
            }
        }
        Ok(())
    }

    /// Replaces all uses of an instruction with `value`, and erases it.
    pub fn replace(&mut self, inst: Inst, value: impl Into<Value>) -> Result<(), EditError> {
        let (value, body) = (value.into(), self.body());
        body.check(inst)?;
        self.type_of(value)?;
        if let Some(user) = value.as_inst() {
            let data = &body[user];
            if user == inst || data.operands.contains(&inst.into()) && !matches!(data.op, Op::Phi) {
                return Err(self.still_used(inst.into(), user));
            }
        }
        self.replace_all_uses(inst, value)?;
        self.erase(inst).map(drop)
    }

    /// Erases an instruction that no other uses, and returns it. In debug records it becomes
    /// `poison`. To change where a block goes, see [`set_terminator`](Self::set_terminator).
    pub fn erase(&mut self, inst: Inst) -> Result<Instruction, EditError> {
        for record in self.debug_uses(inst.into(), |at| at.user == inst)? {
            self.poison(record)?;
        }
        Ok(self.body_mut().erase(inst)?)
    }

    /// Erases instructions that may use each other, such as a dead cycle of phis.
    pub fn erase_many(&mut self, insts: impl IntoIterator<Item = Inst>) -> Result<(), EditError> {
        let doomed: FxHashSet<Inst> = insts.into_iter().collect();
        let mut records = Vec::new();
        for &inst in &doomed {
            records.extend(self.debug_uses(inst.into(), |at| doomed.contains(&at.user))?);
        }
        records.into_iter().try_for_each(|record| self.poison(record))?;
        Ok(doomed.into_iter().try_for_each(|inst| self.body_mut().erase(inst).map(drop))?)
    }

    /// The debug records that use a value, provided that all its other uses are `leaving`.
    pub(super) fn debug_uses(
        &self,
        value: Value,
        leaving: impl Fn(Use) -> bool,
    ) -> Result<Vec<Use>, EditError> {
        let mut uses = self.uses(value)?;
        uses.retain(|&it| !leaving(it));
        match uses.iter().find(|it| !self.body()[it.user].op.is_debug()) {
            Some(it) => Err(self.still_used(value, it.user)),
            None => Ok(uses),
        }
    }

    fn still_used(&self, value: Value, user: Inst) -> EditError {
        EditError::StillUsed {
            what: describe_local(self.body(), value),
            by: describe_local(self.body(), user),
            user: Place::Inst(self.func, user),
        }
    }

    pub(super) fn poison(&mut self, at: Use) -> Result<(), EditError> {
        let ty = self.type_of(self.body()[at.user].operands[at.operand as usize])?.clone();
        let poison = self.constant(Constant::poison(ty));
        self.set_operand(at, poison)
    }
}
