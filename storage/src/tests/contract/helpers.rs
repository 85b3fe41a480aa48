//! Small steps on any log.

use std::io::Read;
use std::ops::{ControlFlow, RangeInclusive};

use tempfile::TempDir;

use super::events::{Event, Post};
use super::storage::{self, DiskLog, Entry, Log, Position};

pub type Rows = Vec<(Position, Entry)>;

pub fn post(text: &str) -> Event {
    Event::Post(Post { id: "1".into(), user: "u".into(), text: text.into(), ..Post::default() })
}

pub fn entry(text: &str) -> Entry {
    vec![post(text)].into()
}

/// The entry that tests store at `position`. Sizes run from part of a page to several pages.
pub fn numbered(position: Position) -> Entry {
    entry(&format!("<{position}>").repeat(1 + (position * position * 97 % 3000) as usize))
}

pub fn numbered_rows(positions: impl IntoIterator<Item = Position>) -> Rows {
    positions.into_iter().map(|position| (position, numbered(position))).collect()
}

/// Appends numbered entries, one commit each, until the log ends at `end`.
pub fn fill(log: &dyn Log, end: Position) {
    for position in log.end().unwrap() + 1..=end {
        assert_eq!(log.append(&[numbered(position)]).unwrap(), position);
    }
}

pub fn rows(log: &dyn Log, positions: RangeInclusive<Position>) -> Rows {
    let mut rows = Vec::new();
    log.read(positions, &mut |position, entry| {
        rows.push((position, entry));
        ControlFlow::Continue(())
    })
    .unwrap();
    rows
}

pub fn all(log: &dyn Log) -> Rows {
    rows(log, 0..=Position::MAX)
}

/// Compares without printing pages of text when it fails.
#[track_caller]
pub fn assert_holds(log: &dyn Log, positions: impl IntoIterator<Item = Position>) {
    let (found, expected) = (all(log), numbered_rows(positions));
    let positions = |rows: &Rows| rows.iter().map(|row| row.0).collect::<Vec<_>>();
    assert_eq!(positions(&found), positions(&expected));
    assert!(found == expected, "the right positions hold the wrong entries");
}

pub fn erase(log: &dyn Log, doomed: &[Position]) {
    log.rewrite(Position::MAX, &mut |position, entry| {
        if doomed.contains(&position) {
            entry.events.clear();
        }
    })
    .unwrap();
}

pub fn save(log: &dyn Log, payload: &[u8]) {
    log.save_snapshot(&mut |out| out.write_all(payload)).unwrap();
}

pub fn load(log: &dyn Log) -> Option<Vec<u8>> {
    let mut payload = Vec::new();
    log.load_snapshot().unwrap()?.read_to_end(&mut payload).unwrap();
    Some(payload)
}

pub fn backup_of(log: &dyn Log) -> Vec<u8> {
    let mut bytes = Vec::new();
    log.backup(&mut bytes).unwrap();
    bytes
}

/// Restores `backup` into a temporary folder, and opens it.
pub fn restored(backup: &[u8]) -> (TempDir, DiskLog) {
    let folder = tempfile::tempdir().unwrap();
    let end = storage::restore(backup, folder.path()).unwrap();
    let log = DiskLog::open_existing(&folder).unwrap();
    assert_eq!(log.end().unwrap(), end);
    (folder, log)
}
