//! `call`, `invoke` and `callbr`.

use super::body::BodyChecker;
use super::checker::Checker;
use super::{Check, Severity, asm};
use crate::attr::{AttrKind, AttrList, AttrSet, Attribute};
use crate::constant::ConstKind;
use crate::global::Function;
use crate::instruction::{Call, CallConv, CallSite, CastOp, Flags, Op, TailKind};
use crate::{Inst, Instruction, Place, Type, Value};

/// How many call sites a thread remembers. Those that are not shared would only fill memory.
const REMEMBERED_SITES: usize = 1 << 13;

/// The intrinsics that can throw, after `llvm.`.
const INVOKABLE: &[&str] = &[
    "donothing",
    "seh.",
    "coro.resume",
    "coro.destroy",
    "coro.await.suspend.",
    "experimental.patchpoint",
    "experimental.gc.statepoint",
    "wasm.throw",
    "wasm.rethrow",
];

/// What is called, as far as the rules for attributes and types care.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum CalleeKind {
    Ordinary,
    Intrinsic,
    Assembly,
}

/// Whether any parameter has an attribute that asks something of its argument.
pub(super) fn constrains_arguments(attrs: &AttrList) -> bool {
    use AttrKind::*;
    let kinds = [ImmArg, InAlloca, SwiftError, Preallocated];
    attrs.params().iter().any(|set| kinds.iter().any(|&kind| set.has(kind)))
}

impl<'a> Checker<'a> {
    /// Checks what all calls that share a site have in common, and says whether it
    /// [constrains arguments](constrains_arguments).
    fn site(&mut self, site: &'a CallSite, kind: CalleeKind) -> Check<bool> {
        if let Some(&constrains) = self.sound_sites.get(&(site, kind)) {
            return Ok(constrains);
        }
        let CallSite { signature, conv, attrs, .. } = site;
        self.types.signature(signature)?;
        self.attributes(attrs, signature, kind)?;
        ensure!(conv.0 <= CallConv::MAX.0, "`{conv}` is above the highest calling convention");
        ensure!(!attrs.function.has(AttrKind::JumpTable), "`jumptable` is not for calls");
        ensure!(is_callable(*conv), "a `{conv}` function cannot be called");
        for ty in signature
            .params
            .iter()
            .chain([&signature.ret])
            .filter(|_| kind != CalleeKind::Intrinsic)
        {
            let is_special =
                matches!(ty, Type::Metadata | Type::Token) || signature.ret == Type::X86Amx;
            ensure!(
                !is_special,
                "only an intrinsic can take `metadata` or `token`, or return `token` or `x86_amx`"
            );
            let can_be_wide = ty.is_aggregate() || ty.lanes().is_some();
            let is_over_aligned =
                can_be_wide && self.types.measure(ty).is_ok_and(|it| it.is_over_aligned());
            ensure!(!is_over_aligned, "`{ty}` needs too large an alignment to be passed");
        }
        if self.sound_sites.len() == REMEMBERED_SITES {
            self.sound_sites.clear();
        }
        let constrains = constrains_arguments(attrs);
        self.sound_sites.insert((site, kind), constrains);
        Ok(constrains)
    }
}

fn is_callable(conv: CallConv) -> bool {
    use CallConv as C;
    let is_shader = matches!(conv, C::AMDGPU_CS | C::AMDGPU_ES | C::AMDGPU_GS | C::AMDGPU_HS)
        || matches!(conv, C::AMDGPU_LS | C::AMDGPU_PS | C::AMDGPU_VS | C::AMDGPU_GFX_WHOLE_WAVE)
        || matches!(conv, C::AMDGPU_CS_CHAIN | C::AMDGPU_CS_CHAIN_PRESERVE);
    !is_shader && !matches!(conv, C::AMDGPU_KERNEL | C::SPIR_KERNEL)
}

