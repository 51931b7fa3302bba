"""MCJIT's interface, on Wyvir's engine.

A module is compiled when the engine is finalised or one of its names is looked up. Its object is
then linked as soon as every symbol that it needs is there.
"""

from __future__ import annotations

import contextlib
import graphlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator

from wyvir._native import jit as _native
from wyvir.binding.dylib import added_symbols, checked_address
from wyvir.binding.ffi import ObjectRef, expect, lock
from wyvir.binding.module import ModuleRef
from wyvir.binding.object_file import ObjectFileRef
from wyvir.binding.targets import TargetData, TargetMachine, create_target_data
from wyvir.binding.value import ValueRef

__all__ = ["ExecutionEngine", "check_jit_execution", "create_mcjit_compiler"]

#: The code whose addresses have been taken. Only closing its engine frees it.
_pinned: set[_native.Code] = set()


def create_mcjit_compiler(
    module: ModuleRef, target_machine: TargetMachine, use_lmm: bool | None = None
) -> ExecutionEngine:
    """Return an engine that owns `module`. `use_lmm` makes no difference to Wyvir's linker."""
    engine = ExecutionEngine(target_machine)
    engine.add_module(module)
    return engine


def check_jit_execution() -> None:
    """Raise `OSError` if the system does not let this process run code that it generates."""
    _native.check_execution()


class _Entry:
    """A module or an object file, on its way to being loaded."""

    def __init__(self, name: str, module: ModuleRef | None = None) -> None:
        self.name, self.module = name, module
        self.object: bytes | None = None
        self.exports: frozenset[str] = frozenset()
        self.imports: list[str] = []
        self.code: _native.Code | None = None

    def set_object(self, data: bytes) -> None:
        exports, self.imports = _native.exports_and_imports(self.name, data)
        self.exports, self.object = frozenset(exports), data

    def may_define(self, name: str) -> bool:
        """Whether it has a definition of the name, even an internal one."""
        if name in self.exports or self.module is None:
            return name in self.exports
        for find in (self.module.get_function, self.module.get_global_variable):
            with contextlib.suppress(NameError):
                return not find(name).is_declaration
        return False


