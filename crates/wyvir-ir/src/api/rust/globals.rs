//! The spelling of the module's header, its structs and its globals.

use super::Speller;
use super::format::string;
use super::types::{convention, flags, ty, type_array, type_slice};
use super::values::Literal;
use crate::global::{Function, GlobalKind, Linkage, Sanitizers, Variable, Visibility};
use crate::instruction::CallConv;
use crate::types::StructName;
use crate::{Func, Global, Type};

impl Speller<'_> {
    pub(super) fn header(&mut self) {
        let module = self.module;
        let mut set = |is_set: bool, field: &str, text: &[u8], conversion: &str| {
            if is_set {
                self.code.line(format!("module.{field} = {}.{conversion};", string(text)));
            }
        };
        let (source, layout) = (&module.source_filename, module.layout.as_str());
        set(*source != module.name, "source_filename", source, "into()");
        set(!module.triple.is_empty(), "triple", module.triple.as_bytes(), "into()");
        set(!layout.is_empty(), "layout", layout.as_bytes(), "parse()?");
        set(!module.inline_asm.is_empty(), "inline_asm", &module.inline_asm, "into()");

        self.code.gap();
        for (name, body) in module.structs.iter() {
            let fields = type_array(&body.fields);
            self.code.line(match &**name {
                StructName::Text(text) if !body.packed => {
                    format!("module.structs.define({}, {fields});", string(text))
                }
                _ => format!(
                    "if let Type::Named(name) = {} {{ module.structs.set_body(name, \
                     StructType::new({fields}, {})); }}",
                    ty(&Type::Named(name.clone())),
                    body.packed
                ),
            });
        }
        for (name, kind) in &module.comdats {
            let name = string(name);
            self.code.line(format!("module.comdats.insert({name}.into(), ComdatKind::{kind:?});"));
        }
    }

    /// An expression that is a `Global`.
    pub(super) fn global(&mut self, global: Global) -> String {
        let variable = self.code.variable(global);
        format!("{}{}", variable.name, if variable.ty == "Func" { ".global()" } else { "" })
    }

    fn bind_global(&mut self, global: Global, ty: &'static str, text: String) {
        let name = self.module[global].name();
        self.code.bind(global, if name.is_empty() { b"unnamed" } else { name }, ty, text);
    }

    /// Corrects the address space in which a global was made. Its users take their types from that.
    fn move_from_space(&mut self, global: Global, made_in: u32) {
        let space = self.module[global].address_space();
        if space != made_in {
            let global = self.global(global);
            self.code.line(format!("module[{global}].set_address_space({space});"));
        }
    }

    pub(super) fn declare(&mut self, func: Func) {
        let signature = self.module[func].signature();
        let text = format!(
            "module.declare{}({}, {}, {})?",
            if signature.variadic { "_variadic" } else { "" },
            string(self.module[func.global()].name()),
            ty(&signature.ret),
            type_slice(&signature.params)
        );
        self.bind_global(func.global(), "Func", text);
        let space = self.layout.as_ref().map_or(0, |it| it.data_layout().program_address_space());
        self.move_from_space(func.global(), space);
        // A call takes its convention from the callee, which may be defined after it.
        let conv = Some(self.module[func].conv).filter(|&conv| conv != CallConv::C);
        self.assign(
            |it| format!("module[{}]", it.code.name(func)),
            [("conv", conv.map(convention))],
        );
    }

    /// Makes a global that is not a function, with its constant if that `is_ready`.
    pub(super) fn make_global(&mut self, global: Global, is_ready: bool) {
        let data = &self.module[global];
        let (name, of) = (string(data.name()), ty(&data.value_type()));
        let mut space =
            self.layout.as_ref().map_or(0, |it| it.data_layout().globals_address_space());
        let text = match data.kind {
            GlobalKind::Variable(Variable { initializer: Some(value), constant, .. })
                if is_ready =>
            {
                let kind = if constant { "constant" } else { "variable" };
                let value = self.operand(value, Literal::Fitted).text;
                format!("module.global_{kind}({name}, {of}, {value})?")
            }
            GlobalKind::Variable(_) => format!("module.declare_global({name}, {of})?"),
            _ if is_ready => {
                space = 0;
                format!(
                    "module.globals.add(GlobalData::new({name}, {}))",
                    self.indirect_kind(global)
                )
            }
            // An alias of something later, which `complete_global` turns into what it should be.
            _ => format!("module.declare_global({name}, Type::I8)?"),
        };
        self.bind_global(global, "Global", text);
        self.move_from_space(global, space);
        if let Some(variable) = data.as_variable() {
            self.variable_properties(global, variable, is_ready);
        }
        self.global_properties(global);
    }

    /// Gives a global the constant that was not ready for it.
    pub(super) fn complete_global(&mut self, global: Global) {
        let assignment = match self.module[global].kind {
            GlobalKind::Variable(Variable { initializer: Some(value), .. }) => {
                format!("as_variable_mut().unwrap().initializer = Some({})", self.value(value))
            }
            _ => format!("kind = {}", self.indirect_kind(global)),
        };
        let global = self.global(global);
        self.code.line(format!("module[{global}].{assignment};"));
    }

    /// The `GlobalKind` of an alias or an ifunc.
    fn indirect_kind(&mut self, global: Global) -> String {
        let data = &self.module[global];
        let is_alias = matches!(data.kind, GlobalKind::Alias { .. });
        let (kind, field) = if is_alias { ("Alias", "aliasee") } else { ("IFunc", "resolver") };
        let target: String = data.operands().map(|target| self.value(target)).collect();
        format!("GlobalKind::{kind} {{ ty: {}, {field}: {target} }}", ty(&data.value_type()))
    }

    /// Sets the fields of `place` that have a value. The place is spelled only if any has.
    fn assign<const N: usize>(
        &mut self,
        place: impl Fn(&mut Self) -> String,
        fields: [(&str, Option<String>); N],
    ) {
        for (field, value) in fields {
            if let Some(value) = value {
                let place = place(self);
                self.code.line(format!("{place}.{field} = {value};"));
            }
        }
    }

    pub(super) fn global_properties(&mut self, global: Global) {
        let it = &self.module[global];
        let text = |text: &[u8]| (!text.is_empty()).then(|| format!("{}.into()", string(text)));
        let linkage = (it.linkage != Linkage::External).then_some(it.linkage);
        let visibility = (it.visibility != Visibility::Default).then_some(it.visibility);
        let fields = [
            ("linkage", linkage.map(|it| format!("Linkage::{it:?}"))),
            ("visibility", visibility.map(|it| format!("Visibility::{it:?}"))),
            ("dll_storage", it.dll_storage.map(|it| format!("Some(DllStorage::{it:?})"))),
            ("thread_local", it.thread_local.map(|it| format!("Some(TlsModel::{it:?})"))),
            ("unnamed_addr", it.unnamed_addr.map(|it| format!("Some(UnnamedAddr::{it:?})"))),
            ("dso_local", truth(it.dso_local && !it.is_implicitly_dso_local())),
            ("align", it.align.map(|it| format!("Align::new({it})"))),
            ("section", text(&it.section)),
            ("partition", text(&it.partition)),
            ("comdat", it.comdat.as_ref().map(|it| format!("Some({}.into())", string(it)))),
        ];
        self.assign(|speller| format!("module[{}]", speller.global(global)), fields);
    }

    fn variable_properties(&mut self, global: Global, it: &Variable, is_ready: bool) {
        let sanitizers = Sanitizers::KEYWORDS.iter().filter(|row| it.sanitizers.contains(row.0));
        let sanitizers = flags("Sanitizers", sanitizers.map(|row| row.1));
        let fields = [
            ("constant", truth(it.constant && !(is_ready && it.initializer.is_some()))),
            ("externally_initialized", truth(it.externally_initialized)),
            ("code_model", it.code_model.map(|it| format!("Some(CodeModel::{it:?})"))),
            ("sanitizers", (!sanitizers.is_empty()).then_some(sanitizers)),
            ("attrs", (!it.attrs.is_empty()).then(|| self.attribute_set(&it.attrs))),
        ];
        let place =
            |it: &mut Self| format!("module[{}].as_variable_mut().unwrap()", it.global(global));
        self.assign(place, fields);
    }

    pub(super) fn function_properties(&mut self, func: Func) {
        self.global_properties(func.global());
        let it @ Function { attrs, gc, .. } = &self.module[func];
        let [personality, prefix, prologue] = [it.personality, it.prefix, it.prologue]
            .map(|constant| constant.map(|value| format!("Some({})", self.value(value))));
        let fields = [
            ("attrs", (!attrs.is_empty()).then(|| self.attribute_list(attrs))),
            ("gc", gc.as_ref().map(|name| format!("Some({}.into())", string(name)))),
            ("personality", personality),
            ("prefix", prefix),
            ("prologue", prologue),
        ];
        self.assign(|speller| format!("module[{}]", speller.code.name(func)), fields);
    }

    pub(super) fn attach_to_global(&mut self, global: Global) {
        for attachment in self.module[global].metadata.iter() {
            let (global, attachment) = (self.global(global), self.attachment(attachment));
            self.code.line(format!("module[{global}].metadata.push({attachment});"));
        }
    }
}

fn truth(holds: bool) -> Option<String> {
    holds.then(|| "true".into())
}
