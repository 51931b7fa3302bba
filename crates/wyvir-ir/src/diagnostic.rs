//! Messages about a text, marked in its source as rustc marks them.

use bstr::ByteSlice;

/// The line and the column of a byte offset, both counted from 1.
pub(crate) fn line_and_column(source: &[u8], offset: usize) -> (usize, usize) {
    let before = &source[..offset];
    let line = &before[before.rfind_byte(b'\n').map_or(0, |newline| newline + 1)..];
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    (memchr::memchr_iter(b'\n', before).count() + 1, line.chars().count() + 1)
}
