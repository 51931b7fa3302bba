//! The verifier: whether a module is one that LLVM accepts.

/// Returns the formatted message as an error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::verify::message(format_args!($($message)+)));
        }
    };
}

/// Returns the formatted message as an error.
macro_rules! fail {
    ($($message:tt)+) => {
        return Err($crate::verify::message(format_args!($($message)+)))
    };
}

mod address;
mod operands;

pub use operands::check_instruction;

/// The result of one check: on failure, what is wrong.
type Check<T = ()> = Result<T, String>;

/// Formats a message, out of the way of the checks that pass.
#[cold]
#[inline(never)]
fn message(arguments: std::fmt::Arguments<'_>) -> String {
    std::fmt::format(arguments)
}
