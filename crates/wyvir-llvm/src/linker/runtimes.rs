//! The libraries that a compiler driver would add, told from the symbols that the objects lack.
//!
//! They cannot simply all be named, since a machine with a C compiler may have no C++ runtime.

use object::{Object, ObjectSymbol};
use wyvir_target::Triple;

/// How the symbols of a C++ runtime start: those of `std`, `new`, `delete` and the ABI's support.
const CXX: [&str; 16] = [
    "_ZSt",
    "_ZNS",
    "_ZNKS",
    "_ZNRS",
    "_ZTVS",
    "_ZTVNS",
    "_ZTVN10__cxxabi",
    "_ZTIS",
    "_ZTINS",
    "_Znw",
    "_Zna",
    "_Zdl",
    "_Zda",
    "__gxx_personality",
    "__dynamic_cast",
    "__cxa_",
];
/// The parts of the C++ ABI that the C library has.
const IN_LIBC: [&str; 3] = ["__cxa_atexit", "__cxa_finalize", "__cxa_thread_atexit_impl"];

/// The `-l` options that `objects` need.
pub(super) fn needed(triple: &Triple, objects: &[&[u8]]) -> Vec<&'static str> {
    if triple.is_wasm() || triple.is_windows_msvc() {
        return Vec::new();
    }
    let files = objects.iter().filter_map(|bytes| object::File::parse(*bytes).ok());
    let mut missing = Vec::new();
    for file in files {
        let names = file.symbols().filter(|s| s.is_undefined()).filter_map(|s| s.name().ok());
        missing
            .extend(names.map(|name| name.get(usize::from(triple.is_darwin())..).unwrap_or(name)));
    }
    let is_cxx =
        |name: &&str| CXX.iter().any(|start| name.starts_with(start)) && !IN_LIBC.contains(name);
    let mut libraries = Vec::new();
    if missing.iter().any(is_cxx) {
        // libc++ keeps its names in `std::__1`.
        let libcxx = triple.is_darwin() || missing.iter().any(|name| name.contains("St3__1"));
        libraries.push(if libcxx { "-lc++" } else { "-lstdc++" });
    }
    if !triple.is_darwin() && missing.iter().any(|name| name.starts_with("__atomic_")) {
        libraries.push("-latomic");
    }
    libraries.push("-lm");
    libraries
}
