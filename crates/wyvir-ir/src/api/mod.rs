//! Turning a module into a program that builds it, which shows how to use the builder.

mod names;
mod plan;
mod python;
mod rust;

pub use python::PythonError;

use crate::Module;
use crate::verify::VerifyErrors;

/// A Rust program that builds `module` with the `wyvir` crate and prints the same text.
/// The module must be valid.
///
/// ```
/// let module = wyvir_ir::text::parse("define i32 @next(i32 %x) {
///   %sum = add nsw i32 %x, 1
///   ret i32 %sum
/// }")?;
/// let program = wyvir_ir::api::rust_program(&module)?;
/// assert!(program.contains(r#"let sum = b.named("sum").nsw().add(x, 1);"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn rust_program(module: &Module) -> Result<String, VerifyErrors> {
    // The builder makes only what is valid.
    module.verify()?;
    Ok(rust::spell(module, &plan::Plan::new(module)))
}

/// A Python program that builds `module` with `wyvir.ir` and prints it. What has no name in the
/// module gets one there, such as `%".1"`. The module must be valid, and its names UTF-8.
///
/// ```
/// let module = wyvir_ir::text::parse("define i32 @next(i32 %x) {
///   %sum = add nsw i32 %x, 1
///   ret i32 %sum
/// }")?;
/// let program = wyvir_ir::api::python_program(&module)?;
/// assert!(program.contains(r#"sum = b.add(x, i32(1), name="sum", flags=["nsw"])"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn python_program(module: &Module) -> Result<String, PythonError> {
    module.verify()?;
    python::spell(module)
}
