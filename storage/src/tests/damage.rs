//! A log that cannot be trusted is refused, and left as it is.

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IteratorRandom;

use super::*;
use crate::Error;
use crate::disk::folder::{LOG, RECEIPT};
use crate::disk::store::{ENTRIES, FACTS};

const END: Position = 6;

/// redb's header, with its two commit slots.
const HEADER_BYTES: usize = 320;

/// The header's byte whose lowest bit chooses between the slots.
const FLAGS_AT: usize = 9;

/// One log's files as a crash leaves them, and as a clean close does.
fn crashed_and_closed() -> [Files; 2] {
    let (folder, log) = disk_log(END);
    let crashed = files(&folder);
    drop(log);
    [crashed, files(&folder)]
}

fn with_log(files: &Files, log: Vec<u8>) -> Files {
    let mut files = files.clone();
    files.insert(LOG.into(), log);
    files
}

/// The error from opening `before`, or `None` if every entry is there. Nothing else is allowed.
#[track_caller]
fn refusal(before: &Files) -> Option<Error> {
    let folder = folder_with(before);
    match DiskLog::open(&folder) {
        Ok(log) => {
            fill(&log, END + 1);
            assert_holds(&log, 1..=END + 1);
            None
        }
        Err(error) => {
            assert!(files(&folder) == *before, "the folder changed, though: {error}");
            Some(error)
        }
    }
}

#[track_caller]
fn assert_damaged(error: Option<Error>) {
    assert!(matches!(error, Some(Error::Damaged { .. })), "{error:?}");
    assert!(error.unwrap().to_string().contains("tagweave restore"));
}

#[test]
fn a_flipped_bit_is_refused_or_harmless() {
    let mut random = StdRng::seed_from_u64(1);
    for files in crashed_and_closed() {
        let log = &files[LOG];
        let written = (HEADER_BYTES..log.len()).filter(|&at| log[at] != 0);
        let places = (0..HEADER_BYTES).chain(written.choose_multiple(&mut random, 60));
        let flags = (0..8).map(|bit| (FLAGS_AT, bit));
        let mut refused = 0;
        for (at, bit) in places.map(|at| (at, at % 8)).chain(flags) {
            if let Some(error) = refusal(&with_log(&files, flipped(log, at, 1 << bit))) {
                assert_damaged(Some(error));
                refused += 1;
            }
        }
        assert!(refused > 100, "only {refused} flips hit anything");
    }
}

#[test]
fn a_header_that_points_at_the_commit_before_is_refused() {
    let [crashed, _] = crashed_and_closed();
    let error = refusal(&with_log(&crashed, flipped(&crashed[LOG], FLAGS_AT, 1))).unwrap();
    assert!(error.to_string().contains("ends at entry 5, but 6 were acknowledged"), "{error}");
}

#[test]
fn a_truncated_log_is_refused() {
    for files in crashed_and_closed() {
        let log = &files[LOG];
        let last_entry = log.windows(3).position(|bytes| bytes == b"<6>").unwrap();
        for len in [0, 1, 9, HEADER_BYTES, 4096, 8192, last_entry] {
            assert_damaged(refusal(&with_log(&files, log[..len].to_vec())));
        }
    }
}

#[test]
fn a_file_of_another_kind_is_refused() {
    for bytes in [Vec::new(), vec![0; 100_000], b"{\"id\": 1}\n".repeat(1000)] {
        assert_damaged(refusal(&with_log(&Files::new(), bytes)));
    }
}

#[test]
fn a_missing_log_is_not_replaced_by_an_empty_one() {
    let [_, mut files] = crashed_and_closed();
    files.remove(LOG);
    assert_damaged(refusal(&files));
}

#[test]
fn an_old_copy_of_the_log_is_refused_until_the_loss_is_accepted() {
    let (folder, log) = disk_log(END);
    let old = fs::read(folder.path().join(LOG)).unwrap();
    fill(&log, END + 2);
    let mut files = with_log(&files(&folder), old);
    assert_damaged(refusal(&files));
    files.remove(RECEIPT);
    assert!(refusal(&files).is_none());
}

#[test]
fn a_spoiled_receipt_does_not_lock_out_a_sound_log() {
    let [_, mut files] = crashed_and_closed();
    files.insert(RECEIPT.into(), flipped(&files[RECEIPT], 3, 1));
    assert!(refusal(&files).is_none());
}

/// A closed log, changed through redb so that redb's own checksums hold.
fn tampered(change: impl FnOnce(&redb::WriteTransaction)) -> TempDir {
    let (folder, _) = disk_log(END);
    let database = redb::Database::open(folder.path().join(LOG)).unwrap();
    let transaction = database.begin_write().unwrap();
    change(&transaction);
    transaction.commit().unwrap();
    folder
}

#[test]
fn a_newer_format_is_refused() {
    let folder = tampered(|change| {
        change.open_table(FACTS).unwrap().insert("format", 2).unwrap();
    });
    let error = refusal(&files(&folder)).unwrap();
    assert!(matches!(error, Error::NewerFormat { .. }), "{error}");
    assert!(error.to_string().contains("Upgrade tagweave"));
}

#[test]
fn a_bad_entry_stops_reads_backups_and_rewrites() {
    let folder = tampered(|change| {
        let bytes = flipped(&crate::format::encode(2, &numbered(2)), 30, 1);
        change.open_table(ENTRIES).unwrap().insert(2, &*bytes).unwrap();
    });
    let before = files(&folder);
    let log = DiskLog::open(&folder).unwrap();
    assert_damaged(log.read(1..=END, &mut |_, _| ControlFlow::Continue(())).err());
    assert_damaged(log.backup(&mut Vec::new()).err());
    assert_damaged(log.rewrite(END, &mut |_, _| {}).err());
    drop(log);
    assert!(files(&folder) == before);
}
