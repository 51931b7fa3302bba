"""Pass managers. Each is a list of LLVM's pipelines, which can be run any number of times."""

from __future__ import annotations

import itertools
from typing import NamedTuple

from wyvir._native import binding as _native
from wyvir.binding.ffi import ObjectRef, expect, lock
from wyvir.binding.module import ModuleRef
from wyvir.binding.pass_names import FunctionPasses, ModulePasses
from wyvir.binding.refprune import PruneStats, RefPrune, RefPruneSubpasses, dump_refprune_stats
from wyvir.binding.targets import TargetMachine
from wyvir.binding.timings import Timer, global_timer
from wyvir.binding.value import ValueRef

__all__ = [
    "FunctionPassManager",
    "ModulePassManager",
    "NewPassManager",
    "PassBuilder",
    "PipelineTuningOptions",
    "PruneStats",
    "RefPruneSubpasses",
    "Remark",
    "create_new_function_pass_manager",
    "create_new_module_pass_manager",
    "create_pass_builder",
    "create_pipeline_tuning_options",
    "dump_refprune_stats",
    "report_and_reset_timings",
    "set_time_passes",
]


class Remark(NamedTuple):
    """Something that a pass says: of a source line if there is debug info, else of a block."""

    message: str
    file: str | None
    line: int
    column: int
    function: str | None
    block: str | None


class _Tuning(NamedTuple):
    vectorize: bool = True
    unroll: bool = True
    interleave: bool = True
    inlining_threshold: int | None = None


class PipelineTuningOptions(ObjectRef):
    """The level and the options of the standard pipelines.

    The two vectorisers run from level 2 up, and together: turning on either turns on both.
    """

    def __init__(self, speed_level: int = 2, size_level: int = 0) -> None:
        self.speed_level = speed_level
        self.size_level = size_level
        self.loop_interleaving = True
        self.loop_vectorization = True
        self.slp_vectorization = False
        self.loop_unrolling = True
        #: The cost up to which a call is inlined, or -1 for the level's own.
        self.inlining_threshold = -1

    @property
    def speed_level(self) -> int:
        """How hard to optimise, from 0 to 3."""
        return self._speed_level

    @speed_level.setter
    def speed_level(self, value: int) -> None:
        if value not in range(4):
            raise ValueError(f"the speed level must be from 0 to 3, not {value!r}")
        self._speed_level = int(value)

    @property
    def size_level(self) -> int:
        """How much to favour small code: 1 is ``-Os`` and 2 is ``-Oz``."""
        return self._size_level

    @size_level.setter
    def size_level(self, value: int) -> None:
        if value not in range(3):
            raise ValueError(f"the size level must be from 0 to 2, not {value!r}")
        self._size_level = int(value)

    def _populate(self, manager: NewPassManager) -> None:
        """Add the standard pipeline to `manager`."""
        level = (
            ("O" + "sz"[self.size_level - 1])
            if self.size_level and self.speed_level
            else f"O{self.speed_level}"
        )
        vectorize = True
        if isinstance(manager, ModulePassManager):
            manager.add_pipeline(f"default<{level}>")
            # Keeping the vectorisers off takes work, which is wasted where they do not run.
            vectorize = self.loop_vectorization or self.slp_vectorization or level in ("O0", "O1")
        elif level != "O0":
            manager.add_pipeline(f"function-simplification<{level}>")
        threshold = None if self.inlining_threshold < 0 else self.inlining_threshold
        manager._tuning = _Tuning(
            bool(vectorize), bool(self.loop_unrolling), bool(self.loop_interleaving), threshold
        )


class PassBuilder(ObjectRef):
    """Makes the standard pipelines, and tells passes what instructions cost on a machine."""

    def __init__(self, tm: TargetMachine, pto: PipelineTuningOptions) -> None:
        self._machine = expect(tm, TargetMachine)._native
        self._options = expect(pto, PipelineTuningOptions)
        self._timer: Timer | None = None

    def getModulePassManager(self) -> ModulePassManager:
        """Return a pass manager with the standard pipeline for a module."""
        manager = ModulePassManager()
        self._options._populate(manager)
        return manager

    def getFunctionPassManager(self) -> FunctionPassManager:
        """Return a pass manager with the standard pipeline for simplifying a function."""
        manager = FunctionPassManager()
        self._options._populate(manager)
        return manager

    def start_pass_timing(self) -> None:
        """Time the passes that are run with this builder from now on."""
        if self._timer is not None:
            raise RuntimeError("Pass timing can only be done once for each PassBuilder")
        self._timer = Timer()
        self._timer.on = True

    def finish_pass_timing(self) -> str:
        """Stop timing, and return a table with a row for each pipeline or pass that was added."""
        if self._timer is None:
            raise RuntimeError("Pass timing is not enabled: call start_pass_timing() first")
        self._timer.on = False
        return self._timer.take_report()


