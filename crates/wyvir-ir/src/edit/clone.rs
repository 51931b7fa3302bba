//! Copying a function, with the debug info that belongs to it alone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::{describe_global, refuse};
use super::substitute::Substitution;
use super::users::block_addresses;
use super::{EditError, User, Users};
use crate::constant::ConstKind;
use crate::global::{Function, GlobalData};
use crate::metadata::{MdKind, MetadataPool, NodeKind};
use crate::{Block, Body, Constant, Func, Md, Module, Type, Value, ValueKind};

/// A copy of a function, made by [`Module::clone_function`].
#[derive(Clone, Debug)]
pub struct Cloned {
    /// The copy.
    pub func: Func,
    values: Substitution,
}

impl Cloned {
    /// The copy of one of the original's arguments, blocks or instructions.
    pub fn counterpart(&self, original: impl Into<Value>) -> Option<Value> {
        let original = original.into();
        self.values.0.get(&original).copied().filter(|_| original.is_local())
    }
}

impl Module {
    /// Adds a copy of a function at the end of the module. A name that is taken gets a suffix.
    ///
    /// The copy has handles of its own, and its own subprogram, scopes and variables in the debug
    /// info. It is in no comdat, and its recursive calls go to the original. A function is refused
    /// if something outside it holds the address of one of its blocks, which the copy could jump to.
    pub fn clone_function(
        &mut self,
        func: Func,
        name: impl AsRef<[u8]>,
    ) -> Result<Cloned, EditError> {
        let body = &self.globals.function(func)?.body;
        for inst in body.all_insts() {
            for &operand in &body[inst].operands {
                self.type_of(body, operand)?;
                let is_placed = match operand.kind() {
                    ValueKind::Inst(it) => body.block_of(it).is_some_and(|it| body.is_placed(it)),
                    ValueKind::Block(it) => body.is_placed(it),
                    _ => true,
                };
                if !is_placed {
                    let func = describe_global(self, func);
                    refuse!("cannot clone {func}: it uses a detached instruction or block");
                }
            }
        }
        let addresses = self.own_block_addresses(func)?;

        let mut data = self.globals[func].clone();
        data.comdat = None;
        let metadata = copy_local_metadata(&mut self.metadata, &data);
        let map_md = |md: Md| metadata.get(&md).copied().unwrap_or(md);
        data.metadata.nodes_mut().for_each(|md| *md = map_md(*md));
        let global = self.globals.add(data);
        self.globals.rename(global, name)?;
        let copy = Func(global.0);

        let mut values = Substitution::default();
        let mut body = copy_body(&std::mem::take(&mut self[copy].body), &mut values);
        for (address, ty, block) in addresses {
            if let Some(block) = values.0[&block.into()].as_block() {
                let kind = ConstKind::BlockAddress { function: global, block };
                values.0.insert(address, self.constants.add(Constant { ty, kind }));
            }
        }
        body.map_constants(|value| values.apply(&mut self.constants, value));
        body.map_metadata(map_md);
        self[copy].body = body;
        Ok(Cloned { func: copy, values })
    }

    /// The addresses of a function's blocks, provided that only the function holds them.
    fn own_block_addresses(&self, func: Func) -> Result<Vec<(Value, Type, Block)>, EditError> {
        let addresses = block_addresses(self, func, |it| self[func].body.is_placed(it));
        if addresses.is_empty() {
            return Ok(addresses);
        }
        let users = Users::of_some(self, addresses.iter().map(|it| it.0));
        let mut seen = FxHashSet::default();
        for user in addresses.iter().flat_map(|it| users.unseen(it.0, &mut seen)) {
            let holder = match user {
                User::Global(global) => global,
                User::Inst(other, _) if other != func => other.global(),
                _ => continue,
            };
            let (func, holder) = (describe_global(self, func), describe_global(self, holder));
            refuse!("cannot clone {func}: {holder} holds the address of one of its blocks");
        }
        Ok(addresses)
    }
}

/// Unlike `Body::clone`, this makes new handles, so that the original's are foreign to the copy.
fn copy_body(original: &Body, values: &mut Substitution) -> Body {
    let params: Vec<_> = original.args().map(|arg| original[arg].clone()).collect();
    let mut body = Body::new(&params);
    let mut pairs: Vec<(Value, Value)> =
        original.args().zip(body.args()).map(|(old, new)| (old.into(), new.into())).collect();
    for old in original.blocks() {
        let block = body.add_block();
        pairs.push((old.into(), block.into()));
        for old in original.insts(old) {
            let inst = body.push(block, original[old].clone());
            let location = original.location(old).map(|location| (MdKind::DBG, location));
            for &(kind, node) in original.attachments(old).iter().chain(&location) {
                body.attach(inst, kind, node);
            }
            pairs.push((old.into(), inst.into()));
        }
    }
    values.0.extend(pairs.iter().copied());
    for (old, new) in pairs {
        body.set_free_name(new, original.name(old));
        if let Some(inst) = new.as_inst() {
            let operands = body[inst].operands.iter_mut().filter(|it| it.is_local());
            operands.for_each(|operand| *operand = values.0[operand]);
        }
    }
    body
}

/// Copies the function's subprogram, its assignment ids and every node that leads to one of those.
/// Units, types and the subprograms of inlined functions stay shared.
fn copy_local_metadata(pool: &mut MetadataPool, global: &GlobalData) -> FxHashMap<Md, Md> {
    let subprogram = global.metadata.get(MdKind::DBG);
    let mut pending: Vec<Md> = global.metadata.iter().map(|it| it.1).collect();
    if let Some(Function { body, .. }) = global.as_function() {
        for (inst, data) in body.live_insts() {
            pending.extend(body.attachments(inst).iter().map(|it| it.1).chain(body.location(inst)));
            pending.extend(data.operands.iter().filter_map(|operand| operand.as_metadata()));
        }
    }

    let (mut seen, mut to_copy) = (FxHashSet::default(), Vec::new());
    let mut referrers = FxHashMap::<Md, Vec<Md>>::default();
    while let Some(md) = pending.pop() {
        let Some(node) = pool.node(md).filter(|_| seen.insert(md)) else { continue };
        use NodeKind::*;
        match node.kind() {
            AssignId => to_copy.push(md),
            Subprogram if node.distinct && Some(md) == subprogram => to_copy.push(md),
            Tuple | Location | LexicalBlock | LexicalBlockFile | CommonBlock | LocalVariable
            | Label | ImportedEntity => {}
            _ => continue,
        }
        for operand in node.operands() {
            referrers.entry(operand).or_default().push(md);
            pending.push(operand);
        }
    }

    let mut copies = FxHashMap::default();
    while let Some(md) = to_copy.pop() {
        copies.entry(md).or_insert_with(|| pool.reserve());
        to_copy.extend(referrers.remove(&md).unwrap_or_default());
    }
    for (&md, &copy) in &copies {
        if let Some(mut node) = pool.node(md).cloned() {
            node.map_refs(|it| copies.get(&it).copied().unwrap_or(it));
            pool.define(copy, node);
        }
    }
    copies
}
