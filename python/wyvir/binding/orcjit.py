"""LLJIT's interface, on Wyvir's engine: named libraries that are unloaded with their trackers."""

from __future__ import annotations

import os
import weakref
from typing import Self

from wyvir._native import jit as _native
from wyvir.binding.dylib import added_symbols, checked_address
from wyvir.binding.ffi import ObjectRef, expect, lock
from wyvir.binding.module import parse_assembly
from wyvir.binding.targets import TargetData, TargetMachine, create_target_data

__all__ = ["LLJIT", "JITLibraryBuilder", "ResourceTracker", "create_lljit_compiler"]

#: What code generation calls of its own accord, which a library gets without asking.
_HELPERS = ("__", "_Unwind_", "memcpy", "memmove", "memset")


def create_lljit_compiler(
    target_machine: TargetMachine | None = None,
    *,
    use_jit_link: bool = False,
    suppress_errors: bool = False,
) -> LLJIT:
    """Return an engine for a machine, by default this one.

    The options make no difference: there is one linker, and it raises its errors and prints none.
    """
    return LLJIT(target_machine)


class _Library:
    """Loaded code, which lasts as long as a tracker or another library refers to it."""

    def __init__(self, code: _native.Code, imports: dict[str, int], needs: list[_Library]) -> None:
        self.code, self.imports, self.needs = code, imports, needs
        self.exports = frozenset([*code.names(), *imports])

    def address(self, name: str) -> int:
        return self.code.address(name) or self.imports[name]

    def __del__(self) -> None:
        # Its destructors may call the libraries that it needs.
        self.code.close()


def _require(missing: list[str]) -> None:
    if missing:
        raise RuntimeError(f"Symbols not found: [ {', '.join(missing)} ]")


class LLJIT(ObjectRef):
    """A set of named libraries, which `JITLibraryBuilder` makes. Closing it unloads them all."""

    def __init__(self, target_machine: TargetMachine | None = None) -> None:
        machine = None if target_machine is None else expect(target_machine, TargetMachine)._native
        self._native = _native.Engine.for_machine(machine)
        self._target_data = create_target_data(self._native.data_layout)
        self._libraries: dict[str, weakref.ref[_Library]] = {}

    @property
    def target_data(self) -> TargetData:
        """The data layout of the code that it generates."""
        self._check_open()
        return self._target_data

    def lookup(self, dylib: str, fn: str) -> ResourceTracker:
        """Return a tracker of the library `dylib` that has the address of `fn`."""
        library = self._library(dylib)
        return ResourceTracker(library, dylib, [fn])

    def _check_open(self) -> None:
        if self.closed:
            raise RuntimeError("the LLJIT has been closed")

    def _library(self, name: str) -> _Library:
        self._check_open()
        if name not in self._libraries:
            raise RuntimeError(f"No such library: {name}")
        if (library := self._libraries[name]()) is None:
            raise RuntimeError(f"the library {name} has been unloaded")
        return library

    def _dispose(self) -> None:
        for reference in reversed(self._libraries.values()):
            if library := reference():
                library.code.close()


class ResourceTracker(ObjectRef):
    """Keeps a library loaded, and with it the addresses that ``tracker[name]`` gives."""

    def __init__(self, library: _Library, name: str, symbols: list[str]) -> None:
        _require([symbol for symbol in symbols if symbol not in library.exports])
        self._library: _Library | None = library
        self._name, self._symbols = name, symbols

    @property
    def name(self) -> str:
        """The library's name."""
        return self._name

    def __getitem__(self, item: str) -> int:
        self._check_open()
        if self._library is None or item not in self._symbols:
            raise KeyError(item)
        # It raises if the engine has been closed.
        return self._library.address(item)

    def _dispose(self) -> None:
        self._library = None


class JITLibraryBuilder:
    """Collects what goes into a library, as a linker's command line does. Calls can be chained."""

    def __init__(self) -> None:
        self._modules: list[str] = []
        self._objects: list[tuple[str, bytes]] = []
        self._needs: list[str] = []
        self._imports: dict[str, int] = {}
        self._exports: list[str] = []
        self._uses_process = False

    def add_ir(self, llvmir: object) -> Self:
        """Add a module: its text, or anything whose `str` is that."""
        self._modules.append(str(llvmir))
        return self

    def add_native_assembly(self, asm: object) -> Self:
        """Add assembly for this machine."""
        escaped = "".join(f"\\{byte:02X}" for byte in str(asm).encode())
        return self.add_ir(f'module asm "{escaped}"')

    def add_object_img(self, data: bytes) -> Self:
        """Add an object file, from its bytes."""
        self._objects.append(("an object file", bytes(memoryview(data))))
        return self

    def add_object_file(self, file_path: str | os.PathLike[str]) -> Self:
        """Add an object file from disk."""
        with open(file_path, "rb") as file:
            self._objects.append((os.fspath(file_path), file.read()))
        return self

    def add_jit_library(self, name: str) -> Self:
        """Use the symbols of a library that the same engine has."""
        self._needs.append(name)
        return self

    def add_current_process(self) -> Self:
        """Use the symbols of this process, its libraries and `add_symbol`."""
        self._uses_process = True
        return self

    def import_symbol(self, name: str, address: int) -> Self:
        """Have `name` stand for `address`."""
        self._imports[str(name)] = checked_address(address)
        return self

    def export_symbol(self, name: str) -> Self:
        """Have the tracker know the address of `name`."""
        self._exports.append(str(name))
        return self

    def link(self, lljit: LLJIT, library_name: str) -> ResourceTracker:
        """Compile and link the library, and run its constructors. A name serves only once."""
        if library_name in expect(lljit, LLJIT)._libraries:
            raise RuntimeError(f"Library name `{library_name}' is already in use.")
        needs = [lljit._library(name) for name in self._needs]
        objects = list(self._objects)
        for module in map(parse_assembly, self._modules):
            with module, lock:
                objects.append((library_name, lljit._native.generate(module._native)))
        library = _Library(self._load(objects, needs), dict(self._imports), needs)
        tracker = ResourceTracker(library, library_name, list(self._exports))
        lljit._libraries[library_name] = weakref.ref(library)
        library.code.run_constructors()
        return tracker

    def _load(self, objects: list[tuple[str, bytes]], needs: list[_Library]) -> _native.Code:
        """Link in an engine of the library's own, so that it sees only what it has asked for."""
        engine = _native.Engine.for_machine(None)
        defined: set[str] = set()
        wanted: set[str] = set()
        for exports, imports in (_native.exports_and_imports(*entry) for entry in objects):
            defined.update(exports)
            wanted.update(imports)
        missing = []
        for name in sorted(wanted - defined):
            provider = next((library for library in needs if name in library.exports), None)
            if name in self._imports:
                engine.define(name, self._imports[name])
            elif provider:
                engine.define(name, provider.address(name))
            elif self._uses_process and name in added_symbols:
                engine.define(name, added_symbols[name])
            elif not self._uses_process and not name.startswith(_HELPERS):
                missing.append(name)
        _require(missing)
        return engine.load_objects(objects)
