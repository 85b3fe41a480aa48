//! The data folder: its lock, its permissions, and files that are replaced in one step.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Error;

pub(crate) const LOG: &str = "log.redb";
pub(crate) const SNAPSHOT: &str = "snapshot";
pub(crate) const RECEIPT: &str = "acknowledged";
pub(super) const PROBE: &str = "probe";
const LOCK: &str = "lock";

/// Ends the name of a file that is still being written.
const UNFINISHED: &str = ".new";

/// A data folder, locked for as long as this value lives.
pub(super) struct Folder {
    path: PathBuf,
    lock: File,
    /// What had to be created to take the lock, innermost first.
    created: Vec<PathBuf>,
}

impl Folder {
    /// Creates the folder if need be, and locks it. The system unlocks it if the process dies.
    pub fn lock(path: &Path) -> Result<Self, Error> {
        let path = std::path::absolute(path).map_err(Error::io("find the folder", path))?;
        let lock_path = path.join(LOCK);
        let missing = lock_path.ancestors().take_while(|path| !path.exists());
        let created: Vec<_> = missing.map(PathBuf::from).collect();
        create_private(&path).map_err(Error::io("create the folder", &path))?;
        for parent in created.iter().skip(1).filter_map(|folder| folder.parent()) {
            sync_folder(parent)?;
        }
        let lock = open_private(&lock_path).map_err(Error::io("open", &lock_path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, lock, created }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse { folder: path }),
            Err(TryLockError::Error(cause)) => Err(Error::io("lock", &lock_path)(cause)),
        }
    }

    /// Unlocks the folder, and removes whatever [`Folder::lock`] created.
    pub fn abandon(self) {
        for path in &self.created {
            // The caller has an error of its own to report, and what is left here is empty.
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Starts the file that will replace `name`. It is private, and is deleted if dropped.
    pub fn begin(&self, name: &str) -> Result<NamedTempFile, Error> {
        let name = format!("{name}{UNFINISHED}");
        self.remove(&name)?;
        let file = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempfile_in(&self.path);
        file.map_err(Error::io("create a file in", &self.path))
    }

    /// Puts a synced file in place. The change survives a power cut after [`Folder::sync`].
    pub fn replace(&self, name: &str, file: NamedTempFile) -> Result<(), Error> {
        let path = self.file(name);
        file.persist(&path).map(drop).map_err(|failed| Error::io("replace", &path)(failed.error))
    }

    pub fn remove(&self, name: &str) -> Result<(), Error> {
        let path = self.file(name);
        if !exists(&path)? {
            return Ok(());
        }
        fs::remove_file(&path).map_err(Error::io("remove", &path))
    }

    /// Removes the files that a crash left half written.
    pub fn sweep(&self) -> Result<(), Error> {
        [LOG, SNAPSHOT, PROBE].iter().try_for_each(|name| self.remove(&format!("{name}{UNFINISHED}")))
    }

    pub fn sync(&self) -> Result<(), Error> {
        sync_folder(&self.path)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Closing is not enough: a child process that is just starting shares the descriptor.
        let _ = self.lock.unlock();
    }
}

pub(super) fn exists(path: &Path) -> Result<bool, Error> {
    path.try_exists().map_err(Error::io("look for", path))
}

/// Opens a file for writing, and if it is new makes it its owner's alone.
pub(super) fn open_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path)
}

fn create_private(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).create(path)?;
    // A folder with files in it may serve other purposes, and a mounted volume may belong to
    // someone else. The files are private either way.
    #[cfg(unix)]
    if fs::read_dir(path)?.next().is_none() {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        if let Err(cause) = fs::set_permissions(path, private) {
            tracing::warn!("could not make {} private: {cause}", path.display());
        }
    }
    Ok(())
}

fn sync_folder(path: &Path) -> Result<(), Error> {
    // Windows cannot open a folder as a file.
    if cfg!(unix) {
        File::open(path).and_then(|folder| folder.sync_all()).map_err(Error::io("sync", path))?;
    }
    Ok(())
}
