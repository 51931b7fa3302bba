//! The state of a verification: what all threads share, and what each keeps for itself.

use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};
use wyvir_target::Triple;

use super::attachments::Shapes;
use super::body::Scratch;
use super::calls::CalleeKind;
use super::constants::ConstantFaults;
use super::debug::Scopes;
use super::globals::Traits;
use super::tbaa::FieldLists;
use super::types::{StructFacts, Types};
use super::{Check, Finding, Message, Severity};
use crate::attr::AttrSet;
use crate::instruction::CallSite;
use crate::text::Printer;
use crate::{Module, Place, Value};

/// What is worked out once for the whole module, so that each use of it is a look-up.
pub(super) struct Survey<'a> {
    pub module: &'a Module,
    pub printer: Printer<'a>,
    pub triple: Triple,
    pub structs: StructFacts<'a>,
    /// By [`Global::index`](crate::Global::index).
    pub globals: Vec<Traits>,
    pub constants: ConstantFaults,
    pub scopes: Scopes,
    /// Whether a fault has been found for which LLVM would drop all debug info.
    pub loses_debug_info: AtomicBool,
}

impl<'a> Survey<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut survey = Self {
            module,
            printer: Printer::new(module),
            triple: Triple::new(&module.triple),
            structs: StructFacts::new(module),
            globals: Traits::of_all(module),
            constants: ConstantFaults::default(),
            scopes: Scopes::new(&module.metadata),
            loses_debug_info: AtomicBool::new(false),
        };
        survey.constants = Checker::new(&survey).all_constants();
        survey
    }
}

/// One thread's findings, and its memory of what has passed.
pub(super) struct Checker<'a> {
    pub module: &'a Module,
    pub survey: &'a Survey<'a>,
    pub findings: Vec<Finding>,
    pub types: Types<'a>,
    pub sound_function_attrs: FxHashSet<&'a AttrSet>,
    /// Whether each sound call site has an attribute that asks something of the arguments.
    pub sound_sites: FxHashMap<(*const CallSite, CalleeKind), bool>,
    pub shapes: Shapes,
    pub tbaa_fields: FieldLists,
    pub scratch: Scratch,
}

impl<'a> Checker<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        Self {
            module: survey.module,
            survey,
            findings: Vec::new(),
            types: Types::new(survey.module, &survey.structs),
            sound_function_attrs: FxHashSet::default(),
            sound_sites: FxHashMap::default(),
            shapes: Shapes::default(),
            tbaa_fields: FieldLists::default(),
            scratch: Scratch::default(),
        }
    }

    #[cold]
    pub fn report(
        &mut self,
        severity: Severity,
        place: Place,
        message: impl Into<Message>,
    ) -> &mut Finding {
        let finding = Finding::new(self.survey, severity, place, *message.into().0);
        self.findings.push_mut(finding)
    }

    #[cold]
    pub fn error(&mut self, place: Place, message: impl Into<Message>) -> &mut Finding {
        self.report(Severity::Error, place, message)
    }

    #[cold]
    pub fn broken_debug_info(&mut self, place: Place, message: impl Into<Message>) {
        self.survey.loses_debug_info.store(true, Ordering::Relaxed);
        self.report(Severity::Warning, place, message).loses_debug_info = true;
    }

    /// Reports the error of a check, if it has one.
    #[inline]
    pub fn note(&mut self, place: Place, check: Check) {
        if let Err(message) = check {
            self.error(place, message);
        }
    }

    /// Reports the error of a check of debug info, which LLVM would only drop.
    #[inline]
    pub fn note_debug(&mut self, place: Place, check: Check) {
        if let Err(message) = check {
            self.broken_debug_info(place, message);
        }
    }

    /// A constant, a global or metadata as a message names it.
    #[cold]
    pub fn spell(&self, value: impl Into<Value>) -> String {
        format!("`{}`", self.survey.printer.operand(None, value))
    }
}
