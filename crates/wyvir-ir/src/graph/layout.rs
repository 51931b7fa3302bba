//! Where the blocks of a region go.
//!
//! General graph layout knows nothing of loops, and scatters their blocks. Here each loop is laid out
//! alone, and is then one box in the region around it. Within a region, boxes stand in rows so that
//! control flows down, with the longest path as a straight spine on the left. The long edges to one
//! box join in a *trunk*, and the edges back to one box go up a *lane* in the left margin.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::figure::{Card, Figure, Member, Region};
use super::routing::{self, Wire};

/// The height of a line of a card, and the space around its text.
pub(super) const LINE: i64 = 16;
pub(super) const PADDING: i64 = 8;
/// How far from a card's left side its edges arrive, and the first one leaves.
const INLET: i64 = 24;
/// The space between lines that run side by side, and between boxes.
pub(super) const WIRE_GAP: i64 = 14;
const BOX_GAP: i64 = 22;

/// Monospaced fonts are a little over 0.6 of their size wide.
pub(super) fn text_width(text: &str) -> i64 {
    (text.len() as i64 * 29 + 3) / 4
}

/// A region that has been laid out. Its coordinates start at its own top left corner.
pub(super) struct Layout<'a> {
    pub width: i64,
    pub height: i64,
    pub boxes: Vec<Placed<'a>>,
    pub wires: Vec<Wire>,
    /// Where control enters at the top, and leaves at the bottom.
    inlet: i64,
    exits: Vec<Port<'a>>,
}

pub(super) struct Placed<'a> {
    pub member: Member,
    pub corner: (i64, i64),
    pub size: (i64, i64),
    pub ports: Vec<Port<'a>>,
}

/// Where an edge leaves the bottom of a box.
#[derive(Clone, Copy)]
pub(super) struct Port<'a> {
    pub x: i64,
    pub label: &'a str,
    pub card: usize,
    /// The node that stands for that card in the region at hand.
    pub node: usize,
}

/// A member, an exit at the bottom of a loop, or a trunk. They are numbered in that order, so an
/// edge goes back if its target's number is not above its source's.
#[derive(Default)]
pub(super) struct Node<'a> {
    pub x: i64,
    pub row: usize,
    pub width: i64,
    pub height: i64,
    pub inlet: i64,
    pub ports: Vec<Port<'a>>,
    /// The trunk that leads here, if any edge skips a row to get here.
    pub trunk: Option<usize>,
    /// Where the lane is that leads back here, if any does.
    pub lane: Option<i64>,
    /// How many more rows a trunk passes.
    span: usize,
}

impl Node<'_> {
    fn rows(&self) -> RangeInclusive<usize> {
        self.row..=self.row + self.span
    }
}

pub(super) struct Grid<'a> {
    pub nodes: Vec<Node<'a>>,
    pub members: &'a [Member],
    /// The card to which each exit leads.
    exits: Vec<usize>,
    /// The number of rows of members, which is also the row of the exits.
    pub rows: usize,
}

/// The layout of each region of a figure.
pub(super) fn lay_out(figure: &Figure) -> Vec<Layout<'_>> {
    let mut done: Vec<Layout> = Vec::new();
    for region in figure.regions.iter().rev() {
        let inner = |index: usize| &done[figure.regions.len() - 1 - index];
        let node = |member: &Member| match member.region.map(inner) {
            Some(&Layout { width, height, inlet, ref exits, .. }) => {
                Node { width, height, inlet, ports: exits.clone(), ..Node::default() }
            }
            None => card_node(&figure.cards[member.card]),
        };
        let mut grid = Grid::new(region, region.members.iter().map(node).collect());
        grid.assign_rows();
        grid.order_ports();
        let margin = grid.add_trunks_and_lanes();
        grid.place(margin);
        done.push(grid.finish(region.depth > 0));
    }
    done.reverse();
    done
}

