//! Placing the phis of variables, after Braun and others, "Simple and Efficient Construction of
//! Static Single Assignment Form" (2013).
//!
//! A read that its block cannot answer gets an empty phi. When the function is complete, so that no
//! block needs sealing, each phi asks its block's predecessors, which may take more phis. Those that
//! turn out to merge only one value are then replaced by it. Nothing here recurses.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::variables::{Var, VarData};
use crate::entity::Arena;
use crate::instruction::Op;
use crate::{Block, Body, Inst, Instruction, Type, Value};

/// What is known of the variables while the function is being built.
#[derive(Default)]
pub(super) struct Reads {
    /// The value of a variable at the end of a block, by their indices.
    latest: FxHashMap<(u32, u32), Value>,
    phis: Vec<(Inst, Var, Block)>,
}

impl Reads {
    pub fn set(&mut self, variable: Var, block: Block, value: Value) {
        self.latest.insert((variable.0.index, block.0.index), value);
    }

    fn known(&self, variable: Var, block: Block) -> Option<Value> {
        self.latest.get(&(variable.0.index, block.0.index)).copied()
    }

    pub fn get(&mut self, body: &mut Body, variable: Var, ty: Type, block: Block) -> Value {
        self.known(variable, block).unwrap_or_else(|| {
            let phi = body.create(Instruction::new(Op::Phi, ty, &[]));
            let first = body.insts(block).next();
            match first {
                Some(first) => body.insert_before(first, phi),
                None => body.append(block, phi),
            }
            self.phis.push((phi, variable, block));
            self.set(variable, block, phi.into());
            phi.into()
        })
    }
}

/// A phi that may yet prove needless.
#[derive(Default)]
struct Candidate {
    /// Its incoming values, less some that are known to repeat others.
    sources: SmallVec<[Value; 2]>,
    /// The value that has replaced it.
    replacement: Option<Value>,
    /// The phis that may become needless if it does.
    watchers: SmallVec<[u32; 2]>,
}

pub(super) struct Ssa<'a> {
    body: &'a mut Body,
    reads: Reads,
    variables: &'a Arena<Var, VarData>,
    zeros: &'a [Value],
    /// The predecessors of each block, once for each edge.
    predecessors: Vec<SmallVec<[Block; 2]>>,
    /// One for each of `reads.phis`.
    candidates: Vec<Candidate>,
    /// The candidate that each instruction is, if any.
    candidate_of: Vec<Option<u32>>,
}

impl<'a> Ssa<'a> {
    pub fn complete(
        body: &'a mut Body,
        mut reads: Reads,
        variables: &'a Arena<Var, VarData>,
        zeros: &'a [Value],
    ) {
        reads.phis.retain(|&(phi, ..)| body.check(phi).is_ok());
        if reads.phis.is_empty() {
            return;
        }
        let mut predecessors = vec![SmallVec::new(); body.block_capacity()];
        for block in body.blocks() {
            for successor in body.successors(block).filter(|&it| body.check(it).is_ok()) {
                predecessors[successor.index()].push(block);
            }
        }
        let (candidates, candidate_of) = Default::default();
        let mut ssa =
            Self { body, reads, variables, zeros, predecessors, candidates, candidate_of };
        ssa.fill_phis();
        ssa.find_needless_phis();
        ssa.rewrite();
    }

    fn fill_phis(&mut self) {
        while let Some(&(phi, variable, block)) = self.reads.phis.get(self.candidates.len()) {
            let mut sources = SmallVec::new();
            for edge in 0..self.predecessors[block.index()].len() {
                let from = self.predecessors[block.index()][edge];
                let value = self.value_at_end(variable, from);
                self.body.push_operands(phi, &[value, from.into()]);
                sources.push(value);
            }
            self.candidates.push(Candidate { sources, ..Candidate::default() });
        }
        self.candidate_of = vec![None; self.body.inst_capacity()];
        for (candidate, (phi, ..)) in (0..).zip(&self.reads.phis) {
            self.candidate_of[phi.index()] = Some(candidate);
        }
    }

    /// Walks back through blocks that have one predecessor, which need no phi.
    fn value_at_end(&mut self, variable: Var, mut block: Block) -> Value {
        let zero = self.zeros[variable.0.index as usize];
        let mut passed = SmallVec::<[Block; 8]>::new();
        let value = loop {
            if let Some(value) = self.reads.known(variable, block) {
                break value;
            }
            match self.predecessors[block.index()][..] {
                [] => break zero,
                [only] => {
                    // This ends the walk around a loop that nothing enters.
                    self.reads.set(variable, block, zero);
                    passed.push(block);
                    block = only;
                }
                _ => {
                    let ty = self.variables[variable].ty.clone();
                    break self.reads.get(self.body, variable, ty, block);
                }
            }
        };
        passed.into_iter().for_each(|block| self.reads.set(variable, block, value));
        value
    }

    fn candidate(&self, value: Value) -> Option<usize> {
        Some((*self.candidate_of.get(value.as_inst()?.index())?)? as usize)
    }

    /// The value that stands for `value` after the replacements so far.
    fn resolve(&mut self, value: Value) -> Value {
        let mut end = value;
        while let Some(next) = self.candidate(end).and_then(|it| self.candidates[it].replacement) {
            end = next;
        }
        let mut step = value;
        while let Some(candidate) = self.candidate(step).filter(|_| step != end) {
            step = self.candidates[candidate].replacement.replace(end).unwrap_or(end);
        }
        end
    }

    fn find_needless_phis(&mut self) {
        let mut queue: VecDeque<u32> = (0..self.candidates.len() as u32).rev().collect();
        while let Some(index) = queue.pop_front() {
            if self.candidates[index as usize].replacement.is_some() {
                continue;
            }
            let (phi, variable, _) = self.reads.phis[index as usize];
            let mut sources = std::mem::take(&mut self.candidates[index as usize].sources);
            // Two different sources, other than itself, prove that a phi is needed so far.
            let mut proof = SmallVec::<[Value; 2]>::new();
            while proof.len() < 2
                && let Some(source) = sources.pop()
            {
                let source = self.resolve(source);
                if source != phi.into() && !proof.contains(&source) {
                    proof.push(source);
                }
            }
            if proof.len() == 2 {
                for &source in &proof {
                    if let Some(watched) = self.candidate(source) {
                        self.candidates[watched].watchers.push(index);
                    }
                }
                sources.extend(proof);
                self.candidates[index as usize].sources = sources;
            } else {
                let candidate = &mut self.candidates[index as usize];
                candidate.replacement = proof.pop().or(Some(self.zeros[variable.0.index as usize]));
                queue.extend(std::mem::take(&mut candidate.watchers));
            }
        }
    }

    fn rewrite(mut self) {
        for inst in Vec::from_iter(self.body.all_insts()) {
            for position in 0..self.body[inst].operands.len() {
                let old = self.body[inst].operands[position];
                let new = self.resolve(old);
                if new != old {
                    self.body.set_operand(inst, position, new);
                }
            }
        }
        for (&(phi, variable, _), candidate) in self.reads.phis.iter().zip(&self.candidates) {
            let name = &self.variables[variable].name;
            if candidate.replacement.is_some() {
                _ = self.body.erase(phi);
            } else if !name.is_empty() {
                self.body.set_name(phi, name);
            }
        }
    }
}
