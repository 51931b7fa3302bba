"""The base of types, and those that are not made of members."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence

import wyvir
from wyvir._native import ir as _native

from .._value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self

    from ..context import Context


class Type(_native.Type):
    """The base of all types. Calling a type makes a constant of it.

    A subclass of your own gives its text from `_to_string`.
    """

    is_pointer = False
    #: The text of the constant that `None` stands for.
    null = "zeroinitializer"

    def _to_string(self) -> str:
        raise NotImplementedError(f"{type(self).__name__} must define _to_string()")

    def _clear_string_cache(self) -> None:
        """Do nothing, since no text is cached."""

    def __repr__(self) -> str:
        return f"<{type(self)} {self}>"

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self._arguments()
        if arguments is None:
            return _native.Type.__new__, (type(self),), vars(self)
        return type(self), arguments

    def _arguments(self) -> tuple[Any, ...] | None:
        """Return what the class makes this type from."""
        return None

    def get_abi_size(self, target_data: object, context: Context | None = None) -> int:
        """Return the distance in bytes between two values of this type in an array."""
        return self._measure(str(target_data))[0]

    def get_abi_alignment(self, target_data: object, context: Context | None = None) -> int:
        """Return the alignment of this type in bytes."""
        return self._measure(str(target_data))[1]

    def get_element_offset(
        self, target_data: object, ndx: int, context: Context | None = None
    ) -> int:
        """Return the offset in bytes of field `ndx` of a struct."""
        offsets = self._measure(str(target_data))[2]
        if not 0 <= ndx < len(offsets):
            raise ValueError(f"Could not determine the offset of field {ndx}: {self} has none")
        return offsets[ndx]

    def format_constant(self, value: Any) -> str:
        """Return the text of the constant of this type that holds `value`."""
        return str(value)

    def wrap_constant_value(self, value: Any) -> Any:
        """Return what a constant of this type holds when it is made from `value`."""
        return value


class _Keyword(Type):
    """A type that one word spells."""

    _keyword: ClassVar[str]

    def __init__(self) -> None:
        self._define(self._keyword, (), None)

    def _arguments(self) -> tuple[Any, ...]:
        return ()

    @classmethod
    def from_llvm(cls, typeref: Any, ir_ctx: Context) -> Self:
        """Return the type that a `binding.TypeRef` of this kind is."""
        return cls()


class VoidType(_Keyword):
    """The result of a function or an instruction that has none."""

    _keyword = "void"


class MetaDataType(_Keyword):
    """The type of metadata."""

    _keyword = "metadata"


class LabelType(_Keyword):
    """The type of a basic block. No two are equal."""

    _keyword = "label"

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)


class TokenType(_Keyword):
    """The type of an exception pad, and of other values that cannot be copied."""

    _keyword = "token"
    null = "none"


class IntType(Type):
    """An integer of `bits` bits, with no sign of its own."""

    null = "0"
    _instances: ClassVar[dict[tuple[type, int], Any]] = {}
    width: int

    def __new__(cls, bits: int) -> Self:
        self: Self | None = cls._instances.get((cls, bits))
        if self is None:
            self = super().__new__(cls)
            self._define("int", (), _count(bits, "a width"))
            self.width = operator.index(bits)
            if bits <= 128:
                cls._instances[cls, bits] = self
        return self

    def _arguments(self) -> tuple[Any, ...]:
        return (self.width,)

    @property
    def intrinsic_name(self) -> str:
        """How the type is spelled in the name of an intrinsic."""
        return str(self)

    def format_constant(self, value: Any) -> str:
        if isinstance(value, bool):
            return str(value).lower() if self.width == 1 else str(int(value))
        if isinstance(value, int) and value.bit_length() > 4096:
            # Python refuses to write so many decimal digits.
            return f"u0x{value % (1 << self.width):X}"
        return str(int(value) if isinstance(value, int) else value)

    def wrap_constant_value(self, value: Any) -> Any:
        if value is None:
            return 0
        if hasattr(value, "__index__"):
            number = operator.index(value)
            if (~number << 1 | 1 if number < 0 else number).bit_length() > self.width:
                raise ValueError(f"{value} does not fit in {self}, signed or unsigned")
        return value

    @classmethod
    def from_llvm(cls, typeref: Any, ir_ctx: Context) -> IntType:
        """Return the type that a `binding.TypeRef` of this kind is."""
        return IntType(typeref.type_width)


class _BaseFloatType(_Keyword):
    null = "0.0"
    _instances: ClassVar[dict[type, Any]] = {}
    #: How the type is spelled in the name of an intrinsic.
    intrinsic_name: ClassVar[str]

    def __new__(cls) -> Self:
        self: Self | None = cls._instances.get(cls)
        if self is None:
            self = cls._instances[cls] = super().__new__(cls)
            self._define(cls._keyword, (), None)
        return self

    def __init__(self) -> None:
        pass

    def format_constant(self, value: Any) -> str:
        return _native.spell_float(self, float(value))


class HalfType(_BaseFloatType):
    """A 16-bit IEEE floating-point number."""

    _keyword, intrinsic_name = "half", "f16"


class BFloatType(_BaseFloatType):
    """A 16-bit floating-point number with the range of a `FloatType`."""

    _keyword, intrinsic_name = "bfloat", "bf16"


class FloatType(_BaseFloatType):
    """A 32-bit IEEE floating-point number."""

    _keyword, intrinsic_name = "float", "f32"


class DoubleType(_BaseFloatType):
    """A 64-bit IEEE floating-point number."""

    _keyword, intrinsic_name = "double", "f64"


class X86FP80Type(_BaseFloatType):
    """The 80-bit floating-point number of x87."""

    _keyword, intrinsic_name, null = "x86_fp80", "f80", "zeroinitializer"


class FP128Type(_BaseFloatType):
    """A 128-bit IEEE floating-point number."""

    _keyword, intrinsic_name, null = "fp128", "f128", "zeroinitializer"


class PPCFP128Type(_BaseFloatType):
    """PowerPC's pair of doubles."""

    _keyword, intrinsic_name, null = "ppc_fp128", "ppcf128", "zeroinitializer"


