"""Wyvir under llvmlite's name: ``llvmlite.ir`` is `wyvir.ir`, and so on for every module."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import wyvir

__version__ = "0.50.0"
ir_layer_typed_pointers_enabled = wyvir.ir_layer_typed_pointers_enabled


def _original_tests() -> ModuleSpec | None:
    """Find the installed llvmlite's own suite, which then runs against Wyvir."""
    spec = PathFinder.find_spec("llvmlite.tests", [f"{entry}/llvmlite" for entry in sys.path])
    if spec is not None and spec.origin is not None:
        # unittest looks for a package's tests below the file of its top package.
        globals()["__file__"] = spec.origin.replace("/tests/__init__", "/__init__")
    return spec


class _Forwarder:
    """Finds and loads ``llvmlite.NAME`` as the very module object that ``wyvir.NAME`` is."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        match name.split("."):
            case ["llvmlite", "ir" | "binding", *_]:
                return ModuleSpec(name, self)  # type: ignore[arg-type]
            case ["llvmlite", "tests"]:
                return _original_tests()
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        # A program may set this between importing llvmlite and importing its parts.
        wyvir.ir_layer_typed_pointers_enabled = ir_layer_typed_pointers_enabled
        sys.modules[name] = import_module("wyvir" + name.removeprefix("llvmlite"))


sys.meta_path.insert(0, _Forwarder())
