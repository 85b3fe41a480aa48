//! The contract that every log keeps.

use std::io::{self, BufRead, Read, Write};
use std::ops::{ControlFlow, RangeInclusive};

use tagweave_events::Event;

use crate::Error;

/// The number of an entry. Entries are numbered from 1, and 0 means "before the first".
pub type Position = u64;

/// One atomic batch, of at most about 1,000 events.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// The events, in the order in which they are applied.
    pub events: Vec<Event>,
    /// Where the feed that sent them resumes.
    pub cursor: Option<Cursor>,
}

impl Entry {
    /// Whether it holds neither events nor a cursor.
    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && self.cursor.is_none()
    }
}

impl From<Vec<Event>> for Entry {
    fn from(events: Vec<Event>) -> Self {
        Self { events, cursor: None }
    }
}

/// A live feed's resume point. It is stored with its events, so the two cannot disagree.
#[derive(Clone, Debug, PartialEq)]
pub struct Cursor {
    /// The feed's name.
    pub feed: String,
    /// The feed's own sequence number.
    pub value: u64,
}

/// An ordered, durable record of events, with one snapshot of what was derived from them.
///
/// A log that several processes share promises less than the embedded ones, as each method says.
pub trait Log: Send + Sync {
    /// A random number made when the log is created. A snapshot names the log it came from.
    fn id(&self) -> u128;

    /// The position of the last entry appended, even if a rewrite has dropped that entry.
    fn end(&self) -> Result<Position, Error>;

    /// Adds all of `entries` or none, and returns the last position once they are durable.
    ///
    /// The entries of a call that fails are not read back by this handle. As after a crash,
    /// they may be there, all of them, when the log is next opened.
    ///
    /// A shared log keeps their order, but may put others' entries between them, store one twice,
    /// split a large one, and keep some of them though the call fails.
    fn append(&self, entries: &[Entry]) -> Result<Position, Error>;

    /// Streams the entries at `positions` in order, as they stood when the call began.
    ///
    /// It holds up neither appends nor rewrites, and `visit` may call the log. A shared log
    /// that is rewritten meanwhile gives the rest as rewritten, up to where the rewrite reached.
    fn read(
        &self,
        positions: RangeInclusive<Position>,
        visit: &mut dyn FnMut(Position, Entry) -> ControlFlow<()>,
    ) -> Result<(), Error>;

    /// Passes each entry up to `through` to `edit`, and drops those left empty.
    ///
    /// Positions and [`end`](Self::end) stay as they are, and appends and reads go on. No old
    /// bytes remain, so **the snapshot is deleted too**: save a new one afterwards. `edit` must
    /// not itself rewrite the log or save a snapshot.
    fn rewrite(&self, through: Position, edit: &mut dyn FnMut(Position, &mut Entry)) -> Result<(), Error>;

    /// Replaces the snapshot with what `write` writes, or keeps the old one if that fails.
    ///
    /// The writer is buffered. The call waits for a rewrite that is under way.
    fn save_snapshot(&self, write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result<(), Error>;

    /// The snapshot, or `None` if it is missing, damaged or from another log.
    ///
    /// Damage may show only as an error from the stream, so read it to its end before trusting it.
    fn load_snapshot(&self) -> Result<Option<Snapshot>, Error>;

    /// Writes the log as it stands, while appends go on, for [`restore`](crate::restore).
    fn backup(&self, out: &mut dyn Write) -> Result<(), Error> {
        crate::backup::write(self, out)
    }
}

/// The bytes that were given to [`Log::save_snapshot`], as a stream.
pub struct Snapshot(Box<dyn BufRead + Send>);

impl Snapshot {
    /// Wraps bytes that a log has verified, or verifies as they are read.
    pub fn new(bytes: impl BufRead + Send + 'static) -> Self {
        Self(Box::new(bytes))
    }
}

impl Read for Snapshot {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl BufRead for Snapshot {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.0.consume(amount);
    }
}
