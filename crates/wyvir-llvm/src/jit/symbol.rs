//! The handle on one function or variable of loaded code.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::dynamic::{self, Adapter};
use super::link::{Definition, Kind, Location};
use super::runtime::tls;
use super::unit::Unit;
use super::{Function, FunctionPointer, JitError, Result, Signature, Value};

/// A function or variable of loaded code, which it keeps loaded.
///
/// ```
/// use wyvir_llvm::LlvmModule;
/// use wyvir_llvm::jit::Engine;
///
/// let code = Engine::new()?.compile(LlvmModule::parse("@count = global i64 7", "")?)?;
/// let count = code.symbol("count")?;
/// // SAFETY: it is an integer, and no other thread has it.
/// unsafe {
///     count.write(count.read::<i64>()? * 6)?;
///     assert_eq!(count.read::<i64>()?, 42);
///     assert!(count.read::<i32>().is_err());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Symbol {
    unit: Arc<Unit>,
    name: Box<str>,
    location: Location,
    size: usize,
    signature: Option<Signature>,
    /// For calls that pass the fixed parameters alone.
    adapter: OnceLock<Adapter>,
}

impl Symbol {
    pub(super) fn new(unit: &Arc<Unit>, name: &str, definition: &Definition) -> Self {
        Self {
            unit: unit.clone(),
            name: name.into(),
            location: definition.bound,
            size: definition.size as usize,
            signature: unit.signature(name.as_bytes()).cloned(),
            adapter: OnceLock::new(),
        }
    }

    pub(super) fn exported(unit: &Arc<Unit>, name: &str) -> Result<Self> {
        let export = unit.export(name.as_bytes()).ok_or_else(|| JitError::NotFound(name.into()))?;
        Ok(Self::new(unit, name, export))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its address, which is valid while the code is loaded. That of a thread-local variable is the
    /// calling thread's.
    ///
    /// Asking runs no [constructors](super::Code::run_constructors).
    pub fn address(&self) -> *mut () {
        let Location { address, kind } = self.location;
        match kind {
            // SAFETY: the unit keeps the template alive.
            Kind::ThreadLocal { template } => unsafe { tls::address_in(template, address).cast() },
            _ => address as _,
        }
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether it is a function.
    pub fn is_function(&self) -> bool {
        self.location.kind == Kind::Function
    }

    /// A function's signature, unless it came from an object file.
    pub fn signature(&self) -> Option<&Signature> {
        self.signature.as_ref()
    }

    /// A handle that calls the function as the type `F`, which is checked against its signature.
    /// Runs the static constructors that have not run.
    ///
    /// # Safety
    /// The constructors and destructors must be sound to run, and the function sound to call with
    /// any arguments, unless `F` is an `unsafe` type. If the signature is not known, `F` must be it.
    pub unsafe fn function<F: FunctionPointer>(&self) -> Result<Function<F>> {
        let address = self.function_address()?;
        if let Some(signature) = &self.signature {
            signature
                .check_called_as(&F::signature())
                .map_err(|reason| self.refuse_call(reason))?;
        }
        // SAFETY: the caller's promise.
        unsafe { self.unit.initialise() };
        Ok(Function::new(address, self.unit.clone()))
    }

    /// Calls the function, in any calling convention, once `arguments` are found to suit its
    /// signature. Runs the static constructors that have not run.
    ///
    /// # Safety
    /// The call, the constructors and the destructors must be sound to run.
    #[inline]
    pub unsafe fn call(&self, arguments: &[Value]) -> Result<Value> {
        let address = self.function_address()?;
        let unknown = || self.refuse_call("its signature is not known; use a typed handle".into());
        let signature = self.signature.as_ref().ok_or_else(unknown)?;
        let mut slots = dynamic::Slots::new();
        dynamic::pack(&self.name, signature, arguments, &mut slots)?;
        let adapter = match (&arguments[signature.params.len()..], self.adapter.get()) {
            ([], Some(&adapter)) => adapter,
            ([], None) => {
                Adapter::of(signature, &[]).map(|new| *self.adapter.get_or_init(|| new))?
            }
            (extra, _) => Adapter::of(signature, extra)?,
        };
        // SAFETY: the caller's promise; the adapter and the slots are both for this call.
        unsafe {
            self.unit.initialise();
            Ok(Value::from_bits(signature.result, adapter.call(address, &slots)))
        }
    }

    /// The variable's value, as a type of its size.
    ///
    /// # Safety
    /// Its bytes are a valid `T`, and no other thread is writing to it.
    pub unsafe fn read<T: Copy>(&self) -> Result<T> {
        // SAFETY: the size has been checked; the rest is the caller's promise.
        Ok(unsafe { self.variable::<T>()?.read_unaligned() })
    }

    /// Sets the variable, which is not a constant, to a value of its size.
    ///
    /// # Safety
    /// The code can take the value, and no other thread is using the variable.
    pub unsafe fn write<T: Copy>(&self, value: T) -> Result<()> {
        if self.location.kind == Kind::Constant {
            return Err(self.refuse_access("it is a constant".into()));
        }
        // SAFETY: the size has been checked; the rest is the caller's promise.
        unsafe { self.variable::<T>()?.write_unaligned(value) };
        Ok(())
    }

    fn variable<T>(&self) -> Result<*mut T> {
        if self.is_function() {
            return Err(self.refuse_access("it is a function, not a variable".into()));
        }
        if self.size != size_of::<T>() {
            let (size, ty, asked) = (self.size, std::any::type_name::<T>(), size_of::<T>());
            return Err(self.refuse_access(format!("it has {size} bytes, and `{ty}` has {asked}")));
        }
        Ok(self.address().cast())
    }

    #[inline]
    pub(super) fn function_address(&self) -> Result<usize> {
        match self.location.kind {
            Kind::Function | Kind::Untyped => Ok(self.location.address),
            _ => Err(JitError::NotAFunction(self.name().into())),
        }
    }

    fn refuse_call(&self, reason: String) -> JitError {
        JitError::Call { name: self.name().into(), reason }
    }

    fn refuse_access(&self, reason: String) -> JitError {
        JitError::Access { name: self.name().into(), reason }
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Symbol").field(&self.name).field(&self.address()).finish()
    }
}
