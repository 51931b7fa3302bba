"""Ask about targets, compile for them, and read their machine code.

`Triple`, `SubtargetInfo` and `DataLayout` need no LLVM. A triple may be given as its text.

>>> SubtargetInfo("x86_64-unknown-linux-gnu", "haswell").has_feature("avx2")
True
"""

from wyvir._native.target import (
    Cpu,
    DataLayout,
    Disassembler,
    Feature,
    Instruction,
    Instructions,
    ObjectFile,
    StructLayout,
    SubtargetInfo,
    Target,
    TargetMachine,
    Triple,
    TypeLayout,
)

__all__ = [
    "Cpu",
    "DataLayout",
    "Disassembler",
    "Feature",
    "Instruction",
    "Instructions",
    "ObjectFile",
    "StructLayout",
    "SubtargetInfo",
    "Target",
    "TargetMachine",
    "Triple",
    "TypeLayout",
]
