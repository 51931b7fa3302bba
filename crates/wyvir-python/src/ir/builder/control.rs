//! Branches, returns, calls, and the `with` blocks that lay out branches.

use std::cell::RefCell;
use std::sync::Arc;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit, intern};
use wyvir::ir::instruction::{CallConv, CallSite, Flags, Op};
use wyvir::ir::{Instruction, Type};

use super::{Any, Builder, Made, items};
use crate::ir::classes::classes;
use crate::ir::details::{convention, tail_marker};
use crate::ir::function::{Function, type_of};
use crate::ir::gil::Gil;
use crate::ir::local::Local;
use crate::ir::types::Ty;

/// A block whose name is longer than this gives only the first half of that to its branches' names.
const LONGEST_LABEL: usize = 50;

impl Builder {
    /// Adds a terminator whose operands are values and then blocks.
    fn terminate<'py>(
        &self,
        py: Python<'py>,
        op: Op,
        values: &[&Any<'py>],
        blocks: &[&Bound<'py, Local>],
    ) -> Made<'py> {
        let site = self.site(py)?;
        let mut operands = site.operands(values.iter().copied())?;
        for block in blocks {
            operands.push(Function::own_block(&site.function, block)?.into());
        }
        site.emit(op, classes()?.void.bind(py).clone(), operands, Flags::empty(), "")
    }

    /// Adds blocks that are named after the current one, and branches to the first two.
    fn fork<'py, const N: usize>(
        &self,
        condition: &Any<'py>,
        likely: Option<&Any<'py>>,
        suffixes: [&str; N],
    ) -> PyResult<Vec<Bound<'py, Local>>> {
        let (py, site) = (condition.py(), self.site(condition.py())?);
        // Fail before there are blocks that nothing leads to.
        site.operands([condition])?;
        site.check(&*site.function.get().code.read()?, &Op::Br)?;
        let mut label = self.current(py)?.get().name()?;
        if label.len() > LONGEST_LABEL && label.chars().count() > LONGEST_LABEL {
            label = label.chars().take(LONGEST_LABEL / 2).chain("..".chars()).collect();
        }
        let (stem, mut blocks) = (label.len(), Vec::with_capacity(N));
        for suffix in suffixes {
            label.replace_range(stem.., suffix);
            blocks.push(Function::append_basic_block(&site.function, &label)?);
        }
        let branch = self.cbranch(condition, &blocks[0], &blocks[1])?;
        if let Some(likely) = likely {
            let weights = if likely.is_truthy()? { (99, 1) } else { (1, 99) };
            branch.call_method1(intern!(py, "set_weights"), (weights,))?;
        }
        Ok(blocks)
    }

    /// Branches to `exit`, unless the current block has a terminator.
    fn leave_for(&self, exit: &Bound<'_, Local>) -> PyResult<()> {
        let site = self.site(exit.py())?;
        if site.function.get().code.read()?.terminator(site.block).is_none() {
            let exit = Function::own(&site.function, exit)?;
            site.add(Instruction::new(Op::Br, Type::Void, &[exit]), "")?;
        }
        Ok(())
    }
}

/// The type of the function that a value is, or points to.
fn callee_type<'py>(callee: &Any<'py>) -> PyResult<Bound<'py, Ty>> {
    let ty = type_of(callee)?;
    let pointee = Ty::part(&ty, 0).filter(|_| ty.get().is(Type::is_ptr));
    match pointee {
        Some(pointee) if callee.is_instance_of::<Function>() => Ok(pointee),
        _ => Ok(callee.getattr(intern!(callee.py(), "function_type"))?.cast_into()?),
    }
}

fn check_arguments(signature: &Bound<'_, Ty>, site: &CallSite, args: &[Any<'_>]) -> PyResult<()> {
    let wanted = site.signature.params.len();
    if args.len() < wanted || (args.len() > wanted && !site.signature.variadic) {
        let given = args.len();
        let message = format!("a function of type {signature} cannot take {given} arguments");
        return Err(PyTypeError::new_err(message));
    }
    for (position, arg) in (1..).zip(args) {
        let Some(wanted) = Ty::part(signature, position) else { break };
        let given = type_of(arg)?;
        if !Ty::same(&wanted, &given)? && !wanted.get().is(|core| *core == Type::Metadata) {
            let message = format!("Type of #{position} arg mismatch: {wanted} != {given}");
            return Err(PyTypeError::new_err(message));
        }
    }
    Ok(())
}

