//! The builder's call for each instruction.

use std::fmt::Write;

use super::Speller;
use super::format::{joined, string};
use super::types::{convention, flags, ty};
use super::values::{Literal, inline_asm, list, of_one_type};
use crate::constant::ConstKind;
use crate::edit::View;
use crate::instruction::{Access, Call, Flags, Op, Ordering, SyncScope};
use crate::{Align, Block, Body, Inst, Instruction, Type, Value};

/// The flags that have modifiers of their own.
const MODIFIERS: [&str; 6] = ["nsw", "nuw", "exact", "fast", "inbounds", "volatile"];

impl Speller<'_> {
    /// The expression that adds an instruction, and its Rust type.
    pub(super) fn builder_call(&mut self, body: &Body, inst: Inst) -> (String, &'static str) {
        let data = &body[inst];
        let mut text = String::from("b");
        if !body.name(inst).is_empty() {
            _ = write!(text, ".named({})", string(body.name(inst)));
        }
        let slot_space =
            self.layout.as_ref().map_or(0, |it| it.data_layout().alloca_address_space());
        let is_odd_slot = matches!(data.op, Op::Alloca(_)) && data.ty != Type::ptr_in(slot_space);
        let (method, result) = match (!is_odd_slot).then(|| self.method(body, data)).flatten() {
            Some(method) => {
                let gives_value = !data.ty.is_void() || data.as_call().is_some();
                (
                    self.modifiers(body, data) + "." + &method,
                    if gives_value { "Value" } else { "Inst" },
                )
            }
            None => {
                let record = self.instruction(data);
                self.code.line(format!("let record = {record};"));
                (".emit(record)".into(), "Inst")
            }
        };
        (text + &method, result)
    }

    fn modifiers(&mut self, body: &Body, data: &Instruction) -> String {
        let (own, others): (Vec<_>, Vec<_>) =
            (data.flags - Flags::CLEANUP).keywords().partition(|word| MODIFIERS.contains(word));
        let mut text: String = own.iter().map(|word| format!(".{word}()")).collect();
        if !others.is_empty() {
            _ = write!(text, ".flags({})", flags("Flags", others.into_iter()));
        }
        let module = self.module;
        let type_of = |value| module.type_of(body, value).unwrap_or(&Type::Void);
        text + &match data.view() {
            View::Alloca { ty, align, .. } => self.alignment(align, Some(ty), true),
            View::Load { ty, access, .. } => self.access(access, Some(ty)),
            View::Store { value, access, .. } => self.access(access, Some(type_of(value))),
            View::CmpXchg { access, .. } | View::AtomicRmw { access, .. } => {
                self.access(access, None)
            }
            View::Fence { scope, .. } => self.scope(scope),
            _ => data.as_call().map(|call| self.call_modifiers(call)).unwrap_or_default(),
        }
    }

    /// The modifier for an alignment, unless it is the one that the layout gives to type `of`.
    fn alignment(&mut self, align: Align, of: Option<&Type>, is_slot: bool) -> String {
        let layout = self.layout.as_mut().zip(of);
        let layout = layout.and_then(|(layout, of)| layout.measure(of, &self.module.structs).ok());
        let usual = layout.map(|it| if is_slot { it.preferred_align() } else { it.abi_align() });
        if usual == Some(align) { String::new() } else { format!(".align({align})") }
    }

    /// `moved` is the type that a load or a store moves. Other accesses take their ordering later.
    fn access(&mut self, access: Access, moved: Option<&Type>) -> String {
        let is_plain = access.ordering == Ordering::NotAtomic;
        let mut text = self.alignment(access.align, moved.filter(|_| is_plain), false);
        if moved.is_some() && !is_plain {
            _ = write!(text, ".atomic(Ordering::{:?})", access.ordering);
        }
        text + &self.scope(access.scope)
    }

    fn scope(&self, scope: SyncScope) -> String {
        let name = self.module.sync_scope_name(scope).filter(|_| scope != SyncScope::SYSTEM);
        name.map(|name| format!(".syncscope({})", string(name))).unwrap_or_default()
    }

    fn call_modifiers(&mut self, call: Call) -> String {
        let callee = call.callee.as_global().and_then(|it| self.module[it].as_function());
        let mut text = String::new();
        if let Some(tail) = call.site.tail {
            _ = write!(text, ".tail(TailKind::{tail:?})");
        }
        if call.site.conv != callee.map(|callee| callee.conv).unwrap_or_default() {
            _ = write!(text, ".conv({})", convention(call.site.conv));
        }
        if !call.site.attrs.is_empty() {
            _ = write!(text, ".attrs({})", self.attribute_list(&call.site.attrs));
        }
        for (tag, operands) in call.bundles() {
            let operands = self.operands(operands, Literal::AsWritten);
            _ = write!(text, ".bundle({}, {operands})", string(tag));
        }
        text
    }

    /// The callee and the arguments.
    fn call(&mut self, call: Call) -> String {
        let (module, signature) = (self.module, &call.site.signature);
        let function = call.callee.as_global().and_then(|it| module[it].as_function());
        let callee = match module.constants.of(call.callee).map(|it| &it.kind) {
            Some(ConstKind::InlineAsm(asm)) if asm.signature == *signature => inline_asm(asm),
            _ if function.is_some_and(|it| it.signature() == signature) => {
                self.code.name(call.callee)
            }
            _ => {
                let (of, pointer) = (ty(&signature.clone().into()), self.plain(call.callee));
                format!("Callee::indirect({of}, {pointer})")
            }
        };
        let args = call.args.iter().enumerate().map(|(position, &arg)| {
            let is_typed = signature.params.get(position).is_some_and(|it| *it != Type::Metadata);
            self.operand(arg, if is_typed { Literal::Fitted } else { Literal::AsWritten })
        });
        format!("{callee}, {}", list(args.collect()))
    }

    fn plain(&mut self, value: Value) -> String {
        self.operand(value, Literal::AsWritten).text
    }

    pub(super) fn fitted(&mut self, value: Value) -> String {
        self.operand(value, Literal::Fitted).text
    }

    /// Two operands of one type, which a literal takes from the other.
    fn pair(&mut self, left: Value, right: Value) -> String {
        let left = if right.is_constant() { self.plain(left) } else { self.fitted(left) };
        format!("{left}, {}", self.fitted(right))
    }

    /// A value that is written to `address`. A literal takes the type that the address holds.
    fn stored(&mut self, body: &Body, value: Value, address: Value) -> String {
        let held = match address.as_inst().filter(|&it| self.code.own(it).is_some()) {
            Some(inst) => match body[inst].view() {
                View::Alloca { ty, .. } => Some(ty.clone()),
                _ => None,
            },
            None => address.as_global().map(|global| self.module[global].value_type()),
        };
        let fits = held.as_ref() == self.module.type_of(body, value).ok();
        self.operand(value, if fits { Literal::Fitted } else { Literal::Refused }).text
    }

    fn blocks(&mut self, blocks: &[Value]) -> String {
        format!("&[{}]", joined(blocks.iter().map(|&block| self.code.name(block))))
    }

    fn optional_block(&mut self, block: Option<Block>) -> String {
        block.map_or("None".into(), |block| format!("Some({})", self.code.name(block)))
    }

    /// A pad as a `Value`. In unreachable code it may not exist yet, and its stand-in borrows `b`.
    fn pad(&mut self, pad: Value) -> String {
        let text = self.value(pad);
        if self.code.own(pad).is_some() {
            return text;
        }
        self.code.line(format!("let pad = {text};"));
        "pad".into()
    }

    fn parent_pad(&mut self, pad: Value) -> String {
        if pad.is_constant() { "None".into() } else { format!("Some({})", self.pad(pad)) }
    }

    fn switch_cases(&mut self, switch: &Instruction, default: &str) -> String {
        let cases = switch.cases().map(|(case, _)| self.operand(case, Literal::Fitted)).collect();
        let cases = of_one_type(cases).into_iter().zip(switch.cases());
        match joined(cases.map(|(case, (_, to))| format!("({case}, {})", self.code.name(to)))) {
            cases if cases.is_empty() => format!("[(0, {default}); 0]"),
            cases => format!("[{cases}]"),
        }
    }

    /// The method and its arguments, if the builder has one for this.
    fn method(&mut self, body: &Body, data: &Instruction) -> Option<String> {
        macro_rules! call {
            ($method:expr $(, $argument:expr)*) => {{
                let arguments: &[String] = &[$($argument.to_string()),*];
                format!("{}({})", $method, joined(arguments))
            }};
        }
        let ordering = |ordering: Ordering| format!("Ordering::{ordering:?}");
        let one = |count| self.module.constants.of(count) == Some(&1i32.into());
        Some(match data.view() {
            View::Alloca { ty: of, count, .. } if one(count) => call!("alloca", ty(of)),
            View::Alloca { ty: of, count, .. } => call!("alloca_array", ty(of), self.plain(count)),
            View::Load { ty: of, address, .. } => call!("load", ty(of), self.plain(address)),
            View::Store { value, address, .. } => {
                call!("store", self.stored(body, value, address), self.plain(address))
            }
            View::Gep { source, base, indices } => {
                // A literal `true` would be widened to keep it positive.
                let has_bit =
                    indices.iter().any(|&it| self.module.type_of(body, it) == Ok(&Type::I1));
                let mode = if has_bit { Literal::Refused } else { Literal::AsWritten };
                call!("gep", ty(source), self.plain(base), self.operands(indices, mode))
            }
            View::Fence { ordering: it, .. } => call!("fence", ordering(it)),
            View::CmpXchg { address, expected, new, access, failure } => {
                let [expected, new] = [expected, new].map(|it| self.stored(body, it, address));
                let (success, failure) = (ordering(access.ordering), ordering(failure));
                call!("cmpxchg", self.plain(address), expected, new, success, failure)
            }
            View::AtomicRmw { op, address, value, access } => {
                let (op, value) = (format!("RmwOp::{op:?}"), self.stored(body, value, address));
                call!("atomic_rmw", op, self.plain(address), value, ordering(access.ordering))
            }
            View::VaArg { list, ty: of } => call!("va_arg", self.plain(list), ty(of)),

            View::FNeg { value } | View::Freeze { value } => {
                call!(data.op.name(), self.plain(value))
            }
            View::Binary { op, left, right } => call!(op, self.pair(left, right)),
            View::Cast { op, value, to } => call!(op, self.plain(value), ty(to)),
            View::ICmp { predicate, left, right } => {
                call!("icmp", format!("IntPredicate::{predicate:?}"), self.pair(left, right))
            }
            View::FCmp { predicate, left, right } => {
                call!("fcmp", format!("FloatPredicate::{predicate:?}"), self.pair(left, right))
            }
            View::Select { condition, then, otherwise } => {
                call!("select", self.plain(condition), self.pair(then, otherwise))
            }
            View::Phi => call!("phi", ty(&data.ty)),
            View::ExtractElement { vector, index } => {
                call!("extract_element", self.plain(vector), self.plain(index))
            }
            View::InsertElement { vector, element, index } => {
                call!("insert_element", self.plain(vector), self.fitted(element), self.plain(index))
            }
            View::ShuffleVector { left, right, mask } => {
                call!("shuffle_vector", self.pair(left, right), self.plain(mask))
            }
            View::ExtractValue { aggregate, path } => {
                call!("extract_value", self.plain(aggregate), format!("&{path:?}"))
            }
            View::InsertValue { aggregate, member, path } => {
                let path = format!("&{path:?}");
                call!("insert_value", self.plain(aggregate), self.fitted(member), path)
            }

            View::Call(it) => call!("call", self.call(it)),
            View::Invoke { call, normal, unwind } => {
                call!("invoke", self.call(call), self.code.name(normal), self.code.name(unwind))
            }
            View::CallBr { call, default, indirect } => {
                call!("call_br", self.call(call), self.code.name(default), self.blocks(indirect))
            }
            View::Ret { value: Some(value) } => call!("ret", self.fitted(value)),
            View::Ret { value: None } => call!("ret_void"),
            View::Br { dest } => call!("br", self.code.name(dest)),
            View::CondBr { condition, then, otherwise } => {
                call!(
                    "cond_br",
                    self.plain(condition),
                    self.code.name(then),
                    self.code.name(otherwise)
                )
            }
            View::Switch { value, default } => {
                let default = self.code.name(default);
                call!("switch", self.plain(value), default, self.switch_cases(data, &default))
            }
            View::IndirectBr { address, dests } => {
                call!("indirect_br", self.plain(address), self.blocks(dests))
            }
            View::Unreachable => call!("unreachable"),

            View::LandingPad { clauses } => {
                let cleanup = data.flags.contains(Flags::CLEANUP);
                call!(
                    "landing_pad",
                    ty(&data.ty),
                    cleanup,
                    self.operands(clauses, Literal::AsWritten)
                )
            }
            View::Resume { exception } => call!("resume", self.plain(exception)),
            View::CatchSwitch { parent, handlers, unwind } => {
                let unwind = self.optional_block(unwind);
                call!("catch_switch", self.parent_pad(parent), self.blocks(handlers), unwind)
            }
            View::CatchPad { switch, args } => {
                call!("catch_pad", self.pad(switch), self.operands(args, Literal::AsWritten))
            }
            View::CleanupPad { parent, args } => {
                call!(
                    "cleanup_pad",
                    self.parent_pad(parent),
                    self.operands(args, Literal::AsWritten)
                )
            }
            View::CatchRet { pad, dest } => call!("catch_ret", self.pad(pad), self.code.name(dest)),
            View::CleanupRet { pad, unwind } => {
                call!("cleanup_ret", self.pad(pad), self.optional_block(unwind))
            }
            View::DebugLabel { .. } | View::DebugVariable { .. } | View::Malformed => return None,
        })
    }
}
