"""`wyvir.target`."""

import doctest
import pickle
import re
import sys
from pathlib import Path

import pytest

from wyvir import binding, ir, target
from wyvir.target import (
    DataLayout,
    Disassembler,
    ObjectFile,
    SubtargetInfo,
    Target,
    TargetMachine,
    Triple,
)

X86 = "x86_64-unknown-linux-gnu"
SQUARE = "define i64 @square(i64 %x) {\n  %r = mul i64 %x, %x\n  ret i64 %r\n}"
i8, i64 = ir.IntType(8), ir.IntType(64)


def test_a_triple_is_read_as_it_stands():
    mingw = Triple("x86_64-w64-mingw32")
    assert (mingw.vendor, mingw.vendor_text, mingw.is_windows) == ("unknown", "w64", False)
    normal = mingw.normalize()
    parts = normal.arch, normal.os, normal.environment, normal.object_format
    assert parts == ("x86_64", "windows", "gnu", "coff")
    assert normal == Triple("x86_64-w64-windows-gnu") != mingw
    true = {name for name in dir(normal) if name.startswith("is_") and getattr(normal, name)}
    assert true == {"is_x86", "is_windows", "is_windows_gnu"}


def test_a_triple_knows_its_machine():
    apple = Triple("arm64-apple-macosx14.2")
    assert (apple.arch, apple.arch_text, apple.os_version) == ("aarch64", "arm64", (14, 2, 0))
    assert (apple.pointer_width, apple.byte_order) == (64, "little")
    assert apple.data_layout == str(DataLayout.for_triple(apple))
    assert Triple("nonsense").pointer_width is None
    assert Triple.host().byte_order == sys.byteorder


def test_features_follow_from_the_cpu_and_the_string():
    info = SubtargetInfo(X86, "x86-64", "+avx2,-fma")
    assert info.has_feature("avx")
    assert info.has_features("+sse4.2,-fma")
    assert not info.has_features("+avx512f")
    assert not info.for_function(target_features="").has_feature("avx")
    assert "avx" in {feature.name: feature for feature in info.enabled_features}["avx2"].implies
    assert len(info.known_features) > len(info.enabled_features)
    assert "avx2" in {cpu.name: cpu for cpu in info.known_cpus}["haswell"].features


def test_a_layout_measures_types():
    layout = DataLayout.for_triple("i686-unknown-linux-gnu")
    entry = ir.Context().get_identified_type("entry")
    entry.set_body(i8, i64, entry.as_pointer())
    fields = layout.struct_layout(entry)
    assert (fields.offsets, fields.size, fields.field_at(7)) == ([0, 4, 12], 16, 1)
    odd = ir.IntType(20)
    assert (layout.size_in_bits(odd), layout.store_size(odd), layout.alloc_size(odd)) == (20, 3, 4)
    assert (layout.abi_align(i64), layout.preferred_align(i64)) == (4, 8)
    assert (layout.pointer_size(), layout.pointer_int()) == (4, ir.IntType(32))
    assert (layout.mangling, layout.native_integers, layout.stack_align) == ("elf", [8, 16, 32], 16)
    scalable = layout.measure(ir.VectorType(i64, 2, scalable=True))
    assert (scalable.is_scalable, scalable.alloc_size) == (True, 16)


def test_a_layout_knows_its_address_spaces():
    layout = DataLayout("E-P1-A5-G2-Fn32-p7:64:64:64:32-ni:7")
    spaces = layout.program_address_space, layout.globals_address_space, layout.alloca_address_space
    assert (layout.byte_order, spaces, layout.function_pointer_align) == (
        "big",
        (1, 2, 5),
        (4, True),
    )
    assert (layout.index_bits(7), layout.is_non_integral(7)) == (32, True)
    assert "i128:128" in str(DataLayout.upgrade("e-m:e-i64:64-f80:128-n8:16:32:64-S128", X86))


