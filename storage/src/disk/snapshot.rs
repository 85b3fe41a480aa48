//! The snapshot file. What its payload means, and which version that has, is the caller's affair.
//!
//! ```text
//! snapshot = "tagweave snap 1\n"  log id:u128  payload  crc:u32      (little-endian)
//! ```

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::folder::{Folder, SNAPSHOT};
use crate::summed::{self, BUFFER_BYTES, Summed};
use crate::{Error, Snapshot};

const MAGIC: &[u8; 16] = b"tagweave snap 1\n";
const HEADER_BYTES: u64 = 32;
const CHECKSUM_BYTES: u64 = 4;

pub(super) fn save(
    folder: &Folder,
    id: u128,
    write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let file = folder.begin(SNAPSHOT)?;
    let mut out = summed::writer(file.as_file());
    out.write_all([*MAGIC, id.to_le_bytes()].as_flattened())
        .and_then(|()| write(&mut out))
        .and_then(|()| summed::seal(out))
        .and_then(|()| file.as_file().sync_data())
        .map_err(Error::io("write", &folder.file(SNAPSHOT)))?;
    folder.replace(SNAPSHOT, file)?;
    folder.sync()
}

/// A snapshot is a cache, so whatever is wrong with it costs only a replay.
pub(super) fn load(folder: &Folder, id: u128) -> Option<Snapshot> {
    let path = folder.file(SNAPSHOT);
    match open(&path, id) {
        Ok(snapshot) => Some(snapshot),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => {
            tracing::warn!("ignoring {} and replaying the log: {cause}", path.display());
            None
        }
    }
}

fn open(path: &Path, id: u128) -> io::Result<Snapshot> {
    let file = File::open(path)?;
    let payload = file.metadata()?.len().checked_sub(HEADER_BYTES + CHECKSUM_BYTES);
    let payload = payload.ok_or_else(|| io::Error::other("it is cut short"))?;
    let mut file = BufReader::with_capacity(BUFFER_BYTES, file);

    let mut input = Summed::new(&mut file);
    if input.array()? != *MAGIC {
        return Err(io::Error::other("it is not a snapshot of this version"));
    }
    if input.array()? != id.to_le_bytes() {
        return Err(io::Error::other("it comes from another log"));
    }
    io::copy(&mut input.by_ref().take(payload), &mut io::sink())?;
    if !input.verify()? {
        return Err(io::Error::other("it fails its checksum"));
    }

    file.seek(SeekFrom::Start(HEADER_BYTES))?;
    Ok(Snapshot::new(file.take(payload)))
}
