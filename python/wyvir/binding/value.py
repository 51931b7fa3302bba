"""The values of modules inside LLVM."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeVar

from wyvir._native import binding as _native
from wyvir.binding.ffi import ObjectRef
from wyvir.binding.typeref import TypeRef

if TYPE_CHECKING:
    from wyvir.binding.module import ModuleRef

__all__ = ["Linkage", "StorageClass", "ValueKind", "ValueRef", "Visibility"]


class Linkage(enum.IntEnum):
    """How a global's name is resolved. LLVM has dropped those numbered 4, 10, 11, 13, 15 and 16."""

    external = 0
    available_externally = 1
    linkonce_any = 2
    linkonce_odr = 3
    linkonce_odr_autohide = 4
    weak_any = 5
    weak_odr = 6
    appending = 7
    internal = 8
    private = 9
    dllimport = 10
    dllexport = 11
    external_weak = 12
    ghost = 13
    common = 14
    linker_private = 15
    linker_private_weak = 16


#: The linkages whose keyword in the IR is not their name.
_KEYWORDS = {"linkonce_any": "linkonce", "weak_any": "weak", "external_weak": "extern_weak"}
_LINKAGES = {_KEYWORDS.get(member.name, member.name): member for member in Linkage}


class Visibility(enum.IntEnum):
    """Whether a global is seen outside its shared library."""

    default = 0
    hidden = 1
    protected = 2


class StorageClass(enum.IntEnum):
    """Whether a global is imported from a DLL or exported by one."""

    default = 0
    dllimport = 1
    dllexport = 2


class ValueKind(enum.IntEnum):
    """What sort of value a `ValueRef` is."""

    argument = 0
    basic_block = 1
    memory_use = 2
    memory_def = 3
    memory_phi = 4
    function = 5
    global_alias = 6
    global_ifunc = 7
    global_variable = 8
    block_address = 9
    constant_expr = 10
    constant_array = 11
    constant_struct = 12
    constant_vector = 13
    undef_value = 14
    constant_aggregate_zero = 15
    constant_data_array = 16
    constant_data_vector = 17
    constant_int = 18
    constant_fp = 19
    constant_pointer_null = 20
    constant_token_none = 21
    metadata_as_value = 22
    inline_asm = 23
    instruction = 24
    poison_value = 25
    constant_target_none = 26
    constant_ptr_auth = 27


_Enum = TypeVar("_Enum", bound=enum.IntEnum)


def _member_name(kind: type[_Enum], value: _Enum | str | int) -> str:
    """Return the name of a member that is given as itself, by name or by number."""
    return value if isinstance(value, str) else kind(value).name


