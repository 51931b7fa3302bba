//! Whether operands are in reach of their uses, and phis agree with the edges.

use super::Check;
use super::body::BodyChecker;
use crate::instruction::Op;
use crate::{Block, Inst, Instruction, Place, Type, Value, ValueKind};

impl<'a> BodyChecker<'a, '_> {
    /// Checks each operand of a well-formed instruction, but for a constant callee, which is
    /// checked with its call.
    #[inline]
    pub fn operands(&mut self, block: Block, inst: Inst, data: &'a Instruction) {
        let is_call = matches!(data.op, Op::Call(_) | Op::Invoke(_) | Op::CallBr(_));
        for (position, &operand) in data.operands.iter().enumerate() {
            let check = match operand.kind() {
                ValueKind::Inst(def) => {
                    let passed = self.checker.scratch.passed[def.index()];
                    let is_near = passed == Some(block)
                        || (passed == self.entry && !matches!(self.body[def].op, Op::Invoke(_)));
                    if !is_near || matches!(data.op, Op::Phi) {
                        self.far_use(block, inst, position, def);
                    }
                    continue;
                }
                ValueKind::Arg(_) => continue,
                ValueKind::Block(target) => self.block_operand(data, target),
                ValueKind::Metadata(_) => continue,
                _ if is_call && position == 0 => continue,
                ValueKind::Const(_) | ValueKind::Global(_) => {
                    match self.checker.live_constant(operand) {
                        Err(_) if is_exempt(data, position, operand) => continue,
                        check => check,
                    }
                }
            };
            self.note(inst, check);
        }
    }

    #[inline]
    fn block_operand(&self, data: &Instruction, target: Block) -> Check {
        ensure!(
            self.body.is_placed(target),
            "block {} has no place in the function",
            self.spell(target)
        );
        let fits = Some(target) != self.entry || !data.op.is_terminator();
        ensure!(fits, "nothing can branch to the entry block, {}", self.spell(target));
        ensure!(!data.op.is_debug(), "a debug record cannot describe a block");
        Ok(())
    }

    /// Checks a use of `def` that the order of one block does not settle.
    fn far_use(&mut self, block: Block, inst: Inst, position: usize, def: Inst) {
        let data = &self.body[inst];
        let Some(home) = self.body.block_of(def).filter(|&it| self.body.is_placed(it)) else {
            let message = format!("{} is used, but has no place in the function", self.spell(def));
            return self.note(inst, Err(message.into()));
        };
        if is_wrapped(data, position) {
            return;
        }
        // A phi uses its value at the end of the block that the value comes from.
        let source =
            matches!(data.op, Op::Phi).then(|| data.operands[position + 1].as_block()).flatten();
        let at = source.unwrap_or(block);
        let normal =
            self.body[def].as_call().filter(|_| matches!(self.body[def].op, Op::Invoke(_)));
        let reaches = match normal.and_then(|call| call.dests[0].as_block()) {
            Some(normal) if source == Some(home) && normal == block => true,
            Some(normal) => {
                self.dominators().dominates(normal, at) && self.is_sole_entry(def, home, normal)
            }
            None if home == at => source.is_some(),
            None => self.dominators().dominates(home, at),
        };
        if reaches || !self.cfg().is_reachable(at) {
            return;
        }
        let name = self.spell(def);
        let message = match source {
            Some(source) => {
                format!("{name} is not defined on every path to the end of {}", self.spell(source))
            }
            None if def == inst => format!("{name} is used in its own definition"),
            None if home == block => format!("{name} is used before it is defined"),
            None => format!("{name} is not defined on every path to this use"),
        };
        let message = format!("{message}: a definition must dominate its uses");
        let label = format!("{name} is defined here, in block {}", self.spell(home));
        self.checker.error(self.at(inst), message).relate(Place::Inst(self.func, def), label);
    }

    /// Whether `normal` is entered only by the return of `invoke`, or from inside itself.
    fn is_sole_entry(&mut self, invoke: Inst, home: Block, normal: Block) -> bool {
        if let Some(&known) = self.sole_entries.get(&invoke) {
            return known;
        }
        let answer = self.dominators().edge_dominates(self.cfg(), (home, normal), normal);
        self.sole_entries.insert(invoke, answer);
        answer
    }

    /// Checks that a phi has an entry for each edge into its block, and no others.
    pub fn phi_entries(&mut self, block: Block, phi: &Instruction) -> Check {
        let mut edges = std::mem::take(&mut self.checker.scratch.edges);
        if edges.len() < self.body.block_capacity() {
            edges.resize(self.body.block_capacity(), (0, None));
        }
        let sources = self.cfg().predecessors(block);
        sources.iter().for_each(|source| edges[source.index()].0 += 1);
        let mut check = phi.incoming().try_for_each(|(value, source)| {
            let (left, known) = &mut edges[source.index()];
            let name = || self.spell(source);
            ensure!(
                *left > 0 || known.is_some(),
                "this `phi` has an entry for {}, which does not branch here",
                name()
            );
            ensure!(
                *left > 0,
                "this `phi` has more entries for {} than there are edges from it",
                name()
            );
            ensure!(
                *known.get_or_insert(value) == value,
                "this `phi` has different values for {}",
                name()
            );
            *left -= 1;
            Ok(())
        });
        for source in sources {
            if std::mem::take(&mut edges[source.index()]).0 > 0 && check.is_ok() {
                check = Err(format!(
                    "this `phi` lacks an entry for the edge from {}",
                    self.spell(*source)
                )
                .into());
            }
        }
        self.checker.scratch.edges = edges;
        check
    }
}

/// Whether an operand is only described by its instruction, as if wrapped in metadata.
fn is_wrapped(data: &Instruction, position: usize) -> bool {
    let param = || data.as_call()?.site.signature.params.get(position.checked_sub(1)?);
    data.op.is_debug() || param() == Some(&Type::Metadata)
}

/// Whether an operand may be what is otherwise only called.
#[cold]
fn is_exempt(data: &Instruction, position: usize, operand: Value) -> bool {
    let call = data.as_call();
    let is_attached = |(tag, operands): (&bstr::BString, &[Value])| {
        tag == "clang.arc.attachedcall" && operands.contains(&operand)
    };
    operand.as_global().is_some()
        && (is_wrapped(data, position) || call.is_some_and(|it| it.bundles().any(is_attached)))
}
