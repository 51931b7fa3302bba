"""llvm-py's `llvm.passes`: pass managers, after which a module shows the optimised IR."""

from __future__ import annotations

from typing import NamedTuple

from wyvir import binding, ir
from wyvir.target import DataLayout, Triple

from ._adopt import adopt_function, adopt_module
from ._view import LLVMException, Object, expect
from .core import Function, Module, ModuleProvider
from .core._module import provided
from .ee import TargetData


class _Pass(NamedTuple):
    """A piece of pipeline, in the syntax of LLVM's `opt`."""

    pipeline: str
    needs_module: bool = False


PASS_AGGRESSIVE_DCE = _Pass("adce")
PASS_BASIC_ALIAS_ANALYSIS = _Pass("require<basic-aa>")
PASS_BREAK_CRITICAL_EDGES = _Pass("break-crit-edges")
PASS_CFG_SIMPLIFICATION = _Pass("simplifycfg")
PASS_COND_PROPAGATION = _Pass("correlated-propagation")
PASS_CONSTANT_PROPAGATION = _Pass("instsimplify")
PASS_DEAD_CODE_ELIMINATION = _Pass("dce")
PASS_DEAD_INST_ELIMINATION = _Pass("dce")
PASS_DEAD_STORE_ELIMINATION = _Pass("dse")
PASS_DEMOTE_REGISTER_TO_MEMORY = _Pass("reg2mem")
PASS_GVN = _Pass("gvn")
PASS_IND_VAR_SIMPLIFY = _Pass("loop(indvars)")
PASS_INSTRUCTION_COMBINING = _Pass("instcombine<no-verify-fixpoint>")
PASS_INSTRUCTION_NAMER = _Pass("instnamer")
PASS_JUMP_THREADING = _Pass("jump-threading")
PASS_LCSSA = _Pass("lcssa")
PASS_LICM = _Pass("loop-mssa(licm)")
PASS_LOOP_DELETION = _Pass("loop(loop-deletion)")
PASS_LOOP_ROTATE = _Pass("loop(loop-rotate)")
PASS_LOOP_SIMPLIFY = _Pass("loop-simplify")
PASS_LOOP_STRENGTH_REDUCE = _Pass("loop(loop-reduce)")
PASS_LOOP_UNROLL = _Pass("loop-unroll")
PASS_LOOP_UNSWITCH = _Pass("loop-mssa(simple-loop-unswitch)")
PASS_LOWER_INVOKE = _Pass("lower-invoke")
PASS_LOWER_SWITCH = _Pass("lower-switch")
PASS_MEM_CPY_OPT = _Pass("memcpyopt")
PASS_PROMOTE_MEMORY_TO_REGISTER = _Pass("mem2reg")
PASS_REASSOCIATE = _Pass("reassociate")
PASS_SCALAR_REPL_AGGREGATES = _Pass("sroa")
PASS_SCCP = _Pass("sccp")
PASS_SIMPLIFY_LIB_CALLS = _Pass("instcombine<no-verify-fixpoint>")
PASS_TAIL_CALL_ELIMINATION = _Pass("tailcallelim")
PASS_UNIFY_FUNCTION_EXIT_NODES = _Pass("mergereturn")

PASS_ALWAYS_INLINER = _Pass("always-inline", needs_module=True)
PASS_ARGUMENT_PROMOTION = _Pass("cgscc(argpromotion)", needs_module=True)
PASS_CONSTANT_MERGE = _Pass("constmerge", needs_module=True)
PASS_DEAD_ARG_ELIMINATION = _Pass("deadargelim", needs_module=True)
PASS_FUNCTION_ATTRS = _Pass("cgscc(function-attrs)", needs_module=True)
PASS_FUNCTION_INLINING = _Pass("cgscc(inline)", needs_module=True)
PASS_GLOBAL_DCE = _Pass("globaldce", needs_module=True)
PASS_GLOBAL_OPTIMIZER = _Pass("globalopt", needs_module=True)
PASS_INTERNALIZE = _Pass("internalize<preserve-gv=main>", needs_module=True)
PASS_IP_CONSTANT_PROPAGATION = _Pass("ipsccp", needs_module=True)
PASS_IPSCCP = _Pass("ipsccp", needs_module=True)
PASS_LOOP_EXTRACTOR = _Pass("loop-extract", needs_module=True)
PASS_MERGE_FUNCTIONS = _Pass("mergefunc", needs_module=True)
PASS_PARTIAL_INLINING = _Pass("partial-inliner", needs_module=True)
PASS_PRUNE_EH = _Pass("cgscc(function-attrs,function(simplifycfg))", needs_module=True)
PASS_SINGLE_LOOP_EXTRACTOR = _Pass("loop-extract<single>", needs_module=True)
PASS_STRIP_DEAD_PROTOTYPES = _Pass("strip-dead-prototypes", needs_module=True)
PASS_STRIP_SYMBOLS = _Pass("strip", needs_module=True)

