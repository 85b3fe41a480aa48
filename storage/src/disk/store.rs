//! One log file: a redb database with two tables.
//!
//! | Table | Key | Value |
//! |---|---|---|
//! | `entries` | position, `u64` | the entry's bytes |
//! | `facts` | `"format"`, `"id"` or `"end"` | `u128` |

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::atomic::{AtomicU64, Ordering};

use redb::{ReadTransaction, ReadableTable, ReadableTableMetadata, TableDefinition};

use super::handle::Handle;
use crate::format::{FORMAT, Stored};
use crate::{Error, Position};

pub(crate) const ENTRIES: TableDefinition<Position, &[u8]> = TableDefinition::new("entries");
pub(crate) const FACTS: TableDefinition<&str, u128> = TableDefinition::new("facts");

/// How much a scan fetches in one transaction. A long one would keep freed pages from reuse.
const CHUNK_BYTES: usize = 1 << 20;

pub(super) struct Store {
    handle: Handle,
    pub id: u128,
    /// The last position committed for certain. After a failed sync the file may hold later
    /// entries, which are never read and which the next appends overwrite.
    end: AtomicU64,
}

impl Store {
    /// A store in an empty file. It is a log once something has been committed.
    pub fn new(handle: Handle, id: u128) -> Self {
        Self { handle, id, end: AtomicU64::new(0) }
    }

    pub fn open(handle: Handle) -> Result<Self, Error> {
        let fact = |name: &str| {
            let value = handle.read(|transaction| match transaction.open_table(FACTS) {
                Ok(facts) => Ok(facts.get(name)?.map(|value| value.value())),
                Err(redb::TableError::TableDoesNotExist(_)) => Ok(None),
                Err(other) => Err(other.into()),
            })?;
            value.ok_or_else(|| Error::damaged(&handle.path, "it is empty, or not a tagweave log"))
        };
        let format = fact("format")?;
        if format > FORMAT.into() {
            let what = format!("{} (format {format})", handle.path.display());
            return Err(Error::NewerFormat { what });
        }
        let (id, end) = (fact("id")?, fact("end")? as Position);
        Ok(Self { handle, id, end: AtomicU64::new(end) })
    }

    pub fn end(&self) -> Position {
        self.end.load(Ordering::Acquire)
    }

    /// Adds `entries`, which lie past the present end, and moves the end. One caller at a time.
    pub fn commit(&self, entries: &[Stored], end: Position) -> Result<(), Error> {
        self.handle.write(|transaction| {
            let mut table = transaction.open_table(ENTRIES)?;
            for (position, bytes) in entries {
                table.insert(position, bytes.as_slice())?;
            }
            let mut facts = transaction.open_table(FACTS)?;
            for (name, value) in [("format", FORMAT.into()), ("id", self.id), ("end", end.into())] {
                facts.insert(name, value)?;
            }
            Ok(())
        })?;
        self.end.store(end, Ordering::Release);
        Ok(())
    }

    /// Visits the entries at `positions` that are committed now. `visit` runs with no lock held.
    pub fn scan(
        &self,
        positions: RangeInclusive<Position>,
        mut visit: impl FnMut(Stored) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let (mut next, last) = (*positions.start(), self.end().min(*positions.end()));
        while next <= last {
            let chunk = self.handle.read(|transaction| fetch(transaction, next..=last))?;
            if chunk.is_empty() {
                break;
            }
            for (position, bytes) in chunk {
                if !(next..=last).contains(&position) {
                    return Err(Error::damaged(&self.handle.path, "its entries are out of order"));
                }
                next = position + 1;
                if visit((position, bytes))?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Fails unless exactly `count` entries are committed. Appends must be paused.
    pub fn expect_count(&self, count: u64) -> Result<(), Error> {
        let committed = self.handle.read(|transaction| {
            let table = transaction.open_table(ENTRIES)?;
            Ok(table.len()? - table.range(self.end() + 1..)?.count() as u64)
        })?;
        if committed == count {
            return Ok(());
        }
        let fault = format!("{count} of its {committed} entries can be found");
        Err(Error::damaged(&self.handle.path, fault))
    }
}

fn fetch(transaction: &ReadTransaction, positions: RangeInclusive<Position>) -> Result<Vec<Stored>, redb::Error> {
    let (mut chunk, mut size) = (Vec::new(), 0);
    for row in transaction.open_table(ENTRIES)?.range(positions)? {
        let (position, bytes) = row?;
        size += bytes.value().len();
        chunk.push((position.value(), bytes.value().to_vec()));
        if size >= CHUNK_BYTES {
            break;
        }
    }
    Ok(chunk)
}
