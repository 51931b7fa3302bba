//! The inside of a function: its arguments, blocks and instructions.

mod append;
mod attached;
mod names;
mod order;
mod slots;
mod uses;

use std::ops::{Index, IndexMut};

use crate::entity::{Arena, expect_live};

use crate::{Arg, BadHandle, Block, Inst, Instruction, Type, Value, ValueKind};
use attached::Attached;
use names::Names;
use order::{Ends, Link, NONE};
pub use uses::Use;
use uses::UseLists;

/// The arguments, blocks and instructions of a function. A declaration has no blocks.
///
/// Blocks and instructions are created detached and then placed, in constant time. Nothing here
/// checks that the IR is valid. Indexing and the methods that change the order panic on a handle that
/// is stale or foreign; [`get`](Self::get) and [`check`](Self::check) report one instead.
///
/// ```
/// use wyvir_ir::instruction::Op;
/// use wyvir_ir::{Body, Instruction, Type};
///
/// let mut body = Body::new(&[Type::I32]);
/// let entry = body.add_block();
/// let x = body.arg(0).unwrap();
/// let ret = body.push(entry, Instruction::new(Op::Ret, Type::Void, &[x.into()]));
/// assert_eq!(body.terminator(entry), Some(ret));
/// assert_eq!(body.uses(x)[0].user, ret);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Body {
    params: Arena<Arg, Type>,
    insts: Arena<Inst, Instruction>,
    inst_links: Vec<Link>,
    blocks: Arena<Block, Ends>,
    block_links: Vec<Link>,
    block_order: Ends,
    names: Names,
    attached: Attached,
    uses: UseLists,
}

impl Body {
    /// A body with arguments of these types, and no blocks.
    pub fn new(params: &[Type]) -> Self {
        let mut body = Self::default();
        body.set_params(params);
        body
    }

    pub(crate) fn set_params(&mut self, params: &[Type]) {
        self.params = Arena::default();
        self.params.reserve(params.len());
        params.iter().for_each(|ty| _ = self.params.push(ty.clone()));
    }

