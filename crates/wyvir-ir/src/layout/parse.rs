//! Reading a data layout string.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::rules::{Alignments, FunctionPointerAlign, Mangling, Pointers, Rules};
use crate::Align;
use crate::limits::MAX_ADDRESS_SPACE;

/// Widths are 24-bit numbers, and alignments 16-bit ones.
const MAX_WIDTH: u32 = (1 << 24) - 1;
const MAX_ALIGNMENT: u32 = u16::MAX as u32;

/// What applies unless a string says otherwise.
const DEFAULTS: &str =
    "p:64:64-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64";

/// A malformed data layout string.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad data layout at `{}`: {reason}", .part.escape_debug())]
pub struct LayoutError {
    part: String,
    start: usize,
    reason: String,
}

impl LayoutError {
    /// The bytes of the string that hold the faulty specification.
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.part.len()
    }
}

type Result<T> = std::result::Result<T, String>;

pub(super) fn parse(text: &str) -> std::result::Result<Rules, LayoutError> {
    let mut reader = Reader::default();
    reader.rules.text = text.into();
    for text in [DEFAULTS, text].into_iter().filter(|text| !text.is_empty()) {
        let mut start = 0;
        for part in text.split('-') {
            reader.read(part).map_err(|reason| LayoutError { part: part.into(), start, reason })?;
            start += part.len() + 1;
        }
    }
    Ok(reader.finish())
}

#[derive(Default)]
struct Reader<'a> {
    rules: Rules,
    integers: BTreeMap<u32, Alignments>,
    floats: BTreeMap<u32, Alignments>,
    vectors: BTreeMap<u32, Alignments>,
    pointers: BTreeMap<u32, Pointers>,
    non_integral: Vec<u32>,
    names: FxHashSet<&'a str>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, part: &'a str) -> Result<()> {
        if let Some(list) = part.strip_prefix("ni") {
            let list = list.strip_prefix(':').ok_or(form("ni:SPACE[:SPACE...]"))?;
            for space in list.split(':') {
                self.non_integral.push(non_integral(address_space(space)?)?);
            }
            return Ok(());
        }
        let mut letters = part.chars();
        let letter = letters.next().ok_or("a specification is missing next to a dash")?;
        let (rest, rules) = (letters.as_str(), &mut self.rules);
        match letter {
            'e' | 'E' if !rest.is_empty() => return Err(form("`e` or `E` alone")),
            'e' => rules.big_endian = false,
            'E' => rules.big_endian = true,
            'i' | 'f' | 'v' => self.read_primitive(letter, rest)?,
            'p' => self.read_pointers(rest)?,
            'a' => {
                let (size, abi, preferred) = sized_fields(rest).ok_or(form("a:ABI[:PREFERRED]"))?;
                if size.bytes().any(|digit| digit != b'0') {
                    return Err("aggregates take no size".into());
                }
                let unconstrained = number(abi, "alignment", 0, MAX_ALIGNMENT)? == 0;
                rules.aggregates = alignments(if unconstrained { "8" } else { abi }, preferred)?;
            }
            'n' => {
                for size in rest.split(':') {
                    // LLVM keeps one byte of each, and optimises accordingly.
                    rules.native_integers.push(width(size)? % 256);
                }
            }
            'm' => {
                let mangling = rest.strip_prefix(':').and_then(Mangling::from_letter);
                rules.mangling = Some(mangling.ok_or(form("`m:` and one of a, e, l, m, o, w, x"))?);
            }
            'F' => {
                rules.function_pointers = Some(match rest.split_at_checked(1) {
                    Some(("i", bits)) => FunctionPointerAlign::Independent(alignment(bits)?),
                    Some(("n", bits)) => FunctionPointerAlign::MultipleOfFunction(alignment(bits)?),
                    _ => return Err(form("FiALIGNMENT or FnALIGNMENT")),
                });
            }
            'S' => rules.stack = Some(alignment(rest)?),
            'P' => rules.program_space = address_space(rest)?,
            'G' => rules.globals_space = address_space(rest)?,
            'A' => rules.alloca_space = address_space(rest)?,
            // The alignment of stack objects, which LLVM once had and now ignores.
            's' => {}
            _ => return Err(format!("no specification starts with `{}`", letter.escape_debug())),
        }
        Ok(())
    }

    fn read_primitive(&mut self, letter: char, rest: &str) -> Result<()> {
        let (size, abi, preferred) =
            sized_fields(rest).ok_or_else(|| form(&format!("{letter}SIZE:ABI[:PREFERRED]")))?;
        let (size, alignments) = (width(size)?, alignments(abi, preferred)?);
        match letter {
            'i' if size == 8 && alignments.abi != Align::ONE => {
                return Err("the ABI alignment of i8 must be 8 bits".into());
            }
            'i' => self.integers.insert(size, alignments),
            'f' => self.floats.insert(size, alignments),
            _ => self.vectors.insert(size, alignments),
        };
        Ok(())
    }

    fn read_pointers(&mut self, rest: &'a str) -> Result<()> {
        let malformed = || form("p[FLAGS][SPACE][(NAME)]:SIZE:ABI[:PREFERRED[:INDEX]]");
        let fields: Vec<&str> = rest.split(':').collect();
        let (&[head, size, abi], optional @ ([] | [_] | [_, _])) =
            fields.split_first_chunk().ok_or_else(malformed)?
        else {
            return Err(malformed());
        };
        let (head, name) = match head.split_once('(') {
            Some((head, name)) => (head, Some(name.strip_suffix(')').ok_or_else(malformed)?)),
            None => (head, None),
        };
        let digits = head.trim_start_matches(['u', 'e']);
        let space = if digits.is_empty() { 0 } else { address_space(digits)? };
        let flagged = digits.len() < head.len();
        if flagged {
            non_integral(space)?;
        }
        match name {
            Some("") => return Err(malformed()),
            Some(name @ ("P" | "G" | "A")) => return Err(format!("the name `{name}` is reserved")),
            Some(name) if !self.names.insert(name) => {
                return Err(format!("the name `{}` is already in use", name.escape_debug()));
            }
            _ => {}
        }
        let bits = width(size)?;
        let alignments = alignments(abi, optional.first().copied())?;
        let index_bits = optional.get(1).map_or(Ok(bits), |size| width(size))?;
        if index_bits > bits {
            return Err("the index is wider than the pointer".into());
        }
        let non_integral = flagged || index_bits != bits;
        let name = name.map(Into::into);
        self.pointers.insert(space, Pointers { bits, index_bits, alignments, non_integral, name });
        Ok(())
    }

    fn finish(mut self) -> Rules {
        for space in self.non_integral {
            let mut pointers = self.pointers.get(&space).unwrap_or(&self.pointers[&0]).clone();
            pointers.non_integral = true;
            self.pointers.insert(space, pointers);
        }
        Rules {
            integers: self.integers.into_iter().collect(),
            floats: self.floats.into_iter().collect(),
            vectors: self.vectors.into_iter().collect(),
            pointers: self.pointers.into_iter().collect(),
            ..self.rules
        }
    }
}

