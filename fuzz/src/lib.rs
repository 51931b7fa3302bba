//! What both targets do with a module that their reader has accepted.

use wyvir_ir::{Module, bitcode, text};

/// Prints, verifies and writes a module, none of which may panic. If it is valid, both forms must
/// read back.
pub fn exercise(module: &Module) {
    let (printed, written) = (module.to_string(), bitcode::write(module));
    if wyvir_ir::verify::diagnose(module).is_empty() {
        bitcode::read(&written.expect("a valid module has bitcode"))
            .expect("our bitcode reads back");
        text::parse(printed).expect("our text reads back");
    }
}
