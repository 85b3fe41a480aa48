//! The embedded log: a folder with a redb file in it.

mod draft;
pub(crate) mod folder;
mod gate;
mod handle;
mod receipt;
mod restore;
mod snapshot;
pub(crate) mod store;

use std::fs::File;
use std::io::{self, Write};
use std::ops::{ControlFlow, RangeInclusive};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, mem};

use parking_lot::Mutex;
use redb::StorageBackend;
use redb::backends::FileBackend;

use crate::{Entry, Error, Log, Position, Snapshot, format};
use draft::Draft;
use folder::{Folder, LOG, PROBE, RECEIPT, SNAPSHOT};
use handle::Handle;
use receipt::Receipt;
pub use restore::restore;
use store::Store;

/// How often a rewrite copies what was appended meanwhile before it pauses appends. Copying is
/// far faster than appending, so each round leaves a fraction of the one before.
const CATCH_UP_ROUNDS: usize = 3;

/// Room for the tree's own pages, beyond those of the entries, in one commit.
const COMMIT_OVERHEAD_BYTES: usize = 256 << 10;

/// How redb reaches a file. Tests put a faulty disk here.
pub(crate) type Disk = Box<dyn Fn(File) -> Arc<dyn StorageBackend> + Send + Sync>;

fn real_disk() -> Disk {
    Box::new(|file| Arc::new(FileBackend::new(file)))
}

/// The log in a data folder, which one handle at a time can have open.
pub struct DiskLog {
    /// The current file. A read keeps the one it began with, even when a rewrite replaces it.
    store: Mutex<Arc<Store>>,
    appender: Mutex<Appender>,
    /// Held by a rewrite, and while a snapshot is saved.
    upkeep: Mutex<()>,
    disk: Disk,
    /// Last, so that the lock outlasts the files.
    folder: Folder,
}

struct Appender {
    receipt: Receipt,
    /// Whether the last attempt to write failed.
    troubled: bool,
}

impl DiskLog {
    /// Opens and verifies the log in `folder`, creating both if need be.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_on(folder.as_ref(), real_disk())
    }

    /// Opens and verifies the log in `folder`, or fails with [`Error::NoLog`].
    pub fn open_existing(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        if !folder::exists(&folder.join(LOG))? {
            return Err(Error::NoLog { folder: folder.into() });
        }
        Self::open(folder)
    }

    pub(crate) fn open_on(path: &Path, disk: Disk) -> Result<Self, Error> {
        let folder = Folder::lock(path)?;
        let receipt = Receipt::new(folder.file(RECEIPT));
        let store = match open_store(&folder, &disk, &receipt) {
            Ok(store) => store,
            Err(error) => {
                folder.abandon();
                return Err(error);
            }
        };
        folder.sweep()?;
        folder.sync()?;
        Ok(Self {
            store: Mutex::new(Arc::new(store)),
            appender: Mutex::new(Appender { receipt, troubled: false }),
            upkeep: Mutex::new(()),
            disk,
            folder,
        })
    }

    fn store(&self) -> Arc<Store> {
        self.store.lock().clone()
    }

    /// Fails unless the disk takes, and syncs, this many more bytes.
    fn probe(&self, bytes: usize) -> Result<(), Error> {
        let scratch = self.folder.begin(PROBE)?;
        let file = (self.disk)(scratch.reopen().map_err(Error::io("open", scratch.path()))?);
        file.write(0, &vec![0xff; bytes])
            .and_then(|()| file.sync_data())
            .map_err(|cause| handle::write_failed(&self.folder.file(LOG), cause))
    }
}

