//! The entries up to the last rewrite or restore, packed, with an index by position.
//!
//! ```text
//! segment = (position:u64  length:u64  entry) *     one message, or several pieces if an entry is large
//! index   = (last position of the segment:u64  message:u64) *     one pair for each piece, cut into pages
//! ```
//!
//! Numbers are little-endian, and entries are in format 1.

use std::ops::RangeInclusive;

use bytes::{Buf, BufMut, Bytes};
use tagweave_storage::{Error, Position, format};

use super::head::BaseRecord;
use super::link::Patience;
use super::stream::Stream;
use super::{Reached, Visit};

/// A segment is closed at this size. Fetching one post's text fetches its whole segment.
const SEGMENT_BYTES: usize = 128 << 10;

/// The most bytes in a piece or a page.
const PIECE_BYTES: usize = 512 << 10;

pub struct Base {
    stream: Stream,
    pub record: BaseRecord,
    pieces: Vec<Piece>,
}

struct Piece {
    last: Position,
    message: u64,
}

impl Base {
    /// Gives `None` if its pages are gone, as they are once a later base has replaced it.
    pub fn load(stream: &Stream, record: BaseRecord) -> Result<Option<Self>, Error> {
        let mut index = Vec::new();
        for page in stream.fetch(record.pages.iter().copied(), Patience::Full) {
            let Some(page) = page? else { return Ok(None) };
            index.put(page.payload);
        }
        if crc32fast::hash(&index) != record.checksum {
            return Err(stream.damaged("has an index that fails its checksum"));
        }
        let piece = |mut pair: &[u8]| Piece { last: pair.get_u64_le(), message: pair.get_u64_le() };
        Ok(Some(Self { stream: stream.clone(), record, pieces: index.chunks_exact(16).map(piece).collect() }))
    }

    pub fn read(
        &self,
        positions: RangeInclusive<Position>,
        patience: Patience,
        visit: Visit,
    ) -> Result<Reached, Error> {
        let reaching = |position| self.pieces.partition_point(|piece| piece.last < position);
        let stop = self.pieces.get(reaching(*positions.end())).map_or(self.pieces.len(), |at| reaching(at.last + 1));
        let pieces = &self.pieces[reaching(*positions.start())..stop];
        let mut messages = self.stream.fetch(pieces.iter().map(|piece| piece.message), patience);
        let mut next = *positions.start();
        for pieces in pieces.chunk_by(|one, other| one.last == other.last) {
            let mut segment = Vec::new();
            for message in messages.by_ref().take(pieces.len()) {
                let Some(message) = message? else { return Ok(Reached::Gap(next)) };
                segment.put(message.payload);
            }
            let mut rest = &segment[..];
            while !rest.is_empty() {
                let malformed = || self.stream.damaged(format_args!("has a malformed segment at entry {next}"));
                let (position, bytes) = frame(&mut rest).ok_or_else(malformed)?;
                if positions.contains(&position) && visit(position, format::decode(position, bytes)?).is_break() {
                    return Ok(Reached::Stop);
                }
            }
            next = pieces[0].last + 1;
        }
        Ok(Reached::End)
    }
}

fn frame<'a>(rest: &mut &'a [u8]) -> Option<(Position, &'a [u8])> {
    let (position, length) = (rest.try_get_u64_le().ok()?, rest.try_get_u64_le().ok()?);
    Some((position, rest.split_off(..usize::try_from(length).ok()?)?))
}

/// A base that is being written. It counts for nothing until the head names it.
pub struct Draft<'a> {
    stream: &'a Stream,
    segment: Vec<u8>,
    last: Position,
    index: Vec<u8>,
    /// Every message stored so far.
    pub written: Vec<u64>,
}

impl<'a> Draft<'a> {
    pub fn new(stream: &'a Stream) -> Self {
        Self { stream, segment: Vec::new(), last: 0, index: Vec::new(), written: Vec::new() }
    }

    /// Adds an encoded entry. Positions must rise.
    pub fn push(&mut self, position: Position, entry: &[u8]) -> Result<(), Error> {
        self.segment.put_u64_le(position);
        self.segment.put_u64_le(entry.len() as u64);
        self.segment.put(entry);
        self.last = position;
        if self.segment.len() >= SEGMENT_BYTES { self.close_segment() } else { Ok(()) }
    }

    pub fn finish(&mut self, generation: u64, through: Position) -> Result<BaseRecord, Error> {
        self.close_segment()?;
        let index = std::mem::take(&mut self.index);
        let pages = self.store(&index)?;
        let messages = self.written.first().zip(self.written.last()).map_or(0..0, |(&first, &last)| first..last + 1);
        Ok(BaseRecord { generation, through, messages, pages, checksum: crc32fast::hash(&index) })
    }

    fn close_segment(&mut self) -> Result<(), Error> {
        let segment = std::mem::take(&mut self.segment);
        for message in self.store(&segment)? {
            self.index.put_u64_le(self.last);
            self.index.put_u64_le(message);
        }
        Ok(())
    }

    fn store(&mut self, bytes: &[u8]) -> Result<Vec<u64>, Error> {
        let before = self.written.len();
        for piece in bytes.chunks(PIECE_BYTES) {
            self.written.push(self.stream.publish(Bytes::copy_from_slice(piece))?);
        }
        Ok(self.written[before..].to_vec())
    }
}
