"""Functions, global variables and aliases. Each has one view, which outlives passes."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from wyvir import ir

from .._view import LLVMException, View, expect, keyword, keyword_property
from . import _enums
from ._constants import Constant
from ._locals import Argument, BasicBlock, attribute_keywords
from ._types import FunctionType, Type, ir_type
from ._values import Value, operand

if TYPE_CHECKING:
    from ._module import Module

__all__ = ["Function", "GlobalValue", "GlobalVariable"]

_STORAGE_CLASSES = ("dllimport", "dllexport")


def _field(field: str, cls: type, doc: str) -> Any:
    def write(self: View, value: object) -> None:
        setattr(self.as_ir(), field, expect(value, cls))

    return property(lambda self: getattr(self.as_ir(), field) or cls(), write, doc=doc)


class GlobalValue(Constant):
    """What a module defines or declares. As an operand it is its address."""

    visibility = keyword_property("visibility", _enums._VISIBILITIES, "VISIBILITY_")
    section = _field("section", str, 'The name of the section, or "".')
    alignment = _field("align", int, "The alignment in bytes, or 0.")

    def as_ir(self) -> Any:
        """Return the object of `wyvir.ir` that this is a view of, until passes replace it."""
        target = self._target
        if target.parent._view.as_ir().globals.get(target.name) is not target:
            raise LLVMException(f"`{target.name}` was deleted, or a pass removed or retyped it")
        return target

    @property
    def module(self) -> Module:
        """The module that it is in."""
        return self.as_ir().parent._view  # type: ignore[no-any-return]

    @property
    def linkage(self) -> int:
        """One of the LINKAGE_* constants."""
        word = self.as_ir().linkage or self.as_ir().storage_class
        return next(number for number, known in _enums._LINKAGES.items() if known == word)

    @linkage.setter
    def linkage(self, linkage: int) -> None:
        word, target = keyword(_enums._LINKAGES, linkage, "LINKAGE_"), self.as_ir()
        target.linkage, target.storage_class = (
            ("", word) if word in _STORAGE_CLASSES else (word, "")
        )

    @property
    def is_declaration(self) -> bool:
        """Whether it is defined elsewhere."""
        return bool(getattr(self.as_ir(), "is_declaration", False))

    def delete(self) -> None:
        """Remove it from its module, in which nothing may use it."""
        target = self.as_ir()
        module = target.parent
        if _mentions(target, [it for it in module.globals.values() if it is not target]):
            raise LLVMException(f"`{target.name}` cannot be deleted, since it is in use")
        del module.globals[target.name]
        module.scope._used.remove(target.name)

    def _rename(self, name: str) -> None:
        target = self.as_ir()
        old, module = target.name, target.parent
        was = ir.NamedValue.__new__(ir.GlobalValue)
        was._name = old
        target.name = module.get_unique_name(name)
        module.scope._used.remove(old)
        if _mentions(was, module.globals.values()):
            new, target.name = target.name, old
            module.scope._used.remove(new)
            raise LLVMException(f"`{old}` cannot be renamed, since a constant spells its name")

    def _enter(self, module: ir.Module) -> None:
        if self.as_ir().parent is not module:
            raise LLVMException(f"`{self.name}` belongs to another module")

    def __str__(self) -> str:
        return str(self.as_ir())


def _mentions(target: ir.GlobalValue, definitions: Any) -> bool:
    """Return whether the text of some definition has the name of `target`."""
    spellings = rf"{re.escape(target.get_reference())}|@{re.escape(target.name)}(?![-\w$.])"
    return any(re.search(spellings, str(definition)) for definition in definitions)


class GlobalVariable(GlobalValue):
    """A variable. It is only declared until it has an initializer."""

    global_constant = _field("global_constant", bool, "Whether it is never written.")
    thread_local = _field("thread_local", bool, "Whether each thread has its own.")

    @staticmethod
    def new(module: Module, ty: Type, name: str) -> GlobalVariable:
        """Add a variable to a module."""
        return _module(module).add_global_variable(ty, name)

    @staticmethod
    def get(module: Module, name: str) -> GlobalVariable:
        """Return a module's variable."""
        return _module(module).get_global_variable_named(name)

    @property
    def initializer(self) -> Value | None:
        """The constant that it holds at first, if any."""
        target = self.as_ir().initializer
        return None if target is None else wrap_constant(target, self.as_ir().parent)

    @initializer.setter
    def initializer(self, constant: Constant | None) -> None:
        variable = self.as_ir()
        if constant is None:
            variable.initializer = None
            return
        value, wanted = operand(expect(constant, Constant), variable.parent), variable.value_type
        is_named = isinstance(wanted, ir.IdentifiedStructType) and not wanted.is_opaque
        if is_named and value.type == ir.LiteralStructType(wanted, wanted.packed):
            # A constant struct has a type of its own, which is not the recursive one.
            value = ir.FormattedConstant(wanted, value.get_reference())
        if value.type != wanted:
            raise LLVMException(f"`{self.name}` has the type {wanted}, not {value.type}")
        variable.initializer = value

    @property
    def is_declaration(self) -> bool:
        """Whether it is defined elsewhere."""
        return self.as_ir().initializer is None


