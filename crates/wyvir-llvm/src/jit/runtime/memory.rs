//! Memory for code and data, packed into a few large mappings.
//!
//! An arena is one reservation: a table of frames, an executable region, then a writable one. It is
//! small enough for everything in it to reach everything else with a 32-bit displacement, and it
//! takes a few of the kernel's limited mappings however many objects it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;
use std::ptr;

use super::frames::{Frame, GRANULE, Table};
use super::glibc::MADV_NOHUGEPAGE;
use super::lock::Lock;
use super::reservation::reserve;

/// The usual size of each of an arena's two regions.
const REGION_SIZE: usize = 896 << 20;

static ARENAS: Lock<Vec<Arena>> = Lock::new(Vec::new());

/// The size and alignment of a block.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) size: usize,
    pub(crate) align: usize,
}

impl Extent {
    /// More than any address space has room for.
    pub(crate) const LIMIT: usize = 1 << 46;

    /// The most text that one arena's table of frames can list, and the greatest alignment in it.
    pub(crate) const TEXT_LIMIT: Self = Self { size: 1 << 30, align: 1 << 24 };

    pub(crate) const EMPTY: Self = Self::of(0);

    pub(crate) const fn of(size: usize) -> Self {
        Self { size, align: GRANULE }
    }

    /// Makes room for `size` more bytes and returns their offset. The size saturates.
    pub(crate) fn append(&mut self, size: usize, align: usize) -> usize {
        let offset = self.size.checked_next_multiple_of(align).unwrap_or(usize::MAX);
        self.size = offset.saturating_add(size);
        self.align = self.align.max(align);
        offset
    }

    /// The length of a free range that is sure to hold this.
    fn with_slack(self) -> usize {
        self.size.next_multiple_of(GRANULE) + self.align - GRANULE
    }
}

/// A block of code and constants and a block of zeroed data, near each other. Freed on drop.
pub(crate) struct Memory {
    arena: usize,
    text: Range<usize>,
    data: Range<usize>,
}

impl Memory {
    /// `text` is within [`Extent::TEXT_LIMIT`].
    pub(crate) fn allocate(text: Extent, data: Extent) -> io::Result<Self> {
        let take = |arenas: &mut Vec<Arena>| {
            let index =
                arenas.iter().position(|a| a.text.has_room(text) && a.data.has_room(data))?;
            let arena = &mut arenas[index];
            let (text, data) = (arena.text.take(text), arena.data.take(data));
            arena.frames.cover(&text);
            Some(Self { arena: index, text, data })
        };
        loop {
            if let Some(memory) = ARENAS.with(take) {
                return Ok(memory);
            }
            // Outside our lock, since it takes the dynamic loader's.
            let arena = Arena::reserve(text.with_slack(), data.with_slack())?;
            ARENAS.with(|arenas| arenas.push(arena));
        }
    }

    /// Tells unwinders of the functions in the text block.
    pub(crate) fn list_frames(&mut self, mut frames: Vec<Frame>) {
        frames.retain(|(function, _)| self.text.contains(function));
        frames.sort_unstable();
        frames.truncate((self.text.len() / GRANULE).saturating_sub(1));
        ARENAS.with(|arenas| arenas[self.arena].frames.list(&self.text, &frames));
    }

    pub(crate) fn text_address(&self) -> usize {
        self.text.start
    }

    pub(crate) fn data_address(&self) -> usize {
        self.data.start
    }

    /// The data block, for filling in before any code can see it.
    pub(crate) fn data_mut(&mut self) -> &mut [u8] {
        // SAFETY: the range is writable, initialised and this block's alone.
        unsafe { std::slice::from_raw_parts_mut(self.data.start as *mut u8, self.data.len()) }
    }

    /// Fills the text block.
    pub(crate) fn write_text(&mut self, bytes: &[u8]) -> io::Result<()> {
        assert!(bytes.len() <= self.text.len(), "the text block is too small");
        if bytes.is_empty() {
            return Ok(());
        }
        let pages = pages_around(&self.text);
        // Other threads may be running neighbouring code, so the pages stay executable while they
        // are writable. The lock keeps a neighbour's writer from sealing them meanwhile.
        ARENAS.with(|_| {
            protect(&pages, libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC)?;
            // SAFETY: the block is writable now, long enough, and nothing runs in it yet.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.text.start as _, bytes.len()) };
            protect(&pages, libc::PROT_READ | libc::PROT_EXEC)
        })?;
        crate::jit::arch::flush_instruction_cache(&self.text);
        Ok(())
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        ARENAS.with(|arenas| {
            let arena = &mut arenas[self.arena];
            arena.frames.clear(&self.text);
            arena.text.give_back(self.text.clone());
            let discarded = arena.data.give_back(self.data.clone());
            // Free data is kept zeroed. Discarded pages are, which leaves the block's two ends.
            let Range { start, end } = self.data;
            for rest in [start..discarded.start.clamp(start, end), discarded.end.max(start)..end] {
                // SAFETY: the range lies in this block, which the lock keeps from being reused.
                unsafe { ptr::write_bytes(rest.start as *mut u8, 0, rest.len()) };
            }
        });
    }
}

struct Arena {
    frames: Table,
    text: Region,
    data: Region,
}

