//! The integration tests of the IR, in one binary.

mod analysis;
mod layout;
mod model;
mod parse;
