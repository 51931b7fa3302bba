"""The ``add_*_pass`` methods of the pass managers, each of which stands for a piece of pipeline."""

from collections.abc import Callable
from typing import Any


def _adds(pipeline: str, to: str) -> Callable[[Any], None]:
    """Return a method that passes `pipeline` to the method called `to`."""

    def add(self: Any) -> None:
        getattr(self, to)(pipeline)

    add.__doc__ = f"Add LLVM's ``{pipeline}``."
    return add


def _function_pass(pipeline: str) -> Callable[[Any], None]:
    return _adds(pipeline, to="_add_function_pipeline")


def _module_pass(pipeline: str) -> Callable[[Any], None]:
    return _adds(pipeline, to="add_pipeline")


class FunctionPasses:
    """The passes that work on one function at a time."""

    def _add_function_pipeline(self, pipeline: str) -> None:
        raise NotImplementedError

    add_aa_eval_pass = _function_pass("aa-eval")
    add_aggressive_dce_pass = _function_pass("adce")
    add_aggressive_instcombine_pass = _function_pass("aggressive-instcombine")
    add_break_critical_edges_pass = _function_pass("break-crit-edges")
    add_cfg_only_printer_pass = _function_pass("dot-cfg-only")
    add_cfg_printer_pass = _function_pass("dot-cfg")
    add_dead_code_elimination_pass = _function_pass("dce")
    add_dead_store_elimination_pass = _function_pass("dse")
    add_dom_only_printer_pass = _function_pass("dot-dom-only")
    add_dom_only_viewer_pass = _function_pass("view-dom-only")
    add_dom_printer_pass = _function_pass("dot-dom")
    add_dom_viewer_pass = _function_pass("view-dom")
    add_instruction_combine_pass = _function_pass("instcombine<no-verify-fixpoint>")
    add_instruction_namer_pass = _function_pass("instnamer")
    add_lcssa_pass = _function_pass("lcssa")
    add_loop_deletion_pass = _function_pass("loop(loop-deletion)")
    add_loop_rotate_pass = _function_pass("loop(loop-rotate)")
    add_loop_simplify_pass = _function_pass("loop-simplify")
    add_loop_strength_reduce_pass = _function_pass("loop(loop-reduce)")
    add_loop_unroll_and_jam_pass = _function_pass("loop(loop-unroll-and-jam)")
    add_loop_unroll_pass = _function_pass("loop-unroll")
    add_lower_atomic_pass = _function_pass("lower-atomic")
    add_lower_invoke_pass = _function_pass("lower-invoke")
    add_lower_switch_pass = _function_pass("lower-switch")
    add_mem_copy_opt_pass = _function_pass("memcpyopt")
    add_new_gvn_pass = _function_pass("newgvn")
    add_post_dom_only_printer_pass = _function_pass("dot-post-dom-only")
    add_post_dom_only_viewer_pass = _function_pass("view-post-dom-only")
    add_post_dom_printer_pass = _function_pass("dot-post-dom")
    add_post_dom_viewer_pass = _function_pass("view-post-dom")
    add_reassociate_pass = _function_pass("reassociate")
    add_register_to_memory_pass = _function_pass("reg2mem")
    add_sccp_pass = _function_pass("sccp")
    add_simplify_cfg_pass = _function_pass("simplifycfg")
    add_sinking_pass = _function_pass("sink")
    add_sroa_pass = _function_pass("sroa<preserve-cfg>")
    add_tail_call_elimination_pass = _function_pass("tailcallelim")
    add_unify_function_exit_nodes_pass = _function_pass("mergereturn")

    def add_jump_threading_pass(self, threshold: int = -1) -> None:
        """Add LLVM's ``jump-threading``. Its threshold cannot be set for one pass manager."""
        self._add_function_pipeline("jump-threading")

    # Those of llvmlite before 0.45.
    add_gvn_pass = _function_pass("gvn")
    add_licm_pass = _function_pass("loop-mssa(licm)")
    add_lint_pass = _function_pass("lint")
    add_loop_unswitch_pass = _function_pass("loop-mssa(simple-loop-unswitch)")
    add_aggressive_dead_code_elimination_pass = add_aggressive_dce_pass
    add_aggressive_instruction_combining_pass = add_aggressive_instcombine_pass
    add_cfg_simplification_pass = add_simplify_cfg_pass
    add_demote_register_to_memory_pass = add_register_to_memory_pass
    add_instruction_combining_pass = add_instruction_combine_pass
    add_loop_simplification_pass = add_loop_simplify_pass
    add_memcpy_optimization_pass = add_mem_copy_opt_pass
    add_merge_returns_pass = add_unify_function_exit_nodes_pass
    add_reassociate_expressions_pass = add_reassociate_pass
    add_sink_pass = add_sinking_pass

    def add_basic_alias_analysis_pass(self) -> None:
        """Do nothing, since passes now ask for the analyses that they need."""

    add_type_based_alias_analysis_pass = add_basic_alias_analysis_pass
    add_scalar_evolution_aa_pass = add_basic_alias_analysis_pass

    def add_target_library_info(self, triple: str) -> None:
        """Do nothing, since passes take the C library's functions from the module's triple."""


