//! Attributes, and the unpacking of those that are kept as one number.

use super::writer::Writer;
use crate::attr::packed::{
    ALLOC_KINDS, CAPTURES, FP_CLASSES, MEMORY_ACCESS, MEMORY_LOCATIONS, NO_COUNT, OTHER_MEMORY,
};
use crate::attr::{AttrKind, AttrSet, Attribute};
use crate::escape::{write_number, write_quoted};

impl Writer<'_> {
    /// Each attribute after a space.
    #[inline]
    pub(super) fn attributes(&mut self, attributes: &[Attribute], in_group: bool) {
        for attribute in attributes {
            let renumber = self.struct_numbers();
            self.put(" ");
            write_attribute(&mut self.out, attribute, in_group, &renumber);
        }
    }

    /// ` #7`, unless the set is empty.
    pub(super) fn group_reference(&mut self, set: &AttrSet) {
        if set.is_empty() {
            return;
        }
        match self.slots().group(set) {
            Some(group) => self.slot(" #", Some(group)),
            // Those of an instruction that is in no block.
            None => self.attributes(set, false),
        }
    }
}

/// Appends one attribute. Alignments are spelled differently inside an attribute group.
pub(super) fn write_attribute(
    out: &mut Vec<u8>,
    attribute: &Attribute,
    in_group: bool,
    renumber: &dyn Fn(u32) -> u32,
) {
    out.extend_from_slice(attribute.kind().map_or("", AttrKind::name).as_bytes());
    let argument = match *attribute {
        Attribute::Flag(_) | Attribute::Int(AttrKind::UwTable, 2) => return,
        Attribute::Text(ref key, ref value) => {
            write_quoted(out, key);
            if !value.is_empty() {
                out.push(b'=');
                write_quoted(out, value);
            }
            return;
        }
        Attribute::Type(_, ref ty) => {
            out.push(b'(');
            ty.write(out, renumber);
            return out.push(b')');
        }
        Attribute::Int(kind @ (AttrKind::Align | AttrKind::AlignStack), bytes)
            if in_group || kind == AttrKind::Align =>
        {
            out.push(if in_group { b'=' } else { b' ' });
            return write_number(out, bytes);
        }
        Attribute::Int(kind, packed) => unpack(kind, packed),
        Attribute::Range { bits, ref lower, ref upper } => {
            format!("i{bits} {}, {}", lower.clone().wrap(bits), upper.clone().wrap(bits))
        }
        Attribute::Ranges(ref ranges) => {
            let ranges = ranges.iter().map(|(start, end)| format!("({start}, {end})"));
            ranges.collect::<Vec<_>>().join(", ")
        }
    };
    out.push(b'(');
    out.extend_from_slice(argument.as_bytes());
    out.push(b')');
}

fn unpack(kind: AttrKind, packed: u64) -> String {
    let (high, low) = (packed >> 32, packed & u64::from(u32::MAX));
    match kind {
        AttrKind::UwTable => "sync".into(),
        AttrKind::AllocSize if low == NO_COUNT => high.to_string(),
        AttrKind::AllocSize | AttrKind::VScaleRange => format!("{high},{low}"),
        AttrKind::AllocKind => format!("\"{}\"", words(ALLOC_KINDS, packed, ",", "")),
        AttrKind::NoFpClass => words(FP_CLASSES, packed, " ", "none"),
        AttrKind::Memory => memory(packed),
        AttrKind::Captures => {
            let spell = |bits| words(CAPTURES, bits, ", ", "none");
            match (packed >> 4 & 15, packed & 15) {
                (other, result) if other == result => spell(other),
                (0, result) => format!("ret: {}", spell(result)),
                (other, result) => format!("{}, ret: {}", spell(other), spell(result)),
            }
        }
        _ => packed.to_string(),
    }
}

/// The fewest words of `table` that spell `bits`.
fn words(table: &[(u64, &str)], mut bits: u64, separator: &str, if_empty: &str) -> String {
    let mut words = Vec::new();
    for &(mask, word) in table {
        if bits & mask == mask {
            bits &= !mask;
            words.push(word);
        }
    }
    if words.is_empty() { if_empty.into() } else { words.join(separator) }
}

/// The access to all other memory, then each location that differs from it.
fn memory(packed: u64) -> String {
    let access = |location: usize| MEMORY_ACCESS[(packed >> (2 * location) & 3) as usize];
    let default = access(OTHER_MEMORY);
    let mut parts = Vec::new();
    if default != MEMORY_ACCESS[0] || packed == 0 {
        parts.push(default.to_owned());
    }
    for (location, name) in MEMORY_LOCATIONS.iter().enumerate() {
        if access(location) != default {
            parts.push(format!("{name}: {}", access(location)));
        }
    }
    parts.join(", ")
}
