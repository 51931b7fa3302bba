//! The form of each instruction.

use pyo3::prelude::*;
use wyvir::ir::instruction::{Access, Call, CallConv, Flags, Op, Ordering, SyncScope, TailKind};
use wyvir::ir::{Align, Inst, Instruction, Type, Value};

use super::Printer;
use crate::ir::details::{self, NO_ALIGN, VERBATIM};
use crate::ir::spelling::{quote, write_address_space, write_number, write_signature};
use crate::ir::types::Ty;

/// What starts the second and later lines of an instruction.
const CONTINUATION: &str = "\n      ";

fn gap_before_attachments(op: &Op) -> &'static str {
    use Op::*;
    match op {
        Switch | IndirectBr => "  ",
        Select | ICmp(_) | FCmp(_) | Cast(_) | Phi | ShuffleVector | Gep(_) => " ",
        ExtractValue(_) | InsertValue(_) | AtomicRmw(..) | CmpXchg { .. } => " ",
        _ => "",
    }
}

impl Printer<'_, '_> {
    pub(super) fn spell(&mut self, inst: Inst) -> PyResult<()> {
        let data = &self.code.body[inst];
        if let Op::Debug { kind, list } = data.op {
            return self.debug_record(inst, kind.fixed_operands(), list);
        }
        match data.as_call() {
            Some(call) => self.call(data, &call)?,
            None => {
                match self.attribute("_opname")?.filter(|_| data.flags.contains(VERBATIM)) {
                    Some(opname) => self.put(opname.extract()?),
                    None => self.put(details::opcode(data)),
                }
                let start = self.out.len();
                if data.op != Op::LandingPad {
                    self.flags(data, "flags")?;
                }
                // These leave a gap for their flags.
                if matches!(data.op, Op::Phi | Op::Select) && self.out.len() == start {
                    self.put(" ");
                }
                self.operands(data)?;
            }
        }
        let end = self.out.len();
        self.attachments(inst)?;
        if self.out.len() > end {
            self.out.insert_str(end, gap_before_attachments(&data.op));
        }
        Ok(())
    }

    #[inline]
    fn word(&mut self, word: &str) {
        self.out.push(' ');
        self.put(word);
    }

    /// The flags in the container `name`, if the program has asked for it, or else the core's.
    #[inline]
    fn flags(&mut self, data: &Instruction, name: &str) -> PyResult<()> {
        match self.attribute(name)? {
            Some(flags) => self.words(&flags, None),
            None => {
                (data.flags & Flags::all()).keywords().for_each(|flag| self.word(flag));
                Ok(())
            }
        }
    }

    /// Each string of a list, or each attribute of a set that belongs to a value of type `ty`.
    fn words(&mut self, words: &Bound<'_, PyAny>, ty: Option<&Bound<'_, Ty>>) -> PyResult<()> {
        let words = match words.getattr_opt("_to_list")? {
            Some(to_list) => to_list.call1((ty,))?,
            None => words.clone(),
        };
        words.try_iter()?.try_for_each(|word| word?.extract().map(|word: &str| self.word(word)))
    }

    fn operands(&mut self, data: &Instruction) -> PyResult<()> {
        let operands = &data.operands[..];
        match (&data.op, operands) {
            _ if data.flags.contains(VERBATIM) && !data.ty.is_void() => {
                self.untyped(&data.ty, operands)?
            }
            (Op::Binary(_), _) => self.untyped(&data.ty, operands)?,
            (Op::ICmp(predicate), _) => self.comparison(predicate.name(), operands)?,
            (Op::FCmp(predicate), _) => self.comparison(predicate.name(), operands)?,
            (Op::Cast(_), _) => {
                self.plain(operands)?;
                self.type_after(" to ", &data.ty);
            }
            (Op::VaArg, _) => {
                self.plain(operands)?;
                self.type_after(", ", &data.ty);
            }
            (Op::Phi, _) => {
                self.type_after(" ", &data.ty);
                self.out.extend(operands.first().map(|_| ' '));
                self.list(operands.chunks(2), ", ", |printer, pair| {
                    printer.put("[");
                    printer.list(pair, ", ", |printer, &value| printer.reference(value))?;
                    printer.put("]");
                    Ok(())
                })?;
            }
            (Op::Switch, [_, _, cases @ ..]) => {
                self.plain(&operands[..2])?;
                self.put(" [");
                self.list(cases.chunks(2), " ", |printer, case| printer.all_typed(case))?;
                self.put("]");
            }
            (Op::IndirectBr, [_, dests @ ..]) => {
                self.plain(&operands[..1])?;
                self.bracketed(", [", dests)?;
            }
            (Op::ExtractValue(path) | Op::InsertValue(path), _) => {
                self.plain(operands)?;
                for &index in path {
                    self.put(", ");
                    write_number(&mut self.out, index);
                }
            }
            (Op::Gep(source), _) => self.after_type(source, operands)?,
            (Op::Alloca(alloca), _) => {
                self.after_type(&alloca.ty, operands)?;
                self.align(data, alloca.align);
                write_address_space(&mut self.out, ", ", data.ty.address_space().unwrap_or(0));
            }
            (Op::Load(access), _) => {
                self.after_type(&data.ty, operands)?;
                self.access(data, access, None);
            }
            (Op::Store(access), _) => {
                self.plain(operands)?;
                self.access(data, access, None);
            }
            (Op::AtomicRmw(operation, access), _) => {
                self.word(operation.name());
                self.plain(operands)?;
                self.access(data, access, None);
            }
            (Op::CmpXchg { access, failure }, _) => {
                self.plain(operands)?;
                self.access(data, access, Some(*failure));
            }
            (Op::Fence(ordering, scope), _) => self.ordering(*ordering, *scope),
            _ => self.exception_operands(data)?,
        }
        Ok(())
    }

