"""What `wyvir.ir` has and llvmlite lacks."""

import doctest
import re
import runpy
from pathlib import Path

import pytest
from ir_support import define, f64, i8, i32, i64, lines, void

import wyvir
from wyvir import binding, ir

# Every value has a name, since `parse` gives one to any that has none.
SOURCE = r"""
source_filename = "all.c"
target triple = "x86_64-pc-windows-msvc"
module asm ".text"
%pair = type <{ i8, <2 x double> }>
%0 = type { i64 }
%unknown = type opaque
$shared = comdat largest
@shared = linkonce_odr hidden thread_local(initialexec) global %pair zeroinitializer, comdat, align 32, !type !0, !type !1
@outside = external addrspace(3) global %unknown "key"="value"
@text = private unnamed_addr constant { [2 x i8], ptr, %0 } { [2 x i8] c"a\00", ptr blockaddress(@jumps, %target), %0 undef }, section "s"
@other = weak alias i8, getelementptr (i8, ptr @text, i64 1)
@chosen = ifunc void (), ptr @choose

declare i32 @handler(...)
declare !note !0 fastcc noundef i32 @callee(ptr byval(%pair) align 8, target("thing", i8, 1)) memory(read)

define ptr @choose() gc "statepoint-example" prefix i32 7 {
entry:
  ret ptr null
}

define <vscale x 2 x fp128> @data(ptr %p, <vscale x 2 x fp128> %v, i128 %wide) {
entry:
  %slot = alloca %0, i64 3, align 16
  %a = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4, !note !1
  %b = cmpxchg weak ptr %p, i32 %a, i32 -1 acq_rel monotonic, align 8
  %c = atomicrmw volatile fmax ptr %p, half 0xH3C00 syncscope("singlethread") seq_cst, align 2
  %d = getelementptr nusw nuw i8, ptr %p, i32 %a
  %e = zext nneg i32 %a to i64
  %f = icmp samesign ult i128 %wide, 36893488147419103232
  %g = select nnan i1 %f, <vscale x 2 x fp128> %v, <vscale x 2 x fp128> poison
  %h = freeze <vscale x 2 x fp128> %g
  %i = va_arg ptr %p, i32
  %j = tail call fastcc noundef i32 @callee(ptr byval(%pair) align 8 %p, target("thing", i8, 1) poison) cold [ "deopt"(i32 1) ]
  ret <vscale x 2 x fp128> %h
}

define void @jumps(ptr %p) personality ptr @handler {
entry:
  callbr void asm sideeffect "", "!i"() to label %call [label %target]
call:
  invoke void @jumps(ptr %p) to label %target unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %catch] unwind label %cleanup
catch:
  %pad = catchpad within %switch [ptr null]
  catchret from %pad to label %target
cleanup:
  %clean = cleanuppad within none []
  cleanupret from %clean unwind to caller
target:
  indirectbr ptr %p, [label %target], !llvm.loop !2
}
!named = !{!1}
!0 = !{i64 0, !"first"}
!1 = !{i64 8, !"second"}
!2 = distinct !{!2}
"""  # noqa: E501


def as_llvm_sees_it(text):
    module = binding.parse_assembly(text)
    module.verify()
    return str(module)


@pytest.mark.parametrize("through_bitcode", [False, True])
def test_parsing_loses_nothing(through_bitcode):
    module = ir.parse(SOURCE)
    if through_bitcode:
        module = ir.parse(module.as_bitcode())
    assert as_llvm_sees_it(str(module)) == as_llvm_sees_it(SOURCE)


def test_a_parsed_module_can_be_edited():
    module = ir.parse("define i32 @f(i32 %x) {\n %1 = add nsw i32 %x, 1\n ret i32 %1\n}")
    [function] = module.functions
    add, ret = function.entry_basic_block.instructions
    assert (add.opname, add.flags, add.operands) == ("add", ["nsw"], [function.args[0], i32(1)])
    b = ir.IRBuilder()
    b.position_before(ret)
    ret.replace_usage(add, b.mul(add, i32(10)))
    assert wyvir.jit(module).f(4) == 50


def test_bad_input_is_shown():
    with pytest.raises(ValueError, match=r"(?s)bad.ll:2:.*ret i32 %y"):
        ir.parse("define i32 @f() {\n ret i32 %y\n}", "bad.ll")
    with pytest.raises(ValueError):
        ir.parse(ir.parse(SOURCE).as_bitcode()[:200])


def test_llvm_reads_the_bitcode_of_llvmlites_old_spellings():
    b, source, target = define(void, [i8.as_pointer()] * 2)
    copy = b.module.declare_intrinsic("llvm.memcpy", [source.type, target.type, i64])
    b.call(copy, [target, source, i64(4), ir.IntType(1)(0)])
    b.ret_void()
    assert "@llvm.memcpy.p0.p0.i64(" in str(binding.parse_bitcode(b.module.as_bitcode()))


def test_users_and_replacing_all_uses():
    b, x, y = define()
    square, dropped = b.mul(x, x, "square"), b.add(x, y)
    call = b.call(b.function, [square, x], "call")
    b.remove(dropped)
    assert (x.users, b.function.users) == ([square, call], [call])
    x.replace_all_uses_with(i32(3))
    b.function.replace_all_uses_with(ir.Function(b.module, b.function.ftype, "g"))
    assert lines(b.block) == [
        '%"square" = mul i32 3, 3',
        '%"call" = call i32 @"g"(i32 %"square", i32 3)',
    ]
    with pytest.raises(TypeError, match="i32 by one of double"):
        y.replace_all_uses_with(f64(1))


