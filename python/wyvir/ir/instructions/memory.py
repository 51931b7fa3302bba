"""Instructions on memory."""

from __future__ import annotations

from collections.abc import Iterable

from .._value import Value
from ..types import IntType, LiteralStructType, Type
from .base import VOID, Instruction, detached, detail, flag, operand, operand_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..functions import Block


class AllocaInstr(Instruction):
    """A stack slot."""

    allocated_type = detail("allocated_type", "The type of each element.")
    align = detail("align", "The alignment in bytes, or None for that of the type.")

    def __init__(self, parent: Block, typ: Type, count: Value | None, name: str) -> None:
        self._adopt(parent, detached(parent).alloca(typ, count, name))


class _Access(Instruction):
    align = detail("align", "The alignment in bytes, or None for that of the type.")
    volatile = flag("volatile", "Whether the optimiser must leave the access as it is.")


class _Ordered(Instruction):
    ordering = detail("ordering", 'The ordering, such as "acquire" or "seq_cst".')
    targetscope = detail("targetscope", "Whom it synchronises with, or None for every thread.")

    def _order(self, opcode: str, ordering: str, align: int) -> None:
        self._set_operation(opcode, {"ordering": ordering, "align": align})


class LoadInstr(_Access):
    """A read from memory."""

    def __init__(self, parent: Block, ptr: Value, name: str = "", typ: Type | None = None) -> None:
        self._adopt(parent, detached(parent).load(ptr, name, typ=typ))


class StoreInstr(_Access):
    """A write to memory."""

    def __init__(self, parent: Block, val: Value, ptr: Value) -> None:
        self._adopt(parent, detached(parent).store(val, ptr))


class LoadAtomicInstr(_Access, _Ordered):
    """An atomic read from memory."""

    def __init__(
        self,
        parent: Block,
        ptr: Value,
        ordering: str,
        align: int,
        name: str = "",
        typ: Type | None = None,
    ) -> None:
        self._adopt(parent, detached(parent).load(ptr, name, typ=typ))
        self._order("load atomic", ordering, align)


class StoreAtomicInstr(_Access, _Ordered):
    """An atomic write to memory."""

    def __init__(self, parent: Block, val: Value, ptr: Value, ordering: str, align: int) -> None:
        self._adopt(parent, detached(parent).store(val, ptr))
        self._order("store atomic", ordering, align)


class GEPInstr(Instruction):
    """The address of something inside an array or a struct."""

    pointer = operand(0, "The address to start from.")
    indices = operand_list(1, "The indices.")
    source_etype = detail("source_etype", "The type that the indices step through.")
    inbounds = flag("inbounds", "Whether the result is promised to be in the same object.")

    def __init__(
        self,
        parent: Block,
        ptr: Value,
        indices: Iterable[Value],
        inbounds: bool,
        name: str,
        source_etype: Type | None = None,
    ) -> None:
        self._adopt(parent, detached(parent).gep(ptr, indices, inbounds, name, source_etype))


class AtomicRMW(_Access, _Ordered):
    """An atomic change of memory, which gives the old value."""

    operation = detail("operation", 'The change, such as "add" or "xchg".')

    def __init__(
        self, parent: Block, op: str, ptr: Value, val: Value, ordering: str, name: str
    ) -> None:
        self._make(parent, "atomicrmw", val.type, [ptr, val], name, operation=op, ordering=ordering)


class CmpXchg(_Access, _Ordered):
    """An atomic compare-and-swap, which gives the old value and whether it was replaced."""

    failordering = detail("failordering", "The ordering if the values differ.")

    def __init__(
        self,
        parent: Block,
        ptr: Value,
        cmp: Value,
        val: Value,
        ordering: str,
        failordering: str,
        name: str,
    ) -> None:
        result = LiteralStructType([val.type, IntType(1)])
        orderings = {"ordering": ordering, "failordering": failordering}
        self._make(parent, "cmpxchg", result, [ptr, cmp, val], name, **orderings)


class Fence(_Ordered):
    """An order among the accesses before and after it."""

    VALID_FENCE_ORDERINGS = frozenset({"acquire", "release", "acq_rel", "seq_cst"})

    def __init__(
        self, parent: Block, ordering: str, targetscope: str | None = None, name: str = ""
    ) -> None:
        if ordering not in self.VALID_FENCE_ORDERINGS:
            choices = ", ".join(sorted(self.VALID_FENCE_ORDERINGS))
            raise ValueError(f'Invalid fence ordering "{ordering}"! Should be one of {choices}.')
        self._make(parent, "fence", VOID, (), name, ordering=ordering, targetscope=targetscope)
