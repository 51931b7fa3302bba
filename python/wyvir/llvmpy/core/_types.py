"""Types. An opaque type is a named struct, and refining it gives the struct its fields."""

from __future__ import annotations

import builtins
import itertools
from collections.abc import Iterable
from typing import Any

from wyvir import ir

from .._view import LLVMException, Object, View, expect
from . import _enums

__all__ = [
    "ArrayType",
    "FunctionType",
    "IntegerType",
    "PointerType",
    "StructType",
    "Type",
    "TypeHandle",
    "VectorType",
]

#: The names of the structs in modules that were read, which a new opaque type must not take.
loaded_names: set[object] = set()
_opaque_names = (name for n in itertools.count() if (name := f"opaque.{n}") not in loaded_names)


class Type(View):
    """The base of all types, whose static methods make them."""

    @staticmethod
    def int(bits: builtins.int = 32) -> IntegerType:
        """Return the integer type of a width."""
        if bits == 0:
            raise LLVMException("an integer has at least one bit")
        return IntegerType._make(_target=ir.IntType(bits))

    @staticmethod
    def float() -> Type:
        """Return the 32-bit floating-point type."""
        return wrap_type(ir.FloatType())

    @staticmethod
    def double() -> Type:
        """Return the 64-bit floating-point type."""
        return wrap_type(ir.DoubleType())

    @staticmethod
    def x86_fp80() -> Type:
        """Return the 80-bit floating-point type of x87."""
        return wrap_type(ir.X86FP80Type())

    @staticmethod
    def fp128() -> Type:
        """Return the 128-bit IEEE floating-point type."""
        return wrap_type(ir.FP128Type())

    @staticmethod
    def ppc_fp128() -> Type:
        """Return PowerPC's pair of doubles."""
        return wrap_type(ir.PPCFP128Type())

    @staticmethod
    def function(ret: Type, params: Iterable[Type], vararg: bool = False) -> FunctionType:
        """Return a signature."""
        signature = ir.FunctionType(ir_type(ret), map(ir_type, params), bool(vararg))
        return FunctionType._make(_target=signature)

    @staticmethod
    def struct(types: Iterable[Type]) -> StructType:
        """Return a struct of these fields."""
        return StructType._make(_target=ir.LiteralStructType(map(ir_type, types)))

    @staticmethod
    def packed_struct(types: Iterable[Type]) -> StructType:
        """Return a struct of these fields, with no padding."""
        return StructType._make(_target=ir.LiteralStructType(map(ir_type, types), packed=True))

    @staticmethod
    def array(ty: Type, count: builtins.int) -> ArrayType:
        """Return an array of `count` elements."""
        return ArrayType._make(_target=ir.ArrayType(ir_type(ty), count))

    @staticmethod
    def pointer(ty: Type, addrspc: builtins.int = 0) -> PointerType:
        """Return a pointer to `ty`."""
        return PointerType._make(_target=ir_type(ty).as_pointer(addrspc))

    @staticmethod
    def vector(ty: Type, count: builtins.int) -> VectorType:
        """Return a vector of `count` lanes."""
        return VectorType._make(_target=ir.VectorType(ir_type(ty), count))

    @staticmethod
    def void() -> Type:
        """Return the type of no result."""
        return wrap_type(ir.VoidType())

    @staticmethod
    def label() -> Type:
        """Return the type of a basic block."""
        return wrap_type(ir.LabelType())

    @staticmethod
    def opaque() -> StructType:
        """Return a new type, which `refine` can later make a struct."""
        return StructType._make(_target=ir.IdentifiedStructType(None, next(_opaque_names)))

    @property
    def kind(self) -> builtins.int:
        """One of the TYPE_* constants."""
        if isinstance(self._target, ir.BaseStructType) and self._target.is_opaque:
            return _enums.TYPE_OPAQUE
        for cls, kind, _ in _KINDS:
            if isinstance(self._target, cls):
                return kind
        raise LLVMException(f"{self} has no TYPE_* constant")

    def refine(self, ty: Type) -> None:
        """Make this opaque type the struct `ty`, which may point to it. The two become one type."""
        if self.kind != _enums.TYPE_OPAQUE:
            raise LLVMException(f"only an opaque type can be refined, and {self} is not one")
        if expect(ty, Type).kind != _enums.TYPE_STRUCT:
            raise LLVMException(f"an opaque type can be refined only to a struct, not to {ty}")
        if self._target.name in (it.name for it in named_structs([ty._target], pointees=False)):
            raise LLVMException("a struct cannot contain itself, only a pointer to itself")
        self._target.packed, self._target.elements = ty._target.packed, ty._target.elements
        if isinstance(ty._target, ir.LiteralStructType):
            ty._target = self._target


def _part(field: str, doc: str) -> Any:
    return property(lambda self: wrap_type(getattr(self._target, field)), doc=doc)


