"""Terminators, phis and landing pads."""

from __future__ import annotations

from collections.abc import Iterable

from wyvir._native import ir as _native

from .._utils import LiveList
from .._value import Value, typed
from ..constants import Constant
from ..types import ArrayType, IntType, Type
from .base import VOID, Instruction, detached, flag, operand, operand_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..functions import Block


class Terminator(Instruction):
    """An instruction that ends a block."""

    def __init__(self, parent: Block, opname: str, operands: Iterable[Value]) -> None:
        super().__init__(parent, VOID, opname, operands)


class PredictableInstr(Instruction):
    """A terminator whose ways can be given weights."""

    def set_weights(self, weights: Iterable[int]) -> None:
        """Say how often each way is taken, in proportion."""
        weights = list(weights)
        if any(weight < 0 for weight in weights):
            raise ValueError("branch weight must be a positive integer")
        node = self.module.add_metadata(["branch_weights", *map(IntType(32), weights)])
        self.set_metadata("prof", node)


class Ret(Terminator):
    """A return."""

    def __init__(self, parent: Block, opname: str, return_value: Value | None = None) -> None:
        super().__init__(parent, opname, [] if return_value is None else [return_value])

    @property
    def return_value(self) -> Value | None:
        """What is returned, if anything."""
        return next(iter(self._operands), None)


class Branch(Terminator):
    """A jump to one block."""


class ConditionalBranch(PredictableInstr, Terminator):
    """A jump to one of two blocks."""


class IndirectBranch(PredictableInstr, Terminator):
    """A jump to the block at an address."""

    _shown = 1
    address = operand(0, "The address of the block.")
    destinations = operand_list(1, "The blocks that it may be.")

    def __init__(self, parent: Block, opname: str, addr: Value) -> None:
        super().__init__(parent, opname, [addr])

    def add_destination(self, block: Block) -> None:
        """Add a block that the address may be."""
        self.destinations.append(block)


class SwitchInstr(PredictableInstr, Terminator):
    """A jump to the block that goes with a value."""

    _shown = 1
    value = operand(0, "The value.")
    default = operand(1, "The block for a value that has no case.")
    cases = operand_list(2, "Each case, as a constant and a block.", pairs=True)

    def __init__(self, parent: Block, opname: str, val: Value, default: Block) -> None:
        super().__init__(parent, opname, [val, default])

    def add_case(self, val: Value | int, block: Block) -> None:
        """Go to `block` if the value is `val`."""
        self._add_pair(val if isinstance(val, Value) else self._operand(0).type(val), block)


class Resume(Terminator):
    """Goes on unwinding."""


class Unreachable(Instruction):
    """The promise that control never gets here."""

    def __init__(self, parent: Block) -> None:
        super().__init__(parent, VOID, "unreachable", ())


class PhiInstr(Instruction):
    """A value that depends on which block control came from."""

    _shown = 0
    incomings = operand_list(0, "Each value, with the block that it comes from.", pairs=True)
    add_incoming = _native.Local._add_pair

    def __init__(self, parent: Block, typ: Type, name: str, flags: Iterable[str] = ()) -> None:
        self._adopt(parent, detached(parent).phi(typ, name, flags))


class _LandingPadClause:
    kind: str

    def __init__(self, value: Value) -> None:
        self.value = value

    def __str__(self) -> str:
        return f"{self.kind} {typed(self.value)}"


class CatchClause(_LandingPadClause):
    """Catches exceptions of the type that `value` describes."""

    kind = "catch"


class FilterClause(_LandingPadClause):
    """Catches exceptions of any type but those in the constant array `value`."""

    kind = "filter"

    def __init__(self, value: Value) -> None:
        if not isinstance(value, Constant) or not isinstance(value.type, ArrayType):
            raise TypeError(f"a filter is a constant array, not {value!r}")
        super().__init__(value)


class LandingPadInstr(Instruction):
    """Where an exception arrives."""

    _shown = 0
    cleanup = flag("cleanup", "Whether every exception stops here.")

    def __init__(self, parent: Block, typ: Type, name: str = "", cleanup: bool = False) -> None:
        self._make(parent, "landingpad", typ, (), name, flags=["cleanup"] * bool(cleanup))

    @property
    def clauses(self) -> LiveList:
        """The clauses, as a live list."""

        def read() -> list[Any]:
            kinds = {True: FilterClause, False: CatchClause}
            return [kinds[isinstance(it.type, ArrayType)](it) for it in self._operands]

        def write(clauses: list[Any]) -> None:
            self._operands = [clause.value for clause in clauses]

        return LiveList(read, write)

    def add_clause(self, clause: _LandingPadClause) -> None:
        """Add a `CatchClause` or a `FilterClause`."""
        if not isinstance(clause, _LandingPadClause):
            raise TypeError(f"expected a CatchClause or a FilterClause, got {clause!r}")
        self.clauses.append(clause)
