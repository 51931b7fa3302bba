"""Builds a function that adds two integers, prints its IR, and calls it."""

import wyvir
from wyvir import ir

i64 = ir.IntType(64)
module = ir.Module("sum")
function = ir.Function(module, ir.FunctionType(i64, [i64, i64]), "sum")
builder = ir.IRBuilder(function.append_basic_block("entry"))
builder.ret(builder.add(*function.args))

print(function)
print(wyvir.jit(module).sum(17, 42))
