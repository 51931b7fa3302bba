//! Doubly linked lists over arena slots, which keep order apart from data.

/// The end of a list, or no owner.
pub(super) const NONE: u32 = u32::MAX;

/// The first and last slots of a list.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ends {
    pub first: u32,
    pub last: u32,
}

impl Default for Ends {
    fn default() -> Self {
        Self { first: NONE, last: NONE }
    }
}

/// The neighbours of a slot, and the list that it is in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub prev: u32,
    pub next: u32,
    pub owner: u32,
}

impl Link {
    pub const DETACHED: Self = Self { prev: NONE, next: NONE, owner: NONE };
}

impl Ends {
    /// Puts the detached `slot` before `next`, which is `NONE` to append.
    #[inline]
    pub fn insert(&mut self, links: &mut [Link], owner: u32, slot: u32, next: u32) {
        let back = if next == NONE { &mut self.last } else { &mut links[next as usize].prev };
        let prev = std::mem::replace(back, slot);
        *(if prev == NONE { &mut self.first } else { &mut links[prev as usize].next }) = slot;
        links[slot as usize] = Link { prev, next, owner };
    }

    pub fn remove(&mut self, links: &mut [Link], slot: u32) {
        let Link { prev, next, .. } = std::mem::replace(&mut links[slot as usize], Link::DETACHED);
        *(if prev == NONE { &mut self.first } else { &mut links[prev as usize].next }) = next;
        *(if next == NONE { &mut self.last } else { &mut links[next as usize].prev }) = prev;
    }

    #[inline]
    pub fn iter(self, links: &[Link]) -> Slots<'_> {
        Slots { rest: self, links }
    }
}

/// The slots of a list, from either end.
#[derive(Clone)]
pub(super) struct Slots<'a> {
    rest: Ends,
    links: &'a [Link],
}

impl Iterator for Slots<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let slot = self.rest.first;
        self.rest.first = self.links.get(slot as usize)?.next;
        if slot == self.rest.last {
            self.rest = Ends::default();
        }
        Some(slot)
    }
}

impl DoubleEndedIterator for Slots<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<u32> {
        let slot = self.rest.last;
        self.rest.last = self.links.get(slot as usize)?.prev;
        if slot == self.rest.first {
            self.rest = Ends::default();
        }
        Some(slot)
    }
}
