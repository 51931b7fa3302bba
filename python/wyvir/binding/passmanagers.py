"""The way to set up passes that llvmlite had before 0.45, on today's pass managers."""

from wyvir.binding.ffi import ObjectRef, expect
from wyvir.binding.module import ModuleRef
from wyvir.binding.newpassmanagers import (
    FunctionPassManager,
    ModulePassManager,
    NewPassManager,
    PipelineTuningOptions,
)

__all__ = [
    "PassManager",
    "PassManagerBuilder",
    "create_function_pass_manager",
    "create_module_pass_manager",
    "create_pass_manager_builder",
]

PassManager = NewPassManager


class PassManagerBuilder(ObjectRef):
    """The level and the options with which to fill pass managers."""

    def __init__(self) -> None:
        #: How hard to optimise, from 0 to 3.
        self.opt_level = 2
        #: How much to favour small code, from 0 to 2.
        self.size_level = 0
        #: The cost up to which a call is inlined, or -1 for the level's own.
        self.inlining_threshold = -1
        self.disable_unroll_loops = False
        self.loop_vectorize = False
        self.slp_vectorize = False

    def populate(self, pm: NewPassManager) -> None:
        """Add the standard pipeline to a pass manager of either kind."""
        options = PipelineTuningOptions(self.opt_level, self.size_level)
        options.inlining_threshold = self.inlining_threshold
        options.loop_unrolling = not self.disable_unroll_loops
        options.loop_vectorization = self.loop_vectorize
        options.slp_vectorization = self.slp_vectorize
        options._populate(expect(pm, NewPassManager))


def create_pass_manager_builder() -> PassManagerBuilder:
    """Return a builder with the default options."""
    return PassManagerBuilder()


def create_module_pass_manager() -> ModulePassManager:
    """Return an empty pass manager for modules."""
    return ModulePassManager()


def create_function_pass_manager(module: ModuleRef) -> FunctionPassManager:
    """Return an empty pass manager for functions."""
    return FunctionPassManager(module)
