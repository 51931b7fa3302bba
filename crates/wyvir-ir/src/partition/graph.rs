//! [`Graph`]: which globals refer to which, and how much code each is.

use crate::attr::AttrKind;
use crate::constant::ConstKind;
use crate::global::{Function, GlobalData};
use crate::instruction::{BinaryOp, Call, CastOp, Op};
use crate::metadata::MdKind;
use crate::{Body, Global, Instruction, Module, Value, ValueKind};

/// A global's [`Global::index`].
pub(super) type Id = u32;

/// What LLVM's inliner charges for a call, besides its arguments, in instructions.
pub(super) const CALL_SIZE: u32 = 6;

/// All the references from one global to another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub to: Id,
    /// How many of them are direct calls.
    pub calls: u32,
    /// Whether any is not.
    pub takes_address: bool,
    /// Whether the two must be in one object file.
    pub binds: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    /// `None` for a global that has been erased.
    pub global: Option<Global>,
    /// The instructions or members as they are.
    pub bulk: u32,
    /// The instructions that simplification will leave.
    pub size: u32,
    /// The templates of the inline assembly that it calls.
    pub assembly: Vec<Value>,
    /// Whether a second copy of the body would not be the same function.
    pub is_unique: bool,
    edges: std::ops::Range<usize>,
}

#[derive(Debug)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    edges: Vec<Edge>,
}

impl Graph {
    pub fn new(module: &Module) -> Self {
        let len = module.globals.capacity();
        let mut scan = Scan {
            module,
            graph: Self { nodes: vec![Node::default(); len], edges: Vec::new() },
            from: 0,
            start: 0,
            last_edge: vec![usize::MAX; len],
            visitors: unvisited_constants(module),
        };
        module.globals.iter().for_each(|(global, data)| scan.global(global, data));
        scan.graph
    }

    #[inline]
    pub fn edges(&self, from: Id) -> &[Edge] {
        &self.edges[self.nodes[from as usize].edges.clone()]
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> + Clone {
        (0..self.nodes.len() as Id).filter(|&id| self[id].global.is_some())
    }
}

impl std::ops::Index<Id> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }
}

/// For each constant that leads to a global, a visitor that no global is; for the rest, `None`.
fn unvisited_constants(module: &Module) -> Vec<Option<(Id, bool)>> {
    let mut visitors = vec![None; module.constants.capacity()];
    for (handle, constant) in module.constants.iter() {
        let leads = |operand: &Value| match operand.as_const() {
            Some(inner) => visitors.get(inner.index()).is_some_and(Option::is_some),
            None => true,
        };
        if matches!(constant.kind, ConstKind::BlockAddress { .. })
            || constant.operands().iter().any(leads)
        {
            visitors[handle.index()] = Some((Id::MAX, false));
        }
    }
    visitors
}

struct Scan<'m> {
    module: &'m Module,
    graph: Graph,
    /// The global being scanned, and where its edges start.
    from: Id,
    start: usize,
    /// The position of the latest edge to each global.
    last_edge: Vec<usize>,
    /// Who last looked inside each constant, and whether to bind what it holds.
    visitors: Vec<Option<(Id, bool)>>,
}

