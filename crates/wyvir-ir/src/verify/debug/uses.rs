//! Where debug info meets the IR: the `!dbg` of globals and instructions, and debug records.

use rustc_hash::FxHashMap;

use super::expression::{ENTRY_VALUE, operations};
use crate::attr::AttrKind;
use crate::global::{GlobalKind, Linkage};
use crate::instruction::DebugKind;
use crate::metadata::{Field, MdKind, Node, NodeKind};
use crate::verify::Check;
use crate::verify::body::BodyChecker;
use crate::verify::checker::Checker;
use crate::{Global, Inst, Md, Value};

impl Checker<'_> {
    /// Checks a global's `!dbg`. `described` has the function that each subprogram so far is on.
    pub(in crate::verify) fn global_debug_info(
        &self,
        global: Global,
        described: &mut FxHashMap<Md, Global>,
    ) -> Check {
        let data = &self.module[global];
        let attached = data.metadata.iter().filter(|(kind, _)| *kind == MdKind::DBG);
        for (position, &(_, md)) in attached.enumerate() {
            let Some(node) = self.module.metadata.node(md) else { continue };
            if !matches!(data.kind, GlobalKind::Function(_)) {
                let fits = node.kind() == NodeKind::GlobalVariableExpression;
                ensure!(fits, "the `!dbg` of a variable must be a `!DIGlobalVariableExpression`");
            } else if data.is_declaration() {
                ensure!(!node.distinct, "the `!dbg` of a declaration cannot be `distinct`");
            } else {
                ensure!(position == 0, "a function can have only one `!dbg`");
                let fits = node.kind() == NodeKind::Subprogram && node.distinct;
                ensure!(fits, "the `!dbg` of a definition must be a `distinct !DISubprogram`");
                if let Some(other) = described.insert(md, global) {
                    fail!(
                        "the subprogram {} already describes {}",
                        self.spell(md),
                        self.spell(other)
                    );
                }
            }
        }
        Ok(())
    }
}

impl BodyChecker<'_, '_> {
    #[inline]
    pub(in crate::verify) fn location(&mut self, inst: Inst) {
        let Some(md) = self.body.location(inst) else { return };
        let kind = match self.checker.attached_node(MdKind::DBG, md) {
            Ok(node) => node.kind(),
            Err(why) => return self.note(inst, Err(why)),
        };
        let owner = self.checker.survey.scopes.subprogram(md);
        if kind != NodeKind::Location {
            self.checker.broken_debug_info(
                self.at(inst),
                "the `!dbg` of an instruction must be a `!DILocation`",
            );
        } else if let Some(owner) =
            owner.filter(|_| self.subprogram.is_some() && owner != self.subprogram)
        {
            let message = format!(
                "this location is in {}, the subprogram of another function",
                self.spell(owner)
            );
            self.checker.broken_debug_info(self.at(inst), message);
        }
    }

    /// Checks a call that has no location, in a function that has debug info.
    pub(in crate::verify) fn unlocated_call(&self, callee: Value) -> Check {
        let is_inlinable =
            callee.as_global().map(|global| &self.module[global]).is_some_and(|data| {
                data.as_function().is_some()
                    && !data.is_declaration()
                    && !matches!(data.linkage, Linkage::Weak | Linkage::LinkOnce)
                    && data.metadata.get(MdKind::DBG).is_some()
            });
        ensure!(
            !is_inlinable,
            "this call needs a `!dbg`, since {} has debug info and may be inlined",
            self.spell(callee)
        );
        Ok(())
    }

    /// Checks a debug record. It is an error if it cannot be written, and otherwise a warning.
    pub(in crate::verify) fn record(
        &mut self,
        inst: Inst,
        kind: DebugKind,
        is_list: bool,
    ) -> Check {
        let (pool, data) = (&self.module.metadata, &self.body[inst]);
        let (fixed, values) = data.operands.split_at(kind.fixed_operands());
        let mut nodes = fixed.iter().enumerate().filter(|&(position, _)| position != 3);
        ensure!(
            nodes.all(|(_, it)| pool.node(it.as_metadata()).is_some()),
            "`{}` needs metadata nodes here",
            data.op.name()
        );
        ensure!(
            !is_list || values.iter().all(|it| it.as_metadata().is_none()),
            "a `!DIArgList` can only hold values"
        );
        ensure!(self.body.location(inst).is_some(), "`{}` needs a location", data.op.name());
        let check = self.described(inst, kind, fixed, values);
        self.checker.note_debug(self.at(inst), check);
        Ok(())
    }

    fn described(
        &mut self,
        inst: Inst,
        kind: DebugKind,
        fixed: &[Value],
        values: &[Value],
    ) -> Check {
        let (pool, name) = (&self.module.metadata, || self.body[inst].op.name());
        let node =
            |position: usize, wanted: NodeKind| match pool.node(fixed[position].as_metadata()) {
                Some(node) if node.kind() == wanted => Ok(node),
                _ => fail!("`{}` needs a `!{}`", name(), wanted.name()),
            };
        let is_label = kind == DebugKind::Label;
        let subject = node(0, if is_label { NodeKind::Label } else { NodeKind::LocalVariable })?;
        let Some(location) = pool.node(self.body.location(inst)) else { return Ok(()) };
        let owner = |node: &Node| self.checker.survey.scopes.subprogram(node.md(Field::Scope));
        let agrees = owner(subject).zip(owner(location)).is_none_or(|(one, other)| one == other);
        ensure!(
            agrees,
            "the subject and the location of this `{}` are in different subprograms",
            name()
        );
        if is_label {
            return Ok(());
        }
        let expression = node(1, NodeKind::Expression)?;
        if kind == DebugKind::Assign {
            node(2, NodeKind::AssignId)?;
            node(4, NodeKind::Expression)?;
        }
        for &value in values.iter().chain(fixed.get(3)) {
            if let Some(md) = value.as_metadata() {
                let is_empty = pool.node(md).is_some_and(|it| it.operands().next().is_none());
                ensure!(
                    is_empty || pool.wrapped(md).is_some(),
                    "`{}` describes a value, or `!{{}}`",
                    name()
                );
            } else if kind == DebugKind::Declare {
                let ty = self.type_of(value);
                ensure!(
                    ty.is_ptr() || ty.is_int(),
                    "`#dbg_declare` describes an address, not a `{ty}`"
                );
            }
        }
        if !expression.elements().is_empty() {
            const ARTIFICIAL: u64 = 0x40;
            if subject.int(Field::Flags) & ARTIFICIAL == 0 {
                self.checker.fragment(subject, expression)?;
            }
            let is_async = |value: &Value| match value.as_arg() {
                Some(arg) => self.function.attrs.param(arg.index()).has(AttrKind::SwiftAsync),
                None => value.as_inst().is_none(),
            };
            let has_entry_value = operations(expression.elements()).any(|it| it[0] == ENTRY_VALUE);
            ensure!(
                !has_entry_value || values.iter().all(is_async),
                "only a `swiftasync` argument has an entry value"
            );
        }
        let number = subject.int(Field::Arg);
        if let Some(variable) = fixed[0].as_metadata()
            && number != 0
            && self.subprogram.is_some()
            && location.md(Field::InlinedAt).is_none()
        {
            let known = self.debug_args.insert(number, variable);
            ensure!(
                known.is_none_or(|known| known == variable),
                "two variables both claim to be argument {number}"
            );
        }
        Ok(())
    }
}
