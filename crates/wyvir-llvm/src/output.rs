//! Writing a file so that a failure leaves what was there.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Result};

/// Writes `contents` to `path`, wholly or not at all: a failure leaves what was there.
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
    write_file_with(path, |mut file| file.write_all(contents.as_ref()))
}

/// Like [`write_file`], for contents that `write` streams to the file.
pub fn write_file_with(
    path: impl AsRef<Path>,
    write: impl FnOnce(fs::File) -> io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    replace_file(path, |draft| fs::File::create(draft).and_then(write).map_err(Error::file(path)))
}

/// Has `write` make a file at a scratch path of the same name, then moves that to `path`.
pub(crate) fn replace_file(path: &Path, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    // A device or a pipe, such as /dev/null, is to be written to and not replaced.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return write(path);
    }
    // Through a symbolic link, to the file that it names.
    let place = path.canonicalize().or_else(|_| std::path::absolute(path));
    let place = place.map_err(Error::file(path))?;
    let (directory, name) =
        (place.parent().unwrap_or(&place), path.file_name().unwrap_or_default());
    fs::metadata(directory).map_err(Error::file(path))?;
    let scratch = tempfile::TempDir::with_prefix_in(".wyvir-", directory);
    let scratch = scratch.map_err(|error| Error::file(path)(error.kind().into()))?;
    let draft = scratch.path().join(name);
    write(&draft)?;
    fs::rename(&draft, &place).map_err(Error::file(path))
}
