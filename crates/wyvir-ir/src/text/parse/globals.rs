//! Variables, aliases, ifuncs and the headers of functions.

use bstr::BString;

use super::attributes::Groups;
use super::symbols::{Name, Symbols};
use super::{Parser, Result};
use crate::attr::{AttrKind, AttrList, Positions};
use crate::entity::grown_entry;
use crate::global::{
    CodeModel, DllStorage, Function, GlobalData, GlobalKind, Linkage, Sanitizers, TlsModel,
    UnnamedAddr, Variable, Visibility,
};
use crate::instruction::CallConv;
use crate::types::FunctionType;
use crate::{Global, Type};

#[derive(Default)]
pub(super) struct GlobalNames<'a> {
    /// Those with a name are in the module's own table.
    numbered: Symbols<'a, Global>,
    /// Each global that was used before its definition, and where.
    pub forward: Vec<(Global, usize)>,
    /// Each global that names attribute groups or a comdat, which may be defined later.
    pub unfinished: Vec<(Global, Groups)>,
}

impl<'a> Parser<'a> {
    fn find_global(&self, name: &Name<'a>) -> Option<Global> {
        match name {
            Name::Text(text) => self.module.globals.named(text),
            number => self.globals.numbered.get(number).copied(),
        }
    }

    fn create_global(&mut self, name: Name<'a>, space: u32) -> Global {
        let mut data = GlobalData::new(name.text(), Variable::new(Type::Void, None));
        data.set_address_space(space);
        let global = self.module.globals.create(data);
        if let Name::Number(_) = name {
            self.globals.numbered.insert(name, global);
        }
        global
    }

    pub(super) fn is_defined(&self, global: Global) -> bool {
        self.map.globals.get(global.index()).is_some_and(Option::is_some)
    }

    /// `@name`, used as a value of type `ty`.
    pub(super) fn global_reference(&mut self, ty: &Type) -> Result<Global> {
        let start = self.pos;
        if self.peek() != b'@' {
            return Err(self.expected("the name of a global"));
        }
        let name = self.name()?;
        let found = self.find_global(&name);
        match (found, ty.address_space()) {
            (Some(global), _) if self.module[global].ty() == ty => Ok(global),
            (None, Some(space)) => {
                let global = self.create_global(name, space);
                self.globals.forward.push((global, start));
                Ok(global)
            }
            _ => {
                let actual = found.map_or(Type::PTR, |global| self.module[global].ty().clone());
                let name = name.spell('@');
                Err(self.error(start, format!("{name} has the type `{actual}`, not `{ty}`")))
            }
        }
    }

