//! `!DIExpression`.

use crate::metadata::{Field, Node, NodeKind, dwarf};
use crate::verify::Check;
use crate::verify::checker::Checker;

const SWAP: u64 = 0x16;
const STACK_VALUE: u64 = 0x9f;
const FRAGMENT: u64 = 0x1000;
pub(super) const ENTRY_VALUE: u64 = 0x1003;
const ARG: u64 = 0x1005;

/// How many typedefs and qualifiers are looked through for the size of a variable.
const TYPE_DEPTH: usize = 64;

/// Each operation with its arguments. The last may have too few.
pub(super) fn operations(mut elements: &[u64]) -> impl Iterator<Item = &[u64]> {
    std::iter::from_fn(move || {
        let len = 1 + dwarf::argument_count(*elements.first()?);
        elements.split_off(..len.min(elements.len()))
    })
}

pub(super) fn check(elements: &[u64]) -> Check {
    let mut rest = elements;
    for operation in operations(elements) {
        let (code, before) = (operation[0], &elements[..elements.len() - rest.len()]);
        rest = &rest[operation.len()..];
        let name =
            || dwarf::OPERATION.suffix(code).map_or(code.to_string(), |it| format!("DW_OP_{it}"));
        ensure!(operation.len() > dwarf::argument_count(code), "`{}` lacks an argument", name());
        match code {
            // What follows a register is for the debugger alone.
            0x50..=0x8f => break,
            FRAGMENT => ensure!(rest.is_empty(), "`{}` must come last", name()),
            STACK_VALUE => ensure!(
                matches!(rest, [] | [FRAGMENT, ..]),
                "only a fragment can follow `{}`",
                name()
            ),
            SWAP => ensure!(elements.len() > 1, "`{}` needs two values", name()),
            ENTRY_VALUE => {
                ensure!(
                    matches!(before, [] | [ARG, 0]) && operation[1] == 1,
                    "`{}` must come first, with the argument 1",
                    name()
                );
                break;
            }
            // deref, constu to dup, over, rot to xor, the comparisons and lit0
            0x06 | 0x10..=0x12 | 0x14 | 0x17..=0x27 | 0x29..=0x2e | 0x30 => {}
            // regx, bregx, deref_size, push_object_address, and LLVM's own
            0x90 | 0x92 | 0x94 | 0x97 | 0x1001..=0x1007 => {}
            _ => fail!("LLVM does not allow `{}` in a `!DIExpression`", name()),
        }
    }
    Ok(())
}

impl Checker<'_> {
    /// Checks that an expression which describes part of a variable describes a proper part.
    pub(super) fn fragment(&self, variable: &Node, expression: &Node) -> Check {
        let Some(&[FRAGMENT, offset, size]) = operations(expression.elements()).last() else {
            return Ok(());
        };
        let pool = &self.module.metadata;
        let types = std::iter::successors(pool.node(variable.md(Field::Type)), |ty| {
            pool.node(ty.md(Field::BaseType)).filter(|_| ty.kind() == NodeKind::DerivedType)
        });
        let mut sizes = types.take(TYPE_DEPTH).filter_map(|ty| self.number(ty.md(Field::Size)));
        let Some(whole) = sizes.find(|&bits| bits != 0) else { return Ok(()) };
        let is_part = size < whole && offset.checked_add(size).is_some_and(|end| end <= whole);
        ensure!(
            is_part,
            "{size} bits at {offset} are not a fragment of a variable of {whole} bits"
        );
        Ok(())
    }
}
