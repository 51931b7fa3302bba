"""How this package was built."""

from wyvir._native import binding as _native

__all__ = [
    "build_libstdcxx_linkage_type",
    "build_llvm_linkage_type",
    "get_sysinfo",
    "has_svml",
    "llvm_assertions_state",
    "package_format",
]

build_libstdcxx_linkage_type = "unknown"
build_llvm_linkage_type = "dynamic"
llvm_assertions_state = "unknown"
package_format = "wheel"

#: Intel's vector maths library takes a patched LLVM.
has_svml = False


def get_sysinfo() -> dict[str, object]:
    """Describe the libLLVM in use, under llvmlite's keys."""
    return {
        "ffi_lib_location": str(_native.library()[0]),
        "package_format": package_format,
        "llvm_linkage_type": build_llvm_linkage_type,
        "libstdcxx_linkage_type": build_libstdcxx_linkage_type,
        "llvm_assertions_state": llvm_assertions_state,
        "lief_probe_status": False,
        "linked_libraries": None,
        "canonicalised_linked_libraries": None,
    }
