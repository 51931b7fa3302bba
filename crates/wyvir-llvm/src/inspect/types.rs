//! LLVM's types as Wyvir's, which outlive the module that they came from.

use rustc_hash::FxHashMap;
use wyvir_ir::Type;
use wyvir_ir::types::{FloatKind, FunctionType, StructTable, StructType};

use crate::ffi::enums::type_kind;
use crate::ffi::*;

/// A type, with the bodies of the named structs in it.
#[derive(Clone, Debug)]
pub struct DetachedType {
    /// The type.
    pub ty: Type,
    /// The bodies.
    pub structs: StructTable,
}

impl DetachedType {
    /// # Safety
    /// `ty` is live.
    pub(super) unsafe fn read(ty: LLVMTypeRef) -> DetachedType {
        let mut reader = Reader::default();
        // SAFETY: the caller's promise.
        DetachedType { ty: unsafe { reader.read(ty) }, structs: reader.structs }
    }
}

#[derive(Default)]
struct Reader {
    structs: StructTable,
    known: FxHashMap<LLVMTypeRef, Type>,
}

impl Reader {
    unsafe fn read(&mut self, raw: LLVMTypeRef) -> Type {
        if let Some(known) = self.known.get(&raw) {
            return known.clone();
        }
        // SAFETY: the type is live, and is asked only what its kind has.
        let ty = unsafe {
            let mut parts = vec![std::ptr::null_mut(); LLVMGetNumContainedTypes(raw) as usize];
            LLVMGetSubtypes(raw, parts.as_mut_ptr());
            let mut parts: Vec<_> = parts.into_iter().map(|part| self.read(part)).collect();
            match LLVMGetTypeKind(raw) {
                type_kind::VOID => Type::Void,
                type_kind::HALF => Type::Float(FloatKind::Half),
                type_kind::BFLOAT => Type::Float(FloatKind::BFloat),
                type_kind::FLOAT => Type::Float(FloatKind::Single),
                type_kind::DOUBLE => Type::Float(FloatKind::Double),
                type_kind::X86_FP80 => Type::Float(FloatKind::X86Fp80),
                type_kind::FP128 => Type::Float(FloatKind::Fp128),
                type_kind::PPC_FP128 => Type::Float(FloatKind::PpcFp128),
                type_kind::LABEL => Type::Label,
                type_kind::METADATA => Type::Metadata,
                type_kind::TOKEN => Type::Token,
                type_kind::X86_AMX => Type::X86Amx,
                type_kind::INTEGER => Type::Int(LLVMGetIntTypeWidth(raw)),
                type_kind::POINTER => Type::ptr_in(LLVMGetPointerAddressSpace(raw)),
                type_kind::ARRAY => Type::array(parts.remove(0), LLVMGetArrayLength2(raw)),
                kind @ (type_kind::VECTOR | type_kind::SCALABLE_VECTOR) => Type::vector_of(
                    parts.remove(0),
                    LLVMGetVectorSize(raw),
                    kind != type_kind::VECTOR,
                ),
                type_kind::FUNCTION => Type::Function(FunctionType::new(
                    parts.remove(0),
                    parts,
                    LLVMIsFunctionVarArg(raw) != 0,
                )),
                type_kind::STRUCT => self.structure(raw, parts),
                type_kind::TARGET => {
                    let ints = 0..LLVMGetTargetExtTypeNumIntParams(raw);
                    let ints: Vec<_> =
                        ints.map(|index| LLVMGetTargetExtTypeIntParam(raw, index)).collect();
                    Type::target(copy_string(LLVMGetTargetExtTypeName(raw)), &parts, &ints)
                }
                // A kind that a newer LLVM has added.
                _ => Type::target(walk::type_text(raw), &[], &[]),
            }
        };
        self.known.insert(raw, ty.clone());
        ty
    }

    /// An identified struct with no name reads as a literal one.
    unsafe fn structure(&mut self, raw: LLVMTypeRef, fields: Vec<Type>) -> Type {
        // SAFETY: the type is a struct, and only an identified one is asked its name.
        unsafe {
            let body = StructType::new(fields, LLVMIsPackedStruct(raw) != 0);
            let literal = LLVMIsLiteralStruct(raw) != 0;
            let name = if literal { String::new() } else { copy_string(LLVMGetStructName(raw)) };
            let opaque = LLVMIsOpaqueStruct(raw) != 0;
            if name.is_empty() && !opaque {
                return Type::Struct(body);
            }
            let named = Type::named(name);
            if let (Type::Named(name), false) = (&named, opaque) {
                self.structs.set_body(name.clone(), body);
            }
            named
        }
    }
}
