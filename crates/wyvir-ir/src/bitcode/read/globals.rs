//! The records of the module's block: its properties and its globals.

use std::collections::VecDeque;

use super::Loader;
use super::error::{ReadError, Result, fail};
use super::words::{Words, check_name, optional_entry, text};
use crate::bitcode::codes::{MODULE_VERSION, module as code};
use crate::bitcode::encoding::unpack_align;
use crate::global::{
    CodeModel, ComdatKind, DllStorage, Function, GlobalData, GlobalKind, Linkage, Sanitizers,
    TlsModel, UnnamedAddr, Variable, Visibility,
};
use crate::instruction::CallConv;
use crate::layout::DataLayout;
use crate::{BString, Constant, Func, Global, Type};

/// What the records of globals refer to, and what they leave to be done.
#[derive(Default)]
pub(super) struct Globals {
    sections: Vec<BString>,
    collectors: Vec<BString>,
    comdats: Vec<BString>,
    /// The constants of each global, which come later in the file: one more than the number of each
    /// of its operands, or 0.
    operands: Vec<(Global, [u64; 3])>,
    /// The functions whose blocks are yet to come.
    pub bodies: VecDeque<Func>,
}

fn linkage(words: &mut Words<'_>) -> Result<Linkage> {
    words.keyword("linkage", Linkage::from_code)
}

fn visibility(words: &mut Words<'_>) -> Result<Visibility> {
    Ok(words.optional_keyword("visibility", Visibility::from_code)?.unwrap_or_default())
}

fn dll_storage(words: &mut Words<'_>) -> Result<Option<DllStorage>> {
    words.optional_keyword("DLL storage class", DllStorage::from_code)
}

fn thread_local(words: &mut Words<'_>) -> Result<Option<TlsModel>> {
    words.optional_keyword("thread-local model", TlsModel::from_code)
}

fn unnamed_addr(words: &mut Words<'_>) -> Result<Option<UnnamedAddr>> {
    words.optional_keyword("kind of `unnamed_addr`", UnnamedAddr::from_code)
}

impl<'a> Loader<'a> {
    pub(super) fn module_record(&mut self, code: u32, mut words: Words<'_>) -> Result {
        match code {
            code::VERSION => match words.word()? {
                MODULE_VERSION => {}
                version => return Err(ReadError::unknown("module version", version)),
            },
            code::TRIPLE => self.module.triple = text(words.0).to_string(),
            code::LAYOUT => {
                let layout = DataLayout::parse(&text(words.0).to_string());
                self.module.layout = layout.map_err(ReadError::new)?;
            }
            code::ASM => {
                self.module.inline_asm = text(words.0);
                if words.0.last().is_some_and(|&last| last as u8 != b'\n') {
                    self.module.inline_asm.push(b'\n');
                }
            }
            code::SOURCE_FILENAME => self.module.source_filename = text(words.0),
            code::SECTION => self.globals.sections.push(text(words.0)),
            code::GC => self.globals.collectors.push(text(words.0)),
            code::COMDAT => {
                let name = BString::from(self.string(&mut words)?);
                check_name(&name)?;
                let kind = words.keyword("kind of comdat", ComdatKind::from_code)?;
                self.module.comdats.insert(name.clone(), kind);
                self.globals.comdats.push(name);
            }
            code::VARIABLE | code::FUNCTION | code::ALIAS | code::IFUNC => {
                let name = self.string(&mut words)?;
                match code {
                    code::VARIABLE => self.variable(name, &mut words)?,
                    code::FUNCTION => self.function(name, &mut words)?,
                    _ => self.indirect_symbol(code, name, &mut words)?,
                }
                words.finish()?;
            }
            code::NAMES_OFFSET | code::HASH => {}
            _ => return Err(ReadError::unknown("module record", code)),
        }
        Ok(())
    }

    fn add_global(&mut self, data: GlobalData, operands: [u64; 3]) -> Global {
        let global = self.module.globals.add(data);
        self.values.push(Some(global.into()));
        if operands != [0; 3] {
            self.globals.operands.push((global, operands));
        }
        global
    }

