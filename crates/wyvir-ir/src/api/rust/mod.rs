//! A [`Plan`] spelled in Rust.

mod code;
mod format;
mod globals;
mod instructions;
mod metadata;
mod types;
mod values;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::names::{Scope, snake_case};
use super::plan::{Definition, Plan, Step};
use crate::attr::{AttrList, AttrSet};
use crate::global::Function;
use crate::layout::LayoutCache;
use crate::text::Printer;
use crate::{Block, Body, Func, Inst, Module, Use, Value};
use code::{ATTRS, Code, DEFINE};
use format::{fold, imports, joined, string};

const MAIN: &str = "\
fn main() -> Result<(), Box<dyn Error>> {
    print!(\"{}\", build()?);
    Ok(())
}
";

struct Speller<'m> {
    module: &'m Module,
    printer: Printer<'m>,
    /// What the builder will take its alignments and address spaces from.
    layout: Option<LayoutCache>,
    code: Code,
    /// The function that the builder `b` is adding to, if there is one now.
    body: Option<&'m Body>,
    function_names: Scope,
    /// Each set of attributes, with the function of the program that makes it.
    sets: IndexMap<AttrSet, String, FxBuildHasher>,
    needs_locate: bool,
}

pub(super) fn spell(module: &Module, plan: &Plan) -> String {
    let mut speller = Speller {
        module,
        printer: Printer::new(module),
        layout: module.known_layout().as_ref().map(LayoutCache::new),
        code: Code::default(),
        body: None,
        function_names: Scope::default(),
        sets: IndexMap::default(),
        needs_locate: false,
    };
    speller.header();
    speller.globals(plan);
    speller.shared_metadata(plan);
    speller.code.gap();
    let mut functions: Vec<String> =
        plan.definitions.iter().map(|it| speller.define(plan, it)).collect();

    for (set, name) in &speller.sets {
        let mut text = format!("fn {name}() -> AttrSet {{\n");
        fold(&mut text, 4, &types::attribute_set(set));
        functions.push(text + "}\n");
    }
    functions.extend(speller.needs_locate.then(|| metadata::LOCATE.to_owned()));
    let statements = speller.code.finish();
    let build = format!(
        "fn build() -> Result<Module, Box<dyn Error>> {{\n    let {}module = Module::new({});\n\
         {statements}    Ok(module)\n}}\n",
        if statements.is_empty() { "" } else { "mut " },
        string(&module.name),
    );
    functions.splice(..0, [MAIN.to_owned(), build]);
    let code = functions.join("\n");
    format!("use std::error::Error;\n\n{}\n{code}", imports(&code))
}

