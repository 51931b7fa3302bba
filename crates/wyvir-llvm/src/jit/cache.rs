//! Compiled code kept in a directory, which any number of processes may share.
//!
//! An entry is one file, named after the hash of all that its code depends on. It is written under
//! another name and renamed, and carries a checksum, so no lock is needed: a reader sees a whole
//! entry or treats it as absent.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use super::{Compiled, Result};
use crate::Error;

const ENTRY_SUFFIX: &str = ".wyvir-code";
const UNFINISHED_SUFFIX: &str = ".wyvir-unfinished";

/// An unfinished entry of this age has lost its writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// The directory is measured each time a handle has written this fraction of the limit, and is
/// trimmed to leave that much free.
const HEADROOM_FRACTION: u64 = 16;

/// A directory of compiled code, for [`EngineBuilder::cache`](super::EngineBuilder::cache).
///
/// Whoever can write to the directory can make the engine run their code.
///
/// ```
/// use wyvir_llvm::jit::{Cache, Engine};
///
/// # let directory = tempfile::tempdir()?;
/// let cache = Cache::open(directory.path())?.with_limit(64 << 20);
/// let engine = Engine::builder().cache(cache).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cache {
    directory: PathBuf,
    limit: u64,
    /// The bytes that may still be written before the directory is measured again.
    allowance: Arc<AtomicU64>,
}

/// What an entry is filed under.
#[derive(Clone, Copy)]
pub(super) struct Key(blake3::Hash);

impl Key {
    /// The key for code made from `source` with the `settings` of a compiler.
    pub(super) fn new(settings: &str, source: &[u8]) -> Self {
        Self(blake3::keyed_hash(blake3::hash(settings.as_bytes()).as_bytes(), source))
    }

    pub(super) fn as_bytes(&self) -> &[u8; 32] {
        self.0.as_bytes()
    }
}

impl Cache {
    /// The limit that [`Cache::open`] sets: 1 GiB.
    pub const DEFAULT_LIMIT: u64 = 1 << 30;

    /// Uses `directory`, which is created, for its owner alone, if it does not exist.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self> {
        let directory = directory.as_ref();
        let created = DirBuilder::new().recursive(true).mode(0o700).create(directory);
        // Absolute, since the program that runs may change the working directory.
        let directory = created
            .and_then(|()| std::path::absolute(directory))
            .map_err(Error::file(directory))?;
        Ok(Self { directory, limit: Self::DEFAULT_LIMIT, allowance: Arc::default() })
    }

    /// Sets the size, in bytes, above which the entries that were used longest ago are deleted.
    #[must_use]
    pub fn with_limit(self, limit: u64) -> Self {
        Self { limit, allowance: Arc::default(), ..self }
    }

    fn path(&self, key: Key) -> PathBuf {
        self.directory.join(format!("{}{ENTRY_SUFFIX}", key.0))
    }

    /// The entry for `key`, unless it is absent or damaged.
    pub(super) fn get(&self, key: Key) -> Option<Compiled> {
        let mut file = File::open(self.path(key)).ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        // Marks it as used. A cache that cannot be written to still serves.
        let _ = file.set_modified(SystemTime::now());
        Compiled::decode(&bytes, key.as_bytes()).ok()
    }

    pub(super) fn put(&self, key: Key, compiled: &Compiled) -> crate::Result<()> {
        let bytes = compiled.encode(key.as_bytes());
        let size = bytes.len() as u64;
        let write = || {
            let mut unfinished = tempfile::Builder::new();
            let mut file = unfinished.suffix(UNFINISHED_SUFFIX).tempfile_in(&self.directory)?;
            file.write_all(&bytes)?;
            file.persist(self.path(key))?;
            let spend = |allowance: u64| allowance.checked_sub(size);
            match self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend) {
                Ok(_) => Ok(()),
                Err(_) => self.trim(),
            }
        };
        if size > self.limit { Ok(()) } else { write().map_err(Error::file(&self.directory)) }
    }

    /// Deletes abandoned files, and the oldest entries beyond the limit. Other files are left alone.
    fn trim(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        // Another process may delete any file meanwhile, so a file's errors mean nothing.
        for file in fs::read_dir(&self.directory)?.flatten() {
            let (name, path) = (file.file_name(), file.path());
            let has_suffix = |suffix: &str| name.as_encoded_bytes().ends_with(suffix.as_bytes());
            let Ok(metadata) = file.metadata() else { continue };
            let used = metadata.modified()?;
            if has_suffix(ENTRY_SUFFIX) {
                entries.push((used, metadata.len(), path));
            } else if has_suffix(UNFINISHED_SUFFIX)
                && used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)
            {
                let _ = fs::remove_file(path);
            }
        }
        entries.sort_unstable();
        let headroom = self.limit / HEADROOM_FRACTION;
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        // The newest is the one just written, which is within the limit.
        entries.pop();
        for (_, size, path) in entries {
            if total <= self.limit - headroom {
                break;
            }
            let _ = fs::remove_file(path);
            total -= size;
        }
        self.allowance.store(headroom.min(self.limit.saturating_sub(total)), Ordering::Relaxed);
        Ok(())
    }
}