    /// The name that a definition gives, which for one with none is the next number.
    fn defined_name(&mut self) -> Result<Name<'a>> {
        let start = self.pos;
        if self.peek() != b'@' {
            return Err(self.expected("a name that starts with `@`"));
        }
        let name = self.name()?;
        let claimed = self.globals.numbered.claim(Some(name));
        claimed.map_err(|next| self.error(start, format!("the next free number is `@{next}`")))
    }

    fn define_global(
        &mut self,
        (name, start): (Name<'a>, usize),
        mut data: GlobalData,
        groups: Groups,
    ) -> Result<Global> {
        let global = match self.find_global(&name) {
            Some(global) if self.is_defined(global) => {
                return Err(self.error(start, format!("{} is defined twice", name.spell('@'))));
            }
            Some(global) if self.module[global].ty() != data.ty() => {
                let (name, used, actual) = (name.spell('@'), self.module[global].ty(), data.ty());
                let message = format!("{name} has the type `{actual}`, but was used as `{used}`");
                return Err(self.error(start, message));
            }
            Some(global) => global,
            None => self.create_global(name, data.address_space()),
        };
        if !groups.is_empty() || data.comdat.is_some() {
            self.globals.unfinished.push((global, groups));
        }
        data.dso_local |= data.is_implicitly_dso_local();
        self.module.globals.place(global, data);
        *grown_entry(&mut self.map.globals, global.index()) = Some(start as u32);
        Ok(global)
    }

    /// The words that every global may start with, and whether a linkage was among them.
    fn global_prefix(&mut self) -> (GlobalData, bool) {
        let mut data = GlobalData::new("", Variable::new(Type::Void, None));
        let linkage = self.keyword(Linkage::from_name);
        data.linkage = linkage.unwrap_or_default();
        data.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        data.visibility = self.keyword(Visibility::from_name).unwrap_or_default();
        data.dll_storage = self.keyword(DllStorage::from_name);
        (data, linkage.is_some())
    }

    fn owned_string(&mut self) -> Result<BString> {
        Ok(self.string()?.into_owned().into())
    }

    /// Parses a section, partition, comdat or alignment, if one comes next.
    fn placement(&mut self, data: &mut GlobalData, name: &Name<'a>) -> Result<bool> {
        let start = self.pos;
        if self.eat_word("align") {
            data.align = Some(self.alignment()?);
        } else if self.eat_word("section") {
            data.section = self.owned_string()?;
        } else if self.eat_word("partition") {
            data.partition = self.owned_string()?;
        } else if self.eat_word("comdat") {
            data.comdat = Some(match (self.peek(), name) {
                (b'(', _) => self.in_parentheses(|parser| match parser.peek() {
                    b'$' => Ok(parser.text_name(1)?.into_owned().into()),
                    _ => Err(parser.expected("the name of a comdat")),
                })?,
                (_, Name::Text(text)) => (**text).into(),
                _ => return Err(self.error(start, "a global with no name must name its comdat")),
            });
        }
        Ok(self.pos != start)
    }

    /// `@name = ...`
    pub(super) fn global_definition(&mut self) -> Result<()> {
        let start = self.pos;
        let name = self.defined_name()?;
        self.expect(b'=')?;
        let (mut data, has_linkage) = self.global_prefix();
        if self.eat_word("thread_local") {
            let model = |it: &mut Self| it.expect_keyword("a TLS model", TlsModel::from_name);
            let model = (self.peek() == b'(').then(|| self.in_parentheses(model)).transpose()?;
            data.thread_local = Some(model.unwrap_or(TlsModel::GeneralDynamic));
        }
        data.unnamed_addr = self.keyword(UnnamedAddr::from_name);
        if self.at_word("alias") || self.at_word("ifunc") {
            self.indirect_symbol(&mut data)?;
        } else {
            self.variable(&mut data, has_linkage)?;
        }
        while self.eat(b',') {
            if self.peek() == b'!' {
                let (kind, node) = self.attachment()?;
                data.metadata.push(kind, node);
            } else if !self.placement(&mut data, &name)? {
                self.variable_property(&mut data)?;
            }
        }
        let mut groups = Groups::new();
        if let Some(variable) = data.as_variable_mut() {
            (variable.attrs, groups) = self.function_attributes()?;
        }
        self.define_global((name, start), data, groups).map(drop)
    }

    fn variable(&mut self, data: &mut GlobalData, has_linkage: bool) -> Result<()> {
        data.set_address_space(self.address_space()?.unwrap_or(0));
        let externally_initialized = self.eat_word("externally_initialized");
        let constant = self.eat_word("constant");
        if !constant && !self.eat_word("global") {
            return Err(self.expected("`global`, `constant`, `alias` or `ifunc`"));
        }
        let ty = self.ty()?;
        let declared =
            has_linkage && matches!(data.linkage, Linkage::External | Linkage::ExternWeak);
        let initializer = (!declared).then(|| self.constant(&ty)).transpose()?;
        let variable = Variable::new(ty, initializer);
        data.kind = Variable { constant, externally_initialized, ..variable }.into();
        Ok(())
    }

    fn variable_property(&mut self, data: &mut GlobalData) -> Result<()> {
        let what = "a property of a global, such as `align`";
        let variable = data.as_variable_mut().ok_or_else(|| self.expected(what))?;
        if self.eat_word("code_model") {
            let start = self.pos;
            let model = CodeModel::from_name(self.string()?);
            variable.code_model =
                Some(model.ok_or_else(|| self.error(start, "no such code model"))?);
        } else {
            variable.sanitizers |= self.expect_keyword(what, |word| {
                Some(Sanitizers::KEYWORDS.iter().find(|row| row.1.as_bytes() == word)?.0)
            })?;
        }
        Ok(())
    }

    fn indirect_symbol(&mut self, data: &mut GlobalData) -> Result<()> {
        let is_ifunc = self.eat_word("ifunc") || !self.eat_word("alias");
        let mut ty = self.ty()?;
        let (target_type, target) = match self.written_pointee() {
            // Up to LLVM 3.7 only the pointer's type was written.
            Some(pointee) if self.peek() != b',' => {
                let target = self.constant(&ty)?;
                (std::mem::replace(&mut ty, pointee), target)
            }
            _ => self.then(Self::alias_target)?,
        };
        data.set_address_space(target_type.address_space().unwrap_or(0));
        data.kind = match is_ifunc {
            true => GlobalKind::IFunc { ty, resolver: target },
            false => GlobalKind::Alias { ty, aliasee: target },
        };
        Ok(())
    }

    /// Linkage, then a header, then for `define` a body.
    pub(super) fn function(&mut self) -> Result<()> {
        let is_definition = self.eat_word("define") || !self.eat_word("declare");
        let mut attachments = Vec::new();
        while !is_definition && self.peek() == b'!' {
            attachments.push(self.attachment()?);
        }
        let (mut data, _) = self.global_prefix();
        let conv = self.calling_convention()?;
        let ret_attrs = self.value_attributes(Positions::RETURN)?;
        let ret = self.result_type()?;
        let start = self.pos;
        let name = self.defined_name()?;

        let (mut types, mut attrs, mut names, mut variadic) = (vec![], vec![], vec![], false);
        self.list(*b"()", |parser| {
            if variadic {
                return Err(parser.error(parser.pos, "`...` must come last"));
            }
            variadic = parser.eat_ellipsis();
            if !variadic {
                types.push(parser.ty()?);
                attrs.push(parser.value_attributes(Positions::PARAM)?);
                let start = parser.pos;
                names.push(((parser.peek() == b'%').then(|| parser.name()).transpose()?, start));
            }
            Ok(())
        })?;
        let signature = self.signature(FunctionType::new(ret, types, variadic), start)?;

        data.unnamed_addr = self.keyword(UnnamedAddr::from_name);
        let space = self.address_space()?;
        data.set_address_space(space.unwrap_or(self.module.layout.program_address_space()));
        let (mut own, groups) = self.function_attributes()?;
        data.align = own.int(AttrKind::Align).and_then(crate::Align::new);
        own.remove(AttrKind::Align);
        while self.placement(&mut data, &name)? {}
        let mut function = Function::new(signature);
        function.conv = conv;
        function.attrs = AttrList::new(own, ret_attrs, &attrs);
        function.gc = self.eat_word("gc").then(|| self.owned_string()).transpose()?;
        let mut operand = |word| self.eat_word(word).then(|| self.typed_constant()).transpose();
        function.prefix = operand("prefix")?;
        function.prologue = operand("prologue")?;
        function.personality = operand("personality")?;
        while is_definition && self.peek() == b'!' {
            attachments.push(self.attachment()?);
        }
        attachments.into_iter().for_each(|(kind, node)| data.metadata.push(kind, node));
        data.kind = function.into();
        let global = self.define_global((name, start), data, groups)?;
        self.function_body(crate::Func(global.0), names, is_definition)
    }

    #[inline]
    pub(super) fn calling_convention(&mut self) -> Result<CallConv> {
        let start = self.pos;
        let conv = match self.rest() {
            // Most calls go straight on to a type or an attribute of their result.
            [b'i', b'0'..=b'9', ..] | [b'p', b't', b'r', ..] | [b'v' | b'n', ..] => {
                Some(CallConv::C)
            }
            [b'c', b'c', b'0'..=b'9', ..] => Some(CallConv(self.number_after(2)?)),
            _ if self.eat_word("cc") => Some(CallConv(self.number()?)),
            _ if self.eat_word("riscv_vls_cc") => CallConv::riscv_vls(match self.peek() {
                b'(' => self.in_parentheses(|parser| parser.number())?,
                _ => 128,
            }),
            _ => Some(self.keyword(CallConv::from_name).unwrap_or_default()),
        };
        conv.filter(|conv| conv.0 <= CallConv::MAX.0)
            .ok_or_else(|| self.error(start, "there is no such calling convention"))
    }
}
