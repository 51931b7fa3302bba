"""The builder. Its commonest methods are in the extension, and the rest are here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from wyvir._native import ir as _native

from . import instructions
from ._value import Value
from .functions import Block, Function
from .instructions import CallInstr, InlineAsm, Instruction
from .instructions.base import VOID
from .structured import Loop, Variable
from .types import (
    FunctionType,
    IntType,
    LiteralStructType,
    TokenType,
    Type,
    _BaseFloatType,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from .instructions.calls import Words

    _I = TypeVar("_I", bound=Instruction)

__all__ = ["IRBuilder", "Loop", "Variable"]


def _expect(typ: Any, wanted: type[Type] | Type, noun: str) -> None:
    if not (isinstance(typ, wanted) if isinstance(wanted, type) else typ == wanted):
        raise TypeError(f"expected {noun} type, got {typ}")


def _with_overflow(operation: str) -> Callable[..., CallInstr]:
    def method(self: IRBuilder, lhs: Value, rhs: Value, name: str = "") -> CallInstr:
        typ = lhs.type
        if typ != rhs.type:
            raise ValueError(f"Operands must be the same type, got ({typ}, {rhs.type})")
        _expect(typ, IntType, "an integer")
        intrinsic = f"llvm.{operation}.with.overflow"
        function = self.module.globals.get(f"{intrinsic}.{typ}")
        if function is None:
            signature = FunctionType(LiteralStructType([typ, IntType(1)]), [typ, typ])
            function = self.module.declare_intrinsic(intrinsic, [typ], signature)
        return self.call(function, (lhs, rhs), name)

    method.__doc__ = f"Compute `{operation}`, as a struct of the result and whether it overflowed."
    return method


class IRBuilder(_native.Builder):
    """Adds instructions at a position: at first the end of `block`, if one is given."""

    #: The block that instructions go into.
    basic_block: Any = _native.Builder.block

    def _add(self, cls: Callable[..., _I], *arguments: Any) -> _I:
        self.function  # noqa: B018 - raises if the builder has no position
        instruction = cls(self.block, *arguments)
        self._insert(instruction)
        return instruction

    def _set_terminator(self, term: _I) -> _I:
        self._insert(term)
        self.block.terminator = term
        return term

    def not_(self, value: Value, name: str = "") -> Instruction:
        """Flip every bit of an integer."""
        return self.xor(value, value.type(-1), name)

    def neg(self, value: Value, name: str = "") -> Instruction:
        """Negate an integer."""
        return self.sub(value.type(0), value, name)

    def freeze(self, value: Value, name: str = "") -> Instruction:
        """Give `value`, or some fixed value if it is undefined or poison."""
        return self._emit("freeze", value.type, [value], name)

    sadd_with_overflow, uadd_with_overflow = map(_with_overflow, ["sadd", "uadd"])
    ssub_with_overflow, usub_with_overflow = map(_with_overflow, ["ssub", "usub"])
    smul_with_overflow, umul_with_overflow = map(_with_overflow, ["smul", "umul"])

    def extract_element(self, vector: Value, idx: Value, name: str = "") -> Instruction:
        """Read one lane of a vector."""
        return self._add(instructions.ExtractElement, vector, idx, name)

    def insert_element(
        self, vector: Value, value: Value, idx: Value, name: str = ""
    ) -> Instruction:
        """Copy a vector, with `value` in one lane."""
        return self._add(instructions.InsertElement, vector, value, idx, name)

    def shuffle_vector(
        self, vector1: Value, vector2: Value, mask: Value, name: str = ""
    ) -> Instruction:
        """Make a vector of the lanes of two others that the constant `mask` chooses."""
        return self._add(instructions.ShuffleVector, vector1, vector2, mask, name)

    def load_atomic(
        self, ptr: Value, ordering: str, align: int, name: str = "", typ: Type | None = None
    ) -> instructions.LoadAtomicInstr:
        """Read the value at `ptr` atomically."""
        return self._add(instructions.LoadAtomicInstr, ptr, ordering, align, name, typ)

    def store_atomic(
        self, value: Value, ptr: Value, ordering: str, align: int
    ) -> instructions.StoreAtomicInstr:
        """Write `value` at `ptr` atomically."""
        return self._add(instructions.StoreAtomicInstr, value, ptr, ordering, align)

    def atomic_rmw(
        self, op: str, ptr: Value, val: Value, ordering: str, name: str = ""
    ) -> instructions.AtomicRMW:
        """Combine `val` with the value at `ptr` atomically, and give the old value."""
        return self._add(instructions.AtomicRMW, op, ptr, val, ordering, name)

    def cmpxchg(
        self,
        ptr: Value,
        cmp: Value,
        val: Value,
        ordering: str,
        failordering: str | None = None,
        name: str = "",
    ) -> instructions.CmpXchg:
        """Write `val` at `ptr` if `cmp` is there. Give the old value, and whether it was `cmp`."""
        # A failure only reads, so it has no ordering of a write.
        on_failure = {"acq_rel": "acquire", "release": "monotonic"}.get(ordering, ordering)
        return self._add(
            instructions.CmpXchg, ptr, cmp, val, ordering, failordering or on_failure, name
        )

    def fence(
        self, ordering: str, targetscope: str | None = None, name: str = ""
    ) -> instructions.Fence:
        """Order the accesses to memory before and after this point."""
        return self._add(instructions.Fence, ordering, targetscope, name)

    def va_arg(self, va_list: Value, typ: Type, name: str = "") -> Instruction:
        """Read the next argument of a variadic function."""
        return self._emit("va_arg", typ, [va_list], name)

    def comment(self, text: str) -> None:
        """Add a comment of one line."""
        self._add(instructions.Comment, text)

    def branch_indirect(self, addr: Value) -> instructions.IndirectBranch:
        """Go to the block at `addr`, which is one of those that `add_destination` names."""
        return self._add(instructions.IndirectBranch, "indirectbr", addr)

    def invoke(
        self,
        fn: Value,
        args: Iterable[Value],
        normal_to: Block,
        unwind_to: Block,
        name: str = "",
        cconv: str | None = None,
        fastmath: Words = (),
        attrs: Words = (),
        arg_attrs: Mapping[int, Words] | None = None,
    ) -> instructions.InvokeInstr:
        """Call `fn`, then go to `normal_to`, or after an exception to `unwind_to`."""
        options = name, cconv, fastmath, attrs, arg_attrs
        return self._add(instructions.InvokeInstr, fn, args, normal_to, unwind_to, *options)

    def callbr(
        self,
        asm: InlineAsm,
        args: Iterable[Value],
        default: Block,
        indirect: Sequence[Block],
        name: str = "",
    ) -> CallInstr:
        """Run assembly that goes on at `default`, or jumps to one of the blocks `indirect`."""
        call = CallInstr(self.block, asm, args, name)
        call._add_destinations("callbr", [default, *indirect], indirect_count=len(indirect))
        return self._set_terminator(call)

    def landingpad(
        self, typ: Type, name: str = "", cleanup: bool = False
    ) -> instructions.LandingPadInstr:
        """Receive an exception. `add_clause` says which are caught."""
        return self._add(instructions.LandingPadInstr, typ, name, cleanup)

    def resume(self, landingpad: Value) -> Instruction:
        """Go on unwinding with the exception that a landing pad received."""
        return self._emit("resume", VOID, [landingpad])

    def catchswitch(
        self,
        parent: Value | None,
        handlers: Iterable[Block],
        unwind_to: Block | None = None,
        name: str = "",
    ) -> Instruction:
        """Offer an exception to each handler, inside the pad `parent`."""
        operands = [parent or TokenType()(None), *handlers, *filter(None, [unwind_to])]
        return self._emit("catchswitch", TokenType(), operands, name, has_unwind=bool(unwind_to))

    def catchpad(self, catchswitch: Value, args: Iterable[Value], name: str = "") -> Instruction:
        """Begin a handler of a `catchswitch`."""
        return self._emit("catchpad", TokenType(), [catchswitch, *args], name)

    def cleanuppad(
        self, parent: Value | None = None, args: Iterable[Value] = (), name: str = ""
    ) -> Instruction:
        """Begin a cleanup, inside the pad `parent`."""
        return self._emit("cleanuppad", TokenType(), [parent or TokenType()(None), *args], name)

    def catchret(self, pad: Value, target: Block) -> Instruction:
        """End a handler, and go to `target`."""
        return self._emit("catchret", VOID, [pad, target])

    def cleanupret(self, pad: Value, unwind_to: Block | None = None) -> Instruction:
        """End a cleanup, and go on unwinding at `unwind_to` or in the caller."""
        return self._emit("cleanupret", VOID, [pad, *filter(None, [unwind_to])])

    def asm(
        self,
        ftype: FunctionType,
        asm: str,
        constraint: str,
        args: Iterable[Value],
        side_effect: bool,
        name: str = "",
    ) -> CallInstr:
        """Run inline assembly."""
        return self.call(InlineAsm(ftype, asm, constraint, side_effect), args, name)

    def load_reg(self, reg_type: Type, reg_name: str, name: str = "") -> CallInstr:
        """Read a machine register."""
        return self.asm(FunctionType(reg_type, []), "", f"={{{reg_name}}}", [], False, name)

    def store_reg(self, value: Value, reg_type: Type, reg_name: str, name: str = "") -> CallInstr:
        """Write a machine register."""
        return self.asm(FunctionType(VOID, [reg_type]), "", f"{{{reg_name}}}", [value], True, name)

    def intrinsic(
        self, intrinsic: str, args: Sequence[Value], name: str = "", result: Type | None = None
    ) -> CallInstr:
        """Call any of LLVM's target-independent intrinsics, such as "llvm.smax".

        The arguments choose the overload. `result` is needed only if they leave it open.
        """
        module, types = self.module, [argument.type for argument in args]
        full_name, signature = _native.intrinsic(intrinsic, types, result, module.context)
        function = module.globals.get(full_name) or Function(module, signature, full_name)
        return self.call(function, args, name, function_type=signature)

    def _call_overload(self, intrinsic: str, args: Sequence[Value], name: str) -> CallInstr:
        types = [argument.type for argument in args]
        return self.call(self.module.declare_intrinsic(intrinsic, types), args, name)

    def _on_integer(self, intrinsic: str, name: str, value: Value, *flags: Value) -> CallInstr:
        _expect(value.type, IntType, "an integer")
        for flag in flags:
            _expect(flag.type, IntType(1), "an i1")
        return self._call_overload(intrinsic, [value, *flags], name)

    def assume(self, cond: Value) -> CallInstr:
        """Let the optimiser take `cond` to be true."""
        return self.call(self.module.declare_intrinsic("llvm.assume"), [cond])

    def bswap(self, cond: Value, name: str = "") -> CallInstr:
        """Reverse the bytes of an integer."""
        return self._on_integer("llvm.bswap", name, cond)

    def bitreverse(self, cond: Value, name: str = "") -> CallInstr:
        """Reverse the bits of an integer."""
        return self._on_integer("llvm.bitreverse", name, cond)

    def ctpop(self, cond: Value, name: str = "") -> CallInstr:
        """Count the bits that are set."""
        return self._on_integer("llvm.ctpop", name, cond)

    def ctlz(self, cond: Value, flag: Value, name: str = "") -> CallInstr:
        """Count the leading zeros. If `flag` is true, zero gives poison."""
        return self._on_integer("llvm.ctlz", name, cond, flag)

    def cttz(self, cond: Value, flag: Value, name: str = "") -> CallInstr:
        """Count the trailing zeros. If `flag` is true, zero gives poison."""
        return self._on_integer("llvm.cttz", name, cond, flag)

    def fma(self, a: Value, b: Value, c: Value, name: str = "") -> CallInstr:
        """Compute ``a * b + c``, rounding once."""
        if not a.type == b.type == c.type:
            raise TypeError(f"expected types to be the same, got {a.type}, {b.type}, {c.type}")
        _expect(a.type, _BaseFloatType, "an floating point")
        return self._call_overload("llvm.fma", [a, b, c], name)

    def convert_from_fp16(self, a: Value, to: Type | None = None, name: str = "") -> CallInstr:
        """Read an `i16` as a half, and convert it to the type `to`."""
        if to is None:
            raise TypeError("expected a float return type")
        _expect(to, _BaseFloatType, "a float")
        _expect(a.type, IntType(16), "an i16")
        return self.call(self.module.declare_intrinsic("llvm.convert.from.fp16", [to]), [a], name)

    def convert_to_fp16(self, a: Value, name: str = "") -> CallInstr:
        """Round a number to a half, and give its bits as an `i16`."""
        _expect(a.type, _BaseFloatType, "a float")
        return self._call_overload("llvm.convert.to.fp16", [a], name)

    def variable(self, initial: Value, name: str = "") -> Variable:
        """Return a mutable variable that holds `initial` from here on."""
        return Variable(self, initial, name)

    def loop(self, name: str = "loop") -> Loop:
        """In a `with` block, build a loop that runs until its `break_if` leaves it."""
        return Loop(self, name)

    def for_range(self, start: Value, stop: Value, step: int = 1, name: str = "loop") -> Loop:
        """In a `with` block, build a loop whose `index` counts as `range` does, with a sign."""
        return Loop(self, name, (start, stop, step))
