//! [`Loops`]: the natural loops of a function, and how they nest.

use std::fmt;
use std::ops::Range;

use super::walk::NONE;
use super::{Cfg, Dominators};
use crate::Block;

/// The natural loops of a function, as LLVM defines them.
///
/// A loop's *header* dominates a reachable block that branches back to it, and the loop is all that
/// lies between the two. A cycle that can be entered at several blocks is not a loop.
///
/// ```
/// use wyvir_ir::analysis::{Cfg, Dominators, Loops};
/// use wyvir_ir::instruction::Op;
/// use wyvir_ir::{Body, Instruction, Type};
///
/// let mut body = Body::new(&[]);
/// let [entry, head, tail] = [(); 3].map(|()| body.add_block());
/// for (from, to) in [(entry, head), (head, tail), (tail, head)] {
///     body.push(from, Instruction::new(Op::Br, Type::Void, &[to.into()]));
/// }
/// let cfg = Cfg::new(&body);
/// let loops = Loops::new(&cfg, &Dominators::new(&cfg));
/// assert_eq!(loops.innermost(tail).unwrap().blocks(), [head, tail]);
/// assert_eq!(loops.depth(entry), 0);
/// ```
#[derive(Clone, Debug)]
pub struct Loops {
    /// Each loop is followed by those inside it.
    loops: Vec<LoopData>,
    /// The blocks in loops, grouped by their innermost one, so that each loop is one slice.
    blocks: Vec<Block>,
    /// By [`Block::index`], each block that is in a loop, with its innermost one.
    innermost: Vec<Option<(Block, u32)>>,
}

#[derive(Clone, Debug, Default)]
struct LoopData {
    parent: u32,
    depth: u32,
    /// The first loop that is not inside this one.
    end: u32,
    blocks: Range<u32>,
}

/// A loop as it is found, before it has its number.
struct Found {
    parent: u32,
    /// A loop further out, on a path that gets shorter as it is followed.
    shortcut: u32,
    header: Block,
    loops: u32,
    own_blocks: u32,
    all_blocks: u32,
}

/// The loops, inner ones first, and for each block the innermost one that it is in.
fn find_loops(cfg: &Cfg, dominators: &Dominators) -> (Vec<Found>, Vec<u32>) {
    let (mut found, mut owners) = (Vec::<Found>::new(), vec![NONE; cfg.slots().len()]);
    let sources =
        |block| cfg.predecessors(block).iter().copied().filter(|&it| cfg.is_reachable(it));
    let mut pending = Vec::new();
    for &header in cfg.reverse_post_order().iter().rev() {
        pending.extend(sources(header).filter(|&latch| dominators.dominates(header, latch)));
        if pending.is_empty() {
            continue;
        }
        let own = found.len();
        let shortcut = own as u32;
        found.push(Found {
            parent: NONE,
            shortcut,
            header,
            loops: 1,
            own_blocks: 1,
            all_blocks: 0,
        });
        owners[header.index()] = shortcut;
        while let Some(block) = pending.pop() {
            let mut inner = owners[block.index()] as usize;
            if inner == NONE as usize {
                owners[block.index()] = shortcut;
                found[own].own_blocks += 1;
                pending.extend(sources(block));
                continue;
            }
            while found[inner].shortcut as usize != inner {
                found[inner].shortcut = found[found[inner].shortcut as usize].shortcut;
                inner = found[inner].shortcut as usize;
            }
            if inner != own {
                (found[inner].parent, found[inner].shortcut) = (shortcut, shortcut);
                found[own].loops += found[inner].loops;
                found[own].all_blocks += found[inner].all_blocks;
                pending.extend(sources(found[inner].header));
            }
        }
        found[own].all_blocks += found[own].own_blocks;
    }
    (found, owners)
}

impl Loops {
    /// The loops in `cfg`, given its dominators.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let (found, owners) = find_loops(cfg, dominators);
        let mut loops = vec![LoopData::default(); found.len()];
        let mut numbers = vec![NONE; found.len()];
        // The next free loop number and block position within each loop, and last at the top level.
        let mut free = vec![(0, 0); found.len() + 1];
        for (index, it) in found.iter().enumerate().rev() {
            let around = &mut free[found.len().min(it.parent as usize)];
            let (number, start) = *around;
            *around = (number + it.loops, start + it.all_blocks);
            let parent = numbers.get(it.parent as usize).copied().unwrap_or(NONE);
            let depth = loops.get(parent as usize).map_or(0, |parent| parent.depth) + 1;
            loops[number as usize] =
                LoopData { parent, depth, end: around.0, blocks: start..around.1 };
            (numbers[index], free[index]) = (number, (number + 1, start + it.own_blocks));
        }

