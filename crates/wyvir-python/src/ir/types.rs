//! [`Ty`]: a core type, and the Python objects of its parts.

use std::cell::{Ref, RefCell};
use std::hash::BuildHasher;
use std::sync::Arc;

use pyo3::exceptions::{PyIndexError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};
use rustc_hash::FxBuildHasher;
use wyvir::ir::instruction::CallSite;
use wyvir::ir::intrinsic::Intrinsic;
use wyvir::ir::layout::DataLayout;
use wyvir::ir::types::{FloatKind, FunctionType, StructName, StructTable, StructType};
use wyvir::ir::{Module, Type};

use super::classes::classes;
use super::constant::Constant;
use super::gil::Gil;
use super::spelling::{spell_type, verbatim_type};
use super::text::value_error;

/// The base of every type.
#[pyclass(frozen, subclass, name = "Type", module = "wyvir._native.ir")]
#[derive(Default)]
pub struct Ty(Gil<RefCell<Shape>>);

/// It is never borrowed while Python code runs, since threads share types.
#[derive(Default)]
struct Shape {
    /// `None` for an instance of a user's own class, which is known by its text.
    core: Option<Type>,
    /// The pointee, the element, the fields, or the result and the parameters.
    parts: Vec<Py<Ty>>,
    /// Whether a named struct has a body, and if so whether it is packed.
    packed: Option<bool>,
    pointer: Option<Py<Ty>>,
    /// The site that all plain calls with this signature share.
    site: Option<Arc<CallSite>>,
}

impl Ty {
    /// The core type, unless this is of a user's own class. Run no Python code while holding it.
    #[inline]
    pub fn known(&self) -> Option<Ref<'_, Type>> {
        Ref::filter_map(self.0.borrow(), |shape| shape.core.as_ref()).ok()
    }

    #[inline]
    pub fn is(&self, test: impl FnOnce(&Type) -> bool) -> bool {
        self.known().is_some_and(|core| test(&core))
    }

    #[inline]
    pub fn core(ty: &Bound<'_, Self>) -> PyResult<Type> {
        let known = ty.get().known().map(|core| core.clone());
        known.map_or_else(|| Ok(verbatim_type(ty.str()?.to_str()?)), Ok)
    }

    #[inline]
    pub fn part<'py>(ty: &Bound<'py, Self>, index: usize) -> Option<Bound<'py, Self>> {
        ty.get().0.borrow().parts.get(index).map(|part| part.bind(ty.py()).clone())
    }

    /// The type of member `index` of an array or a struct, if it has one.
    pub fn member<'py>(ty: &Bound<'py, Self>, index: u64) -> Option<Bound<'py, Self>> {
        match &*ty.get().known()? {
            Type::Array(array) if index < array.len => Self::part(ty, 0),
            Type::Struct(_) | Type::Named(_) => Self::part(ty, index.try_into().ok()?),
            _ => None,
        }
    }

    /// Whether two types are equal as Python sees it.
    #[inline]
    pub fn same(left: &Bound<'_, Self>, right: &Bound<'_, Self>) -> PyResult<bool> {
        if left.is(right) {
            return Ok(true);
        }
        Self::compare(left.get(), right.get()).map_or_else(|| left.as_any().eq(right), Ok)
    }

    fn compare(&self, other: &Self) -> Option<bool> {
        let (left, right) = (self.known()?, other.known()?);
        Some(*left == *right && pointees_agree(&left, &right))
    }

    /// The site of a plain call, if this is a function type.
    pub fn call_site(&self) -> Option<Arc<CallSite>> {
        let Shape { core, site, .. } = &mut *self.0.borrow_mut();
        let Some(Type::Function(signature)) = core else { return None };
        Some(site.get_or_insert_with(|| Arc::new(CallSite::new(signature.clone()))).clone())
    }

    /// The Python object for a core type, whose named structs are those of `context`.
    pub fn of<'py>(core: &Type, context: &Bound<'py, PyAny>) -> PyResult<Bound<'py, Self>> {
        let py = context.py();
        let (kind, detail) = match core {
            Type::Void => ("void", py.None()),
            Type::Label => ("label", py.None()),
            Type::Metadata => ("metadata", py.None()),
            Type::Token => ("token", py.None()),
            Type::Int(bits) => ("int", bits.into_py_any(py)?),
            Type::Float(kind) => (kind.name(), py.None()),
            Type::Ptr { space, .. } => ("pointer", space.into_py_any(py)?),
            Type::Array(array) => ("array", array.len.into_py_any(py)?),
            Type::Vector(vector) => ("vector", (vector.len, vector.scalable).into_py_any(py)?),
            Type::Struct(body) => ("struct", body.packed.into_py_any(py)?),
            Type::Named(name) => match &**name {
                StructName::Text(text) => ("named", text.to_string().into_py_any(py)?),
                StructName::Number(number) => ("named", number.into_py_any(py)?),
            },
            Type::Function(signature) => ("function", signature.variadic.into_py_any(py)?),
            _ => return Self::make(context, "verbatim", Vec::new(), spell_type(core)),
        };
        let parts = core.parts().chain(core.pointee()).map(|part| Self::of(part, context));
        Self::make(context, kind, parts.collect::<PyResult<_>>()?, detail)
    }

    fn make<'py>(
        context: &Bound<'py, PyAny>,
        kind: &str,
        parts: Vec<Bound<'py, Self>>,
        detail: impl IntoPyObject<'py>,
    ) -> PyResult<Bound<'py, Self>> {
        let make_type = classes()?.make_type.bind(context.py());
        Ok(make_type.call1((context, kind, parts, detail))?.cast_into()?)
    }

    /// The bodies of all named structs that lie inside a value of this type.
    pub fn structs(ty: &Bound<'_, Self>) -> PyResult<StructTable> {
        let (mut structs, mut pending) = (StructTable::default(), vec![ty.clone()]);
        while let Some(ty) = pending.pop() {
            let (core, parts) = (Self::core(&ty)?, ty.get().parts(ty.py()));
            if core.is_ptr() || (matches!(core, Type::Named(_)) && structs.body(&core).is_some()) {
                continue;
            }
            let packed = ty.get().0.borrow().packed;
            if let (Type::Named(name), Some(packed)) = (core, packed) {
                let fields = parts.iter().map(Self::core).collect::<PyResult<Vec<_>>>()?;
                structs.set_body(name, StructType::new(fields, packed));
            }
            pending.extend(parts);
        }
        Ok(structs)
    }

    fn parts<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, Self>> {
        self.0.borrow().parts.iter().map(|part| part.bind(py).clone()).collect()
    }
}

