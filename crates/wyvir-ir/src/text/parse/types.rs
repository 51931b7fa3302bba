//! Types, and the definitions of named ones.

use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::{Name, Symbols};
use super::{Parser, Result};
use crate::limits::MAX_ADDRESS_SPACE;
use crate::types::{FloatKind, FunctionType, Shared, StructName, StructType};
use crate::{Align, Type};

#[derive(Default)]
pub(super) struct Types<'a> {
    named: Symbols<'a, Type>,
    /// Where each struct that is not defined yet was first used.
    pub undefined: FxHashMap<Type, usize>,
    /// One copy of each compound type, so that equal types share memory and compare at once.
    compound: FxHashSet<Type>,
    /// Where the last typed pointer ended, and its pointee, which the older spellings lean on.
    last_pointee: Option<(usize, Type)>,
}

impl<'a> Parser<'a> {
    /// Any type but `void`.
    #[inline(always)]
    pub(super) fn ty(&mut self) -> Result<Type> {
        // Most types in real programs are one of these, with nothing attached.
        let (ty, len) = match self.rest() {
            [b'p', b't', b'r', b' ', b'%' | b'@', ..] | [b'p', b't', b'r', b',', ..] => {
                (Type::PTR, 3)
            }
            [b'i', b'3', b'2', b',', ..] => (Type::I32, 3),
            [b'i', b'3', b'2', b' ', b'%' | b'0'..=b'9', ..] => (Type::I32, 3),
            [b'i', b'6', b'4', b' ', b'%' | b'0'..=b'9', ..] => (Type::I64, 3),
            _ => return self.non_void_type(),
        };
        self.advance(len);
        Ok(ty)
    }

    fn non_void_type(&mut self) -> Result<Type> {
        let start = self.pos;
        match self.result_type()? {
            Type::Void => Err(self.error(start, "only the result of a function can be `void`")),
            ty => Ok(ty),
        }
    }

    /// Any type.
    pub(super) fn result_type(&mut self) -> Result<Type> {
        let start = self.pos;
        let mut ty = self.base_type()?;
        loop {
            ty = match self.peek() {
                b'(' => self.nested(|parser| parser.function_type(ty, start))?,
                b'*' => self.typed_pointer(ty, start)?,
                b'a' if self.at_word("addrspace") => self.typed_pointer(ty, start)?,
                _ => return Ok(ty),
            };
        }
    }

    /// What the type just parsed points to, if it was written `T*`.
    pub(super) fn written_pointee(&self) -> Option<Type> {
        let (end, pointee) = self.types.last_pointee.as_ref()?;
        (*end == self.pos).then(|| pointee.clone())
    }

    fn typed_pointer(&mut self, pointee: Type, start: usize) -> Result<Type> {
        let space = self.address_space()?.unwrap_or(0);
        self.expect(b'*')?;
        let opaque = pointee.is_ptr() && self.token_at(start) == b"ptr";
        if opaque || matches!(pointee, Type::Void | Type::Label | Type::Metadata | Type::Token) {
            return Err(self.error(start, format!("there is no `{pointee}*`; write `ptr`")));
        }
        if pointee == Type::X86Amx {
            return Err(self.error(start, "nothing can point to `x86_amx`"));
        }
        self.types.last_pointee = Some((self.pos, pointee));
        Ok(Type::ptr_in(space))
    }

    fn base_type(&mut self) -> Result<Type> {
        let start = self.pos;
        let ty = match self.peek() {
            b'i' if self.ahead(1).is_ascii_digit() => {
                let bits = self.number_after(1)?;
                return self.flawless(Type::Int(bits), start);
            }
            b'%' => return self.named_type(),
            b'[' | b'<' | b'{' => self.nested(Self::bracketed_type)?,
            _ if self.eat_word("ptr") => {
                return Ok(Type::ptr_in(self.address_space()?.unwrap_or(0)));
            }
            _ if self.eat_word("target") => self.nested(Self::target_type)?,
            _ => {
                return self.expect_keyword("a type", |word| match word {
                    b"void" => Some(Type::Void),
                    b"label" => Some(Type::Label),
                    b"metadata" => Some(Type::Metadata),
                    b"token" => Some(Type::Token),
                    b"x86_amx" => Some(Type::X86Amx),
                    b"x86_mmx" => Some(Type::vector(Type::I64, 1)),
                    _ => FloatKind::from_name(word).map(Type::Float),
                });
            }
        };
        self.shared_type(ty, start)
    }

    #[inline]
    fn flawless(&self, ty: Type, start: usize) -> Result<Type> {
        ty.flaw().map_or(Ok(ty), |flaw| Err(self.error(start, flaw)))
    }

