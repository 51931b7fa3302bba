//! Which functions LLVM may well refuse. They are compiled while that can still be an error.

use bstr::BStr;
use rustc_hash::FxHashMap;
use wyvir_ir::constant::ConstKind;
use wyvir_ir::global::Function;
use wyvir_ir::instruction::{Call, CallConv, Op};
use wyvir_ir::intrinsic::{self, Intrinsic};
use wyvir_ir::{Module, Type, ValueKind};
use wyvir_target::Triple;

use crate::guard;

/// Whether each global of a valid module, by its index, is such a function.
pub(super) fn doubtful_functions(module: &Module, triple: &Triple) -> Vec<bool> {
    let mut doubtful = vec![false; module.globals.capacity()];
    let mut subtargets: FxHashMap<[&BStr; 2], bool> = FxHashMap::default();
    for (func, function) in module.globals.functions() {
        let attribute = |key| function.attrs.function.text(key).unwrap_or_default();
        let [cpu, features] = ["target-cpu", "target-features"].map(attribute);
        let unset = cpu.is_empty() && features.is_empty();
        let is_known = || unset || guard::check_subtarget(triple, cpu, features).is_ok();
        let is_known = *subtargets.entry([cpu, features]).or_insert_with(is_known);
        doubtful[func.global().index()] = !(is_known && is_plain(module, function));
    }
    doubtful
}

/// Whether a function has only what every back end compiles.
fn is_plain(module: &Module, function: &Function) -> bool {
    let body = &function.body;
    is_plain_convention(function.conv)
        && function.gc.is_none()
        && function.signature().params.iter().all(is_plain_type)
        && body.all_insts().map(|inst| &body[inst]).all(|inst| {
            is_plain_type(&inst.ty)
                && !matches!(inst.op, Op::VaArg)
                && inst.as_call().is_none_or(|call| is_plain_call(module, call))
        })
}

fn is_plain_call(module: &Module, call: Call) -> bool {
    let special = match call.callee.kind() {
        ValueKind::Global(callee) => !is_plain_callee(module[callee].name()),
        _ => (module.constants.of(call.callee))
            .is_some_and(|callee| matches!(callee.kind, ConstKind::InlineAsm(_))),
    };
    !special && is_plain_convention(call.site.conv)
}

/// Whether `name` is an ordinary function's, or that of an intrinsic that every back end has.
fn is_plain_callee(name: &BStr) -> bool {
    const RARE: [&str; 3] = ["llvm.experimental.", "llvm.instrprof.", "llvm.call.preallocated."];
    let is_rare = RARE.iter().any(|prefix| name.starts_with(prefix.as_bytes()));
    let is_hint = name == "llvm.experimental.noalias.scope.decl";
    !intrinsic::is_reserved(name) || is_hint || (Intrinsic::lookup(name).is_some() && !is_rare)
}

fn is_plain_convention(convention: CallConv) -> bool {
    matches!(convention, CallConv::C | CallConv::FAST | CallConv::COLD | CallConv::TAIL)
}

/// Tokens are what funclets, coroutines and statepoints are made of.
fn is_plain_type(ty: &Type) -> bool {
    let scalable = ty.lanes().is_some_and(|(_, scalable)| scalable);
    !scalable && !matches!(ty, Type::Token | Type::X86Amx | Type::Target(_))
}
