//! A child process works on a log and is killed, and the parent checks what survives.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::*;
use crate::Error;

const KILLS: u32 = 100;

/// A fresh log now and then keeps each round quick.
const KILLS_PER_LOG: u32 = 10;

/// Set only in the child, which is this same test.
const FOLDER_VARIABLE: &str = "TAGWEAVE_TEST_VICTIM";

/// The bytes of a snapshot, from which the parent can tell that it is whole.
fn payload(end: Position) -> Vec<u8> {
    end.to_le_bytes().repeat(50_000)
}

/// Appends pairs on one thread. On another, erases the odd positions and saves snapshots.
fn work_until_killed(folder: &Path) {
    let log = DiskLog::open(folder).unwrap();
    println!("\nopened 0");
    thread::scope(|scope| {
        scope.spawn(|| {
            loop {
                let end = log.end().unwrap();
                let pair = [numbered(end + 1), numbered(end + 2)];
                println!("appended {}", log.append(&pair).unwrap());
            }
        });
        loop {
            let end = log.end().unwrap();
            erase(&log, &(1..=end).step_by(2).collect::<Vec<_>>());
            println!("erased {end}");
            save(&log, &payload(end));
            println!("saved {end}");
        }
    });
}

/// Lets a child report `lines` steps, kills it after `delay`, and returns each step's last position.
fn run_and_kill(folder: &Path, lines: usize, delay: Duration) -> BTreeMap<String, Position> {
    let mut child = Command::new(env::current_exe().unwrap())
        .args(["--exact", "--nocapture", "tests::kills::nothing_acknowledged_is_lost_to_a_kill"])
        .env(FOLDER_VARIABLE, folder)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let output = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut reports = output.filter_map(|line| {
        let (step, position) = line.split_once(' ')?;
        Some((step.to_string(), position.parse().ok()?))
    });
    let mut last: BTreeMap<_, _> = reports.by_ref().take(lines).collect();
    let second_opener = DiskLog::open(folder);
    thread::sleep(delay);
    let was_running = child.try_wait().unwrap().is_none();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(was_running, "the child stopped by itself");
    assert!(matches!(second_opener, Err(Error::InUse { .. })));
    last.extend(reports);
    last
}

/// Checks the log against what the child reported, and returns the log's end.
fn check(folder: &Path, reported: &BTreeMap<String, Position>, earlier_end: Position) -> Position {
    let reported = |step| reported.get(step).copied().unwrap_or(0);
    let log = DiskLog::open_existing(folder).unwrap();
    assert_no_stray_file(folder);

    let end = log.end().unwrap();
    assert!(end >= reported("appended").max(earlier_end), "an acknowledged entry is lost");
    assert_eq!(end % 2, 0, "half of a batch survived");

    let first_odd = all(&log).iter().map(|row| row.0).find(|at| at % 2 == 1).unwrap_or(end + 1);
    assert!(first_odd > reported("erased"), "an erased entry is back");
    assert_holds(&log, (1..=end).filter(|&at| at % 2 == 0 || at >= first_odd));

    // The child saves after each rewrite, so a snapshot is always of the latest one.
    let snapshot = load(&log);
    assert_eq!(snapshot.is_some(), folder.join("snapshot").exists(), "a snapshot is torn");
    if let Some(bytes) = snapshot {
        let of = Position::from_le_bytes(*bytes.first_chunk().unwrap());
        assert!(bytes == payload(of) && of <= end && of >= reported("erased"));
    }
    end
}

#[test]
fn nothing_acknowledged_is_lost_to_a_kill() {
    if let Some(folder) = env::var_os(FOLDER_VARIABLE) {
        return work_until_killed(folder.as_ref());
    }
    let mut random = StdRng::seed_from_u64(1);
    let mut steps_seen = BTreeMap::new();
    for _ in 0..KILLS / KILLS_PER_LOG {
        let (folder, mut end) = (tempfile::tempdir().unwrap(), 0);
        for _ in 0..KILLS_PER_LOG {
            let delay = Duration::from_micros(random.random_range(0..3000));
            let reported = run_and_kill(folder.path(), random.random_range(1..25), delay);
            end = check(folder.path(), &reported, end);
            steps_seen.extend(reported);
        }
    }
    assert!(steps_seen.keys().eq(["appended", "erased", "opened", "saved"]), "{steps_seen:?}");
}
