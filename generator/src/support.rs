//! Plumbing that several modules share: whole-or-absent files, hashes, threads and progress bars.

use std::fs::{self, File};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::{ThreadPool, ThreadPoolBuilder};
use ring::digest;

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

/// A SHA-256 hash.
pub(crate) type Hash = [u8; 32];

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> Hash {
    let mut hash = Hash::default();
    hash.copy_from_slice(digest::digest(&digest::SHA256, bytes.as_ref()).as_ref());
    hash
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A pool of `threads` threads, or of one for each core up to `default_limit`.
pub(crate) fn thread_pool(threads: Option<NonZeroUsize>, default_limit: usize) -> Result<ThreadPool> {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    ThreadPoolBuilder::new()
        .num_threads(threads.map_or(cores.min(default_limit), NonZeroUsize::get))
        // candle walks and drops a training graph by recursion.
        .stack_size(16 << 20)
        .thread_name(|index| format!("generator-{index}"))
        .build()
        .map_err(Error::compute)
}

/// What a progress bar counts.
#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Bytes,
    Items,
}

/// A bar on standard error. It draws nothing unless it is `shown` and that is a terminal.
pub(crate) fn progress_bar(shown: bool, label: &str, total: u64, unit: Unit) -> ProgressBar {
    if !shown {
        return ProgressBar::hidden();
    }
    let template = match unit {
        Unit::Bytes => "{prefix} {wide_bar} {bytes}/{total_bytes}, {eta} left",
        Unit::Items => "{prefix} {wide_bar} {pos}/{len}, {eta} left {msg}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(total).with_style(style).with_prefix(label.to_owned()).with_finish(ProgressFinish::AndClear)
}
