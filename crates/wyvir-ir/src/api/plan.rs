//! The order in which a program makes the parts of a module, whatever its language.
//!
//! Text may name a thing before it defines it, but a program must have it in hand. So the plan puts
//! each thing after those that it needs, and says where a cycle has to be closed later.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Cfg;
use crate::constant::ConstKind;
use crate::global::GlobalKind;
use crate::instruction::Op;
use crate::metadata::Field;
use crate::metadata::{MdKind, MetadataPool, Node, NodeKind};
use crate::{Block, Body, Func, Global, Inst, Md, Module, Use, Value};

/// The parts of a valid module, in the order in which to make them.
pub(super) struct Plan {
    /// Functions whose blocks are made with their declarations, because their addresses are taken.
    pub early_blocks: FxHashSet<Func>,
    /// The globals that are not functions, which are made after all functions are declared. With
    /// each is whether its constant can be made by then, or must wait until they all exist.
    pub globals: Vec<(Global, bool)>,
    /// The kinds of attachment in use. They print in the order in which they were made.
    pub kinds: BTreeSet<MdKind>,
    /// The nodes that do not belong to one definition.
    pub nodes: Vec<NodeStep>,
    pub definitions: Vec<Definition>,
}

#[derive(Clone, Copy)]
pub(super) enum NodeStep {
    /// Makes a node whose operands exist.
    Add(Md),
    /// Makes a handle for a node that its own operands lead back to.
    Reserve(Md),
    /// Fills in a reserved node.
    Define(Md),
}

pub(super) struct Definition {
    pub func: Func,
    /// The nodes that nothing else uses.
    pub nodes: Vec<NodeStep>,
    pub steps: Vec<Step>,
}

pub(super) enum Step {
    /// Moves to the end of a block.
    Enter(Block),
    /// Sets the debug location of the instructions that follow.
    Locate(Option<Md>),
    /// Adds an instruction, with `poison` for operands that do not exist yet. A phi starts empty.
    Add(Inst),
    /// Gives a phi its entries.
    Fill(Inst),
    /// Replaces such a `poison`.
    Mend(Use),
}

/// A debug location that is no more than a position, and so needs no variable of its own.
pub(super) struct PlainLocation {
    pub line: u64,
    pub column: u64,
    pub scope: Md,
    pub inlined_at: Option<Md>,
}

impl PlainLocation {
    pub fn of(pool: &MetadataPool, md: Md) -> Option<Self> {
        let node = pool.node(md).filter(|it| it.kind() == NodeKind::Location && !it.distinct)?;
        let extras = [Field::IsImplicitCode, Field::AtomGroup, Field::AtomRank];
        extras.iter().all(|&field| node.int(field) == 0).then_some(Self {
            line: node.int(Field::Line),
            column: node.int(Field::Column),
            scope: node.md(Field::Scope)?,
            inlined_at: node.md(Field::InlinedAt),
        })
    }
}

impl Plan {
    pub fn new(module: &Module) -> Self {
        let pool = &module.metadata;
        let mut kinds = BTreeSet::new();
        let mut shared: Vec<Md> = pool.named.values().flatten().copied().collect();
        let mut defined = Vec::new();
        for (global, data) in module.globals.iter() {
            kinds.extend(data.metadata.iter().map(|it| it.0));
            let mut roots: Vec<Md> = data.metadata.iter().map(|it| it.1).collect();
            match module.globals.as_func(global).filter(|_| !data.is_declaration()) {
                Some(func) => {
                    add_uses_of_metadata(pool, &module[func].body, &mut roots, &mut kinds);
                    defined.push((func, roots));
                }
                None => shared.extend(roots),
            }
        }
        shared.extend(nodes_in_common(pool, &defined));

        let mut made = FxHashMap::default();
        let nodes = order_nodes(pool, &shared, &mut made);
        let definition = |(func, roots): (Func, Vec<Md>)| Definition {
            func,
            nodes: order_nodes(pool, &roots, &mut made),
            steps: steps(&module[func].body),
        };
        let addressed = module.constants.iter().filter_map(|(_, constant)| match constant.kind {
            ConstKind::BlockAddress { function, .. } => module.globals.as_func(function),
            _ => None,
        });
        Self {
            early_blocks: addressed.collect(),
            globals: order_globals(module),
            kinds,
            nodes,
            definitions: defined.into_iter().map(definition).collect(),
        }
    }
}

