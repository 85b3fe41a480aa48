//! A note, outside the log, of how far the log has been acknowledged.
//!
//! One bit in redb's header chooses between its last two commits, and no checksum covers it. A
//! log with that bit flipped, like an old copy put in its place, is sound but short. Only a record
//! kept elsewhere can show that.
//!
//! ```text
//! receipt = position:u64  log id:u128  crc:u32      (little-endian)
//! ```

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::PathBuf;

use super::folder::open_private;
use crate::Position;
use crate::format::checksum;

pub(super) struct Receipt {
    path: PathBuf,
    /// Opened by the first append, so that reading a log changes nothing in its folder.
    file: Option<File>,
}

impl Receipt {
    pub fn new(path: PathBuf) -> Self {
        Self { path, file: None }
    }

    /// The log's id and its last acknowledged position, if they are on record.
    pub fn read(&self) -> Option<(u128, Position)> {
        let bytes = match fs::read(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return None,
            other => other.unwrap_or_default(),
        };
        let parsed = parse(&bytes);
        if parsed.is_none() {
            tracing::warn!("{} is unreadable; the next append replaces it", self.path.display());
        }
        parsed
    }

    /// Follows a commit, so the receipt can lag behind the log but never lead it.
    ///
    /// The entries are durable whatever happens here, so this neither fails nor waits for a sync.
    pub fn record(&mut self, id: u128, position: Position) {
        let id = id.to_le_bytes();
        let bytes = [&position.to_le_bytes()[..], &id, &checksum(position, &id)].concat();
        if let Err(cause) = self.overwrite(&bytes) {
            tracing::warn!("could not write to {}: {cause}", self.path.display());
        }
    }

    fn overwrite(&mut self, bytes: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            unopened => unopened.insert(open_private(&self.path)?),
        };
        file.rewind()?;
        file.write_all(bytes)
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        if let Some(Err(cause)) = self.file.as_ref().map(File::sync_data) {
            tracing::warn!("could not sync {}: {cause}", self.path.display());
        }
    }
}

fn parse(bytes: &[u8]) -> Option<(u128, Position)> {
    let (position, rest) = bytes.split_first_chunk()?;
    let (id, rest) = rest.split_first_chunk()?;
    let position = Position::from_le_bytes(*position);
    rest.starts_with(&checksum(position, id)).then_some((u128::from_le_bytes(*id), position))
}
