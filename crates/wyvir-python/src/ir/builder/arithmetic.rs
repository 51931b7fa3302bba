//! Instructions that only compute.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use wyvir::ir::Type;
use wyvir::ir::instruction::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Op, typing};

use super::{Any, Builder, Made, Site, items};
use crate::ir::classes::classes;
use crate::ir::function::type_of;
use crate::ir::types::Ty;

/// The type that two operands must both have.
#[inline]
fn common_type<'py>(left: &Any<'py>, right: &Any<'py>) -> PyResult<Bound<'py, Ty>> {
    let (left, right) = (type_of(left)?, type_of(right)?);
    if Ty::same(&left, &right)? {
        return Ok(left);
    }
    Err(PyValueError::new_err(format!("Operands must be the same type, got ({left}, {right})")))
}

impl<'py> Site<'py> {
    #[inline]
    fn compare(
        &self,
        op: Op,
        operands: [&Any<'py>; 2],
        name: &str,
        flags: Option<&Any<'py>>,
    ) -> Made<'py> {
        let (py, operand) = (self.function.py(), type_of(operands[0])?);
        let ty = if operand.get().is(|core| core.lanes().is_some()) {
            self.function.get().python_type(py, &typing::comparison(&Ty::core(&operand)?))?
        } else {
            classes()?.i1.bind(py).clone()
        };
        self.flagged(op, ty, &operands, name, flags)
    }
}

fn int_predicate(cmpop: &str, signed: bool) -> PyResult<Op> {
    use IntPredicate::*;
    let [if_unsigned, if_signed] = match cmpop {
        "==" => [Eq, Eq],
        "!=" => [Ne, Ne],
        "<" => [Ult, Slt],
        "<=" => [Ule, Sle],
        ">" => [Ugt, Sgt],
        ">=" => [Uge, Sge],
        _ => return Err(PyValueError::new_err(format!("invalid comparison '{cmpop}' for icmp"))),
    };
    Ok(Op::ICmp(if signed { if_signed } else { if_unsigned }))
}

fn float_predicate(cmpop: &str, ordered: bool) -> PyResult<Op> {
    use FloatPredicate::*;
    let invalid = || PyValueError::new_err(format!("invalid comparison '{cmpop}' for fcmp"));
    let [if_unordered, if_ordered] = match cmpop {
        "==" => [Ueq, Oeq],
        "!=" => [Une, One],
        "<" => [Ult, Olt],
        "<=" => [Ule, Ole],
        ">" => [Ugt, Ogt],
        ">=" => [Uge, Oge],
        _ => [FloatPredicate::from_name(cmpop).ok_or_else(invalid)?; 2],
    };
    Ok(Op::FCmp(if ordered { if_ordered } else { if_unordered }))
}

/// The indices of a member, given as one or several, and the type that they lead to.
fn member<'py>(
    aggregate: &Bound<'py, Ty>,
    indices: &Any<'py>,
) -> PyResult<(Vec<u32>, Bound<'py, Ty>)> {
    let is_several = indices.is_instance_of::<pyo3::types::PyList>()
        || indices.is_instance_of::<pyo3::types::PyTuple>();
    let all = if is_several { items(indices)? } else { [indices.clone()].into_iter().collect() };
    let path: Option<Vec<u32>> = all.iter().map(|index| index.extract().ok()).collect();
    let found = path.filter(|path| !path.is_empty()).and_then(|path| {
        let ty = path.iter().try_fold(aggregate.clone(), |ty, &it| Ty::member(&ty, it.into()))?;
        Some((path, ty))
    });
    found.ok_or_else(|| PyTypeError::new_err(format!("Can't index at {indices} in {aggregate}")))
}

macro_rules! binary_methods {
    ($($method:ident $op:ident $doc:literal,)*) => {
        #[pymethods]
        impl Builder {$(
            #[doc = $doc]
            #[pyo3(signature = (lhs, rhs, name="", flags=None))]
            fn $method<'py>(
                &self,
                lhs: &Any<'py>,
                rhs: &Any<'py>,
                name: &str,
                flags: Option<&Any<'py>>,
            ) -> Made<'py> {
                self.binary(BinaryOp::$op, [lhs, rhs], name, flags)
            }
        )*}
    };
}

binary_methods! {
    add Add "Add integers.",
    sub Sub "Subtract integers.",
    mul Mul "Multiply integers.",
    udiv UDiv "Divide unsigned integers.",
    sdiv SDiv "Divide signed integers.",
    urem URem "Take the remainder of unsigned integers.",
    srem SRem "Take the remainder of signed integers.",
    shl Shl "Shift left.",
    lshr LShr "Shift right, filling with zeros.",
    ashr AShr "Shift right, filling with the sign.",
    and_ And "Take the bitwise AND.",
    or_ Or "Take the bitwise OR.",
    xor Xor "Take the bitwise exclusive OR.",
    fadd FAdd "Add floating-point numbers.",
    fsub FSub "Subtract floating-point numbers.",
    fmul FMul "Multiply floating-point numbers.",
    fdiv FDiv "Divide floating-point numbers.",
    frem FRem "Take the remainder of floating-point numbers.",
}

macro_rules! cast_methods {
    ($($method:ident $op:ident $doc:literal,)*) => {
        #[pymethods]
        impl Builder {$(
            #[doc = $doc]
            #[doc = ""]
            #[doc = "A value that has that type already is returned as it is."]
            #[pyo3(signature = (value, typ, name="", flags=None))]
            fn $method<'py>(
                &self,
                value: &Any<'py>,
                typ: Bound<'py, Ty>,
                name: &str,
                flags: Option<&Any<'py>>,
            ) -> PyResult<Any<'py>> {
                self.cast(CastOp::$op, value, typ, name, flags)
            }
        )*}
    };
}

