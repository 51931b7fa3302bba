//! Building functions one instruction at a time.

mod arithmetic;
mod branches;
mod calls;
mod debug;
mod error;
mod globals;
mod intrinsics;
mod memory;
mod metadata;
mod modifiers;
mod operand;
mod promote;
mod shortcut;
mod ssa;
mod structured;
mod variables;
mod vectors;

use std::num::NonZeroU32;
use std::panic::Location;

use crate::entity::Raw;
use crate::instruction::{Flags, Op};
use crate::metadata::MdKind;
use crate::verify::check_instruction;
use crate::{Block, Body, Func, Inst, Instruction, Md, Module, Type, Value};
pub use calls::Callee;
pub use error::BuildError;
use error::Misuse;
pub use globals::FlagBehavior;
pub use operand::{Operand, OperandList};
pub use structured::Loop;
pub use variables::Var;

/// What a misused method returns. It belongs to no function, so it cannot be taken for anything.
const NOTHING: Inst = Inst(Raw { index: (1 << 29) - 1, stamp: NonZeroU32::MAX });

/// Adds instructions to one function. [`Module::define`] gives one.
///
/// There is a method for each instruction, and each checks its operands. None returns a `Result`:
/// a misused method adds nothing, and [`finish`](Self::finish) reports the first misuse with the
/// line that made it. [`checked`](Self::checked) reports one at once.
///
/// A Rust literal can stand for any [`Operand`]. Names, flags and other options are *modifiers*,
/// which apply to the next instruction: `b.named("next").nsw().add(i, 1)`.
///
/// ```
/// use wyvir_ir::{Module, Type};
///
/// let mut module = Module::new("demo");
/// let mut b = module.define("triangle", Type::I64, &[Type::I64]);
/// let total = b.variable(Type::I64);
/// b.for_range(0, b.param(0), |b, i| {
///     let so_far = b.get(total);
///     let sum = b.add(so_far, i);
///     b.set(total, sum);
/// });
/// let result = b.get(total);
/// b.ret(result);
/// b.finish()?;
/// # Ok::<(), wyvir_ir::BuildError>(())
/// ```
#[must_use = "`finish` completes the function and reports any misuse"]
pub struct Builder<'m> {
    module: &'m mut Module,
    state: Suspended,
}

/// Where a [`Builder`] puts instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// At the end of a block.
    End(Block),
    /// Just before an instruction.
    Before(Inst),
}

/// A [`Builder`] without its borrow of the module, which a struct can hold beside the module.
#[must_use = "resume the builder and `finish` it"]
pub struct Suspended {
    func: Func,
    /// Whether `func` only stands in for one that could not be defined.
    is_stand_in: bool,
    position: Position,
    location: Option<Md>,
    fast_math: Flags,
    folds: bool,
    misuse: Misuse,
    modifiers: modifiers::Modifiers,
    memory: memory::Memory,
    sites: calls::Sites,
    variables: variables::Variables,
    nesting: structured::Nesting,
}

impl Suspended {
    fn new(func: Func, position: Position) -> Self {
        Self {
            func,
            is_stand_in: false,
            position,
            location: None,
            fast_math: Flags::empty(),
            folds: false,
            misuse: Misuse::default(),
            modifiers: Default::default(),
            memory: Default::default(),
            sites: Default::default(),
            variables: Default::default(),
            nesting: Default::default(),
        }
    }

    /// Carries on building. It is an error if the function is not in `module`.
    #[track_caller]
    pub fn resume(self, module: &mut Module) -> Result<Builder<'_>, BuildError> {
        module.globals.function(self.func).map_err(BuildError::here())?;
        let mut builder = Builder { module, state: self };
        builder.state.memory.forget_layout();
        Ok(builder)
    }
}

impl<'m> Builder<'m> {
    /// A builder at a position in an existing function. Making one allocates nothing.
    ///
    /// For a small edit, use [`checked`](Self::checked) in place of [`finish`](Self::finish), which
    /// looks at every block. Only variables and structured control flow need that.
    #[track_caller]
    pub fn at(module: &'m mut Module, func: Func, position: Position) -> Result<Self, BuildError> {
        let builder = Suspended::new(func, position).resume(module)?;
        builder.block_at(position).map_err(BuildError::here())?;
        Ok(builder)
    }

    /// Gives the module back for a while.
    pub fn suspend(self) -> Suspended {
        self.state
    }