#[pymethods]
impl Builder {
    /// Go to `target`.
    fn branch<'py>(&self, target: &Bound<'py, Local>) -> Made<'py> {
        self.terminate(target.py(), Op::Br, &[], &[target])
    }

    /// Go to `truebr` if `cond` is true, and to `falsebr` if not.
    fn cbranch<'py>(
        &self,
        cond: &Any<'py>,
        truebr: &Bound<'py, Local>,
        falsebr: &Bound<'py, Local>,
    ) -> Made<'py> {
        self.terminate(cond.py(), Op::Br, &[cond], &[truebr, falsebr])
    }

    /// Go to the block that `add_case` gives for `value`, or else to `default`.
    fn switch<'py>(&self, value: &Any<'py>, default: &Bound<'py, Local>) -> Made<'py> {
        self.terminate(value.py(), Op::Switch, &[value], &[default])
    }

    /// Return `value`.
    fn ret<'py>(&self, value: &Any<'py>) -> Made<'py> {
        self.terminate(value.py(), Op::Ret, &[value], &[])
    }

    /// Return from a function that has no result.
    fn ret_void<'py>(&self, py: Python<'py>) -> Made<'py> {
        self.terminate(py, Op::Ret, &[], &[])
    }

    /// End the block with the promise that control never gets here.
    fn unreachable<'py>(&self, py: Python<'py>) -> Made<'py> {
        self.terminate(py, Op::Unreachable, &[], &[])
    }

    /// Call `fn` with `args`.
    ///
    /// `cconv` is the callee's unless it is given. `tail` is a truth value, "tail", "musttail" or
    /// "notail". `arg_attrs` maps an argument's position to its attributes. An opaque pointer is
    /// called with its `function_type` given.
    #[pyo3(signature = (
        r#fn, args, name="", cconv=None, tail=None, fastmath=None, attrs=None, arg_attrs=None, *,
        function_type=None
    ))]
    #[expect(clippy::too_many_arguments, reason = "this is llvmlite's signature")]
    fn call<'py>(
        &self,
        r#fn: &Any<'py>,
        args: &Any<'py>,
        name: &str,
        cconv: Option<Any<'py>>,
        tail: Option<&Any<'py>>,
        fastmath: Option<&Any<'py>>,
        attrs: Option<&Any<'py>>,
        arg_attrs: Option<&Any<'py>>,
        function_type: Option<Bound<'py, Ty>>,
    ) -> Made<'py> {
        let (py, callee, args) = (args.py(), r#fn, items(args)?);
        let signature = function_type.map_or_else(|| callee_type(callee), Ok)?;
        let (Some(mut call), Some(result)) = (signature.get().call_site(), Ty::part(&signature, 0))
        else {
            return Err(PyTypeError::new_err(format!("Not a function: {signature}")));
        };
        check_arguments(&signature, &call, &args)?;
        let cconv = match cconv {
            None if callee.is_instance_of::<Function>() => {
                Some(callee.getattr(intern!(py, "calling_convention"))?)
            }
            given => given,
        };
        let conv = cconv.map_or(Ok(CallConv::C), |name| convention(name.extract()?))?;
        let tail = tail.map_or(Ok(None), tail_marker)?;
        if conv != CallConv::C || tail.is_some() {
            call = Arc::new(CallSite { conv, tail, ..CallSite::new(call.signature.clone()) });
        }
        let site = self.site(py)?;
        let operands = site.operands([callee].into_iter().chain(&args))?;
        let made = site.emit(Op::Call(call), result, operands, Flags::empty(), name)?;
        let is_given = |it: Option<&Any<'_>>| it.is_some_and(|it| it.is_truthy().unwrap_or(true));
        if [fastmath, attrs, arg_attrs].into_iter().any(is_given) {
            let described =
                made.call_method1(intern!(py, "_describe"), (fastmath, attrs, arg_attrs));
            described.or_else(|error| self.remove(&made).and(Err(error)))?;
        }
        Ok(made)
    }

    /// In a `with` block, build the code that runs if `pred` is true. It gives the block after.
    ///
    /// `likely` says which way the branch usually goes.
    #[pyo3(signature = (pred, likely=None))]
    fn if_then(slf: Py<Self>, pred: Py<PyAny>, likely: Option<Py<PyAny>>) -> Scope {
        Scope::new(slf, Plan::Then { pred, likely })
    }

    /// In a `with` block, give two context managers, for when `pred` is true and for when not.
    #[pyo3(signature = (pred, likely=None))]
    fn if_else(slf: Py<Self>, pred: Py<PyAny>, likely: Option<Py<PyAny>>) -> Scope {
        Scope::new(slf, Plan::Either { pred, likely })
    }

    /// In a `with` block, build at the end of `block`, before its terminator.
    fn goto_block(slf: Py<Self>, block: Py<Local>) -> Scope {
        Scope::new(slf, Plan::Visit(Some(block)))
    }

    /// In a `with` block, build at the end of the entry block, before its terminator.
    fn goto_entry_block(slf: Py<Self>) -> Scope {
        Scope::new(slf, Plan::Visit(None))
    }
}

