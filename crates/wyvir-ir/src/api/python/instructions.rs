//! The builder's call for each instruction, and the statements that complete it.

use super::Speller;
use super::values::boolean;
use crate::instruction::{Access, Call, Op, Ordering, SyncScope};
use crate::{Body, Inst, Instruction, Type};

/// The builder's method and operator for a predicate, if it has one.
fn comparison(op: &Op) -> Option<(&'static str, &'static str)> {
    let (method, relation) = match op {
        Op::ICmp(predicate) => match predicate.name().split_at(1) {
            ("u", relation) => ("icmp_unsigned", relation),
            ("s", relation) => ("icmp_signed", relation),
            _ => ("icmp_signed", predicate.name()),
        },
        Op::FCmp(predicate) => match predicate.name().split_at(1) {
            ("o", relation) => ("fcmp_ordered", relation),
            (_, relation) => ("fcmp_unordered", relation),
        },
        _ => return None,
    };
    let operators =
        [("eq", "=="), ("ne", "!="), ("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")];
    operators.iter().find(|it| it.0 == relation).map(|it| (method, it.1))
}

impl Speller<'_> {
    pub(super) fn instruction(&mut self, body: &Body, inst: Inst) {
        let data = &body[inst];
        let (callable, mut arguments) = self.maker(body, data);
        if !body.name(inst).is_empty() {
            arguments.push(format!("name={}", self.string(body.name(inst))));
        }
        let mut flags = data.flags.keywords().next().map(|_| self.strings(data.flags.keywords()));
        if matches!(data.op, Op::Binary(_)) {
            arguments.extend(flags.take().map(|flags| format!("flags={flags}")));
        }
        arguments.retain(|argument| !argument.is_empty());
        let mut made = format!("{callable}({})", arguments.join(", "));
        if matches!(data.op, Op::Alloca(_)) || matches!(data.op, Op::Gep(_)) && !data.ty.is_ptr() {
            made = format!("retype({made}, {})", self.ty(&data.ty));
        }
        let hint: &[u8] =
            if data.ty.is_void() { data.op.name().as_bytes() } else { body.name(inst) };
        let start = self.lines.len();
        let it = self.bind(inst, hint, &made);
        let end = self.lines.len();

        if callable.starts_with("ir.") {
            // A class makes an instruction that has no place yet.
            self.line(format!("b.block.instructions.append({it})"));
            let location = body.location(inst).map(Into::into);
            self.set_value(&it, "metadata[\"dbg\"]", location);
        }
        if let Some(flags) = flags {
            let field = if data.as_call().is_some() { "fastmath" } else { "flags" };
            self.line(format!("{it}.{field} = {flags}"));
        }
        self.complete(&it, body, data);
        self.attachments(&it, body.attachments(inst));

        let is_mended = |operand: &crate::Value| {
            operand.as_inst().is_some_and(|operand| self.stand_ins.contains_key(&operand))
        };
        if data.ty.is_void() && self.lines.len() == end && !data.operands.iter().any(is_mended) {
            // Nothing needs the variable.
            self.lines.truncate(start);
            self.line(made);
        }
    }

    /// What to call, and its arguments.
    fn maker(&mut self, body: &Body, data: &Instruction) -> (String, Vec<String>) {
        if let Some(call) = data.as_call() {
            return self.call(data, call);
        }
        let all = match data.op {
            Op::Phi | Op::LandingPad => &[][..],
            Op::Switch => &data.operands[..2],
            _ => &data.operands[..],
        };
        let ops = Vec::from_iter(all.iter().map(|&operand| self.value(operand)));
        let with = |rest: &[String]| [&ops[..], rest].concat();
        let list = |items: &[String]| format!("[{}]", items.join(", "));
        let quoted = |word: &str| format!("\"{word}\"");
        let ordering = |ordering: Ordering| quoted(ordering.name());
        let align = |access: &Access| format!("align={}", access.align.bytes());
        let block = || "b.block".to_owned();
        let (method, arguments) = match &data.op {
            Op::Binary(_) if matches!(data.op.name(), "and" | "or") => {
                return (format!("b.{}_", data.op.name()), ops);
            }
            // The builder's method would leave it out.
            Op::Cast(_) if self.module.type_of(body, all[0]) == Ok(&data.ty) => {
                let arguments =
                    [block(), quoted(data.op.name()), ops[0].clone(), self.ty(&data.ty)];
                return ("ir.CastInstr".into(), arguments.into());
            }
            Op::Cast(_) | Op::VaArg | Op::Phi | Op::LandingPad => {
                (data.op.name(), with(&[self.ty(&data.ty)]))
            }
            op if let Some((method, operator)) = comparison(op) => {
                (method, [&[quoted(operator)], &ops[..]].concat())
            }
            Op::FCmp(predicate) => {
                let arguments = [&[block(), quoted(predicate.name())], &ops[..]].concat();
                return ("ir.FCMPInstr".into(), arguments);
            }
            Op::Ret if ops.is_empty() => ("ret_void", ops),
            Op::Br => (if ops.len() == 1 { "branch" } else { "cbranch" }, ops),
            Op::IndirectBr => ("branch_indirect", ops[..1].into()),
            Op::ExtractElement => ("extract_element", ops),
            Op::InsertElement => ("insert_element", ops),
            Op::ShuffleVector => ("shuffle_vector", ops),
            Op::ExtractValue(path) => ("extract_value", with(&[format!("{:?}", &path[..])])),
            Op::InsertValue(path) => ("insert_value", with(&[format!("{:?}", &path[..])])),
            Op::Alloca(slot) => {
                let is_one = self.module.constants.of(all[0]) == Some(&1i32.into());
                let count = if is_one { String::new() } else { ops[0].clone() };
                ("alloca", vec![self.ty(&slot.ty), count, format!("align={}", slot.align.bytes())])
            }
            Op::Load(access) | Op::Store(access) => {
                let is_atomic = access.ordering != Ordering::NotAtomic;
                let order = if is_atomic { ordering(access.ordering) } else { String::new() };
                let mut arguments = with(&[order, align(access)]);
                if matches!(data.op, Op::Load(_)) {
                    arguments.push(format!("typ={}", self.ty(&data.ty)));
                }
                let atomic = if is_atomic { "_atomic" } else { "" };
                return (format!("b.{}{atomic}", data.op.name()), arguments);
            }
            Op::Gep(source) => {
                let source = format!("source_etype={}", self.ty(source));
                ("gep", vec![ops[0].clone(), list(&ops[1..]), source])
            }
            Op::Fence(order, _) => ("fence", vec![ordering(*order)]),
            Op::CmpXchg { access, failure } => {
                ("cmpxchg", with(&[ordering(access.ordering), ordering(*failure)]))
            }
            Op::AtomicRmw(operation, access) => {
                let (operation, order) = (quoted(operation.name()), ordering(access.ordering));
                ("atomic_rmw", [&[operation], &ops[..], &[order]].concat())
            }
            Op::CatchSwitch { has_unwind } => {
                let (handlers, unwind) =
                    ops[1..].split_at(ops.len() - 1 - usize::from(*has_unwind));
                ("catchswitch", [&[ops[0].clone(), list(handlers)], unwind].concat())
            }
            Op::CatchPad | Op::CleanupPad => {
                (data.op.name(), vec![ops[0].clone(), list(&ops[1..])])
            }
            Op::Debug { list: is_list, .. } => {
                let is_list = format!("is_list={}", boolean(*is_list));
                ("_emit", vec![quoted(data.op.name()), self.ty(&Type::Void), list(&ops), is_list])
            }
            _ => (data.op.name(), ops),
        };
        (format!("b.{method}"), arguments)
    }

    /// Whether a call is of a function that has its signature, and so needs none spelled out.
    fn is_direct(&self, call: Call) -> bool {
        let function = call.callee.as_global().and_then(|it| self.module[it].as_function());
        function
            .is_some_and(|it| *it.signature() == call.site.signature && it.conv == call.site.conv)
    }

    fn call(&mut self, data: &Instruction, call: Call) -> (String, Vec<String>) {
        let mut arguments = vec![self.value(call.callee), format!("[{}]", self.values(call.args))];
        if let (Op::CallBr(_), [default, others @ ..]) = (&data.op, call.dests) {
            arguments.extend([self.value(*default), format!("[{}]", self.values(others))]);
        } else {
            arguments.push(self.values(call.dests));
        }
        if !self.is_direct(call) {
            let signature = self.ty(&call.site.signature.clone().into());
            match data.op {
                Op::Call(_) => arguments.push(format!("function_type={signature}")),
                // These take the signature from the callee, so the real one is put in afterwards.
                _ => arguments[0] = format!("{signature}.as_pointer()(ir.Poison)"),
            }
        }
        (format!("b.{}", data.op.name()), arguments)
    }

    /// Sets what the builder's method has no argument for.
    fn complete(&mut self, it: &str, body: &Body, data: &Instruction) {
        let operands = &data.operands[..];
        match &data.op {
            Op::Switch => operands[2..].chunks(2).for_each(|case| {
                let case = self.values(case);
                self.line(format!("{it}.add_case({case})"));
            }),
            Op::IndirectBr => {
                let destinations = self.values(&operands[1..]);
                self.line(format!("{it}.destinations = [{destinations}]"));
            }
            Op::LandingPad => operands.iter().for_each(|&clause| {
                let is_filter = matches!(self.module.type_of(body, clause), Ok(Type::Array(_)));
                let (kind, clause) =
                    (if is_filter { "Filter" } else { "Catch" }, self.value(clause));
                self.line(format!("{it}.add_clause(ir.{kind}Clause({clause}))"));
            }),
            Op::Load(access) | Op::Store(access) => self.scope(it, access.scope),
            Op::Fence(_, scope) => self.scope(it, *scope),
            Op::CmpXchg { access, .. } | Op::AtomicRmw(_, access) => {
                self.line(format!("{it}.align = {}", access.align.bytes()));
                self.scope(it, access.scope);
            }
            _ => data.as_call().into_iter().for_each(|call| self.complete_call(it, data, call)),
        }
    }

    fn complete_call(&mut self, it: &str, data: &Instruction, call: Call) {
        if !self.is_direct(call) {
            self.set_value(it, "callee", (!matches!(data.op, Op::Call(_))).then_some(call.callee));
            if call.callee.as_global().is_some() || call.site.conv != Default::default() {
                self.set_text(it, "cconv", call.site.conv.to_string());
            }
        }
        self.set_text(it, "tail", call.site.tail.map_or("", |tail| tail.name()));
        self.attribute_list(it, "return_attributes", &call.site.attrs, |position| {
            format!("arg_attributes.setdefault({position}, ir.ArgumentAttributes())")
        });
        for (tag, operands) in call.bundles() {
            let (tag, operands) = (self.string(tag), self.values(operands));
            self.line(format!("{it}.add_bundle({tag}, [{operands}])"));
        }
    }

    fn scope(&mut self, it: &str, scope: SyncScope) {
        if let Some(name) = self.module.sync_scope_name(scope) {
            self.set_text(it, "targetscope", name);
        }
    }
}
