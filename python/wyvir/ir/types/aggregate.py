"""Vectors, arrays and structs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from wyvir._native import ir as _native

from .._value import Value, typed
from .simple import Type, _checked, _count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..context import Context


class _Repeat(Sequence["Type"]):
    """One type, `count` times over."""

    def __init__(self, item: Type, count: int) -> None:
        self._item = item
        self._positions = range(count)

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, index: Any) -> Any:
        found = self._positions[index]
        return _Repeat(self._item, len(found)) if isinstance(found, range) else self._item


class _Sequential(Type):
    """What arrays and vectors share."""

    #: The type of each element.
    element: Any = _native.Type._first_part
    _count: int

    @property
    def count(self) -> int:
        """The number of elements."""
        return self._count

    @property
    def elements(self) -> Sequence[Type]:
        """The type of each element."""
        return _Repeat(self.element, self._count)

    def __len__(self) -> int:
        return self._count

    def gep(self, i: Value) -> Type:
        """Return the type that the index `i` leads to."""
        return self._step(i)


class VectorType(_Sequential):
    """`count` lanes of one type, or if it is `scalable` a multiple of that many."""

    def __init__(self, element: Type, count: int, scalable: bool = False) -> None:
        self._count = _count(count, "a length")
        self._scalable = bool(scalable)
        self._define("vector", _checked([element]), (self._count, self._scalable))

    def _arguments(self) -> tuple[Any, ...]:
        return self.element, self._count, self._scalable

    @property
    def scalable(self) -> bool:
        """Whether the length is multiplied by `vscale`."""
        return self._scalable

    @property
    def intrinsic_name(self) -> str:
        """How the type is spelled in the name of an intrinsic."""
        return f"{'nx' * self._scalable}v{self._count}{self.element.intrinsic_name}"

    def format_constant(self, value: Any) -> str:
        if self._scalable:
            lane = value[0].get_reference()
            return lane if lane in ("undef", "poison") else f"splat ({typed(value[0])})"
        return f"<{', '.join(map(typed, value))}>"

    def wrap_constant_value(self, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return (value if isinstance(value, Value) else self.element(value),) * self._count
        lanes = _members(self, self.elements, value)
        if self._scalable and len(set(lanes)) > 1:
            raise ValueError(f"all lanes of a constant of type {self} must be the same")
        return lanes

    @classmethod
    def from_llvm(cls, typeref: Any, ir_ctx: Context) -> VectorType:
        """Return the type that a `binding.TypeRef` of this kind is."""
        [element] = typeref.elements
        return VectorType(element.as_ir(ir_ctx), typeref.element_count, "<vscale" in str(typeref))


class Aggregate(Type):
    """The base of arrays and structs."""

    def wrap_constant_value(self, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return value
        return _members(self, getattr(self, "elements", None) or (), value)


class ArrayType(_Sequential, Aggregate):
    """`count` elements of one type."""

    def __init__(self, element: Type, count: int) -> None:
        self._count = _count(count, "a length")
        self._define("array", _checked([element]), self._count)

    def _arguments(self) -> tuple[Any, ...]:
        return self.element, self._count

    def format_constant(self, value: Any) -> str:
        return f"[{', '.join(map(typed, value))}]"

    @classmethod
    def from_llvm(cls, typeref: Any, ir_ctx: Context) -> ArrayType:
        """Return the type that a `binding.TypeRef` of this kind is."""
        [element] = typeref.elements
        return ArrayType(element.as_ir(ir_ctx), typeref.element_count)


class BaseStructType(Aggregate):
    """The base of structs."""

    _elements: tuple[Type, ...] | None = None
    _packed = False

    def _update(self) -> None:
        """Tell the core about a change of the fields or the packing."""
        self._define("struct", self._elements or (), self._packed)

    @property
    def elements(self) -> Any:
        """The types of the fields, or None if the struct is opaque."""
        return self._elements

    @elements.setter
    def elements(self, elements: Iterable[Type] | None) -> None:
        self._elements = None if elements is None else _checked(elements)
        self._update()

    @property
    def packed(self) -> bool:
        """Whether the fields lie end to end, with no padding."""
        return self._packed

    @packed.setter
    def packed(self, packed: bool) -> None:
        self._packed = bool(packed)
        self._update()

    @property
    def is_opaque(self) -> bool:
        """Whether the fields are unknown."""
        return self._elements is None

    def __len__(self) -> int:
        return len(self._elements or ())

    def __bool__(self) -> bool:
        return self._elements != ()

    def __iter__(self) -> Iterator[Type]:
        return iter(self._elements or ())

    def _enclose(self, items: Iterable[str]) -> str:
        text = "{" + ", ".join(items) + "}"
        return f"<{text}>" if self._packed else text

    def structure_repr(self) -> str:
        """Return the text of the fields, in their brackets."""
        return self._enclose(map(str, self))

    def format_constant(self, value: Any) -> str:
        return self._enclose(map(typed, value))

    def gep(self, i: Value) -> Type:
        """Return the type of the field that the constant `i` chooses."""
        return self._step(i)

    @classmethod
    def from_llvm(cls, typeref: Any, ir_ctx: Context) -> BaseStructType:
        """Return the type that a `binding.TypeRef` of this kind is."""
        if not typeref.is_literal_struct:
            return ir_ctx.get_identified_type(typeref.name)
        fields = [field.as_ir(ir_ctx) for field in typeref.elements]
        return LiteralStructType(fields, typeref.is_packed_struct)


class LiteralStructType(BaseStructType):
    """A struct that has no name, and equals any other with the same fields."""

    def __init__(self, elems: Iterable[Type], packed: bool = False) -> None:
        self._packed = bool(packed)
        self.elements = elems

    def _arguments(self) -> tuple[Any, ...]:
        return self._elements, self._packed


class IdentifiedStructType(BaseStructType):
    """A struct that is known by its name. `Context.get_identified_type` makes one."""

    def __init__(self, context: Context | None, name: str | int, packed: bool = False) -> None:
        if name == "":
            raise ValueError("a named struct needs a name")
        self.context = context
        self._name = name
        self._packed = bool(packed)
        self._define("named", (), name)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (None, self._name), vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._update()

    def _update(self) -> None:
        self._set_body(self._elements or (), None if self.is_opaque else self._packed)

    @property
    def name(self) -> str | int:
        """The name, or the number of a struct that was parsed without one."""
        return self._name

    def get_declaration(self) -> str:
        """Return the line that defines the struct."""
        return f"{self} = type {'opaque' if self.is_opaque else self.structure_repr()}"

    def set_body(self, *elems: Type) -> None:
        """Give an opaque struct its fields."""
        if not self.is_opaque:
            raise RuntimeError(f"{self._name} is already defined")
        self.elements = elems


def _members(whole: Type, types: Sequence[Type], values: Sequence[Any]) -> list[Value]:
    """Return the members of a constant, with plain Python values made constants."""
    if len(values) != len(types):
        raise ValueError(f"wrong constant size for {whole}: got {len(values)} elements")
    return [it if isinstance(it, Value) else types[n](it) for n, it in enumerate(values)]
