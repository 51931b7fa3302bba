//! Stack slots, loads, stores, addresses and atomics.

use std::sync::LazyLock;

use wyvir_target::Triple;

use super::{Builder, Operand, OperandList, Position};
use crate::instruction::{
    Access, Alloca, CastOp, Flags, Op, Operands, Ordering, RmwOp, SyncScope, typing,
};
use crate::layout::{DataLayout, LayoutCache, TypeLayout};
use crate::{Align, Constant, Inst, Instruction, Md, Module, Type, Value, ValueKind};

/// For a module that does not say where it will run: no machine wants more alignment than this.
static STRICTEST: LazyLock<DataLayout> =
    LazyLock::new(|| "i64:64-i128:128-f80:128".parse().expect("it is well-formed"));

/// The alignment that every 32-bit and 64-bit machine gives to a value at least this large.
const PORTABLE_ALIGN: Align = Align::new(4).unwrap();

#[derive(Default)]
pub(super) struct Memory {
    /// The layout, and whether it is the machine's own rather than [`STRICTEST`].
    layout: Option<(LayoutCache, bool)>,
    /// The `alloca` that the next stack slot follows.
    last_slot: Option<Inst>,
}

impl Memory {
    pub fn forget_layout(&mut self) {
        self.layout = None;
    }

    pub fn forget_last_slot(&mut self) {
        self.last_slot = None;
    }

    #[inline]
    fn layout(&mut self, module: &Module) -> &mut (LayoutCache, bool) {
        self.layout.get_or_insert_with(|| {
            let known = module.known_layout();
            (LayoutCache::new(known.as_ref().unwrap_or(&STRICTEST)), known.is_some())
        })
    }
}

impl Module {
    /// The layout that the module states, or else that of its triple.
    pub fn known_layout(&self) -> Option<DataLayout> {
        match (self.layout.as_str(), self.triple.as_str()) {
            ("", "") => None,
            ("", triple) => DataLayout::for_triple(&Triple::new(triple)),
            _ => Some(self.layout.clone()),
        }
    }

    /// The integer type of sizes. With no known layout it is that of this process.
    pub fn size_type(&self) -> Type {
        self.known_layout().map_or(Type::Int(usize::BITS), |layout| layout.pointer_int(0))
    }

    /// C's `sizeof`, as a constant of [`size_type`](Self::size_type). With no known layout it is
    /// an expression that the machine's layout decides.
    pub fn size_of(&mut self, ty: impl Into<Type>) -> Value {
        let (ty, size_type) = (ty.into(), self.size_type());
        if let Some(Ok(size)) = self.known_layout().map(|it| it.alloc_size(&ty, &self.structs)) {
            return self.constants.int(size_type, size);
        }
        let operands = [self.constants.add(Constant::zero(Type::PTR)), self.constants.add(1i32)];
        let end = Constant::expr(Instruction::new(Op::Gep(ty), Type::PTR, &operands));
        let end = self.constants.add(end);
        let size = Instruction::new(Op::Cast(CastOp::PtrToInt), size_type, &[end]);
        self.constants.add(Constant::expr(size))
    }

    /// Operands for a `getelementptr` over `source`: the base, then the indices.
    pub(crate) fn gep_operands(
        &mut self,
        source: &Type,
        base: Value,
        indices: impl OperandList,
    ) -> Result<Operands, String> {
        let indices = indices.into_operands();
        let mut operands = Operands::with_capacity(1 + indices.size_hint().0);
        operands.push(base);
        for index in indices {
            let wanted = index.index_type().map(|own| {
                let outer =
                    typing::gep_target(&self.structs, &self.constants, source, &operands[1..]);
                let is_field =
                    operands.len() > 1 && outer.is_ok_and(|ty| self.structs.body(ty).is_some());
                if is_field { Type::I32 } else { own }
            });
            operands.push(index.resolve(&mut self.constants, wanted.as_ref())?);
        }
        Ok(operands)
    }
}