    /// The forms of exception handling, and the plain list that all else has.
    fn exception_operands(&mut self, data: &Instruction) -> PyResult<()> {
        match (&data.op, &data.operands[..]) {
            (Op::LandingPad, clauses) => {
                self.type_after(" ", &data.ty);
                self.flags(data, "flags")?;
                clauses.iter().try_for_each(|&clause| {
                    let is_filter = matches!(self.type_of(clause)?, Type::Array(_));
                    self.put(CONTINUATION);
                    self.put(if is_filter { "filter " } else { "catch " });
                    self.typed(clause)
                })
            }
            (Op::CatchSwitch { has_unwind }, [parent, rest @ ..]) => {
                let handlers = rest.len().saturating_sub(usize::from(*has_unwind));
                self.pad(" within ", *parent)?;
                self.bracketed(" [", &rest[..handlers])?;
                self.unwind(&rest[handlers..])
            }
            (Op::CatchPad | Op::CleanupPad, [parent, args @ ..]) => {
                self.pad(" within ", *parent)?;
                self.bracketed(" [", args)
            }
            (Op::CatchRet, [pad, dest @ ..]) => {
                self.pad(" from ", *pad)?;
                self.put(" to");
                self.plain(dest)
            }
            (Op::CleanupRet, [pad, unwind @ ..]) => {
                self.pad(" from ", *pad)?;
                self.unwind(unwind)
            }
            (_, operands) => self.plain(operands),
        }
    }

    #[inline]
    fn type_after(&mut self, before: &str, ty: &Type) {
        self.put(before);
        self.ty(ty);
    }

    /// Each operand with its type.
    #[inline]
    fn plain(&mut self, operands: &[Value]) -> PyResult<()> {
        self.out.extend(operands.first().map(|_| ' '));
        self.all_typed(operands)
    }

    /// One type, and then operands without theirs.
    #[inline]
    fn untyped(&mut self, ty: &Type, operands: &[Value]) -> PyResult<()> {
        self.type_after(" ", ty);
        self.put(" ");
        self.list(operands, ", ", |printer, &value| printer.reference(value))
    }

    /// One type, and then operands with theirs.
    #[inline]
    fn after_type(&mut self, ty: &Type, operands: &[Value]) -> PyResult<()> {
        self.type_after(" ", ty);
        self.out.extend(operands.first().map(|_| ','));
        self.plain(operands)
    }

    fn comparison(&mut self, predicate: &str, operands: &[Value]) -> PyResult<()> {
        self.word(predicate);
        let ty = operands.first().map_or(Ok(Type::Void), |&left| self.type_of(left))?;
        self.untyped(&ty, operands)
    }

    fn bracketed(&mut self, opening: &str, values: &[Value]) -> PyResult<()> {
        self.put(opening);
        self.all_typed(values).map(|()| self.put("]"))
    }

    fn pad(&mut self, keyword: &str, pad: Value) -> PyResult<()> {
        self.put(keyword);
        self.reference(pad)
    }

    fn unwind(&mut self, dest: &[Value]) -> PyResult<()> {
        self.put(if dest.is_empty() { " unwind to caller" } else { " unwind" });
        self.plain(dest)
    }

