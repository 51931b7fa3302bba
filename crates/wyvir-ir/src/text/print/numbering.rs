//! The numbers that stand in for names: `%7`, `@7`, `!7` and `#7`, given in LLVM's order.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::structs::StructFinder;
use crate::attr::AttrSet;
use crate::global::{GlobalData, GlobalKind};
use crate::instruction::Op;
use crate::metadata::{MetadataPool, NodeKind};
use crate::types::{Shared, StructName};
use crate::{Body, Global, Md, Module, Value, ValueKind};

const NONE: u32 = u32::MAX;

/// The numbers that a [`Printer`](super::Printer) has given to what has no name.
#[derive(Debug, Default)]
pub struct Numbering {
    module: OnceLock<ModuleSlots>,
    locals: Mutex<FxHashMap<Global, Arc<Locals>>>,
}

impl Numbering {
    #[inline]
    pub(super) fn module(&self, module: &Module) -> &ModuleSlots {
        self.module.get_or_init(|| ModuleSlots::new(module))
    }

    pub(super) fn locals(&self, module: &Module, function: Global) -> Arc<Locals> {
        let mut known = self.locals.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(known.entry(function).or_insert_with(|| {
            let function = module.globals.get(function).ok().and_then(GlobalData::as_function);
            Arc::new(function.map(|it| Locals::new(&it.body)).unwrap_or_default())
        }))
    }
}

#[inline]
fn look_up(slots: &[u32], index: usize) -> Option<u32> {
    slots.get(index).copied().filter(|&slot| slot != NONE)
}

/// The numbers of a function's unnamed arguments, blocks and instructions.
#[derive(Debug, Default)]
pub(super) struct Locals {
    args: Vec<u32>,
    blocks: Vec<u32>,
    insts: Vec<u32>,
}

impl Locals {
    pub fn new(body: &Body) -> Self {
        let mut next = 0..;
        let mut number = |value: Value| match body.name(value).is_empty() {
            true => next.next().unwrap_or(NONE),
            false => NONE,
        };
        let args = body.args().map(|arg| number(arg.into())).collect();
        let mut blocks = vec![NONE; body.block_capacity()];
        let mut insts = vec![NONE; body.inst_capacity()];
        for block in body.blocks() {
            blocks[block.index()] = number(block.into());
            for inst in body.insts(block).filter(|&inst| !body[inst].ty.is_void()) {
                insts[inst.index()] = number(inst.into());
            }
        }
        Self { args, blocks, insts }
    }

    #[inline]
    pub fn get(&self, value: Value) -> Option<u32> {
        match value.kind() {
            ValueKind::Inst(inst) => look_up(&self.insts, inst.index()),
            ValueKind::Block(block) => look_up(&self.blocks, block.index()),
            ValueKind::Arg(arg) => look_up(&self.args, arg.index()),
            _ => None,
        }
    }
}

/// The numbers that hold across a module.
#[derive(Debug)]
pub(super) struct ModuleSlots {
    /// The globals in the order of the text: variables, aliases, ifuncs, functions.
    pub globals: Vec<Global>,
    /// The structs in use, those that have no name first.
    pub structs: IndexSet<Shared<StructName>, FxBuildHasher>,
    pub groups: IndexSet<AttrSet, FxBuildHasher>,
    pub nodes: Vec<Md>,
    struct_slots: FxHashMap<u32, u32>,
    global_slots: FxHashMap<Global, u32>,
    node_slots: Vec<u32>,
    pending: Vec<Md>,
}

/// Which paragraph of the text a global is in.
pub(super) fn paragraph(data: &GlobalData) -> u8 {
    match data.kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias { .. } => 1,
        GlobalKind::IFunc { .. } => 2,
        GlobalKind::Function(_) => 3,
    }
}

