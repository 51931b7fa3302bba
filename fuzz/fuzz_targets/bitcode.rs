//! Feeds the bitcode reader arbitrary bytes.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    match wyvir_ir::bitcode::read(input) {
        Ok(module) => wyvir_fuzz::exercise(&module),
        Err(error) => drop(error.to_string()),
    }
});
