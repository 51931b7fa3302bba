//! Metadata. A node names its operands by number, so nothing here recurses along a chain.

use super::writer::{BAD_REF, Writer};
use crate::constant::{ConstKind, Int};
use crate::metadata::dwarf::{self, Names};
use crate::metadata::{
    Field, FieldSpec, FieldType, MdKind, Metadata, Node, NodeKind, Presence, from_slot,
};
use crate::{Constant, Md};

const DW_OP_CONSTS: u64 = 0x11;
const DW_OP_LLVM_CONVERT: u64 = 0x1001;
const DW_ATE_SIGNED_FIXED: u64 = 0xd;
const RATIONAL_SCALE: u64 = 2;
const VIRTUALITY_FLAGS: u64 = 3;

const POINTER_AUTHENTICATION: [Field; 5] = [
    Field::PtrAuthKey,
    Field::PtrAuthIsAddressDiscriminated,
    Field::PtrAuthExtraDiscriminator,
    Field::PtrAuthIsaPointer,
    Field::PtrAuthAuthenticatesNullValues,
];

/// Whether a field is printed, where that depends on another field.
#[inline]
fn shown_by_context(node: &Node, field: Field) -> Option<bool> {
    use Field::*;
    Some(match field {
        Language => node.int(SourceLanguageName) == 0,
        Checksum => node.int(ChecksumKind) != 0,
        VirtualIndex if node.int(SpFlags) & VIRTUALITY_FLAGS != 0 => true,
        Numerator | Denominator => node.int(Kind) == RATIONAL_SCALE,
        Factor if node.int(Kind) == RATIONAL_SCALE => false,
        PtrAuthIsAddressDiscriminated | PtrAuthIsaPointer | PtrAuthAuthenticatesNullValues => {
            POINTER_AUTHENTICATION.iter().any(|&field| node.int(field) != 0)
        }
        _ => return None,
    })
}

impl<'a> Writer<'a> {
    /// `!name`, which has escapes where other names have quotes.
    pub(super) fn metadata_name(&mut self, name: &[u8]) {
        self.put("!");
        for (position, &byte) in name.iter().enumerate() {
            match byte {
                b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'$' | b'.' | b'_' => self.out.push(byte),
                b'0'..=b'9' if position > 0 => self.out.push(byte),
                _ => self.put(&format!("\\{byte:02X}")),
            }
        }
    }

    #[inline]
    pub(super) fn attachments(&mut self, separator: &str, attachments: &[(MdKind, Md)]) {
        for &(kind, md) in attachments {
            self.put(separator);
            match self.module.metadata.kind_name(kind) {
                Some(name) => self.metadata_name(name),
                None => self.put(BAD_REF),
            }
            self.put(" ");
            self.metadata_operand(md);
        }
    }

    /// Metadata where it is used.
    pub(super) fn metadata_operand(&mut self, md: Md) {
        match self.module.metadata.get(md) {
            Ok(Metadata::Node(node)) if node.kind() == NodeKind::Expression => {
                self.dwarf_expression(node.elements());
            }
            Ok(Metadata::Node(_)) => self.slot("!", self.slots().node(md)),
            Ok(Metadata::String(text)) => {
                self.put("!");
                self.quoted(text);
            }
            Ok(&Metadata::Value(value)) if !self.in_metadata => {
                self.in_metadata = true;
                self.typed(value);
                self.in_metadata = false;
            }
            _ => self.put(BAD_REF),
        }
    }

    /// `!7 = ...` for a node that has a number, and the contents alone for other metadata.
    pub(super) fn metadata_definition(&mut self, md: Md) {
        let node = self.module.metadata.node(md);
        let Some(node) = node.filter(|node| node.kind() != NodeKind::Expression) else {
            return self.metadata_operand(md);
        };
        if let Some(slot) = self.slots().node(md) {
            self.slot("!", Some(slot));
            self.put(" = ");
        }
        self.put(if node.distinct { "distinct !" } else { "!" });
        if node.kind() == NodeKind::Tuple {
            return self.items(node);
        }
        self.put(node.kind().name());
        self.put("(");
        let mut separator = "";
        for (spec, &slot) in node.kind().fields().iter().zip(node.slots()) {
            if self.is_shown(node, spec, slot) {
                self.put(std::mem::replace(&mut separator, ", "));
                self.put(spec.field.name());
                self.put(": ");
                self.field(node, spec.ty, slot);
            }
        }
        if node.items().len() > 0 {
            self.put(", operands: ");
            self.items(node);
        }
        self.put(")");
    }

    fn items(&mut self, node: &Node) {
        self.put("{");
        self.list(node.items(), Self::operand_or_null);
        self.put("}");
    }

