//! The metadata of instructions: which can have each kind, and what it must hold.

use num_bigint::BigInt;

use super::Check;
use super::body::BodyChecker;
use super::checker::Checker;
use crate::attr::packed::CAPTURES;
use crate::constant::ConstKind;
use crate::entity::grown_entry;
use crate::instruction::{CastOp, Op};
use crate::metadata::{MdKind, NodeKind};
use crate::{Align, Instruction, Md, Type};

bitflags::bitflags! {
    /// What a node has been found to be.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Shape: u8 {
        const ACCESS_TAG = 1;
        const SCALAR_TYPE = 2;
        const SCOPE_LIST = 4;
        const ACCESS_GROUPS = 8;
    }
}

/// The shapes of nodes that many instructions share, by [`Md::index`].
#[derive(Default)]
pub(super) struct Shapes(Vec<Shape>);

impl Shapes {
    #[inline]
    pub fn has(&self, md: Md, shape: Shape) -> bool {
        self.0.get(md.index()).is_some_and(|known| known.contains(shape))
    }

    pub fn add(&mut self, md: Md, shape: Shape) {
        grown_entry(&mut self.0, md.index()).insert(shape);
    }
}

impl BodyChecker<'_, '_> {
    pub fn attachment(&mut self, data: &Instruction, kind: MdKind, md: Md) -> Check {
        let node = self.checker.attached_node(kind, md)?;
        let (pool, op, ty) = (&self.module.metadata, &data.op, &data.ty);
        let name = || pool.kind_name(kind).unwrap_or_default();
        let is_call = matches!(op, Op::Call(_) | Op::Invoke(_) | Op::CallBr(_));
        let is_load = matches!(op, Op::Load(_));
        let is_access =
            is_load || matches!(op, Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. });
        let is_int_to_ptr = *op == Op::Cast(CastOp::IntToPtr);
        let applies = match kind {
            MdKind::TBAA => is_access || matches!(op, Op::Call(_) | Op::VaArg),
            MdKind::FPMATH => ty.scalar().is_float(),
            MdKind::RANGE => is_load || matches!(op, Op::Call(_) | Op::Invoke(_)),
            MdKind::NOALIAS_ADDRSPACE => is_access || matches!(op, Op::Call(_)),
            MdKind::INVARIANT_GROUP => is_load || matches!(op, Op::Store(_)),
            MdKind::NONNULL | MdKind::ALIGN => is_load && ty.is_ptr(),
            MdKind::DEREFERENCEABLE | MdKind::DEREFERENCEABLE_OR_NULL => {
                (is_load || is_int_to_ptr) && ty.is_ptr()
            }
            MdKind::NOFREE => is_int_to_ptr && ty.is_ptr(),
            MdKind::MEMPROF | MdKind::CALLSITE | MdKind::CALLEE_TYPE | MdKind::ALLOC_TOKEN => {
                is_call
            }
            MdKind::MMRA => is_access || is_call || matches!(op, Op::Fence(..)),
            MdKind::CAPTURES => {
                matches!(op, Op::Store(_)) && self.type_of(data.operands[0]).is_ptr()
            }
            _ => true,
        };
        ensure!(applies && !op.is_debug(), "this `{}` cannot have `!{}`", op.name(), name());

        let may_be_empty = matches!(
            kind,
            MdKind::ALIAS_SCOPE
                | MdKind::NOALIAS
                | MdKind::ACCESS_GROUP
                | MdKind::CALLEE_TYPE
                | MdKind::MMRA
                | MdKind::NONNULL
                | MdKind::NOFREE
        );
        ensure!(!may_be_empty || node.kind() == NodeKind::Tuple, "`!{}` must be a tuple", name());

