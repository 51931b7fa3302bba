//! Feeds the parser arbitrary bytes.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    match wyvir_ir::text::parse(input) {
        Ok(module) => wyvir_fuzz::exercise(&module),
        Err(error) => drop(error.to_string()),
    }
});
