//! Calls whose types are known only at run time.
//!
//! LLVM knows how each convention passes each type, so it compiles an adapter for each signature,
//! which takes the arguments from an array.

use std::fmt::Write;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::runtime::lock::Lock;
use super::{Engine, Extension, JitError, Passed, Result, Signature, Symbol, ValueType};
use crate::{LlvmModule, OptLevel};

/// An argument or a result of a dynamically typed call.
///
/// An integer argument may be anything that fits its parameter as a signed or an unsigned number.
/// A result is read as signed, unless it is an `i1` or `zeroext`. Past a variadic function's fixed
/// parameters, an integer is passed as an `i64` and a float as a `double`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// The result of a function that has none.
    Void,
    /// An integer of any width up to 128 bits.
    Int(i128),
    /// A `float` or a `double`.
    Float(f64),
    /// An address.
    Pointer(usize),
}

macro_rules! values_from {
    ($($variant:ident: $($rust:ty)*;)*) => {$($(
        impl From<$rust> for Value {
            fn from(value: $rust) -> Self {
                Self::$variant(value as _)
            }
        }
    )*)*};
}

values_from! {
    Int: bool i8 u8 i16 u16 i32 u32 i64 u64 isize usize i128;
    Float: f32 f64;
}

impl<T> From<*const T> for Value {
    fn from(pointer: *const T) -> Self {
        Self::Pointer(pointer.expose_provenance())
    }
}

impl<T> From<*mut T> for Value {
    fn from(pointer: *mut T) -> Self {
        pointer.cast_const().into()
    }
}

impl Value {
    /// The type that it is passed as where no parameter says.
    fn own_type(self) -> ValueType {
        match self {
            Self::Void => ValueType::Other,
            Self::Int(_) => ValueType::Int(64),
            Self::Float(_) => ValueType::Double,
            Self::Pointer(_) => ValueType::Pointer,
        }
    }

    #[inline]
    fn type_at(self, index: usize, signature: &Signature) -> ValueType {
        signature.params.get(index).map_or_else(|| self.own_type(), |param| param.ty)
    }

    #[inline]
    fn to_bits(self, ty: ValueType) -> Option<u128> {
        match (self, ty) {
            (Self::Int(value), ValueType::Int(bits)) => {
                matches!(value >> (bits - 1), -1..=1).then_some(value as u128)
            }
            (Self::Float(value), ValueType::Float) => Some((value as f32).to_bits().into()),
            (Self::Float(value), ValueType::Double) => Some(value.to_bits().into()),
            (Self::Pointer(address), ValueType::Pointer) => Some(address as u128),
            _ => None,
        }
    }

    /// Reads as many of the low `bits` as the type has.
    #[inline]
    pub(super) fn from_bits(Passed { ty, extension }: Passed, bits: u128) -> Self {
        match ty {
            ValueType::Int(width) => {
                let (spare, unsigned) = (128 - width, width == 1 || extension == Extension::Zero);
                let top = bits << spare;
                Self::Int(if unsigned { (top >> spare) as i128 } else { top as i128 >> spare })
            }
            ValueType::Float => f32::from_bits(bits as u32).into(),
            ValueType::Double => f64::from_bits(bits as u64).into(),
            ValueType::Pointer => Self::Pointer(bits as usize),
            ValueType::Void | ValueType::Other => Self::Void,
        }
    }
}

/// The bits of each argument.
pub(super) type Slots = SmallVec<[u128; 8]>;

/// Checks `arguments` against the `signature` of the function called `name`, and fills `slots`.
#[inline]
pub(super) fn pack(
    name: &str,
    signature: &Signature,
    arguments: &[Value],
    slots: &mut Slots,
) -> Result<()> {
    let Signature { result, params, variadic, .. } = signature;
    let (wanted, given) = (params.len(), arguments.len());
    if result.ty == ValueType::Other || given < wanted || (given > wanted && !variadic) {
        return Err(mismatch(name, signature, arguments));
    }
    for (index, &argument) in arguments.iter().enumerate() {
        match argument.to_bits(argument.type_at(index, signature)) {
            Some(bits) => slots.push(bits),
            None => return Err(mismatch(name, signature, arguments)),
        }
    }
    Ok(())
}

