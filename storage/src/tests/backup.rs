//! Backups, beyond the round trip that the contract covers.

use std::io::{self, Write};

use super::*;
use crate::disk::folder::LOG;
use crate::{Error, MemoryLog, restore};

fn small_backup() -> Vec<u8> {
    let log = MemoryLog::default();
    log.append(&[entry("a"), entry("b")]).unwrap();
    backup_of(&log)
}

/// A writer that adds an entry to the log each time it is written to.
struct Busy<'a>(&'a DiskLog, Vec<u8>);

impl Write for Busy<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        fill(self.0, self.0.end().unwrap() + 1);
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_backup_holds_the_log_as_it_began_while_appends_go_on() {
    let (_folder, log) = disk_log(0);
    log.append(&(1..=300).map(numbered).collect::<Vec<_>>()).unwrap();
    let mut out = Busy(&log, Vec::new());
    log.backup(&mut out).unwrap();
    assert!(log.end().unwrap() > 303);
    let (_folder, copy) = restored(&out.1);
    assert_eq!(copy.end().unwrap(), 300);
    assert_holds(&copy, 1..=300);
}

#[test]
fn a_backup_that_cannot_be_written_fails() {
    let (_folder, log) = disk_log(2);
    let too_small = &mut [0; 100][..];
    assert!(matches!(log.backup(&mut io::Cursor::new(too_small)), Err(Error::Unavailable { .. })));
}

#[test]
fn a_spoiled_backup_leaves_nothing_behind() {
    let parent = tempfile::tempdir().unwrap();
    for bytes in spoiled(&small_backup()) {
        for folder in [parent.path().into(), parent.path().join("new/data")] {
            let error = restore(&*bytes, &folder).unwrap_err();
            assert!(matches!(error, Error::BadBackup { .. }), "{error}");
            assert_eq!(fs::read_dir(&parent).unwrap().count(), 0);
        }
    }
}

#[test]
fn a_backup_of_a_newer_format_is_refused() {
    let mut bytes = small_backup();
    bytes["tagweave backup\n".len()] = 2;
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(restore(&*bytes, folder.path()), Err(Error::NewerFormat { .. })));
}

#[test]
fn a_restore_waits_for_the_old_log_to_be_moved_away() {
    let (folder, log) = disk_log(3);
    save(&log, b"derived");
    assert!(matches!(restore(&*small_backup(), folder.path()), Err(Error::InUse { .. })));
    drop(log);

    let before = files(&folder);
    assert!(matches!(restore(&*small_backup(), folder.path()), Err(Error::Occupied { .. })));
    assert!(files(&folder) == before);

    fs::remove_file(folder.path().join(LOG)).unwrap();
    assert_eq!(restore(&*small_backup(), folder.path()).unwrap(), 2);
    assert!(files(&folder).keys().eq(["lock", "log.redb"]));
    assert_eq!(all(&DiskLog::open(&folder).unwrap()), [(1, entry("a")), (2, entry("b"))]);
}
