"""A mistake raises an error that names its cause, and a constant keeps its exact value."""

import ctypes
import struct

import numpy as np
import pytest
from ir_support import define, f64, i1, i8, i32, i64, lines, void

import wyvir
from wyvir import binding, ir

RECORD = ir.LiteralStructType([i8]).as_pointer()(None)


@pytest.mark.parametrize(
    ("mistake", "error", "cause"),
    [
        (lambda b, x: b.add(x, 1), TypeError, "expected an IR value, got 1"),
        (lambda b, x: b.add(x, i64(1)), ValueError, r"\(i32, i64\)"),
        (lambda b, x: b.add(x, x, flags=["nsx"]), ValueError, "unknown flag 'nsx'"),
        (lambda b, x: b.add(x, define(name="g")[1]), ValueError, "another function, 'g'"),
        (lambda b, x: b.branch(define(name="g")[0].block), ValueError, "another function, 'g'"),
        (lambda b, x: b.branch(x), TypeError, "expected a basic block"),
        (lambda b, x: b.position_before(x), TypeError, "expected an instruction"),
        (lambda b, x: b.call(b.function, [x]), TypeError, "cannot take 1 arguments"),
        (lambda b, x: b.call(b.function, [x, x, x]), TypeError, "cannot take 3 arguments"),
        (lambda b, x: b.call(b.function, [x, x], cconv="slow"), ValueError, "convention 'slow'"),
        (lambda b, x: b.call(b.function, [x, x], attrs="quick"), ValueError, "attr 'quick'"),
        (lambda b, x: b.call(ir.PointerType()(None), []), TypeError, "function_type"),
        (lambda b, x: b.load(ir.PointerType()(None)), ValueError, "typ"),
        (lambda b, x: b.alloca(i32, align=3), ValueError, "power of two"),
        (lambda b, x: b.gep(RECORD, [x, x]), TypeError, "constant"),
        (lambda b, x: b.gep(RECORD, [x, i32(-1)]), IndexError, "no field -1"),
        (lambda b, x: b.atomic_rmw("add", x, x, "soon"), ValueError, "ordering 'soon'"),
        (lambda b, x: b.intrinsic("llvm.smux", [x, x]), ValueError, "llvm.smux"),
        (lambda b, x: b.intrinsic("llvm.sqrt", [x]), (TypeError, ValueError), "i32"),
        (lambda b, x: b.if_then(3).__enter__(), TypeError, "expected an IR value"),
        (lambda b, x: ir.IRBuilder().add(x, x), ValueError, "no position"),
        (lambda b, x: ir.Function(b.module, b.function.ftype, "f"), NameError, "f"),
        (lambda b, x: b.block.instructions.append(None), TypeError, "None"),
        (lambda b, x: str(ir.Instruction.__new__(ir.Instruction)), ValueError, "initialised"),
        (lambda b, x: i8(300), ValueError, "300 does not fit in i8"),
        (lambda b, x: i8(-129), ValueError, "-129 does not fit in i8"),
        (lambda b, x: i8(np.int64(256)), ValueError, "256 does not fit in i8"),
        (lambda b, x: i64(2**64), ValueError, "does not fit in i64"),
        (lambda b, x: ir.ArrayType(i8, -1), ValueError, "negative"),
        (lambda b, x: ir.ArrayType(8, 1), TypeError, "expected an IR type, got 8"),
        (lambda b, x: b.function.ptrtoint(i64).mul(i64(2)), ValueError, "cannot compute"),
    ],
)
def test_a_mistake_raises_and_leaves_the_function_as_it_was(mistake, error, cause):
    b, x, _ = define()
    before = str(b.function)
    with pytest.raises(error, match=cause):
        mistake(b, x)
    assert str(b.function) == before


def test_a_type_cannot_nest_without_end():
    typ = i8
    with pytest.raises(ValueError, match="nested over 256"):
        for _ in range(10_000):
            typ = ir.ArrayType(typ, 1).as_pointer()


def test_a_struct_that_holds_itself_has_no_size():
    node = ir.Context().get_identified_type("node")
    node.set_body(i8, node)
    with pytest.raises(ValueError, match="node"):
        node.get_abi_size("e")


def test_a_second_terminator_names_the_block():
    b, x, _ = define()
    b.ret(x)
    with pytest.raises(AssertionError, match="'entry' already has a terminator"):
        b.ret(x)


