//! The records of variables, functions, aliases and ifuncs.

use std::borrow::Cow;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Emitter;
use super::error::{Result, WriteError};
use super::part::{Form, Symbol};
use crate::bitcode::bitstream::Writer;
use crate::bitcode::codes::module as code;
use crate::bitcode::encoding::pack_align;
use crate::global::{CodeModel, DllStorage, Function, GlobalKind, TlsModel, UnnamedAddr, Variable};
use crate::{Type, Value};

/// The names that the records of globals refer to. A section, collector or comdat gets its record
/// just before its first user.
#[derive(Default)]
struct Names<'a> {
    strings: Vec<u8>,
    sections: IndexSet<&'a [u8], FxBuildHasher>,
    collectors: IndexSet<&'a [u8], FxBuildHasher>,
    comdats: IndexSet<&'a [u8], FxBuildHasher>,
}

impl Names<'_> {
    /// Where `text` is in the string table, and its length.
    fn string(&mut self, text: &[u8]) -> [u64; 2] {
        let start = if text.is_empty() { 0 } else { self.strings.len() };
        self.strings.extend_from_slice(text);
        [start as u64, text.len() as u64]
    }
}

/// One more than the number of a section or a collector, or 0 for none.
fn listed<'a>(
    out: &mut Writer,
    list: &mut IndexSet<&'a [u8], FxBuildHasher>,
    code: u32,
    name: Option<&'a [u8]>,
) -> u64 {
    let Some(name) = name else { return 0 };
    let (index, is_new) = list.insert_full(name);
    if is_new {
        out.text(code, name);
    }
    index as u64 + 1
}

impl<'a> Emitter<'a> {
    /// Writes a record for each global, and returns the string table.
    pub(super) fn write_globals(&mut self) -> Result<Vec<u8>> {
        let mut names = Names::default();
        for symbol in &self.ids.symbols {
            self.write_global(symbol, &mut names).map_err(|it| it.within(symbol.data.name()))?;
        }
        Ok(names.strings)
    }

    fn write_global(&mut self, symbol: &'a Symbol<'a>, names: &mut Names<'a>) -> Result {
        let (data, ids) = (symbol.data, self.ids);
        let section = Some(&data.section[..]).filter(|name| !name.is_empty());
        let section = listed(&mut self.out, &mut names.sections, code::SECTION, section);
        let comdat = self.comdat(symbol, names)?;
        let [name, name_len] = names.string(&symbol.name);
        let [partition, partition_len] = names.string(&data.partition);
        let ty = self.tables.ty(&data.value_type())?;
        let space = u64::from(data.address_space());
        let (linkage, visibility) = (symbol.linkage.code(), symbol.visibility.code());
        let dll = symbol.dll_storage().map_or(0, DllStorage::code);
        let tls = data.thread_local.map_or(0, TlsModel::code);
        let unnamed = data.unnamed_addr.map_or(0, UnnamedAddr::code);
        let (align, dso_local) = (pack_align(data.align), symbol.dso_local.into());
        let optional = |value: Option<Value>| {
            value.filter(|_| symbol.has_contents()).map_or(0, |value| ids.value_id(value) + 1)
        };

        let kind = match &data.kind {
            GlobalKind::Alias { ty, .. } | GlobalKind::IFunc { ty, .. }
                if !symbol.has_contents() =>
            {
                Cow::Owned(match ty {
                    Type::Function(signature) => Function::new(signature.clone()).into(),
                    _ => Variable::new(ty, None).into(),
                })
            }
            kind => Cow::Borrowed(kind),
        };
        let attrs = match &data.kind {
            GlobalKind::Variable(variable) => self.tables.variable_attributes(&variable.attrs),
            GlobalKind::Function(function) => self.tables.attributes(&function.attrs),
            _ => 0,
        };
        self.record.extend([name, name_len, ty]);
        let code = match &*kind {
            GlobalKind::Variable(variable) => {
                const EXPLICIT_TYPE: u64 = 2;
                let flags = space << 2 | EXPLICIT_TYPE | u64::from(variable.constant);
                let external = variable.externally_initialized.into();
                let model = variable.code_model.map_or(0, CodeModel::code);
                self.record.extend([
                    flags,
                    optional(variable.initializer),
                    linkage,
                    align,
                    section,
                ]);
                self.record.extend([visibility, tls, unnamed, external, dll, comdat, attrs]);
                self.record.extend([dso_local, partition, partition_len]);
                self.record.extend([variable.sanitizers.bits().into(), model]);
                code::VARIABLE
            }
            GlobalKind::Function(function) => {
                let gc = data.as_function().and_then(|it| Some(&it.gc.as_ref()?[..]));
                let gc = listed(&mut self.out, &mut names.collectors, code::GC, gc);
                let [prologue, prefix, personality] =
                    [function.prologue, function.prefix, function.personality].map(optional);
                self.record.extend([function.conv.0.into(), (!symbol.has_body()).into(), linkage]);
                self.record.extend([attrs, align, section, visibility, gc, unnamed, prologue, dll]);
                self.record.extend([comdat, prefix, personality, dso_local, space]);
                self.record.extend([partition, partition_len]);
                code::FUNCTION
            }
            GlobalKind::Alias { aliasee, .. } => {
                self.record.extend([space, ids.value_id(*aliasee), linkage, visibility, dll, tls]);
                self.record.extend([unnamed, dso_local, partition, partition_len]);
                code::ALIAS
            }
            GlobalKind::IFunc { resolver, .. } => {
                self.record.extend([space, ids.value_id(*resolver), linkage, visibility]);
                self.record.extend([dso_local, partition, partition_len]);
                code::IFUNC
            }
        };
        self.emit(code);
        Ok(())
    }

    /// One more than the number of a global's comdat, or 0 for none.
    fn comdat(&mut self, symbol: &Symbol<'a>, names: &mut Names<'a>) -> Result<u64> {
        let Some(name) = symbol.data.comdat.as_ref().filter(|_| symbol.form == Form::Define) else {
            return Ok(0);
        };
        let (index, is_new) = names.comdats.insert_full(name);
        if is_new {
            let kind = self.module.comdats.get(name).ok_or_else(|| {
                WriteError::new(format_args!("the module has no comdat `${name}`"))
            })?;
            let [start, len] = names.string(name);
            self.out.record(code::COMDAT, &[start, len, kind.code()]);
        }
        Ok(index as u64 + 1)
    }
}
