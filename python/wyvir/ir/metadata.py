"""Metadata. `Module.add_metadata` and `Module.add_debug_info` make nodes, and merge equal ones."""

from __future__ import annotations

from collections.abc import Iterable

from wyvir._native import ir as _native

from ._value import NamedValue, Value, typed
from .constants import Constant
from .types import MetaDataType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .module import Module

_METADATA = MetaDataType()


def _quoted(text: str | bytes) -> str:
    return f'"{_native.escape(text.encode() if isinstance(text, str) else text)}"'


class MetaDataString(NamedValue):
    """A string as metadata."""

    def __init__(self, parent: Module, string: str) -> None:
        super().__init__(parent, _METADATA, "")
        self.string = string

    def _get_reference(self) -> str:
        return "!" + _quoted(self.string)

    _to_string = _get_reference

    def descr(self, buf: list[str]) -> None:
        buf += self.get_reference(), "\n"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MetaDataString) and self.string == other.string

    def __hash__(self) -> int:
        return hash(self.string)


class MetaDataArgument(Value):
    """A plain value as the argument for a `metadata` parameter. A call wraps one by itself."""

    def __init__(self, value: Value) -> None:
        if not isinstance(value, Value):
            raise TypeError(f"expected an IR value, got {value!r}")
        self.type = _METADATA
        self.wrapped_value = value

    def _get_reference(self) -> str:
        return typed(self.wrapped_value)

    __str__ = _get_reference


class NamedMetaData:
    """A named list of nodes, such as ``!llvm.module.flags``."""

    def __init__(self, parent: Module) -> None:
        self.parent = parent
        self.operands: list[Value] = []

    def add(self, md: Value) -> None:
        """Append a node."""
        self.operands.append(md)


class _Node(NamedValue):
    """A numbered node of a module."""

    name_prefix = "!"
    #: Whether the node stays apart from equal ones.
    is_distinct = False

    def __init__(self, parent: Module, name: str) -> None:
        # Nodes are numbered apart from globals, so "0" may name one of each.
        self.parent = parent
        self.type = _METADATA
        self._name = name
        parent.metadata.append(self)

    def _get_reference(self) -> str:
        return "!" + self._name


class MDValue(_Node):
    """A tuple of metadata. Assign to the `operands` of a distinct one to make it hold itself."""

    def __init__(self, parent: Module, values: Iterable[Value], name: str) -> None:
        self.operands = tuple(values)
        super().__init__(parent, name)

    def descr(self, buf: list[str]) -> None:
        items = ", ".join(map(_item, self.operands))
        buf += "distinct " * self.is_distinct, f"!{{ {items} }}", "\n"


def _item(value: Value | None) -> str:
    if value is None:
        return "null"
    if not isinstance(value.type, MetaDataType):
        return typed(value)
    is_null = isinstance(value, Constant) and value.constant is None
    return "null" if is_null else value.get_reference()


class DIToken:
    """A bare word in a debug-info node, such as ``DW_LANG_Python``."""

    def __init__(self, value: str) -> None:
        self.value = value


class DIValue(_Node):
    """A debug-info node: a kind such as "DIFile", and pairs of a field and its value."""

    def __init__(
        self,
        parent: Module,
        is_distinct: bool,
        kind: str,
        operands: Iterable[tuple[str, Any]],
        name: str,
    ) -> None:
        self.is_distinct = is_distinct
        self.kind = kind
        self.operands = tuple(operands)
        for _, value in self.operands:
            if not isinstance(value, int | str | DIToken | Value | None):
                raise TypeError(f"invalid operand type for debug info: {value!r}")
        super().__init__(parent, name)

    def descr(self, buf: list[str]) -> None:
        fields = ", ".join(f"{key}: {_field(value)}" for key, value in self.operands)
        buf += "distinct " * bool(self.is_distinct), f"!{self.kind}({fields})", "\n"


def _field(value: int | str | DIToken | Value | None) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, str):
        return _quoted(value)
    return value.value if isinstance(value, DIToken) else _item(value)


class ParsedNode(_Node):
    """A node that `parse` has read, as its `text`."""

    def __init__(self, parent: Module, text: str) -> None:
        self.text = text
        super().__init__(parent, str(len(parent.metadata)))

    def descr(self, buf: list[str]) -> None:
        buf += self.text, "\n"
