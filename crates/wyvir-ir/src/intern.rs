//! The hash index that lets a pool keep one copy of each item.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Finds arena slots by the hash of their contents. It keeps the hashes, so that growing never
/// touches the items.
#[derive(Clone, Debug, Default)]
pub(crate) struct InternIndex(HashTable<(u32, u32)>);

#[inline]
pub(crate) fn short_hash(item: impl Hash) -> u32 {
    FxBuildHasher.hash_one(item) as u32
}

/// The table wants entropy at both ends of its hash.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl InternIndex {
    #[inline]
    pub fn find(&self, hash: u32, mut matches: impl FnMut(u32) -> bool) -> Option<u32> {
        self.0.find(spread(hash), |&(other, slot)| other == hash && matches(slot)).map(|it| it.1)
    }

    #[inline]
    pub fn insert(&mut self, hash: u32, slot: u32) {
        self.0.insert_unique(spread(hash), (hash, slot), |&(hash, _)| spread(hash));
    }

    pub fn clear(&mut self) {
        // Clearing takes time for the whole capacity, which one huge use must not leave behind.
        let keep = self.0.len().max(256);
        self.0.clear();
        self.0.shrink_to(keep, |&(hash, _)| spread(hash));
    }

    pub fn remove(&mut self, hash: u32, slot: u32) {
        if let Ok(entry) = self.0.find_entry(spread(hash), |&entry| entry == (hash, slot)) {
            entry.remove();
        }
    }
}
