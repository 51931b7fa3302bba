"""The types of modules inside LLVM."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from typing import Any

from wyvir import ir
from wyvir._native import binding as _native
from wyvir.binding.ffi import ObjectRef

__all__ = ["TypeKind", "TypeRef"]


class TypeKind(enum.IntEnum):
    """What sort of type a `TypeRef` is."""

    void = 0
    half = 1
    float = 2
    double = 3
    x86_fp80 = 4
    fp128 = 5
    ppc_fp128 = 6
    label = 7
    integer = 8
    function = 9
    struct = 10
    array = 11
    pointer = 12
    vector = 13
    metadata = 14
    x86_mmx = 15
    token = 16
    scalable_vector = 17
    bfloat = 18
    x86_amx = 19
    target_extension = 20


_TypeKindToIRType: dict[TypeKind, Any] = {
    TypeKind.void: ir.VoidType,
    TypeKind.half: ir.HalfType,
    TypeKind.float: ir.FloatType,
    TypeKind.double: ir.DoubleType,
    TypeKind.integer: ir.IntType,
    TypeKind.function: ir.FunctionType,
    TypeKind.struct: ir.LiteralStructType,
    TypeKind.array: ir.ArrayType,
    TypeKind.pointer: ir.PointerType,
    TypeKind.vector: ir.VectorType,
}


class TypeRef(ObjectRef):
    """A type. It outlives its module, and equals the same type of any other."""

    def __init__(self, native: _native.Type) -> None:
        self._native = native

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TypeRef) and self._native == other._native

    def __hash__(self) -> int:
        return hash(self._native)

    def __str__(self) -> str:
        return str(self._native)

    def __repr__(self) -> str:
        return f"<TypeRef {self}>"

    def _of_kind(self, kind: str) -> _native.Type:
        if self._native.kind != kind:
            raise ValueError(f"Type {self} is not a {kind}")
        return self._native

    @property
    def name(self) -> str:
        """A named struct's name; for any other type, the empty string."""
        return self._native.name or ""

    @property
    def type_kind(self) -> TypeKind:
        """What sort of type it is."""
        return TypeKind[self._native.kind]

    @property
    def type_width(self) -> int:
        """The bits in a number or a vector of numbers; for any other type, 0."""
        return self._native.bits

    @property
    def is_struct(self) -> bool:
        """Whether it is a struct."""
        return self._native.kind == "struct"

    @property
    def is_pointer(self) -> bool:
        """Whether it is a pointer."""
        return self._native.kind == "pointer"

    @property
    def is_array(self) -> bool:
        """Whether it is an array."""
        return self._native.kind == "array"

    @property
    def is_vector(self) -> bool:
        """Whether it is a vector, fixed or scalable."""
        return self._native.kind in ("vector", "scalable_vector")

    @property
    def is_function(self) -> bool:
        """Whether it is a function's type."""
        return self._native.kind == "function"

    @property
    def is_function_vararg(self) -> bool:
        """Whether a function takes further arguments."""
        return self._of_kind("function").variadic

    @property
    def is_packed_struct(self) -> bool:
        """Whether a struct has no padding."""
        return bool(self._of_kind("struct").packed)

    @property
    def is_literal_struct(self) -> bool:
        """Whether a struct has no name."""
        return self._of_kind("struct").name is None

    @property
    def is_opaque_struct(self) -> bool:
        """Whether a struct has no body."""
        return self._of_kind("struct").packed is None

    @property
    def elements(self) -> Iterator[TypeRef]:
        """A struct's fields, a sequence's element, or a function's result and parameters."""
        if self.is_pointer:
            raise ValueError(f"Type {self} is a pointer, which does not know what it points to")
        return map(TypeRef, self._native.parts)

    @property
    def element_count(self) -> int:
        """The length of an array or a vector."""
        if self._native.count is None:
            raise ValueError(f"Type {self} is not an array or a vector")
        return self._native.count

    def get_function_parameters(self) -> tuple[TypeRef, ...]:
        """Return the types of a function's parameters."""
        return tuple(map(TypeRef, self._of_kind("function").parts[1:]))

    def get_function_return(self) -> TypeRef:
        """Return the type of a function's result."""
        return TypeRef(self._of_kind("function").parts[0])

    def as_ir(self, ir_ctx: ir.Context) -> ir.Type:
        """Return the same type for `wyvir.ir`, declaring any named structs in `ir_ctx`."""
        if self.type_kind not in _TypeKindToIRType:
            raise TypeError(f"{self} has no counterpart in llvmlite's IR")
        converted: ir.Type = _TypeKindToIRType[self.type_kind].from_llvm(self, ir_ctx)
        return converted