@pytest.mark.parametrize("step", [1, 3, -1, -50])
def test_for_range_counts_as_python_does(step):
    b, start, stop = define(i32, [i8, i8])
    total = b.variable(i32(0), "total")
    with b.for_range(start, stop, step) as loop:
        loop.continue_if(b.icmp_signed("==", loop.index, i8(4)))
        total.set(b.add(total.get(), b.sext(loop.index, i32)))
    b.ret(total.get())
    b.function.promote_variables()
    assert not re.search("alloca|load|store", str(b.function))
    code = wyvir.jit(b.module, opt=0)
    for bounds in [(0, 10), (10, 0), (5, 5), (-128, 127), (127, -128)]:
        assert code.f(*bounds) == sum(it for it in range(*bounds, step) if it != 4)


def test_variables_get_only_the_phis_that_they_need():
    b, x, y = define()
    first, second, constant = b.variable(x), b.variable(y), b.variable(i32(0))
    with b.loop() as loop:
        loop.break_if(b.icmp_signed("==", second.get(), constant.get()))
        remainder = b.srem(first.get(), second.get())
        first.set(second.get())
        second.set(remainder)
    b.ret(first.get())
    assert wyvir.jit(b.module, opt=0).f(84, 36) == 12
    b.function.promote_variables()
    assert str(b.function).count(" phi ") == 2
    assert wyvir.jit(b.module, opt=0).f(84, 36) == 12


def test_any_intrinsic_can_be_called():
    b, x, y = define(i8, [f64, f64])
    larger = b.intrinsic("llvm.maxnum", [b.freeze(x), y])
    b.ret(b.intrinsic("llvm.fptosi.sat", [larger], result=i8))
    assert wyvir.jit(b.module).f(1.0, 1e9) == 127


def test_funclets_and_asm_goto_can_be_built():
    b, *_ = define(void, [])
    handler = ir.Function(b.module, ir.FunctionType(i32, [], var_arg=True), "__CxxFrameHandler3")
    b.function.attributes.personality = handler
    call, dispatch, catch, cleanup, done = map(b.append_basic_block, "abcde")
    b.callbr(ir.InlineAsm(b.function.ftype, "", "!i", True), [], call, [done])
    b.position_at_end(call)
    b.invoke(b.function, [], done, dispatch)
    b.position_at_end(dispatch)
    switch = b.catchswitch(None, [catch], cleanup)
    b.position_at_end(catch)
    pad = b.catchpad(switch, [i32(0)])
    b.call(b.function, []).add_bundle("funclet", [pad])
    b.catchret(pad, done)
    b.position_at_end(cleanup)
    b.cleanupret(b.cleanuppad())
    ir.IRBuilder(done).ret_void()
    assert '[ "funclet"(token ' in as_llvm_sees_it(str(b.module))
    b.module.verify()


def test_debug_info_reaches_the_assembly():
    b, x, _ = define()
    debug = ir.DIBuilder(b.module, "lists.src")
    number, node = debug.basic_type("int", 32), debug.struct_type("node", 128)
    debug.add_members(
        node, [("items", debug.array_type(number, 2), 0), ("next", debug.pointer_type(node), 64)]
    )
    head = ir.GlobalVariable(b.module, ir.ArrayType(i64, 2), "head")
    head.initializer = head.value_type(None)
    debug.global_variable(head, node, 1)
    scope = debug.function(b.function, 3, number, [number, number])
    inner = debug.lexical_block(scope, 4)
    b.debug_metadata = debug.location(inner, 5, 9)
    slot = b.alloca(i32)
    debug.declare(b, debug.local_variable(inner, "copy", number, 4), slot)
    debug.value(b, debug.local_variable(scope, "original", number, 3, arg=1), x)
    b.store(x, slot, volatile=True)
    b.ret(b.load(slot, volatile=True))
    b.module.triple = "x86_64-unknown-linux-gnu"
    machine = binding.Target.from_triple(b.module.triple).create_target_machine(opt=0)
    assembly = machine.emit_assembly(binding.parse_bitcode(b.module.as_bitcode()))
    assert re.search(r"\.loc\s+1 5 9", assembly)
    assert all(
        f'"{name}"' in assembly for name in ["lists.src", "next", "head", "copy", "original"]
    )
    assert as_llvm_sees_it(str(ir.parse(str(b.module)))).count("#dbg_") == 2


def test_a_function_draws_itself_once_it_has_all_its_blocks():
    b, x, y = define()
    with b.if_then(b.icmp_signed("<", x, y)):
        b.ret(y)
    last = ir.Block(b.function, "last")
    b.branch(last)
    assert b.function._repr_svg_() is None
    b.function.blocks.append(last)
    assert "entry.endif" in b.function._repr_svg_()
    assert b.function.to_dot().startswith("digraph")


def test_the_packages_example_runs():
    assert doctest.testmod(ir) == (0, 7)


@pytest.mark.parametrize("page", ["from-llvmlite.md", "binding.md"])
def test_the_manuals_examples_run(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text()
    examples = re.findall(r"```python\n(.*?)```", text, re.S)
    assert examples
    names = {}
    for example in examples:
        exec(example, names)


def test_the_kaleidoscope_example_runs():
    example = runpy.run_path(Path(__file__).parents[1] / "examples" / "kaleidoscope.py")
    assert list(example["Compiler"](example["TOUR"]).run()) == [6765.0, 70.0]
    with pytest.raises(SyntaxError, match="expected 'else', found ';'"):
        list(example["Compiler"]("if 1 then 2;").run())