__all__ = ["FunctionPassManager", "LLVMException", "PassManager"]
__all__ += [name for name in dir() if name.startswith("PASS_")]


class _Manager(Object):
    _passes: list[_Pass]
    _layout = ""

    def add(self, tgt_data_or_pass_id: _Pass | TargetData) -> None:
        """Add one of the PASS_* constants, or the layout for modules that have none."""
        if isinstance(tgt_data_or_pass_id, TargetData):
            self._layout = str(tgt_data_or_pass_id)
        elif isinstance(tgt_data_or_pass_id, _Pass):
            self._passes.append(tgt_data_or_pass_id)
        else:
            raise LLVMException(f"{tgt_data_or_pass_id!r} is neither a PASS_* nor a TargetData")

    def _optimise(self, source: ir.Module, function: str | None) -> ir.Module | None:
        """Return what the passes make of a copy for printing, unless they change nothing."""
        # Passes fold sizes and offsets, and LLVM's default layout is no real target's.
        source.data_layout = (
            source.data_layout
            or self._layout
            or str(DataLayout.for_triple(Triple(source.triple or Triple.host()).normalize()))
        )
        with binding.parse_bitcode(source.as_bitcode()) as inside:
            before = str(inside)
            if function is None:
                whole = binding.ModulePassManager()
                for pipeline, needs_module in self._passes:
                    whole.add_pipeline(pipeline if needs_module else f"function({pipeline})")
                whole.run(inside)
            else:
                single = binding.FunctionPassManager()
                for pipeline, _ in self._passes:
                    single.add_pipeline(pipeline)
                single.run(inside.get_function(function))
            return None if str(inside) == before else ir.parse(inside.as_bitcode())


class PassManager(_Manager):
    """Runs passes on whole modules."""

    @staticmethod
    def new() -> PassManager:
        """Return a manager with no passes."""
        return PassManager._make(_passes=[])

    def run(self, module: Module) -> bool:
        """Verify and optimise a module, and return whether it changed."""
        optimised = self._optimise(expect(module, Module)._with({}), None)
        if optimised is not None:
            adopt_module(module, optimised)
        return optimised is not None


class FunctionPassManager(_Manager):
    """Runs passes on one function of a module at a time."""

    _module: Module

    @staticmethod
    def new(provider: ModuleProvider | Module) -> FunctionPassManager:
        """Return a manager with no passes."""
        return FunctionPassManager._make(_passes=[], _module=provided(provider))

    def add(self, tgt_data_or_pass_id: _Pass | TargetData) -> None:
        """Add a PASS_* constant that works on one function, or a layout."""
        if isinstance(tgt_data_or_pass_id, _Pass) and tgt_data_or_pass_id.needs_module:
            raise LLVMException(f"`{tgt_data_or_pass_id.pipeline}` needs a PassManager")
        super().add(tgt_data_or_pass_id)

    def initialize(self) -> bool:
        """Return False: no pass needs setting up."""
        return False

    def finalize(self) -> bool:
        """Return False: no pass needs finishing."""
        return False

    def run(self, fn: Function) -> bool:
        """Verify and optimise a function, and return whether it changed."""
        module = self._module
        expect(fn, Function)._enter(module.as_ir())
        # LLVM numbers metadata and unnamed structs afresh, so with any the whole module comes back.
        structs = module.as_ir().get_identified_types()
        whole = module.as_ir().metadata or any(isinstance(name, int) for name in structs)
        optimised = self._optimise(
            module._with({}) if whole else module._alone(fn.as_ir()), fn.name
        )
        if optimised is None:
            return False
        if whole:
            adopt_module(module, optimised)
        else:
            module.data_layout = optimised.data_layout
            adopt_function(fn.as_ir(), optimised)
        return True
