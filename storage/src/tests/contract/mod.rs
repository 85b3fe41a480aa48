//! What every log does. The tests of the NATS log include this folder, so it reaches the crates through its parent.

pub mod helpers;

use std::ops::ControlFlow;
use std::thread;

use super::storage::{Cursor, Entry, Log, Position};
use super::{events, storage};
use helpers::*;

pub fn a_new_log_is_empty(log: &dyn Log) {
    assert_eq!(log.end().unwrap(), 0);
    assert_eq!(log.append(&[]).unwrap(), 0);
    assert_eq!(all(log), []);
    assert_eq!(load(log), None);
}

pub fn entries_are_numbered_from_one(log: &dyn Log) {
    let cursor = Some(Cursor { feed: "bluesky".into(), value: 7 });
    let entries = [entry("a"), Entry { events: vec![post("b")], cursor }, Entry::default()];
    assert_eq!(log.append(&entries[..2]).unwrap(), 2);
    assert_eq!(log.append(&entries[2..]).unwrap(), 3);
    assert_eq!(log.append(&[]).unwrap(), 3);
    assert_eq!(all(log), (1..).zip(entries).collect::<Rows>());
}

pub fn a_read_keeps_to_its_range(log: &dyn Log) {
    fill(log, 5);
    assert_eq!(rows(log, 2..=4), numbered_rows(2..=4));
    assert_eq!(rows(log, 5..=9), numbered_rows([5]));
    for (first, last) in [(0, 0), (6, 5), (4, 2), (6, 9), (Position::MAX, Position::MAX)] {
        assert_eq!(rows(log, first..=last), []);
    }
}

pub fn a_read_stops_when_told(log: &dyn Log) {
    fill(log, 5);
    let mut seen = Vec::new();
    log.read(1..=5, &mut |position, _| {
        seen.push(position);
        if position == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
    .unwrap();
    assert_eq!(seen, [1, 2]);
}

pub fn a_read_misses_nothing_that_a_rewrite_keeps(log: &dyn Log) {
    // Megabytes, so that the read cannot have fetched them all before the first visit.
    let large = entry(&"x".repeat(200_000));
    log.append(&vec![large.clone(); 40]).unwrap();
    let mut seen = Vec::new();
    log.read(1..=40, &mut |position, entry| {
        if [1, 20].contains(&position) {
            erase(log, &[1]);
        }
        seen.push((position, entry == large));
        ControlFlow::Continue(())
    })
    .unwrap();
    assert_eq!(seen, Vec::from_iter((1..=40).map(|position| (position, true))));
}

pub fn a_rewrite_edits_only_up_to_its_position(log: &dyn Log) {
    log.append(&[entry("a"), entry("b"), entry("c")]).unwrap();
    log.rewrite(2, &mut |position, entry| entry.events.push(post(&position.to_string()))).unwrap();
    let longer = |text, added| Entry::from(vec![post(text), post(added)]);
    assert_eq!(all(log), [(1, longer("a", "1")), (2, longer("b", "2")), (3, entry("c"))]);
}

pub fn a_rewrite_keeps_the_positions_the_end_and_the_id(log: &dyn Log) {
    fill(log, 5);
    let id = log.id();
    erase(log, &[1, 3, 5]);
    assert_eq!((log.id(), log.end().unwrap()), (id, 5));
    fill(log, 6);
    assert_holds(log, [2, 4, 6]);
}

pub fn an_entry_left_with_only_a_cursor_is_kept(log: &dyn Log) {
    let cursor = Some(Cursor { feed: "feed".into(), value: 1 });
    log.append(&[Entry { events: vec![post("a")], cursor: cursor.clone() }]).unwrap();
    erase(log, &[1]);
    assert_eq!(all(log), [(1, Entry { events: Vec::new(), cursor })]);
}

pub fn appends_and_reads_go_on_during_a_rewrite(log: &dyn Log) {
    fill(log, 3);
    log.rewrite(Position::MAX, &mut |position, entry| {
        fill(log, 3 + position);
        assert_holds(log, 1..=3 + position);
        entry.events.clear();
    })
    .unwrap();
    assert_holds(log, 4..=6);
}

/// Appends pairs from three threads while rewriting and calling `check`. Gives each pair with the position returned.
pub fn race(log: &dyn Log, check: impl Fn(Rows)) -> Vec<(Position, [Entry; 2])> {
    let append_pairs = |writer: u32| {
        let pairs = (0..20).map(|round| [0, 1].map(|n| entry(&format!("{writer} {round} {n}"))));
        pairs.map(|pair| (log.append(&pair).unwrap(), pair)).collect::<Vec<_>>()
    };
    thread::scope(|scope| {
        let writers = [0, 1, 2].map(|writer| scope.spawn(move || append_pairs(writer)));
        while !writers.iter().all(|writer| writer.is_finished()) {
            erase(log, &[]);
            check(all(log));
        }
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    })
}

pub fn racing_appends_and_rewrites_lose_nothing(log: &dyn Log) {
    let pairs = race(log, |rows| assert!(rows.iter().zip(1..).all(|(row, at)| row.0 == at), "a gap is visible"));
    let rows = all(log);
    for (end, [first, second]) in pairs {
        assert!(rows.contains(&(end, second)));
        assert!(rows.iter().any(|(position, entry)| *position < end && *entry == first));
    }
}

pub fn no_snapshot_outlives_a_rewrite(log: &dyn Log) {
    fill(log, 1);
    save(log, b"derived from entry 1");
    erase(log, &[1]);
    assert_eq!(load(log), None);
}

pub fn a_backup_restores_to_the_same_entries_under_a_new_id(log: &dyn Log) {
    fill(log, 4);
    erase(log, &[2, 4]);
    let (_folder, copy) = restored(&backup_of(log));
    assert_eq!(copy.end().unwrap(), 4);
    assert_ne!(copy.id(), log.id());
    fill(&copy, 5);
    assert_holds(&copy, [1, 3, 5]);
}

/// Runs each test on the log in `$new`, a pair whose first half keeps its resources alive.
macro_rules! suite {
    ($(#[$attribute:meta])* $name:ident, $new:expr) => {
        contract::suite!(@each [$(#[$attribute])*] $name, $new,
            a_new_log_is_empty
            entries_are_numbered_from_one
            a_read_keeps_to_its_range
            a_read_stops_when_told
            a_read_misses_nothing_that_a_rewrite_keeps
            a_rewrite_edits_only_up_to_its_position
            a_rewrite_keeps_the_positions_the_end_and_the_id
            an_entry_left_with_only_a_cursor_is_kept
            appends_and_reads_go_on_during_a_rewrite
            racing_appends_and_rewrites_lose_nothing
            no_snapshot_outlives_a_rewrite
            a_backup_restores_to_the_same_entries_under_a_new_id
        );
    };
    (@each $attributes:tt $name:ident, $new:expr, $($test:ident)+) => {
        mod $name {
            use super::*;
            $(contract::suite!(@one $attributes $new, $test);)+
        }
    };
    (@one [$($attribute:tt)*] $new:expr, $test:ident) => {
        #[test]
        $($attribute)*
        fn $test() {
            let (_resources, log) = $new;
            contract::$test(&log);
        }
    };
}
pub(crate) use suite;
