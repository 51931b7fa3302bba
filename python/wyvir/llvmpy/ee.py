"""llvm-py's `llvm.ee`: running functions, with the JIT or with LLVM's interpreter."""

from __future__ import annotations

import builtins
import operator
import re
from collections.abc import Iterable
from typing import Any

from wyvir import ir
from wyvir._native import binding, jit
from wyvir.target import DataLayout, TargetMachine

from ._view import LLVMException, Object, expect
from .core import (
    Constant,
    Function,
    GlobalVariable,
    IntegerType,
    Module,
    ModuleProvider,
    PointerType,
    Type,
)
from .core._module import provided
from .core._types import ir_type

__all__ = [
    "BO_BIG_ENDIAN",
    "BO_LITTLE_ENDIAN",
    "ExecutionEngine",
    "GenericValue",
    "LLVMException",
    "TargetData",
]

BO_BIG_ENDIAN = 0
BO_LITTLE_ENDIAN = 1


class TargetData(Object):
    """A data layout. Sizes and alignments are in bytes, but for `size`."""

    _layout: DataLayout

    @staticmethod
    def new(layout: str) -> TargetData:
        """Return the layout that a `target datalayout` string describes."""
        return TargetData._make(_layout=DataLayout(layout))

    @property
    def byte_order(self) -> int:
        """`BO_BIG_ENDIAN` or `BO_LITTLE_ENDIAN`."""
        return BO_BIG_ENDIAN if self._layout.byte_order == "big" else BO_LITTLE_ENDIAN

    @property
    def pointer_size(self) -> int:
        """The size of a pointer."""
        return self._layout.pointer_size()

    @property
    def target_integer_type(self) -> IntegerType:
        """The integer type that is as wide as a pointer."""
        return Type.int(self._layout.pointer_bits())

    def size(self, ty: Type) -> int:
        """Return the bits in a value."""
        return self._layout.size_in_bits(ir_type(ty))

    def store_size(self, ty: Type) -> int:
        """Return how many bytes a store may write."""
        return self._layout.store_size(ir_type(ty))

    def abi_size(self, ty: Type) -> int:
        """Return the distance between two values in an array."""
        return self._layout.alloc_size(ir_type(ty))

    def abi_alignment(self, ty: Type) -> int:
        """Return the alignment that the ABI requires."""
        return self._layout.abi_align(ir_type(ty))

    def callframe_alignment(self, ty: Type) -> int:
        """Return the alignment in a call frame."""
        return self._layout.call_frame_align(ir_type(ty))

    def preferred_alignment(self, ty: Type) -> int:
        """Return the alignment that is fastest."""
        return self._layout.preferred_align(ir_type(ty))

    def element_at_offset(self, ty: Type, ofs: int) -> int:
        """Return the index of the field of a struct that an offset lies in."""
        field = self._layout.struct_layout(ir_type(ty)).field_at(ofs)
        if field is None:
            raise LLVMException(f"{ty} has no field at offset {ofs}")
        return field

    def offset_of_element(self, ty: Type, el: int) -> int:
        """Return the offset of a field of a struct."""
        return int(ir_type(ty).get_element_offset(self._layout, el))

    def __str__(self) -> str:
        return str(self._layout)


class GenericValue(Object):
    """An argument or a result of `ExecutionEngine.run_function`."""

    _type: ir.Type
    _value: Any

    @staticmethod
    def int(ty: Type, n: builtins.int) -> GenericValue:
        """Return an integer, which must fit the type as a signed or an unsigned number."""
        value = Constant.int(ty, n).as_ir().constant
        return GenericValue._make(_type=ir_type(ty), _value=operator.index(value))

    int_signed = int

    @staticmethod
    def real(ty: Type, x: float) -> GenericValue:
        """Return a `float` or a `double`."""
        if not isinstance(ir_type(ty), ir.FloatType | ir.DoubleType):
            raise LLVMException(f"expected the type float or double, got {ty}")
        return GenericValue._make(_type=ir_type(ty), _value=float(x))

    @staticmethod
    def pointer(ty: PointerType, address: builtins.int) -> GenericValue:
        """Return a pointer of type `ty`."""
        pointer = ir_type(expect(ty, PointerType))
        return GenericValue._make(_type=pointer, _value=operator.index(address))

    def as_int(self) -> builtins.int:
        """Return an integer, read as unsigned."""
        return operator.index(self._as(ir.IntType, "an integer")) % self._range()

    def as_int_signed(self) -> builtins.int:
        """Return an integer, read as signed."""
        unsigned = self.as_int()
        return unsigned - self._range() if 2 * unsigned >= self._range() else unsigned

    def as_real(self, ty: Type) -> float:
        """Return a floating-point number, whose type must be `ty`."""
        if ir_type(ty) != self._type:
            raise LLVMException(f"the value has the type {self._type}, not {ty}")
        return float(self._as(ir.FloatType | ir.DoubleType, "a floating-point number"))

    def as_pointer(self) -> builtins.int:
        """Return the address in a pointer."""
        return operator.index(self._as(ir.PointerType, "a pointer") or 0)

    def _range(self) -> builtins.int:
        return 1 << expect(self._type, ir.IntType).width

    def _as(self, cls: Any, noun: str) -> Any:
        if not isinstance(self._type, cls):
            raise LLVMException(f"the value has the type {self._type}, and is not {noun}")
        return self._value


