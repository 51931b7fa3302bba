//! Source locations and debug records.

use super::variables::VarData;
use super::{Builder, Operand, Var};
use crate::debug_info::{DebugBuilder, Label, Local, LocalScope, Scope, Signature, Unit};
use crate::instruction::{DebugKind, Op};
use crate::metadata::{Field, Node};
use crate::{Constant, Inst, Md, Type, Value};

/// Debug info. See [`debug_info`](crate::debug_info) for an example.
impl Builder<'_> {
    /// A builder of descriptions, for this builder's module.
    pub fn debug(&mut self) -> DebugBuilder<'_> {
        self.module.debug()
    }

    /// Describes this function, and gives the scope of its body.
    #[track_caller]
    pub fn debug_function(
        &mut self,
        unit: Unit,
        name: impl AsRef<[u8]>,
        scope: impl Into<Scope>,
        line: u32,
        signature: Signature,
    ) -> LocalScope {
        let func = self.func();
        match self.debug().function(unit, func, name, scope, line, signature) {
            Ok(scope) => scope,
            Err(error) => LocalScope(Md(self.misuse(error.message()).0)),
        }
    }

    /// Says that later instructions come from this line and column.
    #[track_caller]
    pub fn locate(&mut self, scope: LocalScope, line: u32, column: u32) {
        let location = self.debug().location(scope, line, column, None);
        self.set_location(location);
    }

    /// A [`variable`](Self::variable) that a debugger can read and change. It is kept in a stack
    /// slot, which the optimiser turns into registers.
    #[track_caller]
    pub fn debug_variable(&mut self, ty: impl Into<Type>, about: Local) -> Var {
        let ty = ty.into();
        let slot = self.stack_slot(&ty);
        let resume = self.go_to_stack_slots();
        self.store(Constant::zero(&ty), slot);
        (self.state.position, self.state.location) = resume;
        self.debug_declare(about, slot);
        self.declare_variable(VarData { ty, name: Default::default(), slot: Some(slot) })
    }

    /// `#dbg_declare`: a source variable is always at this address.
    #[track_caller]
    pub fn debug_declare(&mut self, about: Local, address: impl Into<Value>) -> Inst {
        let address = address.into();
        if !self.ty(address).is_ptr() {
            return self.misuse("`debug_declare` needs an address in this function");
        }
        self.variable_record(DebugKind::Declare, about, address)
    }

    /// `#dbg_value`: a source variable has this value from here on.
    #[track_caller]
    pub fn debug_value(&mut self, about: Local, value: impl Into<Operand>) -> Inst {
        let value = self.value(value);
        self.variable_record(DebugKind::Value, about, value)
    }

    /// `#dbg_label`: a source label is here.
    #[track_caller]
    pub fn debug_label(&mut self, label: Label) -> Inst {
        self.record(DebugKind::Label, label.0, &[label.0.into()])
    }

    #[track_caller]
    fn variable_record(&mut self, kind: DebugKind, about: Local, value: Value) -> Inst {
        let expression = self.module.metadata.add(Node::expression(&[]));
        self.record(kind, about.0, &[about.0.into(), expression.into(), value])
    }

    /// Adds a record, located where its subject is declared.
    #[track_caller]
    fn record(&mut self, kind: DebugKind, subject: Md, operands: &[Value]) -> Inst {
        let metadata = &self.module.metadata;
        let declared =
            metadata.node(subject).and_then(|it| Some((it.md(Field::Scope)?, it.int(Field::Line))));
        let Some((scope, line)) = declared else {
            return self.misuse("this variable or label is not one of this module");
        };
        let inlined_at = metadata.node(self.state.location).and_then(|it| it.md(Field::InlinedAt));
        let location = self.debug().location(LocalScope(scope), line as u32, 0, inlined_at);
        let location = self.state.location.replace(location);
        let record = self.emit_op(Op::Debug { kind, list: false }, Type::Void, operands);
        self.state.location = location;
        record
    }
}
