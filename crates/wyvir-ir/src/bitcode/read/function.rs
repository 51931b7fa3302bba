//! Function blocks: the order of instructions, their debug info, names and attachments.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::error::{ReadError, Result, fail};
use super::words::{Words, check_name, entry};
use super::{Loader, each_record};
use crate::bitcode::bitstream::{Reader, Run};
use crate::bitcode::codes::{block, function as code, small};
use crate::instruction::{DebugKind, Flags, Op, Operands};
use crate::limits::MAX_ENTITIES;
use crate::metadata::{Field, MdKind, Node, NodeKind};
use crate::{Block, Body, Func, Inst, Instruction, Md, Type, Value};

/// The function that is being read.
#[derive(Default)]
pub(super) struct Scope {
    /// Whether there is one at all.
    is_open: bool,
    /// Its body, which is out of the module for the time being.
    pub body: Body,
    pub blocks: Vec<Block>,
    /// How many of the blocks have their terminator.
    finished_blocks: usize,
    /// Its instructions so far, without the debug records.
    insts: Vec<Inst>,
    /// Stand-ins for the values that have been used but not yet defined.
    forward: FxHashMap<u64, Inst>,
    last_location: Option<Md>,
    /// The hashes of its names. As long as no two are equal, no names are.
    name_hashes: FxHashSet<u64>,
}

/// Whether a record of a function's block is an instruction or a debug record.
fn is_instruction(code: u32) -> bool {
    !matches!(
        code,
        code::BLOCK_COUNT
            | code::LOCATION
            | code::SAME_LOCATION
            | code::BUNDLE
            | code::BLOCK_ADDRESS_USERS
    )
}

