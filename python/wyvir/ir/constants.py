"""Constants and constant expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from wyvir._native import ir as _native

from ._value import Value, typed
from .types import ArrayType, IntType, LiteralStructType, PointerType, Type, VectorType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

_PREDICATES = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}

# The operations that LLVM 22 still has as constant expressions.
_EXPRESSIONS = {"add", "sub", "xor", "trunc", "bitcast", "ptrtoint", "inttoptr"}


class _Undefined:
    """The class of `Undefined`, which has one instance."""

    _text = "undef"

    def __new__(cls) -> Self:
        if "_instance" not in vars(cls):
            cls._instance = super().__new__(cls)
        return vars(cls)["_instance"]  # type: ignore[no-any-return]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()


class _Poison(_Undefined):
    """The class of `Poison`, which has one instance."""

    _text = "poison"


#: The value of a constant that may have any bits.
Undefined = _Undefined()
#: The value of a constant that spoils whatever is computed from it.
Poison = _Poison()


def _expression(typ: Type, opcode: str, operands: list[Value], rest: str = "") -> FormattedConstant:
    """Return an expression. The core computes it, unless it has to do with addresses."""
    constant = FormattedConstant(typ, f"{opcode} ({', '.join(map(typed, operands))}{rest})")
    is_kept = opcode in _EXPRESSIONS
    if is_kept and (typ.is_pointer or any(it.type.is_pointer for it in operands)):
        return constant
    texts = ", ".join(getattr(it, "_value", None) or it.get_reference() for it in operands)
    try:
        constant._value = _native.fold(f"{opcode} {operands[0].type} {texts}{rest}")
    except ValueError:
        if not is_kept:
            raise
    constant._prints_value = not is_kept
    return constant


def _pair(typ: Type, opcode: str, left: Value, right: Value) -> FormattedConstant:
    if not isinstance(right, Value):
        raise TypeError(f"expected an IR value, got {right!r}")
    if left.type != right.type:
        raise ValueError(f"Operands must be the same type, got ({left.type}, {right.type})")
    return _expression(typ, opcode, [left, right])


def _binary(opcode: str) -> Callable[[Any, Value], FormattedConstant]:
    def method(self: Value, other: Value) -> FormattedConstant:
        return _pair(self.type, opcode, self, other)

    method.__doc__ = f"Return the constant that `{opcode}` computes from this one and `other`."
    return method


def _comparison(opcode: str, sign: str) -> Callable[[Any, str, Value], FormattedConstant]:
    def method(self: Value, cmpop: str, other: Value) -> FormattedConstant:
        if cmpop not in _PREDICATES:
            raise ValueError(f"invalid comparison {cmpop!r} for {opcode}")
        prefix = "" if opcode == "icmp" and cmpop in ("==", "!=") else sign
        result: Type = IntType(1)
        if isinstance(self.type, VectorType):
            result = VectorType(result, self.type.count, self.type.scalable)
        return _pair(result, f"{opcode} {prefix}{_PREDICATES[cmpop]}", self, other)

    method.__doc__ = "Compare this constant with `other`, as the builder's method does."
    return method


def _cast(
    opcode: str, source: type[Type] = Type, target: type[Type] = Type
) -> Callable[[Any, Type], Any]:
    nouns = {IntType: "integer", PointerType: "pointer", Type: "IR"}

    def method(self: Value, typ: Type) -> Any:
        if not isinstance(self.type, source):
            raise TypeError(f"can only call {opcode}() on {nouns[source]} type, not '{self.type}'")
        if not isinstance(typ, target):
            raise TypeError(f"can only {opcode}() to {nouns[target]} type, not '{typ}'")
        return self if typ == self.type else _expression(typ, opcode, [self], f" to {typ}")

    method.__doc__ = f"Return the constant that `{opcode}` makes of this one."
    return method


class _ConstOpMixin(Value):
    """The operations on constants and on the addresses of globals."""

    add, sub, mul, fadd, fsub, fmul = map(_binary, ["add", "sub", "mul", "fadd", "fsub", "fmul"])
    udiv, sdiv, fdiv = map(_binary, ["udiv", "sdiv", "fdiv"])
    urem, srem, frem = map(_binary, ["urem", "srem", "frem"])
    shl, lshr, ashr, and_, or_, xor = map(_binary, ["shl", "lshr", "ashr", "and", "or", "xor"])
    icmp_signed, icmp_unsigned = _comparison("icmp", "s"), _comparison("icmp", "u")
    fcmp_ordered, fcmp_unordered = _comparison("fcmp", "o"), _comparison("fcmp", "u")
    trunc, zext, sext, fptrunc, fpext = map(_cast, ["trunc", "zext", "sext", "fptrunc", "fpext"])
    fptoui, fptosi, uitofp, sitofp = map(_cast, ["fptoui", "fptosi", "uitofp", "sitofp"])
    bitcast = _cast("bitcast")
    ptrtoint = _cast("ptrtoint", PointerType, IntType)
    inttoptr = _cast("inttoptr", IntType, PointerType)

    def not_(self) -> FormattedConstant:
        """Return this integer with every bit flipped."""
        return _pair(self.type, "xor", self, self.type(-1))

    def neg(self) -> FormattedConstant:
        """Return the negative of this integer."""
        return _pair(self.type, "sub", self.type(0), self)

    def fneg(self) -> FormattedConstant:
        """Return the negative of this floating-point number."""
        return _expression(self.type, "fneg", [self])

    def gep(self, indices: Iterable[Value]) -> FormattedConstant:
        """Return the address that constant `indices` lead to from this pointer."""
        if not self.type.is_pointer:
            raise TypeError(f"can only call gep() on pointer constants, not '{self.type}'")
        source = getattr(self.type, "pointee", getattr(self, "value_type", None))
        if source is None:
            raise TypeError("gep() needs a pointer that has a pointee")
        indices, target = list(indices), source
        for index in indices[1:]:
            target = target._step(index)
        operands = ", ".join(map(typed, [self, *indices]))
        pointer = target.as_pointer(self.type.addrspace)
        return FormattedConstant(pointer, f"getelementptr ({source}, {operands})")


class Constant(_native.Constant, _ConstOpMixin):
    """A constant: ``Constant(typ, constant)``. Two are equal if their text is.

    `constant` is a number, a list of members, a `bytearray`, `None` for zero, `Undefined` or
    `Poison`. An integer that fits the type neither signed nor unsigned is a `ValueError`.
    """

    def _get_reference(self) -> str:
        value = self.constant
        if value is None:
            return str(self.type.null)
        if isinstance(value, _Undefined):
            return value._text
        if isinstance(value, bytes | bytearray):
            return f'c"{_native.escape(bytes(value))}"'
        return str(self.type.format_constant(value))

    def _to_string(self) -> str:
        return typed(self)

    def __str__(self) -> str:
        return self._to_string()

    def __repr__(self) -> str:
        return f"<ir.Constant type='{self.type}' value={self.constant!r}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return _native.Constant.__new__, (type(self),), (self.type, self.constant, vars(self))

    def __setstate__(self, state: tuple[Type, Any, dict[str, Any]]) -> None:
        self._hold(state[0], state[1])
        vars(self).update(state[2])

    @property
    def addrspace(self) -> int:
        """The address space of a pointer."""
        if not self.type.is_pointer:
            raise TypeError("Only pointer constant have address spaces")
        return int(self.type.addrspace)

    @classmethod
    def literal_array(cls, elems: Sequence[Value]) -> Self:
        """Return the array of these constants, which must have one type."""
        if not elems:
            raise ValueError("need at least one element")
        if any(element.type != elems[0].type for element in elems):
            raise TypeError("all elements must have the same type")
        return cls(ArrayType(elems[0].type, len(elems)), elems)

    @classmethod
    def literal_struct(cls, elems: Sequence[Value], packed: bool = False) -> Self:
        """Return the struct of these constants."""
        return cls(LiteralStructType([element.type for element in elems], packed), elems)


class FormattedConstant(Constant):
    """A constant that is given as its text, which is printed as it is."""

    #: What an expression comes to.
    _value = ""
    #: Whether an operand prints that instead, because LLVM can no longer read the expression.
    _prints_value = False

    def __init__(self, typ: Type, constant: str) -> None:
        if not isinstance(constant, str):
            raise TypeError(f"expected the text of a constant, got {constant!r}")
        self._hold(typ, constant)

    def _to_string(self) -> str:
        return str(self.constant)

    def _get_reference(self) -> str:
        return self._value if self._prints_value else str(self.constant)

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) and isinstance(other, Constant) and self.type == other.type

    __hash__ = Constant.__hash__