class ValueRef(ObjectRef):
    """A global, argument, block, instruction or operand of a `ModuleRef`. `str` gives its text.

    A global stays usable for as long as its module has it. Anything else is usable until passes run
    on the module or another is linked in, which may free it; after that, using it raises.
    """

    def __init__(
        self, native: _native.Value, kind: str, module: ModuleRef, parent: ValueRef | None = None
    ) -> None:
        self._native = native
        self._kind = kind
        self._module = module
        self._parent = parent

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ValueRef) and self._native == other._native

    def __hash__(self) -> int:
        return hash(self._native)

    def __str__(self) -> str:
        return self._native.text()

    def _enclosing(self, kind: str) -> ValueRef | None:
        parent = self._parent
        return parent if parent is None or parent._kind == kind else parent._enclosing(kind)

    def _children(self, values: list[_native.Value], kind: str) -> Iterator[ValueRef]:
        return (ValueRef(value, kind, self._module, self) for value in values)

    @property
    def module(self) -> ModuleRef:
        """The module that it is in."""
        return self._module

    @property
    def function(self) -> ValueRef | None:
        """The function through which it was reached."""
        return self._enclosing("function")

    @property
    def block(self) -> ValueRef | None:
        """The block through which it was reached."""
        return self._enclosing("block")

    @property
    def instruction(self) -> ValueRef | None:
        """The instruction through which it was reached."""
        return self._enclosing("instruction")

    @property
    def is_global(self) -> bool:
        """Whether it was reached as a module's global variable."""
        return self._kind == "global"

    @property
    def is_function(self) -> bool:
        """Whether it was reached as a module's function."""
        return self._kind == "function"

    @property
    def is_block(self) -> bool:
        """Whether it was reached as a block."""
        return self._kind == "block"

    @property
    def is_argument(self) -> bool:
        """Whether it was reached as a function's argument."""
        return self._kind == "argument"

    @property
    def is_instruction(self) -> bool:
        """Whether it was reached as a block's instruction."""
        return self._kind == "instruction"

    @property
    def is_operand(self) -> bool:
        """Whether it was reached as an instruction's operand."""
        return self._kind == "operand"

    @property
    def is_constant(self) -> bool:
        """Whether it is a constant, as every global is."""
        return self._native.is_constant()

    @property
    def is_declaration(self) -> bool:
        """Whether a global is defined elsewhere."""
        return self._native.is_declaration()

    @property
    def value_kind(self) -> ValueKind:
        """What sort of value it is."""
        return ValueKind(self._native.kind())

    @property
    def name(self) -> str:
        """Its name, or the empty string. Setting one that is taken adds a number to it."""
        return self._native.name

    @name.setter
    def name(self, value: str) -> None:
        self._native.name = value

    @property
    def linkage(self) -> Linkage:
        """A global's linkage. It can be set by name too."""
        return _LINKAGES[self._native.linkage]

    @linkage.setter
    def linkage(self, value: Linkage | str) -> None:
        name = _member_name(Linkage, value)
        self._native.linkage = _KEYWORDS.get(name, name)

    @property
    def visibility(self) -> Visibility:
        """A global's visibility. It can be set by name too."""
        return Visibility[self._native.visibility]

    @visibility.setter
    def visibility(self, value: Visibility | str) -> None:
        self._native.visibility = _member_name(Visibility, value)

    @property
    def storage_class(self) -> StorageClass:
        """A global's storage class. It can be set by name too."""
        return StorageClass[self._native.dll_storage]

    @storage_class.setter
    def storage_class(self, value: StorageClass | str) -> None:
        self._native.dll_storage = _member_name(StorageClass, value)

    @property
    def type(self) -> TypeRef:
        """Its type, which for a global is a pointer."""
        return TypeRef(self._native.type())

    @property
    def global_value_type(self) -> TypeRef:
        """The type of what a global holds."""
        return TypeRef(self._native.global_value_type())

    def add_function_attribute(self, attr: str) -> None:
        """Give a function an attribute that takes no argument, such as ``noinline``."""
        self._native.add_attribute(attr)

    @property
    def attributes(self) -> Iterator[bytes]:
        """An argument's attributes, one by one; those of anything else, a group at a time.

        A function has one group. A call's are its own, its result's and each argument's. Empty
        groups are left out.
        """
        if self.is_argument and self._parent is not None:
            function = self._parent._native
            found = function.attributes()[2 + function.arguments().index(self._native)]
        elif self.is_global:
            # The C API cannot read a variable's attributes, but the printer can.
            text = str(self._module)
            line = re.search(rf"^{re.escape(str(self).split(' = ')[0])} = .* (#\d+)$", text, re.M)
            found = re.findall(rf"^attributes {line[1]} = {{ (.*) }}$", text, re.M) if line else []
        else:
            groups = self._native.attributes()[: 1 if self.is_function else None]
            found = [" ".join(group) for group in groups if group]
        return map(str.encode, found)

    @property
    def arguments(self) -> Iterator[ValueRef]:
        """A function's arguments."""
        return self._children(self._native.arguments(), "argument")

    @property
    def blocks(self) -> Iterator[ValueRef]:
        """A function's blocks."""
        return self._children(self._native.blocks(), "block")

    @property
    def instructions(self) -> Iterator[ValueRef]:
        """A block's instructions."""
        return self._children(self._native.instructions(), "instruction")

    @property
    def operands(self) -> Iterator[ValueRef]:
        """An instruction's operands. A call's callee is the last."""
        return self._children(self._native.operands(), "operand")

    @property
    def incoming_blocks(self) -> Iterator[ValueRef]:
        """The blocks that a phi's operands come from."""
        return self._children(self._native.incoming_blocks(), "block")

    @property
    def opcode(self) -> str:
        """An instruction's keyword, such as ``add``."""
        return self._native.opcode()

    def get_constant_value(
        self, signed_int: bool = False, round_fp: bool = False
    ) -> int | float | str:
        """Return a constant: a number as a number, and any other as text.

        An integer is read as unsigned unless `signed_int` is true. A float that Python's cannot
        hold raises `ValueError` unless `round_fp` is true.
        """
        if not self.is_constant:
            raise ValueError(f"`{str(self).strip()}` is not a constant")
        if self.value_kind == ValueKind.constant_int and not self.type.is_vector:
            digits = str(self).rpartition(" ")[2]
            signed = int({"true": "-1", "false": "0"}.get(digits, digits))
            return signed if signed_int else signed % (1 << self.type.type_width)
        if self.value_kind == ValueKind.constant_fp:
            number, exact = self._native.to_float()
            if not (exact or round_fp):
                raise ValueError(f"a float cannot hold `{self}` exactly; pass round_fp=True")
            return number
        return str(self)