class NewPassManager(ObjectRef, FunctionPasses):
    """What both kinds of pass manager have."""

    def __init__(self) -> None:
        with lock:
            self._steps: list[str | RefPrune] = []
        self._tuning = _Tuning()
        self._machine: _native.Machine | None = None

    def add_pipeline(self, pipeline: str) -> None:
        """Add passes in the syntax of LLVM's ``opt -passes``, such as ``mem2reg,gvn``."""
        self._check_open()
        if pipeline:
            self._steps.append(pipeline)

    def add_refprune_pass(
        self, subpasses_flags: int = RefPruneSubpasses.ALL, subgraph_limit: int = 1000
    ) -> None:
        """Add the pass that removes calls to ``NRT_incref`` and ``NRT_decref`` that cancel.

        The search for a fan-out gives up after `subgraph_limit` blocks.
        """
        self._check_open()
        self._steps.append(RefPrune(subpasses_flags, subgraph_limit))

    def _run(
        self,
        module: ModuleRef,
        function: _native.Value | None,
        pb: PassBuilder | None,
        remarks: str | bool = False,
    ) -> list[Remark]:
        self._check_open()
        machine = self._machine if pb is None else expect(pb, PassBuilder)._machine
        timer = (pb and pb._timer) or global_timer
        native, tuning, said = module._native, self._tuning, []
        with lock:
            for step in self._steps if timer.on else self._joined_steps():
                with timer.measure(step if isinstance(step, str) else "refprune"):
                    if isinstance(step, RefPrune):
                        step.run(native, function)
                    elif remarks:
                        pattern = remarks if isinstance(remarks, str) else None
                        said += _native.run_passes_with_remarks(
                            native, f"module({step})", tuning, machine, pattern
                        )
                    else:
                        # Or else LLVM would take the first pass's kind for that of them all.
                        nested = step if function else f"module({step})"
                        _native.run_passes(native, function, nested, tuning, machine)
        module._warn()
        return [Remark(*fields) for fields in said]

    def _joined_steps(self) -> list[str | RefPrune]:
        """Return the steps with neighbouring pipelines as one, which shares their analyses."""
        joined: list[str | RefPrune] = []
        for kind, steps in itertools.groupby(self._steps, type):
            run = list(steps)
            joined += [",".join(map(str, run))] if kind is str else run
        return joined


class ModulePassManager(NewPassManager, ModulePasses):
    """Passes to run on modules."""

    def _add_function_pipeline(self, pipeline: str) -> None:
        self.add_pipeline(f"function({pipeline})")

    def run(self, IR: ModuleRef, pb: PassBuilder | None = None) -> bool | None:
        """Verify a module and run the passes on it.

        Without `pb`, as llvmlite called it before 0.45, return whether the module changed.
        """
        before = expect(IR, ModuleRef).as_bitcode() if pb is None else None
        self._run(expect(IR, ModuleRef), None, pb)
        return None if before is None else before != IR.as_bitcode()

    def run_with_remarks(
        self, IR: ModuleRef, pb: PassBuilder | None = None, passes: str | None = None
    ) -> list[Remark]:
        """Do as `run` does, and return what the passes did, what they did not do, and why.

        `passes` is a regular expression for the names of those to hear from. By default they are
        the inliner, the vectorisers and the loop unroller.
        """
        return self._run(expect(IR, ModuleRef), None, pb, passes or True)


class FunctionPassManager(NewPassManager):
    """Passes to run on single functions. `module`, which llvmlite once took, is unused."""

    def __init__(self, module: ModuleRef | None = None) -> None:
        super().__init__()

    def _add_function_pipeline(self, pipeline: str) -> None:
        self.add_pipeline(pipeline)

    def run(self, IR: ValueRef, pb: PassBuilder | None = None) -> bool | None:
        """Verify a function's module and run the passes on that function.

        Without `pb`, as llvmlite called it before 0.45, return whether the function changed.
        """
        before = str(IR) if pb is None else None
        self._run(expect(IR, ValueRef).module, IR._native, pb)
        return None if before is None else before != str(IR)

    def initialize(self) -> bool:
        """Do nothing, and return that nothing changed."""
        return False

    finalize = initialize


def create_new_module_pass_manager() -> ModulePassManager:
    """Return an empty pass manager for modules."""
    return ModulePassManager()


def create_new_function_pass_manager() -> FunctionPassManager:
    """Return an empty pass manager for functions."""
    return FunctionPassManager()


def create_pass_builder(tm: TargetMachine, pto: PipelineTuningOptions) -> PassBuilder:
    """Return a pass builder for a machine."""
    return PassBuilder(tm, pto)


def create_pipeline_tuning_options(
    speed_level: int = 2, size_level: int = 0
) -> PipelineTuningOptions:
    """Return the default options at a level."""
    return PipelineTuningOptions(speed_level, size_level)


def set_time_passes(enable: bool) -> None:
    """Choose whether to time code generation, and passes that no `PassBuilder` is timing."""
    global_timer.on = bool(enable)


def report_and_reset_timings() -> str:
    """Return a table of what `set_time_passes` has timed, and forget it."""
    return global_timer.take_report()
