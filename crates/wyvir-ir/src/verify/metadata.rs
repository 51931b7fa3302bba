//! Metadata nodes. All are checked in one sweep; only if some are wrong is it worked out which of
//! those the module uses, and whether they would go with its debug info.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Check;
use super::checker::Checker;
use crate::constant::Int;
use crate::metadata::{Field, FieldType, MdKind, Metadata, Node, NodeKind, from_slot};
use crate::{Md, Place, Value};

/// How the module depends on a piece of metadata.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    Unused,
    /// Only through what LLVM drops when debug info is broken.
    ByDebugInfo,
    Kept,
}

impl<'a> Checker<'a> {
    /// The items of a tuple. Anything else has none.
    pub fn items(&self, md: impl Into<Option<Md>>) -> SmallVec<[Option<Md>; 5]> {
        self.module.metadata.node(md).map(|node| node.items().collect()).unwrap_or_default()
    }

    /// The item of a tuple that has just one.
    pub fn only_item(&self, md: impl Into<Option<Md>>) -> Option<Md> {
        let mut items = self.module.metadata.node(md)?.items();
        (items.len() == 1).then(|| items.next())??
    }

    /// The width and value of a wrapped integer.
    pub fn int(&self, md: impl Into<Option<Md>>) -> Option<(u32, &'a Int)> {
        let (constants, value) = (&self.module.constants, self.module.metadata.wrapped(md)?);
        constants.of(value)?.ty.int_bits().zip(constants.as_int(value))
    }

    /// The unsigned value of a wrapped integer.
    pub fn number(&self, md: impl Into<Option<Md>>) -> Option<u64> {
        self.module.constants.as_u64(self.module.metadata.wrapped(md)?)
    }

