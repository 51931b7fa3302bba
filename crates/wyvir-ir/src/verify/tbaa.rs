//! Type-based alias analysis: the access tags of `!tbaa`, and the type trees that they point into.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Check;
use super::attachments::Shape;
use super::checker::Checker;
use crate::Md;
use crate::metadata::Node;

/// The fields of each type that has been read, by the width of offsets and whether there are sizes.
pub(super) type FieldLists = FxHashMap<(Md, u32, bool), Vec<(Md, u64)>>;

impl Checker<'_> {
    /// Checks that the tag's offset leads from its base type to its access type.
    pub fn access_tag(&mut self, tag: Md) -> Check {
        let pool = &self.module.metadata;
        let items = self.items(tag);
        let [Some(base), Some(access), offset, ref rest @ ..] = items[..] else {
            fail!("a `!tbaa` tag must hold a base type, an access type and an offset");
        };
        ensure!(
            pool.node(base).is_some() && pool.node(access).is_some(),
            "the types in a `!tbaa` tag must be nodes"
        );
        // In the newer format, types start with their parent and have sizes.
        let has_sizes = pool.node(access).map(Node::items).is_some_and(|mut items| {
            items.len() >= 3 && pool.node(items.next().flatten()).is_some()
        });
        let flags = match rest {
            [size, flags @ ..] if has_sizes && self.int(*size).is_some() => flags,
            _ if has_sizes => fail!("this `!tbaa` tag needs a size after its offset"),
            flags => flags,
        };
        let fits =
            flags.len() <= 1 && flags.iter().all(|&flag| matches!(self.number(flag), Some(0 | 1)));
        ensure!(
            fits,
            "a `!tbaa` tag can only end in a 0 or a 1, for whether the memory is constant"
        );
        ensure!(
            has_sizes || self.is_scalar_type(access),
            "the access type of a `!tbaa` tag must be a scalar type"
        );
        let (Some((bits, _)), Some(mut offset)) = (self.int(offset), self.number(offset)) else {
            fail!("the offset in a `!tbaa` tag must be an integer");
        };

        let (mut ty, mut seen, mut found) = (base, FxHashSet::default(), false);
        while pool.node(ty).is_some_and(|node| node.items().len() >= 2) {
            ensure!(seen.insert(ty), "the `!tbaa` type {} contains itself", self.spell(ty));
            found |= ty == access;
            let is_scalar = self.is_scalar_type(ty);
            ensure!(
                offset == 0 || !(is_scalar || ty == access),
                "the offset in this `!tbaa` tag is inside a scalar"
            );
            if found && has_sizes {
                break;
            }
            let (inner, start) = self.field_at(ty, offset, bits, has_sizes)?;
            // What is above a scalar has been checked with it.
            if found && is_scalar {
                break;
            }
            (ty, offset) = (inner, offset - start);
        }
        ensure!(found, "the offset in this `!tbaa` tag does not lead to its access type");
        Ok(())
    }

    /// Whether a type is a name and a parent, all the way to a root.
    fn is_scalar_type(&mut self, mut ty: Md) -> bool {
        let (pool, mut path) = (&self.module.metadata, Vec::new());
        while !self.shapes.has(ty, Shape::SCALAR_TYPE) {
            let Some(len) = pool.node(ty).map(|node| node.items().len()) else { return false };
            if len < 2 && !path.is_empty() {
                break;
            }
            if len > 3 || path.len() > pool.capacity() {
                return false;
            }
            let [name, Some(parent), ref offset @ ..] = self.items(ty)[..] else { return false };
            if pool.text(name).is_none() || offset.iter().any(|&it| self.number(it) != Some(0)) {
                return false;
            }
            path.push(std::mem::replace(&mut ty, parent));
        }
        path.into_iter().for_each(|ty| self.shapes.add(ty, Shape::SCALAR_TYPE));
        true
    }

    /// The type and start of the field of `ty` that holds `offset`, or else its parent.
    fn field_at(&mut self, ty: Md, offset: u64, bits: u32, has_sizes: bool) -> Check<(Md, u64)> {
        let key = (ty, bits, has_sizes);
        if !self.tbaa_fields.contains_key(&key) {
            let fields = self.fields(ty, bits, has_sizes)?;
            self.tbaa_fields.insert(key, fields);
        }
        let fields = &self.tbaa_fields[&key];
        match fields[..fields.partition_point(|&(_, start)| start <= offset)].last() {
            Some(&field) => Ok(field),
            None => fail!("the `!tbaa` type {} has no field at offset {offset}", self.spell(ty)),
        }
    }

    /// The type and start of each field. A type that has none leads to its parent.
    fn fields(&mut self, ty: Md, bits: u32, has_sizes: bool) -> Check<Vec<(Md, u64)>> {
        let (pool, items) = (&self.module.metadata, self.items(ty));
        if let [_, parent] = items[..] {
            ensure!(self.is_scalar_type(ty), "{} is not a `!tbaa` type", self.spell(ty));
            return Ok(Vec::from_iter(parent.zip(Some(0))));
        }
        let (head, fields) = items.split_at(if has_sizes { 3 } else { 1 });
        let fields = fields.chunks_exact(if has_sizes { 3 } else { 2 });
        let fits =
            if has_sizes { self.int(head[1]).is_some() } else { pool.text(head[0]).is_some() };
        ensure!(fits && fields.remainder().is_empty(), "{} is not a `!tbaa` type", self.spell(ty));
        if fields.len() == 0 {
            return Ok(Vec::from_iter(head[0].zip(Some(0))));
        }
        let read = |field: &[Option<Md>]| {
            let fits = pool.node(field[0]).is_some()
                && self.int(field[1])?.0 == bits
                && self.int(field[field.len() - 1]).is_some();
            field[0].zip(self.number(field[1])).filter(|_| fits)
        };
        let Some(fields) = fields.map(read).collect::<Option<Vec<_>>>() else {
            fail!(
                "each field of the `!tbaa` type {} needs a type and an `i{bits}` offset",
                self.spell(ty)
            );
        };
        ensure!(
            fields.is_sorted_by_key(|it| it.1),
            "the offsets in the `!tbaa` type {} must rise",
            self.spell(ty)
        );
        Ok(fields)
    }
}
