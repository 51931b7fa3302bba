"""What the classes of `wyvir.ir` share: name scopes, lazy attributes and live lists."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, MutableSequence

# Importing `typing` would take longer than all of `wyvir.ir` does.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from functools import cached_property as lazy
    from typing import Any

    from .functions import Block, Function
else:

    class lazy:
        """An attribute that is made when first read, and stored as any other is."""

        def __init__(self, make):
            self._make = make
            self.__doc__ = make.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = self._make(instance)
            setattr(instance, self._make.__name__, value)
            return value


__all__ = ["DuplicatedNameError", "LiveList", "Members", "NameScope", "lazy"]


class DuplicatedNameError(NameError):
    """A name is taken."""


class NameScope:
    """The names that are taken in a module or a context."""

    def __init__(self) -> None:
        self._used = {""}
        self._last_suffix: dict[str, int] = {}

    def is_used(self, name: str) -> bool:
        """Return whether the name is taken."""
        return name in self._used

    def register(self, name: str, deduplicate: bool = False) -> str:
        """Take a name and return it. With `deduplicate`, one that is taken gets a suffix."""
        if name in self._used:
            if not deduplicate:
                raise DuplicatedNameError(name)
            name = self.deduplicate(name)
        self._used.add(name)
        return name

    def deduplicate(self, name: str) -> str:
        """Return a free name like `name`, without taking it."""
        candidate = name
        while candidate in self._used:
            self._last_suffix[name] = suffix = self._last_suffix.get(name, 0) + 1
            candidate = f"{name}.{suffix}"
        return candidate

    def get_child(self) -> NameScope:
        """Return a new, empty scope."""
        return NameScope()


class LiveList(MutableSequence["Any"]):
    """A list that is a view of part of the IR: changing it changes the IR."""

    def __init__(self, read: Callable[[], list[Any]], write: Callable[[list[Any]], None]) -> None:
        self._read = read
        self._write = write

    def _edit(self, method: Callable[..., None], *args: Any) -> None:
        items = self._read()
        method(items, *args)
        self._write(items)

    def __len__(self) -> int:
        return len(self._read())

    def __getitem__(self, index: Any) -> Any:
        return self._read()[index]

    def __setitem__(self, index: Any, item: Any) -> None:
        self._edit(list.__setitem__, index, item)

    def __delitem__(self, index: Any) -> None:
        self._edit(list.__delitem__, index)

    def insert(self, index: int, value: Any) -> None:
        self._edit(list.insert, index, value)

    def reverse(self) -> None:
        self._edit(list.reverse)

    def sort(self, **options: Any) -> None:
        """Sort in place, as `list.sort` does."""
        self._write(sorted(self._read(), **options))

    def index(self, value: Any, *bounds: int) -> int:
        return self._read().index(value, *bounds)

    def copy(self) -> list[Any]:
        """Return the items as a plain list."""
        return self._read()

    def __iter__(self) -> Iterator[Any]:
        return iter(self._read())

    def __reversed__(self) -> Iterator[Any]:
        return iter(self._read()[::-1])

    def __add__(self, other: Iterable[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Any]) -> list[Any]:
        return [*other, *self]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple | LiveList) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(self._read())

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self._read(),)


class Members(LiveList):
    """The blocks of a function, or the instructions of a block. Each is in one place at most."""

    def __init__(self, function: Function, block: Block | None = None) -> None:
        super().__init__(lambda: function._members(block), self._replace)
        self._function = function
        self._block = block

    def _replace(self, members: list[Any]) -> None:
        members = [self._member(item) for item in members]
        if any(member.function is not self._function for member in members):
            raise ValueError("a block or an instruction cannot move to another function")
        for member in set(self) - set(members):
            self._function._detach(member)
        for member in members:
            self._function._place(self._block, member, None)

    def _member(self, item: Any) -> Any:
        if isinstance(item, str) and self._block is not None:
            from .instructions import Line

            return Line(self._block, item)
        return item

    def __len__(self) -> int:
        return self._function._member_count(self._block)

    def __bool__(self) -> bool:
        return self._function._member(self._block, 0) is not None

    def __getitem__(self, index: Any) -> Any:
        member = self._function._member(self._block, index) if isinstance(index, int) else None
        return super().__getitem__(index) if member is None else member

    def __delitem__(self, index: Any) -> None:
        for member in self[index] if isinstance(index, slice) else [self[index]]:
            self._function._detach(member)

    def insert(self, index: int, value: Any) -> None:
        before = self._function._member(self._block, index)
        if before is None and index < 0:
            before = self._function._member(self._block, 0)
        self._function._place(self._block, self._member(value), before)

    def append(self, value: Any) -> None:
        self._function._place(self._block, self._member(value), None)
