//! Function signatures, as far as a call from outside the IR needs them.

use std::fmt;

use rustc_hash::FxHashMap;
use wyvir_ir::Type;
use wyvir_ir::attr::{AttrKind, AttrSet};
use wyvir_ir::global::Function;
use wyvir_ir::types::FloatKind;

use crate::ffi::enums::*;
use crate::ffi::*;

/// The names that a module exports, each function's with its signature.
pub(super) type Interface = FxHashMap<Box<[u8]>, Option<Signature>>;

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ValueType {
    /// No result.
    Void,
    /// An integer of this many bits, at most 128.
    Int(u32),
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// `ptr`.
    Pointer,
    /// Any other type, or one with an attribute that changes how it is passed, such as `byval`.
    /// Such a function is called through its [address](super::Symbol::address).
    Other,
}

/// How a narrow integer fills its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    /// The other bits mean nothing.
    None,
    /// `signext`.
    Sign,
    /// `zeroext`.
    Zero,
}

/// A parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Passed {
    /// Its type.
    pub ty: ValueType,
    /// How it is widened.
    pub extension: Extension,
}

/// How a function is called.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Signature {
    /// What it returns.
    pub result: Passed,
    /// Its fixed parameters.
    pub params: Vec<Passed>,
    /// Whether it takes further arguments.
    pub variadic: bool,
    /// LLVM's number for its calling convention, which is 0 for C's.
    pub convention: u32,
}

/// The attributes that move an argument from where its type alone would put it.
const DISPLACING: [&str; 9] = [
    "byval",
    "sret",
    "inreg",
    "inalloca",
    "preallocated",
    "nest",
    "swiftself",
    "swiftasync",
    "swifterror",
];

impl ValueType {
    pub(super) fn int(bits: u32) -> Self {
        if (1..=u128::BITS).contains(&bits) { Self::Int(bits) } else { Self::Other }
    }
}

impl Passed {
    pub(super) fn plain(ty: ValueType) -> Self {
        Self { ty, extension: Extension::None }
    }

    /// `has` tells whether it has the attribute of a given name.
    pub(super) fn new(ty: ValueType, has: impl Fn(&str) -> bool) -> Self {
        match ty {
            _ if DISPLACING.iter().any(|name| has(name)) => Self::plain(ValueType::Other),
            ValueType::Int(_) if has("signext") => Self { ty, extension: Extension::Sign },
            ValueType::Int(_) if has("zeroext") => Self { ty, extension: Extension::Zero },
            _ => Self::plain(ty),
        }
    }

    fn of(ty: &Type, attributes: &AttrSet) -> Self {
        let ty = match *ty {
            Type::Void => ValueType::Void,
            Type::Int(bits) => ValueType::int(bits),
            Type::Float(FloatKind::Single) => ValueType::Float,
            Type::Float(FloatKind::Double) => ValueType::Double,
            Type::Ptr { space: 0, .. } => ValueType::Pointer,
            _ => ValueType::Other,
        };
        let has = |name: &str| AttrKind::from_name(name).is_some_and(|kind| attributes.has(kind));
        Self::new(ty, |name| *attributes != AttrSet::EMPTY && has(name))
    }

    /// # Safety
    /// `function` is live, and `ty` is its type at the attribute index `index`.
    unsafe fn read(function: LLVMValueRef, index: c_uint, ty: LLVMTypeRef) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let ty = match LLVMGetTypeKind(ty) {
                type_kind::VOID => ValueType::Void,
                type_kind::INTEGER => ValueType::int(LLVMGetIntTypeWidth(ty)),
                type_kind::FLOAT => ValueType::Float,
                type_kind::DOUBLE => ValueType::Double,
                type_kind::POINTER if LLVMGetPointerAddressSpace(ty) == 0 => ValueType::Pointer,
                _ => ValueType::Other,
            };
            let any = LLVMGetAttributeCountAtIndex(function, index) > 0;
            Self::new(ty, |name| any && walk::has_attribute(function, index, name))
        }
    }

    /// The types without a width take the numbers after the widest integer's.
    const UNSIZED: [ValueType; 5] = {
        use ValueType::*;
        [Void, Float, Double, Pointer, Other]
    };

    fn encode(self) -> [u8; 2] {
        let ty = match self.ty {
            ValueType::Int(bits) => bits as u8,
            other => 129 + Self::UNSIZED.iter().take_while(|&&ty| ty != other).count() as u8,
        };
        [ty, self.extension as u8]
    }

    fn decode([ty, extension]: [u8; 2]) -> Option<Self> {
        let ty = match usize::from(ty).checked_sub(129) {
            Some(index) => *Self::UNSIZED.get(index)?,
            None => ValueType::Int(ty.into()),
        };
        let extensions = [Extension::None, Extension::Sign, Extension::Zero];
        Some(Self { ty, extension: *extensions.get(usize::from(extension))? })
    }
}