impl ModuleSlots {
    fn new(module: &Module) -> Self {
        let pool = &module.metadata;
        let mut globals: Vec<_> = module.globals.iter().collect();
        globals.sort_by_key(|(_, data)| paragraph(data));
        let unnamed = globals.iter().filter(|(_, data)| data.name().is_empty());
        let mut slots = Self {
            globals: globals.iter().map(|&(global, _)| global).collect(),
            structs: IndexSet::default(),
            groups: IndexSet::default(),
            nodes: Vec::new(),
            struct_slots: FxHashMap::default(),
            global_slots: unnamed.map(|&(global, _)| global).zip(0..).collect(),
            node_slots: vec![NONE; pool.capacity()],
            pending: Vec::new(),
        };
        let mut finder = StructFinder::new(module);
        for (_, data) in &globals {
            match &data.kind {
                GlobalKind::Variable(variable) => slots.add_group(&variable.attrs),
                GlobalKind::Function(function) => slots.add_group(&function.attrs.function),
                GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {}
            }
        }
        let first_function = globals.partition_point(|(_, data)| data.as_function().is_none());
        let (others, functions) = globals.split_at(first_function);
        others.iter().for_each(|(_, data)| slots.add_global(pool, data, &mut finder));
        pool.named.values().flatten().for_each(|&md| slots.add_node(pool, md));
        functions.iter().for_each(|(_, data)| slots.add_global(pool, data, &mut finder));

        slots.structs = finder.finish(&slots.nodes);
        slots.structs.sort_by_key(|name| matches!(**name, StructName::Text(_)));
        for (name, slot) in slots.structs.iter().zip(0..) {
            if let StructName::Number(number) = **name {
                slots.struct_slots.insert(number, slot);
            }
        }
        slots
    }

    fn add_global<'m>(
        &mut self,
        pool: &MetadataPool,
        data: &'m GlobalData,
        finder: &mut StructFinder<'m>,
    ) {
        finder.visit_global(data);
        data.metadata.iter().for_each(|&(_, md)| self.add_node(pool, md));
        let Some(function) = data.as_function() else { return };
        let body = &function.body;
        for inst in body.all_insts() {
            let data = &body[inst];
            finder.visit_inst(data, body.attachments(inst));
            let (first, rest): (&[Value], &[Value]) = match &data.op {
                Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => {
                    self.add_group(&site.attrs.function);
                    (&[], &data.operands)
                }
                // The text has a record's values before its other operands.
                Op::Debug { kind, .. } => {
                    let fixed = kind.fixed_operands().min(data.operands.len());
                    (&data.operands[fixed..], &data.operands[..fixed])
                }
                _ => (&[], &[]),
            };
            let operands = first.iter().chain(rest).filter_map(|operand| operand.as_metadata());
            operands.chain(body.location(inst)).for_each(|md| self.add_node(pool, md));
            body.attachments(inst).iter().for_each(|&(_, md)| self.add_node(pool, md));
        }
    }

    fn add_group(&mut self, set: &AttrSet) {
        if !set.is_empty() && !self.groups.contains(set) {
            self.groups.insert(set.clone());
        }
    }

    /// Numbers a node, then what it refers to, depth first.
    #[inline]
    fn add_node(&mut self, pool: &MetadataPool, root: Md) {
        let mut next = Some(root);
        while let Some(md) = next {
            if self.node(md).is_none()
                && let Some(node) = pool.node(md)
                && node.kind() != NodeKind::Expression
            {
                self.node_slots[md.index()] = self.nodes.len() as u32;
                self.nodes.push(md);
                self.pending.extend(node.operands().rev());
            }
            next = self.pending.pop();
        }
    }

    pub fn global(&self, global: Global) -> Option<u32> {
        self.global_slots.get(&global).copied()
    }

    #[inline]
    pub fn node(&self, md: Md) -> Option<u32> {
        look_up(&self.node_slots, md.index())
    }

    pub fn group(&self, set: &AttrSet) -> Option<u32> {
        self.groups.get_index_of(set).map(|index| index as u32)
    }

    pub fn struct_number(&self, number: u32) -> u32 {
        self.struct_slots.get(&number).copied().unwrap_or(number)
    }
}
