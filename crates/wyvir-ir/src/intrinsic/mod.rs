//! LLVM's target-independent intrinsics: their names, signatures and attributes.
//!
//! An *overloaded* intrinsic stands for a family of functions, told apart by a list of types that
//! is also spelled at the end of each one's name.
//!
//! ```
//! use wyvir_ir::intrinsic::Intrinsic;
//! use wyvir_ir::{Module, Type};
//!
//! let smax = Intrinsic::lookup("llvm.smax").unwrap();
//! let overloads = smax.infer(&[Type::I32, Type::I32], None)?;
//! let mut module = Module::new("demo");
//! let func = module.declare_intrinsic(smax, &overloads)?;
//! assert_eq!(module.globals[func].name(), "llvm.smax.i32");
//! assert_eq!(module[func].signature().ret, Type::I32);
//! # Ok::<(), wyvir_ir::intrinsic::IntrinsicError>(())
//! ```

mod mangle;
mod pattern;
mod table;
mod upgrade;

use std::fmt;

use bstr::ByteSlice;

use crate::attr::{AttrList, Attribute};
use crate::global::{Function, GlobalData};
use crate::types::{FunctionType, Shared};
use crate::{Func, Module, Type};
use table::Row;
pub(crate) use upgrade::upgrade;

/// Why an intrinsic cannot be had as it was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct IntrinsicError(String);

