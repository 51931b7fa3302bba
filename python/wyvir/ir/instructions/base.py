"""What all instructions have, and the attributes that read and write the core's data."""

from __future__ import annotations

from collections.abc import Iterable

from wyvir._native import ir as _native

from .._utils import LiveList, lazy
from .._value import HasMetadata, LocalValue, Value
from ..types import Type, VoidType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..functions import Block

VOID = VoidType()

#: Gives a builder whose instructions are for a block, and are not put into it.
detached = _native.Builder._detached

# The opcodes that need no more than their operands. `Instruction` prints any other as it is.
_PLAIN = frozenset(
    {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"}
    | {"fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "freeze", "select"}
    | {"br", "ret", "ret void", "resume", "switch", "indirectbr", "unreachable"}
)


def detail(key: str, doc: str) -> Any:
    """Return an attribute for one of the details of an operation."""

    def write(self: Instruction, value: Any) -> None:
        self._set_operation(self._opcode, {**self._details(), key: value})

    return property(lambda self: self._details()[key], write, doc=doc)


def operand(position: int, doc: str) -> Any:
    """Return an attribute for one operand."""

    def write(self: Instruction, value: Value) -> None:
        self._view(0, None)[position] = value

    return property(lambda self: self._operands[position], write, doc=doc)


def operand_list(start: int, doc: str, pairs: bool = False) -> Any:
    """Return an attribute for the operands from `start` on, as a live list."""

    def write(self: Instruction, values: Iterable[Any]) -> None:
        self._view(start, None, pairs)[:] = list(values)

    return property(lambda self: self._view(start, None, pairs), write, doc=doc)


def flag(keyword: str, doc: str) -> Any:
    """Return an attribute that says whether an instruction's flags have `keyword`."""

    def write(self: Instruction, value: bool) -> None:
        self.flags = [keyword] * bool(value) + [it for it in self.flags if it != keyword]

    return property(lambda self: keyword in self.flags, write, doc=doc)


class Instruction(LocalValue, HasMetadata):
    """An instruction. A subclass of your own can spell itself in `descr`."""

    #: How many of the core's operands `operands` shows, or None for all.
    _shown: int | None = None
    #: The block that the instruction was made for.
    _home: Block | None = None
    _opname = ""

    def __init__(
        self,
        parent: Block,
        typ: Type,
        opname: str,
        operands: Iterable[Value],
        name: str = "",
        flags: Iterable[str] = (),
    ) -> None:
        opcode = opname if opname in _PLAIN else ""
        self._make(parent, opcode, typ, operands, name)
        self._opname = opname
        self.flags = list(flags)

    def _make(
        self, parent: Block, opcode: str, typ: Type, operands: Any, name: str = "", **details: Any
    ) -> None:
        self._adopt(parent, detached(parent)._emit(opcode, typ, operands, name, **details))

    def _adopt(self, parent: Block, made: Instruction) -> None:
        self._become(made)
        self._home = parent

    def _view(self, start: int, stop: int | None, pairs: bool = False) -> LiveList:
        def read() -> list[Any]:
            items = self._operands[start:stop]
            return list(zip(items[::2], items[1::2], strict=True)) if pairs else items

        def write(items: list[Any]) -> None:
            operands = self._operands
            operands[start:stop] = [it for a, b in items for it in (a, b)] if pairs else items
            self._operands = operands

        return LiveList(read, write)

    @property
    def parent(self) -> Block | None:
        """The block that the instruction is in, or was made for."""
        return self._block or self._home

    @parent.setter
    def parent(self, block: Block) -> None:
        self._home = block

    @property
    def opname(self) -> str:
        """The opcode, such as "add"."""
        return self._opcode or self._opname

    @opname.setter
    def opname(self, opname: str) -> None:
        self._set_operation(opname if self._opcode else "", self._details())
        self._opname = opname

    @property
    def operands(self) -> LiveList:
        """The operands, as a live list."""
        return self._view(0, self._shown)

    @operands.setter
    def operands(self, operands: Iterable[Value]) -> None:
        self.operands[:] = list(operands)

    @lazy
    def flags(self) -> list[str]:
        """Keywords such as "nsw", "fast" and "volatile"."""
        return list(self._details()["flags"])

    @lazy
    def metadata(self) -> dict[str, Any]:
        """The attached nodes, by kind."""
        return {} if self._location is None else {"dbg": self._location}

    def replace_usage(self, old: Value, new: Value) -> None:
        """Make `new` the operand wherever `old` is."""
        self._replace_operand(old, new)

    def descr(self, buf: list[str]) -> None:
        buf.append(self._text() + "\n")

    def __repr__(self) -> str:
        # An operand's own operands are left out, since they can lead back here.
        operands = tuple(_Brief(it) if isinstance(it, Instruction) else it for it in self.operands)
        return f"{super().__repr__()[:-1]}, opname {self.opname!r}, operands {operands!r}>"


class _Brief:
    def __init__(self, instruction: Instruction) -> None:
        self._text = LocalValue.__repr__(instruction)

    def __repr__(self) -> str:
        return self._text


class Line(Instruction):
    """A line of text, which is what a string becomes in `Block.instructions`."""

    def __init__(self, parent: Block, text: str) -> None:
        super().__init__(parent, VOID, "", ())
        self.text = text

    def descr(self, buf: list[str]) -> None:
        buf.append(self.text + "\n")


class Comment(Instruction):
    """A comment, on one line."""

    def __init__(self, parent: Block, text: str) -> None:
        if "\n" in text or "\r" in text:
            raise AssertionError("a comment cannot have a line break")
        super().__init__(parent, VOID, ";", ())
        self.text = text

    def descr(self, buf: list[str]) -> None:
        buf.append(f"; {self.text}\n")
