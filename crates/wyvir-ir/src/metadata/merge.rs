//! Joining metadata that turned out equal once its forward references were defined.

use super::{Metadata, MetadataPool};
use crate::global::GlobalKind;
use crate::{Md, Module};

impl Module {
    /// Makes all references to equal metadata use one handle, as LLVM would. The readers call this.
    pub fn merge_equal_metadata(&mut self) {
        if !std::mem::take(&mut self.metadata.has_duplicates) {
            return;
        }
        let survivors = self.metadata.choose_survivors();
        self.map_metadata(|md| survivors.get(md.index()).copied().flatten().unwrap_or(md));
    }

    /// Replaces every reference to metadata: in nodes, named metadata, attachments and operands.
    pub(crate) fn map_metadata(&mut self, replace: impl Fn(Md) -> Md) {
        let pool = &mut self.metadata;
        for index in 0..pool.capacity() as u32 {
            if let Some(md) = pool.arena.handle_at(index)
                && let Metadata::Node(node) = &pool[md]
                && node.operands().any(|operand| replace(operand) != operand)
            {
                let mut node = node.clone();
                node.map_refs(&replace);
                pool.replace(md, node.into());
            }
        }
        pool.named.values_mut().flatten().for_each(|md| *md = replace(*md));
        for global in self.globals.values_mut() {
            global.metadata.nodes_mut().for_each(|md| *md = replace(*md));
            if let GlobalKind::Function(function) = &mut global.kind {
                function.body.map_metadata(&replace);
            }
        }
    }
}

impl MetadataPool {
    /// The handle that each index should become. Operands are settled before their users, so one
    /// pass finds chains of duplicates.
    fn choose_survivors(&mut self) -> Vec<Option<Md>> {
        let mut survivors: Vec<Option<Md>> = vec![None; self.capacity()];
        let mut stack: Vec<(Md, bool)> = self.arena.iter().rev().map(|it| (it.0, false)).collect();
        self.index = Default::default();
        while let Some((md, operands_settled)) = stack.pop() {
            if operands_settled {
                let mut metadata = std::mem::replace(&mut self.arena[md], Metadata::Pending);
                if let Metadata::Node(node) = &mut metadata {
                    node.map_refs(|it| survivors.get(it.index()).copied().flatten().unwrap_or(it));
                }
                survivors[md.index()] = Some(self.replace(md, metadata));
            } else if self.get(md).is_ok() && survivors[md.index()].is_none() {
                survivors[md.index()] = Some(md);
                stack.push((md, true));
                if let Some(node) = self.node(md).filter(|node| !node.distinct) {
                    stack.extend(node.operands().map(|operand| (operand, false)));
                }
            }
        }
        survivors
    }
}
