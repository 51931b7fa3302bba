//! Intrinsics of arithmetic and conversion.

use super::IntrinsicCall;
use crate::Type;
use crate::instruction::{CastOp, FloatPredicate, IntPredicate, typing};
use crate::verify::Check;
use crate::verify::body::BodyChecker;

const ROUNDING_MODES: [&str; 6] = [
    "round.dynamic",
    "round.tonearest",
    "round.tonearestaway",
    "round.downward",
    "round.upward",
    "round.towardzero",
];

const EXCEPTION_MODES: [&str; 3] = ["fpexcept.ignore", "fpexcept.maytrap", "fpexcept.strict"];

impl BodyChecker<'_, '_> {
    pub(super) fn numeric_intrinsic(&self, it: &IntrinsicCall<'_, '_>) -> Check {
        let number = |index: usize| self.module.constants.as_u64(it.args[index]);
        let word = |index: usize| self.checker.word(it.args[index].as_metadata());
        let bits = u64::from(it.ret.scalar().int_bits().unwrap_or(0));
        let same_lanes = || {
            it.needs(
                it.ret.lanes() == it.params[0].lanes(),
                "as many lanes in its result as in its argument",
            )
        };

        // The constrained and the predicated forms keep the rules of the plain operations.
        let constrained = it.name.strip_prefix("experimental.constrained.");
        let operation = constrained.or(it.name.strip_prefix("vp.")).unwrap_or(it.name);
        if constrained.is_some() {
            let last = it.args.len() - 1;
            it.needs(
                EXCEPTION_MODES.contains(&word(last)),
                "an exception behaviour such as `!\"fpexcept.strict\"`",
            )?;
            let rounds = it.params[last - 1] == Type::Metadata && !operation.starts_with("fcmp");
            it.needs(
                !rounds || ROUNDING_MODES.contains(&word(last - 1)),
                "a rounding mode such as `!\"round.dynamic\"`",
            )?;
        }
        if let Some(cast) = CastOp::from_name(operation)
            .filter(|_| operation != it.name && (operation != "trunc" || constrained.is_none()))
        {
            let (from, to) = (&it.params[0], it.ret);
            ensure!(
                typing::cast_is_valid(cast, from, to),
                "`llvm.{}` cannot convert `{from}` to `{to}`",
                it.name
            );
        }
        match operation {
            "fcmp" | "fcmps" => {
                let predicate = FloatPredicate::from_name(word(2));
                let fits = predicate
                    .is_some_and(|it| !matches!(it, FloatPredicate::True | FloatPredicate::False));
                it.needs(fits, "a predicate such as `!\"olt\"`")
            }
            "icmp" => it.needs(
                IntPredicate::from_name(word(2)).is_some(),
                "a predicate such as `!\"slt\"`",
            ),
            "lrint" | "llrint" | "lround" | "llround" => {
                it.needs(constrained.is_none() || it.ret.lanes().is_none(), "scalars")?;
                it.needs(
                    bits > 0 && it.params[0].scalar().is_float(),
                    "a floating-point argument and an integer result",
                )?;
                same_lanes()
            }
            "ucmp" | "scmp" => {
                it.needs(bits >= 2, "a result of at least 2 bits").and_then(|()| same_lanes())
            }
            "is.fpclass" => it.needs(
                number(1).is_some_and(|mask| mask < 1 << 10),
                "a mask of the ten known classes",
            ),
            "fptrunc.round" => it.needs(
                ROUNDING_MODES[1..].contains(&word(2)),
                "a fixed rounding mode such as `!\"round.upward\"`",
            ),
            "bswap" if operation == it.name => {
                it.needs(bits.is_multiple_of(16), "an even number of bytes")
            }
            "smul.fix" | "smul.fix.sat" | "sdiv.fix" | "sdiv.fix.sat" => it.needs(
                number(2).is_some_and(|scale| scale < bits),
                "a scale below the width of its operands",
            ),
            "umul.fix" | "umul.fix.sat" | "udiv.fix" | "udiv.fix.sat" => it.needs(
                number(2).is_some_and(|scale| scale <= bits),
                "a scale of at most the width of its operands",
            ),
            _ => Ok(()),
        }
    }
}
