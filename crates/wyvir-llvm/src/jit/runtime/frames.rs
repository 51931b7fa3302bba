//! The table in which unwinders look up loaded code, so that exceptions pass through it.
//!
//! It is an `.eh_frame_hdr` section: functions in order of address, searched by bisection. Each
//! granule of an arena's text owns one entry, and a block's entries only ever name addresses inside
//! that block. So loading or unloading a block keeps the order, and other threads search on without
//! a lock. (`__register_frame` takes time linear in the number of objects, before libgcc 13.)

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use gimli::constants::{DW_EH_PE_datarel, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DW_EH_PE_udata4};
use gimli::{BaseAddresses, CieOrFde, EhFrame, LittleEndian, UnwindSection};

/// The bytes of text for each entry. Blocks of text start and end on a multiple of it.
pub(crate) const GRANULE: usize = 64;

/// The least size of a record in an `.eh_frame` section.
const LEAST_RECORD: usize = 20;

/// The table's 32-bit words: the encodings, where `NO_FRAME` is, the count, then two for each entry.
const COUNT: usize = 2;
const ENTRIES: usize = 3;

/// An `.eh_frame` section that describes no code, for the entries that are spare.
const NO_FRAME: [u32; 11] = [12, 0, 0x7801_0001, 0, 20, 20, 0, 0, 0, 0, 0];
const NO_FRAME_DESCRIPTION: usize = 16;

/// A function's address, and that of the record that describes its frame.
pub(crate) type Frame = (usize, usize);

/// The least text whose entries can list an `.eh_frame` section of this size, and a spare one.
pub(crate) fn text_needed(section_size: usize) -> usize {
    section_size.div_ceil(LEAST_RECORD).saturating_mul(GRANULE)
}

/// The functions that a relocated `.eh_frame` section, loaded at `address`, describes.
pub(crate) fn read(section: &[u8], address: usize) -> gimli::Result<Vec<Frame>> {
    let section = EhFrame::new(section, LittleEndian);
    let bases = BaseAddresses::default().set_eh_frame(address as u64);
    let (mut records, mut frames) = (section.entries(&bases), Vec::new());
    while let Some(record) = records.next()? {
        if let CieOrFde::Fde(record) = record {
            let record = record.parse(EhFrame::cie_from_offset)?;
            if record.len() > 0 {
                frames.push((record.initial_address() as usize, address + record.offset()));
            }
        }
    }
    Ok(frames)
}

/// One arena's table.
pub(super) struct Table {
    words: &'static [AtomicU32],
    text: usize,
}

impl Table {
    /// The bytes that the table for this much text takes.
    pub(super) fn size(text_size: usize) -> usize {
        4 * (ENTRIES + 2 * text_size.div_ceil(GRANULE) + NO_FRAME.len())
    }

    /// # Safety
    /// `address` is the start of [`Table::size`] writable bytes that are the table's for good, and
    /// all of `text` lies less than 2 GiB after it.
    pub(super) unsafe fn new(address: usize, text: &Range<usize>) -> Self {
        // SAFETY: the caller's promise.
        let words = unsafe { std::slice::from_raw_parts(address as _, Self::size(text.len()) / 4) };
        let table = Self { words, text: text.start };
        let [relative, from_table] =
            [DW_EH_PE_pcrel, DW_EH_PE_datarel].map(|to| to | DW_EH_PE_sdata4);
        table.set(0, u32::from_le_bytes([1, relative.0, DW_EH_PE_udata4.0, from_table.0]));
        table.set(1, 4 * (table.no_frame() as u32 - 1));
        (table.no_frame()..).zip(NO_FRAME).for_each(|(index, word)| table.set(index, word));
        table
    }

    fn no_frame(&self) -> usize {
        self.words.len() - NO_FRAME.len()
    }

    fn set(&self, index: usize, word: u32) {
        self.words[index].store(word, Ordering::Release);
    }

    fn entries(&self, block: &Range<usize>) -> Range<usize> {
        (block.start - self.text) / GRANULE..(block.end - self.text) / GRANULE
    }

    fn set_entry(&self, entry: usize, function: usize, record: Option<usize>) {
        let start = self.words.as_ptr() as usize;
        let record = record.map_or(4 * self.no_frame() + NO_FRAME_DESCRIPTION, |at| at - start);
        self.set(ENTRIES + 2 * entry, (function - start) as u32);
        self.set(ENTRIES + 2 * entry + 1, record as u32);
    }

    fn clear_entries(&self, entries: Range<usize>) {
        entries.for_each(|entry| self.set_entry(entry, self.text + entry * GRANULE, None));
    }

    /// Extends the table to a new block.
    pub(super) fn cover(&mut self, block: &Range<usize>) {
        let (count, needed) = (self.words[COUNT].load(Ordering::Relaxed), self.entries(block).end);
        self.clear_entries(count as usize..needed);
        self.set(COUNT, count.max(needed as u32));
    }

    /// Lists a block's functions, which are in order, and fewer than its granules.
    pub(super) fn list(&mut self, block: &Range<usize>, frames: &[Frame]) {
        let entries = self.entries(block);
        let first = entries.end - frames.len();
        (entries.start..first).for_each(|entry| self.set_entry(entry, block.start, None));
        (first..)
            .zip(frames)
            .for_each(|(entry, &(at, record))| self.set_entry(entry, at, Some(record)));
    }

    /// Forgets a block's functions.
    pub(super) fn clear(&mut self, block: &Range<usize>) {
        self.clear_entries(self.entries(block));
    }
}
