"""Instructions that only compute."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._value import Value
from ..attributes import FastMathFlags
from ..constants import Constant
from ..types import IntType, Type, VectorType
from .base import Instruction, detached, detail, operand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..functions import Block

_ORDERS = "lt", "le", "gt", "ge"


class SelectInstr(Instruction):
    """A choice between two values."""

    cond = operand(0, "The condition.")
    lhs = operand(1, "The value if it is true.")
    rhs = operand(2, "The value if it is false.")

    def __init__(
        self,
        parent: Block,
        cond: Value,
        lhs: Value,
        rhs: Value,
        name: str = "",
        flags: Iterable[str] = (),
    ) -> None:
        self._adopt(parent, detached(parent).select(cond, lhs, rhs, name, flags))


class CompareInstr(Instruction):
    """The base of comparisons."""

    OPNAME = ""
    #: The predicates.
    VALID_OP: frozenset[str] = frozenset()
    #: The flags.
    VALID_FLAG: frozenset[str] = frozenset()
    op = detail("op", 'The predicate, such as "slt" or "oeq".')

    def __init__(
        self,
        parent: Block,
        op: str,
        lhs: Value,
        rhs: Value,
        name: str = "",
        flags: Iterable[str] = (),
    ) -> None:
        result: Type = IntType(1)
        if isinstance(lhs.type, VectorType):
            result = VectorType(result, lhs.type.count, lhs.type.scalable)
        self._make(parent, self.OPNAME, result, [lhs, rhs], name, op=op, flags=list(flags))


class ICMPInstr(CompareInstr):
    """A comparison of integers or pointers."""

    OPNAME = "icmp"
    VALID_OP = frozenset({"eq", "ne"} | {sign + it for sign in "su" for it in _ORDERS})
    VALID_FLAG = frozenset({"samesign"})


class FCMPInstr(CompareInstr):
    """A comparison of floating-point numbers."""

    OPNAME = "fcmp"
    VALID_OP = frozenset(
        {"false", "true", "ord", "uno"}
        | {nan + it for nan in "ou" for it in ("eq", "ne", *_ORDERS)}
    )
    VALID_FLAG = FastMathFlags._known


class CastInstr(Instruction):
    """A conversion, whose opcode is `op`."""

    def __init__(self, parent: Block, op: str, val: Value, typ: Type, name: str = "") -> None:
        self._make(parent, op, typ, [val], name)
        if not self._opcode:
            raise ValueError(f"unknown conversion {op!r}")


def _vector(value: Value, role: str) -> VectorType:
    if not isinstance(value.type, VectorType):
        raise TypeError(f"{role} needs to be of VectorType.")
    return value.type


def _index(value: Value) -> Value:
    if not isinstance(getattr(value, "type", None), IntType):
        raise TypeError("index needs to be of IntType.")
    return value


class ExtractElement(Instruction):
    """One lane of a vector."""

    def __init__(self, parent: Block, vector: Value, index: Value, name: str = "") -> None:
        lane = _vector(vector, "vector").element
        self._make(parent, "extractelement", lane, [vector, _index(index)], name)


class InsertElement(Instruction):
    """A vector with one lane replaced."""

    def __init__(
        self, parent: Block, vector: Value, value: Value, index: Value, name: str = ""
    ) -> None:
        lane = _vector(vector, "vector").element
        if value.type != lane:
            raise TypeError(f"value needs to be of type {lane} not {value.type}.")
        self._make(parent, "insertelement", vector.type, [vector, value, _index(index)], name)


class ShuffleVector(Instruction):
    """The lanes of two vectors that a constant `mask` chooses."""

    def __init__(
        self, parent: Block, vector1: Value, vector2: Value, mask: Value, name: str = ""
    ) -> None:
        source, chooser = _vector(vector1, "vector1"), _vector(mask, "mask")
        if vector2.type != source:
            raise TypeError("vector2 needs to be of the same type as vector1.")
        if not isinstance(mask, Constant) or chooser.element != IntType(32):
            raise TypeError("mask needs to be a constant i32 vector.")
        for lane in () if isinstance(mask.constant, str) else mask.constant:
            if isinstance(lane.constant, int) and not 0 <= lane.constant < 2 * source.count:
                raise IndexError(f"mask values need to be in range({2 * source.count})")
        result = VectorType(source.element, chooser.count, chooser.scalable)
        self._make(parent, "shufflevector", result, [vector1, vector2, mask], name)


class ExtractValue(Instruction):
    """A member of a struct or an array."""

    aggregate = operand(0, "The struct or array.")
    indices = detail("indices", "The path to the member.")

    def __init__(self, parent: Block, agg: Value, indices: Sequence[int], name: str = "") -> None:
        self._adopt(parent, detached(parent).extract_value(agg, indices, name))


class InsertValue(Instruction):
    """A struct or an array with one member replaced."""

    aggregate = operand(0, "The struct or array.")
    value = operand(1, "The new member.")
    indices = detail("indices", "The path to the member.")

    def __init__(
        self, parent: Block, agg: Value, elem: Value, indices: Sequence[int], name: str = ""
    ) -> None:
        self._adopt(parent, detached(parent).insert_value(agg, elem, indices, name))
