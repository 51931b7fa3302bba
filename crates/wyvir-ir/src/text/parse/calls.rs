//! Calls, and the debug records that used to be calls.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::attributes::Groups;
use super::instructions::build;
use super::{Parser, Result};
use crate::attr::{AttrList, AttrSet, Positions};
use crate::instruction::{Bundle, CallSite, DebugKind, Flags, Op, Operands, TailKind};
use crate::intern::{InternIndex, short_hash};
use crate::types::{FunctionType, Shared};
use crate::{Func, Global, Inst, Instruction, Md, Type, Value, upgrade};

#[derive(Default)]
pub(super) struct Calls {
    /// One copy of each call site, with the attribute groups that it still lacks.
    pub sites: Vec<(Arc<CallSite>, Groups)>,
    index: InternIndex,
    /// The calls whose site lacks groups.
    pub grouped: Vec<(Func, Inst, u32)>,
    /// The site of the call just parsed, if it lacks groups.
    last_grouped: Option<u32>,
    /// The location of the debug record just parsed.
    pub record_location: Option<Md>,
    /// Callees whose written type was taken for a pointer to them before they were declared.
    pub guessed: Vec<(Global, Shared<FunctionType>, usize)>,
}

/// A call, up to the end of its operand bundles.
struct Parsed {
    site: CallSite,
    groups: Groups,
    operands: Operands,
    /// The values of a `!DIArgList` among the arguments, and where it is.
    arg_list: Option<(Vec<Value>, usize)>,
}

#[derive(Default)]
struct Arguments {
    types: SmallVec<[Type; 8]>,
    attrs: SmallVec<[AttrSet; 8]>,
    list: Option<(Vec<Value>, usize)>,
}

fn accepts(signature: &FunctionType, args: &[Type]) -> bool {
    args.starts_with(&signature.params)
        && (signature.variadic || args.len() == signature.params.len())
}

