//! Everything outside the bodies of functions.

use super::Speller;
use crate::attr::{AttrList, AttrSet};
use crate::global::{GlobalData, GlobalKind, Sanitizers, TlsModel};
use crate::instruction::CallConv;
use crate::metadata::MdKind;
use crate::{Md, Type, Value};

impl Speller<'_> {
    /// The module's settings, its structs and its numbered nodes.
    pub(super) fn header(&mut self) {
        let module = self.module;
        let triple = self.string(&module.triple);
        self.line(format!("module.triple = {triple}"));
        self.set_text("module", "data_layout", module.layout.as_str());
        self.set_text("module", "source_filename", &module.source_filename);
        self.set_text("module", "inline_asm", &module.inline_asm);
        for (name, kind) in &module.comdats {
            let name = self.string(name);
            self.line(format!("module.comdats[{name}] = \"{}\"", kind.name()));
        }
        for (name, body) in module.structs.iter() {
            let (named, fields) =
                (self.ty(&Type::Named(name.clone())), self.type_list(&body.fields));
            self.line(format!("{named}.set_body({fields})"));
            self.set_true(&named, "packed", body.packed);
        }

        let number = |md: Md| self.printer.operand(None, md).strip_prefix('!')?.parse::<u32>().ok();
        let mut nodes =
            Vec::from_iter(module.metadata.iter().filter_map(|(md, _)| Some((number(md)?, md))));
        nodes.sort_unstable();
        if !nodes.is_empty() {
            self.line("\nmd = module.metadata");
        }
        for (number, md) in nodes {
            let definition = self.printer.metadata(md);
            let text = self.string(definition.split_once(" = ").map_or("", |(_, text)| text));
            self.line(format!("ir.ParsedNode(module, {text})  # !{number}"));
            self.variables.insert(md.into(), format!("md[{number}]"));
        }
        for (name, nodes) in &module.metadata.named {
            let nodes = Vec::from_iter(nodes.iter().map(|&md| Value::from(md)));
            let (name, nodes) = (self.string(name), self.values(&nodes));
            self.line(format!("module.add_named_metadata({name}).operands += [{nodes}]"));
        }
    }

    /// Makes every global, and then gives each what may refer to the others.
    pub(super) fn globals(&mut self) {
        let module = self.module;
        self.line("");
        for (global, data) in module.globals.iter() {
            let (class, target) = match data.kind {
                GlobalKind::Variable(_) => ("GlobalVariable", ""),
                GlobalKind::Function(_) => ("Function", ""),
                GlobalKind::Alias { .. } => ("GlobalAlias", ", None"),
                GlobalKind::IFunc { .. } => ("GlobalIFunc", ", None"),
            };
            let (ty, name) = (self.ty(&data.value_type()), self.string(data.name()));
            let space = data.address_space();
            let pointer = self.ty(&Type::ptr_in(space));
            let space = if space == 0 { String::new() } else { format!(", {space}") };
            let made =
                format!("retype(ir.{class}(module, {ty}, {name}{target}{space}), {pointer})");
            self.bind(global, data.name(), &made);
        }
        for (global, data) in module.globals.iter() {
            let it = self.value(global.into());
            self.line("");
            self.settings(&it, data);
            self.contents(&it, data);
            self.attachments(&it, &data.metadata);
        }
    }

    fn settings(&mut self, it: &str, data: &GlobalData) {
        let unless = |word: &'static str, usual: &str| if word == usual { "" } else { word };
        self.set_text(it, "linkage", unless(data.linkage.name(), "external"));
        self.set_text(it, "visibility", unless(data.visibility.name(), "default"));
        self.set_text(it, "storage_class", data.dll_storage.map_or("", |it| it.name()));
        match data.thread_local {
            Some(TlsModel::GeneralDynamic) => self.set_true(it, "thread_local", true),
            model => self.set_text(it, "thread_local", model.map_or("", |it| it.name())),
        }
        self.set_text(it, "unnamed_addr", data.unnamed_addr.map_or("", |it| it.name()));
        self.set_true(it, "dso_local", data.dso_local && !data.is_implicitly_dso_local());
        self.set_text(it, "section", &data.section);
        self.set_text(it, "partition", &data.partition);
        data.comdat.iter().for_each(|comdat| self.set_text(it, "comdat", comdat));
        data.align.iter().for_each(|align| self.line(format!("{it}.align = {}", align.bytes())));
    }

    fn contents(&mut self, it: &str, data: &GlobalData) {
        match &data.kind {
            GlobalKind::Variable(variable) => {
                self.set_value(it, "initializer", variable.initializer);
                self.set_true(it, "global_constant", variable.constant);
                self.set_true(it, "externally_initialized", variable.externally_initialized);
                self.set_text(it, "code_model", variable.code_model.map_or("", |it| it.name()));
                if !variable.sanitizers.is_empty() {
                    let all = Sanitizers::KEYWORDS.iter();
                    let on = all.filter(|it| variable.sanitizers.contains(it.0)).map(|it| it.1);
                    let on = self.strings(on);
                    self.line(format!("{it}.sanitizers = {on}"));
                }
                self.attributes(&format!("{it}.attributes"), &variable.attrs);
            }
            GlobalKind::Alias { aliasee: target, .. }
            | GlobalKind::IFunc { resolver: target, .. } => {
                self.set_value(it, "target", Some(*target));
            }
            GlobalKind::Function(function) => {
                if function.conv != CallConv::C {
                    self.set_text(it, "calling_convention", function.conv.to_string());
                }
                function.gc.iter().for_each(|gc| self.set_text(it, "gc", gc));
                self.set_value(it, "prefix", function.prefix);
                self.set_value(it, "prologue", function.prologue);
                self.set_value(it, "attributes.personality", function.personality);
                self.attribute_list(it, "return_value.attributes", &function.attrs, |position| {
                    format!("args[{position}].attributes")
                });
            }
        }
    }

    /// Fills the sets of a function or a call, whose result and arguments have theirs elsewhere.
    pub(super) fn attribute_list(
        &mut self,
        it: &str,
        result: &str,
        list: &AttrList,
        argument: fn(usize) -> String,
    ) {
        self.attributes(&format!("{it}.attributes"), &list.function);
        self.attributes(&format!("{it}.{result}"), &list.ret);
        for (position, set) in list.params().iter().enumerate() {
            self.attributes(&format!("{it}.{}", argument(position)), set);
        }
    }

    fn attributes(&mut self, place: &str, set: &AttrSet) {
        if !set.is_empty() {
            let words = self.strings(set.iter());
            self.line(format!("{place}.update({words})"));
        }
    }

    pub(super) fn attachments(&mut self, it: &str, all: &[(MdKind, Md)]) {
        for group in all.chunk_by(|left, right| left.0 == right.0) {
            let kind = self.string(self.module.metadata.kind_name(group[0].0).unwrap_or_default());
            let nodes = self.values(&Vec::from_iter(group.iter().map(|it| Value::from(it.1))));
            self.line(match group {
                [_] => format!("{it}.set_metadata({kind}, {nodes})"),
                _ => format!("{it}.metadata[{kind}] = [{nodes}]"),
            });
        }
    }

    pub(super) fn set_text(&mut self, it: &str, field: &str, text: impl AsRef<[u8]>) {
        if !text.as_ref().is_empty() {
            let text = self.string(text);
            self.line(format!("{it}.{field} = {text}"));
        }
    }

    fn set_true(&mut self, it: &str, field: &str, is_true: bool) {
        if is_true {
            self.line(format!("{it}.{field} = True"));
        }
    }

    pub(super) fn set_value(&mut self, it: &str, field: &str, value: Option<Value>) {
        if let Some(value) = value {
            let value = self.value(value);
            self.line(format!("{it}.{field} = {value}"));
        }
    }
}