/// A context manager that moves a builder.
#[pyclass(frozen, module = "wyvir._native.ir")]
pub struct Scope {
    builder: Py<Builder>,
    plan: Gil<RefCell<Option<Plan>>>,
}

/// What a scope does next.
enum Plan {
    Then {
        pred: Py<PyAny>,
        likely: Option<Py<PyAny>>,
    },
    Either {
        pred: Py<PyAny>,
        likely: Option<Py<PyAny>>,
    },
    Arm {
        block: Py<Local>,
        exit: Py<Local>,
    },
    Visit(Option<Py<Local>>),
    /// On leaving, branch to the block, move to it, or both. `always` is even after an exception.
    Leave {
        block: Py<Local>,
        branches: bool,
        moves: bool,
        always: bool,
    },
}

impl Scope {
    fn new(builder: Py<Builder>, plan: Plan) -> Self {
        Self { builder, plan: Gil(RefCell::new(Some(plan))) }
    }
}

#[pymethods]
impl Scope {
    fn __enter__(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let builder = self.builder.get();
        let (block, given, [branches, moves, always]) = match self.plan.take() {
            Some(Plan::Then { pred, likely }) => {
                let likely = likely.as_ref().map(|it| it.bind(py));
                let blocks = builder.fork(pred.bind(py), likely, [".if", ".endif"])?;
                builder.position_at_end(&blocks[0])?;
                (blocks[1].clone(), blocks[1].clone().into_py_any(py)?, [true, true, false])
            }
            Some(Plan::Either { pred, likely }) => {
                let likely = likely.as_ref().map(|it| it.bind(py));
                let blocks = builder.fork(pred.bind(py), likely, [".if", ".else", ".endif"])?;
                let arm = |block: &Bound<'_, Local>| {
                    let (block, exit) = (block.clone().unbind(), blocks[2].clone().unbind());
                    Self::new(self.builder.clone_ref(py), Plan::Arm { block, exit })
                };
                let arms = (arm(&blocks[0]), arm(&blocks[1])).into_py_any(py)?;
                (blocks[2].clone(), arms, [false, true, false])
            }
            Some(Plan::Arm { block, exit }) => {
                builder.position_at_end(block.bind(py))?;
                (exit.bind(py).clone(), exit.into_any(), [true, false, false])
            }
            Some(Plan::Visit(block)) => {
                let home = builder.current(py)?;
                let block = match block {
                    Some(block) => block.into_bound(py),
                    None => Function::entry_basic_block(home.get().owner(py)?)?,
                };
                let (function, target) = (block.get().owner(py)?.get(), block.get().block()?);
                let terminator = function.code.read()?.terminator(target);
                builder
                    .stand(&block, terminator.map_or(super::Place::End, super::Place::Before))?;
                (home, py.None(), [false, true, true])
            }
            Some(Plan::Leave { .. }) | None => {
                return Err(PyValueError::new_err("this context manager can be entered only once"));
            }
        };
        self.plan.replace(Some(Plan::Leave { block: block.unbind(), branches, moves, always }));
        Ok(given)
    }

    #[pyo3(signature = (kind, _error, _traceback, /))]
    fn __exit__(&self, kind: &Any<'_>, _error: &Any<'_>, _traceback: &Any<'_>) -> PyResult<()> {
        if let Some(Plan::Leave { block, branches, moves, always }) = self.plan.take()
            && (always || kind.is_none())
        {
            let (builder, block) = (self.builder.get(), block.bind(kind.py()));
            if branches {
                builder.leave_for(block)?;
            }
            if moves {
                builder.position_at_end(block)?;
            }
        }
        Ok(())
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.builder)
    }
}
