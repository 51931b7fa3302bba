//! Where a struct's fields lie.

/// The offsets of a struct's fields, in bytes. Those of a scalable struct are multiples of `vscale`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StructLayout {
    pub(super) offsets: Vec<u64>,
    pub(super) size: u64,
}

impl StructLayout {
    /// The offset of each field.
    pub fn offsets(&self) -> &[u64] {
        &self.offsets
    }

    /// The size of the struct, with the padding after its last field.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The index of the field that holds the byte at `offset`, or that padding there follows.
    /// `None` past the end of the struct.
    pub fn field_at(&self, offset: u64) -> Option<usize> {
        (offset < self.size).then(|| self.offsets.partition_point(|&start| start <= offset) - 1)
    }
}
