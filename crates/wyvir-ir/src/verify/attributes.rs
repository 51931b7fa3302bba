//! Attributes: their values, their places, and which go together.

use bstr::{BStr, ByteSlice};

use super::Check;
use super::calls::CalleeKind;
use super::checker::Checker;
use super::operands::is_float_like;
use super::types::Facts;
use crate::attr::AttrKind::{self, *};
use crate::attr::{AttrList, AttrSet, AttrShape, Attribute, Positions, packed};
use crate::types::FunctionType;
use crate::{Align as Alignment, Type};

/// Of each group, a set may have one at most.
const EXCLUSIVE: &[&[AttrKind]] = &[
    &[ByVal, InAlloca, Preallocated, Nest, ByRef, StructRet],
    &[ByVal, InAlloca, Preallocated, Nest, ByRef, InReg],
    &[InAlloca, ReadOnly],
    &[StructRet, Returned],
    &[ZeroExt, SignExt],
    &[ReadNone, ReadOnly, WriteOnly],
    &[ReadNone, ReadOnly, Writable],
    &[NoInline, AlwaysInline],
    &[OptNone, OptDebug, OptSize],
    &[OptNone, OptDebug, MinSize],
    &[SanitizeRealtime, SanitizeRealtimeBlocking],
];

/// The same for a function's string attributes, each of which starts with `aarch64_`.
const EXCLUSIVE_ON_AARCH64: &[&[&str]] = &[
    &["pstate_sm_enabled", "pstate_sm_compatible"],
    &["new_za", "in_za", "out_za", "inout_za", "preserves_za", "za_state_agnostic"],
    &["new_zt0", "in_zt0", "out_zt0", "inout_zt0", "preserves_zt0", "za_state_agnostic"],
];

/// Attributes that only one parameter may have.
const UNIQUE: &[AttrKind] = &[Nest, Returned, StructRet, SwiftSelf, SwiftAsync, SwiftError];

impl<'a> Checker<'a> {
    /// Checks the attributes of a function or a call, but for those of variadic arguments.
    pub fn attributes(
        &mut self,
        attrs: &'a AttrList,
        signature: &FunctionType,
        kind: CalleeKind,
    ) -> Check {
        self.value_attributes(&attrs.ret, Positions::RETURN, &signature.ret)?;
        for (index, (set, ty)) in attrs.params().iter().zip(&signature.params).enumerate() {
            self.param_attributes(set, ty, &signature.ret)?;
            ensure!(
                !set.has(ImmArg) || kind == CalleeKind::Intrinsic,
                "`immarg` is only for intrinsics"
            );
            let fits = !set.has(ElementType) || kind != CalleeKind::Ordinary;
            ensure!(fits, "`elementtype` is only for intrinsics and inline assembly");
            ensure!(
                !set.has(StructRet) || index < 2,
                "`sret` is only for the first or second parameter"
            );
            let is_last = index + 1 == signature.params.len();
            ensure!(!set.has(InAlloca) || is_last, "`inalloca` is only for the last parameter");
        }
        let count = |kind| attrs.params().iter().filter(|set| set.has(kind)).count();
        if let Some(kind) = UNIQUE.iter().find(|&&kind| count(kind) > 1) {
            fail!("only one parameter can be `{kind}`");
        }

        let set = &attrs.function;
        if !set.is_empty() && !self.sound_function_attrs.contains(set) {
            self.attribute_set(set, Positions::FUNCTION)?;
            function_set(set)?;
            self.sound_function_attrs.insert(set);
        }
        let writes_arguments = count(Writable) == 0 || set.int(Memory).is_none_or(|it| it & 2 != 0);
        ensure!(
            writes_arguments,
            "`writable` needs a `memory` attribute that lets arguments be written"
        );
        if let Some(packed) = set.int(AllocSize) {
            let (size, count) = (packed >> 32, packed & packed::NO_COUNT);
            ensure!(size != count, "`allocsize` cannot name one parameter twice");
            for index in [size].into_iter().chain((count != packed::NO_COUNT).then_some(count)) {
                let fits = signature.params.get(index as usize).is_some_and(Type::is_int);
                ensure!(fits, "`allocsize` names parameter {index}, which must be an integer");
            }
        }
        Ok(())
    }

    /// Checks the attributes of a parameter or an argument of a function that returns `ret`.
    pub fn param_attributes(&mut self, set: &'a AttrSet, ty: &Type, ret: &Type) -> Check {
        self.value_attributes(set, Positions::PARAM, ty)?;
        let same_size = || {
            ty.lanes().is_some()
                && ret.lanes().is_some()
                && ty.primitive_bits() == ret.primitive_bits()
        };
        let fits = !set.has(Returned) || ty == ret || same_size();
        ensure!(fits, "a `returned` parameter of `{ty}` cannot be the result, which is `{ret}`");
        let is_alone = !set.has(ImmArg) || set.len() == 1 + usize::from(set.has(Range));
        ensure!(is_alone, "`immarg` goes with no attribute but `range`");
        Ok(())
    }

