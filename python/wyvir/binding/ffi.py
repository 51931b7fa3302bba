"""What all of the binding's objects share: closing, and the callbacks around calls into LLVM."""

from collections.abc import Callable
from ctypes import ArgumentError
from types import SimpleNamespace
from typing import Self, TypeVar

__all__ = ["ObjectRef", "register_lock_callback", "unregister_lock_callback"]

_Callback = Callable[[], object]


class _Lock:
    """Surrounds each long call into LLVM, to fire the callbacks.

    It keeps no thread waiting: modules share nothing, and each has a lock of its own.
    """

    def __init__(self) -> None:
        self.callbacks: list[tuple[_Callback, _Callback]] = []

    def __enter__(self) -> None:
        for acquire, _ in self.callbacks:
            acquire()

    def __exit__(self, *exception: object) -> None:
        for _, release in self.callbacks:
            release()


lock = _Lock()
lib = SimpleNamespace(_lock=lock)


def register_lock_callback(acq_fn: _Callback, rel_fn: _Callback) -> None:
    """Call `acq_fn` before, and `rel_fn` after, LLVM parses, links, optimises or compiles."""
    lock.callbacks.append((acq_fn, rel_fn))


def unregister_lock_callback(acq_fn: _Callback, rel_fn: _Callback) -> None:
    """Undo `register_lock_callback`. Raises `ValueError` if the pair is not registered."""
    lock.callbacks.remove((acq_fn, rel_fn))


class ObjectRef:
    """An object that can be closed, by `close` or by a ``with`` block. Using it then raises."""

    _closed = False

    def close(self) -> None:
        """Free what the object holds. Closing twice does no harm."""
        if not self._closed:
            self._closed = True
            self._dispose()

    def detach(self) -> None:
        """Mark the object closed, without freeing what others still use."""
        self._closed = True

    @property
    def closed(self) -> bool:
        """Whether the object has been closed."""
        return self._closed

    def _dispose(self) -> None:
        """Free what the object holds, once."""

    def _check_open(self) -> None:
        if self._closed:
            raise ArgumentError(f"the {type(self).__name__} has been closed")

    def __enter__(self) -> Self:
        if self._closed:
            raise RuntimeError(f"the {type(self).__name__} has been closed")
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __bool__(self) -> bool:
        return not self._closed


_Ref = TypeVar("_Ref", bound=ObjectRef)


def expect(argument: object, kind: type[_Ref]) -> _Ref:
    """Return `argument` if it is a `kind` that is still open."""
    if not isinstance(argument, kind):
        found = type(argument)
        raise TypeError(f"expected a {kind.__name__}, not a {found.__module__}.{found.__name__}")
    argument._check_open()
    return argument
