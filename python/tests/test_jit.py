"""`wyvir.jit`, tested by calling what it compiles."""

import array
import ctypes
import doctest
import gc
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import wyvir

EXAMPLES = Path(__file__).parents[1] / "examples"
SUM = "define i64 @sum(i64 %a, i64 %b) { %r = add i64 %a, %b  ret i64 %r }"
SWAP = """
define double @swap(ptr %at, double %new) {
  %old = load double, ptr %at
  store double %new, ptr %at
  ret double %old
}"""
TWICE = """
declare i32 @step(i32)
define i32 @twice(i32 %x) {
  %y = call i32 @step(i32 %x)
  %z = call i32 @step(i32 %y)
  ret i32 %z
}"""
#: Tells `note` of its construction and destruction.
NOTED = """
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 0, ptr @a, ptr null}]
@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 0, ptr @z, ptr null}]
declare void @note(i8)
define void @a() { call void @note(i8 1)  ret void }
define void @z() { call void @note(i8 2)  ret void }
"""  # noqa: E501


def run_python(*arguments):
    environment = {**os.environ, "PYTHONPATH": str(Path(wyvir.__file__).parents[1])}
    return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)


def identity(ty, attribute=""):
    return wyvir.jit(f"define {attribute} {ty} @f({ty} {attribute} %x) {{ ret {ty} %x }}").f


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("opt", [0, 2, "s"])
def test_functions_are_attributes_and_items(opt, lazy):
    code = wyvir.jit(SUM, opt, lazy)
    assert code.sum(17, 42) == code["sum"](17, 42) == 59
    assert list(code) == ["sum"]
    assert repr(code.sum) == "<compiled sum: i64 (i64, i64)>"
    with pytest.raises(AttributeError, match="`product` is not defined"):
        code.product(1, 2)
    with pytest.raises(KeyError, match="product"):
        code["product"]


