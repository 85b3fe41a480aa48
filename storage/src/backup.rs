//! The backup stream, which is the same for every kind of log.
//!
//! ```text
//! backup = "tagweave backup\n"  format:u8  frame *  0:u64  end:u64  crc:u32
//! frame  = position:u64  length:u64  entry
//! ```
//!
//! Numbers are little-endian, positions rise, and `crc` covers every byte before it.

use std::io::{self, BufReader, Read, Write};
use std::ops::ControlFlow;

use crate::format::{self, FORMAT, Stored};
use crate::summed::{self, BUFFER_BYTES, Summed};
use crate::{Entry, Error, Log, Position};

const MAGIC: &[u8; 16] = b"tagweave backup\n";

pub(crate) fn write(log: &(impl Log + ?Sized), out: &mut dyn Write) -> Result<(), Error> {
    let mut out = summed::writer(out);
    let mut written = out.write_all(MAGIC).and_then(|()| out.write_all(&[FORMAT]));
    // The read chooses its own last entry. If it stopped at this `end`, a rewrite in between
    // could drop a post in favour of an edit that the backup then leaves out.
    let mut end = log.end()?;
    log.read(1..=Position::MAX, &mut |position, entry| {
        end = end.max(position);
        if written.is_ok() {
            written = write_frame(&mut out, position, &entry);
        }
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    written
        .and_then(|()| out.write_all([0, end].map(u64::to_le_bytes).as_flattened()))
        .and_then(|()| summed::seal(out))
        .map_err(|cause| Error::Unavailable { action: "write the backup".into(), cause })
}

fn write_frame(out: &mut impl Write, position: Position, entry: &Entry) -> io::Result<()> {
    let bytes = format::encode(position, entry);
    out.write_all([position, bytes.len() as u64].map(u64::to_le_bytes).as_flattened())?;
    out.write_all(&bytes)
}

/// Passes each entry to `keep` and returns the log's end. Only then is the backup known to be whole.
pub fn read(backup: impl Read, mut keep: impl FnMut(Stored) -> Result<(), Error>) -> Result<Position, Error> {
    let mut input = Summed::new(BufReader::with_capacity(BUFFER_BYTES, backup));
    if input.array().map_err(unreadable)? != *MAGIC {
        return Err(bad("it is not a tagweave backup"));
    }
    match input.array().map_err(unreadable)? {
        [FORMAT] => {}
        [0] => return Err(bad("its format is 0")),
        [newer] => return Err(Error::NewerFormat { what: format!("the backup (format {newer})") }),
    }
    let mut last = 0;
    loop {
        let position = u64::from_le_bytes(input.array().map_err(unreadable)?);
        let number = u64::from_le_bytes(input.array().map_err(unreadable)?);
        if position == 0 {
            let whole = input.verify().map_err(unreadable)? && number >= last;
            return if whole { Ok(number) } else { Err(bad("it fails its checksum")) };
        }
        if position <= last {
            return Err(bad("its entries are out of order"));
        }
        last = position;
        keep((position, read_entry(&mut input, position, number)?))?;
    }
}

fn read_entry(input: impl Read, position: Position, length: u64) -> Result<Vec<u8>, Error> {
    // Growing as bytes arrive keeps a damaged length from allocating more than the stream holds.
    let mut bytes = Vec::new();
    input.take(length).read_to_end(&mut bytes).map_err(unreadable)?;
    if (bytes.len() as u64) < length {
        return Err(unreadable(io::ErrorKind::UnexpectedEof.into()));
    }
    match format::decode(position, &bytes) {
        Ok(_) => Ok(bytes),
        Err(Error::Damaged { reason }) => Err(Error::BadBackup { reason }),
        Err(other) => Err(other),
    }
}

fn bad(reason: &str) -> Error {
    Error::BadBackup { reason: reason.into() }
}

fn unreadable(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => bad("it is cut short"),
        _ => Error::Unavailable { action: "read the backup".into(), cause },
    }
}
