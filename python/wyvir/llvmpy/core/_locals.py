"""Arguments, blocks and instructions, which last until a pass rewrites their function."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from wyvir import ir

from .._view import LLVMException, expect, keyword_property
from . import _enums
from ._constants import Constant
from ._values import Value, operand

if TYPE_CHECKING:
    from ._globals import Function

__all__ = [
    "Argument",
    "BasicBlock",
    "CallOrInvokeInstruction",
    "Instruction",
    "PHINode",
    "SwitchInstruction",
]


def attribute_keywords(attr: int) -> list[str]:
    """Return the keywords for a union of ATTR_* constants."""
    if expect(attr, int) & ~sum(_enums._ATTRIBUTES):
        raise LLVMException(f"{attr} is not made of the ATTR_* constants")
    return [word for bit, word in _enums._ATTRIBUTES.items() if attr & bit]


class _Local(Value):
    def as_ir(self) -> Any:
        """Return the object of `wyvir.ir` that this is a view of."""
        function = self._target.function
        if function.parent._view.as_ir().globals.get(function.name) is not function:
            raise LLVMException(
                f"`{function.name}` was deleted or optimised since `{self._target.name}` was taken"
                " from it"
            )
        return self._target

    @property
    def function(self) -> Function:
        """The function that it is in."""
        from ._globals import wrap_global

        return wrap_global(self.as_ir().function)  # type: ignore[no-any-return]


class Argument(_Local):
    """A parameter of a function."""

    def add_attribute(self, attr: int) -> None:
        """Add ATTR_* constants."""
        self.as_ir().attributes.update(attribute_keywords(attr))

    def remove_attribute(self, attr: int) -> None:
        """Remove ATTR_* constants."""
        self.as_ir().attributes.difference_update(attribute_keywords(attr))


class BasicBlock(_Local):
    """A run of instructions that ends in a terminator."""

    @property
    def instructions(self) -> list[Instruction]:
        """The instructions."""
        return list(map(wrap_instruction, self.as_ir().instructions))

    def insert_before(self, name: str = "") -> BasicBlock:
        """Add a block before this one, and return it."""
        function = self.as_ir().function
        position = function.blocks.index(self._target)
        return BasicBlock._make(_target=function.insert_basic_block(position, name))

    def __str__(self) -> str:
        text: list[str] = []
        self.as_ir().descr(text)
        return "".join(text)


class Instruction(_Local):
    """An instruction."""

    def as_ir(self) -> Any:
        """Return the object of `wyvir.ir` that this is a view of."""
        if super().as_ir()._block is None:
            raise LLVMException(f"the instruction `{self._target.name}` has been erased")
        return self._target

    @property
    def opcode(self) -> str:
        """The opcode as assembly spells it, such as "add" or "br"."""
        return str(self.as_ir().opname.split()[0])

    opcode_name = opcode

    @property
    def operands(self) -> list[Value]:
        """The operands. A callee comes first, and a phi has each value before its block."""
        target = self.as_ir()
        return [_wrap_operand(it, target.module) for it in target._operands]

    @property
    def basic_block(self) -> BasicBlock:
        """The block that it is in."""
        return BasicBlock._make(_target=self.as_ir().parent)

    def erase(self) -> None:
        """Remove the instruction, whose result nothing may use."""
        target = self.as_ir()
        for user in target.users:
            if user is not target:
                raise LLVMException(f"`{target.name}` cannot be erased, since `{user}` uses it")
        target.parent.instructions.remove(target)


class CallOrInvokeInstruction(Instruction):
    """A call. It starts with the calling convention of its callee."""

    calling_convention = keyword_property("cconv", _enums._CONVENTIONS, "CC_")

    def add_parameter_attribute(self, idx: int, attr: int) -> None:
        """Add ATTR_* constants to the result (0), or to an argument (from 1)."""
        self._attributes(idx).update(attribute_keywords(attr))

    def remove_parameter_attribute(self, idx: int, attr: int) -> None:
        """Remove ATTR_* constants from the result (0), or from an argument (from 1)."""
        self._attributes(idx).difference_update(attribute_keywords(attr))

    def _attributes(self, index: int) -> Any:
        call = self.as_ir()
        if not 0 <= index <= len(call.args):
            raise LLVMException(f"the call has no argument {index}")
        if index == 0:
            return call.return_attributes
        return call.arg_attributes.setdefault(index - 1, ir.ArgumentAttributes())


class PHINode(Instruction):
    """A value that depends on which block control came from."""

    def add_incoming(self, value: Value, block: BasicBlock) -> None:
        """Say what the value is when control comes from `block`."""
        phi, source = self.as_ir(), expect(block, BasicBlock).as_ir()
        # `Builder.invoke` puts a landing pad on the way to the block that catches.
        pad = getattr(source.terminator, "unwind_to", None)
        if pad is not None and pad.terminator and phi.parent in pad.terminator.operands:
            source = pad
        phi.add_incoming(operand(value, phi.module), source)

    @property
    def incoming_count(self) -> int:
        """The number of incoming values."""
        return len(self.as_ir().incomings)

    def get_incoming_value(self, idx: int) -> Value:
        """Return one of the incoming values."""
        return _wrap_operand(self.as_ir().incomings[idx][0], self._target.module)

    def get_incoming_block(self, idx: int) -> BasicBlock:
        """Return the block that one of the values comes from."""
        return BasicBlock._make(_target=self.as_ir().incomings[idx][1])


class SwitchInstruction(Instruction):
    """A jump to the block that goes with a value."""

    def add_case(self, const: Constant, bblk: BasicBlock) -> None:
        """Go to `bblk` if the value is `const`."""
        self.as_ir().add_case(expect(const, Constant).as_ir(), expect(bblk, BasicBlock).as_ir())


_CLASSES: dict[type, type[Instruction]] = {
    ir.CallInstr: CallOrInvokeInstruction,
    ir.InvokeInstr: CallOrInvokeInstruction,
    ir.PhiInstr: PHINode,
    ir.SwitchInstr: SwitchInstruction,
}


def wrap_instruction(target: Any) -> Any:
    """Return the view of an instruction."""
    return _CLASSES.get(type(target), Instruction)._make(_target=target)


def _wrap_operand(target: Any, module: ir.Module) -> Value:
    from ._globals import wrap_constant

    if isinstance(target, ir.Instruction):
        return wrap_instruction(target)  # type: ignore[no-any-return]
    if isinstance(target, ir.Argument | ir.Block):
        return (Argument if isinstance(target, ir.Argument) else BasicBlock)._make(_target=target)
    return wrap_constant(target, module)