impl Arena {
    /// Reserves room for at least these sizes, and as much more as the process's limits allow.
    fn reserve(least_text: usize, least_data: usize) -> io::Result<Self> {
        let mut usual = REGION_SIZE;
        let (base, [table, text, data]) = loop {
            let [text, data] = [least_text, least_data].map(|least| least.max(usual));
            let pages = |size: usize| size.next_multiple_of(page_size());
            let sizes = [Table::size(pages(text)), text, data].map(pages);
            match reserve(sizes.iter().sum(), sizes[0]) {
                Ok(base) => break (base, sizes),
                Err(error) if usual < 8 << 20 => return Err(error),
                Err(_) => usual /= 8,
            }
        };
        let (start, size) = (base + table, table + text + data);
        let (text, data) = (start..start + text, start + text..base + size);
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED;
        // SAFETY: the space is ours for good, and the table's part of it is left to the table.
        let frames = unsafe {
            if libc::mmap(base as _, size, access, flags, -1, 0) == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            // Huge pages would make the first function cost megabytes.
            libc::madvise(base as _, size, MADV_NOHUGEPAGE);
            // This touches the mapping, after which pieces that `mprotect` splits off merge again.
            Table::new(base, &text)
        };
        protect(&text, libc::PROT_READ | libc::PROT_EXEC)?;
        Ok(Self { frames, text: Region::new(text), data: Region::new(data) })
    }
}

/// A best-fit allocator of address ranges, which keeps its records outside them.
struct Region {
    start: usize,
    /// Each free range's end, by its start. No two are adjacent.
    by_start: BTreeMap<usize, usize>,
    /// Each free range's length and start.
    by_length: BTreeSet<(usize, usize)>,
}

impl Region {
    fn new(range: Range<usize>) -> Self {
        let mut region =
            Self { start: range.start, by_start: BTreeMap::new(), by_length: BTreeSet::new() };
        region.insert(range);
        region
    }

    fn has_room(&self, extent: Extent) -> bool {
        extent.size == 0 || self.by_length.last().is_some_and(|free| free.0 >= extent.with_slack())
    }

    fn take(&mut self, extent: Extent) -> Range<usize> {
        if extent.size == 0 {
            return self.start..self.start;
        }
        let best = self.by_length.range((extent.with_slack(), 0)..).next();
        let &(length, free) = best.expect("the caller checked for room");
        let start = free.next_multiple_of(extent.align);
        let end = start + extent.size.next_multiple_of(GRANULE);
        self.remove(free..free + length);
        self.insert(free..start);
        self.insert(end..free + length);
        start..end
    }

    /// Frees `block`, and hands the kernel those of its pages that are now wholly free. Returns them.
    fn give_back(&mut self, block: Range<usize>) -> Range<usize> {
        let nothing = block.start..block.start;
        if block.is_empty() {
            return nothing;
        }
        let mut free = block.clone();
        if let Some((&start, &end)) = self.by_start.range(..block.start).next_back()
            && end == block.start
        {
            self.remove(start..end);
            free.start = start;
        }
        if let Some(&end) = self.by_start.get(&block.end) {
            self.remove(block.end..end);
            free.end = end;
        }
        self.insert(free.clone());

        // A region's first page is kept: a compile, call and drop loop would fault it in each time.
        let (page, around) = (page_size(), pages_around(&block));
        let first = free.start.next_multiple_of(page).max(around.start).max(self.start + page);
        let pages = first..(free.end / page * page).min(around.end);
        // SAFETY: no live block overlaps these pages.
        let discard = || unsafe { libc::madvise(first as _, pages.len(), libc::MADV_DONTNEED) };
        if !pages.is_empty() && discard() == 0 { pages } else { nothing }
    }

    fn insert(&mut self, free: Range<usize>) {
        if !free.is_empty() {
            self.by_start.insert(free.start, free.end);
            self.by_length.insert((free.len(), free.start));
        }
    }

    fn remove(&mut self, free: Range<usize>) {
        self.by_start.remove(&free.start);
        self.by_length.remove(&(free.len(), free.start));
    }
}

fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

fn pages_around(range: &Range<usize>) -> Range<usize> {
    let page = page_size();
    range.start / page * page..range.end.next_multiple_of(page)
}

fn protect(pages: &Range<usize>, access: libc::c_int) -> io::Result<()> {
    // SAFETY: the pages are an arena's, and no caller takes away an access that live code needs.
    match unsafe { libc::mprotect(pages.start as _, pages.len(), access) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_aligned_zeroed_and_disjoint() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut live: Vec<(Memory, u8)> = Vec::new();
        for _ in 0..2000 {
            if live.len() > random.usize(..40) {
                let (mut memory, mark) = live.swap_remove(random.usize(..live.len()));
                assert!(memory.data_mut().iter().all(|&byte| byte == mark));
                continue;
            }
            let scale = random.usize(1..15);
            let extent = Extent { size: random.usize(1..1 << scale), align: 16 << random.u8(..10) };
            let mut memory = Memory::allocate(extent, extent).unwrap();
            assert_eq!(memory.text_address() % extent.align, 0);
            assert_eq!(memory.data_address() % extent.align, 0);
            assert!(memory.data_mut().iter().all(|&byte| byte == 0));
            let mark = random.u8(1..);
            memory.data_mut().fill(mark);
            live.push((memory, mark));
        }
    }
}
