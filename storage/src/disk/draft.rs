//! A new log file, which is filled under another name and put in place only when it is whole.

use tempfile::NamedTempFile;

use super::Disk;
use super::folder::{Folder, LOG, SNAPSHOT};
use super::handle::Handle;
use super::store::Store;
use crate::format::Stored;
use crate::{Error, Position};

/// How much is gathered for one commit: enough to make its syncs cheap, and little to hold.
const BATCH_BYTES: usize = 8 << 20;

pub(super) struct Draft<'a> {
    folder: &'a Folder,
    store: Store,
    file: NamedTempFile,
    batch: Vec<Stored>,
    batch_bytes: usize,
}

impl<'a> Draft<'a> {
    pub fn begin(folder: &'a Folder, disk: &Disk, id: u128) -> Result<Self, Error> {
        let file = folder.begin(LOG)?;
        let copy = file.as_file().try_clone().map_err(Error::io("open", file.path()))?;
        let store = Store::new(Handle::new(folder.file(LOG), disk(copy)), id);
        Ok(Self { folder, store, file, batch: Vec::new(), batch_bytes: 0 })
    }

    /// Adds an entry, whose position is past all those before it.
    pub fn push(&mut self, (position, bytes): Stored) -> Result<(), Error> {
        self.batch_bytes += bytes.len();
        self.batch.push((position, bytes));
        if self.batch_bytes >= BATCH_BYTES { self.commit(position) } else { Ok(()) }
    }

    /// Makes what has been pushed durable, as a log that ends at `end`.
    pub fn commit(&mut self, end: Position) -> Result<(), Error> {
        self.store.commit(&self.batch, end)?;
        self.batch.clear();
        self.batch_bytes = 0;
        Ok(())
    }

    /// Makes this the folder's log. The caller then syncs the folder.
    pub fn install(mut self, end: Position) -> Result<Store, Error> {
        self.commit(end)?;
        // The snapshot goes first, so that no crash leaves it beside a log that has erased
        // what it holds.
        self.folder.remove(SNAPSHOT)?;
        self.folder.sync()?;
        self.folder.replace(LOG, self.file)?;
        Ok(self.store)
    }
}
