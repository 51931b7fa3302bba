"""Targets, target machines and data layouts."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from wyvir._native import binding as _native
from wyvir.binding import config
from wyvir.binding.ffi import ObjectRef, expect, lock
from wyvir.binding.module import ModuleRef
from wyvir.binding.timings import global_timer
from wyvir.binding.typeref import TypeRef

if TYPE_CHECKING:
    from wyvir.binding.newpassmanagers import NewPassManager

__all__ = [
    "CODEMODEL",
    "RELOC",
    "FeatureMap",
    "Target",
    "TargetData",
    "TargetMachine",
    "Triple",
    "create_target_data",
    "get_default_triple",
    "get_host_cpu_features",
    "get_host_cpu_name",
    "get_object_format",
    "get_process_triple",
    "get_triple_parts",
]

RELOC = frozenset({"default", "static", "pic", "dynamicnopic"})
CODEMODEL = frozenset({"default", "jitdefault", "small", "kernel", "medium", "large"})

_MODELS = {"dynamicnopic": "dynamic-no-pic", "jitdefault": "jit-default"}
_FORMATS = {"macho": "MachO", "wasm": "Wasm", "dxcontainer": "DXContainer", "unknown": "Unknown"}


class Triple(NamedTuple):
    """The parts of a target triple."""

    Arch: str
    SubArch: str
    Vendor: str
    OS: str
    Env: str
    ObjectFormat: str


class FeatureMap(dict[str, bool]):
    """Whether each of a CPU's features is on."""

    def flatten(self, sort: bool = True) -> str:
        """Return the features as a target machine takes them, such as ``+avx,-fma``."""
        items = sorted(self.items()) if sort else self.items()
        return ",".join(("+" if on else "-") + name for name, on in items)


def get_process_triple() -> str:
    """Return the triple of this process, which is the one to use for a JIT."""
    return _native.host_triple()


def get_default_triple() -> str:
    """Return the triple to compile for by default, which is this process's."""
    return _native.host_triple()


def get_triple_parts(triple: str) -> Triple:
    """Normalise a triple and return its parts."""
    spelt, arch, vendor, system, environment, object_format = _native.triple_parts(triple)
    sub_arch = spelt.removeprefix(arch) if spelt.startswith(arch) else ""
    object_format = _FORMATS.get(object_format, object_format.upper())
    return Triple(arch, sub_arch, vendor, system, environment, object_format)


def get_object_format(triple: str | None = None) -> str:
    """Return the format of a triple's object files, such as ``ELF``; by default, this process's."""
    return get_triple_parts(get_default_triple() if triple is None else triple).ObjectFormat


def get_host_cpu_name() -> str:
    """Return LLVM's name for this machine's CPU."""
    return _native.host_cpu()[0]


def get_host_cpu_features() -> FeatureMap:
    """Return the features that this machine's CPU has and lacks."""
    return FeatureMap(
        (each[1:], each[0] == "+") for each in _native.host_cpu()[1].split(",") if each
    )


def has_svml() -> bool:
    """Return whether loops can call Intel's vector maths library."""
    return config.has_svml


def create_target_data(layout: str) -> TargetData:
    """Read a data layout. Raises `ValueError` if it is malformed."""
    return TargetData(_native.Layout(layout))


class TargetData(ObjectRef):
    """A data layout, which gives types their sizes. `str` gives its text."""

    def __init__(self, native: _native.Layout) -> None:
        self._native = native

    def __str__(self) -> str:
        return str(self._native)

    def get_abi_size(self, ty: TypeRef) -> int:
        """Return the bytes that a value of this type takes in an array."""
        return self._native.size(expect(ty, TypeRef)._native)

    def get_abi_alignment(self, ty: TypeRef) -> int:
        """Return the alignment that this type needs, in bytes."""
        return self._native.alignment(expect(ty, TypeRef)._native)

    def get_element_offset(self, ty: TypeRef, position: int) -> int:
        """Return where a field of a struct starts, in bytes."""
        offsets = self._native.offsets(expect(ty, TypeRef)._native)
        if not 0 <= position < len(offsets):
            raise ValueError(f"Type {ty} has no field {position}")
        return offsets[position]


class Target(ObjectRef):
    """A back end, with the triple by which it was found."""

    def __init__(self, triple: str) -> None:
        _native.library()
        try:
            self._name, self._description = _native.describe_target(triple)
        except RuntimeError as error:
            message = f'No available targets are compatible with triple "{triple}": {error}'
            raise RuntimeError(message) from None
        self._triple = triple

    @classmethod
    def from_default_triple(cls) -> Target:
        """Return the target of this process."""
        return cls(get_default_triple())

    @classmethod
    def from_triple(cls, triple: str) -> Target:
        """Return the target for a triple, or raise `RuntimeError`."""
        return cls(triple)

    @property
    def name(self) -> str:
        """LLVM's short name for it, such as ``x86-64``."""
        return self._name

    @property
    def description(self) -> str:
        """A line that describes it."""
        return self._description

    @property
    def triple(self) -> str:
        """The triple by which it was found."""
        return self._triple

    def __str__(self) -> str:
        return f"<Target {self.name} ({self.description})>"

    def create_target_machine(
        self,
        cpu: str = "",
        features: str = "",
        opt: int = 2,
        reloc: str = "default",
        codemodel: str = "jitdefault",
        printmc: bool = False,
        jit: bool = False,
        abiname: str = "",
    ) -> TargetMachine:
        """Return a machine for this target. A setting that LLVM does not know raises `ValueError`.

        `opt` is from 0 to 3, `reloc` is one of `RELOC`, and `codemodel` one of `CODEMODEL`. Any
        machine can serve a JIT, so `jit` has no effect, and nor has `printmc`.
        """
        if opt not in range(4):
            raise ValueError(f"opt must be from 0 to 3, not {opt!r}")
        models = _MODELS.get(reloc, reloc), _MODELS.get(codemodel, codemodel)
        return TargetMachine(
            _native.Machine(self._triple, cpu, features, abiname, str(int(opt)), *models)
        )


class TargetMachine(ObjectRef):
    """A triple, a CPU and the options of code generation."""

    def __init__(self, native: _native.Machine) -> None:
        self._native = native

    @property
    def triple(self) -> str:
        """The triple, normalised."""
        return self._native.triple

    @property
    def target_data(self) -> TargetData:
        """The data layout of the code that it generates."""
        return create_target_data(self._native.data_layout)

    def set_asm_verbosity(self, verbose: bool) -> None:
        """Choose whether assembly has LLVM's comments."""
        self._native = self._native.with_verbose_asm(bool(verbose))

    def add_analysis_passes(self, pm: NewPassManager) -> None:
        """Tell the passes of `pm` what instructions cost on this machine."""
        pm._machine = self._native

    def emit_object(self, module: ModuleRef) -> bytes:
        """Verify a module and return its object file. The module is left as it was."""
        return self._emit(module, assembly=False)

    def emit_assembly(self, module: ModuleRef) -> str:
        """Verify a module and return its assembly. The module is left as it was."""
        return self._emit(module, assembly=True).decode(errors="replace")

    def _emit(self, module: ModuleRef, assembly: bool) -> bytes:
        self._check_open()
        with lock, global_timer.measure("Code generation"):
            return self._native.emit(expect(module, ModuleRef)._native, assembly)
