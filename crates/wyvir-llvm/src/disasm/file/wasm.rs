//! Reading WebAssembly modules, linked or not.

use std::borrow::Cow;
use std::collections::HashMap;

use wasmparser::{
    ExternalKind, KnownCustom, Linking, Name, Parser, Payload, RelocationEntry, RelocationType,
    Result, SymbolInfo, TypeRef,
};

use super::{Content, ObjectFile, Relocation, Section, Span};

#[derive(Default)]
struct Reader<'a> {
    memory64: bool,
    imported_functions: u32,
    /// By function index. Later sections have better names, and overwrite earlier ones.
    function_names: HashMap<u32, &'a str>,
    /// The name of each entry of the symbol table.
    symbols: Vec<Option<&'a str>>,
    code_start: u64,
    /// The instructions of each defined function, with their offset in the file.
    bodies: Vec<(u64, &'a [u8])>,
    relocations: Vec<RelocationEntry>,
}

pub(super) fn parse(bytes: &[u8]) -> Result<ObjectFile<'_>> {
    let mut reader = Reader::default();
    for payload in Parser::new(0).parse_all(bytes) {
        reader.read(payload?)?;
    }
    Ok(reader.finish())
}

impl<'a> Reader<'a> {
    fn read(&mut self, payload: Payload<'a>) -> Result<()> {
        match payload {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let import = import?;
                    match import.ty {
                        TypeRef::Func(_) => {
                            self.function_names.insert(self.imported_functions, import.name);
                            self.imported_functions += 1;
                        }
                        TypeRef::Memory(memory) => self.memory64 |= memory.memory64,
                        _ => {}
                    }
                }
            }
            Payload::MemorySection(memories) => {
                for memory in memories {
                    self.memory64 |= memory?.memory64;
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export?;
                    if export.kind == ExternalKind::Func {
                        self.function_names.insert(export.index, export.name);
                    }
                }
            }
            Payload::CodeSectionStart { range, .. } => self.code_start = range.start as u64,
            Payload::CodeSectionEntry(body) => {
                let mut code = body.get_binary_reader_for_operators()?;
                let offset = code.original_position() as u64;
                self.bodies.push((offset, code.read_bytes(code.bytes_remaining())?));
            }
            Payload::CustomSection(section) => match section.as_known() {
                KnownCustom::Name(names) => {
                    for names in names {
                        let Name::Function(functions) = names? else { continue };
                        for function in functions {
                            let function = function?;
                            self.function_names.insert(function.index, function.name);
                        }
                    }
                }
                KnownCustom::Linking(linking) => {
                    for part in linking {
                        let Linking::SymbolTable(symbols) = part? else { continue };
                        for symbol in symbols {
                            self.add_symbol(symbol?);
                        }
                    }
                }
                KnownCustom::Reloc(table) if section.name() == "reloc.CODE" => {
                    self.relocations = table.entries().into_iter().collect::<Result<_>>()?;
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn add_symbol(&mut self, symbol: SymbolInfo<'a>) {
        self.symbols.push(match symbol {
            SymbolInfo::Func { index, name, .. } => {
                self.function_names.extend(name.map(|name| (index, name)));
                self.function_names.get(&index).copied()
            }
            SymbolInfo::Data { name, .. } => Some(name),
            SymbolInfo::Global { name, .. } => name,
            _ => None,
        });
    }

    fn finish(self) -> ObjectFile<'a> {
        let span = |(&(address, bytes), index)| {
            let name = self.function_names.get(&index).map(|&name| Cow::from(name));
            let labels = vec![name.unwrap_or_else(|| format!("function {index}").into())];
            Span { address, bytes, content: Content::Code, labels, owner: None }
        };
        let relocation = |entry: &RelocationEntry| {
            Some(Relocation {
                address: self.code_start + u64::from(entry.offset),
                symbol: (*self.symbols.get(entry.index as usize)?)?.into(),
                addend: entry.addend,
                from_instruction_end: false,
            })
        };
        let code = Section {
            name: "CODE".into(),
            address: self.code_start,
            spans: self.bodies.iter().zip(self.imported_functions..).map(span).collect(),
            relocations: (self.relocations.iter())
                // These hold the index of a type, not of a symbol.
                .filter(|entry| entry.ty != RelocationType::TypeIndexLeb)
                .filter_map(relocation)
                .collect(),
        };
        let arch = if self.memory64 { "wasm64" } else { "wasm32" };
        ObjectFile {
            triple: format!("{arch}-unknown-unknown").into(),
            features: String::new(),
            sections: Vec::from_iter((!code.spans.is_empty()).then_some(code)),
        }
    }
}
