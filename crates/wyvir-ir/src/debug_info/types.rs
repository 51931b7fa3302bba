//! Descriptions of the source language's types.

use super::{DebugBuilder, Scope, Signature, SourceType, constant};
use crate::constant::Int;
use crate::metadata::{Field, Node, NodeKind, dwarf};
use crate::{BuildError, Md, Type};

/// How the bits of a [basic type](DebugBuilder::basic_type) are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// An address.
    Address = 1,
    /// True or false.
    Boolean,
    /// Two floating-point numbers.
    ComplexFloat,
    /// A floating-point number.
    Float,
    /// A signed integer.
    Signed,
    /// A character that is also a signed integer.
    SignedChar,
    /// An unsigned integer.
    Unsigned,
    /// A character that is also an unsigned integer.
    UnsignedChar,
    /// A Unicode code unit.
    Utf = 0x10,
}

/// A field of a struct or a union.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// The name.
    pub name: &'a str,
    /// The type.
    pub ty: SourceType,
    /// How many bits of the whole come before it.
    pub offset_bits: u64,
    /// The width, if it is a bit-field.
    pub bit_width: Option<u64>,
}

impl<'a> Member<'a> {
    /// A field that starts this many bytes into the whole, as
    /// [`StructLayout::offsets`](crate::layout::StructLayout::offsets) gives them.
    pub fn new(name: &'a str, ty: SourceType, offset: u64) -> Self {
        Self { name, ty, offset_bits: offset.saturating_mul(8), bit_width: None }
    }
}

fn tagged(node: Node, tag: &str) -> Node {
    node.with(Field::Tag, constant(&dwarf::TAG, tag))
}

