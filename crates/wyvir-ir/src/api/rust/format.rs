//! Rust as text: literals, the `use` lines that a program needs, and lines that fit the page.

use std::fmt::Write;

use rustc_hash::FxHashSet;

const COLUMNS: usize = 100;
const INDENT: usize = 4;

/// What a program may need to import, by module.
const IMPORTS: &[(&str, &str)] = &[
    ("wyvir::ir::attr", "AttrKind AttrList AttrSet Attribute"),
    ("wyvir::ir::builder", "Builder Callee Operand"),
    ("wyvir::ir::constant", "ConstExpr ConstKind InlineAsm Int"),
    (
        "wyvir::ir::global",
        "CodeModel ComdatKind DllStorage GlobalData GlobalKind Linkage Sanitizers TlsModel \
         UnnamedAddr Visibility",
    ),
    (
        "wyvir::ir::instruction",
        "Alloca BinaryOp CallConv CastOp DebugKind Flags FloatPredicate IntPredicate Op Ordering \
         RmwOp TailKind",
    ),
    ("wyvir::ir::metadata", "Field MdKind Node NodeKind"),
    ("wyvir::ir::types", "FloatKind FunctionType StructName StructType"),
    ("wyvir::ir", "Align Block Constant Func Global Instruction Md Module Type Value"),
];

/// A literal for any bytes, which is a `&str` if they are UTF-8.
pub(super) fn string(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) => format!("{text:?}"),
        Err(_) => format!("b\"{}\"", bytes.escape_ascii()),
    }
}

pub(super) fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The bytes of `code` that are not in strings, each with its position.
fn outside_strings(code: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut in_string, mut is_escaped) = (false, false);
    code.bytes().enumerate().filter(move |&(_, byte)| {
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        !in_string
    })
}

/// The `use` lines for exactly the names that `code` mentions.
pub(super) fn imports(code: &str) -> String {
    let code = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let bytes: Vec<u8> =
        code.flat_map(|it| outside_strings(it).map(|it| it.1).chain([b' '])).collect();
    // The names after a `::` are variants, such as `Field::Type`.
    let paths = bytes.split(|&byte| !byte.is_ascii_alphanumeric() && !b"_:".contains(&byte));
    let used: FxHashSet<&[u8]> = paths.filter_map(|it| it.split(|&it| it == b':').next()).collect();
    let mut lines = String::new();
    for (module, names) in IMPORTS {
        match &*Vec::from_iter(names.split(' ').filter(|name| used.contains(name.as_bytes()))) {
            [] => {}
            [one] => fold(&mut lines, 0, &format!("use {module}::{one};")),
            many => fold(&mut lines, 0, &format!("use {module}::{{{}}};", joined(many))),
        }
    }
    lines
}

/// The bytes of `code` that are in no string and no brackets. The outermost brackets count.
fn outermost(code: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut depth = 0;
    outside_strings(code).filter(move |(_, byte)| {
        depth -= usize::from(b")]}".contains(byte));
        let is_outermost = depth == 0;
        depth += usize::from(b"([{".contains(byte));
        is_outermost
    })
}

fn split_at_each(code: &str, cuts: impl Iterator<Item = usize>) -> Vec<&str> {
    let mut start = 0;
    cuts.chain([code.len()])
        .map(|end| code[std::mem::replace(&mut start, end)..end].trim())
        .collect()
}

/// Appends a line. One that is too long is broken much as `rustfmt` would: between chained calls, or
/// else between the items in its last brackets.
pub(super) fn fold(out: &mut String, indent: usize, line: &str) {
    let is_whole = indent + line.len() <= COLUMNS || indent > COLUMNS / 2 || line.starts_with("//");
    if is_whole || !(fold_chain(out, indent, line) || fold_brackets(out, indent, line)) {
        _ = writeln!(
            out,
            "{:indent$}{line}",
            "",
            indent = if line.is_empty() { 0 } else { indent }
        );
    }
}

fn fold_chain(out: &mut String, indent: usize, line: &str) -> bool {
    let is_method = |&at: &usize| line[at + 1..].starts_with(|it: char| it.is_ascii_lowercase());
    let dots = || outermost(line).filter(|it| it.1 == b'.').map(|it| it.0).filter(is_method);
    let Some(first_end) = dots().find(|&at| line[..at].ends_with(')')) else { return false };
    let start = if indent + first_end <= COLUMNS { first_end } else { 0 };
    let calls = split_at_each(line, dots().filter(|&at| at >= start));
    fold(out, indent, calls[0]);
    calls[1..].iter().for_each(|call| fold(out, indent + INDENT, call));
    true
}

/// Where the longest pair of outermost brackets opens and closes, unless it is empty.
fn widest_brackets(code: &str) -> Option<(usize, usize)> {
    let brackets: Vec<_> = outermost(code).filter(|it| b"()[]{}".contains(&it.1)).collect();
    let pairs = brackets.as_chunks().0.iter().map(|[open, close]| (open.0, close.0));
    pairs.max_by_key(|(open, close)| close - open).filter(|(open, close)| close - open > 1)
}

fn fold_brackets(out: &mut String, indent: usize, line: &str) -> bool {
    let Some((mut open, mut close)) = widest_brackets(line) else { return false };
    // The brackets of a lone argument stay beside those around it.
    while let inside = &line[open + 1..close]
        && outermost(inside).all(|(_, byte)| !b",.".contains(&byte))
        && let Some((start, end)) = widest_brackets(inside)
        && indent + open + start + 2 <= COLUMNS
    {
        (open, close) = (open + 1 + start, open + 1 + end);
    }
    let inside = &line[open + 1..close];
    let items =
        split_at_each(inside, outermost(inside).filter(|it| it.1 == b',').map(|it| it.0 + 1));
    _ = writeln!(out, "{:indent$}{}", "", &line[..=open]);
    let (indent, fills) =
        (indent + INDENT, items.iter().all(|item| item.len() <= 20 && !item.contains(": ")));
    let mut row = String::new();
    for item in &items {
        if !row.is_empty() && (!fills || indent + row.len() + item.len() + 2 > COLUMNS) {
            fold(out, indent, &std::mem::take(&mut row));
        }
        row.extend([if row.is_empty() { "" } else { " " }, item]);
    }
    // No comma may follow the `..base` of a struct, nor turn one item into a tuple.
    row.extend((items.len() > 1 && !row.contains("..")).then_some(','));
    fold(out, indent, &row);
    _ = writeln!(out, "{:indent$}{}", "", &line[close..], indent = indent - INDENT);
    true
}