    fn operand_or_null(&mut self, md: Option<Md>) {
        match md {
            Some(md) => self.metadata_operand(md),
            None => self.put("null"),
        }
    }

    /// The integer that a slot refers to, and its width.
    fn wrapped_int(&self, slot: u64) -> Option<(&'a Int, u32)> {
        let module = self.module;
        match module.constants.of(module.metadata.wrapped(from_slot(slot))?)? {
            Constant { ty, kind: ConstKind::Int(int) } => Some((int, ty.int_bits()?)),
            _ => None,
        }
    }

    #[inline]
    fn is_shown(&self, node: &Node, spec: &FieldSpec, slot: u64) -> bool {
        if spec.presence != Presence::Optional {
            return true;
        }
        shown_by_context(node, spec.field).unwrap_or_else(|| match spec.ty {
            _ if slot == spec.default => false,
            FieldType::RefOrUnsigned => !self.wrapped_int(slot).is_some_and(|it| it.0.is_zero()),
            FieldType::Str => {
                !self.module.metadata.text(from_slot(slot)).is_some_and(|text| text.is_empty())
            }
            _ => true,
        })
    }

    fn field(&mut self, node: &Node, ty: FieldType, slot: u64) {
        let pool = &self.module.metadata;
        match ty {
            FieldType::Unsigned(_) => self.number(slot),
            FieldType::Signed => self.number(slot as i64),
            FieldType::Bool => self.put(if slot == 0 { "false" } else { "true" }),
            FieldType::Enum(names, _) => self.dwarf_name(names, slot),
            FieldType::Flags(names) => self.dwarf_flags(names, slot),
            FieldType::Str | FieldType::OptionalStr => match pool.text(from_slot(slot)) {
                Some(text) => self.quoted(text),
                None if slot == 0 => self.quoted(b""),
                None => self.operand_or_null(from_slot(slot)),
            },
            FieldType::Ref if node.kind() == NodeKind::GenericSubrange => {
                match pool.node(from_slot(slot)).map(Node::elements) {
                    Some(&[DW_OP_CONSTS, bound]) => self.number(bound as i64),
                    _ => self.operand_or_null(from_slot(slot)),
                }
            }
            FieldType::Ref => self.operand_or_null(from_slot(slot)),
            FieldType::RefOrSigned if node.kind() == NodeKind::SubrangeType => {
                self.operand_or_null(from_slot(slot));
            }
            FieldType::RefOrSigned | FieldType::RefOrUnsigned | FieldType::BigInt => {
                let unsigned = match node.kind() {
                    _ if ty != FieldType::BigInt => ty == FieldType::RefOrUnsigned,
                    NodeKind::Enumerator => node.int(Field::IsUnsigned) != 0,
                    _ => node.int(Field::Encoding) != DW_ATE_SIGNED_FIXED,
                };
                match self.wrapped_int(slot) {
                    Some((int, bits)) if unsigned && int.is_negative() => {
                        self.int(&int.to_unsigned(bits).into());
                    }
                    Some((int, _)) => self.int(int),
                    None if slot == 0 && ty == FieldType::BigInt => self.put("0"),
                    None => self.operand_or_null(from_slot(slot)),
                }
            }
        }
    }

    fn dwarf_name(&mut self, names: &Names, value: u64) {
        match names.suffix(value) {
            Some(suffix) => {
                self.put(names.prefix);
                self.put(suffix);
            }
            None => self.number(value),
        }
    }

    fn dwarf_flags(&mut self, names: &Names, mut flags: u64) {
        let mut separator = "";
        for &(mask, suffix) in names.rows {
            let mask = u64::from(mask);
            if mask != 0 && flags & mask == mask {
                flags &= !mask;
                self.put(std::mem::replace(&mut separator, " | "));
                self.put(names.prefix);
                self.put(suffix);
            }
        }
        if flags != 0 || separator.is_empty() {
            self.put(separator);
            self.number(flags);
        }
    }

    fn dwarf_expression(&mut self, elements: &[u64]) {
        self.put("!DIExpression(");
        let mut arguments_left = 0;
        let mut operation = 0;
        self.list(elements, |writer, &element| {
            if arguments_left == 0 {
                (operation, arguments_left) = (element, dwarf::argument_count(element));
                return writer.dwarf_name(&dwarf::OPERATION, element);
            }
            arguments_left -= 1;
            match (operation, arguments_left) {
                (DW_OP_LLVM_CONVERT, 0) => writer.dwarf_name(&dwarf::ENCODING, element),
                _ => writer.number(element),
            }
        });
        self.put(")");
    }
}
