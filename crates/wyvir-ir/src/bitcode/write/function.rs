//! Function blocks: the order of instructions, their debug info, names and attachments.

use super::Emitter;
use super::error::{Result, WriteError};
use super::part::Symbol;
use crate::bitcode::bitstream::Encoding::{Array, Fixed, Vbr};
use crate::bitcode::bitstream::{Abbreviation, Encoding, Writer};
use crate::bitcode::codes::{block, function as code, metadata, small};
use crate::instruction::{DebugKind, Op};
use crate::metadata::{Field, Node, NodeKind};
use crate::{Body, Inst, Md, Value, ValueKind};

const ID_WIDTH: u32 = 4;

/// In a table of numbers, what has no place in the function or has no value.
const UNNUMBERED: u32 = u32::MAX;

macro_rules! abbreviations {
    ($($index:literal $code:ident $len:literal [$($width:literal)*])*) => {
        /// The shapes of the commonest records. Any number fits each of their operands.
        pub(super) const ABBREVIATIONS: &[Abbreviation] = &[$(
            Abbreviation { index: $index, code: code::$code, operands: &[$(Vbr($width)),*] }
        ),*];

        #[inline]
        fn write_record(out: &mut Writer, code: u32, record: &[u64]) {
            match (code, record.len()) {
                $((code::$code, $len) => out.abbreviated(&ABBREVIATIONS[$index], record),)*
                _ => out.record(code, record),
            }
        }
    };
}

abbreviations! {
    0 LOAD 4 [8 6 4 2]
    1 STORE 4 [8 8 4 2]
    2 GEP 4 [4 6 6 8]
    3 GEP 5 [4 6 6 8 8]
    4 CAST 3 [6 6 4]
    5 BINARY 4 [6 8 5 3]
    6 COMPARE 3 [6 8 7]
    7 BR 1 [8]
    8 BR 3 [8 8 3]
    9 LOCATION 7 [8 7 8 6 2 2 2]
    10 SAME_LOCATION 0 []
    11 SIMPLE_DEBUG_VALUE 4 [10 10 10 8]
}

const NAME: &[Encoding] = &[Vbr(8), Array, Fixed(8)];
const VALUE_NAME: Abbreviation = Abbreviation { index: 0, code: small::VALUE_NAME, operands: NAME };
const BLOCK_NAME: Abbreviation = Abbreviation { index: 1, code: small::BLOCK_NAME, operands: NAME };
pub(super) const NAME_ABBREVIATIONS: &[Abbreviation] = &[VALUE_NAME, BLOCK_NAME];

/// Fills `numbers` with the position of each block, by index, and returns how many there are.
pub(super) fn number_blocks(body: &Body, numbers: &mut Vec<u32>) -> u32 {
    numbers.clear();
    numbers.resize(body.block_capacity(), UNNUMBERED);
    body.blocks().fold(0, |count, block| {
        numbers[block.index()] = count;
        count + 1
    })
}

/// The buffers that one function after another is written with.
pub(super) struct Scratch {
    inst_ids: Vec<u32>,
    block_ids: Vec<u32>,
    /// The instructions, which follow the function's metadata but are what brings it about.
    code: Writer,
    /// The records of the function's metadata: local values, and lists of them.
    metadata: Writer,
    /// The instructions that have attachments, each with its position.
    attached: Vec<(u64, Inst)>,
}

/// Writes the block of one function.
pub(super) struct FunctionEmitter<'e, 'a> {
    pub emitter: &'e mut Emitter<'a>,
    pub body: &'a Body,
    scratch: &'e mut Scratch,
    /// The number that the next value gets, from which operands count back.
    pub next_value: u32,
    next_metadata: u32,
    last_location: Option<Md>,
}

impl Emitter<'_> {
    pub(super) fn write_functions(&mut self, local_names: bool) -> Result {
        let mut scratch = Scratch {
            inst_ids: Vec::new(),
            block_ids: Vec::new(),
            code: Writer::inside(ID_WIDTH),
            metadata: Writer::inside(2),
            attached: Vec::new(),
        };
        for symbol in self.ids.symbols.iter().filter(|symbol| symbol.has_body()) {
            let Some(function) = symbol.data.as_function() else { continue };
            let emitter = FunctionEmitter {
                next_value: self.ids.value_count() + function.signature().params.len() as u32,
                next_metadata: self.ids.metadata_count(),
                emitter: self,
                body: &function.body,
                scratch: &mut scratch,
                last_location: None,
            };
            emitter.write(symbol, local_names).map_err(|it| it.within(symbol.data.name()))?;
        }
        Ok(())
    }
}

