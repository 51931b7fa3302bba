"""Build, read and check LLVM IR, with llvmlite's API. Nothing here needs LLVM.

>>> from wyvir import ir
>>> i32 = ir.IntType(32)
>>> module = ir.Module("demo")
>>> twice = ir.Function(module, ir.FunctionType(i32, [i32]), "twice")
>>> builder = ir.IRBuilder(twice.append_basic_block("entry"))
>>> print(builder.ret(builder.add(twice.args[0], twice.args[0], "sum")))
ret i32 %"sum"
>>> module.verify()
"""

import wyvir
from wyvir._native import ir as _native

from . import instructions, types
from .builder import *
from .context import *
from .debug_info import *
from .instructions import *
from .loader import *
from .module import *
from .transforms import *
from .types import *
from .values import *
from .values import Argument, Block, Constant, MetaDataArgument

ir_layer_typed_pointers_enabled = wyvir.ir_layer_typed_pointers_enabled

_native.use_typed_pointers(ir_layer_typed_pointers_enabled)
_native.configure(
    {
        "locals": {"argument": Argument, "block": Block, **instructions.CLASSES},
        "instruction": instructions.Instruction,
        "constant": Constant,
        "metadata_argument": MetaDataArgument,
        "make_type": types.make_type,
        "void": types.VoidType(),
        "i1": types.IntType(1),
        "i32": types.IntType(32),
    }
)