class PointerType(Type):
    """A pointer. One that is given a `pointee` remembers it, for `load`, `gep` and `call`.

    An opaque pointer equals every pointer of its address space.
    """

    is_opaque = True
    is_pointer = True
    null = "null"
    addrspace: int

    def __new__(cls, pointee: Type | None = None, addrspace: int = 0) -> Any:
        if pointee is None:
            return _pointer(cls, (), addrspace)
        return _checked([pointee])[0].as_pointer(addrspace)

    def __init__(self, pointee: Type | None = None, addrspace: int = 0) -> None:
        pass

    def __reduce__(self) -> tuple[Any, ...]:
        return PointerType, (self._first_part, self.addrspace)

    @property
    def intrinsic_name(self) -> str:
        """How the type is spelled in the name of an intrinsic."""
        shows_pointee = wyvir.ir.ir_layer_typed_pointers_enabled
        pointee = getattr(self._first_part, "intrinsic_name", "") if shows_pointee else ""
        return f"p{self.addrspace}{pointee}"

    @classmethod
    def from_llvm(cls, typeref: Any, ir_ctx: Context) -> PointerType:
        """Return the type that a `binding.TypeRef` of this kind is."""
        return PointerType(addrspace=int(str(typeref).partition("(")[2].rstrip(")") or 0))


class _TypedPointerType(PointerType):
    is_opaque = False
    #: The type that the pointer points to.
    pointee: Any = _native.Type._first_part

    def gep(self, i: Value) -> Type:
        """Return the type that the index `i` leads to."""
        return self._step(i)


def _pointer(cls: type[PointerType], parts: Sequence[Type], addrspace: int) -> PointerType:
    pointer = _native.Type.__new__(cls)
    pointer._define("pointer", parts, _count(addrspace, "an address space"))
    pointer.addrspace = addrspace
    return pointer


class FunctionType(Type):
    """The signature of a function."""

    #: The type of the result.
    return_type: Any = _native.Type._first_part

    def __init__(self, return_type: Type, args: Iterable[Type], var_arg: bool = False) -> None:
        self._args = _checked(args)
        self._var_arg = var_arg
        self._define("function", (*_checked([return_type]), *self._args), var_arg)

    def _arguments(self) -> tuple[Any, ...]:
        return self.return_type, self._args, self._var_arg

    @property
    def args(self) -> tuple[Type, ...]:
        """The types of the fixed parameters."""
        return self._args

    @property
    def var_arg(self) -> bool:
        """Whether more arguments may follow."""
        return self._var_arg

    @classmethod
    def from_llvm(cls, typeref: Any, ir_ctx: Context) -> FunctionType:
        """Return the type that a `binding.TypeRef` of this kind is."""
        result, *parameters = (part.as_ir(ir_ctx) for part in typeref.elements)
        return FunctionType(result, parameters, typeref.is_function_vararg)


class _VerbatimType(Type):
    """A type of which only the text is known."""

    def __init__(self, text: str) -> None:
        self._define("verbatim", (), text)

    def __reduce__(self) -> tuple[Any, ...]:
        return _VerbatimType, (str(self),)


class TargetExtType(_VerbatimType):
    """A type that only a target knows, such as ``target("spirv.Event")``."""

    def __init__(self, name: str, types: Iterable[Type] = (), ints: Iterable[int] = ()) -> None:
        parts = [_native.quote(name), *_checked(types), *map(operator.index, ints)]
        super().__init__(f"target({', '.join(map(str, parts))})")


def _count(number: int, what: str) -> int:
    if operator.index(number) < 0:
        raise ValueError(f"{what} cannot be negative, as {number} is")
    return operator.index(number)


def _checked(types: Iterable[Type]) -> tuple[Type, ...]:
    types = tuple(types)
    for item in types:
        if not isinstance(item, Type):
            raise TypeError(f"expected an IR type, got {item!r}")
    return types
