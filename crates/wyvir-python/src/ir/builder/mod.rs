//! [`Builder`]: where instructions go. Those that programs make by the thousand are built here,
//! with llvmlite's checks and no others; Python builds the rest through `_emit`.

mod arithmetic;
mod control;
mod memory;

use std::cell::RefCell;

use pyo3::exceptions::{PyAssertionError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};
use pyo3::{PyTraverseError, PyVisit, intern};
use wyvir::ir::instruction::{Flags, Op, Operands};
use wyvir::ir::metadata::MdKind;
use wyvir::ir::{Block, Inst, Instruction};

use super::details;
use super::function::{Code, Function};
use super::gil::Gil;
use super::local::Local;
use super::types::Ty;
pub use control::Scope;

type Any<'py> = Bound<'py, PyAny>;
type Made<'py> = PyResult<Bound<'py, Local>>;

/// The base of builders.
#[pyclass(frozen, subclass, module = "wyvir._native.ir")]
#[derive(Default)]
pub struct Builder(Gil<RefCell<State>>);

/// It is never borrowed while Python code runs.
#[derive(Default)]
struct State {
    block: Option<Py<Local>>,
    place: Place,
    location: Option<Py<PyAny>>,
}

/// Where in its block a builder stands.
#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    End,
    Before(Inst),
    /// Instructions are made and not placed, as their classes' constructors make them.
    Nowhere,
}

/// A builder's position, for the length of one call.
struct Site<'py> {
    function: Bound<'py, Function>,
    block: Block,
    place: Place,
    location: Option<Any<'py>>,
}

impl<'py> Site<'py> {
    #[inline]
    fn operands<'a>(&self, objects: impl IntoIterator<Item = &'a Any<'py>>) -> PyResult<Operands>
    where
        'py: 'a,
    {
        let mut operands = Operands::new();
        for object in objects {
            operands.push(Function::value(&self.function, object)?);
        }
        Ok(operands)
    }

    /// Adds an instruction that has no flags.
    #[inline]
    fn plain(&self, op: Op, ty: Bound<'py, Ty>, operands: &[&Any<'py>], name: &str) -> Made<'py> {
        self.emit(op, ty, self.operands(operands.iter().copied())?, Flags::empty(), name)
    }

    /// Adds an instruction with the flags that a program lists.
    #[inline]
    fn flagged(
        &self,
        op: Op,
        ty: Bound<'py, Ty>,
        operands: &[&Any<'py>],
        name: &str,
        flags: Option<&Any<'py>>,
    ) -> Made<'py> {
        let Some(flags) = flags else { return self.plain(op, ty, operands, name) };
        let keywords = items(flags)?;
        let mut flags = Flags::empty();
        for keyword in &keywords {
            let unknown = || PyValueError::new_err(format!("unknown flag '{keyword}'"));
            flags |= Flags::from_keyword(keyword.extract()?).ok_or_else(unknown)?;
        }
        let made = self.emit(op, ty, self.operands(operands.iter().copied())?, flags, name)?;
        // They print in the order given, which the core does not keep.
        let is_same =
            |(kept, given): (&str, &Any<'_>)| given.extract().is_ok_and(|it: &str| it == kept);
        if flags.keywords().zip(&keywords).filter(|&pair| is_same(pair)).count() != keywords.len() {
            made.setattr(intern!(made.py(), "flags"), PyList::new(made.py(), keywords)?)?;
        }
        Ok(made)
    }

    #[inline]
    fn emit(
        &self,
        op: Op,
        ty: Bound<'py, Ty>,
        operands: Operands,
        flags: Flags,
        name: &str,
    ) -> Made<'py> {
        let data = Instruction { op, ty: Ty::core(&ty)?, operands, flags };
        let kind = details::kind(&data);
        Local::create(&self.function, self.add(data, name)?.into(), kind, Some(ty))
    }

    #[inline]
    fn add(&self, data: Instruction, name: &str) -> PyResult<Inst> {
        let mut code = self.function.get().code.write()?;
        self.check(&code, &data.op)?;
        let inst = code.create(data, name);
        self.put(&mut code, inst).map(|()| inst)
    }

    #[inline]
    fn check(&self, code: &Code, op: &Op) -> PyResult<()> {
        let block = || code.names.text(code.names.of(self.block.into()));
        match self.place {
            Place::Nowhere => Ok(()),
            Place::Before(next) if code.body.block_of(next) != Some(self.block) => {
                Err(PyValueError::new_err(format!(
                    "the builder stands before an instruction that has left block '{}'",
                    block()
                )))
            }
            _ if op.is_terminator() && code.terminator(self.block).is_some() => Err(
                PyAssertionError::new_err(format!("block '{}' already has a terminator", block())),
            ),
            _ => Ok(()),
        }
    }

    #[inline]
    fn put(&self, code: &mut Code, inst: Inst) -> PyResult<()> {
        match self.place {
            Place::End => code.body.append(self.block, inst),
            Place::Before(next) => code.body.insert_before(next, inst),
            Place::Nowhere => return Ok(()),
        }
        if code.body.get(inst).is_ok_and(|it| it.op.is_terminator()) {
            code.set_terminator(self.block, Some(inst));
        }
        if let Some(location) = &self.location {
            code.body.attach(inst, MdKind::DBG, self.function.get().module()?.get().add(location));
        }
        Ok(())
    }
}

