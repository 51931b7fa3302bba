"""Build, verify, optimise and run LLVM IR.

`wyvir.ir` builds and reads IR, and needs no LLVM. `wyvir.binding` optimises and compiles it. Both
have llvmlite's API.
"""

import os

from wyvir._native import __version__ as __version__

#: Whether `wyvir.ir` prints a pointer that has a pointee as ``i32*`` rather than as ``ptr``.
ir_layer_typed_pointers_enabled = (
    os.environ.get("LLVMLITE_ENABLE_IR_LAYER_TYPED_POINTERS", "1") == "1"
)
