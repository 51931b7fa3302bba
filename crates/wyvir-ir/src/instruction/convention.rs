//! Calling conventions.

use std::fmt;

/// A calling convention, by LLVM's number. The default is [`CallConv::C`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallConv(pub u16);

macro_rules! conventions {
    ($($name:ident = $text:literal $code:literal,)*) => {
        impl CallConv {
            $(#[doc = concat!("`", $text, "`")] pub const $name: Self = Self($code);)*

            /// The keyword, for a convention that has one.
            pub fn name(self) -> Option<&'static str> {
                match self.0 { $($code => Some($text),)* _ => None }
            }

            /// The convention that has this keyword.
            pub fn from_name(name: impl AsRef<[u8]>) -> Option<Self> {
                match name.as_ref() {
                    $(name if name == $text.as_bytes() => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

conventions! {
    C = "ccc" 0,
    FAST = "fastcc" 8,
    COLD = "coldcc" 9,
    GHC = "ghccc" 10,
    ANY_REG = "anyregcc" 13,
    PRESERVE_MOST = "preserve_mostcc" 14,
    PRESERVE_ALL = "preserve_allcc" 15,
    SWIFT = "swiftcc" 16,
    CXX_FAST_TLS = "cxx_fast_tlscc" 17,
    TAIL = "tailcc" 18,
    CFGUARD_CHECK = "cfguard_checkcc" 19,
    SWIFT_TAIL = "swifttailcc" 20,
    PRESERVE_NONE = "preserve_nonecc" 21,
    X86_STDCALL = "x86_stdcallcc" 64,
    X86_FASTCALL = "x86_fastcallcc" 65,
    ARM_APCS = "arm_apcscc" 66,
    ARM_AAPCS = "arm_aapcscc" 67,
    ARM_AAPCS_VFP = "arm_aapcs_vfpcc" 68,
    MSP430_INTR = "msp430_intrcc" 69,
    X86_THISCALL = "x86_thiscallcc" 70,
    PTX_KERNEL = "ptx_kernel" 71,
    PTX_DEVICE = "ptx_device" 72,
    SPIR_FUNC = "spir_func" 75,
    SPIR_KERNEL = "spir_kernel" 76,
    INTEL_OCL_BI = "intel_ocl_bicc" 77,
    X86_64_SYSV = "x86_64_sysvcc" 78,
    WIN64 = "win64cc" 79,
    X86_VECTORCALL = "x86_vectorcallcc" 80,
    HHVM = "hhvmcc" 81,
    HHVM_C = "hhvm_ccc" 82,
    X86_INTR = "x86_intrcc" 83,
    AVR_INTR = "avr_intrcc" 84,
    AVR_SIGNAL = "avr_signalcc" 85,
    AMDGPU_VS = "amdgpu_vs" 87,
    AMDGPU_GS = "amdgpu_gs" 88,
    AMDGPU_PS = "amdgpu_ps" 89,
    AMDGPU_CS = "amdgpu_cs" 90,
    AMDGPU_KERNEL = "amdgpu_kernel" 91,
    X86_REGCALL = "x86_regcallcc" 92,
    AMDGPU_HS = "amdgpu_hs" 93,
    AMDGPU_LS = "amdgpu_ls" 95,
    AMDGPU_ES = "amdgpu_es" 96,
    AARCH64_VECTOR_PCS = "aarch64_vector_pcs" 97,
    AARCH64_SVE_VECTOR_PCS = "aarch64_sve_vector_pcs" 98,
    AMDGPU_GFX = "amdgpu_gfx" 100,
    AARCH64_SME_PRESERVEMOST_FROM_X0 = "aarch64_sme_preservemost_from_x0" 102,
    AARCH64_SME_PRESERVEMOST_FROM_X2 = "aarch64_sme_preservemost_from_x2" 103,
    AMDGPU_CS_CHAIN = "amdgpu_cs_chain" 104,
    AMDGPU_CS_CHAIN_PRESERVE = "amdgpu_cs_chain_preserve" 105,
    M68K_RTD = "m68k_rtdcc" 106,
    GRAAL = "graalcc" 107,
    RISCV_VECTOR = "riscv_vector_cc" 110,
    AARCH64_SME_PRESERVEMOST_FROM_X1 = "aarch64_sme_preservemost_from_x1" 111,
    AMDGPU_GFX_WHOLE_WAVE = "amdgpu_gfx_whole_wave" 124,
    CHERIOT_COMPARTMENTCALL = "cheriot_compartmentcallcc" 125,
    CHERIOT_COMPARTMENTCALLEE = "cheriot_compartmentcalleecc" 126,
    CHERIOT_LIBRARYCALL = "cheriot_librarycallcc" 127,
}

/// The numbers of `riscv_vls_cc(32)` to `riscv_vls_cc(65536)`.
const RISCV_VLS: std::ops::RangeInclusive<u16> = 112..=123;

impl CallConv {
    /// The highest number that LLVM allows.
    pub const MAX: Self = Self(1023);

    /// `riscv_vls_cc(vector_bits)`, if there is one for that length.
    pub fn riscv_vls(vector_bits: u64) -> Option<Self> {
        RISCV_VLS.into_iter().find(|code| 32 << (code - RISCV_VLS.start()) == vector_bits).map(Self)
    }
}

impl fmt::Display for CallConv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None if RISCV_VLS.contains(&self.0) => {
                write!(f, "riscv_vls_cc({})", 32 << (self.0 - RISCV_VLS.start()))
            }
            None => write!(f, "cc{}", self.0),
        }
    }
}