    /// Makes room for this many more instructions.
    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
        self.inst_links.reserve_exact(insts);
    }

    /// Whether a local value is this function's and still exists. Other values always pass.
    #[inline]
    pub fn check(&self, value: impl Into<Value>) -> Result<(), BadHandle> {
        self.local_type(value.into()).unwrap_or(Ok(&Type::Void)).map(drop)
    }

    /// The type of a value, if it is an argument, a block or an instruction.
    #[inline(always)]
    pub(crate) fn local_type(&self, value: Value) -> Option<Result<&Type, BadHandle>> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(self.get(inst).map(|data| &data.ty)),
            ValueKind::Arg(arg) => Some(self.params.get(arg)),
            ValueKind::Block(block) => Some(self.blocks.check(block).map(|_| &Type::Label)),
            _ => None,
        }
    }

    /// The argument at this position.
    pub fn arg(&self, position: usize) -> Option<Arg> {
        self.params.handle_at(position.try_into().ok()?)
    }

    /// The arguments, in order.
    pub fn args(&self) -> impl DoubleEndedIterator<Item = Arg> + Clone {
        self.params.iter().map(|(arg, _)| arg)
    }

    /// One more than the highest [`Inst::index`].
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    /// One more than the highest [`Block::index`].
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// Whether there are no blocks, as in a declaration.
    pub fn is_empty(&self) -> bool {
        self.block_order.first == NONE
    }

    /// The first block.
    pub fn entry(&self) -> Option<Block> {
        self.blocks.handle_at(self.block_order.first)
    }

    /// The blocks, in order.
    #[inline]
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self.block_order.iter(&self.block_links).filter_map(|slot| self.blocks.handle_at(slot))
    }

    /// The block that follows this one.
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks.handle_at(self.block_links[self.blocks.check(block).ok()?].next)
    }

    /// Whether the block has a place in the function.
    #[inline]
    pub fn is_placed(&self, block: Block) -> bool {
        self.blocks.check(block).is_ok_and(|slot| self.block_links[slot].owner != NONE)
    }

    /// A new, empty block with no place yet.
    pub fn create_block(&mut self) -> Block {
        self.block_links.push(Link::DETACHED);
        self.blocks.push(Ends::default())
    }

    /// A new, empty block at the end.
    pub fn add_block(&mut self) -> Block {
        let block = self.create_block();
        self.place_block(block, None);
        block
    }

    /// Puts or moves `block` before another that has a place, or with `None` at the end.
    #[track_caller]
    pub fn place_block(&mut self, block: Block, before: Option<Block>) {
        assert!(before.is_none_or(|it| self.is_placed(it)), "that block is not in this function");
        if before != Some(block) {
            self.detach_block(block);
            let next = before.map_or(NONE, |it| it.0.index);
            self.block_order.insert(&mut self.block_links, 0, block.0.index, next);
        }
    }

    /// Takes a block out of the order. It keeps its instructions, and can be placed again.
    #[track_caller]
    pub fn detach_block(&mut self, block: Block) {
        if self.block_links[expect_live(self.blocks.check(block))].owner != NONE {
            self.block_order.remove(&mut self.block_links, block.0.index);
        }
    }

    /// Erases a block and its instructions. Operands that still name them become stale.
    pub fn erase_block(&mut self, block: Block) -> Result<(), BadHandle> {
        while let Some(inst) = self.insts.handle_at(self.blocks.get(block)?.last) {
            self.erase(inst)?;
        }
        self.detach_block(block);
        self.names.set(block.into(), b"");
        self.blocks.erase(block).map(drop)
    }

    /// The instruction behind a handle.
    #[inline]
    pub fn get(&self, inst: Inst) -> Result<&Instruction, BadHandle> {
        self.insts.get(inst)
    }

    /// The instruction behind a handle, to change it.
    #[inline]
    pub fn get_mut(&mut self, inst: Inst) -> Result<&mut Instruction, BadHandle> {
        let data = self.insts.get_mut(inst)?;
        self.uses.note_changed(inst);
        Ok(data)
    }

    /// The instructions of a block, in order.
    #[inline]
    #[track_caller]
    pub fn insts(&self, block: Block) -> impl DoubleEndedIterator<Item = Inst> + Clone {
        self.blocks[block].iter(&self.inst_links).filter_map(|slot| self.insts.handle_at(slot))
    }

    /// The instructions of every block, in order.
    #[inline]
    pub fn all_insts(&self) -> impl DoubleEndedIterator<Item = Inst> + Clone {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// The last instruction of a block, if it is a terminator.
    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        let last = self.insts.handle_at(self.blocks.get(block).ok()?.last)?;
        self[last].op.is_terminator().then_some(last)
    }

    /// The blocks that a block's terminator can go to, once for each edge.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self.terminator(block).into_iter().flat_map(|inst| self[inst].successors())
    }

    #[inline]
    fn link(&self, inst: Inst) -> Link {
        self.insts.check(inst).map_or(Link::DETACHED, |slot| self.inst_links[slot])
    }

    /// The block that an instruction is in.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Option<Block> {
        self.blocks.handle_at(self.link(inst).owner)
    }

    /// The instruction that follows this one in its block.
    #[inline]
    pub fn next(&self, inst: Inst) -> Option<Inst> {
        self.insts.handle_at(self.link(inst).next)
    }

    /// The instruction that precedes this one in its block.
    #[inline]
    pub fn prev(&self, inst: Inst) -> Option<Inst> {
        self.insts.handle_at(self.link(inst).prev)
    }

    /// A new instruction with no place yet.
    #[inline]
    pub fn create(&mut self, data: Instruction) -> Inst {
        self.inst_links.push(Link::DETACHED);
        let inst = self.insts.push(data);
        self.uses.note_changed(inst);
        inst
    }

    /// A new instruction at the end of a block.
    #[inline]
    #[track_caller]
    pub fn push(&mut self, block: Block, data: Instruction) -> Inst {
        let inst = self.create(data);
        self.blocks[block].insert(&mut self.inst_links, block.0.index, inst.0.index, NONE);
        inst
    }

    /// Puts or moves an instruction to the end of a block.
    #[track_caller]
    pub fn append(&mut self, block: Block, inst: Inst) {
        self.detach(inst);
        self.blocks[block].insert(&mut self.inst_links, block.0.index, inst.0.index, NONE);
    }

    /// Puts or moves an instruction before `next`, which must be in a block.
    #[track_caller]
    pub fn insert_before(&mut self, next: Inst, inst: Inst) {
        let block =
            self.block_of(next).expect("that instruction is not in a block of this function");
        if next != inst {
            self.detach(inst);
            let (owner, next) = (block.0.index, next.0.index);
            self.blocks[block].insert(&mut self.inst_links, owner, inst.0.index, next);
        }
    }

    /// Takes an instruction out of its block. It can be placed again.
    #[track_caller]
    pub fn detach(&mut self, inst: Inst) {
        expect_live(self.insts.check(inst));
        if let Some(block) = self.block_of(inst) {
            self.blocks[block].remove(&mut self.inst_links, inst.0.index);
        }
    }

    /// Erases an instruction and returns it. Operands that still name it become stale.
    pub fn erase(&mut self, inst: Inst) -> Result<Instruction, BadHandle> {
        self.insts.check(inst)?;
        self.detach(inst);
        self.names.set(inst.into(), b"");
        Ok(std::mem::replace(self.insts.erase(inst)?, Instruction::placeholder(Type::Void)))
    }
}

impl Index<Inst> for Body {
    type Output = Instruction;

    #[inline]
    #[track_caller]
    fn index(&self, inst: Inst) -> &Instruction {
        &self.insts[inst]
    }
}

impl IndexMut<Inst> for Body {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, inst: Inst) -> &mut Instruction {
        expect_live(self.get_mut(inst))
    }
}

/// The type of an argument.
impl Index<Arg> for Body {
    type Output = Type;

    #[track_caller]
    fn index(&self, arg: Arg) -> &Type {
        &self.params[arg]
    }
}
