//! The tables that records refer to by number: types, attributes, and the names of metadata kinds,
//! bundle tags and synchronisation scopes. They fill up as the rest is written, and are put before it.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::error::{Result, WriteError};
use crate::attr::{AttrKind, AttrList, AttrSet, Attribute};
use crate::bitcode::bitstream::Writer;
use crate::bitcode::codes::{self, FUNCTION_POSITION, MEMORY_VERSION, attribute, block, small};
use crate::bitcode::encoding::{pack_signed, pack_words};
use crate::constant::Int;
use crate::instruction::SyncScope;
use crate::limits::MAX_INT_BITS;
use crate::metadata::MdKind;
use crate::types::{StructName, StructType};
use crate::{Module, Type};

type Table<T> = IndexSet<T, FxBuildHasher>;

/// In `type_ids`, a type whose parts are being numbered.
const OPEN: u32 = u32::MAX;

pub(super) struct Tables<'a> {
    module: &'a Module,
    types: Vec<Type>,
    type_ids: FxHashMap<Type, u32>,
    /// One more than the numbers of `ptr` and of `i1` to `i64`, which spares most look-ups a hash.
    scalar_ids: [u32; 65],
    groups: Table<(u64, &'a AttrSet)>,
    lists: Table<Vec<u64>>,
    list_ids: FxHashMap<&'a AttrList, u64>,
    bundle_tags: Table<&'a [u8]>,
    /// One bit for each of the first kinds that is used. Later ones are written in any case.
    used_kinds: u64,
}

fn number<T: Hash + Eq>(table: &mut Table<T>, item: T) -> u64 {
    table.insert_full(item).0 as u64
}

