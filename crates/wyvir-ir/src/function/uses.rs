//! Use lists, which are built when first asked for and kept up to date from then on.
//!
//! An edit only ever adds entries. Those that no longer hold are dropped when their list is read.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Body;
use crate::{Inst, Instruction, Value};

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Use {
    /// The instruction.
    pub user: Inst,
    /// The position among its operands.
    pub operand: u32,
}

#[derive(Debug, Default)]
struct Lists {
    by_value: FxHashMap<Value, SmallVec<[Use; 1]>>,
    /// Instructions whose operands have not been entered since they were last open to change.
    changed: Vec<Inst>,
}

#[derive(Debug, Default)]
pub(super) struct UseLists(Mutex<Option<Box<Lists>>>);

impl Clone for UseLists {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl UseLists {
    #[inline]
    fn if_built(&mut self) -> Option<&mut Lists> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).as_deref_mut()
    }

    #[inline(always)]
    pub fn note_changed(&mut self, inst: Inst) {
        if let Some(lists) = self.if_built() {
            lists.changed.push(inst);
        }
    }

    fn note_use(&mut self, value: Value, user: Inst, operand: usize) {
        if let Some(lists) = self.if_built() {
            lists.by_value.entry(value).or_default().push(Use { user, operand: operand as u32 });
        }
    }
}

impl Body {
    /// Where this function uses `value`, in the order in which the users were created.
    pub fn uses(&self, value: impl Into<Value>) -> Vec<Use> {
        let value = value.into();
        let mut lists = self.uses.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Lists { by_value, changed } = &mut **lists.get_or_insert_with(|| {
            let changed = self.insts.iter().map(|(inst, _)| inst).collect();
            Box::new(Lists { changed, ..Lists::default() })
        });
        changed.dedup();
        for user in changed.drain(..) {
            let operands = self.get(user).map_or(&[][..], |data| &data.operands);
            for (operand, &used) in (0..).zip(operands) {
                by_value.entry(used).or_default().push(Use { user, operand });
            }
        }
        let Some(uses) = by_value.get_mut(&value) else { return Vec::new() };
        uses.retain(|it| {
            self.get(it.user)
                .is_ok_and(|data| data.operands.get(it.operand as usize) == Some(&value))
        });
        uses.sort_unstable();
        uses.dedup();
        uses.to_vec()
    }

    /// Changes one operand.
    ///
    /// # Panics
    /// If the handle is bad, or the instruction has no such operand.
    #[track_caller]
    pub fn set_operand(&mut self, inst: Inst, operand: usize, value: impl Into<Value>) {
        let value = value.into();
        self.insts[inst].operands[operand] = value;
        self.uses.note_use(value, inst, operand);
    }

    /// Appends operands, such as a value and a block to a phi or a case and a block to a switch.
    ///
    /// # Panics
    /// If the handle is bad.
    #[track_caller]
    pub fn push_operands(&mut self, inst: Inst, values: &[Value]) {
        for &value in values {
            let operands = &mut self.insts[inst].operands;
            operands.push(value);
            self.uses.note_use(value, inst, operands.len() - 1);
        }
    }

    /// Every instruction that can use a value, detached ones included, in the order of creation.
    pub(crate) fn live_insts(&self) -> impl Iterator<Item = (Inst, &Instruction)> {
        self.insts.iter()
    }

    /// Replaces every operand that is a constant or a global.
    pub(crate) fn map_constants(&mut self, mut replace: impl FnMut(Value) -> Value) {
        let operands = self.insts.values_mut().flat_map(|data| &mut data.operands);
        for operand in operands.filter(|operand| operand.is_constant()) {
            let new = replace(*operand);
            if std::mem::replace(operand, new) != new {
                self.uses = UseLists::default();
            }
        }
    }
}
