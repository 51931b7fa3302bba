"""Sets of attributes, which are read each time that their owner is printed."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from wyvir._native import ir as _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._value import Value

# LLVM's parser turns these into `memory(...)`.
_OLD_MEMORY = {"argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly"}

# Without a type in brackets, these take the one that the argument points to.
_TYPED = {"byref", "byval", "elementtype", "inalloca", "preallocated", "sret"}


class AttributeSet(set[str]):
    """A set of attributes, each as LLVM spells it.

    An attribute is a keyword, a keyword with arguments such as ``memory(read)``, or a string
    attribute in its quotes, such as ``"frame-pointer"="all"``.
    """

    _known: Collection[str] = ()
    _takes_strings = True

    def __init__(self, args: str | Iterable[str] = ()) -> None:
        super().__init__()
        for name in [args] if isinstance(args, str) else args:
            self.add(name)

    def add(self, name: str) -> None:
        """Add an attribute, which must be one that LLVM has."""
        keyword = name.replace(" ", "(").partition("(")[0]
        is_string = self._takes_strings and name.startswith('"')
        if not (is_string or name in self._known or keyword in self._known):
            raise ValueError(f"unknown attr {name!r} for {type(self).__name__}")
        super().add(name)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), (list(self), vars(self))

    def __setstate__(self, state: tuple[list[str], dict[str, Any]]) -> None:
        self.update(state[0])
        vars(self).update(state[1])

    def _expand(self, name: str, typ: Any) -> str:
        return name

    def _to_list(self, typ: Any) -> list[str]:
        """Return the text of each attribute, for a value of type `typ`."""
        return [self._expand(name, typ) for name in sorted(self)]


class FastMathFlags(AttributeSet):
    """The fast-math flags of a call."""

    _known: frozenset[str] = frozenset(
        {"afn", "arcp", "contract", "fast", "ninf", "nnan", "nsz", "reassoc"}
    )
    _takes_strings = False


class CallInstrAttributes(AttributeSet):
    """The attributes of a call as a whole."""

    _known = _native.ATTRIBUTES | _OLD_MEMORY


class FunctionAttributes(AttributeSet):
    """The attributes of a function."""

    _known = _native.ATTRIBUTES | _OLD_MEMORY
    #: The alignment of the stack in bytes, or 0.
    alignstack = 0
    #: The function that handles exceptions.
    personality: Value | None = None

    def add(self, name: str) -> None:
        if {"alwaysinline", "noinline"} <= {name, *self}:
            raise ValueError("Can't have alwaysinline and noinline")
        super().add(name)

    def _to_list(self, typ: Any) -> list[str]:
        return sorted(self) + ([f"alignstack({self.alignstack:d})"] if self.alignstack else [])


class ArgumentAttributes(AttributeSet):
    """The attributes of an argument or a result."""

    _known = dict.fromkeys(_native.ATTRIBUTES | {"nocapture"}, False) | dict.fromkeys(_TYPED, True)
    #: The alignment of the address in bytes, or 0.
    align = 0
    #: How many bytes at the address can be read, or 0.
    dereferenceable = 0
    #: How many bytes at the address can be read unless it is null, or 0.
    dereferenceable_or_null = 0

    def _expand(self, name: str, typ: Any) -> str:
        if name not in _TYPED:
            return name
        if not hasattr(typ, "pointee"):
            raise ValueError(f"{typ} has no pointee, so write the attribute as '{name}(TYPE)'")
        return f"{name}({typ.pointee})"

    def _to_list(self, typ: Any) -> list[str]:
        texts = super()._to_list(typ)
        if self.align:
            texts.append(f"align {self.align:d}")
        if self.dereferenceable:
            texts.append(f"dereferenceable({self.dereferenceable:d})")
        if self.dereferenceable_or_null:
            texts.append(f"dereferenceable_or_null({self.dereferenceable_or_null:d})")
        return texts
