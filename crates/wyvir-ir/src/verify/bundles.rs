//! Operand bundles.

use bstr::ByteSlice;

use super::Check;
use super::body::BodyChecker;
use crate::attr::{AttrKind, AttrShape, Positions};
use crate::global::Function;
use crate::instruction::{Call, Op};
use crate::{Type, Value};

/// The runtime functions that a `clang.arc.attachedcall` may name, after `objc_` or `llvm.objc.`.
const ATTACHABLE: [&str; 3] = [
    "retainAutoreleasedReturnValue",
    "claimAutoreleasedReturnValue",
    "unsafeClaimAutoreleasedReturnValue",
];

impl BodyChecker<'_, '_> {
    /// Checks the bundles that LLVM knows. A call has at most one of each.
    pub fn bundles(&self, call: &Call<'_>, callee: Option<&Function>) -> Check {
        let is_key = |&value: &Value| {
            self.module.constants.as_int(value).is_some() && *self.type_of(value) == Type::I32
        };
        let mut seen = Vec::new();
        for (tag, operands) in call.bundles() {
            let has_metadata = operands.iter().any(|operand| operand.as_metadata().is_some());
            let (fits, wanted) = match tag.to_str().unwrap_or_default() {
                "deopt" | "gc-transition" | "gc-live" => (!has_metadata, "values"),
                "funclet" => {
                    let is_pad = |it| {
                        self.definition(it)
                            .is_some_and(|it| matches!(it.op, Op::CatchPad | Op::CleanupPad))
                    };
                    (matches!(*operands, [pad] if is_pad(pad)), "one `catchpad` or `cleanuppad`")
                }
                "cfguardtarget" => (operands.len() == 1, "one value"),
                "kcfi" => (matches!(operands, [id] if is_key(id)), "one `i32` constant"),
                "ptrauth" => {
                    ensure!(callee.is_none(), "a direct call cannot have a \"ptrauth\" bundle");
                    let is_wide = |&value: &Value| *self.type_of(value) == Type::I64;
                    let fits = matches!(operands, [key, other] if is_key(key) && is_wide(other));
                    (fits, "an `i32` constant and an `i64`")
                }
                "preallocated" => {
                    let is_setup = |token| self.is_result_of(token, "call.preallocated.setup");
                    let fits = matches!(*operands, [token] if is_setup(token));
                    (fits, "the result of `llvm.call.preallocated.setup`")
                }
                "convergencectrl" => (
                    matches!(*operands, [token] if *self.type_of(token) == Type::Token),
                    "one token",
                ),
                "clang.arc.attachedcall" => {
                    let never_returns = call.site.attrs.function.has(AttrKind::NoReturn)
                        || callee.is_some_and(|it| it.attrs.function.has(AttrKind::NoReturn));
                    let ret = &call.site.signature.ret;
                    ensure!(
                        ret.is_ptr() || (ret.is_void() && never_returns),
                        "a call with a {tag:?} bundle must return a pointer"
                    );
                    (
                        matches!(*operands, [function] if self.is_attachable(function)),
                        "one of Objective-C's functions for returned values",
                    )
                }
                _ => continue,
            };
            ensure!(fits, "a {tag:?} bundle must hold {wanted}");
            ensure!(!seen.contains(&tag), "a call can have only one {tag:?} bundle");
            seen.push(tag);
        }
        Ok(())
    }

    fn is_attachable(&self, function: Value) -> bool {
        let Some(name) = function.as_global().map(|global| self.module[global].name()) else {
            return false;
        };
        let rest = name.strip_prefix(b"objc_").or_else(|| name.strip_prefix(b"llvm.objc."));
        ATTACHABLE.iter().any(|it| rest == Some(it.as_bytes()))
    }

    /// Checks the bundles of `llvm.assume`, each of which states an attribute of a value.
    pub fn assumptions(&self, call: &Call<'_>) -> Check {
        let is_plain =
            call.site.bundles.is_empty() || self.module.constants.as_u64(call.args[0]) == Some(1);
        ensure!(is_plain, "`llvm.assume` with bundles must have the condition `true`");
        for (tag, operands) in call.bundles() {
            let types: Vec<_> = operands.iter().map(|&operand| self.type_of(operand)).collect();
            let (fits, wanted) = match (tag.to_str().unwrap_or_default(), &types[..]) {
                ("ignore", _) => continue,
                ("separate_storage", types) => {
                    (matches!(types, [Type::Ptr { .. }, Type::Ptr { .. }]), "two pointers")
                }
                ("align", types) => {
                    let fits = matches!(
                        types,
                        [Type::Ptr { .. }, Type::Int(_)]
                            | [Type::Ptr { .. }, Type::Int(_), Type::Int(_)]
                    );
                    (fits, "a pointer, an alignment and perhaps an offset")
                }
                ("dereferenceable", types) => {
                    (matches!(types, [Type::Ptr { .. }, Type::Int(_)]), "a pointer and a size")
                }
                (name, _) => match AttrKind::from_name(name) {
                    None => fail!("`llvm.assume` cannot assume {tag:?}, which is not an attribute"),
                    Some(kind) if kind.shape() == AttrShape::Int => {
                        let fits = operands.len() == 2
                            && self.module.constants.as_int(operands[1]).is_some();
                        (fits, "a value and a constant")
                    }
                    Some(kind) if kind.positions().contains(Positions::PARAM) => {
                        (operands.len() == 1, "one value")
                    }
                    Some(_) => (operands.is_empty(), "nothing"),
                },
            };
            ensure!(fits, "an assumption of {tag:?} must hold {wanted}");
        }
        Ok(())
    }
}
