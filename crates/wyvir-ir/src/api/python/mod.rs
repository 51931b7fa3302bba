//! A [`Plan`] spelled in Python.
//!
//! `wyvir.ir` lets a program fill in a global later, and give constant expressions and metadata
//! nodes as text, so only the plan's steps through each function are needed.

mod globals;
mod instructions;
mod values;

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::names::{Scope, snake_case};
use super::plan::{Definition, Plan, Step};
use crate::constant::ConstKind;
use crate::text::{self, Printer};
use crate::verify::VerifyErrors;
use crate::{Body, Inst, Module, Type, Value};

/// Why a module has no Python program.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PythonError {
    /// The module is not valid.
    #[error(transparent)]
    Invalid(#[from] VerifyErrors),
    /// The module has something that `wyvir.ir` cannot hold.
    #[error("cannot be spelled in Python: {0}")]
    Unspellable(String),
}

/// Python's keywords, and the names that the program itself uses.
const RESERVED: &str = "and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while \
    with yield b bytearray ir md module print retype";

const RETYPE: &str = "
def retype(value, typ):
    \"\"\"Give an address its exact type, which does not say what it points to.\"\"\"
    value.type = typ
    return value

";

struct Speller<'m> {
    module: &'m Module,
    printer: Printer<'m>,
    /// The statements that bind types to names, which come before all others.
    type_lines: String,
    lines: String,
    indent: &'static str,
    types: FxHashMap<Type, String>,
    variables: FxHashMap<Value, String>,
    /// What stands in for each instruction that was used before it was made.
    stand_ins: FxHashMap<Inst, String>,
    outer: Scope,
    inner: Scope,
    /// Every name that a function has bound, which a type that is met later must not take.
    ever_inner: Scope,
    body: Option<&'m Body>,
    /// The first name that is not UTF-8.
    unspellable: Option<String>,
}

pub(super) fn spell(original: &Module) -> Result<String, PythonError> {
    let module = &with_names(original)?;
    let mut speller = Speller {
        module,
        printer: Printer::new(module),
        type_lines: String::new(),
        lines: String::new(),
        indent: "",
        types: FxHashMap::default(),
        variables: FxHashMap::default(),
        stand_ins: FxHashMap::default(),
        outer: Scope::default(),
        inner: Scope::default(),
        ever_inner: Scope::default(),
        body: None,
        unspellable: None,
    };
    let name = speller.string(original.name.to_string());
    speller.header();
    speller.globals();
    for definition in &Plan::new(module).definitions {
        speller.define(definition);
    }
    let Speller { type_lines, lines, unspellable, .. } = speller;
    if let Some(name) = unspellable {
        return Err(PythonError::Unspellable(format!("`{name}` is not UTF-8")));
    }
    let retype = if lines.contains("retype(") { RETYPE } else { "" };
    Ok(format!(
        "from wyvir import ir\n\n{retype}\nmodule = ir.Module({name}, ir.Context())\n\n\
         {type_lines}\n{lines}\nprint(module)\n"
    ))
}

/// A copy in which text can refer to everything: by a name, or for a struct by its own number.
fn with_names(module: &Module) -> Result<Module, PythonError> {
    let failed = |error: &dyn std::fmt::Display| PythonError::Unspellable(error.to_string());
    let mut module = text::parse(module.to_string()).map_err(|error| failed(&error))?;
    for global in Vec::from_iter(module.globals.iter().map(|(global, _)| global)) {
        if module[global].name().is_empty() {
            let name = format!(".{}", global.index());
            module.globals.rename(global, name).map_err(|error| failed(&error))?;
        }
    }
    let addressed = module.constants.iter().filter_map(|(_, constant)| match constant.kind {
        ConstKind::BlockAddress { function, block } => Some((function, block)),
        _ => None,
    });
    for (function, block) in Vec::from_iter(addressed) {
        if let Some(function) = module[function].as_function_mut()
            && function.body.name(block).is_empty()
        {
            function.body.set_name(block, format!("block{}", block.index()));
        }
    }
    Ok(module)
}

impl<'m> Speller<'m> {
    fn line(&mut self, text: impl AsRef<str>) {
        _ = writeln!(self.lines, "{}{}", self.indent, text.as_ref());
    }

    /// A new name like `hint`, for the whole program or for the current function.
    fn fresh(&mut self, hint: &[u8], is_local: bool) -> String {
        let mut stem = snake_case(hint);
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic()) {
            stem.insert(0, 'v');
        }
        let is_reserved = |name: &str| RESERVED.split(' ').any(|word| word == name);
        if !is_local {
            return self.outer.fresh(&stem, |it| is_reserved(it) || self.ever_inner.contains(it));
        }
        let name = self.inner.fresh(&stem, |it| is_reserved(it) || self.outer.contains(it));
        if !self.ever_inner.contains(&name) {
            self.ever_inner.fresh(&name, |_| false);
        }
        name
    }

    fn bind(&mut self, value: impl Into<Value>, hint: &[u8], expression: &str) -> String {
        let name = self.fresh(hint, self.body.is_some());
        self.line(format!("{name} = {expression}"));
        self.variables.insert(value.into(), name.clone());
        name
    }

    fn define(&mut self, definition: &Definition) {
        let body: &'m Body = &self.module[definition.func].body;
        let function = self.value(definition.func.global().into());
        let procedure = self.fresh(format!("define {function}").as_bytes(), false);
        self.line(format!("\n\ndef {procedure}():"));
        (self.body, self.indent, self.inner) = (Some(body), "    ", Scope::default());
        self.stand_ins.clear();
        for (position, arg) in body.args().enumerate() {
            let variable = self.bind(arg, body.name(arg), &format!("{function}.args[{position}]"));
            if !body.name(arg).is_empty() {
                let name = self.string(body.name(arg));
                self.line(format!("{variable}.name = {name}"));
            }
        }
        for block in body.blocks() {
            let name = self.string(body.name(block));
            let hint: &[u8] = if body.name(block).is_empty() { b"block" } else { body.name(block) };
            self.bind(block, hint, &format!("{function}.append_basic_block({name})"));
        }
        self.line("b = ir.IRBuilder()");
        definition.steps.iter().for_each(|step| self.step(body, step));
        let locals = body.args().map(Value::from).chain(body.blocks().map(Value::from));
        for local in locals.chain(body.all_insts().map(Value::from)) {
            self.variables.remove(&local);
        }
        (self.body, self.indent) = (None, "");
        self.line(format!("\n\n{procedure}()"));
    }

    fn step(&mut self, body: &Body, step: &Step) {
        let line = match *step {
            Step::Enter(block) => {
                self.lines.push('\n');
                format!("b.position_at_end({})", self.value(block.into()))
            }
            Step::Locate(None) => "b.debug_metadata = None".into(),
            Step::Locate(Some(md)) => format!("b.debug_metadata = {}", self.value(md.into())),
            Step::Add(inst) => return self.instruction(body, inst),
            Step::Fill(phi) => {
                for entry in body[phi].operands.chunks(2) {
                    let (phi, entry) = (self.value(phi.into()), self.values(entry));
                    self.line(format!("{phi}.add_incoming({entry})"));
                }
                return;
            }
            Step::Mend(at) => {
                let made = body[at.user].operands[at.operand as usize];
                let Some(stand_in) = made.as_inst().and_then(|it| self.stand_ins.get(&it)) else {
                    return;
                };
                let (user, made) = (&self.variables[&at.user.into()], &self.variables[&made]);
                format!("{user}.replace_usage({stand_in}, {made})")
            }
        };
        self.line(line);
    }
}