impl Speller<'_> {
    /// How the program reaches the module here.
    fn module_mut(&self) -> &'static str {
        if self.body.is_some() { "b.module_mut()" } else { "module" }
    }

    fn attribute_set(&mut self, set: &AttrSet) -> String {
        if set.is_empty() {
            return "AttrSet::EMPTY".into();
        }
        let number = self.sets.len();
        let name = self.sets.entry(set.clone()).or_insert_with(|| {
            let words = Some(snake_case(set.to_string().as_bytes())).filter(|it| it.len() <= 24);
            let words = words.filter(|it| !it.is_empty()).unwrap_or_else(|| number.to_string());
            self.function_names.fresh(&format!("{ATTRS}{words}"), |_| false)
        });
        format!("{name}()")
    }

    fn attribute_list(&mut self, list: &AttrList) -> String {
        let (function, ret) = (self.attribute_set(&list.function), self.attribute_set(&list.ret));
        let params = joined(list.params().iter().map(|set| self.attribute_set(set)));
        format!("AttrList::new({function}, {ret}, &[{params}])")
    }

    fn globals(&mut self, plan: &Plan) {
        let functions = self.module.globals.functions();
        self.code.gap();
        for (func, Function { body, .. }) in functions.clone() {
            self.declare(func);
            for block in body.blocks().filter(|_| plan.early_blocks.contains(&func)) {
                let text = format!("module[{}].body.add_block()", self.code.name(func));
                self.bind_block(func, block, text);
            }
        }
        for &(global, is_ready) in &plan.globals {
            self.code.gap();
            self.make_global(global, is_ready);
        }
        self.code.gap();
        plan.globals.iter().filter(|it| !it.1).for_each(|it| self.complete_global(it.0));
        functions.filter(|it| it.1.body.is_empty()).for_each(|it| self.function_properties(it.0));
    }

    fn shared_metadata(&mut self, plan: &Plan) {
        self.code.gap();
        plan.kinds.iter().for_each(|&kind| self.make_kind(kind));
        self.nodes(&plan.nodes);
        for (name, nodes) in &self.module.metadata.named {
            let (name, nodes) = (string(name), joined(nodes.iter().map(|&it| self.code.name(it))));
            self.code.line(format!("module.metadata.named.insert({name}.into(), vec![{nodes}]);"));
        }
        for (global, data) in self.module.globals.iter() {
            if data.as_function().is_none_or(|function| function.body.is_empty()) {
                self.attach_to_global(global);
            }
        }
    }

    /// Adds the call of a function that defines one of the module's, and returns that function.
    fn define(&mut self, plan: &Plan, Definition { func, nodes, steps }: &Definition) -> String {
        let (func, body) = (*func, &self.module[*func].body);
        self.code.start_inner();
        let variable = self.code.name(func);
        self.function_properties(func);
        self.code.gap();
        self.nodes(nodes);
        self.attach_to_global(func.global());
        self.code.gap();
        self.code.line(format!("let mut b = module.build({variable});"));
        self.body = Some(body);
        let has_blocks = plan.early_blocks.contains(&func);
        self.blocks_and_params(func, body, has_blocks);
        for step in steps {
            match *step {
                Step::Enter(block) => {
                    self.code.gap();
                    if has_blocks || body.entry() != Some(block) {
                        let block = self.code.name(block);
                        self.code.line(format!("b.switch_to({block});"));
                    }
                }
                Step::Locate(location) => self.locate(location),
                Step::Add(inst) => self.add(func, body, inst),
                Step::Fill(phi) => self.fill(body, phi),
                Step::Mend(at) => self.mend(body, at),
            }
        }
        self.body = None;

        let name = self.function_names.fresh(&format!("{DEFINE}{variable}"), |_| false);
        let (statements, passed) = self.code.finish_inner();
        let params = joined(passed.iter().map(|it| format!("{}: {}", it.name, it.ty)));
        let call = format!("{name}(&mut module, {})?;", joined(passed.iter().map(|it| &it.name)));
        self.code.line(call);
        let mut text = String::new();
        let result = "Result<(), Box<dyn Error>>";
        let mut header = String::new();
        fold(&mut header, 0, &format!("fn {name}(module: &mut Module, {params}) -> {result}"));
        text.extend([header.trim_end(), " {\n", &statements, "    b.finish()?;\n    Ok(())\n}\n"]);
        text
    }

    /// A local value's name, or else its number in the text after `prefix`.
    fn hint(&self, func: Func, value: impl Into<Value>, prefix: &str) -> Vec<u8> {
        let value = value.into();
        match self.module[func].body.name(value) {
            name if name.is_empty() => {
                self.printer.operand(func, value).replace('%', prefix).into()
            }
            name => name.to_vec(),
        }
    }

    fn bind_block(&mut self, func: Func, block: Block, text: String) {
        self.code.bind(block, &self.hint(func, block, "block"), "Block", text);
    }

    fn blocks_and_params(&mut self, func: Func, body: &Body, has_blocks: bool) {
        for block in body.blocks() {
            let name = string(body.name(block));
            if has_blocks {
                if !body.name(block).is_empty() {
                    let block = self.code.name(block);
                    self.code.line(format!("b.name({block}, {name});"));
                }
            } else if body.entry() != Some(block) {
                self.bind_block(func, block, format!("b.block({name})"));
            } else if body.name(block) == "entry" {
                self.bind_block(func, block, "b.current_block()".into());
                self.code.if_used();
            } else {
                self.bind_block(func, block, format!("b.name(b.current_block(), {name})"));
            }
        }
        for arg in body.args() {
            let (hint, param) = (self.hint(func, arg, "v"), format!("b.param({})", arg.index()));
            if body.name(arg).is_empty() {
                self.code.bind(arg, &hint, "Value", param);
                self.code.if_used();
            } else {
                self.code.bind(arg, &hint, "Value", format!("b.name({param}, {})", string(&hint)));
            }
        }
    }

    fn add(&mut self, func: Func, body: &Body, inst: Inst) {
        let (text, result) = self.builder_call(body, inst);
        let data = &body[inst];
        let hint =
            if data.ty.is_void() { data.op.name().into() } else { self.hint(func, inst, "v") };
        self.code.bind(inst, &hint, result, text);
        for attachment in body.attachments(inst) {
            let (inst, attachment) = (self.code.name(inst), self.attachment(attachment));
            self.code.line(format!("b.attach({inst}, {attachment});"));
        }
    }

    fn fill(&mut self, body: &Body, phi: Inst) {
        for (value, block) in body[phi].incoming() {
            let (phi, value, block) =
                (self.code.name(phi), self.fitted(value), self.code.name(block));
            self.code.line(format!("b.add_incoming({phi}, {value}, {block});"));
        }
    }

    fn mend(&mut self, body: &Body, Use { user, operand }: Use) {
        let value = self.code.name(body[user].operands[operand as usize]);
        let user = self.code.variable(user);
        let user =
            format!("{}{}", user.name, if user.ty == "Inst" { "" } else { ".as_inst().unwrap()" });
        self.code.line(format!("b.body_mut().set_operand({user}, {operand}, {value});"));
    }
}
