//! Finds libLLVM and opens it, once for the process.

pub(crate) mod search;

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use libloading::Library;
use wyvir_target::Backend;

use crate::process::{Busy, alone};
use crate::protect::{on_fatal_error, protect};
use crate::{Error, Result, ffi};

/// The environment variable that names the one library to use.
const OVERRIDE: &str = "WYVIR_LIBLLVM";

static BUNDLED: OnceLock<PathBuf> = OnceLock::new();
static LOADED: OnceLock<Loaded> = OnceLock::new();

/// The libLLVM of this process.
///
/// Everything that needs LLVM loads it on first use, so call [`Llvm::load`] only to ask about it,
/// or to learn early that there is none.
///
/// ```
/// let llvm = wyvir_llvm::Llvm::load()?;
/// assert!(llvm.version().major >= 22);
/// assert!(llvm.path().is_file());
/// # Ok::<(), wyvir_llvm::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Llvm(&'static Loaded);

#[derive(Debug)]
struct Loaded {
    library: Library,
    path: PathBuf,
    origin: Origin,
    version: Version,
}

/// A release of LLVM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The 22 of 22.1.8.
    pub major: u32,
    /// The 1 of 22.1.8.
    pub minor: u32,
    /// The 8 of 22.1.8.
    pub patch: u32,
}

/// Where a libLLVM came from, in the order of the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// `WYVIR_LIBLLVM` names it.
    Environment,
    /// The program ships it: see [`Llvm::set_bundled`].
    Bundled,
    /// It is part of a Rust toolchain.
    RustToolchain,
    /// It is installed on the system.
    System,
}

/// A place where the search for libLLVM failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// The file or directory.
    pub path: PathBuf,
    /// Why it was looked at.
    pub origin: Origin,
    /// Why it would not do.
    pub reason: String,
}

impl Llvm {
    /// The release whose IR Wyvir writes, which is the oldest that it can use.
    pub const OLDEST_MAJOR: u32 = 22;

    /// The triple of this process.
    pub const HOST_TRIPLE: &str = env!("WYVIR_HOST_TRIPLE");

    /// Returns the process's libLLVM, finding and opening it on the first call.
    ///
    /// If `WYVIR_LIBLLVM` is set, only that file is tried. Otherwise the order is the
    /// [bundled](Llvm::set_bundled) copy, the Rust toolchains', then the system's, newest first.
    pub fn load() -> Result<Llvm> {
        if let Some(loaded) = LOADED.get() {
            return Ok(Llvm(loaded));
        }
        let _busy = Busy::enter();
        // Threads may race to here. They all find the same file, which the system opens once.
        let found = find().map_err(Error::NoLlvm)?;
        Ok(Llvm(LOADED.get_or_init(|| found.prepare())))
    }

    /// Names a copy of libLLVM that ships with the program, as the Python wheel's does.
    ///
    /// Opens nothing. Returns false, and has no effect, once a copy is named or LLVM is loaded.
    pub fn set_bundled(path: impl Into<PathBuf>) -> bool {
        LOADED.get().is_none() && BUNDLED.set(path.into()).is_ok()
    }

    /// The file that was opened.
    pub fn path(self) -> &'static Path {
        &self.0.path
    }

    /// Which step of the search found it.
    pub fn origin(self) -> Origin {
        self.0.origin
    }

    /// Its release.
    pub fn version(self) -> Version {
        self.0.version
    }

    /// The triple of this process.
    pub fn host_triple(self) -> &'static str {
        Llvm::HOST_TRIPLE
    }

    /// LLVM's name for this machine's CPU.
    pub fn host_cpu(self) -> Result<String> {
        // SAFETY: the message is ours to free.
        protect(|| Ok(unsafe { ffi::take_message(ffi::LLVMGetHostCPUName()) }))
    }

    /// What this machine's CPU has and lacks, as a feature string such as `+avx2,-avx512f`.
    pub fn host_features(self) -> Result<String> {
        // SAFETY: the message is ours to free.
        protect(|| Ok(unsafe { ffi::take_message(ffi::LLVMGetHostCPUFeatures()) }))
    }

    /// Sets one of LLVM's command-line options, such as `-force-vector-width=4`, for the rest of the
    /// process. LLVM ignores one that it does not know.
    ///
    /// It waits until no other thread is inside LLVM, which reads its options without a lock.
    pub fn set_option(self, option: &str) -> Result<()> {
        let name = option.trim_start_matches('-');
        if ["help", "version"].iter().any(|fatal| name.starts_with(fatal)) || name == "h" {
            return Err(Error::Misuse(format!("LLVM would end the process on `{option}`")));
        }
        let option = ffi::c_string(option)?;
        let arguments = [c"wyvir".as_ptr(), option.as_ptr()];
        alone(|| {
            protect(|| {
                // SAFETY: the count is the array's, and no other thread is inside LLVM.
                unsafe { ffi::LLVMParseCommandLineOptions(2, arguments.as_ptr(), c"".as_ptr()) };
                Ok(())
            })
        })
    }

    pub(crate) fn symbol(self, name: &str) -> Option<*mut c_void> {
        self.0.function(name)
    }

    /// Calls one of LLVM's `void LLVMInitialize..(void)` functions, if this build has it.
    pub(crate) fn initialize(self, name: &str) {
        self.0.initialize(name);
    }
}

