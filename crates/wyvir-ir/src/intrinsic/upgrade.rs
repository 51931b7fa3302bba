//! What LLVM does to intrinsics as it reads a module: it gives them today's names, signatures and
//! attributes. New declarations go at the end, in the order in which LLVM would add them.

use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Intrinsic, is_reserved};
use crate::attr::{AttrKind, AttrList, Attribute};
use crate::global::{Function, GlobalData};
use crate::instruction::{BinaryOp, Call, CallSite, Op};
use crate::metadata::{MdKind, Metadata};
use crate::types::FunctionType;
use crate::{Constant, Func, Global, Inst, Instruction, Module, Type, Value};

/// The start of an old name, and what stands there today.
const RENAMED: &[(&str, &str)] = &[
    ("llvm.experimental.vector.reduce.v2.", "llvm.vector.reduce."),
    ("llvm.experimental.vector.", "llvm.vector."),
    ("llvm.experimental.stepvector", "llvm.stepvector"),
    ("llvm.flt.rounds", "llvm.get.rounding"),
    ("llvm.invariant.group.barrier", "llvm.launder.invariant.group"),
    ("llvm.aarch64.thread.pointer", "llvm.thread.pointer"),
    ("llvm.arm.thread.pointer", "llvm.thread.pointer"),
];

/// The intrinsics whose calls lose their markers and attributes even to a change of name.
const CALLED_AFRESH: &[&str] = &[
    "llvm.bitreverse",
    "llvm.convert.from.fp16",
    "llvm.ctpop",
    "llvm.objectsize",
    "llvm.thread.pointer",
];

/// How the calls of an outdated declaration change.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    /// Only the callee's name.
    Name,
    /// The arguments that were added since are zero.
    Pad,
    /// The alignment at this position becomes an attribute of the pointers before it.
    Align(usize),
    /// A lifetime marker loses its size.
    Lifetime,
    /// The sign of the offset chooses between two intrinsics.
    Splice,
    /// A named struct is rebuilt from the literal one that is returned.
    NamedResult,
    /// What `llvm.coro.end` returned now comes from `llvm.coro.is_in_ramp`.
    CoroutineEnd,
    /// The calls go.
    Remove,
}

/// A declaration that must be replaced.
struct Outdated {
    func: Func,
    change: Change,
    /// The intrinsic and overload that take its place.
    successor: Option<(Intrinsic, Vec<Type>)>,
}

/// Brings the declarations of intrinsics, and their calls, up to date. One that is used in any
/// other way than it should be is left for the verifier.
pub(crate) fn upgrade(module: &mut Module) {
    let mut outdated = Vec::new();
    let reserved = module.globals.iter().filter(|(_, data)| is_reserved(data.name()));
    for func in Vec::from_iter(reserved.filter_map(|(global, _)| module.globals.as_func(global))) {
        let (name, signature) = (module.globals[func].name(), module[func].signature());
        match current(name, signature) {
            _ if !module[func].body.is_empty() => {}
            Some((intrinsic, overloads)) if intrinsic.is_mangled_as(&overloads, name) => {
                module[func].attrs = intrinsic.attrs(signature);
            }
            Some(it) => {
                let change =
                    if CALLED_AFRESH.contains(&it.0.name()) { Change::Pad } else { Change::Name };
                outdated.push(Outdated { func, change, successor: Some(it) });
            }
            None => outdated.extend(old_form(module, func)),
        }
    }
    if outdated.is_empty() {
        return;
    }
    let mut calls = find_calls(module, &outdated);
    outdated.retain(|old| calls.contains_key(&old.func.global()));
    // A successor may need the name that any of these has.
    outdated.iter().for_each(|old| _ = module.globals.erase(old.func));
    for old in outdated {
        replace(module, &old, &calls.remove(&old.func.global()).unwrap_or_default());
    }
}

/// The overload that a declaration is, if at most its name is outdated.
fn current(name: &[u8], signature: &FunctionType) -> Option<(Intrinsic, Vec<Type>)> {
    let intrinsic = lookup_old(name)?;
    Some((intrinsic, intrinsic.overloads(signature).ok()?))
}

