//! [`Cfg`]: the edges between a function's blocks.

use super::walk::{NONE, Visitor, depth_first};
use crate::{Block, Body};

/// The control-flow graph of a function.
///
/// A block without a terminator has no successors, and an edge to a block that is erased, detached
/// or another function's is left out.
///
/// ```
/// use wyvir_ir::analysis::Cfg;
/// use wyvir_ir::instruction::Op;
/// use wyvir_ir::{Body, Instruction, Type};
///
/// let mut body = Body::new(&[]);
/// let (entry, spin) = (body.add_block(), body.add_block());
/// body.push(entry, Instruction::new(Op::Br, Type::Void, &[spin.into()]));
/// body.push(spin, Instruction::new(Op::Br, Type::Void, &[spin.into()]));
/// let cfg = Cfg::new(&body);
/// assert_eq!(cfg.predecessors(spin), [entry, spin]);
/// assert_eq!(cfg.reverse_post_order(), [entry, spin]);
/// ```
#[derive(Clone, Debug)]
pub struct Cfg {
    /// By [`Block::index`].
    nodes: Vec<Node>,
    /// Every block's successors, and then every block's predecessors.
    edges: Vec<Block>,
    order: Vec<Block>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    block: Option<Block>,
    successors: (u32, u32),
    predecessors: (u32, u32),
    /// One more than the position in post-order, or zero if unreachable.
    finished: u32,
}

impl Cfg {
    /// The graph of the blocks that have a place in `body`.
    pub fn new(body: &Body) -> Self {
        let mut nodes = vec![Node::default(); body.block_capacity()];
        let mut edges = Vec::with_capacity(4 * nodes.len().saturating_sub(1));
        for block in body.blocks() {
            let start = edges.len() as u32;
            for target in body.successors(block).filter(|&target| body.is_placed(target)) {
                edges.push(target);
                nodes[target.index()].predecessors.1 += 1;
            }
            let node = &mut nodes[block.index()];
            (node.block, node.successors) = (Some(block), (start, edges.len() as u32));
        }

        let mut end = edges.len() as u32;
        for node in &mut nodes {
            let count = node.predecessors.1;
            node.predecessors = (end, end);
            end += count;
        }
        edges.extend_from_within(..);
        for block in body.blocks() {
            let (start, end) = nodes[block.index()].successors;
            for edge in start..end {
                let filled = &mut nodes[edges[edge as usize].index()].predecessors.1;
                edges[*filled as usize] = block;
                *filled += 1;
            }
        }

        let mut cfg = Self { nodes, edges, order: Vec::new() };
        if let Some(entry) = body.entry() {
            cfg.number_from(entry);
        }
        cfg
    }

    fn number_from(&mut self, entry: Block) {
        struct PostOrder<'a> {
            nodes: &'a [std::cell::Cell<Node>],
            order: Vec<Block>,
        }
        impl PostOrder<'_> {
            fn mark(&self, node: u32, finished: u32) {
                self.nodes[node as usize].update(|node| Node { finished, ..node });
            }
        }
        impl Visitor for PostOrder<'_> {
            fn enter(&mut self, node: u32, _: u32) -> bool {
                let is_new = self.nodes[node as usize].get().finished == 0;
                if is_new {
                    self.mark(node, NONE);
                }
                is_new
            }

            fn leave(&mut self, node: u32, _: u32) {
                self.order.extend(self.nodes[node as usize].get().block);
                self.mark(node, self.order.len() as u32);
            }
        }
        let nodes = std::cell::Cell::from_mut(&mut self.nodes[..]).as_slice_of_cells();
        let successors =
            |node: u32| numbers(span(&self.edges, nodes[node as usize].get().successors));
        let mut visitor = PostOrder { nodes, order: Vec::with_capacity(nodes.len()) };
        depth_first(entry.0.index, successors, &mut visitor);
        self.order = visitor.order;
        self.order.reverse();
    }

    #[inline]
    fn node(&self, block: Block) -> Option<&Node> {
        self.nodes.get(block.index()).filter(|node| node.block == Some(block))
    }

    /// The first block, unless the function is a declaration.
    pub fn entry(&self) -> Option<Block> {
        self.order.first().copied()
    }

    /// Whether the block had a place in the function.
    #[inline]
    pub fn contains(&self, block: Block) -> bool {
        self.node(block).is_some()
    }

    /// Where a block can go, once for each edge and in the order of its terminator's operands.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.node(block).map_or(&[], |node| span(&self.edges, node.successors))
    }

    /// The blocks that can go to this one, once for each edge and in the order of the function.
    /// Unreachable ones count.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.node(block).map_or(&[], |node| span(&self.edges, node.predecessors))
    }

    /// The reachable blocks, each before its successors except where an edge closes a cycle.
    pub fn reverse_post_order(&self) -> &[Block] {
        &self.order
    }

    /// Where a block is in the [reverse post-order](Self::reverse_post_order), if it is reachable.
    #[inline]
    pub fn position(&self, block: Block) -> Option<usize> {
        let finished = self.node(block)?.finished as usize;
        (finished != 0).then(|| self.order.len() - finished)
    }

    /// Whether there is a path from the entry to this block.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.position(block).is_some()
    }

    /// The block with each [`Block::index`], if there is one.
    pub(super) fn slots(&self) -> impl ExactSizeIterator<Item = Option<Block>> + Clone {
        self.nodes.iter().map(|node| node.block)
    }

    pub(super) fn successors_at(&self, index: u32) -> impl Iterator<Item = u32> {
        numbers(self.nodes.get(index as usize).map_or(&[], |it| span(&self.edges, it.successors)))
    }

    pub(super) fn predecessors_at(&self, index: u32) -> impl Iterator<Item = u32> {
        numbers(self.nodes.get(index as usize).map_or(&[], |it| span(&self.edges, it.predecessors)))
    }
}

#[inline]
fn span(edges: &[Block], (start, end): (u32, u32)) -> &[Block] {
    &edges[start as usize..end as usize]
}

#[inline]
fn numbers(blocks: &[Block]) -> impl Iterator<Item = u32> {
    blocks.iter().map(|block| block.0.index)
}