/// The items of an iterable, which is usually a short list or tuple.
#[inline]
fn items<'py>(iterable: &Any<'py>) -> PyResult<smallvec::SmallVec<[Any<'py>; 6]>> {
    if let Ok(list) = iterable.cast_exact::<PyList>() {
        Ok(list.iter().collect())
    } else if let Ok(tuple) = iterable.cast_exact::<PyTuple>() {
        Ok(tuple.iter().collect())
    } else {
        iterable.try_iter()?.collect()
    }
}

impl Builder {
    #[inline]
    fn site<'py>(&self, py: Python<'py>) -> PyResult<Site<'py>> {
        let state = self.0.borrow();
        let block = state.block.as_ref().ok_or_else(unplaced)?.get();
        Ok(Site {
            function: block.owner(py)?.clone(),
            block: block.block()?,
            place: state.place,
            location: state.location.as_ref().map(|it| it.bind(py).clone()),
        })
    }

    fn current<'py>(&self, py: Python<'py>) -> Made<'py> {
        self.block(py).ok_or_else(unplaced)
    }

    fn stand(&self, block: &Bound<'_, Local>, place: Place) -> PyResult<()> {
        block.get().block()?;
        let mut state = self.0.borrow_mut();
        state.place = place;
        let _old = state.block.replace(block.clone().unbind());
        drop(state);
        Ok(())
    }

    /// Stands before what `choose` makes of an instruction, or with `None` at the end of its block.
    fn stand_by(
        &self,
        instr: &Bound<'_, Local>,
        choose: fn(&Code, Inst) -> Option<Inst>,
    ) -> PyResult<()> {
        let (function, inst) = (instr.get().owner(instr.py())?, instr.get().inst()?);
        let code = function.get().code.read()?;
        let (block, next) = (code.body.block_of(inst), choose(&code, inst));
        drop(code);
        let block = block.ok_or_else(|| PyValueError::new_err("the instruction is in no block"))?;
        self.stand(&Function::handle(function, block)?, next.map_or(Place::End, Place::Before))
    }
}

#[cold]
fn unplaced() -> PyErr {
    PyValueError::new_err("the builder has no position: call position_at_end(block) first")
}

#[pymethods]
impl Builder {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    #[pyo3(signature = (block=None))]
    fn __init__(&self, block: Option<&Bound<'_, Local>>) -> PyResult<()> {
        block.map_or(Ok(()), |block| self.position_at_end(block))
    }

