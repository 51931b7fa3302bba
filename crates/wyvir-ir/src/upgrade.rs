//! Brings what older LLVM wrote up to date, as LLVM does when it reads a module. Both readers end
//! with this.

use wyvir_target::Triple;

use crate::attr::{AttrKind, AttrSet, Attribute};
use crate::instruction::{DebugKind, Op, Operands};
use crate::layout::{self, DataLayout};
use crate::metadata::{MdKind, Node, NodeKind};
use crate::{Func, Inst, Instruction, Md, Module, Type, Value};

pub(crate) fn upgrade(module: &mut Module) {
    let text = layout::upgrade(module.layout.as_str(), &Triple::new(&module.triple));
    if let Ok(layout) = DataLayout::parse(&text) {
        module.layout = layout;
    }
    for function in module.globals.values_mut().filter_map(|global| global.as_function_mut()) {
        upgrade_string_attributes(&mut function.attrs.function);
    }
    upgrade_debug_calls(module);
    crate::intrinsic::upgrade(module);
    upgrade_access_tags(module);
}

fn functions(module: &Module) -> Vec<Func> {
    module.globals.functions().map(|(func, _)| func).collect()
}

fn upgrade_string_attributes(set: &mut AttrSet) {
    const OLD: [&str; 3] =
        ["no-frame-pointer-elim", "no-frame-pointer-elim-non-leaf", "null-pointer-is-valid"];
    let is_old =
        |it: &Attribute| matches!(it, Attribute::Text(key, _) if OLD.iter().any(|it| key == it));
    if !set.iter().any(is_old) {
        return;
    }
    let [all, non_leaf, null_is_valid] = OLD.map(|key| set.text(key).map(|value| value == "true"));
    let frame_pointer = match (all, non_leaf) {
        (Some(true), _) => Some("all"),
        (_, Some(_)) => Some("non-leaf"),
        (all, None) => all.map(|_| "none"),
    };
    let frame_pointer = frame_pointer.map(|kind| Attribute::text("frame-pointer", kind));
    let null_is_valid = (null_is_valid == Some(true)).then(|| AttrKind::NullPointerIsValid.into());
    *set = set
        .iter()
        .filter(|it| !is_old(it))
        .cloned()
        .chain(frame_pointer)
        .chain(null_is_valid)
        .collect();
}

/// Whether this names one of the intrinsics that debug records replaced.
pub(crate) fn is_debug_intrinsic(name: &[u8]) -> bool {
    let suffix = name.strip_prefix(b"llvm.dbg.");
    matches!(suffix, Some(b"value" | b"declare" | b"assign" | b"label" | b"addr"))
}

/// The debug record for a call with these operands, if it calls an `llvm.dbg.*` intrinsic. `list`
/// has the values of a `!DIArgList` that stood for the first argument.
pub(crate) fn debug_record(
    module: &mut Module,
    operands: &[Value],
    list: Option<&[Value]>,
) -> Option<Instruction> {
    const DEREF: u64 = 6;
    let (callee, args) = operands.split_first()?;
    let suffix = module.globals.get(callee.as_global()?).ok()?.name().strip_prefix(b"llvm.dbg.")?;
    let (kind, mut operands) = match (suffix, args) {
        (b"label", &[label]) => (DebugKind::Label, Operands::from_slice(&[label])),
        // Up to LLVM 5 an offset came second. A value at any but zero can no longer be described.
        (b"value", &[_, offset, variable, expression]) if module.constants.as_u64(offset)? == 0 => {
            (DebugKind::Value, Operands::from_slice(&[variable, expression]))
        }
        (b"addr", &[_, variable, expression]) => {
            let mut elements = module.metadata.node(expression.as_metadata())?.elements().to_vec();
            elements.push(DEREF);
            let expression = module.metadata.add(Node::expression(&elements));
            (DebugKind::Value, Operands::from_slice(&[variable, expression.into()]))
        }
        (b"value" | b"declare" | b"assign", [_, rest @ ..]) => {
            let kind =
                DebugKind::from_name(suffix).filter(|it| it.fixed_operands() == rest.len())?;
            (kind, Operands::from_slice(rest))
        }
        _ => return None,
    };
    if kind != DebugKind::Label {
        operands.extend_from_slice(list.unwrap_or(&args[..1]));
    }
    Some(Instruction::new(Op::Debug { kind, list: list.is_some() }, Type::Void, &operands))
}

