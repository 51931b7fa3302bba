//! [`Local`]: the handle on an argument, a block or an instruction.
//!
//! A handle lives only while the program holds it, which is what keeps a module small. One that is
//! given an attribute is pinned to its function, so that the attribute lasts.

use std::cell::{OnceCell, RefCell};
use std::ptr::NonNull;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit, ffi, intern};
use rustc_hash::FxHashMap;
use wyvir::ir::instruction::Operands;
use wyvir::ir::metadata::MdKind;
use wyvir::ir::{Block, Inst, Type, Value, ValueKind};

use super::classes::classes;
use super::details;
use super::function::Function;
use super::gil::{Gil, not_initialised};
use super::print::Printer;
use super::types::Ty;

/// The base of arguments, blocks and instructions.
// Zeroed memory must read as an empty one, as it must for a `Constant`.
#[pyclass(frozen, subclass, dict, weakref, module = "wyvir._native.ir")]
#[derive(Default)]
pub struct Local {
    target: Gil<OnceCell<(Py<Function>, Value)>>,
    /// The Python object for the type, once it is known.
    ty: Gil<RefCell<Option<Py<Ty>>>>,
}

/// The handles that exist on a function's values. It does not keep them alive.
#[derive(Default)]
pub struct LiveHandles(Gil<RefCell<FxHashMap<Value, Address>>>);

struct Address(NonNull<ffi::PyObject>);

// SAFETY: a Python object belongs to no thread, and this one is reached only with the GIL held.
unsafe impl Send for Address {}

impl LiveHandles {
    pub fn find<'py>(&self, py: Python<'py>, value: Value) -> Option<Bound<'py, Local>> {
        let object = self.0.borrow().get(&value)?.0.as_ptr();
        // SAFETY: an entry is the address of a `Local`, which removes it before it is freed. One
        // that has begun to die, and may be running a weak reference's callback, has no references.
        unsafe {
            (ffi::Py_REFCNT(object) > 0)
                .then(|| Bound::from_borrowed_ptr(py, object).cast_into_unchecked())
        }
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        if let Some((function, value)) = self.target.get() {
            function.get().live.0.borrow_mut().remove(value);
        }
    }
}

impl Local {
    /// A new handle on a value that has none.
    #[inline]
    pub fn create<'py>(
        function: &Bound<'py, Function>,
        value: Value,
        kind: &str,
        ty: Option<Bound<'py, Ty>>,
    ) -> PyResult<Bound<'py, Self>> {
        let target = Gil(OnceCell::from((function.clone().unbind(), value)));
        let local = Self { target, ty: Gil(RefCell::new(ty.map(Bound::unbind))) };
        let handle = classes()?.local(kind).instantiate(function.py(), local)?;
        if let Some(address) = NonNull::new(handle.as_ptr()) {
            function.get().live.0.borrow_mut().insert(value, Address(address));
        }
        Ok(handle)
    }

    #[inline]
    pub fn target(&self) -> PyResult<(&Py<Function>, Value)> {
        let (function, value) = self.target.get().ok_or_else(|| not_initialised("value"))?;
        Ok((function, *value))
    }

    #[inline]
    pub fn owner<'py>(&self, py: Python<'py>) -> PyResult<&Bound<'py, Function>> {
        Ok(self.target()?.0.bind(py))
    }

    pub fn inst(&self) -> PyResult<Inst> {
        self.target()?.1.as_inst().map_or_else(|| self.is_not("an instruction"), Ok)
    }

    #[inline]
    pub fn block(&self) -> PyResult<Block> {
        self.target()?.1.as_block().map_or_else(|| self.is_not("a basic block"), Ok)
    }

    #[cold]
    fn is_not<T>(&self, expected: &str) -> PyResult<T> {
        Err(PyTypeError::new_err(format!("expected {expected}, got {}", self.get_reference()?)))
    }

    fn operands_from(&self, objects: &Bound<'_, PyAny>) -> PyResult<Operands> {
        let function = self.owner(objects.py())?;
        objects.try_iter()?.map(|object| Function::value(function, &object?)).collect()
    }

    /// Sets or deletes an attribute as `object` does.
    fn store(
        slf: &Bound<'_, Self>,
        name: &Bound<'_, PyString>,
        value: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let value = value.map_or(std::ptr::null_mut(), Bound::as_ptr);
        // SAFETY: the objects are alive, the GIL is held, and a null value means to delete.
        match unsafe { ffi::PyObject_GenericSetAttr(slf.as_ptr(), name.as_ptr(), value) } {
            0 => Ok(()),
            _ => Err(PyErr::fetch(slf.py())),
        }
    }
}