impl Loader<'_> {
    pub(super) fn read_function<'s>(
        &mut self,
        stream: &mut Reader<'s>,
        run: &mut Run<'s>,
    ) -> Result {
        let Some(func) = self.globals.bodies.pop_front() else { fail!("a body has no function") };
        let (outer_values, outer_metadata) = (self.values.len(), self.metadata.len());
        self.swap_body(func);
        self.local.is_open = true;
        self.values.extend(self.local.body.args().map(|arg| Some(arg.into())));
        let bits = stream.remaining_bits();
        loop {
            let inner = stream.next_run(run)?;
            // The instructions come in one run. Room for exactly them spares much copying and memory.
            if self.local.insts.is_empty() {
                let count = run.records().filter(|record| is_instruction(record.0)).count();
                let body = &mut self.local.body;
                body.reserve(count.saturating_sub(body.inst_capacity()));
            }
            for (code, operands, offset) in run.records() {
                let result = match code {
                    code::BLOCK_COUNT => self.create_blocks(func, Words(operands), bits),
                    _ => self.function_record(code, &mut Words(operands)),
                };
                result.map_err(|error| error.at(offset))?;
            }
            match inner {
                Some(block::CONSTANTS) => {
                    // A block address finds the function's blocks in the module.
                    self.swap_body(func);
                    self.read_constants(stream)?;
                    self.swap_body(func);
                }
                Some(block::METADATA) => self.read_metadata(stream)?,
                Some(block::NAMES) => self.read_names(stream)?,
                Some(block::ATTACHMENTS) => self.read_attachments(func, stream)?,
                Some(_) => stream.skip_block()?,
                None => break,
            }
        }
        self.swap_body(func);
        let (local, name) = (&mut self.local, self.module.globals[func].name());
        if local.blocks.is_empty() || local.finished_blocks < local.blocks.len() {
            fail!("`@{name}` ends before its last block does");
        } else if !local.forward.is_empty() {
            fail!("`@{name}` uses a value that it never defines");
        } else if self.calls.has_bundles() {
            fail!("`@{name}` has an operand bundle with no call");
        }
        local.blocks.clear();
        local.insts.clear();
        // Clearing a table takes as long as it is large, so one huge function must not leave it so.
        local.name_hashes.shrink_to(0);
        local.name_hashes.clear();
        (local.is_open, local.finished_blocks, local.last_location) = (false, 0, None);
        self.values.truncate(outer_values);
        self.metadata.truncate(outer_metadata);
        Ok(())
    }

    fn swap_body(&mut self, func: Func) {
        std::mem::swap(&mut self.module[func].body, &mut self.local.body);
    }

    fn create_blocks(&mut self, func: Func, mut words: Words<'_>, function_bits: u64) -> Result {
        let count = words.word()?;
        // Each block takes a record, whose id alone has three bits if it is abbreviated.
        if !self.local.blocks.is_empty() || count > (function_bits / 3).min(MAX_ENTITIES as u64) {
            fail!("the function cannot have {count} blocks");
        }
        let mut awaited = self.constants.awaited_blocks.remove(&func).unwrap_or_default();
        let Scope { body, blocks, .. } = &mut self.local;
        blocks.extend((0..count).map(|position| {
            let block = awaited.remove(&position).unwrap_or_else(|| body.create_block());
            body.place_block(block, None);
            block
        }));
        awaited.keys().min().map_or(Ok(()), |&position| Err(ReadError::unknown("block", position)))
    }

    #[inline]
    fn function_record(&mut self, code: u32, words: &mut Words<'_>) -> Result {
        match code {
            code::LOCATION => {
                self.local.last_location = self.location(words)?;
                self.locate_last()
            }
            code::SAME_LOCATION => self.locate_last(),
            code::BUNDLE => self.bundle(words),
            code::BLOCK_ADDRESS_USERS => Ok(()),
            code::FIRST_DEBUG_RECORD.. => self.debug_record(code, words),
            _ => {
                let data = self.instruction(code, words)?;
                words.finish()?;
                self.append(data)
            }
        }
    }

    #[inline]
    fn append(&mut self, data: Instruction) -> Result {
        let local = &mut self.local;
        let Some(&block) = local.blocks.get(local.finished_blocks) else {
            fail!("an instruction is in no block");
        };
        local.finished_blocks += usize::from(data.op.is_terminator());
        let has_value = !data.ty.is_void();
        let is_awaited = has_value && !local.forward.is_empty();
        let inst = match is_awaited.then(|| local.forward.remove(&(self.values.len() as u64))) {
            Some(Some(inst)) if local.body[inst].ty != data.ty => {
                fail!("a value is used with another type than it has")
            }
            Some(Some(inst)) => {
                local.body[inst] = data;
                local.body.append(block, inst);
                inst
            }
            _ => local.body.push(block, data),
        };
        local.insts.push(inst);
        if has_value {
            self.values.push(Some(inst.into()));
        }
        Ok(())
    }

    /// The value that has this number, if it is defined.
    #[inline]
    pub(super) fn defined_value(&self, id: u64) -> Option<Value> {
        *self.values.get(usize::try_from(id).ok()?)?
    }

    /// The value that has this number. If it is yet to be defined, it will have the type `ty`.
    #[inline]
    pub(super) fn value_of_type(&mut self, id: u64, ty: &Type) -> Result<Value> {
        self.defined_value(id).map_or_else(|| self.forward_value(id, ty.clone()), Ok)
    }

    pub(super) fn forward_value(&mut self, id: u64, ty: Type) -> Result<Value> {
        if !self.local.is_open {
            return Err(ReadError::unknown("value", id));
        }
        let Scope { body, forward, .. } = &mut self.local;
        Ok((*forward.entry(id).or_insert_with(|| body.create(Instruction::placeholder(ty)))).into())
    }

    fn last_instruction(&self) -> Result<Inst> {
        let Some(&last) = self.local.insts.last() else { fail!("debug info has no instruction") };
        Ok(last)
    }

    fn location(&mut self, words: &mut Words<'_>) -> Result<Option<Md>> {
        let (line, column) = (words.word()?, words.word()?);
        let [scope, inlined_at] = [words.word()?, words.word()?]
            .map(|word| word.checked_sub(1).map(|id| self.metadata.get(id)).transpose());
        let Some(scope) = scope? else { return Ok(None) };
        let node = Node::new(NodeKind::Location)
            .with(Field::Line, line)
            .with(Field::Column, column)
            .with_md(Field::Scope, scope)
            .with_md(Field::InlinedAt, inlined_at?)
            .with(Field::IsImplicitCode, (words.or_zero() != 0).into())
            .with(Field::AtomGroup, words.or_zero())
            .with(Field::AtomRank, words.or_zero());
        words.finish()?;
        Ok(Some(self.module.metadata.add(node)))
    }

    fn locate_last(&mut self) -> Result {
        let last = self.last_instruction()?;
        self.local.body.attach(last, MdKind::DBG, self.local.last_location);
        Ok(())
    }

    /// A debug record follows the instruction that it stands before.
    fn debug_record(&mut self, code: u32, words: &mut Words<'_>) -> Result {
        let is_simple = code == code::SIMPLE_DEBUG_VALUE;
        let kind =
            if is_simple { Some(DebugKind::Value) } else { DebugKind::from_code(code.into()) };
        let kind = kind.ok_or_else(|| ReadError::unknown("instruction", code))?;
        let next = self.last_instruction()?;
        let location = self.metadata.get(words.word()?)?;
        let (mut operands, mut list) = (Operands::new(), false);
        operands.reserve_exact(kind.fixed_operands() + usize::from(kind != DebugKind::Label));
        for _ in 0..kind.fixed_operands().min(2) {
            operands.push(self.metadata.get(words.word()?)?.into());
        }
        if is_simple {
            operands.push(self.typed_value(words)?);
        } else if kind != DebugKind::Label {
            let described = words.word()?;
            if kind == DebugKind::Assign {
                let [id, expression] =
                    [words.word()?, words.word()?].map(|it| self.metadata.get(it));
                let address = self.metadata_operand(words.word()?)?;
                operands.extend([id?.into(), address, expression?.into()]);
            }
            match self.metadata.list(described) {
                Some(values) => {
                    operands.extend_from_slice(values);
                    list = true;
                    self.spend::<Value>(operands.len())?;
                }
                None => operands.push(self.metadata_operand(described)?),
            }
        }
        let (op, body) = (Op::Debug { kind, list }, &mut self.local.body);
        let record =
            body.create(Instruction { op, ty: Type::Void, operands, flags: Flags::empty() });
        body.insert_before(next, record);
        body.attach(record, MdKind::DBG, location);
        words.finish()
    }

    fn read_names(&mut self, stream: &mut Reader<'_>) -> Result {
        let (mut name, mut may_clash) = (Vec::new(), false);
        each_record(stream, |code, mut words| {
            let value = match (code, words.word()?) {
                (small::BLOCK_NAME, id) => Value::from(*entry(&self.local.blocks, id, "block")?),
                (small::VALUE_NAME, id) => (self.defined_value(id).filter(|it| it.is_local()))
                    .ok_or_else(|| ReadError::unknown("local value", id))?,
                _ => return Err(ReadError::unknown("kind of name", code)),
            };
            name.clear();
            name.extend(words.0.iter().map(|&word| word as u8));
            check_name(&name)?;
            may_clash |= !self.local.name_hashes.insert(FxBuildHasher.hash_one(&name));
            match may_clash {
                true => self.local.body.set_name(value, &name),
                false => self.local.body.set_free_name(value, &name),
            }
            Ok(())
        })
    }

    fn read_attachments(&mut self, func: Func, stream: &mut Reader<'_>) -> Result {
        each_record(stream, |code, mut words| {
            if code != small::ATTACHMENT {
                return Err(ReadError::unknown("record of attachments", code));
            }
            // An odd word in front is the position of an instruction.
            if words.0.len() % 2 == 1 {
                let inst = *entry(&self.local.insts, words.word()?, "instruction")?;
                self.attachments(words)?.for_each(|it| self.local.body.attach(inst, it.0, it.1));
            } else {
                let attachments = self.attachments(words)?;
                attachments.for_each(|it| self.module.globals[func].metadata.push(it.0, it.1));
            }
            Ok(())
        })
    }
}
