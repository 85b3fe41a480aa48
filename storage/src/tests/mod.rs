//! The crate's tests, and what they share. They live here to reach the disk beneath redb.

mod backup;
mod contract;
mod damage;
mod embedded;
mod faults;
mod faulty_disk;
mod folder;
mod format;
mod kills;
mod model;
mod snapshot;

use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use proptest::test_runner::{Config, RngSeed};
use tagweave_events::{self as events, Event, Post};
use tempfile::TempDir;

use crate::{self as storage, DiskLog, Entry, Log, Position};
use contract::helpers::*;

/// Each file's bytes, by name.
type Files = BTreeMap<String, Vec<u8>>;

/// An open log of numbered entries in a temporary folder.
fn disk_log(end: Position) -> (TempDir, DiskLog) {
    let folder = tempfile::tempdir().unwrap();
    let log = DiskLog::open(&folder).unwrap();
    fill(&log, end);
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
