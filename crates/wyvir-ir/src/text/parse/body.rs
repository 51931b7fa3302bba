//! The body of a function: its blocks, and the names of its values.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::symbols::{Name, Symbols};
use super::{ParseError, Parser, Result};
use crate::constant::ConstKind;
use crate::entity::grown_entry;
use crate::text::source_map::BodyMap;
use crate::{Block, Body, Func, Global, Inst, Instruction, Type, Value, ValueKind};

/// The function being parsed, whose body is held here and not in the module meanwhile.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub function: Option<Func>,
    pub body: Body,
    names: Symbols<'a, Value>,
    /// Each value or block that was used before its definition, and where.
    forward: Vec<(Value, usize)>,
    map: BodyMap,
    /// The beginnings of functions whose blocks had their addresses taken before their definition.
    pub awaited: FxHashMap<Global, Awaited<'a>>,
    /// Where the last search for the end of a function stopped.
    searched_to: usize,
}

#[derive(Default)]
pub(super) struct Awaited<'a> {
    body: Body,
    names: Symbols<'a, Value>,
    pub forward: Vec<(Value, usize)>,
}

impl<'a> Parser<'a> {
    /// `%name`, used as a value of type `ty`.
    #[inline]
    pub(super) fn local_value(&mut self, ty: &Type) -> Result<Value> {
        let start = self.pos;
        let name = self.name()?;
        match self.local.names.get(&name) {
            Some(&value) if self.local.body.local_type(value) == Some(Ok(ty)) => Ok(value),
            Some(&value) => Err(self.used_as(start, &name, value, ty)),
            None => Ok(self.forward_reference(name, ty, start)),
        }
    }

    fn forward_reference(&mut self, name: Name<'a>, ty: &Type, start: usize) -> Value {
        let Scope { body, names, forward, .. } = &mut self.local;
        let value = match ty {
            Type::Label => body.create_block().into(),
            _ => body.create(Instruction::placeholder(ty.clone())).into(),
        };
        names.insert(name, value);
        forward.push((value, start));
        value
    }

    #[cold]
    fn used_as(&self, at: usize, name: &Name<'a>, value: Value, ty: &Type) -> ParseError {
        let actual = self.module.type_of(&self.local.body, value).unwrap_or(&Type::Void);
        let verb = if self.is_local_defined(value) { "has the type" } else { "was first used as" };
        self.local_error(at, format!("{} {verb} `{actual}`, not `{ty}`", name.spell('%')))
    }

    /// An error that also names the function and the block.
    #[cold]
    fn local_error(&self, at: usize, message: String) -> ParseError {
        let function = self.local.function.map(|func| self.module.globals[func].name());
        let block = self.local.body.blocks().next_back().map(|it| self.local.body.name(it));
        let spell = |sigil, name: &[u8]| Name::Text(name.into()).spell(sigil);
        let place = match (function.filter(|it| !it.is_empty()), block.filter(|it| !it.is_empty()))
        {
            (Some(function), Some(block)) => {
                format!(", in block {} of {}", spell('%', block), spell('@', function))
            }
            (Some(function), None) => format!(", in {}", spell('@', function)),
            (None, _) => String::new(),
        };
        self.error(at, message + &place)
    }

    fn is_local_defined(&self, value: Value) -> bool {
        match value.kind() {
            ValueKind::Inst(inst) => self.local.body.block_of(inst).is_some(),
            ValueKind::Block(block) => self.local.body.is_placed(block),
            _ => true,
        }
    }

    /// `label %name`
    #[inline]
    pub(super) fn destination(&mut self) -> Result<Value> {
        self.expect_word("label")?;
        self.block_reference()
    }

    #[inline]
    pub(super) fn block_reference(&mut self) -> Result<Value> {
        if self.peek() != b'%' {
            return Err(self.expected("the name of a block"));
        }
        self.local_value(&Type::Label)
    }

