//! The layout of a whole module's text, and how threads share the printing of it.

use std::sync::mpsc;
use std::thread;

use bstr::ByteSlice;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::numbering::{ModuleSlots, Numbering, paragraph};
use super::writer::Writer;
use crate::{Md, Module, Type};

/// Roughly how many lines make one piece.
const PIECE_LINES: usize = 4096;

/// How many pieces make it worth starting another thread.
const PIECES_PER_THREAD: usize = 8;

/// A stretch of the text that can be printed alone.
enum Piece<'a> {
    Preamble,
    /// These positions of [`ModuleSlots::globals`].
    Globals(std::ops::Range<usize>),
    /// The attribute groups and the named metadata.
    Interlude,
    Nodes(&'a [Md]),
}

/// Hands the text of `module` to `emit`, piece by piece and in order.
pub(super) fn print<E>(
    module: &Module,
    mut emit: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let numbering = Numbering::default();
    let pieces = pieces(module, numbering.module(module));
    let threads = match pieces.len() / PIECES_PER_THREAD {
        0 | 1 => 1,
        most => thread::available_parallelism().map_or(1, |cores| most.min(cores.get())),
    };
    let mut writer = Writer::new(module, &numbering);
    thread::scope(|scope| {
        // The threads take turns, and this one does the turns of any that cannot be started.
        let helpers: Vec<_> = (0..threads)
            .map(|turn| {
                let (sender, receiver) = mpsc::sync_channel(4);
                let mut writer = Writer::new(module, &numbering);
                let mut share = pieces.iter().skip(turn).step_by(threads);
                let work = move || {
                    share.try_for_each(|piece| {
                        writer.piece(piece);
                        let fresh = Vec::with_capacity(writer.out.len());
                        sender.send(std::mem::replace(&mut writer.out, fresh))
                    })
                };
                let started = turn > 0 && thread::Builder::new().spawn_scoped(scope, work).is_ok();
                started.then_some(receiver)
            })
            .collect();
        pieces.iter().zip(helpers.iter().cycle()).try_for_each(|(piece, helper)| {
            match helper.as_ref().and_then(|receiver| receiver.recv().ok()) {
                Some(text) => emit(&text),
                None => {
                    writer.out.clear();
                    writer.piece(piece);
                    emit(&writer.out)
                }
            }
        })
    })
}

fn pieces<'a>(module: &Module, slots: &'a ModuleSlots) -> Vec<Piece<'a>> {
    let mut pieces = vec![Piece::Preamble];
    let (mut start, mut lines) = (0, 0);
    for (end, &global) in (1..).zip(&slots.globals) {
        lines += 1 + module[global].as_function().map_or(0, |it| it.body.inst_capacity());
        if lines >= PIECE_LINES || end == slots.globals.len() {
            pieces.push(Piece::Globals(start..end));
            (start, lines) = (end, 0);
        }
    }
    pieces.push(Piece::Interlude);
    pieces.extend(slots.nodes.chunks(PIECE_LINES).map(Piece::Nodes));
    pieces
}

impl Writer<'_> {
    fn piece(&mut self, piece: &Piece<'_>) {
        match piece {
            Piece::Preamble => {
                self.target();
                self.struct_definitions();
                self.comdats();
            }
            Piece::Globals(positions) => positions.clone().for_each(|it| self.global_at(it)),
            Piece::Interlude => {
                self.attribute_groups();
                self.named_metadata();
                self.blank_line_if(!self.slots().nodes.is_empty());
            }
            Piece::Nodes(nodes) => {
                for &md in *nodes {
                    self.metadata_definition(md);
                    self.put("\n");
                }
            }
        }
    }

    fn blank_line_if(&mut self, condition: bool) {
        self.out.extend(condition.then_some(b'\n'));
    }

    fn quoted_line(&mut self, start: &str, text: &[u8]) {
        self.put(start);
        self.quoted(text);
        self.put("\n");
    }

    fn target(&mut self) {
        let module = self.module;
        // A line break would end the comment.
        if !module.name.is_empty() && module.name.find_byteset(b"\n\r\0").is_none() {
            self.put(&format!("; ModuleID = '{}'\n", module.name));
        }
        for (start, text) in [
            ("source_filename = ", module.source_filename.as_bytes()),
            ("target datalayout = ", module.layout.as_str().as_bytes()),
            ("target triple = ", module.triple.as_bytes()),
        ] {
            if !text.is_empty() {
                self.quoted_line(start, text);
            }
        }
        self.blank_line_if(!module.inline_asm.is_empty());
        for line in module.inline_asm.split_inclusive(|&byte| byte == b'\n') {
            self.quoted_line("module asm ", line.strip_suffix(b"\n").unwrap_or(line));
        }
    }

    fn struct_definitions(&mut self) {
        let (names, renumber) = (&self.slots().structs, self.struct_numbers());
        self.blank_line_if(!names.is_empty());
        for name in names {
            let ty = Type::Named(name.clone());
            self.ty(&ty);
            self.put(" = type ");
            match self.module.structs.body(&ty) {
                Some(body) => body.write(&mut self.out, &renumber),
                None => self.put("opaque"),
            }
            self.put("\n");
        }
    }

    /// The comdats in use, those of functions first.
    fn comdats(&mut self) {
        let module = self.module;
        let globals = module.globals.iter().map(|(_, data)| data);
        let of_functions = globals.clone().filter(|data| data.as_function().is_some());
        let used: IndexSet<_, FxBuildHasher> =
            of_functions.chain(globals).filter_map(|data| data.comdat.as_ref()).collect();
        for (name, kind) in used.into_iter().filter_map(|it| module.comdats.get_key_value(it)) {
            self.name("\n$", name);
            self.put(" = comdat ");
            self.put(kind.name());
            self.put("\n");
        }
    }

    fn global_at(&mut self, position: usize) {
        let (module, globals) = (self.module, &self.slots().globals);
        let data = &module[globals[position]];
        let previous = position.checked_sub(1).map(|it| paragraph(&module[globals[it]]));
        self.blank_line_if(data.as_function().is_some() || previous != Some(paragraph(data)));
        self.global(globals[position]);
        self.put("\n");
    }

    fn attribute_groups(&mut self) {
        let groups = &self.slots().groups;
        self.blank_line_if(!groups.is_empty());
        for (number, group) in groups.iter().enumerate() {
            self.put("attributes #");
            self.number(number);
            self.put(" = {");
            self.attributes(group, true);
            self.put(" }\n");
        }
    }

    fn named_metadata(&mut self) {
        let named = &self.module.metadata.named;
        self.blank_line_if(!named.is_empty());
        for (name, nodes) in named {
            self.metadata_name(name);
            self.put(" = !{");
            self.list(nodes, |writer, &md| writer.metadata_operand(md));
            self.put("}\n");
        }
    }
}
