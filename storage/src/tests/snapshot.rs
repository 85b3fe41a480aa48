//! A snapshot is returned exactly as it was saved, or not at all.

use std::io;

use super::*;
use crate::disk::folder::SNAPSHOT;

#[test]
fn the_latest_snapshot_survives_reopening() {
    let (folder, log) = disk_log(1);
    save(&log, b"");
    assert_eq!(load(&log).unwrap(), b"");
    let large: Vec<u8> = (0..300_000u32).flat_map(u32::to_le_bytes).collect();
    save(&log, &large);
    drop(log);
    assert!(load(&DiskLog::open(&folder).unwrap()).unwrap() == large);
}

#[test]
fn a_spoiled_snapshot_is_ignored() {
    let (folder, log) = disk_log(1);
    save(&log, b"derived");
    for bytes in spoiled(&files(&folder)[SNAPSHOT]) {
        fs::write(folder.path().join(SNAPSHOT), bytes).unwrap();
        assert_eq!(load(&log), None);
    }
}

#[test]
fn a_snapshot_of_another_log_is_ignored() {
    let [(ours, log), (theirs, other)] = [disk_log(1), disk_log(1)];
    save(&other, b"derived");
    fs::copy(theirs.path().join(SNAPSHOT), ours.path().join(SNAPSHOT)).unwrap();
    assert_eq!(load(&log), None);
}

#[test]
fn a_failed_save_keeps_the_snapshot_before_it() {
    let (folder, log) = disk_log(1);
    save(&log, b"old");
    let failed = log.save_snapshot(&mut |out| {
        out.write_all(&vec![1; 1_000_000])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert!(failed.unwrap_err().is_disk_full());
    assert_eq!(load(&log).unwrap(), b"old");
    assert_no_stray_file(&folder);
}
