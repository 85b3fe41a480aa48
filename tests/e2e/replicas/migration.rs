//! From a data folder to NATS, and back.

use std::fs;

use serde_json::json;
use tagweave::replica::nats::{self, NatsLog};
use tagweave::storage::{Log, MemoryLog};

use super::contract::helpers::{all, backup_of, entry, erase, fill, numbered, rows};
use super::{Nats, answers};
use crate::support::{self, *};

fn back_up(from: &Installation, to: &Installation) {
    to.write("backup", from.command(&["backup"]).output().unwrap().stdout);
}

#[test]
#[ignore = "needs nats-server"]
fn a_folder_moves_to_nats_and_back_with_the_same_answers() {
    let (nats, folder, home) = (Nats::alone(), Installation::with(&network()), Installation::new());
    let machine = Installation::sharing(&nats.address());
    back_up(&folder, &machine);
    machine.ok(&["restore", "backup"]);
    assert!(machine.fails(&["restore", "backup"]).contains("already a log"));
    assert_eq!(machine.ok(&["export"]), folder.ok(&["export"]));

    let (embedded, replica) = (folder.serve(&[]), machine.serve(&[]));
    let changes =
        [support::post("new", "avocet", "#Terns"), json!({"type": "delete_user", "user": "teff", "time": ago(9)})];
    for server in [&embedded, &replica] {
        server.tell(&changes);
        server.post("/v1/rebuild", json!({}));
    }
    assert_eq!(answers(&replica, &BAKERS, ""), answers(&embedded, &BAKERS, ""));

    back_up(&machine, &home);
    home.ok(&["restore", "backup"]);
    drop(embedded);
    assert_eq!(home.ok(&["export"]), folder.ok(&["export"]));
}

#[test]
#[ignore = "needs nats-server"]
fn a_restore_keeps_positions_gaps_and_entries_larger_than_a_message() {
    let (nats, old) = (Nats::alone(), MemoryLog::default());
    fill(&old, 40);
    old.append(&[entry(&"x".repeat(3_000_000))]).unwrap();
    fill(&old, 80);
    erase(&old, &[1, 39, 80]);
    assert_eq!(nats::restore(&*backup_of(&old), &nats.options("a")).unwrap(), 80);

    let new = NatsLog::open_existing(&nats.options("a")).unwrap();
    assert!(all(&new) == all(&old));
    assert!((0..=81).all(|position| rows(&new, position..=position) == rows(&old, position..=position)));
    assert_eq!(new.append(&[numbered(81)]).unwrap(), 81);
}

#[test]
#[ignore = "needs nats-server"]
fn a_cut_backup_makes_no_log_and_the_oldest_format_restores() {
    let (nats, old) = (Nats::alone(), MemoryLog::default());
    let machine = Installation::sharing(&nats.address());
    fill(&old, 80);
    let backup = backup_of(&old);
    machine.write("backup", &backup[..backup.len() - 1]);
    assert!(machine.fails(&["restore", "backup"]).contains("Nothing was restored"));
    assert!(machine.fails(&["export"]).contains("there is no log at"));
    assert!(!nats.holds("<1>"));

    let pinned = fs::read(in_checkout("storage/fixtures/format-1.backup")).unwrap();
    nats::restore(&*pinned, &nats.options("default")).unwrap();
    assert!(backup_of(&NatsLog::open_existing(&nats.options("default")).unwrap()) == pinned);
}
