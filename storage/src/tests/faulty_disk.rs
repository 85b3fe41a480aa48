//! A disk that fails on request, and knows what a power cut would leave of the log.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use redb::backends::FileBackend;
use redb::{BackendError, StorageBackend};

use crate::disk::folder::LOG;
use crate::{DiskLog, Error};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Files cannot grow, and a write stops half way.
    Full,
    /// A sync fails. As on Linux, its writes can still be read, but never reach the disk.
    Sync,
    /// A read panics, as redb may on a damaged page.
    Panic,
}

#[derive(Clone, Debug, Default)]
pub struct FaultyDisk(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    /// A fault, and how many of the calls that it affects still succeed.
    fault: Option<(Fault, u32)>,
    files_opened: u32,
    reads: u32,
    durable: Vec<u8>,
    unsynced: Vec<(usize, Vec<u8>)>,
}

impl FaultyDisk {
    /// Opens the log that is in `folder` already.
    pub fn open(&self, folder: &Path) -> Result<DiskLog, Error> {
        self.0.lock().durable = std::fs::read(folder.join(LOG)).unwrap();
        let disk = self.clone();
        DiskLog::open_on(folder, Box::new(move |file| Arc::new(disk.wrap(file))))
    }

    pub fn fail_after(&self, calls: u32, fault: Fault) {
        self.0.lock().fault = Some((fault, calls));
    }

    pub fn mend(&self) {
        self.0.lock().fault = None;
    }

    pub fn reads(&self) -> u32 {
        self.0.lock().reads
    }

    /// The synced bytes of the first file that was opened.
    pub fn durable(&self) -> Vec<u8> {
        self.0.lock().durable.clone()
    }

    fn wrap(&self, file: File) -> FaultyFile {
        let mut state = self.0.lock();
        state.files_opened += 1;
        let is_first = state.files_opened == 1;
        FaultyFile { file: FileBackend::new(file), disk: self.clone(), is_first }
    }

    fn strikes(&self, fault: Fault) -> bool {
        match &mut self.0.lock().fault {
            Some((armed, left)) if *armed == fault => std::mem::replace(left, left.saturating_sub(1)) == 0,
            _ => false,
        }
    }
}

#[derive(Debug)]
struct FaultyFile {
    file: FileBackend,
    disk: FaultyDisk,
    is_first: bool,
}

impl FaultyFile {
    fn track(&self, change: impl FnOnce(&mut State)) {
        if self.is_first {
            change(&mut self.disk.0.lock());
        }
    }
}

impl StorageBackend for FaultyFile {
    fn len(&self) -> Result<u64, BackendError> {
        self.file.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        assert!(!self.disk.strikes(Fault::Panic), "a panic inside redb");
        self.track(|state| state.reads += 1);
        self.file.read(offset, out)
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        if len > self.len()? && self.disk.strikes(Fault::Full) {
            return Err(BackendError::Io(ErrorKind::StorageFull.into()));
        }
        self.track(|state| state.durable.resize(len as usize, 0));
        self.file.set_len(len)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        if self.disk.strikes(Fault::Sync) {
            self.track(|state| state.unsynced.clear());
            return Err(BackendError::Io(io::Error::other("the sync failed")));
        }
        self.track(|State { durable, unsynced, .. }| {
            for (at, bytes) in unsynced.drain(..) {
                durable[at..][..bytes.len()].copy_from_slice(&bytes);
            }
        });
        Ok(())
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), BackendError> {
        // Overwriting the header takes no new space, so it is never cut short.
        let full = self.disk.strikes(Fault::Full);
        let bytes = match (full, offset) {
            (false, _) => bytes,
            (true, 0) => &[],
            (true, _) => &bytes[..bytes.len() / 2],
        };
        self.track(|state| state.unsynced.push((offset as usize, bytes.to_vec())));
        self.file.write(offset, bytes)?;
        if full { Err(BackendError::Io(ErrorKind::StorageFull.into())) } else { Ok(()) }
    }
}
