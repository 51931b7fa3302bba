//! Stack slots, loads, stores and addresses.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyInt;
use wyvir::ir::Type;
use wyvir::ir::instruction::{Access, Alloca, Flags, Op};

use super::{Any, Builder, Made, items};
use crate::ir::classes::classes;
use crate::ir::details::alignment;
use crate::ir::function::type_of;
use crate::ir::types::Ty;

/// What a value that must be a pointer remembers that it points to.
#[inline]
fn pointee<'py>(pointer: &Bound<'py, Ty>, action: &str) -> PyResult<Option<Bound<'py, Ty>>> {
    if pointer.get().is(Type::is_ptr) {
        return Ok(Ty::part(pointer, 0));
    }
    Err(PyTypeError::new_err(format!("cannot {action} value of type {pointer}: not a pointer")))
}

#[inline]
fn access(align: Option<u64>, volatile: bool) -> PyResult<(Access, Flags)> {
    let (align, mut flags) = alignment(align)?;
    flags.set(Flags::VOLATILE, volatile);
    Ok((Access::plain(align), flags))
}

#[pymethods]
impl Builder {
    /// Reserve stack space for one value of type `typ`, or for `size` of them.
    #[pyo3(signature = (typ, size=None, name="", *, align=None))]
    fn alloca<'py>(
        &self,
        typ: Bound<'py, Ty>,
        size: Option<Any<'py>>,
        name: &str,
        align: Option<u64>,
    ) -> Made<'py> {
        let (py, (align, flags)) = (typ.py(), alignment(align)?);
        let size = match size {
            Some(size)
                if size.is_instance_of::<PyInt>() || !size.hasattr(intern!(py, "type"))? =>
            {
                Some(classes()?.i32.bind(py).call1((size.extract::<i64>()?,))?)
            }
            size => size,
        };
        let (site, alloca) = (self.site(py)?, Box::new(Alloca { ty: Ty::core(&typ)?, align }));
        site.emit(Op::Alloca(alloca), Ty::as_pointer(&typ, 0)?, site.operands(&size)?, flags, name)
    }

    /// Read the value at `ptr`. Its type is `typ`, or else the one that the pointer remembers.
    #[pyo3(signature = (ptr, name="", align=None, typ=None, *, volatile=false))]
    fn load<'py>(
        &self,
        ptr: &Any<'py>,
        name: &str,
        align: Option<u64>,
        typ: Option<Bound<'py, Ty>>,
        volatile: bool,
    ) -> Made<'py> {
        let ty = match typ.or(pointee(&type_of(ptr)?, "load from")?) {
            Some(ty) => ty,
            // A stack slot knows what it holds, even if that is an opaque pointer.
            None => match ptr.getattr_opt(intern!(ptr.py(), "allocated_type"))? {
                Some(ty) => ty.cast_into()?,
                None => return Err(PyValueError::new_err("Load lacks type: pass it as `typ`")),
            },
        };
        let (site, (access, flags)) = (self.site(ptr.py())?, access(align, volatile)?);
        site.emit(Op::Load(access), ty, site.operands([ptr])?, flags, name)
    }

    /// Write `value` at `ptr`.
    #[pyo3(signature = (value, ptr, align=None, *, volatile=false))]
    fn store<'py>(
        &self,
        value: &Any<'py>,
        ptr: &Any<'py>,
        align: Option<u64>,
        volatile: bool,
    ) -> Made<'py> {
        let (py, stored, pointer) = (ptr.py(), type_of(value)?, type_of(ptr)?);
        if let Some(pointee) = pointee(&pointer, "store to")?
            && !Ty::same(&pointee, &stored)?
        {
            let message = format!("cannot store {stored} to {pointer}: mismatching types");
            return Err(PyTypeError::new_err(message));
        }
        let (site, (access, flags)) = (self.site(py)?, access(align, volatile)?);
        let void = classes()?.void.bind(py).clone();
        site.emit(Op::Store(access), void, site.operands([value, ptr])?, flags, "")
    }

    /// Compute the address that `indices` lead to from `ptr`.
    ///
    /// They step through `source_etype`, or else the type that the pointer remembers.
    #[pyo3(signature = (ptr, indices, inbounds=None, name="", source_etype=None))]
    fn gep<'py>(
        &self,
        ptr: &Any<'py>,
        indices: &Any<'py>,
        inbounds: Option<&Any<'py>>,
        name: &str,
        source_etype: Option<Bound<'py, Ty>>,
    ) -> Made<'py> {
        let (site, pointer, indices) = (self.site(ptr.py())?, type_of(ptr)?, items(indices)?);
        let (source, ty) = match source_etype {
            Some(source) => (source, pointer),
            None => {
                let untyped = || PyValueError::new_err("GEP lacks type: pass it as `source_etype`");
                (
                    pointee(&pointer, "index into")?.ok_or_else(untyped)?,
                    Self::address_type(pointer, &indices)?,
                )
            }
        };
        let mut flags = Flags::empty();
        flags.set(Flags::INBOUNDS, inbounds.map_or(Ok(false), |it| it.is_truthy())?);
        let operands = site.operands([ptr].into_iter().chain(&indices))?;
        site.emit(Op::Gep(Ty::core(&source)?), ty, operands, flags, name)
    }
}

impl Builder {
    fn address_type<'py>(
        pointer: Bound<'py, Ty>,
        indices: &[Any<'py>],
    ) -> PyResult<Bound<'py, Ty>> {
        let (mut ty, mut space) = (pointer.clone(), 0);
        for index in indices {
            space = ty.get().known().and_then(|core| core.address_space()).unwrap_or(space);
            ty = Ty::step(&ty, index)?;
        }
        if indices.len() <= 1 { Ok(pointer) } else { Ty::as_pointer(&ty, space) }
    }
}
