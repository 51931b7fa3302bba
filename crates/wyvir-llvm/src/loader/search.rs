//! Where a libLLVM may be. Nothing here runs a program or looks in the working directory.

use std::cmp::Reverse;
use std::env;
use std::fs;
use std::iter;
use std::path::{Path, PathBuf};

use super::Origin;

/// The directories that may hold a libLLVM, in groups of equal standing, best first.
///
/// Lazy, so that the common case, the toolchain that built this program, costs one listing.
pub(super) fn directories() -> impl Iterator<Item = (Origin, Vec<PathBuf>)> {
    let toolchains = toolchains().map(|root| (Origin::RustToolchain, vec![root.join("lib")]));
    toolchains.chain(iter::once_with(|| (Origin::System, system_directories())))
}

/// The roots of Rust toolchains: the one that built this program, rustup's, then one on the `PATH`.
pub(crate) fn toolchains() -> impl Iterator<Item = PathBuf> {
    let built_with = PathBuf::from(env!("WYVIR_BUILD_SYSROOT"));
    let on_path = iter::once_with(|| {
        let rustc = find_program("rustc")?.canonicalize().ok()?;
        // rustup's proxy is a link to `rustup`, and has no toolchain around it.
        let is_compiler = rustc.file_stem()? == "rustc";
        Some(rustc.ancestors().nth(2)?.to_owned()).filter(|_| is_compiler)
    });
    iter::once(built_with)
        .chain(iter::once_with(rustup_toolchains).flatten())
        .chain(on_path.flatten())
        .filter(|root| root.is_absolute())
}

/// Finds a program in the absolute directories of the `PATH`.
pub(crate) fn find_program(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", env::consts::EXE_SUFFIX);
    path_list("PATH").into_iter().map(|directory| directory.join(&name)).find(|path| path.is_file())
}

fn rustup_toolchains() -> Vec<PathBuf> {
    let home = env::var_os("RUSTUP_HOME").map(PathBuf::from);
    let Some(home) = home.or_else(|| Some(env::home_dir()?.join(".rustup"))) else {
        return Vec::new();
    };
    let mut roots = children(&home.join("toolchains"), "");
    // A released LLVM before a nightly's snapshot.
    roots.sort_by_cached_key(|root| {
        let name = file_name(root);
        (name.starts_with("nightly") || name.starts_with("beta"), Reverse(name))
    });
    roots
}

fn system_directories() -> Vec<PathBuf> {
    let mut directories = path_list("LD_LIBRARY_PATH");
    directories.extend(path_list("CONDA_PREFIX").iter().map(|prefix| prefix.join("lib")));
    directories.push(format!("/usr/lib/{}-linux-gnu", env::consts::ARCH).into());
    directories.extend(["/usr/local/lib", "/usr/lib64", "/usr/lib"].map(PathBuf::from));
    // Versions installed side by side: llvm-22 (Debian), llvm22 (Fedora, BSD), llvm@22 (Homebrew).
    let parents = ["/usr/lib", "/usr/lib64", "/usr/local", "/opt/homebrew/opt", "/usr/local/opt"];
    let prefixes = parents.iter().flat_map(|parent| children(parent.as_ref(), "llvm"));
    directories.extend(prefixes.flat_map(|prefix| [prefix.join("lib"), prefix.join("lib64")]));
    directories.retain(|directory| directory.is_dir());
    directories
}

/// The files in `directories` that are named like a libLLVM, with the major version that each name
/// gives, newest first.
pub(super) fn libraries(directories: &[PathBuf]) -> Vec<(PathBuf, Option<u32>)> {
    let mut found: Vec<_> = directories
        .iter()
        .flat_map(|directory| children(directory, "libLLVM"))
        .filter(|path| is_library_name(&file_name(path)))
        // The real file's name is the honest one: Debian links `libLLVM.so.1` to version 22.
        .filter_map(|path| path.canonicalize().ok())
        .map(|path| {
            let major = major_version(&file_name(&path));
            (path, major)
        })
        .collect();
    // A name that ends in `.so` may be a linker script that stands for its neighbour.
    found.sort_by_key(|(path, major)| (Reverse(*major), path.extension() == Some("so".as_ref())));
    found
}

/// Whether this is the whole of LLVM, rather than a part such as `libLLVMCore.so`, or an archive.
fn is_library_name(name: &str) -> bool {
    let rest = name.strip_prefix("libLLVM").unwrap_or_default();
    rest.starts_with(['.', '-']) && (rest.contains(".so") || rest.ends_with(".dylib"))
}

fn major_version(name: &str) -> Option<u32> {
    name.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// The absolute entries of a list such as `PATH`. Any other entry means the working directory.
fn path_list(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    env::split_paths(&list).filter(|path| path.is_absolute()).collect()
}

fn children(directory: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()))
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_are_picked_by_name_and_sorted_newest_first() {
        let directory = tempfile::tempdir().unwrap();
        let wanted = [
            ("libLLVM.so.23.0", Some(23)),
            ("libLLVM.so.22.1-rust-1.95.0-stable", Some(22)),
            ("libLLVM-22-rust-1.95.0-stable.so", Some(22)),
            ("libLLVM-14.0.6.so.1", Some(14)),
            ("libLLVM.dylib", None),
        ];
        let unwanted = ["libLLVMCore.so.22", "libLLVM-22.a", "libclang.so"];
        for name in wanted.iter().map(|(name, _)| name).chain(&unwanted) {
            fs::write(directory.path().join(name), "").unwrap();
        }
        let found = libraries(&[directory.path().to_owned()]);
        let found: Vec<_> = found.iter().map(|(path, major)| (file_name(path), *major)).collect();
        assert_eq!(found, wanted.map(|(name, major)| (name.to_owned(), major)));
    }
}
