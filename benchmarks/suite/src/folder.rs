//! One input's files in the work folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::input::Input;

/// The file in a data folder that a rebuild writes.
const SNAPSHOT: &str = "snapshot";

pub const STALE: &str = "the snapshot does not fit: build both commands from one source, and run the part `rebuild`";

pub struct Folder {
    pub root: PathBuf,
    /// A simulation's events.
    pub events: PathBuf,
    pub workload: PathBuf,
    /// For the peer: a user and a tag for each use of a tag, and the workload's users, by number.
    pub uses: PathBuf,
    pub asked: PathBuf,
    /// The data folder, which holds the input and nothing more.
    pub data: PathBuf,
    pub snapshot: PathBuf,
}

impl Folder {
    pub fn at(root: &Path) -> Result<Self> {
        fs::create_dir_all(root).with_context(|| format!("could not create {}", root.display()))?;
        Ok(Self {
            root: root.into(),
            events: root.join("events.jsonl"),
            workload: root.join("workload.json"),
            uses: root.join("uses.u32"),
            asked: root.join("asked.u32"),
            data: root.join("data"),
            snapshot: root.join("data").join(SNAPSHOT),
        })
    }

    /// The files that hold the input's events.
    pub fn sources<'a>(&'a self, input: &'a Input) -> &'a [PathBuf] {
        match input {
            Input::Corpus { files, .. } => files,
            _ => std::slice::from_ref(&self.events),
        }
    }

    /// The data folder, or for a measurement that `writes`, a copy of it.
    pub fn lend(&self, writes: bool) -> Result<Data> {
        if !writes {
            return Ok(Data { path: self.data.clone(), is_copy: false });
        }
        eprintln!("copying the data folder");
        let copy = Data { path: self.root.join("copy"), is_copy: true };
        remove(&copy.path)?;
        fs::create_dir(&copy.path)?;
        for entry in self.data.read_dir()? {
            let entry = entry?;
            let file = copy.path.join(entry.file_name());
            fs::copy(entry.path(), &file).context("could not copy the data folder")?;
            // Otherwise the first timed sync would write the whole copy.
            File::open(file)?.sync_all()?;
        }
        Ok(copy)
    }
}

/// A data folder in use. Dropping a copy removes it.
pub struct Data {
    pub path: PathBuf,
    is_copy: bool,
}

impl Data {
    /// Fails if `work` wrote a new snapshot, because its time is then a rebuild's.
    pub fn without_rebuild<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let written = || self.path.join(SNAPSHOT).metadata()?.modified();
        let before = written().context("there is no snapshot")?;
        let outcome = work()?;
        ensure!(written()? == before, STALE);
        Ok(outcome)
    }
}

impl Drop for Data {
    fn drop(&mut self) {
        if self.is_copy {
            remove(&self.path).unwrap_or_else(|error| eprintln!("{error:#}"));
        }
    }
}

/// Removes a file or a folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let removed = match path.metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    };
    removed.with_context(|| format!("could not remove {}", path.display()))
}
