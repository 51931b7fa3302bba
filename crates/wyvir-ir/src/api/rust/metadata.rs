//! The spelling of metadata, debug info included.

use std::fmt::Write;

use super::Speller;
use super::code::Held;
use super::format::{joined, string};
use super::values::Literal;
use crate::Md;
use crate::api::names::node_hint;
use crate::api::plan::{NodeStep, PlainLocation};
use crate::metadata::{FieldType, MdKind, Metadata, MetadataPool, Node, NodeKind};

/// The function that sets a plain location.
pub(super) const LOCATE: &str = "\
/// Gives the instructions that follow a place in the source.
fn locate(b: &mut Builder, line: u64, column: u64, scope: Md, inlined_at: Option<Md>) {
    let node = Node::new(NodeKind::Location)
        .with(Field::Line, line)
        .with(Field::Column, column)
        .with_md(Field::Scope, scope)
        .with_md(Field::InlinedAt, inlined_at);
    let location = b.module_mut().metadata.add(node);
    b.set_location(location);
}
";

impl Speller<'_> {
    /// An expression that is an `Md`. For a string or a constant it borrows the module.
    pub(super) fn metadata(&mut self, md: Md) -> String {
        let module = self.module_mut();
        match &self.module.metadata[md] {
            Metadata::String(text) => format!("{module}.metadata.string({})", string(text)),
            &Metadata::Value(value) if self.module.constants.as_int(value).is_some() => {
                format!("{module}.int_metadata({})", self.operand(value, Literal::AsWritten).text)
            }
            &Metadata::Value(value) => format!("{module}.metadata.value({})", self.value(value)),
            Metadata::Node(_) | Metadata::Pending => self.code.name(md),
        }
    }

    pub(super) fn nodes(&mut self, steps: &[NodeStep]) {
        let pool = &self.module.metadata;
        for &step in steps {
            let (NodeStep::Add(md) | NodeStep::Reserve(md) | NodeStep::Define(md)) = step;
            let Some(node) = pool.node(md) else { continue };
            let call = match step {
                NodeStep::Reserve(_) => "reserve()".into(),
                NodeStep::Add(_) if node.kind() == NodeKind::Tuple && !node.distinct => {
                    format!("tuple({})", self.items(node))
                }
                NodeStep::Add(_) => format!("add({})", self.node(node)),
                NodeStep::Define(_) => {
                    let (node, md) = (self.node(node), self.code.name(md));
                    self.code.line(format!("module.metadata.define({md}, {node});"));
                    continue;
                }
            };
            let hint = node_hint(pool, md);
            self.code.bind(md, hint.as_bytes(), "Md", format!("module.metadata.{call}"));
        }
    }

    /// An array of a node's items, which borrows nothing.
    fn items(&mut self, node: &Node) -> String {
        if node.items().len() == 0 {
            return "[None; 0]".into();
        }
        let has_null = node.items().any(|item| item.is_none());
        let items = joined(node.items().map(|item| match item {
            Some(md) if has_null => format!("Some({})", self.metadata(md)),
            Some(md) => self.metadata(md),
            None => "None".into(),
        }));
        if node.items().flatten().all(|md| self.module.metadata.node(md).is_some()) {
            return format!("[{items}]");
        }
        self.code.line(format!("let items = [{items}];"));
        "items".into()
    }

    /// An expression that is a `Node`, and borrows nothing.
    fn node(&mut self, node: &Node) -> String {
        let distinct = if node.distinct { ".distinct()" } else { "" };
        let mut text = match node.kind() {
            NodeKind::Tuple => return format!("Node::tuple({}){distinct}", self.items(node)),
            NodeKind::Expression => {
                return format!("Node::expression(&{:?}){distinct}", node.elements());
            }
            kind => format!("Node::new(NodeKind::{kind:?}){distinct}"),
        };
        for spec in node.kind().fields() {
            let (field, number) = (spec.field, node.int(spec.field));
            if let Some(md) = node.md(field) {
                _ = write!(text, ".with_md(Field::{field:?}, {})", self.metadata(md));
            } else if !spec.ty.is_ref() && number != spec.default {
                _ = write!(text, ".with(Field::{field:?}, {})", explained(spec.ty, number));
            }
        }
        if node.items().len() > 0 {
            _ = write!(text, ".with_items({})", self.items(node));
        }
        self.code.line(format!("let node = {text};"));
        "node".into()
    }

    /// Makes a kind of attachment, unless every module has it.
    pub(super) fn make_kind(&mut self, kind: MdKind) {
        if kind_constant(kind).is_none()
            && let Some(name) = self.module.metadata.kind_name(kind)
        {
            let text = format!("module.metadata.kind({})", string(name));
            self.code.bind(Held::Kind(kind), &[name, &b"_kind"[..]].concat(), "MdKind", text);
        }
    }

    /// The arguments that say what to attach.
    pub(super) fn attachment(&mut self, &(kind, node): &(MdKind, Md)) -> String {
        let constant = kind_constant(kind);
        let kind = constant.unwrap_or_else(|| self.code.name(Held::Kind(kind)));
        format!("{kind}, {}", self.code.name(node))
    }

    pub(super) fn locate(&mut self, location: Option<Md>) {
        let line = match location.map(|md| PlainLocation::of(&self.module.metadata, md).ok_or(md)) {
            Some(Ok(PlainLocation { line, column, scope, inlined_at })) => {
                self.needs_locate = true;
                let scope = self.code.name(scope);
                let call =
                    inlined_at.map_or("None".into(), |it| format!("Some({})", self.code.name(it)));
                format!("locate(&mut b, {line}, {column}, {scope}, {call});")
            }
            Some(Err(node)) => format!("b.set_location({});", self.code.name(node)),
            None => "b.set_location(None);".into(),
        };
        self.code.line(line);
    }
}

/// The constant for a kind of attachment that every module has.
fn kind_constant(kind: MdKind) -> Option<String> {
    let name = MetadataPool::default().kind_name(kind)?.to_string();
    let name = name.trim_start_matches("llvm.").replace("DIAssign", "di.assign.");
    Some(format!("MdKind::{}", name.replace('.', "_").to_uppercase()))
}

/// A number, with the names that DWARF has for it.
fn explained(ty: FieldType, number: u64) -> String {
    let (prefix, names): (_, Vec<&str>) = match ty {
        FieldType::Enum(names, _) => (names.prefix, names.suffix(number).into_iter().collect()),
        FieldType::Flags(names) => {
            let mut rest = number;
            let set = names.rows.iter().filter(|&&(mask, _)| {
                let is_set = mask != 0 && rest & u64::from(mask) == u64::from(mask);
                rest ^= if is_set { mask.into() } else { 0 };
                is_set
            });
            ("", set.map(|row| row.1).collect())
        }
        _ => return number.to_string(),
    };
    if names.is_empty() {
        number.to_string()
    } else {
        format!("{number:#x} /* {prefix}{} */", names.join(" | "))
    }
}