    /// Completes the function: places the phis of its variables and checks that each block ends in a
    /// terminator. The error is the first misuse of this builder.
    ///
    /// After an error the function stays in the module, incomplete, to be printed or erased.
    #[track_caller]
    pub fn finish(mut self) -> Result<Func, BuildError> {
        self.check_all_applied();
        self.close_nesting();
        self.place_phis();
        let body = self.body();
        let open = body.blocks().find(|&block| body.terminator(block).is_none());
        if let Some(open) = open {
            let open = self.describe(open);
            self.misuse(format!("{open} does not end in a terminator, such as `ret` or `br`"));
        }
        let outcome = self.take_misuse();
        if self.state.is_stand_in {
            _ = self.module.globals.erase(self.state.func);
        }
        outcome.map(|()| self.state.func)
    }

    /// The function that is being built.
    pub fn func(&self) -> Func {
        self.state.func
    }

    /// The module.
    pub fn module(&self) -> &Module {
        self.module
    }

    /// The module, to add to it. The builder's methods panic if its own function is erased.
    pub fn module_mut(&mut self) -> &mut Module {
        self.state.memory.forget_layout();
        self.module
    }

    /// What has been built so far.
    #[inline(always)]
    pub fn body(&self) -> &Body {
        &self.module[self.state.func].body
    }

    /// What has been built so far, to change it without checks.
    #[inline(always)]
    pub fn body_mut(&mut self) -> &mut Body {
        &mut self.module[self.state.func].body
    }

    /// The parameter at `index`, counting from zero.
    #[track_caller]
    pub fn param(&self, index: usize) -> Value {
        match self.body().arg(index) {
            Some(arg) => arg.into(),
            None => {
                let count = self.body().args().count();
                self.note_misuse(format!("there is no parameter {index} among {count}"));
                NOTHING.into()
            }
        }
    }

    /// The first `N` parameters, given these names: `let [x, y] = b.params(["x", "y"])`.
    #[track_caller]
    pub fn params<const N: usize>(&mut self, names: [&str; N]) -> [Value; N] {
        let mut params = [NOTHING.into(); N];
        for (index, name) in names.into_iter().enumerate() {
            params[index] = self.name(self.param(index), name);
        }
        params
    }

    /// The type of a value.
    #[track_caller]
    pub fn type_of(&self, value: impl Into<Value>) -> Type {
        match self.module.type_of(self.body(), value) {
            Ok(ty) => ty.clone(),
            Err(bad) => {
                self.note_misuse(bad);
                Type::Void
            }
        }
    }

    /// The type of an operand, or `void` for a bad one, which the instruction's check reports.
    #[inline(always)]
    fn ty(&self, value: Value) -> &Type {
        self.module.type_of(self.body(), value).unwrap_or(&Type::Void)
    }

    /// Names a parameter, block or result, and returns it. A name that is taken gets a suffix.
    #[track_caller]
    pub fn name<V: Into<Value> + Copy>(&mut self, value: V, name: impl AsRef<[u8]>) -> V {
        match self.module.type_of(self.body(), value) {
            Err(bad) => _ = self.misuse(bad),
            Ok(Type::Void) => _ = self.misuse("an instruction with no result cannot have a name"),
            Ok(_) if name.as_ref().contains(&0) => _ = self.misuse("a name cannot hold a NUL byte"),
            Ok(_) => self.body_mut().set_name(value, name),
        }
        value
    }

    /// Attaches metadata to an instruction.
    #[track_caller]
    pub fn attach(&mut self, inst: impl Into<Value>, kind: MdKind, node: Md) {
        match (self.instruction(inst.into()), self.module.metadata.node(node)) {
            (Some(inst), Some(_)) => self.body_mut().attach(inst, kind, node),
            (None, _) => _ = self.misuse("only an instruction of this function takes attachments"),
            (_, None) => _ = self.misuse("only a metadata node of this module can be attached"),
        }
    }

    /// The instruction that `value` is, if it is one of this function's.
    fn instruction(&self, value: Value) -> Option<Inst> {
        value.as_inst().filter(|&inst| self.body().check(inst).is_ok())
    }

    /// Adds an empty block at the end of the function. The builder stays where it is.
    #[track_caller]
    pub fn block(&mut self, name: impl AsRef<[u8]>) -> Block {
        let block = self.body_mut().add_block();
        if name.as_ref().is_empty() { block } else { self.name(block, name) }
    }

    /// Where the next instruction goes.
    pub fn position(&self) -> Position {
        self.state.position
    }

    /// Moves the builder.
    #[track_caller]
    pub fn set_position(&mut self, position: Position) {
        match self.block_at(position) {
            Ok(_) => self.state.position = position,
            Err(problem) => _ = self.misuse(problem),
        }
        if let Position::Before(_) = position {
            self.state.memory.forget_last_slot();
        }
    }

    /// Moves the builder to the end of a block.
    #[inline]
    #[track_caller]
    pub fn switch_to(&mut self, block: Block) {
        match self.body().check(block) {
            Ok(()) => self.state.position = Position::End(block),
            Err(bad) => _ = self.misuse(bad),
        }
    }

