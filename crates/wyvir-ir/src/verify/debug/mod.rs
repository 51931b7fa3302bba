//! Debug info. Most of what can be wrong with it is a warning, since LLVM then drops it and goes
//! on.

mod expression;
mod nodes;
mod uses;

use crate::Md;
use crate::metadata::{Field, MetadataPool, NodeKind};

/// Where a scope or a location leads.
#[derive(Clone, Copy, PartialEq)]
enum Outermost {
    Unknown,
    Subprogram(Md),
    Nowhere,
    Circle,
}

/// The subprogram that each local scope is in, and that each location is in after inlining.
pub(super) struct Scopes(Vec<Outermost>);

impl Scopes {
    pub fn new(pool: &MetadataPool) -> Self {
        let (mut all, mut path) = (vec![Outermost::Unknown; pool.capacity()], Vec::new());
        for (start, _) in pool.iter() {
            let mut next = Some(start);
            let end = loop {
                let Some((md, node)) = next.zip(pool.node(next)) else { break Outermost::Nowhere };
                if all[md.index()] != Outermost::Unknown {
                    break all[md.index()];
                }
                next = match node.kind() {
                    NodeKind::Location => node.md(Field::InlinedAt).or(node.md(Field::Scope)),
                    NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => node.md(Field::Scope),
                    NodeKind::Subprogram => {
                        path.push(md);
                        break Outermost::Subprogram(md);
                    }
                    _ => break Outermost::Nowhere,
                };
                // This is the answer if the path comes here again.
                all[md.index()] = Outermost::Circle;
                path.push(md);
            };
            while let Some(md) = path.pop() {
                all[md.index()] = end;
            }
        }
        Self(all)
    }

    #[inline]
    fn subprogram(&self, md: impl Into<Option<Md>>) -> Option<Md> {
        match self.0.get(md.into()?.index()) {
            Some(Outermost::Subprogram(subprogram)) => Some(*subprogram),
            _ => None,
        }
    }

    pub fn is_circular(&self, md: Md) -> bool {
        self.0[md.index()] == Outermost::Circle
    }
}
