//! What loaded code needs from the process: memory, symbols, and the services of a dynamic loader.

pub(super) mod debugger;
pub(super) mod exits;
mod floats;
pub(super) mod frames;
mod glibc;
pub(super) mod host;
pub(super) mod lock;
pub(super) mod memory;
pub(super) mod perf;
mod reservation;
pub(super) mod stubs;
pub(super) mod tls;
