//! A redb database that outlives its failures.
//!
//! After one failed write or sync, redb refuses every call, reads included, until it is opened
//! again. It may also panic on a damaged file. Both end here.

use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::RwLock;
use redb::{BackendError, Database, ReadTransaction, ReadableDatabase, StorageBackend, StorageError, WriteTransaction};

use super::gate::Gate;
use crate::Error;

/// The log is written at its end and read in order, so only the tree's branches need caching.
const CACHE_BYTES: usize = 16 << 20;

pub(super) struct Handle {
    /// Names the file in errors.
    pub path: PathBuf,
    file: Arc<dyn StorageBackend>,
    /// Shared for the length of one transaction, and exclusive while the database is reopened.
    opened: RwLock<Option<Opened>>,
}

struct Opened {
    database: Database,
    gate: Gate,
    failed: AtomicBool,
}

impl Handle {
    /// The database is opened, and every page of it verified, by the first transaction.
    pub fn new(path: PathBuf, file: Arc<dyn StorageBackend>) -> Self {
        Self { path, file, opened: RwLock::new(None) }
    }

    pub fn read<T>(&self, read: impl Fn(&ReadTransaction) -> Result<T, redb::Error>) -> Result<T, Error> {
        let attempt = |opened: &Opened| self.run("read", opened, || read(&opened.database.begin_read()?));
        if let Some(opened) = self.opened.read().as_ref().filter(|opened| opened.is_sound())
            && let Ok(value) = attempt(opened)
        {
            return Ok(value);
        }
        // A write may have failed beside that attempt. None can run beside this one.
        attempt(self.reopen(&mut self.opened.write())?)
    }

    /// Commits what `write` does, durably.
    pub fn write(&self, write: impl FnOnce(&WriteTransaction) -> Result<(), redb::Error>) -> Result<(), Error> {
        loop {
            if let Some(opened) = self.opened.read().as_ref().filter(|opened| opened.is_sound()) {
                opened.gate.open().map_err(|cause| write_failed(&self.path, cause))?;
                return self.run("write to", opened, || {
                    let mut transaction = opened.database.begin_write()?;
                    // With one phase, redb takes a damaged last commit for an interrupted one,
                    // and falls back to the commit before it.
                    transaction.set_two_phase_commit(true);
                    write(&transaction)?;
                    Ok(transaction.commit()?)
                });
            }
            self.reopen(&mut self.opened.write())?;
        }
    }

    fn run<T>(&self, verb: &str, opened: &Opened, work: impl FnOnce() -> Result<T, redb::Error>) -> Result<T, Error> {
        guarded(verb, &self.path, work).inspect_err(|_| opened.failed.store(true, Ordering::Relaxed))
    }

    fn reopen<'a>(&self, slot: &'a mut Option<Opened>) -> Result<&'a Opened, Error> {
        close(slot.take_if(|opened| !opened.is_sound()));
        if let Some(opened) = slot {
            return Ok(opened);
        }
        let gate = Gate::closed(self.file.clone());
        let database = guarded("open", &self.path, || {
            Ok(Database::builder()
                .set_cache_size(CACHE_BYTES)
                .set_check_integrity_on_open(true)
                .create_with_backend(gate.clone())?)
        })?;
        Ok(slot.insert(Opened { database, gate, failed: AtomicBool::new(false) }))
    }
}

impl Opened {
    fn is_sound(&self) -> bool {
        !self.failed.load(Ordering::Relaxed)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        close(self.opened.get_mut().take());
    }
}

/// Every commit is durable already, so a close that fails loses nothing.
fn close(opened: Option<Opened>) {
    let _ = catch_unwind(AssertUnwindSafe(|| drop(opened)));
}

fn guarded<T>(verb: &str, path: &Path, work: impl FnOnce() -> Result<T, redb::Error>) -> Result<T, Error> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(|error| explain(verb, path, error)),
        Err(_) => Err(Error::damaged(path, "its pages are inconsistent")),
    }
}

pub(super) fn write_failed(path: &Path, cause: BackendError) -> Error {
    explain("write to", path, StorageError::from(cause).into())
}

fn explain(verb: &str, path: &Path, error: redb::Error) -> Error {
    match error {
        redb::Error::Io(cause) => match cause.kind() {
            ErrorKind::InvalidData => Error::damaged(path, cause),
            ErrorKind::UnexpectedEof => Error::damaged(path, "it is cut short"),
            _ => Error::io(verb, path)(cause),
        },
        redb::Error::PreviousIo | redb::Error::ValueTooLarge(_) => {
            Error::io(verb, path)(io::Error::other(error.to_string()))
        }
        other => Error::damaged(path, other),
    }
}
