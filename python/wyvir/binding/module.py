"""Modules inside LLVM."""

import warnings
from collections.abc import Iterator

from wyvir._native import binding as _native
from wyvir.binding.context import ContextRef
from wyvir.binding.ffi import ObjectRef, expect, lock
from wyvir.binding.typeref import TypeRef
from wyvir.binding.value import ValueRef

__all__ = ["ModuleRef", "parse_assembly", "parse_bitcode"]


def parse_assembly(llvmir: str, context: ContextRef | None = None) -> "ModuleRef":
    """Read a module from LLVM's text form. Raises `RuntimeError` on a syntax error."""
    try:
        with lock:
            return ModuleRef(_native.Module.parse(llvmir))._warn()
    except RuntimeError as error:
        raise RuntimeError(f"LLVM IR parsing error\n{error}") from None


def parse_bitcode(bitcode: bytes, context: ContextRef | None = None) -> "ModuleRef":
    """Read a module from bitcode. Raises `RuntimeError` if that is damaged."""
    try:
        with lock:
            return ModuleRef(_native.Module.parse_bitcode(bytes(memoryview(bitcode))))._warn()
    except RuntimeError as error:
        raise RuntimeError(f"LLVM bitcode parsing error\n{error}") from None


class ModuleRef(ObjectRef):
    """A module inside LLVM, from `parse_assembly` or `parse_bitcode`. `str` gives its text."""

    #: Whether an engine has the module, and will close it.
    _owned = False

    def __init__(self, native: _native.Module) -> None:
        self._native = native

    def close(self) -> None:
        """Free the module, unless an engine owns it. Closing twice does no harm."""
        if not self._owned:
            super().close()

    def _dispose(self) -> None:
        self._native.close()

    def _warn(self) -> "ModuleRef":
        """Pass on LLVM's warnings, as coming from whoever called this one's caller."""
        for message in self._native.take_warnings():
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        return self

    def __str__(self) -> str:
        with lock:
            return self._native.text()

    def as_bitcode(self) -> bytes:
        """Return the module's bitcode. It must be valid."""
        with lock:
            return self._native.bitcode()

    def clone(self) -> "ModuleRef":
        """Return an independent copy. The module must be valid."""
        with lock:
            return ModuleRef(self._native.clone())

    def verify(self) -> None:
        """Raise `RuntimeError` if the module is not valid."""
        with lock:
            self._native.verify()

    def link_in(self, other: "ModuleRef", preserve: bool = False) -> None:
        """Link `other` into this module, and then close it unless `preserve` is true."""
        with lock:
            self._native.link(expect(other, ModuleRef)._native)
        # They say only that the triples or layouts differ, as a new `ir.Module`'s always do.
        self._native.take_warnings()
        if not preserve:
            other.close()

    @property
    def name(self) -> str:
        """The module's identifier."""
        return self._native.name

    @name.setter
    def name(self, value: str) -> None:
        self._native.name = value

    @property
    def source_file(self) -> str:
        """The module's ``source_filename``."""
        return self._native.source_filename

    @property
    def data_layout(self) -> str:
        """The data layout. It can be set from a string or a `TargetData`."""
        return self._native.data_layout

    @data_layout.setter
    def data_layout(self, value: object) -> None:
        self._native.data_layout = str(value)

    @property
    def triple(self) -> str:
        """The target triple."""
        return self._native.triple

    @triple.setter
    def triple(self, value: str) -> None:
        self._native.triple = value

    @property
    def functions(self) -> Iterator[ValueRef]:
        """The functions, declared or defined."""
        return (ValueRef(each, "function", self) for each in self._native.functions())

    @property
    def global_variables(self) -> Iterator[ValueRef]:
        """The global variables."""
        return (ValueRef(each, "global", self) for each in self._native.variables())

    @property
    def struct_types(self) -> Iterator[TypeRef]:
        """The named struct types that the module uses."""
        return map(TypeRef, self._native.struct_types())

    def get_function(self, name: str) -> ValueRef:
        """Return the function of this name, or raise `NameError`."""
        if (found := self._native.function(name)) is None:
            raise NameError(name)
        return ValueRef(found, "function", self)

    def get_global_variable(self, name: str) -> ValueRef:
        """Return the global variable of this name, or raise `NameError`."""
        if (found := self._native.variable(name)) is None:
            raise NameError(name)
        return ValueRef(found, "global", self)

    def get_struct_type(self, name: str) -> TypeRef:
        """Return the struct type of this name, or raise `NameError`."""
        if (found := self._native.struct_type(name)) is None:
            raise NameError(name)
        return TypeRef(found)
