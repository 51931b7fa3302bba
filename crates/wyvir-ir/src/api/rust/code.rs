//! The statements and variables of the program that is being written.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::format::fold;
use crate::Value;
use crate::api::names::{Scope, snake_case};
use crate::metadata::MdKind;

/// Rust's keywords, and the names that the program itself uses.
const RESERVED: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate",
    "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl",
    "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref",
    "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield", //
    "b", "items", "locate", "module", "node", "pad", "record",
];

/// What the names of the program's own functions start with, and those of variables never do.
pub(super) const DEFINE: &str = "define_";
pub(super) const ATTRS: &str = "attrs_";

/// What a variable holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Held {
    Value(Value),
    Kind(MdKind),
}

impl<V: Into<Value>> From<V> for Held {
    fn from(value: V) -> Self {
        Self::Value(value.into())
    }
}

pub(super) struct Variable {
    pub name: String,
    pub ty: &'static str,
    is_used: bool,
}

struct Statement {
    text: String,
    /// What its result is, which gets a `let` if anything uses it.
    result: Option<Held>,
    /// Whether it is there only for its result.
    is_optional: bool,
}

/// One function of the program.
#[derive(Default)]
struct Function {
    statements: Vec<Statement>,
    variables: FxHashMap<Held, Variable>,
    names: Scope,
}

/// The function that builds the module, and at times one that it calls to define a function.
#[derive(Default)]
pub(super) struct Code {
    outer: Function,
    inner: Option<Function>,
    /// The outer variables that the inner function uses, which become its parameters.
    captured: IndexSet<Held, FxBuildHasher>,
}

impl Code {
    fn current(&mut self) -> &mut Function {
        self.inner.as_mut().unwrap_or(&mut self.outer)
    }

    /// Adds a line as it stands.
    pub fn line(&mut self, text: impl Into<String>) {
        let statement = Statement { text: text.into(), result: None, is_optional: false };
        self.current().statements.push(statement);
    }

    /// Starts a paragraph, which is left out if nothing comes of it.
    pub fn gap(&mut self) {
        self.line("");
    }

    /// Adds a statement that makes something of type `ty`, to be named after `hint`.
    pub fn bind(&mut self, held: impl Into<Held>, hint: &[u8], ty: &'static str, text: String) {
        let (held, mut stem) = (held.into(), snake_case(hint));
        let starts_well = stem.starts_with(|it: char| it.is_ascii_alphabetic())
            && [DEFINE, ATTRS].iter().all(|start| !format!("{stem}_").starts_with(start));
        if !starts_well {
            stem.insert(0, 'v');
        } else if RESERVED.contains(&&*stem) {
            stem.push('_');
            stem.push_str(&ty.to_lowercase());
        }
        let name = match &mut self.inner {
            Some(inner) => inner.names.fresh(&stem, |name| self.outer.names.contains(name)),
            None => self.outer.names.fresh(&stem, |_| false),
        };
        let function = self.current();
        function.variables.insert(held, Variable { name, ty, is_used: false });
        let statement = Statement { text: text + ";", result: Some(held), is_optional: false };
        function.statements.push(statement);
    }

    /// Marks the last statement as one to leave out if its result is not used.
    pub fn if_used(&mut self) {
        self.current().statements.last_mut().into_iter().for_each(|it| it.is_optional = true);
    }

    /// The variable that holds this, if the current function has made one.
    pub fn own(&mut self, held: impl Into<Held>) -> Option<&Variable> {
        let variable = self.current().variables.get_mut(&held.into())?;
        variable.is_used = true;
        Some(variable)
    }

    /// The variable that holds this, which the plan has put earlier.
    pub fn variable(&mut self, held: impl Into<Held>) -> &Variable {
        let held = held.into();
        let inner = self.inner.as_mut().and_then(|inner| inner.variables.get_mut(&held));
        let variable = inner.or_else(|| {
            self.captured.insert(held);
            self.outer.variables.get_mut(&held)
        });
        let variable = variable.expect("the plan makes each thing before its use");
        variable.is_used = true;
        variable
    }

    pub fn name(&mut self, held: impl Into<Held>) -> String {
        self.variable(held).name.clone()
    }

    pub fn start_inner(&mut self) {
        self.inner = Some(Function::default());
        self.captured.clear();
    }

    /// The inner function's statements, and the variables that must be passed to it.
    pub fn finish_inner(&mut self) -> (String, Vec<&Variable>) {
        let text = self.inner.take().unwrap_or_default().finish();
        (text, self.captured.iter().map(|held| &self.outer.variables[held]).collect())
    }

    pub fn finish(self) -> String {
        self.outer.finish()
    }
}

impl Function {
    fn finish(self) -> String {
        let mut out = String::new();
        for Statement { text, result, is_optional } in self.statements {
            match result.map(|held| &self.variables[&held]).filter(|it| it.is_used) {
                Some(Variable { name, .. }) => fold(&mut out, 4, &format!("let {name} = {text}")),
                None if is_optional => {}
                None if text.is_empty() && (out.is_empty() || out.ends_with("\n\n")) => {}
                None => fold(&mut out, 4, &text),
            }
        }
        out
    }
}