impl Parser<'_> {
    pub(super) fn call(&mut self, tail: Option<TailKind>) -> Result<Instruction> {
        self.flagged(Flags::FAST, |parser| {
            let mut call = parser.call_head()?;
            call.site.tail = tail;
            if let Some(record) = parser.old_debug_call(&call) {
                return Ok(record);
            }
            parser.finish_call(call, Op::Call)
        })
    }

    fn old_debug_call(&mut self, call: &Parsed) -> Option<Instruction> {
        let list = call.arg_list.as_ref().map(|(values, _)| &values[..]);
        upgrade::debug_record(&mut self.module, &call.operands, list)
    }

    pub(super) fn invoke(&mut self) -> Result<Instruction> {
        let mut call = self.call_head()?;
        for word in ["to", "unwind"] {
            self.expect_word(word)?;
            call.operands.push(self.destination()?);
        }
        self.finish_call(call, Op::Invoke)
    }

    pub(super) fn callbr(&mut self) -> Result<Instruction> {
        let mut call = self.call_head()?;
        self.expect_word("to")?;
        call.operands.push(self.destination()?);
        let indirect = self.destinations()?;
        call.site.indirect_dests = indirect.len() as u32;
        call.operands.extend(indirect);
        self.finish_call(call, Op::CallBr)
    }

    fn finish_call(&mut self, call: Parsed, op: fn(Arc<CallSite>) -> Op) -> Result<Instruction> {
        let Parsed { site, groups, operands, arg_list } = call;
        if let Some((_, at)) = arg_list {
            return Err(self.error(at, "only a debug record can hold a `!DIArgList`"));
        }
        let Calls { sites, index, last_grouped, .. } = &mut self.calls;
        let (ty, hash) = (site.signature.ret.clone(), short_hash((&site, &groups)));
        let has_groups = !groups.is_empty();
        let is_same =
            |slot: u32| matches!(&sites[slot as usize], it if *it.0 == site && it.1 == groups);
        let slot = index.find(hash, is_same).unwrap_or_else(|| {
            index.insert(hash, sites.len() as u32);
            sites.push((Arc::new(site), groups));
            sites.len() as u32 - 1
        });
        *last_grouped = has_groups.then_some(slot);
        Ok(build(op(sites[slot as usize].0.clone()), ty, operands))
    }

    /// Remembers `inst` if it is a call that waits for attribute groups.
    #[inline(always)]
    pub(super) fn note_call(&mut self, inst: Inst) {
        if let Some(slot) = self.calls.last_grouped.take() {
            self.calls.grouped.extend(self.local.function.map(|func| (func, inst, slot)));
        }
    }

    fn call_head(&mut self) -> Result<Parsed> {
        let conv = self.calling_convention()?;
        let ret_attrs = self.value_attributes(Positions::RETURN)?;
        let space = self.address_space()?.unwrap_or(self.module.layout.program_address_space());
        let start = self.pos;
        let written = self.result_type()?;
        let pointee = self.written_pointee();
        let asm = self.eat_word("asm").then(|| self.inline_asm()).transpose()?;
        let callee = asm.is_none().then(|| self.value(&Type::ptr_in(space))).transpose()?;

        let mut operands = Operands::from_iter(callee);
        let args = self.arguments(&mut operands)?;
        let signature = match (written, pointee) {
            (Type::Function(signature), _) => signature,
            (_, Some(Type::Function(signature)))
                if self.is_pointer_to_callee(&signature, callee, &args.types, start) =>
            {
                signature
            }
            (ret, _) => self.implied_signature(ret, &args.types, callee, start)?,
        };
        if let Some(asm) = asm {
            operands.insert(0, self.module.constants.add(asm(signature.clone())));
        }
        let (own, groups) = self.function_attributes()?;
        let mut site = CallSite::new(signature);
        (site.conv, site.attrs) = (conv, AttrList::new(own, ret_attrs, &args.attrs));
        if self.peek() == b'[' {
            site.bundles = self.collect(*b"[]", |parser| {
                let tag = parser.string()?.into_owned().into();
                let inputs = parser.collect(*b"()", Self::operand_or_metadata)?;
                operands.extend_from_slice(&inputs);
                Ok(Bundle { tag, len: inputs.len() as u32 })
            })?;
        }
        Ok(Parsed { site, groups, operands, arg_list: args.list })
    }

    fn declared_signature(&self, callee: Option<Value>) -> Option<&Shared<FunctionType>> {
        Some(self.module[callee?.as_global()?].as_function()?.signature())
    }

    /// The signature of a call that gives only the type of its result.
    fn implied_signature(
        &mut self,
        ret: Type,
        args: &[Type],
        callee: Option<Value>,
        start: usize,
    ) -> Result<Shared<FunctionType>> {
        match self.declared_signature(callee) {
            Some(it) if !it.variadic && it.ret == ret && *it.params == *args => Ok(it.clone()),
            _ => self.signature(FunctionType::new(ret, args, false), start),
        }
    }

    /// Up to LLVM 3.6, `call R (A)* @f(...)` gave the type of `@f`; since then it gives that of the
    /// result. The old printer did so only for a variadic callee or one that returns a pointer.
    fn is_pointer_to_callee(
        &mut self,
        signature: &Shared<FunctionType>,
        callee: Option<Value>,
        args: &[Type],
        start: usize,
    ) -> bool {
        if let Some(declared) = self.declared_signature(callee) {
            return declared == signature && accepts(signature, args);
        }
        let likely = accepts(signature, args) && (signature.variadic || signature.ret.is_ptr());
        if let Some(global) = callee.and_then(Value::as_global).filter(|_| likely) {
            self.calls.guessed.push((global, signature.clone(), start));
        }
        likely
    }

    fn arguments(&mut self, operands: &mut Operands) -> Result<Arguments> {
        let mut args = Arguments::default();
        self.list(*b"()", |parser| {
            // A `musttail` call passes on its caller's variable arguments by writing `...`.
            if parser.peek() == b'.' && parser.eat_ellipsis() {
                return Ok(());
            }
            let ty = parser.ty()?;
            if ty == Type::Metadata {
                let start = parser.pos;
                let (values, is_list) = parser.debug_values()?;
                let empty = || parser.module.metadata.tuple([None; 0]).into();
                operands.push(values.first().copied().unwrap_or_else(empty));
                if is_list {
                    args.list = Some((values.into_vec(), start));
                }
                args.attrs.push(AttrSet::EMPTY);
            } else {
                args.attrs.push(parser.value_attributes(Positions::PARAM)?);
                operands.push(parser.value(&ty)?);
            }
            args.types.push(ty);
            Ok(())
        })?;
        Ok(args)
    }

    pub(super) fn operand_or_metadata(&mut self) -> Result<Value> {
        match self.ty()? {
            Type::Metadata => self.metadata().map(Value::from),
            ty => self.value(&ty),
        }
    }

    /// Metadata in a function, where it may wrap a local value. The model leaves that unwrapped.
    fn local_metadata(&mut self) -> Result<Value> {
        match self.peek() {
            b'!' => self.metadata().map(Value::from),
            _ => self.operand(),
        }
    }

    /// The values that a variable is described by, and whether they are a `!DIArgList`.
    fn debug_values(&mut self) -> Result<(Operands, bool)> {
        if self.peek() == b'!' && self.eat_word("!DIArgList") {
            return Ok((self.collect(*b"()", Self::operand)?.into(), true));
        }
        Ok((smallvec![self.local_metadata()?], false))
    }

    /// `#dbg_value(...)` and its kin.
    pub(super) fn debug_record(&mut self) -> Result<Instruction> {
        self.pos += "#dbg_".len();
        let kind = self.expect_keyword("a kind of debug record", DebugKind::from_name)?;
        self.expect(b'(')?;
        let (values, list) = match kind {
            DebugKind::Label => (Operands::new(), false),
            _ => self.debug_values().and_then(|values| self.expect(b',').map(|()| values))?,
        };
        let mut operands = Operands::with_capacity(kind.fixed_operands() + values.len());
        for _ in 0..kind.fixed_operands() {
            operands.push(self.local_metadata()?);
            self.expect(b',')?;
        }
        operands.extend_from_slice(&values);
        self.calls.record_location = Some(self.node()?);
        self.expect(b')')?;
        Ok(build(Op::Debug { kind, list }, Type::Void, operands))
    }
}
