"""Debug info, without spelling out its nodes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ._value import Value
from .builder import IRBuilder
from .functions import Function
from .global_values import GlobalVariable
from .instructions.base import VOID
from .metadata import DIToken, DIValue
from .module import Module
from .types import IntType

__all__ = ["DIBuilder"]


class DIBuilder:
    """Describes one source file of a module to debuggers. There is nothing to finalise.

    Sizes and offsets are in bits. A type of None is `void`.
    """

    def __init__(
        self,
        module: Module,
        filename: str,
        directory: str = ".",
        *,
        language: str = "C",
        producer: str = "",
        optimized: bool = False,
    ) -> None:
        self.module = module
        self.file = self._node("DIFile", filename=filename, directory=directory)
        self._globals = module.add_metadata([], is_distinct=True)
        self._expression = self._node("DIExpression")
        self.unit = self._node(
            "DICompileUnit",
            distinct=True,
            language=DIToken(f"DW_LANG_{language}"),
            file=self.file,
            producer=producer,
            isOptimized=optimized,
            emissionKind=DIToken("FullDebug"),
            globals=self._globals,
        )
        module.add_named_metadata("llvm.dbg.cu", self.unit)
        flags, i32 = module.add_named_metadata("llvm.module.flags"), IntType(32)
        if not any("Debug Info Version" in str(flag) for flag in flags.operands):
            flags.add(module.add_metadata([i32(2), "Debug Info Version", i32(3)]))

    def _node(self, kind: str, distinct: bool = False, **fields: object) -> DIValue:
        return self.module.add_debug_info(kind, fields, distinct)

    def _tagged(self, kind: str, tag: str, **fields: object) -> DIValue:
        return self.module.add_debug_info(kind, {"tag": DIToken(f"DW_TAG_{tag}"), **fields})

    def basic_type(self, name: str, size: int, encoding: str = "signed") -> DIValue:
        """Describe a number, whose `encoding` is such as "unsigned", "float" or "boolean"."""
        return self._node(
            "DIBasicType", name=name, size=size, encoding=DIToken(f"DW_ATE_{encoding}")
        )

    def pointer_type(self, pointee: DIValue | None, size: int = 64) -> DIValue:
        """Describe a pointer."""
        return self._tagged("DIDerivedType", "pointer_type", baseType=pointee, size=size)

    def array_type(self, element: DIValue, count: int) -> DIValue:
        """Describe an array."""
        return self._tagged(
            "DICompositeType",
            "array_type",
            baseType=element,
            size=_size(element) * count,
            elements=[self._node("DISubrange", count=count)],
        )

    def struct_type(self, name: str, size: int, line: int = 0) -> DIValue:
        """Describe a struct. `add_members` gives it fields, which may then point to it."""
        return self._node(
            "DICompositeType",
            distinct=True,
            tag=DIToken("DW_TAG_structure_type"),
            name=name,
            file=self.file,
            line=line,
            size=size,
            elements=self.module.add_metadata([], is_distinct=True),
        )

    def add_members(self, struct: DIValue, members: Iterable[tuple[str, DIValue, int]]) -> None:
        """Add fields to a struct, each as its name, its type and its offset."""
        dict(struct.operands)["elements"].operands += tuple(
            self._tagged(
                "DIDerivedType",
                "member",
                name=name,
                scope=struct,
                baseType=typ,
                size=_size(typ),
                offset=offset,
            )
            for name, typ, offset in members
        )

    def function(
        self,
        function: Function,
        line: int,
        result: DIValue | None = None,
        parameters: Sequence[DIValue] = (),
        name: str | None = None,
    ) -> DIValue:
        """Describe a function that has a body, and return its scope."""
        scope = self._node(
            "DISubprogram",
            distinct=True,
            name=name or function.name,
            linkageName=function.name if name else "",
            scope=self.file,
            file=self.file,
            line=line,
            scopeLine=line,
            type=self._node("DISubroutineType", types=[result, *parameters]),
            spFlags=DIToken("DISPFlagDefinition"),
            unit=self.unit,
        )
        function.set_metadata("dbg", scope)
        return scope

    def lexical_block(self, scope: DIValue, line: int, column: int = 0) -> DIValue:
        """Return a scope inside another."""
        return self._node(
            "DILexicalBlock", True, scope=scope, file=self.file, line=line, column=column
        )

    def location(self, scope: DIValue, line: int, column: int = 0) -> DIValue:
        """Return a place in the source, to assign to `IRBuilder.debug_metadata`."""
        return self._node("DILocation", scope=scope, line=line, column=column)

    def local_variable(
        self, scope: DIValue, name: str, typ: DIValue, line: int, arg: int = 0
    ) -> DIValue:
        """Describe a variable, or with `arg` the parameter of that number, counting from 1."""
        return self._node(
            "DILocalVariable", scope=scope, name=name, type=typ, file=self.file, line=line, arg=arg
        )

    def global_variable(self, variable: GlobalVariable, typ: DIValue, line: int) -> None:
        """Describe a global variable."""
        described = self._node(
            "DIGlobalVariable",
            distinct=True,
            name=variable.name,
            scope=self.unit,
            file=self.file,
            line=line,
            type=typ,
            isLocal=variable.linkage in ("internal", "private"),
            isDefinition=True,
        )
        node = self._node("DIGlobalVariableExpression", var=described, expr=self._expression)
        variable.set_metadata("dbg", node)
        self._globals.operands += (node,)

    def declare(self, builder: IRBuilder, variable: DIValue, address: Value) -> None:
        """Say that a local variable lives at `address`."""
        self._record(builder, "#dbg_declare", variable, address)

    def value(self, builder: IRBuilder, variable: DIValue, value: Value) -> None:
        """Say that a local variable has `value` from the builder's position on."""
        self._record(builder, "#dbg_value", variable, value)

    def _record(self, builder: IRBuilder, kind: str, variable: DIValue, value: Value) -> None:
        fields = dict(variable.operands)
        record = builder._emit(kind, VOID, [variable, self._expression, value])
        record._location = self.location(fields["scope"], fields["line"])


def _size(typ: DIValue) -> int:
    return int(dict(typ.operands)["size"])
