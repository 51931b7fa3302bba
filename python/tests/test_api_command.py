"""`wyvir api --lang python`: the program that it prints rebuilds the module."""

import runpy
from pathlib import Path

import pytest

from wyvir import _native, binding, ir

CRATES = Path(__file__).parents[2] / "crates"


def program_for(source, directory):
    program = directory / "program.py"
    status = _native.command(["wyvir", "api", "--lang", "python", str(source), "-o", str(program)])
    return program if status == 0 else None


def as_llvm_prints(module):
    """Return the text with no names of locals, which `wyvir.ir` gives to those that have none."""
    inside = binding.parse_assembly(str(module))
    for function in inside.functions:
        blocks = list(function.blocks)
        for value in [*function.arguments, *blocks, *(i for b in blocks for i in b.instructions)]:
            if value.name.startswith((".", "block")):
                value.name = ""
    return [line.partition(" ; preds")[0].rstrip() for line in str(inside).splitlines()]


@pytest.mark.parametrize(
    "source",
    [
        "wyvir-cli/tests/all/api/sample.ll",
        "wyvir-llvm/tests/all/printing/debug.ll",
        "wyvir-llvm/tests/all/printing/instructions.ll",
    ],
)
def test_the_program_rebuilds_the_module(source, tmp_path, capsys):
    # `wyvir.ir` holds only names that are UTF-8.
    text = (CRATES / source).read_text().replace(r"x\\\FF", "x")
    copy = tmp_path / "module.ll"
    copy.write_text(text)
    runpy.run_path(program_for(copy, tmp_path))
    original = ir.parse(text, str(copy))
    assert as_llvm_prints(capsys.readouterr().out) == as_llvm_prints(original)


def test_names_stay_text_and_do_not_clash_with_pythons(tmp_path):
    source = tmp_path / "names.ll"
    source.write_text(
        r"""@"\22);exit()#'\0A\5C é" = global i8 0
        define i32 @print(i32 %module, i32 %i64) {
          %if = add i32 %module, %i64
          %b = zext i32 %if to i64
          ret i32 %if
        }""",
        encoding="utf-8",
    )
    module = runpy.run_path(program_for(source, tmp_path))["module"]
    assert as_llvm_prints(module) == as_llvm_prints(ir.parse(source.read_bytes(), str(source)))


def test_a_name_that_python_cannot_hold_is_refused(tmp_path, capfd):
    source = tmp_path / "bytes.ll"
    source.write_text(r'@"\FF" = global i8 0')
    assert program_for(source, tmp_path) is None
    assert "not UTF-8" in capfd.readouterr().err
