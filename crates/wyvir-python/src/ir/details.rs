//! An operation as an opcode and a dictionary, and back. Attributes of instructions, pickles and
//! the instructions that need no speed all go through this form.

use std::sync::Arc;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use wyvir::ir::instruction::{
    Access, Alloca, BinaryOp, Bundle, CallConv, CallSite, CastOp, DebugKind, Flags, FloatPredicate,
    IntPredicate, Op, Ordering, RmwOp, SyncScope, TailKind,
};
use wyvir::ir::{Align, Instruction};

use super::function::Function;
use super::types::Ty;

/// Marks an instruction that was given no alignment, which the reader of the text then works out.
pub const NO_ALIGN: Flags = Flags::from_bits_retain(1 << 31);

/// Marks a line that its Python object spells. The core keeps its place and operands.
pub const VERBATIM: Flags = Flags::from_bits_retain(1 << 30);

/// The opcode as llvmlite's `opname` has it.
pub fn opcode(data: &Instruction) -> &'static str {
    match &data.op {
        _ if data.flags.contains(VERBATIM) => "",
        Op::Ret if data.operands.is_empty() => "ret void",
        Op::Load(access) if access.ordering != Ordering::NotAtomic => "load atomic",
        Op::Store(access) if access.ordering != Ordering::NotAtomic => "store atomic",
        op => op.name(),
    }
}

/// The key under which the class of an instruction is found.
#[inline]
pub fn kind(data: &Instruction) -> &'static str {
    match &data.op {
        Op::Br if data.operands.len() > 1 => "cbranch",
        Op::Binary(_) => "",
        Op::Cast(_) => "cast",
        _ => opcode(data),
    }
}

/// An alignment in bytes as the core holds it, and the flag that says there was none.
#[inline]
pub fn alignment(bytes: Option<u64>) -> PyResult<(Align, Flags)> {
    match bytes {
        None => Ok((Align::ONE, NO_ALIGN)),
        Some(bytes) => Align::new(bytes).map(|align| (align, Flags::empty())).ok_or_else(|| {
            PyValueError::new_err(format!(
                "an alignment is a power of two up to 2**32, not {bytes}"
            ))
        }),
    }
}

pub fn convention(name: &str) -> PyResult<CallConv> {
    let spelled = name.replace(' ', "");
    let is_spelled =
        |conv: &CallConv| conv.to_string() == spelled || format!("cc{}", conv.0) == spelled;
    let conv = if name.is_empty() { Some(CallConv::C) } else { CallConv::from_name(name) };
    conv.or_else(|| (0..=CallConv::MAX.0).map(CallConv).find(is_spelled))
        .ok_or_else(|| PyValueError::new_err(format!("unknown calling convention '{name}'")))
}

/// Any true value that is not a marker's name means `tail`.
pub fn tail_marker(tail: &Bound<'_, PyAny>) -> PyResult<Option<TailKind>> {
    let named = || tail.extract::<&str>().ok().and_then(TailKind::from_name);
    Ok(tail.is_truthy()?.then(|| named().unwrap_or(TailKind::Tail)))
}

pub fn describe<'py>(
    py: Python<'py>,
    function: &Function,
    data: &Instruction,
) -> PyResult<Bound<'py, PyDict>> {
    let details = PyDict::new(py);
    details.set_item("flags", Vec::from_iter(data.flags.keywords()))?;
    let set_align = |align: Align| {
        details.set_item("align", (!data.flags.contains(NO_ALIGN)).then(|| align.bytes()))
    };
    let set_order = |ordering: Ordering, scope: SyncScope| {
        let leaves = function.module()?.get().0.borrow();
        let scope = leaves.core.sync_scope_name(scope).filter(|it| !it.is_empty());
        let scope = scope.map(ToString::to_string);
        drop(leaves);
        details.set_item("targetscope", scope)?;
        details.set_item("ordering", (ordering != Ordering::NotAtomic).then(|| ordering.name()))
    };
    let set_access =
        |it: &Access| set_align(it.align).and_then(|()| set_order(it.ordering, it.scope));
    match &data.op {
        Op::ICmp(predicate) => details.set_item("op", predicate.name())?,
        Op::FCmp(predicate) => details.set_item("op", predicate.name())?,
        Op::ExtractValue(path) | Op::InsertValue(path) => details.set_item("indices", &path[..])?,
        Op::Alloca(alloca) => {
            set_align(alloca.align)?;
            details.set_item("allocated_type", function.python_type(py, &alloca.ty)?)?;
        }
        Op::Load(access) | Op::Store(access) => set_access(access)?,
        Op::Fence(ordering, scope) => set_order(*ordering, *scope)?,
        Op::CmpXchg { access, failure } => {
            set_access(access)?;
            details.set_item("failordering", failure.name())?;
        }
        Op::AtomicRmw(operation, access) => {
            set_access(access)?;
            details.set_item("operation", operation.name())?;
        }
        Op::Gep(source) => details.set_item("source_etype", function.python_type(py, source)?)?,
        Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => {
            let signature = function.python_type(py, &site.signature.clone().into())?;
            details.set_item("signature", signature)?;
            let conv = if site.conv == CallConv::C { String::new() } else { site.conv.to_string() };
            details.set_item("cconv", conv)?;
            details.set_item("tail", site.tail.map_or("", TailKind::name))?;
            let bundles = site.bundles.iter().map(|it| (it.tag.to_string(), it.len));
            details.set_item("bundles", Vec::from_iter(bundles))?;
            details.set_item("indirect_count", site.indirect_dests)?;
        }
        Op::CatchSwitch { has_unwind } => details.set_item("has_unwind", has_unwind)?,
        Op::Debug { list, .. } => details.set_item("is_list", list)?,
        _ => {}
    }
    Ok(details)
}