    fn value_attributes(&mut self, set: &'a AttrSet, position: Positions, ty: &Type) -> Check {
        self.attribute_set(set, position)?;
        for attribute in set.iter() {
            ensure!(suits(attribute, ty), "`{attribute}` does not apply to a value of type `{ty}`");
            if let Attribute::Type(kind @ (ByVal | ByRef | InAlloca | Preallocated), pointee) =
                attribute
            {
                let facts = self.types.sized(kind.name(), pointee)?;
                let size = self.types.measure(pointee)?.alloc_size();
                ensure!(size.is_some_and(|it| it < 1 << 32), "`{attribute}` is 4 GiB or more");
                let fits = *kind != ByVal || !facts.contains(Facts::NOT_LOCAL);
                ensure!(fits, "`{pointee}` cannot be on the stack, so it cannot be `byval`");
            }
        }
        Ok(())
    }

    /// Checks what a set allows by itself, were it at `position`.
    pub fn attribute_set(&mut self, set: &'a AttrSet, position: Positions) -> Check {
        for attribute in set.iter() {
            payload(attribute)?;
            if let Attribute::Type(_, ty) = attribute {
                self.types.check(ty)?;
            }
            let fits = attribute.kind().is_none_or(|kind| kind.positions().intersects(position));
            let place = match position {
                Positions::PARAM => "a parameter",
                Positions::RETURN => "a result",
                _ => "a function",
            };
            ensure!(fits, "`{attribute}` does not apply to {place}");
        }
        for group in if set.len() > 1 { EXCLUSIVE } else { &[] } {
            let mut present = group.iter().filter(|&&kind| set.has(kind));
            if let (Some(one), Some(other)) = (present.next(), present.next()) {
                fail!("`{one}` and `{other}` cannot go together");
            }
        }
        Ok(())
    }
}

fn suits(attribute: &Attribute, ty: &Type) -> bool {
    if let Attribute::Range { bits, .. } = attribute {
        return *ty.scalar() == Type::Int(*bits);
    }
    match attribute.kind() {
        Some(AllocAlign | SignExt | ZeroExt) => ty.is_int(),
        Some(
            NoAlias
            | NonNull
            | ReadNone
            | ReadOnly
            | Dereferenceable
            | DereferenceableOrNull
            | Writable
            | DeadOnUnwind
            | DeadOnReturn
            | Initializes
            | Captures
            | Nest
            | SwiftError
            | Preallocated
            | InAlloca
            | ByVal
            | StructRet
            | ByRef
            | ElementType
            | AllocPtr,
        ) => ty.is_ptr(),
        Some(Align) => ty.scalar().is_ptr(),
        Some(NoFpClass) => is_float_like(ty),
        Some(NoUndef) => !ty.is_void(),
        _ => true,
    }
}

/// Checks that an attribute carries what its keyword calls for.
fn payload(attribute: &Attribute) -> Check {
    let (kind, shape) = match attribute {
        Attribute::Flag(kind) => (*kind, AttrShape::Flag),
        Attribute::Int(kind, _) => (*kind, AttrShape::Int),
        Attribute::Type(kind, _) => (*kind, AttrShape::Type),
        Attribute::Range { bits, lower, upper } => {
            let fits = Type::Int(*bits).flaw().is_none() && lower.fits(*bits) && upper.fits(*bits);
            ensure!(fits, "the bounds of this `range` do not fit in {bits} bits");
            let differ = lower.clone().wrap(*bits) != upper.clone().wrap(*bits);
            ensure!(differ || lower.is_zero(), "the bounds of a `range` cannot be equal");
            return Ok(());
        }
        Attribute::Ranges(ranges) => {
            let bounds = ranges.iter().flat_map(|&(start, end)| [start, end]);
            let rises = !ranges.is_empty() && bounds.is_sorted_by(|a, b| a < b);
            ensure!(rises, "`initializes` needs ranges in rising order, with gaps between them");
            return Ok(());
        }
        Attribute::Text(key, value) => {
            ensure!(
                !key.contains(&0) && !value.contains(&0),
                "an attribute cannot hold a zero byte"
            );
            return match key.to_str().unwrap_or_default() {
                "allow_direct_access_in_hot_patch_function"
                | "less-precise-fpmad"
                | "loader-replaceable"
                | "marked_for_windows_hot_patching"
                | "no-infs-fp-math"
                | "no-inline-line-tables"
                | "no-jump-tables"
                | "no-nans-fp-math"
                | "no-signed-zeros-fp-math"
                | "profile-sample-accurate"
                | "use-sample-profile" => {
                    one_of(key.as_bstr(), value.as_bstr(), &["true", "false", ""])
                }
                _ => Ok(()),
            };
        }
    };
    let wanted = match kind.shape() {
        AttrShape::Flag => "no argument",
        AttrShape::Int => "a number",
        AttrShape::Type => "a type",
        AttrShape::Range | AttrShape::Ranges => "bounds",
    };
    ensure!(kind.shape() == shape, "`{kind}` takes {wanted}");
    if let Attribute::Int(_, value) = attribute { number(kind, *value) } else { Ok(()) }
}

