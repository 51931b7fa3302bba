//! Calls of functions, pointers and inline assembly.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Builder, NOTHING, Operand, OperandList};
use crate::constant::{ConstKind, InlineAsm};
use crate::instruction::{BinaryOp, CallSite, Op, Operands};
use crate::types::{FunctionType, Shared};
use crate::{Block, Constant, Func, Global, Inst, Type, Value};

/// What can be called: a [`Func`], [`InlineAsm`], a [`Value`] that is one of those, or a
/// [pointer with a signature](Self::indirect).
#[derive(Clone, Debug)]
pub struct Callee {
    target: Operand,
    signature: Option<Type>,
}

impl Callee {
    /// Any pointer, to be called with this signature, from [`Type::function`] or [`Type::variadic`].
    pub fn indirect(signature: impl Into<Type>, pointer: impl Into<Operand>) -> Self {
        Self { target: pointer.into(), signature: Some(signature.into()) }
    }
}

macro_rules! from_handles {
    ($($handle:ty)*) => {$(
        impl From<$handle> for Callee {
            #[inline]
            fn from(handle: $handle) -> Self {
                Self { target: handle.into(), signature: None }
            }
        }
    )*};
}

from_handles!(Func Global Value);

impl From<InlineAsm> for Callee {
    fn from(asm: InlineAsm) -> Self {
        Self { target: Constant::from(asm).into(), signature: None }
    }
}

impl InlineAsm {
    /// Assembly in the target's usual syntax. It is taken to have side effects, so that the optimiser
    /// never drops it; clear [`side_effects`](Self::side_effects) if it only computes its result.
    pub fn new(
        ret: impl Into<Type>,
        params: &[Type],
        text: impl AsRef<[u8]>,
        constraints: impl AsRef<[u8]>,
    ) -> Self {
        Self {
            signature: FunctionType::new(ret, params, false),
            text: text.as_ref().into(),
            constraints: constraints.as_ref().into(),
            side_effects: true,
            align_stack: false,
            intel_dialect: false,
            unwind: false,
        }
    }
}

/// The site that all plain calls of a function share.
pub(super) type Sites = FxHashMap<Func, Arc<CallSite>>;