fn lookup_old(name: &[u8]) -> Option<Intrinsic> {
    Intrinsic::lookup(name).or_else(|| {
        RENAMED.iter().find_map(|(old, new)| {
            Intrinsic::lookup([new.as_bytes(), name.strip_prefix(old.as_bytes())?].concat())
        })
    })
}

/// Recognises a declaration whose signature has since changed.
fn old_form(module: &Module, func: Func) -> Option<Outdated> {
    let (name, signature) = (module.globals[func].name(), module[func].signature());
    let outdated = |change, successor| Some(Outdated { func, change, successor });
    if name == "llvm.stackprotectorcheck" {
        return outdated(Change::Remove, None);
    }
    let (mut params, mut ret) = (signature.params.to_vec(), signature.ret.clone());
    if ["llvm.vector.splice", "llvm.experimental.vector.splice"]
        .iter()
        .any(|it| name.starts_with_str(it))
    {
        let fits =
            matches!(&params[..], [Type::Vector(_), _, Type::Int(_)]) && lookup_old(name).is_none();
        return outdated(Change::Splice, None).filter(|_| fits);
    }
    let intrinsic = lookup_old(name)?;
    let mut pad = |added: &[Type]| {
        params.extend_from_slice(added);
        Change::Pad
    };
    let change = match (&intrinsic.name()["llvm.".len()..], &signature.params[..]) {
        ("ctlz" | "cttz", [_]) | ("objectsize", [_, _, _]) => pad(&[Type::I1]),
        ("objectsize", [_, _]) => pad(&[Type::I1, Type::I1]),
        ("ptr.annotation" | "var.annotation", [_, text, _, _]) => pad(std::slice::from_ref(text)),
        ("coro.end", [_, _] | [_, _, _]) if ret == Type::I1 => {
            (params, ret) = (vec![Type::PTR, Type::I1, Type::Token], Type::Void);
            Change::CoroutineEnd
        }
        ("coro.end", [_, _]) => pad(&[Type::Token]),
        ("memcpy" | "memmove" | "memset", [_, _, _, _, _]) => Change::Align(3),
        ("masked.load" | "masked.gather", [_, _, _, _]) => Change::Align(1),
        ("masked.store" | "masked.scatter", [_, _, _, _]) => Change::Align(2),
        ("lifetime.start" | "lifetime.end", [size, Type::Ptr { .. }]) => {
            // LLVM leaves behind a declaration that is overloaded on the size.
            return outdated(Change::Lifetime, Some((intrinsic, vec![size.clone()])));
        }
        _ => {
            ret = Type::structure(&module.structs.body(&ret)?.fields);
            Change::NamedResult
        }
    };
    if let Change::Align(position) = change {
        params.remove(position);
    }
    outdated(change, Some((intrinsic, intrinsic.infer(&params, Some(&ret)).ok()?)))
}

/// The calls of each outdated declaration that has no other use, in the order of LLVM's use list:
/// those after the declaration from the last, and then those before it from the first.
fn find_calls(module: &Module, outdated: &[Outdated]) -> FxHashMap<Global, Vec<(Func, Inst)>> {
    let mut calls: FxHashMap<_, _> =
        outdated.iter().map(|old| (old.func.global(), Vec::new())).collect();
    let mut early = FxHashMap::default();
    let mut pinned = FxHashSet::default();
    for (func, function) in module.globals.functions() {
        if let Some(before) = calls.get_mut(&func.global()) {
            early.insert(func.global(), std::mem::take(before));
        }
        for inst in function.body.all_insts() {
            let data = &function.body[inst];
            for (position, operand) in data.operands.iter().enumerate() {
                let Some(global) = operand.as_global() else { continue };
                let Some(list) = calls.get_mut(&global) else { continue };
                let signature = module[Func(global.0)].signature();
                let fits = |call: Call<'_>| {
                    call.site.signature == *signature && call.args.len() >= signature.params.len()
                };
                if position == 0 && data.as_call().is_some_and(fits) {
                    list.push((func, inst));
                } else {
                    pinned.insert(global);
                }
            }
        }
    }
    let in_constants = module.constants.iter().flat_map(|(_, it)| it.operands().iter().copied());
    let in_globals = module.globals.iter().flat_map(|(_, data)| data.operands());
    let in_metadata = module.metadata.iter().filter_map(|(_, metadata)| match metadata {
        Metadata::Value(value) => Some(*value),
        _ => None,
    });
    let elsewhere = in_constants.chain(in_globals).chain(in_metadata).filter_map(Value::as_global);
    elsewhere.chain(pinned).for_each(|global| _ = calls.remove(&global));
    for (global, list) in &mut calls {
        list.reverse();
        list.extend(early.remove(global).unwrap_or_default());
    }
    calls
}