class ModulePasses:
    """The passes that work on a whole module."""

    def add_pipeline(self, pipeline: str) -> None:
        raise NotImplementedError

    add_verifier = _module_pass("verify")
    add_always_inliner_pass = _module_pass("always-inline")
    add_argument_promotion_pass = _module_pass("cgscc(argpromotion)")
    add_constant_merge_pass = _module_pass("constmerge")
    add_dead_arg_elimination_pass = _module_pass("deadargelim")
    add_dot_call_graph_printer_pass = _module_pass("dot-callgraph")
    add_global_dead_code_eliminate_pass = _module_pass("globaldce")
    add_global_opt_pass = _module_pass("globalopt")
    add_internalize_pass = _module_pass("internalize")
    add_ipsccp_pass = _module_pass("ipsccp")
    add_loop_extract_pass = _module_pass("loop-extract")
    add_merge_functions_pass = _module_pass("mergefunc")
    add_module_debug_info_pass = _module_pass("print<module-debuginfo>")
    add_partial_inliner_pass = _module_pass("partial-inliner")
    add_post_order_function_attributes_pass = _module_pass("cgscc(function-attrs)")
    add_rpo_function_attrs_pass = _module_pass("rpo-function-attrs")
    add_strip_dead_debug_info_pass = _module_pass("strip-dead-debug-info")
    add_strip_dead_prototype_pass = _module_pass("strip-dead-prototypes")
    add_strip_debug_declare_pass = _module_pass("strip-debug-declare")
    add_strip_non_debug_symbols_pass = _module_pass("strip-nondebug")
    add_strip_symbols_pass = _module_pass("strip")

    # Those of llvmlite before 0.45.
    add_single_loop_extractor_pass = _module_pass("loop-extract<single>")
    add_prune_exception_handling_pass = _module_pass("cgscc(function-attrs),function(simplifycfg)")
    add_arg_promotion_pass = add_argument_promotion_pass
    add_function_attrs_pass = add_post_order_function_attributes_pass
    add_global_dce_pass = add_global_dead_code_eliminate_pass
    add_global_optimizer_pass = add_global_opt_pass
    add_loop_extractor_pass = add_loop_extract_pass
    add_partial_inlining_pass = add_partial_inliner_pass
    add_strip_dead_prototypes_pass = add_strip_dead_prototype_pass
    add_strip_nondebug_symbols_pass = add_strip_non_debug_symbols_pass

    def add_function_inlining_pass(self, threshold: int = 225) -> None:
        """Add LLVM's ``inline``. On its own, it keeps to its default threshold of 225."""
        self.add_pipeline("cgscc(inline)")
