"""The module."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from wyvir._native import ir as _native

from ._utils import DuplicatedNameError, NameScope, lazy
from ._value import Value, metadata_name
from .constants import Constant
from .context import Context, global_context
from .functions import Function
from .global_values import GlobalValue
from .metadata import DIToken, DIValue, MDValue, MetaDataString, NamedMetaData
from .types import (
    FunctionType,
    IdentifiedStructType,
    IntType,
    MetaDataType,
    Type,
    VoidType,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["Module"]


class Module(_native.Module):
    """A unit of LLVM IR. `str` gives its text, however incomplete or wrong it is."""

    triple: str = "unknown-unknown-unknown"
    #: The data layout, as text or as a `binding.TargetData`.
    data_layout: Any = ""
    source_filename = ""
    #: Assembly at the level of the module.
    inline_asm = ""

    def __init__(self, name: str = "", context: Context = global_context) -> None:
        self.name = name
        self.context = context
        self.scope = NameScope()
        self.globals: dict[str, Any] = {}
        self.metadata: list[Any] = []
        self.namedmetadata: dict[str, NamedMetaData] = {}
        #: The selection kind of each comdat, such as "any", by name.
        self.comdats: dict[str, str] = {}

    @property
    def functions(self) -> list[Function]:
        """The functions, declared or defined."""
        return [value for value in self.globals.values() if isinstance(value, Function)]

    @property
    def global_values(self) -> Collection[GlobalValue]:
        """The functions, variables and aliases."""
        return self.globals.values()

    def get_global(self, name: str) -> Any:
        """Return the global that has this name, or raise `KeyError`."""
        return self.globals[name]

    def add_global(self, globalvalue: GlobalValue) -> None:
        """Add a global. Its constructor does this."""
        if self.globals.setdefault(globalvalue.name, globalvalue) is not globalvalue:
            raise DuplicatedNameError(globalvalue.name)

    def get_unique_name(self, name: str = "") -> str:
        """Return a name like `name` that no global has."""
        return self.scope.deduplicate(name)

    def get_identified_types(self) -> dict[str | int, IdentifiedStructType]:
        """Return the named structs of the module's context, by name."""
        return self.context.identified_types

    def declare_intrinsic(
        self, intrinsic: str, tys: Sequence[Any] = (), fnty: FunctionType | None = None
    ) -> Function:
        """Return the declaration of an intrinsic for the types `tys`, adding it if it is new.

        `IRBuilder.intrinsic` calls any intrinsic, and needs no types spelled out.
        """
        is_single = intrinsic in ("llvm.cttz", "llvm.ctlz", "llvm.fma")
        name = ".".join([intrinsic, *(it.intrinsic_name for it in (tys[:1] if is_single else tys))])
        if name not in self.globals:
            Function(self, _intrinsic_type(intrinsic, tys) if fnty is None else fnty, name)
        return self.globals[name]  # type: ignore[no-any-return]

    @lazy
    def _nodes(self) -> dict[object, Any]:
        """The nodes that are not distinct, by their contents."""
        plain = [
            it for it in self.metadata if type(it) in (MDValue, DIValue) and not it.is_distinct
        ]
        return {self._contents(getattr(it, "kind", None), it.operands): it for it in plain}

    def _contents(self, kind: str | None, operands: Any) -> object:
        """Return what tells a node from others."""
        if kind is None:
            return operands
        return kind, *((key, type(it), it) for key, it in self.str_ditok_operands(operands))

    def str_ditok_operands(self, operands: Iterable[tuple[str, Any]]) -> list[tuple[str, Any]]:
        """Return fields with an encoding as its text. Other tokens are equal only to themselves."""
        return [
            (key, it.value if key == "encoding" and isinstance(it, DIToken) else it)
            for key, it in operands
        ]

    def _metadata_operand(self, item: Any) -> Value:
        if item is None:
            return Constant(MetaDataType(), None)
        if isinstance(item, str):
            return MetaDataString(self, item)
        if isinstance(item, list | tuple):
            return self.add_metadata(item)
        if not isinstance(item, Value):
            raise TypeError(f"expected a metadata value, got {item!r}")
        return item

    def add_metadata(self, operands: Sequence[Any], is_distinct: bool = False) -> MDValue:
        """Return the tuple of `operands`: values, strings, nested sequences or None."""
        if not isinstance(operands, list | tuple):
            raise TypeError(f"expected a list or tuple of metadata values, got {operands!r}")
        items = tuple(map(self._metadata_operand, operands))
        node: MDValue | None = None if is_distinct else self._nodes.get(items)
        if node is None:
            node = MDValue(self, items, str(len(self.metadata)))
            node.is_distinct = is_distinct
            if not is_distinct:
                self._nodes[items] = node
        return node

    def add_debug_info(
        self, kind: str, operands: Mapping[str, Any], is_distinct: bool = False
    ) -> DIValue:
        """Return the debug-info node of a kind such as "DIFile" that has these fields."""
        fields = [
            (key, self.add_metadata(value) if isinstance(value, list | tuple) else value)
            for key, value in operands.items()
        ]
        fields.sort(key=lambda field: field[0])
        contents = self._contents(kind, fields)
        node: DIValue | None = None if is_distinct else self._nodes.get(contents)
        if node is None:
            node = DIValue(self, is_distinct, kind, fields, str(len(self.metadata)))
            if not is_distinct:
                self._nodes[contents] = node
        return node

    def add_named_metadata(self, name: str, element: Any = None) -> NamedMetaData:
        """Return the named metadata `name`, after appending `element` if one is given."""
        if element is not None:
            element = element if isinstance(element, Value) else self.add_metadata(element)
            if not isinstance(element.type, MetaDataType):
                raise TypeError(f"wrong type for metadata element: got {element!r}")
        named = self.namedmetadata.setdefault(name, NamedMetaData(self))
        if element is not None:
            named.add(element)
        return named

    def get_named_metadata(self, name: str) -> NamedMetaData:
        """Return the named metadata `name`, or raise `KeyError`."""
        return self.namedmetadata[name]

    def verify(self) -> None:
        """Raise `ValueError`, with the lines at fault, unless the module is valid."""
        _native.verify(self.name or "<module>", str(self))

    def as_bitcode(self) -> bytes:
        """Verify the module, and return it as bitcode."""
        return _native.bitcode(self.name or "<module>", str(self))

    def _header_lines(self) -> Iterator[str]:
        yield "; ModuleID = " + _native.quote(str(self.name)).replace("\n", " ").replace("\r", " ")
        if self.source_filename:
            yield f"source_filename = {_native.quote(self.source_filename)}"
        yield f"target triple = {_native.quote(str(self.triple))}"
        yield f"target datalayout = {_native.quote(str(self.data_layout))}"
        if self.inline_asm:
            for line in self.inline_asm.removesuffix("\n").split("\n"):
                yield f"module asm {_native.quote(line)}"
        yield ""

    def _body_lines(self) -> Iterator[str]:
        for struct in list(self.get_identified_types().values()):
            yield struct.get_declaration()
        for name, kind in self.comdats.items():
            yield f"${_native.quote(name)} = comdat {kind}"
        yield from map(str, self.globals.values())

    def _metadata_lines(self) -> Iterator[str]:
        for name, named in self.namedmetadata.items():
            nodes = ", ".join(node.get_reference() for node in named.operands)
            yield f"!{metadata_name(name)} = !{{ {nodes} }}"
        yield from map(str, self.metadata)

    def _stringify_body(self) -> str:
        return "\n".join(self._body_lines())

    def _stringify_metadata(self) -> str:
        return "\n".join(self._metadata_lines())

    def __repr__(self) -> str:
        return _native.join_lines(
            [self._header_lines(), self._body_lines(), self._metadata_lines()]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Nodes cannot be hashed until they are whole again.
        state = {name: value for name, value in vars(self).items() if name != "_nodes"}
        return _native.Module.__new__, (type(self),), state


def _intrinsic_type(name: str, tys: Sequence[Type]) -> FunctionType:
    """Return the signature that llvmlite infers for an intrinsic."""
    void, i1 = VoidType(), IntType(1)
    match name, *tys:
        case ["llvm.assume"]:
            return FunctionType(void, [i1])
        case ["llvm.powi", Type() as base]:
            return FunctionType(base, [base, IntType(32)])
        case ["llvm.pow", Type() as base]:
            return FunctionType(base, [base, base])
        case ["llvm.convert.from.fp16", Type() as result]:
            return FunctionType(result, [IntType(16)])
        case ["llvm.convert.to.fp16", Type() as source]:
            return FunctionType(IntType(16), [source])
        case [_, Type() as only]:
            return FunctionType(only, [only])
        case ["llvm.memset", _, _]:
            return FunctionType(void, [tys[0], IntType(8), tys[1], i1])
        case ["llvm.cttz" | "llvm.ctlz", _, _]:
            return FunctionType(tys[0], [tys[0], i1])
        case ["llvm.memcpy" | "llvm.memmove", _, _, _]:
            return FunctionType(void, [*tys, i1])
        case ["llvm.fma", _, _, _]:
            return FunctionType(tys[0], [tys[0]] * 3)
    raise NotImplementedError(f"unknown intrinsic {name!r} with {len(tys)} types")
