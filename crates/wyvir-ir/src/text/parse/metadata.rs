//! Metadata, with specialised nodes read by their schema.

use super::symbols::Name;
use super::{Parser, Result};
use crate::entity::grown_entry;
use crate::metadata::dwarf::{self, Names};
use crate::metadata::{Field, FieldType, MdKind, Metadata, Node, NodeKind, Presence, to_slot};
use crate::{Md, Type};

/// The `spFlags` bit that makes a subprogram a definition.
const IS_DEFINITION: u64 = 8;

impl Parser<'_> {
    /// `!0 = ...` or `!name = !{...}`
    pub(super) fn metadata_definition(&mut self) -> Result<()> {
        let start = self.pos;
        if !self.ahead(1).is_ascii_digit() {
            let name = self.metadata_name()?;
            self.expect(b'=')?;
            self.expect(b'!')?;
            let nodes = self.collect(*b"{}", Self::node)?;
            self.module.metadata.named.entry(name.into_owned().into()).or_default().extend(nodes);
            return Ok(());
        }
        let md = self.numbered_node()?;
        if !matches!(self.module.metadata[md], Metadata::Pending) {
            return Err(self.error(start, "this node is defined twice"));
        }
        self.map.metadata[md.index()] = Some(start as u32);
        self.expect(b'=')?;
        // Up to LLVM 3.5, every node was preceded by its type.
        self.eat_word("metadata");
        let distinct = self.eat_word("distinct");
        let mut node = self.node_literal(distinct)?;
        // Nothing can equal a node that holds itself.
        node.distinct |=
            node.slots().contains(&to_slot(Some(md))) && node.operands().any(|it| it == md);
        self.module.metadata.define(md, node);
        Ok(())
    }

    /// `!kind !node`
    #[inline]
    pub(super) fn attachment(&mut self) -> Result<(MdKind, Md)> {
        let kind = match self.rest() {
            [b'!', b'd', b'b', b'g', b' ', ..] => (self.advance(4), MdKind::DBG).1,
            [b'!', b't', b'b', b'a', b'a', b' ', ..] => (self.advance(5), MdKind::TBAA).1,
            _ => {
                let name = self.metadata_name()?;
                self.module.metadata.kind(name)
            }
        };
        Ok((kind, self.node()?))
    }

    #[inline(always)]
    fn numbered_node(&mut self) -> Result<Md> {
        let start = self.pos;
        let name = Name::Number(self.number_after(1)?);
        Ok(self.nodes.get(&name).copied().unwrap_or_else(|| {
            let md = self.module.metadata.reserve();
            self.nodes.insert(name, md);
            *grown_entry(&mut self.map.metadata, md.index()) = Some(start as u32);
            md
        }))
    }

    /// A node, by its number or written out.
    #[inline]
    pub(super) fn node(&mut self) -> Result<Md> {
        if self.peek() == b'!' && self.ahead(1).is_ascii_digit() {
            return self.numbered_node();
        }
        let start = self.pos;
        let node = self.nested(|parser| parser.node_literal(false))?;
        let md = self.module.metadata.add(node);
        grown_entry(&mut self.map.metadata, md.index()).get_or_insert(start as u32);
        Ok(md)
    }

    /// A node, a string or a constant.
    pub(super) fn metadata(&mut self) -> Result<Md> {
        self.eat_word("metadata");
        match (self.peek(), self.ahead(1)) {
            (b'!', b'"') => {
                let text = self.string_after(1)?;
                Ok(self.module.metadata.string(text))
            }
            (b'!', _) => self.node(),
            _ => {
                let value = self.typed_constant()?;
                Ok(self.module.metadata.value(value))
            }
        }
    }

    #[inline]
    fn reference_slot(&mut self) -> Result<u64> {
        if self.eat_word("null") { Ok(0) } else { self.metadata().map(|md| to_slot(Some(md))) }
    }

    fn node_literal(&mut self, distinct: bool) -> Result<Node> {
        let start = self.pos;
        if !self.eat(b'!') {
            return Err(self.expected("metadata"));
        }
        let kind = match self.peek() {
            b'{' => NodeKind::Tuple,
            _ => self.expect_keyword("a kind of metadata node", NodeKind::from_name)?,
        };
        let slots = match kind {
            NodeKind::Tuple => self.collect(*b"{}", Self::reference_slot)?,
            NodeKind::Expression => self.collect(*b"()", |parser| {
                let name = |word| {
                    let word = str::from_utf8(word).ok()?;
                    dwarf::OPERATION.value(word).or_else(|| dwarf::ENCODING.value(word))
                };
                match parser.peek() {
                    b'0'..=b'9' => parser.number(),
                    _ => parser.expect_keyword("a number or a DWARF operation", name),
                }
            })?,
            _ => self.fields(kind, start)?,
        };
        let mut node = Node::from_slots(kind, slots.into());
        node.distinct = distinct;
        let has_identity = matches!(kind, NodeKind::CompileUnit | NodeKind::AssignId)
            || node.int(Field::SpFlags) & IS_DEFINITION != 0;
        if has_identity && !distinct {
            return Err(self.error(start, format!("this `!{}` must be `distinct`", kind.name())));
        }
        Ok(node)
    }

    fn fields(&mut self, kind: NodeKind, start: usize) -> Result<Vec<u64>> {
        let specs = kind.fields();
        let mut slots: Vec<u64> = specs.iter().map(|spec| spec.default).collect();
        let (mut given, mut next, mut old_flags) = (0u64, 0, IS_DEFINITION);
        self.list(*b"()", |parser| {
            let (at, label) = (parser.pos, parser.peek_word());
            parser.advance(label.len());
            if label.is_empty() || !parser.eat(b':') {
                parser.pos = at;
                return Err(parser.expected("a field, such as `name:`"));
            }
            // Fields nearly always come in the order of the schema.
            let mut order = (next..specs.len()).chain(0..next);
            let Some(slot) = order.find(|&slot| specs[slot].field.name().as_bytes() == label)
            else {
                return parser.unlisted_field(kind, (label, at), &mut slots, &mut old_flags);
            };
            if given & 1 << slot != 0 {
                return Err(parser.error(at, "this field is given twice"));
            }
            (given, next) = (given | 1 << slot, slot + 1);
            slots[slot] = parser.field_value(kind, specs[slot].ty)?;
            Ok(())
        })?;
        for (slot, spec) in specs.iter().enumerate().filter(|(slot, _)| given & 1 << slot == 0) {
            if spec.presence == Presence::Required {
                let (kind, field) = (kind.name(), spec.field.name());
                return Err(self.error(start, format!("a `!{kind}` needs the field `{field}:`")));
            }
            if spec.field == Field::SpFlags {
                slots[slot] = old_flags;
            }
        }
        Ok(slots)
    }

    /// The list of a generic node, or one of the fields that LLVM 8 folded into `spFlags`.
    fn unlisted_field(
        &mut self,
        kind: NodeKind,
        (label, at): (&[u8], usize),
        slots: &mut Vec<u64>,
        old_flags: &mut u64,
    ) -> Result<()> {
        let (mask, value) = match (kind, label) {
            (NodeKind::Generic, b"operands") => {
                return self.collect(*b"{}", Self::reference_slot).map(|items| slots.extend(items));
            }
            (NodeKind::Subprogram, b"virtuality") => (3, self.named_number(&dwarf::VIRTUALITY, 2)?),
            (NodeKind::Subprogram, b"isLocal") => (4, self.boolean()? * 4),
            (NodeKind::Subprogram, b"isDefinition") => {
                (IS_DEFINITION, self.boolean()? * IS_DEFINITION)
            }
            (NodeKind::Subprogram, b"isOptimized") => (16, self.boolean()? * 16),
            _ => {
                let (kind, label) = (kind.name(), label.escape_ascii());
                return Err(self.error(at, format!("a `!{kind}` has no field `{label}:`")));
            }
        };
        *old_flags = *old_flags & !mask | value;
        Ok(())
    }

    fn field_value(&mut self, kind: NodeKind, ty: FieldType) -> Result<u64> {
        let md = match ty {
            FieldType::Unsigned(limit) => return self.number_up_to(limit),
            FieldType::Signed => return self.signed::<i32>().map(|value| i64::from(value) as u64),
            FieldType::Bool => return self.boolean(),
            FieldType::Enum(names, limit) => return self.named_number(names, limit),
            FieldType::Flags(names) => {
                let mut flags = self.named_number(names, u32::MAX.into())?;
                while self.eat(b'|') {
                    flags |= self.named_number(names, u32::MAX.into())?;
                }
                return Ok(flags);
            }
            FieldType::Str | FieldType::OptionalStr => {
                let text = self.string()?;
                let is_null = text.is_empty() && ty == FieldType::Str;
                return Ok(to_slot((!is_null).then(|| self.module.metadata.string(text))));
            }
            _ if kind == NodeKind::GenericSubrange && self.at_integer() => {
                const CONSTS: u64 = 0x11;
                let bound = self.signed::<i64>()? as u64;
                self.module.metadata.add(Node::expression(&[CONSTS, bound]))
            }
            FieldType::RefOrSigned if self.at_integer() => {
                let number = self.signed::<i64>()?;
                self.wrapped_int(64, number.into())
            }
            FieldType::RefOrUnsigned if self.at_integer() => {
                let number = self.number::<u64>()?;
                self.wrapped_int(64, (number as i64).into())
            }
            FieldType::BigInt => {
                let number = self.integer()?;
                // Wide enough to read the same whether it is taken as signed or not.
                let bits =
                    number.to_i64().map_or_else(|| number.to_big().bits() as u32 + 1, |_| 64);
                self.wrapped_int(bits, number)
            }
            FieldType::Ref | FieldType::RefOrSigned | FieldType::RefOrUnsigned => {
                return self.reference_slot();
            }
        };
        Ok(to_slot(Some(md)))
    }

    fn wrapped_int(&mut self, bits: u32, number: crate::constant::Int) -> Md {
        let value = self.module.constants.int(Type::Int(bits), number);
        self.module.metadata.value(value)
    }

    fn boolean(&mut self) -> Result<u64> {
        self.expect_keyword("`true` or `false`", |word| match word {
            b"true" | b"false" => Some((word == b"true").into()),
            _ => None,
        })
    }

    #[inline]
    fn number_up_to(&mut self, limit: u64) -> Result<u64> {
        let start = self.pos;
        let number = Some(self.number()?).filter(|&number| number <= limit);
        number.ok_or_else(|| self.error(start, format!("this field holds at most {limit}")))
    }

    fn named_number(&mut self, names: &Names, limit: u64) -> Result<u64> {
        if self.peek().is_ascii_digit() {
            return self.number_up_to(limit);
        }
        self.keyword(|word| names.value(str::from_utf8(word).ok()?)).ok_or_else(|| {
            self.expected(&format!("a constant such as `{}{}`", names.prefix, names.rows[1].1))
        })
    }
}
