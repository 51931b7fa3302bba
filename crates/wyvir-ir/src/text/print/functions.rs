//! The bodies of functions: blocks, their labels, and the comments that LLVM adds.

use std::sync::Arc;

use super::numbering::Locals;
use super::writer::{BAD_REF, Writer};
use crate::global::Function;
use crate::{Block, Body, Global};

/// The column of the comment that lists a block's predecessors.
const COMMENT_COLUMN: usize = 50;

/// Each edge as its target and its source, sorted by target. Later sources come first, as in LLVM.
fn edges(body: &Body) -> Vec<(Block, Block)> {
    let from = |source| body.successors(source).map(move |target| (target, source));
    let mut edges: Vec<_> = body.blocks().rev().flat_map(from).collect();
    edges.sort_by_key(|edge| edge.0.index());
    edges
}

impl Writer<'_> {
    pub(super) fn function_with_body(&mut self, global: Global, function: &Function) {
        let body = &function.body;
        let attrs = &function.attrs.function;
        let keywords = &attrs[..attrs.partition_point(|attribute| attribute.kind().is_some())];
        if !keywords.is_empty() {
            self.put("; Function Attrs:");
            self.attributes(keywords, false);
            self.put("\n");
        }
        self.enter(global, Arc::new(Locals::new(body)));
        self.header(global);
        if !body.is_empty() {
            self.put(" {");
            let edges = edges(body);
            body.blocks().for_each(|block| self.block(body, block, &edges));
            self.put("}");
        }
    }

    /// A block of the function that has been entered, without the comment on its predecessors.
    pub(super) fn lone_block(&mut self, block: Block) {
        let Some(body) = self.body().filter(|body| body.check(block).is_ok()) else {
            return self.put(BAD_REF);
        };
        self.local("", block.into());
        self.put(":");
        self.lines(body, block);
    }

    fn block(&mut self, body: &Body, block: Block, edges: &[(Block, Block)]) {
        let is_entry = body.entry() == Some(block);
        let start = self.out.len() + 1;
        if !is_entry || !body.name(block).is_empty() {
            self.put("\n");
            self.local("", block.into());
            self.put(":");
        }
        if !is_entry {
            self.out.resize((start + COMMENT_COLUMN).max(self.out.len() + 1), b' ');
            let edges = &edges[edges.partition_point(|edge| edge.0.index() < block.index())..];
            let mut sources = edges.iter().take_while(|edge| edge.0 == block).peekable();
            self.put(if sources.peek().is_some() { "; preds = " } else { "; No predecessors!" });
            self.list(sources, |writer, edge| writer.local("%", edge.1.into()));
        }
        self.lines(body, block);
    }

    fn lines(&mut self, body: &Body, block: Block) {
        for inst in body.insts(block) {
            self.put(if body[inst].op.is_debug() { "\n    " } else { "\n  " });
            self.inst(inst, true);
        }
        self.put("\n");
    }
}
