//! The functions of ExecutionEngine.h that drive LLVM's interpreter.

use super::*;

opaque_handles! { LLVMExecutionEngineRef, LLVMGenericValueRef }

llvm_functions! {
    fn LLVMLinkInInterpreter();
    fn LLVMCreateInterpreterForModule(engine: *mut LLVMExecutionEngineRef, module: LLVMModuleRef, error: *mut *mut c_char) -> LLVMBool;
    fn LLVMDisposeExecutionEngine(engine: LLVMExecutionEngineRef);
    fn LLVMRunStaticConstructors(engine: LLVMExecutionEngineRef);
    fn LLVMRunStaticDestructors(engine: LLVMExecutionEngineRef);
    fn LLVMRunFunction(engine: LLVMExecutionEngineRef, function: LLVMValueRef, count: c_uint, arguments: *mut LLVMGenericValueRef) -> LLVMGenericValueRef;
    fn LLVMCreateGenericValueOfInt(ty: LLVMTypeRef, value: u64, signed: LLVMBool) -> LLVMGenericValueRef;
    fn LLVMCreateGenericValueOfFloat(ty: LLVMTypeRef, value: f64) -> LLVMGenericValueRef;
    fn LLVMCreateGenericValueOfPointer(pointer: *mut c_void) -> LLVMGenericValueRef;
    fn LLVMGenericValueToInt(value: LLVMGenericValueRef, signed: LLVMBool) -> u64;
    fn LLVMGenericValueToFloat(ty: LLVMTypeRef, value: LLVMGenericValueRef) -> f64;
    fn LLVMGenericValueToPointer(value: LLVMGenericValueRef) -> *mut c_void;
    fn LLVMDisposeGenericValue(value: LLVMGenericValueRef);
}