fn replace(module: &mut Module, old: &Outdated, calls: &[(Func, Inst)]) {
    let mut successor = None;
    if let Some((intrinsic, overloads)) = &old.successor {
        successor = module.declare_intrinsic(*intrinsic, overloads).ok();
        let name = intrinsic.mangle(overloads);
        if old.change == Change::Lifetime && module.globals.named(&name).is_none() {
            let function = Function::new(FunctionType::new(Type::Void, overloads, false));
            module.globals.add(GlobalData::new(name, function));
        }
    }
    for &(func, inst) in calls {
        let mut call = OldCall { module, func, inst };
        match (old.change, successor, &old.successor) {
            (Change::Remove, ..) => call.erase(),
            (Change::Splice, ..) => _ = call.splice(),
            (Change::Lifetime, _, Some((intrinsic, _))) => call.lifetime(*intrinsic),
            (Change::Name, Some(callee), _) => call.data().operands[0] = callee.into(),
            (Change::Pad, Some(callee), _) => call.pad(callee),
            (Change::Align(position), Some(callee), _) => call.move_align(callee, position),
            (Change::CoroutineEnd, Some(callee), _) => _ = call.end_coroutine(callee),
            (Change::NamedResult, Some(callee), _) => call.rebuild_result(callee),
            _ => {}
        }
    }
}

/// A call that is being upgraded. It keeps its handle, and so its uses and its place in the source.
struct OldCall<'a> {
    module: &'a mut Module,
    func: Func,
    inst: Inst,
}

