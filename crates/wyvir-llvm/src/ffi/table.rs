//! The functions of LLVM's C API that we call, by header. The JIT's are in `orc`.

use super::*;

pub(crate) type LLVMBool = c_int;

opaque_handles! {
    LLVMContextRef, LLVMModuleRef, LLVMValueRef, LLVMTypeRef, LLVMBasicBlockRef, LLVMAttributeRef,
    LLVMMemoryBufferRef, LLVMErrorRef, LLVMDiagnosticInfoRef, LLVMTargetRef, LLVMTargetDataRef,
    LLVMTargetMachineRef, LLVMTargetMachineOptionsRef, LLVMPassBuilderOptionsRef,
    LLVMDisasmContextRef,
}

pub(crate) type LLVMDiagnosticHandler =
    Option<unsafe extern "C" fn(LLVMDiagnosticInfoRef, *mut c_void)>;

llvm_functions! {
    // Core.h: messages and buffers
    fn LLVMDisposeMessage(message: *mut c_char);
    fn LLVMCreateMemoryBufferWithMemoryRange(start: *const c_char, length: usize, name: *const c_char, needs_nul: LLVMBool) -> LLVMMemoryBufferRef;
    fn LLVMCreateMemoryBufferWithMemoryRangeCopy(start: *const c_char, length: usize, name: *const c_char) -> LLVMMemoryBufferRef;
    fn LLVMGetBufferStart(buffer: LLVMMemoryBufferRef) -> *const c_char;
    fn LLVMGetBufferSize(buffer: LLVMMemoryBufferRef) -> usize;
    fn LLVMDisposeMemoryBuffer(buffer: LLVMMemoryBufferRef);

    // Error.h and Support.h
    fn LLVMGetErrorMessage(error: LLVMErrorRef) -> *mut c_char;
    fn LLVMDisposeErrorMessage(message: *mut c_char);
    fn LLVMParseCommandLineOptions(count: c_int, arguments: *const *const c_char, overview: *const c_char);

    // TargetMachine.h: targets and the host
    fn LLVMGetFirstTarget() -> LLVMTargetRef;
    fn LLVMGetNextTarget(target: LLVMTargetRef) -> LLVMTargetRef;
    fn LLVMGetTargetFromTriple(triple: *const c_char, target: *mut LLVMTargetRef, error: *mut *mut c_char) -> LLVMBool;
    fn LLVMGetTargetName(target: LLVMTargetRef) -> *const c_char;
    fn LLVMGetTargetDescription(target: LLVMTargetRef) -> *const c_char;
    fn LLVMTargetHasJIT(target: LLVMTargetRef) -> LLVMBool;
    fn LLVMTargetHasTargetMachine(target: LLVMTargetRef) -> LLVMBool;
    fn LLVMTargetHasAsmBackend(target: LLVMTargetRef) -> LLVMBool;
    fn LLVMNormalizeTargetTriple(triple: *const c_char) -> *mut c_char;
    fn LLVMGetHostCPUName() -> *mut c_char;
    fn LLVMGetHostCPUFeatures() -> *mut c_char;

    // Disassembler.h. The two callbacks may be null.
    fn LLVMCreateDisasmCPUFeatures(triple: *const c_char, cpu: *const c_char, features: *const c_char, info: *mut c_void, tag_type: c_int, get_op_info: *const c_void, symbol_lookup: *const c_void) -> LLVMDisasmContextRef;
    fn LLVMSetDisasmOptions(context: LLVMDisasmContextRef, options: u64) -> c_int;
    fn LLVMDisasmInstruction(context: LLVMDisasmContextRef, bytes: *mut u8, length: u64, address: u64, text: *mut c_char, capacity: usize) -> usize;
    fn LLVMDisasmDispose(context: LLVMDisasmContextRef);
}