cast_methods! {
    trunc Trunc "Cut an integer down to `typ`.",
    zext ZExt "Widen an unsigned integer to `typ`.",
    sext SExt "Widen a signed integer to `typ`.",
    fptrunc FpTrunc "Round a floating-point number to the narrower `typ`.",
    fpext FpExt "Widen a floating-point number to `typ`.",
    fptoui FpToUi "Convert a floating-point number to the unsigned integer `typ`.",
    fptosi FpToSi "Convert a floating-point number to the signed integer `typ`.",
    uitofp UiToFp "Convert an unsigned integer to the floating-point `typ`.",
    sitofp SiToFp "Convert a signed integer to the floating-point `typ`.",
    ptrtoint PtrToInt "Convert a pointer to the integer `typ`.",
    ptrtoaddr PtrToAddr "Take a pointer's address, without its provenance, as the integer `typ`.",
    inttoptr IntToPtr "Convert an integer to the pointer `typ`.",
    bitcast BitCast "Read a value's bits as `typ`.",
    addrspacecast AddrSpaceCast "Convert a pointer to `typ`, in another address space.",
}

impl Builder {
    fn binary<'py>(
        &self,
        op: BinaryOp,
        operands: [&Any<'py>; 2],
        name: &str,
        flags: Option<&Any<'py>>,
    ) -> Made<'py> {
        let ty = common_type(operands[0], operands[1])?;
        self.site(ty.py())?.flagged(Op::Binary(op), ty, &operands, name, flags)
    }

    fn cast<'py>(
        &self,
        op: CastOp,
        value: &Any<'py>,
        ty: Bound<'py, Ty>,
        name: &str,
        flags: Option<&Any<'py>>,
    ) -> PyResult<Any<'py>> {
        if Ty::same(&type_of(value)?, &ty)? {
            return Ok(value.clone());
        }
        self.site(ty.py())?.flagged(Op::Cast(op), ty, &[value], name, flags).map(Bound::into_any)
    }
}

macro_rules! comparison_methods {
    ($($method:ident $predicate:ident $variant:literal $doc:literal,)*) => {
        #[pymethods]
        impl Builder {$(
            #[doc = $doc]
            #[pyo3(signature = (cmpop, lhs, rhs, name="", flags=None))]
            fn $method<'py>(
                &self,
                cmpop: &str,
                lhs: &Any<'py>,
                rhs: &Any<'py>,
                name: &str,
                flags: Option<&Any<'py>>,
            ) -> Made<'py> {
                self.site(lhs.py())?.compare($predicate(cmpop, $variant)?, [lhs, rhs], name, flags)
            }
        )*}
    };
}

comparison_methods! {
    icmp_signed int_predicate true "Compare signed integers with `==`, `!=`, `<`, `<=`, `>` or `>=`.",
    icmp_unsigned int_predicate false "Compare unsigned integers or pointers, as `icmp_signed` does.",
    fcmp_ordered float_predicate true "Compare floats by an operator, false for a NaN, or by a predicate.",
    fcmp_unordered float_predicate false "Compare floats by an operator, true for a NaN, or by a predicate.",
}

#[pymethods]
impl Builder {
    /// Negate a floating-point number.
    #[pyo3(signature = (arg, name="", flags=None))]
    fn fneg<'py>(&self, arg: &Any<'py>, name: &str, flags: Option<&Any<'py>>) -> Made<'py> {
        self.site(arg.py())?.flagged(Op::FNeg, type_of(arg)?, &[arg], name, flags)
    }

    /// Choose `lhs` if `cond` is true, and `rhs` if not.
    #[pyo3(signature = (cond, lhs, rhs, name="", flags=None))]
    fn select<'py>(
        &self,
        cond: &Any<'py>,
        lhs: &Any<'py>,
        rhs: &Any<'py>,
        name: &str,
        flags: Option<&Any<'py>>,
    ) -> Made<'py> {
        let ty = common_type(lhs, rhs)?;
        self.site(cond.py())?.flagged(Op::Select, ty, &[cond, lhs, rhs], name, flags)
    }

    /// Add a phi of type `typ`, whose `add_incoming` gives it its values.
    #[pyo3(signature = (typ, name="", flags=None))]
    fn phi<'py>(&self, typ: Bound<'py, Ty>, name: &str, flags: Option<&Any<'py>>) -> Made<'py> {
        if typ.get().is(Type::is_void) {
            return Err(PyTypeError::new_err("a phi cannot have the type void"));
        }
        self.site(typ.py())?.flagged(Op::Phi, typ, &[], name, flags)
    }

    /// Read the member of a struct or array at an index, or at a sequence of nested ones.
    #[pyo3(signature = (agg, idx, name=""))]
    fn extract_value<'py>(&self, agg: &Any<'py>, idx: &Any<'py>, name: &str) -> Made<'py> {
        let (path, ty) = member(&type_of(agg)?, idx)?;
        self.site(agg.py())?.plain(Op::ExtractValue(path.into()), ty, &[agg], name)
    }

    /// Copy a struct or array, with `value` as the member at `idx`.
    #[pyo3(signature = (agg, value, idx, name=""))]
    fn insert_value<'py>(
        &self,
        agg: &Any<'py>,
        value: &Any<'py>,
        idx: &Any<'py>,
        name: &str,
    ) -> Made<'py> {
        let (ty, given) = (type_of(agg)?, type_of(value)?);
        let (path, wanted) = member(&ty, idx)?;
        if !Ty::same(&wanted, &given)? {
            return Err(PyTypeError::new_err(format!(
                "Can only insert {wanted} at {path:?} in {ty}: got {given}"
            )));
        }
        self.site(agg.py())?.plain(Op::InsertValue(path.into()), ty, &[agg, value], name)
    }
}