@pytest.mark.parametrize("value", [Triple(X86), DataLayout("E"), SubtargetInfo(X86, "haswell")])
def test_what_needs_no_llvm_pickles(value):
    assert repr(pickle.loads(pickle.dumps(value))) == repr(value)


def test_targets_are_listed_and_found():
    x86 = Target.by_name("x86-64")
    assert x86 == Target.for_triple(X86) == TargetMachine(X86).target
    assert x86 in set(Target.all())
    assert (x86.has_jit, x86.has_target_machine, x86.has_asm_backend) == (True, True, True)


@pytest.mark.parametrize("read", [str, str.encode, ir.parse, binding.parse_assembly])
def test_a_machine_compiles_any_form_of_module(read):
    machine = TargetMachine("riscv64-linux-gnu", "sifive-u74")
    assert "mul\ta0, a0, a0" in machine.emit_assembly(read(SQUARE))
    assert machine.emit_object(read(SQUARE)).startswith(b"\x7fELF")


def test_a_machines_settings_are_read_back():
    machine = TargetMachine(X86, "haswell", "-fma", opt_level=3, code_model="large")
    assert (machine.cpu, machine.features, machine.code_model) == ("haswell", "-fma", "large")
    assert (machine.opt_level, machine.with_opt_level("s").opt_level) == ("O3", "Os")
    assert machine.fingerprint != TargetMachine(X86).fingerprint
    assert machine.data_layout == DataLayout.for_triple(X86)
    assert machine.subtarget.has_features("+avx2,-fma")
    own = machine.subtarget_of('define void @f() "target-cpu"="x86-64" { ret void }', "f")
    assert not own.has_feature("avx2")
    assert TargetMachine.host().triple == TargetMachine().triple


def test_every_byte_is_disassembled():
    x86 = Disassembler(X86, alternate_syntax=True, hex_immediates=True)
    bad, add, jump = x86.instructions(bytes.fromhex("06 83c02a ebfa"), 0x1000)
    assert (bad.text, add.address, add.size, str(add)) == (None, 0x1001, 3, "add eax, 0x2a")
    assert jump.branch_target == 0x1000
    assert "i32.const" in Disassembler("wasm32").listing(bytearray(b"\x41\x2a"))


def test_an_object_file_is_listed():
    file = ObjectFile(TargetMachine(X86).assemble("stop: ret"))
    assert (file.triple.arch, file.symbols) == ("x86_64", [("stop", 0, b"\xc3")])
    assert "retq" in file.listing()
    assert "retq" not in file.listing(Disassembler(X86, alternate_syntax=True))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: SubtargetInfo("aarch64", "cortex-a87"), "cortex-a78"),
        (lambda: SubtargetInfo(X86).has_feature("avx3"), "avx3"),
        (lambda: DataLayout("e-p:32:32:16"), "p:32:32:16"),
        (lambda: DataLayout.for_triple("nonsense"), "nonsense"),
        (lambda: DataLayout().alloc_size(ir.Context().get_identified_type("hidden")), "hidden"),
        (lambda: Target.by_name("z80"), "z80"),
        (lambda: TargetMachine("z80"), "z80"),
        (lambda: TargetMachine(X86, "pentium9"), "pentium9"),
        (lambda: TargetMachine(X86, opt_level=7), "7"),
        (lambda: TargetMachine(X86, code_model="tiny"), "tiny"),
        (lambda: TargetMachine().emit_object("define i32 @f() { ret void }"), "1:"),
        (lambda: TargetMachine().subtarget_of(SQUARE, "cube"), "cube"),
        (lambda: Disassembler("nvptx64"), "no disassembler"),
        (lambda: ObjectFile(b"junk"), "not a readable"),
    ],
)
def test_a_mistake_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_the_examples_run():
    assert doctest.testmod(target) == (0, 1)
    page = Path(__file__).parents[2] / "docs" / "targets.md"
    [example] = re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
    exec(example, {})
