//! The header of a function: its signature, convention and attributes.

use super::Check;
use super::calls::CalleeKind;
use super::checker::Checker;
use crate::attr::AttrKind;
use crate::global::{Function, GlobalData, UnnamedAddr};
use crate::instruction::CallConv;
use crate::types::FunctionType;
use crate::{Type, intrinsic};

impl<'a> Checker<'a> {
    pub fn header(&mut self, data: &GlobalData, function: &'a Function) -> Check {
        let (signature, attrs, body) = (function.signature(), &function.attrs, &function.body);
        self.types.signature(signature)?;
        let agrees = body.args().map(|arg| &body[arg]).eq(&signature.params);
        ensure!(agrees, "the arguments of the body are not those of the signature");
        ensure!(
            body.args().all(|arg| !body.name(arg).contains(&0)),
            "a name cannot hold a zero byte"
        );
        let kind = match intrinsic::is_reserved(data.name()) {
            true => CalleeKind::Intrinsic,
            false => CalleeKind::Ordinary,
        };
        if kind == CalleeKind::Intrinsic {
            ensure!(
                body.is_empty(),
                "a name that starts with `llvm.` is an intrinsic's, which has no body"
            );
        } else {
            only_ordinary_types(signature)?;
        }

        ensure!(
            attrs.params().len() <= signature.params.len(),
            "there are attributes past the last parameter"
        );
        self.attributes(attrs, signature, kind)?;
        let has_element_type = attrs.params().iter().any(|set| set.has(AttrKind::ElementType));
        ensure!(!has_element_type, "`elementtype` is only for calls");
        ensure!(!attrs.function.has(AttrKind::Builtin), "`builtin` is only for calls");
        let has_sret = attrs.params().iter().any(|set| set.has(AttrKind::StructRet));
        ensure!(!has_sret || signature.ret.is_void(), "a function with `sret` must return `void`");
        let fits = !attrs.function.has(AttrKind::JumpTable)
            || data.unnamed_addr == Some(UnnamedAddr::Global);
        ensure!(fits, "`jumptable` needs `unnamed_addr`");
        self.convention(function, has_sret)?;

        ensure!(data.thread_local.is_none(), "a function cannot be `thread_local`");
        data.operands().try_for_each(|operand| self.constant_operand(operand).map(drop))?;
        ensure!(
            function.personality.is_none() || !body.is_empty(),
            "a declaration cannot have a `personality`"
        );
        Ok(())
    }

    fn convention(&self, function: &Function, has_sret: bool) -> Check {
        let (conv, signature, attrs) = (function.conv, function.signature(), &function.attrs);
        ensure!(conv.0 <= CallConv::MAX.0, "`{conv}` is above the highest calling convention");
        let is_kernel = matches!(
            conv,
            CallConv::AMDGPU_KERNEL
                | CallConv::SPIR_KERNEL
                | CallConv::AMDGPU_CS_CHAIN
                | CallConv::AMDGPU_CS_CHAIN_PRESERVE
        );
        let is_shader = is_kernel
            || matches!(
                conv,
                CallConv::AMDGPU_VS
                    | CallConv::AMDGPU_HS
                    | CallConv::AMDGPU_GS
                    | CallConv::AMDGPU_PS
                    | CallConv::AMDGPU_CS
            );
        let is_fixed = is_shader
            || matches!(
                conv,
                CallConv::FAST
                    | CallConv::COLD
                    | CallConv::INTEL_OCL_BI
                    | CallConv::PTX_KERNEL
                    | CallConv::PTX_DEVICE
                    | CallConv::AMDGPU_GFX_WHOLE_WAVE
            );
        ensure!(!is_kernel || signature.ret.is_void(), "a `{conv}` function must return `void`");
        ensure!(!is_fixed || !signature.variadic, "a `{conv}` function cannot be variadic");
        ensure!(!is_shader || !has_sret, "a `{conv}` function cannot have `sret`");
        if is_shader && conv != CallConv::SPIR_KERNEL {
            let stack = Type::ptr_in(self.module.layout.alloca_address_space());
            for (set, ty) in attrs.params().iter().zip(&signature.params) {
                let copied = [AttrKind::ByVal, AttrKind::Preallocated, AttrKind::InAlloca];
                let on_stack = copied.iter().any(|&kind| set.has(kind))
                    || (set.has(AttrKind::ByRef) && *ty == stack);
                ensure!(!on_stack, "a `{conv}` function cannot take an argument on the stack");
            }
        }
        let (first, first_attrs) = (signature.params.first(), attrs.param(0));
        match conv {
            CallConv::X86_INTR => {
                let fits = first.is_none() || first_attrs.has(AttrKind::ByVal);
                ensure!(fits, "the first parameter of a `{conv}` function must be `byval`");
            }
            CallConv::AMDGPU_GFX_WHOLE_WAVE => {
                let fits = first == Some(&Type::I1) && !first_attrs.has(AttrKind::InReg);
                ensure!(
                    fits,
                    "the first parameter of a `{conv}` function must be an `i1` that is not `inreg`"
                );
            }
            _ => {}
        }
        Ok(())
    }
}

/// Checks that a signature has none of the types that only intrinsics may take or return.
pub(super) fn only_ordinary_types(signature: &FunctionType) -> Check {
    let mut types = signature.params.iter().chain([&signature.ret]);
    match types.find(|ty| matches!(ty, Type::Metadata | Type::Token | Type::X86Amx)) {
        Some(ty) => fail!("only an intrinsic can take or return `{ty}`"),
        None => Ok(()),
    }
}