impl Signature {
    /// That of a function of the IR.
    pub fn of(function: &Function) -> Self {
        let (ty, attributes) = (function.signature(), &function.attrs);
        let param = |(index, ty)| Passed::of(ty, attributes.param(index));
        Self {
            result: Passed::of(&ty.ret, &attributes.ret),
            params: ty.params.iter().enumerate().map(param).collect(),
            variadic: ty.variadic,
            convention: function.conv.0.into(),
        }
    }

    pub(super) fn of_c_function(result: Passed, params: Vec<Passed>) -> Self {
        Self { result, params, variadic: false, convention: 0 }
    }

    /// # Safety
    /// `function` is a live function.
    pub(super) unsafe fn read(function: LLVMValueRef) -> Self {
        // SAFETY: the caller's promise. Attributes count parameters from 1.
        unsafe {
            let ty = LLVMGlobalGetValueType(function);
            let param = |n| Passed::read(function, n + 1, LLVMTypeOf(LLVMGetParam(function, n)));
            Self {
                result: Passed::read(function, 0, LLVMGetReturnType(ty)),
                params: (0..LLVMCountParams(function)).map(param).collect(),
                variadic: LLVMIsFunctionVarArg(ty) != 0,
                convention: LLVMGetFunctionCallConv(function),
            }
        }
    }

    /// Why a function of this signature cannot be called as one of a C function type, if so.
    pub(super) fn check_called_as(&self, called: &Signature) -> Result<(), String> {
        if self.convention != called.convention {
            return Err("its calling convention is not C's; call it with values".into());
        }
        let takes = |(own, given): (&Passed, &Passed)| {
            let widened =
                matches!(own.ty, ValueType::Int(..32)) && own.extension != Extension::None;
            own.ty == given.ty && (!widened || own.extension == given.extension)
        };
        let agrees = !self.variadic
            && self.result.ty == called.result.ty
            && self.params.len() == called.params.len()
            && self.params.iter().zip(&called.params).all(takes);
        if agrees { Ok(()) } else { Err(format!("it is `{self}`, not `{called}`")) }
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut bytes = self.convention.to_le_bytes().to_vec();
        bytes.push(self.variadic.into());
        bytes.extend([&self.result].into_iter().chain(&self.params).flat_map(|p| p.encode()));
        bytes
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let (convention, rest) = bytes.split_first_chunk()?;
        let (variadic, rest) = rest.split_first()?;
        let mut passed = rest.as_chunks().0.iter().copied().map(Passed::decode);
        Some(Self {
            result: passed.next()??,
            params: passed.collect::<Option<_>>()?,
            variadic: *variadic != 0,
            convention: u32::from_le_bytes(*convention),
        })
    }
}

/// As the IR spells it.
impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Int(bits) => return write!(f, "i{bits}"),
            Self::Void => "void",
            Self::Float => "float",
            Self::Double => "double",
            Self::Pointer => "ptr",
            Self::Other => "<other>",
        })
    }
}

impl Extension {
    /// The attribute, after a space.
    pub(super) fn attribute(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Sign => " signext",
            Self::Zero => " zeroext",
        }
    }
}

/// As the IR spells a function type, with the parameters' extensions: `i32 (i8 signext, ...)`.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let params = self.params.iter().map(|p| format!("{}{}", p.ty, p.extension.attribute()));
        let params: Vec<_> = params.chain(self.variadic.then(|| "...".into())).collect();
        write!(f, "{} ({})", self.result.ty, params.join(", "))
    }
}
