//! The record of each instruction.

use super::error::{Result, WriteError};
use super::function::FunctionEmitter;
use crate::bitcode::codes::{call, function as code};
use crate::bitcode::encoding::{pack_align, pack_alloca_align, pack_flags, pack_signed};
use crate::instruction::{Access, Call, Flags, Op, Ordering, TailKind};
use crate::{Instruction, Type, Value};

#[cold]
fn malformed(inst: &Instruction) -> WriteError {
    let (name, count) = (inst.op.name(), inst.operands.len());
    WriteError::new(format_args!("a `{name}` cannot have {count} operands"))
}

impl<'a> FunctionEmitter<'_, 'a> {
    #[inline]
    fn push(&mut self, word: impl Into<u64>) {
        self.emitter.record.push(word.into());
    }

    #[inline]
    fn push_type(&mut self, ty: &Type) -> Result {
        self.emitter.tables.ty(ty).map(|id| self.push(id))
    }

    #[inline]
    fn type_of(&self, value: Value) -> Result<&'a Type> {
        Ok(self.emitter.module.type_of(self.body, value)?)
    }

    /// Appends a value whose type the reader knows, by how far back it is.
    #[inline]
    fn push_value(&mut self, value: Value) -> Result {
        self.id(value).map(|id| self.push(self.next_value.wrapping_sub(id)))
    }

    /// Appends a value, and its type if the reader has not met it yet.
    #[inline]
    fn push_typed(&mut self, value: Value) -> Result {
        let id = self.id(value)?;
        self.push(self.next_value.wrapping_sub(id));
        if id < self.next_value { Ok(()) } else { self.push_type(self.type_of(value)?) }
    }

    fn push_all_typed(&mut self, values: &[Value]) -> Result {
        values.iter().try_for_each(|&value| self.push_typed(value))
    }

    #[inline]
    fn push_blocks(&mut self, blocks: &[Value]) -> Result {
        blocks.iter().try_for_each(|&block| self.block(block).map(|id| self.push(id)))
    }

    fn push_metadata(&mut self, value: Value) -> Result {
        self.metadata(value).map(|id| self.push(self.next_value.wrapping_sub(id as u32)))
    }

    #[inline]
    fn push_flags_if_any(&mut self, inst: &Instruction) {
        match pack_flags(&inst.op, inst.flags) {
            0 => {}
            flags => self.push(flags),
        }
    }

    fn push_ordering(&mut self, access: &Access) -> Result {
        self.push(access.ordering.code());
        self.emitter.tables.sync_scope(access.scope).map(|id| self.push(id))
    }

    /// Ends a load or a store, and chooses between its plain and its atomic code.
    #[inline]
    fn push_access(&mut self, access: &Access, flags: Flags, codes: [u32; 2]) -> Result<u32> {
        self.push(pack_align(access.align));
        self.push(flags.contains(Flags::VOLATILE));
        if access.ordering == Ordering::NotAtomic {
            return Ok(codes[0]);
        }
        self.push_ordering(access).map(|()| codes[1])
    }

    /// Puts together the record of an instruction, and returns its code.
    pub(super) fn instruction(&mut self, inst: &'a Instruction) -> Result<u32> {
        Ok(match (&inst.op, &inst.operands[..]) {
            (Op::Load(access), &[address]) => {
                self.push_typed(address)?;
                self.push_type(&inst.ty)?;
                self.push_access(access, inst.flags, [code::LOAD, code::ATOMIC_LOAD])?
            }
            (Op::Store(access), &[value, address]) => {
                self.push_typed(address)?;
                self.push_typed(value)?;
                self.push_access(access, inst.flags, [code::STORE, code::ATOMIC_STORE])?
            }
            (Op::Gep(source), operands @ [_, ..]) => {
                self.push(pack_flags(&inst.op, inst.flags));
                self.push_type(source)?;
                self.push_all_typed(operands)?;
                code::GEP
            }
            (Op::Alloca(slot), &[count]) => {
                self.push_type(&slot.ty)?;
                self.push_type(self.type_of(count)?)?;
                self.push(self.id(count)?);
                self.push(pack_alloca_align(slot.align) | pack_flags(&inst.op, inst.flags));
                self.push(inst.ty.address_space().unwrap_or(0));
                code::ALLOCA
            }
            (Op::Binary(op), &[left, right]) => {
                self.push_operation(inst, left, right, op.code())?;
                code::BINARY
            }
            (Op::ICmp(predicate), &[left, right]) => {
                self.push_operation(inst, left, right, predicate.code())?;
                code::COMPARE
            }
            (Op::FCmp(predicate), &[left, right]) => {
                self.push_operation(inst, left, right, predicate.code())?;
                code::COMPARE
            }
            (Op::Cast(op), &[value]) => {
                self.push_typed(value)?;
                self.push_type(&inst.ty)?;
                self.push(op.code());
                self.push_flags_if_any(inst);
                code::CAST
            }
            (Op::FNeg, &[value]) => {
                self.push_typed(value)?;
                self.push(0u64);
                self.push_flags_if_any(inst);
                code::FNEG
            }
            (Op::Select, &[condition, then, otherwise]) => {
                self.push_typed(then)?;
                self.push_value(otherwise)?;
                self.push_typed(condition)?;
                self.push_flags_if_any(inst);
                code::SELECT
            }
            (Op::Phi, operands) if operands.len() % 2 == 0 => {
                self.push_type(&inst.ty)?;
                for &[value, block] in operands.as_chunks().0 {
                    self.push(pack_signed(i64::from(self.next_value) - i64::from(self.id(value)?)));
                    self.push_blocks(&[block])?;
                }
                self.push_flags_if_any(inst);
                code::PHI
            }
            (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_), _) => {
                self.call(inst, inst.as_call().ok_or_else(|| malformed(inst))?)?
            }
            _ if inst.op.is_terminator() => self.terminator(inst)?,
            _ => self.rare_instruction(inst)?,
        })
    }

    #[inline]
    fn push_operation(&mut self, inst: &Instruction, left: Value, right: Value, op: u64) -> Result {
        self.push_typed(left)?;
        self.push_value(right)?;
        self.push(op);
        self.push_flags_if_any(inst);
        Ok(())
    }

    fn terminator(&mut self, inst: &Instruction) -> Result<u32> {
        Ok(match (&inst.op, &inst.operands[..]) {
            (Op::Ret, value @ ([] | [_])) => self.push_all_typed(value).map(|()| code::RET)?,
            (Op::Br, dest @ [_]) => self.push_blocks(dest).map(|()| code::BR)?,
            (Op::Br, &[condition, then, otherwise]) => {
                self.push_blocks(&[then, otherwise])?;
                self.push_value(condition)?;
                code::BR
            }
            (Op::Switch, &[value, default, ref cases @ ..]) if cases.len() % 2 == 0 => {
                self.push_type(self.type_of(value)?)?;
                self.push_value(value)?;
                self.push_blocks(&[default])?;
                for &[case, dest] in cases.as_chunks().0 {
                    self.push(self.id(case)?);
                    self.push_blocks(&[dest])?;
                }
                code::SWITCH
            }
            (Op::IndirectBr, &[address, ref dests @ ..]) => {
                self.push_type(self.type_of(address)?)?;
                self.push_value(address)?;
                self.push_blocks(dests)?;
                code::INDIRECT_BR
            }
            (Op::Unreachable, []) => code::UNREACHABLE,
            (Op::Resume, &[exception]) => self.push_typed(exception).map(|()| code::RESUME)?,
            (Op::CatchRet, &[pad, dest]) => {
                self.push_value(pad)?;
                self.push_blocks(&[dest])?;
                code::CATCH_RET
            }
            (Op::CleanupRet, &[pad, ref unwind @ ..]) if unwind.len() <= 1 => {
                self.push_value(pad)?;
                self.push_blocks(unwind)?;
                code::CLEANUP_RET
            }
            (&Op::CatchSwitch { has_unwind }, &[parent, ref dests @ ..]) => {
                let handlers = dests.len().checked_sub(has_unwind.into());
                self.push_value(parent)?;
                self.push(handlers.ok_or_else(|| malformed(inst))? as u64);
                self.push_blocks(dests)?;
                code::CATCH_SWITCH
            }
            _ => return Err(malformed(inst)),
        })
    }

    fn rare_instruction(&mut self, inst: &Instruction) -> Result<u32> {
        let has = |flag| inst.flags.contains(flag);
        Ok(match (&inst.op, &inst.operands[..]) {
            (Op::Freeze, &[value]) => self.push_typed(value).map(|()| code::FREEZE)?,
            (Op::ExtractElement, operands @ [_, _]) => {
                self.push_all_typed(operands).map(|()| code::EXTRACT_ELEMENT)?
            }
            (op @ (Op::InsertElement | Op::ShuffleVector), &[first, second, third]) => {
                self.push_typed(first)?;
                self.push_value(second)?;
                self.push_typed(third)?;
                if *op == Op::InsertElement { code::INSERT_ELEMENT } else { code::SHUFFLE }
            }
            (Op::ExtractValue(path), operands @ [_])
            | (Op::InsertValue(path), operands @ [_, _]) => {
                self.push_all_typed(operands)?;
                path.iter().for_each(|&index| self.push(index));
                if operands.len() == 1 { code::EXTRACT_VALUE } else { code::INSERT_VALUE }
            }
            (&Op::Fence(ordering, scope), []) => {
                self.push(ordering.code());
                self.push(self.emitter.tables.sync_scope(scope)?);
                code::FENCE
            }
            (Op::CmpXchg { access, failure }, &[address, expected, new]) => {
                self.push_all_typed(&[address, expected])?;
                self.push_value(new)?;
                self.push(has(Flags::VOLATILE));
                self.push_ordering(access)?;
                self.push(failure.code());
                self.push(has(Flags::WEAK));
                self.push(pack_align(access.align));
                code::CMPXCHG
            }
            (Op::AtomicRmw(op, access), operands @ [_, _]) => {
                self.push_all_typed(operands)?;
                self.push(op.code());
                self.push(has(Flags::VOLATILE));
                self.push_ordering(access)?;
                self.push(pack_align(access.align));
                code::ATOMIC_RMW
            }
            (Op::VaArg, &[list]) => {
                self.push_type(self.type_of(list)?)?;
                self.push_value(list)?;
                self.push_type(&inst.ty)?;
                code::VA_ARG
            }
            (Op::LandingPad, clauses) => {
                self.push_type(&inst.ty)?;
                self.push(has(Flags::CLEANUP));
                self.push(clauses.len() as u64);
                for &clause in clauses {
                    self.push(matches!(self.type_of(clause)?, Type::Array(_)));
                    self.push_typed(clause)?;
                }
                code::LANDING_PAD
            }
            (op @ (Op::CatchPad | Op::CleanupPad), &[parent, ref args @ ..]) => {
                self.push_value(parent)?;
                self.push(args.len() as u64);
                self.push_all_typed(args)?;
                if *op == Op::CatchPad { code::CATCH_PAD } else { code::CLEANUP_PAD }
            }
            _ => return Err(malformed(inst)),
        })
    }

    fn call(&mut self, inst: &Instruction, parts: Call<'a>) -> Result<u32> {
        let (site, signature) = (parts.site, &parts.site.signature);
        let (fixed, extra) = (parts.args.split_at_checked(signature.params.len()))
            .filter(|(_, extra)| extra.is_empty() || signature.variadic)
            .filter(|_| inst.ty == signature.ret)
            .ok_or_else(|| WriteError::new("a call does not match its signature"))?;
        for (tag, operands) in parts.bundles() {
            self.write_bundle(tag, operands)?;
        }
        let attrs = self.emitter.tables.attributes(&site.attrs);
        self.push(attrs);
        let conv = u64::from(site.conv.0);
        let code = match inst.op {
            Op::Invoke(_) => {
                self.push(conv | call::INVOKE_EXPLICIT_TYPE);
                self.push_blocks(parts.dests)?;
                code::INVOKE
            }
            Op::CallBr(_) => {
                self.push(conv << 1 | call::EXPLICIT_TYPE);
                self.push_blocks(&parts.dests[..1])?;
                self.push(site.indirect_dests);
                self.push_blocks(&parts.dests[1..])?;
                code::CALL_BR
            }
            _ => {
                let tail = site.tail.map_or(0, |tail| match tail {
                    TailKind::Tail => call::TAIL,
                    TailKind::MustTail => call::TAIL | call::MUST_TAIL,
                    TailKind::NoTail => call::NO_TAIL,
                });
                let has_flags =
                    if inst.flags.intersects(Flags::FAST) { call::HAS_FLAGS } else { 0 };
                self.push(conv << 1 | call::EXPLICIT_TYPE | tail | has_flags);
                self.push_flags_if_any(inst);
                code::CALL
            }
        };
        self.push_type(&signature.clone().into())?;
        self.push_typed(parts.callee)?;
        for (&arg, param) in fixed.iter().zip(&signature.params) {
            match param {
                Type::Metadata => self.push_metadata(arg)?,
                _ => self.push_value(arg)?,
            }
        }
        self.push_all_typed(extra)?;
        Ok(code)
    }

    /// A bundle has a record of its own, before that of its call.
    fn write_bundle(&mut self, tag: &'a [u8], operands: &[Value]) -> Result {
        let tag = self.emitter.tables.bundle_tag(tag);
        self.push(tag);
        for &operand in operands {
            if operand.as_metadata().is_some() {
                self.push(call::BUNDLED_METADATA);
                self.push_metadata(operand)?;
            } else {
                self.push_typed(operand)?;
            }
        }
        self.emit(code::BUNDLE);
        Ok(())
    }
}
