//! The functions of LLVM's C API that we call, by header. The interpreter's have their own file.

use super::*;

pub(crate) type LLVMBool = c_int;

opaque_handles! {
    LLVMContextRef, LLVMModuleRef, LLVMValueRef, LLVMTypeRef, LLVMBasicBlockRef, LLVMAttributeRef,
    LLVMMemoryBufferRef, LLVMErrorRef, LLVMDiagnosticInfoRef, LLVMTargetRef, LLVMTargetDataRef,
    LLVMTargetMachineRef, LLVMTargetMachineOptionsRef, LLVMPassBuilderOptionsRef,
    LLVMDisasmContextRef, LLVMComdatRef, LLVMUseRef, LLVMMetadataRef, LLVMDIBuilderRef,
    LLVMBuilderRef,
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

    // Core.h: contexts and modules
    fn LLVMContextCreate() -> LLVMContextRef;
    fn LLVMContextDispose(context: LLVMContextRef);
    fn LLVMContextSetDiagnosticHandler(context: LLVMContextRef, handler: LLVMDiagnosticHandler, data: *mut c_void);
    fn LLVMContextSetDiscardValueNames(context: LLVMContextRef, discard: LLVMBool);
    fn LLVMGetDiagInfoDescription(info: LLVMDiagnosticInfoRef) -> *mut c_char;
    fn LLVMGetDiagInfoSeverity(info: LLVMDiagnosticInfoRef) -> c_int;
    fn LLVMGetModuleContext(module: LLVMModuleRef) -> LLVMContextRef;
    fn LLVMGetModuleIdentifier(module: LLVMModuleRef, length: *mut usize) -> *const c_char;
    fn LLVMGetTarget(module: LLVMModuleRef) -> *const c_char;
    fn LLVMSetTarget(module: LLVMModuleRef, triple: *const c_char);
    fn LLVMGetDataLayoutStr(module: LLVMModuleRef) -> *const c_char;
    fn LLVMSetDataLayout(module: LLVMModuleRef, layout: *const c_char);
    fn LLVMPrintModuleToString(module: LLVMModuleRef) -> *mut c_char;
    fn LLVMGetModuleFlag(module: LLVMModuleRef, key: *const c_char, length: usize) -> LLVMMetadataRef;
    fn LLVMSetModuleInlineAsm2(module: LLVMModuleRef, text: *const c_char, length: usize);

    // Core.h: types
    fn LLVMGetTypeKind(ty: LLVMTypeRef) -> c_int;
    fn LLVMGetElementType(ty: LLVMTypeRef) -> LLVMTypeRef;
    fn LLVMGetArrayLength2(ty: LLVMTypeRef) -> u64;
    fn LLVMCountStructElementTypes(ty: LLVMTypeRef) -> c_uint;
    fn LLVMStructGetTypeAtIndex(ty: LLVMTypeRef, index: c_uint) -> LLVMTypeRef;
    fn LLVMGetTargetExtTypeName(ty: LLVMTypeRef) -> *const c_char;
    fn LLVMPrintTypeToString(ty: LLVMTypeRef) -> *mut c_char;

    // Core.h: values
    fn LLVMTypeOf(value: LLVMValueRef) -> LLVMTypeRef;
    fn LLVMGetValueName2(value: LLVMValueRef, length: *mut usize) -> *const c_char;
    fn LLVMGetNumOperands(value: LLVMValueRef) -> c_int;
    fn LLVMGetOperand(value: LLVMValueRef, index: c_uint) -> LLVMValueRef;
    fn LLVMGetFirstUse(value: LLVMValueRef) -> LLVMUseRef;
    fn LLVMGetNextUse(at: LLVMUseRef) -> LLVMUseRef;
    fn LLVMGetUser(at: LLVMUseRef) -> LLVMValueRef;
    fn LLVMMetadataAsValue(context: LLVMContextRef, metadata: LLVMMetadataRef) -> LLVMValueRef;
    fn LLVMIsAInlineAsm(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMIsAIntrinsicInst(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMGetInlineAsmConstraintString(asm: LLVMValueRef, length: *mut usize) -> *const c_char;
    fn LLVMGetAggregateElement(constant: LLVMValueRef, index: c_uint) -> LLVMValueRef;
    fn LLVMConstIntGetZExtValue(constant: LLVMValueRef) -> u64;
    fn LLVMIsNull(value: LLVMValueRef) -> LLVMBool;
    fn LLVMIsAConstantInt(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMIsAGlobalValue(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMIsAGlobalObject(value: LLVMValueRef) -> LLVMValueRef;

    // Core.h and Comdat.h: globals, functions and blocks
    fn LLVMGetNamedGlobal(module: LLVMModuleRef, name: *const c_char) -> LLVMValueRef;
    fn LLVMAddGlobal(module: LLVMModuleRef, ty: LLVMTypeRef, name: *const c_char) -> LLVMValueRef;
    fn LLVMDeleteGlobal(global: LLVMValueRef);
    fn LLVMGetInitializer(global: LLVMValueRef) -> LLVMValueRef;
    fn LLVMSetInitializer(global: LLVMValueRef, value: LLVMValueRef);
    fn LLVMIsDeclaration(global: LLVMValueRef) -> LLVMBool;
    fn LLVMGetLinkage(global: LLVMValueRef) -> c_int;
    fn LLVMSetLinkage(global: LLVMValueRef, linkage: c_int);
    fn LLVMSetSection(global: LLVMValueRef, section: *const c_char);
    fn LLVMSetAlignment(global: LLVMValueRef, bytes: c_uint);
    fn LLVMGetComdat(global: LLVMValueRef) -> LLVMComdatRef;
    fn LLVMSetComdat(global: LLVMValueRef, comdat: LLVMComdatRef);
    fn LLVMGetFirstGlobal(module: LLVMModuleRef) -> LLVMValueRef;
    fn LLVMGetNextGlobal(global: LLVMValueRef) -> LLVMValueRef;
    fn LLVMGetIntrinsicID(function: LLVMValueRef) -> c_uint;
    fn LLVMGetFunctionCallConv(function: LLVMValueRef) -> c_uint;
    fn LLVMGetPersonalityFn(function: LLVMValueRef) -> LLVMValueRef;
    fn LLVMGetFirstParam(function: LLVMValueRef) -> LLVMValueRef;
    fn LLVMGetNextParam(parameter: LLVMValueRef) -> LLVMValueRef;
    fn LLVMGetFirstFunction(module: LLVMModuleRef) -> LLVMValueRef;
    fn LLVMGetNextFunction(function: LLVMValueRef) -> LLVMValueRef;
    fn LLVMGetFirstBasicBlock(function: LLVMValueRef) -> LLVMBasicBlockRef;
    fn LLVMGetNextBasicBlock(block: LLVMBasicBlockRef) -> LLVMBasicBlockRef;
    fn LLVMBasicBlockAsValue(block: LLVMBasicBlockRef) -> LLVMValueRef;
    fn LLVMGetFirstInstruction(block: LLVMBasicBlockRef) -> LLVMValueRef;
    fn LLVMGetNextInstruction(instruction: LLVMValueRef) -> LLVMValueRef;
    fn LLVMGetInstructionOpcode(instruction: LLVMValueRef) -> c_int;
    fn LLVMGetInstructionCallConv(call: LLVMValueRef) -> c_uint;
    fn LLVMGetCalledValue(call: LLVMValueRef) -> LLVMValueRef;
    fn LLVMGetSuccessor(terminator: LLVMValueRef, index: c_uint) -> LLVMBasicBlockRef;

    // Core.h: attributes
    fn LLVMGetEnumAttributeKindForName(name: *const c_char, length: usize) -> c_uint;
    fn LLVMCreateEnumAttribute(context: LLVMContextRef, kind: c_uint, value: u64) -> LLVMAttributeRef;
    fn LLVMCreateStringAttribute(context: LLVMContextRef, key: *const c_char, key_length: c_uint, value: *const c_char, value_length: c_uint) -> LLVMAttributeRef;
    fn LLVMAddAttributeAtIndex(function: LLVMValueRef, index: c_uint, attribute: LLVMAttributeRef);
    fn LLVMGetEnumAttributeAtIndex(function: LLVMValueRef, index: c_uint, kind: c_uint) -> LLVMAttributeRef;
    fn LLVMGetStringAttributeAtIndex(function: LLVMValueRef, index: c_uint, key: *const c_char, length: c_uint) -> LLVMAttributeRef;
    fn LLVMGetStringAttributeValue(attribute: LLVMAttributeRef, length: *mut c_uint) -> *const c_char;
    fn LLVMRemoveEnumAttributeAtIndex(function: LLVMValueRef, index: c_uint, kind: c_uint);
    fn LLVMRemoveStringAttributeAtIndex(function: LLVMValueRef, index: c_uint, key: *const c_char, length: c_uint);

    // Core.h: looking inside a module, and small changes
    fn LLVMModuleCreateWithNameInContext(name: *const c_char, context: LLVMContextRef) -> LLVMModuleRef;
    fn LLVMDisposeModule(module: LLVMModuleRef);
    fn LLVMSetModuleIdentifier(module: LLVMModuleRef, name: *const c_char, length: usize);
    fn LLVMGetSourceFileName(module: LLVMModuleRef, length: *mut usize) -> *const c_char;
    fn LLVMGetNamedGlobalWithLength(module: LLVMModuleRef, name: *const c_char, length: usize) -> LLVMValueRef;
    fn LLVMGetNamedGlobalAlias(module: LLVMModuleRef, name: *const c_char, length: usize) -> LLVMValueRef;
    fn LLVMGetNamedGlobalIFunc(module: LLVMModuleRef, name: *const c_char, length: usize) -> LLVMValueRef;
    fn LLVMGetTypeByName2(context: LLVMContextRef, name: *const c_char) -> LLVMTypeRef;
    fn LLVMGetTypeContext(ty: LLVMTypeRef) -> LLVMContextRef;
    fn LLVMGetNumContainedTypes(ty: LLVMTypeRef) -> c_uint;
    fn LLVMGetSubtypes(ty: LLVMTypeRef, parts: *mut LLVMTypeRef);
    fn LLVMGetVectorSize(ty: LLVMTypeRef) -> c_uint;
    fn LLVMGetStructName(ty: LLVMTypeRef) -> *const c_char;
    fn LLVMIsPackedStruct(ty: LLVMTypeRef) -> LLVMBool;
    fn LLVMIsOpaqueStruct(ty: LLVMTypeRef) -> LLVMBool;
    fn LLVMIsLiteralStruct(ty: LLVMTypeRef) -> LLVMBool;
    fn LLVMGetTargetExtTypeNumIntParams(ty: LLVMTypeRef) -> c_uint;
    fn LLVMGetTargetExtTypeIntParam(ty: LLVMTypeRef, index: c_uint) -> c_uint;
    fn LLVMFunctionType(result: LLVMTypeRef, parameters: *mut LLVMTypeRef, count: c_uint, variadic: LLVMBool) -> LLVMTypeRef;
    fn LLVMIsABasicBlock(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMIsAInstruction(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMIsATerminatorInst(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMIsAPHINode(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMIsAConstantFP(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMConstRealGetDouble(constant: LLVMValueRef, rounded: *mut LLVMBool) -> f64;
    fn LLVMSetVisibility(global: LLVMValueRef, visibility: c_int);
    fn LLVMGetDLLStorageClass(global: LLVMValueRef) -> c_int;
    fn LLVMSetDLLStorageClass(global: LLVMValueRef, class: c_int);
    fn LLVMValueAsBasicBlock(value: LLVMValueRef) -> LLVMBasicBlockRef;
    fn LLVMGetBasicBlockTerminator(block: LLVMBasicBlockRef) -> LLVMValueRef;
    fn LLVMGetPreviousInstruction(instruction: LLVMValueRef) -> LLVMValueRef;
    fn LLVMGetTailCallKind(call: LLVMValueRef) -> c_int;
    fn LLVMGetNumSuccessors(terminator: LLVMValueRef) -> c_uint;
    fn LLVMGetIncomingBlock(phi: LLVMValueRef, index: c_uint) -> LLVMBasicBlockRef;
    fn LLVMGetNumArgOperands(call: LLVMValueRef) -> c_uint;
    fn LLVMGetCallSiteAttributeCount(call: LLVMValueRef, index: c_uint) -> c_uint;
    fn LLVMGetCallSiteAttributes(call: LLVMValueRef, index: c_uint, attributes: *mut LLVMAttributeRef);
    fn LLVMGetMDKindIDInContext(context: LLVMContextRef, name: *const c_char, length: c_uint) -> c_uint;
    fn LLVMGetMetadata(instruction: LLVMValueRef, kind: c_uint) -> LLVMValueRef;
    fn LLVMInstructionGetDebugLoc(instruction: LLVMValueRef) -> LLVMMetadataRef;
    fn LLVMInstructionRemoveFromParent(instruction: LLVMValueRef);
    fn LLVMInstructionEraseFromParent(instruction: LLVMValueRef);
    fn LLVMCreateBuilderInContext(context: LLVMContextRef) -> LLVMBuilderRef;
    fn LLVMPositionBuilderBefore(builder: LLVMBuilderRef, instruction: LLVMValueRef);
    fn LLVMInsertIntoBuilder(builder: LLVMBuilderRef, instruction: LLVMValueRef);
    fn LLVMDisposeBuilder(builder: LLVMBuilderRef);

    // IRReader.h, BitReader.h, BitWriter.h, Analysis.h and Linker.h
    fn LLVMParseIRInContext2(context: LLVMContextRef, buffer: LLVMMemoryBufferRef, module: *mut LLVMModuleRef, error: *mut *mut c_char) -> LLVMBool;
    fn LLVMParseBitcodeInContext2(context: LLVMContextRef, buffer: LLVMMemoryBufferRef, module: *mut LLVMModuleRef) -> LLVMBool;
    fn LLVMWriteBitcodeToMemoryBuffer(module: LLVMModuleRef) -> LLVMMemoryBufferRef;
    fn LLVMVerifyModule(module: LLVMModuleRef, action: c_int, message: *mut *mut c_char) -> LLVMBool;
    fn LLVMLinkModules2(destination: LLVMModuleRef, source: LLVMModuleRef) -> LLVMBool;

    // DebugInfo.h
    fn LLVMDebugMetadataVersion() -> c_uint;
    fn LLVMGetModuleDebugMetadataVersion(module: LLVMModuleRef) -> c_uint;
    fn LLVMStripModuleDebugInfo(module: LLVMModuleRef) -> LLVMBool;
    fn LLVMCreateDIBuilder(module: LLVMModuleRef) -> LLVMDIBuilderRef;
    fn LLVMDIBuilderFinalize(builder: LLVMDIBuilderRef);
    fn LLVMDisposeDIBuilder(builder: LLVMDIBuilderRef);
    fn LLVMDIBuilderCreateFile(builder: LLVMDIBuilderRef, name: *const c_char, name_length: usize, directory: *const c_char, directory_length: usize) -> LLVMMetadataRef;
    fn LLVMDIBuilderCreateCompileUnit(builder: LLVMDIBuilderRef, language: c_int, file: LLVMMetadataRef, producer: *const c_char, producer_length: usize, optimized: LLVMBool, flags: *const c_char, flags_length: usize, runtime_version: c_uint, split_name: *const c_char, split_name_length: usize, emission: c_int, dwo_id: c_uint, split_inlining: LLVMBool, for_profiling: LLVMBool, sysroot: *const c_char, sysroot_length: usize, sdk: *const c_char, sdk_length: usize) -> LLVMMetadataRef;
    fn LLVMDIBuilderCreateSubroutineType(builder: LLVMDIBuilderRef, file: LLVMMetadataRef, types: *mut LLVMMetadataRef, count: c_uint, flags: c_int) -> LLVMMetadataRef;
    fn LLVMDIBuilderCreateFunction(builder: LLVMDIBuilderRef, scope: LLVMMetadataRef, name: *const c_char, name_length: usize, linkage_name: *const c_char, linkage_name_length: usize, file: LLVMMetadataRef, line: c_uint, ty: LLVMMetadataRef, local: LLVMBool, definition: LLVMBool, scope_line: c_uint, flags: c_int, optimized: LLVMBool) -> LLVMMetadataRef;
    fn LLVMDIBuilderCreateLexicalBlockFile(builder: LLVMDIBuilderRef, scope: LLVMMetadataRef, file: LLVMMetadataRef, discriminator: c_uint) -> LLVMMetadataRef;
    fn LLVMDIBuilderCreateDebugLocation(context: LLVMContextRef, line: c_uint, column: c_uint, scope: LLVMMetadataRef, inlined_at: LLVMMetadataRef) -> LLVMMetadataRef;
    fn LLVMGetSubprogram(function: LLVMValueRef) -> LLVMMetadataRef;
    fn LLVMSetSubprogram(function: LLVMValueRef, subprogram: LLVMMetadataRef);
    fn LLVMInstructionSetDebugLoc(instruction: LLVMValueRef, location: LLVMMetadataRef);

    // Transforms/PassBuilder.h
    fn LLVMRunPasses(module: LLVMModuleRef, pipeline: *const c_char, machine: LLVMTargetMachineRef, options: LLVMPassBuilderOptionsRef) -> LLVMErrorRef;
    fn LLVMRunPassesOnFunction(function: LLVMValueRef, pipeline: *const c_char, machine: LLVMTargetMachineRef, options: LLVMPassBuilderOptionsRef) -> LLVMErrorRef;
    fn LLVMCreatePassBuilderOptions() -> LLVMPassBuilderOptionsRef;
    fn LLVMDisposePassBuilderOptions(options: LLVMPassBuilderOptionsRef);
    fn LLVMPassBuilderOptionsSetAAPipeline(options: LLVMPassBuilderOptionsRef, pipeline: *const c_char);
    fn LLVMPassBuilderOptionsSetLoopInterleaving(options: LLVMPassBuilderOptionsRef, on: LLVMBool);
    fn LLVMPassBuilderOptionsSetLoopUnrolling(options: LLVMPassBuilderOptionsRef, on: LLVMBool);
    fn LLVMPassBuilderOptionsSetMergeFunctions(options: LLVMPassBuilderOptionsRef, on: LLVMBool);
    fn LLVMPassBuilderOptionsSetInlinerThreshold(options: LLVMPassBuilderOptionsRef, threshold: c_int);

    // Target.h
    fn LLVMGetModuleDataLayout(module: LLVMModuleRef) -> LLVMTargetDataRef;
    fn LLVMCopyStringRepOfTargetData(layout: LLVMTargetDataRef) -> *mut c_char;
    fn LLVMDisposeTargetData(layout: LLVMTargetDataRef);
    fn LLVMByteOrder(layout: LLVMTargetDataRef) -> c_int;
    fn LLVMPointerSize(layout: LLVMTargetDataRef) -> c_uint;
    fn LLVMABIAlignmentOfType(layout: LLVMTargetDataRef, ty: LLVMTypeRef) -> c_uint;

    // TargetMachine.h: machines
    fn LLVMCreateTargetMachineOptions() -> LLVMTargetMachineOptionsRef;
    fn LLVMDisposeTargetMachineOptions(options: LLVMTargetMachineOptionsRef);
    fn LLVMTargetMachineOptionsSetCPU(options: LLVMTargetMachineOptionsRef, cpu: *const c_char);
    fn LLVMTargetMachineOptionsSetFeatures(options: LLVMTargetMachineOptionsRef, features: *const c_char);
    fn LLVMTargetMachineOptionsSetABI(options: LLVMTargetMachineOptionsRef, abi: *const c_char);
    fn LLVMTargetMachineOptionsSetCodeGenOptLevel(options: LLVMTargetMachineOptionsRef, level: c_int);
    fn LLVMTargetMachineOptionsSetRelocMode(options: LLVMTargetMachineOptionsRef, model: c_int);
    fn LLVMTargetMachineOptionsSetCodeModel(options: LLVMTargetMachineOptionsRef, model: c_int);
    fn LLVMCreateTargetMachineWithOptions(target: LLVMTargetRef, triple: *const c_char, options: LLVMTargetMachineOptionsRef) -> LLVMTargetMachineRef;
    fn LLVMDisposeTargetMachine(machine: LLVMTargetMachineRef);
    fn LLVMSetTargetMachineAsmVerbosity(machine: LLVMTargetMachineRef, verbose: LLVMBool);
    fn LLVMCreateTargetDataLayout(machine: LLVMTargetMachineRef) -> LLVMTargetDataRef;
    fn LLVMTargetMachineEmitToMemoryBuffer(machine: LLVMTargetMachineRef, module: LLVMModuleRef, kind: c_int, error: *mut *mut c_char, output: *mut LLVMMemoryBufferRef) -> LLVMBool;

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
    fn LLVMGetHostCPUName() -> *mut c_char;
    fn LLVMGetHostCPUFeatures() -> *mut c_char;

    // Disassembler.h. The two callbacks may be null.
    fn LLVMCreateDisasmCPUFeatures(triple: *const c_char, cpu: *const c_char, features: *const c_char, info: *mut c_void, tag_type: c_int, get_op_info: *const c_void, symbol_lookup: *const c_void) -> LLVMDisasmContextRef;
    fn LLVMSetDisasmOptions(context: LLVMDisasmContextRef, options: u64) -> c_int;
    fn LLVMDisasmInstruction(context: LLVMDisasmContextRef, bytes: *mut u8, length: u64, address: u64, text: *mut c_char, capacity: usize) -> usize;
    fn LLVMDisasmDispose(context: LLVMDisasmContextRef);

    // Core.h, for the JIT: types
    fn LLVMInt32TypeInContext(context: LLVMContextRef) -> LLVMTypeRef;
    fn LLVMGetIntTypeWidth(ty: LLVMTypeRef) -> c_uint;
    fn LLVMGetPointerAddressSpace(ty: LLVMTypeRef) -> c_uint;
    fn LLVMGetReturnType(ty: LLVMTypeRef) -> LLVMTypeRef;
    fn LLVMIsFunctionVarArg(ty: LLVMTypeRef) -> LLVMBool;

    // Core.h, for the JIT: values and their uses
    fn LLVMGetValueKind(value: LLVMValueRef) -> c_int;
    fn LLVMPrintValueToString(value: LLVMValueRef) -> *mut c_char;
    fn LLVMSetValueName2(value: LLVMValueRef, name: *const c_char, length: usize);
    fn LLVMReplaceAllUsesWith(old: LLVMValueRef, new: LLVMValueRef);
    fn LLVMGetOperandUse(user: LLVMValueRef, index: c_uint) -> LLVMUseRef;
    fn LLVMIsUndef(value: LLVMValueRef) -> LLVMBool;
    fn LLVMIsAConstant(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMIsAConstantExpr(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMIsAFunction(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMIsAGlobalAlias(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMIsACallInst(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMIsAInvokeInst(value: LLVMValueRef) -> LLVMValueRef;
    fn LLVMConstNull(ty: LLVMTypeRef) -> LLVMValueRef;
    fn LLVMGetConstOpcode(expression: LLVMValueRef) -> c_int;
    fn LLVMGetAlignment(value: LLVMValueRef) -> c_uint;

    // Core.h, for the JIT: globals
    fn LLVMGetFirstGlobalAlias(module: LLVMModuleRef) -> LLVMValueRef;
    fn LLVMGetNextGlobalAlias(alias: LLVMValueRef) -> LLVMValueRef;
    fn LLVMGetFirstGlobalIFunc(module: LLVMModuleRef) -> LLVMValueRef;
    fn LLVMGetNextGlobalIFunc(ifunc: LLVMValueRef) -> LLVMValueRef;
    fn LLVMAliasGetAliasee(alias: LLVMValueRef) -> LLVMValueRef;
    fn LLVMGlobalGetValueType(global: LLVMValueRef) -> LLVMTypeRef;
    fn LLVMGetVisibility(global: LLVMValueRef) -> c_int;
    fn LLVMAddGlobalInAddressSpace(module: LLVMModuleRef, ty: LLVMTypeRef, name: *const c_char, space: c_uint) -> LLVMValueRef;
    fn LLVMIsGlobalConstant(variable: LLVMValueRef) -> LLVMBool;
    fn LLVMSetGlobalConstant(variable: LLVMValueRef, constant: LLVMBool);
    fn LLVMIsThreadLocal(variable: LLVMValueRef) -> LLVMBool;
    fn LLVMSetThreadLocalMode(variable: LLVMValueRef, mode: c_int);

    // Core.h, for the JIT: functions
    fn LLVMAddFunction(module: LLVMModuleRef, name: *const c_char, ty: LLVMTypeRef) -> LLVMValueRef;
    fn LLVMDeleteFunction(function: LLVMValueRef);
    fn LLVMGetNamedFunctionWithLength(module: LLVMModuleRef, name: *const c_char, length: usize) -> LLVMValueRef;
    fn LLVMCountParams(function: LLVMValueRef) -> c_uint;
    fn LLVMGetParam(function: LLVMValueRef, index: c_uint) -> LLVMValueRef;
    fn LLVMSetFunctionCallConv(function: LLVMValueRef, convention: c_uint);
    fn LLVMGetAttributeCountAtIndex(function: LLVMValueRef, index: c_uint) -> c_uint;
    fn LLVMGetAttributesAtIndex(function: LLVMValueRef, index: c_uint, attributes: *mut LLVMAttributeRef);

    // Core.h, for the JIT: metadata
    fn LLVMGetNamedMetadataNumOperands(module: LLVMModuleRef, name: *const c_char) -> c_uint;
    fn LLVMGetNamedMetadataOperands(module: LLVMModuleRef, name: *const c_char, operands: *mut LLVMValueRef);
    fn LLVMGetMDString(value: LLVMValueRef, length: *mut c_uint) -> *const c_char;
    fn LLVMValueAsMetadata(value: LLVMValueRef) -> LLVMMetadataRef;
    fn LLVMReplaceMDNodeOperandWith(node: LLVMValueRef, index: c_uint, operand: LLVMMetadataRef);
}
