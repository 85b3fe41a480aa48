//! The crate's tests, and what they share. They live here to reach the disk beneath redb.

mod backup;
mod contract;
mod damage;
mod faults;
mod faulty_disk;
mod folder;
mod format;
mod kills;
mod model;
mod snapshot;

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::ops::{ControlFlow, RangeInclusive};
use std::path::Path;

use proptest::test_runner::{Config, RngSeed};
use tagweave_events::{Event, Post};
use tempfile::TempDir;

use crate::{DiskLog, Entry, Log, Position};

type Rows = Vec<(Position, Entry)>;

/// Each file's bytes, by name.
type Files = BTreeMap<String, Vec<u8>>;

fn post(text: &str) -> Event {
    Event::Post(Post { id: "1".into(), user: "u".into(), text: text.into(), ..Post::default() })
}

fn entry(text: &str) -> Entry {
    vec![post(text)].into()
}

/// The entry that tests store at `position`. Sizes run from part of a page to several pages.
fn numbered(position: Position) -> Entry {
    entry(&format!("<{position}>").repeat(1 + (position * position * 97 % 3000) as usize))
}

fn numbered_rows(positions: impl IntoIterator<Item = Position>) -> Rows {
    positions.into_iter().map(|position| (position, numbered(position))).collect()
}

/// Appends numbered entries, one commit each, until the log ends at `end`.
fn fill(log: &dyn Log, end: Position) {
    for position in log.end().unwrap() + 1..=end {
        assert_eq!(log.append(&[numbered(position)]).unwrap(), position);
    }
}

/// An open log of numbered entries in a temporary folder.
fn disk_log(end: Position) -> (TempDir, DiskLog) {
    let folder = tempfile::tempdir().unwrap();
    let log = DiskLog::open(&folder).unwrap();
    fill(&log, end);
    (folder, log)
}

fn rows(log: &dyn Log, positions: RangeInclusive<Position>) -> Rows {
    let mut rows = Vec::new();
    log.read(positions, &mut |position, entry| {
        rows.push((position, entry));
        ControlFlow::Continue(())
    })
    .unwrap();
    rows
}

fn all(log: &dyn Log) -> Rows {
    rows(log, 0..=Position::MAX)
}

/// Compares without printing pages of text when it fails.
#[track_caller]
fn assert_holds(log: &dyn Log, positions: impl IntoIterator<Item = Position>) {
    let (found, expected) = (all(log), numbered_rows(positions));
    let positions = |rows: &Rows| rows.iter().map(|row| row.0).collect::<Vec<_>>();
    assert_eq!(positions(&found), positions(&expected));
    assert!(found == expected, "the right positions hold the wrong entries");
}

fn erase(log: &dyn Log, doomed: &[Position]) {
    log.rewrite(Position::MAX, &mut |position, entry| {
        if doomed.contains(&position) {
            entry.events.clear();
        }
    })
    .unwrap();
}

fn save(log: &dyn Log, payload: &[u8]) {
    log.save_snapshot(&mut |out| out.write_all(payload)).unwrap();
}

fn load(log: &dyn Log) -> Option<Vec<u8>> {
    let mut payload = Vec::new();
    log.load_snapshot().unwrap()?.read_to_end(&mut payload).unwrap();
    Some(payload)
}

fn backup_of(log: &dyn Log) -> Vec<u8> {
    let mut bytes = Vec::new();
    log.backup(&mut bytes).unwrap();
    bytes
}

/// Restores `backup` into a temporary folder, and opens it.
fn restored(backup: &[u8]) -> (TempDir, DiskLog) {
    let folder = tempfile::tempdir().unwrap();
    let end = crate::restore(backup, folder.path()).unwrap();
    let log = DiskLog::open_existing(&folder).unwrap();
    assert_eq!(log.end().unwrap(), end);
    (folder, log)
}

fn files(folder: impl AsRef<Path>) -> Files {
    let found = fs::read_dir(folder).unwrap().map(Result::unwrap);
    found.map(|f| (f.file_name().into_string().unwrap(), fs::read(f.path()).unwrap())).collect()
}

fn folder_with(files: &Files) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

fn any_file_holds(folder: impl AsRef<Path>, text: &str) -> bool {
    files(folder).values().any(|bytes| bytes.windows(text.len()).any(|at| at == text.as_bytes()))
}

#[track_caller]
fn assert_no_stray_file(folder: impl AsRef<Path>) {
    for name in files(folder).keys() {
        assert!(["acknowledged", "lock", "log.redb", "snapshot"].contains(&&**name), "{name}");
    }
}

/// Every way to spoil `bytes` by flipping a bit of one byte, cutting them short, or adding a byte.
fn spoiled(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let flips = (0..bytes.len()).map(|at| flipped(bytes, at, 1 << (at % 8)));
    let cuts = (0..bytes.len()).map(|len| bytes[..len].to_vec());
    flips.chain(cuts).chain([[bytes, &[0]].concat()])
}

fn flipped(bytes: &[u8], at: usize, mask: u8) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[at] ^= mask;
    bytes
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
