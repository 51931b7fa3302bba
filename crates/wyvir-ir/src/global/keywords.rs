//! The tables of linkages and the other properties of globals. Defaults are mostly not written.

use crate::keyword::keywords;

keywords! {
    /// How the linker treats a global.
    #[derive(Default)]
    pub enum Linkage {
        #[default]
        External = "external" 0,
        AvailableExternally = "available_externally" 12,
        LinkOnce = "linkonce" 18,
        LinkOnceOdr = "linkonce_odr" 19,
        Weak = "weak" 16,
        WeakOdr = "weak_odr" 17,
        Appending = "appending" 2,
        Internal = "internal" 3,
        Private = "private" 9,
        ExternWeak = "extern_weak" 7,
        Common = "common" 8,
    }
}

impl Linkage {
    /// Whether the global is invisible outside its module.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }
}

keywords! {
    /// Who outside a shared library can see a global.
    #[derive(Default)]
    pub enum Visibility {
        #[default]
        Default = "default" 0,
        Hidden = "hidden" 1,
        Protected = "protected" 2,
    }
}

keywords! {
    /// How a global crosses the boundary of a Windows DLL.
    pub enum DllStorage {
        Import = "dllimport" 1,
        Export = "dllexport" 2,
    }
}

keywords! {
    /// How a thread-local variable is reached.
    pub enum TlsModel {
        /// This one is written as a bare `thread_local`.
        GeneralDynamic = "generaldynamic" 1,
        LocalDynamic = "localdynamic" 2,
        InitialExec = "initialexec" 3,
        LocalExec = "localexec" 4,
    }
}

keywords! {
    /// Where the address of a global is of no significance.
    pub enum UnnamedAddr {
        Global = "unnamed_addr" 1,
        Local = "local_unnamed_addr" 2,
    }
}

keywords! {
    /// How the linker chooses among comdats of one name.
    #[derive(Default)]
    pub enum ComdatKind {
        #[default]
        Any = "any" 1,
        ExactMatch = "exactmatch" 2,
        Largest = "largest" 3,
        NoDeduplicate = "nodeduplicate" 4,
        SameSize = "samesize" 5,
    }
}

keywords! {
    /// How far from the code a variable may be.
    pub enum CodeModel {
        Tiny = "tiny" 1,
        Small = "small" 2,
        Kernel = "kernel" 3,
        Medium = "medium" 4,
        Large = "large" 5,
    }
}

bitflags::bitflags! {
    /// What sanitizers are told about a variable. The bits are those of bitcode.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Sanitizers: u8 {
        /// `no_sanitize_address`
        const NO_SANITIZE_ADDRESS = 1;
        /// `no_sanitize_hwaddress`
        const NO_SANITIZE_HWADDRESS = 2;
        /// `sanitize_memtag`
        const SANITIZE_MEMTAG = 4;
        /// `sanitize_address_dyninit`
        const SANITIZE_ADDRESS_DYNINIT = 8;
    }
}

impl Sanitizers {
    /// Each flag with its keyword, in the order in which LLVM prints them.
    pub const KEYWORDS: &[(Self, &str)] = &[
        (Self::NO_SANITIZE_ADDRESS, "no_sanitize_address"),
        (Self::NO_SANITIZE_HWADDRESS, "no_sanitize_hwaddress"),
        (Self::SANITIZE_MEMTAG, "sanitize_memtag"),
        (Self::SANITIZE_ADDRESS_DYNINIT, "sanitize_address_dyninit"),
    ];
}