class ExecutionEngine(Object):
    """Runs the functions of a module as it is at each call. Its variables keep their values."""

    _module: Module
    _interprets: bool
    #: The text of the module when it last ran.
    _text = ""
    #: Every version of the code, latest last. The older ones hold the variables.
    _versions: list[Any]
    #: The address of each variable that has been set up, by the identity of its view.
    _variables: dict[int, tuple[GlobalVariable, int]]

    @staticmethod
    def new(
        provider_or_module: ModuleProvider | Module, force_interpreter: bool = False
    ) -> ExecutionEngine:
        """Return an engine for a module, which may be unfinished until a function is run."""
        module = provided(provider_or_module)
        return ExecutionEngine._make(
            _module=module, _interprets=force_interpreter, _versions=[], _variables={}
        )

    @property
    def target_data(self) -> TargetData:
        """The layout of this machine."""
        return TargetData._make(_layout=TargetMachine().data_layout)

    def run_function(self, fn: Function, args: Iterable[GenericValue]) -> GenericValue:
        """Verify the module, and call one of its functions."""
        expect(fn, Function)._enter(self._module.as_ir())
        signature, given = fn.as_ir().ftype, [expect(arg, GenericValue) for arg in args]
        types = tuple(arg._type for arg in given)
        if (types[: len(signature.args)] if signature.var_arg else types) != signature.args:
            found = ", ".join(map(str, types))
            raise LLVMException(f"`{fn.name}` has the type {signature}, and was given ({found})")
        if fn.is_declaration:
            raise LLVMException(f"`{fn.name}` has no body to run")
        code, values = self._code(), tuple(arg._value for arg in given)
        if self._interprets:
            result = code.call(fn.name, values)
        else:
            result = code.symbol(fn.name, self)(*values)
        return GenericValue._make(_type=signature.return_type, _value=result)

    def _code(self) -> Any:
        """Return the code for the module as it is now."""
        text = str(self._module._with({}))
        if text != self._text:
            variables = [
                variable
                for variable in self._module.global_variables
                if not (variable.is_declaration or variable.global_constant)
                and not variable.name.startswith("llvm.")
            ]
            load = self._interpret if self._interprets else self._compile
            self._versions.append(load(variables))
            self._text = text
        return self._versions[-1]

    def _interpret(self, variables: list[GlobalVariable]) -> jit.Interpreter:
        for variable in variables:
            if id(variable) in self._variables:
                raise LLVMException(
                    f"the module has changed, and the interpreter would lose `{variable.name}`:"
                    " make a new engine, or use the JIT"
                )
        code = jit.Interpreter(binding.Module.parse_bitcode(self._module._with({}).as_bitcode()))
        self._variables.update((id(variable), (variable, 0)) for variable in variables)
        return code

    def _compile(self, variables: list[GlobalVariable]) -> jit.Code:
        engine, module = jit.Engine.for_machine(None), self._module
        module.verify()
        texts = {it.name: _exported(str(it)) for it in [*module.functions, *variables]}
        for variable in variables:
            if id(variable) in self._variables:
                target = variable.as_ir()
                texts[target.name] = (
                    f"{target.get_reference()} = external global {target.value_type}"
                )
                engine.define(target.name, self._variables[id(variable)][1])
        if self._versions:
            texts |= {"llvm.global_ctors": "", "llvm.global_dtors": ""}
        code = engine.compile(module._with(texts).as_bitcode())
        for variable in variables:
            if id(variable) not in self._variables and not variable.thread_local:
                self._variables[id(variable)] = variable, code.address(variable.name)
        code.run_constructors()
        return code


def _exported(definition: str) -> str:
    """Return the text of a global with a linkage that lets the engine find it."""
    local = r"(?:(?:internal|private|available_externally|dso_local|hidden) )+"
    return re.sub(rf'\A(define |@"[^"]*" = ){local}', r"\1", definition)
