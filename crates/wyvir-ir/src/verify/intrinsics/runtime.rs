//! Intrinsics for language runtimes: garbage collection, deoptimisation, frames and coroutines.

use super::IntrinsicCall;
use crate::attr::{AttrKind, packed};
use crate::constant::ConstKind;
use crate::instruction::{Call, Op};
use crate::types::FunctionType;
use crate::verify::Check;
use crate::verify::body::BodyChecker;
use crate::{Inst, Type, Value};

/// How many arguments of a statepoint come before those of the call that it wraps.
const STATEPOINT_HEADER: usize = 5;

/// The signature of the function that a statepoint calls.
fn wrapped_signature<'a>(statepoint: &Call<'a>) -> Option<&'a FunctionType> {
    match statepoint.site.attrs.param(2).ty(AttrKind::ElementType)? {
        Type::Function(signature) => Some(signature),
        _ => None,
    }
}

impl<'a> BodyChecker<'a, '_> {
    pub(super) fn runtime_intrinsic(&mut self, it: &IntrinsicCall<'a, '_>) -> Check {
        let (module, body, args) = (self.module, self.body, it.args);
        let stripped = |index: usize| module.strip_address(body, args[index]);
        let global =
            |index: usize| stripped(index).as_global().and_then(|it| module.globals.get(it).ok());
        let uses_gc = || it.needs(self.function.gc.is_some(), "a function with a `gc`");
        match it.name {
            "gcread" | "gcwrite" => uses_gc(),
            "gcroot" => {
                let Some(Op::Alloca(slot)) = self.definition(stripped(0)).map(|data| &data.op)
                else {
                    return it.needs(false, "an `alloca` as its root");
                };
                it.needs(args[1].is_constant(), "a constant as its second argument")?;
                let is_null = module.constants.of(args[1]).is_some_and(|it| it.is_zero());
                it.needs(
                    slot.ty.is_ptr() || !is_null,
                    "a root that is a pointer, or else a description of it",
                )?;
                uses_gc()
            }
            "experimental.gc.statepoint" => {
                uses_gc()?;
                self.deferred.push(it.inst);
                self.statepoint(it)
            }
            "experimental.gc.result" | "experimental.gc.relocate" => {
                uses_gc()?;
                self.deferred.push(it.inst);
                Ok(())
            }
            "experimental.gc.get.pointer.base" => {
                it.needs(*it.ret == it.params[0], "a result of its argument's type")
            }
            "experimental.guard" | "experimental.deoptimize" => {
                it.needs(
                    it.call.site.bundles.iter().any(|bundle| bundle.tag == "deopt"),
                    "a \"deopt\" bundle",
                )?;
                let next = self.following(it.inst).map(|next| &body[next]);
                let returns = next.is_some_and(|ret| {
                    ret.op == Op::Ret && ret.operands.iter().all(|&value| value == it.inst.into())
                });
                let fits = it.name == "experimental.guard"
                    || (returns && *it.ret == self.function.signature().ret);
                it.needs(fits, "to be followed by a `ret` of its result")
            }
            "init.trampoline" => {
                it.needs(global(1).is_some_and(|it| it.as_function().is_some()), "a function")
            }
            "localescape" => {
                it.needs(body.block_of(it.inst) == body.entry(), "to be in the entry block")?;
                let is_static = |slot: Value| {
                    let data =
                        self.definition(slot).filter(|data| matches!(data.op, Op::Alloca(_)));
                    data.is_some_and(|data| data.operands.iter().all(|count| count.is_constant()))
                        || module
                            .constants
                            .of(slot)
                            .is_some_and(|it| it.ty.is_ptr() && it.is_zero())
                };
                it.needs(
                    (0..args.len()).map(stripped).all(is_static),
                    "slots of a fixed size from `alloca`",
                )?;
                self.deferred.push(it.inst);
                Ok(())
            }
            "localrecover" => {
                let is_defined =
                    global(0).and_then(|it| it.as_function()).is_some_and(|it| !it.body.is_empty());
                it.needs(is_defined, "a function that this module defines")
            }
            "eh.exceptioncode" | "eh.exceptionpointer" => it.needs(
                self.definition(args[0]).is_some_and(|pad| pad.op == Op::CatchPad),
                "a `catchpad`",
            ),
            "coro.id" if !module.constants.of(stripped(3)).is_some_and(|it| it.is_zero()) => {
                let info = global(3).and_then(|it| it.as_variable()).filter(|it| it.constant);
                it.needs(
                    info.is_some_and(|it| it.initializer.is_some() && it.ty.is_aggregate()),
                    "null or a constant struct or array as its last argument",
                )
            }
            "call.preallocated.setup" => {
                self.deferred.push(it.inst);
                Ok(())
            }
            "call.preallocated.arg" | "call.preallocated.teardown" => {
                let setup = self
                    .intrinsic_behind(args[0])
                    .filter(|(name, _)| *name == "call.preallocated.setup");
                let Some((_, setup)) = setup else {
                    return it.needs(false, "the result of `llvm.call.preallocated.setup`");
                };
                let Some(&index) = args.get(1) else { return Ok(()) };
                it.needs(
                    it.call.site.attrs.function.has(AttrKind::Preallocated),
                    "a `preallocated` attribute",
                )?;
                let (index, count) =
                    (module.constants.as_u64(index), module.constants.as_u64(setup.args[0]));
                it.needs(
                    index.is_some() && index < count,
                    "a constant index below the count of its setup",
                )
            }
            _ => Ok(()),
        }
    }

    fn statepoint(&self, it: &IntrinsicCall<'a, '_>) -> Check {
        let number = |value| self.module.constants.as_u64(value);
        let memory = it.call.site.attrs.function.int(AttrKind::Memory).unwrap_or(u64::MAX);
        let writes = memory & packed::memory_everywhere(2) != 0 && memory > 0b11;
        it.needs(writes, "to be free to write all memory")?;
        it.needs(
            number(it.args[1]).is_some_and(|bytes| bytes < 1 << 31),
            "a number of bytes that is not negative",
        )?;
        it.needs(matches!(number(it.args[4]), Some(0..=3)), "flags from 0 to 3")?;
        let Some(wrapped) = wrapped_signature(it.call) else {
            return it.needs(false, "an `elementtype` with the signature of its callee");
        };
        it.needs(!wrapped.variadic || wrapped.ret.is_void(), "a variadic callee to return `void`")?;
        let rest = &it.args[STATEPOINT_HEADER..];
        let passed = number(it.args[3])
            .and_then(|count| rest.split_at_checked(usize::try_from(count).ok()?));
        let Some((passed, &[transition, deopt])) = passed else {
            return it.needs(false, "as many arguments as it counts, and then two zeros");
        };
        it.needs(
            number(transition) == Some(0) && number(deopt) == Some(0),
            "two zeros after the callee's arguments",
        )?;
        let fixed = if wrapped.variadic { wrapped.params.len() } else { passed.len() };
        let fits = passed.iter().take(fixed).map(|&arg| self.type_of(arg)).eq(&wrapped.params);
        it.needs(fits, "arguments of the types that its callee takes")
    }

    /// Checks the calls whose rules involve other instructions, once all are known to be well
    /// formed.
    pub(in crate::verify) fn deferred_intrinsics(&mut self) {
        let mut has_escaped = false;
        for inst in std::mem::take(&mut self.deferred) {
            let Some((name, call)) = self.intrinsic_behind(inst.into()) else { continue };
            let signature = &call.site.signature;
            let it = IntrinsicCall {
                name,
                inst,
                call: &call,
                args: call.args,
                params: &signature.params,
                ret: &signature.ret,
            };
            let check = match name {
                "localescape" => it.needs(
                    !std::mem::replace(&mut has_escaped, true),
                    "to be the only one in its function",
                ),
                "call.preallocated.setup" => self.preallocation(&it),
                "experimental.gc.statepoint" => {
                    let reads = |user: Inst| {
                        let user = self.intrinsic_behind(user.into());
                        matches!(
                            user,
                            Some(("experimental.gc.result" | "experimental.gc.relocate", _))
                        )
                    };
                    it.needs(
                        self.users(inst.into()).all(reads),
                        "its token to be used only by `gc.result` and `gc.relocate`",
                    )
                }
                _ => self.projection(&it),
            };
            self.note(inst, check);
        }
    }

    fn preallocation(&self, it: &IntrinsicCall<'a, '_>) -> Check {
        let is_helper = |user: Inst| {
            matches!(
                self.intrinsic_behind(user.into()),
                Some(("call.preallocated.arg" | "call.preallocated.teardown", _))
            )
        };
        let mut users = self.users(it.inst.into()).filter(|&user| !is_helper(user));
        let Some(user) = users.next() else { return Ok(()) };
        let is_bundled = |call: &Call<'_>| {
            call.bundles()
                .any(|(tag, operands)| tag == "preallocated" && operands == [it.inst.into()])
        };
        let Some(call) =
            self.body[user].as_call().filter(|call| is_bundled(call) && users.next().is_none())
        else {
            return it.needs(false, "its token to go to one call, in a \"preallocated\" bundle");
        };
        let callee = call.callee.as_global().and_then(|global| self.module[global].as_function());
        let is_preallocated = |&index: &usize| {
            let lists = callee.map(|callee| &callee.attrs).into_iter().chain([&call.site.attrs]);
            lists.map(|attrs| attrs.param(index)).any(|set| set.has(AttrKind::Preallocated))
        };
        let count = (0..call.args.len()).filter(is_preallocated).count() as u64;
        it.needs(
            count > 0 && self.module.constants.as_u64(it.args[0]) == Some(count),
            "the count of its call's `preallocated` arguments",
        )
    }

    /// Checks a `gc.result` or a `gc.relocate` against its statepoint.
    fn projection(&self, it: &IntrinsicCall<'a, '_>) -> Check {
        let (mut token, is_result) = (it.args[0], it.args.len() == 1);
        if self
            .module
            .constants
            .of(token)
            .is_some_and(|it| matches!(it.kind, ConstKind::Undef | ConstKind::Poison))
        {
            return Ok(());
        }
        // On the path of an exception, the landing pad stands for the statepoint that was invoked.
        if let Some(pad) =
            token.as_inst().filter(|&pad| !is_result && self.body[pad].op == Op::LandingPad)
            && let Some(&[source]) =
                self.body.block_of(pad).map(|block| self.cfg().predecessors(block))
            && let Some(invoke) = self.body.terminator(source)
        {
            token = invoke.into();
        }
        let Some(("experimental.gc.statepoint", statepoint)) = self.intrinsic_behind(token) else {
            return it.needs(false, "the token of a statepoint");
        };
        if is_result {
            return it.needs(
                wrapped_signature(&statepoint).is_none_or(|wrapped| wrapped.ret == *it.ret),
                "the result type of the statepoint's callee",
            );
        }
        let live = statepoint
            .bundles()
            .find(|(tag, _)| *tag == "gc-live")
            .map_or(statepoint.args, |(_, live)| live);
        let pointer = |index: usize| {
            live.get(usize::try_from(self.module.constants.as_u64(it.args[index])?).ok()?)
        };
        let (Some(_), Some(&derived)) = (pointer(1), pointer(2)) else {
            return it.needs(false, "constant indices into the statepoint's \"gc-live\" bundle");
        };
        let ty = self.type_of(derived);
        let fits = ty.scalar().is_ptr()
            && ty.scalar() == it.ret.scalar()
            && ty.lanes().is_some() == it.ret.lanes().is_some();
        it.needs(fits, "a result that is a pointer like the one that it relocates")
    }
}
