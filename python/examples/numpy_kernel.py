"""Compiles ``y = a * x + y`` as a loop, which LLVM vectorises, and runs it on NumPy arrays."""

import numpy as np

import wyvir
from wyvir import ir

i64, double = ir.IntType(64), ir.DoubleType()
module = ir.Module("kernel")
signature = ir.FunctionType(ir.VoidType(), [i64, double, double.as_pointer(), double.as_pointer()])
axpy = ir.Function(module, signature, "axpy")
count, a, x, y = axpy.args
# A promise that the arrays do not overlap, which spares the vectorised loop a check.
y.add_attribute("noalias")

entry, test, body, done = map(axpy.append_basic_block, ["entry", "test", "body", "done"])
builder = ir.IRBuilder(entry)
builder.branch(test)

builder.position_at_end(test)
index = builder.phi(i64)
builder.cbranch(builder.icmp_signed("<", index, count), body, done)

builder.position_at_end(body)
x_at, y_at = (builder.gep(array, [index], inbounds=True) for array in (x, y))
builder.store(builder.fadd(builder.fmul(a, builder.load(x_at)), builder.load(y_at)), y_at)
index.add_incoming(i64(0), entry)
index.add_incoming(builder.add(index, i64(1)), body)
builder.branch(test)

builder.position_at_end(done)
builder.ret_void()

xs, ys = np.arange(1000.0), np.ones(1000)
wyvir.jit(module).axpy(len(xs), 2.0, xs, ys)
print(ys[:4], ys.sum())
