"""`wyvir.llvmpy.ee` and `.passes`: programs that are built, optimised and run on both engines."""

import io
import re
from pathlib import Path

import pytest
from test_llvmpy_core import double, i1, i8, i32, i64, k, lanes, named, start

from wyvir.llvmpy import LLVMException, core, ee, passes
from wyvir.llvmpy.core import Builder, Constant, Module, ModuleProvider, Type, TypeHandle
from wyvir.llvmpy.ee import ExecutionEngine, GenericValue, TargetData
from wyvir.llvmpy.passes import FunctionPassManager, PassManager


def call(engine, function, *numbers):
    arguments = [
        (GenericValue.int if arg.type.kind == core.TYPE_INTEGER else GenericValue.real)(arg.type, n)
        for arg, n in zip(function.args, numbers, strict=True)
    ]
    result, ty = engine.run_function(function, arguments), function.type.pointee.return_type
    return result.as_int_signed() if ty.kind == core.TYPE_INTEGER else result.as_real(ty)


@pytest.fixture(params=[False, True], ids=["jit", "interpreter"])
def run(request):
    def run(function, *numbers):
        engine = ExecutionEngine.new(ModuleProvider.new(function.module), request.param)
        return call(engine, function, *numbers)

    return run


def define(module, name, result, *params):
    function = module.add_function(Type.function(result, params), name)
    return function, Builder.new(function.append_basic_block("entry"))


def manager(made, *chosen):
    for it in chosen:
        made.add(it)
    return made


@pytest.mark.parametrize(
    ("ty", "operands", "results"),
    [
        (i8, (-7, 2), {"add": -5, "sub": -9, "mul": -14, "udiv": 124, "sdiv": -3, "urem": 1}),
        (i8, (-7, 2), {"srem": -1, "shl": -28, "lshr": 62, "ashr": -2}),
        (i8, (6, 3), {"and_": 2, "or_": 7, "xor": 5}),
        (i8, (6,), {"neg": -6, "not_": -7}),
        (double, (7, 2), {"add": 9, "sub": 5, "mul": 14, "fdiv": 3.5, "frem": 1}),
        (double, (7,), {"neg": -7}),
    ],
)
def test_arithmetic_runs_as_it_folds(run, ty, operands, results):
    for name, result in results.items():
        f, b = start(ty, *[ty] * len(operands))
        b.ret(getattr(b, name)(*f.args))
        assert run(f, *operands) == result
        assert getattr(Constant, name)(*(k(n, ty) for n in operands)) == k(result, ty)


@pytest.mark.parametrize(
    ("name", "source", "value", "ty", "result"),
    [
        ("trunc", i32, 257, i8, 1),
        ("zext", i8, -1, i32, 255),
        ("sext", i8, -1, i32, -1),
        ("fptrunc", double, 0.5, Type.float(), 0.5),
        ("fpext", Type.float(), 0.5, double, 0.5),
        ("fptoui", double, 200.5, i8, -56),
        ("fptosi", double, -2.5, i8, -2),
        ("uitofp", i8, -1, double, 255),
        ("sitofp", i8, -1, double, -1),
        ("bitcast", double, 2, i64, 1 << 62),
    ],
)
def test_casts_run_as_they_fold(run, name, source, value, ty, result):
    f, b = start(ty, source)
    b.ret(getattr(b, name)(f.args[0], ty))
    assert run(f, value) == result
    assert getattr(k(value, source), name)(ty) == k(result, ty)


@pytest.mark.parametrize(
    ("name", "prefix", "ty", "true"),
    [
        ("icmp", "IPRED_", i32, "NE UGT UGE SLT SLE"),
        ("fcmp", "RPRED_", double, "OLT OLE ONE ORD ULT ULE UNE TRUE"),
    ],
)
def test_comparisons_run_as_they_fold(run, name, prefix, ty, true):
    for predicate in named(prefix):
        holds = predicate in [getattr(core, prefix + word) for word in true.split()]
        f, b = start(i32, ty, ty)
        b.ret(b.select(getattr(b, name)(predicate, *f.args), k(1), k(0)))
        assert run(f, -1, 1) == holds
        assert getattr(k(-1, ty), name)(predicate, k(1, ty)) == k(holds, i1)


