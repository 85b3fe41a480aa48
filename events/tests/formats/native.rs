//! tagweave's own events, in files and in requests.

use serde_json::{Value, json};
use tagweave_events::{Event, Record, Time, parse_body};

use crate::support::{NOW, as_json, bytes, file, fixture, fixture_text, label};

fn sent(body: impl ToString) -> Vec<(u64, Record)> {
    parse_body(body.to_string().as_bytes(), NOW).expect("the body is readable")
}

fn post_with(field: &str, value: Value) -> Record {
    let mut post = json!({"id": "1", "user": "heron", "time": "2024-03-09T10:00:00Z", "text": ""});
    post[field] = value;
    sent(post).remove(0).1
}

#[test]
fn every_kind_of_event_is_written_as_it_was_read() {
    let lines = fixture_text("events.jsonl");
    let expected: Value = lines.lines().map(|line| line.parse::<Value>().unwrap()).collect();
    assert_eq!(file(fixture("events.jsonl")).json(), expected);
    assert_eq!(as_json(sent(&lines).iter().map(|(_, record)| record)), expected);
}

#[test]
fn what_any_reader_gives_survives_an_export() {
    for name in [
        "events.jsonl",
        "posts.csv",
        "follows.csv",
        "x-v1.jsonl",
        "x-v2.jsonl",
        "x-archive",
        "mastodon.jsonl",
        "mastodon-export",
        "jetstream-v2.jsonl",
    ] {
        let events = |records: Vec<(u64, Record)>| -> Vec<Event> {
            let event = |(_, record)| if let Record::Event(event) = record { Some(event) } else { None };
            records.into_iter().filter_map(event).collect()
        };
        let imported = events(file(fixture(name)).records);
        assert!(!imported.is_empty());
        assert_eq!(events(bytes(serde_json::to_vec(&imported).unwrap()).records), imported, "{name}");
    }
}

#[test]
fn an_undated_follow_has_always_held_only_in_a_file() {
    let time = |records: &[(u64, Record)]| match &records[0].1 {
        Record::Event(event) => event.time(),
        other => panic!("{other:?}"),
    };
    let follow = r#"{"type": "follow", "user": "a", "target": "b"}"#;
    assert_eq!(time(&bytes(follow).records), Some(Time::ALWAYS));
    assert_eq!(time(&sent(follow)), None);
    assert_eq!(time(&bytes(follow.replace("follow", "unfollow")).records), None);
}

#[test]
fn loose_values_are_read_as_meant() {
    let body = r##"{"id": 123456789012345678901234, "user": 7, "time": 1709978400, "lang": "", "x": [{}],
        "repost_of_post": 5, "tags": ["#Birds", ""], "visibility": "friends", "edited": null}"##;
    let expected = json!([{
        "type": "post", "id": "123456789012345678901234", "user": "7", "time": "2024-03-09T10:00:00Z",
        "text": "", "tags": ["Birds"], "visibility": "direct", "repost": true, "repost_of_post": "5"
    }]);
    assert_eq!(as_json([&sent(body)[0].1]), expected);
}

#[test]
fn the_repost_type_makes_a_repost_whatever_the_flag_says() {
    for flag in [Value::Null, json!(false)] {
        let post = json!({"type": "repost", "repost": flag, "id": "1", "user": "a", "time": 1709978400, "text": ""});
        assert_eq!(as_json([&sent(post)[0].1])[0]["repost"], true, "{flag}");
    }
}

#[test]
fn each_limit_holds_exactly_and_has_its_own_code() {
    let text = |length| json!("a".repeat(length));
    for (field, within, beyond, code) in [
        ("id", text(1024), text(1025), "id_too_long"),
        ("user", text(1), text(0), "missing_field"),
        ("text", text(102_400), text(102_401), "text_too_long"),
        ("lang", text(1024), text(1025), "field_too_long"),
        ("tags", json!([text(640)]), json!([text(641)]), "tag_too_long"),
        ("tags", json!(vec!["a"; 100]), json!(vec!["a"; 101]), "too_many_tags"),
        ("mentions", json!(vec!["a"; 500]), json!(vec!["a"; 501]), "too_many_mentions"),
        ("time", json!("2027-01-01T00:05:00Z"), json!("2027-01-01T00:05:01Z"), "future_time"),
        ("edited", json!("2027-01-01T00:05:00Z"), json!("2030-01-01T00:00:00Z"), "future_time"),
        ("time", json!("1970-01-01T00:00:00Z"), json!("1969-12-31T23:59:59Z"), "time_too_early"),
        ("followers", json!(u32::MAX), json!(-1), "bad_field"),
        ("id", json!(1), json!(1.23e17), "bad_field"),
        ("text", json!("\u{0}\u{1b}"), Value::Null, "missing_field"),
        ("type", json!("post"), json!("follow"), "missing_target"),
    ] {
        assert_eq!(label(&post_with(field, within)), "post", "{field}");
        assert_eq!(label(&post_with(field, beyond)), code, "{field}");
    }
}

#[test]
fn a_body_numbers_its_lines_or_its_items() {
    let labels = |body: &str| sent(body).iter().map(|(n, r)| format!("{n} {}", label(r))).collect::<Vec<_>>();
    let (ban, like) = (r#"{"type": "ban_tag", "tag": "x"}"#, r#"{"type": "like"}"#);
    assert_eq!(labels(&format!("{ban}\r\n\n{{oops\n{like}")), ["1 ban_tag", "3 bad_json", "4 skipped"]);
    assert_eq!(labels(&format!("[\n\n{ban}, 7, {like}]")), ["1 ban_tag", "2 bad_field", "3 skipped"]);
    assert!(labels("").is_empty());
}

#[test]
fn a_body_is_refused_whole_if_it_is_a_broken_array_or_too_long() {
    assert_eq!(parse_body(b"[{}, {", NOW).unwrap_err().code, "bad_json");
    assert_eq!(sent("{}\n".repeat(10_000)).len(), 10_000);
    assert_eq!(parse_body("{}\n".repeat(10_001).as_bytes(), NOW).unwrap_err().code, "too_many_events");
}

#[test]
fn a_message_cannot_control_a_terminal() {
    let hostile = format!("\u{1b}[2J\u{202e}{}", "a".repeat(1000));
    let Record::Rejected(cause) = post_with("time", json!(hostile)) else { panic!("accepted") };
    assert!(cause.message.starts_with(r#""\u{1b}[2J\u{202e}aaa"#) && cause.message.len() < 200);
    assert!(matches!(post_with("type", json!("Post ")), Record::Event(_)));
    assert_eq!(post_with("type", json!("a\u{7}")), Record::Skipped(r"a\u{7}".into()));
}
