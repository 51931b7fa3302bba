"""Target machines and pass managers, old and new, and the command."""

import subprocess
import sys

import pytest

from wyvir import binding as llvm

SEVEN = "define i32 @seven() {\n  %r = add i32 3, 4\n  ret i32 %r\n}"
SCALE = """
define void @scale(ptr noalias %to, i64 %n) {
entry:
  br label %body
body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %at = getelementptr float, ptr %to, i64 %i
  %x = load float, ptr %at
  %y = fmul float %x, 3.0
  store float %y, ptr %at
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %body
exit:
  ret void
}
"""


def machine(**options):
    return llvm.Target.from_triple("x86_64-linux-gnu").create_target_machine(**options)


def builder(**options):
    tuning = llvm.create_pipeline_tuning_options()
    for name, value in options.items():
        setattr(tuning, name, value)
    return llvm.create_pass_builder(machine(), tuning)


def in_function(line):
    return f"define void @f() {{\n  {line}\n  ret void\n}}"


@pytest.mark.parametrize(
    "setting",
    [{"cpu": "skylaek"}, {"features": "+avx22"}, {"opt": 7}, {"reloc": "pie"}, {"abiname": "x"}],
)
def test_a_bad_setting_is_named(setting):
    [value] = setting.values()
    with pytest.raises(ValueError, match=str(value).lstrip("+")):
        machine(**setting)


def test_a_bad_triple_is_named():
    with pytest.raises(RuntimeError, match="x68_64"):
        llvm.Target.from_triple("x68_64-linux-gnu")


def test_the_hosts_own_features_are_accepted():
    features = llvm.get_host_cpu_features().flatten()
    host = llvm.Target.from_default_triple().create_target_machine(
        llvm.get_host_cpu_name(), features
    )
    sections = llvm.ObjectFileRef.from_data(host.emit_object(llvm.parse_assembly(SEVEN))).sections()
    assert any(section.is_text() and section.data() for section in sections)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (in_function("%x = add i32 %x, 1"), "%x"),
        (in_function('call void asm sideeffect "nopp", ""()'), "nopp"),
        (in_function("call i32 @llvm.nvvm.read.ptx.sreg.tid.x()"), "llvm.nvvm"),
        ('define void @f() gc "nope" {\n  ret void\n}', "nope"),
    ],
)
def test_what_cannot_be_compiled_raises_and_the_machine_goes_on(source, cause):
    x86, module = machine(), llvm.parse_assembly(source)
    with pytest.raises(RuntimeError, match=cause):
        x86.emit_object(module)
    assert "@f" in str(module)
    assert "seven" in x86.emit_assembly(llvm.parse_assembly(SEVEN))


@pytest.mark.parametrize("kind", [llvm.ModulePassManager, llvm.FunctionPassManager])
def test_llvm_knows_every_named_pass(kind):
    # These write files, or open windows, for each function that is defined.
    noisy = ("printer", "viewer", "debug_info_pass", "aa_eval")
    names = [name for name in dir(kind) if name.startswith("add_") and name.endswith("_pass")]
    assert len(names) > 50
    for name in names:
        manager, module = kind(), llvm.parse_assembly(SCALE)
        getattr(manager, name)()
        if kind is llvm.ModulePassManager and "call_graph" not in name:
            quiet = llvm.parse_assembly("") if any(word in name for word in noisy) else module
            manager.run(quiet, builder())
        elif not any(word in name for word in noisy):
            manager.run(module.get_function("scale"), builder())
        module.verify()


def test_a_pass_manager_is_reused_and_names_an_unknown_pass():
    passes = builder()
    manager = passes.getModulePassManager()
    for _ in range(3):
        module = llvm.parse_assembly(SEVEN)
        manager.run(module, passes)
        assert "ret i32 7" in str(module)
    manager.add_pipeline("mem3reg")
    with pytest.raises(RuntimeError, match="mem3reg"):
        manager.run(module, passes)


def test_a_function_pass_manager_touches_one_function():
    module, passes = llvm.parse_assembly(SEVEN + SEVEN.replace("seven", "other")), builder()
    passes.getFunctionPassManager().run(module.get_function("seven"), passes)
    assert ["add" in str(function) for function in module.functions] == [False, True]
    with pytest.raises(TypeError, match="ValueRef"):
        passes.getFunctionPassManager().run(module, passes)


@pytest.mark.parametrize("vectorize", [True, False])
def test_tuning_takes_effect(vectorize):
    module, passes = llvm.parse_assembly(SCALE), builder(loop_vectorization=vectorize)
    passes.getModulePassManager().run(module, passes)
    assert ("<4 x float>" in str(module)) == vectorize


def test_remarks_point_at_a_block_and_keep_handles():
    module, passes = llvm.parse_assembly(SCALE), builder()
    function = module.get_function("scale")
    [remark] = passes.getModulePassManager().run_with_remarks(module, passes, "loop-vectorize")
    assert remark.message.startswith("vectorized loop")
    assert (remark.function, remark.block) == ("scale", "body")
    assert "<4 x float>" in str(function)


def test_the_removed_api_still_works():
    llvm.initialize()
    old = llvm.create_pass_manager_builder()
    old.opt_level, old.loop_vectorize = 3, True
    modules = llvm.create_module_pass_manager()
    machine().add_analysis_passes(modules)
    old.populate(modules)
    module = llvm.parse_assembly(SCALE + SEVEN)
    functions = llvm.create_function_pass_manager(module)
    functions.add_instruction_combining_pass()
    functions.initialize()
    assert [functions.run(module.get_function("seven")) for _ in range(2)] == [True, False]
    assert modules.run(module)
    assert "<4 x float>" in str(module)


def test_pruning_is_counted_and_timed_between_callbacks():
    calls = "call void @NRT_incref(ptr @f)\n  call void @NRT_decref(ptr @f)"
    runtime = "declare void @NRT_incref(ptr)\ndeclare void @NRT_decref(ptr)\n"
    module, passes = llvm.parse_assembly(runtime + in_function(calls)), builder(speed_level=0)
    manager, before, events = passes.getModulePassManager(), llvm.dump_refprune_stats(), []
    manager.add_refprune_pass()
    callbacks = (lambda: events.append("in"), lambda: events.append("out"))
    llvm.ffi.register_lock_callback(*callbacks)
    passes.start_pass_timing()
    manager.run(module, passes)
    llvm.ffi.unregister_lock_callback(*callbacks)
    assert llvm.dump_refprune_stats() - before == (2, 0, 0, 0)
    assert "call" not in str(module)
    assert events == ["in", "out"]
    rows = {line.split()[-1] for line in passes.finish_pass_timing().splitlines() if "%)" in line}
    assert rows == {"default<O0>", "refprune", "Total"}


def test_an_option_that_would_end_the_process_is_refused():
    with pytest.raises(ValueError, match="-help"):
        llvm.set_option("test", "-help")


def test_the_package_has_the_command(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ":".join(sys.path))
    command = [sys.executable, "-m", "wyvir", "run", "-"]
    assert subprocess.run(command, input=SEVEN.replace("seven", "main"), text=True).returncode == 7
