//! Address space that the dynamic loader takes for a shared library.
//!
//! Unwinders ask the loader which library an address is in, and where that library's table of
//! frames is. So the space is reserved by loading one, which has that table's address and no content.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use object::elf::*;
use object::{LittleEndian as LE, U16, U32, U64, bytes_of, bytes_of_slice};

use super::glibc::{MFD_CLOEXEC, RTLD_DI_LINKMAP, dlinfo, memfd_create};
use crate::jit::arch;

/// Where the space starts in the library: a multiple of any page size.
const START: usize = 1 << 16;

const SEGMENTS: usize = 5;
const DYNAMIC: usize = size_of::<FileHeader64<LE>>() + SEGMENTS * size_of::<ProgramHeader64<LE>>();
const DYNAMIC_SIZE: usize = 5 * size_of::<Dyn64<LE>>();
/// Zeros, for a null symbol and then an empty string.
const SYMBOLS: usize = DYNAMIC + DYNAMIC_SIZE;
const STRINGS: usize = SYMBOLS + size_of::<Sym64<LE>>();
const FILE_SIZE: usize = STRINGS + 1;

/// Reserves `size` bytes, readable and zero, for good. The first `table_size` are for the table.
pub(super) fn reserve(size: usize, table_size: usize) -> io::Result<usize> {
    // SAFETY: the name is a C string, and a descriptor that is returned is ours alone.
    let mut file = unsafe {
        match memfd_create(c"wyvir-jit".as_ptr(), MFD_CLOEXEC) {
            -1 => return Err(io::Error::last_os_error()),
            descriptor => File::from_raw_fd(descriptor),
        }
    };
    file.write_all(&library(size, table_size))?;
    // Debuggers open this path too, so it is not under `self`, and the file stays open.
    let path = fs::canonicalize("/proc/self")?.join(format!("fd/{}", file.as_raw_fd()));
    // SAFETY: the library has no code. Asking only tells whether the path is in use.
    let open = |flags| unsafe { Library::open(Some(&path), RTLD_NOW | flags) };
    if open(libc::RTLD_NOLOAD).is_ok() {
        // The program has closed an earlier library's descriptor. This one holds the number.
        return reserve(size, table_size);
    }
    let library = open(RTLD_LOCAL).map_err(io::Error::other)?.into_raw();
    let _ = file.into_raw_fd();
    let mut link_map: *const usize = std::ptr::null();
    // SAFETY: the library is open for good, and its link map starts with its address.
    unsafe {
        dlinfo(library, RTLD_DI_LINKMAP, (&raw mut link_map).cast());
        Ok(*link_map + START)
    }
}

fn library(size: usize, table_size: usize) -> Vec<u8> {
    let (half, word) = (|n: usize| U16::new(LE, n as u16), |n: usize| U64::new(LE, n as u64));
    let header = FileHeader64 {
        e_ident: Ident {
            magic: ELFMAG,
            class: ELFCLASS64,
            data: ELFDATA2LSB,
            version: EV_CURRENT,
            os_abi: ELFOSABI_NONE,
            abi_version: 0,
            padding: [0; 7],
        },
        e_type: U16::new(LE, ET_DYN),
        e_machine: U16::new(LE, arch::ELF_MACHINE),
        e_version: U32::new(LE, EV_CURRENT.into()),
        e_entry: word(0),
        e_phoff: word(size_of::<FileHeader64<LE>>()),
        e_shoff: word(0),
        e_flags: U32::default(),
        e_ehsize: half(size_of::<FileHeader64<LE>>()),
        e_phentsize: half(size_of::<ProgramHeader64<LE>>()),
        e_phnum: half(SEGMENTS),
        e_shentsize: half(size_of::<SectionHeader64<LE>>()),
        e_shnum: half(0),
        e_shstrndx: half(0),
    };
    let segment = |kind, flags, address: usize, in_file, in_memory| ProgramHeader64 {
        p_type: U32::new(LE, kind),
        p_flags: U32::new(LE, flags),
        p_offset: word(address % START),
        p_vaddr: word(address),
        p_paddr: word(address),
        p_filesz: word(in_file),
        p_memsz: word(in_memory),
        p_align: word(if kind == PT_LOAD { START } else { 8 }),
    };
    let segments: [_; SEGMENTS] = [
        segment(PT_LOAD, PF_R | PF_W, 0, FILE_SIZE, FILE_SIZE),
        segment(PT_LOAD, PF_R, START, 0, size),
        segment(PT_DYNAMIC, PF_R | PF_W, DYNAMIC, DYNAMIC_SIZE, DYNAMIC_SIZE),
        segment(PT_GNU_EH_FRAME, PF_R, START, 0, table_size),
        // Without it, the loader would make every stack executable.
        segment(PT_GNU_STACK, PF_R | PF_W, 0, 0, 0),
    ];
    let dynamic =
        [(DT_SYMTAB, SYMBOLS), (DT_SYMENT, STRINGS - SYMBOLS), (DT_STRTAB, STRINGS), (DT_STRSZ, 1)]
            .map(|(tag, value)| Dyn64 { d_tag: word(tag as usize), d_val: word(value) });
    let mut file =
        [bytes_of(&header), bytes_of_slice(&segments), bytes_of_slice(&dynamic)].concat();
    file.resize(FILE_SIZE, 0);
    file
}