/// Calls.
impl Builder<'_> {
    /// Calls a function, with its own calling convention.
    ///
    /// ```
    /// use wyvir_ir::{Module, Type};
    ///
    /// let mut module = Module::new("demo");
    /// let printf = module.declare_variadic("printf", Type::I32, &[Type::PTR])?;
    /// let mut b = module.define("show", Type::Void, &[Type::F64]);
    /// let format = b.c_string("%d: %f\n");
    /// b.call(printf, (format, 1, b.param(0)));
    /// b.ret_void();
    /// b.finish()?;
    /// # Ok::<(), wyvir_ir::BuildError>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn call(&mut self, callee: impl Into<Callee>, args: impl OperandList) -> Value {
        self.call_like(Op::Call, callee.into(), args, &[]).into()
    }

    /// Calls a pointer with this signature.
    #[track_caller]
    pub fn call_indirect(
        &mut self,
        signature: impl Into<Type>,
        pointer: impl Into<Operand>,
        args: impl OperandList,
    ) -> Value {
        self.call(Callee::indirect(signature, pointer), args)
    }

    /// Calls a function and goes to `normal`, or to `unwind` if it throws. That block starts with a
    /// [`landing_pad`](Self::landing_pad), and this function needs a
    /// [personality](Self::set_personality).
    #[track_caller]
    pub fn invoke(
        &mut self,
        callee: impl Into<Callee>,
        args: impl OperandList,
        normal: Block,
        unwind: Block,
    ) -> Value {
        self.call_like(Op::Invoke, callee.into(), args, &[normal, unwind]).into()
    }

    /// `callbr`: runs assembly that goes on to `default` or jumps to one of `indirect`.
    #[track_caller]
    pub fn call_br(
        &mut self,
        callee: impl Into<Callee>,
        args: impl OperandList,
        default: Block,
        indirect: &[Block],
    ) -> Value {
        let op = |mut site: Arc<CallSite>| {
            Arc::make_mut(&mut site).indirect_dests = indirect.len() as u32;
            Op::CallBr(site)
        };
        self.call_like(op, callee.into(), args, &[&[default], indirect].concat()).into()
    }

    #[inline]
    #[track_caller]
    fn call_like(
        &mut self,
        op: impl FnOnce(Arc<CallSite>) -> Op,
        callee: Callee,
        args: impl OperandList,
        dests: &[Block],
    ) -> Inst {
        let target = self.value(callee.target);
        let site = match self.site(target, callee.signature) {
            Ok(site) => site,
            Err(problem) => return self.misuse(problem),
        };
        let mut operands = Operands::with_capacity(1 + site.signature.params.len() + dests.len());
        operands.push(target);
        self.push_values(&mut operands, args, &site.signature.params);
        dests.iter().for_each(|&dest| operands.push(dest.into()));
        let ty = site.signature.ret.clone();
        self.emit_list(op(site), ty, operands)
    }

    fn site(&mut self, target: Value, stated: Option<Type>) -> Result<Arc<CallSite>, String> {
        let globals = &self.module.globals;
        let func = target.as_global().and_then(|global| globals.as_func(global));
        let Some(func) = func else {
            return Ok(Arc::new(CallSite::new(self.signature(target, stated)?)));
        };
        let function = &self.module[func];
        let new =
            |signature| Arc::new(CallSite { conv: function.conv, ..CallSite::new(signature) });
        if stated.is_some() {
            return Ok(new(self.signature(target, stated)?));
        }
        let site =
            self.state.sites.entry(func).or_insert_with(|| new(function.signature().clone()));
        if site.conv != function.conv {
            *site = new(function.signature().clone());
        }
        Ok(site.clone())
    }

    fn signature(
        &self,
        target: Value,
        stated: Option<Type>,
    ) -> Result<Shared<FunctionType>, String> {
        let pointer = self.module.type_of(self.body(), target);
        let pointer = pointer.map_err(|bad| format!("the callee is unusable: {bad}"))?;
        let known = match self.module.constants.of(target).map(|constant| &constant.kind) {
            Some(ConstKind::InlineAsm(asm)) => Some(asm.signature.clone().into()),
            _ => target.as_global().map(|it| self.module[it].value_type()),
        };
        match stated.or(known).or_else(|| pointer.pointee().cloned()) {
            Some(Type::Function(signature)) => Ok(signature),
            Some(other) => Err(format!("a callee needs a function type, not `{other}`")),
            None => Err("the signature of this callee is not known: use `call_indirect`".into()),
        }
    }

    /// The address of a constant that holds this text and a final zero.
    pub fn c_string(&mut self, text: impl AsRef<[u8]>) -> Value {
        self.module.c_string(text).into()
    }

    /// Calls C's `malloc` for one `ty`. The result is null if there is no memory.
    #[track_caller]
    pub fn malloc(&mut self, ty: impl Into<Type>) -> Value {
        let size = self.checked_size_of(ty.into());
        self.call_c("malloc", Type::PTR, size)
    }

    /// Calls C's `malloc` for `count` of `ty`. The count is unsigned, and the result is null if there
    /// is no memory or the size overflows.
    #[track_caller]
    pub fn malloc_array(&mut self, ty: impl Into<Type>, count: impl Into<Operand>) -> Value {
        use crate::instruction::IntPredicate::Ugt;
        let modifiers = self.set_modifiers_aside();
        let each = self.checked_size_of(ty.into());
        let size_type = self.module.size_type();
        let count = self.value_as(count.into(), |_| Some(size_type.clone()));
        let Some((count_bits, size_bits)) = self.ty(count).int_bits().zip(size_type.int_bits())
        else {
            return self.misuse("the count of `malloc_array` must be an integer").into();
        };
        // In an integer as wide as both together, the product is exact.
        let wide = Type::Int(count_bits + size_bits);
        let (count, each) = (self.zext(count, &wide), self.zext(each, &wide));
        let size = self.binary(BinaryOp::Mul, count, each);
        let most = Constant::int(&wide, crate::constant::Int::from(-1).to_unsigned(size_bits));
        let overflows = self.icmp(Ugt, size, most);
        let size = self.trunc(size, size_type);
        let size = self.select(overflows, -1, size);
        self.state.modifiers = modifiers;
        self.call_c("malloc", Type::PTR, size)
    }

    /// Calls C's `free`.
    #[track_caller]
    pub fn free(&mut self, pointer: impl Into<Operand>) -> Inst {
        let pointer = self.value(pointer);
        let pointer = self.value_of_type(pointer.into(), &Type::PTR, "operand of `free`");
        self.call_c("free", Type::Void, pointer).as_inst().unwrap_or(NOTHING)
    }

    #[track_caller]
    fn checked_size_of(&mut self, ty: Type) -> Value {
        if !crate::layout::is_sized(&ty, &self.module.structs) {
            return self.misuse(format!("`{ty}` has no size")).into();
        }
        self.module.size_of(ty)
    }

    /// Calls a function of the C library, declaring it if need be.
    #[track_caller]
    fn call_c(&mut self, name: &str, ret: Type, arg: Value) -> Value {
        let param = self.ty(arg).clone();
        if param.is_void() {
            return self.misuse(format!("the argument of `{name}` has no value")).into();
        }
        match self.module.declare(name, ret, &[param]) {
            Ok(func) => self.call(func, [arg]),
            Err(error) => self.misuse(error.message()).into(),
        }
    }
}