fn open_store(folder: &Folder, disk: &Disk, receipt: &Receipt) -> Result<Store, Error> {
    let (path, acknowledged) = (folder.file(LOG), receipt.read());
    let lost = |fault: String| {
        let way_out = format!("to accept the loss, delete `{RECEIPT}` and `{SNAPSHOT}` beside it");
        Error::damaged(&path, format!("{fault} ({way_out})"))
    };
    if !folder::exists(&path)? {
        return match acknowledged {
            Some((_, end)) => Err(lost(format!("it is missing, with its {end} entries"))),
            None => Draft::begin(folder, disk, rand::random())?.install(0),
        };
    }
    let file = File::options().read(true).write(true).open(&path);
    let file = file.map_err(Error::io("open", &path))?;
    // A killed process may have left its last commit in the system's cache alone, and nothing
    // may be derived from an entry that a power cut could still take away.
    file.sync_data().map_err(Error::io("sync", &path))?;
    let store = Store::open(Handle::new(path.clone(), disk(file)))?;
    match acknowledged {
        Some((id, end)) if id == store.id && end > store.end() => {
            Err(lost(format!("it ends at entry {}, but {end} were acknowledged", store.end())))
        }
        _ => Ok(store),
    }
}

impl Log for DiskLog {
    fn id(&self) -> u128 {
        self.store().id
    }

    fn end(&self) -> Result<Position, Error> {
        Ok(self.store().end())
    }

    fn append(&self, entries: &[Entry]) -> Result<Position, Error> {
        let mut appender = self.appender.lock();
        let store = self.store();
        let stored = format::encode_after(store.end(), entries);
        let Some(&(end, _)) = stored.last() else { return Ok(store.end()) };
        if mem::replace(&mut appender.troubled, true) {
            // Each failed commit makes redb verify the whole file again while reads wait, so
            // the disk first has to show that it works. redb rounds pages up to a power of two.
            let size: usize = stored.iter().map(|(_, bytes)| bytes.len()).sum();
            self.probe(2 * size + COMMIT_OVERHEAD_BYTES)?;
            self.folder.sync()?;
        }
        store.commit(&stored, end)?;
        appender.troubled = false;
        appender.receipt.record(store.id, end);
        Ok(end)
    }

    fn read(
        &self,
        positions: RangeInclusive<Position>,
        visit: &mut dyn FnMut(Position, Entry) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.store().scan(positions, |(at, bytes)| Ok(visit(at, format::decode(at, &bytes)?)))
    }

    // redb's freed pages keep their bytes, so only a new file is rid of them.
    fn rewrite(&self, through: Position, edit: &mut dyn FnMut(Position, &mut Entry)) -> Result<(), Error> {
        let _alone = self.upkeep.lock();
        let old = self.store();
        let through = through.min(old.end());
        let mut draft = Draft::begin(&self.folder, &self.disk, old.id)?;
        let (mut copied, mut count) = (0, 0);
        let mut catch_up = |draft: &mut Draft| {
            let end = old.end();
            old.scan(copied + 1..=end, |(position, bytes)| {
                count += 1;
                if position > through {
                    draft.push((position, bytes))?;
                } else if let Some(bytes) = format::edited(position, &bytes, edit)? {
                    draft.push((position, bytes))?;
                }
                Ok(ControlFlow::Continue(()))
            })?;
            copied = end;
            Ok::<_, Error>(end)
        };
        for _ in 0..CATCH_UP_ROUNDS {
            let end = catch_up(&mut draft)?;
            draft.commit(end)?;
            if end == old.end() {
                break;
            }
        }

        // Freeing a large file is slow. While it is open, that waits until appends have resumed.
        let _snapshot = File::open(self.folder.file(SNAPSHOT));
        let mut appender = self.appender.lock();
        let end = catch_up(&mut draft)?;
        // Damage that hides entries from a scan must not become a sound log without them.
        old.expect_count(count)?;
        let new = Arc::new(draft.install(end)?);
        *self.store.lock() = new;
        // Until the folder is synced a power cut can bring the old file back, so no append may
        // be acknowledged before that.
        self.folder.sync().inspect_err(|_| appender.troubled = true)
    }

    fn save_snapshot(&self, write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        let _alone = self.upkeep.lock();
        snapshot::save(&self.folder, self.id(), write)
    }

    fn load_snapshot(&self) -> Result<Option<Snapshot>, Error> {
        Ok(snapshot::load(&self.folder, self.id()))
    }
}

impl fmt::Debug for DiskLog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("DiskLog").field(&self.folder.file(LOG)).finish()
    }
}
