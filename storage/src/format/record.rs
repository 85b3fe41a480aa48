//! Records: a kind, a mask of the optional fields that are present, and the fields.

use std::mem;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Why bytes with a good checksum cannot be read.
pub(super) enum Fault {
    Malformed,
    /// A version, kind or field that this program does not have.
    Unknown,
}

#[derive(Default)]
pub(super) struct Writer {
    bytes: Vec<u8>,
    /// Where the current record's mask lies in `bytes`.
    mask_at: usize,
    /// How many optional fields the current record has had.
    optionals: usize,
}

impl Writer {
    pub fn begin(&mut self, kind: u8) -> &mut Self {
        self.mask_at = self.bytes.len() + 1;
        self.optionals = 0;
        self.bytes.extend([kind, 0, 0]);
        self
    }

    pub fn put(&mut self, field: &impl Serialize) -> &mut Self {
        self.bytes = postcard::to_extend(field, mem::take(&mut self.bytes))
            .expect("numbers, strings and lists always fit in a growing buffer");
        self
    }

    pub fn optional(&mut self, field: &Option<impl Serialize>) -> &mut Self {
        if let Some(field) = field {
            self.bytes[self.mask_at + self.optionals / 8] |= 1 << (self.optionals % 8);
            self.put(field);
        }
        self.optionals += 1;
        self
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

pub(super) struct Reader<'a> {
    rest: &'a [u8],
    /// The bits of the current record's mask that have not been used yet.
    present: u16,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, present: 0 }
    }

    /// Reads one record, whose fields `read` takes according to its kind.
    pub fn record<T>(&mut self, read: impl FnOnce(u8, &mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        let [kind, low, high] = self.take()?;
        self.present = u16::from_le_bytes([low, high]);
        let value = read(kind, self)?;
        if self.present == 0 { Ok(value) } else { Err(Fault::Unknown) }
    }

    pub fn take<T: DeserializeOwned>(&mut self) -> Result<T, Fault> {
        let (field, rest) = postcard::take_from_bytes(self.rest).map_err(|_| Fault::Malformed)?;
        self.rest = rest;
        Ok(field)
    }

    pub fn optional<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Fault> {
        let present = self.present & 1 == 1;
        self.present >>= 1;
        present.then(|| self.take()).transpose()
    }

    pub fn finish(self) -> Result<(), Fault> {
        if self.rest.is_empty() { Ok(()) } else { Err(Fault::Malformed) }
    }
}
