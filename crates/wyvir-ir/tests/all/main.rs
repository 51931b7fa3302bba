//! The integration tests of the IR, in one binary.

mod analysis;
mod edit;
mod graph;
mod builder;
mod fold;
mod layout;
mod model;
mod parse;