    fn align(&mut self, data: &Instruction, align: Align) {
        if !data.flags.contains(NO_ALIGN) {
            self.put(", align ");
            write_number(&mut self.out, align.bytes());
        }
    }

    fn access(&mut self, data: &Instruction, access: &Access, failure: Option<Ordering>) {
        if access.ordering != Ordering::NotAtomic {
            self.ordering(access.ordering, access.scope);
        }
        failure.inspect(|failure| self.word(failure.name()));
        self.align(data, access.align);
    }

    fn ordering(&mut self, ordering: Ordering, scope: SyncScope) {
        let leaves = self.module.0.borrow();
        if let Some(name) = leaves.core.sync_scope_name(scope).filter(|name| !name.is_empty()) {
            self.word(&format!("syncscope({})", quote(&name.to_string())));
        }
        self.word(ordering.name());
    }

    /// The attributes in a set of a pinned call, which belong to a value of type `ty`.
    fn attribute_set(&mut self, set: Option<Bound<'_, PyAny>>, ty: &Type) -> PyResult<()> {
        let Some(set) = set else { return Ok(()) };
        let ty = set.is_truthy()?.then(|| Ty::of(ty, self.py.None().bind(self.py))).transpose()?;
        self.words(&set, ty.as_ref())
    }

    fn call(&mut self, data: &Instruction, call: &Call<'_>) -> PyResult<()> {
        let (site, signature) = (call.site, &call.site.signature);
        if let Some(tail) = site.tail {
            self.put(tail.name());
            self.put(" ");
        }
        self.put(data.op.name());
        self.flags(data, "fastmath")?;
        if site.conv != CallConv::C {
            self.word(&site.conv.to_string());
        }
        self.attribute_set(self.attribute("return_attributes")?, &signature.ret)?;
        let space = self.type_of(call.callee)?.address_space();
        write_address_space(&mut self.out, " ", space.unwrap_or(0));
        self.put(" ");
        if signature.variadic {
            write_signature(&mut self.out, signature);
        } else {
            self.ty(&signature.ret);
        }
        self.pad(" ", call.callee)?;
        self.put("(");
        let attributes = self.attribute("arg_attributes")?;
        self.list(call.args.iter().enumerate(), ", ", |printer, (position, &arg)| {
            if signature.params.get(position) == Some(&Type::Metadata) {
                printer.put("metadata ");
                return printer.as_metadata(arg);
            }
            let Some(attributes) = &attributes else { return printer.typed(arg) };
            let (ty, set) = (printer.type_of(arg)?, attributes.call_method1("get", (position,))?);
            printer.ty(&ty);
            printer.attribute_set(Some(set).filter(|set| !set.is_none()), &ty)?;
            printer.pad(" ", arg)
        })?;
        // Such a call passes on the caller's own variable arguments, and its text must say so.
        if signature.variadic && site.tail == Some(TailKind::MustTail) {
            self.put(if call.args.is_empty() { "..." } else { ", ..." });
        }
        self.put(")");
        self.attribute_set(self.attribute("attributes")?, &Type::Void)?;
        if !site.bundles.is_empty() {
            self.put(" [ ");
            self.list(call.bundles(), ", ", |printer, (tag, operands)| {
                printer.put(&(quote(&tag.to_string()) + "("));
                printer.all_typed(operands).map(|()| printer.put(")"))
            })?;
            self.put(" ]");
        }
        let [first, rest @ ..] = call.dests else { return Ok(()) };
        self.put(CONTINUATION);
        self.put("to ");
        self.typed(*first)?;
        if matches!(data.op, Op::Invoke(_)) {
            self.unwind(rest)
        } else {
            self.bracketed(" [", rest)
        }
    }

    fn debug_record(&mut self, inst: Inst, fixed: usize, is_list: bool) -> PyResult<()> {
        let body = &self.code.body;
        let (fixed, values) = body[inst].operands.split_at(fixed.min(body[inst].operands.len()));
        self.put(body[inst].op.name());
        self.put(if is_list { "(!DIArgList(" } else { "(" });
        self.list(values, ", ", |printer, &value| printer.as_metadata(value))?;
        if is_list || !values.is_empty() {
            self.put(if is_list { "), " } else { ", " });
        }
        let rest = fixed.iter().copied().chain(body.location(inst).map(Value::from));
        self.list(rest, ", ", Self::as_metadata).map(|()| self.put(")"))
    }
}
