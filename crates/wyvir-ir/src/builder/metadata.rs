//! Metadata with an identity of its own: loops, alias scopes and access groups.

use crate::metadata::Node;
use crate::{Constant, Md, Module};

/// Making metadata, to be attached by [`Builder::attach`](super::Builder::attach).
impl Module {
    /// A distinct tuple whose first item is itself: `!0 = distinct !{!0, items}`.
    pub fn self_referential(&mut self, items: impl IntoIterator<Item = Md>) -> Md {
        let id = self.metadata.reserve();
        self.metadata.define(id, Node::tuple([id].into_iter().chain(items)).distinct());
        id
    }

    /// The `!llvm.loop` node of one loop, with these hints: each a name after `llvm.loop.` and its
    /// value, if it has one.
    ///
    /// ```
    /// use wyvir_ir::{Module, Type};
    ///
    /// let mut module = Module::new("demo");
    /// let id = module.loop_id(&[("unroll.count", Some(4i32.into())), ("mustprogress", None)]);
    /// let mut b = module.define("wait", Type::Void, &[Type::I32]);
    /// b.for_range(0, b.param(0), |b, _| b.set_loop_metadata(id));
    /// b.ret_void();
    /// b.finish()?;
    /// assert!(module.to_string().contains(r#"!{!"llvm.loop.unroll.count", i32 4}"#));
    /// # Ok::<(), wyvir_ir::BuildError>(())
    /// ```
    pub fn loop_id(&mut self, hints: &[(&str, Option<Constant>)]) -> Md {
        let hints = Vec::from_iter(hints.iter().map(|(name, value)| {
            let name = self.metadata.string(format!("llvm.loop.{name}"));
            let value = value.clone().map(|value| self.int_metadata(value));
            self.metadata.tuple([name].into_iter().chain(value))
        }));
        self.self_referential(hints)
    }

    /// A new domain of alias scopes.
    pub fn alias_domain(&mut self, name: impl AsRef<[u8]>) -> Md {
        let name = self.metadata.string(name);
        self.self_referential([name])
    }

    /// A new alias scope. `!alias.scope` and `!noalias` each take a tuple of them.
    pub fn alias_scope(&mut self, domain: Md, name: impl AsRef<[u8]>) -> Md {
        let name = self.metadata.string(name);
        self.self_referential([domain, name])
    }

    /// A new `!llvm.access.group`.
    pub fn access_group(&mut self) -> Md {
        self.metadata.add(Node::tuple([None; 0]).distinct())
    }

    /// The `!prof` node that gives each destination of a branch a relative likelihood.
    pub fn branch_weights(&mut self, weights: &[u32]) -> Md {
        let mut items = vec![self.metadata.string("branch_weights")];
        items.extend(weights.iter().map(|&weight| self.int_metadata(weight)));
        self.metadata.tuple(items)
    }
}
