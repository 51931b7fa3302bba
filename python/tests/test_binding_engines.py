"""The execution engines of `wyvir.binding`, tested by running what they link."""

import ctypes
import gc
import subprocess

import pytest

from wyvir import binding as llvm


def returning(name, value, linkage=""):
    return f"define {linkage} i64 @{name}() {{ ret i64 {value} }}\n"


def calling(name, callee):
    body = f"%r = call i64 @{callee}()  %s = add i64 %r, 1  ret i64 %s"
    return f"declare i64 @{callee}()\ndefine i64 @{name}() {{ {body} }}\n"


def machine(**options):
    return llvm.Target.from_default_triple().create_target_machine(**options)


def engine_of(*texts, **options):
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine(**options))
    for text in texts:
        engine.add_module(llvm.parse_assembly(text))
    return engine


def call(address, *arguments):
    return ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(arguments))(address)(*arguments)


def run(engine, name, *arguments):
    return call(engine.get_function_address(name), *arguments)


FORTY_ONE = ctypes.CFUNCTYPE(ctypes.c_int64)(lambda: 41)
FORTY_ONE_ADDRESS = ctypes.cast(FORTY_ONE, ctypes.c_void_p).value

#: Its constructor stores 1 in `@state`, and its destructor 2.
STRUCTORS = """
%entry = type {i32, ptr, ptr}
@llvm.global_ctors = appending global [1 x %entry] [%entry {i32 0, ptr @begin, ptr null}]
@llvm.global_dtors = appending global [1 x %entry] [%entry {i32 0, ptr @end, ptr null}]
@state = external global i64
define void @begin() { store i64 1, ptr @state  ret void }
define void @end() { store i64 2, ptr @state  ret void }
"""


@pytest.mark.parametrize("options", [{}, {"reloc": "static"}, {"codemodel": "large"}])
def test_modules_use_each_other_in_any_order(options):
    engine = engine_of(calling("a", "b"), calling("b", "c"), returning("c", 40), **options)
    assert run(engine, "a") == 42
    assert engine.get_function_address("absent") == 0


def test_modules_may_form_a_cycle():
    engine = engine_of(
        calling("a", "b") + returning("c", 40), calling("b", "c"), calling("top", "a")
    )
    engine.finalize_object()
    assert run(engine, "top") == 43


def test_the_newest_strong_and_the_oldest_weak_definition_win():
    engine = engine_of()
    for value in [1, 2]:
        text = returning("strong", value) + returning("weak", value, "linkonce_odr")
        engine.add_module(llvm.parse_assembly(text))
        engine.finalize_object()
    assert [run(engine, "strong"), run(engine, "weak")] == [2, 1]


def test_an_internal_function_is_found_but_not_linked_to():
    engine = engine_of(returning("own", 7, "internal"), calling("user", "own"))
    assert run(engine, "own") == 7
    with pytest.raises(RuntimeError, match="`own`, used by `user`"):
        engine.get_function_address("user")


def test_a_missing_symbol_raises_until_it_is_supplied():
    module = llvm.parse_assembly(calling("user", "nobody"))
    engine = engine_of(returning("other", 7))
    engine.add_module(module)
    engine.finalize_object()
    with pytest.raises(RuntimeError, match="`nobody`, used by `user`"):
        engine.get_function_address("user")
    assert run(engine, "other") == 7
    engine.add_global_mapping(module.get_function("nobody"), FORTY_ONE_ADDRESS)
    assert run(engine, "user") == 42


def test_added_symbols_and_libraries_serve_every_engine(tmp_path):
    assert llvm.address_of_symbol("added_by_test") is None
    llvm.add_symbol("added_by_test", FORTY_ONE_ADDRESS)
    assert llvm.address_of_symbol("added_by_test") == FORTY_ONE_ADDRESS
    assert run(engine_of(calling("f", "added_by_test")), "f") == 42
    with pytest.raises(OverflowError):
        llvm.add_symbol("negative", -1)

    library, source = tmp_path / "libtest.so", b"long in_library(void) { return 6; }"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", library], input=source, check=True)
    llvm.load_library_permanently(library)
    assert call(llvm.address_of_symbol("in_library")) == 6
    assert run(engine_of(calling("f", "in_library")), "f") == 7
    with pytest.raises(RuntimeError, match="libnowhere"):
        llvm.load_library_permanently("libnowhere.so")


def test_an_address_outlives_an_engine_that_was_not_closed():
    address = engine_of(returning("f", 7)).get_function_address("f")
    gc.collect()
    assert run(engine_of(returning("f", 8)), "f") == 8
    assert call(address) == 7


