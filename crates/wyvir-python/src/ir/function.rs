//! [`Function`]: the owner of a core body, and of the one Python object for each value in it.

use std::cell::{OnceCell, RefCell};

use pyo3::exceptions::{PyIndexError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{PyTraverseError, PyVisit, intern};
use rustc_hash::FxHashMap;
use wyvir::ir::instruction::Op;
use wyvir::ir::{Block, Body, Inst, Instruction, Type, Value, ValueKind};

use super::classes::classes;
use super::constant::Constant;
use super::details;
use super::gil::{Gil, not_initialised};
use super::leaves::Module;
use super::local::{LiveHandles, Local};
use super::names::Names;
use super::print::Printer;
use super::types::Ty;

/// The base of functions.
#[pyclass(frozen, subclass, module = "wyvir._native.ir")]
#[derive(Default)]
pub struct Function {
    module: Gil<OnceCell<Py<Module>>>,
    pub code: Gil<RefCell<Code>>,
    pub live: LiveHandles,
}

/// What a program has seen is never erased from the body, only detached, so no handle goes stale.
#[derive(Default)]
pub struct Code {
    pub body: Body,
    pub names: Names,
    /// The handles that have attributes of their own, and so must stay alive.
    pub pinned: FxHashMap<Value, Py<Local>>,
    /// The terminator of each block, which other instructions may follow.
    terminators: Vec<Option<Inst>>,
    /// How many instructions the body has room for.
    room: usize,
}

impl Code {
    /// A new instruction with no place yet.
    #[inline]
    pub fn create(&mut self, data: Instruction, name: &str) -> Inst {
        // Doubling would leave a third of all memory unused.
        if self.body.inst_capacity() >= self.room {
            let more = 16.max(self.body.inst_capacity() / 4);
            self.body.reserve(more);
            self.room = self.body.inst_capacity() + more;
        }
        let inst = self.body.create(data);
        self.names.assign(inst.into(), name);
        inst
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        let terminator = (*self.terminators.get(block.index())?)?;
        (self.body.block_of(terminator) == Some(block)).then_some(terminator)
    }

    #[inline]
    pub fn set_terminator(&mut self, block: Block, terminator: Option<Inst>) {
        if block.index() >= self.terminators.len() {
            self.terminators.resize(self.body.block_capacity(), None);
        }
        self.terminators[block.index()] = terminator;
    }
}

/// The type of any value.
#[inline]
pub fn type_of<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, Ty>> {
    let py = value.py();
    if let Ok(local) = value.cast::<Local>() {
        return local.get().ty(py);
    }
    if let Ok(constant) = value.cast::<Constant>() {
        return constant.get().ty(py);
    }
    match value.getattr_opt(intern!(py, "type"))?.map(Bound::cast_into) {
        Some(Ok(ty)) => Ok(ty),
        _ => Err(PyTypeError::new_err(format!(
            "expected an IR value, got {}; make a constant with ir.Constant(type, value)",
            value.repr()?
        ))),
    }
}

impl Function {
    #[inline]
    pub fn module(&self) -> PyResult<&Py<Module>> {
        self.module.get().ok_or_else(|| not_initialised("function"))
    }

    /// The Python object for a core type of this function.
    pub fn python_type<'py>(&self, py: Python<'py>, core: &Type) -> PyResult<Bound<'py, Ty>> {
        Ty::of(core, &self.module()?.bind(py).getattr(intern!(py, "context"))?)
    }

    /// The operand that a Python object stands for in this function.
    #[inline]
    pub fn value(slf: &Bound<'_, Self>, object: &Bound<'_, PyAny>) -> PyResult<Value> {
        if let Ok(local) = object.cast::<Local>() {
            return Self::own(slf, local);
        }
        let module = slf.get().module()?.get();
        match object.cast::<Constant>().map(|constant| constant.get().number()) {
            Ok(Some(number)) => Ok(module.add_number(number).into()),
            Ok(None) => Ok(module.add(object).into()),
            // The core takes a plain value in the place of metadata as wrapped.
            Err(_) if object.get_type_ptr().cast() == classes()?.metadata_argument.as_ptr() => {
                let wrapped = object.getattr(intern!(slf.py(), "wrapped_value"))?;
                wrapped
                    .cast()
                    .map_or_else(|_| Ok(module.add(&wrapped).into()), |it| Self::own(slf, it))
            }
            Err(_) => type_of(object).map(|_| module.add(object).into()),
        }
    }

    /// The value behind a handle, which must be one of this function's.
    #[inline]
    pub fn own(slf: &Bound<'_, Self>, local: &Bound<'_, Local>) -> PyResult<Value> {
        let (owner, value) = local.get().target()?;
        if owner.is(slf) {
            return Ok(value);
        }
        Err(PyValueError::new_err(format!(
            "{} belongs to another function, '{}', and cannot be used in '{}'",
            local.get().get_reference()?,
            owner.getattr(slf.py(), "name")?,
            slf.getattr("name")?,
        )))
    }

    #[inline]
    pub fn own_block(slf: &Bound<'_, Self>, local: &Bound<'_, Local>) -> PyResult<Block> {
        Self::own(slf, local)?.as_block().map_or_else(|| local.get().block(), Ok)
    }

    pub fn own_inst(slf: &Bound<'_, Self>, local: &Bound<'_, Local>) -> PyResult<Inst> {
        Self::own(slf, local)?.as_inst().map_or_else(|| local.get().inst(), Ok)
    }

    /// The Python object for an operand.
    pub fn object<'py>(slf: &Bound<'py, Self>, value: Value) -> PyResult<Bound<'py, PyAny>> {
        match value.as_metadata() {
            Some(leaf) => slf.get().module()?.get().object(slf.py(), leaf),
            None => Self::handle(slf, value).map(Bound::into_any),
        }
    }

    /// The Python object for a local value: the one that exists, or else a new one.
    pub fn handle<'py>(
        slf: &Bound<'py, Self>,
        value: impl Into<Value>,
    ) -> PyResult<Bound<'py, Local>> {
        let (py, value, code) = (slf.py(), value.into(), slf.get().code.read()?);
        let pinned = code.pinned.get(&value).map(|it| it.bind(py).clone());
        if let Some(handle) = pinned.or_else(|| slf.get().live.find(py, value)) {
            return Ok(handle);
        }
        let kind = match value.kind() {
            ValueKind::Inst(inst) => details::kind(&code.body[inst]),
            ValueKind::Arg(_) => "argument",
            _ => "block",
        };
        drop(code);
        Local::create(slf, value, kind, None)
    }

    pub fn handles<'py>(
        slf: &Bound<'py, Self>,
        values: impl IntoIterator<Item: Into<Value>>,
    ) -> PyResult<Vec<Bound<'py, Local>>> {
        values.into_iter().map(|value| Self::handle(slf, value)).collect()
    }

    /// The instructions that are in a block and have `value` as an operand.
    fn users_of(slf: &Bound<'_, Self>, value: Value) -> PyResult<Vec<Inst>> {
        let body = &slf.get().code.read()?.body;
        let mut users: Vec<_> = body.uses(value).iter().map(|it| it.user).collect();
        users.retain(|&user| body.block_of(user).is_some());
        users.dedup();
        Ok(users)
    }
}

