"""The looseness that programs written for llvmlite rely on: identity, live lists, subclasses."""

import copy
import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from ir_support import define, f64, i8, i32, i64, lines, void

from wyvir import ir


def test_an_entity_has_one_object():
    b, x, y = define()
    total = b.add(x, y)
    assert b.block.instructions[0] is total
    assert total.operands[0] is x
    assert total.parent is b.block is b.function.entry_basic_block
    assert total.module is b.module is x.parent.parent
    assert b.module.globals["f"] is total.function


def test_attributes_outlive_the_programs_references():
    b, x, y = define()
    b.add(x, y).note = "kept"
    b.append_basic_block("other").note = "also"
    gc.collect()
    assert b.block.instructions[0].note == "kept"
    assert b.function.blocks[-1].note == "also"
    del b.block.instructions[0].note
    assert not hasattr(b.block.instructions[0], "note")


def test_a_handle_that_is_made_again_has_its_class_and_type():
    b, *_ = define()
    node = b.module.context.get_identified_type("node")
    b.alloca(ir.ArrayType(node.as_pointer(), 2))
    [slot] = b.block.instructions
    assert isinstance(slot, ir.AllocaInstr)
    assert slot.type.pointee.element.pointee is node


def test_a_dying_handle_is_not_brought_back():
    b, x, y = define()
    seen = []
    watcher = weakref.ref(b.add(x, y), lambda _: seen.append(b.block.instructions[0]))
    assert watcher() is None
    assert seen[0].opname == "add"
    assert seen[0] == b.block.instructions[0]


def test_a_module_is_freed_with_all_its_cycles():
    b, x, y = define()
    call = b.call(b.function, [x, y], attrs="nounwind")
    call.builder = b
    b.store(ir.BlockAddress(b.function, b.block), b.alloca(i8.as_pointer()))
    module = weakref.ref(b.module)
    del b, x, y, call
    gc.collect()
    assert module() is None


def test_edits_show_after_printing():
    b, x, y = define(f64, [f64, f64])
    b.call(b.function, [x, b.fadd(x, y, "sum")], "again")
    str(b.module)
    add, call = b.block.instructions
    add.flags.append("fast")
    add.operands[1] = f64(1.0)
    call.fastmath.add("nnan")
    call.metadata["note"] = b.module.add_metadata([])
    call.tail, call.cconv, x.name, b.function.name = "musttail", "cc 10", "x", "g"
    del add, call
    assert lines(b.block) == [
        '%"sum" = fadd fast double %"x", 0x3ff0000000000000',
        '%"again" = musttail call nnan ghccc double @"g"(double %"x", double %"sum"), !note !0',
    ]
    assert list(b.module.globals) == ["g"]


def test_block_and_instruction_lists_are_live():
    b, x, y = define()
    instructions, blocks = b.block.instructions, b.function.blocks
    first, second, third = b.add(x, y), b.sub(x, y), b.mul(x, y)
    instructions.insert(0, instructions.pop())
    assert instructions == [third, first, second]
    instructions.reverse()
    del instructions[1]
    assert instructions == [second, third]
    later = ir.Block(b.function, "later")
    assert later not in blocks
    blocks.append(later)
    early = b.function.insert_basic_block(1, "early")
    assert blocks[1:] == [early, later]
    with pytest.raises(IndexError):
        blocks[3]


def test_cases_and_incoming_values_are_live():
    b, x, y = define()
    other = b.append_basic_block("other")
    phi, switch = b.phi(i32, "p"), b.switch(x, other)
    phi.incomings.append((y, other))
    switch.add_case(1, other)
    switch.add_case(2, other)
    del switch.cases[0]
    switch.default = b.block
    assert lines(b.block) == [
        '%"p" = phi  i32 [%".2", %"other"]',
        'switch i32 %".1", label %"entry" [i32 2, label %"other"]',
    ]


def test_a_builder_keeps_its_place_when_another_inserts():
    b, x, y = define()
    b.add(x, y, "a")
    other = ir.IRBuilder()
    other.position_at_start(b.block)
    other.add(x, y, "before")
    b.add(x, y, "b")
    assert [it.name for it in b.block.instructions] == ["before", "a", "b"]