fn order_globals(module: &Module) -> Vec<(Global, bool)> {
    fn is_ready(module: &Module, made: &FxHashSet<Global>, value: Value) -> bool {
        match module.constants.of(value) {
            Some(constant) => constant.operands().iter().all(|&it| is_ready(module, made, it)),
            None => value.as_global().is_some_and(|global| made.contains(&global)),
        }
    }
    let mut made = module.globals.functions().map(|(func, _)| func.global()).collect();
    let mut others: Vec<_> =
        module.globals.iter().filter(|it| it.1.as_function().is_none()).collect();
    others.sort_by_key(|(_, data)| !matches!(data.kind, GlobalKind::Variable(_)));
    let ordered = others.into_iter().map(|(global, data)| {
        let ready = data.operands().all(|operand| is_ready(module, &made, operand));
        made.insert(global);
        (global, ready)
    });
    ordered.collect()
}

fn add_uses_of_metadata(
    pool: &MetadataPool,
    body: &Body,
    roots: &mut Vec<Md>,
    kinds: &mut BTreeSet<MdKind>,
) {
    for inst in body.all_insts() {
        match body.location(inst).and_then(|location| PlainLocation::of(pool, location)) {
            Some(plain) => roots.extend([plain.scope].into_iter().chain(plain.inlined_at)),
            None => roots.extend(body.location(inst)),
        }
        roots.extend(body[inst].operands.iter().filter_map(|operand| operand.as_metadata()));
        roots.extend(body.attachments(inst).iter().map(|it| it.1));
        kinds.extend(body.attachments(inst).iter().map(|it| it.0));
    }
}

/// The nodes at which one function's metadata meets an earlier one's.
fn nodes_in_common(pool: &MetadataPool, defined: &[(Func, Vec<Md>)]) -> Vec<Md> {
    let (mut owners, mut common) = (FxHashMap::default(), Vec::new());
    for (func, roots) in defined {
        let mut pending: Vec<Md> = roots.iter().rev().copied().collect();
        while let Some(md) = pending.pop() {
            match owners.get(&md) {
                Some(&owner) => common.extend((owner != func).then_some(md)),
                None => {
                    owners.insert(md, func);
                    pending.extend(pool.node(md).into_iter().flat_map(Node::operands));
                }
            }
        }
    }
    common
}

#[derive(PartialEq)]
enum Progress {
    Waiting,
    Reserved,
    Made,
}

/// The steps that make `roots` and all that they lead to, other than what has been `made`.
fn order_nodes(
    pool: &MetadataPool,
    roots: &[Md],
    made: &mut FxHashMap<Md, Progress>,
) -> Vec<NodeStep> {
    let mut steps = Vec::new();
    let mut pending: Vec<(Md, bool)> = roots.iter().rev().map(|&root| (root, false)).collect();
    while let Some((md, has_operands)) = pending.pop() {
        let Some(node) = pool.node(md) else { continue };
        match made.get(&md) {
            None => {
                made.insert(md, Progress::Waiting);
                pending.push((md, true));
                pending.extend(node.operands().rev().map(|operand| (operand, false)));
            }
            Some(_) if has_operands => {
                let reserved = made.insert(md, Progress::Made) == Some(Progress::Reserved);
                steps.push(if reserved { NodeStep::Define(md) } else { NodeStep::Add(md) });
            }
            Some(Progress::Waiting) => {
                made.insert(md, Progress::Reserved);
                steps.push(NodeStep::Reserve(md));
            }
            Some(Progress::Reserved | Progress::Made) => {}
        }
    }
    steps
}

/// Blocks are filled in the order of the text, unless another leaves less to mend.
fn steps(body: &Body) -> Vec<Step> {
    let as_written = steps_through(body, body.blocks());
    if !as_written.iter().any(|step| matches!(step, Step::Mend(_))) {
        return as_written;
    }
    let cfg = Cfg::new(body);
    let unreachable = body.blocks().filter(|&block| !cfg.is_reachable(block));
    steps_through(body, cfg.reverse_post_order().iter().copied().chain(unreachable))
}

fn steps_through(body: &Body, blocks: impl Iterator<Item = Block>) -> Vec<Step> {
    let (mut steps, mut later, mut location) = (Vec::new(), Vec::new(), None);
    let mut exists = vec![false; body.inst_capacity()];
    for block in blocks {
        steps.push(Step::Enter(block));
        for user in body.insts(block) {
            if location != body.location(user) {
                location = body.location(user);
                steps.push(Step::Locate(location));
            }
            steps.push(Step::Add(user));
            let is_missing = |value: &Value| value.as_inst().is_some_and(|it| !exists[it.index()]);
            let mut missing = (0..).zip(&body[user].operands).filter(|it| is_missing(it.1));
            match body[user].op {
                Op::Phi if missing.next().is_some() => later.push(Step::Fill(user)),
                Op::Phi => steps.push(Step::Fill(user)),
                _ => later.extend(missing.map(|(operand, _)| Step::Mend(Use { user, operand }))),
            }
            exists[user.index()] = true;
        }
    }
    steps.extend(later);
    steps
}
