//! Edits of control flow, which keep the phis in step with the edges.

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::{describe_local, refuse};
use super::substitute::Substitution;
use super::users::block_addresses;
use super::{EditError, Editor};
use crate::analysis::Cfg;
use crate::instruction::{CastOp, Op};
use crate::metadata::MdKind;
use crate::{Block, Body, Constant, Inst, Instruction, Type, Use, Value};

/// The operands of phis that name `source` as where a value comes from.
fn phi_entries(body: &Body, source: Block) -> Vec<Use> {
    let mut uses = body.uses(source);
    uses.retain(|it| matches!(body[it.user].op, Op::Phi) && it.operand % 2 == 1);
    uses
}

/// Rewrites a phi with each entry as many times as `copies` says, given its block.
fn repeat_entries(body: &mut Body, phi: Inst, mut copies: impl FnMut(Block) -> usize) {
    let entries = body[phi].incoming().flat_map(|it| std::iter::repeat_n(it, copies(it.1)));
    let operands = entries.flat_map(|(value, block)| [value, block.into()]).collect();
    body[phi].operands = operands;
}

/// Gives each phi that has entries for `source` as many as `edges` says, given the phi's block.
fn recount_entries(body: &mut Body, source: Block, edges: impl Fn(Block) -> Option<usize>) {
    for entries in phi_entries(body, source).chunk_by(|a, b| a.user == b.user) {
        let phi = entries[0].user;
        if let Some(mut wanted) = body.block_of(phi).and_then(&edges)
            && wanted != entries.len()
        {
            repeat_entries(
                body,
                phi,
                |it| if it == source { std::mem::take(&mut wanted) } else { 1 },
            );
        }
    }
}