/// Why [`pack`] refuses.
#[cold]
fn mismatch(name: &str, signature: &Signature, arguments: &[Value]) -> JitError {
    let Signature { result, params, variadic, .. } = signature;
    let refuse = |reason| JitError::Call { name: name.into(), reason };
    if params.iter().chain([result]).any(|passed| passed.ty == ValueType::Other) {
        return refuse(format!(
            "it is `{signature}`, and only integers, floats and pointers are passed"
        ));
    }
    let typed = arguments.iter().enumerate().map(|(n, &it)| (n + 1, it, it.type_at(n, signature)));
    let counted = arguments.len() == params.len() || (*variadic && arguments.len() > params.len());
    let mut wrong = typed.filter(|&(_, argument, ty)| counted && argument.to_bits(ty).is_none());
    let Some((position, argument, ty)) = wrong.next() else {
        let (given, plural) = (arguments.len(), if arguments.len() == 1 { "" } else { "s" });
        return refuse(format!("it is `{signature}`, and was given {given} argument{plural}"));
    };
    let found = match (argument, ty) {
        (Value::Int(value), ValueType::Int(bits)) => {
            return JitError::OutOfRange { name: name.into(), position, value, bits };
        }
        (Value::Void, _) => "no value",
        (Value::Int(_), _) => "an integer",
        (Value::Float(_), _) => "a float",
        (Value::Pointer(_), _) => "a pointer",
    };
    refuse(format!("argument {position}: expected `{ty}`, found {found}"))
}

/// Code that calls any function of one signature. It is never unloaded.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Adapter(unsafe extern "C-unwind" fn(usize, *const u128, *mut u128));

/// By the signature, and the types of the arguments past its parameters.
type Adapters = FxHashMap<(Signature, Vec<ValueType>), Symbol>;

static ADAPTERS: Lock<Adapters> = Lock::new(Adapters::with_hasher(FxBuildHasher));

impl Adapter {
    pub(super) fn of(signature: &Signature, extra: &[Value]) -> Result<Self> {
        let key =
            (signature.clone(), extra.iter().map(|value| value.own_type()).collect::<Vec<_>>());
        let address = match ADAPTERS.with(|all| all.get(&key).map(Symbol::address)) {
            Some(address) => address,
            None => {
                let module = LlvmModule::parse(adapter_text(signature, &key.1), "an adapter")?;
                let engine = Engine::builder().opt_level(OptLevel::O0).build()?;
                let new = engine.compile(module)?.symbol("adapter")?;
                ADAPTERS.with(|all| all.entry(key).or_insert(new.clone()).address())
            }
        };
        // SAFETY: that is the type that `adapter_text` gives it.
        Ok(unsafe { std::mem::transmute::<*mut (), Self>(address) })
    }

    /// # Safety
    /// `function` has the adapter's signature and may be run, and `slots` were packed for it.
    #[inline]
    pub(super) unsafe fn call(self, function: usize, slots: &[u128]) -> u128 {
        let mut result = 0;
        // SAFETY: the caller's promise.
        unsafe { self.0(function, slots.as_ptr(), &mut result) };
        result
    }
}

fn adapter_text(signature: &Signature, extra: &[ValueType]) -> String {
    let mut text =
        "define void @adapter(ptr %function, ptr %slots, ptr %out) uwtable {\n".to_owned();
    let all = signature.params.iter().copied().chain(extra.iter().copied().map(Passed::plain));
    let arguments = all.enumerate().map(|(n, Passed { ty, extension })| {
        let _ = writeln!(text, "%slot{n} = getelementptr i128, ptr %slots, i64 {n}");
        let _ = writeln!(text, "%argument{n} = load {ty}, ptr %slot{n}");
        format!("{ty}{} %argument{n}", extension.attribute())
    });
    let arguments = arguments.collect::<Vec<_>>().join(", ");
    let params = signature.params.iter().map(|param| Passed::plain(param.ty)).collect();
    let ty = Signature { params, ..*signature };
    let call = format!("call cc {} {ty} %function({arguments})", signature.convention);
    text + &match signature.result.ty {
        ValueType::Void => format!("{call}\nret void\n}}"),
        result => format!("%result = {call}\nstore {result} %result, ptr %out\nret void\n}}"),
    }
}
