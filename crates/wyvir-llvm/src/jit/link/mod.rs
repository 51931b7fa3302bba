//! Links a batch of ELF objects into this process.
//!
//! The batch gets one block of code and constants, one of data and one of thread-locals, and its
//! objects may refer to each other. Every other name comes from a [`Scope`]. No code runs here.

mod elf;
mod layout;
mod relocate;

use std::alloc::Layout as Allocation;
use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};

use object::elf::{SHN_ABS, SHN_COMMON, STT_FUNC, STT_GNU_IFUNC, STT_OBJECT, STT_TLS, STV_HIDDEN};
use object::read::elf::Sym;
use object::{LittleEndian as LE, SymbolIndex};
use rustc_hash::FxHashMap;

use self::elf::{Elf, ElfSymbol, Role};
use self::layout::{Layout, Place, Segment};
use self::relocate::Relocator;
use super::runtime::debugger::DebugObject;
use super::runtime::frames::{self, Frame};
use super::runtime::memory::Memory;
use super::runtime::stubs::Stubs;
use super::runtime::tls::Template;
use super::{JitError, Object, Result};

/// The linker's own symbol, from which large-model code measures addresses.
const TABLE_SYMBOL: &[u8] = b"_GLOBAL_OFFSET_TABLE_";

/// What a name stands for.
#[derive(Clone, Copy)]
pub(super) struct Location {
    /// For a thread-local, its offset in the template.
    pub(super) address: usize,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Function,
    Variable,
    /// A variable in memory that cannot be written to.
    Constant,
    ThreadLocal {
        template: usize,
    },
    /// An assembly label, or something of the host's.
    Untyped,
}

impl Location {
    pub(super) fn at(address: usize) -> Self {
        Self { address, kind: Kind::Untyped }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Local,
    Weak,
    Strong,
}

/// A name that the batch defines.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    /// The batch's own copy.
    pub(super) own: Location,
    /// What the name is bound to: `own`, unless the scope pre-empted it.
    pub(super) bound: Location,
    pub(super) size: u64,
    pub(super) binding: Binding,
    pub(super) hidden: bool,
}

pub(super) type Definitions = Vec<(Box<[u8]>, Definition)>;

/// The names outside a batch.
pub(super) trait Scope {
    /// A name that the batch uses and does not define.
    fn import(&mut self, name: &[u8], thread_local: bool) -> Result<Option<Location>>;

    /// What a name that the batch does define is to be bound to instead, if anything.
    fn preempt(&mut self, name: &[u8], binding: Binding) -> Option<Location>;

    /// The template that holds the batch's thread-locals, if the batch brings none itself.
    fn thread_locals(&self) -> Option<usize> {
        None
    }
}

/// A linked batch, which is unloaded on drop.
pub(super) struct Image {
    /// In the order in which they are to run.
    pub(super) constructors: Vec<usize>,
    /// In the opposite order to that in which they are to run.
    pub(super) destructors: Vec<usize>,
    pub(super) thread_locals: Option<Arc<Template>>,
    _debug_objects: Vec<DebugObject>,
    _ifuncs: Option<Box<Stubs>>,
    /// Last, because the others point into it.
    _memory: Memory,
}