/// Memory.
///
/// Alignments come from the module's layout or triple unless [`align`](Self::align) gives one. With
/// neither, they suit any 32-bit or 64-bit machine: a stack slot gets the most that one could need,
/// and a load or store promises at most four bytes, which the optimiser raises where it can.
impl Builder<'_> {
    /// Stack memory for one `ty`, reserved at the start of the function so that a loop does not
    /// reserve it again and the optimiser can keep it in a register.
    #[track_caller]
    pub fn stack_slot(&mut self, ty: impl Into<Type>) -> Value {
        let resume = self.go_to_stack_slots();
        let slot = self.alloca(ty);
        (self.state.position, self.state.location) = resume;
        self.state.memory.last_slot = self.instruction(slot);
        slot
    }

    /// Moves to where the next stack slot goes, with no location, and returns what it replaced.
    pub(super) fn go_to_stack_slots(&mut self) -> (Position, Option<Md>) {
        let (body, position) = (self.body(), self.state.position);
        if let Some(entry) = body.entry() {
            let last = self.state.memory.last_slot.filter(|&it| body.block_of(it) == Some(entry));
            let next = last.map_or_else(|| body.insts(entry).next(), |last| body.next(last));
            self.state.position = next.map_or(Position::End(entry), Position::Before);
        }
        (position, self.state.location.take())
    }

    /// Stack memory for one `ty`, reserved each time this place is reached. See also
    /// [`stack_slot`](Self::stack_slot).
    #[track_caller]
    pub fn alloca(&mut self, ty: impl Into<Type>) -> Value {
        self.alloca_array(ty, 1)
    }

    /// Stack memory for `count` of `ty`.
    #[track_caller]
    pub fn alloca_array(&mut self, ty: impl Into<Type>, count: impl Into<Operand>) -> Value {
        let (ty, count) = (ty.into(), self.value(count));
        let Some(align) = self.default_align(&ty, |layout, _| layout.preferred_align()) else {
            return super::NOTHING.into();
        };
        let space = self.state.memory.layout(self.module).0.data_layout().alloca_address_space();
        let op = Op::Alloca(Box::new(Alloca { ty, align }));
        self.emit_op(op, Type::ptr_in(space), &[count]).into()
    }

    /// Reads a `ty` from memory.
    #[inline]
    #[track_caller]
    pub fn load(&mut self, ty: impl Into<Type>, address: impl Into<Operand>) -> Value {
        let (ty, address) = (ty.into(), self.value(address));
        let Some(access) = self.access(&ty, self.state.modifiers.is_atomic()) else {
            return super::NOTHING.into();
        };
        match self.quick_load(access, &ty, address) {
            Some(inst) => inst.into(),
            None => self.emit_op(Op::Load(access), ty, &[address]).into(),
        }
    }

    /// Writes a value to memory. A literal needs an address whose [`pointee`](Self::pointee) is known.
    #[inline]
    #[track_caller]
    pub fn store(&mut self, value: impl Into<Operand>, address: impl Into<Operand>) -> Inst {
        let address = self.value(address);
        let value = self.value_for(value.into(), address);
        let Some(access) = self.access_to(value, self.state.modifiers.is_atomic()) else {
            return super::NOTHING;
        };
        match self.quick_store(access, value, address) {
            Some(inst) => inst,
            None => self.emit_op(Op::Store(access), Type::Void, &[value, address]),
        }
    }

    /// The type that an address is known to hold: that of a stack slot, a global, the target of a
    /// `gep`, or a pointer made by [`Type::ptr_to`]. So `b.load(b.pointee(slot), slot)` reads a slot.
    #[track_caller]
    pub fn pointee(&self, address: impl Into<Value>) -> Type {
        self.known_pointee(address.into()).unwrap_or_else(|| {
            self.note_misuse("what this address holds is not known");
            Type::Void
        })
    }

    fn known_pointee(&self, address: Value) -> Option<Type> {
        if let Some(pointee) = self.ty(address).pointee() {
            return Some(pointee.clone());
        }
        let Module { structs, constants, globals, .. } = &*self.module;
        let inst = match address.kind() {
            ValueKind::Global(global) => return Some(globals.get(global).ok()?.value_type()),
            ValueKind::Inst(inst) => self.body().get(inst).ok()?,
            _ => return None,
        };
        match &inst.op {
            Op::Alloca(alloca) => Some(alloca.ty.clone()),
            Op::Gep(source) => {
                typing::gep_target(structs, constants, source, inst.operands.get(1..)?)
                    .ok()
                    .cloned()
            }
            _ => None,
        }
    }

    /// An operand that is to be written to `address`. Guessing a literal's width would write the
    /// wrong number of bytes without a word.
    #[inline]
    #[track_caller]
    fn value_for(&mut self, operand: Operand, address: Value) -> Value {
        if !operand.is_literal() {
            return self.value(operand);
        }
        match self.known_pointee(address) {
            Some(ty) => self.value_as(operand, |_| Some(ty)),
            None => {
                let hint = "give the number a type, as in `Constant::int(Type::I64, 0)`";
                self.misuse(format!("what this address holds is not known: {hint}")).into()
            }
        }
    }

    /// `getelementptr`: the address that `indices` lead to, where the first steps over whole values
    /// of type `source` and each later one goes into an array or a struct.
    #[inline]
    #[track_caller]
    pub fn gep(
        &mut self,
        source: impl Into<Type>,
        base: impl Into<Operand>,
        indices: impl OperandList,
    ) -> Value {
        let (source, base) = (source.into(), self.value(base));
        match self.module.gep_operands(&source, base, indices) {
            Ok(operands) => self.emit_gep(source, operands),
            Err(problem) => self.misuse(problem).into(),
        }
    }

    #[track_caller]
    fn emit_gep(&mut self, source: Type, operands: Operands) -> Value {
        if let Some(inst) = self.quick_gep(&source, &operands) {
            return inst.into();
        }
        let ty = typing::gep(self.ty(operands[0]), operands[1..].iter().map(|&it| self.ty(it)));
        self.emit(Instruction { op: Op::Gep(source), ty, operands, flags: Flags::empty() }).into()
    }

    /// The address of a field of the struct at `base`.
    #[track_caller]
    pub fn struct_gep(
        &mut self,
        ty: impl Into<Type>,
        base: impl Into<Operand>,
        field: u32,
    ) -> Value {
        self.flags(Flags::INBOUNDS | Flags::NUW).gep(ty, base, [0, field])
    }

    /// `atomicrmw`: changes memory in one indivisible step, and gives what it held before.
    #[track_caller]
    pub fn atomic_rmw(
        &mut self,
        op: RmwOp,
        address: impl Into<Operand>,
        value: impl Into<Operand>,
        ordering: Ordering,
    ) -> Value {
        let address = self.value(address);
        let value = self.value_for(value.into(), address);
        let Some(access) = self.access_to(value, true) else { return super::NOTHING.into() };
        let op = Op::AtomicRmw(op, Access { ordering, ..access });
        self.emit_op(op, self.ty(value).clone(), &[address, value]).into()
    }

    /// Writes `new` if memory holds `expected`, in one indivisible step. It gives a struct of what
    /// memory held and whether it was written.
    #[track_caller]
    pub fn cmpxchg(
        &mut self,
        address: impl Into<Operand>,
        expected: impl Into<Operand>,
        new: impl Into<Operand>,
        success: Ordering,
        failure: Ordering,
    ) -> Value {
        let (address, mut expected, new) = (self.value(address), expected.into(), new.into());
        if new.is_literal() {
            expected = self.value_for(expected, address).into();
        }
        let [expected, new] = self.pair(expected, new);
        let Some(access) = self.access_to(new, true) else { return super::NOTHING.into() };
        let op = Op::CmpXchg { access: Access { ordering: success, ..access }, failure };
        self.emit_op(op, typing::cmpxchg(self.ty(new)), &[address, expected, new]).into()
    }

    /// Keeps memory accesses from moving across this place.
    #[track_caller]
    pub fn fence(&mut self, ordering: Ordering) -> Inst {
        self.emit_op(Op::Fence(ordering, SyncScope::SYSTEM), Type::Void, &[])
    }

    /// The next variadic argument, of type `ty`, from the `va_list` at this address.
    #[track_caller]
    pub fn va_arg(&mut self, list: impl Into<Operand>, ty: impl Into<Type>) -> Value {
        let list = self.value(list);
        self.emit_op(Op::VaArg, ty.into(), &[list]).into()
    }

    #[inline]
    #[track_caller]
    fn access_to(&mut self, value: Value, atomic: bool) -> Option<Access> {
        match self.ty(value).clone() {
            // The instruction's check has the better message.
            Type::Void => Some(Access::plain(Align::ONE)),
            ty => self.access(&ty, atomic),
        }
    }

    #[track_caller]
    fn access(&mut self, ty: &Type, atomic: bool) -> Option<Access> {
        let align = self.default_align(ty, |layout, is_known| {
            // An atomic access that is not aligned to its size becomes a call that takes a lock.
            let size = if atomic { layout.store_size().and_then(Align::new) } else { None };
            size.unwrap_or(layout.abi_align().min(if is_known {
                Align::MAX
            } else {
                PORTABLE_ALIGN
            }))
        });
        align.map(Access::plain)
    }

    /// The alignment that the modifiers give, or else that `choose` does. It is `None` after a misuse.
    #[inline]
    #[track_caller]
    fn default_align(
        &mut self,
        ty: &Type,
        choose: impl FnOnce(TypeLayout, bool) -> Align,
    ) -> Option<Align> {
        if let Some(align) = self.state.modifiers.align() {
            return Some(align);
        }
        let (layouts, is_known) = self.state.memory.layout(self.module);
        match layouts.measure(ty, &self.module.structs) {
            Ok(layout) => Some(choose(layout, *is_known)),
            Err(problem) => {
                self.misuse(format!("memory cannot hold this: {problem}"));
                None
            }
        }
    }
}
