//! [`Part`]: which globals of a module are written, and as what.

use std::borrow::Cow;

use crate::Global;
use crate::global::{DllStorage, GlobalData, GlobalKind, Linkage, Visibility};

/// A selection from a module, for [`write_part`](super::write_part).
#[derive(Clone, Copy)]
pub struct Part<'a> {
    /// The globals that are written in any case, in this order. Others follow as they are reached.
    pub roots: &'a [Global],
    /// How to write a global. It is asked about the roots and what they reach.
    pub treat: &'a dyn Fn(Global) -> Treatment<'a>,
    /// Whether arguments, blocks and instructions keep their names.
    pub local_names: bool,
    /// Whether this part carries what belongs to no global: `module asm`, and the enums, retained
    /// types, imports, macros and constants that compile units list. One part of a module should.
    pub primary: bool,
}

/// How much of a global is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// All of it.
    #[default]
    Define,
    /// An external declaration. An alias or an ifunc becomes a function or a variable.
    Declare,
    /// A copy for the optimiser to look at. An alias or an ifunc is only declared.
    AvailableExternally,
    /// Nothing. Metadata that names it gets `null` instead, and any other use is an error.
    Omit,
}

/// How one global is written. What is `None` follows from the global and the form.
#[derive(Clone, Debug, Default)]
pub struct Treatment<'a> {
    /// How much of it is written.
    pub form: Form,
    /// Another linkage.
    pub linkage: Option<Linkage>,
    /// Another visibility.
    pub visibility: Option<Visibility>,
    /// Another value of `dso_local`. LLVM sets it anyway for what is local, hidden or protected.
    pub dso_local: Option<bool>,
    /// Another name.
    pub name: Option<Cow<'a, [u8]>>,
}

impl From<Form> for Treatment<'_> {
    fn from(form: Form) -> Self {
        Self { form, ..Self::default() }
    }
}

/// A global as it is written.
pub(super) struct Symbol<'a> {
    pub global: Global,
    pub data: &'a GlobalData,
    pub name: Cow<'a, [u8]>,
    /// `Define` also stands for a global that is a declaration to begin with.
    pub form: Form,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dso_local: bool,
}

impl<'a> Symbol<'a> {
    pub fn new(global: Global, data: &'a GlobalData, treatment: Treatment<'a>) -> Self {
        let form = match (treatment.form, &data.kind) {
            _ if data.is_declaration() => Form::Define,
            (Form::AvailableExternally, GlobalKind::Alias { .. } | GlobalKind::IFunc { .. }) => {
                Form::Declare
            }
            (form, _) => form,
        };
        let linkage = treatment.linkage.unwrap_or(match form {
            Form::Declare => Linkage::External,
            Form::AvailableExternally => Linkage::AvailableExternally,
            Form::Define | Form::Omit => data.linkage,
        });
        Self {
            global,
            data,
            name: treatment.name.unwrap_or(Cow::Borrowed(data.name())),
            form,
            linkage,
            visibility: treatment.visibility.unwrap_or(data.visibility),
            dso_local: treatment.dso_local.unwrap_or(data.dso_local),
        }
    }

    /// Whether the initializer, the body and the other operands are written.
    pub fn has_contents(&self) -> bool {
        self.form != Form::Declare
    }

    /// Whether a function block is written for it.
    pub fn has_body(&self) -> bool {
        self.has_contents() && self.data.as_function().is_some_and(|it| !it.body.is_empty())
    }

    /// Whether its attachments are written. Those of a variable describe its one definition.
    pub fn has_attachments(&self) -> bool {
        self.form == Form::Define || self.has_body()
    }

    pub fn dll_storage(&self) -> Option<DllStorage> {
        self.data.dll_storage.filter(|_| self.form == Form::Define)
    }
}
