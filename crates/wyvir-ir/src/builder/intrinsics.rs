//! Calls of intrinsics, whose overloads are chosen from the arguments.

use super::{Builder, Operand, OperandList};
use crate::intrinsic::Intrinsic;
use crate::{Func, Type, Value};

/// Intrinsics.
impl Builder<'_> {
    /// Calls a target-independent intrinsic by its name, with or without `llvm.`. The overload is
    /// chosen by the arguments, and declared if need be. A target's own intrinsic is
    /// [declared](crate::Module::declare) like any function.
    ///
    /// ```
    /// use wyvir_ir::{Module, Type};
    ///
    /// let mut module = Module::new("demo");
    /// let mut b = module.define("at_least_one", Type::I64, &[Type::I64]);
    /// let larger = b.intrinsic("smax", (b.param(0), 1));
    /// b.ret(larger);
    /// b.finish()?;
    /// assert!(module.function("llvm.smax.i64").is_some());
    /// # Ok::<(), wyvir_ir::BuildError>(())
    /// ```
    #[track_caller]
    pub fn intrinsic(&mut self, name: &str, args: impl OperandList) -> Value {
        self.call_intrinsic(name, None, args.into_operands().collect())
    }

    /// [`intrinsic`](Self::intrinsic) for one whose arguments leave its result open, such as
    /// `fptosi.sat` or `stacksave`.
    #[track_caller]
    pub fn intrinsic_returning(
        &mut self,
        name: &str,
        ret: impl Into<Type>,
        args: impl OperandList,
    ) -> Value {
        self.call_intrinsic(name, Some(ret.into()), args.into_operands().collect())
    }

    /// Copies `bytes` bytes between places that are the same or do not overlap.
    #[track_caller]
    pub fn memcpy(
        &mut self,
        to: impl Into<Operand>,
        from: impl Into<Operand>,
        bytes: impl Into<Operand>,
    ) -> Value {
        self.intrinsic("memcpy", (to, from, bytes, false))
    }

    /// Copies `bytes` bytes between places that may overlap.
    #[track_caller]
    pub fn memmove(
        &mut self,
        to: impl Into<Operand>,
        from: impl Into<Operand>,
        bytes: impl Into<Operand>,
    ) -> Value {
        self.intrinsic("memmove", (to, from, bytes, false))
    }

    /// Fills `bytes` bytes with the `i8` `byte`.
    #[track_caller]
    pub fn memset(
        &mut self,
        to: impl Into<Operand>,
        byte: impl Into<Operand>,
        bytes: impl Into<Operand>,
    ) -> Value {
        self.intrinsic("memset", (to, byte, bytes, false))
    }

    /// Calls an intrinsic such as `sadd.with.overflow`, and gives its result and whether that wrapped
    /// around. `op` is `sadd`, `uadd`, `ssub`, `usub`, `smul` or `umul`.
    #[track_caller]
    pub fn with_overflow(
        &mut self,
        op: &str,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> (Value, Value) {
        let both = self.intrinsic(&format!("{op}.with.overflow"), (left, right));
        (self.extract_value(both, &[0]), self.extract_value(both, &[1]))
    }

    /// Stops the program at once. This ends the block.
    #[track_caller]
    pub fn trap(&mut self) {
        self.intrinsic("trap", ());
        self.unreachable();
    }

    #[track_caller]
    fn call_intrinsic(&mut self, name: &str, ret: Option<Type>, args: Vec<Operand>) -> Value {
        match self.choose_overload(name, ret, &args) {
            Ok((func, args)) => self.call(func, args),
            Err(problem) => self.misuse(problem).into(),
        }
    }

    /// A literal for an overloaded parameter keeps its Rust type if that suits, as in `powi(x, 3)`.
    /// If not, it takes the type of a numeric argument or of the result, or of a lane of that.
    fn choose_overload(
        &mut self,
        name: &str,
        ret: Option<Type>,
        args: &[Operand],
    ) -> Result<(Func, Vec<Value>), String> {
        let name = format!("llvm.{}", name.strip_prefix("llvm.").unwrap_or(name));
        let intrinsic = Intrinsic::named(name).map_err(|error| error.to_string())?;
        let is_numeric = |ty: &Type| ty.scalar().is_int() || ty.scalar().is_float();
        let mut models = vec![None];
        for (position, arg) in args.iter().enumerate() {
            if !arg.is_literal() && intrinsic.fixed_param(position).is_none() {
                let value = arg.clone().resolve(&mut self.module.constants, None)?;
                models.push(Some(self.ty(value).clone()).filter(is_numeric));
            }
        }
        models.push(ret.clone().filter(is_numeric));
        let lanes = Vec::from_iter(models.iter().flatten().map(|ty| Some(ty.scalar().clone())));
        let mut first_error = None;
        for (attempt, model) in models.into_iter().chain(lanes).enumerate() {
            if attempt == 0 || model.is_some() {
                match self.try_overload(intrinsic, ret.as_ref(), args, model) {
                    Ok(found) => return Ok(found),
                    Err(error) => first_error = first_error.or(Some(error)),
                }
            }
        }
        Err(first_error.expect("there was an attempt"))
    }

    fn try_overload(
        &mut self,
        intrinsic: Intrinsic,
        ret: Option<&Type>,
        args: &[Operand],
        model: Option<Type>,
    ) -> Result<(Func, Vec<Value>), String> {
        let (mut values, mut types) = (Vec::new(), Vec::new());
        for (position, arg) in args.iter().enumerate() {
            let fixed = intrinsic.fixed_param(position);
            let wanted = fixed.as_ref().or(model.as_ref());
            let value = arg.clone().resolve(&mut self.module.constants, wanted)?;
            let ty = self.module.type_of(self.body(), value);
            let ty =
                ty.map_err(|bad| format!("an argument of `{intrinsic}` is unusable: {bad}"))?;
            types.push(fixed.filter(|it| *it == Type::Metadata).unwrap_or_else(|| ty.clone()));
            values.push(value);
        }
        let func = (intrinsic.infer(&types, ret))
            .and_then(|overloads| self.module.declare_intrinsic(intrinsic, &overloads));
        Ok((func.map_err(|error| error.to_string())?, values))
    }
}
