"""The base of all values."""

from __future__ import annotations

from typing import Any

from wyvir import ir

from .._view import LLVMException, View, expect
from ._types import Type, wrap_type

__all__ = ["Value"]


class Value(View):
    """Anything that can be an operand."""

    @property
    def name(self) -> str:
        """The name, without its prefix. One that is taken gets a suffix."""
        return str(getattr(self.as_ir(), "name", ""))

    @name.setter
    def name(self, name: str) -> None:
        if expect(name, str) != self.name:
            self._rename(name)

    @property
    def type(self) -> Type:
        """The type."""
        return wrap_type(self.as_ir().type)

    def _rename(self, name: str) -> None:
        self.as_ir().name = name

    def _enter(self, module: ir.Module) -> None:
        """Check that the value can be used in a module, and give the module the types it needs."""
        if self.as_ir().module is not module:
            raise LLVMException(f"`{self.name}` belongs to another module")


def operand(value: Value, module: ir.Module) -> Any:
    """Return what an argument that is to be used in `module` is a view of."""
    expect(value, Value)._enter(module)
    return value.as_ir()
