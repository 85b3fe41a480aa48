//! Rebuilds, erasure and retention while serving.

use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn a_deleted_user_leaves_the_disk_without_being_asked_twice() {
    let profile = json!({"type": "profile", "user": "leaver", "location": "Hushville"});
    let app = Installation::with(&[network(), vec![post("gone", "leaver", "hushword"), profile]].concat());
    let server = app.serve_live(&["--rebuild-pause", "1ms"]);
    assert!(app.holds("hushword") && app.holds("Hushville"));
    server.tell(&[json!({"type": "delete_user", "user": "leaver"})]);
    eventually("it is erased", || (!app.holds("hushword") && !app.holds("Hushville")).then_some(()));
    assert_eq!(server.get("/v1/status")["engine"]["posts"], 126);
}

#[test]
fn the_model_is_rebuilt_on_schedule_though_nothing_changes() {
    let app = Installation::new();
    let server = app.serve_live(&["--rebuild-every", "1ms"]);
    let rebuilds = || server.metric(r#"tagweave_rebuilds_total{outcome="ok"}"#);
    eventually("it has rebuilt three times", || rebuilds().filter(|&count| count >= 3.0));
}

#[test]
fn old_posts_are_erased_only_when_retention_is_set() {
    let old = json!({"id": "old", "user": "a", "text": "hushword", "time": ago(3 * 86_400)});
    let app = Installation::with(&[old, post("new", "a", "#x")]);
    app.serve_live(&[]).post("/v1/rebuild", json!({}));
    assert_eq!(app.post_ids().len(), 2);
    assert_eq!(app.serve_live(&["--retain", "2d"]).post("/v1/rebuild", json!({}))["posts"], 1);
    assert_eq!(Vec::from_iter(app.post_ids()), ["new"]);
    assert!(!app.holds("hushword"));
}

#[test]
fn a_failed_rebuild_leaves_the_old_model_serving() {
    let app = Installation::with(&network());
    let server = app.serve(&[]);
    let before = server.get("/v1/users/avocet/recommendations");
    // A folder stands where the snapshot is to be written.
    fs::create_dir(app.path("data/snapshot.new")).unwrap();
    assert_eq!(server.send("POST", "/v1/rebuild", "").error(), "503 disk_failed");
    assert_eq!(server.get("/v1/users/avocet/recommendations"), before);
    assert!(server.get("/v1/status")["rebuild_error"].is_string());

    fs::remove_dir(app.path("data/snapshot.new")).unwrap();
    server.send("POST", "/v1/rebuild", "").ok();
    assert!(server.get("/v1/status")["rebuild_error"].is_null());
}

#[test]
fn a_disk_that_takes_no_more_refuses_writes_and_loses_none() {
    let app = Installation::new();
    // No file may pass a few megabytes, and a write beyond that fails in place of ending the process.
    let script = r#"trap '' XFSZ; ulimit -f 8192; exec "$0" serve --clock events --api-key "$1""#;
    let server = app.start(app.program("/bin/sh").args(["-c", script, env!("CARGO_BIN_EXE_tagweave"), KEY]));
    let text = ".".repeat(100_000);
    let replies = (0..200).map(|id| server.send("POST", "/v1/events", &post(&id.to_string(), "a", &text).to_string()));
    let (acknowledged, refusal) = replies.enumerate().find(|(_, reply)| reply.status != 200).unwrap();
    assert_eq!(refusal.error(), "503 disk_failed");
    server.get("/v1/trends");
    drop(server);
    let kept = app.post_ids();
    assert!(acknowledged > 0 && (0..acknowledged).all(|id| kept.contains(&id.to_string())));
}