        let mut innermost = vec![None; owners.len()];
        let mut blocks = cfg.reverse_post_order()[..free[found.len()].1 as usize].to_vec();
        let mut filled: Vec<u32> = loops.iter().map(|it| it.blocks.start).collect();
        for &block in cfg.reverse_post_order() {
            if let Some(&number) = numbers.get(owners[block.index()] as usize) {
                innermost[block.index()] = Some((block, number));
                blocks[filled[number as usize] as usize] = block;
                filled[number as usize] += 1;
            }
        }
        Self { loops, blocks, innermost }
    }

    /// Every loop, each followed by those inside it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop<'_>> + ExactSizeIterator + Clone {
        (0..self.loops.len() as u32).map(|number| Loop { all: self, number })
    }

    /// The loops that are inside no other.
    pub fn outermost(&self) -> impl Iterator<Item = Loop<'_>> + Clone {
        self.siblings(0..self.loops.len() as u32)
    }

    fn siblings(&self, numbers: Range<u32>) -> impl Iterator<Item = Loop<'_>> + Clone {
        let at = move |number| (number < numbers.end).then_some(Loop { all: self, number });
        std::iter::successors(at(numbers.start), move |it| at(it.data().end))
    }

    /// The smallest loop that contains a block.
    pub fn innermost(&self, block: Block) -> Option<Loop<'_>> {
        let (found, number) = (*self.innermost.get(block.index())?)?;
        (found == block).then_some(Loop { all: self, number })
    }

    /// How many loops contain a block.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, Loop::depth)
    }
}

/// One of a function's [`Loops`].
#[derive(Clone, Copy)]
pub struct Loop<'a> {
    all: &'a Loops,
    number: u32,
}

impl<'a> Loop<'a> {
    fn data(self) -> &'a LoopData {
        &self.all.loops[self.number as usize]
    }

    /// The position in [`Loops::iter`], for side tables.
    pub fn index(self) -> usize {
        self.number as usize
    }

    /// The one block at which the loop is entered.
    pub fn header(self) -> Block {
        self.blocks()[0]
    }

    /// The header, the loop's other blocks, and then those of the loops inside it.
    pub fn blocks(self) -> &'a [Block] {
        let Range { start, end } = self.data().blocks;
        &self.all.blocks[start as usize..end as usize]
    }

    /// Whether a block is in this loop or one inside it, in constant time.
    pub fn contains(self, block: Block) -> bool {
        let numbers = self.number..self.data().end;
        self.all.innermost(block).is_some_and(|inner| numbers.contains(&inner.number))
    }

    /// One more than the number of loops around this one.
    pub fn depth(self) -> u32 {
        self.data().depth
    }

    /// The smallest loop around this one.
    pub fn parent(self) -> Option<Self> {
        let number = self.data().parent;
        (number != NONE).then_some(Self { number, ..self })
    }

    /// The loops directly inside this one.
    pub fn children(self) -> impl Iterator<Item = Loop<'a>> + Clone {
        self.all.siblings(self.number + 1..self.data().end)
    }

    /// The blocks of the loop that branch back to its header, once for each edge.
    pub fn latches(self, cfg: &Cfg) -> impl Iterator<Item = Block> {
        cfg.predecessors(self.header()).iter().copied().filter(move |&it| self.contains(it))
    }

    /// The edges that leave the loop, each as a block inside it and one outside.
    pub fn exits(self, cfg: &Cfg) -> impl Iterator<Item = (Block, Block)> {
        let edges = |&from: &Block| cfg.successors(from).iter().map(move |&to| (from, to));
        self.blocks().iter().flat_map(edges).filter(move |&(_, to)| !self.contains(to))
    }

    /// The block from which the loop is entered, if there is only one and it goes nowhere else.
    pub fn preheader(self, cfg: &Cfg) -> Option<Block> {
        let mut outside = cfg.predecessors(self.header()).iter().filter(|&&it| !self.contains(it));
        let &only = outside.next().filter(|_| outside.next().is_none())?;
        (cfg.successors(only).len() == 1).then_some(only)
    }
}

impl PartialEq for Loop<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.header() == other.header()
    }
}

impl Eq for Loop<'_> {}

impl fmt::Debug for Loop<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Loop").field(&self.blocks()).finish()
    }
}