def test_an_engine_owns_its_modules():
    module = llvm.parse_assembly(returning("f", 7))
    first, second = llvm.create_mcjit_compiler(module, machine()), engine_of()
    with pytest.raises(KeyError, match="already owned"):
        second.add_module(module)
    module.close()
    address = first.get_function_address("f")
    first.remove_module(module)
    assert (first.get_function_address("f"), call(address)) == (0, 7)
    with second:
        second.add_module(module)
        assert run(second, "f") == 7
    assert module.closed
    with pytest.raises(ctypes.ArgumentError, match="closed"):
        second.finalize_object()


def test_the_cache_hooks_give_and_take_objects():
    objects = {}
    first, module = engine_of(), llvm.parse_assembly(returning("f", 7))
    first.add_module(module)
    first.set_object_cache(objects.__setitem__, lambda _: None)
    first.finalize_object()

    # The object, and not the module, says what is defined.
    second = engine_of()
    second.set_object_cache(pytest.fail, lambda _: objects[module])
    second.finalize_object()
    assert run(second, "f") == 7

    broken = engine_of()
    broken.set_object_cache(None, lambda _: b"garbage")
    with pytest.raises(RuntimeError, match="not an object file"):
        broken.finalize_object()


def test_an_object_file_joins_the_modules(tmp_path):
    path = tmp_path / "f.o"
    path.write_bytes(machine().emit_object(llvm.parse_assembly(returning("f", 41))))
    engine = engine_of(calling("g", "f"))
    engine.add_object_file(path)
    assert run(engine, "g") == 42


def test_constructors_and_destructors_run_on_request():
    engine = engine_of(STRUCTORS, "@state = global i64 0")
    state = ctypes.c_int64.from_address(engine.get_global_value_address("state"))
    engine.finalize_object()
    assert state.value == 0
    engine.run_static_constructors()
    assert state.value == 1
    engine.run_static_destructors()
    assert state.value == 2


def test_thread_locals_and_wide_division_work():
    text = """
        @bottom = thread_local global i128 7
        define i64 @f(i64 %top) {
          %wide = zext i64 %top to i128
          %scaled = shl i128 %wide, 64
          %bottom = load i128, ptr @bottom
          %quotient = udiv i128 %scaled, %bottom
          %r = trunc i128 %quotient to i64
          ret i64 %r
        }"""
    assert run(engine_of(text), "f", 3) == (3 << 64) // 7


def test_what_cannot_run_here_is_refused():
    llvm.check_jit_execution()
    foreign = llvm.Target.from_triple("riscv64-linux-gnu").create_target_machine()
    with pytest.raises(RuntimeError, match="cannot run on this machine"):
        llvm.create_mcjit_compiler(llvm.parse_assembly(""), foreign)
    with pytest.raises(RuntimeError, match="nopp"):
        engine_of('define void @f() { call void asm "nopp", ""()  ret void }').finalize_object()


def test_a_library_sees_only_what_it_asks_for():
    lljit = llvm.create_lljit_compiler()
    base = llvm.JITLibraryBuilder().add_ir(calling("base", "given"))
    base = base.import_symbol("given", FORTY_ONE_ADDRESS).link(lljit, "base")
    top = llvm.JITLibraryBuilder().add_ir(calling("top", "base")).export_symbol("top")
    with pytest.raises(RuntimeError, match=r"Symbols not found: \[ base \]"):
        top.link(lljit, "top")
    tracker = top.add_jit_library("base").link(lljit, "top")
    del base
    assert (tracker.name, call(tracker["top"]), call(lljit.lookup("base", "base")["base"])) == (
        "top",
        43,
        42,
    )
    with pytest.raises(RuntimeError, match="already in use"):
        top.link(lljit, "top")

    process = llvm.JITLibraryBuilder().add_ir(calling("f", "getpid"))
    with pytest.raises(RuntimeError, match="getpid"):
        process.link(lljit, "process")
    process.add_current_process().link(lljit, "process")
    lljit.close()
    with pytest.raises(RuntimeError, match="closed"):
        tracker["top"]


def test_a_library_is_unloaded_with_its_tracker():
    lljit, state = llvm.create_lljit_compiler(machine()), ctypes.c_int64()
    builder = llvm.JITLibraryBuilder().import_symbol("state", ctypes.addressof(state))
    tracker = builder.add_ir(STRUCTORS).link(lljit, "library")
    assert state.value == 1
    del tracker
    assert state.value == 2
    with pytest.raises(RuntimeError, match="unloaded"):
        lljit.lookup("library", "begin")


def test_a_library_takes_assembly_and_objects():
    module = llvm.parse_assembly(returning("f", 40))
    builder = llvm.JITLibraryBuilder().add_object_img(machine().emit_object(module))
    builder.add_native_assembly(machine().emit_assembly(llvm.parse_assembly(calling("g", "f"))))
    tracker = builder.export_symbol("g").link(llvm.create_lljit_compiler(), "library")
    assert call(tracker["g"]) == 41
