"""The builder."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from wyvir import ir
from wyvir.target import DataLayout

from .._view import LLVMException, Object, expect, keyword
from ._constants import Constant, lane_integers
from ._enums import _INT_PREDICATES, _REAL_PREDICATES
from ._globals import Function
from ._locals import (
    BasicBlock,
    CallOrInvokeInstruction,
    Instruction,
    PHINode,
    SwitchInstruction,
    wrap_instruction,
)
from ._types import PointerType, Type, declare, ir_type, is_real
from ._values import Value, operand

__all__ = ["Builder"]

_BYTES = Type.pointer(Type.int(8))


def _binary(opcode: str, real: str = "") -> Callable[..., Instruction]:
    def method(self: Builder, lhs: Value, rhs: Value, name: str = "") -> Instruction:
        chosen = real if real and is_real(expect(lhs, Value).as_ir().type) else opcode
        return self._build(chosen, lhs, rhs, name=name)

    method.__doc__ = f"Compute `{opcode.rstrip('_')}`{f', or `{real}` of floats' if real else ''}."
    return method


def _cast(opcode: str) -> Callable[..., Value]:
    def method(self: Builder, value: Value, dest_ty: Type, name: str = "") -> Value:
        source, ty = self._unwrap(expect(value, Value)), self._unwrap(expect(dest_ty, Type))
        if str(source.type) == str(ty):
            return value
        made = getattr(self._builder, opcode)(source, ty, name)
        if made is source:
            # `ptr` equals every pointer, but only the cast says what this one points to.
            made = self._builder._add(ir.CastInstr, opcode, source, ty, name)
        return expect(wrap_instruction(made), Value)

    method.__doc__ = f"Convert a value with `{opcode}`, unless it has the type already."
    return method


class Builder(Object):
    """Adds instructions at a position."""

    _builder: ir.IRBuilder

    @staticmethod
    def new(block: BasicBlock | None = None) -> Builder:
        """Return a builder at the end of a block."""
        start = None if block is None else expect(block, BasicBlock).as_ir()
        return Builder._make(_builder=ir.IRBuilder(start))

    @property
    def block(self) -> BasicBlock:
        """The block that instructions go into."""
        if self._builder.block is None:
            raise LLVMException("the builder has no position: call position_at_end")
        return BasicBlock._make(_target=self._builder.block)

    basic_block = block

    def position_at_beginning(self, bblk: BasicBlock) -> None:
        """Add instructions before those of a block."""
        self._builder.position_at_start(expect(bblk, BasicBlock).as_ir())

    def position_at_end(self, bblk: BasicBlock) -> None:
        """Add instructions after those of a block."""
        self._builder.position_at_end(expect(bblk, BasicBlock).as_ir())

    def position_before(self, instr: Instruction) -> None:
        """Add instructions before another."""
        self._builder.position_before(expect(instr, Instruction).as_ir())

    def _unwrap(self, argument: Any) -> Any:
        module = self.block.as_ir().module
        if isinstance(argument, list):
            return [operand(item, module) for item in argument]
        if isinstance(argument, Type):
            declare(module, ir_type(argument))
            return ir_type(argument)
        return operand(argument, module)

    def _build(self, method: str, *arguments: Any, **options: Any) -> Instruction:
        self.block.as_ir()  # Raises if the builder has no position, or a stale one.
        made = getattr(self._builder, method)(*map(self._unwrap, arguments), **options)
        return expect(wrap_instruction(made), Instruction)

    def _runtime(
        self, name: str, result: Type, params: list[Type], vararg: bool = False
    ) -> Function:
        module = self.block.function.module
        return module.get_or_insert_function(Type.function(result, params, vararg), name)

    def ret_void(self) -> Instruction:
        """Return nothing."""
        return self._build("ret_void")

    def ret(self, value: Value) -> Instruction:
        """Return a value."""
        return self._build("ret", value)

    def ret_many(self, values: Iterable[Value]) -> Instruction:
        """Return a struct of several values."""
        members = list(values)
        result: Value = Constant.undef(Type.struct(expect(it, Value).type for it in members))
        for index, member in enumerate(members):
            result = self.insert_value(result, member, index)
        return self.ret(result)

    def branch(self, bblk: BasicBlock) -> Instruction:
        """Go to a block."""
        return self._build("branch", bblk)

    def cbranch(self, if_value: Value, then_blk: BasicBlock, else_blk: BasicBlock) -> Instruction:
        """Go to one of two blocks."""
        return self._build("cbranch", if_value, then_blk, else_blk)

    def switch(self, value: Value, else_blk: BasicBlock, n: int = 10) -> SwitchInstruction:
        """Go to the block of a case, or else to `else_blk`. `n` is not needed."""
        return expect(self._build("switch", value, else_blk), SwitchInstruction)

    def invoke(
        self,
        func: Value,
        args: Iterable[Value],
        then_blk: BasicBlock,
        catch_blk: BasicBlock,
        name: str = "",
    ) -> CallOrInvokeInstruction:
        """Call, then go to `then_blk`, or after any C++ exception to `catch_blk`."""
        function, catch = self.block.as_ir().function, expect(catch_blk, BasicBlock).as_ir()
        if catch.function is not function:
            raise LLVMException(f"`{catch.name}` belongs to another function")
        pad = BasicBlock._make(_target=ir.Block(function, "pad"))
        call = self._build("invoke", func, list(args), then_blk, pad, name=name)
        function.blocks.append(pad.as_ir())
        if function.attributes.personality is None:
            personality = self._runtime("__gxx_personality_v0", Type.int(), [], vararg=True)
            function.attributes.personality = personality.as_ir()
        landing = ir.IRBuilder(pad.as_ir())
        exception = landing.landingpad(ir_type(Type.struct([_BYTES, Type.int()])))
        exception.add_clause(ir.CatchClause(ir_type(_BYTES)(None)))
        landing.branch(catch)
        return expect(call, CallOrInvokeInstruction)

    def unwind(self) -> NoReturn:
        """Raise, since LLVM has no such instruction any more."""
        raise LLVMException(
            "LLVM no longer has `unwind`: `resume`, in wyvir.ir, goes on from a landing pad"
        )

    def unreachable(self) -> Instruction:
        """Promise that control never gets here."""
        return self._build("unreachable")

    add, sub, mul = _binary("add", "fadd"), _binary("sub", "fsub"), _binary("mul", "fmul")
    fadd, fsub, fmul, fdiv, frem = map(_binary, ["fadd", "fsub", "fmul", "fdiv", "frem"])
    udiv, sdiv, urem, srem = map(_binary, ["udiv", "sdiv", "urem", "srem"])
    shl, lshr, ashr, and_, or_, xor = map(_binary, ["shl", "lshr", "ashr", "and_", "or_", "xor"])
    trunc, zext, sext, fptrunc, fpext = map(_cast, ["trunc", "zext", "sext", "fptrunc", "fpext"])
    fptoui, fptosi, uitofp, sitofp = map(_cast, ["fptoui", "fptosi", "uitofp", "sitofp"])
    ptrtoint, inttoptr, bitcast = map(_cast, ["ptrtoint", "inttoptr", "bitcast"])

    def neg(self, val: Value, name: str = "") -> Instruction:
        """Negate an integer or a floating-point number."""
        method = "fneg" if is_real(expect(val, Value).as_ir().type) else "neg"
        return self._build(method, val, name=name)

    def not_(self, val: Value, name: str = "") -> Instruction:
        """Flip every bit of an integer."""
        return self._build("not_", val, name=name)

    def malloc(self, ty: Type, name: str = "") -> Value:
        """Call the C library's `malloc`, for one value."""
        return self._malloc(ty, Constant.sizeof(ty), name)

    def malloc_array(self, ty: Type, size: Value, name: str = "") -> Value:
        """Call the C library's `malloc`, for `size` values."""
        return self._malloc(ty, self.mul(Constant.sizeof(ty), self.zext(size, Type.int(64))), name)

    def _malloc(self, ty: Type, size: Value, name: str) -> Value:
        module = self.block.function.module
        if module.target and not module.data_layout:
            layout = DataLayout.for_triple(module.target)
        else:
            layout = DataLayout(module.data_layout)
        size_t, pointer = Type.int(layout.pointer_bits()), Type.pointer(ty)
        malloc = self._runtime("malloc", _BYTES, [size_t])
        memory = self.call(malloc, [self.trunc(size, size_t)], name if pointer == _BYTES else "")
        return self.bitcast(memory, pointer, name)

    def free(self, ptr: Value) -> Instruction:
        """Call the C library's `free`."""
        expect(expect(ptr, Value).type, PointerType)
        return self.call(self._runtime("free", Type.void(), [_BYTES]), [self.bitcast(ptr, _BYTES)])

    def alloca(self, ty: Type, name: str = "") -> Instruction:
        """Make room for a value on the stack."""
        return self._build("alloca", expect(ty, Type), name=name)

    def alloca_array(self, ty: Type, size: Value, name: str = "") -> Instruction:
        """Make room for `size` values on the stack."""
        return self._build("alloca", expect(ty, Type), size, name=name)

    def load(self, ptr: Value, name: str = "") -> Instruction:
        """Read the value at an address."""
        return self._build("load", _typed_pointer(ptr), name=name)

    def store(self, value: Value, ptr: Value) -> Instruction:
        """Write a value at an address."""
        return self._build("store", value, ptr)

    def gep(self, ptr: Value, indices: Iterable[Value], name: str = "") -> Instruction:
        """Compute the address that `indices` lead to."""
        return self._build("gep", _typed_pointer(ptr), list(indices), name=name)

    def icmp(self, ipred: int, lhs: Value, rhs: Value, name: str = "") -> Instruction:
        """Compare integers or pointers by one of the IPRED_* constants."""
        return self._compare(
            ir.ICMPInstr, keyword(_INT_PREDICATES, ipred, "IPRED_"), lhs, rhs, name
        )

    def fcmp(self, rpred: int, lhs: Value, rhs: Value, name: str = "") -> Instruction:
        """Compare floating-point numbers by one of the RPRED_* constants."""
        predicate = keyword(_REAL_PREDICATES, rpred, "RPRED_")
        return self._compare(ir.FCMPInstr, predicate, lhs, rhs, name)

    def _compare(self, cls: Any, predicate: str, lhs: Value, rhs: Value, name: str) -> Instruction:
        left, right = self._unwrap([lhs, rhs])
        if left.type != right.type or is_real(left.type) != (cls is ir.FCMPInstr):
            raise LLVMException(f"`{cls.OPNAME}` cannot compare {left.type} with {right.type}")
        return Instruction._make(_target=self._builder._add(cls, predicate, left, right, name))

    def vicmp(self, ipred: int, lhs: Value, rhs: Value, name: str = "") -> Value:
        """Compare vectors of integers, giving all ones in each lane that is true."""
        result = lane_integers(expect(lhs, Value).type)
        return self.sext(self.icmp(ipred, lhs, rhs), result, name)

    def vfcmp(self, rpred: int, lhs: Value, rhs: Value, name: str = "") -> Value:
        """Compare vectors of floating-point numbers, giving all ones in each lane that is true."""
        result = lane_integers(expect(lhs, Value).type)
        return self.sext(self.fcmp(rpred, lhs, rhs), result, name)

    def extract_value(self, agg: Value, idx: int, name: str = "") -> Instruction:
        """Read a member of a struct or an array."""
        return self._build("extract_value", agg, idx=idx, name=name)

    def insert_value(self, agg: Value, value: Value, idx: int, name: str = "") -> Instruction:
        """Copy a struct or an array, with `value` as one member."""
        return self._build("insert_value", agg, value, idx=idx, name=name)

    getresult = extractvalue = extract_value
    insertvalue = insert_value

    def phi(self, ty: Type, name: str = "") -> PHINode:
        """Give a value that depends on which block control came from."""
        return expect(self._build("phi", expect(ty, Type), name=name), PHINode)

    def call(self, fn: Value, args: Iterable[Value], name: str = "") -> CallOrInvokeInstruction:
        """Call a function, or a pointer to one."""
        made = self._build("call", _typed_pointer(fn), list(args), name=name)
        return expect(made, CallOrInvokeInstruction)

    def select(
        self, cond: Value, then_value: Value, else_value: Value, name: str = ""
    ) -> Instruction:
        """Give one of two values."""
        return self._build("select", cond, then_value, else_value, name=name)

    def vaarg(self, list_val: Value, ty: Type, name: str = "") -> Instruction:
        """Read the next argument of a variadic function."""
        return self._build("va_arg", list_val, expect(ty, Type), name=name)

    def extract_element(self, vec_val: Value, idx_val: Value, name: str = "") -> Instruction:
        """Read one lane of a vector."""
        return self._build("extract_element", vec_val, idx_val, name=name)

    def insert_element(
        self, vec_val: Value, elt_val: Value, idx_val: Value, name: str = ""
    ) -> Instruction:
        """Copy a vector, with `elt_val` in one lane."""
        return self._build("insert_element", vec_val, elt_val, idx_val, name=name)

    def shuffle_vector(self, vecA: Value, vecB: Value, mask: Value, name: str = "") -> Instruction:
        """Make a vector of the lanes of two others that the constant `mask` chooses."""
        return self._build("shuffle_vector", vecA, vecB, expect(mask, Constant), name=name)


def _typed_pointer(value: Value) -> Value:
    """Return an argument, which must be a pointer that says what it points to."""
    expect(expect(expect(value, Value).type, PointerType).pointee, Type)
    return value
