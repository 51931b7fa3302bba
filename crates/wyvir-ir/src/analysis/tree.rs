//! The dominator tree of any graph of blocks, by the algorithm of Lengauer and Tarjan.
//!
//! Its simpler rivals are quadratic on some graphs, such as a long chain with many exits.

use smallvec::SmallVec;

use super::walk::{NONE, Visitor, depth_first};
use crate::Block;

/// A tree whose nodes are numbered so that each one's descendants follow it.
#[derive(Clone, Debug)]
pub(super) struct Tree {
    /// By node, which is a [`Block::index`] or a root that stands for no block.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    block: Option<Block>,
    parent: u32,
    first_child: u32,
    next_sibling: u32,
    /// The position in the tree's pre-order, or `NONE` if the root does not reach this node.
    number: u32,
    /// How many nodes this one dominates, itself included.
    size: u32,
}

/// A reachable node. These are kept in the search's pre-order, and refer to each other by it.
#[derive(Clone, Copy)]
struct Vertex {
    node: u32,
    parent: u32,
    semi: u32,
    dominator: u32,
    /// The parent in a forest whose paths get compressed.
    ancestor: u32,
    /// The vertex with the lowest `semi` on the compressed part of the path.
    label: u32,
    /// The first of the vertices whose semi-dominator this is, and the next in this one's list.
    bucket: u32,
    next: u32,
}

struct Search<'a> {
    nodes: &'a mut [Node],
    vertices: SmallVec<[Vertex; 16]>,
}

impl Visitor for Search<'_> {
    fn enter(&mut self, node: u32, parent: u32) -> bool {
        if self.nodes[node as usize].number != NONE {
            return false;
        }
        let own = self.vertices.len() as u32;
        self.nodes[node as usize].number = own;
        let parent = self.nodes.get(parent as usize).map_or(0, |it| it.number);
        self.vertices.push(Vertex {
            node,
            parent,
            semi: own,
            dominator: 0,
            ancestor: parent,
            label: own,
            bucket: NONE,
            next: NONE,
        });
        true
    }
}

/// The vertex with the lowest `semi` on the path up from `start`, among those from `linked` on.
fn lowest(vertices: &mut [Vertex], path: &mut SmallVec<[u32; 16]>, start: u32, linked: u32) -> u32 {
    let mut top = start;
    while vertices[top as usize].ancestor >= linked {
        path.push(top);
        top = vertices[top as usize].ancestor;
    }
    while let Some(below) = path.pop() {
        let Vertex { ancestor, label, .. } = vertices[top as usize];
        let own = vertices[below as usize].label;
        if vertices[label as usize].semi < vertices[own as usize].semi {
            vertices[below as usize].label = label;
        }
        vertices[below as usize].ancestor = ancestor;
        top = below;
    }
    vertices[start as usize].label
}

impl Tree {
    pub fn new<S: Iterator<Item = u32>, P: Iterator<Item = u32>>(
        blocks: impl Iterator<Item = Option<Block>>,
        root: Option<u32>,
        successors: impl Fn(u32) -> S,
        predecessors: impl Fn(u32) -> P,
    ) -> Self {
        let unreached = |block| Node {
            block,
            parent: NONE,
            first_child: NONE,
            next_sibling: NONE,
            number: NONE,
            size: 1,
        };
        let mut tree = Self { nodes: blocks.map(unreached).collect() };
        if let Some(root) = root {
            let vertices = SmallVec::with_capacity(tree.nodes.len());
            let mut search = Search { nodes: &mut tree.nodes, vertices };
            depth_first(root, successors, &mut search);
            let mut vertices = search.vertices;
            tree.find_dominators(&mut vertices, predecessors);
            tree.link(&vertices);
        }
        tree
    }

    fn find_dominators<P: Iterator<Item = u32>>(
        &self,
        vertices: &mut [Vertex],
        predecessors: impl Fn(u32) -> P,
    ) {
        let path = &mut SmallVec::new();
        for own in (1..vertices.len() as u32).rev() {
            let Vertex { node, parent, .. } = vertices[own as usize];
            let mut semi = parent;
            for source in predecessors(node).map(|it| self.nodes[it as usize].number) {
                if source <= own {
                    semi = semi.min(source);
                } else if source != NONE {
                    let best = lowest(vertices, path, source, own + 1);
                    semi = semi.min(vertices[best as usize].semi);
                }
            }
            vertices[own as usize].semi = semi;
            vertices[own as usize].next =
                std::mem::replace(&mut vertices[semi as usize].bucket, own);

            let mut waiting = std::mem::replace(&mut vertices[parent as usize].bucket, NONE);
            while waiting != NONE {
                let best = lowest(vertices, path, waiting, own);
                let dominator = if vertices[best as usize].semi < parent { best } else { parent };
                vertices[waiting as usize].dominator = dominator;
                waiting = vertices[waiting as usize].next;
            }
        }
        for own in 1..vertices.len() {
            let Vertex { dominator, semi, .. } = vertices[own];
            if dominator != semi {
                vertices[own].dominator = vertices[dominator as usize].dominator;
            }
        }
    }

    /// A dominator precedes what it dominates among `vertices`, so two passes number the tree.
    fn link(&mut self, vertices: &[Vertex]) {
        let nodes = &mut self.nodes[..];
        for vertex in vertices[1..].iter().rev() {
            let (own, parent) = (vertex.node as usize, vertices[vertex.dominator as usize].node);
            nodes[own].parent = parent;
            // For now, the offset from the parent's number.
            nodes[own].number = nodes[parent as usize].size;
            nodes[parent as usize].size += nodes[own].size;
            nodes[own].next_sibling =
                std::mem::replace(&mut nodes[parent as usize].first_child, vertex.node);
        }
        for vertex in &vertices[1..] {
            let own = vertex.node as usize;
            nodes[own].number += nodes[nodes[own].parent as usize].number;
        }
    }

    #[inline]
    fn node(&self, block: Block) -> Option<&Node> {
        self.nodes.get(block.index()).filter(|node| node.block == Some(block))
    }

    #[inline]
    pub fn reaches(&self, block: Block) -> bool {
        self.node(block).is_some_and(|node| node.number != NONE)
    }

    /// No path reaches an unreachable block, so every block is on all that do.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (Some(above), Some(below)) = (self.node(above), self.node(below)) else { return false };
        below.number == NONE
            || below.number.checked_sub(above.number).is_some_and(|gap| gap < above.size)
    }

    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes.get(self.node(block)?.parent as usize)?.block
    }

    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        let at = |index: u32| self.nodes.get(index as usize);
        let first = self.node(block).and_then(|node| at(node.first_child));
        std::iter::successors(first, move |node| at(node.next_sibling)).filter_map(|it| it.block)
    }

    pub fn common_ancestor(&self, one: Block, other: Block) -> Option<Block> {
        let start = (self.reaches(one) && self.reaches(other)).then_some(one);
        std::iter::successors(start, |&block| self.parent(block))
            .find(|&block| self.dominates(block, other))
    }
}
