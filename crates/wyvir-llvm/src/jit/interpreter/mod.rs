//! LLVM's interpreter, behind a check of what it can run.

mod support;

use std::ffi::OsStr;
use std::mem::ManuallyDrop;
use std::{fmt, ptr};

use super::program::CommandLine;
use super::{JitError, Result, Signature, Value, ValueType, dynamic, processor};
use crate::ffi::interpreter::*;
use crate::ffi::*;
use crate::{Error, LlvmModule, TargetMachine, ToLlvm};

/// Runs one module without generating code, hundreds of times more slowly than an
/// [`Engine`](super::Engine).
///
/// It handles integers, `float`, `double`, pointers, and vectors and structs of those. Of the C
/// library it has only `printf`, `fprintf`, `sprintf`, `scanf`, `sscanf`, `memcpy`, `memset`, `exit`
/// and `abort`. A module that needs more is refused, with the name of what it needs.
///
/// ```
/// use wyvir_llvm::LlvmModule;
/// use wyvir_llvm::jit::{Interpreter, Value};
///
/// let text = "define i64 @sum(i64 %a, i64 %b) {\n %r = add i64 %a, %b\n ret i64 %r\n}";
/// let mut interpreter = Interpreter::new(&LlvmModule::parse(text, "sum.ll")?)?;
/// // SAFETY: `sum` only adds.
/// assert_eq!(unsafe { interpreter.call("sum", &[17.into(), 42.into()])? }, Value::Int(59));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Interpreter {
    /// It owns LLVM's module, and `module` the context.
    engine: LLVMExecutionEngineRef,
    module: ManuallyDrop<LlvmModule>,
    constructed: bool,
}

// SAFETY: the engine is reachable only through this value, and LLVM ties it to no thread.
unsafe impl Send for Interpreter {}

impl Interpreter {
    /// Verifies a module, checks that the interpreter can run all of it, and sets up its variables.
    pub fn new(module: &impl ToLlvm) -> Result<Self> {
        let mut module = module.to_llvm()?;
        processor::check_module(&module.triple()?)?;
        TargetMachine::host()?.admit(&mut module)?;
        // SAFETY: the module is live and valid.
        module.with_raw(|module| Ok(unsafe { support::check(module) }))??;
        let engine = module.with_raw(|module| {
            let (mut engine, mut error) = (ptr::null_mut(), ptr::null_mut());
            // SAFETY: the module is live, and `drop` has the engine free it before its context goes.
            unsafe {
                LLVMLinkInInterpreter();
                match LLVMCreateInterpreterForModule(&mut engine, module, &mut error) {
                    0 => Ok(engine),
                    _ => Err(Error::Fatal(take_message(error))),
                }
            }
        })?;
        Ok(Self { engine, module: ManuallyDrop::new(module), constructed: false })
    }

    /// The signature of the function that the module defines as `name`.
    pub fn signature(&self, name: &str) -> Result<Signature> {
        Ok(self.find(name)?.1)
    }

    /// Calls a function once `arguments` are found to suit its signature. Runs the static
    /// constructors, if they have not run.
    ///
    /// # Safety
    /// The call, the constructors and the destructors must be sound to run: loads and stores are real.
    pub unsafe fn call(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        let (function, signature) = self.find(name)?;
        let refuse = |reason| JitError::Call { name: name.into(), reason };
        let mut slots = dynamic::Slots::new();
        dynamic::pack(name, &signature, arguments, &mut slots)?;
        let Signature { params, result, .. } = signature;
        if params.iter().chain([&result]).any(|passed| matches!(passed.ty, ValueType::Int(65..))) {
            return Err(refuse("the interpreter passes integers of at most 64 bits".into()));
        }
        let construct = !std::mem::replace(&mut self.constructed, true);
        // SAFETY: the caller's promise; the values have the parameters' types, and are ours to free.
        Ok(self.module.with_raw(|_| unsafe {
            if construct {
                LLVMRunStaticConstructors(self.engine);
            }
            let generic = |(n, (param, &bits)): (usize, (&super::Passed, &u128))| {
                let ty = LLVMTypeOf(LLVMGetParam(function, n as c_uint));
                match Value::from_bits(*param, bits) {
                    Value::Float(value) => LLVMCreateGenericValueOfFloat(ty, value),
                    Value::Pointer(address) => LLVMCreateGenericValueOfPointer(address as _),
                    _ => {
                        let unused = u64::BITS - LLVMGetIntTypeWidth(ty);
                        LLVMCreateGenericValueOfInt(ty, (bits as u64) << unused >> unused, 0)
                    }
                }
            };
            let mut values: Vec<_> = params.iter().zip(&slots).enumerate().map(generic).collect();
            let count = values.len() as c_uint;
            let returned = LLVMRunFunction(self.engine, function, count, values.as_mut_ptr());
            let value = match result.ty {
                ValueType::Void => Value::Void,
                ValueType::Pointer => LLVMGenericValueToPointer(returned).into(),
                ValueType::Float | ValueType::Double => {
                    let ty = LLVMGetReturnType(LLVMGlobalGetValueType(function));
                    LLVMGenericValueToFloat(ty, returned).into()
                }
                _ => Value::from_bits(result, LLVMGenericValueToInt(returned, 0).into()),
            };
            values.into_iter().chain([returned]).for_each(|value| LLVMDisposeGenericValue(value));
            Ok(value)
        })?)
    }

    /// Runs `main` as [`Code::run_main`](super::Code::run_main) does.
    ///
    /// # Safety
    /// Runs the module, which can do anything.
    pub unsafe fn run_main(&mut self, arguments: &[impl AsRef<OsStr>]) -> Result<i32> {
        let signature = self.signature("main")?;
        let command_line = CommandLine::new(arguments, Some(&signature))?;
        // SAFETY: the caller's promise.
        Ok(match unsafe { self.call("main", &command_line.values()[..signature.params.len()])? } {
            Value::Int(result) => command_line.status(result as i32),
            _ => 0,
        })
    }

    fn find(&self, name: &str) -> Result<(LLVMValueRef, Signature)> {
        // SAFETY: the engine keeps the module alive.
        let found = self.module.with_raw(|module| unsafe {
            let function = LLVMGetNamedFunctionWithLength(module, name.as_ptr().cast(), name.len());
            let defined = !function.is_null() && LLVMIsDeclaration(function) == 0;
            Ok(defined.then(|| (function, Signature::read(function))))
        })?;
        found.ok_or_else(|| JitError::NotFound(name.into()))
    }
}

impl Drop for Interpreter {
    fn drop(&mut self) {
        // SAFETY: whoever had the constructors run allowed the destructors. The engine is ours.
        let freed = self.module.with_raw(|_| unsafe {
            if self.constructed {
                LLVMRunStaticDestructors(self.engine);
            }
            LLVMDisposeExecutionEngine(self.engine);
            Ok(())
        });
        if freed.is_ok() {
            // SAFETY: it is not used again, and now frees only the context.
            unsafe { ManuallyDrop::drop(&mut self.module) };
        }
    }
}

impl fmt::Debug for Interpreter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Interpreter").field(&*self.module).finish()
    }
}