#[pymethods]
impl Function {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    /// Start an empty body in `module`, and return its arguments.
    #[pyo3(name = "_start")]
    fn start<'py>(
        slf: &Bound<'py, Self>,
        module: Py<Module>,
        parameters: Vec<Bound<'py, Ty>>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let body = Body::new(&parameters.iter().map(Ty::core).collect::<PyResult<Vec<_>>>()?);
        slf.get().join(module)?;
        let (args, mut code) = (Vec::from_iter(body.args()), slf.get().code.write()?);
        code.body = body;
        args.iter().for_each(|&arg| code.names.assign(arg.into(), ""));
        // The return value has a name too.
        code.names.take("");
        drop(code);
        let handles = args.into_iter().zip(parameters);
        let handles = handles.map(|(arg, ty)| Local::create(slf, arg.into(), "argument", Some(ty)));
        PyTuple::new(slf.py(), handles.collect::<PyResult<Vec<_>>>()?)
    }

    /// Start a body of unnamed stand-ins, for unpickling to fill in.
    #[pyo3(name = "_reserve")]
    fn reserve(
        &self,
        parameters: Vec<Bound<'_, Ty>>,
        blocks: usize,
        instructions: usize,
    ) -> PyResult<()> {
        let mut body = Body::new(&parameters.iter().map(Ty::core).collect::<PyResult<Vec<_>>>()?);
        if self.module.get().is_some() || self.counts()? != [0; 3] {
            return Err(not_initialised("function"));
        }
        (0..blocks).for_each(|_| _ = body.create_block());
        (0..instructions)
            .for_each(|_| _ = body.create(Instruction::new(Op::Freeze, Type::Void, &[])));
        self.code.write()?.body = body;
        Ok(())
    }

    /// Become part of a module.
    #[pyo3(name = "_join")]
    fn join(&self, module: Py<Module>) -> PyResult<()> {
        self.module.set(module).map_err(|_| not_initialised("function"))
    }

    /// How many instructions, arguments and blocks there are, placed or not.
    #[pyo3(name = "_counts")]
    fn counts(&self) -> PyResult<[usize; 3]> {
        let body = &self.code.read()?.body;
        Ok([body.inst_capacity(), body.args().count(), body.block_capacity()])
    }

    /// The local value that has this `_slot`, if there is one.
    #[pyo3(name = "_local")]
    fn local<'py>(
        slf: &Bound<'py, Self>,
        table: usize,
        index: usize,
    ) -> PyResult<Option<Bound<'py, Local>>> {
        let code = slf.get().code.read()?;
        let value = match table {
            0 => code.body.inst_at(index).map(Value::from),
            1 => code.body.arg(index).map(Value::from),
            _ => code.body.block_at(index).map(Value::from),
        };
        drop(code);
        value.map(|value| Self::handle(slf, value)).transpose()
    }

    /// Add a basic block at the end of the function, and return it.
    #[pyo3(signature = (name=""))]
    pub fn append_basic_block<'py>(
        slf: &Bound<'py, Self>,
        name: &str,
    ) -> PyResult<Bound<'py, Local>> {
        let mut code = slf.get().code.write()?;
        let block = code.body.add_block();
        code.names.assign(block.into(), name);
        drop(code);
        Local::create(slf, block.into(), "block", None)
    }

    /// Whether the function has no blocks.
    #[getter]
    fn is_declaration(&self) -> PyResult<bool> {
        Ok(self.code.read()?.body.is_empty())
    }

    /// The first basic block.
    #[getter]
    pub fn entry_basic_block<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, Local>> {
        let entry = slf.get().code.read()?.body.entry();
        Self::handle(slf, entry.ok_or_else(|| PyIndexError::new_err("the function has no blocks"))?)
    }

    #[pyo3(name = "_is_name_used")]
    fn is_name_used(&self, name: &str) -> PyResult<bool> {
        Ok(self.code.read()?.names.is_used(name))
    }

    #[pyo3(name = "_take_name")]
    fn take_name(&self, name: &str) -> PyResult<String> {
        let names = &mut self.code.write()?.names;
        let name = names.take(name);
        Ok(names.text(name))
    }

    #[pyo3(name = "_users")]
    fn users<'py>(
        slf: &Bound<'py, Self>,
        value: &Bound<'py, PyAny>,
    ) -> PyResult<Vec<Bound<'py, Local>>> {
        Self::handles(slf, Self::users_of(slf, Self::value(slf, value)?)?)
    }

    /// Turn stack slots into phis. Each comes with what it holds before the first store.
    #[pyo3(name = "_promote")]
    fn promote(
        slf: &Bound<'_, Self>,
        slots: Vec<(Bound<'_, Local>, Bound<'_, PyAny>)>,
    ) -> PyResult<()> {
        let slots = slots
            .iter()
            .map(|(slot, initial)| Ok((Self::own_inst(slf, slot)?, Self::value(slf, initial)?)));
        let slots = slots.collect::<PyResult<Vec<_>>>()?;
        let Code { body, names, .. } = &mut *slf.get().code.write()?;
        let first_phi = body.inst_capacity();
        body.promote_slots(&slots);
        for phi in (first_phi..body.inst_capacity()).filter_map(|index| body.inst_at(index)) {
            names.assign(phi.into(), "");
        }
        Ok(())
    }

    /// The text of the parameters, as they stand in the function's header.
    #[pyo3(name = "_parameters_text")]
    fn parameters_text(slf: &Bound<'_, Self>) -> PyResult<String> {
        Printer::run(slf, |printer| printer.parameters())
    }

    /// The text of every block.
    #[pyo3(name = "_body_text")]
    fn body_text(slf: &Bound<'_, Self>) -> PyResult<String> {
        Printer::run(slf, |printer| printer.blocks())
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(self.module.get())?;
        let Ok(code) = self.code.try_borrow() else { return Ok(()) };
        code.pinned.values().try_for_each(|handle| visit.call(handle))
    }

    fn __clear__(&self) {
        let _pinned = self.code.write().map(|mut code| std::mem::take(&mut code.pinned));
    }
}