/// Turns the remaining `llvm.dbg.*` calls into records, and erases the declarations left unused.
fn upgrade_debug_calls(module: &mut Module) {
    let declared = module.globals.iter().filter(|(_, data)| is_debug_intrinsic(data.name()));
    let mut unused: Vec<Value> = declared.map(|(global, _)| global.into()).collect();
    if unused.is_empty() {
        return;
    }
    for func in functions(module) {
        let body = &module[func].body;
        let mentions = |&inst: &Inst| body[inst].operands.iter().any(|it| unused.contains(it));
        for inst in body.all_insts().filter(mentions).collect::<Vec<_>>() {
            let old = module[func].body[inst].clone();
            let is_call = matches!(old.op, Op::Call(_)) && old.ty.is_void();
            match is_call.then(|| debug_record(module, &old.operands, None)).flatten() {
                Some(record) => module[func].body[inst] = record,
                // As in LLVM, a value at an offset other than zero is dropped.
                None if is_call && old.operands.len() == 5 && unused.contains(&old.operands[0]) => {
                    _ = module[func].body.erase(inst)
                }
                None => unused.retain(|callee| !old.operands.contains(callee)),
            }
        }
        // A call could do without a location, but a record cannot be written without one.
        let body = &mut module[func].body;
        let is_lost = |&inst: &Inst| body[inst].op.is_debug() && body.location(inst).is_none();
        for inst in body.all_insts().filter(is_lost).collect::<Vec<_>>() {
            _ = body.erase(inst);
        }
    }
    let in_constants = module.constants.iter().flat_map(|(_, it)| it.operands().iter().copied());
    for value in module.globals.iter().flat_map(|(_, data)| data.operands()).chain(in_constants) {
        unused.retain(|&callee| callee != value);
    }
    for global in unused.into_iter().filter_map(Value::as_global) {
        _ = module.globals.erase(global);
    }
}

/// A `!tbaa` attachment used to be a type node; now it is a tag that holds one.
fn upgrade_access_tags(module: &mut Module) {
    let is_old = |md: Md| {
        let node = module.metadata.node(md).filter(|node| node.kind() == NodeKind::Tuple);
        node.and_then(|node| node.items().next())
            .is_some_and(|first| module.metadata.node(first).is_none())
    };
    let mut old = Vec::new();
    for (func, function) in module.globals.functions() {
        let body = &function.body;
        if !body.ever_attached(MdKind::TBAA).any(is_old) {
            continue;
        }
        let tags =
            body.all_insts().filter_map(|inst| Some((inst, body.attachment(inst, MdKind::TBAA)?)));
        old.extend(tags.filter(|&(_, tag)| is_old(tag)).map(|(inst, tag)| (func, inst, tag)));
    }
    for (func, inst, tag) in old {
        let zero = module.constants.add(0i64);
        let pool = &mut module.metadata;
        let offset = Some(pool.value(zero));
        let items: Vec<_> = pool.node(tag).into_iter().flat_map(Node::items).collect();
        let tag = if let [name, parent, is_constant] = items[..] {
            let scalar = Some(pool.tuple([name, parent]));
            pool.tuple([scalar, scalar, offset, is_constant])
        } else {
            pool.tuple([Some(tag), Some(tag), offset])
        };
        module[func].body.attach(inst, MdKind::TBAA, tag);
    }
}
