"""The bases of all values."""

from __future__ import annotations

from wyvir._native import ir as _native

from ._utils import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .instructions import Instruction


def typed(value: Value) -> str:
    """Return the text of an operand, after its type."""
    if not hasattr(value, "get_reference"):
        raise TypeError(f"expected an IR value, got {value!r}")
    return f"{value.type} {value.get_reference()}"


class Value:
    """The base of everything that can be an operand."""

    type: Any

    def get_reference(self) -> str:
        """Return the text that stands for the value as an operand."""
        return self._get_reference()

    def _get_reference(self) -> str:
        raise NotImplementedError(f"{type(self).__name__} must define get_reference()")

    def _clear_string_cache(self) -> None:
        """Do nothing, since no text is cached."""

    def __repr__(self) -> str:
        return f"<ir.{type(self).__name__} type='{self.type}' ...>"

    @property
    def function_type(self) -> Any:
        """The type of the function that the value is, or points to."""
        from .types import FunctionType

        signature = getattr(self.type, "pointee", self.type)
        if not isinstance(signature, FunctionType):
            hint = "; give the call a `function_type`" if self.type.is_pointer else ""
            raise TypeError(f"Not a function: {self.type}{hint}")
        return signature


class NamedValue(Value):
    """A value that is referred to by a name, which is unique in its parent."""

    name_prefix = "%"
    #: Whether a name that is taken gets a suffix, rather than being an error.
    deduplicate_name = True

    def __init__(self, parent: Any, type: Any, name: str) -> None:
        self.parent = parent
        self.type = type
        self._name: str = parent.scope.register(name, self.deduplicate_name)

    @property
    def name(self) -> str:
        """The name, without its prefix."""
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._name = self.parent.scope.register(name, self.deduplicate_name)

    def _get_reference(self) -> str:
        return self.name_prefix + _native.quote(self._name)

    def descr(self, buf: list[str]) -> None:
        """Append the text that defines the value to `buf`."""
        raise NotImplementedError(f"{type(self).__name__} must define descr()")

    def _to_string(self) -> str:
        pieces = [] if str(self.type) == "void" else [self.get_reference(), " = "]
        self.descr(pieces)
        return "".join(pieces).rstrip()

    def __str__(self) -> str:
        return self._to_string()

    def __repr__(self) -> str:
        return f"<ir.{type(self).__name__} {self.name!r} of type '{self.type}'>"

    def _functions(self) -> list[Any]:
        """Return the functions that may use the value."""
        return list(self.parent.functions)

    @property
    def users(self) -> list[Instruction]:
        """The instructions that have this value as an operand."""
        return [user for function in self._functions() for user in function._users(self)]

    def replace_all_uses_with(self, new: Value) -> None:
        """Make `new` the operand of every instruction that has this value as one."""
        if new.type != self.type and str(new.type) != str(self.type):
            raise TypeError(f"cannot replace a value of type {self.type} by one of {new.type}")
        for user in self.users:
            user.replace_usage(self, new)


class LocalValue(_native.Local, NamedValue):
    """A handle on an argument, a block or an instruction of a function's body."""

    def _functions(self) -> list[Any]:
        return [self.function]

    def __reduce__(self) -> tuple[Any, ...]:
        return _local, (type(self), self.function, self._slot), vars(self) or None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


def _local(cls: type[LocalValue], function: Any, slot: tuple[int, int]) -> LocalValue:
    """Return a handle of a function that is being unpickled, which does not yet know its class."""
    handle: LocalValue = function._local(*slot)
    handle.__class__ = cls
    handle._pin()
    return handle


class HasMetadata:
    """What instructions and globals share."""

    @lazy
    def metadata(self) -> dict[str, Any]:
        """The attached nodes, by kind. A global may have a list of nodes of one kind."""
        return {}

    def set_metadata(self, name: str, node: Value) -> None:
        """Attach a node, of a kind such as "dbg" or "range"."""
        if not isinstance(node, Value):
            raise TypeError(f"expected a metadata node, got {node!r}")
        self.metadata[name] = node

    def _attachments(self) -> list[str]:
        return [
            f"!{metadata_name(kind)} {node.get_reference()}"
            for kind, nodes in self.metadata.items()
            for node in (nodes if isinstance(nodes, list) else [nodes])
        ]

    def _stringify_metadata(self, leading_comma: bool = False) -> str:
        text = ", ".join(self._attachments())
        return ", " + text if text and leading_comma else text


def metadata_name(name: str) -> str:
    """Return a name as it stands after ``!``, where it has escapes and no quotes."""
    plain = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-$._"
    return "".join(
        chr(byte) if byte in plain or (position and 48 <= byte <= 57) else f"\\{byte:02x}"
        for position, byte in enumerate(name.encode())
    )