#[pymethods]
impl Local {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    /// Become the handle on the value that `other` is on, which must be new.
    #[pyo3(name = "_become")]
    fn take_over(slf: &Bound<'_, Self>, other: &Bound<'_, Self>) -> PyResult<()> {
        let (function, value) = other.get().target()?;
        let target = (function.clone_ref(slf.py()), value);
        slf.get().target.set(target).map_err(|_| not_initialised("value"))?;
        slf.get().ty.replace(other.get().ty.take());
        let dict = intern!(slf.py(), "__dict__");
        slf.getattr(dict)?.call_method1("update", (other.getattr(dict)?,))?;
        Self::pin(slf)
    }

    /// Keep this very object as the handle on its value.
    #[pyo3(name = "_pin")]
    fn pin(slf: &Bound<'_, Self>) -> PyResult<()> {
        let (function, value) = slf.get().target()?;
        let code = &function.get().code;
        if !code.read()?.pinned.get(&value).is_some_and(|it| it.is(slf)) {
            let _old = code.write()?.pinned.insert(value, slf.clone().unbind());
        }
        Ok(())
    }

    /// Where the function's `_local` finds this value.
    #[getter(_slot)]
    fn slot(&self) -> PyResult<(usize, usize)> {
        Ok(super::names::slot(self.target()?.1))
    }

    /// The function that the value is part of.
    #[getter]
    fn function(&self, py: Python<'_>) -> PyResult<Py<Function>> {
        Ok(self.target()?.0.clone_ref(py))
    }

    /// The module that the value is part of.
    #[getter]
    fn module(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        Ok(self.target()?.0.get().module()?.clone_ref(py).into_any())
    }

    /// The type of the value.
    #[getter(r#type)]
    #[inline]
    pub fn ty<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Ty>> {
        if let Some(ty) = &*self.ty.borrow() {
            return Ok(ty.bind(py).clone());
        }
        let (function, value) = self.target()?;
        let code = function.get().code.read()?;
        let core = match value.kind() {
            ValueKind::Inst(inst) => code.body[inst].ty.clone(),
            ValueKind::Arg(arg) => code.body[arg].clone(),
            _ => Type::Label,
        };
        drop(code);
        let ty = function.get().python_type(py, &core)?;
        self.ty.replace(Some(ty.clone().unbind()));
        Ok(ty)
    }

    #[setter(r#type)]
    fn set_type(&self, ty: Bound<'_, Ty>) -> PyResult<()> {
        let (inst, core) = (self.inst()?, Ty::core(&ty)?);
        self.target()?.0.get().code.write()?.body[inst].ty = core;
        self.ty.replace(Some(ty.unbind()));
        Ok(())
    }

    /// The name, without the `%`. One that is taken gets a suffix such as `.1`.
    #[getter]
    pub fn name(&self) -> PyResult<String> {
        let (function, value) = self.target()?;
        let names = &function.get().code.read()?.names;
        Ok(names.text(names.of(value)))
    }

    #[setter]
    fn set_name(&self, name: &str) -> PyResult<()> {
        let (function, value) = self.target()?;
        function.get().code.write()?.names.assign(value, name);
        Ok(())
    }

    /// Return the text that stands for the value as an operand.
    pub fn get_reference(&self) -> PyResult<String> {
        Ok(format!("%{}", super::spelling::quote(&self.name()?)))
    }

    /// The block that an instruction is in.
    #[getter(_block)]
    fn containing_block<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, Self>>> {
        let (function, inst) = (self.owner(py)?, self.inst()?);
        let block = function.get().code.read()?.body.block_of(inst);
        block.map(|block| Function::handle(function, block)).transpose()
    }

    /// The instruction that ends a block, or None.
    #[getter(_terminator)]
    fn terminator<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, Self>>> {
        let (function, block) = (self.owner(py)?, self.block()?);
        let terminator = function.get().code.read()?.terminator(block);
        terminator.map(|inst| Function::handle(function, inst)).transpose()
    }

    #[setter(_terminator)]
    fn set_terminator(&self, py: Python<'_>, terminator: Option<&Bound<'_, Self>>) -> PyResult<()> {
        let (function, block) = (self.owner(py)?, self.block()?);
        let terminator = terminator.map(|it| Function::own_inst(function, it)).transpose()?;
        function.get().code.write()?.set_terminator(block, terminator);
        Ok(())
    }

    /// Whether a block has a terminator.
    #[getter(_is_terminated)]
    pub fn is_terminated(&self) -> PyResult<bool> {
        let block = self.block()?;
        Ok(self.target()?.0.get().code.read()?.terminator(block).is_some())
    }