/// Types.
impl DebugBuilder<'_> {
    /// A number, a character or a truth value.
    pub fn basic_type(
        &mut self,
        name: impl AsRef<[u8]>,
        bits: u64,
        encoding: Encoding,
    ) -> SourceType {
        let node = Node::new(NodeKind::BasicType).with_md(Field::Name, self.text(name));
        self.sized(node.with(Field::Encoding, encoding as u64), bits)
    }

    /// A pointer to a type, or with `None` to anything.
    pub fn pointer_type(&mut self, pointee: impl Into<Option<SourceType>>) -> SourceType {
        self.address_type("pointer_type", pointee.into())
    }

    /// A reference, as in C++.
    pub fn reference_type(&mut self, referent: SourceType) -> SourceType {
        self.address_type("reference_type", Some(referent))
    }

    /// A type with `const`.
    pub fn const_type(&mut self, ty: SourceType) -> SourceType {
        self.derived(Node::new(NodeKind::DerivedType), "const_type", Some(ty), 0)
    }

    /// A type with `volatile`.
    pub fn volatile_type(&mut self, ty: SourceType) -> SourceType {
        self.derived(Node::new(NodeKind::DerivedType), "volatile_type", Some(ty), 0)
    }

    /// Another name for a type.
    pub fn typedef(
        &mut self,
        name: impl AsRef<[u8]>,
        scope: impl Into<Scope>,
        line: u32,
        ty: SourceType,
    ) -> SourceType {
        let node = self.declared(NodeKind::DerivedType, name, scope.into(), line);
        self.derived(node, "typedef", Some(ty), 0)
    }

    /// An array with these lengths, outermost first.
    pub fn array_type(&mut self, element: SourceType, lengths: &[u64]) -> SourceType {
        let ranges = Vec::from_iter(lengths.iter().map(|&length| {
            let range = Node::new(NodeKind::Subrange)
                .with_md(Field::Count, self.module.int_metadata(length));
            self.add(range)
        }));
        let node = Node::new(NodeKind::CompositeType)
            .with_md(Field::Elements, self.module.metadata.tuple(ranges));
        let bits = lengths.iter().fold(self.bits_of(element), |bits, &it| bits.saturating_mul(it));
        self.derived(node, "array_type", Some(element), bits)
    }

    /// An enumeration whose values have the integer type `base`.
    pub fn enum_type(
        &mut self,
        name: impl AsRef<[u8]>,
        scope: impl Into<Scope>,
        line: u32,
        base: SourceType,
        values: &[(&str, i128)],
    ) -> SourceType {
        let is_unsigned = values.iter().all(|value| value.1 >= 0);
        let values = Vec::from_iter(values.iter().map(|&(name, value)| {
            let fits = Int::from(value).fits(64) && (is_unsigned || i64::try_from(value).is_ok());
            let value = crate::Constant::int(if fits { Type::I64 } else { Type::I128 }, value);
            let node = (Node::new(NodeKind::Enumerator).with_md(Field::Name, self.text(name)))
                .with_md(Field::Value, self.module.int_metadata(value))
                .with(Field::IsUnsigned, is_unsigned.into());
            self.add(node)
        }));
        let node = self.declared(NodeKind::CompositeType, name, scope.into(), line);
        let node = node.with_md(Field::Elements, self.module.metadata.tuple(values));
        self.derived(node, "enumeration_type", Some(base), self.bits_of(base))
    }

    /// A struct, which is incomplete until [`set_members`](Self::set_members). In between, its
    /// members' types can point to it.
    pub fn struct_type(
        &mut self,
        name: impl AsRef<[u8]>,
        scope: impl Into<Scope>,
        line: u32,
    ) -> SourceType {
        self.incomplete("structure_type", name.as_ref(), scope.into(), line)
    }

    /// A union, which is incomplete until [`set_members`](Self::set_members).
    pub fn union_type(
        &mut self,
        name: impl AsRef<[u8]>,
        scope: impl Into<Scope>,
        line: u32,
    ) -> SourceType {
        self.incomplete("union_type", name.as_ref(), scope.into(), line)
    }

    /// Completes a struct or a union that is `size` bytes long.
    #[track_caller]
    pub fn set_members(
        &mut self,
        ty: SourceType,
        size: u64,
        members: &[Member<'_>],
    ) -> Result<(), BuildError> {
        let incomplete = constant(&dwarf::FLAG, "FwdDecl");
        let whole = self.module.metadata.node(ty.0);
        let whole = whole.filter(|it| {
            it.kind() == NodeKind::CompositeType && it.int(Field::Flags) == incomplete
        });
        let Some(whole) = whole.cloned() else {
            return Err(BuildError::new(
                "this is not an incomplete struct or union of this module",
            ));
        };
        let mut nodes = Vec::new();
        for member in members {
            let bits = member.bit_width.unwrap_or_else(|| self.bits_of(member.ty));
            if member.offset_bits.saturating_add(bits) > size.saturating_mul(8) {
                let name = member.name;
                return Err(BuildError::new(format!("`{name}` does not end within {size} bytes")));
            }
            let line = whole.int(Field::Line) as u32;
            let mut node = self.declared(NodeKind::DerivedType, member.name, ty.into(), line);
            node = node.with_md(Field::Offset, self.number(member.offset_bits));
            if member.bit_width.is_some() {
                let storage_bits = self.bits_of(member.ty).max(8);
                let storage = member.offset_bits - member.offset_bits % storage_bits;
                node = node.with(Field::Flags, constant(&dwarf::FLAG, "BitField"));
                node = node.with_md(Field::ExtraData, self.module.int_metadata(storage));
            }
            nodes.push(self.derived(node, "member", Some(member.ty), bits).0);
        }
        let whole =
            (whole.with(Field::Flags, 0).with_md(Field::Size, self.number(size.saturating_mul(8))))
                .with_md(Field::Elements, self.module.metadata.tuple(nodes));
        self.module.metadata.define(ty.0, whole);
        Ok(())
    }

    /// The type of a function that returns `ret`, or with `None` nothing.
    pub fn function_type(
        &mut self,
        ret: impl Into<Option<SourceType>>,
        params: &[SourceType],
    ) -> Signature {
        let types = [ret.into()].into_iter().chain(params.iter().copied().map(Some));
        let types = self.module.metadata.tuple(types.map(|ty| ty.map(Md::from)));
        Signature(self.add(Node::new(NodeKind::SubroutineType).with_md(Field::Types, types)))
    }

    fn incomplete(&mut self, tag: &str, name: &[u8], scope: Scope, line: u32) -> SourceType {
        let node = tagged(self.declared(NodeKind::CompositeType, name, scope, line), tag);
        SourceType(self.add(node.with(Field::Flags, constant(&dwarf::FLAG, "FwdDecl")).distinct()))
    }

    fn address_type(&mut self, tag: &str, target: Option<SourceType>) -> SourceType {
        let bits = self.module.size_type().int_bits().unwrap_or(0);
        self.derived(Node::new(NodeKind::DerivedType), tag, target, bits.into())
    }

    fn derived(
        &mut self,
        node: Node,
        tag: &str,
        base: Option<SourceType>,
        bits: u64,
    ) -> SourceType {
        self.sized(tagged(node, tag).with_md(Field::BaseType, base.map(Md::from)), bits)
    }

    fn sized(&mut self, node: Node, bits: u64) -> SourceType {
        let node = node.with_md(Field::Size, self.number(bits));
        SourceType(self.add(node))
    }

    /// A size or an offset, where zero is left out.
    fn number(&mut self, bits: u64) -> Option<Md> {
        (bits != 0).then(|| self.module.int_metadata(bits))
    }

    /// The size of a type, seen through qualifiers and typedefs.
    fn bits_of(&self, ty: SourceType) -> u64 {
        let metadata = &self.module.metadata;
        let bases =
            std::iter::successors(metadata.node(ty.0), |it| metadata.node(it.md(Field::BaseType)));
        let mut bases = bases.take(metadata.capacity());
        let sized =
            bases.find(|it| it.kind() != NodeKind::DerivedType || it.md(Field::Size).is_some());
        let size = sized.and_then(|it| metadata.wrapped(it.md(Field::Size)));
        size.and_then(|size| self.module.constants.as_u64(size)).unwrap_or(0)
    }
}
