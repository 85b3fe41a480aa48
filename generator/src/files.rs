//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::error::{AtPath, Error, Result};

/// Writes a file so that a reader, or a crash, sees all of it or none of it.
pub(crate) fn write_whole(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).at(folder)?;
    // Opened by hand, because a temporary file is private to its owner and a model is not.
    let mut file = tempfile::Builder::new().make_in(folder, |it| File::create_new(it)).at(path)?;
    fill(file.as_file_mut()).at(path)?;
    file.as_file().sync_all().at(path)?;
    file.persist(path).map(drop).map_err(|failure| failure.error).at(path)
}

/// [`write_whole`] for bytes that are already in memory.
pub(crate) fn write_bytes(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_whole(path, |file| file.write_all(bytes.as_ref()))
}

/// [`write_whole`] for a value as JSON.
pub(crate) fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    write_bytes(path, serde_json::to_string_pretty(value).map_err(Error::compute)? + "\n")
}