impl Scan<'_> {
    fn node(&mut self) -> &mut Node {
        &mut self.graph.nodes[self.from as usize]
    }

    fn edge(&mut self, to: Global) -> &mut Edge {
        let (edges, last) = (&mut self.graph.edges, &mut self.last_edge[to.index()]);
        if !(self.start..edges.len()).contains(last) {
            *last = edges.len();
            edges.push(Edge { to: to.0.index, calls: 0, takes_address: false, binds: false });
        }
        &mut edges[*last]
    }

    fn global(&mut self, global: Global, data: &GlobalData) {
        (self.from, self.start) = (global.0.index, self.graph.edges.len());
        // An alias is a label in its target, and `llvm.used` and its like act only on definitions.
        let is_alias = data.as_function().is_none() && data.as_variable().is_none();
        let binds = is_alias || data.name().starts_with(b"llvm.");
        data.operands().for_each(|operand| self.refer(operand, binds));
        for &(kind, md) in data.metadata.iter() {
            if matches!(kind, MdKind::ASSOCIATED | MdKind::IMPLICIT_REF) {
                let pool = &self.module.metadata;
                let items = pool.node(md).into_iter().flat_map(|node| node.items());
                items.filter_map(|item| pool.wrapped(item)).for_each(|it| self.refer(it, true));
            }
        }
        match data.as_function() {
            Some(function) => self.function(function),
            None => self.node().bulk = data.operands().map(|it| members(self.module, it)).sum(),
        }
        let edges = self.start..self.graph.edges.len();
        let node = self.node();
        (node.global, node.edges) = (Some(global), edges);
    }

    fn function(&mut self, function: &Function) {
        let body = &function.body;
        let (mut bulk, mut size) = (0, 0);
        for inst in body.all_insts().map(|inst| &body[inst]) {
            let mut operands = &inst.operands[..];
            bulk += u32::from(!inst.op.is_debug());
            if let Some(call) = inst.as_call() {
                size += self.call(&call);
                operands = &operands[1..];
            } else {
                size += simplified_size(body, inst);
            }
            operands.iter().for_each(|&operand| self.refer(operand, false));
        }
        let node = self.node();
        (node.bulk, node.size) = (bulk, size);
        node.is_unique |= function.prefix.is_some() || function.prologue.is_some();
    }

    /// Notes the callee, and returns the size of the call.
    fn call(&mut self, call: &Call<'_>) -> u32 {
        let size = CALL_SIZE + call.args.len() as u32;
        let Some(callee) = call.callee.as_global() else {
            if let Some(ConstKind::InlineAsm(_)) =
                self.module.constants.of(call.callee).map(|it| &it.kind)
            {
                self.node().assembly.push(call.callee);
                return 1;
            }
            self.refer(call.callee, false);
            return size;
        };
        self.edge(callee).calls += 1;
        match self.module[callee].name().strip_prefix(b"llvm.") {
            Some(b"localescape") => self.node().is_unique = true,
            Some(b"localrecover" | b"eh.recoverfp") => {
                call.args.iter().for_each(|&arg| self.refer(arg, true));
            }
            Some(_) => {}
            None => {
                self.node().is_unique |= call.site.attrs.function.has(AttrKind::NoDuplicate);
                return size;
            }
        }
        u32::from(!call.site.signature.ret.is_void())
    }

    #[inline]
    fn refer(&mut self, value: Value, binds: bool) {
        match value.kind() {
            ValueKind::Global(global) => {
                let edge = self.edge(global);
                edge.takes_address = true;
                edge.binds |= binds;
            }
            ValueKind::Const(constant) => match &mut self.visitors[constant.index()] {
                Some(visitor) if *visitor != (self.from, binds) => {
                    *visitor = (self.from, binds);
                    self.look_inside(&self.module.constants[constant], binds);
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn look_inside(&mut self, constant: &crate::Constant, binds: bool) {
        match &constant.kind {
            ConstKind::BlockAddress { function, .. } => {
                self.graph.nodes[function.index()].is_unique = true;
                self.refer((*function).into(), true);
            }
            // An assembler can subtract only an address that it defines.
            ConstKind::Expr(expr) if expr.inst.op == Op::Binary(BinaryOp::Sub) => {
                constant.operands().iter().for_each(|&operand| self.refer(operand, true));
            }
            _ => constant.operands().iter().for_each(|&operand| self.refer(operand, binds)),
        }
    }
}

/// Roughly how many members an initializer has, judging by its first row.
fn members(module: &Module, mut value: Value) -> u32 {
    let mut count = 1u32;
    loop {
        match module.constants.of(value).map(|it| &it.kind) {
            Some(ConstKind::Aggregate(all)) if !all.is_empty() => {
                (count, value) = (count.saturating_mul(all.len() as u32), all[0]);
            }
            Some(ConstKind::Bytes(all)) => return count.saturating_mul(1 + all.len() as u32 / 16),
            _ => return count,
        }
    }
}

/// What an instruction other than a call counts for with the inliner, once local variables are in
/// registers.
#[inline]
fn simplified_size(body: &Body, inst: &Instruction) -> u32 {
    let defined_by = |value: Value| value.as_inst().map(|inst| &body[inst]);
    let is_slot = |value| defined_by(value).is_some_and(|it| matches!(it.op, Op::Alloca(_)));
    let is_in_slot = |address| {
        is_slot(address)
            || defined_by(address)
                .is_some_and(|it| matches!(it.op, Op::Gep(_)) && is_slot(it.operands[0]))
    };
    match (&inst.op, &inst.operands[..]) {
        (Op::Load(_), &[address]) | (Op::Store(_), &[_, address]) => (!is_in_slot(address)).into(),
        (Op::Gep(_), [_, indices @ ..]) => indices.iter().any(|index| index.is_local()).into(),
        (Op::Cast(op), _) => {
            matches!(op, CastOp::FpToSi | CastOp::SiToFp | CastOp::FpToUi | CastOp::UiToFp).into()
        }
        (Op::Br, operands) => (operands.len() > 1).into(),
        (Op::Switch, operands) => (operands.len() as u32 / 2).min(8),
        (Op::Alloca(_) | Op::Phi | Op::Ret | Op::Unreachable | Op::Debug { .. }, _) => 0,
        (Op::ExtractValue(_) | Op::InsertValue(_) | Op::Freeze, _) => 0,
        _ => 1,
    }
}
