"""`python -m wyvir.dropin`, and llvmlite's own suite under it."""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import wyvir

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(wyvir.__file__).parents[1])}
WHICH = "import llvmlite.ir; print(llvmlite.ir.__name__)"


def run(*arguments, python=sys.executable, **variables):
    return subprocess.run(
        [python, *arguments], env=ENVIRONMENT | variables, capture_output=True, text=True
    )


@pytest.mark.parametrize("typed_pointers", ["1", "0"])
def test_llvmlites_suite_passes_but_for_what_the_manual_names(typed_pointers):
    variables = {"LLVMLITE_ENABLE_IR_LAYER_TYPED_POINTERS": typed_pointers}
    report = run("-m", "wyvir.dropin", "-m", "llvmlite.tests", **variables).stderr
    assert re.findall(r"^(?:FAIL|ERROR): (\w+)", report, re.M) == ["test_deprecated_init"], report
    assert "Ran 393 tests" in report
    assert int(re.search(r"skipped=(\d+)", report)[1]) <= 20


def test_child_processes_get_wyvir_too():
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {WHICH!r}])"
    assert run("-m", "wyvir.dropin", "-c", parent).stdout == "wyvir.ir\n"
    assert run("-c", WHICH).stdout == "llvmlite.ir\n"


def test_arguments_and_the_exit_status_pass_through():
    result = run("-m", "wyvir.dropin", "-c", "import sys; print(sys.argv[1:]); sys.exit(7)", "a b")
    assert (result.stdout, result.returncode) == ("['a b']\n", 7)


def test_a_submodule_is_one_object_under_both_names():
    check = (
        "import wyvir.ir.types, llvmlite.ir.types, llvmlite\n"
        "from llvmlite.ir.transforms import Visitor\n"
        "print(llvmlite.ir.types is wyvir.ir.types, Visitor is wyvir.ir.Visitor)"
    )
    assert run("-m", "wyvir.dropin", "-c", check).stdout == "True True\n"


def test_a_missing_submodule_is_an_import_error():
    assert "ModuleNotFoundError" in run("-m", "wyvir.dropin", "-c", "import llvmlite.ir.no").stderr


def test_typed_pointers_can_be_turned_off_before_the_import():
    program = (
        "import llvmlite; llvmlite.ir_layer_typed_pointers_enabled = False\n"
        "from llvmlite import ir; print(ir.IntType(8).as_pointer())"
    )
    assert run("-m", "wyvir.dropin", "-c", program).stdout == "ptr\n"


def test_a_virtualenv_can_be_switched_and_switched_back(tmp_path):
    venv.create(tmp_path, symlinks=True)
    python = tmp_path / "bin" / "python"
    assert run("-m", "wyvir.dropin", "--enable", python=python).returncode == 0
    assert run("-c", WHICH, python=python).stdout == "wyvir.ir\n"
    assert run("-m", "wyvir.dropin", "--disable", python=python).returncode == 0
    assert "No module named 'llvmlite'" in run("-c", WHICH, python=python).stderr


def test_building_ir_loads_neither_llvm_nor_typing():
    program = (
        "import sys; from wyvir import ir; ir.Module().as_bitcode()\n"
        "print('typing' in sys.modules, 'libLLVM' in open('/proc/self/maps').read())"
    )
    assert run("-S", "-c", program).stdout == "False False\n"
