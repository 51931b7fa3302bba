//! Finding the named structs that a module uses, in the order in which LLVM lists them.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::attr::{AttrList, AttrSet, Attribute};
use crate::constant::ConstKind;
use crate::global::{GlobalData, GlobalKind};
use crate::instruction::{CallSite, Op};
use crate::metadata::{MdKind, Metadata};
use crate::types::{FunctionType, Shared, StructName};
use crate::{Instruction, Md, Module, Type, Value, ValueKind};

pub(super) struct StructFinder<'m> {
    module: &'m Module,
    found: IndexSet<Shared<StructName>, FxBuildHasher>,
    seen_types: FxHashSet<&'m Type>,
    seen_constants: Vec<bool>,
    seen_sites: FxHashSet<*const CallSite>,
    /// Empty if no metadata can lead to a struct, as in nearly every module.
    seen_metadata: Vec<bool>,
    /// Types that the text shows but LLVM overlooks. They come last, so that the text can be read.
    overlooked: Vec<&'m FunctionType>,
}

/// Whether a type is, or may hold, a named struct.
#[inline]
fn is_compound(ty: &Type) -> bool {
    ty.is_aggregate() || matches!(ty, Type::Function(_) | Type::Target(_) | Type::Vector(_))
}

impl<'m> StructFinder<'m> {
    pub fn new(module: &'m Module) -> Self {
        let wraps_compound = module.metadata.iter().any(|(_, metadata)| {
            let Metadata::Value(value) = metadata else { return false };
            let constant = module.constants.of(*value);
            constant.is_some_and(|it| is_compound(&it.ty) || !it.operands().is_empty())
        });
        Self {
            module,
            found: IndexSet::default(),
            seen_types: FxHashSet::default(),
            seen_constants: vec![false; module.constants.capacity()],
            seen_sites: FxHashSet::default(),
            seen_metadata: vec![false; if wraps_compound { module.metadata.capacity() } else { 0 }],
            overlooked: Vec::new(),
        }
    }

    /// The structs, once every global has been visited. `nodes` is all the metadata that is printed.
    pub fn finish(mut self, nodes: &[Md]) -> IndexSet<Shared<StructName>, FxBuildHasher> {
        let named = self.module.metadata.named.values().flatten();
        named.chain(nodes).for_each(|&md| self.visit_metadata(md));
        std::mem::take(&mut self.overlooked).into_iter().for_each(|it| self.visit_signature(it));
        self.found
    }

    pub fn visit_global(&mut self, data: &'m GlobalData) {
        match &data.kind {
            GlobalKind::Variable(variable) => self.visit_type(&variable.ty),
            GlobalKind::Alias { ty, .. } | GlobalKind::IFunc { ty, .. } => self.visit_type(ty),
            GlobalKind::Function(function) => {
                self.visit_signature(function.signature());
                self.visit_attributes(&function.attrs);
            }
        }
        data.operands().for_each(|operand| self.visit_value(operand));
    }

    #[inline]
    pub fn visit_inst(&mut self, inst: &'m Instruction, attachments: &[(MdKind, Md)]) {
        self.visit_type(&inst.ty);
        inst.operands.iter().for_each(|&operand| self.visit_value(operand));
        match &inst.op {
            Op::Gep(source) => self.visit_type(source),
            Op::Alloca(alloca) => self.visit_type(&alloca.ty),
            Op::Call(site) | Op::Invoke(site) | Op::CallBr(site)
                if self.seen_sites.insert(&raw const **site) =>
            {
                self.visit_attributes(&site.attrs);
                self.overlooked.extend(site.signature.variadic.then_some(&*site.signature));
            }
            _ => {}
        }
        attachments.iter().for_each(|&(_, md)| self.visit_metadata(md));
    }

    fn visit_attributes(&mut self, attrs: &'m AttrList) {
        let sets = [&attrs.function, &attrs.ret].into_iter().chain(attrs.params());
        for attribute in sets.flat_map(|set: &'m AttrSet| set.iter()) {
            if let Attribute::Type(_, ty) = attribute {
                self.visit_type(ty);
            }
        }
    }

    fn visit_signature(&mut self, signature: &'m FunctionType) {
        self.visit_types([&signature.ret].into_iter().chain(&signature.params));
    }

    #[inline]
    fn visit_type(&mut self, ty: &'m Type) {
        if is_compound(ty) && !self.seen_types.contains(ty) {
            self.visit_types([ty].into_iter());
        }
    }

    /// A type counts as seen once it is on the stack, as in LLVM, which decides the order.
    fn visit_types(&mut self, types: impl DoubleEndedIterator<Item = &'m Type>) {
        let seen = &mut self.seen_types;
        let mut is_new = |ty: &&'m Type| is_compound(ty) && seen.insert(ty);
        let mut stack: Vec<_> = types.rev().filter(&mut is_new).collect();
        while let Some(ty) = stack.pop() {
            if let Type::Named(name) = ty {
                self.found.insert(name.clone());
                let fields = self.module.structs.body(ty).map_or(&[][..], |body| &body.fields);
                stack.extend(fields.iter().rev().filter(&mut is_new));
            } else {
                stack.extend(ty.parts().rev().filter(&mut is_new));
            }
        }
    }

    #[inline]
    fn visit_value(&mut self, value: Value) {
        match value.kind() {
            ValueKind::Const(it) if self.seen_constants.get(it.index()) == Some(&false) => {
                self.visit_constant(value);
            }
            ValueKind::Metadata(md) => self.visit_metadata(md),
            _ => {}
        }
    }

    fn visit_constant(&mut self, value: Value) {
        let Some(handle) = value.as_const() else { return };
        let Ok(constant) = self.module.constants.get(handle) else { return };
        if std::mem::replace(&mut self.seen_constants[handle.index()], true) {
            return;
        }
        self.visit_type(&constant.ty);
        if let ConstKind::Expr(expr) = &constant.kind
            && let Op::Gep(source) = &expr.inst.op
        {
            self.visit_type(source);
        }
        constant.operands().iter().for_each(|&operand| self.visit_constant(operand));
    }

    #[inline]
    fn visit_metadata(&mut self, root: Md) {
        if self.seen_metadata.get(root.index()) != Some(&false) {
            return;
        }
        let mut stack = vec![root];
        while let Some(md) = stack.pop() {
            match self.module.metadata.get(md) {
                Ok(_) if std::mem::replace(&mut self.seen_metadata[md.index()], true) => {}
                Ok(Metadata::Value(value)) => self.visit_constant(*value),
                Ok(Metadata::Node(node)) => stack.extend(node.operands().rev()),
                _ => {}
            }
        }
    }
}