    /// A string to compare with keywords. It is empty for anything else.
    pub fn word(&self, md: impl Into<Option<Md>>) -> &'a str {
        self.module.metadata.text(md).and_then(|text| text.to_str().ok()).unwrap_or_default()
    }

    /// The node that is attached under `kind`.
    #[inline]
    pub fn attached_node(&self, kind: MdKind, md: Md) -> Check<&'a Node> {
        let pool = &self.module.metadata;
        let name = || pool.kind_name(kind).unwrap_or_default();
        let is_known = kind <= MdKind::IMPLICIT_REF || pool.kind_name(kind).is_some();
        ensure!(is_known, "this kind of attachment belongs to another module");
        match pool.get(md) {
            Ok(Metadata::Node(node)) => Ok(node),
            Ok(Metadata::Pending) => fail!("`!{}` was reserved, but never defined", name()),
            Ok(_) => fail!("`!{}` must be a node", name()),
            Err(bad) => fail!("`!{}` is unusable: {bad}", name()),
        }
    }

    /// Checks named metadata and every node.
    pub fn metadata(&mut self) {
        self.named_metadata();
        let units: FxHashSet<_> = self.module.metadata.named("llvm.dbg.cu").iter().collect();
        // Each fault comes with whether it only breaks debug info.
        let mut faults = Vec::new();
        for (md, metadata) in self.module.metadata.iter() {
            let node = match metadata {
                Metadata::Node(node) => node,
                Metadata::String(_) => continue,
                Metadata::Pending => {
                    faults.push((
                        md,
                        false,
                        "this metadata was reserved, but never defined".into(),
                    ));
                    continue;
                }
                Metadata::Value(value) => {
                    faults.extend(self.wrapped(*value).err().map(|why| (md, false, why)));
                    continue;
                }
            };
            if let Err(why) = self.node(md, node) {
                faults.push((md, false, why));
            } else if let Err(why) = self.debug_node(md, node) {
                faults.push((md, true, why));
            } else if node.kind() == NodeKind::CompileUnit && !units.contains(&md) {
                faults.push((md, true, "this compile unit is not listed in `!llvm.dbg.cu`".into()));
            }
        }
        if faults.is_empty() {
            return;
        }
        let reach = self.reach();
        for (md, is_debug_fault, message) in faults {
            let place = Place::Metadata(md);
            match reach[md.index()] {
                Reach::Unused => {}
                Reach::ByDebugInfo if is_debug_fault => self.broken_debug_info(place, message),
                _ => _ = self.error(place, message),
            }
        }
    }

    /// Checks that no compile unit would outlive the dropping of debug info, and so be unlisted.
    pub fn surviving_units(&mut self) {
        let (pool, reach) = (&self.module.metadata, self.reach());
        for &unit in pool.named("llvm.dbg.cu") {
            if pool.node(unit).is_some_and(|it| it.kind() == NodeKind::CompileUnit)
                && reach[unit.index()] == Reach::Kept
            {
                self.error(
                    Place::Metadata(unit),
                    "broken debug info cannot be dropped, since other metadata leads to this unit",
                );
            }
        }
    }

    fn wrapped(&self, value: Value) -> Check {
        match value.as_global() {
            Some(global) => Ok(self.module.globals.get(global).map(drop)?),
            None => self.constant_operand(value).map(drop),
        }
    }

    /// Checks what a node needs to be written out and read back.
    fn node(&self, md: Md, node: &Node) -> Check {
        let (pool, kind) = (&self.module.metadata, node.kind());
        for (position, spec) in kind.fields().iter().enumerate() {
            let slot = node.slots()[position];
            if slot == spec.default {
                continue;
            }
            let target = || from_slot(slot).map(|target| pool.get(target));
            let (fits, wanted) = match spec.ty {
                // LLVM crashes as it drops a constant in this place.
                FieldType::Ref if spec.field == Field::File => (
                    matches!(target(), Some(Ok(Metadata::Node(_) | Metadata::String(_)))),
                    "a `!DIFile`",
                ),
                FieldType::Ref | FieldType::RefOrSigned | FieldType::RefOrUnsigned => {
                    (matches!(target(), Some(Ok(_))), "metadata of this module")
                }
                FieldType::Str | FieldType::OptionalStr => {
                    (matches!(target(), Some(Ok(Metadata::String(_)))), "a string")
                }
                FieldType::BigInt => (self.int(from_slot(slot)).is_some(), "an integer"),
                FieldType::Unsigned(most) | FieldType::Enum(_, most) => {
                    (slot <= most, "a smaller number")
                }
                FieldType::Signed => (i32::try_from(slot as i64).is_ok(), "a 32-bit number"),
                FieldType::Flags(_) => (u32::try_from(slot).is_ok(), "a 32-bit number"),
                FieldType::Bool => (slot <= 1, "true or false"),
            };
            ensure!(fits, "`{}:` of `!{}` must be {wanted}", spec.field.name(), kind.name());
        }
        if let Some(bad) = node.items().flatten().find_map(|item| pool.get(item).err()) {
            fail!("an item of this node is unusable: {bad}");
        }
        match kind {
            NodeKind::Location => ensure!(
                pool.node(node.md(Field::Scope)).is_some(),
                "a `!DILocation` needs a `scope:`"
            ),
            NodeKind::Enumerator => {
                ensure!(node.md(Field::Value).is_some(), "a `!DIEnumerator` needs a `value:`")
            }
            NodeKind::CompileUnit | NodeKind::AssignId => {
                ensure!(node.distinct, "a `!{}` must be `distinct`", kind.name())
            }
            NodeKind::Tuple if node.items().len() > 0 => {
                let mut items = node.items();
                if pool
                    .text(items.next().flatten())
                    .is_some_and(|it| it == "llvm.loop.estimated_trip_count")
                {
                    let fits = items.len() == 1
                        && matches!(self.int(items.next().flatten()), Some((..=32, _)));
                    ensure!(fits, "an estimated trip count must be one integer of at most 32 bits");
                }
            }
            _ => {}
        }
        ensure!(!self.survey.scopes.is_circular(md), "this `!{}` is within itself", kind.name());
        Ok(())
    }

    /// How the module depends on each piece of metadata, by [`Md::index`].
    fn reach(&self) -> Vec<Reach> {
        let pool = &self.module.metadata;
        let (mut kept, mut debug) = (Vec::new(), Vec::new());
        for (name, nodes) in &pool.named {
            let is_debug = name.starts_with(b"llvm.dbg.") || name == "llvm.gcov";
            if is_debug { &mut debug } else { &mut kept }.extend(nodes);
        }
        let is_debug = |kind| {
            matches!(kind, MdKind::DBG | MdKind::LOOP | MdKind::DI_ASSIGN_ID)
                || pool.kind_name(kind).is_some_and(|name| name == "heapallocsite")
        };
        for (_, data) in self.module.globals.iter() {
            let mut attached = data.metadata.to_vec();
            if let Some(body) = data.as_function().map(|function| &function.body) {
                for inst in body.all_insts() {
                    attached.extend(body.attachments(inst));
                    debug.extend(body.location(inst));
                    let operands =
                        body[inst].operands.iter().filter_map(|operand| operand.as_metadata());
                    if body[inst].op.is_debug() { &mut debug } else { &mut kept }.extend(operands);
                }
            }
            for (kind, md) in attached {
                if is_debug(kind) { &mut debug } else { &mut kept }.push(md);
            }
        }
        let mut reach = vec![Reach::Unused; pool.capacity()];
        for (mut pending, level) in [(kept, Reach::Kept), (debug, Reach::ByDebugInfo)] {
            while let Some(md) = pending.pop() {
                if pool.get(md).is_ok() && reach[md.index()] < level {
                    reach[md.index()] = level;
                    pending.extend(pool.node(md).into_iter().flat_map(Node::operands));
                }
            }
        }
        reach
    }
}
