//! What can be read from one value.

use bstr::BString;
use wyvir_ir::global::{DllStorage, Linkage, Visibility};

use super::{DetachedType, ValueId, misuse};
use crate::ffi::enums::opcode;
use crate::ffi::*;
use crate::{LlvmModule, Result};

/// Each linkage with its `LLVMLinkage`.
pub(super) const LINKAGES: [(Linkage, c_int); 11] = [
    (Linkage::External, 0),
    (Linkage::AvailableExternally, 1),
    (Linkage::LinkOnce, 2),
    (Linkage::LinkOnceOdr, 3),
    (Linkage::Weak, 5),
    (Linkage::WeakOdr, 6),
    (Linkage::Appending, 7),
    (Linkage::Internal, 8),
    (Linkage::Private, 9),
    (Linkage::ExternWeak, 12),
    (Linkage::Common, 14),
];

/// The instructions in the order of `LLVMOpcode`, in which `-` marks a number that has none.
const OPCODES: &str = "- ret br switch indirectbr invoke - unreachable add fadd sub fsub mul fmul \
    udiv sdiv fdiv urem srem frem shl lshr ashr and or xor alloca load store getelementptr trunc \
    zext sext fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast icmp fcmp phi \
    call select - - va_arg extractelement insertelement shufflevector extractvalue insertvalue \
    fence cmpxchg atomicrmw resume landingpad addrspacecast cleanupret catchret catchpad \
    cleanuppad catchswitch fneg callbr freeze ptrtoaddr";

/// A class of values: the C API's test for it, and what to call it.
#[derive(Clone, Copy)]
pub(crate) struct Class(unsafe fn(LLVMValueRef) -> LLVMValueRef, &'static str);

impl Class {
    pub(super) const GLOBAL: Class = Class(LLVMIsAGlobalValue, "a global");
    pub(crate) const FUNCTION: Class = Class(LLVMIsAFunction, "a function");
    const BLOCK: Class = Class(LLVMIsABasicBlock, "a block");
    const INSTRUCTION: Class = Class(LLVMIsAInstruction, "an instruction");
    const PHI: Class = Class(LLVMIsAPHINode, "a phi");
    const FLOAT: Class = Class(LLVMIsAConstantFP, "a floating-point constant");
}

/// A global, argument, block, instruction or constant of an [`LlvmModule`].
///
/// Asking a value for what its kind lacks is [`Error::Misuse`](crate::Error::Misuse).
///
/// ```
/// let module = wyvir_llvm::LlvmModule::parse("define void @f() {\n  ret void\n}", "f.ll")?;
/// let function = module.value(module.functions()?[0])?;
/// let entry = module.value(function.blocks()?[0])?;
/// assert_eq!(module.value(entry.instructions()?[0])?.opcode()?, "ret");
/// # Ok::<(), wyvir_llvm::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct LlvmValue<'m> {
    pub(super) module: &'m LlvmModule,
    /// Live for `'m`, since whatever frees values takes the module by `&mut`.
    pub(super) raw: LLVMValueRef,
}

