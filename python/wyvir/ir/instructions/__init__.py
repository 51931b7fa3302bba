"""Instructions. A builder makes them; a class called directly makes one that has no place yet."""

from ..attributes import CallInstrAttributes, FastMathFlags
from .base import Comment, Instruction, Line
from .calls import CallInstr, InlineAsm, InvokeInstr, TailMarkerOptions
from .control import (
    Branch,
    CatchClause,
    ConditionalBranch,
    FilterClause,
    IndirectBranch,
    LandingPadInstr,
    PhiInstr,
    PredictableInstr,
    Resume,
    Ret,
    SwitchInstr,
    Terminator,
    Unreachable,
)
from .data import (
    CastInstr,
    CompareInstr,
    ExtractElement,
    ExtractValue,
    FCMPInstr,
    ICMPInstr,
    InsertElement,
    InsertValue,
    SelectInstr,
    ShuffleVector,
)
from .memory import (
    AllocaInstr,
    AtomicRMW,
    CmpXchg,
    Fence,
    GEPInstr,
    LoadAtomicInstr,
    LoadInstr,
    StoreAtomicInstr,
    StoreInstr,
)

__all__ = [
    "AllocaInstr", "AtomicRMW", "Branch", "CallInstr", "CallInstrAttributes", "CastInstr",
    "CatchClause", "CmpXchg", "Comment", "CompareInstr", "ConditionalBranch", "ExtractElement",
    "ExtractValue", "FCMPInstr", "FastMathFlags", "Fence", "FilterClause", "GEPInstr", "ICMPInstr",
    "IndirectBranch", "InlineAsm", "InsertElement", "InsertValue", "Instruction", "InvokeInstr",
    "LandingPadInstr", "Line", "LoadAtomicInstr", "LoadInstr", "PhiInstr", "PredictableInstr",
    "Resume", "Ret", "SelectInstr", "ShuffleVector", "StoreAtomicInstr", "StoreInstr",
    "SwitchInstr", "TailMarkerOptions", "Terminator", "Unreachable",
]  # fmt: skip

#: The class of each kind of instruction that is not a plain `Instruction`.
CLASSES: dict[str, type[Instruction]] = {
    "alloca": AllocaInstr,
    "atomicrmw": AtomicRMW,
    "br": Branch,
    "call": CallInstr,
    "callbr": CallInstr,
    "cast": CastInstr,
    "catchret": Terminator,
    "catchswitch": Terminator,
    "cbranch": ConditionalBranch,
    "cleanupret": Terminator,
    "cmpxchg": CmpXchg,
    "extractelement": ExtractElement,
    "extractvalue": ExtractValue,
    "fcmp": FCMPInstr,
    "fence": Fence,
    "getelementptr": GEPInstr,
    "icmp": ICMPInstr,
    "indirectbr": IndirectBranch,
    "insertelement": InsertElement,
    "insertvalue": InsertValue,
    "invoke": InvokeInstr,
    "landingpad": LandingPadInstr,
    "load": LoadInstr,
    "load atomic": LoadAtomicInstr,
    "phi": PhiInstr,
    "resume": Resume,
    "ret": Ret,
    "ret void": Ret,
    "select": SelectInstr,
    "shufflevector": ShuffleVector,
    "store": StoreInstr,
    "store atomic": StoreAtomicInstr,
    "switch": SwitchInstr,
    "unreachable": Unreachable,
}