/// Two pointers differ if each remembers a pointee and these differ, so equality is not transitive.
fn pointees_agree(left: &Type, right: &Type) -> bool {
    match (left.pointee(), right.pointee()) {
        (Some(left), Some(right)) => {
            std::ptr::eq(left, right) || (left == right && pointees_agree(left, right))
        }
        _ => left.parts().zip(right.parts()).all(|(left, right)| pointees_agree(left, right)),
    }
}

#[pymethods]
impl Ty {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    /// Say which type this is. `detail` is what `parts` leaves open, such as a length.
    #[pyo3(name = "_define")]
    fn define(
        &self,
        kind: &str,
        parts: Vec<Bound<'_, Self>>,
        detail: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let cores = parts.iter().map(Self::core).collect::<PyResult<Vec<_>>>()?;
        let core = match (kind, &cores[..]) {
            ("void", _) => Type::Void,
            ("label", _) => Type::Label,
            ("metadata", _) => Type::Metadata,
            ("token", _) => Type::Token,
            ("int", _) => Type::Int(detail.extract()?),
            ("pointer", []) => Type::ptr_in(detail.extract()?),
            ("pointer", [pointee]) => Type::ptr_to(pointee, detail.extract()?),
            ("array", [element]) => Type::array(element, detail.extract()?),
            ("vector", [element]) => {
                let (len, scalable) = detail.extract()?;
                Type::vector_of(element.clone(), len, scalable)
            }
            ("struct", fields) => StructType::new(fields, detail.is_truthy()?).into(),
            ("named", _) => match detail.extract() {
                Ok(number) => StructName::Number(number).into(),
                Err(_) => Type::named(detail.extract::<&str>()?),
            },
            ("function", [ret, params @ ..]) => {
                FunctionType::new(ret, params, detail.is_truthy()?).into()
            }
            _ => match FloatKind::from_name(kind) {
                Some(kind) => Type::Float(kind),
                None => verbatim_type(detail.extract()?),
            },
        };
        // The other flaws are the verifier's to find, since programs make such types and drop them.
        if let (Type::Oversized | Type::Int(1..), Some(flaw)) = (&core, core.flaw()) {
            return Err(value_error(flaw));
        }
        let parts = parts.into_iter().map(Bound::unbind).collect();
        self.0.replace(Shape { core: Some(core), parts, ..Shape::default() });
        Ok(())
    }

    /// Give a named struct its fields, or with `packed=None` make it opaque.
    #[pyo3(name = "_set_body")]
    fn set_body(&self, fields: Vec<Py<Self>>, packed: Option<bool>) {
        let _old = std::mem::replace(&mut self.0.borrow_mut().parts, fields);
        self.0.borrow_mut().packed = packed;
    }

