//! Jetstream captures and frames.

use serde_json::json;
use tagweave_events::{Record, Time, parse_jetstream_frame};

use crate::support::{NOW, as_json, file, fixture, fixture_text, label};

#[test]
fn both_wire_formats_give_the_same_events() {
    let (me, wren, parent) = ("did:plc:heron", "did:plc:wren", "at://did:plc:wren/app.bsky.feed.post/a");
    let own = |path| format!("at://{me}/app.bsky.{path}");
    let at = |second| format!("2024-03-09T10:00:{second:02}Z");
    let expected = json!([
        {"type": "post", "id": own("feed.post/p"), "user": me, "time": "2024-03-09T09:59:00.123456Z",
         "text": "#Birds $OWL #plain @wren.example.org", "tags": ["Birds", "Oslo"], "lang": "en",
         "mentions": [wren], "reply_to_user": wren, "reply_to_post": parent},
        {"type": "post", "id": own("feed.repost/r"), "user": me, "time": at(1), "text": "",
         "repost": true, "repost_of_user": wren, "repost_of_post": parent},
        {"type": "follow", "id": own("graph.follow/f"), "user": me, "target": wren, "time": at(2)},
        {"type": "unfollow", "id": own("graph.follow/f"), "user": me, "time": at(3)},
        {"type": "block", "id": own("graph.block/b"), "user": me, "target": wren, "time": at(4)},
        {"type": "delete_post", "id": own("feed.post/p"), "time": at(5)},
        {"skipped": "app.bsky.feed.like"},
        {"type": "profile", "user": me, "opt_out": true, "time": at(7)},
        {"type": "profile", "user": me, "opt_out": false, "time": at(8)},
        {"type": "profile", "user": me, "handle": "heron.example.org", "time": at(9)},
        {"type": "suspend", "user": me, "time": at(10)},
        {"type": "unsuspend", "user": me, "time": at(11)},
        {"type": "delete_user", "user": me, "time": at(12)},
    ]);
    for (name, first, step) in
        [("jetstream-v1.jsonl", 1_709_978_400_000_000, 1_000_000), ("jetstream-v2.jsonl", 100, 1)]
    {
        assert_eq!(file(fixture(name)).json(), expected, "{name}");
        let read = |line: &str| parse_jetstream_frame(line.as_bytes(), NOW).unwrap();
        let frames: Vec<_> = fixture_text(name).lines().map(read).collect();
        assert_eq!(as_json(frames.iter().map(|frame| &frame.record)), expected);
        assert!(frames.iter().map(|frame| frame.cursor).eq((0..13).map(|n| Some(first + n * step))));
    }
}

#[test]
fn no_event_is_later_than_its_arrival() {
    let frames = fixture_text("jetstream-v2.jsonl");
    let arrival = Time::from_seconds(1_700_000_000);
    let frame = parse_jetstream_frame(frames.lines().nth(1).unwrap().as_bytes(), arrival).unwrap();
    assert!(matches!(frame.record, Record::Event(event) if event.time() == Some(arrival)));
}

#[test]
fn a_bad_record_still_moves_the_cursor() {
    let frames = fixture_text("jetstream-v2.jsonl").replace("[\"Oslo\"]", "7");
    let frame = parse_jetstream_frame(frames.lines().next().unwrap().as_bytes(), NOW).unwrap();
    assert_eq!((label(&frame.record), frame.cursor), ("bad_field", Some(100)));
}

#[test]
fn the_server_s_notices_are_passed_on() {
    let info = "network.bsky.jetstream.subscribeEvents#info";
    for (frame, name) in [
        (json!({"$type": "error", "error": "ConsumerTooSlow", "message": "behind"}), "ConsumerTooSlow"),
        (json!({"$type": "message", "payload": {"$type": info, "name": "OutdatedCursor"}}), "OutdatedCursor"),
    ] {
        let frame = parse_jetstream_frame(frame.to_string().as_bytes(), NOW).unwrap();
        assert_eq!((label(&frame.record), frame.cursor), ("skipped", None));
        assert!(frame.notice.unwrap().contains(name));
    }
}
