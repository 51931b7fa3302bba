"""Build, verify, optimise and run LLVM IR.

`wyvir.ir` builds and reads IR, and needs no LLVM. `wyvir.binding` optimises and compiles it. Both
have llvmlite's API. `wyvir.jit` turns a module into Python callables.
"""

import os

from wyvir._native import __version__ as __version__

#: Whether `wyvir.ir` prints a pointer that has a pointee as ``i32*`` rather than as ``ptr``.
ir_layer_typed_pointers_enabled = (
    os.environ.get("LLVMLITE_ENABLE_IR_LAYER_TYPED_POINTERS", "1") == "1"
)

# Importing `typing` would take longer than all of `wyvir.ir` does.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from wyvir._jit import Code as Code
    from wyvir._jit import jit as jit
else:

    def __getattr__(name):
        # On first use, so that a program that only builds IR does not pay for it.
        if name not in ("Code", "jit"):
            raise AttributeError(f"module 'wyvir' has no attribute {name!r}")
        from wyvir import _jit

        return globals().setdefault(name, getattr(_jit, name))
