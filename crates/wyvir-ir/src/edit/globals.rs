//! Edits that span a module: replacing and erasing globals.

use rustc_hash::FxHashSet;

use super::error::{describe_global, describe_local, refuse, require_same_type};
use super::substitute::Substitution;
use super::{EditError, User, Users};
use crate::metadata::Metadata;
use crate::{Constant, Global, Md, Module, Place, Use, Value};

impl Module {
    /// Makes everything that uses the constant or global `old` use `new`: instructions, debug
    /// records, initializers, larger constants and metadata.
    ///
    /// ```
    /// use wyvir_ir::global::{GlobalData, Variable};
    /// use wyvir_ir::{Module, Type};
    ///
    /// let mut module = Module::new("demo");
    /// let [old, new] = ["old", "new"]
    ///     .map(|name| module.globals.add(GlobalData::new(name, Variable::new(Type::I8, None))));
    /// let holder = GlobalData::new("holder", Variable::new(Type::PTR, Some(old.into())));
    /// module.globals.add(holder);
    /// assert!(module.erase_global(old).is_err());
    /// module.replace_all_uses(old, new)?;
    /// module.erase_global(old)?;
    /// # Ok::<(), wyvir_ir::edit::EditError>(())
    /// ```
    pub fn replace_all_uses(
        &mut self,
        old: impl Into<Value>,
        new: impl Into<Value>,
    ) -> Result<(), EditError> {
        self.replace_many([(old.into(), new.into())])
    }

    /// Like [`replace_all_uses`](Self::replace_all_uses) for each `(old, new)`, all at once and in
    /// one pass over the module.
    pub fn replace_many(
        &mut self,
        pairs: impl IntoIterator<Item = (Value, Value)>,
    ) -> Result<(), EditError> {
        let mut substitution = Substitution::default();
        for (old, new) in pairs {
            if !old.is_constant() || !new.is_constant() {
                refuse!(
                    "only constants and globals can replace each other throughout a module; \
                     `Module::edit` replaces values within a function"
                );
            }
            require_same_type(self.type_of(None, old)?, self.type_of(None, new)?)?;
            substitution.0.insert(old, new);
        }
        self.substitute(substitution);
        Ok(())
    }

    pub(super) fn substitute(&mut self, mut substitution: Substitution) {
        let mut apply = |value| substitution.apply(&mut self.constants, value);
        for global in self.globals.values_mut() {
            global.operands_mut().for_each(|operand| *operand = apply(*operand));
            if let Some(function) = global.as_function_mut() {
                function.body.map_constants(&mut apply);
            }
        }
        let wrapped = self.metadata.iter().filter_map(|(md, _)| {
            let old = self.metadata.wrapped(md)?;
            Some((md, apply(old))).filter(|&(_, new)| new != old)
        });
        for (md, new) in wrapped.collect::<Vec<_>>() {
            self.metadata.define(md, Metadata::Value(new));
        }
        self.merge_equal_metadata();
    }

    /// Erases a function, variable, alias or ifunc that nothing else uses.
    ///
    /// Debug records and metadata keep nothing alive: there it becomes `poison` or `null`.
    pub fn erase_global(&mut self, global: impl Into<Global>) -> Result<(), EditError> {
        self.erase_globals([global])
    }

    /// Like [`erase_global`](Self::erase_global) for globals that may use each other, in one pass
    /// over the module.
    pub fn erase_globals(
        &mut self,
        globals: impl IntoIterator<Item: Into<Global>>,
    ) -> Result<(), EditError> {
        let mut doomed = FxHashSet::default();
        let globals: Vec<Global> =
            globals.into_iter().map(Into::into).filter(|&it| doomed.insert(it)).collect();
        globals.iter().try_for_each(|&global| self.globals.get(global).map(drop))?;

        let users = Users::of_some(self, globals.iter().map(|&global| global.into()));
        let (mut seen, mut records, mut wrappers) = (FxHashSet::default(), vec![], vec![]);
        for &global in &globals {
            for user in users.unseen(global.into(), &mut seen) {
                let (by, user) = match user {
                    User::Global(user) if doomed.contains(&user) => continue,
                    User::Inst(func, _) if doomed.contains(&func.global()) => continue,
                    User::Metadata(md) => {
                        wrappers.push(md);
                        continue;
                    }
                    User::Inst(func, at) if self[func].body[at.user].op.is_debug() => {
                        records.push((func, at));
                        continue;
                    }
                    User::Global(user) => (describe_global(self, user), Place::Global(user)),
                    User::Inst(func, Use { user, .. }) => {
                        let inst = describe_local(&self[func].body, user);
                        (
                            format!("{inst} of {}", describe_global(self, func)),
                            Place::Inst(func, user),
                        )
                    }
                };
                return Err(EditError::StillUsed { what: describe_global(self, global), by, user });
            }
        }

        for (func, at) in records {
            self.edit(func)?.poison(at)?;
        }
        self.forget_wrapped(&wrappers)?;
        globals.iter().try_for_each(|&global| self.globals.erase(global).map(drop))?;
        Ok(())
    }

    /// Nulls the references that nodes have to wrapped values, as LLVM does. An operand cannot be
    /// null, so the wrappers themselves become `poison`.
    fn forget_wrapped(&mut self, wrappers: &[Md]) -> Result<(), EditError> {
        if wrappers.is_empty() {
            return Ok(());
        }
        let gone: FxHashSet<Md> = wrappers.iter().copied().collect();
        let is_gone = |md| gone.contains(&md);
        let changed = self.metadata.iter().filter_map(|(md, _)| {
            let node = self.metadata.node(md)?;
            node.operands().any(is_gone).then(|| (md, node.without_refs(is_gone)))
        });
        for (md, node) in changed.collect::<Vec<_>>() {
            self.metadata.define(md, node);
        }
        for &md in wrappers {
            if let Some(value) = self.metadata.wrapped(md) {
                let poison = Constant::poison(self.type_of(None, value)?);
                self.metadata.define(md, Metadata::Value(self.constants.add(poison)));
            }
        }
        self.merge_equal_metadata();
        Ok(())
    }
}
