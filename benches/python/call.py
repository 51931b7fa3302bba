"""Print the seconds that a million calls of a compiled function take.

python call.py jit       through `wyvir.jit`
python call.py ctypes    through ctypes, as llvmlite's users call
"""

import ctypes
import sys
import timeit

import wyvir

code = wyvir.jit("define i64 @sum(i64 %a, i64 %b) { %r = add i64 %a, %b  ret i64 %r }")
prototype = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)
function = {"jit": code.sum, "ctypes": prototype(code.sum.address)}[sys.argv[1]]
assert function(17, 42) == 59
print(min(timeit.repeat("function(17, 42)", globals=globals(), number=1_000_000, repeat=3)))
