//! Reading the formats of real machines: ELF, Mach-O, COFF, PE and XCOFF.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use object::{
    Architecture, BinaryFormat, File, Object, ObjectSection, ObjectSymbol, RelocationKind,
    RelocationTarget, SectionIndex, SectionKind, SymbolFlags, SymbolKind,
};

use super::{Content, DisasmError, ObjectFile, Relocation, Section, Span, machine};

/// What the symbols say about one address.
#[derive(Default)]
struct Mark<'a> {
    labels: Vec<Cow<'a, str>>,
    content: Option<Content>,
}

type Marks<'a> = BTreeMap<u64, Mark<'a>>;

/// The sections that hold code, by their index in the file.
type Code<'a> = BTreeMap<usize, Section<'a>>;

pub(super) fn parse(bytes: &[u8]) -> Result<ObjectFile<'_>, DisasmError> {
    let file = File::parse(bytes).map_err(DisasmError::bad_file)?;
    let (triple, features) = machine::identify(&file);
    let sections = sections(&file).map_err(DisasmError::bad_file)?;
    Ok(ObjectFile { triple, features, sections })
}

fn sections<'a>(file: &File<'a>) -> object::Result<Vec<Section<'a>>> {
    let mut marks = marks(file)?;
    let mut code = Code::new();
    for section in file.sections().filter(|section| section.kind() == SectionKind::Text) {
        let (index, address, bytes) = (section.index(), section.address(), section.data()?);
        if !bytes.is_empty() {
            let name = String::from_utf8_lossy(section.name_bytes()?);
            let spans = spans(address, bytes, marks.remove(&index).unwrap_or_default());
            code.insert(index.0, Section { name, address, spans, relocations: Vec::new() });
        }
    }
    for section in file.sections() {
        let Some(start) = code.get(&section.index().0).map(|code| code.address) else { continue };
        let relocations = (section.relocations())
            .filter_map(|(at, entry)| relocation(file, &code, start.wrapping_add(at), &entry))
            .collect();
        code.entry(section.index().0).and_modify(|code| code.relocations = relocations);
    }
    Ok(code.into_values().collect())
}

fn marks<'a>(file: &File<'a>) -> object::Result<HashMap<SectionIndex, Marks<'a>>> {
    let arm = file.architecture() == Architecture::Arm;
    let stripped = file.symbols().next().is_none();
    let mut marks: HashMap<_, Marks> = HashMap::new();
    for symbol in if stripped { file.dynamic_symbols() } else { file.symbols() } {
        let Some(section) = symbol.section_index() else { continue };
        let name = String::from_utf8_lossy(symbol.name_bytes()?);
        if symbol.kind() == SymbolKind::Section || is_temporary(&name) {
            continue;
        }
        let address = symbol.address() & !u64::from(arm && symbol.kind() == SymbolKind::Text);
        let mark = marks.entry(section).or_default().entry(address).or_default();
        // ELF's mapping symbols say what follows them.
        match name.as_bytes() {
            [b'$', b'd'] | [b'$', b'd', b'.', ..] => mark.content = Some(Content::Data),
            [b'$', kind @ (b'a' | b't')] | [b'$', kind @ (b'a' | b't'), b'.', ..] if arm => {
                mark.content = Some(Content::Arm { thumb: *kind == b't' });
            }
            [b'$', b'x'] | [b'$', b'x', b'.' | b'r', ..] => mark.content = Some(Content::Code),
            _ => {
                mark.labels.push(name);
                if arm && symbol.kind() == SymbolKind::Text && file.format() != BinaryFormat::Coff {
                    let thumb = match symbol.flags() {
                        SymbolFlags::MachO { n_desc } => {
                            n_desc & object::macho::N_ARM_THUMB_DEF != 0
                        }
                        _ => symbol.address() & 1 == 1,
                    };
                    mark.content.get_or_insert(Content::Arm { thumb });
                }
            }
        }
    }
    Ok(marks)
}

/// Whether a name is one that assemblers make up for their own use.
fn is_temporary(name: &str) -> bool {
    name.is_empty() || name.starts_with(".L") || name.starts_with("ltmp")
}

/// Cuts a section at each mark that lies in it.
fn spans<'a>(start: u64, bytes: &'a [u8], mut marks: Marks<'a>) -> Vec<Span<'a>> {
    marks.retain(|address, _| address.checked_sub(start).is_some_and(|at| at < bytes.len() as u64));
    marks.entry(start).or_default();
    let (mut content, mut owner) = (Content::Code, None);
    let mut spans = Vec::new();
    let mut marks = marks.into_iter().peekable();
    while let Some((address, mark)) = marks.next() {
        let end = marks.peek().map_or(bytes.len(), |(next, _)| (next - start) as usize);
        content = mark.content.unwrap_or(content);
        owner = mark.labels.last().map(|label| (address, label.clone())).or(owner);
        let bytes = &bytes[(address - start) as usize..end];
        spans.push(Span { address, bytes, content, labels: mark.labels, owner: owner.clone() });
    }
    spans
}

/// Returns `None` for a relocation that names nothing, such as a hint to the linker.
fn relocation<'a>(
    file: &File<'a>,
    code: &Code<'a>,
    address: u64,
    entry: &object::Relocation,
) -> Option<Relocation<'a>> {
    let section_name = |index| {
        Some(String::from_utf8_lossy(file.section_by_index(index).ok()?.name_bytes().ok()?))
    };
    let (name, distance) = match entry.target() {
        RelocationTarget::Section(index) => (section_name(index)?, 0),
        RelocationTarget::Symbol(index) => {
            let symbol = file.symbol_by_index(index).ok()?;
            let name = String::from_utf8_lossy(symbol.name_bytes().ok()?);
            match symbol.section_index() {
                Some(home) if symbol.kind() == SymbolKind::Section => (section_name(home)?, 0),
                // The listing leaves temporary labels out, so refer to one that it shows.
                Some(home) if is_temporary(&name) && code.contains_key(&home.0) => {
                    let (label, distance) = code[&home.0].label_before(symbol.address())?;
                    (label.clone(), distance)
                }
                _ => (name, 0),
            }
        }
        _ => return None,
    };
    // An addend that is kept in the instruction shows in the instruction's text.
    let explicit = !entry.has_implicit_addend();
    let x86 = matches!(file.architecture(), Architecture::X86_64 | Architecture::X86_64_X32);
    Some(Relocation {
        address,
        symbol: name,
        addend: distance.wrapping_add(if explicit { entry.addend() } else { 0 }),
        from_instruction_end: explicit && x86 && is_relative(entry),
    })
}

fn is_relative(entry: &object::Relocation) -> bool {
    use object::elf::*;
    matches!(
        entry.kind(),
        RelocationKind::Relative | RelocationKind::PltRelative | RelocationKind::GotRelative
    ) || matches!(
        entry.flags(),
        object::RelocationFlags::Elf {
            r_type: R_X86_64_GOTPCRELX
                | R_X86_64_REX_GOTPCRELX
                | R_X86_64_GOTTPOFF
                | R_X86_64_TLSGD
                | R_X86_64_TLSLD
        }
    )
}