    #[getter(_first_part)]
    fn first_part<'py>(slf: &Bound<'py, Self>) -> Option<Bound<'py, Self>> {
        Self::part(slf, 0)
    }

    /// Return the type of a pointer to this type.
    #[pyo3(signature = (addrspace=0))]
    pub fn as_pointer<'py>(slf: &Bound<'py, Self>, addrspace: u32) -> PyResult<Bound<'py, Self>> {
        let py = slf.py();
        if let (0, Some(pointer)) = (addrspace, &slf.get().0.borrow().pointer) {
            return Ok(pointer.bind(py).clone());
        }
        if slf.get().is(|core| matches!(core, Type::Void | Type::Metadata)) {
            return Err(PyTypeError::new_err(format!("there is no pointer to {slf}")));
        }
        let is_opaque = slf.get().is(|core| core.is_ptr() && core.pointee().is_none());
        let parts = if is_opaque { Vec::new() } else { vec![slf.clone()] };
        let pointer = Self::make(py.None().bind(py), "pointer", parts, addrspace)?;
        if addrspace == 0 {
            let _old = slf.get().0.borrow_mut().pointer.replace(pointer.clone().unbind());
        }
        Ok(pointer)
    }

    /// The size, the alignment and the offsets of the fields under a data layout, in bytes.
    #[pyo3(name = "_measure")]
    fn measure(slf: &Bound<'_, Self>, layout: &str) -> PyResult<(u64, u64, Vec<u64>)> {
        let layout = DataLayout::parse(layout).map_err(value_error)?;
        let (core, structs) = (Self::core(slf)?, Self::structs(slf)?);
        let size = layout.alloc_size(&core, &structs).map_err(value_error)?;
        let align = layout.abi_align(&core, &structs).map_err(value_error)?;
        let fields = layout.struct_layout(&core, &structs);
        Ok((size, align.bytes(), fields.map(|it| it.offsets().to_vec()).unwrap_or_default()))
    }

    /// The type that one index of a `getelementptr` leads to.
    #[pyo3(name = "_step")]
    pub fn step<'py>(
        slf: &Bound<'py, Self>,
        index: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, Self>> {
        let index_type = super::function::type_of(index)?;
        if !index_type.get().is(Type::is_int) {
            return Err(PyTypeError::new_err(format!("an index is an integer, not {index_type}")));
        }
        if !slf.get().is(|core| matches!(core, Type::Struct(_) | Type::Named(_))) {
            let inside =
                Self::part(slf, 0).filter(|_| !slf.get().is(|it| matches!(it, Type::Function(_))));
            return inside.ok_or_else(|| PyTypeError::new_err(format!("cannot index into {slf}")));
        }
        let field = index.cast::<Constant>().ok().and_then(|it| it.get().index(slf.py()));
        let field = field.ok_or_else(|| {
            PyTypeError::new_err(format!(
                "a field of {slf} is chosen by a constant, not by {index}"
            ))
        })?;
        let member = u64::try_from(field).ok().and_then(|field| Self::member(slf, field));
        member.ok_or_else(|| PyIndexError::new_err(format!("{slf} has no field {field}")))
    }

    /// Return the constant of this type that has `value`.
    fn __call__<'py>(
        slf: &Bound<'py, Self>,
        value: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        Constant::make(slf, value)
    }

    fn __str__(slf: &Bound<'_, Self>) -> PyResult<String> {
        let known = slf.get().known().map(|core| spell_type(&core));
        known.map_or_else(|| slf.call_method0("_to_string")?.extract(), Ok)
    }

    fn __eq__(slf: &Bound<'_, Self>, other: &Bound<'_, Self>) -> bool {
        slf.is(other) || slf.get().compare(other.get()) == Some(true)
    }

    fn __hash__(&self) -> u64 {
        self.known().map_or(0, |core| FxBuildHasher.hash_one((&*core, core.pointee())))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        let Ok(shape) = self.0.try_borrow() else { return Ok(()) };
        shape.parts.iter().chain(&shape.pointer).try_for_each(|part| visit.call(part))
    }

    fn __clear__(&self) {
        self.0.take();
    }
}

/// Return the full name and the type of an intrinsic that is called with arguments of these types.
#[pyfunction]
pub fn intrinsic<'py>(
    name: &str,
    arguments: Vec<Bound<'py, Ty>>,
    result: Option<Bound<'py, Ty>>,
    context: &Bound<'py, PyAny>,
) -> PyResult<(String, Bound<'py, Ty>)> {
    let arguments = arguments.iter().map(Ty::core).collect::<PyResult<Vec<_>>>()?;
    let result = result.as_ref().map(Ty::core).transpose()?;
    let intrinsic = Intrinsic::named(name).map_err(value_error)?;
    let overloads = intrinsic.infer(&arguments, result.as_ref());
    let overloads = overloads.map_err(|error| PyTypeError::new_err(error.to_string()))?;
    let mut module = Module::default();
    let func = module.declare_intrinsic(intrinsic, &overloads);
    let declared =
        &module[func.map_err(|error| PyValueError::new_err(error.to_string()))?.global()];
    Ok((declared.name().to_string(), Ty::of(&declared.value_type(), context)?))
}