fn card_node(card: &Card) -> Node<'_> {
    let widest = card.lines.iter().chain([&card.name]).map(|line| text_width(line)).max();
    let lines = card.lines.len() as i64;
    let ports = card.edges.iter().map(|it| Port { x: 0, label: &it.label, card: it.to, node: 0 });
    Node {
        width: (widest.unwrap_or(0) + 2 * PADDING).max(2 * INLET),
        height: (1 + lines) * LINE + (1 + lines.min(1)) * PADDING,
        inlet: INLET,
        ports: ports.collect(),
        ..Node::default()
    }
}

impl<'a> Grid<'a> {
    fn new(region: &'a Region, mut nodes: Vec<Node<'a>>) -> Self {
        let members = &region.members[..];
        let mut node_of: FxHashMap<usize, usize> =
            members.iter().map(|it| it.card).zip(0..).collect();
        let mut exits = Vec::new();
        for node in &mut nodes {
            // Only an unreachable block can branch into the middle of a loop, and that is not drawn.
            node.ports.retain(|port| region.depth > 0 || node_of.contains_key(&port.card));
            for port in &mut node.ports {
                port.node = *node_of.entry(port.card).or_insert_with(|| {
                    exits.push(port.card);
                    members.len() + exits.len() - 1
                });
            }
        }
        nodes.resize_with(members.len() + exits.len(), Node::default);
        Self { nodes, members, exits, rows: 0 }
    }

    /// The targets of a node's edges that go down.
    fn onward(&self, from: usize) -> impl Iterator<Item = usize> {
        self.nodes[from].ports.iter().map(|port| port.node).filter(move |&to| to > from)
    }

    fn assign_rows(&mut self) {
        for from in 0..self.members.len() {
            let below = self.nodes[from].row + 1;
            self.rows = self.rows.max(below);
            for to in self.onward(from).collect::<Vec<_>>() {
                self.nodes[to].row = self.nodes[to].row.max(below);
            }
        }
        self.nodes[self.members.len()..].iter_mut().for_each(|exit| exit.row = self.rows);
    }

    /// From left to right, a card's edges go back, then down a little, then down a long way. Of
    /// those to one row, the one with the longest way still to go is first.
    fn order_ports(&mut self) {
        let mut way_to_go = vec![0; self.nodes.len()];
        for from in (0..self.members.len()).rev() {
            way_to_go[from] = 1 + self.onward(from).map(|to| way_to_go[to]).max().unwrap_or(0);
            if self.members[from].region.is_some() {
                continue;
            }
            let mut ports = std::mem::take(&mut self.nodes[from].ports);
            ports.sort_by_key(|&Port { node: to, .. }| {
                (to > from).then(|| (self.nodes[to].row, Reverse(way_to_go[to])))
            });
            let mut x = INLET;
            for port in &mut ports {
                port.x = x;
                x += text_width(port.label) + WIRE_GAP;
            }
            let node = &mut self.nodes[from];
            (node.ports, node.width) = (ports, node.width.max(x));
        }
    }

    /// Returns the width of the margin that the lanes take.
    fn add_trunks_and_lanes(&mut self) -> i64 {
        let mut margin = WIRE_GAP;
        for from in 0..self.members.len() {
            let row = self.nodes[from].row + 1;
            for to in self.nodes[from].ports.iter().map(|port| port.node).collect::<Vec<_>>() {
                if to <= from && self.nodes[to].lane.is_none() {
                    self.nodes[to].lane = Some(margin);
                    margin += WIRE_GAP;
                } else if to > from && self.nodes[to].row > row {
                    let trunk = self.nodes[to].trunk.unwrap_or(self.nodes.len());
                    if self.nodes[to].trunk.replace(trunk).is_none() {
                        self.nodes.push(Node { row, ..Node::default() });
                    }
                    let row = self.nodes[trunk].row.min(row);
                    (self.nodes[trunk].row, self.nodes[trunk].span) =
                        (row, self.nodes[to].row - 1 - row);
                }
            }
        }
        margin
    }