    /// The opcode, or "" for an instruction that its Python object spells.
    #[getter(_opcode)]
    fn opcode(&self) -> PyResult<&'static str> {
        let inst = self.inst()?;
        Ok(details::opcode(&self.target()?.0.get().code.read()?.body[inst]))
    }

    /// All that the operation has besides its opcode and operands.
    #[pyo3(name = "_details")]
    fn details<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (function, inst) = (self.owner(py)?.get(), self.inst()?);
        let data = function.code.read()?.body[inst].clone();
        details::describe(py, function, &data)
    }

    /// Change the operation. This is the reverse of `_opcode` and `_details`.
    #[pyo3(name = "_set_operation")]
    pub fn set_operation(&self, opcode: &str, details: &Bound<'_, PyDict>) -> PyResult<()> {
        let (function, inst) = (self.target()?.0.get(), self.inst()?);
        let (op, flags) = details::build(function, opcode, details)?;
        let data = &mut function.code.write()?.body[inst];
        (data.op, data.flags) = (op, flags);
        Ok(())
    }

    /// Every operand, blocks included, in the core's order.
    #[getter(_operands)]
    fn operands<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (function, inst) = (self.owner(py)?, self.inst()?);
        let operands = function.get().code.read()?.body[inst].operands.clone();
        operands.into_iter().map(|operand| Function::object(function, operand)).collect()
    }

    /// One operand, in constant time.
    #[pyo3(name = "_operand")]
    fn operand<'py>(&self, py: Python<'py>, position: usize) -> PyResult<Bound<'py, PyAny>> {
        let (function, inst) = (self.owner(py)?, self.inst()?);
        let operand = function.get().code.read()?.body[inst].operands.get(position).copied();
        Function::object(function, operand.ok_or_else(|| PyValueError::new_err("no such operand"))?)
    }

    #[setter(_operands)]
    fn set_operands(&self, operands: &Bound<'_, PyAny>) -> PyResult<()> {
        let (inst, operands) = (self.inst()?, self.operands_from(operands)?);
        self.target()?.0.get().code.write()?.body[inst].operands = operands;
        Ok(())
    }

    /// Add a value and the block that goes with it.
    #[pyo3(name = "_add_pair")]
    fn add_pair(&self, value: &Bound<'_, PyAny>, block: &Bound<'_, Self>) -> PyResult<()> {
        let (function, inst) = (self.owner(value.py())?, self.inst()?);
        let pair =
            [Function::value(function, value)?, Function::own_block(function, block)?.into()];
        function.get().code.write()?.body.push_operands(inst, &pair);
        Ok(())
    }

    /// Make `new` the operand wherever `old` is.
    #[pyo3(name = "_replace_operand")]
    fn replace_operand(&self, old: &Bound<'_, PyAny>, new: &Bound<'_, PyAny>) -> PyResult<()> {
        let (function, inst) = (self.owner(old.py())?, self.inst()?);
        let (old, new) = (Function::value(function, old)?, Function::value(function, new)?);
        let operands = &mut function.get().code.write()?.body[inst].operands;
        operands.iter_mut().filter(|it| **it == old).for_each(|it| *it = new);
        Ok(())
    }

    /// The `!dbg` location that the builder gave the instruction.
    #[getter(_location)]
    fn location<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (function, inst) = (self.owner(py)?, self.inst()?);
        let location = function.get().code.read()?.body.location(inst);
        location.map(|leaf| Function::object(function, leaf.into())).transpose()
    }

    #[setter(_location)]
    fn set_location(&self, location: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        let (function, inst) = (self.target()?.0.get(), self.inst()?);
        let module = function.module()?.get();
        function.code.write()?.body.attach(inst, MdKind::DBG, location.map(|it| module.add(it)));
        Ok(())
    }

    /// The text of a block, or of an instruction without its result's name.
    #[pyo3(name = "_text")]
    fn text(&self, py: Python<'_>) -> PyResult<String> {
        let value = self.target()?.1;
        Printer::run(self.owner(py)?, |printer| match value.kind() {
            ValueKind::Inst(inst) => printer.operation(inst),
            ValueKind::Block(block) => printer.block(block),
            _ => Err(PyValueError::new_err("an argument has no definition of its own")),
        })
    }

    fn __setattr__(
        slf: &Bound<'_, Self>,
        name: &Bound<'_, PyString>,
        value: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        Self::store(slf, name, Some(value))?;
        let has_attributes = slf.getattr(intern!(slf.py(), "__dict__"))?.is_truthy()?;
        if has_attributes && slf.get().target.get().is_some() { Self::pin(slf) } else { Ok(()) }
    }

    fn __delattr__(slf: &Bound<'_, Self>, name: &Bound<'_, PyString>) -> PyResult<()> {
        Self::store(slf, name, None)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(self.target.get().map(|target| &target.0))?;
        self.ty.try_borrow().map_or(Ok(()), |ty| visit.call(&*ty))
    }
}
