//! Memory for code and data, packed into a few large mappings.
//!
//! An arena is one reservation: an executable region, then a writable one. It is small enough for
//! everything in it to reach everything else with a 32-bit displacement, and it takes two of the
//! kernel's limited mappings however many objects it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;
use std::ptr;

use super::lock::Lock;

/// The usual size of each of an arena's two regions.
const REGION_SIZE: usize = 896 << 20;

/// Every block starts and ends on a multiple of this.
const GRANULE: usize = 16;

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
    pub(crate) fn allocate(text: Extent, data: Extent) -> io::Result<Self> {
        ARENAS.with(|arenas| {
            let roomy = arenas.iter().position(|a| a.text.has_room(text) && a.data.has_room(data));
            let arena = roomy.unwrap_or(arenas.len());
            if roomy.is_none() {
                arenas.push(Arena::reserve(text.with_slack(), data.with_slack())?);
            }
            let regions = &mut arenas[arena];
            Ok(Self { arena, text: regions.text.take(text), data: regions.data.take(data) })
        })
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
    text: Region,
    data: Region,
}

impl Arena {
    /// Reserves room for at least these sizes, and as much more as the process's limits allow.
    fn reserve(least_text: usize, least_data: usize) -> io::Result<Self> {
        let mut usual = REGION_SIZE;
        loop {
            let [text, data] = [least_text, least_data]
                .map(|least| least.max(usual).next_multiple_of(page_size()));
            let access = libc::PROT_READ | libc::PROT_WRITE;
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
            // SAFETY: a new anonymous mapping, at an address of the kernel's choosing.
            let base = unsafe { libc::mmap(ptr::null_mut(), text + data, access, flags, -1, 0) };
            if base == libc::MAP_FAILED {
                usual /= 8;
                if usual < 1 << 20 {
                    return Err(io::Error::last_os_error());
                }
                continue;
            }
            // SAFETY: the mapping is ours. Huge pages would make the first function cost megabytes.
            // Once a page is touched, the pieces that `mprotect` splits off can merge again.
            unsafe {
                libc::madvise(base, text + data, libc::MADV_NOHUGEPAGE);
                base.cast::<u8>().write_volatile(0);
            }
            let (start, middle) = (base as usize, base as usize + text);
            if let Err(error) = protect(&(start..middle), libc::PROT_READ | libc::PROT_EXEC) {
                // SAFETY: nothing else knows of the mapping.
                unsafe { libc::munmap(base, text + data) };
                return Err(error);
            }
            let (text, data) = (Region::new(start..middle), Region::new(middle..middle + data));
            return Ok(Self { text, data });
        }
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
