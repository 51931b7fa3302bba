//! Copies a batch's sections into place and applies their relocations.

use object::elf::STT_TLS;
use object::{LittleEndian as LE, SectionIndex, SymbolIndex};
use rustc_hash::FxHashSet;

use super::elf::{self, Relocation};
use super::layout::{Extra, Place, Segment, is_near, symbol_of};
use super::{Batch, Binding, Kind, Location, Scope, TABLE_SYMBOL};
use crate::jit::arch::{self, Fault, Referent, Terms};
use crate::jit::{JitError, Result, Unresolved};

pub(super) struct Relocator<'a, 'b> {
    batch: &'b Batch<'a>,
    scope: &'b mut dyn Scope,
    /// The bytes of each [`Segment`].
    segments: [&'b mut [u8]; 3],
    /// The object being relocated.
    object: usize,
    /// What each of its symbols has resolved to so far. An unresolved one is `Some(None)`.
    resolved: Vec<Option<Option<Location>>>,
    unresolved: Vec<Unresolved>,
    reported: FxHashSet<&'a [u8]>,
}

/// A relocation, and the section that it changes.
#[derive(Clone, Copy)]
struct Site<'a> {
    relocation: &'a Relocation,
    section: SectionIndex,
    place: Place,
}

impl<'a, 'b> Relocator<'a, 'b> {
    pub(super) fn new(
        batch: &'b Batch<'a>,
        scope: &'b mut dyn Scope,
        segments: [&'b mut [u8]; 3],
    ) -> Self {
        let (resolved, unresolved, reported) = Default::default();
        Self { batch, scope, segments, object: 0, resolved, unresolved, reported }
    }

    pub(super) fn run(mut self) -> Result<()> {
        for (object, elf) in self.batch.objects.iter().enumerate() {
            let placed = &self.batch.layout.objects[object];
            self.object = object;
            self.resolved = vec![None; elf.symbol_count()];
            for (index, section) in elf.sections() {
                if let Some(place) = placed.place(index) {
                    self.write(place.segment, place.offset, elf.contents(section)?);
                }
            }
            for (_, section) in elf.sections() {
                if let Some((section, relocations)) = elf.relocations(section)?
                    && let Some(place) = placed.place(section)
                {
                    for relocation in relocations {
                        self.apply(Site { relocation, section, place })?;
                    }
                }
            }
        }
        if self.unresolved.is_empty() { Ok(()) } else { Err(JitError::Unresolved(self.unresolved)) }
    }

    fn write(&mut self, segment: Segment, offset: usize, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.segments[segment as usize][offset..][..bytes.len()].copy_from_slice(bytes);
        }
    }

    fn apply(&mut self, site: Site) -> Result<()> {
        let referent = match arch::referent(site.relocation.r_type(LE, false)) {
            Ok(Some(referent)) => referent,
            Ok(None) => return Ok(()),
            Err(fault) => return Err(self.explain(site, fault)),
        };
        let Some(symbol) = self.resolve(site, referent)? else { return Ok(()) };
        self.patch_for(site, referent, symbol).map_err(|fault| self.explain(site, fault))
    }

    /// Fills in the slot or stub that a relocation needs, if any, and patches its place.
    fn patch_for(&mut self, site: Site, referent: Referent, symbol: Location) -> Result<(), Fault> {
        let addend = site.relocation.r_addend.get(LE);
        let extra = Extra::of(site.relocation, referent);
        let held = symbol.address.wrapping_add_signed(extra.addend as isize);
        let through = |this: &mut Self, bytes: &[u8]| {
            let extras = &this.batch.layout.objects[this.object].extras;
            let offset = *extras.get(&extra).ok_or(Fault::OutOfRange)?;
            this.write(Segment::Text, offset, bytes);
            this.patch(site, this.batch.text + offset, addend.wrapping_sub(extra.addend))
        };
        let index =
            |template, offset| arch::thread_local_words(template, offset).map(usize::to_le_bytes);
        match (referent, symbol.kind) {
            (Referent::ThreadLocal, Kind::ThreadLocal { template }) => {
                through(self, index(template, held).as_flattened())
            }
            (Referent::OwnBlock, _) => through(self, index(self.batch.template, 0).as_flattened()),
            (Referent::OffsetInOwnBlock, Kind::ThreadLocal { template }) => {
                if template != self.batch.template {
                    return Err(Fault::StaticThreadLocal);
                }
                self.patch(site, symbol.address, addend)
            }
            (Referent::ThreadLocal | Referent::OffsetInOwnBlock, _)
            | (_, Kind::ThreadLocal { .. }) => Err(Fault::ThreadLocalMismatch),
            (Referent::Address, _) => self.patch(site, symbol.address, addend),
            (Referent::Slot, _) => through(self, &held.to_le_bytes()),
            (Referent::Branch, _) => match self.patch(site, symbol.address, addend) {
                Err(Fault::OutOfRange) => through(self, &arch::jump_stub(held)),
                direct => direct,
            },
        }
    }

