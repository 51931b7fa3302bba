//! [`Dominators`]: which blocks every path from the entry must pass.

use super::Cfg;
use super::tree::Tree;
use crate::Block;

/// The dominator tree of a function.
///
/// ```
/// use wyvir_ir::analysis::{Cfg, Dominators};
/// use wyvir_ir::instruction::Op;
/// use wyvir_ir::{Body, Instruction, Type};
///
/// let mut body = Body::new(&[Type::I1]);
/// let [entry, then, join] = [(); 3].map(|()| body.add_block());
/// let condition = body.arg(0).unwrap().into();
/// body.push(entry, Instruction::new(Op::Br, Type::Void, &[condition, then.into(), join.into()]));
/// body.push(then, Instruction::new(Op::Br, Type::Void, &[join.into()]));
/// let dominators = Dominators::new(&Cfg::new(&body));
/// assert_eq!(dominators.immediate(join), Some(entry));
/// assert!(!dominators.dominates(then, join));
/// ```
#[derive(Clone, Debug)]
pub struct Dominators(Tree);

impl Dominators {
    /// The dominators in `cfg`.
    pub fn new(cfg: &Cfg) -> Self {
        let entry = cfg.entry().map(|entry| entry.0.index);
        Self(Tree::new(
            cfg.slots(),
            entry,
            |it| cfg.successors_at(it),
            |it| cfg.predecessors_at(it),
        ))
    }

    /// Whether every path from the entry to `block` passes `dominator`, in constant time.
    ///
    /// As in LLVM, a block dominates itself, and every block dominates an unreachable one.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.0.dominates(dominator, block)
    }

    /// Whether `dominator` [dominates](Self::dominates) `block` and is another block.
    #[inline]
    pub fn strictly_dominates(&self, dominator: Block, block: Block) -> bool {
        dominator != block && self.dominates(dominator, block)
    }

    /// Whether every path from the entry to `block` takes the one edge from `from` to `to`, as it
    /// must for `block` to use the result of an `invoke`. The time is that of reading the
    /// predecessors of `to`.
    pub fn edge_dominates(&self, cfg: &Cfg, (from, to): (Block, Block), block: Block) -> bool {
        let sources = cfg.predecessors(to);
        cfg.entry() != Some(to)
            && self.dominates(to, block)
            && sources.iter().filter(|&&source| source == from).count() == 1
            && sources.iter().all(|&source| source == from || self.dominates(to, source))
    }

    /// The nearest strict dominator. The entry and unreachable blocks have none.
    #[inline]
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.0.parent(block)
    }

    /// The blocks whose [immediate](Self::immediate) dominator this is.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        self.0.children(block)
    }

    /// The nearest block that dominates both, if both are reachable.
    pub fn common(&self, one: Block, other: Block) -> Option<Block> {
        self.0.common_ancestor(one, other)
    }
}
