//! What is drawn of one function, whatever the format: its text, its edges and its loops.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Detail;
use crate::analysis::{Cfg, Dominators, Loops};
use crate::edit::View;
use crate::text::Printer;
use crate::{Block, Body, Func, Instruction};

/// Longer lines are folded.
const COLUMNS: usize = 72;
/// An edge's label lists case values until it is this long.
const LABEL_COLUMNS: usize = 16;

/// All of its text is ASCII without control characters, since the printer escapes the rest.
#[derive(Debug)]
pub(super) struct Figure {
    pub name: String,
    pub title: Vec<String>,
    /// The unreachable blocks, and then the others in reverse post-order. So an edge to the same or
    /// an earlier card closes a cycle.
    pub cards: Vec<Card>,
    /// The function, and then its loops, each followed by those inside it.
    pub regions: Vec<Region>,
}

/// A block.
#[derive(Debug)]
pub(super) struct Card {
    pub name: String,
    pub lines: Vec<String>,
    /// One for each distinct successor.
    pub edges: Vec<Edge>,
    pub is_reachable: bool,
    pub is_exception_pad: bool,
}

#[derive(Debug)]
pub(super) struct Edge {
    pub to: usize,
    pub label: String,
}

/// A loop, or the whole function.
#[derive(Debug)]
pub(super) struct Region {
    pub depth: usize,
    /// In the order of their first cards.
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    /// The block, or the header of the loop.
    pub card: usize,
    /// The loop, if this is one.
    pub region: Option<usize>,
}

impl Figure {
    pub fn new(printer: &Printer, func: Func, body: &Body, detail: Detail) -> Self {
        let cfg = Cfg::new(body);
        let mut blocks: Vec<Block> = body.blocks().filter(|&it| !cfg.is_reachable(it)).collect();
        blocks.extend(cfg.reverse_post_order());
        let mut card_of = vec![0; body.block_capacity()];
        blocks.iter().enumerate().for_each(|(card, block)| card_of[block.index()] = card);

        let card = |&block: &Block| {
            let code = || body.insts(block).filter(|&inst| !body[inst].op.is_debug());
            let shown = code().filter(|_| detail == Detail::Instructions);
            let edges = body.terminator(block).map(|it| labelled_edges(printer, func, &body[it]));
            let edges = edges.into_iter().flatten().filter(|&(to, _)| cfg.contains(to));
            Card {
                name: format!("{}:", printer.operand(func, block).trim_start_matches('%')),
                lines: shown.flat_map(|inst| folded(&printer.bare_inst(func, inst))).collect(),
                edges: edges.map(|(to, label)| Edge { to: card_of[to.index()], label }).collect(),
                is_reachable: cfg.is_reachable(block),
                is_exception_pad: code().any(|inst| body[inst].op.is_exception_pad()),
            }
        };
        Self {
            name: printer.operand(None, func),
            title: folded(&printer.header(func)),
            cards: blocks.iter().map(card).collect(),
            regions: regions(&Loops::new(&cfg, &Dominators::new(&cfg)), &blocks),
        }
    }
}

fn regions(loops: &Loops, blocks: &[Block]) -> Vec<Region> {
    let depths = std::iter::once(0).chain(loops.iter().map(|it| it.depth() as usize));
    let mut regions: Vec<_> = depths.map(|depth| Region { depth, members: Vec::new() }).collect();
    for (card, &block) in blocks.iter().enumerate() {
        let innermost = loops.innermost(block);
        let own = innermost.map_or(0, |it| it.index() + 1);
        regions[own].members.push(Member { card, region: None });
        if let Some(headed) = innermost.filter(|it| it.header() == block) {
            let outer = headed.parent().map_or(0, |it| it.index() + 1);
            regions[outer].members.push(Member { card, region: Some(own) });
        }
    }
    regions
}

fn labelled_edges(
    printer: &Printer,
    func: Func,
    terminator: &Instruction,
) -> IndexMap<Block, String, FxBuildHasher> {
    let mut labels: IndexMap<_, _, _> =
        terminator.successors().map(|it| (it, String::new())).collect();
    let mut add = |to: Block, word: &str| {
        let label: &mut String = labels.entry(to).or_default();
        if label.is_empty() {
            label.push_str(word);
        } else if !label.ends_with("...") {
            let fits = label.len() + word.len() < LABEL_COLUMNS;
            label.extend([", ", if fits { word } else { "..." }]);
        }
    };
    match terminator.view() {
        View::CondBr { then, otherwise, .. } => {
            add(then, "true");
            add(otherwise, "false");
        }
        View::Switch { default, .. } => {
            add(default, "default");
            terminator.cases().for_each(|(case, to)| add(to, &printer.operand(func, case)));
        }
        View::Invoke { unwind, .. }
        | View::CatchSwitch { unwind: Some(unwind), .. }
        | View::CleanupRet { unwind: Some(unwind), .. } => add(unwind, "unwind"),
        _ => {}
    }
    labels
}

/// The lines of `text`, with long ones broken after a comma if possible, or else a space.
fn folded(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for mut rest in text.lines().map(str::trim) {
        loop {
            let indent = if lines.is_empty() { "" } else { "    " };
            let room = &rest[..rest.floor_char_boundary(COLUMNS - indent.len())];
            let after = |mark| room.rfind(mark).filter(|&at| at > room.len() / 2).map(|at| at + 1);
            let cut = (room.len() < rest.len()).then(|| after(", ").or_else(|| after(" ")));
            let (line, later) = rest.split_at(cut.flatten().unwrap_or(room.len()));
            lines.push([indent, line].concat());
            rest = later.trim_start();
            if rest.is_empty() {
                break;
            }
        }
    }
    lines
}
