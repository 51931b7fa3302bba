//! Handles that call compiled functions through Rust function types.

use std::marker::PhantomData;
use std::sync::Arc;

use super::signature::{Extension, Passed, Signature, ValueType};
use super::unit::Unit;

/// A compiled function, called as the function pointer type `F`. It keeps its code loaded.
///
/// It has a `call` method with `F`'s parameters, which is `unsafe` if `F` is.
pub struct Function<F> {
    address: usize,
    unit: Arc<Unit>,
    signature: PhantomData<F>,
}

impl<F: FunctionPointer> Function<F> {
    pub(super) fn new(address: usize, unit: Arc<Unit>) -> Self {
        Self { address, unit, signature: PhantomData }
    }

    /// Its address, which is valid for as long as the code is loaded.
    pub fn address(&self) -> *const () {
        self.address as _
    }
}

impl<F> Clone for Function<F> {
    fn clone(&self) -> Self {
        Self { unit: self.unit.clone(), ..*self }
    }
}

impl<F> std::fmt::Debug for Function<F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Function<{}>({:#x})", std::any::type_name::<F>(), self.address)
    }
}

/// An `extern "C"` or `extern "C-unwind"` function pointer type of up to 12 parameters, whose
/// parameters and result are integers, floats, `bool` or raw pointers, or whose result is `()`.
pub trait FunctionPointer: sealed::FunctionPointer {}

impl<F: sealed::FunctionPointer> FunctionPointer for F {}

mod sealed {
    use super::{Passed, Signature};

    pub trait FunctionPointer {
        fn signature() -> Signature;
    }

    /// A Rust type that stands for one of the IR's.
    pub trait Native {
        const PASSED: Passed;
        /// What a function returns for it.
        type Returned;
        fn from_returned(returned: Self::Returned) -> Self;
    }
}

use sealed::Native;

macro_rules! natives {
    ($($(@$pointee:ident)? $rust:ty => $ir:expr;)*) => {$(
        impl$(<$pointee>)? Native for $rust {
            const PASSED: Passed = Passed { ty: $ir, extension: Extension::None };
            type Returned = Self;
            fn from_returned(returned: Self) -> Self {
                returned
            }
        }
    )*};
}

natives! {
    () => ValueType::Void;
    i32 => ValueType::Int(32);
    u32 => ValueType::Int(32);
    i64 => ValueType::Int(64);
    u64 => ValueType::Int(64);
    isize => ValueType::Int(isize::BITS);
    usize => ValueType::Int(usize::BITS);
    i128 => ValueType::Int(128);
    u128 => ValueType::Int(128);
    f32 => ValueType::Float;
    f64 => ValueType::Double;
    @T *const T => ValueType::Pointer;
    @T *mut T => ValueType::Pointer;
}

/// Rust may expect a narrow result to fill its register, which the IR does not promise.
macro_rules! narrow_natives {
    ($($rust:ty => $bits:literal $extension:ident, $narrow:expr;)*) => {$(
        impl Native for $rust {
            const PASSED: Passed =
                Passed { ty: ValueType::Int($bits), extension: Extension::$extension };
            type Returned = u32;
            fn from_returned(returned: u32) -> Self {
                $narrow(returned)
            }
        }
    )*};
}

narrow_natives! {
    bool => 1 Zero, |word| word & 1 == 1;
    i8 => 8 Sign, |word| word as i8;
    u8 => 8 Zero, |word| word as u8;
    i16 => 16 Sign, |word| word as i16;
    u16 => 16 Zero, |word| word as u16;
}

macro_rules! function_pointers {
    (@one [$($unsafe:tt)?] $abi:literal $($argument:ident: $A:ident)*) => {
        impl<R: Native, $($A: Native),*> sealed::FunctionPointer
            for $($unsafe)? extern $abi fn($($A),*) -> R
        {
            fn signature() -> Signature {
                Signature::of_c_function(R::PASSED, vec![$($A::PASSED),*])
            }
        }

        impl<R: Native, $($A: Native),*> Function<$($unsafe)? extern $abi fn($($A),*) -> R> {
            /// Calls the function.
            #[inline]
            #[allow(clippy::too_many_arguments, clippy::missing_safety_doc)]
            pub $($unsafe)? fn call(&self, $($argument: $A),*) -> R {
                // SAFETY: whoever made the handle promised that the function may be called so.
                let function = unsafe {
                    std::mem::transmute::<usize, extern $abi fn($($A),*) -> R::Returned>(self.address)
                };
                R::from_returned(function($($argument),*))
            }
        }
    };
    // Takes the parameters from the right of the brackets, one for each further arity.
    ([$($taken:tt)*]) => {
        function_pointers!(@one [] "C" $($taken)*);
        function_pointers!(@one [unsafe] "C" $($taken)*);
        function_pointers!(@one [] "C-unwind" $($taken)*);
        function_pointers!(@one [unsafe] "C-unwind" $($taken)*);
    };
    ([$($taken:tt)*] $argument:ident: $A:ident $($rest:tt)*) => {
        function_pointers!([$($taken)*]);
        function_pointers!([$($taken)* $argument: $A] $($rest)*);
    };
}

function_pointers!([] a: A b: B c: C d: D e: E f: F g: G h: H i: I j: J k: K l: L);
