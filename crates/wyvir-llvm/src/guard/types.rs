//! The types that a value may have.

use rustc_hash::FxHashMap;
use wyvir_target::Backend;

use super::{Guard, Verdict, refuse_if};
use crate::ffi::enums::type_kind;
use crate::ffi::*;

/// Instruction selection gives each scalar of an aggregate an operand, and counts those in 16 bits.
const MOST_SCALARS: u64 = u16::MAX as u64;

/// The types that have passed, with the number of scalars in each.
pub(super) type Accepted = FxHashMap<LLVMTypeRef, u64>;

impl Guard<'_> {
    pub(super) unsafe fn value_type(&mut self, ty: LLVMTypeRef) -> Verdict {
        // SAFETY: the caller's promise.
        unsafe { self.count_scalars(ty) }.map(drop)
    }

    unsafe fn count_scalars(&mut self, ty: LLVMTypeRef) -> Result<u64, String> {
        if let Some(&count) = self.types.get(&ty) {
            return Ok(count);
        }
        // SAFETY: the type is asked only what its kind has.
        unsafe {
            let count = match LLVMGetTypeKind(ty) {
                type_kind::ARRAY => LLVMGetArrayLength2(ty)
                    .saturating_mul(self.count_scalars(LLVMGetElementType(ty))?),
                type_kind::STRUCT => (0..LLVMCountStructElementTypes(ty))
                    .map(|index| self.count_scalars(LLVMStructGetTypeAtIndex(ty, index)))
                    .sum::<Result<_, _>>()?,
                kind => {
                    refuse_if(!has_type(self.triple.backend(), kind, ty), || {
                        format!("`{}` has no values of type `{}`", self.triple, walk::type_text(ty))
                    })?;
                    1
                }
            };
            refuse_if(count > MOST_SCALARS, || {
                let ty = walk::type_text(ty);
                format!(
                    "a value of type `{ty}` has more than {MOST_SCALARS} scalars; use `llvm.memcpy` or `llvm.memset`"
                )
            })?;
            self.types.insert(ty, count);
            Ok(count)
        }
    }
}

unsafe fn has_type(backend: Option<Backend>, kind: c_int, ty: LLVMTypeRef) -> bool {
    use Backend::*;
    match kind {
        type_kind::SCALABLE_VECTOR => matches!(backend, Some(AArch64 | RiscV)),
        type_kind::X86_AMX => backend == Some(X86),
        type_kind::TARGET => {
            // SAFETY: the type is a target's.
            let name = unsafe { copy_string(LLVMGetTargetExtTypeName(ty)) };
            let owner = match name.split('.').next() {
                Some("aarch64") => AArch64,
                Some("amdgcn") => AmdGpu,
                Some("dx") => DirectX,
                Some("riscv") => RiscV,
                Some("spirv") => SpirV,
                _ => return false,
            };
            backend == Some(owner)
        }
        _ => true,
    }
}

/// # Safety
/// `ty` is live.
pub(super) unsafe fn check_va_arg(ty: LLVMTypeRef) -> Verdict {
    // SAFETY: the caller's promise.
    unsafe {
        refuse_if(matches!(LLVMGetTypeKind(ty), type_kind::STRUCT | type_kind::ARRAY), || {
            format!(
                "no code generator has `va_arg` of an aggregate, such as `{}`",
                walk::type_text(ty)
            )
        })
    }
}

/// The result of a pad is a token, or else the two registers that an unwinder fills.
///
/// # Safety
/// `ty` is live.
pub(super) unsafe fn check_pad(ty: LLVMTypeRef) -> Verdict {
    // SAFETY: the caller's promise.
    unsafe {
        let fits = match LLVMGetTypeKind(ty) {
            type_kind::STRUCT => LLVMCountStructElementTypes(ty) == 2,
            kind => kind == type_kind::TOKEN,
        };
        refuse_if(!fits, || {
            format!(
                "a `landingpad` gives a pair such as `{{ ptr, i32 }}`, not `{}`",
                walk::type_text(ty)
            )
        })
    }
}
