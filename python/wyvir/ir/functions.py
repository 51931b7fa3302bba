"""Functions, their arguments and their basic blocks."""

from __future__ import annotations

from collections.abc import Iterable

from wyvir._native import ir as _native

from ._utils import DuplicatedNameError, Members, lazy
from ._value import LocalValue, NamedValue, Value, typed
from .attributes import ArgumentAttributes, FunctionAttributes
from .constants import Undefined
from .global_values import GlobalValue, join
from .types import FunctionType, IntType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .instructions import Instruction
    from .module import Module


class Function(_native.Function, GlobalValue):
    """A function of type `ftype`. It is a declaration until it has a block."""

    #: A calling convention such as "fastcc", or "" for C's.
    calling_convention = ""
    #: The name of the garbage collector.
    gc: str | None = None
    #: The constant that is laid out before the entry point.
    prefix: Value | None = None
    #: The constant that is laid out at the entry point.
    prologue: Value | None = None

    def __init__(self, module: Module, ftype: FunctionType, name: str, addrspace: int = 0) -> None:
        if not isinstance(ftype, FunctionType):
            raise TypeError(f"expected a function type, got {ftype!r}")
        NamedValue.__init__(self, module, ftype.as_pointer(addrspace), name)
        self.ftype = ftype
        self.addrspace = addrspace
        self.args: tuple[Argument, ...] = self._start(module, ftype.args)
        module.add_global(self)

    @lazy
    def attributes(self) -> FunctionAttributes:
        """The attributes of the function as a whole."""
        return FunctionAttributes()

    @lazy
    def return_value(self) -> ReturnValue:
        """What holds the attributes of the result."""
        return ReturnValue(self, self.ftype.return_type, f".{len(self.args) + 1}")

    @property
    def function_type(self) -> FunctionType:
        """The signature."""
        return self.ftype

    @property
    def module(self) -> Module:
        """The module that the function is in."""
        return self.parent  # type: ignore[no-any-return]

    @property
    def scope(self) -> _LocalScope:
        """The names that are taken in the function."""
        return _LocalScope(self)

    @property
    def blocks(self) -> Members:
        """The basic blocks, as a live list."""
        return Members(self)

    @blocks.setter
    def blocks(self, blocks: Iterable[Block]) -> None:
        Members(self)[:] = list(blocks)

    basic_blocks = blocks

    def insert_basic_block(self, before: int, name: str = "") -> Block:
        """Add a basic block at the position `before`, and return it."""
        block = Block(self, name)
        self.blocks.insert(before, block)
        return block

    def promote_variables(self) -> None:
        """Turn the variables of `IRBuilder.variable` into SSA values, with phis where needed.

        Call it when the function is complete: it removes what `Variable.get` has returned.
        """
        slots = vars(self).pop("_variables", ())
        self._promote([(slot, slot.allocated_type(Undefined)) for slot in slots])

    def to_svg(self) -> str:
        """Return a picture of the control-flow graph."""
        return _native.draw(str(self.parent), self.name, True)

    def to_dot(self) -> str:
        """Return the control-flow graph in Graphviz's language."""
        return _native.draw(str(self.parent), self.name, False)

    def _repr_svg_(self) -> str | None:
        """Give Jupyter the picture, unless the module is too incomplete to have one."""
        try:
            return None if self.is_declaration else self.to_svg()
        except ValueError:
            return None

    def _header(self, attachments_first: bool) -> str:
        # Most functions have none of what is made lazily, and printing must not make it.
        own, ftype = vars(self), self.ftype
        result = own.get("return_value", ftype.return_type)
        parameters = join([self._parameters_text(), "..." if ftype.var_arg else ""], ", ")
        attachments = self._attachments() if "metadata" in own else []
        words = ["declare" if self.is_declaration else "define"]
        words += attachments if attachments_first else ()
        words += *self._linkage(), self.calling_convention, str(result)
        words += f"{self.get_reference()}({parameters})", self._unnamed_addr(), self._addrspace()
        personality = None
        if "attributes" in own:
            words += self.attributes._to_list(None)
            personality = self.attributes.personality
        words += self._placement()
        if self.gc is not None:
            words += "gc", _native.quote(self.gc)
        if self.prefix is not None:
            words += "prefix", typed(self.prefix)
        if self.prologue is not None:
            words += "prologue", typed(self.prologue)
        if personality is not None:
            words += "personality", typed(personality)
        words += () if attachments_first else attachments
        return join(words) + "\n"

    def descr_prototype(self, buf: list[str]) -> None:
        """Append the function's first line to `buf`."""
        buf.append(self._header(attachments_first=False))

    def descr_body(self, buf: list[str]) -> None:
        """Append the text of the blocks to `buf`."""
        buf.append(self._body_text())

    def descr(self, buf: list[str]) -> None:
        self.descr_prototype(buf)
        if not self.is_declaration:
            buf.append("{\n")
            self.descr_body(buf)
            buf.append("}\n")

    def __str__(self) -> str:
        if self.is_declaration and vars(self).get("metadata"):
            # This is where LLVM wants them, although `descr` has them last.
            return self._header(attachments_first=True)
        pieces: list[str] = []
        self.descr(pieces)
        return "".join(pieces)

    def __reduce__(self) -> tuple[Any, ...]:
        # The body comes after its handles exist, so that nothing in it is pickled recursively.
        counts = self._counts()
        tables = [
            [it for index in range(count) if (it := self._local(table, index)) is not None]
            for table, count in enumerate(counts)
        ]
        names = [(value, value.name) for table in tables for value in table]
        operations = [
            (it, it.type, it._opcode, it._details(), it._operands, it._location) for it in tables[0]
        ]
        blocks = [(block, list(block.instructions), block.terminator) for block in tables[2]]
        state = names, operations, blocks, list(self.blocks), vars(self)
        return _reserve, (type(self), self.ftype.args, counts[2], counts[0]), state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        names, operations, blocks, order, attributes = state
        if "parent" in vars(self):
            return  # A cycle through a handle has brought pickle here before.
        vars(self).update(attributes)
        self._join(self.parent)
        for value, name in names:
            value.name = name
        for instruction, typ, opcode, details, operands, location in operations:
            instruction._set_operation(opcode, details)
            instruction.type, instruction._operands, instruction._location = typ, operands, location
        for block, instructions, terminator in blocks:
            block.instructions, block.terminator = instructions, terminator
        self.blocks = order


