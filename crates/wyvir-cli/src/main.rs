//! The `wyvir` command.
fn main() {}
