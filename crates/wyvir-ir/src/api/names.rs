//! Names for a program's variables, in any language that writes them in snake case.

use rustc_hash::FxHashMap;

use crate::Md;
use crate::metadata::{Field, MetadataPool, NodeKind, dwarf};

const MAX_LEN: usize = 40;

/// The letters and digits of any bytes, as lower-case words joined by `_`.
pub(super) fn snake_case(text: &[u8]) -> String {
    let mut name = String::new();
    let mut last = b'_';
    for &byte in text {
        if byte.is_ascii_alphanumeric() && name.len() < MAX_LEN {
            let starts_word = !last.is_ascii_alphanumeric()
                || last.is_ascii_lowercase() && byte.is_ascii_uppercase();
            name.extend((starts_word && !name.is_empty()).then_some('_'));
            name.push(byte.to_ascii_lowercase().into());
        }
        last = byte;
    }
    name
}

/// What to call a node: its name or first string, and its kind.
pub(super) fn node_hint(pool: &MetadataPool, md: Md) -> String {
    let Some(node) = pool.node(md) else { return "metadata".into() };
    let mut name = node.md(Field::Name).into_iter().chain(node.items().flatten());
    let name = name.find_map(|md| pool.text(md)).filter(|it| it.len() <= MAX_LEN * 2 / 3);
    let kind = match node.kind() {
        NodeKind::Tuple if node.items().next() == Some(Some(md)) => "id",
        NodeKind::Tuple if name.is_some() => "node",
        NodeKind::Tuple => "tuple",
        NodeKind::DerivedType | NodeKind::CompositeType if name.is_none() => {
            dwarf::TAG.suffix(node.int(Field::Tag)).unwrap_or("type")
        }
        NodeKind::BasicType | NodeKind::DerivedType | NodeKind::CompositeType => "type",
        NodeKind::LocalVariable | NodeKind::GlobalVariable => "variable",
        kind => kind.name().trim_start_matches("DI"),
    };
    snake_case(&[name.map_or(&[][..], |name| name), b"_", kind.as_bytes()].concat())
}

/// The names in one scope, each with the last suffix that was added to it.
#[derive(Default)]
pub(super) struct Scope(FxHashMap<String, u32>);

impl Scope {
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// `stem`, with a number added if this scope has it or it is otherwise `taken`.
    pub fn fresh(&mut self, stem: &str, taken: impl Fn(&str) -> bool) -> String {
        let mut name = stem.to_owned();
        while self.contains(&name) || taken(&name) {
            let suffix = self.0.entry(stem.to_owned()).or_insert(1);
            *suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}
