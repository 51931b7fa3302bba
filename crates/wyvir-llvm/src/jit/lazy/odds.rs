//! How likely a function is to make each of its calls, judged by its control flow alone.

use rustc_hash::FxHashMap;
use wyvir_ir::analysis::{Cfg, PostDominators};
use wyvir_ir::{Body, Global};

/// The globals that `body` calls or names, each with the odds, from 0 to 1, that it gets that far.
pub(super) fn of_uses(body: &Body) -> FxHashMap<Global, f32> {
    let cfg = Cfg::new(body);
    let post_dominators = PostDominators::new(&cfg);
    let mut blocks = vec![0.0_f32; body.block_capacity()];
    let mut uses = FxHashMap::default();
    for (position, &block) in cfg.reverse_post_order().iter().enumerate() {
        let odds = if position == 0 { 1.0 } else { blocks[block.index()] };
        let ways = cfg.successors(block);
        // More than an even share: a function is usually called several times, and takes several ways.
        let each = odds / (ways.len() as f32).sqrt();
        let meeting = post_dominators.immediate(block).map(|meeting| (meeting, odds));
        for (next, odds) in ways.iter().map(|&way| (way, each)).chain(meeting) {
            blocks[next.index()] = blocks[next.index()].max(odds);
        }
        let operands = body.insts(block).flat_map(|inst| body[inst].operands.iter());
        for global in operands.filter_map(|operand| operand.as_global()) {
            let best: &mut f32 = uses.entry(global).or_default();
            *best = best.max(odds);
        }
    }
    uses
}
