"""What all of llvm-py's classes share: how they are made, compared, and how they fail."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, Self, TypeVar

_T = TypeVar("_T")


class LLVMException(Exception):
    """Any mistake in a call of llvm-py's API."""


def _translated(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def method(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise LLVMException(str(error)) from error

    return method


class Object:
    """An object that comes from a static method, and whose methods raise `LLVMException`."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        name = type(self).__name__
        raise LLVMException(f"a {name} comes from a static method such as `new`, not from {name}()")

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if name.startswith("_"):
                continue
            if isinstance(member, FunctionType):
                setattr(cls, name, _translated(member))
            elif isinstance(member, staticmethod):
                setattr(cls, name, staticmethod(_translated(member.__func__)))
            elif isinstance(member, property) and member.fget:
                write = member.fset and _translated(member.fset)
                setattr(cls, name, property(_translated(member.fget), write, doc=member.__doc__))

    @classmethod
    def _make(cls, **fields: Any) -> Self:
        self = object.__new__(cls)
        vars(self).update(fields)
        return self


class View(Object):
    """A module, a type or a value. Two are equal if their assembly is."""

    _target: Any

    def as_ir(self) -> Any:
        """Return the object of `wyvir.ir` that this is a view of."""
        return self._target

    def __str__(self) -> str:
        return str(self.as_ir())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {getattr(self._target, 'name', self._target)}>"

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, View) and str(self) == str(other))

    def __hash__(self) -> int:
        # The text can change while the object is a key.
        return 0


def expect(value: object, cls: type[_T]) -> _T:
    """Return an argument, which must be of the class `cls`."""
    if not isinstance(value, cls):
        raise LLVMException(f"expected {cls.__name__}, got {type(value).__name__}")
    return value


def keyword(table: Mapping[int, str], number: int, prefix: str) -> str:
    """Return the keyword for one of the constants whose names start with `prefix`."""
    if number not in table:
        raise LLVMException(f"{number!r} is not one of the {prefix}* constants")
    return table[number]


def keyword_property(field: str, table: Mapping[int, str], prefix: str) -> Any:
    """Return an attribute that shows a keyword of `wyvir.ir` as one of llvm-py's constants."""

    def read(self: View) -> int:
        word = getattr(self.as_ir(), field) or ""
        for number, known in table.items():
            if known == word:
                return number
        raise LLVMException(f"`{word}` has no {prefix}* constant")

    def write(self: View, number: int) -> None:
        setattr(self.as_ir(), field, keyword(table, number, prefix))

    return property(read, write, doc=f"One of the {prefix}* constants.")
