//! Format 1: the stored form of an entry. It is frozen, because old logs must stay readable.
//!
//! ```text
//! entry  = format:u8 (1)  cursor:record  count:varint  event:record * count  crc:u32
//! record = kind:u8  present:u16  field *
//! cursor = kind 0 and no fields, or kind 1 with feed:string value:varint
//! ```
//!
//! `u16` and `u32` are little-endian. Fields use postcard's stable wire format: a varint is
//! LEB128, a string or a list is its length and then its items, and a time is the zigzag varint
//! of its microseconds. A record's *n*th optional field is there only if bit *n* of `present` is
//! set. `crc` is the CRC-32 of the entry's position (`u64`, little-endian) followed by all the
//! bytes before `crc`, so an entry under the wrong number counts as damage.
//!
//! A new kind takes a new number, and a new field takes its record's next bit, so old bytes keep
//! their meaning. An unknown kind or bit is refused as a newer format, never skipped, since a
//! rewrite would lose it. The kinds and their fields are listed in `event.rs`.

mod event;
mod record;

use crate::{Cursor, Entry, Error, Position};
use record::{Fault, Reader, Writer};

/// The version of the entries, the log and the backup.
pub(crate) const FORMAT: u8 = 1;

/// An entry's position, and its stored bytes.
pub type Stored = (Position, Vec<u8>);

/// Encodes `entries` for the positions that follow `end`.
pub(crate) fn encode_after(end: Position, entries: &[Entry]) -> Vec<Stored> {
    entries.iter().zip(end + 1..).map(|(entry, at)| (at, encode(at, entry))).collect()
}

/// The stored form of an entry at this position.
pub fn encode(position: Position, entry: &Entry) -> Vec<u8> {
    let mut out = Writer::default();
    out.put(&FORMAT);
    out.begin(u8::from(entry.cursor.is_some()));
    if let Some(Cursor { feed, value }) = &entry.cursor {
        out.put(feed).put(value);
    }
    out.put(&entry.events.len());
    for event in &entry.events {
        event::write(event, &mut out);
    }
    let mut bytes = out.into_bytes();
    bytes.extend(checksum(position, &bytes));
    bytes
}

/// The entry that was encoded for this position.
pub fn decode(position: Position, bytes: &[u8]) -> Result<Entry, Error> {
    let damaged = |fault| Error::Damaged { reason: format!("entry {position} {fault}") };
    match bytes.split_last_chunk() {
        Some((body, sum)) if *sum == checksum(position, body) => parse(body).map_err(|fault| match fault {
            Fault::Malformed => damaged("is malformed"),
            Fault::Unknown => Error::NewerFormat { what: format!("entry {position}") },
        }),
        _ => Err(damaged("fails its checksum")),
    }
}

/// One step of a rewrite: the entry's new bytes, or `None` if it is left empty.
pub(crate) fn edited(
    position: Position,
    bytes: &[u8],
    edit: &mut dyn FnMut(Position, &mut Entry),
) -> Result<Option<Vec<u8>>, Error> {
    let mut entry = decode(position, bytes)?;
    edit(position, &mut entry);
    Ok((!entry.is_empty()).then(|| encode(position, &entry)))
}

fn parse(body: &[u8]) -> Result<Entry, Fault> {
    let mut input = Reader::new(body);
    if input.take::<u8>()? != FORMAT {
        return Err(Fault::Unknown);
    }
    let cursor = input.record(|kind, fields| match kind {
        0 => Ok(None),
        1 => Ok(Some(Cursor { feed: fields.take()?, value: fields.take()? })),
        _ => Err(Fault::Unknown),
    })?;
    let count: usize = input.take()?;
    // Every event takes several bytes, which bounds what a wrong count can allocate.
    let mut events = Vec::with_capacity(count.min(body.len() / 4));
    for _ in 0..count {
        events.push(input.record(event::read)?);
    }
    input.finish()?;
    Ok(Entry { events, cursor })
}

/// The CRC-32 of a position and the bytes that belong to it.
pub(crate) fn checksum(position: Position, bytes: &[u8]) -> [u8; 4] {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&position.to_le_bytes());
    sum.update(bytes);
    sum.finalize().to_le_bytes()
}
