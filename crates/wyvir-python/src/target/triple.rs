//! Triples.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use wyvir::llvm::Llvm;
use wyvir::target;

/// A target's name, read as it stands. A part that is missing or misplaced is "unknown".
#[pyclass(frozen, eq, hash, module = "wyvir.target")]
#[derive(PartialEq, Eq, Hash)]
pub struct Triple(pub target::Triple);

/// Reads an argument that is a `Triple` or its text.
pub fn triple_of(argument: &Bound<'_, PyAny>) -> PyResult<target::Triple> {
    if let Ok(triple) = argument.cast::<Triple>() {
        return Ok(triple.get().0.clone());
    }
    match argument.cast::<PyString>() {
        Ok(text) => Ok(text.to_str()?.into()),
        Err(_) => Err(PyTypeError::new_err(format!("expected a triple, got {argument:?}"))),
    }
}

#[pymethods]
impl Triple {
    #[new]
    fn new(text: &Bound<'_, PyAny>) -> PyResult<Self> {
        triple_of(text).map(Self)
    }

    /// Return the triple of this process.
    #[staticmethod]
    fn host() -> Self {
        Self(Llvm::HOST_TRIPLE.into())
    }

    /// Return the triple with each part in its place.
    fn normalize(&self) -> Self {
        Self(self.0.normalize())
    }

    fn __str__(&self) -> &str {
        self.0.as_str()
    }

    fn __repr__(&self) -> String {
        format!("Triple({:?})", self.0.as_str())
    }

    fn __getnewargs__(&self) -> (&str,) {
        (self.0.as_str(),)
    }
}

attributes! { Triple, |it|
    /// The architecture, by LLVM's name for it.
    arch: &'static str = it.arch().name();
    /// The version of the architecture, if the triple has one.
    sub_arch: Option<&'static str> = it.sub_arch().map(|sub| sub.name());
    /// The vendor, by LLVM's name for it.
    vendor: &'static str = it.vendor().name();
    /// The operating system, by LLVM's name for it.
    os: &'static str = it.os().name();
    /// The environment, by LLVM's name for it.
    environment: &'static str = it.environment().name();
    /// The format of object files, such as "elf".
    object_format: &'static str = it.object_format().name();
    /// The first part, as it is written.
    arch_text: String = it.arch_text().into();
    /// The second part, as it is written.
    vendor_text: String = it.vendor_text().into();
    /// The third part, as it is written.
    os_text: String = it.os_text().into();
    /// The rest, as it is written.
    environment_text: String = it.environment_text().into();
    /// The version of the operating system, if the triple has one.
    os_version: Option<(u32, u32, u32)> = it.os_version().map(Into::into);
    /// The bits in a pointer, if the architecture is known.
    pointer_width: Option<u32> = it.pointer_width();
    /// "little" or "big", if the architecture is known.
    byte_order: Option<&'static str> = it.byte_order().map(super::byte_order);
    /// The name of LLVM's back end for the architecture, if it has one.
    backend: Option<&'static str> = it.backend().map(|backend| backend.name());
    /// The text of the default data layout, if there is one.
    data_layout: Option<String> = it.data_layout();
    /// Whether this is 32- or 64-bit x86.
    is_x86: bool = it.is_x86();
    /// Whether this is 64-bit ARM.
    is_aarch64: bool = it.is_aarch64();
    /// Whether this is 32-bit ARM in ARM mode.
    is_arm: bool = it.is_arm();
    /// Whether this is 32-bit ARM in Thumb mode.
    is_thumb: bool = it.is_thumb();
    /// Whether this is RISC-V.
    is_riscv: bool = it.is_riscv();
    /// Whether this is WebAssembly.
    is_wasm: bool = it.is_wasm();
    /// Whether this is MIPS.
    is_mips: bool = it.is_mips();
    /// Whether this is PowerPC.
    is_powerpc: bool = it.is_powerpc();
    /// Whether this is LoongArch.
    is_loongarch: bool = it.is_loongarch();
    /// Whether this is SPARC.
    is_sparc: bool = it.is_sparc();
    /// Whether this is IBM Z.
    is_systemz: bool = it.is_systemz();
    /// Whether this is BPF.
    is_bpf: bool = it.is_bpf();
    /// Whether this is NVIDIA's PTX.
    is_nvptx: bool = it.is_nvptx();
    /// Whether this is an AMD GPU.
    is_amdgpu: bool = it.is_amdgpu();
    /// Whether this is SPIR-V.
    is_spirv: bool = it.is_spirv();
    /// Whether this is a GPU.
    is_gpu: bool = it.is_gpu();
    /// Whether the system is Linux, Android included.
    is_linux: bool = it.is_linux();
    /// Whether the system is Windows.
    is_windows: bool = it.is_windows();
    /// Whether this is Windows with Microsoft's ABI.
    is_windows_msvc: bool = it.is_windows_msvc();
    /// Whether this is Windows with MinGW's ABI.
    is_windows_gnu: bool = it.is_windows_gnu();
    /// Whether the system is one of Apple's.
    is_darwin: bool = it.is_darwin();
    /// Whether the system is macOS.
    is_macos: bool = it.is_macos();
    /// Whether the system is iOS or tvOS.
    is_ios: bool = it.is_ios();
    /// Whether the system is WASI.
    is_wasi: bool = it.is_wasi();
    /// Whether this is Android.
    is_android: bool = it.is_android();
    /// Whether the C library is musl.
    is_musl: bool = it.is_musl();
}
