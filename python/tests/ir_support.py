"""What the tests of `wyvir.ir` share."""

from wyvir import ir

i1, i8, i32, i64 = map(ir.IntType, (1, 8, 32, 64))
f64 = ir.DoubleType()
void = ir.VoidType()


def define(result=i32, parameters=(i32, i32), name="f", module=None):
    """Return a builder in the entry block of a new function, and the function's arguments."""
    module = module or ir.Module(context=ir.Context())
    function = ir.Function(module, ir.FunctionType(result, parameters), name)
    return ir.IRBuilder(function.append_basic_block("entry")), *function.args


def lines(block):
    """Return the text of each instruction of a block."""
    return [str(instruction) for instruction in block.instructions]
