//! The tests of the command, in one binary.

mod api;
mod cfg;
mod compiling;
mod run;
mod targets;