    /// Gives a name to what `make` returns. That is handed the forward reference to fill, if any.
    #[inline(always)]
    fn define_local(
        &mut self,
        name: Option<Name<'a>>,
        ty: &Type,
        start: usize,
        make: impl FnOnce(&mut Body, Option<Value>) -> Value,
    ) -> Result<Value> {
        let name = self.local.names.claim(name).map_err(|next| {
            self.local_error(start, format!("this number is taken; the next free one is `%{next}`"))
        })?;
        let used = self.local.names.get(&name).copied();
        if let Some(value) = used {
            if self.is_local_defined(value) {
                return Err(
                    self.local_error(start, format!("{} is defined twice", name.spell('%')))
                );
            }
            if self.local.body.local_type(value) != Some(Ok(ty)) {
                return Err(self.used_as(start, &name, value, ty));
            }
        }
        let value = make(&mut self.local.body, used);
        if let Name::Text(text) = &name {
            self.local.body.set_free_name(value, text);
        }
        if used.is_none() {
            self.local.names.insert(name, value);
        }
        Ok(value)
    }

    /// Names the arguments of a function and, if it is a definition, parses its blocks.
    pub(super) fn function_body(
        &mut self,
        func: Func,
        args: Vec<(Option<Name<'a>>, usize)>,
        is_definition: bool,
    ) -> Result<()> {
        self.local.names.clear();
        std::mem::swap(&mut self.local.body, &mut self.module[func].body);
        if let Some(awaited) = self.local.awaited.remove(&func.global()) {
            let Scope { body, names, forward, .. } = &mut self.local;
            (*body, *names, *forward) = (awaited.body, awaited.names, awaited.forward);
            body.set_params(&self.module[func].signature().params);
        }
        self.local.function = Some(func);
        let handles: Vec<_> = self.local.body.args().collect();
        for (arg, (name, start)) in handles.into_iter().zip(args) {
            self.define_local(name, &Type::Void, start, |_, _| arg.into())?;
        }
        if is_definition {
            self.blocks()?;
        }
        if let Some(&(_, at)) = self.local.forward.iter().find(|it| !self.is_local_defined(it.0)) {
            let name = self.token_at(at).as_bstr();
            return Err(self.error(at, format!("`{name}` is never defined in this function")));
        }
        self.local.forward.clear();
        self.local.function = None;
        std::mem::swap(&mut self.local.body, &mut self.module[func].body);
        *grown_entry(&mut self.map.bodies, func.index()) = std::mem::take(&mut self.local.map);
        Ok(())
    }

    /// Makes room for an instruction on each indented line, which saves copying as the body grows.
    fn reserve_for_lines(&mut self) {
        if self.pos >= self.local.searched_to {
            let text = self.rest();
            let text = &text[..text.find("\n}").unwrap_or(text.len())];
            self.local.searched_to = self.pos + text.len();
            let indented = |&end: &usize| matches!(text.get(end + 1), Some(b' ' | b'\t'));
            let lines =
                memchr::memchr_iter(b'\n', text).filter(indented).count().min(text.len() / 16) + 1;
            self.local.body.reserve(lines);
            self.local.map.insts.reserve(lines);
        }
    }

    fn blocks(&mut self) -> Result<()> {
        self.expect(b'{')?;
        if self.peek() == b'}' {
            return Err(self.error(self.pos, "a definition needs at least one block"));
        }
        self.reserve_for_lines();
        while !self.eat(b'}') {
            if self.at_word("uselistorder") {
                self.skip_use_list_order()?;
            } else {
                self.block()?;
            }
        }
        Ok(())
    }

    fn block(&mut self) -> Result<()> {
        let start = self.pos;
        let label = self.label()?;
        // Code after a terminator starts a block with no label. That is legal, but seldom meant.
        let is_implicit = label.is_none() && !self.local.body.is_empty();
        let stray = |parser: &Self| {
            parser.error(start, "this instruction comes after the terminator of its block")
        };
        let block = self.define_local(label, &Type::Label, start, |body, used| {
            let block = used.and_then(Value::as_block).unwrap_or_else(|| body.create_block());
            body.place_block(block, None);
            block.into()
        })?;
        let block = block.as_block().expect("a block was just made");
        *grown_entry(&mut self.local.map.blocks, block.index()) = start as u32;
        if is_implicit
            && let [b'%', b'0'..=b'9', ..] = self.rest()
            && self.number_after::<u32>(1)? < self.local.names.next_number
        {
            return Err(stray(self));
        } else if is_implicit {
            self.pos = start;
        }
        loop {
            if self.peek() != b'%' && (self.peek() == b'}' || self.at_label()) {
                // The verifier has more to say about a block with no terminator.

                return if is_implicit { Err(stray(self)) } else { Ok(()) };
            }
            if self.statement(block)? {
                return Ok(());
            }
        }
    }

    /// Parses an instruction or a debug record, and returns whether it ends the block.
    #[inline]
    fn statement(&mut self, block: Block) -> Result<bool> {
        let start = self.pos;
        let name = (self.peek() == b'%').then(|| self.name()).transpose()?;
        if name.is_some() {
            self.expect(b'=')?;
        }
        let data = self.instruction()?;
        let is_terminator = data.op.is_terminator();
        let inst = self.place_instruction(block, name, data, start)?;
        *grown_entry(&mut self.local.map.insts, inst.index()) = start as u32;
        self.note_call(inst);
        if let Some(location) = self.calls.record_location.take() {
            self.local.body.attach(inst, crate::metadata::MdKind::DBG, location);
        }
        while self.eat(b',') {
            let (kind, node) = self.attachment()?;
            self.local.body.attach(inst, kind, node);
        }
        Ok(is_terminator)
    }

    #[inline(always)]
    fn place_instruction(
        &mut self,
        block: Block,
        name: Option<Name<'a>>,
        data: Instruction,
        start: usize,
    ) -> Result<Inst> {
        match data.ty {
            Type::Void if name.is_none() => return Ok(self.local.body.push(block, data)),
            Type::Void | Type::Label => {
                let message = format!("this `{}` has no value to name", data.op.name());
                return Err(self.local_error(start, message));
            }
            _ => {}
        }
        let ty = data.ty.clone();
        let value = self.define_local(name, &ty, start, |body, used| {
            let Some(inst) = used.and_then(Value::as_inst) else {
                return body.push(block, data).into();
            };
            body[inst] = data;
            body.append(block, inst);
            inst.into()
        })?;
        Ok(value.as_inst().expect("an instruction was just made"))
    }

    /// The inside of `blockaddress(...)`.
    pub(super) fn block_address(&mut self, ty: &Type) -> Result<ConstKind> {
        let function = self.global_reference(ty)?;
        self.expect(b',')?;
        let start = self.pos;
        let block = if self.local.function.is_some_and(|it| it.global() == function) {
            Some(self.block_reference()?)
        } else if self.peek() != b'%' {
            None
        } else if self.is_defined(function) {
            let name = self.name()?;
            if let Name::Number(_) = name {
                let message = "a block needs a name to have its address taken after its function";
                return Err(self.error(start, message));
            }
            self.module[function].as_function().and_then(|it| it.body.value_named(name.text()))
        } else {
            let name = self.name()?;
            let Awaited { body, names, forward } = self.local.awaited.entry(function).or_default();
            names.get(&name).copied().or_else(|| {
                let block = body.create_block().into();
                names.insert(name, block);
                forward.push((block, start));
                Some(block)
            })
        };
        let block = block.and_then(Value::as_block);
        let block =
            block.ok_or_else(|| self.error(start, "this is not a block of that function"))?;
        Ok(ConstKind::BlockAddress { function, block })
    }
}
