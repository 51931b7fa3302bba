"""Every kind of value but instructions, under the module name that llvmlite gives them."""

from ._value import NamedValue, Value
from .attributes import ArgumentAttributes, AttributeSet, FunctionAttributes
from .constants import Constant, FormattedConstant, Poison, Undefined
from .constants import _Undefined as _Undefined
from .functions import Argument, Block, BlockAddress, Function, ReturnValue
from .global_values import GlobalAlias, GlobalIFunc, GlobalValue, GlobalVariable
from .metadata import (
    DIToken,
    DIValue,
    MDValue,
    MetaDataArgument,
    MetaDataString,
    NamedMetaData,
    ParsedNode,
)

__all__ = [
    "Argument",
    "ArgumentAttributes",
    "AttributeSet",
    "Block",
    "BlockAddress",
    "Constant",
    "DIToken",
    "DIValue",
    "FormattedConstant",
    "Function",
    "FunctionAttributes",
    "GlobalAlias",
    "GlobalIFunc",
    "GlobalValue",
    "GlobalVariable",
    "MDValue",
    "MetaDataArgument",
    "MetaDataString",
    "NamedMetaData",
    "NamedValue",
    "ParsedNode",
    "Poison",
    "ReturnValue",
    "Undefined",
    "Value",
]
