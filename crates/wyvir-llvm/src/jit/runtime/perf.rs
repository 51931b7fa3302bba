//! Names loaded functions for `perf`, in the map file that it reads for each process.

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use crate::jit::Result;
use crate::jit::link::{Definition, Kind};

/// Appends a line for each function among `definitions`.
pub(crate) fn record(definitions: &[(Box<[u8]>, Definition)]) -> Result<()> {
    let mut lines = String::new();
    for (name, definition) in definitions {
        if definition.own.kind == Kind::Function {
            let (address, size) = (definition.own.address, definition.size);
            lines += &format!("{address:x} {size:x} {}\n", name.escape_ascii());
        }
    }
    // `perf` fixes the directory, which others can write to: hence no following of links.
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let mut options = OpenOptions::new();
    options.append(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW);
    let written = options.open(&path).and_then(|mut file| file.write_all(lines.as_bytes()));
    Ok(written.map_err(crate::Error::file(path))?)
}
