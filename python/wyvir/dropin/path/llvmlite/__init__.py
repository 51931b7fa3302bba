"""Wyvir under llvmlite's name: ``llvmlite.ir`` is `wyvir.ir`, and so on for every module."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import wyvir

__version__ = "0.50.0"
ir_layer_typed_pointers_enabled = wyvir.ir_layer_typed_pointers_enabled


class _Forwarder:
    """Finds and loads ``llvmlite.NAME`` as the very module object that ``wyvir.NAME`` is."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        match name.split("."):
            case ["llvmlite", "ir" | "binding", *_]:
                return ModuleSpec(name, self)  # type: ignore[arg-type]
            case ["llvmlite", "tests"]:
                # The original's own suite, if it is installed, then runs against Wyvir.
                return PathFinder.find_spec(name, [f"{entry}/llvmlite" for entry in sys.path])
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        # A program may set this between importing llvmlite and importing its parts.
        wyvir.ir_layer_typed_pointers_enabled = ir_layer_typed_pointers_enabled
        sys.modules[name] = import_module("wyvir" + name.removeprefix("llvmlite"))


sys.meta_path.insert(0, _Forwarder())
