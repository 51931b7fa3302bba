//! Lines and columns from byte offsets.

use bstr::ByteSlice;

/// Where each line of a text starts. A byte-order mark is part of none.
pub(crate) struct Lines<'a> {
    text: &'a [u8],
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let first = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let later = memchr::memchr_iter(b'\n', text).map(|newline| newline + 1);
        Self { text, starts: std::iter::once(first).chain(later).collect() }
    }

    /// The number of the line that holds `offset`, and its text before and from there.
    pub fn split(&self, offset: usize) -> (usize, &'a [u8], &'a [u8]) {
        let line = self.starts.partition_point(|&start| start <= offset).max(1);
        let start = self.starts[line - 1];
        let end = self.starts.get(line).map_or(self.text.len(), |next| next - 1);
        let (before, after) = self.text[start..end].split_at(offset.saturating_sub(start));
        (line, before, after.strip_suffix(b"\r").unwrap_or(after))
    }

    /// The line and the column of `offset`, both counted from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let (line, before, _) = self.split(offset);
        (line, before.chars().count() + 1)
    }
}
