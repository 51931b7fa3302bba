//! Instructions and debug records.

use super::writer::{BAD_REF, Writer};
use crate::constant::ConstKind;
use crate::instruction::{
    Access, Alloca, Call, CallConv, DebugKind, Flags, Op, Ordering, SyncScope, TailKind,
};
use crate::{Inst, Instruction, Md, Type, Value};

/// What starts the second and later lines of an instruction.
const CONTINUATION: &str = "\n          ";

impl Writer<'_> {
    pub(super) fn inst(&mut self, inst: Inst, with_attachments: bool) {
        let Some((body, data)) = self.body().and_then(|body| Some((body, body.get(inst).ok()?)))
        else {
            return self.put(BAD_REF);
        };
        if let Op::Debug { kind, list } = data.op {
            return self.debug_record(data, kind, list, body.location(inst));
        }
        if !data.ty.is_void() {
            self.local("%", inst.into());
            self.put(" = ");
        }
        self.opcode(data);
        self.operands(data);
        if !with_attachments {
            return;
        }
        if let Some(location) = body.location(inst) {
            self.put(", !dbg ");
            self.metadata_operand(location);
        }
        self.attachments(", ", body.attachments(inst));
    }

    /// The opcode with the keywords around it.
    pub(super) fn opcode(&mut self, inst: &Instruction) {
        if let Op::Call(site) = &inst.op {
            self.keyword(site.tail.map(TailKind::name));
        }
        self.put(inst.op.name());
        if let Op::Load(access) | Op::Store(access) = &inst.op
            && access.ordering != Ordering::NotAtomic
        {
            self.put(" atomic");
        }
        (inst.flags - Flags::CLEANUP).keywords().for_each(|keyword| self.word(keyword));
        match inst.op {
            Op::ICmp(predicate) => self.word(predicate.name()),
            Op::FCmp(predicate) => self.word(predicate.name()),
            Op::AtomicRmw(op, _) => self.word(op.name()),
            _ => {}
        }
    }

    fn word(&mut self, word: &str) {
        self.put(" ");
        self.put(word);
    }

    fn operands(&mut self, inst: &Instruction) {
        if let Some(call) = inst.as_call() {
            return self.call(&inst.op, &call);
        }
        match (&inst.op, &inst.operands[..]) {
            (Op::Ret, []) => self.put(" void"),
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[left, right])
                if self.type_of(left) == self.type_of(right) =>
            {
                self.typed_after(" ", left);
                self.put(", ");
                self.operand(right);
            }
            (Op::Cast(_), &[value]) => {
                self.typed_after(" ", value);
                self.type_after(" to ", &inst.ty);
            }
            (Op::VaArg, &[list]) => {
                self.typed_after(" ", list);
                self.type_after(", ", &inst.ty);
            }
            (Op::Phi, incoming) => {
                self.type_after(" ", &inst.ty);
                self.put(" ");
                self.list(incoming.chunks(2), |writer, pair| {
                    writer.put("[ ");
                    writer.list(pair, |writer, &value| writer.operand(value));
                    writer.put(" ]");
                });
            }
            (Op::Switch, [_, _, cases @ ..]) => {
                self.all_typed(&inst.operands[..2]);
                self.put(" [");
                for case in cases.chunks(2) {
                    self.put("\n    ");
                    self.typed_list(case);
                }
                self.put("\n  ]");
            }
            (Op::IndirectBr, [address, dests @ ..]) => {
                self.typed_after(" ", *address);
                self.bracketed(", [", dests);
            }
            (Op::ShuffleVector, [_, _, mask]) => {
                self.all_typed(&inst.operands[..2]);
                self.shuffle_mask(*mask);
            }
            (Op::ExtractValue(path) | Op::InsertValue(path), operands) => {
                self.all_typed(operands);
                for &index in path {
                    self.put(", ");
                    self.number(index);
                }
            }
            (Op::Gep(source), operands) => {
                self.type_after(" ", source);
                operands.iter().for_each(|&operand| self.typed_after(", ", operand));
            }
            (Op::Alloca(alloca), &[count]) => self.alloca(alloca, count, &inst.ty),
            (Op::Load(access), &[address]) => {
                self.type_after(" ", &inst.ty);
                self.typed_after(", ", address);
                self.access(access, None);
            }
            (Op::Store(access) | Op::AtomicRmw(_, access), operands) => {
                self.all_typed(operands);
                self.access(access, None);
            }
            (Op::CmpXchg { access, failure }, operands) => {
                self.all_typed(operands);
                self.access(access, Some(*failure));
            }
            (Op::Fence(ordering, scope), []) => self.ordering(*ordering, *scope),
            _ => self.exception_operands(inst),
        }
    }

    /// The forms of exception handling, and the plain list that all else has.
    fn exception_operands(&mut self, inst: &Instruction) {
        match (&inst.op, &inst.operands[..]) {
            (Op::LandingPad, clauses) => {
                self.type_after(" ", &inst.ty);
                if inst.flags.contains(Flags::CLEANUP) {
                    self.put(CONTINUATION);
                    self.put("cleanup");
                }
                for &clause in clauses {
                    let is_filter = matches!(self.type_of(clause), Some(Type::Array(_)));
                    self.put(CONTINUATION);
                    self.typed_after(if is_filter { "filter " } else { "catch " }, clause);
                }
            }
            (Op::CatchSwitch { has_unwind }, [parent, rest @ ..]) => {
                let handlers = rest.len().saturating_sub(usize::from(*has_unwind));
                self.pad(" within ", *parent);
                self.bracketed(" [", &rest[..handlers]);
                self.unwind(rest.get(handlers));
            }
            (Op::CatchPad | Op::CleanupPad, [parent, args @ ..]) => {
                self.pad(" within ", *parent);
                self.bracketed(" [", args);
            }
            (Op::CatchRet, &[pad, dest]) => {
                self.pad(" from ", pad);
                self.typed_after(" to ", dest);
            }
            (Op::CleanupRet, [pad, unwind @ ..]) if unwind.len() <= 1 => {
                self.pad(" from ", *pad);
                self.unwind(unwind.first());
            }
            (_, operands) => self.all_typed(operands),
        }
    }

    #[inline]
    fn type_after(&mut self, before: &str, ty: &Type) {
        self.put(before);
        self.ty(ty);
    }

    #[inline]
    fn typed_after(&mut self, before: &str, value: Value) {
        self.put(before);
        self.typed(value);
    }

    fn all_typed(&mut self, operands: &[Value]) {
        if !operands.is_empty() {
            self.put(" ");
            self.typed_list(operands);
        }
    }

    fn bracketed(&mut self, opening: &str, values: &[Value]) {
        self.put(opening);
        self.typed_list(values);
        self.put("]");
    }

    fn pad(&mut self, keyword: &str, pad: Value) {
        self.put(keyword);
        self.operand(pad);
    }

    fn unwind(&mut self, dest: Option<&Value>) {
        match dest {
            Some(&dest) => self.typed_after(" unwind ", dest),
            None => self.put(" unwind to caller"),
        }
    }

    fn alloca(&mut self, alloca: &Alloca, count: Value, pointer: &Type) {
        self.type_after(" ", &alloca.ty);
        if self.module.constants.as_u64(count) != Some(1) || self.type_of(count) != Some(&Type::I32)
        {
            self.typed_after(", ", count);
        }
        self.put(", align ");
        self.number(alloca.align.bytes());
        if let Some(space @ 1..) = pointer.address_space() {
            self.address_space(", ", space);
        }
    }

    fn access(&mut self, access: &Access, failure: Option<Ordering>) {
        if access.ordering != Ordering::NotAtomic {
            self.ordering(access.ordering, access.scope);
        }
        if let Some(failure) = failure {
            self.word(failure.name());
        }
        self.put(", align ");
        self.number(access.align.bytes());
    }

    fn ordering(&mut self, ordering: Ordering, scope: SyncScope) {
        if scope != SyncScope::SYSTEM {
            self.put(" syncscope(");
            match self.module.sync_scope_name(scope) {
                Some(name) => self.quoted(name),
                None => self.put(BAD_REF),
            }
            self.put(")");
        }
        self.word(ordering.name());
    }

    /// LLVM keeps a mask as plain numbers, so it never prints `splat` or `undef` in one.
    pub(super) fn shuffle_mask(&mut self, mask: Value) {
        let constants = &self.module.constants;
        let Some(constant) = constants.of(mask) else { return self.typed_after(", ", mask) };
        let lane = |writer: &mut Self, &lane: &Value| match constants.of(lane) {
            Some(it) if it.kind == ConstKind::Undef => writer.put("i32 poison"),
            _ => writer.typed(lane),
        };
        let is_unset = |&lane: &Value| {
            constants
                .of(lane)
                .is_some_and(|it| matches!(it.kind, ConstKind::Undef | ConstKind::Poison))
        };
        self.type_after(", ", &constant.ty);
        self.put(" ");
        match &constant.kind {
            ConstKind::Undef => self.put("poison"),
            ConstKind::Aggregate(lanes) if lanes.iter().all(is_unset) => self.put("poison"),
            ConstKind::Aggregate(lanes) => {
                self.put("<");
                self.list(lanes, lane);
                self.put(">");
            }
            ConstKind::Splat(lane) => self.splat_in_full(&constant.ty, *lane),
            _ => self.constant(constant),
        }
    }

    pub(super) fn convention(&mut self, conv: CallConv) {
        match conv.name() {
            _ if conv == CallConv::C => {}
            // LLVM leaves a stray space after these two.
            Some(name @ ("avr_intrcc" | "avr_signalcc")) => self.word(&format!("{name} ")),
            Some(name) => self.word(name),
            None => self.word(&conv.to_string()),
        }
    }

    fn call(&mut self, op: &Op, call: &Call<'_>) {
        let (site, signature) = (call.site, &call.site.signature);
        self.convention(site.conv);
        self.attributes(&site.attrs.ret, false);
        if !matches!(op, Op::CallBr(_)) {
            let space = self.type_of(call.callee).and_then(Type::address_space);
            self.code_address_space(space.unwrap_or(0));
        }
        if signature.variadic {
            self.type_after(" ", &signature.clone().into());
        } else {
            self.type_after(" ", &signature.ret);
        }
        self.put(" ");
        self.operand(call.callee);
        self.put("(");
        self.list(call.args.iter().enumerate(), |writer, (position, &arg)| {
            let takes_metadata = matches!(signature.params.get(position), Some(Type::Metadata));
            if let Some(ty) =
                if takes_metadata { Some(&Type::Metadata) } else { writer.type_of(arg) }
            {
                writer.ty(ty);
                writer.attributes(site.attrs.param(position), false);
                writer.put(" ");
            }
            if takes_metadata { writer.as_metadata(arg) } else { writer.operand(arg) }
        });
        if site.tail == Some(TailKind::MustTail)
            && self.function().is_some_and(|caller| caller.signature().variadic)
        {
            self.put(if call.args.is_empty() { "..." } else { ", ..." });
        }
        self.put(")");
        self.group_reference(&site.attrs.function);
        if !site.bundles.is_empty() {
            self.put(" [ ");
            self.list(call.bundles(), |writer, (tag, operands)| {
                writer.quoted(tag);
                writer.put("(");
                writer.typed_list(operands);
                writer.put(")");
            });
            self.put(" ]");
        }
        if let [first, rest @ ..] = call.dests {
            self.put(CONTINUATION);
            self.typed_after("to ", *first);
            match op {
                Op::Invoke(_) => self.unwind(rest.first()),
                _ => self.bracketed(" [", rest),
            }
        }
    }

    /// An operand in the place of metadata, where a plain value has its type.
    fn as_metadata(&mut self, value: Value) {
        match value.as_metadata() {
            Some(md) => self.metadata_operand(md),
            None => self.typed(value),
        }
    }

    fn debug_record(&mut self, inst: &Instruction, kind: DebugKind, list: bool, at: Option<Md>) {
        let (fixed, values) =
            inst.operands.split_at(kind.fixed_operands().min(inst.operands.len()));
        self.put(inst.op.name());
        self.put(if list { "(!DIArgList(" } else { "(" });
        self.list(values, |writer, &value| writer.as_metadata(value));
        if list {
            self.put("), ");
        } else if !values.is_empty() {
            self.put(", ");
        }
        for &operand in fixed {
            self.as_metadata(operand);
            self.put(", ");
        }
        match at {
            Some(location) => self.metadata_operand(location),
            None => self.put(BAD_REF),
        }
        self.put(")");
    }
}
