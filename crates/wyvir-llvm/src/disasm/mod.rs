//! Machine code to assembly.
