//! Keeps redb's writes away from the file until there is something to append.
//!
//! redb writes to a file as it opens it, before anything can be known about its contents. With
//! those writes held in memory, a log that is refused stays as it was, and a log on a full disk
//! can still be opened and read.

use std::io;
use std::sync::Arc;

use parking_lot::RwLock;
use redb::{BackendError, StorageBackend};

/// A file whose changes are held back until [`Gate::open`].
#[derive(Clone, Debug)]
pub(super) struct Gate {
    file: Arc<dyn StorageBackend>,
    /// `None` once the gate is open. Opening a database makes only a handful of changes.
    held: Arc<RwLock<Option<Vec<Change>>>>,
}

#[derive(Debug)]
enum Change {
    Write(u64, Vec<u8>),
    SetLen(u64),
    Sync,
}

impl Gate {
    pub fn closed(file: Arc<dyn StorageBackend>) -> Self {
        Self { file, held: Arc::new(RwLock::new(Some(Vec::new()))) }
    }

    /// Makes the held changes in order, syncs included, so it is as crash-safe as redb itself.
    pub fn open(&self) -> Result<(), BackendError> {
        let mut held = self.held.write();
        while let Some(changes) = held.as_mut().filter(|changes| !changes.is_empty()) {
            // A change is forgotten only once it is synced, so a failure can be tried again.
            let sync = changes.iter().position(|change| matches!(change, Change::Sync));
            let step = sync.map_or(changes.len(), |at| at + 1);
            for change in &changes[..step] {
                match change {
                    Change::Write(offset, bytes) => self.file.write(*offset, bytes)?,
                    Change::SetLen(len) => self.file.set_len(*len)?,
                    Change::Sync => self.file.sync_data()?,
                }
            }
            changes.drain(..step);
        }
        *held = None;
        Ok(())
    }

    /// Holds the change and returns `true`, unless the gate is open.
    fn hold(&self, change: impl FnOnce() -> Change) -> bool {
        self.held.write().as_mut().map(|changes| changes.push(change())).is_some()
    }
}

fn len_after(changes: &[Change], len: u64) -> u64 {
    changes.iter().fold(len, |len, change| match change {
        Change::Write(offset, bytes) => len.max(offset + bytes.len() as u64),
        Change::SetLen(len) => *len,
        Change::Sync => len,
    })
}

impl StorageBackend for Gate {
    fn len(&self) -> Result<u64, BackendError> {
        let held = self.held.read();
        Ok(len_after(held.as_deref().unwrap_or_default(), self.file.len()?))
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        let held = self.held.read();
        let Some(changes) = held.as_deref() else {
            drop(held);
            return self.file.read(offset, out);
        };
        let (end, file_len) = (offset.saturating_add(out.len() as u64), self.file.len()?);
        if end > len_after(changes, file_len) {
            return Err(BackendError::Io(io::ErrorKind::UnexpectedEof.into()));
        }
        let index = |at: u64| (at.clamp(offset, end) - offset) as usize;
        let (stored, beyond) = out.split_at_mut(index(file_len));
        if !stored.is_empty() {
            self.file.read(offset, stored)?;
        }
        beyond.fill(0);
        for change in changes {
            match change {
                Change::Write(at, bytes) => {
                    let overlap = &mut out[index(*at)..index(at + bytes.len() as u64)];
                    let skipped = (offset.saturating_sub(*at) as usize).min(bytes.len());
                    overlap.copy_from_slice(&bytes[skipped..][..overlap.len()]);
                }
                Change::SetLen(len) => out[index(*len)..].fill(0),
                Change::Sync => {}
            }
        }
        Ok(())
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        if self.hold(|| Change::SetLen(len)) { Ok(()) } else { self.file.set_len(len) }
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        if self.hold(|| Change::Sync) { Ok(()) } else { self.file.sync_data() }
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), BackendError> {
        let held = self.hold(|| Change::Write(offset, bytes.to_vec()));
        if held { Ok(()) } else { self.file.write(offset, bytes) }
    }
}
