//! Depth-first search over numbered nodes, on a stack of its own.

use smallvec::SmallVec;

/// No node.
pub(super) const NONE: u32 = u32::MAX;

/// What a search reports to, and what remembers where it has been.
pub(crate) trait Visitor {
    /// Says whether to go down to `node`, which must be refused if it has been entered before.
    /// The parent of the root is [`NONE`].
    fn enter(&mut self, node: u32, parent: u32) -> bool;

    /// Everything below `node` has been visited.
    fn leave(&mut self, _node: u32, _parent: u32) {}
}

pub(crate) fn depth_first<I: Iterator<Item = u32>>(
    root: u32,
    successors: impl Fn(u32) -> I,
    visitor: &mut impl Visitor,
) {
    let mut stack = SmallVec::<[(u32, I); 16]>::new();
    if visitor.enter(root, NONE) {
        stack.push((root, successors(root)));
    }
    while let Some((node, rest)) = stack.last_mut() {
        let node = *node;
        match rest.find(|&next| visitor.enter(next, node)) {
            Some(next) => stack.push((next, successors(next))),
            None => {
                stack.pop();
                visitor.leave(node, stack.last().map_or(NONE, |top| top.0));
            }
        }
    }
}
