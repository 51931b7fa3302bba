//! What `function.blocks` and `block.instructions` are views of. `block=None` means the former.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wyvir::ir::{Body, Value};

use super::function::Function;
use super::local::Local;

type Parent<'a, 'py> = Option<&'a Bound<'py, Local>>;

impl Function {
    fn with_members<T>(
        slf: &Bound<'_, Self>,
        block: Parent<'_, '_>,
        read: impl FnOnce(&mut dyn DoubleEndedIterator<Item = Value>) -> T,
    ) -> PyResult<T> {
        let block = block.map(|block| Self::own_block(slf, block)).transpose()?;
        let body: &Body = &slf.get().code.read()?.body;
        Ok(match block {
            Some(block) => read(&mut body.insts(block).map(Value::from)),
            None => read(&mut body.blocks().map(Value::from)),
        })
    }
}

#[pymethods]
impl Function {
    #[pyo3(name = "_members")]
    fn members<'py>(
        slf: &Bound<'py, Self>,
        block: Parent<'_, 'py>,
    ) -> PyResult<Vec<Bound<'py, Local>>> {
        Self::handles(slf, Self::with_members(slf, block, |members| Vec::from_iter(members))?)
    }

    #[pyo3(name = "_member_count")]
    fn member_count(slf: &Bound<'_, Self>, block: Parent<'_, '_>) -> PyResult<usize> {
        Self::with_members(slf, block, |members| members.count())
    }

    /// The member at `index`, which counts from the end if it is negative.
    #[pyo3(name = "_member")]
    fn member<'py>(
        slf: &Bound<'py, Self>,
        block: Parent<'_, 'py>,
        index: isize,
    ) -> PyResult<Option<Bound<'py, Local>>> {
        let member = Self::with_members(slf, block, |members| match usize::try_from(index) {
            Ok(index) => members.nth(index),
            Err(_) => members.nth_back(index.unsigned_abs() - 1),
        })?;
        member.map(|member| Self::handle(slf, member)).transpose()
    }

    /// Put or move `member` before another, or with `None` to the end.
    #[pyo3(name = "_place")]
    fn place(
        slf: &Bound<'_, Self>,
        block: Parent<'_, '_>,
        member: &Bound<'_, Local>,
        before: Option<&Bound<'_, Local>>,
    ) -> PyResult<()> {
        let misplaced = || PyValueError::new_err("that position is not in this list");
        let Some(block) = block else {
            let member = Self::own_block(slf, member)?;
            let before = before.map(|it| Self::own_block(slf, it)).transpose()?;
            let body = &mut slf.get().code.write()?.body;
            if before.is_some_and(|it| !body.is_placed(it)) {
                return Err(misplaced());
            }
            body.place_block(member, before);
            return Ok(());
        };
        let (block, member) = (Self::own_block(slf, block)?, Self::own_inst(slf, member)?);
        let before = before.map(|it| Self::own_inst(slf, it)).transpose()?;
        let mut code = slf.get().code.write()?;
        match before {
            Some(next) if code.body.block_of(next) != Some(block) => return Err(misplaced()),
            Some(next) => code.body.insert_before(next, member),
            None => code.body.append(block, member),
        }
        if code.body[member].op.is_terminator() {
            code.set_terminator(block, Some(member));
        }
        Ok(())
    }

    /// Take a block or an instruction out of its list.
    #[pyo3(name = "_detach")]
    fn detach(slf: &Bound<'_, Self>, member: &Bound<'_, Local>) -> PyResult<()> {
        let value = Self::own(slf, member)?;
        let body = &mut slf.get().code.write()?.body;
        value.as_inst().inspect(|&inst| body.detach(inst));
        value.as_block().inspect(|&block| body.detach_block(block));
        Ok(())
    }
}
