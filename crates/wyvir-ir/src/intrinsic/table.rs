//! Reads `table.tsv`, which `cargo xtask generate` takes from LLVM.
//!
//! A row has the name, the [`Pattern`]s of the result and the parameters in prefix order, and then
//! the attributes of the function, the result and each parameter. A word's numbers follow colons.

use std::sync::{LazyLock, OnceLock};

use super::pattern::{Class, Pattern};
use crate::Type;
use crate::attr::{AttrKind, AttrList, AttrSet, Attribute};

/// One intrinsic. Few are ever used, so each is decoded when first needed.
pub(super) struct Row {
    pub name: &'static str,
    columns: &'static str,
    shape: OnceLock<Box<Shape>>,
}

pub(super) struct Shape {
    pub ret: Pattern,
    pub params: Vec<Pattern>,
    pub variadic: bool,
    pub overloads: usize,
    pub attrs: AttrList,
}

/// The rows, sorted by name.
pub(super) fn rows() -> &'static [Row] {
    static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
        let rows = include_str!("table.tsv").lines().filter_map(|line| line.split_once('\t'));
        rows.map(|(name, columns)| Row { name, columns, shape: OnceLock::new() }).collect()
    });
    &ROWS
}

/// Whether `name` is `stem`, or `stem` and more words.
fn extends(name: &[u8], stem: &[u8]) -> bool {
    matches!(name.strip_prefix(stem), Some([] | [b'.', ..]))
}

/// The row whose name has the most leading words in common with `name`, if it has no others.
pub(super) fn find(name: &[u8]) -> Option<&'static Row> {
    let stems = memchr::memchr_iter(b'.', name).chain([name.len()]).map(|end| &name[..end]);
    let first_under = |stem: &[u8]| {
        let row = rows().get(rows().partition_point(|row| row.name.as_bytes() < stem))?;
        extends(row.name.as_bytes(), stem).then_some(row)
    };
    stems.map_while(first_under).last().filter(|row| extends(name, row.name.as_bytes()))
}

impl Row {
    pub fn shape(&self) -> &Shape {
        self.shape.get_or_init(|| {
            let (types, attrs) = self.columns.split_once('\t').unwrap_or((self.columns, ""));
            let fixed = types.trim_end_matches(" ...");
            let mut words = fixed.split(' ');
            let mut params: Vec<_> = std::iter::from_fn(|| pattern(&mut words)).collect();
            let overloads = params.iter().map(Pattern::overloads).max().unwrap_or(0);
            let mut sets = attrs.split('\t').map(|set| set.split_whitespace().map(attribute));
            let mut next_set = || sets.next().map(AttrSet::from_iter);
            let (function, ret) = (next_set().unwrap_or_default(), next_set().unwrap_or_default());
            let attrs = AttrList::new(function, ret, &Vec::from_iter(std::iter::from_fn(next_set)));
            let (ret, variadic) = (params.remove(0), fixed != types);
            Box::new(Shape { ret, params, variadic, overloads, attrs })
        })
    }
}

fn split(word: &str) -> (&str, Vec<i64>) {
    let mut parts = word.split(':');
    let head = parts.next().unwrap_or(word);
    (head, parts.map(|number| number.parse().expect("the table has numbers here")).collect())
}

fn pattern<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Pattern> {
    let (word, numbers) = split(words.next()?);
    let first = numbers.first().map_or(0, |&number| number as usize);
    Some(match word {
        "void" => Pattern::Fixed(Type::Void),
        "token" => Pattern::Fixed(Type::Token),
        "metadata" => Pattern::Fixed(Type::Metadata),
        "double" => Pattern::Fixed(Type::F64),
        "i" => Pattern::Fixed(Type::Int(first as u32)),
        "ptr" => Pattern::Fixed(Type::ptr_in(first as u32)),
        "struct" => Pattern::Struct((0..first).map(|_| pattern(words)).collect::<Option<_>>()?),
        "any" | "same" => Pattern::Overload(first, Class::Any),
        "anyint" => Pattern::Overload(first, Class::Int),
        "anyfloat" => Pattern::Overload(first, Class::Float),
        "anyvector" => Pattern::Overload(first, Class::Vector),
        "anyptr" => Pattern::Overload(first, Class::Ptr),
        "lanes" => Pattern::Lanes(first, Box::new(pattern(words)?)),
        "element" => Pattern::Element(first),
        "part" => Pattern::Part(first, numbers[1] as u32),
        "pointers" => Pattern::Pointers(first, numbers[1] as usize),
        _ => unreachable!("the table has no pattern `{word}`"),
    })
}

fn attribute(word: &str) -> Attribute {
    let (name, numbers) = split(word);
    let kind = AttrKind::from_name(name).expect("the table has attributes here");
    match numbers[..] {
        [lower, upper] => Attribute::Range { bits: 64, lower: lower.into(), upper: upper.into() },
        [number] => Attribute::Int(kind, number as u64),
        _ => Attribute::Flag(kind),
    }
}
