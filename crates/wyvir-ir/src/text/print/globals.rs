//! Variables, aliases, ifuncs and the headers of functions.

use super::writer::{BAD_REF, Writer};
use crate::constant::ConstKind;
use crate::global::{
    Function, GlobalData, GlobalKind, Linkage, Sanitizers, TlsModel, Variable, Visibility,
};
use crate::{Global, Type, Value};

impl Writer<'_> {
    /// A global, without the newline that ends it.
    pub(super) fn global(&mut self, global: Global) {
        let Ok(data) = self.module.globals.get(global) else { return self.put(BAD_REF) };
        match &data.kind {
            GlobalKind::Function(function) => self.function_with_body(global, function),
            GlobalKind::Variable(variable) => self.variable(global, data, variable),
            GlobalKind::Alias { ty, aliasee } => self.alias(global, "alias", ty, *aliasee),
            GlobalKind::IFunc { ty, resolver } => self.alias(global, "ifunc", ty, *resolver),
        }
    }

    fn variable(&mut self, global: Global, data: &GlobalData, variable: &Variable) {
        self.name_and_qualifiers(global, data);
        if data.address_space() != 0 {
            self.address_space("", data.address_space());
            self.put(" ");
        }
        self.keyword(variable.externally_initialized.then_some("externally_initialized"));
        self.keyword(if variable.constant { "constant" } else { "global" });
        self.ty(&variable.ty);
        if let Some(initializer) = variable.initializer {
            self.put(" ");
            self.operand(initializer);
        }
        self.property(", section ", &data.section);
        self.property(", partition ", &data.partition);
        self.property(", code_model ", variable.code_model.map_or("", |it| it.name()).as_bytes());
        for &(flag, keyword) in Sanitizers::KEYWORDS {
            if variable.sanitizers.contains(flag) {
                self.put(", ");
                self.put(keyword);
            }
        }
        self.comdat_and_alignment(", ", data);
        self.attachments(", ", &data.metadata);
        self.group_reference(&variable.attrs);
    }

    fn alias(&mut self, global: Global, keyword: &str, ty: &Type, target: Value) {
        let data = &self.module[global];
        self.name_and_qualifiers(global, data);
        self.keyword(keyword);
        self.ty(ty);
        self.put(", ");
        match self.module.constants.of(target).map(|constant| &constant.kind) {
            Some(ConstKind::Expr(_)) => self.operand(target),
            _ => self.typed(target),
        }
        self.property(", partition ", &data.partition);
        self.attachments(", ", &data.metadata);
    }

    /// All that comes before the body of the function that has been entered.
    pub(super) fn header(&mut self, global: Global) {
        let Some(function) = self.function() else { return self.put(BAD_REF) };
        let data = &self.module[global];
        if function.body.is_empty() {
            self.put("declare");
            self.attachments(" ", &data.metadata);
        } else {
            self.put("define");
        }
        self.put(" ");
        self.linkage(data);
        // What follows starts with a space.
        self.out.pop();
        self.convention(function.conv);
        self.attributes(&function.attrs.ret, false);
        self.put(" ");
        self.ty(&function.signature().ret);
        self.put(" ");
        self.operand(global.into());
        self.parameters(function);
        if let Some(unnamed_addr) = data.unnamed_addr {
            self.put(" ");
            self.put(unnamed_addr.name());
        }
        self.code_address_space(data.address_space());
        self.group_reference(&function.attrs.function);
        self.property(" section ", &data.section);
        self.property(" partition ", &data.partition);
        self.comdat_and_alignment(" ", data);
        if let Some(gc) = &function.gc {
            self.put(" gc ");
            self.quoted(gc);
        }
        for (keyword, value) in [
            (" prefix ", function.prefix),
            (" prologue ", function.prologue),
            (" personality ", function.personality),
        ] {
            if let Some(value) = value {
                self.put(keyword);
                self.typed(value);
            }
        }
        if !function.body.is_empty() {
            self.attachments(" ", &data.metadata);
        }
    }

    fn parameters(&mut self, function: &Function) {
        let (signature, body) = (function.signature(), &function.body);
        self.put("(");
        self.list(signature.params.iter().enumerate(), |writer, (position, ty)| {
            writer.ty(ty);
            writer.attributes(function.attrs.param(position), false);
            if let Some(arg) = body.arg(position).filter(|_| !body.is_empty()) {
                writer.put(" ");
                writer.operand(arg.into());
            }
        });
        if signature.variadic {
            self.put(if signature.params.is_empty() { "..." } else { ", ..." });
        }
        self.put(")");
    }

    fn name_and_qualifiers(&mut self, global: Global, data: &GlobalData) {
        self.operand(global.into());
        self.put(" = ");
        let is_import = data.linkage == Linkage::External && data.is_declaration();
        self.keyword(is_import.then_some("external"));
        self.linkage(data);
        match data.thread_local {
            Some(TlsModel::GeneralDynamic) => self.keyword("thread_local"),
            Some(model) => self.put(&format!("thread_local({model}) ")),
            None => {}
        }
        self.keyword(data.unnamed_addr.map(|it| it.name()));
    }

    fn linkage(&mut self, data: &GlobalData) {
        self.keyword((data.linkage != Linkage::External).then(|| data.linkage.name()));
        self.keyword((data.dso_local && !data.is_implicitly_dso_local()).then_some("dso_local"));
        self.keyword((data.visibility != Visibility::Default).then(|| data.visibility.name()));
        self.keyword(data.dll_storage.map(|it| it.name()));
    }

    fn property(&mut self, keyword: &str, text: &[u8]) {
        if !text.is_empty() {
            self.put(keyword);
            self.quoted(text);
        }
    }

    fn comdat_and_alignment(&mut self, separator: &str, data: &GlobalData) {
        if let Some(comdat) = &data.comdat {
            self.put(separator);
            self.put("comdat");
            if comdat != data.name() {
                self.name("($", comdat);
                self.put(")");
            }
        }
        if let Some(align) = data.align {
            self.put(separator);
            self.put("align ");
            self.number(align.bytes());
        }
    }
}