def test_a_builder_notices_that_its_place_is_gone():
    b, x, y = define()
    b.position_before(b.add(x, y))
    b.block.instructions.clear()
    with pytest.raises(ValueError, match="has left block 'entry'"):
        b.add(x, y)


def test_changing_a_function_while_it_prints_is_an_error():
    b, x, y = define()

    class Meddler(ir.Instruction):
        def descr(self, buf):
            b.add(x, y)

    b._insert(Meddler(b.block, void, "meddle", []))
    with pytest.raises(RuntimeError, match="being printed"):
        str(b.module)


def test_verify_names_a_block_that_has_no_terminator():
    b, x, y = define()
    b.add(x, y)
    ir.IRBuilder(b.append_basic_block("done")).ret(x)
    with pytest.raises(ValueError, match=r"(?s)(?=.*terminat)(?=.*entry)"):
        b.module.verify()


def test_an_invalid_module_prints_but_gives_no_bitcode():
    b, x, y = define()
    removed = b.add(x, y, "gone")
    b.ret(removed)
    b.remove(removed)
    assert lines(b.block) == ['ret i32 %"gone"']
    with pytest.raises(ValueError, match="gone"):
        b.module.as_bitcode()


def test_a_programs_text_stays_text():
    odd = 'a"\\ b\n; c'
    b, x, _ = define(name=odd, module=ir.Module(odd, ir.Context()))
    b.function.section = b.block.name = odd
    b.ret(b.add(x, x, odd)).set_metadata(odd, b.module.add_metadata([odd]))
    b.module.add_named_metadata(odd, [])
    again = ir.parse(str(b.module))
    [function] = again.functions
    assert function.name == function.section == function.blocks[0].name == odd
    assert list(function.blocks[0].terminator.metadata) == list(again.namedmetadata) == [odd]


NAN = struct.pack("=Q", 0xFFF8_0000_0000_0ABC)


@pytest.mark.parametrize(
    ("constant", "expected"),
    [
        (ir.HalfType()(0.3), struct.pack("=e", 0.3)),
        (ir.HalfType()("-inf"), struct.pack("=e", float("-inf"))),
        (ir.BFloatType()(1.5), b"\xc0\x3f"),
        (ir.FloatType()(2.7), struct.pack("=f", 2.7)),
        (ir.FP128Type()(1.0), bytes(14) + b"\xff\x3f"),
        (f64(-0.0), struct.pack("=d", -0.0)),
        (f64(struct.unpack("=d", NAN)[0]), NAN),
        (i32(True), struct.pack("=i", 1)),
        (i64(np.uint64(2**64 - 1)), b"\xff" * 8),
        (ir.IntType(16384)(-(7**5000)), (-(7**5000)).to_bytes(2048, "little", signed=True)),
        (ir.ArrayType(i8, 3)(b'"\\\0'), b'"\\\0'),
        (i8(200).zext(i32).add(i32(5)).mul(i32(3)).shl(i32(1)), struct.pack("=i", 1230)),
        (i32(-7).sitofp(f64).fdiv(f64(2.0)).fneg(), struct.pack("=d", 3.5)),
        (i32(-1).icmp_signed("<", i32(0)).xor(i1(0)).sext(i8), b"\xff"),
    ],
    ids=lambda it: str(it.type) if isinstance(it, ir.Constant) else "",
)
def test_a_constant_reaches_memory_with_exactly_its_bytes(constant, expected):
    module = ir.Module(context=ir.Context())
    ir.GlobalVariable(module, constant.type, "sample").initializer = constant
    machine = binding.Target.from_default_triple().create_target_machine()
    with binding.create_mcjit_compiler(binding.parse_assembly(str(module)), machine) as engine:
        engine.finalize_object()
        address = engine.get_global_value_address("sample")
        assert ctypes.string_at(address, len(expected)) == expected


def test_an_opaque_pointer_goes_through_a_stack_slot():
    b, x, _ = define()
    cell, holder = b.alloca(i32), b.alloca(ir.PointerType())
    b.store(x, cell)
    b.store(cell, holder)
    b.ret(b.load(b.load(holder), typ=i32))
    assert wyvir.jit(b.module).f(9, 0) == 9


def test_distinct_nodes_stay_apart():
    module = ir.Module()
    assert module.add_metadata([], is_distinct=True) is not module.add_metadata([], True)
    first, second = (module.add_debug_info("DIBasicType", {}, True) for _ in range(2))
    assert first is not second
