"""Modules inside LLVM, with their values and types: what they tell, and how long they last."""

import ctypes
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from wyvir import binding as llvm

SOURCE = """
%pair = type { i8, <2 x double> }
%"no body" = type opaque
@table = global %pair zeroinitializer #0
@outside = external global %"no body"

define internal i32 @twice(i32 noundef %x, ptr byval(%pair) align 16 %p) nounwind "k"="v" {
  %sum = add i32 %x, %x
  ret i32 %sum
}

define i32 @pick(i32 %n) {
  switch i32 %n, label %"a|b" [ i32 4, label %four ]
four:
  %r = call noundef i32 @twice(i32 7, ptr byval(%pair) align 16 @table)
  br label %"a|b"
"a|b":
  %result = phi i32 [ %r, %four ], [ 0, %0 ]
  ret i32 %result
}
attributes #0 = { "colour"="red" }
"""


@pytest.fixture
def module():
    return llvm.parse_assembly(SOURCE)


def optimise(module):
    manager = llvm.create_new_module_pass_manager()
    manager.add_pipeline("default<O2>")
    manager.run(module)


def returned(constant):
    kind = constant.split()[0]
    module = llvm.parse_assembly(f"define {kind} @f() {{\n  ret {constant}\n}}")
    [[[operand]]] = [
        [list(each.operands) for each in block.instructions]
        for block in module.get_function("f").blocks
    ]
    return operand


def test_importing_does_not_load_llvm():
    program = "import wyvir.binding; print('libLLVM' in open('/proc/self/maps').read())"
    program = f"import sys; sys.path = {sys.path}; {program}"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_bad_input_raises_with_its_place():
    with pytest.raises(RuntimeError, match=r"parsing error\n<string>:2:"):
        llvm.parse_assembly("\ndefine i32 @f( {")
    with pytest.raises(RuntimeError, match=r"loop_body.*terminator"):
        llvm.parse_assembly("define void @f() {\nloop_body:\ndone:\n  ret void\n}")
    with pytest.raises(RuntimeError, match="bitcode parsing error"):
        llvm.parse_bitcode(b"BC\xc0\xde")
    with pytest.raises(TypeError):
        llvm.parse_assembly(None)
    with pytest.raises(ValueError, match="not an object file"):
        llvm.ObjectFileRef.from_data(b"define void @f()" * 4)


def test_a_function_is_walked(module):
    entry, four, last = module.get_function("pick").blocks
    phi, ret = last.instructions
    assert (phi.opcode, ret.opcode) == ("phi", "ret")
    assert list(phi.incoming_blocks) == [four, entry]
    [operand] = ret.operands
    assert operand == phi
    assert (operand.instruction, operand.block, operand.function.name) == (ret, last, "pick")
    with pytest.raises(ValueError, match="not a phi"):
        _ = ret.incoming_blocks
    with pytest.raises(ValueError, match="not a global"):
        ret.linkage = "internal"


def test_attributes_are_spelt_as_llvm_spells_them(module):
    twice = module.get_function("twice")
    twice.add_function_attribute("cold")
    assert list(twice.attributes) == [b'cold nounwind "k"="v"']
    by_argument = [list(argument.attributes) for argument in twice.arguments]
    assert by_argument == [[b"noundef"], [b"byval(%pair)", b"align 16"]]
    assert list(module.get_global_variable("table").attributes) == [b'"colour"="red"']
    with pytest.raises(ValueError, match="needs an argument"):
        twice.add_function_attribute("byval")


@pytest.mark.parametrize("width", [1, 8, 32, 64, 65, 128])
def test_a_negative_constant_reads_both_ways(width):
    operand = returned(f"i{width} -1")
    assert operand.get_constant_value(signed_int=True) == -1
    assert operand.get_constant_value() == 2**width - 1


def test_a_float_is_rounded_only_on_request():
    assert returned("half 1.5").get_constant_value() == 1.5
    precise = returned("fp128 0xL00000000000000013FFF000000000000")
    assert precise.get_constant_value(round_fp=True) == 1.0
    with pytest.raises(ValueError, match="round_fp"):
        precise.get_constant_value()


def test_types_outlive_their_module(module):
    pair, opaque = module.struct_types
    module.close()
    assert (str(pair), opaque.name) == ("%pair = type { i8, <2 x double> }", "no body")
    assert pair == llvm.parse_assembly(SOURCE).get_struct_type("pair")
    layout = llvm.create_target_data("e-v128:64")
    assert (layout.get_abi_size(pair), layout.get_element_offset(pair, 1)) == (24, 8)
    with pytest.raises(ValueError, match="no field 2"):
        layout.get_element_offset(pair, 2)
    with pytest.raises(ValueError, match="no body"):
        layout.get_abi_size(opaque)


def test_a_closed_module_and_its_values_raise(module):
    function = module.get_function("pick")
    with module:
        pass
    for use in (lambda: str(module), lambda: function.name, lambda: module.clone()):
        with pytest.raises(ctypes.ArgumentError, match="closed"):
            use()


def test_what_a_pass_may_have_freed_raises(module):
    twice, pick = module.functions
    block = next(pick.blocks)
    optimise(module)
    assert "select" in str(pick)
    with pytest.raises(RuntimeError, match="`twice` has been deleted"):
        str(twice)
    with pytest.raises(RuntimeError, match="freed"):
        str(block)


def test_a_declaration_becomes_what_is_linked_in(module):
    user = llvm.parse_assembly("declare i32 @pick(i32)")
    pick = user.get_function("pick")
    user.link_in(module, preserve=True)
    assert not pick.is_declaration
    with pytest.raises(RuntimeError, match="multiply defined"):
        user.link_in(module)
    with pytest.raises(ValueError, match="itself"):
        user.link_in(user)
    assert not module.closed


def test_an_edit_that_breaks_a_module_is_caught_before_llvm_runs(module):
    module.verify()
    module.get_global_variable("outside").linkage = "internal"
    with pytest.raises(RuntimeError, match="outside"):
        optimise(module)


def test_threads_link_each_others_modules():
    first, second = (llvm.parse_assembly(f"@{name} = weak global i8 0") for name in "ab")
    with ThreadPoolExecutor(4) as pool:
        pairs = [(first, second), (second, first)] * 50
        list(pool.map(lambda pair: pair[0].link_in(pair[1], preserve=True), pairs))
    assert {each.name for each in first.global_variables} == {"a", "b"}


def test_the_graph_has_ports_and_escapes_names(module):
    pick = module.get_function("pick")
    assert llvm.get_function_cfg(pick, show_inst=False).splitlines()[3:-1] == [
        '\tNode0 [shape=record,label="{%0|{<s0>def|<s1>4}}"];',
        "\tNode0:s0 -> Node2;",
        "\tNode0:s1 -> Node1;",
        '\tNode1 [shape=record,label="{four}"];',
        "\tNode1 -> Node2;",
        '\tNode2 [shape=record,label="{a\\|b}"];',
    ]
    assert r"{\"a\|b\":\l|  %result = phi i32" in llvm.get_function_cfg(pick)
