//! [`CallGraph`]: which functions call which.

use super::Components;
use crate::constant::ConstKind;
use crate::global::GlobalKind;
use crate::{Func, Global, Module, Value};

/// The direct calls between the functions of a module, declarations included.
///
/// A call through a pointer cast or an alias counts as direct.
#[derive(Clone, Debug)]
pub struct CallGraph {
    /// By [`Global::index`].
    nodes: Vec<Node>,
    components: Components,
}

#[derive(Clone, Debug, Default)]
struct Node {
    func: Option<Func>,
    callees: Vec<Func>,
    callers: Vec<Func>,
    calls_indirectly: bool,
}

fn global_behind(module: &Module, value: Value) -> Option<Global> {
    let global = module.constants.strip_pointer_casts(value).as_global()?;
    module.globals.get(global).is_ok().then_some(global)
}

/// The function that each global stands for. Aliases may form long chains, and even cycles.
fn resolve_aliases(module: &Module) -> Vec<Option<Func>> {
    let mut resolved = vec![None; module.globals.capacity()];
    let mut seen = vec![false; resolved.len()];
    let mut chain = Vec::new();
    for (mut global, _) in module.globals.iter() {
        while !std::mem::replace(&mut seen[global.index()], true) {
            chain.push(global);
            if let GlobalKind::Alias { aliasee, .. } = module[global].kind {
                global = global_behind(module, aliasee).unwrap_or(global);
            }
        }
        let func = module.globals.as_func(global).or(resolved[global.index()]);
        chain.drain(..).for_each(|link| resolved[link.index()] = func);
    }
    resolved
}

impl CallGraph {
    /// The graph of every `call`, `invoke` and `callbr` in `module`.
    pub fn new(module: &Module) -> Self {
        let resolved = resolve_aliases(module);
        let mut nodes = vec![Node::default(); resolved.len()];
        for (caller, function) in module.globals.functions() {
            nodes[caller.index()].func = Some(caller);
            for call in function.body.all_insts().filter_map(|inst| function.body[inst].as_call()) {
                match global_behind(module, call.callee).and_then(|it| resolved[it.index()]) {
                    Some(callee) if nodes[callee.index()].callers.last() == Some(&caller) => {}
                    Some(callee) => {
                        nodes[callee.index()].callers.push(caller);
                        nodes[caller.index()].callees.push(callee);
                    }
                    None => {
                        let kind = module.constants.of(call.callee).map(|it| &it.kind);
                        let is_assembly = matches!(kind, Some(ConstKind::InlineAsm(_)));
                        nodes[caller.index()].calls_indirectly |= !is_assembly;
                    }
                }
            }
        }
        let roots = module.globals.functions().map(|(func, _)| func.0.index);
        let callees = |node: u32| nodes[node as usize].callees.iter().map(|func| func.0.index);
        Self { components: Components::new(nodes.len(), roots, callees), nodes }
    }

    fn node(&self, func: Func) -> Option<&Node> {
        self.nodes.get(func.index()).filter(|node| node.func == Some(func))
    }

    /// The functions that this one calls, in the order of their first calls.
    pub fn callees(&self, func: Func) -> &[Func] {
        self.node(func).map_or(&[], |node| &node.callees)
    }

    /// The functions that call this one, in the order of the module.
    pub fn callers(&self, func: Func) -> &[Func] {
        self.node(func).map_or(&[], |node| &node.callers)
    }

    /// Whether a function makes a call whose callee is known only at run time.
    pub fn calls_indirectly(&self, func: Func) -> bool {
        self.node(func).is_some_and(|node| node.calls_indirectly)
    }

    /// Whether a chain of direct calls leads from a function back to it.
    pub fn is_recursive(&self, func: Func) -> bool {
        self.callees(func).iter().any(|it| self.components.are_together(func.0.index, it.0.index))
    }

    /// Every function, in groups of those that call each other, with callees before their callers.
    pub fn bottom_up(&self) -> impl DoubleEndedIterator<Item = Vec<Func>> + Clone {
        let func = |&node: &u32| self.nodes[node as usize].func;
        self.components.iter().map(move |members| members.iter().filter_map(func).collect())
    }
}
