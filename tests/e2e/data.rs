//! The data folder: backups, old formats, damage and locks.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_backup_restores_the_same_events_whether_made_serving_or_not() {
    let app = Installation::with(&network());
    let server = app.serve(&[]);
    server.tell(&[post("late", "rye", &"filler ".repeat(14_000))]);
    app.write("online", server.send("GET", "/v1/backup", "").body);
    server.stop();
    app.write("offline", app.command(&["backup"]).output().unwrap().stdout);
    for backup in ["online", "offline"] {
        let folder = format!("{backup}-data");
        app.ok(&["restore", "--data", &folder, backup]);
        assert_eq!(app.ok(&["export", "--data", &folder]), app.ok(&["export"]));
    }

    assert!(app.fails(&["restore", "online"]).contains("already holds a log"));
    let whole = fs::read(app.path("online")).unwrap();
    app.write("cut", &whole[..whole.len() / 2]);
    assert!(app.fails(&["restore", "--data", "third", "cut"]).contains("cut short"));
}

#[test]
fn a_folder_in_format_1_still_opens() {
    let app = Installation::new();
    fs::create_dir(app.path("data")).unwrap();
    for name in ["log.redb", "acknowledged", "snapshot"] {
        fs::copy(in_checkout("fixtures/format-1/data").join(name), app.path("data").join(name)).unwrap();
    }
    let written = fs::read_to_string(in_checkout("fixtures/format-1/events.jsonl")).unwrap();
    let written: Vec<Value> = written.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(app.json_lines(&["export"]), written);

    // The dismissed and the banned tag stay out, and the private one stays its author's.
    let server = app.serve(&[]);
    assert_eq!(tags(&server.get("/v1/completions?user=kite")), ["Birds"]);
    server.tell(&[post("new", "wren", "#Owls")]);
    assert_eq!(server.post("/v1/rebuild", json!({}))["posts"], 4);
}

#[test]
fn a_damaged_snapshot_is_rebuilt_and_a_damaged_log_is_left_alone() {
    let app = Installation::with(&network());
    let before = app.ok(&["recommend", "avocet"]);
    app.write("data/snapshot", "damage");
    assert_eq!(app.ok(&["recommend", "avocet"]), before);

    let mut log = fs::read(app.path("data/log.redb")).unwrap();
    let place = log.windows(5).position(|window| window == b"heron").unwrap();
    log[place] ^= 1;
    app.write("data/log.redb", &log);
    assert!(app.fails(&["serve"]).contains("the log is damaged"));
    assert!(fs::read(app.path("data/log.redb")).unwrap() == log);
}

#[test]
fn a_folder_in_use_is_refused() {
    let app = Installation::with(&[post("1", "a", "#x")]);
    let _server = app.serve(&[]);
    for arguments in [&["serve"][..], &["import", "events.jsonl"], &["backup"]] {
        assert!(app.fails(arguments).contains("in use by another tagweave process"));
    }
}
