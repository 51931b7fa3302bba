//! Structured control flow: conditionals and loops that make their own blocks.

use std::panic::Location;

use super::{Builder, Operand, Position};
use crate::instruction::IntPredicate;
use crate::metadata::MdKind;
use crate::{Block, Md, Value};

/// A loop that has begun and not yet ended, for leaving or continuing it from an inner one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop(Block);

#[derive(Default)]
pub(super) struct Nesting {
    /// The constructs that have not ended, outermost first, each with the call that began it.
    open: Vec<(Construct, &'static Location<'static>)>,
    /// The blocks where paths were to meet. If all the paths returned, nothing leads there.
    joins: Vec<Block>,
}

enum Construct {
    /// `next` is the block after the current arm.
    If {
        next: Block,
        in_else: bool,
    },
    Loop(OpenLoop),
}

#[derive(Clone, Copy)]
struct OpenLoop {
    head: Block,
    exit: Block,
    /// Where `continue` goes, once there has been one.
    step: Option<Block>,
    in_step: bool,
    metadata: Option<Md>,
}

/// Structured control flow.
///
/// Each construct comes as a method that takes closures, and as `begin_` and `end_` methods for code
/// that cannot lend its state to a closure. A body may end in its own terminator, such as `ret` or
/// [`break_`](Self::break_). Use [variables](Self::variable) to carry values out.
impl Builder<'_> {
    /// Builds code that runs only if `condition` holds. It returns what `then` does.
    #[track_caller]
    pub fn if_then<T>(
        &mut self,
        condition: impl Into<Operand>,
        then: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.begin_if(condition);
        let built = then(self);
        self.end_if();
        built
    }

    /// Builds code for when `condition` holds and code for when it does not.
    #[track_caller]
    pub fn if_else<T, U>(
        &mut self,
        condition: impl Into<Operand>,
        then: impl FnOnce(&mut Self) -> T,
        otherwise: impl FnOnce(&mut Self) -> U,
    ) -> (T, U) {
        self.begin_if(condition);
        let first = then(self);
        self.begin_else();
        let second = otherwise(self);
        self.end_if();
        (first, second)
    }

    /// Builds a loop that runs `body` for as long as `condition` gives true.
    #[track_caller]
    pub fn while_loop<T>(
        &mut self,
        condition: impl FnOnce(&mut Self) -> Value,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.begin_loop();
        let condition = condition(self);
        self.break_unless(condition);
        let built = body(self);
        self.end_loop();
        built
    }

    /// Builds a loop that runs `body` for each signed integer from `start` up to but not including
    /// `end`.
    #[track_caller]
    pub fn for_range<T>(
        &mut self,
        start: impl Into<Operand>,
        end: impl Into<Operand>,
        body: impl FnOnce(&mut Self, Value) -> T,
    ) -> T {
        let [start, end] = self.pair(start.into(), end.into());
        let counter = self.variable_with(start);
        self.begin_loop();
        let index = self.get(counter);
        let more = self.icmp(IntPredicate::Slt, index, end);
        self.break_unless(more);
        let built = body(self, index);
        self.begin_step();
        let next = self.nsw().add(index, 1);
        self.set(counter, next);
        self.end_loop();
        built
    }

    /// Begins code that runs only if `condition` holds.
    #[track_caller]
    pub fn begin_if(&mut self, condition: impl Into<Operand>) {
        let (then, next) = (self.body_mut().create_block(), self.body_mut().create_block());
        self.cond_br(condition, then, next);
        self.enter(then, "if.then");
        self.open(Construct::If { next, in_else: false });
    }

    /// Ends the first arm of the innermost `if`, and begins the code for when its condition fails.
    #[track_caller]
    pub fn begin_else(&mut self) {
        let Some(&(Construct::If { next, in_else: false }, _)) = self.state.nesting.open.last()
        else {
            self.misuse("`begin_else` needs an open `begin_if` that has no `else` yet");
            return;
        };
        let end = self.body_mut().create_block();
        self.fall_into(end);
        self.enter(next, "if.else");
        if let Some((construct, _)) = self.state.nesting.open.last_mut() {
            *construct = Construct::If { next: end, in_else: true };
        }
    }

    /// Ends the innermost `if`.
    #[track_caller]
    pub fn end_if(&mut self) {
        let Some(&(Construct::If { next, .. }, _)) = self.state.nesting.open.last() else {
            self.misuse("`end_if` needs an open `begin_if`");
            return;
        };
        self.state.nesting.open.pop();
        self.fall_into(next);
        self.enter(next, "if.end");
    }

    /// Begins a loop that repeats until it is left, as by [`break_unless`](Self::break_unless).
    #[track_caller]
    pub fn begin_loop(&mut self) -> Loop {
        let (head, exit) = (self.body_mut().create_block(), self.body_mut().create_block());
        self.br(head);
        self.enter(head, "loop");
        self.open(Construct::Loop(OpenLoop {
            head,
            exit,
            step: None,
            in_step: false,
            metadata: None,
        }));
        Loop(head)
    }

    /// Begins the last part of the innermost loop's body, where [`continue_`](Self::continue_) goes.
    #[track_caller]
    pub fn begin_step(&mut self) {
        match self.state.nesting.open.last_mut() {
            Some((Construct::Loop(open), _)) if !open.in_step => {
                open.in_step = true;
                let step = open.step;
                let fresh = |b: &mut Self| b.is_terminated().then(|| b.body_mut().create_block());
                if let Some(step) = step.or_else(|| fresh(self)) {
                    self.fall_into(step);
                    self.enter(step, "loop.step");
                }
            }
            _ => _ = self.misuse("`begin_step` needs an open `begin_loop` that has no step yet"),
        }
    }

    /// Ends the innermost loop.
    #[track_caller]
    pub fn end_loop(&mut self) {
        let Some(&(Construct::Loop(open), _)) = self.state.nesting.open.last() else {
            self.misuse("`end_loop` needs an open `begin_loop`");
            return;
        };
        if open.step.is_some() && !open.in_step {
            self.begin_step();
        }
        self.state.nesting.open.pop();
        if !self.is_terminated() {
            let back = self.br(open.head);
            if let Some(metadata) = open.metadata {
                self.attach(back, MdKind::LOOP, metadata);
            }
        }
        self.enter(open.exit, "loop.end");
    }

    /// The innermost open loop.
    pub fn current_loop(&self) -> Option<Loop> {
        self.state.nesting.open.iter().rev().find_map(|(construct, _)| match construct {
            Construct::Loop(open) => Some(Loop(open.head)),
            Construct::If { .. } => None,
        })
    }

    /// Gives the innermost loop its `!llvm.loop` node, from [`Module::loop_id`](crate::Module::loop_id).
    #[track_caller]
    pub fn set_loop_metadata(&mut self, id: Md) {
        if let Some(open) = self.open_loop(None) {
            open.metadata = Some(id);
        }
    }

    /// Leaves the innermost loop. This ends the block.
    #[track_caller]
    pub fn break_(&mut self) {
        self.break_from(None);
    }

    /// Goes on to the next round of the innermost loop. This ends the block.
    #[track_caller]
    pub fn continue_(&mut self) {
        self.continue_in(None);
    }

    /// Leaves an open loop, or with `None` the innermost. This ends the block.
    #[track_caller]
    pub fn break_from(&mut self, target: impl Into<Option<Loop>>) {
        if let Some(&mut OpenLoop { exit, .. }) = self.open_loop(target.into()) {
            self.br(exit);
        }
    }

    /// Goes on to the next round of an open loop, or with `None` the innermost. This ends the block.
    #[track_caller]
    pub fn continue_in(&mut self, target: impl Into<Option<Loop>>) {
        let target = target.into();
        let Some(&mut open) = self.open_loop(target) else { return };
        if open.in_step {
            self.br(open.head);
            return;
        }
        let step = open.step.unwrap_or_else(|| self.body_mut().create_block());
        self.br(step);
        if let Some(open) = self.open_loop(target) {
            open.step = Some(step);
        }
    }

    /// Leaves the innermost loop if `condition` holds.
    #[track_caller]
    pub fn break_if(&mut self, condition: impl Into<Operand>) {
        self.break_when(condition.into(), true);
    }

    /// Leaves the innermost loop unless `condition` holds.
    #[track_caller]
    pub fn break_unless(&mut self, condition: impl Into<Operand>) {
        self.break_when(condition.into(), false);
    }

    #[track_caller]
    fn break_when(&mut self, condition: Operand, truth: bool) {
        let Some(&mut OpenLoop { exit, .. }) = self.open_loop(None) else { return };
        let rest = self.body_mut().create_block();
        let (then, otherwise) = if truth { (exit, rest) } else { (rest, exit) };
        self.cond_br(condition, then, otherwise);
        self.enter(rest, "loop.body");
    }

    #[track_caller]
    fn open_loop(&mut self, target: Option<Loop>) -> Option<&mut OpenLoop> {
        let found = self.state.nesting.open.iter().rposition(|(construct, _)| {
            matches!(construct, Construct::Loop(open) if target.is_none_or(|it| it.0 == open.head))
        });
        let Some(depth) = found else {
            self.misuse(if target.is_some() { "that loop has ended" } else { "no loop is open" });
            return None;
        };
        if let Construct::Loop(open) = &mut self.state.nesting.open[depth].0 {
            Some(open)
        } else {
            None
        }
    }

    #[track_caller]
    fn open(&mut self, construct: Construct) {
        self.state.nesting.open.push((construct, Location::caller()));
    }

    #[track_caller]
    fn fall_into(&mut self, block: Block) {
        if !self.is_terminated() {
            self.br(block);
        }
    }

    /// Places a new block after the current one, and moves there.
    #[track_caller]
    fn enter(&mut self, block: Block, name: &str) {
        let next = match self.state.position {
            Position::End(current) => self.body().next_block(current),
            Position::Before(_) => {
                self.misuse("structured control flow can start only at the end of a block");
                None
            }
        };
        self.body_mut().place_block(block, next);
        self.body_mut().set_name(block, name);
        self.state.position = Position::End(block);
        self.state.nesting.joins.push(block);
    }

    /// Reports a construct that has not ended, and ends the blocks that nothing reaches.
    pub(super) fn close_nesting(&mut self) {
        let Nesting { open, mut joins } = std::mem::take(&mut self.state.nesting);
        if let Some((construct, location)) = open.last() {
            let kind = if let Construct::If { .. } = construct { "if" } else { "loop" };
            self.note_misuse_at(location, format!("this `begin_{kind}` has no `end_{kind}`"));
        }
        let body = self.body_mut();
        joins.retain(|&block| body.is_placed(block) && body.terminator(block).is_none());
        if joins.is_empty() {
            return;
        }
        let mut reached = vec![false; body.block_capacity()];
        let mut pending = Vec::from_iter(body.entry());
        while let Some(block) = pending.pop() {
            if body.is_placed(block) && !std::mem::replace(&mut reached[block.index()], true) {
                pending.extend(body.successors(block));
            }
        }
        for block in joins.into_iter().filter(|block| !reached[block.index()]) {
            let end = crate::Instruction::new(
                crate::instruction::Op::Unreachable,
                crate::Type::Void,
                &[],
            );
            body.push(block, end);
        }
    }
}
