//! Mutable variables, which become SSA values and phis.

use std::num::NonZeroU32;

use bstr::BString;

use super::ssa::{Reads, Ssa};
use super::{Builder, NOTHING, Operand, Position};
use crate::entity::Arena;
use crate::entity::{Handle, Raw};
use crate::{Block, Constant, Type, Value};

/// A mutable variable of the function that a [`Builder`] is building.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var(pub(super) Raw);

impl Handle for Var {
    const NOUN: &'static str = "variable";

    fn from_raw(raw: Raw) -> Self {
        Self(raw)
    }

    fn raw(self) -> Raw {
        self.0
    }
}

pub(super) struct VarData {
    pub ty: Type,
    pub name: BString,
    /// The stack slot of a variable that is kept in memory.
    pub slot: Option<Value>,
}

/// The variables of a function, which cost nothing until the first is made.
pub(super) type Variables = Option<Box<Declared>>;

#[derive(Default)]
pub(super) struct Declared {
    pub all: Arena<Var, VarData>,
    pub reads: Reads,
}

/// Variables. They can be used wherever the builder adds to the end of a block, in any order of
/// blocks. [`finish`](Self::finish) places the phis, and only those that are needed.
impl Builder<'_> {
    /// A new variable, which is zero until it is set. [`named`](Self::named) names its phis.
    #[track_caller]
    pub fn variable(&mut self, ty: impl Into<Type>) -> Var {
        let (ty, name) = (ty.into(), self.take_name("a variable"));
        self.declare_variable(VarData { ty, name, slot: None })
    }

    /// A new variable that is set to `value` here, and has its type.
    #[track_caller]
    pub fn variable_with(&mut self, value: impl Into<Operand>) -> Var {
        let value = self.value(value);
        let variable = self.variable(self.type_of(value));
        self.set(variable, value);
        variable
    }

    #[track_caller]
    pub(super) fn declare_variable(&mut self, data: VarData) -> Var {
        if !data.ty.is_first_class()
            || matches!(data.ty, Type::Label | Type::Metadata | Type::Token)
        {
            self.misuse(format!("a variable cannot have the type `{}`", data.ty));
            return Var(Raw { index: 0, stamp: NonZeroU32::MAX });
        }
        self.state.variables.get_or_insert_default().all.push(data)
    }

    /// What a variable holds here. The value is for this builder: `finish` may replace it.
    #[track_caller]
    pub fn get(&mut self, variable: Var) -> Value {
        let Some((ty, slot, block)) = self.find_variable(variable) else { return NOTHING.into() };
        if let Some(slot) = slot {
            return self.load(ty, slot);
        }
        self.take_name("reading a variable");
        let declared = self.state.variables.as_mut().expect("the variable was found");
        declared.reads.get(&mut self.module[self.state.func].body, variable, ty, block)
    }

    /// Gives a variable a new value.
    #[track_caller]
    pub fn set(&mut self, variable: Var, value: impl Into<Operand>) {
        let Some((ty, slot, block)) = self.find_variable(variable) else { return };
        let value = self.value_of_type(value.into(), &ty, "new value of this variable");
        match (slot, &mut self.state.variables) {
            (Some(slot), _) => _ = self.store(value, slot),
            (None, Some(declared)) if value != NOTHING.into() => {
                declared.reads.set(variable, block, value)
            }
            _ => {}
        }
    }

    /// The type and slot of a variable, and the block at whose end it is being used.
    #[track_caller]
    fn find_variable(&mut self, variable: Var) -> Option<(Type, Option<Value>, Block)> {
        let data = self.state.variables.as_ref().and_then(|it| it.all.get(variable).ok());
        let body = self.body();
        // Only the last value of a variable in each block is known.
        let block = match self.state.position {
            Position::End(block) => body.check(block).is_ok().then_some(block),
            Position::Before(inst) => {
                body.block_of(inst).filter(|&it| body.terminator(it) == Some(inst))
            }
        };
        let problem = match (data, block) {
            (None, _) => "this variable belongs to another builder",
            (_, None) => "a variable can be used only at the end of a block",
            _ if self.is_terminated() => "a variable cannot be used after a terminator",
            (Some(data), Some(block)) => return Some((data.ty.clone(), data.slot, block)),
        };
        self.misuse(problem);
        None
    }

    pub(super) fn place_phis(&mut self) {
        let Some(declared) = self.state.variables.take() else { return };
        let Declared { all, reads } = *declared;
        let constants = &mut self.module.constants;
        let zeros: Vec<_> =
            all.iter().map(|(_, it)| constants.add(Constant::zero(&it.ty))).collect();
        Ssa::complete(self.body_mut(), reads, &all, &zeros);
    }
}