    /// The one copy of a compound type, which is checked when it is first seen.
    pub(super) fn shared_type(&mut self, ty: Type, start: usize) -> Result<Type> {
        if let Some(known) = self.types.compound.get(&ty) {
            return Ok(known.clone());
        }
        let ty = self.flawless(ty, start)?;
        self.types.compound.insert(ty.clone());
        Ok(ty)
    }

    pub(super) fn signature(
        &mut self,
        signature: Shared<FunctionType>,
        start: usize,
    ) -> Result<Shared<FunctionType>> {
        match self.shared_type(signature.clone().into(), start)? {
            Type::Function(shared) => Ok(shared),
            _ => Ok(signature),
        }
    }

    fn at_struct_body(&mut self) -> bool {
        let start = self.pos;
        self.eat(b'<');
        let found = self.peek() == b'{';
        self.pos = start;
        found
    }

    fn struct_body(&mut self) -> Result<Shared<StructType>> {
        let packed = self.eat(b'<');
        let fields = self.collect(*b"{}", Self::ty)?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(StructType::new(fields, packed))
    }

    fn bracketed_type(&mut self) -> Result<Type> {
        if self.at_struct_body() {
            return Ok(self.struct_body()?.into());
        }
        if self.eat(b'[') {
            let len = self.number()?;
            self.expect_word("x")?;
            let element = self.ty()?;
            return self.expect(b']').map(|()| Type::array(element, len));
        }
        self.expect(b'<')?;
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let len = self.number()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(b'>').map(|()| Type::vector_of(element, len, scalable))
    }

    fn function_type(&mut self, ret: Type, start: usize) -> Result<Type> {
        let (mut params, mut variadic) = (Vec::new(), false);
        self.list(*b"()", |parser| {
            if variadic {
                return Err(parser.error(parser.pos, "`...` must come last"));
            }
            variadic = parser.eat_ellipsis();
            if !variadic {
                params.push(parser.ty()?);
            }
            Ok(())
        })?;
        self.shared_type(FunctionType::new(ret, params, variadic).into(), start)
    }

    fn target_type(&mut self) -> Result<Type> {
        self.in_parentheses(|parser| {
            let name = parser.string()?;
            let (mut types, mut ints) = (Vec::new(), Vec::new());
            while parser.eat(b',') {
                if parser.peek().is_ascii_digit() || !ints.is_empty() {
                    ints.push(parser.number()?);
                } else {
                    types.push(parser.result_type()?);
                }
            }
            Ok(Type::target(name, &types, &ints))
        })
    }

    fn named_type(&mut self) -> Result<Type> {
        let start = self.pos;
        let name = self.name()?;
        if let Some(ty) = self.types.named.get(&name) {
            return Ok(ty.clone());
        }
        let ty = self.declare_struct(name);
        self.types.undefined.insert(ty.clone(), start);
        Ok(ty)
    }

    fn declare_struct(&mut self, name: Name<'a>) -> Type {
        let ty = match &name {
            Name::Number(number) => StructName::Number(*number).into(),
            Name::Text(text) => Type::named(text),
        };
        self.types.named.insert(name, ty.clone());
        ty
    }

    /// `%name = type ...`
    pub(super) fn type_definition(&mut self) -> Result<()> {
        let start = self.pos;
        let name = self.name()?;
        self.expect(b'=')?;
        self.expect_word("type")?;
        let known = self.types.named.get(&name).cloned();
        if known.as_ref().is_some_and(|ty| self.types.undefined.remove(ty).is_none()) {
            return Err(self.error(start, format!("the type {} is defined twice", name.spell('%'))));
        }
        if self.at_struct_body() || self.at_word("opaque") {
            let ty = known.unwrap_or_else(|| self.declare_struct(name));
            if let (Type::Named(name), false) = (ty, self.eat_word("opaque")) {
                let body = self.struct_body()?;
                self.flawless(body.clone().into(), start)?;
                self.module.structs.set_body(name, body);
            }
            return Ok(());
        }
        // Any other type is merely given a second name.
        let ty = self.ty()?;
        if self.types.named.get(&name).is_some() {
            let message = "only a struct type can be used before or in its definition";
            return Err(self.error(start, message));
        }
        self.types.named.insert(name, ty);
        Ok(())
    }

    /// `addrspace(N)`, if it is there.
    #[inline]
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.in_parentheses(|parser| {
            let start = parser.pos;
            let space = if parser.peek() == b'"' {
                let name = parser.string()?;
                parser.module.layout.address_space_named(&String::from_utf8_lossy(&name))
            } else {
                Some(parser.number()?).filter(|&space| space <= MAX_ADDRESS_SPACE)
            };
            space.map(Some).ok_or_else(|| parser.error(start, "there is no such address space"))
        })
    }

    /// The number after `align`.
    #[inline(always)]
    pub(super) fn alignment(&mut self) -> Result<Align> {
        let start = self.pos;
        Align::new(self.number()?)
            .ok_or_else(|| self.error(start, "an alignment is a power of two, up to 4294967296"))
    }
}