    /// The block that the next instruction goes into.
    #[track_caller]
    pub fn current_block(&self) -> Block {
        self.block_at(self.state.position).unwrap_or_else(|problem| {
            self.note_misuse(problem);
            Block(NOTHING.0)
        })
    }

    /// Whether the builder stands after a terminator, where nothing more can go.
    pub fn is_terminated(&self) -> bool {
        matches!(self.state.position, Position::End(block) if self.body().terminator(block).is_some())
    }

    fn block_at(&self, position: Position) -> Result<Block, String> {
        let body = self.body();
        let block = match position {
            Position::End(block) => body.check(block).map(|()| Some(block)),
            Position::Before(inst) => body.check(inst).map(|()| body.block_of(inst)),
        };
        let block = block.map_err(|bad| format!("the builder cannot stand there: {bad}"))?;
        block.ok_or_else(|| "the builder cannot stand before an instruction in no block".into())
    }

    /// A block, as a message calls it.
    fn describe(&self, block: Block) -> String {
        match self.body().name(block) {
            name if name.is_empty() => format!("block {} of the function", block.index()),
            name => format!("block `{}`", crate::escape::spell_name('%', name)),
        }
    }

    /// Gives each later instruction this `!dbg` location, or none.
    #[track_caller]
    pub fn set_location(&mut self, location: impl Into<Option<Md>>) {
        let location = location.into();
        let kind = self.module.metadata.node(location).map(|node| node.kind());
        if location.is_some() && kind != Some(crate::metadata::NodeKind::Location) {
            self.misuse("a location must be a `!DILocation` of this module");
        } else {
            self.state.location = location;
        }
    }

    /// The location that the next instruction gets.
    pub fn location(&self) -> Option<Md> {
        self.state.location
    }

    /// Sets whether an operation on constants gives a constant, as [`fold`](crate::fold) computes it,
    /// instead of an instruction. At first it does not.
    pub fn set_folding(&mut self, folds: bool) {
        self.state.folds = folds;
    }

    /// Adds an instruction that only computes, unless it is folded.
    #[track_caller]
    fn compute(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let inst = Instruction::new(op, ty, operands);
        let can_fold = self.state.folds
            && inst.operands.iter().all(|operand| operand.is_constant())
            && check_instruction(self.module, None, &inst).is_ok();
        match can_fold.then(|| crate::fold::evaluate(self.module, &inst)).flatten() {
            Some(constant) => {
                self.set_modifiers_aside();
                constant
            }
            None => self.emit(inst).into(),
        }
    }

    /// Adds any instruction, after the same checks and with the same modifiers as the others.
    #[track_caller]
    pub fn emit(&mut self, mut inst: Instruction) -> Inst {
        let name = match self.apply_modifiers(&mut inst) {
            Ok(name) => name,
            Err(problem) => return self.misuse(problem),
        };
        let inst = self.insert(inst);
        if name.is_empty() { inst } else { self.name(inst, name) }
    }

    #[track_caller]
    fn emit_op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Inst {
        self.emit(Instruction::new(op, ty, operands))
    }

    /// Checks an instruction and puts it in place.
    #[inline]
    #[track_caller]
    fn insert(&mut self, data: Instruction) -> Inst {
        let function = &self.module[self.state.func];
        if let Err(problem) = check_instruction(self.module, Some(function), &data) {
            return self.misuse(problem);
        }
        let body = &function.body;
        let inst = match self.state.position {
            Position::End(block) if body.terminator(block).is_some() => {
                let (block, op) = (self.describe(block), data.op.name());
                return self.misuse(format!("`{op}` cannot follow the terminator of {block}"));
            }
            Position::End(block) if body.check(block).is_ok() => self.body_mut().push(block, data),
            Position::Before(next) if body.block_of(next).is_some() => {
                let inst = self.body_mut().create(data);
                self.body_mut().insert_before(next, inst);
                inst
            }
            _ => return self.misuse("the place where the builder stands has been erased"),
        };
        if let Some(location) = self.state.location {
            self.body_mut().attach(inst, MdKind::DBG, location);
        }
        inst
    }

    /// Records a misuse by the caller, unless there has been one before.
    #[cold]
    #[track_caller]
    fn misuse(&mut self, problem: impl ToString) -> Inst {
        self.note_misuse(problem);
        self.state.modifiers = Default::default();
        self.mark_misuse();
        NOTHING
    }

    /// Like `misuse`, for a method whose result is sure to be refused wherever it is used.
    #[cold]
    #[track_caller]
    fn note_misuse(&self, problem: impl ToString) {
        self.note_misuse_at(Location::caller(), problem);
    }
}