def _field(field: str, doc: str) -> Any:
    return property(lambda self: getattr(self._target, field), doc=doc)


class IntegerType(Type):
    """An integer, with no sign of its own."""

    width = _field("width", "The number of bits.")


class FunctionType(Type):
    """The signature of a function."""

    return_type = _part("return_type", "The type of the result.")
    vararg = _field("var_arg", "Whether more arguments may follow.")

    @property
    def args(self) -> list[Type]:
        """The types of the fixed parameters."""
        return list(map(wrap_type, self._target.args))

    @property
    def arg_count(self) -> int:
        """The number of fixed parameters."""
        return len(self._target.args)


class StructType(Type):
    """A struct, or an opaque type, which has no fields yet."""

    packed = _field("packed", "Whether the fields lie end to end.")

    @property
    def elements(self) -> list[Type]:
        """The types of the fields."""
        return list(map(wrap_type, self._target))

    @property
    def element_count(self) -> int:
        """The number of fields."""
        return len(self._target)


class ArrayType(Type):
    """A number of elements of one type."""

    element = _part("element", "The type of each element.")
    count = _field("count", "The number of elements.")


class VectorType(Type):
    """A number of lanes of one type."""

    element = _part("element", "The type of each lane.")
    count = _field("count", "The number of lanes.")


class PointerType(Type):
    """A pointer."""

    address_space = _field("addrspace", "The number of the address space.")

    @property
    def pointee(self) -> Type:
        """The type that is pointed to."""
        if self._target.is_opaque:
            raise LLVMException(f"`{self}` does not say what it points to: bitcast it first")
        return wrap_type(self._target.pointee)


class TypeHandle(Object):
    """Holds an opaque type while it is refined, to make a recursive type."""

    #: The type, which is the struct once it has been refined.
    type: Type

    @staticmethod
    def new(abstract_ty: Type) -> TypeHandle:
        """Return a handle on a type."""
        return TypeHandle._make(type=expect(abstract_ty, Type))


_KINDS: list[tuple[type[ir.Type], int, type[Type]]] = [
    (ir.IntType, _enums.TYPE_INTEGER, IntegerType),
    (ir.PointerType, _enums.TYPE_POINTER, PointerType),
    (ir.VoidType, _enums.TYPE_VOID, Type),
    (ir.FloatType, _enums.TYPE_FLOAT, Type),
    (ir.DoubleType, _enums.TYPE_DOUBLE, Type),
    (ir.X86FP80Type, _enums.TYPE_X86_FP80, Type),
    (ir.FP128Type, _enums.TYPE_FP128, Type),
    (ir.PPCFP128Type, _enums.TYPE_PPC_FP128, Type),
    (ir.LabelType, _enums.TYPE_LABEL, Type),
    (ir.FunctionType, _enums.TYPE_FUNCTION, FunctionType),
    (ir.BaseStructType, _enums.TYPE_STRUCT, StructType),
    (ir.ArrayType, _enums.TYPE_ARRAY, ArrayType),
    (ir.VectorType, _enums.TYPE_VECTOR, VectorType),
]


def wrap_type(target: ir.Type) -> Type:
    """Return the view of a type."""
    view = next((view for cls, _, view in _KINDS if isinstance(target, cls)), Type)
    return view._make(_target=target)


def ir_type(ty: Type) -> Any:
    """Return what an argument that must be a type is a view of."""
    return expect(ty, Type)._target


def is_real(ty: Any) -> bool:
    """Return whether a type of `wyvir.ir` is floating-point, or a vector of that."""
    return isinstance(ty.element if isinstance(ty, ir.VectorType) else ty, ir.types._BaseFloatType)


def named_structs(types: Iterable[Any], pointees: bool = True) -> list[ir.IdentifiedStructType]:
    """Return the named structs that types of `wyvir.ir` are made of."""
    found, seen, pending = [], set(), list(types)
    while pending:
        ty = pending.pop()
        if id(ty) in seen:
            continue
        seen.add(id(ty))
        if isinstance(ty, ir.IdentifiedStructType):
            found.append(ty)
        if isinstance(ty, ir.BaseStructType):
            pending += ty
        elif isinstance(ty, ir.FunctionType):
            pending += ty.return_type, *ty.args
        elif isinstance(ty, ir.ArrayType | ir.VectorType):
            pending.append(ty.element)
        elif pointees and hasattr(ty, "pointee"):
            pending.append(ty.pointee)
    return found


def declare(module: ir.Module, *types: Any) -> None:
    """Have a module define the named structs that types of `wyvir.ir` are made of."""
    for struct in named_structs(types):
        known = module.context.identified_types.setdefault(struct.name, struct)
        if known is not struct and list(known) != list(struct):
            raise LLVMException(f"the module already has another type called {struct}")
