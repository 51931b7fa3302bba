//! Removes reference counting that cancels out, from code that calls Numba's runtime.
//!
//! The C API takes no passes of ours, so this runs between pipelines. It reads each function's calls
//! to `NRT_incref` and `NRT_decref` into a [`Graph`], decides there, and then edits the function.

mod graph;

use std::ops::AddAssign;

use graph::{Block, Graph, Op};
use rustc_hash::FxHashMap;

use crate::ffi::enums::opcode;
use crate::ffi::*;
use crate::inspect::Class;
use crate::{LlvmModule, Result, ValueId};

/// The metadata on the store by which a function raises an exception.
const RAISES: &str = "numba_exception_output";

/// A value of `LLVMTailCallKind`.
const MUST_TAIL: c_int = 2;

/// Which increments to cancel against which decrements. By default, all four kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RefPruning {
    /// Those in one block, and any of a null pointer.
    pub within_block: bool,
    /// An increment from which every path leads to one decrement.
    pub diamond: bool,
    /// An increment from which each path leads to one of several.
    pub fanout: bool,
    /// The same, where some paths raise an exception and have no decrement.
    pub fanout_raise: bool,
    /// The most blocks to search for the decrements of a fan-out.
    pub subgraph_limit: usize,
}

impl Default for RefPruning {
    fn default() -> RefPruning {
        RefPruning {
            within_block: true,
            diamond: true,
            fanout: true,
            fanout_raise: true,
            subgraph_limit: 1000,
        }
    }
}

/// How many calls each kind of [`RefPruning`] removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pruned {
    /// See [`RefPruning::within_block`].
    pub within_block: usize,
    /// See [`RefPruning::diamond`].
    pub diamond: usize,
    /// See [`RefPruning::fanout`].
    pub fanout: usize,
    /// See [`RefPruning::fanout_raise`].
    pub fanout_raise: usize,
}

impl AddAssign for Pruned {
    fn add_assign(&mut self, other: Pruned) {
        self.within_block += other.within_block;
        self.diamond += other.diamond;
        self.fanout += other.fanout;
        self.fanout_raise += other.fanout_raise;
    }
}

impl LlvmModule {
    /// Removes calls to `NRT_incref` and `NRT_decref` that cancel, from one function or from all.
    ///
    /// No object is freed sooner than it was, but for one that an exception used to leak.
    pub fn prune_reference_counts(
        &mut self,
        only: Option<ValueId>,
        what: RefPruning,
    ) -> Result<Pruned> {
        self.verify()?;
        let only =
            only.map(|id| self.value(id)?.read_as(Class::FUNCTION, |raw| raw)).transpose()?;
        self.ids.forget_addresses();
        // SAFETY: the module is valid, and `only` is one of its functions.
        self.with_raw(|module| unsafe {
            let named = |name: &str| {
                LLVMGetNamedFunctionWithLength(module, name.as_ptr().cast(), name.len())
            };
            let context = LLVMGetModuleContext(module);
            let raises =
                LLVMGetMDKindIDInContext(context, RAISES.as_ptr().cast(), RAISES.len() as c_uint);
            let runtime = Runtime {
                incref: named("NRT_incref"),
                decref: named("NRT_decref"),
                raises,
                context,
            };
            let mut pruned = Pruned::default();
            if !(runtime.incref.is_null() && runtime.decref.is_null()) {
                for function in
                    only.map_or_else(|| walk::definitions(module).collect(), |one| vec![one])
                {
                    let mut graph = runtime.read(function);
                    pruned += graph.prune(what);
                    runtime.edit(graph);
                }
            }
            Ok(pruned)
        })
    }
}

/// What a module calls these things. The methods take handles of that module, which is valid.
struct Runtime {
    incref: LLVMValueRef,
    decref: LLVMValueRef,
    raises: c_uint,
    context: LLVMContextRef,
}

impl Runtime {
    unsafe fn read(&self, function: LLVMValueRef) -> Graph<LLVMValueRef> {
        // SAFETY: each instruction is asked only what its opcode has, and each block has a terminator.
        unsafe {
            let numbers: FxHashMap<_, _> = walk::blocks(function).zip(0..).collect();
            let read_block = |raw| {
                let terminator = LLVMGetBasicBlockTerminator(raw);
                // Nothing may come between a `musttail` call and its return.
                let last = LLVMIsACallInst(LLVMGetPreviousInstruction(terminator));
                let must_tail = !last.is_null() && LLVMGetTailCallKind(last) == MUST_TAIL;
                let mut block = Block {
                    ops: Vec::new(),
                    end: if must_tail { last } else { terminator },
                    successors: walk::successors(terminator).map(|to| numbers[&to]).collect(),
                    raises: false,
                    returns: LLVMGetInstructionOpcode(terminator) != opcode::UNREACHABLE,
                };
                for instruction in walk::instructions(raw) {
                    match LLVMGetInstructionOpcode(instruction) {
                        opcode::CALL => block.ops.extend(self.op(instruction)),
                        opcode::STORE => block.raises |= self.is_raise(instruction),
                        _ => {}
                    }
                }
                block
            };
            Graph::new(walk::blocks(function).map(read_block).collect())
        }
    }

    unsafe fn op(&self, call: LLVMValueRef) -> Option<Op<LLVMValueRef>> {
        // SAFETY: `call` is a call, with an argument if it is asked for one.
        unsafe {
            let callee = LLVMGetCalledValue(call);
            let counts = (callee == self.incref || callee == self.decref)
                && LLVMGetNumArgOperands(call) == 1
                && LLVMGetTailCallKind(call) != MUST_TAIL
                && LLVMGetFirstUse(call).is_null();
            counts.then(|| {
                let object =
                    Some(LLVMGetOperand(call, 0)).filter(|&object| LLVMIsNull(object) == 0);
                Op { call, object, increments: callee == self.incref }
            })
        }
    }

    unsafe fn is_raise(&self, store: LLVMValueRef) -> bool {
        // SAFETY: `store` is an instruction, and what is attached to one is a node.
        unsafe {
            let node = LLVMGetMetadata(store, self.raises);
            let flag = (!node.is_null()).then(|| walk::operands(node).next()).flatten();
            flag.is_some_and(|flag| !LLVMIsAConstantInt(flag).is_null() && LLVMIsNull(flag) == 0)
        }
    }

    unsafe fn edit(&self, graph: Graph<LLVMValueRef>) {
        // SAFETY: the calls have no uses, each is erased once and after every move, and a call only
        // moves down its own block, where its argument is still defined.
        unsafe {
            let builder = LLVMCreateBuilderInContext(self.context);
            for (call, before) in graph.delayed {
                let location = LLVMInstructionGetDebugLoc(call);
                LLVMInstructionRemoveFromParent(call);
                LLVMPositionBuilderBefore(builder, before);
                LLVMInsertIntoBuilder(builder, call);
                LLVMInstructionSetDebugLoc(call, location);
            }
            LLVMDisposeBuilder(builder);
            graph.removed.into_iter().for_each(|call| LLVMInstructionEraseFromParent(call));
        }
    }
}
