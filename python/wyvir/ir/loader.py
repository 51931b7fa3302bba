"""Reading text or bitcode into the objects that a program would have built."""

from __future__ import annotations

from wyvir._native import ir as _native

from ._value import Value
from .attributes import ArgumentAttributes
from .constants import FormattedConstant
from .context import Context
from .functions import Function
from .global_values import GlobalAlias, GlobalIFunc, GlobalValue, GlobalVariable
from .instructions import CallInstr
from .metadata import ParsedNode
from .module import Module
from .types import IdentifiedStructType, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["parse"]


def parse(source: str | bytes | bytearray, name: str = "<string>") -> Module:
    """Return the editable module that text or bitcode holds, in a context of its own.

    It is not verified. Bad input is a `ValueError` that shows the line, under `name`.
    """
    loader = _Loader(name)
    _native.load(name, source.encode() if isinstance(source, str) else source, loader)
    return loader.module


class _Loader:
    """What the extension describes a module to, in the order of these methods."""

    verbatim = FormattedConstant

    def __init__(self, name: str) -> None:
        self.module = Module(name, Context())

    def start(self, file: str, triple: str, layout: str, asm: str, comdats: Any) -> None:
        module = self.module
        module.source_filename, module.triple, module.data_layout = file, triple, layout
        module.inline_asm = asm
        module.comdats.update(comdats)

    def struct(self, struct: IdentifiedStructType, fields: list[Type], packed: bool) -> None:
        struct.packed, struct.elements = packed, fields

    def node(self, text: str) -> ParsedNode:
        return ParsedNode(self.module, text)

    def declare(self, kind: str, name: str, typ: Any, addrspace: int) -> GlobalValue:
        if kind == "function":
            return Function(self.module, typ, name, addrspace)
        if kind == "variable":
            return GlobalVariable(self.module, typ, name, addrspace)
        cls = GlobalAlias if kind == "alias" else GlobalIFunc
        return cls(self.module, typ, name, Value(), addrspace)

    def named_metadata(self, name: str, nodes: list[Value]) -> None:
        self.module.add_named_metadata(name).operands.extend(nodes)

    def call(self, call: CallInstr, whole: list[str], result: list[str], args: Any) -> None:
        call.attributes.update(whole)
        call.return_attributes.update(result)
        for position, attributes in enumerate(args):
            if attributes:
                call.arg_attributes.setdefault(position, ArgumentAttributes()).update(attributes)

    def define(self, value: Any, **fields: Any) -> None:
        for kind, node in fields.pop("metadata"):
            earlier = value.metadata.get(kind, [])
            earlier = earlier if isinstance(earlier, list) else [earlier]
            value.metadata[kind] = [*earlier, node] if earlier else node
        if attributes := fields.pop("attributes", ()):
            value.attributes.update(attributes)
        if attributes := fields.pop("return_attributes", ()):
            value.return_value.attributes.update(attributes)
        for position, attributes in enumerate(fields.pop("arg_attributes", ())):
            value.args[position].attributes.update(attributes)
        if (personality := fields.pop("personality", None)) is not None:
            value.attributes.personality = personality
        for field, setting in fields.items():
            is_default = (field, setting) in (("linkage", "external"), ("visibility", "default"))
            if setting and not is_default:
                setattr(value, field, setting)
