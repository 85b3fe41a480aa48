//! Input that is too long, too deep or too well compressed.

use tagweave_events::{MAX_RECORD_BYTES, parse_body, parse_jetstream_frame, parse_mastodon_webhook};

use crate::support::{NOW, bytes, gzipped, label, saved, zipped};

const BAN: &str = r#"{"type":"ban_tag","tag":"a"}"#;

#[test]
fn an_oversized_record_is_passed_over() {
    let filler = "a".repeat(MAX_RECORD_BYTES);
    let json = bytes(format!("{{\"text\":\"{filler}\"}}\n{BAN}"));
    assert_eq!(json.summary(), [(1, "record_too_large"), (2, "ban_tag")]);
    let table = bytes(format!("follower,followee\na,{filler}\nb{}\na,b", ",".repeat(20_000)));
    assert_eq!(table.summary(), [(2, "record_too_large"), (3, "bad_row"), (4, "follow")]);
}

#[test]
fn a_page_holds_at_most_1000_tweets() {
    let tweet = r#"{"id":"1","author_id":"2","created_at":"2024-03-09T10:00:00Z","text":""}"#;
    let page = |tweets| bytes(format!(r#"{{"data":[{}]}}"#, vec![tweet; tweets].join(",")));
    assert_eq!(page(1000).posts().len(), 1000);
    assert_eq!(page(1001).summary(), [(1, "record_too_large")]);
}

#[test]
fn nesting_stops_at_64_levels() {
    let nested =
        |levels: usize| BAN.replace('}', &format!(",\"x\":{}{}}}\n", "[".repeat(levels - 1), "]".repeat(levels - 1)));
    let outcome = bytes([nested(64), nested(65), "[".repeat(100_000), "\n".into(), BAN.into()].concat());
    let expected = [(1, "ban_tag"), (2, "nested_too_deeply"), (3, "nested_too_deeply"), (4, "ban_tag")];
    assert_eq!(outcome.summary(), expected);
}

#[test]
fn deep_nesting_in_a_request_or_a_frame_does_not_overflow_the_stack() {
    let deep = |key: &str| format!("{}null{}", format!("{{\"{key}\":").repeat(50_000), "}".repeat(50_000));
    let webhook = format!(r#"{{"event":"status.created","created_at":"","object":{}}}"#, deep("reblog"));
    assert_eq!(parse_mastodon_webhook(webhook.as_bytes(), NOW).unwrap_err().code, "bad_json");
    assert_eq!(parse_jetstream_frame(deep("payload").as_bytes(), NOW).unwrap_err().code, "bad_json");
    assert_eq!(label(&parse_body(deep("tags").as_bytes(), NOW).unwrap()[0].1), "missing_field");
}

#[test]
fn a_bomb_is_refused_in_any_wrapping() {
    let bomb = gzipped(&vec![b' '; 1 << 20]).repeat(10_000);
    bytes(&bomb).assert_complaint("expands_too_much", "200 times");
    let one = zipped([("a.json".into(), vec![b' '; 20 << 20])]);
    let many = zipped((0..20).map(|n| (format!("{n}.json"), vec![b' '; 1 << 20])));
    for zip in [one, many, zipped([("a.gz".into(), bomb)])] {
        saved(&zip).assert_complaint("expands_too_much", "unpack it first");
    }
}
