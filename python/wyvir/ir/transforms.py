"""Walking over a module."""

from __future__ import annotations

from ._value import Value
from .functions import Block, Function
from .instructions import CallInstr, Instruction
from .module import Module

__all__ = ["CallVisitor", "ReplaceCalls", "Visitor", "replace_all_calls"]


class Visitor:
    """Calls `visit_Instruction` for each instruction of a module, which it may change."""

    def visit(self, module: Module) -> None:
        """Visit each function."""
        self._module = module
        for function in module.functions:
            self.visit_Function(function)

    def visit_Function(self, func: Function) -> None:
        """Visit each block of a function."""
        self._function = func
        for block in func.blocks:
            self.visit_BasicBlock(block)

    def visit_BasicBlock(self, bb: Block) -> None:
        """Visit each instruction of a block."""
        self._basic_block = bb
        for instruction in bb.instructions:
            self.visit_Instruction(instruction)

    def visit_Instruction(self, instr: Instruction) -> None:
        """Do a subclass's work."""
        raise NotImplementedError

    @property
    def module(self) -> Module:
        """The module that is being visited."""
        return self._module

    @property
    def function(self) -> Function:
        """The function that is being visited."""
        return self._function

    @property
    def basic_block(self) -> Block:
        """The block that is being visited."""
        return self._basic_block


class CallVisitor(Visitor):
    """Calls `visit_Call` for each call of a module."""

    def visit_Instruction(self, instr: Instruction) -> None:
        if isinstance(instr, CallInstr):
            self.visit_Call(instr)

    def visit_Call(self, instr: CallInstr) -> None:
        """Do a subclass's work."""
        raise NotImplementedError


class ReplaceCalls(CallVisitor):
    """Makes each call of `orig` one of `repl`, and collects them in `calls`."""

    def __init__(self, orig: Value, repl: Value) -> None:
        self.orig = orig
        self.repl = repl
        self.calls: list[CallInstr] = []

    def visit_Call(self, instr: CallInstr) -> None:
        if instr.callee == self.orig:
            instr.replace_callee(self.repl)
            self.calls.append(instr)


def replace_all_calls(mod: Module, orig: Value, repl: Value) -> list[CallInstr]:
    """Make each call of `orig` one of `repl`, and return those calls."""
    visitor = ReplaceCalls(orig, repl)
    visitor.visit(mod)
    return visitor.calls
