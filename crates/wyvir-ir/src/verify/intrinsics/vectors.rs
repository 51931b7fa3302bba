//! Intrinsics on vectors and matrices.

use super::IntrinsicCall;
use crate::Type;
use crate::attr::AttrKind;
use crate::verify::Check;
use crate::verify::body::BodyChecker;

/// The least number of lanes of a vector.
fn len(ty: &Type) -> u64 {
    ty.lanes().map_or(0, |(len, _)| len.into())
}

fn is_scalable(ty: &Type) -> bool {
    matches!(ty.lanes(), Some((_, true)))
}

impl BodyChecker<'_, '_> {
    pub(super) fn vector_intrinsic(&self, it: &IntrinsicCall<'_, '_>) -> Check {
        let number =
            |index: usize| self.module.constants.as_u64(it.args[index]).unwrap_or(u64::MAX);
        let (params, ret) = (it.params, it.ret);
        match it.name {
            "get.active.lane.mask" => {
                it.needs(*ret.scalar() == Type::I1, "a result that is a vector of `i1`")
            }
            "experimental.get.vector.length" => {
                it.needs((1..1 << 31).contains(&number(1)), "a factor above zero")
            }
            "stepvector" => it.needs(
                ret.scalar().int_bits() >= Some(8),
                "lanes that are integers of at least 8 bits",
            ),
            "vector.insert" => subvector(it, &params[1], ret, number(2)),
            "vector.extract" => subvector(it, ret, &params[0], number(1)),
            "vector.splice.left" | "vector.splice.right" => {
                let least_scale = self
                    .function
                    .attrs
                    .function
                    .int(AttrKind::VScaleRange)
                    .map_or(1, |range| range >> 32);
                let lanes = len(ret) * if is_scalable(ret) { least_scale } else { 1 };
                let end = lanes + u64::from(it.name.ends_with("right"));
                it.needs(number(2) < end, &format!("an offset below {end}"))
            }
            "vector.partial.reduce.add" | "vector.partial.reduce.fadd" => it.needs(
                len(ret) > 0 && len(&params[1]).is_multiple_of(len(ret)),
                "an input whose length is a multiple of the result's",
            ),
            "experimental.vector.match" => {
                let fits = params[0].scalar().is_int()
                    && params[0].scalar() == params[1].scalar()
                    && !is_scalable(&params[1]);
                it.needs(fits, "vectors of one integer type, the second of a fixed length")
            }
            "matrix.multiply" => {
                let (rows, inner, columns) = (number(2), number(3), number(4));
                matrix(it, &params[0], rows, inner)?;
                matrix(it, &params[1], inner, columns)?;
                matrix(it, ret, rows, columns)?;
                it.needs(
                    params[..2].iter().all(|ty| ty.scalar() == ret.scalar()),
                    "matrices of one element type",
                )
            }
            "matrix.transpose" => matrix(it, ret, number(1), number(2)),
            "matrix.column.major.load" | "matrix.column.major.store" => {
                let (ty, stride) = if ret.is_void() { (&params[0], 2) } else { (ret, 1) };
                matrix(it, ty, number(stride + 2), number(stride + 3))?;
                it.needs(params[stride].int_bits() <= Some(64), "a stride of at most 64 bits")?;
                it.needs(
                    number(stride) >= number(stride + 2),
                    "a stride of at least the number of rows",
                )
            }
            name => match name.strip_prefix("vector.reduce.") {
                Some(operation) if operation.starts_with('f') => {
                    it.needs(ret.is_float(), "floating-point lanes")
                }
                Some(_) => it.needs(ret.is_int(), "integer lanes"),
                None => Ok(()),
            },
        }
    }
}

/// Checks that `part` lies within `whole` from lane `start`.
fn subvector(it: &IntrinsicCall<'_, '_>, part: &Type, whole: &Type, start: u64) -> Check {
    it.needs(part.scalar() == whole.scalar(), "vectors of one element type")?;
    it.needs(
        start.is_multiple_of(len(part)),
        "an index that is a multiple of the subvector's length",
    )?;
    let fits =
        is_scalable(part) != is_scalable(whole) || start.saturating_add(len(part)) <= len(whole);
    it.needs(fits, "a subvector that ends within the vector")
}

fn matrix(it: &IntrinsicCall<'_, '_>, ty: &Type, rows: u64, columns: u64) -> Check {
    it.needs(ty.scalar().is_int() || ty.scalar().is_float(), "matrices of numbers")?;
    let fits = !is_scalable(ty) && rows.checked_mul(columns) == Some(len(ty));
    ensure!(fits, "`llvm.{}` cannot keep a matrix of {rows} by {columns} in `{ty}`", it.name);
    Ok(())
}
