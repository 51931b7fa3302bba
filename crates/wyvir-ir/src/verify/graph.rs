//! A walk that finds cycles, for structs, aliases and exception pads.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// What a walk has come to.
pub(super) enum Step<N> {
    /// A node that can be reached from itself.
    Cycle(N),
    /// A node whose successors are all done, but for those that close a cycle.
    Done(N),
}

/// Walks depth first from each root, once through each node and with no recursion.
pub(super) fn walk<N: Copy + Eq + Hash, I: IntoIterator<Item = N>>(
    roots: impl IntoIterator<Item = N>,
    successors: impl Fn(N) -> I,
    mut visit: impl FnMut(Step<N>),
) {
    // Whether each node that has been seen is on the path, and not yet reported.
    let mut is_open = FxHashMap::default();
    let mut path: Vec<(N, I::IntoIter)> = Vec::new();
    let mut roots = roots.into_iter();
    loop {
        let next = match path.last_mut() {
            Some((_, rest)) => rest.next(),
            None => roots.next(),
        };
        if let Some(node) = next {
            match is_open.insert(node, false) {
                Some(true) => visit(Step::Cycle(node)),
                Some(false) => {}
                None => {
                    is_open.insert(node, true);
                    path.push((node, successors(node).into_iter()));
                }
            }
        } else if let Some((node, _)) = path.pop() {
            is_open.insert(node, false);
            visit(Step::Done(node));
        } else {
            return;
        }
    }
}

/// A node of each cycle that can be reached from the roots.
pub(super) fn cycles<N: Copy + Eq + Hash, I: IntoIterator<Item = N>>(
    roots: impl IntoIterator<Item = N>,
    successors: impl Fn(N) -> I,
) -> Vec<N> {
    let mut found = Vec::new();
    walk(roots, successors, |step| {
        if let Step::Cycle(node) = step {
            found.push(node);
        }
    });
    found
}