@pytest.mark.parametrize(
    ("ty", "attribute", "argument", "result"),
    [
        ("i1", "", np.True_, True),
        ("i8", "", 255, -1),
        ("i8", "zeroext", -1, 255),
        ("i32", "", np.int16(-5), -5),
        ("i64", "", 2**64 - 1, -1),
        ("i128", "", -(2**127), -(2**127)),
        ("i128", "", 2**128 - 2, -2),
        ("float", "", 3, 3.0),
        ("double", "", np.float32(0.5), 0.5),
        ("ptr", "", None, 0),
        ("ptr", "", 2**63, 2**63),
        ("ptr", "", ctypes.c_void_p(64), 64),
        ("ptr", "", ctypes.cast(64, ctypes.POINTER(ctypes.c_double)), 64),
        ("ptr", "", ctypes.CFUNCTYPE(None)(64), 64),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_values_cross_both_ways(ty, attribute, argument, result):
    returned = identity(ty, attribute)(argument)
    assert (returned, type(returned)) == (result, type(result))


@pytest.mark.parametrize(
    ("ty", "arguments", "error", "cause"),
    [
        ("i8", [256], OverflowError, "256 does not fit `i8`"),
        ("i64", [2**64], OverflowError, "does not fit `i64`"),
        ("i64", [2**200], OverflowError, "argument 1"),
        ("i1", [2], OverflowError, "does not fit `i1`"),
        ("i32", [1.0], TypeError, "argument 1 is `i32`"),
        ("i32", [], TypeError, "given 0 arguments"),
        ("i32", [1, 2], TypeError, "given 2 arguments"),
        ("double", ["1"], TypeError, "argument 1 is `double`"),
        ("ptr", [-1], OverflowError, "argument 1"),
        ("ptr", [[1.0]], TypeError, "list"),
        ("ptr", [np.zeros(4)[::2]], TypeError, "contiguous"),
        ("ptr", [np.zeros(4, ">f8")], TypeError, "byte order"),
        ("ptr", [np.array([None])], TypeError, "objects"),
        ("ptr", [np.int64(64)], TypeError, "neither an array nor an address"),
        ("<2 x i8>", [1], TypeError, "only integers, floats and pointers"),
    ],
)
def test_a_wrong_argument_raises(ty, arguments, error, cause):
    with pytest.raises(error, match=cause):
        identity(ty)(*arguments)


def test_keywords_raise():
    with pytest.raises(TypeError, match="no keywords"):
        identity("i8")(1, x=1)


def test_buffers_are_passed_without_a_copy_and_released():
    swap = wyvir.jit(SWAP).swap
    items = array.array("d", [1.0])
    for buffer in [np.ones((2, 2), order="F"), items, (ctypes.c_double * 1)(1), ctypes.c_double(1)]:
        assert [swap(buffer, 2), swap(buffer, 3)] == [1, 2]
    items.append(0)


def test_a_variable_has_an_address_and_cannot_be_called():
    with wyvir.jit("@count = global i32 7") as code:
        assert (ctypes.c_int32.from_address(code.count.address).value, code.count.size) == (7, 4)
        with pytest.raises(TypeError, match="`count` is a variable"):
            code.count()


@pytest.mark.parametrize(
    ("text", "error", "cause"),
    [
        ("define i32 @f() { oops }", ValueError, "1:19"),
        ("define i32 @f() { ret i64 1 }", ValueError, "i64"),
        (TWICE, RuntimeError, "`step`, used by `twice`"),
        ('define void @f() { call void asm "nopp", ""()  ret void }', RuntimeError, "nopp"),
    ],
)
def test_a_bad_module_raises_and_the_next_compiles(text, error, cause):
    with pytest.raises(error, match=cause):
        wyvir.jit(text)
    assert wyvir.jit(SUM).sum(1, 2) == 3


def test_bad_settings_raise():
    with pytest.raises(ValueError, match="opt must be"):
        wyvir.jit(SUM, opt=4)
    with pytest.raises(TypeError, match="not int"):
        wyvir.jit(5)
    with pytest.raises(OSError, match="/dev/null"):
        wyvir.jit(SUM, cache="/dev/null/cache")
    with pytest.raises(ValueError, match="declares no function `sum`"):
        wyvir.jit(SUM, externals={"sum": print})
    with pytest.raises(TypeError, match="`step` is neither"):
        wyvir.jit(TWICE, externals={"step": "abs"})


def test_externals_are_python_compiled_or_c_functions():
    compiled = wyvir.jit("define i32 @f(i32 %x) { %r = mul i32 %x, 3  ret i32 %r }").f
    for step, result in [(lambda x: x + 1, -2), (compiled, -36), (ctypes.CDLL(None).abs, 4)]:
        assert wyvir.jit(TWICE, externals={"step": step}).twice(-4) == result


def test_an_externals_first_exception_reaches_the_caller():
    results = iter([2**40, "text", 1, 2])
    twice = wyvir.jit(TWICE, externals={"step": lambda _: next(results)}).twice
    with pytest.raises(OverflowError, match="`step` returned 1099511627776"):
        twice(0)
    assert twice(0) == 2


def test_code_lives_as_long_as_its_symbols():
    notes = []
    function = wyvir.jit(NOTED + SUM, externals={"note": notes.append}).sum
    assert (function(1, 2), notes) == (3, [1])
    del function
    assert notes == [1, 2]


def test_an_address_pins_code_until_it_is_closed():
    notes = []
    pointer = wyvir.jit(NOTED + SUM, externals={"note": notes.append}).sum.ctypes
    gc.collect()
    assert (pointer(17, 42), notes) == (59, [1])

    code = wyvir.jit(NOTED + SUM, externals={"note": notes.append})
    function = code.sum
    assert function.address
    code.close()
    assert notes == [1, 1, 2]
    for use in [lambda: function(1, 2), lambda: function.address, lambda: code["sum"]]:
        with pytest.raises(RuntimeError, match="closed"):
            use()


def test_destructors_can_call_python_at_exit():
    program = f"import wyvir; wyvir.jit({NOTED!r}, externals={{'note': print}}).a.address"
    assert run_python("-c", program) == "1\n2\n"


def test_a_call_releases_the_gil_and_outlasts_closing():
    code = wyvir.jit("""
        define i8 @wait(ptr %flag) {
          store volatile i8 1, ptr %flag
          br label %again
        again:
          %value = load volatile i8, ptr %flag
          %same = icmp eq i8 %value, 1
          br i1 %same, label %again, label %done
        done:
          ret i8 %value
        }""")
    flag, results = bytearray(1), []
    thread = threading.Thread(target=lambda: results.append(code.wait(flag)))
    thread.start()
    while not flag[0]:
        thread.join(0.001)
    code.close()
    flag[0] = 9
    thread.join()
    assert results == [9]


def test_the_cache_is_filled_once(tmp_path):
    inodes = []
    for _ in range(2):
        assert wyvir.jit(SUM, cache=tmp_path).sum(17, 42) == 59
        inodes += [entry.stat().st_ino for entry in tmp_path.iterdir()]
    assert len(inodes) == 2 and inodes[0] == inodes[1]


@pytest.mark.parametrize("lazy", [False, True])
def test_code_and_functions_pickle(lazy):
    code = wyvir.jit(TWICE, lazy=lazy, externals={"step": abs})
    assert pickle.loads(pickle.dumps(code)).twice(-4) == 4
    assert pickle.loads(pickle.dumps(code.twice))(-5) == 5
    # Machine code that cannot be used is compiled again.
    assert pickle.loads(pickle.dumps(code).replace(b"wyvir code", b"other code")).twice(-6) == 6
    with pytest.raises(TypeError, match="`step` is an address"):
        pickle.dumps(wyvir.jit(TWICE, externals={"step": 64}))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_function_runs_on_multiprocessing_workers(method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.starmap(wyvir.jit(SUM).sum, [(17, 42), (1, 2)]) == [59, 3]


def test_a_kernel_runs_on_a_dask_cluster():
    program = f"""
import numpy, wyvir
from dask.distributed import Client, LocalCluster
swap = wyvir.jit({SWAP!r}).swap
with LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None) as cluster:
    with Client(cluster) as client:
        print(client.gather(client.map(lambda n: swap(numpy.full(1, n), 0), [1.0, 2.0])))
"""
    assert run_python("-c", program) == "[1.0, 2.0]\n"


def test_the_examples_run():
    assert run_python(EXAMPLES / "sum.py").endswith("\n59\n")
    assert run_python(EXAMPLES / "numpy_kernel.py") == "[1. 3. 5. 7.] 1000000.0\n"


@pytest.mark.parametrize("name", ["README.md", "docs/python.md"])
def test_the_manual_is_right(name):
    page = EXAMPLES.parents[1] / name
    text = page.read_text().replace("```", "\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed
