//! Symbols from outside loaded code: the host's, its libraries', and the language runtimes'.

use std::ffi::{CStr, CString, OsStr, c_void};
use std::sync::{Arc, OnceLock};

use libloading::os::unix::{Library as Opened, RTLD_LOCAL, RTLD_NOW};
use rustc_hash::FxHashMap;

use super::exits::Exits;
use super::glibc::dlvsym;
use super::lock::Lock;
use super::{floats, tls};
use crate::jit::link::Location;
use crate::jit::{JitError, Result};

/// A function that supplies the addresses of symbols.
pub(crate) type Resolver = dyn Fn(&str) -> Option<*const ()> + Send + Sync;

/// The libraries that a C or C++ compiler would link by itself, each opened when first searched.
static RUNTIMES: [(&str, OnceLock<Option<Library>>); 4] = [
    ("libm.so.6", OnceLock::new()),
    ("libgcc_s.so.1", OnceLock::new()),
    ("libatomic.so.1", OnceLock::new()),
    ("libstdc++.so.6", OnceLock::new()),
];

/// A shared library that is never closed, or the process as a whole.
#[derive(Clone, Copy)]
pub(crate) struct Library(*mut c_void);

// SAFETY: the dynamic loader's handles may be used from any thread.
unsafe impl Send for Library {}
// SAFETY: as for `Send`.
unsafe impl Sync for Library {}

impl Library {
    const PROCESS: Self = Self(libc::RTLD_DEFAULT);

    /// # Safety
    /// Runs the library's initialisers.
    unsafe fn open(path: &OsStr) -> Result<Self, libloading::Error> {
        // SAFETY: the caller's promise.
        Ok(Self(unsafe { Opened::open(Some(path), RTLD_NOW | RTLD_LOCAL) }?.into_raw()))
    }

    /// A symbol's address; for a thread-local variable, that of the calling thread's copy.
    pub(crate) fn find(self, name: &CStr) -> Option<usize> {
        // `__builtin_cpu_supports` uses these, which libgcc_s exports only to those who ask by version.
        let retired = matches!(name.to_bytes(), b"__cpu_model" | b"__cpu_indicator_init");
        // SAFETY: the handle is open for good, and the names are C strings.
        let address = unsafe {
            match libc::dlsym(self.0, name.as_ptr()) {
                none if none.is_null() && retired => {
                    dlvsym(self.0, name.as_ptr(), c"GCC_4.8.0".as_ptr())
                }
                address => address,
            }
        };
        (!address.is_null()).then_some(address as usize)
    }
}

/// What one engine's user has supplied.
#[derive(Default)]
pub(crate) struct Host {
    defined: Lock<FxHashMap<Box<[u8]>, usize>>,
    libraries: Lock<Vec<Library>>,
    resolver: Option<Arc<Resolver>>,
}

impl Host {
    pub(crate) fn new(resolver: Option<Arc<Resolver>>) -> Self {
        Self { resolver, ..Self::default() }
    }

    pub(crate) fn define(&self, name: &str, address: usize) {
        self.defined.with(|defined| defined.insert(name.as_bytes().into(), address));
    }

    /// # Safety
    /// Runs the library's initialisers.
    pub(crate) unsafe fn load_library(&self, path: &OsStr) -> Result<()> {
        // SAFETY: the caller's promise.
        let library = unsafe { Library::open(path) }
            .map_err(|error| JitError::Library { path: path.into(), reason: error.to_string() })?;
        self.libraries.with(|libraries| libraries.push(library));
        Ok(())
    }

    /// A function or variable for the code that `exits` belongs to: the user's own, one that
    /// stands in for the C library's, or a library's.
    pub(crate) fn find(&self, name: &[u8], exits: &Arc<Exits>) -> Result<Option<Location>> {
        let defined = self.defined.with(|defined| defined.get(name).copied());
        let resolved = || Some(self.resolver.as_ref()?(str::from_utf8(name).ok()?)? as usize);
        if let Some(supplied) = defined.or_else(resolved) {
            return Ok(Some(Location::at(supplied)));
        }
        let found = exits
            .find(name)?
            .or((name == b"__tls_get_addr").then_some(tls::address as *const () as usize))
            .or_else(|| floats::find(name))
            .or_else(|| Some(self.search(&CString::new(name).ok()?)?.1));
        Ok(found.map(Location::at))
    }

    /// A thread-local variable of a library or of the process.
    pub(crate) fn find_thread_local(&self, name: &[u8]) -> Option<tls::Template> {
        let name = CString::new(name).ok()?;
        Some(tls::Template::Shared { library: self.search(&name)?.0, name })
    }

    fn search(&self, name: &CStr) -> Option<(Library, usize)> {
        let runtimes = RUNTIMES.iter().filter_map(|(file, library)| {
            // SAFETY: these are the system's own runtime libraries.
            *library.get_or_init(|| unsafe { Library::open(file.as_ref()) }.ok())
        });
        let loaded = self.libraries.with(|libraries| libraries.clone());
        let mut libraries = loaded.into_iter().chain([Library::PROCESS]).chain(runtimes);
        libraries.find_map(|library| Some((library, library.find(name)?)))
    }
}