def test_vectors_and_addresses(run):
    f, b = start(i32, i32)
    vector = b.insert_element(lanes(1, 2), f.args[0], k(0))
    slot = b.gep(b.alloca_array(i32, k(2)), [k(1)])
    b.store(b.extract_element(b.shuffle_vector(vector, vector, lanes(1, 0)), k(1)), slot)
    b.ret(b.load(b.inttoptr(b.ptrtoint(slot, i64), slot.type)))
    assert run(f, 9) == 9


def linked_list():
    """Return a function that adds its argument, a list of 30 and 12, and the size of a node."""
    module, handle = Module.new("list"), TypeHandle.new(Type.opaque())
    handle.type.refine(Type.struct([i8, i64, Type.pointer(handle.type)]))
    node, link = handle.type, Type.pointer(handle.type)
    module.add_type_name("node", node)
    last = module.add_global_variable(node, "last")
    last.initializer = Constant.struct([k(0, i8), k(12, i64), Constant.null(link)])
    total, b = define(module, "total", i64, link)
    empty, more = total.append_basic_block("empty"), total.append_basic_block("more")
    b.cbranch(b.icmp(core.IPRED_EQ, total.args[0], Constant.null(link)), empty, more)
    Builder.new(empty).ret(Constant.sizeof(node))
    b.position_at_end(more)
    value, rest = (b.load(b.gep(total.args[0], [k(0), k(n)])) for n in (1, 2))
    b.ret(b.add(value, b.call(total, [rest])))
    main, b = define(module, "main", i64, i64)
    first = b.alloca(node)
    b.store(k(5, i64).mul(k(6, i64)), b.gep(first, [k(0), k(1)]))
    b.store(last, b.gep(first, [k(0), k(2)]))
    b.ret(b.add(b.call(total, [first]), main.args[0]))
    return main


@pytest.mark.parametrize("name", [name for name in passes.__all__ if name.startswith("PASS_")])
def test_a_recursive_type_runs_after_each_pass(run, name):
    main = linked_list()
    manager(PassManager.new(), getattr(passes, name)).run(main.module)
    assert run(main, 100) == 100 + 42 + 24


def test_a_module_shows_what_passes_made_and_can_grow(run):
    main = linked_list()
    module, block = main.module, main.basic_blocks[0]
    total = module.get_function_named("total")
    chosen = passes.PASS_TAIL_CALL_ELIMINATION, passes.PASS_FUNCTION_INLINING, passes.PASS_GVN
    assert manager(PassManager.new(), *chosen).run(module)
    assert "call " not in str(main)
    with pytest.raises(LLVMException, match="optimised"):
        Builder.new(block)
    later, b = define(module, "later", i64)
    last = module.get_global_variable_named("last")
    b.ret(b.add(b.call(total, [last]), b.call(total, [b.load(b.gep(last, [k(0), k(2)]))])))
    assert total.type.pointee.args == [last.type]
    assert run(later) == 12 + 24 + 24


def test_function_passes_leave_unfinished_functions_alone(run):
    main = linked_list()
    module = main.module
    outer, b = define(module, "outer", i64)
    half = b.call(main, [k(1, i64)])
    chosen = passes.PASS_INSTRUCTION_COMBINING, passes.PASS_TAIL_CALL_ELIMINATION
    functions = manager(FunctionPassManager.new(ModuleProvider.new(module)), *chosen)
    functions.initialize()
    total = module.get_function_named("total")
    assert functions.run(total)
    assert functions.run(main)
    functions.finalize()
    assert "phi" in str(total)
    total.name = "renamed"
    b.ret(half)
    assert run(outer) == 1 + 42 + 24


def test_function_passes_keep_metadata_and_add_declarations(run):
    body = """define i32 @f(i32 %x) {
      %c = icmp slt i32 %x, 3
      %r = select i1 %c, i32 %x, i32 3
      ret i32 %r"""
    for text in body + "}", body + ', !note !0 }\n!0 = !{!"kept"}':
        module = Module.from_assembly(io.StringIO(text))
        [f] = module.functions
        functions = manager(FunctionPassManager.new(module), passes.PASS_INSTRUCTION_COMBINING)
        assert functions.run(f)
        assert not functions.run(f)
        assert "llvm.smin" in str(f)
        assert ("kept" in str(module)) == ("kept" in text)
        assert call(ExecutionEngine.new(module), f, 7) == 3


def test_a_function_that_a_pass_removed_raises():
    f, b = start(i32)
    b.ret(k(1))
    f.linkage, module = core.LINKAGE_INTERNAL, f.module
    manager(PassManager.new(), TargetData.new("E"), passes.PASS_GLOBAL_DCE).run(module)
    assert (module.functions, module.data_layout) == ([], "E")
    with pytest.raises(LLVMException, match="removed"):
        ExecutionEngine.new(module).run_function(f, [])


