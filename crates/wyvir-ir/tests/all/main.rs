//! The integration tests of the IR, in one binary.

mod analysis;
mod bitcode;
mod builder;
mod edit;
mod fold;
mod graph;
mod layout;
mod model;
mod parse;
mod partition;
mod print;
mod verify;