    /// A piece of the string table.
    fn string(&mut self, words: &mut Words<'_>) -> Result<&'a [u8]> {
        let [start, len] = [words.or_zero(), words.or_zero()].map(|it| usize::try_from(it).ok());
        let found = start.zip(len).and_then(|(start, len)| self.strings.get(start..)?.get(..len));
        let Some(found) = found else { fail!("a name is not in the string table") };
        self.spend::<u8>(found.len()).map(|()| found)
    }

    /// The section, collector or comdat that the next word names.
    fn listed(
        &mut self,
        words: &mut Words<'_>,
        what: &str,
        list: fn(&Globals) -> &[BString],
    ) -> Result<Option<BString>> {
        let name = optional_entry(list(&self.globals), words.or_zero(), what)?.cloned();
        self.spend::<u8>(name.as_ref().map_or(0, |name| name.len())).map(|()| name)
    }

    /// The alignment, the section and the visibility, which variables and functions have in a row.
    fn placement(&mut self, data: &mut GlobalData, words: &mut Words<'_>) -> Result {
        data.align = words.optional_keyword("alignment", unpack_align)?;
        data.section = self.listed(words, "section", |it| &it.sections)?.unwrap_or_default();
        data.visibility = visibility(words)?;
        Ok(())
    }

    fn variable(&mut self, name: &[u8], words: &mut Words<'_>) -> Result {
        let mut variable = Variable::new(self.ty(words)?, None);
        let mut data = GlobalData::new(name, variable.clone());
        let (flags, initializer) = (words.word()?, words.word()?);
        variable.constant = flags & 1 == 1;
        data.set_address_space(Words(&[flags >> 2]).address_space()?);
        data.linkage = linkage(words)?;
        self.placement(&mut data, words)?;
        (data.thread_local, data.unnamed_addr) = (thread_local(words)?, unnamed_addr(words)?);
        variable.externally_initialized = words.or_zero() != 0;
        data.dll_storage = dll_storage(words)?;
        data.comdat = self.listed(words, "comdat", |it| &it.comdats)?;
        variable.attrs = self.attributes(words.or_zero())?.function;
        data.dso_local = words.or_zero() != 0;
        data.partition = self.string(words)?.into();
        let sanitizers = |word: u64| Sanitizers::from_bits(word.try_into().ok()?);
        variable.sanitizers = words.optional_keyword("sanitizer", sanitizers)?.unwrap_or_default();
        variable.code_model = words.optional_keyword("code model", CodeModel::from_code)?;
        data.kind = variable.into();
        self.add_global(data, [initializer, 0, 0]);
        Ok(())
    }

    fn function(&mut self, name: &[u8], words: &mut Words<'_>) -> Result {
        let signature = self.signature(words)?.clone();
        self.spend::<Type>(signature.params.len())?;
        let mut function = Function::new(signature);
        let mut data = GlobalData::new(name, Variable::new(Type::Void, None));
        function.conv = CallConv(words.narrow()?);
        let has_body = words.word()? == 0;
        data.linkage = linkage(words)?;
        function.attrs = self.attributes(words.word()?)?;
        self.placement(&mut data, words)?;
        function.gc = self.listed(words, "garbage collector", |it| &it.collectors)?;
        data.unnamed_addr = unnamed_addr(words)?;
        let prologue = words.or_zero();
        data.dll_storage = dll_storage(words)?;
        data.comdat = self.listed(words, "comdat", |it| &it.comdats)?;
        let (prefix, personality) = (words.or_zero(), words.or_zero());
        data.dso_local = words.or_zero() != 0;
        data.set_address_space(match words.is_empty() {
            true => self.module.layout.program_address_space(),
            false => words.address_space()?,
        });
        data.partition = self.string(words)?.into();
        data.kind = function.into();
        let global = self.add_global(data, [prologue, prefix, personality]);
        self.globals.bodies.extend(self.module.globals.as_func(global).filter(|_| has_body));
        Ok(())
    }

    /// An alias or an ifunc.
    fn indirect_symbol(&mut self, code: u32, name: &[u8], words: &mut Words<'_>) -> Result {
        let ty = self.ty(words)?.clone();
        let stand_in = self.module.constants.add(Constant::poison(Type::PTR));
        let kind = match code {
            code::ALIAS => GlobalKind::Alias { ty, aliasee: stand_in },
            _ => GlobalKind::IFunc { ty, resolver: stand_in },
        };
        let mut data = GlobalData::new(name, kind);
        data.set_address_space(words.address_space()?);
        let target = words.word()?.saturating_add(1);
        (data.linkage, data.visibility) = (linkage(words)?, visibility(words)?);
        if code == code::ALIAS {
            data.dll_storage = dll_storage(words)?;
            (data.thread_local, data.unnamed_addr) = (thread_local(words)?, unnamed_addr(words)?);
        }
        data.dso_local = words.or_zero() != 0;
        data.partition = self.string(words)?.into();
        self.add_global(data, [target, 0, 0]);
        Ok(())
    }

    pub(super) fn finish_globals(&mut self) -> Result {
        if let Some(&func) = self.globals.bodies.front() {
            fail!("the body of `@{}` is missing", self.module.globals[func].name());
        }
        for &(global, words) in &self.globals.operands {
            let [first, second, third] =
                words.map(|word| optional_entry(&self.values, word, "value").map(|it| *it?));
            let operands = [first?, second?, third?];
            match &mut self.module[global].kind {
                GlobalKind::Variable(variable) => variable.initializer = operands[0],
                GlobalKind::Function(it) => [it.prologue, it.prefix, it.personality] = operands,
                GlobalKind::Alias { aliasee: target, .. }
                | GlobalKind::IFunc { resolver: target, .. } => {
                    *target = operands[0].unwrap_or(*target);
                }
            }
        }
        Ok(())
    }
}