fn number(kind: AttrKind, value: u64) -> Check {
    let (fits, wanted) = match kind {
        Align => (Alignment::new(value).is_some(), "a power of two up to 4294967296"),
        AlignStack => (value.is_power_of_two() && value < 1 << 32, "a power of two"),
        Dereferenceable | DereferenceableOrNull => (value > 0, "a size above zero"),
        Memory => (value <= packed::memory_everywhere(3), "known kinds of memory"),
        Captures => (value < 1 << 8, "known parts of a pointer"),
        NoFpClass => ((1..1 << 10).contains(&value), "one or more known classes"),
        UwTable => (matches!(value, 1 | 2), "`sync` or `async`"),
        AllocKind => {
            let (action, modifiers) = (value & 7, value >> 3);
            ensure!(
                action.is_power_of_two(),
                "`allockind` needs exactly one of alloc, realloc and free"
            );
            ensure!(action != 4 || modifiers == 0, "`allockind(\"free\")` takes no other words");
            (modifiers < 8 && modifiers & 3 != 3, "either uninitialized or zeroed")
        }
        VScaleRange => {
            let (least, most) = (value >> 32, u64::from(value as u32));
            let fits =
                least.is_power_of_two() && (most == 0 || (most.is_power_of_two() && least <= most));
            (fits, "powers of two, the smaller first")
        }
        _ => return Ok(()),
    };
    ensure!(fits, "`{kind}` takes {wanted}");
    Ok(())
}

fn one_of(key: &BStr, value: &BStr, allowed: &[&str]) -> Check {
    ensure!(
        allowed.iter().any(|it| value == *it),
        "{key:?} must be one of {allowed:?}, not {value:?}"
    );
    Ok(())
}

/// Checks what only the attributes of a whole function or call have.
fn function_set(set: &AttrSet) -> Check {
    ensure!(!set.has(OptNone) || set.has(NoInline), "`optnone` needs `noinline`");
    for attribute in set.iter() {
        let Attribute::Text(key, value) = attribute else { continue };
        let (key, value) = (key.as_bstr(), value.as_bstr());
        match key.to_str().unwrap_or_default() {
            "frame-pointer" => {
                one_of(
                    key,
                    value,
                    &["all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"],
                )?;
            }
            "sign-return-address" => one_of(key, value, &["none", "all", "non-leaf"])?,
            "sign-return-address-key" => {
                one_of(key, value, &["a_key", "b_key"])?;
                ensure!(
                    set.text("sign-return-address").is_some(),
                    "{key:?} needs \"sign-return-address\""
                );
            }
            "branch-target-enforcement"
            | "branch-protection-pauth-lr"
            | "guarded-control-stack" => {
                one_of(key, value, &["true", "false", ""])?;
            }
            "patchable-function-prefix" | "patchable-function-entry" | "warn-stack-size" => {
                let fits = !value.starts_with(b"+") && value.to_str_lossy().parse::<u32>().is_ok();
                ensure!(fits, "{key:?} must be an unsigned number, not {value:?}");
            }
            "patchable-function-entry-section" | "alloc-variant-zeroed" => {
                ensure!(!value.is_empty(), "{key:?} cannot be empty");
            }
            "denormal-fp-math" | "denormal-fp-math-f32" => {
                for mode in value.splitn_str(2, ",") {
                    let modes = ["ieee", "preserve-sign", "positive-zero", "dynamic", ""];
                    one_of(key, mode.as_bstr(), &modes)?;
                }
            }
            "target-features" if !value.is_empty() => {
                for feature in value.split_str(",").map(ByteSlice::as_bstr) {
                    let fits = matches!(feature.first(), Some(b'+' | b'-'));
                    ensure!(fits, "the target feature {feature:?} must start with `+` or `-`");
                }
            }
            name if name.starts_with("aarch64_") => {
                for group in EXCLUSIVE_ON_AARCH64 {
                    let names = group.iter().map(|name| format!("aarch64_{name}"));
                    let mut present = names.filter(|name| set.text(name).is_some());
                    if let (Some(one), Some(other)) = (present.next(), present.next()) {
                        fail!("{one:?} and {other:?} cannot go together");
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}