impl OldCall<'_> {
    fn data(&mut self) -> &mut Instruction {
        &mut self.module[self.func].body[self.inst]
    }

    fn call(&self) -> Call<'_> {
        self.module[self.func].body[self.inst].as_call().expect("only calls are upgraded")
    }

    fn erase(&mut self) {
        _ = self.module[self.func].body.erase(self.inst);
    }

    /// Makes it a plain call of `callee`. Only an `invoke` keeps its destinations.
    fn redirect(&mut self, callee: Func, args: &[Value], attrs: AttrList) {
        let signature = self.module[callee].signature().clone();
        let operands = [&[callee.into()], args, self.call().dests].concat();
        let data = self.data();
        (data.ty, data.operands) = (signature.ret.clone(), operands.into());
        if let Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) = &mut data.op {
            let indirect_dests = site.indirect_dests;
            *site = Arc::new(CallSite { attrs, indirect_dests, ..CallSite::new(signature) });
        }
    }

    /// Removes the attachments but for the location.
    fn drop_attachments(&mut self) {
        let body = &mut self.module[self.func].body;
        for (kind, _) in body.attachments(self.inst).to_vec() {
            body.attach(self.inst, kind, None);
        }
    }

    fn pad(&mut self, callee: Func) {
        let mut args = self.call().args.to_vec();
        let signature = self.module[callee].signature().clone();
        let added = signature.params.iter().skip(args.len());
        args.extend(added.map(|ty| self.module.constants.add(Constant::zero(ty))));
        self.redirect(callee, &args, AttrList::default());
        self.drop_attachments();
    }

    fn move_align(&mut self, callee: Func, position: usize) {
        let call = self.call();
        let (mut args, old, tail) = (call.args.to_vec(), call.site.attrs.clone(), call.site.tail);
        let given = self.module.constants.as_u64(args.remove(position)).filter(|&bytes| bytes > 0);
        let signature = self.module[callee].signature().clone();
        let is_masked = position < 3;
        let (mut attrs, mut align) = (AttrList::default(), given);
        if is_masked {
            let data = if position == 1 { &signature.ret } else { &signature.params[0] };
            let natural = self.module.layout.abi_align(data.scalar(), &self.module.structs);
            align = given.or(natural.ok().map(|it| it.bytes()));
        } else {
            let params = [0, 1, 2, 4].map(|index| old.param(index).clone());
            attrs = AttrList::new(old.function, old.ret, &params);
        }
        let pointers = if is_masked { position - 1..position } else { 0..2 };
        for index in pointers.filter(|&index| signature.params[index].scalar().is_ptr()) {
            let mut set = attrs.param(index).clone();
            set.remove(AttrKind::Align);
            align.inspect(|&bytes| set.insert(Attribute::Int(AttrKind::Align, bytes)));
            attrs.set_param(index, set);
        }
        self.redirect(callee, &args, attrs);
        match self.data().call_site_mut() {
            Some(site) if is_masked => site.tail = tail,
            _ => self.drop_attachments(),
        }
    }

    fn lifetime(&mut self, intrinsic: Intrinsic) {
        let body = &self.module[self.func].body;
        let slot = self.module.strip_address(body, self.call().args[1]);
        let alloca = slot.as_inst().map(|inst| &body[inst]);
        let ty = alloca.filter(|data| matches!(data.op, Op::Alloca(_))).map(|data| data.ty.clone());
        match ty.and_then(|ty| self.module.declare_intrinsic(intrinsic, &[ty]).ok()) {
            Some(callee) => {
                self.redirect(callee, &[slot], AttrList::default());
                self.drop_attachments();
            }
            // Markers on anything but a stack slot no longer mean anything.
            None => self.erase(),
        }
    }

    fn splice(&mut self) -> Option<()> {
        let [left, right, offset] = self.call().args.try_into().ok()?;
        let offset = self.module.constants.as_int(offset)?.to_i64()?;
        let name = if offset < 0 { "llvm.vector.splice.right" } else { "llvm.vector.splice.left" };
        let overloads = [self.data().ty.clone()];
        let callee = self.module.declare_intrinsic(Intrinsic::lookup(name)?, &overloads).ok()?;
        let distance = self.module.constants.int(Type::I32, offset.unsigned_abs());
        self.redirect(callee, &[left, right, distance], AttrList::default());
        self.drop_attachments();
        self.module[self.func].body.set_name(self.inst, "");
        Some(())
    }

    /// Puts a new instruction before the call, at the same location.
    fn emit(&mut self, data: Instruction) -> Value {
        let body = &mut self.module[self.func].body;
        let new = body.create(data);
        body.insert_before(self.inst, new);
        body.attach(new, MdKind::DBG, body.location(self.inst));
        new.into()
    }

    /// Moves the call to a new instruction, so that another can take over its uses.
    fn step_aside(&mut self) -> Value {
        let call = self.data().clone();
        self.emit(call)
    }

    fn end_coroutine(&mut self, callee: Func) -> Option<()> {
        self.pad(callee);
        let body = &mut self.module[self.func].body;
        if body.uses(self.inst).is_empty() {
            body.set_name(self.inst, "");
            return Some(());
        }
        self.step_aside();
        let in_ramp =
            self.module.declare_intrinsic(Intrinsic::lookup("llvm.coro.is_in_ramp")?, &[]).ok()?;
        self.redirect(in_ramp, &[], AttrList::default());
        let operands = [self.step_aside(), self.module.constants.add(true)];
        *self.data() = Instruction::new(Op::Binary(BinaryOp::Xor), Type::I1, &operands);
        Some(())
    }

    fn rebuild_result(&mut self, callee: Func) {
        let named = self.data().ty.clone();
        let (args, attrs) = (self.call().args.to_vec(), self.call().site.attrs.clone());
        self.redirect(callee, &args, attrs);
        self.drop_attachments();
        let (literal, result) = (self.data().ty.clone(), self.step_aside());
        let mut whole = self.module.constants.add(Constant::poison(&named));
        let mut fields = (0..).zip(literal.parts()).peekable();
        while let Some((index, ty)) = fields.next() {
            let path = || [index].into_iter().collect();
            let field =
                self.emit(Instruction::new(Op::ExtractValue(path()), ty.clone(), &[result]));
            let insert = Instruction::new(Op::InsertValue(path()), named.clone(), &[whole, field]);
            match fields.peek() {
                Some(_) => whole = self.emit(insert),
                None => *self.data() = insert,
            }
        }
        self.module[self.func].body.set_name(self.inst, "");
    }
}
