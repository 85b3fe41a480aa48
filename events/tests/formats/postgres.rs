//! `contrib/mastodon`, against the PostgreSQL that `.ci/formats` starts and names in `PGHOST`.

#![expect(clippy::unwrap_used, reason = "a test's helper fails by panicking")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Command;

use serde_json::{Value, json};
use tagweave_events::{Record, Time, parse_body};

use crate::support::{as_json, in_repository};

struct Database(&'static str);

impl Database {
    fn with_fixture(name: &'static str) -> Self {
        Self("postgres").psql(&["-c", &format!("CREATE DATABASE {name}")]);
        let database = Self(name);
        database.psql(&["-f", "fixtures/formats/postgres/schema.sql", "-f", "fixtures/formats/postgres/rows.sql"]);
        database
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        assert!(std::env::var_os("PGHOST").is_some(), "run these tests through .ci/formats");
        let mut command = Command::new(program);
        // No result may depend on the session's zone.
        command.current_dir(in_repository("")).env("PGDATABASE", self.0).env("PGTZ", "Asia/Tokyo");
        command
    }

    fn psql(&self, arguments: &[&str]) -> Vec<u8> {
        let output = self.command("psql").args(["-XAtq", "-v", "ON_ERROR_STOP=1"]).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// Runs `send-changes` against a server that answers once, and gives what it was sent.
    fn send_changes(&self, status: u16, reply: &'static str) -> (bool, Vec<u8>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let server = std::thread::spawn(move || {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let head: Vec<_> =
                stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            assert!(head[0].starts_with("POST /v1/events ") && head.contains(&"Authorization: Bearer key".into()));
            let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: "));
            let mut body = vec![0; length.unwrap().parse().unwrap()];
            stream.read_exact(&mut body).unwrap();
            let length = reply.len();
            write!(stream.get_mut(), "HTTP/1.1 {status} X\r\nContent-Length: {length}\r\n\r\n{reply}").unwrap();
            body
        });
        let mut command = self.command(in_repository("contrib/mastodon/send-changes"));
        command.arg(format!("http://{address}")).env("TAGWEAVE_API_KEY", "key").env("no_proxy", "*");
        let succeeded = command.output().unwrap().status.success();
        // Wakes the server if the script never called, so that the test fails and does not hang.
        drop(std::net::TcpStream::connect(address));
        (succeeded, server.join().unwrap())
    }
}

/// Our own events, with the times that the database's clock gave left out.
fn undated(lines: &[u8]) -> Vec<Value> {
    let records: Vec<Record> =
        parse_body(lines, Time::from_micros(i64::MAX)).unwrap().into_iter().map(|(_, record)| record).collect();
    let mut events = as_json(&records).as_array().unwrap().clone();
    for event in &mut events {
        if !event["time"].as_str().unwrap().starts_with("2024-") {
            event.as_object_mut().unwrap().remove("time");
        }
    }
    events
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_backfill_holds_local_posts_and_boosts_and_no_direct_message() {
    let lines = Database::with_fixture("statuses").psql(&["-f", "contrib/mastodon/statuses.sql"]);
    let events = crate::support::bytes(lines).json();
    let mut posts: Vec<_> = events.as_array().unwrap().iter().filter(|event| event["type"] == "post").collect();
    posts.sort_by_key(|post| post["id"].as_str());
    let expected = json!([
        {"type": "post", "id": "10", "user": "1", "time": "2024-03-09T10:00:00.123Z", "edited": "2024-03-09T10:05:00Z",
         "text": "1 < 2 &amp; \"so\" \\ on\n#Blåmeis @wren", "tags": ["Blåmeis"], "mentions": ["2"], "lang": "no", "followers": 12},
        {"type": "post", "id": "12", "user": "1", "time": "2024-03-09T12:00:00Z", "text": "Up #High", "tags": ["High"],
         "mentions": [], "visibility": "unlisted", "repost": true, "repost_of_user": "3", "repost_of_post": "11", "followers": 12},
        {"type": "post", "id": "13", "user": "2", "time": "2024-03-09T13:00:00Z", "text": "for followers", "tags": [],
         "mentions": [], "visibility": "private", "reply_to_user": "1", "reply_to_post": "10"},
    ]);
    assert_eq!(json!(posts), expected);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_backfill_holds_restrictions_follows_blocks_and_bans() {
    let mut events = undated(&Database::with_fixture("accounts").psql(&["-f", "contrib/mastodon/accounts.sql"]));
    let accounts = [
        ("1", "heron", false, "unsuspend"),
        ("2", "wren", true, "unsuspend"),
        ("3", "kite@far.example", false, "unsuspend"),
        ("4", "cuckoo", true, "suspend"),
    ];
    let mut expected = vec![
        json!({"type": "follow", "user": "1", "target": "3", "time": "2024-02-01T00:00:00Z"}),
        json!({"type": "follow", "user": "2", "target": "1", "time": "2024-02-02T00:00:00Z"}),
        json!({"type": "block", "user": "2", "target": "4", "time": "2024-02-03T00:00:00Z"}),
        json!({"type": "ban_tag", "tag": "scam", "time": "2024-03-03T00:00:00Z"}),
    ];
    for (user, handle, opt_out, standing) in accounts {
        expected.push(json!({"type": "profile", "user": user, "handle": handle, "opt_out": opt_out}));
        expected.push(json!({"type": standing, "user": user}));
    }
    events.sort_by_key(Value::to_string);
    expected.sort_by_key(Value::to_string);
    assert_eq!(events, expected);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn changes_are_kept_until_they_are_delivered() {
    let database = Database::with_fixture("changes");
    let changes = "INSERT INTO follows VALUES (1, 2, now());
        DELETE FROM blocks;
        UPDATE statuses SET deleted_at = now() WHERE id = 10;
        DELETE FROM statuses WHERE id IN (10, 11);
        UPDATE accounts SET username = 'renamed' WHERE id = 1;
        UPDATE accounts SET silenced_at = now() WHERE id = 3;
        DELETE FROM users WHERE account_id = 4";
    database.psql(&["-f", "contrib/mastodon/changes.sql", "-c", changes]);
    assert!(!database.send_changes(503, "").0);
    assert!(!database.send_changes(200, r#"{"accepted":6,"rejected":[{"line":1}]}"#).0);
    let (succeeded, body) = database.send_changes(200, r#"{"accepted":7,"rejected":[]}"#);
    let expected = json!([
        {"type": "follow", "user": "1", "target": "2"},
        {"type": "unblock", "user": "2", "target": "4"},
        {"type": "delete_post", "id": "10"},
        {"type": "delete_post", "id": "12"},
        {"type": "profile", "user": "3", "opt_out": true},
        {"type": "unsuspend", "user": "3"},
        {"type": "delete_user", "user": "4"},
    ]);
    assert_eq!((succeeded, json!(undated(&body))), (true, expected));
    assert_eq!(database.psql(&["-c", "SELECT count(*) FROM tagweave.changes"]), b"0\n");
    database.psql(&["-c", "DROP SCHEMA tagweave CASCADE; DELETE FROM accounts"]);
}