def test_variables_keep_their_values_as_the_module_grows():
    module = Module.new("m")
    jit, interpreter = ExecutionEngine.new(module), ExecutionEngine.new(module, True)
    count = module.add_global_variable(i32, "count")
    count.initializer, count.linkage = k(0), core.LINKAGE_INTERNAL
    bump, b = define(module, "bump", i32)
    bump.linkage = core.LINKAGE_INTERNAL
    b.store(b.add(b.load(count), k(1)), count)
    b.ret(b.load(count))
    assert [call(engine, bump) for engine in (jit, jit, interpreter, interpreter)] == [1, 2, 1, 2]
    again, b = define(module, "again", i32)
    b.ret(b.call(bump, []))
    assert (call(jit, again), call(jit, bump)) == (3, 4)
    with pytest.raises(LLVMException, match="would lose `count`"):
        call(interpreter, again)


def test_malloc_runs_in_the_jit_and_is_refused_by_the_interpreter():
    f, b = start(double, double)
    memory = b.malloc_array(double, k(3))
    b.store(f.args[0], b.gep(memory, [k(2)]))
    result = b.load(b.gep(memory, [k(2)]))
    b.free(memory)
    b.ret(result)
    assert call(ExecutionEngine.new(f.module), f, 2.5) == 2.5
    with pytest.raises(LLVMException, match="malloc"):
        call(ExecutionEngine.new(f.module, force_interpreter=True), f, 2.5)


def test_generic_values():
    assert (GenericValue.int(i8, -1).as_int(), GenericValue.int(i8, 255).as_int_signed()) == (
        255,
        -1,
    )
    assert GenericValue.int(i1, 1).as_int() == 1
    pointer = Type.pointer(i8)
    f, b = start(pointer, pointer)
    b.ret(b.gep(f.args[0], [k(1)]))
    for interpret in False, True:
        engine = ExecutionEngine.new(f.module, interpret)
        assert engine.run_function(f, [GenericValue.pointer(pointer, 8)]).as_pointer() == 9


def test_target_data_reads_a_layout_of_that_time():
    text = "E-p:32:32:32-i1:8:8-i64:32:64-f64:32:64-v128:128:128-a0:0:64-f80:32:32"
    data, pair, odd = TargetData.new(text), Type.struct([i8, i64]), Type.int(20)
    assert (str(data), data.byte_order) == (text, ee.BO_BIG_ENDIAN)
    assert (data.pointer_size, data.target_integer_type) == (4, i32)
    assert (data.size(odd), data.store_size(odd), data.abi_size(odd)) == (20, 3, 4)
    alignments = data.abi_alignment, data.callframe_alignment, data.preferred_alignment
    assert [alignment(i64) for alignment in alignments] == [4, 4, 8]
    assert (data.offset_of_element(pair, 1), data.element_at_offset(pair, 5)) == (4, 1)
    assert ExecutionEngine.new(Module.new("m")).target_data.byte_order == ee.BO_LITTLE_ENDIAN


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda f, engine: engine.run_function(f, []), "was given"),
        (lambda f, engine: engine.run_function(f, [GenericValue.int(i8, 1)]), "was given"),
        (lambda f, engine: engine.run_function(f, [1]), "GenericValue"),
        (lambda f, engine: call(engine, f, 1), "entry|instruction"),
        (lambda f, engine: engine.run_function(start(i32)[0], []), "another module"),
        (lambda f, engine: GenericValue.real(double, 1).as_int(), "not an integer"),
        (lambda f, engine: TargetData.new("p:x"), "p:x"),
        (lambda f, engine: PassManager.new().add("gvn"), "PASS_"),
        (lambda f, engine: PassManager.new().run(f.module), "entry|instruction"),
        (
            lambda f, engine: FunctionPassManager.new(f.module).add(passes.PASS_IPSCCP),
            "PassManager",
        ),
    ],
)
def test_a_mistake_is_named(mistake, words):
    f, _ = start(i32, i32)
    with pytest.raises(LLVMException, match=words):
        mistake(f, ExecutionEngine.new(f.module))


def test_the_manuals_examples_run():
    page = Path(__file__).parents[2] / "docs" / "llvmpy.md"
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page.read_text(), re.S):
        exec(example, names)
    assert "handle" in names
