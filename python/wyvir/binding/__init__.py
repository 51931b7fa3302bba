"""LLVM's side, with the API of ``llvmlite.binding``: parse, optimise, compile and run modules.

libLLVM is loaded when it is first needed, and nothing has to be initialised.
"""

from wyvir._native import binding as _native
from wyvir.binding import config as config
from wyvir.binding import ffi as ffi
from wyvir.binding.analysis import *
from wyvir.binding.config import *
from wyvir.binding.context import *
from wyvir.binding.dylib import *
from wyvir.binding.executionengine import *
from wyvir.binding.initfini import *
from wyvir.binding.linker import *
from wyvir.binding.module import *
from wyvir.binding.newpassmanagers import *
from wyvir.binding.object_file import *
from wyvir.binding.options import *
from wyvir.binding.orcjit import *
from wyvir.binding.passmanagers import *
from wyvir.binding.targets import *
from wyvir.binding.typeref import *
from wyvir.binding.value import *

#: The version of the libLLVM in use. Reading either loads it.
llvm_version_info: tuple[int, int, int]
llvm_version_major: int


def __getattr__(name: str) -> object:
    if name == "llvm_version_info":
        return _native.library()[1]
    if name == "llvm_version_major":
        return _native.library()[1][0]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
