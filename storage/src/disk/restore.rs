//! Turns a backup into a data folder.

use std::io::Read;
use std::path::Path;

use super::draft::Draft;
use super::folder::{self, Folder, LOG, RECEIPT};
use crate::{Error, Position, backup};

/// Makes a log in `folder` from what [`Log::backup`](crate::Log::backup) wrote, and returns its end.
///
/// It refuses a folder that holds a log, and a damaged or cut backup leaves nothing behind. The
/// new log has its own id, because from here on its entries differ from the original's.
pub fn restore(backup: impl Read, folder: &Path) -> Result<Position, Error> {
    let locked = Folder::lock(folder)?;
    let restored = match folder::exists(&locked.file(LOG)) {
        Ok(true) => Err(Error::Occupied { folder: folder.into() }),
        Ok(false) => fill(&locked, backup),
        Err(error) => Err(error),
    };
    restored.inspect_err(|_| locked.abandon())
}

fn fill(folder: &Folder, backup: impl Read) -> Result<Position, Error> {
    let mut draft = Draft::begin(folder, &super::real_disk(), rand::random())?;
    let end = backup::read(backup, |entry| draft.push(entry))?;
    draft.install(end)?;
    folder.remove(RECEIPT)?;
    folder.sync()?;
    Ok(end)
}
