//! The strongly connected components of a graph, by Tarjan's algorithm.

use super::walk::{NONE, Visitor, depth_first};

/// The largest sets of nodes that can all reach each other, each after those that it can reach.
#[derive(Clone, Debug)]
pub(crate) struct Components {
    /// The nodes, a component at a time.
    nodes: Vec<u32>,
    /// Where each component starts in `nodes`, and where the last ends.
    bounds: Vec<u32>,
    of_node: Vec<u32>,
}

struct Search {
    found: Components,
    /// Nodes that have been entered and have no component yet.
    open: Vec<u32>,
    /// Each node's position in `open`, and the lowest one that it is known to reach.
    positions: Vec<(u32, u32)>,
}

impl Search {
    fn note_edge(&mut self, from: u32, to: u32) {
        if from != NONE && self.found.of_node[to as usize] == NONE {
            let reached = self.positions[to as usize].1;
            let lowest = &mut self.positions[from as usize].1;
            *lowest = reached.min(*lowest);
        }
    }
}

impl Visitor for Search {
    fn enter(&mut self, node: u32, parent: u32) -> bool {
        let is_new = self.positions[node as usize].0 == NONE;
        if is_new {
            self.positions[node as usize] = (self.open.len() as u32, self.open.len() as u32);
            self.open.push(node);
        } else {
            self.note_edge(parent, node);
        }
        is_new
    }

    fn leave(&mut self, node: u32, parent: u32) {
        let (own, lowest) = self.positions[node as usize];
        if own != lowest {
            return self.note_edge(parent, node);
        }
        let Components { nodes, bounds, of_node } = &mut self.found;
        for member in self.open.drain(own as usize..) {
            of_node[member as usize] = bounds.len() as u32 - 1;
            nodes.push(member);
        }
        bounds.push(nodes.len() as u32);
    }
}

impl Components {
    /// The components that `roots` reach, in a graph whose nodes are below `len`.
    pub fn new<I: Iterator<Item = u32>>(
        len: usize,
        roots: impl Iterator<Item = u32>,
        successors: impl Fn(u32) -> I,
    ) -> Self {
        let found = Self { nodes: Vec::new(), bounds: vec![0], of_node: vec![NONE; len] };
        let mut search = Search { found, open: Vec::new(), positions: vec![(NONE, NONE); len] };
        roots.for_each(|root| depth_first(root, &successors, &mut search));
        search.found
    }

    /// The members of each, starting with the one that the search found first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u32]> + Clone {
        self.bounds.windows(2).map(|ends| &self.nodes[ends[0] as usize..ends[1] as usize])
    }

    pub fn are_together(&self, one: u32, other: u32) -> bool {
        self.of_node[one as usize] == self.of_node[other as usize]
    }
}