impl LlvmValue<'_> {
    /// Runs `work` on the value, which it may take to be live.
    fn read<T>(self, work: impl FnOnce(LLVMValueRef) -> T) -> Result<T> {
        self.module.with_raw(|_| Ok(work(self.raw)))
    }

    /// Runs `work` on the value, which it may take to be live and of this class.
    pub(crate) fn read_as<T>(
        self,
        class: Class,
        work: impl FnOnce(LLVMValueRef) -> T,
    ) -> Result<T> {
        // SAFETY: any value can be tested.
        let done = self.read(|raw| (!unsafe { class.0(raw) }.is_null()).then(|| work(raw)))?;
        done.ok_or_else(|| misuse(format!("the value is not {}", class.1)))
    }

    /// # Safety
    /// The values are live and of this module.
    unsafe fn ids(self, values: impl Iterator<Item = LLVMValueRef>) -> Vec<ValueId> {
        // SAFETY: the caller's promise.
        values.map(|value| unsafe { self.module.ids.of(value) }).collect()
    }

    /// Its name without `@` or `%`, or nothing.
    pub fn name(self) -> Result<BString> {
        // SAFETY: see `read`.
        self.read(|raw| unsafe { walk::name(raw).into() })
    }

    /// The value as LLVM prints it; for a function or a block, all of it.
    pub fn to_text(self) -> Result<String> {
        // SAFETY: see `read`; the text is ours to free.
        self.read(|raw| unsafe { take_message(LLVMPrintValueToString(raw)) })
    }

    /// Its kind, as the C API's `LLVMValueKind` numbers them.
    pub fn kind(self) -> Result<i32> {
        // SAFETY: see `read`.
        self.read(|raw| unsafe { LLVMGetValueKind(raw) })
    }

    /// Whether it is a constant, as every global is.
    pub fn is_constant(self) -> Result<bool> {
        // SAFETY: see `read`.
        self.read(|raw| unsafe { !LLVMIsAConstant(raw).is_null() })
    }

    /// Its type, which for a global is a pointer.
    pub fn ty(self) -> Result<DetachedType> {
        // SAFETY: see `read`.
        self.read(|raw| unsafe { DetachedType::read(LLVMTypeOf(raw)) })
    }

    /// The type of what a global holds.
    pub fn global_value_type(self) -> Result<DetachedType> {
        // SAFETY: see `read_as`.
        self.read_as(Class::GLOBAL, |raw| unsafe {
            DetachedType::read(LLVMGlobalGetValueType(raw))
        })
    }

    /// Whether a global is defined elsewhere.
    pub fn is_declaration(self) -> Result<bool> {
        // SAFETY: see `read_as`.
        self.read_as(Class::GLOBAL, |raw| unsafe { LLVMIsDeclaration(raw) != 0 })
    }

    /// A global's linkage.
    pub fn linkage(self) -> Result<Linkage> {
        // SAFETY: see `read_as`.
        let number = self.read_as(Class::GLOBAL, |raw| unsafe { LLVMGetLinkage(raw) })?;
        Ok(LINKAGES.iter().find(|row| row.1 == number).map(|row| row.0).unwrap_or_default())
    }

    /// A global's visibility.
    pub fn visibility(self) -> Result<Visibility> {
        // SAFETY: see `read_as`.
        let number = self.read_as(Class::GLOBAL, |raw| unsafe { LLVMGetVisibility(raw) })?;
        Ok(Visibility::from_code(number as u64).unwrap_or_default())
    }

    /// Whether a global is imported from a DLL or exported by one.
    pub fn dll_storage(self) -> Result<Option<DllStorage>> {
        // SAFETY: see `read_as`.
        let number = self.read_as(Class::GLOBAL, |raw| unsafe { LLVMGetDLLStorageClass(raw) })?;
        Ok(DllStorage::from_code(number as u64))
    }

    /// A function's arguments.
    pub fn arguments(self) -> Result<Vec<ValueId>> {
        // SAFETY: see `read_as`.
        self.read_as(Class::FUNCTION, |raw| unsafe {
            self.ids(walk::list(LLVMGetFirstParam(raw), LLVMGetNextParam))
        })
    }

    /// A function's blocks.
    pub fn blocks(self) -> Result<Vec<ValueId>> {
        // SAFETY: see `read_as`.
        self.read_as(Class::FUNCTION, |raw| unsafe {
            self.ids(walk::blocks(raw).map(|block| LLVMBasicBlockAsValue(block)))
        })
    }

    /// A block's instructions.
    pub fn instructions(self) -> Result<Vec<ValueId>> {
        // SAFETY: see `read_as`.
        self.read_as(Class::BLOCK, |raw| unsafe {
            self.ids(walk::instructions(LLVMValueAsBasicBlock(raw)))
        })
    }

    /// An instruction's keyword, such as `add`.
    pub fn opcode(self) -> Result<&'static str> {
        // SAFETY: see `read_as`.
        let number =
            self.read_as(Class::INSTRUCTION, |raw| unsafe { LLVMGetInstructionOpcode(raw) })?;
        Ok(OPCODES.split(' ').nth(number as usize).unwrap_or("-"))
    }

    /// An instruction's operands, in LLVM's order: a call's callee is last.
    pub fn operands(self) -> Result<Vec<ValueId>> {
        // SAFETY: see `read_as`.
        self.read_as(Class::INSTRUCTION, |raw| unsafe { self.ids(walk::operands(raw)) })
    }

    /// The blocks that a terminator may go to; none, for another instruction.
    pub fn successors(self) -> Result<Vec<ValueId>> {
        // SAFETY: see `read_as`.
        self.read_as(Class::INSTRUCTION, |raw| unsafe {
            self.ids(walk::successors(raw).map(|block| LLVMBasicBlockAsValue(block)))
        })
    }

    /// The blocks that a phi's operands come from.
    pub fn incoming_blocks(self) -> Result<Vec<ValueId>> {
        // SAFETY: see `read_as`; a phi has a block for each operand.
        self.read_as(Class::PHI, |raw| unsafe {
            let block = |index| LLVMBasicBlockAsValue(LLVMGetIncomingBlock(raw, index));
            self.ids((0..LLVMGetNumOperands(raw) as c_uint).map(block))
        })
    }

    /// The nearest `f64` to a floating-point constant, and whether it is exact.
    pub fn to_f64(self) -> Result<(f64, bool)> {
        let mut rounded = 0;
        // SAFETY: see `read_as`.
        self.read_as(Class::FLOAT, |raw| unsafe {
            (LLVMConstRealGetDouble(raw, &mut rounded), rounded == 0)
        })
    }

    /// The attributes of a function or a call, as text: its own, its result's, then each argument's.
    pub fn attributes(self) -> Result<Vec<Vec<String>>> {
        type Count = unsafe fn(LLVMValueRef, c_uint) -> c_uint;
        type Fill = unsafe fn(LLVMValueRef, c_uint, *mut LLVMAttributeRef);
        // SAFETY: see `read`; the value is asked only what its kind has.
        self.module.with_raw(|module| unsafe {
            let raw = self.raw;
            let (arguments, count, fill): (_, Count, Fill) = match LLVMGetInstructionOpcode(raw) {
                opcode::CALL | opcode::INVOKE | opcode::CALL_BR => (
                    LLVMGetNumArgOperands(raw),
                    LLVMGetCallSiteAttributeCount,
                    LLVMGetCallSiteAttributes,
                ),
                _ if LLVMIsAFunction(raw).is_null() => return Ok(Vec::new()),
                _ => (LLVMCountParams(raw), LLVMGetAttributeCountAtIndex, LLVMGetAttributesAtIndex),
            };
            let spelt = |index| {
                let mut attributes = vec![std::ptr::null_mut(); count(raw, index) as usize];
                fill(raw, index, attributes.as_mut_ptr());
                attributes.into_iter().map(|one| spell(LLVMGetModuleContext(module), one)).collect()
            };
            Ok([walk::FUNCTION_INDEX].into_iter().chain(0..=arguments).map(spelt).collect())
        })
    }
}

/// The C API cannot print an attribute, but it can print a function whose result has only that one.
///
/// # Safety
/// `attribute` is of `context`, which is live.
unsafe fn spell(context: LLVMContextRef, attribute: LLVMAttributeRef) -> String {
    // SAFETY: the caller's promise; the scratch module is ours, and nothing outside refers to it.
    unsafe {
        let scratch = LLVMModuleCreateWithNameInContext(c"".as_ptr(), context);
        let ty = LLVMFunctionType(LLVMInt32TypeInContext(context), std::ptr::null_mut(), 0, 0);
        let function = LLVMAddFunction(scratch, c"f".as_ptr(), ty);
        LLVMAddAttributeAtIndex(function, 0, attribute);
        let text = take_message(LLVMPrintValueToString(function));
        LLVMDisposeModule(scratch);
        text.trim().trim_start_matches("declare ").trim_end_matches(" i32 @f()").to_owned()
    }
}
