"""Modules."""

from __future__ import annotations

from collections.abc import Mapping
from typing import IO, Any

from wyvir import ir
from wyvir._native.ir import quote

from .._view import LLVMException, Object, View, expect
from ._constants import Constant
from ._globals import Function, GlobalValue, GlobalVariable, wrap_global
from ._types import FunctionType, PointerType, Type, declare, ir_type, loaded_names
from ._values import operand

__all__ = ["Module", "ModuleProvider"]


class Module(View):
    """A unit of LLVM IR."""

    _type_names: dict[str, Type]

    @staticmethod
    def new(id: str) -> Module:
        """Return an empty module, with no target."""
        target = ir.Module(expect(id, str), ir.Context())
        target.triple = ""
        return Module._make(_type_names={})._show(target)

    @staticmethod
    def from_assembly(file: IO[Any]) -> Module:
        """Read a module from an open file of assembly or bitcode."""
        if not hasattr(file, "read"):
            raise LLVMException(f"expected an open file, got {type(file).__name__}")
        target = ir.parse(file.read(), str(getattr(file, "name", "<string>")))
        loaded_names.update(target.get_identified_types())
        return Module._make(_type_names={})._show(target)

    from_bitcode = from_assembly

    def to_bitcode(self, file: IO[bytes]) -> None:
        """Verify the module, and write it to a file that is open for bytes."""
        if not hasattr(file, "write"):
            raise LLVMException(f"expected an open file, got {type(file).__name__}")
        file.write(self._with({}).as_bitcode())

    @property
    def data_layout(self) -> str:
        """The text of the data layout, or ""."""
        return str(self._target.data_layout)

    @data_layout.setter
    def data_layout(self, layout: str) -> None:
        self._target.data_layout = expect(layout, str)

    @property
    def target(self) -> str:
        """The triple, or ""."""
        return str(self._target.triple)

    @target.setter
    def target(self, triple: str) -> None:
        self._target.triple = expect(triple, str)

    @property
    def global_variables(self) -> list[GlobalVariable]:
        """The variables."""
        values = self._target.global_values
        return [wrap_global(value) for value in values if isinstance(value, ir.GlobalVariable)]

    @property
    def functions(self) -> list[Function]:
        """The functions, declared or defined."""
        return list(map(wrap_global, self._target.functions))

    def add_type_name(self, name: str, ty: Type) -> None:
        """Give a type a name, which the module's assembly lists."""
        if not expect(name, str):
            raise LLVMException("a type's name cannot be empty")
        if name in self._type_names or name in self._target.get_identified_types():
            raise LLVMException(f"the module already has a type called `{name}`")
        declare(self._target, ir_type(ty))
        self._type_names[name] = ty

    def delete_type_name(self, name: str) -> None:
        """Take back a name that `add_type_name` gave."""
        if self._type_names.pop(name, None) is None:
            raise LLVMException(f"no type has been given the name `{name}`")

    def add_global_variable(self, ty: Type, name: str) -> GlobalVariable:
        """Add a variable. A name that is taken gets a suffix."""
        return expect(self._add(ir.GlobalVariable, ty, name), GlobalVariable)

    def add_function(self, ty: FunctionType, name: str) -> Function:
        """Add a function. A name that is taken gets a suffix."""
        return expect(self._add(ir.Function, expect(ty, FunctionType), name), Function)

    def add_alias(self, value: Constant, name: str) -> GlobalValue:
        """Add another name for an address. A name that is taken gets a suffix."""
        pointer = expect(expect(value, Constant).type, PointerType)
        target = operand(value, self._target)
        return self._add(ir.GlobalAlias, pointer.pointee, name, target, pointer.address_space)

    def get_global_variable_named(self, name: str) -> GlobalVariable:
        """Return the variable that has this name."""
        return expect(self._get(ir.GlobalVariable, name, "variable"), GlobalVariable)

    def get_function_named(self, name: str) -> Function:
        """Return the function that has this name."""
        return expect(self._get(ir.Function, name, "function"), Function)

    def get_or_insert_function(self, ty: FunctionType, name: str) -> Function:
        """Return the function that has this name and type, adding it if it is new."""
        return Function.get_or_insert(self, ty, name)

    def verify(self) -> None:
        """Raise, with the lines at fault, unless the module is valid."""
        self._with({}).verify()

    def _add(self, cls: Any, ty: Type, name: str, *rest: object) -> GlobalValue:
        declare(self._target, ir_type(ty))
        unique = self._target.get_unique_name(expect(name, str))
        return expect(wrap_global(cls(self._target, ir_type(ty), unique, *rest)), GlobalValue)

    def _get(self, cls: type, name: str, noun: str) -> object:
        found = self._target.globals.get(name)
        if not isinstance(found, cls):
            raise LLVMException(f"the module has no {noun} called `{name}`")
        return wrap_global(found)

    def _show(self, target: Any) -> Module:
        """Become the view of `target`."""
        self._target, target._view = target, self
        return self

    def _with(self, texts: Mapping[str, str]) -> ir.Module:
        """Return a copy that is only for printing, in which some globals have other text."""
        target = self._target
        # A type that was refined after the module met it may have brought others.
        named = map(ir_type, self._type_names.values())
        declare(target, *target.get_identified_types().values(), *named)
        copy = ir.Module()
        vars(copy).update(vars(target), globals={**target.globals, **texts})
        return copy

    def _alone(self, function: ir.Function) -> ir.Module:
        """Return a copy for printing, in which only `function` has its body."""
        stubs = {}
        for other in self._target.functions:
            if other is not function and not other.is_declaration:
                header: list[str] = []
                other.descr_prototype(header)
                stubs[other.name] = "".join(header) + "{ unreachable }"
        return self._with(stubs)

    def __str__(self) -> str:
        header, rest = str(self._with({})).partition("\n\n")[::2]
        lines = [header.rstrip("\n"), ""]
        for name, view in self._type_names.items():
            ty = ir_type(view)
            if isinstance(ty, ir.IdentifiedStructType):
                ty = "opaque" if ty.is_opaque else ty.structure_repr()
            lines.append(f"%{quote(name)} = type {ty}")
        return "\n".join([*lines, rest])


class ModuleProvider(Object):
    """What llvm-py hands to an engine or a pass manager in the place of a module."""

    module: Module

    @staticmethod
    def new(module: Module) -> ModuleProvider:
        """Return a provider of `module`, which stays usable."""
        return ModuleProvider._make(module=expect(module, Module))


def provided(source: Module | ModuleProvider) -> Module:
    """Return the module that an argument is, or provides."""
    return source.module if isinstance(source, ModuleProvider) else expect(source, Module)