def _reserve(cls: type[Function], parameters: Any, blocks: int, instructions: int) -> Function:
    function = cls.__new__(cls)
    function._reserve(parameters, blocks, instructions)
    return function


class _LocalScope:
    """The names that are taken in a function."""

    def __init__(self, function: Function) -> None:
        self.is_used = function._is_name_used
        self._take = function._take_name

    def register(self, name: str, deduplicate: bool = False) -> str:
        """Take a name and return it. With `deduplicate`, one that is taken gets a suffix."""
        if not deduplicate and self.is_used(name):
            raise DuplicatedNameError(name)
        return self._take(name)

    def deduplicate(self, name: str) -> str:
        """Return a free name like `name`, without taking it."""
        suffix, candidate = 0, name
        while self.is_used(candidate):
            suffix += 1
            candidate = f"{name}.{suffix}"
        return candidate


class _BaseArgument(NamedValue):
    @lazy
    def attributes(self) -> ArgumentAttributes:
        """The attributes."""
        return ArgumentAttributes()

    def add_attribute(self, attr: str) -> None:
        """Add an attribute, such as "noalias"."""
        self.attributes.add(attr)

    def _attribute_texts(self) -> list[str]:
        return self.attributes._to_list(self.type) if "attributes" in vars(self) else []

    def __repr__(self) -> str:
        return f"<ir.{type(self).__name__} {self.name!r} of type {self.type}>"


class Argument(LocalValue, _BaseArgument):
    """A parameter of a function, as `Function.args` has them."""

    parent: Any = _native.Local.function

    def __str__(self) -> str:
        return " ".join([str(self.type), *self._attribute_texts(), self.get_reference()])


class ReturnValue(_BaseArgument):
    """The result of a function, which can have attributes."""

    def __init__(self, parent: Function, typ: Any, name: str = "") -> None:
        self.parent, self.type, self._name = parent, typ, name

    def __str__(self) -> str:
        return " ".join([*self._attribute_texts(), str(self.type)])


class Block(LocalValue):
    """A basic block. One that is made directly has no place until `parent.blocks` is given it."""

    parent: Any = _native.Local.function
    #: The instruction that ends the block, or None.
    terminator: Any = _native.Local._terminator
    #: Whether the block has a terminator.
    is_terminated: Any = _native.Local._is_terminated

    def __init__(self, parent: Function, name: str = "") -> None:
        self._become(_native.Function.append_basic_block(parent, name))
        parent._detach(self)

    @property
    def scope(self) -> _LocalScope:
        """The names that are taken in the function."""
        return self.function.scope

    @property
    def instructions(self) -> Members:
        """The instructions, as a live list."""
        return Members(self.function, self)

    @instructions.setter
    def instructions(self, instructions: Iterable[Instruction | str]) -> None:
        Members(self.function, self)[:] = list(instructions)

    def descr(self, buf: list[str]) -> None:
        buf.append(self._text())

    def replace(self, old: Instruction, new: Instruction) -> None:
        """Put `new` in the place of `old`, and make it the operand wherever `old` is."""
        if old.type != new.type:
            raise TypeError("new instruction has a different type")
        self.function._place(self, new, old)
        if new is not old:
            self.function._detach(old)
        for user in old.users:
            if user is not new:
                user.replace_usage(old, new)


class BlockAddress(Value):
    """The address of a block, for `IRBuilder.branch_indirect`."""

    def __init__(self, function: Function, basic_block: Block) -> None:
        if not isinstance(basic_block, Block) or basic_block.function is not function:
            raise ValueError(f"{basic_block!r} is not a block of {function!r}")
        self.type = IntType(8).as_pointer(function.addrspace)
        self.function = function
        self.basic_block = basic_block

    def _get_reference(self) -> str:
        return f"blockaddress({self.function.get_reference()}, {self.basic_block.get_reference()})"

    def __str__(self) -> str:
        return typed(self)
