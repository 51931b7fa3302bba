//! The tests of the command, in one binary.

mod compiling;
mod run;
mod targets;
