"""Variables and loops, which lay out blocks and phis for a builder."""

from __future__ import annotations

from ._value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

    from .builder import IRBuilder
    from .instructions import Instruction


class Variable:
    """A mutable variable, which `IRBuilder.variable` makes.

    It lives in a stack slot until `Function.promote_variables`, or the optimiser, makes phis of it.
    """

    def __init__(self, builder: IRBuilder, initial: Value, name: str) -> None:
        self._builder = builder
        self._name = name
        self.type = initial.type
        entry = type(builder)()
        entry.position_at_start(builder.function.entry_basic_block)
        self._slot = entry.alloca(self.type, name=name and f"{name}.slot")
        vars(builder.function).setdefault("_variables", []).append(self._slot)
        self.set(initial)

    def get(self) -> Instruction:
        """Return what the variable holds at the builder's position."""
        return self._builder.load(self._slot, self._name, typ=self.type)

    def set(self, value: Value) -> None:
        """Give the variable a new value at the builder's position."""
        if value.type != self.type:
            raise TypeError(f"a variable of type {self.type} cannot hold a {value.type}")
        self._builder.store(value, self._slot)


class Loop:
    """The context manager for the body of a loop: see `IRBuilder.loop` and `for_range`."""

    #: The counter of a `for_range` loop.
    index: Value

    def __init__(
        self, builder: IRBuilder, name: str, bounds: tuple[Value, Value, int] | None = None
    ) -> None:
        if bounds is not None and bounds[2] == 0:
            raise ValueError("the step of a loop cannot be zero")
        self._builder = builder
        self._name = name
        self._bounds = bounds

    def __enter__(self) -> Self:
        builder, before = self._builder, self._builder.block
        self._head, self._next, self._end = (
            builder.append_basic_block(self._name + suffix) for suffix in ("", ".next", ".end")
        )
        if self._bounds is None:
            builder.branch(self._head)
            builder.position_at_end(self._next)
            builder.branch(self._head)
        else:
            start, stop, step = self._bounds
            if start.type != stop.type:
                raise TypeError(f"the bounds must be the same type, got {start.type}, {stop.type}")
            order = "<" if step > 0 else ">"
            builder.cbranch(builder.icmp_signed(order, start, stop), self._head, self._end)
            builder.position_at_end(self._head)
            self.index = index = builder.phi(start.type, self._name + ".index")
            builder.position_at_end(self._next)
            # The distance left cannot overflow, as the next index can.
            left = builder.sub(stop, index) if step > 0 else builder.sub(index, stop)
            index.add_incoming(start, before)
            index.add_incoming(builder.add(index, start.type(step)), self._next)
            goes_on = builder.icmp_unsigned(">", left, start.type(abs(step)))
            builder.cbranch(goes_on, self._head, self._end)
        builder.position_at_end(self._head)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            if not self._builder.block.is_terminated:
                self._builder.branch(self._next)
            self._builder.position_at_end(self._end)

    def break_if(self, condition: Value) -> None:
        """Leave the loop if `condition` is true."""
        with self._builder.if_then(condition):
            self._builder.branch(self._end)

    def continue_if(self, condition: Value) -> None:
        """Start the next round if `condition` is true."""
        with self._builder.if_then(condition):
            self._builder.branch(self._next)