impl Editor<'_> {
    /// Adds an empty block at the end.
    pub fn add_block(&mut self, name: impl AsRef<[u8]>) -> Block {
        let block = self.body_mut().add_block();
        self.body_mut().set_name(block, name);
        block
    }

    fn add_block_after(&mut self, block: Block, name: &[u8]) -> Block {
        let (next, new) = (self.body().next_block(block), self.add_block(name));
        self.body_mut().place_block(new, next);
        new
    }

    /// Ends `from` with a branch to `to`, at the debug location of `model`.
    fn branch(&mut self, from: Block, to: Block, model: Inst) {
        let body = self.body_mut();
        let branch = body.push(from, Instruction::new(Op::Br, Type::Void, &[to.into()]));
        body.attach(branch, MdKind::DBG, body.location(model));
    }

    /// Moves `at` and all that follows it to a new block, to which the old one then branches.
    pub fn split_block(&mut self, at: Inst, name: impl AsRef<[u8]>) -> Result<Block, EditError> {
        let (head, op) = (self.block_of(at)?, &self.body()[at].op);
        if matches!(op, Op::Phi) || op.is_exception_pad() {
            let at = describe_local(self.body(), at);
            refuse!("cannot split a block at {at}: `{}` must stay at its start", op.name());
        }
        let tail = self.add_block_after(head, name.as_ref());
        let body = self.body_mut();
        let mut next = Some(at);
        while let Some(inst) = next {
            next = body.next(inst);
            body.append(tail, inst);
        }
        for Use { user, operand } in phi_entries(body, head) {
            body.set_operand(user, operand as usize, tail);
        }
        self.branch(head, tail, at);
        Ok(tail)
    }

    /// Makes every edge from `from` to `to` pass through a new block.
    pub fn split_edge(
        &mut self,
        from: Block,
        to: Block,
        name: impl AsRef<[u8]>,
    ) -> Result<Block, EditError> {
        let body = self.body();
        body.check(from).and(body.check(to))?;
        let edge =
            || format!("from {} to {}", describe_local(body, from), describe_local(body, to));
        let leads_there = |&inst: &Inst| body[inst].successors().any(|it| it == to);
        let Some(terminator) = body.terminator(from).filter(leads_there) else {
            refuse!("there is no edge {}", edge());
        };
        let first = body.insts(to).map(|inst| &body[inst].op).find(|op| !matches!(op, Op::Phi));
        if matches!(body[terminator].op, Op::IndirectBr) || first.is_some_and(Op::is_exception_pad)
        {
            refuse!("cannot split the edge {}: an exception or `indirectbr` takes it", edge());
        }

        let middle = self.add_block_after(from, name.as_ref());
        let body = self.body_mut();
        for operand in 0..body[terminator].operands.len() {
            if body[terminator].operands[operand] == to.into() {
                body.set_operand(terminator, operand, middle);
            }
        }
        for Use { user, operand } in phi_entries(body, from) {
            if body.block_of(user) == Some(to) {
                body.set_operand(user, operand as usize, middle);
            }
        }
        recount_entries(body, middle, |_| Some(1));
        self.branch(middle, to, terminator);
        Ok(middle)
    }

    /// Ends a block with `data`, in place of any terminator that it has and at that one's debug
    /// location.
    ///
    /// Phis lose their entries for edges that are gone. Those in a block that was not a successor
    /// need [`add_incoming`](Self::add_incoming).
    pub fn set_terminator(&mut self, block: Block, data: Instruction) -> Result<Inst, EditError> {
        self.body().check(block)?;
        self.check(&data)?;
        if !data.op.is_terminator() {
            refuse!("`{}` cannot end a block", data.op.name());
        }
        let mut location = None;
        if let Some(old) = self.body().terminator(block) {
            if data.operands.contains(&old.into()) {
                refuse!("a terminator cannot use the one that it replaces");
            }
            location = self.body().location(old);
            self.erase(old)?;
        }
        let mut edges = FxHashMap::<Block, usize>::default();
        data.successors().for_each(|target| *edges.entry(target).or_default() += 1);
        let body = self.body_mut();
        recount_entries(body, block, |target| Some(edges.get(&target).copied().unwrap_or(0)));
        let inst = body.push(block, data);
        body.attach(inst, MdKind::DBG, location);
        Ok(inst)
    }

    /// Gives a phi its value for one more edge.
    pub fn add_incoming(
        &mut self,
        phi: Inst,
        value: impl Into<Value>,
        from: Block,
    ) -> Result<(), EditError> {
        let (entry, data) = ([value.into(), from.into()], self.body().get(phi)?);
        if !matches!(data.op, Op::Phi) {
            refuse!("{} is not a phi", describe_local(self.body(), phi));
        }
        self.check(&Instruction::new(Op::Phi, data.ty.clone(), &entry))?;
        self.body_mut().push_operands(phi, &entry);
        Ok(())
    }

    /// Erases blocks to which no other block branches, and whose values no other block uses. Phis
    /// lose their entries for them, and their addresses become a pointer that is not null.
    pub fn erase_blocks(
        &mut self,
        blocks: impl IntoIterator<Item = Block>,
    ) -> Result<(), EditError> {
        let mut doomed = FxHashSet::default();
        let blocks: Vec<Block> = blocks.into_iter().filter(|&it| doomed.insert(it)).collect();
        if blocks.is_empty() {
            return Ok(());
        }
        let body = self.body();
        blocks.iter().try_for_each(|&block| body.check(block))?;
        let is_doomed = |value: Value| value.as_block().is_some_and(|it| doomed.contains(&it));
        let leaves = |at: Use| {
            let Instruction { op, operands, .. } = &body[at.user];
            let source = operands.get(at.operand as usize | 1).filter(|_| matches!(op, Op::Phi));
            body.block_of(at.user).is_some_and(|it| doomed.contains(&it))
                || source.is_some_and(|&source| is_doomed(source))
        };
        let (mut records, mut phis) = (Vec::new(), FxHashSet::default());
        for &block in &blocks {
            for value in body.insts(block).map(Value::from).chain([block.into()]) {
                records.extend(self.debug_uses(value, leaves)?);
            }
            phis.extend(phi_entries(body, block).iter().map(|entry| entry.user));
        }

        records.into_iter().try_for_each(|record| self.poison(record))?;
        self.forget_addresses(&doomed);
        let body = self.body_mut();
        for phi in phis {
            repeat_entries(body, phi, |source| usize::from(!doomed.contains(&source)));
        }
        Ok(blocks.into_iter().try_for_each(|block| body.erase_block(block))?)
    }

    /// Replaces the address of each block with `inttoptr (i32 1)`, as LLVM does.
    fn forget_addresses(&mut self, blocks: &FxHashSet<Block>) {
        let module = &mut *self.module;
        let mut substitution = Substitution::default();
        for (address, ty, _) in block_addresses(module, self.func, |it| blocks.contains(&it)) {
            let one = module.constants.add(1i32);
            let cast = Instruction::new(Op::Cast(CastOp::IntToPtr), ty, &[one]);
            substitution.0.insert(address, module.constants.add(Constant::expr(cast)));
        }
        if !substitution.0.is_empty() {
            module.substitute(substitution);
        }
    }

    /// Erases the blocks that the entry does not reach, and says how many there were.
    pub fn remove_unreachable_blocks(&mut self) -> Result<usize, EditError> {
        let cfg = Cfg::new(self.body());
        let dead: Vec<Block> = self.body().blocks().filter(|&it| !cfg.is_reachable(it)).collect();
        self.erase_blocks(dead.iter().copied()).map(|()| dead.len())
    }
}
