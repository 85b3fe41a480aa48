//! From stored bytes to text: counted, decompressed within a limit, and decoded.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::sink::Stop;
use super::unknown_format;
use crate::Rejection;

/// The longest JSON record or table row, in bytes. A page of 500 tweets takes about 2 MiB.
pub const MAX_RECORD_BYTES: usize = 16 << 20;
/// How many times its stored size compressed input may grow to. Real posts reach 3 to 20.
const MAX_EXPANSION: u64 = 200;
/// Output that any input may give, since a small file's ratio means little.
const FREE_EXPANSION_BYTES: u64 = 8 << 20;
/// How much of a file its format is recognised from.
const HEAD_BYTES: u64 = 64 << 10;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
pub(super) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

pub(super) fn record_too_large() -> Rejection {
    let limit = MAX_RECORD_BYTES >> 20;
    Rejection::new("record_too_large", format!("the record is longer than {limit} MiB"))
}

/// Counts the bytes of one input, as stored and as decompressed.
#[derive(Clone)]
pub(super) struct Meter(Rc<Counts>);

struct Counts {
    size: u64,
    stored: Cell<u64>,
    expanded: Cell<u64>,
}

impl Meter {
    pub fn new(size: Option<u64>) -> Self {
        let size = size.unwrap_or(u64::MAX);
        Self(Rc::new(Counts { size, stored: Cell::new(0), expanded: Cell::new(0) }))
    }

    /// Never more than the input's size, although a zip's members can share their bytes.
    pub fn bytes_read(&self) -> u64 {
        self.0.stored.get().min(self.0.size)
    }

    pub fn stored<R>(&self, inner: R) -> Stored<R> {
        Stored { inner, meter: self.clone() }
    }

    pub fn expanded<R: Read>(&self, inner: R) -> impl Read + use<R> {
        Expanded { inner, meter: self.clone() }
    }
}

pub(super) struct Stored<R> {
    inner: R,
    meter: Meter,
}

impl<R: Read> Read for Stored<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.meter.0.stored.update(|total| total + count as u64);
        Ok(count)
    }
}

impl<R: Seek> Seek for Stored<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}

struct Expanded<R> {
    inner: R,
    meter: Meter,
}

impl<R: Read> Read for Expanded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.meter.0.expanded.update(|total| total + count as u64);
        let allowed = self.meter.bytes_read().saturating_mul(MAX_EXPANSION);
        if self.meter.0.expanded.get() > allowed.max(FREE_EXPANSION_BYTES) {
            let message = format!(
                "it expands to more than {MAX_EXPANSION} times its size, as a zip bomb does; \
                 if you trust it, unpack it first"
            );
            return Err(io::Error::other(Rejection::new("expands_too_much", message)));
        }
        Ok(count)
    }
}

/// A stream of text whose start can be looked at.
pub(super) struct Text<'a> {
    pub head: Vec<u8>,
    pub rest: Box<dyn Read + 'a>,
}

impl<'a> Text<'a> {
    pub fn new(mut stored: impl Read + 'a, meter: &Meter) -> Result<Self, Stop> {
        let mut magic = Vec::new();
        stored.by_ref().take(ZIP_MAGIC.len() as u64).read_to_end(&mut magic)?;
        if magic == ZIP_MAGIC {
            return Err(unknown_format("a zip cannot be read from a pipe or a zip; name its file"));
        }
        let is_gzip = magic.starts_with(GZIP_MAGIC);
        let mut bytes: Box<dyn Read> = Box::new(Cursor::new(magic).chain(stored));
        if is_gzip {
            bytes = Box::new(meter.expanded(MultiGzDecoder::new(bytes)));
        }
        let mut rest = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let mut head = Vec::new();
        rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        Ok(Self { head, rest: Box::new(rest) })
    }
}