impl Loaded {
    fn function<F: Copy>(&self, name: &str) -> Option<F> {
        // SAFETY: the address is only copied, and calling it is unsafe in turn.
        unsafe { self.library.get::<F>(name.as_bytes()) }.ok().map(|symbol| *symbol)
    }

    fn initialize(&self, name: &str) {
        if let Some(initialize) = self.function::<unsafe extern "C" fn()>(name) {
            // SAFETY: it takes nothing, and callers run each one once.
            unsafe { initialize() }
        }
    }

    /// Sets LLVM's process-wide state, before any other thread can reach the library.
    fn prepare(self) -> Loaded {
        type Install = unsafe extern "C" fn(unsafe extern "C" fn(*const c_char));
        type SetFlags = unsafe extern "C" fn(c_int, *const *const c_char, *const c_char);
        if let Some(install) = self.function::<Install>("LLVMInstallFatalErrorHandler") {
            // SAFETY: the handler has the signature that LLVM calls.
            unsafe { install(on_fatal_error) }
        }
        // Otherwise LLVM's readers verify any module that has debug info, print what is wrong to
        // standard error, and die. `LlvmModule` does their checks itself, and returns the message.
        let flags = [c"wyvir".as_ptr(), c"-disable-auto-upgrade-debug-info".as_ptr()];
        if let Some(set_flags) = self.function::<SetFlags>("LLVMParseCommandLineOptions") {
            // SAFETY: the count is the array's, and the strings are static.
            unsafe { set_flags(flags.len() as c_int, flags.as_ptr(), c"".as_ptr()) }
        }
        // Only names are registered here. The list of targets never changes afterwards.
        for backend in Backend::ALL {
            self.initialize(&format!("LLVMInitialize{}TargetInfo", backend.name()));
        }
        self
    }
}

/// Opens the first library of the search that will do.
fn find() -> Result<Loaded, Vec<Attempt>> {
    let mut attempts: Vec<Attempt> = Vec::new();
    let mut consider = |path: &Path, origin, objection: Option<String>| {
        if attempts.iter().any(|tried| tried.path == path) {
            return None;
        }
        let outcome = objection.map_or_else(|| open(path, origin), Err);
        outcome.map_err(|reason| attempts.push(Attempt { path: path.into(), origin, reason })).ok()
    };
    let found = match std::env::var_os(OVERRIDE).filter(|path| !path.is_empty()) {
        Some(path) => consider(path.as_ref(), Origin::Environment, None),
        None => {
            BUNDLED.get().and_then(|path| consider(path, Origin::Bundled, None)).or_else(|| {
                search::directories().find_map(|(origin, directories)| {
                    let libraries = search::libraries(&directories);
                    if libraries.is_empty() {
                        let nothing = || Some("no libLLVM there".to_owned());
                        return directories
                            .iter()
                            .find_map(|path| consider(path, origin, nothing()));
                    }
                    // One whose name says that it is too old is never opened.
                    let mut libraries = libraries.into_iter();
                    libraries
                        .find_map(|(path, major)| consider(&path, origin, major.and_then(too_old)))
                })
            })
        }
    };
    found.ok_or(attempts)
}

fn too_old(major: u32) -> Option<String> {
    (major < Llvm::OLDEST_MAJOR).then(|| format!("LLVM {major} is too old"))
}

fn open(path: &Path, origin: Origin) -> Result<Loaded, String> {
    // An absolute path, so that the dynamic linker does no search of its own.
    let path = path.canonicalize().map_err(|error| error.to_string())?;

    // SAFETY: opening runs the library's initialisers, and it is trusted as the program itself is:
    // it comes from the user or from an installation directory. The signatures are the headers'.
    unsafe {
        let library = Library::new(&path).map_err(|error| {
            error.to_string().trim_start_matches(&format!("{}: ", path.display())).to_owned()
        })?;
        let get_version = *library
            .get::<unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint)>(b"LLVMGetVersion")
            .map_err(|_| "not a libLLVM, or one older than 16")?;
        let mut version = Version { major: 0, minor: 0, patch: 0 };
        get_version(&mut version.major, &mut version.minor, &mut version.patch);
        too_old(version.major).map_or(Ok(Loaded { library, path, origin, version }), Err)
    }
}

/// The message for a search that failed: what was tried, and what to do about it.
pub(crate) fn describe_failure(attempts: &[Attempt]) -> String {
    let oldest = Llvm::OLDEST_MAJOR;
    let mut text = format!("no libLLVM {oldest} or newer was found; tried:");
    for Attempt { path, origin, reason } in attempts {
        let _ = write!(text, "\n  {} ({origin}): {reason}", path.display());
    }
    let _ = if attempts.iter().any(|attempt| attempt.origin == Origin::Environment) {
        write!(text, "\ncorrect {OVERRIDE}, or unset it to search the usual places")
    } else {
        write!(
            text,
            "\nto get one: `rustup toolchain install stable` (Linux), `apt install libllvm{oldest}` \
             or `brew install llvm`; or set {OVERRIDE} to the library's path"
        )
    };
    text
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Origin::Environment => OVERRIDE,
            Origin::Bundled => "bundled",
            Origin::RustToolchain => "Rust toolchain",
            Origin::System => "system",
        })
    }
}