        let checker = &mut *self.checker;
        let is_i64 = |md| matches!(checker.int(md), Some((64, _)));
        let is_text = |md| pool.text(md).is_some();
        let is_stack = |md| checker.is_list_of(md, |frame| checker.int(frame).is_some());
        let (fits, wanted) = match kind {
            MdKind::TBAA => return checker.once(md, Shape::ACCESS_TAG, Checker::access_tag),
            MdKind::ALIAS_SCOPE | MdKind::NOALIAS => return checker.scope_list(md),
            MdKind::ACCESS_GROUP => {
                return checker.once(md, Shape::ACCESS_GROUPS, Checker::access_groups);
            }
            MdKind::RANGE => return checker.ranges(kind, md, ty.scalar()),
            MdKind::NOALIAS_ADDRSPACE => return checker.ranges(kind, md, &Type::I32),
            MdKind::PROF => return checker.profile(data, md),
            MdKind::NONNULL | MdKind::NOFREE => (node.items().len() == 0, "nothing"),
            MdKind::DEREFERENCEABLE | MdKind::DEREFERENCEABLE_OR_NULL => {
                (is_i64(checker.only_item(md)), "one `i64`")
            }
            MdKind::ALIGN => {
                let item = checker.only_item(md);
                (
                    is_i64(item) && checker.number(item).and_then(Align::new).is_some(),
                    "one `i64` that is an alignment",
                )
            }
            MdKind::FPMATH => {
                let value =
                    pool.wrapped(checker.only_item(md)).and_then(|it| self.module.constants.of(it));
                let fits = value.is_some_and(|it| {
                    it.ty == Type::F32 && matches!(it.kind, ConstKind::Float(1..0x7f80_0000))
                });
                (fits, "one finite `float` above zero")
            }
            // LLVM's verifier lets an empty one by, and its reader then crashes.
            MdKind::LOOP => (node.operands().next().is_some(), "itself, and then any hints"),
            MdKind::CALLSITE => (is_stack(Some(md)), "one or more integers"),
            MdKind::MEMPROF => {
                let is_sizes = |&md: &Option<Md>| checker.items(md).len() == 2 && is_stack(md);
                let is_block = |block| {
                    matches!(checker.items(block)[..], [stack, kind, ref sizes @ ..]
                        if is_stack(stack) && is_text(kind) && sizes.iter().all(is_sizes))
                };
                (
                    checker.is_list_of(Some(md), is_block),
                    "blocks of a call stack, a string and pairs of integers",
                )
            }
            MdKind::CALLEE_TYPE => {
                let is_type = |ty| {
                    let [offset, id] = checker.items(ty)[..] else { return false };
                    checker.number(offset) == Some(0) && checker.word(id).ends_with(".generalized")
                };
                (node.items().all(is_type), "generalized types at offset 0")
            }
            MdKind::ALLOC_TOKEN => {
                let fits = matches!(checker.items(md)[..], [name, flag]
                    if is_text(name) && checker.int(flag).is_some());
                (fits, "a string and an integer")
            }
            MdKind::ANNOTATION => {
                let is_note = |note| {
                    is_text(note) || pool.node(note).is_some_and(|it| it.items().all(is_text))
                };
                (checker.is_list_of(Some(md), is_note), "strings, or tuples of strings")
            }
            MdKind::MMRA => {
                let is_tag = |tag| {
                    let items = checker.items(tag);
                    items.len() == 2 && items.into_iter().all(is_text)
                };
                (is_tag(Some(md)) || node.items().all(is_tag), "pairs of strings")
            }
            MdKind::CAPTURES => {
                let is_part = |part| CAPTURES.iter().any(|row| row.1 == checker.word(part));
                (checker.is_list_of(Some(md), is_part), "the names of what is captured")
            }
            _ => return Ok(()),
        };
        ensure!(fits, "`!{}` must hold {wanted}", name());
        Ok(())
    }
}