def test_a_subclass_spells_itself():
    class Quad(ir.Type):
        def _to_string(self):
            return "fp128"

    class Frozen(ir.Instruction):
        def descr(self, buf):
            buf.append(f"freeze {self.type} {self.operands[0].get_reference()}\n")

    class Loop(ir.MDValue):
        def descr(self, buf):
            buf.append(f"distinct !{{{self.get_reference()}}}\n")

    quad = Quad()
    b, x = define(quad, [quad])
    b._insert(Frozen(b.block, quad, "anything", [x], "frozen"))
    b.ret(b.block.instructions[0]).set_metadata("note", Loop(b.module, [], "0"))
    assert '%"frozen" = freeze fp128 %".1"' in str(b.module)
    b.module.verify()


def test_a_visitor_may_replace_what_it_visits():
    class Divide(ir.Visitor):
        def visit_Instruction(self, instr):
            if instr.opname == "sdiv":
                call = ir.CallInstr(instr.parent, self.function, instr.operands, name=instr.name)
                instr.parent.replace(instr, call)

    b, x, y = define()
    b.ret(b.sdiv(b.sdiv(x, y, "a"), y, "b"))
    Divide().visit(b.module)
    assert lines(b.block)[1:] == ['%"b.1" = call i32 @"f"(i32 %"a.1", i32 %".2")', 'ret i32 %"b.1"']


def test_pointer_equality_is_not_transitive():
    assert i8.as_pointer() == ir.PointerType() == i32.as_pointer() != i8.as_pointer()
    assert ir.ArrayType(i8.as_pointer(), 1) != ir.ArrayType(i32.as_pointer(), 1)
    assert i8(255) != i8(-1)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_is_whole_and_apart_from_its_original(clone):
    b, x, _ = define()
    node = b.module.context.get_identified_type("node")
    node.set_body(i32, node.as_pointer())
    b.debug_metadata = b.module.add_metadata(["here", b.function])
    total = b.variable(x)
    with b.for_range(i32(0), x) as loop:
        b.comment("a comment")
        b.cmpxchg(b.gep(b.alloca(node), [i32(0), i32(0)]), x, loop.index, "acq_rel")
        total.set(b.call(b.function, [total.get(), x], attrs="cold"))
    result = b.ret(total.get())
    b.function.promote_variables()
    result.note = [b.block]
    text = str(b.module)

    again = clone(result)
    assert str(again.module) == text
    assert again.note[0] is again.parent
    assert again.parent.is_terminated
    assert again.module.add_metadata(["here", again.function]) is again.metadata["dbg"]
    names = {it.name for block in again.function.blocks for it in block.instructions}
    assert ir.IRBuilder(again.parent).alloca(i32).name not in names
    assert str(b.module) == text


def test_a_long_chain_pickles_without_recursion():
    b, x, _ = define()
    for _ in range(5000):
        x = b.add(x, x)
    assert str(pickle.loads(pickle.dumps(b.function))) == str(b.function)


def test_threads_share_types_and_constants():
    pair, one = ir.LiteralStructType([i64, i64]), i64(1)

    def build(_):
        b, *_ = define(void, [])
        for _ in range(500):
            b.store(one, b.gep(b.alloca(pair), [i32(0), i32(1)]))
        return str(b.module)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(build, range(8)))) == 1


def test_garbage_may_be_collected_at_every_allocation():
    thresholds = gc.get_threshold()
    gc.set_threshold(1, 1, 1000)
    try:
        b, x, _ = define()
        for number in range(50):
            b._insert(ir.Instruction(b.block, i32, "add", [x, ir.Constant(i32, number)]))
            with b.if_then(b.icmp_signed("<", x, i32(number))):
                b.store(ir.Constant(i64, ir.Undefined), b.alloca(i64))
        b.ret(x)
        text = str(b.module)
        assert str(pickle.loads(pickle.dumps(b.module))) == text
        ir.parse(text).verify()
    finally:
        gc.set_threshold(*thresholds)


def test_a_call_states_its_callees_address_space():
    module = ir.parse("""
        define void @f() { call addrspace(4) void @g()  ret void }
        declare void @g() addrspace(4)""")
    module.verify()
    assert "call addrspace(4) void" in str(module)


def test_a_global_is_replaced_everywhere_or_nowhere():
    module = ir.parse("""
        @a = global i32 1
        @b = global [2 x i8] c"@b"
        @table = global [1 x ptr] [ptr @a]
        define void @f() { store ptr @a, ptr @b  store ptr @b, ptr @b  ret void }""")
    a, b, before = module.get_global("a"), module.get_global("b"), str(module)
    with pytest.raises(ValueError, match="a constant, a global or metadata uses it"):
        a.replace_all_uses_with(ir.GlobalVariable(ir.Module(), a.value_type, "c"))
    assert str(module) == before

    b.replace_all_uses_with(ir.GlobalVariable(module, b.value_type, "c"))
    assert not b.users