/// A target-independent intrinsic, such as `llvm.memcpy`.
#[derive(Clone, Copy)]
pub struct Intrinsic(&'static Row);

/// Whether LLVM keeps this name for intrinsics, be they a target's or unknown.
#[inline]
pub fn is_reserved(name: &[u8]) -> bool {
    name.starts_with(b"llvm.")
}

impl Intrinsic {
    /// The intrinsic that a function of this name is. The overload suffix may be absent or wrong.
    pub fn lookup(name: impl AsRef<[u8]>) -> Option<Self> {
        let name = name.as_ref();
        let found = Self(is_reserved(name).then(|| table::find(name))??);
        (found.name().len() == name.len() || found.overload_count() > 0).then_some(found)
    }

    /// Like [`lookup`](Self::lookup), with an error that suggests a name.
    pub fn named(name: impl AsRef<[u8]>) -> Result<Self, IntrinsicError> {
        Self::lookup(&name).ok_or_else(|| {
            let name = name.as_ref().to_str_lossy();
            let distance = |it: &Self| strsim::osa_distance(it.name(), &name);
            let near = Self::all().min_by_key(distance).filter(|it| distance(it) <= 2);
            let hint = near.map_or(String::new(), |it| format!("; did you mean `{it}`?"));
            IntrinsicError(format!("`{name}` is not a target-independent intrinsic{hint}"))
        })
    }

    /// Every intrinsic, by name.
    pub fn all() -> impl Iterator<Item = Self> {
        table::rows().iter().map(Self)
    }

    /// The name without any overload suffix.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// How many types choose among the overloads. It is 0 if there is only one.
    pub fn overload_count(self) -> usize {
        self.0.shape().overloads
    }

    /// The type of a parameter that is the same in every overload.
    pub fn fixed_param(self, index: usize) -> Option<Type> {
        self.0.shape().params.get(index)?.instantiate(&[]).ok()
    }

    /// The signature of one overload.
    pub fn signature(self, overloads: &[Type]) -> Result<Shared<FunctionType>, IntrinsicError> {
        let shape = self.0.shape();
        if overloads.len() != shape.overloads {
            let (wanted, given) = (shape.overloads, overloads.len());
            return Err(self.error(format_args!("is overloaded on {wanted} types, not {given}")));
        }
        let instantiate = |pattern: &pattern::Pattern| {
            pattern.instantiate(overloads).map_err(|why| self.error(format_args!("{why}")))
        };
        let params = shape.params.iter().map(instantiate).collect::<Result<Vec<_>, _>>()?;
        Ok(FunctionType::new(instantiate(&shape.ret)?, params, shape.variadic))
    }

    /// The overload types of the function that takes `args`. `ret` is needed only where the
    /// arguments leave the result open, as in `llvm.fptosi.sat`.
    pub fn infer(self, args: &[Type], ret: Option<&Type>) -> Result<Vec<Type>, IntrinsicError> {
        let shape = self.0.shape();
        let (wanted, given) = (shape.params.len(), args.len());
        if given < wanted || (given > wanted && !shape.variadic) {
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(self.error(format_args!("takes {wanted} argument{plural}, not {given}")));
        }
        let mut slots = vec![None; shape.overloads];
        for (pattern, ty) in shape.params.iter().zip(args).chain(ret.map(|ty| (&shape.ret, ty))) {
            pattern.bind(ty, &mut slots);
        }
        let overloads: Vec<Type> = slots.into_iter().collect::<Option<_>>().ok_or_else(|| {
            self.error(format_args!(
                "{}",
                match ret {
                    Some(ty) => format!("cannot return `{ty}`"),
                    None => "needs to be told its result type".into(),
                }
            ))
        })?;
        let signature = self.signature(&overloads)?;
        for (position, (param, arg)) in (1..).zip(signature.params.iter().zip(args)) {
            if param != arg {
                let why = format_args!("takes `{param}` as argument {position}, not `{arg}`");
                return Err(self.error(why));
            }
        }
        match ret.filter(|&ret| *ret != signature.ret) {
            Some(ret) => Err(self.error(format_args!("returns `{}`, not `{ret}`", signature.ret))),
            None => Ok(overloads),
        }
    }

    /// The overload types of the function that has exactly this signature.
    pub fn overloads(self, signature: &FunctionType) -> Result<Vec<Type>, IntrinsicError> {
        let shape = self.0.shape();
        if signature.variadic != shape.variadic {
            let not = if shape.variadic { "" } else { " not" };
            return Err(self.error(format_args!("is{not} variadic")));
        }
        let wanted = shape.params.len();
        if shape.variadic && signature.params.len() != wanted {
            return Err(self.error(format_args!("has {wanted} parameters before the `...`")));
        }
        self.infer(&signature.params, Some(&signature.ret))
    }

    /// The attributes that LLVM gives the overload that has this signature.
    pub fn attrs(self, signature: &FunctionType) -> AttrList {
        let mut attrs = self.0.shape().attrs.clone();
        // The table cannot know how wide a range is.
        let bits = signature.ret.scalar().int_bits().unwrap_or(0);
        let sized = attrs.ret.iter().cloned().filter_map(|attribute| match attribute {
            Attribute::Range { lower, upper, .. } => {
                let (lower, upper) = (lower.wrap(bits), upper.wrap(bits));
                Some(Attribute::Range { bits, lower, upper }).filter(|_| bits > 1)
            }
            other => Some(other),
        });
        attrs.ret = sized.collect();
        attrs
    }

    fn error(self, why: fmt::Arguments<'_>) -> IntrinsicError {
        IntrinsicError(format!("`{self}` {why}"))
    }
}

impl Module {
    /// The declaration of one overload of an intrinsic, which is added if the module lacks it.
    pub fn declare_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        overloads: &[Type],
    ) -> Result<Func, IntrinsicError> {
        let signature = intrinsic.signature(overloads)?;
        for name in intrinsic.names(overloads) {
            let Some(global) = self.globals.named(&name) else {
                let mut function = Function::new(signature.clone());
                function.attrs = intrinsic.attrs(&signature);
                let mut data = GlobalData::new(name, function);
                data.set_address_space(self.layout.program_address_space());
                return Ok(Func(self.globals.add(data).0));
            };
            let func = self.globals.as_func(global);
            if let Some(func) = func.filter(|&func| *self[func].signature() == signature) {
                return Ok(func);
            }
        }
        let name = intrinsic.mangle(overloads);
        Err(IntrinsicError(format!("the module already has a `{name}` of another type")))
    }
}

impl PartialEq for Intrinsic {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Intrinsic {}

impl fmt::Display for Intrinsic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Intrinsic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
