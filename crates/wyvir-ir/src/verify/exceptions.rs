//! Exception handling: landing pads, and the nested pads of Windows and WebAssembly.

use rustc_hash::FxHashMap;

use super::Check;
use super::body::BodyChecker;
use super::graph::cycles;
use crate::attr::AttrKind;
use crate::constant::ConstKind;
use crate::instruction::{Flags, Op};
use crate::{Block, Constant, Inst, Instruction, Value};

/// Where exceptions that leave each pad go: to another pad, or with `None` to the caller.
type Exits = FxHashMap<Inst, Option<Inst>>;

/// The pad that an instruction unwinds to, with `None` inside for the caller.
fn unwind_dest(data: &Instruction) -> Option<Option<Block>> {
    let last = || data.operands.last().and_then(|operand| operand.as_block());
    match data.op {
        Op::Invoke(_) | Op::CleanupRet | Op::CatchSwitch { has_unwind: true } => Some(last()),
        Op::CatchSwitch { has_unwind: false } => Some(None),
        _ => None,
    }
}

impl<'a> BodyChecker<'a, '_> {
    /// Checks the exception handling of a function whose instructions are all well formed.
    pub fn exceptions(&mut self) {
        let (body, insts) = (self.body, std::mem::take(&mut self.unwinding));
        let pads = || insts.iter().copied().filter(|&inst| body[inst].op.is_exception_pad());
        let pad_of: FxHashMap<Block, Inst> =
            pads().filter_map(|pad| Some((body.block_of(pad)?, pad))).collect();
        let (mut thrown, faults) = (None, self.checker.findings.len());
        for &inst in &insts {
            let data = &body[inst];
            let mut check = self.handling(data, &pad_of);
            if data.op.is_exception_pad() {
                check = check.and_then(|()| self.arrivals(inst));
            }
            if matches!(data.op, Op::CatchPad | Op::CleanupPad) {
                self.pad_uses(inst);
            }
            if matches!(data.op, Op::LandingPad | Op::Resume) && check.is_ok() {
                let ty =
                    if data.op == Op::Resume { self.type_of(data.operands[0]) } else { &data.ty };
                let first = *thrown.get_or_insert(ty);
                if first != ty {
                    check = Err(format!(
                        "exceptions in this function have the type `{first}`, not `{ty}`"
                    )
                    .into());
                }
            }
            self.note(inst, check);
        }
        for pad in cycles(pads(), |pad| self.parent(pad)) {
            self.note(pad, Err("this pad is nested within itself".into()));
        }
        if self.checker.findings.len() > faults {
            return;
        }
        let mut exits = Exits::default();
        for &inst in &insts {
            let Some(dest) = unwind_dest(&body[inst]) else { continue };
            let check =
                self.unwind_edge(inst, dest.and_then(|it| pad_of.get(&it).copied()), &mut exits);
            self.note(inst, check);
        }
        let sibling = |pad| {
            exits.get(&pad).copied().flatten().filter(|&to| self.parent(to) == self.parent(pad))
        };
        for pad in cycles(pads(), sibling) {
            self.note(pad, Err("this pad and its siblings handle one another's exceptions".into()));
        }
    }

    /// The pad that `pad` is within.
    fn parent(&self, pad: Inst) -> Option<Inst> {
        let data = Some(&self.body[pad]).filter(|data| data.op != Op::LandingPad)?;
        let parent = data.operands.first()?.as_inst()?;
        self.body.get(parent).is_ok_and(|it| it.op.is_exception_pad()).then_some(parent)
    }

    /// Checks which kinds of pad an instruction names.
    fn handling(&self, data: &Instruction, pad_of: &FxHashMap<Block, Inst>) -> Check {
        let name = data.op.name();
        let needs_personality = data.op.is_exception_pad() || data.op == Op::Resume;
        ensure!(
            !needs_personality || self.function.personality.is_some(),
            "a function with a `{name}` needs a `personality`"
        );
        let pad_at = |block: Block| pad_of.get(&block).map(|&pad| &self.body[pad].op);
        if let Some(Some(dest)) = unwind_dest(data) {
            let fits = pad_at(dest)
                .is_some_and(|pad| *pad != Op::LandingPad || matches!(data.op, Op::Invoke(_)));
            ensure!(
                fits,
                "`{name}` cannot unwind to {}, which does not start with a fitting pad",
                self.spell(dest)
            );
        }
        let first = data.operands.first().copied();
        let pad = first.and_then(|first| self.definition(first)).map(|it| &it.op);
        let is_none =
            first.and_then(|first| self.module.constants.of(first)).is_some_and(Constant::is_zero);
        match data.op {
            Op::LandingPad => {
                let is_useful = !data.operands.is_empty() || data.flags.contains(Flags::CLEANUP);
                ensure!(is_useful, "a `landingpad` needs a clause or `cleanup`");
                let mut clauses =
                    data.operands.iter().filter_map(|&it| self.module.constants.of(it));
                let fits = clauses.all(|it| {
                    it.ty.is_ptr() || matches!(it.kind, ConstKind::Zero | ConstKind::Aggregate(_))
                });
                ensure!(fits, "a `filter` must be an array of constants");
            }
            Op::CatchPad => ensure!(
                matches!(pad, Some(Op::CatchSwitch { .. })),
                "a `catchpad` must be within a `catchswitch`"
            ),
            Op::CatchRet => {
                ensure!(pad == Some(&Op::CatchPad), "`catchret` must leave a `catchpad`")
            }
            Op::CleanupRet => {
                ensure!(pad == Some(&Op::CleanupPad), "`cleanupret` must leave a `cleanuppad`")
            }
            Op::CleanupPad | Op::CatchSwitch { .. } => {
                let fits = is_none || matches!(pad, Some(Op::CatchPad | Op::CleanupPad));
                ensure!(fits, "a `{name}` must be within `none`, a `catchpad` or a `cleanuppad`");
            }
            _ => {}
        }
        if let Op::CatchSwitch { has_unwind } = data.op {
            let handlers =
                data.successors().take(data.operands.len() - 1 - usize::from(has_unwind));
            for handler in handlers {
                ensure!(
                    pad_at(handler) == Some(&Op::CatchPad),
                    "the handler {} must start with a `catchpad`",
                    self.spell(handler)
                );
            }
        }
        Ok(())
    }

    fn pad_uses(&mut self, pad: Inst) {
        for user in self.users(pad.into()) {
            let data = &self.body[user];
            let is_nested = matches!(data.op, Op::CleanupPad | Op::CatchSwitch { .. });
            if !is_nested
                && !matches!(data.op, Op::Call(_) | Op::Invoke(_) | Op::CatchRet | Op::CleanupRet)
            {
                let message =
                    format!("`{}` cannot use the pad {}", data.op.name(), self.spell(pad));
                self.checker.error(self.at(user), message);
            }
        }
    }

    /// Checks that only exceptions lead to a pad.
    fn arrivals(&self, pad: Inst) -> Check {
        let (body, op) = (self.body, &self.body[pad].op);
        let Some(block) = body.block_of(pad) else { return Ok(()) };
        ensure!(body.entry() != Some(block), "a `{}` cannot be in the entry block", op.name());
        for &source in self.cfg().predecessors(block) {
            let Some(edge) = body.terminator(source) else { continue };
            let unwinds_here = unwind_dest(&body[edge]) == Some(Some(block));
            if *op == Op::CatchPad {
                let fits = self.parent(pad) == Some(edge) && !unwinds_here;
                ensure!(
                    fits,
                    "only its `catchswitch` can lead to a `catchpad`, but {} does",
                    self.spell(source)
                );
            } else {
                let returns_here =
                    body[edge].as_call().is_some_and(|it| it.dests[0] == block.into());
                ensure!(
                    unwinds_here && !returns_here,
                    "only unwinding can lead to a `{}`, but {} branches here",
                    op.name(),
                    self.spell(source)
                );
            }
        }
        Ok(())
    }

    /// Checks that an exception which `inst` sends `to` a pad or the caller leaves whole pads,
    /// enters one, and goes where all others from those pads go.
    fn unwind_edge(&self, inst: Inst, to: Option<Inst>, exits: &mut Exits) -> Check {
        let (body, data) = (self.body, &self.body[inst]);
        if to.is_some_and(|to| body[to].op == Op::LandingPad) {
            return Ok(());
        }
        let outer = to.and_then(|to| self.parent(to));
        let mut from = match data.as_call() {
            // These intrinsics only mark a region, so they need no bundle inside a pad.
            Some(call) if call.site.bundles.is_empty() && self.is_region_marker(call.callee) => {
                return Ok(());
            }
            Some(call) => {
                call.bundles().find(|it| it.0 == "funclet").and_then(|it| it.1.first()?.as_inst())
            }
            None if data.op == Op::CleanupRet => data.operands[0].as_inst(),
            None if to.is_some() => Some(inst),
            // There is no other way to say that a `catchswitch` never unwinds.
            None => return Ok(()),
        };
        ensure!(
            data.op != Op::CleanupRet || from != outer,
            "`cleanupret` must unwind out of its `cleanuppad`"
        );
        while from != outer {
            let Some(pad) = from else { fail!("an exception cannot enter two pads at once") };
            ensure!(from != to, "a pad cannot handle the exceptions that are raised within it");
            if let Some(dest) = unwind_dest(&body[pad]).filter(|_| pad != inst) {
                ensure!(
                    dest == to.and_then(|to| body.block_of(to)),
                    "exceptions must leave a `catchpad` for where its `catchswitch` unwinds"
                );
                break;
            }
            if let Some(known) = exits.insert(pad, to) {
                ensure!(
                    known == to,
                    "all exceptions that leave {} must go to one place",
                    self.spell(pad)
                );
                break;
            }
            from = self.parent(pad);
        }
        Ok(())
    }

    fn is_region_marker(&self, callee: Value) -> bool {
        callee.as_global().is_some_and(|global| {
            self.checker.survey.globals[global.index()].is_reserved
                && self.module[global]
                    .as_function()
                    .is_some_and(|it| it.attrs.function.has(AttrKind::NoUnwind))
        })
    }
}