impl<'a> FunctionEmitter<'_, 'a> {
    fn write(mut self, symbol: &Symbol<'_>, local_names: bool) -> Result {
        let (body, ids) = (self.body, self.emitter.ids);
        let block_count = number_blocks(body, &mut self.scratch.block_ids);
        self.scratch.inst_ids.clear();
        self.scratch.inst_ids.resize(body.inst_capacity(), UNNUMBERED);
        let values = body.all_insts().filter(|&inst| !body[inst].ty.is_void());
        (self.next_value..).zip(values).for_each(|it| self.scratch.inst_ids[it.1.index()] = it.0);

        self.scratch.code.record(code::BLOCK_COUNT, &[block_count.into()]);
        self.write_instructions()?;
        if let Some(users) = ids.block_address_users.get(&symbol.global) {
            let users = users.iter().map(|&user| ids.value_id(user.into()));
            self.scratch.code.record_from(code::BLOCK_ADDRESS_USERS, users);
        }

        let out = &mut self.emitter.out;
        out.enter(block::FUNCTION, ID_WIDTH);
        if self.next_metadata > ids.metadata_count() {
            out.enter(block::METADATA, 2);
            out.append(&mut self.scratch.metadata);
            out.exit();
        }
        out.append(&mut self.scratch.code);
        if local_names {
            self.write_names();
        }
        self.write_attachments(symbol)?;
        self.emitter.out.exit();
        Ok(())
    }

    fn write_instructions(&mut self) -> Result {
        let body = self.body;
        let mut position = 0;
        // Debug records are written after the instruction that they stand before.
        let mut records = Vec::new();
        for block in body.blocks() {
            let mut ended = false;
            for inst in body.insts(block) {
                let data = &body[inst];
                if ended {
                    return Err(WriteError::new("a block goes on after its terminator"));
                } else if data.op.is_debug() {
                    records.push(inst);
                    continue;
                }
                ended = data.op.is_terminator();
                let code = self.instruction(data)?;
                self.emit(code);
                self.next_value += u32::from(!data.ty.is_void());
                if let Some(location) = body.location(inst) {
                    self.write_location(location);
                }
                if !body.attachments(inst).is_empty() {
                    self.scratch.attached.push((position, inst));
                }
                position += 1;
                if !records.is_empty() {
                    records.drain(..).try_for_each(|record| self.write_debug_record(record))?;
                }
            }
            if !ended {
                return Err(WriteError::new("a block has no terminator"));
            }
        }
        Ok(())
    }

    /// Writes the record that has been put together, among the instructions.
    #[inline]
    pub fn emit(&mut self, code: u32) {
        write_record(&mut self.scratch.code, code, &self.emitter.record);
        self.emitter.record.clear();
    }

    /// The number of a value that is neither a block nor metadata.
    #[inline]
    pub fn id(&self, value: Value) -> Result<u32> {
        let ids = self.emitter.ids;
        let id = match value.kind() {
            ValueKind::Inst(inst) => self.scratch.inst_ids[inst.index()],
            ValueKind::Arg(arg) => ids.value_count() + arg.index() as u32,
            ValueKind::Const(_) | ValueKind::Global(_) => ids.value_id(value) as u32,
            ValueKind::Block(_) | ValueKind::Metadata(_) => UNNUMBERED,
        };
        if id == UNNUMBERED {
            return Err(WriteError::new("an operand is not a value with a place in the function"));
        }
        Ok(id)
    }

    /// The position of a block.
    #[inline]
    pub fn block(&self, value: Value) -> Result<u64> {
        match value.as_block().map_or(UNNUMBERED, |block| self.scratch.block_ids[block.index()]) {
            UNNUMBERED => Err(WriteError::new("a label is not a block of the function")),
            id => Ok(id.into()),
        }
    }

    /// The number of metadata, or of a plain value once it is wrapped as such.
    pub fn metadata(&mut self, value: Value) -> Result<u64> {
        if let Some(md) = value.as_metadata() {
            return self.emitter.ids.metadata_id(md);
        }
        let ty = self.emitter.tables.ty(self.emitter.module.type_of(self.body, value)?)?;
        Ok(self.local_metadata(metadata::VALUE, &[ty, self.id(value)?.into()]))
    }

    fn local_metadata(&mut self, code: u32, record: &[u64]) -> u64 {
        self.scratch.metadata.record(code, record);
        self.next_metadata += 1;
        u64::from(self.next_metadata) - 1
    }

    /// The node that `md` is, if it is of this kind. Like LLVM, the verifier lets broken debug info
    /// pass, but LLVM's reader trusts the kinds of some nodes, so what has them wrong is dropped.
    fn node_of_kind(&self, md: impl Into<Option<Md>>, kind: NodeKind) -> Option<&'a Node> {
        self.emitter.module.metadata.node(md).filter(|node| node.kind() == kind)
    }

    fn write_location(&mut self, location: Md) {
        if self.last_location == Some(location) {
            return self.emit(code::SAME_LOCATION);
        }
        let Some(node) = self.node_of_kind(location, NodeKind::Location) else { return };
        self.last_location = Some(location);
        let (int, md) = (|it| node.int(it), |it| self.emitter.ids.nullable_id(node.md(it)));
        let record = [
            int(Field::Line),
            int(Field::Column),
            md(Field::Scope),
            md(Field::InlinedAt),
            int(Field::IsImplicitCode),
            int(Field::AtomGroup),
            int(Field::AtomRank),
        ];
        write_record(&mut self.scratch.code, code::LOCATION, &record);
    }

    fn write_debug_record(&mut self, inst: Inst) -> Result {
        let (data, ids) = (&self.body[inst], self.emitter.ids);
        let malformed = || WriteError::new(format_args!("a `{}` is malformed", data.op.name()));
        let Op::Debug { kind, list } = data.op else { return Err(malformed()) };
        let (fixed, values) =
            data.operands.split_at_checked(kind.fixed_operands()).ok_or_else(malformed)?;
        let location = self.body.location(inst);
        let is = |operand: Value, kind| self.node_of_kind(operand.as_metadata(), kind).is_some();
        let is_sound = match *fixed {
            [label] => is(label, NodeKind::Label),
            [_, _, id, _, at] if !is(id, NodeKind::AssignId) || !is(at, NodeKind::Expression) => {
                false
            }
            _ => is(fixed[0], NodeKind::LocalVariable) && is(fixed[1], NodeKind::Expression),
        };
        if !is_sound || self.node_of_kind(location, NodeKind::Location).is_none() {
            return Ok(());
        }
        self.emitter.record.push(ids.metadata_id(location)?);
        for operand in fixed.iter().take(2) {
            self.emitter.record.push(ids.metadata_id(operand.as_metadata())?);
        }
        let value = match *values {
            _ if kind == DebugKind::Label => None,
            _ if list => {
                let values = values.iter().map(|&value| self.metadata(value));
                let values = values.collect::<Result<Vec<_>>>()?;
                Some(self.local_metadata(metadata::ARG_LIST, &values))
            }
            [value]
                if kind == DebugKind::Value
                    && value.as_metadata().is_none()
                    && self.id(value)? < self.next_value =>
            {
                self.emitter.record.push((self.next_value - self.id(value)?).into());
                self.emit(code::SIMPLE_DEBUG_VALUE);
                return Ok(());
            }
            [value] => Some(self.metadata(value)?),
            _ => return Err(malformed()),
        };
        self.emitter.record.extend(value);
        if let [_, _, id, address, address_expression] = *fixed {
            for operand in [id, address_expression, address] {
                let id = self.metadata(operand)?;
                self.emitter.record.push(id);
            }
        }
        self.emit(kind.code() as u32);
        Ok(())
    }

    fn write_names(&mut self) {
        let (body, first_arg) = (self.body, self.emitter.ids.value_count());
        let out = &mut self.emitter.out;
        let mut entered = false;
        let mut name = |abbreviation: &Abbreviation, id: u32, value: Value| {
            let name = body.name(value);
            if id != UNNUMBERED && !name.is_empty() {
                if !std::mem::replace(&mut entered, true) {
                    out.enter(block::NAMES, 3);
                }
                out.with_bytes(abbreviation, &[id.into()], name);
            }
        };
        (first_arg..).zip(body.args()).for_each(|(id, arg)| name(&VALUE_NAME, id, arg.into()));
        for (id, block) in (0..).zip(body.blocks()) {
            name(&BLOCK_NAME, id, block.into());
            for inst in body.insts(block) {
                name(&VALUE_NAME, self.scratch.inst_ids[inst.index()], inst.into());
            }
        }
        if entered {
            out.exit();
        }
    }

    fn write_attachments(&mut self, symbol: &Symbol<'_>) -> Result {
        let (emitter, own) = (&mut *self.emitter, &symbol.data.metadata);
        if own.is_empty() && self.scratch.attached.is_empty() {
            return Ok(());
        }
        emitter.out.enter(block::ATTACHMENTS, 2);
        if !own.is_empty() {
            emitter.push_attachments(own)?;
            emitter.emit(small::ATTACHMENT);
        }
        for (position, inst) in self.scratch.attached.drain(..) {
            emitter.record.push(position);
            emitter.push_attachments(self.body.attachments(inst))?;
            emitter.emit(small::ATTACHMENT);
        }
        emitter.out.exit();
        Ok(())
    }
}