fn form(expected: &str) -> String {
    format!("expected {expected}")
}

/// Splits `SIZE:ABI[:PREFERRED]`.
fn sized_fields(text: &str) -> Option<(&str, &str, Option<&str>)> {
    let mut fields = text.split(':');
    let found = (fields.next()?, fields.next()?, fields.next());
    fields.next().is_none().then_some(found)
}

fn number(text: &str, what: &str, min: u32, max: u32) -> Result<u32> {
    (text.parse().ok())
        .filter(|number| !text.starts_with('+') && (min..=max).contains(number))
        .ok_or_else(|| format!("the {what} must be a number from {min} to {max}"))
}

fn width(text: &str) -> Result<u32> {
    number(text, "size", 1, MAX_WIDTH)
}

fn address_space(text: &str) -> Result<u32> {
    number(text, "address space", 0, MAX_ADDRESS_SPACE)
}

fn non_integral(space: u32) -> Result<u32> {
    if space == 0 { Err("address space 0 cannot be non-integral".into()) } else { Ok(space) }
}

fn alignment(text: &str) -> Result<Align> {
    let bits = number(text, "alignment", 1, MAX_ALIGNMENT)?;
    (Align::new(u64::from(bits / 8)).filter(|_| bits % 8 == 0))
        .ok_or_else(|| format!("an alignment of {bits} bits is not a power of two bytes"))
}

fn alignments(abi: &str, preferred: Option<&str>) -> Result<Alignments> {
    let abi = alignment(abi)?;
    match preferred.map_or(Ok(abi), alignment)? {
        preferred if preferred < abi => Err("the preferred alignment is below the ABI's".into()),
        preferred => Ok(Alignments { abi, preferred }),
    }
}