impl Checker<'_> {
    /// Makes a check of a node, unless it has passed before.
    #[inline]
    pub fn once(&mut self, md: Md, shape: Shape, check: fn(&mut Self, Md) -> Check) -> Check {
        if !self.shapes.has(md, shape) {
            check(self, md)?;
            self.shapes.add(md, shape);
        }
        Ok(())
    }

    /// Whether `md` has items, and all pass the test.
    fn is_list_of(&self, md: Option<Md>, test: impl Fn(Option<Md>) -> bool) -> bool {
        self.module
            .metadata
            .node(md)
            .is_some_and(|node| node.items().len() > 0 && node.items().all(test))
    }

    pub fn scope_list(&mut self, list: Md) -> Check {
        self.once(list, Shape::SCOPE_LIST, |checker, list| {
            let is_text = |&md: &Option<Md>| checker.module.metadata.text(md).is_some();
            let is_identified = |node, id, name: &[Option<Md>]| {
                (id == node || is_text(&id)) && name.len() <= 1 && name.iter().all(is_text)
            };
            for scope in checker.items(list) {
                let [id, domain, ref name @ ..] = checker.items(scope)[..] else {
                    fail!("each alias scope must be a node that holds an identity and a domain");
                };
                ensure!(
                    is_identified(scope, id, name),
                    "an alias scope must hold an identity, a domain and perhaps a name"
                );
                let fits = checker
                    .items(domain)
                    .split_first()
                    .is_some_and(|(&id, name)| is_identified(domain, id, name));
                ensure!(fits, "the domain of an alias scope must hold itself or a string");
            }
            Ok(())
        })
    }

    fn access_groups(&mut self, md: Md) -> Check {
        let is_group = |md| {
            self.module.metadata.node(md).is_some_and(|it| {
                it.distinct && it.kind() == NodeKind::Tuple && it.items().len() == 0
            })
        };
        ensure!(
            self.items(md).into_iter().all(is_group),
            "each access group must be `distinct !{{}}`"
        );
        Ok(())
    }

    fn profile(&self, data: &Instruction, md: Md) -> Check {
        let items = self.items(md);
        let [tag, ref rest @ ..] = items[..] else { fail!("`!prof` cannot be empty") };
        let (name, edges) = (data.op.name(), data.successors().count());
        let wanted = match data.op {
            Op::Br | Op::Switch | Op::IndirectBr | Op::CallBr(_) => Some(edges..=edges),
            Op::Invoke(_) => Some(1..=2),
            Op::Call(_) => Some(1..=1),
            Op::Select => Some(2..=2),
            _ => None,
        };
        match self.word(tag) {
            "branch_weights" => {
                let weights = &rest
                    [usize::from(rest.first().is_some_and(|&it| self.word(it) == "expected"))..];
                let Some(wanted) = wanted else {
                    fail!("this `{name}` cannot have branch weights")
                };
                ensure!(
                    wanted.contains(&weights.len()),
                    "this `{name}` needs {} branch weights, not {}",
                    wanted.end(),
                    weights.len()
                );
                ensure!(
                    weights.iter().all(|&it| self.int(it).is_some()),
                    "each branch weight must be an integer"
                );
            }
            "unknown" => {
                ensure!(wanted.is_some(), "this `{name}` cannot have branch weights");
                ensure!(
                    matches!(*rest, [pass] if !self.word(pass).is_empty()),
                    "an unknown profile must name one pass"
                );
            }
            "VP" => {
                let kind = rest.first().and_then(|&kind| self.number(kind));
                let fits = matches!(kind, Some(0..=2)) && rest.len().is_multiple_of(2);
                ensure!(
                    fits,
                    "a value profile must hold a kind, a total, and pairs of a value and a count"
                );
                ensure!(
                    kind == Some(2) || data.as_call().is_some(),
                    "only a call can have this kind of value profile"
                );
            }
            _ => fail!("`!prof` must start with \"branch_weights\", \"VP\" or \"unknown\""),
        }
        Ok(())
    }

    /// Checks a list of ranges of the integer type `ty`. They may wrap around.
    pub fn ranges(&self, kind: MdKind, md: Md, ty: &Type) -> Check {
        let (name, items) =
            (self.module.metadata.kind_name(kind).unwrap_or_default(), self.items(md));
        let bounds = items
            .iter()
            .map(|&item| self.int(item).filter(|it| ty.int_bits() == Some(it.0)).map(|it| it.1));
        let bounds = bounds
            .collect::<Option<Vec<_>>>()
            .filter(|it| !it.is_empty() && it.len().is_multiple_of(2));
        let (Some(bounds), Some(bits)) = (bounds, ty.int_bits()) else {
            fail!("`!{name}` must hold pairs of `{ty}` integers");
        };
        let pairs = bounds.as_chunks::<2>().0;
        let is_everything =
            kind == MdKind::ABSOLUTE_SYMBOL && bounds.len() == 2 && bounds[0].to_i64() == Some(-1);
        ensure!(
            is_everything || pairs.iter().all(|[low, high]| low != high),
            "the bounds of a range in `!{name}` cannot be equal"
        );
        if pairs.len() > 1 {
            // Unwrapped, the bounds must rise all the way to where the first range comes round
            // again.
            let turn = BigInt::from(1) << bits;
            let unwrapped = pairs.iter().flat_map(|[low, high]| {
                let (low, high) = (low.to_big(), high.to_big());
                let high = if high < low { high + &turn } else { high };
                [low, high]
            });
            let rises = unwrapped.chain([bounds[0].to_big() + &turn]).is_sorted_by(|a, b| a < b);
            ensure!(
                rises,
                "the ranges in `!{name}` must be in rising order, with gaps between them"
            );
        }
        Ok(())
    }
}
