"""Calls, and inline assembly."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from .._utils import lazy
from .._value import Value, typed
from ..attributes import ArgumentAttributes, CallInstrAttributes, FastMathFlags
from ..types import FunctionType
from .base import Instruction, detached, detail, operand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    from ..functions import Block

    Words: TypeAlias = str | Iterable[str] | None

TailMarkerOptions = frozenset({"tail", "musttail", "notail"})


class CallInstr(Instruction):
    """A call. Its operands are the callee and the arguments."""

    callee = called_function = operand(0, "What is called.")
    cconv = detail("cconv", 'The calling convention, or "" for that of C.')
    tail = detail("tail", 'One of `TailMarkerOptions`, or "".')

    def __init__(
        self,
        parent: Block,
        func: Value,
        args: Iterable[Value],
        name: str = "",
        cconv: str | None = None,
        tail: bool | str | None = None,
        fastmath: Words = (),
        attrs: Words = (),
        arg_attrs: Mapping[int, Words] | None = None,
    ) -> None:
        made = detached(parent).call(func, args, name, cconv, tail, fastmath, attrs, arg_attrs)
        self._adopt(parent, made)

    def _describe(self, fastmath: Words, attrs: Words, args: Mapping[int, Words] | None) -> None:
        """Take the arguments of `IRBuilder.call` that are kept in Python."""
        self.fastmath = FastMathFlags(fastmath or ())
        self.attributes = CallInstrAttributes(attrs or ())
        for position, attributes in (args or {}).items():
            if not 0 <= position < len(self.args):
                raise ValueError(f"Invalid argument index {position}")
            self.arg_attributes[position] = ArgumentAttributes(attributes or ())

    @property
    def _shown(self) -> int:  # type: ignore[override]
        details = self._details()
        blocks = {"invoke": 2, "callbr": 1 + details["indirect_count"]}.get(self._opcode, 0)
        return len(self._operands) - int(blocks + sum(size for _, size in details["bundles"]))

    @property
    def args(self) -> list[Value]:
        """The arguments."""
        return self._operands[1 : self._shown]

    @lazy
    def fastmath(self) -> FastMathFlags:
        """The fast-math flags."""
        return FastMathFlags(self._details()["flags"])

    @lazy
    def attributes(self) -> CallInstrAttributes:
        """The attributes of the call as a whole."""
        return CallInstrAttributes()

    @lazy
    def return_attributes(self) -> ArgumentAttributes:
        """The attributes of the result."""
        return ArgumentAttributes()

    @lazy
    def arg_attributes(self) -> dict[int, ArgumentAttributes]:
        """The attributes of the arguments, by position."""
        return {}

    def add_bundle(self, tag: str, operands: Iterable[Value]) -> None:
        """Add an operand bundle, such as "funclet" or "deopt"."""
        operands, details = list(operands), self._details()
        end = self._shown + sum(size for _, size in details["bundles"])
        self._view(end, end)[:] = operands
        details["bundles"].append((tag, len(operands)))
        self._set_operation(self._opcode, details)

    def replace_callee(self, newfunc: Value) -> None:
        """Call another function of the same type."""
        if newfunc.function_type != self._details()["signature"]:
            raise TypeError("New function has incompatible type")
        self.callee = newfunc

    def _add_destinations(self, opcode: str, blocks: list[Block], **details: Any) -> None:
        """Turn a call that has no place yet into a terminator."""
        self._operands += blocks
        self._set_operation(opcode, {**self._details(), **details})


class InvokeInstr(CallInstr):
    """A call that goes on at `normal_to`, or after an exception at `unwind_to`."""

    normal_to = operand(-2, "The block that follows a return.")
    unwind_to = operand(-1, "The block that follows an exception.")

    def __init__(
        self,
        parent: Block,
        func: Value,
        args: Iterable[Value],
        normal_to: Block,
        unwind_to: Block,
        name: str = "",
        cconv: str | None = None,
        fastmath: Words = (),
        attrs: Words = (),
        arg_attrs: Mapping[int, Words] | None = None,
    ) -> None:
        super().__init__(parent, func, args, name, cconv, None, fastmath, attrs, arg_attrs)
        self._add_destinations("invoke", [normal_to, unwind_to])


class InlineAsm(Value):
    """Assembly, to be called as a function of type `ftype`. Its text may have LLVM's escapes."""

    def __init__(
        self, ftype: FunctionType, asm: str, constraint: str, side_effect: bool = False
    ) -> None:
        self.type = ftype.return_type
        self._function_type = ftype
        self.asm = asm
        self.constraint = constraint
        self.side_effect = side_effect

    @property
    def function_type(self) -> FunctionType:
        """The signature with which it is called."""
        return self._function_type

    def descr(self, buf: list[str]) -> None:
        """Append the text to `buf`."""
        buf.append(self.get_reference() + "\n")

    def _get_reference(self) -> str:
        asm, constraint = (text.replace('"', "\\22") for text in (self.asm, self.constraint))
        return f'asm {"sideeffect" * bool(self.side_effect)} "{asm}", "{constraint}"'

    def __str__(self) -> str:
        return typed(self)
