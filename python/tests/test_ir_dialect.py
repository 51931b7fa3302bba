"""The same program must print the same text with Wyvir and with llvmlite."""

import random

import llvmlite.ir
import pytest

import wyvir.ir

NAMES = ["", "", "", "x", "x", "x.1", "x.2", ".7", "x.1.1", "x.01", 'q"\\', "é", "9", "a" * 60]


def random_module(ir, seed):
    """Build nonsense that both libraries accept, choosing alike for the same seed."""
    choose = random.Random(seed)
    i1, i32, i64, f32, f64 = *map(ir.IntType, (1, 32, 64)), ir.FloatType(), ir.DoubleType()
    module = ir.Module("random", ir.Context())
    node = module.context.get_identified_type("node")
    node.set_body(i32, ir.ArrayType(f64, 3), node.as_pointer())
    table = ir.GlobalVariable(module, ir.ArrayType(i32, 2), "table")
    table.initializer, table.linkage = table.value_type([-1, 2**32 - 1]), "internal"
    function = ir.Function(module, ir.FunctionType(i32, [i32, node.as_pointer()]), "f")
    function.args[1].add_attribute("noalias")
    b = ir.IRBuilder(function.append_basic_block(choose.choice(NAMES)))
    ints, floats, pointer = [function.args[0]], [f64(0.0)], function.args[1]
    place = module.add_debug_info("DILocation", {"line": 1, "scope": module.add_metadata([None])})

    def number():
        return choose.choice([*ints[-3:], i32(choose.randrange(-9, 9)), i32(ir.Undefined)])

    def real():
        return choose.choice([*floats[-3:], f64(choose.random())])

    def step(depth):
        name, flags = choose.choice(NAMES), choose.sample(["nnan", "ninf", "nsz"], depth % 3)
        condition = b.icmp_signed(choose.choice(["<", ">=", "!="]), number(), number())
        match choose.randrange(15 if depth < 4 else 12):
            case 0:
                ints.append(
                    getattr(b, choose.choice(["add", "xor", "sdiv"]))(number(), number(), name)
                )
            case 1:
                floats.append(b.fmul(real(), real(), name, flags=flags))
            case 2:
                floats.append(b.load(b.gep(pointer, [number(), i32(1), number()], True), name, 8))
            case 3:
                with b.goto_entry_block():
                    slot = b.alloca(i32, choose.choice([None, 4]), name)
                b.store(number(), slot)
            case 4:
                ints.append(b.call(function, [number(), pointer], name, tail=depth, fastmath=flags))
            case 5:
                ints.append(b.select(condition, number(), b.fptosi(real(), i32), name))
            case 6:
                floats.append(b.fpext(b.fadd(f32(choose.random()), f32(None)), f64, name))
            case 7:
                whole = b.insert_value(b.load(pointer), real(), [1, 2], name)
                ints.append(b.extract_value(whole, 0))
            case 8:
                b.debug_metadata = choose.choice([None, place])
            case 9:
                ints[-1].name = name
            case 10:
                element = table.gep([i64(0), i32(1)])
                ints.append(b.atomic_rmw("add", element, number(), "monotonic", name))
            case 11:
                ints.append(b.phi(i32, name))
                ints[-1].add_incoming(number(), b.block)
            case 12:
                with b.if_then(b.and_(condition, i1(True))):
                    step(depth + 1)
            case 13:
                with b.if_else(condition) as arms:
                    for arm in arms:
                        with arm:
                            step(depth + 1)
            case 14:
                after = b.append_basic_block(name)
                b.switch(number(), after).add_case(3, after)
                b.position_at_end(after)

    for _ in range(60):
        step(0)
    b.ret(number())
    return str(module)


@pytest.mark.parametrize("seed", range(40))
def test_a_random_program_prints_as_it_does_with_llvmlite(seed):
    assert random_module(wyvir.ir, seed) == random_module(llvmlite.ir, seed)


def test_every_public_name_of_llvmlite_is_there():
    def public(owner):
        return {name for name in dir(owner) if not name.startswith("_")}

    classes = {
        name: cls
        for name, cls in vars(llvmlite.ir).items()
        if getattr(cls, "__module__", "").startswith("llvmlite") and isinstance(cls, type)
    }
    assert len(classes) > 70
    for name, cls in classes.items():
        ours = getattr(wyvir.ir, name)
        assert public(cls) - public(ours) == set(), name
        assert {it for it in classes if issubclass(cls, classes[it])} <= {
            it for it in classes if issubclass(ours, getattr(wyvir.ir, it))
        }, name
