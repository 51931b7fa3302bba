//! Which increments and decrements of reference counts cancel.
//!
//! Two pointers may be one object, or one may own the other. So while an increment is outstanding, it
//! may be all that keeps its object alive through any other decrement. A pair is removed only if no
//! decrement runs between the two, or if those that do can wait until where the second was.

use std::hash::Hash;
use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Pruned, RefPruning};

/// A call that counts. `V` is a value of the function.
#[derive(Clone, Copy)]
pub(super) struct Op<V> {
    pub(super) call: V,
    /// `None` for a null pointer.
    pub(super) object: Option<V>,
    pub(super) increments: bool,
}

pub(super) struct Block<V> {
    pub(super) ops: Vec<Op<V>>,
    /// The instruction before which a call comes last.
    pub(super) end: V,
    pub(super) successors: Vec<usize>,
    /// Whether it sets an exception for the function to return.
    pub(super) raises: bool,
    /// Whether it leaves the function, should it have no successors.
    pub(super) returns: bool,
}

/// A function's blocks, and the edits decided so far.
pub(super) struct Graph<V> {
    blocks: Vec<Block<V>>,
    predecessors: Vec<Vec<usize>>,
    /// Calls to move, in order, each with the call to put it before.
    pub(super) delayed: Vec<(V, V)>,
    pub(super) removed: Vec<V>,
}

/// Where the paths from an increment end.
#[derive(Default)]
struct Ends {
    /// The blocks that decrement its object.
    tails: Vec<usize>,
    raises: bool,
}

impl<V: Copy + Eq + Hash> Block<V> {
    fn decrements(&self) -> bool {
        self.ops.iter().any(|op| !op.increments)
    }

    fn first_decrement(&self, object: Option<V>) -> Option<usize> {
        self.ops.iter().position(|op| !op.increments && op.object == object)
    }
}

impl<V: Copy + Eq + Hash> Graph<V> {
    pub(super) fn new(blocks: Vec<Block<V>>) -> Graph<V> {
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (from, block) in blocks.iter().enumerate() {
            block.successors.iter().for_each(|&to| predecessors[to].push(from));
        }
        Graph { blocks, predecessors, delayed: Vec::new(), removed: Vec::new() }
    }

    pub(super) fn prune(&mut self, what: RefPruning) -> Pruned {
        let mut pruned = Pruned::default();
        (0..self.blocks.len()).for_each(|block| self.decrement_last(block));
        if what.within_block {
            (0..self.blocks.len()).for_each(|block| self.prune_within(block));
            pruned.within_block = self.removed.len();
        }
        // A removal can clear the way for another. Inner pairs start later, so go backwards.
        loop {
            let before = self.removed.len();
            for head in (0..self.blocks.len()).rev() {
                if !self.blocks[head].decrements() {
                    for index in (0..self.blocks[head].ops.len()).rev() {
                        self.prune_across(head, index, what, &mut pruned);
                    }
                }
            }
            if self.removed.len() == before {
                return pruned;
            }
        }
    }

    /// Moves the decrements of a block that also increments to its end. Numba counts on this.
    fn decrement_last(&mut self, block: usize) {
        let Block { ops, end, .. } = &mut self.blocks[block];
        if ops.iter().any(|op| op.increments) {
            ops.sort_by_key(|op| !op.increments);
            self.delayed.extend(ops.iter().filter(|op| !op.increments).map(|op| (op.call, *end)));
        }
    }

    /// The decrements are together at the end by now, so none that is left comes before a use.
    fn prune_within(&mut self, block: usize) {
        let ops = &mut self.blocks[block].ops;
        // How many decrements and how many increments each object has.
        let mut counts: FxHashMap<_, [usize; 2]> = FxHashMap::default();
        ops.iter()
            .for_each(|op| counts.entry(op.object).or_default()[usize::from(op.increments)] += 1);
        for (object, count) in &mut counts {
            *count = if object.is_some() { [count[0].min(count[1]); 2] } else { *count };
        }
        let cancelled = ops.extract_if(.., |op| {
            let left = &mut counts.entry(op.object).or_default()[usize::from(op.increments)];
            mem::replace(left, left.saturating_sub(1)) > 0
        });
        self.removed.extend(cancelled.map(|op| op.call));
    }

    /// Cancels an increment, whose block has no decrement, against those of later blocks.
    fn prune_across(&mut self, head: usize, index: usize, what: RefPruning, pruned: &mut Pruned) {
        let object = self.blocks[head].ops[index].object;
        let Some(Ends { tails, raises }) = self.ends(head, object, what) else { return };
        let count = match tails.len() {
            0 => return,
            1 if !raises && what.diamond => &mut pruned.diamond,
            _ if !raises && what.fanout => &mut pruned.fanout,
            _ if what.fanout_raise => &mut pruned.fanout_raise,
            _ => return,
        };
        *count += 1 + tails.len();
        self.removed.push(self.blocks[head].ops.remove(index).call);
        for tail in tails {
            let first = self.blocks[tail].first_decrement(object).expect("that makes it a tail");
            let ops = &mut self.blocks[tail].ops;
            let call = ops.remove(first).call;
            self.delayed
                .extend(ops[..first].iter().filter(|op| !op.increments).map(|op| (op.call, call)));
            self.removed.push(call);
        }
    }

    /// Follows every path from `head` to a decrement of `object`, if each has one, or raises, before any
    /// other decrement, and if those decrements are reached in no other way.
    fn ends(&self, head: usize, object: Option<V>, what: RefPruning) -> Option<Ends> {
        let (mut ends, mut between) = (Ends::default(), FxHashSet::default());
        let mut seen = FxHashSet::default();
        let mut stack = self.blocks[head].successors.clone();
        while let Some(at) = stack.pop() {
            if !seen.insert(at) {
                continue;
            }
            let block = &self.blocks[at];
            if at == head {
                return None;
            } else if block.first_decrement(object).is_some() {
                ends.tails.push(at);
            } else if block.decrements() {
                return None;
            } else if what.fanout_raise && self.is_raising_exit(at) {
                ends.raises = true;
            } else if block.successors.is_empty() && block.returns {
                return None;
            } else {
                between.insert(at);
                stack.extend(&block.successors);
            }
            let is_diamond = what.diamond && ends.tails.len() < 2 && !ends.raises;
            if seen.len() > what.subgraph_limit && !is_diamond {
                return None;
            }
        }
        // Going back from the tails must lead to the head, and nowhere else.
        let mut stack = ends.tails.clone();
        let mut visited = FxHashSet::default();
        while let Some(at) = stack.pop() {
            for &from in self.predecessors[at].iter().filter(|&&from| from != head) {
                if !between.contains(&from) {
                    return None;
                } else if visited.insert(from) {
                    stack.push(from);
                }
            }
        }
        Some(ends)
    }

    /// Whether the block raises and then returns, perhaps by a block that several returns share.
    fn is_raising_exit(&self, at: usize) -> bool {
        let only_leaves = |&next: &usize| {
            self.blocks[next].successors.is_empty() && !self.blocks[next].decrements()
        };
        self.blocks[at].raises && self.blocks[at].successors.iter().all(only_leaves)
    }
}
