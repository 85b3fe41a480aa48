//! The log on NATS JetStream.
//!
//! Writers append to the *tail*. A rewrite packs what survives into a new *base* and erases the rest. The *head* names
//! the base and the snapshot that count, and holds the leases. Every position is in the base's range or has a message
//! in the tail, so a lost message is reported as damage and never skipped.

mod address;
mod base;
mod error;
mod head;
mod lease;
mod link;
mod news;
mod open;
mod options;
mod read;
mod snapshot;
mod stream;
mod streams;
mod tail;
mod upkeep;

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tagweave_storage::{Entry, Error, Log, Position, Snapshot};

use crate::{BUILDER, Built, Lease, Shared};
pub use address::Address;
pub use error::OpenError;
pub use open::restore;
pub use options::Options;

/// A log that any number of processes can have open. Its calls block.
///
/// Rewriting it and saving its snapshot need the [`BUILDER`]'s lease, taken through this handle.
pub struct NatsLog {
    id: u128,
    streams: streams::Streams,
    head: Arc<head::Head>,
    tail: tail::Tail,
    /// The newest base that has been met. A read that finds its messages gone looks for a newer one.
    base: Mutex<Option<Arc<base::Base>>>,
    leases: lease::Leases,
    news: news::News,
    /// The last term as builder. The head decides whether it still holds.
    builder: Mutex<Option<lease::Term>>,
    /// Held by a rewrite, and while a snapshot is saved.
    upkeep: Mutex<()>,
    handled: Mutex<Option<Built>>,
}

type Visit<'a> = &'a mut dyn FnMut(Position, Entry) -> ControlFlow<()>;

/// How a read of the base or the tail ended.
enum Reached {
    End,
    /// The visitor asked for no more.
    Stop,
    /// The message with this position is gone.
    Gap(Position),
}

fn built(snapshot: &head::SnapshotRecord) -> Built {
    Built { number: snapshot.messages.start, took: snapshot.took }
}

impl Log for NatsLog {
    fn id(&self) -> u128 {
        self.id
    }

    fn end(&self) -> Result<Position, Error> {
        self.tail.end()
    }

    fn append(&self, entries: &[Entry]) -> Result<Position, Error> {
        if entries.is_empty() {
            return self.end();
        }
        entries.iter().try_fold(0, |_, entry| self.tail.append(entry)).inspect(|_| self.news.tell())
    }

    fn read(&self, positions: RangeInclusive<Position>, visit: Visit) -> Result<(), Error> {
        self.scan(positions, visit)
    }

    fn rewrite(&self, through: Position, edit: &mut dyn FnMut(Position, &mut Entry)) -> Result<(), Error> {
        self.rewrite_base(through, edit)
    }

    fn save_snapshot(&self, write: snapshot::Writes) -> Result<(), Error> {
        self.replace_snapshot(write)
    }

    fn load_snapshot(&self) -> Result<Option<Snapshot>, Error> {
        let Some(record) = self.head.read()?.snapshot else { return Ok(None) };
        *self.handled.lock() = Some(built(&record));
        Ok(Some(snapshot::download(&self.streams.snapshots, record)))
    }
}

impl Shared for NatsLog {
    fn try_lease(&self, role: &str) -> Result<Option<Box<dyn Lease>>, Error> {
        let Some(held) = self.leases.try_take(role)? else { return Ok(None) };
        if role == BUILDER {
            *self.builder.lock() = Some(held.term.clone());
        }
        Ok(Some(Box::new(held)))
    }

    fn await_news(&self, longest: Duration) {
        self.news.wait(longest);
    }

    fn newest_snapshot(&self) -> Result<Option<Built>, Error> {
        Ok(self.head.read()?.snapshot.as_ref().map(built))
    }

    fn handled_snapshot(&self) -> Option<Built> {
        *self.handled.lock()
    }
}
