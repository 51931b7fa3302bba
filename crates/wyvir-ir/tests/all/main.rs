//! The integration tests of the IR, in one binary.

mod layout;
