//! The tests of the command, in one binary.

mod api;
mod cfg;
mod compiling;
mod reading;
mod run;
mod targets;