class ExecutionEngine(ObjectRef):
    """Compiles modules and links them with each other. It owns them, and closes them with itself.

    A strong definition replaces an earlier one for what is linked afterwards. An address that has
    been taken stays valid until the engine is closed, even if the engine is garbage-collected.
    """

    def __init__(self, target_machine: TargetMachine) -> None:
        machine = expect(target_machine, TargetMachine)._native
        self._native = _native.Engine.for_machine(machine)
        self._target_data = create_target_data(machine.data_layout)
        self._guard = threading.RLock()
        self._modules: dict[ModuleRef, _Entry] = {}
        #: Each in the order in which they got there.
        self._pending: list[_Entry] = []
        self._loaded: dict[_native.Code, list[_Entry]] = {}
        self._definers: dict[str, list[_native.Code]] = {}
        self._taken: set[_native.Code] = set()
        self._mappings: dict[str, int] = {}
        self._notify: Callable[[ModuleRef, bytes], object] | None = None
        self._getbuffer: Callable[[ModuleRef], bytes | None] | None = None

    @property
    def target_data(self) -> TargetData:
        """The data layout of the code that it generates."""
        self._check_open()
        return self._target_data

    def add_module(self, module: ModuleRef) -> None:
        """Take ownership of a module. Raises `KeyError` if an engine has it already."""
        with self._using():
            if expect(module, ModuleRef)._owned:
                raise KeyError("the module is already owned by an engine")
            module.data_layout = module.data_layout or self._target_data
            module._owned = True
            self._modules[module] = _Entry(module.name, module)
            self._pending.append(self._modules[module])

    def remove_module(self, module: ModuleRef) -> None:
        """Give a module back, and forget its names. Raises `KeyError` if the engine lacks it.

        Its code is freed, unless other code uses it or one of its addresses has been taken.
        """
        with self._using():
            entry = self._modules.pop(module)
            module._owned = False
            if entry.code is None:
                self._pending.remove(entry)
                return
            for name in entry.exports:
                self._definers[name].remove(entry.code)
                if not self._definers[name]:
                    del self._definers[name]
            self._loaded[entry.code].remove(entry)
            if not self._loaded[entry.code]:
                del self._loaded[entry.code]
                self._native.remove(entry.code)

    def add_object_file(self, obj_file: ObjectFileRef | str | os.PathLike[str]) -> None:
        """Add an object file, or the one at a path."""
        name = "an object file"
        if not isinstance(obj_file, ObjectFileRef):
            name, obj_file = os.fspath(obj_file), ObjectFileRef.from_path(obj_file)
        entry = _Entry(name)
        entry.set_object(expect(obj_file, ObjectFileRef)._data)
        with self._using():
            self._pending.append(entry)

    def add_global_mapping(self, gv: ValueRef, addr: int) -> None:
        """Have the declaration `gv` stand for the address `addr`."""
        self._check_open()
        self._mappings[gv.name] = checked_address(addr)

    def set_object_cache(
        self,
        notify_func: Callable[[ModuleRef, bytes], object] | None = None,
        getbuffer_func: Callable[[ModuleRef], bytes | None] | None = None,
    ) -> None:
        """Ask `getbuffer_func` for a module's object; if it has none, tell `notify_func` ours."""
        self._check_open()
        self._notify, self._getbuffer = notify_func, getbuffer_func

    def finalize_object(self) -> None:
        """Compile and link every module.

        One that needs a missing symbol waits for it: looking up its names raises until then.
        """
        with self._using():
            for entry in list(self._pending):
                self._compile(entry)
            for entry in list(self._pending):
                with contextlib.suppress(_native.UnresolvedError):
                    self._link([entry])

    def get_function_address(self, name: str) -> int:
        """Return the address of a function, or 0 if there is none of that name."""
        return self.get_global_value_address(name)

    def get_global_value_address(self, name: str) -> int:
        """Return the address of a function or a variable, or 0 if there is none of that name."""
        with self._using():
            if name in self._mappings:
                return self._mappings[name]
            self._link([entry for entry in self._pending if entry.may_define(name)])
            # A name that nothing exports may be an internal one.
            for code in reversed(self._definers.get(name) or self._loaded):
                if address := code.address(name):
                    self._taken.add(code)
                    _pinned.add(code)
                    return address
            return 0

    def run_static_constructors(self) -> None:
        """Run the static constructors that have not run."""
        with self._using():
            self._link(list(self._pending))
            for code in list(self._loaded):
                code.run_constructors()

    def run_static_destructors(self) -> None:
        """Run the static destructors of the modules whose constructors have run."""
        with self._using():
            for code in reversed(list(self._loaded)):
                code.run_destructors()

    def enable_jit_events(self) -> bool:
        """List the functions that are linked from now on for ``perf``, in /tmp/perf-PID.map."""
        self._check_open()
        self._native.enable_perf_map()
        return True

    @contextlib.contextmanager
    def _using(self) -> Iterator[None]:
        with self._guard:
            self._check_open()
            yield

    def _compile(self, entry: _Entry) -> None:
        module = entry.module
        if module is None or entry.object is not None or entry.code is not None:
            return
        if self._getbuffer and (cached := self._getbuffer(module)):
            entry.set_object(bytes(memoryview(cached)))
            return
        with lock:
            data = self._native.generate(module._native)
        entry.set_object(data)
        if self._notify:
            self._notify(module, data)

    def _link(self, entries: Iterable[_Entry]) -> None:
        """Link those of `entries` that are pending, after the pending ones that they need."""
        needs: dict[_Entry, set[_Entry]] = {}
        waiting = [entry for entry in entries if entry.code is None][::-1]
        while waiting:
            if (entry := waiting.pop()) not in needs:
                self._compile(entry)
                needs[entry] = self._providers(entry)
                waiting += needs[entry]
        order = graphlib.TopologicalSorter(needs)
        with contextlib.suppress(graphlib.CycleError):
            order.prepare()
        while ready := order.get_ready():
            for entry in ready:
                self._load([entry])
            order.done(*ready)
        # These need each other.
        if rest := [entry for entry in needs if entry.code is None]:
            self._load(rest)

    def _providers(self, user: _Entry) -> set[_Entry]:
        """For each of an entry's imports, the newest pending entry that defines it."""
        others = [entry for entry in reversed(self._pending) if entry is not user]
        names = (name for name in user.imports if others and name not in self._mappings)

        def exports(entry: _Entry, name: str) -> bool:
            if entry.object is None and entry.may_define(name):
                self._compile(entry)
            return name in entry.exports

        found = (next((it for it in others if exports(it, name)), None) for name in names)
        return {entry for entry in found if entry}

    def _load(self, entries: list[_Entry]) -> None:
        for name in (name for entry in entries for name in entry.imports):
            if (address := self._mappings.get(name, added_symbols.get(name))) is not None:
                self._native.define(name, address)
        code = self._native.load_objects([(entry.name, entry.object or b"") for entry in entries])
        self._loaded[code] = entries
        for entry in entries:
            self._pending.remove(entry)
            entry.code, entry.object, entry.imports = code, None, []
            for name in entry.exports:
                self._definers.setdefault(name, []).append(code)

    def _dispose(self) -> None:
        with self._guard:
            _pinned.difference_update(self._taken)
            for code in [*reversed(self._loaded), *self._taken]:
                code.close()
            for module in self._modules:
                module._owned = False
                module.close()
            self._modules, self._pending, self._loaded, self._definers = {}, [], {}, {}
