//! The first pass: finding the globals, constants and metadata to write.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{AUXILIARY_CONSTANTS, is_plain_data, is_shuffled_splat};
use super::error::{Result, WriteError};
use super::numbering::{Group, Numbering, OMITTED, OPEN};
use super::part::{Form, Part, Symbol, Treatment};
use crate::constant::{ConstKind, Constant};
use crate::metadata::{Field, FieldType, Metadata, Node, NodeKind, from_slot};
use crate::{BadHandle, Body, Global, Md, Module, Value, ValueKind};

/// Numbers all that the roots of `part` reach, or without one, all that the module's globals do.
pub(super) fn search<'a>(module: &'a Module, part: Option<Part<'a>>) -> Result<Numbering<'a>> {
    let mut search = Search {
        module,
        part,
        found: Numbering::new(module),
        visited_symbols: 0,
        visited_distinct: 0,
        open_nodes: Vec::new(),
        unit_globals: Vec::new(),
        has_block_addresses: false,
    };
    match part {
        Some(part) => part.roots.iter().try_for_each(|&it| search.global(it).map(drop))?,
        None => module.globals.iter().try_for_each(|it| search.global(it.0).map(drop))?,
    }
    module.metadata.named.values().flatten().try_for_each(|&md| search.metadata(md))?;
    search.visit_queued()?;
    search.cut_down_unit_globals()?;
    if search.has_block_addresses {
        search.find_block_address_users();
    }
    Ok(search.found.finish())
}

struct Search<'a> {
    module: &'a Module,
    part: Option<Part<'a>>,
    found: Numbering<'a>,
    visited_symbols: usize,
    visited_distinct: usize,
    /// The nodes whose operands are being visited, each with the next slot to look at.
    open_nodes: Vec<(Md, &'a Node, usize)>,
    /// In a part, the `globals:` lists of compile units, which are cut down at the end.
    unit_globals: Vec<Md>,
    has_block_addresses: bool,
}

impl<'a> Search<'a> {
    /// Visits the globals and distinct nodes that were numbered but not looked into.
    fn visit_queued(&mut self) -> Result {
        loop {
            if self.visited_distinct < self.found.distinct.len() {
                self.visited_distinct += 1;
                self.visit_distinct(self.visited_distinct - 1)?;
            } else if let Some(symbol) = self.found.symbols.get(self.visited_symbols) {
                let name = symbol.data.name();
                self.visited_symbols += 1;
                self.visit_symbol(self.visited_symbols - 1).map_err(|it| it.within(name))?;
            } else {
                return Ok(());
            }
        }
    }

    /// Queues a global, and says whether it is written.
    #[inline]
    fn global(&mut self, global: Global) -> Result<bool> {
        let data = self.module.globals.get(global)?;
        if self.found.global_ids.get(global.index()) == 0 {
            let treatment = self.part.map_or_else(Treatment::default, |part| (part.treat)(global));
            let mut id = OMITTED;
            if treatment.form != Form::Omit {
                self.found.symbols.push(Symbol::new(global, data, treatment));
                id = self.found.symbols.len() as u32;
            }
            self.found.global_ids.set(global.index(), id);
        }
        Ok(self.found.global_ids.get(global.index()) != OMITTED)
    }

    fn visit_symbol(&mut self, index: usize) -> Result {
        let symbol = &self.found.symbols[index];
        let (data, has_contents) = (symbol.data, symbol.has_contents());
        if symbol.has_attachments() {
            data.metadata.iter().try_for_each(|it| self.metadata(it.1))?;
        }
        if has_contents {
            data.operands().try_for_each(|operand| self.constant(operand))?;
            data.as_function().map_or(Ok(()), |function| self.visit_body(&function.body))?;
        }
        Ok(())
    }