    fn patch(&mut self, site: Site, referent: usize, addend: i64) -> Result<(), Fault> {
        let offset = site.relocation.r_offset.get(LE) as usize;
        let section = self.segments[site.place.segment as usize].get_mut(site.place.range());
        let bytes =
            section.and_then(|bytes| bytes.get_mut(offset..)).ok_or(Fault::OutsideSection)?;
        let terms = Terms {
            referent: referent as u64,
            addend,
            place: (self.batch.address(site.place) + offset) as u64,
            table: self.batch.text as u64,
        };
        arch::relocate(site.relocation.r_type(LE, false), bytes, &terms)
    }

    /// What a relocation's symbol stands for, or `None` once it is noted as unresolved.
    fn resolve(&mut self, site: Site, referent: Referent) -> Result<Option<Location>> {
        let index = symbol_of(site.relocation);
        let symbol = self.batch.objects[self.object].symbol(index)?;
        // A call needs no canonical address, so it goes straight to the object's own function.
        if referent == Referent::Branch
            && is_near(symbol)
            && let Some(own) = self.batch.own(self.object, index, symbol)?
        {
            return Ok(Some(own));
        }
        if let Some(resolved) = self.resolved[index.0] {
            return Ok(resolved);
        }
        let resolved = self.look_up(site, index)?;
        self.resolved[index.0] = Some(resolved);
        Ok(resolved)
    }

    fn look_up(&mut self, site: Site, index: SymbolIndex) -> Result<Option<Location>> {
        let elf = &self.batch.objects[self.object];
        let symbol = elf.symbol(index)?;
        let binding = elf::binding(symbol);
        if index.0 == 0 {
            return Ok(Some(Location::at(0)));
        }
        if binding == Binding::Local {
            let own = self.batch.own(self.object, index, symbol)?;
            return own
                .map(Some)
                .ok_or_else(|| elf.damaged("it refers to a section that is not loaded"));
        }
        let name = elf.symbol_name(symbol)?;
        if let Some(chosen) = self.batch.globals.get(name) {
            // A strong definition that a later object replaces still serves its own object.
            let own = self.batch.own(self.object, index, symbol)?;
            let replaced =
                |own: &Location| binding == Binding::Strong && own.address != chosen.own.address;
            return Ok(Some(own.filter(replaced).unwrap_or(chosen.bound)));
        }
        if name == TABLE_SYMBOL {
            return Ok(Some(Location::at(self.batch.text)));
        }
        let thread_local = symbol.st_type() == STT_TLS;
        let imported = self.scope.import(name, thread_local)?;
        if imported.is_none() && binding == Binding::Weak && !thread_local {
            return Ok(Some(Location::at(0)));
        }
        if imported.is_none() && self.reported.insert(name) {
            // Finding a user takes a search, so only those that the message shows get one.
            let shown = self.unresolved.len() < Unresolved::SHOWN;
            let user = shown.then(|| self.user(site)).flatten();
            self.unresolved.push(Unresolved::new(name, user, elf.name));
        }
        Ok(imported)
    }

    fn user(&self, site: Site) -> Option<String> {
        self.batch.objects[self.object].owner_of(site.section, site.relocation.r_offset.get(LE))
    }

    fn explain(&self, site: Site, fault: Fault) -> JitError {
        let elf = &self.batch.objects[self.object];
        let name =
            elf.symbol(symbol_of(site.relocation)).and_then(|symbol| elf.symbol_name(symbol));
        let target = match name {
            Ok(name) if !name.is_empty() => format!("`{}`", String::from_utf8_lossy(name)),
            _ => "local data".into(),
        };
        let user = self.user(site).map_or("it".into(), |user| format!("`{user}`"));
        let advice = "compile it as position-independent code (-fPIC)";
        elf.refuse(match fault {
            Fault::Unsupported => {
                let kind = site.relocation.r_type(LE, false);
                format!(
                    "{user} refers to {target} by relocation type {kind}, which is not supported"
                )
            }
            Fault::StaticThreadLocal => format!(
                "{user} expects the thread-local {target} at a fixed place; {advice}, with the \
                 global-dynamic model"
            ),
            Fault::ThreadLocalMismatch => {
                format!(
                    "{user} and the definition of {target} disagree on whether it is thread-local"
                )
            }
            Fault::OutOfRange => format!("{user} cannot reach {target}; {advice}"),
            Fault::OutsideSection => return elf.damaged("a relocation lies outside its section"),
        })
    }
}
