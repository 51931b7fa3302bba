//! Turning stack slots into SSA values, for a front end that built its variables in memory.

use rustc_hash::FxHashMap;

use super::ssa::{Reads, Ssa};
use super::variables::VarData;
use crate::entity::Arena;
use crate::instruction::{Flags, Op, Ordering};
use crate::{Body, Inst, Value};

impl Body {
    /// Replaces the loads and stores of stack slots by their values, with phis where needed.
    ///
    /// Each slot comes with what it holds before the first store. One whose address is used in any
    /// other way is left as it is; a stored constant is taken to have the slot's type. The
    /// instructions that go are detached, not erased.
    ///
    /// ```
    /// use wyvir_ir::{Constant, Type};
    ///
    /// let text = "define i8 @f() { %x = alloca i8  store i8 7, ptr %x  %y = load i8, ptr %x  ret i8 %y }";
    /// let mut module = wyvir_ir::text::parse(text)?;
    /// let (f, undefined) = (module.function("f").unwrap(), module.constants.add(Constant::undef(Type::I8)));
    /// let slot = module[f].body.all_insts().next().unwrap();
    /// module[f].body.promote_slots(&[(slot, undefined)]);
    /// assert!(module.to_string().contains("{\n  ret i8 7\n}"));
    /// # Ok::<(), wyvir_ir::text::ParseError>(())
    /// ```
    pub fn promote_slots(&mut self, slots: &[(Inst, Value)]) {
        let (mut variables, mut initials) = (Arena::default(), Vec::new());
        let mut variable_at = FxHashMap::default();
        for &(slot, initial) in slots {
            if let Some(variable) = self.as_variable(slot) {
                variable_at.insert(Value::from(slot), variables.push(variable));
                initials.push(initial);
            }
        }
        let (mut reads, mut loaded, mut stores) =
            (Reads::default(), FxHashMap::default(), Vec::new());
        for inst in Vec::from_iter(self.all_insts()) {
            let (operands, block) = (&self[inst].operands, self.block_of(inst));
            let variable = operands.last().and_then(|address| variable_at.get(address));
            match (variable, block, &operands[..]) {
                (Some(&variable), Some(block), &[value, _]) => {
                    reads.set(variable, block, value);
                    stores.push((variable, block, value));
                }
                (Some(&variable), Some(block), _) => {
                    let value = reads.get(self, variable, self[inst].ty.clone(), block);
                    loaded.insert(Value::from(inst), value);
                }
                _ if variable_at.contains_key(&inst.into()) => {}
                _ => continue,
            }
            self.detach(inst);
        }
        for (variable, block, value) in stores {
            reads.set(variable, block, resolve(&mut loaded, value));
        }
        for inst in Vec::from_iter(self.all_insts()) {
            self[inst].operands.iter_mut().for_each(|it| *it = resolve(&mut loaded, *it));
        }
        Ssa::complete(self, reads, &variables, &initials);
    }

    /// The variable that a slot is, if it is only loaded and stored, plainly and whole.
    fn as_variable(&self, slot: Inst) -> Option<VarData> {
        let Op::Alloca(alloca) = &self.get(slot).ok()?.op else { return None };
        let is_plain = |user: Inst, position: u32| {
            let data = &self[user];
            let (access, ty) = match (&data.op, &data.operands[..]) {
                (Op::Load(access), [_]) => (access, Some(&data.ty)),
                (Op::Store(access), &[value, _]) if position == 1 => {
                    (access, self.local_type(value).and_then(Result::ok))
                }
                _ => return false,
            };
            access.ordering == Ordering::NotAtomic
                && !data.flags.contains(Flags::VOLATILE)
                && ty.is_none_or(|ty| *ty == alloca.ty)
        };
        let mut uses = self.uses(slot).into_iter().filter(|it| self.block_of(it.user).is_some());
        uses.all(|it| is_plain(it.user, it.operand)).then(|| VarData {
            ty: alloca.ty.clone(),
            name: self.name(slot).into(),
            slot: None,
        })
    }
}

/// What a value stands for, since a load may have been stored and loaded again.
fn resolve(loaded: &mut FxHashMap<Value, Value>, mut value: Value) -> Value {
    // Taking each link out ends the walk even in unreachable code, where they can form a ring.
    let mut passed = Vec::new();
    while let Some(source) = loaded.remove(&value) {
        passed.push(std::mem::replace(&mut value, source));
    }
    loaded.extend(passed.into_iter().map(|load| (load, value)));
    value
}