    fn visit_body(&mut self, body: &Body) -> Result {
        let mut last_location = None;
        for inst in body.all_insts() {
            let data = &body[inst];
            for &operand in &data.operands {
                match operand.kind() {
                    ValueKind::Const(_) | ValueKind::Global(_) => self.constant(operand)?,
                    ValueKind::Metadata(md) => self.metadata(md)?,
                    _ => body.check(operand)?,
                }
            }
            body.attachments(inst).iter().try_for_each(|it| self.metadata(it.1))?;
            match body.location(inst) {
                Some(location) if data.op.is_debug() => self.metadata(location)?,
                // An instruction's location is written in place, and needs no number.
                location @ Some(md) if location != last_location => {
                    last_location = location;
                    let node = self.module.metadata.node(md);
                    for field in [Field::Scope, Field::InlinedAt] {
                        node.and_then(|it| it.md(field)).map_or(Ok(()), |md| self.metadata(md))?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    #[inline]
    fn constant(&mut self, value: Value) -> Result {
        match value.kind() {
            ValueKind::Const(handle) => {
                let constant = self.module.constants.get(handle)?;
                if self.found.constant_ids.get(handle.index()) == 0 {
                    self.new_constant(constant)?;
                    self.found.constant_ids.set(handle.index(), self.found.constant_count);
                }
                Ok(())
            }
            ValueKind::Global(global) if self.global(global)? => Ok(()),
            ValueKind::Global(global) => Err(WriteError::new(format_args!(
                "it uses `@{}`, which is omitted",
                self.module[global].name()
            ))),
            _ => Err(WriteError::new("a local value or metadata stands where a constant must")),
        }
    }

    /// The recursion is bounded, since the pool limits how deep constants nest.
    fn new_constant(&mut self, constant: &'a Constant) -> Result {
        let pool = &self.module.constants;
        if let ConstKind::BlockAddress { function, .. } = constant.kind {
            self.constant(function.into())?;
            self.has_block_addresses = true;
        } else if !is_plain_data(pool, constant) {
            constant.operands().iter().try_for_each(|&operand| self.constant(operand))?;
        }
        if is_shuffled_splat(pool, constant) {
            self.found.constant_count += AUXILIARY_CONSTANTS;
        }
        self.found.constant_count += 1;
        self.found.constants.push(constant);
        Ok(())
    }

    /// Calls `found` with each constant and global within `value` that is not in `seen`.
    fn walk(&self, value: Value, seen: &mut FxHashSet<Value>, found: &mut impl FnMut(Value)) {
        if value.is_constant() && seen.insert(value) {
            found(value);
            let operands = self.module.constants.of(value).map_or(&[][..], Constant::operands);
            operands.iter().for_each(|&operand| self.walk(operand, seen, found));
        }
    }

    fn names_omitted_global(&self, value: Value) -> bool {
        let mut omitted = false;
        if let Some(part) = self.part {
            self.walk(value, &mut FxHashSet::default(), &mut |value| {
                let global = value.as_global().filter(|&it| self.module.globals.get(it).is_ok());
                omitted |= global.is_some_and(|it| (part.treat)(it).form == Form::Omit);
            });
        }
        omitted
    }

    /// LLVM needs these when it loads functions one at a time, as its linker does.
    fn find_block_address_users(&mut self) {
        let mut users = FxHashMap::<Global, Vec<Global>>::default();
        for symbol in self.found.symbols.iter().filter(|symbol| symbol.has_body()) {
            let body = symbol.data.as_function().into_iter().map(|function| &function.body);
            let operands = body.flat_map(|it| it.all_insts().flat_map(|inst| &it[inst].operands));
            let mut seen = FxHashSet::default();
            for &operand in operands {
                self.walk(operand, &mut seen, &mut |value| {
                    if let Some(constant) = self.module.constants.of(value)
                        && let ConstKind::BlockAddress { function, .. } = constant.kind
                        && function != symbol.global
                    {
                        let users = users.entry(function).or_default();
                        users.extend(
                            (users.last() != Some(&symbol.global)).then_some(symbol.global),
                        );
                    }
                });
            }
        }
        self.found.block_address_users = users;
    }

    fn place(&mut self, md: Md, group: Group, len: usize) {
        self.found.metadata_ids.set(md.index(), (len as u32) << 2 | group as u32);
    }

    /// Numbers `md` and all that it reaches without passing through a distinct node.
    #[inline]
    fn metadata(&mut self, md: Md) -> Result {
        self.open(md)?;
        if self.open_nodes.is_empty() { Ok(()) } else { self.close_nodes() }
    }

    fn close_nodes(&mut self) -> Result {
        while let Some((md, node, next)) = self.open_nodes.last_mut() {
            let (md, node) = (*md, *node);
            if let Some(operand) = next_operand(node, next) {
                self.open(operand)?;
            } else {
                self.open_nodes.pop();
                self.found.uniqued.push(Cow::Borrowed(node));
                self.place(md, Group::Uniqued, self.found.uniqued.len());
            }
        }
        Ok(())
    }

    #[inline]
    fn open(&mut self, md: Md) -> Result {
        let metadata = self.module.metadata.get(md)?;
        if self.found.metadata_ids.get(md.index()) == 0 {
            self.open_new(md, metadata)
        } else {
            Ok(())
        }
    }

    fn open_new(&mut self, md: Md, metadata: &'a Metadata) -> Result {
        match metadata {
            Metadata::String(text) => {
                self.found.strings.push(text);
                self.place(md, Group::String, self.found.strings.len());
            }
            &Metadata::Value(value) => {
                // As in LLVM, metadata does not keep a global alive.
                let erased = value.as_global().is_some_and(|it| {
                    matches!(self.module.globals.get(it), Err(BadHandle::Erased(_)))
                });
                if erased || self.names_omitted_global(value) {
                    self.found.metadata_ids.set(md.index(), OMITTED);
                } else {
                    self.constant(value)?;
                    self.found.wrapped.push(value);
                    self.place(md, Group::Value, self.found.wrapped.len());
                }
            }
            Metadata::Node(node) if node.distinct => {
                self.found.distinct.push(Cow::Borrowed(node));
                self.place(md, Group::Distinct, self.found.distinct.len());
            }
            Metadata::Node(node) => {
                self.found.metadata_ids.set(md.index(), OPEN);
                self.open_nodes.push((md, node, 0));
            }
            Metadata::Pending => {
                return Err(WriteError::new("reserved metadata was never defined"));
            }
        }
        Ok(())
    }

    fn visit_distinct(&mut self, index: usize) -> Result {
        let mut node = self.found.distinct[index].clone();
        if let Some(part) = self.part
            && node.kind() == NodeKind::CompileUnit
        {
            let mut unit = node.into_owned();
            if !part.primary {
                for list in [Field::Enums, Field::RetainedTypes, Field::Imports, Field::Macros] {
                    unit = unit.with_md(list, None);
                }
            }
            self.found.distinct[index] = Cow::Owned(unit.clone());
            if let Some(list) = unit.md(Field::Globals)
                && self.module.metadata.node(list).is_some()
            {
                self.unit_globals.push(list);
                unit = unit.with_md(Field::Globals, None);
            }
            node = Cow::Owned(unit);
        }
        let mut next = 0;
        while let Some(operand) = next_operand(&node, &mut next) {
            self.metadata(operand)?;
        }
        Ok(())
    }

    /// Leaves each compile unit of a part with the variables that the part defines. The primary part
    /// also gets those with no storage.
    fn cut_down_unit_globals(&mut self) -> Result {
        let module = self.module;
        let mut stored: Option<FxHashSet<Md>> = None;
        while let Some(list) = self.unit_globals.pop() {
            let items = module.metadata.node(list).into_iter().flat_map(Node::items).flatten();
            if self.part.is_some_and(|part| part.primary) {
                let stored = stored.get_or_insert_with(|| {
                    let attached = module.globals.iter().flat_map(|it| it.1.metadata.iter());
                    attached.map(|it| it.1).collect()
                });
                let mut unstored = items.clone().filter(|item| !stored.contains(item));
                unstored.try_for_each(|item| self.metadata(item))?;
                self.visit_queued()?;
            }
            if self.found.metadata_ids.get(list.index()) == 0 {
                let kept =
                    Node::tuple(items.filter(|it| self.found.metadata_ids.get(it.index()) != 0));
                self.found.uniqued.push(Cow::Owned(kept));
                self.place(list, Group::Uniqued, self.found.uniqued.len());
            }
        }
        Ok(())
    }
}

/// The first reference of `node` from slot `next` on, which it moves past. A wrapped big integer is
/// written in place, and so is none.
#[inline]
fn next_operand(node: &Node, next: &mut usize) -> Option<Md> {
    let (fields, has_items) = (node.kind().fields(), node.kind() != NodeKind::Expression);
    loop {
        let slot = *node.slots().get(*next)?;
        let is_operand = (fields.get(*next))
            .map_or(has_items, |spec| spec.ty.is_ref() && !matches!(spec.ty, FieldType::BigInt));
        *next += 1;
        if is_operand && slot != 0 {
            return from_slot(slot);
        }
    }
}