    /// The members and trunks that start right below a node's ports, each with its port's position.
    fn children(&self, from: usize) -> impl DoubleEndedIterator<Item = (usize, i64)> {
        let row = self.nodes[from].row + 1;
        self.nodes[from].ports.iter().filter(move |port| port.node > from).filter_map(move |port| {
            let mut ways = [port.node].into_iter().chain(self.nodes[port.node].trunk);
            let next = ways.find(|&next| self.nodes[next].row == row && row < self.rows)?;
            Some((next, port.x))
        })
    }

    /// Cuts the graph into straight chains, and puts each as far left as it fits. Branches that
    /// start lower are placed first, so that those from above pass outside them.
    fn place(&mut self, margin: i64) {
        let mut free_from = vec![margin; self.rows];
        let mut is_placed = vec![false; self.nodes.len()];
        // Reachable blocks are the last members, and get the left side.
        let roots = (0..self.members.len()).filter(|&node| self.nodes[node].row == 0);
        let mut pending: Vec<(usize, i64)> = roots.map(|node| (node, 0)).collect();
        while let Some((first, port)) = pending.pop() {
            let mut chain = Vec::new();
            let mut next = Some((first, 0)).filter(|_| !is_placed[first]);
            let mut x = port - self.nodes[first].inlet;
            while let Some((node, offset)) = next {
                is_placed[node] = true;
                chain.push((node, offset));
                x = free_from[self.nodes[node].rows()]
                    .iter()
                    .fold(x, |x, free| x.max(free - offset));
                let child = self.children(node).find(|child| !is_placed[child.0]);
                next = child.map(|(child, port)| (child, offset + port - self.nodes[child].inlet));
            }
            for (index, offset) in chain {
                let node = &mut self.nodes[index];
                node.x = x + offset;
                let gap = if index < self.members.len() { BOX_GAP } else { WIRE_GAP };
                free_from[node.rows()].fill(node.x + node.width + gap);
                pending.extend(self.children(index).rev().map(|it| (it.0, x + offset + it.1)));
            }
        }
    }

    /// Puts the exit to the earliest card below the inlet, so that what follows the loop stays on
    /// the spine. The others go straight down.
    fn place_exits(&mut self, inlet: i64) -> Vec<Port<'a>> {
        let first = self.members.len();
        let mut comes_from = vec![i64::MAX; self.exits.len()];
        for node in &self.nodes {
            for port in node.ports.iter().filter(|port| port.node >= first) {
                let trunk = self.nodes[port.node].trunk.filter(|_| node.row + 1 < self.rows);
                let x = trunk.map_or(node.x + port.x, |trunk| self.nodes[trunk].x);
                comes_from[port.node - first] = x.min(comes_from[port.node - first]);
            }
        }
        let earliest = self.exits.iter().min().copied();
        let mut order: Vec<usize> = (0..self.exits.len()).collect();
        order.sort_by_key(|&exit| (Some(self.exits[exit]) != earliest, comes_from[exit]));
        let mut free_from = None;
        let port = |exit: usize| {
            let x = free_from.map_or(inlet, |free| comes_from[exit].max(free));
            (self.nodes[first + exit].x, free_from) = (x, Some(x + WIRE_GAP));
            Port { x, label: "", card: self.exits[exit], node: 0 }
        };
        order.into_iter().map(port).collect()
    }

    fn finish(mut self, is_loop: bool) -> Layout<'a> {
        let inlet = self.nodes.first().map_or(0, |header| header.x + header.inlet);
        let exits = self.place_exits(inlet);
        let (tops, wires) = routing::route(&self, is_loop);
        let width = self.nodes.iter().map(|node| node.x + node.width).max().unwrap_or(0) + WIRE_GAP;
        let placed = |(&member, node): (&Member, Node<'a>)| Placed {
            member,
            corner: (node.x, tops[node.row]),
            size: (node.width, node.height),
            ports: node.ports,
        };
        let boxes = self.members.iter().zip(self.nodes).map(placed).collect();
        Layout { width, height: tops[self.rows], boxes, wires, inlet, exits }
    }
}
