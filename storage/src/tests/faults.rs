//! A full disk and failing syncs, at every step that can meet them.

use std::thread;

use super::faulty_disk::{Fault, FaultyDisk};
use super::*;
use crate::Error;
use crate::disk::folder::LOG;

fn faulty_log(end: Position) -> (TempDir, FaultyDisk, DiskLog) {
    let (folder, _) = disk_log(end);
    let disk = FaultyDisk::default();
    let log = disk.open(folder.path()).unwrap();
    (folder, disk, log)
}

/// Fails the first write or sync of `act`, then the second, and so on until it has none left.
///
/// After each failure, `check` is given the log of three entries, with its disk still failing.
fn at_every_step(act: impl Fn(&DiskLog) -> Result<(), Error>, check: impl Fn(TempDir, FaultyDisk, DiskLog)) {
    for fault in [Fault::Full, Fault::Sync] {
        for step in 0.. {
            let (folder, disk, log) = faulty_log(3);
            disk.fail_after(step, fault);
            let Err(error) = act(&log) else {
                assert!(step >= 2, "{fault:?} was met in only {step} steps");
                break;
            };
            assert!(matches!(error, Error::Unavailable { .. }), "{error}");
            assert_eq!(error.is_disk_full(), fault == Fault::Full);
            assert!(error.to_string().contains("Nothing that was acknowledged is lost"));
            assert_eq!(log.end().unwrap(), 3);
            assert_holds(&log, 1..=3);
            assert_no_stray_file(&folder);
            check(folder, disk, log);
        }
    }
}

/// Two entries, large enough that the file has to grow.
fn append_batch(log: &DiskLog) -> Result<(), Error> {
    log.append(&[entry("refused"), entry(&"x".repeat(300_000))]).map(drop)
}

fn after_power_cut(disk: &FaultyDisk) -> (TempDir, DiskLog) {
    let folder = folder_with(&[(LOG.into(), disk.durable())].into());
    let log = DiskLog::open_existing(&folder).unwrap();
    (folder, log)
}

#[test]
fn an_append_is_on_the_disk_when_it_returns() {
    let (_folder, disk, log) = faulty_log(0);
    for end in 1..=8 {
        fill(&log, end);
        assert_holds(&after_power_cut(&disk).1, 1..=end);
    }
}

#[test]
fn appends_work_again_once_the_disk_does() {
    at_every_step(append_batch, |folder, disk, log| {
        assert!(matches!(append_batch(&log), Err(Error::Unavailable { .. })));
        disk.mend();
        fill(&log, 4);
        assert_holds(&after_power_cut(&disk).1, 1..=4);
        drop(log);
        let log = DiskLog::open(&folder).unwrap();
        assert_holds(&log, 1..=4);
        // A row left past the end by the failed batch must not pass for damage.
        erase(&log, &[]);
    });
}

#[test]
fn after_a_restart_a_failed_batch_is_whole_or_absent() {
    at_every_step(append_batch, |folder, disk, log| {
        drop(log);
        for log in [&DiskLog::open(&folder).unwrap(), &after_power_cut(&disk).1] {
            assert_eq!(rows(log, 1..=3), numbered_rows(1..=3));
            assert!([(3, 3), (5, 5)].contains(&(all(log).len(), log.end().unwrap())));
        }
    });
}

#[test]
fn a_rewrite_erases_a_failed_batch_too() {
    at_every_step(append_batch, |folder, disk, log| {
        disk.mend();
        erase(&log, &[]);
        assert_holds(&log, 1..=3);
        assert!(!any_file_holds(&folder, "refused"));
    });
}

#[test]
fn a_failed_rewrite_leaves_the_old_log() {
    at_every_step(
        |log| log.rewrite(1, &mut |_, entry| entry.events.clear()),
        |_folder, disk, log| {
            disk.mend();
            fill(&log, 4);
            erase(&log, &[2]);
            assert_holds(&log, [1, 3, 4]);
        },
    );
}

#[test]
fn a_log_opens_and_is_backed_up_on_a_full_disk() {
    let (folder, _open) = disk_log(3);
    let crashed = folder_with(&files(&folder));
    let disk = FaultyDisk::default();
    disk.fail_after(0, Fault::Full);
    let log = disk.open(crashed.path()).unwrap();
    assert_holds(&restored(&backup_of(&log)).1, 1..=3);
}

#[test]
fn retries_on_a_full_disk_do_not_verify_the_log_again() {
    let (_folder, disk, log) = faulty_log(3);
    fill(&log, 4);
    disk.fail_after(0, Fault::Full);
    assert!(append_batch(&log).is_err());
    let reads = disk.reads();
    assert!(append_batch(&log).unwrap_err().is_disk_full());
    assert_eq!(disk.reads(), reads);
}

#[test]
fn reads_never_fail_while_appends_do() {
    let (_folder, disk, log) = faulty_log(3);
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for end in 4..30 {
                disk.fail_after(end as u32 % 2, Fault::Sync);
                assert!(log.append(&[entry("refused")]).is_err());
                disk.mend();
                fill(&log, end);
            }
        });
        while !writer.is_finished() {
            let found = all(&log);
            assert!(found.len() >= 3 && found == numbered_rows(1..=found.len() as Position));
        }
    });
}

#[test]
fn a_panic_inside_redb_is_reported_as_damage() {
    let (folder, _) = disk_log(3);
    let before = files(&folder);
    let disk = FaultyDisk::default();
    disk.fail_after(3, Fault::Panic);
    assert!(matches!(disk.open(folder.path()), Err(Error::Damaged { .. })));
    assert!(files(&folder) == before);
}