/// Links `objects`, and lists what they define. `stand_ins` count as their definitions too.
pub(super) fn link(
    objects: &[&Object],
    stand_ins: &[(Box<[u8]>, Definition)],
    scope: &mut dyn Scope,
) -> Result<(Image, Definitions)> {
    let objects = objects.iter().copied().map(Elf::parse).collect::<Result<Vec<_>>>()?;
    let layout = Layout::of(&objects)?;
    let mut memory = Memory::allocate(layout.text, layout.data)?;
    let thread_locals = layout.thread_locals.map(|extent| {
        let layout = Allocation::from_size_align(extent.size.max(1), extent.align);
        let layout =
            layout.map_err(|_| JitError::Memory(std::io::ErrorKind::OutOfMemory.into()))?;
        Ok::<_, JitError>(Arc::new(Template::Loaded { layout, image: OnceLock::new() }))
    });
    let thread_locals = thread_locals.transpose()?;
    let template = thread_locals.as_ref().map(|template| Arc::as_ptr(template) as usize);

    let mut batch = Batch {
        objects: &objects,
        layout: &layout,
        text: memory.text_address(),
        data: memory.data_address(),
        template: template.or(scope.thread_locals()).unwrap_or(0),
        ifuncs: FxHashMap::default(),
        globals: FxHashMap::default(),
    };
    let ifuncs = batch.make_ifunc_stubs()?;
    let definitions = batch.bind_definitions(stand_ins, scope)?;

    let mut text = vec![0; layout.text.size];
    let mut initial_values = vec![0; layout.initialised_thread_locals];
    Relocator::new(&batch, scope, [&mut text, memory.data_mut(), &mut initial_values]).run()?;
    memory.write_text(&text)?;
    if let Some(Template::Loaded { image, .. }) = thread_locals.as_deref() {
        image.get_or_init(|| initial_values);
    }

    memory.list_frames(batch.frames(&text)?);
    let (constructors, destructors) = batch.structors(&text);
    let image = Image {
        constructors,
        destructors,
        thread_locals,
        _debug_objects: batch.debug_objects(),
        _ifuncs: ifuncs,
        _memory: memory,
    };
    Ok((image, definitions))
}

/// An object's non-local names: those that it defines, and the others.
pub(super) fn exports_and_imports(object: &Object) -> Result<(Vec<&str>, Vec<&str>)> {
    let elf = Elf::parse(object)?;
    let (mut exports, mut imports) = (Vec::new(), Vec::new());
    for (_, symbol) in elf.symbols().filter(|(_, symbol)| elf::binding(symbol) != Binding::Local) {
        let list = if symbol.is_undefined(LE) { &mut imports } else { &mut exports };
        list.extend(str::from_utf8(elf.symbol_name(symbol)?));
    }
    imports.retain(|name| name.as_bytes() != TABLE_SYMBOL);
    Ok((exports, imports))
}

/// A batch that has been given its addresses.
struct Batch<'a> {
    objects: &'a [Elf<'a>],
    layout: &'a Layout,
    text: usize,
    data: usize,
    template: usize,
    /// Each indirect function's stub, by its resolver's address.
    ifuncs: FxHashMap<usize, usize>,
    /// The definition that each non-local name has within the batch.
    globals: FxHashMap<&'a [u8], Definition>,
}

impl<'a> Batch<'a> {
    fn address(&self, place: Place) -> usize {
        place.offset
            + match place.segment {
                Segment::Text => self.text,
                Segment::Data => self.data,
                Segment::ThreadLocal => 0,
            }
    }

    /// An object's own copy of a symbol, if it defines it in a section that is loaded.
    fn own(
        &self,
        object: usize,
        index: SymbolIndex,
        symbol: &ElfSymbol,
    ) -> Result<Option<Location>> {
        let placed = &self.layout.objects[object];
        let value = symbol.st_value(LE) as usize;
        let (place, offset) = match symbol.st_shndx(LE) {
            SHN_ABS => return Ok(Some(Location::at(value))),
            SHN_COMMON => (placed.commons.get(&index).copied(), 0),
            _ => (
                self.objects[object].section_of(index, symbol)?.and_then(|s| placed.place(s)),
                value,
            ),
        };
        let Some(place) = place else { return Ok(None) };
        let mut address = self.address(place).wrapping_add(offset);
        if symbol.st_type() == STT_GNU_IFUNC {
            address = self.ifuncs.get(&address).copied().unwrap_or(address);
        }
        let kind = match (place.segment, symbol.st_type()) {
            (Segment::ThreadLocal, _) => Kind::ThreadLocal { template: self.template },
            (_, STT_FUNC | STT_GNU_IFUNC) => Kind::Function,
            (Segment::Text, STT_OBJECT) => Kind::Constant,
            (_, STT_OBJECT) => Kind::Variable,
            _ => Kind::Untyped,
        };
        Ok(Some(Location { address, kind }))
    }