struct Reader<'a, 'py> {
    function: &'a Function,
    details: &'a Bound<'py, PyDict>,
}

impl<'py> Reader<'_, 'py> {
    /// A detail, where a missing one is `None`.
    fn get<T: FromPyObjectOwned<'py>>(&self, key: &str) -> PyResult<T> {
        let py = self.details.py();
        let item = self.details.get_item(key)?.unwrap_or_else(|| py.None().into_bound(py));
        item.extract().map_err(Into::into)
    }

    fn or_default<T: FromPyObjectOwned<'py> + Default>(&self, key: &str) -> PyResult<T> {
        self.get::<Option<T>>(key).map(Option::unwrap_or_default)
    }

    fn keyword<T>(&self, key: &str, what: &str, find: impl Fn(String) -> Option<T>) -> PyResult<T> {
        let name = self.get::<Bound<'py, PyAny>>(key)?.to_string();
        find(name.clone()).ok_or_else(|| PyValueError::new_err(format!("invalid {what} '{name}'")))
    }

    fn ordering(&self, key: &str) -> PyResult<Ordering> {
        self.keyword(key, "ordering", |it| {
            Ordering::from_name(it).filter(|&it| it != Ordering::NotAtomic)
        })
    }

    fn scope(&self) -> PyResult<SyncScope> {
        let name: String = self.or_default("targetscope")?;
        let scope = self.function.module()?.get().0.borrow_mut().core.sync_scope(name);
        scope.ok_or_else(|| PyValueError::new_err("too many synchronisation scopes"))
    }

    fn site(&self) -> PyResult<Arc<CallSite>> {
        let site = self.get::<Bound<'py, Ty>>("signature")?.get().call_site();
        let plain = site.ok_or_else(|| PyTypeError::new_err("a call needs a function type"))?;
        let bundles: Vec<(String, u32)> = self.or_default("bundles")?;
        Ok(Arc::new(CallSite {
            conv: convention(&self.or_default::<String>("cconv")?)?,
            tail: tail_marker(&self.get("tail")?)?,
            bundles: bundles
                .into_iter()
                .map(|(tag, len)| Bundle { tag: tag.into(), len })
                .collect(),
            indirect_dests: self.or_default("indirect_count")?,
            ..CallSite::new(plain.signature.clone())
        }))
    }
}

pub fn build(
    function: &Function,
    opcode: &str,
    details: &Bound<'_, PyDict>,
) -> PyResult<(Op, Flags)> {
    let read = Reader { function, details };
    let (align, mut flags) = alignment(read.get("align")?)?;
    for keyword in read.or_default::<Vec<String>>("flags")? {
        let unknown = || PyValueError::new_err(format!("unknown flag '{keyword}'"));
        flags |= Flags::from_keyword(&keyword).ok_or_else(unknown)?;
    }
    let atomic = || -> PyResult<_> {
        Ok(Access { align, ordering: read.ordering("ordering")?, scope: read.scope()? })
    };
    let path = || read.get::<Vec<u32>>("indices").map(Into::into);
    let op = match opcode {
        "ret" | "ret void" => Op::Ret,
        "br" => Op::Br,
        "switch" => Op::Switch,
        "indirectbr" => Op::IndirectBr,
        "invoke" => Op::Invoke(read.site()?),
        "callbr" => Op::CallBr(read.site()?),
        "call" => Op::Call(read.site()?),
        "resume" => Op::Resume,
        "catchswitch" => Op::CatchSwitch { has_unwind: read.or_default("has_unwind")? },
        "catchret" => Op::CatchRet,
        "cleanupret" => Op::CleanupRet,
        "unreachable" => Op::Unreachable,
        "fneg" => Op::FNeg,
        "icmp" => Op::ICmp(read.keyword("op", "comparison", IntPredicate::from_name)?),
        "fcmp" => Op::FCmp(read.keyword("op", "comparison", FloatPredicate::from_name)?),
        "select" => Op::Select,
        "freeze" => Op::Freeze,
        "phi" => Op::Phi,
        "extractelement" => Op::ExtractElement,
        "insertelement" => Op::InsertElement,
        "shufflevector" => Op::ShuffleVector,
        "extractvalue" => Op::ExtractValue(path()?),
        "insertvalue" => Op::InsertValue(path()?),
        "alloca" => {
            Op::Alloca(Box::new(Alloca { ty: Ty::core(&read.get("allocated_type")?)?, align }))
        }
        "load" => Op::Load(Access::plain(align)),
        "store" => Op::Store(Access::plain(align)),
        "load atomic" => Op::Load(atomic()?),
        "store atomic" => Op::Store(atomic()?),
        "fence" => Op::Fence(read.ordering("ordering")?, read.scope()?),
        "cmpxchg" => Op::CmpXchg { access: atomic()?, failure: read.ordering("failordering")? },
        "atomicrmw" => {
            Op::AtomicRmw(read.keyword("operation", "operation", RmwOp::from_name)?, atomic()?)
        }
        "getelementptr" => Op::Gep(Ty::core(&read.get("source_etype")?)?),
        "va_arg" => Op::VaArg,
        "landingpad" => Op::LandingPad,
        "catchpad" => Op::CatchPad,
        "cleanuppad" => Op::CleanupPad,
        _ if let Some(op) = BinaryOp::from_name(opcode) => Op::Binary(op),
        _ if let Some(op) = CastOp::from_name(opcode) => Op::Cast(op),
        _ if let Some(kind) = opcode.strip_prefix("#dbg_").and_then(DebugKind::from_name) => {
            Op::Debug { kind, list: read.or_default("is_list")? }
        }
        _ => return Ok((Op::Freeze, flags | VERBATIM)),
    };
    Ok((op, flags))
}