    /// A builder whose instructions are for `block` and are not put into it.
    #[staticmethod]
    #[pyo3(name = "_detached")]
    fn detached(block: &Bound<'_, Local>) -> PyResult<Self> {
        let builder = Self::default();
        builder.stand(block, Place::Nowhere).map(|()| builder)
    }

    /// The block that instructions go into.
    #[getter]
    fn block<'py>(&self, py: Python<'py>) -> Option<Bound<'py, Local>> {
        self.0.borrow().block.as_ref().map(|block| block.bind(py).clone())
    }

    /// The function that instructions go into.
    #[getter]
    fn function<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Function>> {
        Ok(self.site(py)?.function)
    }

    /// The module that instructions go into.
    #[getter]
    fn module(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        Ok(self.site(py)?.function.get().module()?.clone_ref(py).into_any())
    }

    /// The `!dbg` location that each new instruction gets, or None.
    #[getter]
    fn debug_metadata(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        self.0.borrow().location.as_ref().map(|location| location.clone_ref(py))
    }

    #[setter]
    fn set_debug_metadata(&self, location: Option<Py<PyAny>>) {
        let _old = std::mem::replace(&mut self.0.borrow_mut().location, location);
    }

    /// Move to the end of a block.
    fn position_at_end(&self, block: &Bound<'_, Local>) -> PyResult<()> {
        self.stand(block, Place::End)
    }

    /// Move to the start of a block.
    fn position_at_start(&self, block: &Bound<'_, Local>) -> PyResult<()> {
        let (function, start) = (block.get().owner(block.py())?, block.get().block()?);
        let first = function.get().code.read()?.body.insts(start).next();
        self.stand(block, first.map_or(Place::End, Place::Before))
    }

    /// Move to just before an instruction.
    fn position_before(&self, instr: &Bound<'_, Local>) -> PyResult<()> {
        self.stand_by(instr, |_, inst| Some(inst))
    }

    /// Move to just after an instruction.
    fn position_after(&self, instr: &Bound<'_, Local>) -> PyResult<()> {
        self.stand_by(instr, |code, inst| code.body.next(inst))
    }

    /// Add a basic block at the end of the function, and return it. The builder does not move.
    #[pyo3(signature = (name=""))]
    fn append_basic_block<'py>(&self, py: Python<'py>, name: &str) -> Made<'py> {
        Function::append_basic_block(&self.site(py)?.function, name)
    }

    /// Take an instruction out of its block.
    fn remove(&self, instr: &Bound<'_, Local>) -> PyResult<()> {
        let site = self.site(instr.py())?;
        let inst = Function::own_inst(&site.function, instr)?;
        if matches!(site.place, Place::Before(next) if next == inst) {
            self.position_after(instr)?;
        }
        site.function.get().code.write()?.body.detach(inst);
        Ok(())
    }

    /// Put an instruction that its class has made at the builder's position.
    #[pyo3(name = "_insert")]
    fn insert(&self, instr: &Bound<'_, Local>) -> PyResult<()> {
        let site = self.site(instr.py())?;
        let inst = Function::own_inst(&site.function, instr)?;
        let mut code = site.function.get().code.write()?;
        site.check(&code, &code.body[inst].op)?;
        site.put(&mut code, inst)
    }

    /// Add any instruction, with no checks.
    #[pyo3(name = "_emit", signature = (opcode, typ, operands, name="", **details))]
    fn emit<'py>(
        &self,
        opcode: &str,
        typ: Bound<'py, Ty>,
        operands: &Any<'py>,
        name: &str,
        details: Option<Bound<'py, PyDict>>,
    ) -> Made<'py> {
        let (site, details) =
            (self.site(typ.py())?, details.unwrap_or_else(|| PyDict::new(typ.py())));
        let (op, flags) = details::build(site.function.get(), opcode, &details)?;
        site.emit(op, typ, site.operands(&items(operands)?)?, flags, name)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        let Ok(state) = self.0.try_borrow() else { return Ok(()) };
        visit.call(&state.block).and_then(|()| visit.call(&state.location))
    }

    fn __clear__(&self) {
        self.0.take();
    }
}