impl<'a> BodyChecker<'a, '_> {
    pub fn call(&mut self, inst: Inst, data: &'a Instruction) -> Check {
        let Some(call) = data.as_call() else { return Ok(()) };
        let (site, global) = (call.site, call.callee.as_global());
        let traits = global.map(|global| &self.checker.survey.globals[global.index()]);
        let callee = global.and_then(|global| self.module[global].as_function());
        let kind = match self.module.constants.of(call.callee).map(|constant| &constant.kind) {
            Some(ConstKind::InlineAsm(asm)) => {
                let is_goto = matches!(data.op, Op::CallBr(_));
                asm::check_call(asm, &call, if is_goto { call.dests.len() - 1 } else { 0 })?;
                ensure!(!is_goto || !asm.unwind, "the assembly of a `callbr` cannot `unwind`");
                CalleeKind::Assembly
            }
            _ if traits.is_some_and(|traits| traits.is_reserved) => CalleeKind::Intrinsic,
            _ => self.checker.live_constant(call.callee).map(|()| CalleeKind::Ordinary)?,
        };
        let name = global
            .filter(|_| kind == CalleeKind::Intrinsic)
            .map(|it| &self.module[it].name()["llvm.".len()..]);
        let is_named = |prefix: &str| name.is_some_and(|name| name.starts_with(prefix.as_bytes()));
        match data.op {
            Op::Invoke(_) if kind == CalleeKind::Intrinsic => {
                ensure!(
                    INVOKABLE.iter().any(|it| is_named(it)),
                    "{} cannot be invoked; use `call`",
                    self.spell(call.callee)
                );
            }
            Op::CallBr(_) => ensure!(
                kind == CalleeKind::Assembly || is_named("amdgcn.kill"),
                "`callbr` needs inline assembly"
            ),
            _ => {}
        }

        let constrains = self.checker.site(site, kind)?;
        ensure!(
            site.attrs.params().len() <= call.args.len(),
            "there are attributes past the last argument"
        );
        for index in site.signature.params.len()..call.args.len() {
            self.variadic_argument(&call, index, kind, is_named("experimental.gc.statepoint"))?;
        }
        if constrains || traits.is_some_and(|traits| traits.constrains_arguments) {
            (0..site.signature.params.len())
                .try_for_each(|index| self.argument(&call, callee, index))?;
        }
        let set = &site.attrs.function;
        if set.has(AttrKind::Speculatable) {
            let fits = callee.is_some_and(|it| it.attrs.function.has(AttrKind::Speculatable));
            ensure!(fits, "a call can be `speculatable` only if its callee is");
        }
        let fits = !set.has(AttrKind::Preallocated) || is_named("call.preallocated.arg");
        ensure!(fits, "only a call of `llvm.call.preallocated.arg` can be `preallocated`");
        if !site.bundles.is_empty() {
            self.bundles(&call, callee)?;
        }
        if site.tail == Some(TailKind::MustTail) {
            ensure!(kind != CalleeKind::Assembly, "inline assembly cannot be `musttail`");
            self.must_tail(inst, site, kind)?;
        }
        if self.subprogram.is_some() && self.body.location(inst).is_none() {
            self.checker.note_debug(self.at(inst), self.unlocated_call(call.callee));
        }
        if let Some(callee) =
            callee.filter(|it| it.conv != site.conv || *it.signature() != site.signature)
            && kind == CalleeKind::Ordinary
        {
            self.mismatched_call(inst, &call, callee);
        }
        match callee.filter(|_| kind == CalleeKind::Intrinsic) {
            Some(callee) => self.intrinsic_call(
                inst,
                &call,
                callee,
                traits.and_then(|it| it.intrinsic.as_ref()),
            ),
            None => Ok(()),
        }
    }

    /// Warns of a direct call that disagrees with its callee. LLVM takes it, and may delete it.
    #[cold]
    fn mismatched_call(&mut self, inst: Inst, call: &Call<'a>, callee: &Function) {
        let (used, declared) = (&call.site.signature, callee.signature());
        // C calls a function that has no prototype as if it were variadic.
        let is_unprototyped = used.ret == declared.ret
            && ((declared.variadic && declared.params.is_empty())
                || (used.variadic && used.params == declared.params));
        let (declared, used) = if callee.conv != call.site.conv {
            (callee.conv.to_string(), call.site.conv.to_string())
        } else if is_unprototyped {
            return;
        } else {
            (Type::from(declared.clone()).to_string(), Type::from(used.clone()).to_string())
        };
        let Some(global) = call.callee.as_global() else { return };
        let message =
            format!("{} is declared as `{declared}`, but called as `{used}`", self.spell(global));
        self.checker
            .report(Severity::Warning, self.at(inst), message)
            .relate(Place::Global(global), "it is declared here");
    }

    fn variadic_argument(
        &mut self,
        call: &Call<'a>,
        index: usize,
        kind: CalleeKind,
        is_statepoint: bool,
    ) -> Check {
        let (set, ty) = (call.site.attrs.param(index), self.type_of(call.args[index]));
        ensure!(
            *ty != Type::Metadata || kind == CalleeKind::Intrinsic,
            "only an intrinsic can take `metadata`"
        );
        ensure!(
            !set.has(AttrKind::StructRet) || is_statepoint,
            "a variadic argument cannot be `sret`"
        );
        ensure!(
            !set.has(AttrKind::InAlloca) || index + 1 == call.args.len(),
            "`inalloca` is only for the last argument"
        );
        self.checker.param_attributes(set, ty, &call.site.signature.ret)
    }

    /// Checks what the attributes of a parameter, on the call or on the callee, ask of its
    /// argument.
    fn argument(&self, call: &Call<'a>, callee: Option<&Function>, index: usize) -> Check {
        let (arg, own, position) = (call.args[index], call.site.attrs.param(index), index + 1);
        let callee = callee.filter(|callee| *callee.signature() == call.site.signature);
        let declared = callee.map_or(const { &AttrSet::EMPTY }, |callee| callee.attrs.param(index));
        let has = |kind| own.has(kind) || declared.has(kind);
        if has(AttrKind::ImmArg) {
            // LLVM gives a target's intrinsic its attributes, whatever the declaration says.
            let is_reserved = call.callee.as_global().is_some_and(|it| {
                let traits = &self.checker.survey.globals[it.index()];
                traits.is_reserved && traits.intrinsic.is_none()
            });
            ensure!(
                is_reserved || declared.has(AttrKind::ImmArg),
                "argument {position} can be `immarg` only if the parameter is"
            );
            let kind = self.module.constants.of(arg).map(|constant| &constant.kind);
            let is_number = matches!(kind, Some(ConstKind::Int(_) | ConstKind::Float(_)));
            ensure!(
                is_number,
                "argument {position} of {} must be a constant number",
                self.spell(call.callee)
            );
        }
        if has(AttrKind::Preallocated) {
            let has_bundle = call.site.bundles.iter().any(|bundle| bundle.tag == "preallocated");
            let fits = has_bundle != (call.site.tail == Some(TailKind::MustTail));
            ensure!(
                fits,
                "a `preallocated` argument needs either a \"preallocated\" bundle or `musttail`"
            );
        }
        if has(AttrKind::InAlloca) || has(AttrKind::SwiftError) {
            let base = self.module.strip_offsets(self.body, arg);
            let slot = self
                .definition(base)
                .filter(|it| matches!(it.op, Op::Alloca(_)))
                .map(|it| it.flags);
            let fits = !has(AttrKind::InAlloca)
                || slot.is_none_or(|flags| flags.contains(Flags::INALLOCA));
            ensure!(fits, "an `inalloca` argument must come from an `alloca inalloca`");
            let fits = !has(AttrKind::SwiftError)
                || slot.is_some_and(|flags| flags.contains(Flags::SWIFTERROR))
                || arg.as_arg().is_some_and(|it| {
                    self.function.attrs.param(it.index()).has(AttrKind::SwiftError)
                });
            ensure!(fits, "a `swifterror` argument must be a `swifterror` slot or parameter");
        }
        Ok(())
    }

    fn must_tail(&self, inst: Inst, site: &CallSite, kind: CalleeKind) -> Check {
        let (caller, callee, conv) = (self.function.signature(), &site.signature, site.conv);
        let same = |holds: bool, what: &str| {
            ensure!(holds, "`musttail` needs the caller and the callee to have the same {what}");
            Ok(())
        };
        same(caller.variadic == callee.variadic, "`...`")?;
        same(caller.ret == callee.ret, "return type")?;
        same(self.function.conv == conv, "calling convention")?;

        let (mut result, mut next) = (Value::from(inst), self.following(inst));
        if let Some(cast) = next.filter(|&it| {
            self.body[it].op == Op::Cast(CastOp::BitCast) && self.body[it].operands[..] == [result]
        }) {
            (result, next) = (cast.into(), self.following(cast));
        }
        let is_undefined = |value| {
            self.module
                .constants
                .of(value)
                .is_some_and(|it| matches!(it.kind, ConstKind::Undef | ConstKind::Poison))
        };
        let ret = next.map(|it| &self.body[it]).filter(|it| it.op == Op::Ret);
        let returns =
            ret.is_some_and(|ret| ret.operands.iter().all(|&it| it == result || is_undefined(it)));
        ensure!(returns, "a `musttail` call must be followed by a `ret` of its result");

        use AttrKind::*;
        if matches!(conv, CallConv::TAIL | CallConv::SWIFT_TAIL) {
            for set in self.function.attrs.params().iter().chain(site.attrs.params()) {
                if let Some(kind) = [InAlloca, InReg, SwiftError, Preallocated, ByRef]
                    .iter()
                    .find(|&&it| set.has(it))
                {
                    fail!(
                        "`musttail` in `{conv}` does not allow `{kind}` on the caller or the call"
                    );
                }
            }
            ensure!(!caller.variadic, "`musttail` in `{conv}` does not allow a variadic function");
            return Ok(());
        }
        same(kind == CalleeKind::Intrinsic || caller.params == callee.params, "parameter types")?;
        fn passing(set: &AttrSet) -> impl Iterator<Item = &Attribute> {
            set.iter().filter(|attribute| match attribute.kind() {
                Some(StructRet | ByVal | InAlloca | InReg | AlignStack | Preallocated | ByRef) => {
                    true
                }
                Some(SwiftSelf | SwiftAsync | SwiftError) => true,
                kind => kind == Some(Align) && (set.has(ByVal) || set.has(ByRef)),
            })
        }
        let agrees =
            |index| passing(self.function.attrs.param(index)).eq(passing(site.attrs.param(index)));
        same((0..caller.params.len()).all(agrees), "attributes for how arguments are passed")
    }
}
