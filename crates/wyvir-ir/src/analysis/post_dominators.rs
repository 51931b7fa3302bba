//! [`PostDominators`]: which blocks every path to the end of the function must pass.

use super::tree::Tree;
use super::{Cfg, Components};
use crate::Block;

/// The post-dominator tree of a function.
///
/// A path ends at one of the [`exits`](Self::exits). Every block can reach one, because a block of
/// each endless cycle counts as an exit too.
#[derive(Clone, Debug)]
pub struct PostDominators {
    tree: Tree,
    exits: Vec<Block>,
}

impl PostDominators {
    /// The post-dominators in `cfg`.
    pub fn new(cfg: &Cfg) -> Self {
        let blocks: Vec<Option<Block>> = cfg.slots().chain([None]).collect();
        let roots = cfg.entry().into_iter().chain(cfg.slots().flatten()).map(|it| it.0.index);
        let components = Components::new(blocks.len(), roots, |it| cfg.successors_at(it));
        let stays =
            |&from: &u32| cfg.successors_at(from).all(|to| components.are_together(from, to));
        let closed = components.iter().filter(|members| members.iter().all(stays));
        // The member found last is the furthest into the cycle, such as the end of a loop's body.
        let mut exits: Vec<Block> = closed.filter_map(|it| blocks[*it.last()? as usize]).collect();
        exits.sort_unstable();

        let end = blocks.len() as u32 - 1;
        let mut is_exit = vec![false; blocks.len()];
        exits.iter().for_each(|exit| is_exit[exit.index()] = true);
        let backwards = |node: u32| {
            let exits = if node == end { &exits[..] } else { &[] };
            cfg.predecessors_at(node).chain(exits.iter().map(|exit| exit.0.index))
        };
        let forwards =
            |node: u32| cfg.successors_at(node).chain(is_exit[node as usize].then_some(end));
        Self { tree: Tree::new(blocks.iter().copied(), Some(end), backwards, forwards), exits }
    }

    /// The blocks with no successors, and one block of each cycle that has no way out.
    pub fn exits(&self) -> &[Block] {
        &self.exits
    }

    /// Whether every path from `block` to an exit passes `post_dominator`, in constant time. A
    /// block post-dominates itself.
    pub fn post_dominates(&self, post_dominator: Block, block: Block) -> bool {
        self.tree.dominates(post_dominator, block)
    }

    /// The nearest other block that post-dominates this one, if any does.
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.tree.parent(block)
    }

    /// The blocks whose [immediate](Self::immediate) post-dominator this is.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        self.tree.children(block)
    }

    /// The nearest block that post-dominates both, if any does.
    pub fn common(&self, one: Block, other: Block) -> Option<Block> {
        self.tree.common_ancestor(one, other)
    }
}
