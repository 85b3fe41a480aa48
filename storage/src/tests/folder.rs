//! What is in the data folder, and who may use it.

use super::*;
use crate::Error;

#[test]
fn erased_text_is_in_no_file() {
    let (folder, log) = disk_log(3);
    log.append(&[vec![post("a secret"), post("kept")].into()]).unwrap();
    // Later commits leave copies of the entry's page among the freed ones.
    for _ in 0..5 {
        log.append(&[entry("later")]).unwrap();
    }
    save(&log, b"derived from a secret");
    assert!(any_file_holds(&folder, "secret"));

    log.rewrite(4, &mut |_, entry| entry.events.retain(|event| *event != post("a secret"))).unwrap();
    assert!(!any_file_holds(&folder, "secret"));
    drop(log);
    assert!(!any_file_holds(&folder, "secret") && any_file_holds(&folder, "kept"));
}

#[test]
fn a_log_larger_than_one_commit_is_rewritten_and_restored() {
    let (_folder, log) = disk_log(0);
    let entries: Vec<_> = (0..10).map(|n| entry(&n.to_string().repeat(1_000_000))).collect();
    log.append(&entries).unwrap();
    erase(&log, &[]);
    assert!(all(&restored(&backup_of(&log)).1) == (1..).zip(entries).collect::<Rows>());
}

#[test]
fn a_folder_in_use_is_refused_until_it_is_free() {
    let (folder, log) = disk_log(2);
    erase(&log, &[1]);
    let (id, before) = (log.id(), files(&folder));
    let error = DiskLog::open(&folder).unwrap_err();
    assert!(matches!(error, Error::InUse { .. }), "{error}");
    assert!(files(&folder) == before);
    drop(log);
    assert_eq!(DiskLog::open(&folder).unwrap().id(), id);
}

#[test]
fn a_mistyped_path_is_not_created() {
    let parent = tempfile::tempdir().unwrap();
    for folder in [parent.path().into(), parent.path().join("typo")] {
        assert!(matches!(DiskLog::open_existing(folder), Err(Error::NoLog { .. })));
    }
    assert_eq!(fs::read_dir(&parent).unwrap().count(), 0);
}

#[test]
fn a_file_in_place_of_the_folder_is_named_in_the_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = DiskLog::open(file.path()).unwrap_err();
    assert!(error.to_string().contains(file.path().to_str().unwrap()), "{error}");
}

#[test]
fn reading_changes_no_file() {
    let (folder, _) = disk_log(3);
    let before = files(&folder);
    assert_holds(&DiskLog::open_existing(&folder).unwrap(), 1..=3);
    assert!(files(&folder) == before);
}

#[test]
fn opening_removes_unfinished_files_and_no_others() {
    let (folder, _) = disk_log(1);
    for name in ["log.redb.new", "snapshot.new", "probe.new", "notes.new"] {
        fs::write(folder.path().join(name), "half").unwrap();
    }
    assert_holds(&DiskLog::open(&folder).unwrap(), [1]);
    assert!(files(&folder).keys().eq(["acknowledged", "lock", "log.redb", "notes.new"]));
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_folder_and_its_files() {
    use std::os::unix::fs::PermissionsExt;

    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("new/data");
    let log = DiskLog::open(&folder).unwrap();
    fill(&log, 2);
    erase(&log, &[1]);
    save(&log, b"derived");
    let mode = |name| fs::metadata(folder.join(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode("."), 0o700);
    assert_eq!(["acknowledged", "lock", "log.redb", "snapshot"].map(mode), [0o600; 4]);
}
