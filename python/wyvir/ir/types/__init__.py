"""Types. They belong to no module, and all but a named struct are immutable."""

from __future__ import annotations

from .aggregate import (
    Aggregate,
    ArrayType,
    BaseStructType,
    IdentifiedStructType,
    LiteralStructType,
    VectorType,
)
from .simple import (
    BFloatType,
    DoubleType,
    FloatType,
    FP128Type,
    FunctionType,
    HalfType,
    IntType,
    LabelType,
    MetaDataType,
    PointerType,
    PPCFP128Type,
    TargetExtType,
    TokenType,
    Type,
    VoidType,
    X86FP80Type,
    _Keyword,
    _pointer,
    _TypedPointerType,
    _VerbatimType,
)
from .simple import _BaseFloatType as _BaseFloatType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..context import Context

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