    /// Gives each indirect function a stub that runs its resolver on the first call.
    fn make_ifunc_stubs(&mut self) -> Result<Option<Box<Stubs>>> {
        let mut resolvers = Vec::new();
        for (object, elf) in self.objects.iter().enumerate() {
            for (index, symbol) in elf.symbols().filter(|(_, s)| s.st_type() == STT_GNU_IFUNC) {
                resolvers.extend(self.own(object, index, symbol)?.map(|resolver| resolver.address));
            }
        }
        if resolvers.is_empty() {
            return Ok(None);
        }
        let stubs = Stubs::new(resolvers.len())?;
        self.ifuncs.extend(resolvers.iter().enumerate().map(|(n, &at)| (at, stubs.address(n))));
        stubs.bind_with(move |index| {
            // SAFETY: the object calls this a resolver, and the user is running the object's code.
            unsafe { super::arch::call_ifunc_resolver(resolvers[index]) }
        });
        Ok(Some(stubs))
    }

    /// Chooses among definitions of one name, as the engine does: the last strong one, or else
    /// the first weak one. Returns the local definitions, then the chosen ones.
    fn bind_definitions(
        &mut self,
        stand_ins: &'a [(Box<[u8]>, Definition)],
        scope: &mut dyn Scope,
    ) -> Result<Definitions> {
        let mut definitions = Definitions::new();
        for (object, elf) in self.objects.iter().enumerate() {
            for (index, symbol) in elf.symbols() {
                let binding = elf::binding(symbol);
                let typed =
                    matches!(symbol.st_type(), STT_FUNC | STT_OBJECT | STT_TLS | STT_GNU_IFUNC);
                if binding == Binding::Local && !typed {
                    continue;
                }
                let Some(own) = self.own(object, index, symbol)? else { continue };
                let (name, size) = (elf.symbol_name(symbol)?, symbol.st_size(LE));
                let hidden = symbol.st_visibility() == STV_HIDDEN;
                let definition = Definition { own, bound: own, size, binding, hidden };
                match binding {
                    Binding::Local => definitions.push((name.into(), definition)),
                    _ => self.offer(name, definition),
                }
            }
        }
        stand_ins.iter().for_each(|(name, definition)| self.offer(name, *definition));
        for (&name, definition) in &mut self.globals {
            definition.bound = scope.preempt(name, definition.binding).unwrap_or(definition.own);
            definitions.push((name.into(), *definition));
        }
        Ok(definitions)
    }

    fn offer(&mut self, name: &'a [u8], definition: Definition) {
        match (definition.binding, self.globals.entry(name)) {
            (Binding::Weak, Entry::Occupied(_)) => {}
            (_, entry) => drop(entry.insert_entry(definition)),
        }
    }

    fn sections(&self) -> impl Iterator<Item = (Role, Place)> {
        self.layout.objects.iter().flat_map(|placed| placed.sections.iter().flatten().copied())
    }

    /// The functions that can be unwound, read from the linked text.
    fn frames(&self, text: &[u8]) -> Result<Vec<Frame>> {
        let mut all = Vec::new();
        for (elf, placed) in self.objects.iter().zip(&self.layout.objects) {
            for &(role, place) in placed.sections.iter().flatten() {
                if matches!(role, Role::Frames) {
                    let frames = frames::read(&text[place.range()], self.address(place));
                    all.extend(frames.map_err(|error| elf.damaged(error))?);
                }
            }
        }
        Ok(all)
    }

    /// The constructors and the destructors, each by rising priority, read from the linked text.
    fn structors(&self, text: &[u8]) -> (Vec<usize>, Vec<usize>) {
        let mut lists = [Vec::new(), Vec::new()];
        for (role, place) in self.sections() {
            if let Role::Structors { destructors, priority, reversed } = role {
                let list = &mut lists[usize::from(destructors)];
                let start = list.len();
                let words = text[place.range()].as_chunks().0.iter();
                list.extend(words.map(|&word| (priority, usize::from_le_bytes(word))));
                if reversed {
                    list[start..].reverse();
                }
            }
        }
        let ordered = lists.map(|mut list| {
            list.sort_by_key(|&(priority, _)| priority);
            list.into_iter().map(|(_, function)| function).filter(|&at| at != 0).collect()
        });
        ordered.into()
    }

    fn debug_objects(&self) -> Vec<DebugObject> {
        let objects = self.objects.iter().zip(&self.layout.objects);
        let register = |(elf, placed): (&Elf, &layout::Placed)| {
            let address = |section| placed.place(section).map(|place| self.address(place));
            DebugObject::register(elf.with_section_addresses(address))
        };
        objects.filter(|(elf, _)| elf.has_debug_info()).map(register).collect()
    }
}
