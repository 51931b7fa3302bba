//! [`Writer`]: the text so far, and how types, names and operands are spelled in it.

use std::sync::Arc;

use super::numbering::{Locals, ModuleSlots, Numbering};
use crate::escape::{write_name, write_number, write_quoted};
use crate::global::Function;
use crate::{Body, Global, Module, Type, Value, ValueKind};

pub(super) const BAD_REF: &str = "<badref>";

/// Appends to one buffer. Every type passes through [`ty`](Self::ty) and every name through
/// [`name`](Self::name), so those two are where a dialect of the language would differ.
pub(super) struct Writer<'a> {
    pub out: Vec<u8>,
    pub module: &'a Module,
    pub numbering: &'a Numbering,
    /// Whether a value that metadata wraps is being written. In a wrong module it may hold that metadata.
    pub in_metadata: bool,
    /// The function whose local values can be named, and their numbers.
    scope: Option<(&'a Function, Arc<Locals>)>,
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a Module, numbering: &'a Numbering) -> Self {
        Self { out: Vec::new(), module, numbering, in_metadata: false, scope: None }
    }

    pub fn enter(&mut self, function: Global, locals: Arc<Locals>) {
        let function = self.module.globals.get(function).ok().and_then(|it| it.as_function());
        self.scope = function.map(|function| (function, locals));
    }

    pub fn function(&self) -> Option<&'a Function> {
        self.scope.as_ref().map(|scope| scope.0)
    }

    #[inline]
    pub fn body(&self) -> Option<&'a Body> {
        self.function().map(|function| &function.body)
    }

    #[inline]
    pub fn slots(&self) -> &'a ModuleSlots {
        self.numbering.module(self.module)
    }

    #[inline]
    pub fn put(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    /// A keyword and a space, if there is a keyword.
    #[inline]
    pub fn keyword<'k>(&mut self, keyword: impl Into<Option<&'k str>>) {
        if let Some(keyword) = keyword.into() {
            self.put(keyword);
            self.put(" ");
        }
    }

    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) {
        write_number(&mut self.out, number);
    }

    pub fn quoted(&mut self, text: &[u8]) {
        write_quoted(&mut self.out, text);
    }

    /// `before`, then `addrspace(space)`.
    pub fn address_space(&mut self, before: &str, space: u32) {
        self.put(before);
        self.put("addrspace(");
        self.number(space);
        self.put(")");
    }

    /// The address space of a function or a callee, unless a reader would assume it.
    pub fn code_address_space(&mut self, space: u32) {
        if space != 0 || self.module.layout.program_address_space() != 0 {
            self.address_space(" ", space);
        }
    }

    /// Items with a comma between each two.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.put(", ");
            }
            write(self, item);
        }
    }

    /// Gives the printed number of each struct that has no name.
    pub fn struct_numbers(&self) -> impl Fn(u32) -> u32 + use<'a> {
        let (numbering, module) = (self.numbering, self.module);
        move |number| numbering.module(module).struct_number(number)
    }

    #[inline]
    pub fn ty(&mut self, ty: &Type) {
        match ty {
            Type::Ptr { space: 0, .. } => self.put("ptr"),
            Type::Int(32) => self.put("i32"),
            Type::Int(64) => self.put("i64"),
            _ => {
                let renumber = self.struct_numbers();
                ty.write(&mut self.out, &renumber);
            }
        }
    }

    #[inline]
    pub fn name(&mut self, sigil: &str, name: &[u8]) {
        self.put(sigil);
        write_name(&mut self.out, name);
    }

    #[inline]
    pub fn slot(&mut self, sigil: &str, slot: Option<u32>) {
        match slot {
            Some(slot) => {
                self.put(sigil);
                self.number(slot);
            }
            None => self.put(BAD_REF),
        }
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Option<&'a Type> {
        self.module.type_of(self.body(), value).ok()
    }

    /// A value after its type.
    pub fn typed(&mut self, value: Value) {
        if let Some(ty) = self.type_of(value) {
            self.ty(ty);
            self.put(" ");
        }
        self.operand(value);
    }

    pub fn typed_list(&mut self, values: &[Value]) {
        self.list(values, |writer, &value| writer.typed(value));
    }

    /// A value without its type.
    pub fn operand(&mut self, value: Value) {
        match value.kind() {
            ValueKind::Const(constant) => match self.module.constants.get(constant) {
                Ok(constant) => self.constant(constant),
                Err(_) => self.put(BAD_REF),
            },
            ValueKind::Global(global) => match self.module.globals.get(global) {
                Ok(data) if data.name().is_empty() => self.slot("@", self.slots().global(global)),
                Ok(data) => self.name("@", data.name()),
                Err(_) => self.put(BAD_REF),
            },
            ValueKind::Metadata(md) => self.metadata_operand(md),
            _ => self.local("%", value),
        }
    }

    /// The name or number of an argument, a block or an instruction.
    #[inline]
    pub fn local(&mut self, sigil: &str, value: Value) {
        let Some((function, locals)) = &self.scope else { return self.put(BAD_REF) };
        let body = &function.body;
        match locals.get(value).filter(|_| body.check(value).is_ok()) {
            Some(slot) => self.slot(sigil, Some(slot)),
            None if body.name(value).is_empty() => self.put(BAD_REF),
            None => self.name(sigil, body.name(value)),
        }
    }

    /// Names a local value of another function, as a block address does.
    pub fn local_of(&mut self, function: Global, value: Value) {
        let outer = self.scope.take();
        self.enter(function, self.numbering.locals(self.module, function));
        self.local("%", value);
        self.scope = outer;
    }
}
