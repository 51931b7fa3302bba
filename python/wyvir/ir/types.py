"""Types. They belong to no module, and all but a named struct are immutable."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence

import wyvir
from wyvir._native import ir as _native

from ._value import Value, typed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self

    from .context import Context

__all__ = [
    "Aggregate",
    "ArrayType",
    "BFloatType",
    "BaseStructType",
    "DoubleType",
    "FP128Type",
    "FloatType",
    "FunctionType",
    "HalfType",
    "IdentifiedStructType",
    "IntType",
    "LabelType",
    "LiteralStructType",
    "MetaDataType",
    "PPCFP128Type",
    "PointerType",
    "TargetExtType",
    "TokenType",
    "Type",
    "VectorType",
    "VoidType",
    "X86FP80Type",
]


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


class _Repeat(Sequence["Type"]):
    """One type, `count` times over."""

    def __init__(self, item: Type, count: int) -> None:
        self._item = item
        self._positions = range(count)

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, index: Any) -> Any:
        found = self._positions[index]
        return _Repeat(self._item, len(found)) if isinstance(found, range) else self._item


class _Sequential(Type):
    """What arrays and vectors share."""

    #: The type of each element.
    element: Any = _native.Type._first_part
    _count: int

    @property
    def count(self) -> int:
        """The number of elements."""
        return self._count

    @property
    def elements(self) -> Sequence[Type]:
        """The type of each element."""
        return _Repeat(self.element, self._count)

    def __len__(self) -> int:
        return self._count

    def gep(self, i: Value) -> Type:
        """Return the type that the index `i` leads to."""
        return self._step(i)


class VectorType(_Sequential):
    """`count` lanes of one type, or if it is `scalable` a multiple of that many."""

    def __init__(self, element: Type, count: int, scalable: bool = False) -> None:
        self._count = _count(count, "a length")
        self._scalable = bool(scalable)
        self._define("vector", _checked([element]), (self._count, self._scalable))

    def _arguments(self) -> tuple[Any, ...]:
        return self.element, self._count, self._scalable

    @property
    def scalable(self) -> bool:
        """Whether the length is multiplied by `vscale`."""
        return self._scalable

    @property
    def intrinsic_name(self) -> str:
        """How the type is spelled in the name of an intrinsic."""
        return f"{'nx' * self._scalable}v{self._count}{self.element.intrinsic_name}"

    def format_constant(self, value: Any) -> str:
        if self._scalable:
            lane = value[0].get_reference()
            return lane if lane in ("undef", "poison") else f"splat ({typed(value[0])})"
        return f"<{', '.join(map(typed, value))}>"

    def wrap_constant_value(self, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return (value if isinstance(value, Value) else self.element(value),) * self._count
        lanes = _members(self, self.elements, value)
        if self._scalable and len(set(lanes)) > 1:
            raise ValueError(f"all lanes of a constant of type {self} must be the same")
        return lanes

    @classmethod
    def from_llvm(cls, typeref: Any, ir_ctx: Context) -> VectorType:
        """Return the type that a `binding.TypeRef` of this kind is."""
        [element] = typeref.elements
        return VectorType(element.as_ir(ir_ctx), typeref.element_count, "<vscale" in str(typeref))


class Aggregate(Type):
    """The base of arrays and structs."""

    def wrap_constant_value(self, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return value
        return _members(self, getattr(self, "elements", None) or (), value)


class ArrayType(_Sequential, Aggregate):
    """`count` elements of one type."""

    def __init__(self, element: Type, count: int) -> None:
        self._count = _count(count, "a length")
        self._define("array", _checked([element]), self._count)

    def _arguments(self) -> tuple[Any, ...]:
        return self.element, self._count

    def format_constant(self, value: Any) -> str:
        return f"[{', '.join(map(typed, value))}]"

    @classmethod
    def from_llvm(cls, typeref: Any, ir_ctx: Context) -> ArrayType:
        """Return the type that a `binding.TypeRef` of this kind is."""
        [element] = typeref.elements
        return ArrayType(element.as_ir(ir_ctx), typeref.element_count)


class BaseStructType(Aggregate):
    """The base of structs."""

    _elements: tuple[Type, ...] | None = None
    _packed = False

    def _update(self) -> None:
        """Tell the core about a change of the fields or the packing."""
        self._define("struct", self._elements or (), self._packed)

    @property
    def elements(self) -> Any:
        """The types of the fields, or None if the struct is opaque."""
        return self._elements

    @elements.setter
    def elements(self, elements: Iterable[Type] | None) -> None:
        self._elements = None if elements is None else _checked(elements)
        self._update()

    @property
    def packed(self) -> bool:
        """Whether the fields lie end to end, with no padding."""
        return self._packed

    @packed.setter
    def packed(self, packed: bool) -> None:
        self._packed = bool(packed)
        self._update()

    @property
    def is_opaque(self) -> bool:
        """Whether the fields are unknown."""
        return self._elements is None

    def __len__(self) -> int:
        return len(self._elements or ())

    def __bool__(self) -> bool:
        return self._elements != ()

    def __iter__(self) -> Iterator[Type]:
        return iter(self._elements or ())

    def _enclose(self, items: Iterable[str]) -> str:
        text = "{" + ", ".join(items) + "}"
        return f"<{text}>" if self._packed else text

    def structure_repr(self) -> str:
        """Return the text of the fields, in their brackets."""
        return self._enclose(map(str, self))

    def format_constant(self, value: Any) -> str:
        return self._enclose(map(typed, value))

    def gep(self, i: Value) -> Type:
        """Return the type of the field that the constant `i` chooses."""
        return self._step(i)

    @classmethod
    def from_llvm(cls, typeref: Any, ir_ctx: Context) -> BaseStructType:
        """Return the type that a `binding.TypeRef` of this kind is."""
        if not typeref.is_literal_struct:
            return ir_ctx.get_identified_type(typeref.name)
        fields = [field.as_ir(ir_ctx) for field in typeref.elements]
        return LiteralStructType(fields, typeref.is_packed_struct)


class LiteralStructType(BaseStructType):
    """A struct that has no name, and equals any other with the same fields."""

    def __init__(self, elems: Iterable[Type], packed: bool = False) -> None:
        self._packed = bool(packed)
        self.elements = elems

    def _arguments(self) -> tuple[Any, ...]:
        return self._elements, self._packed


class IdentifiedStructType(BaseStructType):
    """A struct that is known by its name. `Context.get_identified_type` makes one."""

    def __init__(self, context: Context | None, name: str | int, packed: bool = False) -> None:
        if name == "":
            raise ValueError("a named struct needs a name")
        self.context = context
        self._name = name
        self._packed = bool(packed)
        self._define("named", (), name)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (None, self._name), vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._update()

    def _update(self) -> None:
        self._set_body(self._elements or (), None if self.is_opaque else self._packed)

    @property
    def name(self) -> str | int:
        """The name, or the number of a struct that was parsed without one."""
        return self._name

    def get_declaration(self) -> str:
        """Return the line that defines the struct."""
        return f"{self} = type {'opaque' if self.is_opaque else self.structure_repr()}"

    def set_body(self, *elems: Type) -> None:
        """Give an opaque struct its fields."""
        if not self.is_opaque:
            raise RuntimeError(f"{self._name} is already defined")
        self.elements = elems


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


def _members(whole: Type, types: Sequence[Type], values: Sequence[Any]) -> list[Value]:
    """Return the members of a constant, with plain Python values made constants."""
    if len(values) != len(types):
        raise ValueError(f"wrong constant size for {whole}: got {len(values)} elements")
    return [it if isinstance(it, Value) else types[n](it) for n, it in enumerate(values)]


_KEYWORDS = {cls._keyword: cls for cls in _Keyword.__subclasses__() if cls is not _BaseFloatType}
_KEYWORDS |= {cls._keyword: cls for cls in _BaseFloatType.__subclasses__()}


def make_type(context: Context | None, kind: str, parts: list[Type], detail: Any) -> Type:
    """Return the type that the extension describes. This is the reverse of `Type._define`."""
    match kind:
        case "pointer":
            return _pointer(_TypedPointerType if parts else PointerType, parts, detail)
        case "int":
            return IntType(detail)
        case "array":
            return ArrayType(parts[0], detail)
        case "vector":
            return VectorType(parts[0], *detail)
        case "struct":
            return LiteralStructType(parts, detail)
        case "named":
            return (
                context.get_identified_type(detail)
                if context
                else IdentifiedStructType(None, detail)
            )
        case "function":
            return FunctionType(parts[0], parts[1:], detail)
        case "verbatim":
            return _VerbatimType(detail)
    return _KEYWORDS[kind]()
