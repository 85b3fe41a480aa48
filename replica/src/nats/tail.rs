//! The entries appended since the last rewrite, one to a message.
//!
//! A message is an entry in format 1, encoded for position 0, since the stream chooses the position.

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::atomic::{AtomicU64, Ordering};

use tagweave_storage::{Entry, Error, Position, format};

use super::link::Patience;
use super::options::MESSAGE_BYTES;
use super::stream::Stream;
use super::{Reached, Visit};

/// What a message's headers may take of its size.
const HEADER_ROOM: usize = 1 << 10;

pub struct Tail {
    stream: Stream,
    offset: Position,
    /// The greatest end that has been seen. A leader that has just been elected can be behind it for a moment.
    known_end: AtomicU64,
}

impl Tail {
    pub fn new(stream: Stream, offset: Position) -> Self {
        Self { stream, offset, known_end: AtomicU64::new(offset) }
    }

    pub fn known_end(&self) -> Position {
        self.known_end.load(Ordering::Relaxed)
    }

    pub fn end(&self) -> Result<Position, Error> {
        let end = self.offset + self.stream.span()?.end - 1;
        Ok(self.known_end.fetch_max(end, Ordering::Relaxed).max(end))
    }

    /// Stores an entry, in halves if it does not fit a message, and gives its last position.
    pub fn append(&self, entry: &Entry) -> Result<Position, Error> {
        let bytes = format::encode(0, entry);
        if bytes.len() > MESSAGE_BYTES - HEADER_ROOM && entry.events.len() > 1 {
            let (first, second) = entry.events.split_at(entry.events.len() / 2);
            self.append(&first.to_vec().into())?;
            return self.append(&Entry { events: second.to_vec(), cursor: entry.cursor.clone() });
        }
        let before = self.known_end();
        let position = self.offset + self.stream.publish(bytes.into())?;
        if position <= before {
            return Err(self.stream.damaged(format_args!("has gone back from entry {before} to entry {position}")));
        }
        self.known_end.fetch_max(position, Ordering::Relaxed);
        Ok(position)
    }

    /// `positions` must lie past the offset.
    pub fn read(
        &self,
        positions: RangeInclusive<Position>,
        patience: Patience,
        visit: Visit,
    ) -> Result<Reached, Error> {
        let messages = self.stream.fetch(positions.clone().map(|position| position - self.offset), patience);
        for (position, message) in positions.zip(messages) {
            let Some(message) = message? else { return Ok(Reached::Gap(position)) };
            let entry = format::decode(0, &message.payload).map_err(|error| match error {
                Error::NewerFormat { .. } => Error::NewerFormat { what: format!("entry {position}") },
                _ => self.stream.damaged(format_args!("holds something else in place of entry {position}")),
            })?;
            if let ControlFlow::Break(()) = visit(position, entry) {
                return Ok(Reached::Stop);
            }
        }
        Ok(Reached::End)
    }

    /// Erases the entries that a base stands for.
    pub fn erase_through(&self, through: Position) -> Result<(), Error> {
        let span = self.stream.span()?;
        self.stream.erase(span.start..span.end.min(through - self.offset + 1))
    }
}