class Function(GlobalValue):
    """A function. It is a declaration until it has a block."""

    calling_convention = keyword_property("calling_convention", _enums._CONVENTIONS, "CC_")

    @staticmethod
    def new(module: Module, func_ty: FunctionType, name: str) -> Function:
        """Add a function to a module."""
        return _module(module).add_function(func_ty, name)

    @staticmethod
    def get(module: Module, name: str) -> Function:
        """Return a module's function."""
        return _module(module).get_function_named(name)

    @staticmethod
    def get_or_insert(module: Module, func_ty: FunctionType, name: str) -> Function:
        """Return a module's function of this type, adding it if it is new."""
        if name not in _module(module).as_ir().globals:
            return module.add_function(func_ty, name)
        function = module.get_function_named(name)
        if function.as_ir().ftype != ir_type(func_ty):
            raise LLVMException(f"`{name}` has the type {function.as_ir().ftype}, not {func_ty}")
        return function

    @property
    def args(self) -> list[Argument]:
        """The parameters."""
        return [Argument._make(_target=argument) for argument in self.as_ir().args]

    @property
    def basic_blocks(self) -> list[BasicBlock]:
        """The blocks, of which the first is the entry."""
        return [BasicBlock._make(_target=block) for block in self.as_ir().blocks]

    @property
    def basic_block_count(self) -> int:
        """The number of blocks."""
        return len(self.as_ir().blocks)

    def get_entry_basic_block(self) -> BasicBlock | None:
        """Return the first block, if there is one."""
        return next(iter(self.basic_blocks), None)

    def append_basic_block(self, name: str = "") -> BasicBlock:
        """Add a block at the end."""
        return BasicBlock._make(_target=self.as_ir().append_basic_block(name))

    def add_attribute(self, attr: int) -> None:
        """Add ATTR_* constants."""
        self.as_ir().attributes.update(attribute_keywords(attr))

    def remove_attribute(self, attr: int) -> None:
        """Remove ATTR_* constants."""
        self.as_ir().attributes.difference_update(attribute_keywords(attr))

    def verify(self) -> None:
        """Raise unless the function is valid. Other functions may be unfinished."""
        self.module._alone(self.as_ir()).verify()


def _module(module: Module) -> Module:
    from ._module import Module

    return expect(module, Module)


def wrap_global(target: Any) -> Any:
    """Return the one view of a global."""
    if "_view" not in vars(target):
        classes = {ir.Function: Function, ir.GlobalVariable: GlobalVariable}
        target._view = classes.get(type(target), GlobalValue)._make(_target=target)
    return target._view


def wrap_constant(target: Any, module: Any) -> Value:
    """Return the view of an operand of `module` that is not local to a function."""
    if isinstance(target, ir.GlobalValue):
        return wrap_global(target)  # type: ignore[no-any-return]
    text = [target.get_reference()]
    needs = [it for it in module.globals.values() if _mentions(it, text)] if "@" in text[0] else []
    return Constant._make(_target=target, _needs=tuple(map(wrap_global, needs)))
