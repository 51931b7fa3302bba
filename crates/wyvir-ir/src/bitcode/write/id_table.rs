//! A map from a module's indices to numbers, which costs little when few of them are used.

const PAGE: usize = 64;

/// Maps indices to numbers other than 0. Pages are made as they are first written.
pub(super) struct IdTable {
    /// The page of `entries` that holds each run of indices. Page 0 stays empty.
    pages: Vec<u32>,
    entries: Vec<[u32; PAGE]>,
}

impl IdTable {
    /// A table for indices below `capacity`.
    pub fn new(capacity: usize) -> Self {
        Self { pages: vec![0; capacity.div_ceil(PAGE)], entries: vec![[0; PAGE]] }
    }

    /// The number for `index`, or 0.
    #[inline]
    pub fn get(&self, index: usize) -> u32 {
        self.pages.get(index / PAGE).map_or(0, |&page| self.entries[page as usize][index % PAGE])
    }

    #[inline]
    pub fn set(&mut self, index: usize, id: u32) {
        let page = &mut self.pages[index / PAGE];
        if *page == 0 {
            *page = self.entries.len() as u32;
            self.entries.push([0; PAGE]);
        }
        self.entries[*page as usize][index % PAGE] = id;
    }
}
