//! Decides where each section, common symbol, slot and stub of a batch goes.

use std::ops::Range;

use object::elf::{SHT_NOBITS, STT_GNU_IFUNC};
use object::read::elf::{SectionHeader, Sym};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex};
use rustc_hash::FxHashMap;

use super::Binding;
use super::elf::{self, Elf, Relocation, Role};
use crate::jit::Result;
use crate::jit::arch::{self, Referent};
use crate::jit::runtime::frames;
use crate::jit::runtime::memory::Extent;

#[derive(Clone, Copy)]
pub(super) enum Segment {
    Text,
    Data,
    ThreadLocal,
}

/// A run of bytes in a segment.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) segment: Segment,
    pub(super) offset: usize,
    pub(super) size: usize,
}

impl Place {
    pub(super) fn range(self) -> Range<usize> {
        self.offset..self.offset + self.size
    }
}

/// Something that the linker adds for a relocation to refer to: a slot, or a stub.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Extra {
    symbol: SymbolIndex,
    referent: Referent,
    /// The part of the relocation's addend that the slot holds.
    pub(super) addend: i64,
}

impl Extra {
    pub(super) fn of(relocation: &Relocation, referent: Referent) -> Self {
        let addend = if arch::SLOT_HOLDS_ADDEND { relocation.r_addend.get(LE) } else { 0 };
        Self { symbol: symbol_of(relocation), referent, addend }
    }
}

pub(super) fn symbol_of(relocation: &Relocation) -> SymbolIndex {
    SymbolIndex(relocation.r_sym(LE, false) as usize)
}

/// Where one object's parts go.
#[derive(Default)]
pub(super) struct Placed {
    /// By section index.
    pub(super) sections: Vec<Option<(Role, Place)>>,
    pub(super) commons: FxHashMap<SymbolIndex, Place>,
    /// Offsets in the text, right after the object's own, so that its branches reach them.
    pub(super) extras: FxHashMap<Extra, usize>,
}

impl Placed {
    pub(super) fn place(&self, section: SectionIndex) -> Option<Place> {
        self.sections.get(section.0)?.map(|(_, place)| place)
    }
}

pub(super) struct Layout {
    pub(super) objects: Vec<Placed>,
    pub(super) text: Extent,
    pub(super) data: Extent,
    pub(super) thread_locals: Option<Extent>,
    /// The length of the thread-locals up to the last that does not start as zero.
    pub(super) initialised_thread_locals: usize,
    /// The size of all `.eh_frame` sections.
    frames: usize,
}

impl Layout {
    pub(super) fn of(objects: &[Elf]) -> Result<Self> {
        let mut layout = Self {
            objects: Vec::with_capacity(objects.len()),
            text: Extent::EMPTY,
            data: Extent::EMPTY,
            thread_locals: None,
            initialised_thread_locals: 0,
            frames: 0,
        };
        for elf in objects {
            let mut placed = Placed::default();
            layout.place_sections(elf, &mut placed)?;
            layout.place_extras(elf, &mut placed)?;
            layout.objects.push(placed);
            layout.text.size = layout.text.size.max(frames::text_needed(layout.frames));
            let (Extent { size, align }, limit) = (layout.text, Extent::TEXT_LIMIT);
            if size > limit.size || align > limit.align {
                let limits = format!("the limits are {} and {}", limit.size, limit.align);
                let asked = format!("{size} bytes of code and constants aligned to {align}");
                return Err(elf.refuse(format_args!("it has {asked}; {limits}")));
            }
        }
        Ok(layout)
    }

    fn append(&mut self, elf: &Elf, segment: Segment, size: u64, align: u64) -> Result<Place> {
        let (size, align) = (size as usize, align.max(1) as usize);
        let extent = match segment {
            Segment::Text => &mut self.text,
            Segment::Data => &mut self.data,
            Segment::ThreadLocal => self.thread_locals.get_or_insert(Extent::EMPTY),
        };
        if !align.is_power_of_two() || align > 1 << 32 {
            return Err(elf.damaged(format_args!("it asks for an alignment of {align}")));
        }
        let offset = extent.append(size, align);
        if extent.size > Extent::LIMIT {
            return Err(elf.refuse(format_args!("it asks for {size} bytes of memory")));
        }
        Ok(Place { segment, offset, size })
    }

    fn place_sections(&mut self, elf: &Elf, placed: &mut Placed) -> Result<()> {
        for (_, section) in elf.sections() {
            let Some(role) = elf.role(section)? else {
                placed.sections.push(None);
                continue;
            };
            let segment = match role {
                Role::Data => Segment::Data,
                Role::ThreadLocal => Segment::ThreadLocal,
                Role::Text | Role::Frames | Role::Structors { .. } => Segment::Text,
            };
            // Checks that the size is one that the file can back, before memory is sized by it.
            elf.contents(section)?;
            let place = self.append(elf, segment, section.sh_size(LE), section.sh_addralign(LE))?;
            match role {
                Role::Frames => self.frames += place.size,
                Role::ThreadLocal if section.sh_type(LE) != SHT_NOBITS => {
                    self.initialised_thread_locals = place.range().end;
                }
                _ => {}
            }
            placed.sections.push(Some((role, place)));
        }
        for (index, symbol) in elf.symbols().filter(|(_, symbol)| symbol.is_common(LE)) {
            // A common symbol's value is its alignment.
            let place = self.append(elf, Segment::Data, symbol.st_size(LE), symbol.st_value(LE))?;
            placed.commons.insert(index, place);
        }
        Ok(())
    }

    fn place_extras(&mut self, elf: &Elf, placed: &mut Placed) -> Result<()> {
        for (_, section) in elf.sections() {
            let Some((target, relocations)) = elf.relocations(section)? else { continue };
            if placed.place(target).is_none() {
                continue;
            }
            for relocation in relocations {
                // One that is not supported is reported when it is applied.
                let Ok(Some(referent)) = arch::referent(relocation.r_type(LE, false)) else {
                    continue;
                };
                let size = match referent {
                    Referent::Address | Referent::OffsetInOwnBlock => continue,
                    Referent::Branch if is_near(elf.symbol(symbol_of(relocation))?) => continue,
                    Referent::Branch => arch::JUMP_STUB_SIZE,
                    Referent::Slot => size_of::<usize>(),
                    Referent::ThreadLocal | Referent::OwnBlock => {
                        size_of_val(&arch::thread_local_words(0, 0))
                    }
                };
                let extra = placed.extras.entry(Extra::of(relocation, referent));
                extra.or_insert_with(|| self.text.append(size, align_of::<usize>()));
            }
        }
        Ok(())
    }
}

/// Whether a branch to `symbol` is sure to stay within its object.
pub(super) fn is_near(symbol: &elf::ElfSymbol) -> bool {
    let elsewhere = symbol.is_undefined(LE) || symbol.is_absolute(LE);
    !elsewhere && elf::binding(symbol) != Binding::Weak && symbol.st_type() != STT_GNU_IFUNC
}
