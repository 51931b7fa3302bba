//! Handles, and the arenas that they index.
//!
//! A handle is a dense index and a *stamp*. Each arena draws a stamp of its own and marks every slot
//! it fills with it; erasing a slot clears the mark, and slots are never reused. So one comparison
//! tells a live handle from a stale or foreign one. A cloned arena keeps the old marks, so handles
//! carry over to the clone, but draws a new stamp for what is added to it later.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU32, Ordering};

use crate::limits::MAX_ENTITIES;

/// A handle that does not belong where it was used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadHandle {
    /// The entity, whose kind is given, has been erased.
    #[error("this {0} has been erased")]
    Erased(&'static str),
    /// The entity, whose kind is given, is part of something else.
    #[error("this {0} belongs to another function or module")]
    Foreign(&'static str),
}

/// What every handle holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Raw {
    pub index: u32,
    pub stamp: NonZeroU32,
}

impl Raw {
    /// Packs the handle into a number that is never zero.
    pub fn to_bits(self) -> u64 {
        u64::from(self.stamp.get()) << 32 | u64::from(self.index)
    }

    pub fn from_bits(bits: u64) -> Option<Self> {
        Some(Self { index: bits as u32, stamp: NonZeroU32::new((bits >> 32) as u32)? })
    }
}

impl std::hash::Hash for Raw {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        // Stamps differ from run to run; leaving them out keeps the order of hash maps the same.
        state.write_u32(self.index);
    }
}

pub(crate) trait Handle: Copy {
    const NOUN: &'static str;
    fn from_raw(raw: Raw) -> Self;
    fn raw(self) -> Raw;
}

macro_rules! handles {
    ($($(#[$meta:meta])* $name:ident $noun:literal,)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) Raw);

        impl $name {
            /// A small number, unique among the owner's entities of this kind, for side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0.index as usize
            }
        }

        impl Handle for $name {
            const NOUN: &'static str = $noun;
            #[inline]
            fn from_raw(raw: Raw) -> Self {
                Self(raw)
            }
            #[inline]
            fn raw(self) -> Raw {
                self.0
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.0.index)
            }
        }
    )*};
}

handles! {
    /// An instruction of a function's [`Body`](crate::Body).
    Inst "instruction",
    /// A basic block of a function's [`Body`](crate::Body).
    Block "block",
    /// A parameter of a function. Its index is its position.
    Arg "argument",
    /// A constant in a module's [`Constants`](crate::constant::Constants).
    Const "constant",
    /// A global variable, function, alias or ifunc of a module.
    Global "global",
    /// A [`Global`] that is known to be a function.
    Func "function",
    /// A string, wrapped constant or node in a module's
    /// [`MetadataPool`](crate::metadata::MetadataPool).
    Md "metadata",
}

impl Func {
    /// The same function as a global, which is where its name and linkage are.
    pub fn global(self) -> Global {
        Global(self.0)
    }
}

impl From<Func> for Global {
    fn from(func: Func) -> Self {
        func.global()
    }
}

fn fresh_stamp() -> NonZeroU32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    loop {
        if let Some(stamp) = NonZeroU32::new(NEXT.fetch_add(1, Ordering::Relaxed)) {
            return stamp;
        }
    }
}

#[derive(Debug)]
pub(crate) struct Arena<H, T> {
    items: Vec<T>,
    stamps: Vec<Option<NonZeroU32>>,
    stamp: NonZeroU32,
    handle: PhantomData<H>,
}

impl<H, T> Default for Arena<H, T> {
    fn default() -> Self {
        Self { items: Vec::new(), stamps: Vec::new(), stamp: fresh_stamp(), handle: PhantomData }
    }
}

impl<H, T: Clone> Clone for Arena<H, T> {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), stamps: self.stamps.clone(), ..Self::default() }
    }
}

impl<H: Handle, T> Arena<H, T> {
    /// The number of slots, erased ones included.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn reserve(&mut self, more: usize) {
        self.items.reserve_exact(more);
        self.stamps.reserve_exact(more);
    }

    #[inline]
    pub fn push(&mut self, item: T) -> H {
        self.push_with(|| item)
    }

    /// Makes room first, so that the item can be made in place.
    #[inline(always)]
    pub fn push_with(&mut self, make: impl FnOnce() -> T) -> H {
        let index = self.items.len();
        assert!(index < MAX_ENTITIES, "cannot hold more than {MAX_ENTITIES} of: {}", H::NOUN);
        self.items.extend(std::iter::once_with(make));
        self.stamps.push(Some(self.stamp));
        H::from_raw(Raw { index: index as u32, stamp: self.stamp })
    }

    #[inline(always)]
    pub fn check(&self, handle: H) -> Result<usize, BadHandle> {
        let Raw { index, stamp } = handle.raw();
        match self.stamps.get(index as usize) {
            Some(&found) if found == Some(stamp) => Ok(index as usize),
            Some(None) => Err(BadHandle::Erased(H::NOUN)),
            _ => Err(BadHandle::Foreign(H::NOUN)),
        }
    }

    #[inline(always)]
    pub fn get(&self, handle: H) -> Result<&T, BadHandle> {
        Ok(&self.items[self.check(handle)?])
    }

    #[inline(always)]
    pub fn get_mut(&mut self, handle: H) -> Result<&mut T, BadHandle> {
        let index = self.check(handle)?;
        Ok(&mut self.items[index])
    }

    /// Makes the handle stale, and gives a last chance to free what its slot holds.
    pub fn erase(&mut self, handle: H) -> Result<&mut T, BadHandle> {
        let index = self.check(handle)?;
        self.stamps[index] = None;
        Ok(&mut self.items[index])
    }

    /// The handle of a slot, unless it is erased or past the end.
    #[inline]
    pub fn handle_at(&self, index: u32) -> Option<H> {
        Some(H::from_raw(Raw { index, stamp: (*self.stamps.get(index as usize)?)? }))
    }

    #[inline]
    pub fn slot(&self, index: u32) -> &T {
        &self.items[index as usize]
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (H, &T)> + Clone {
        let slots = self.items.iter().enumerate();
        slots.filter_map(|(index, item)| Some((self.handle_at(index as u32)?, item)))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut().zip(&self.stamps).filter_map(|(item, stamp)| stamp.map(|_| item))
    }
}

/// Unwraps a look-up for an `Index` impl, whose contract is to panic.
#[inline]
#[track_caller]
pub(crate) fn expect_live<T>(found: Result<T, BadHandle>) -> T {
    #[cold]
    #[track_caller]
    fn fail(error: BadHandle) -> ! {
        panic!("{error}")
    }
    match found {
        Ok(item) => item,
        Err(error) => fail(error),
    }
}

impl<H: Handle, T> Index<H> for Arena<H, T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, handle: H) -> &T {
        expect_live(self.get(handle))
    }
}

impl<H: Handle, T> IndexMut<H> for Arena<H, T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, handle: H) -> &mut T {
        expect_live(self.get_mut(handle))
    }
}

/// The entry of a side table that is only as long as its last entry in use.
#[inline]
pub(crate) fn grown_entry<T: Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if index >= table.len() {
        table.resize_with(index + 1, T::default);
    }
    &mut table[index]
}