impl<'a> Tables<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self {
            module,
            types: Vec::new(),
            type_ids: FxHashMap::default(),
            scalar_ids: [0; 65],
            groups: Table::default(),
            lists: Table::default(),
            list_ids: FxHashMap::default(),
            bundle_tags: Table::default(),
            used_kinds: 0,
        }
    }

    /// The number of a type.
    #[inline]
    pub fn ty(&mut self, ty: &Type) -> Result<u64> {
        let scalar = match *ty {
            Type::Ptr { space: 0, .. } => 0,
            Type::Int(bits @ 1..=64) => bits as usize,
            _ => return self.hashed_type(ty),
        };
        if self.scalar_ids[scalar] == 0 {
            self.scalar_ids[scalar] = self.hashed_type(ty)? as u32 + 1;
        }
        Ok(u64::from(self.scalar_ids[scalar]) - 1)
    }

    /// Numbers a type after its parts. Named structs can nest without limit, hence the stack.
    fn hashed_type(&mut self, root: &Type) -> Result<u64> {
        if let Some(&id) = self.type_ids.get(root) {
            return Ok(id.into());
        }
        let structs = &self.module.structs;
        let mut stack = vec![(root, false)];
        while let Some((ty, parts_are_done)) = stack.pop() {
            if parts_are_done {
                self.type_ids.insert(ty.clone(), self.types.len() as u32);
                self.types.push(ty.clone());
                continue;
            }
            match self.type_ids.get(ty) {
                Some(&OPEN) => return Err(WriteError::new(format_args!("`{ty}` contains itself"))),
                Some(_) => continue,
                None => _ = self.type_ids.insert(ty.clone(), OPEN),
            }
            let body = structs.body(ty);
            if let Some(flaw) = body.map_or_else(|| ty.flaw(), |it| Type::from(it.clone()).flaw()) {
                return Err(WriteError::new(flaw));
            }
            stack.push((ty, true));
            match body {
                Some(body) => stack.extend(body.fields.iter().rev().map(|part| (part, false))),
                None => stack.extend(ty.parts().rev().map(|part| (part, false))),
            }
        }
        Ok(self.types.len() as u64 - 1)
    }

    /// The number of the attributes of a function or a call, or 0 if there are none.
    #[inline]
    pub fn attributes(&mut self, list: &'a AttrList) -> u64 {
        if list.is_empty() {
            return 0;
        }
        self.list_ids.get(list).copied().unwrap_or_else(|| {
            let sets = [(FUNCTION_POSITION, &list.function), (0, &list.ret)];
            let id = self.attribute_list(sets.into_iter().chain((1..).zip(list.params())));
            self.list_ids.insert(list, id);
            id
        })
    }

    /// The number of the attributes of a variable, or 0 if there are none.
    pub fn variable_attributes(&mut self, set: &'a AttrSet) -> u64 {
        if set.is_empty() { 0 } else { self.attribute_list([(FUNCTION_POSITION, set)]) }
    }

    fn attribute_list(&mut self, sets: impl IntoIterator<Item = (u64, &'a AttrSet)>) -> u64 {
        let sets = sets.into_iter().filter(|(_, set)| !set.is_empty());
        let groups = sets.map(|group| number(&mut self.groups, group) + 1).collect();
        number(&mut self.lists, groups) + 1
    }

    /// The number of an operand bundle's tag.
    pub fn bundle_tag(&mut self, tag: &'a [u8]) -> u64 {
        number(&mut self.bundle_tags, tag)
    }

    /// The number of a kind of attachment.
    #[inline]
    pub fn kind(&mut self, kind: MdKind) -> Result<u64> {
        if self.module.metadata.kind_name(kind).is_none() {
            return Err(WriteError::new("a kind of attachment belongs to another module"));
        }
        self.used_kinds |= 1u64.unbounded_shl(kind.0);
        Ok(kind.0.into())
    }

    /// The number of a synchronisation scope.
    pub fn sync_scope(&self, scope: SyncScope) -> Result<u64> {
        let known = self.module.sync_scope_name(scope).map(|_| scope.0.into());
        known.ok_or_else(|| WriteError::new("a `syncscope` belongs to another module"))
    }

    /// Writes the blocks of all the tables. The last leaves `out` on a word boundary.
    pub fn write(mut self, out: &mut Writer) -> Result {
        // Attributes can bring in more types, which must come first in the file.
        let groups = std::mem::take(&mut self.groups);
        let groups = (1..).zip(groups).map(|(id, (position, set))| self.group(id, position, set));
        let groups = groups.collect::<Result<Vec<_>>>()?;
        self.write_types(out);
        write_block(out, block::ATTRIBUTE_GROUPS, small::ATTRIBUTE_GROUP, groups);
        write_block(out, block::ATTRIBUTE_LISTS, small::ATTRIBUTE_LIST, self.lists);

        let numbers = |text: &[u8]| text.iter().map(|&byte| byte.into()).collect::<Vec<u64>>();
        let kinds = (0..).zip(self.module.metadata.kind_names());
        let kinds = kinds.filter(|&(kind, _)| kind >= 64 || self.used_kinds >> kind & 1 == 1);
        let kinds = kinds.map(|(kind, name)| [vec![kind], numbers(name)].concat());
        write_block(out, block::METADATA_KINDS, small::METADATA_KIND, kinds);
        let tags = self.bundle_tags.iter().map(|tag| numbers(tag));
        write_block(out, block::BUNDLE_TAGS, small::BUNDLE_TAG, tags);
        let scopes = self.module.sync_scope_names().map(|name| numbers(name));
        write_block(out, block::SYNC_SCOPES, small::SYNC_SCOPE, scopes);
        Ok(())
    }

    fn write_types(&self, out: &mut Writer) {
        use codes::ty::*;
        let id = |ty: &Type| u64::from(self.type_ids[ty]);
        let fields = |body: &StructType| -> Vec<u64> {
            [body.packed.into()].into_iter().chain(body.fields.iter().map(id)).collect()
        };
        out.enter(block::TYPES, 2);
        out.record(COUNT, &[self.types.len() as u64]);
        for ty in &self.types {
            match ty {
                Type::Void => out.record(VOID, &[]),
                Type::Label => out.record(LABEL, &[]),
                Type::Metadata => out.record(METADATA, &[]),
                Type::Token => out.record(TOKEN, &[]),
                Type::X86Amx => out.record(X86_AMX, &[]),
                Type::Int(bits) => out.record(INT, &[(*bits).into()]),
                Type::Float(kind) => out.record(kind.code() as u32, &[]),
                Type::Ptr { space, .. } => out.record(POINTER, &[(*space).into()]),
                Type::Array(array) => out.record(ARRAY, &[array.len, id(&array.element)]),
                Type::Vector(it) => {
                    out.record(VECTOR, &[it.len.into(), id(&it.element), it.scalable.into()]);
                }
                Type::Struct(body) => out.record(STRUCT, &fields(body)),
                Type::Named(name) => {
                    if let StructName::Text(name) = &**name {
                        out.text(NAME, name);
                    }
                    match self.module.structs.body(ty) {
                        Some(body) => out.record(NAMED_STRUCT, &fields(body)),
                        None => out.record(OPAQUE, &[0]),
                    }
                }
                Type::Function(signature) => {
                    let record = [signature.variadic.into()].into_iter().chain(ty.parts().map(id));
                    out.record(FUNCTION, &record.collect::<Vec<_>>());
                }
                Type::Target(target) => {
                    out.text(NAME, &target.name);
                    let types = [target.types.len() as u64].into_iter().chain(ty.parts().map(id));
                    let record = types.chain(target.ints.iter().map(|&int| int.into()));
                    out.record(TARGET, &record.collect::<Vec<_>>());
                }
                Type::Oversized => unreachable!("a type with a flaw gets no number"),
            }
        }
        out.exit();
    }

    fn group(&mut self, id: u64, position: u64, set: &AttrSet) -> Result<Vec<u64>> {
        let mut record = vec![id, position];
        for item in set.iter() {
            let mut begin = |form: u32| {
                record.push(form.into());
                record.extend(item.kind().map(AttrKind::code));
            };
            match item {
                Attribute::Flag(_) => begin(attribute::FLAG),
                Attribute::Int(kind, value) => {
                    begin(attribute::INT);
                    record.push(value | if *kind == AttrKind::Memory { MEMORY_VERSION } else { 0 });
                }
                Attribute::Type(_, ty) => {
                    begin(attribute::TYPE);
                    record.push(self.ty(ty)?);
                }
                Attribute::Range { bits, lower, upper } => {
                    begin(attribute::RANGE);
                    push_range(&mut record, *bits, lower, upper)?;
                }
                Attribute::Ranges(ranges) => {
                    begin(attribute::RANGES);
                    record.extend([ranges.len() as u64, 64]);
                    record.extend(ranges.iter().flat_map(|it| [it.0, it.1]).map(pack_signed));
                }
                Attribute::Text(key, value) => {
                    begin(if value.is_empty() { attribute::KEY } else { attribute::KEY_AND_VALUE });
                    for text in [key, value].into_iter().take(1 + usize::from(!value.is_empty())) {
                        if text.contains(&0) {
                            let reason = format!("the attribute {key:?} holds a zero byte");
                            return Err(WriteError::new(reason));
                        }
                        record.extend(text.iter().map(|&byte| u64::from(byte)).chain([0]));
                    }
                }
            }
        }
        Ok(record)
    }
}

/// Appends a width and two bounds, as in a `range` attribute or an `inrange`.
pub(super) fn push_range(record: &mut Vec<u64>, bits: u32, lower: &Int, upper: &Int) -> Result {
    if !(1..=MAX_INT_BITS).contains(&bits) {
        return Err(WriteError::new(format_args!("a range cannot have {bits} bits")));
    }
    record.push(bits.into());
    if bits <= 64 {
        let bounds = [lower, upper].map(|bound| bound.clone().wrap(bits).to_i64());
        record.extend(bounds.into_iter().flatten().map(pack_signed));
    } else {
        let (lower, upper) = (pack_words(lower, bits), pack_words(upper, bits));
        record.push(lower.len() as u64 | (upper.len() as u64) << 32);
        record.extend(lower.into_iter().chain(upper));
    }
    Ok(())
}

/// Writes a block of records that have one code, unless there are none.
fn write_block(out: &mut Writer, id: u32, code: u32, records: impl IntoIterator<Item = Vec<u64>>) {
    let mut records = records.into_iter().peekable();
    if records.peek().is_some() {
        out.enter(id, 2);
        records.for_each(|record| out.record(code, &record));
        out.exit();
    }
}
