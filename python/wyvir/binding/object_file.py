"""Object files and their sections."""

from __future__ import annotations

import os
from collections.abc import Iterator

from wyvir._native import binding as _native
from wyvir.binding.ffi import ObjectRef

__all__ = ["ObjectFileRef", "SectionIteratorRef"]


class SectionIteratorRef(ObjectRef):
    """A section of an object file."""

    def __init__(self, name: bytes, address: int, size: int, data: bytes, is_text: bool) -> None:
        self._name, self._address, self._size = name, address, size
        self._data, self._is_text = data, is_text

    def name(self) -> bytes:
        """Return its name."""
        return self._name

    def address(self) -> int:
        """Return its address, which is mostly 0 until the file is linked."""
        return self._address

    def size(self) -> int:
        """Return its size in memory."""
        return self._size

    def data(self) -> bytes:
        """Return its contents in the file."""
        return self._data

    def is_text(self) -> bool:
        """Return whether it holds code."""
        return self._is_text


class ObjectFileRef(ObjectRef):
    """An ELF, Mach-O, COFF or XCOFF file. Anything else raises `ValueError`."""

    def __init__(self, data: bytes) -> None:
        self._data = bytes(memoryview(data))
        self._sections = _native.sections(self._data)

    @classmethod
    def from_data(cls, data: bytes) -> ObjectFileRef:
        """Read an object file from its bytes."""
        return cls(data)

    @classmethod
    def from_path(cls, path: str | os.PathLike[str]) -> ObjectFileRef:
        """Read an object file from disk."""
        with open(path, "rb") as file:
            return cls(file.read())

    def sections(self) -> Iterator[SectionIteratorRef]:
        """Return its sections, in order."""
        self._check_open()
        return (SectionIteratorRef(*section) for section in self._sections)
