//! Seeded mutations of every fixture. `FUZZ_ROUNDS` sets how many each gets.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tagweave_events::{Format, ReadOptions, Record, parse_body, parse_jetstream_frame, parse_mastodon_webhook};

use crate::support::{NOW, Outcome, fixture_text, gzipped, members, saved, zipped};

const SPLINTERS: &[&str] = &[
    "\"",
    "\\",
    "\n",
    "\r",
    ",",
    ";",
    "\t",
    "{",
    "}",
    "[",
    "]",
    ":",
    "null",
    "true",
    "-",
    "+",
    ".",
    "0",
    "18446744073709551615",
    "1e999",
    "\\ud800",
    "\\u001b",
    "\u{1b}",
    "\u{feff}",
    "é",
    "🦉",
    "#",
    "@",
    "<",
    ">",
    "&",
    "&#x110000;",
    "/",
    "T",
    "9999-12-31T23:59:59Z",
    "\"\"",
    "[]",
    "{}",
    "RT @",
];

/// Calls `check` with mutations of a seed.
fn mutate(seed: &[u8], mut check: impl FnMut(&[u8])) {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(300, |text| text.parse().expect("a number"));
    let mut rng = ChaCha8Rng::seed_from_u64(seed.len() as u64);
    for _ in 0..rounds {
        let mut bytes = seed.to_vec();
        for _ in 0..rng.random_range(1..=4) {
            let start = rng.random_range(0..=bytes.len());
            let length = *[0, 1, 2, 8, 40].choose(&mut rng).expect("lengths");
            let mut range = start..bytes.len().min(start + length);
            let splinter = SPLINTERS.choose(&mut rng).expect("splinters").as_bytes();
            let new = match rng.random_range(0..6) {
                0 => vec![rng.random()],
                1 => Vec::new(),
                2 => seed.iter().skip(rng.random_range(0..seed.len())).take(60).copied().collect(),
                // Replacing what lies between two quotes mostly leaves valid JSON, which gets further.
                3 | 4 => {
                    let mut quotes = (start..bytes.len()).filter(|&at| bytes[at] == b'"');
                    range = quotes.next().zip(quotes.next()).map_or(range, |(open, close)| open + 1..close);
                    splinter.to_vec()
                }
                _ => splinter.to_vec(),
            };
            bytes.splice(range, new);
        }
        check(&bytes);
    }
}

fn assert_printable(text: &str) {
    assert!(!text.is_empty() && !text.contains(char::is_control), "{text:?}");
}

/// An event must be valid and writable, and anything else safe to print.
fn assert_sound(record: &Record) {
    match record {
        Record::Event(event) => {
            assert_eq!(event.validate(NOW), Ok(()));
            let written = serde_json::to_vec(event).expect("events are writable");
            let again = parse_body(&written, NOW).expect("one event is a body");
            assert!(matches!(&again[0].1, Record::Event(own) if own.kind() == event.kind()), "{event:?}");
        }
        Record::Skipped(kind) => assert!(!kind.contains(char::is_control)),
        Record::Rejected(cause) => assert_printable(&cause.message),
    }
}

fn assert_outcome_sound(outcome: &Outcome) {
    outcome.records.iter().for_each(|(_, record)| assert_sound(record));
    outcome.error.iter().for_each(|error| assert_printable(&error.to_string()));
}

#[test]
fn no_file_breaks_its_reader() {
    let finding = r#"{"id":"7","action":"delete","reason":"deleted","redacted_at":"2024-03-09T10:00:00Z"}"#;
    let fixtures = [
        ("events.jsonl", Format::Events),
        ("posts.csv", Format::Table),
        ("follows.csv", Format::Table),
        ("users.csv", Format::Table),
        ("x-v1.jsonl", Format::XV1),
        ("x-v2.jsonl", Format::XV2),
        ("x-archive/data/tweets.js", Format::XArchive),
        ("mastodon.jsonl", Format::Mastodon),
        ("mastodon-export/outbox.json", Format::Outbox),
        ("jetstream-v1.jsonl", Format::Jetstream),
        ("jetstream-v2.jsonl", Format::Jetstream),
    ];
    let findings = [Format::XComplianceTweets, Format::XComplianceUsers].map(|format| (finding.to_owned(), format));
    for (seed, format) in fixtures.map(|(name, format)| (fixture_text(name), format)).into_iter().chain(findings) {
        let mut options = ReadOptions { archive_owner: Some("11".into()), ..ReadOptions::default() };
        mutate(seed.as_bytes(), |bytes| {
            // Every other round leaves the format to be recognised.
            options.format = options.format.xor(Some(format));
            let outcome = Outcome::of_bytes(bytes, &options);
            assert_outcome_sound(&outcome);
            assert!(outcome.records.is_sorted_by_key(|(line, _)| *line));
        });
    }
}

#[test]
fn no_archive_breaks_its_reader() {
    let check = |bytes: &[u8]| assert_outcome_sound(&saved(bytes));
    mutate(&gzipped(fixture_text("events.jsonl").as_bytes()), check);
    mutate(&zipped(members("mastodon-export", "")), check);
    let archive = members("x-archive/data", "data/");
    mutate(&zipped(archive.clone()), check);
    mutate(fixture_text("x-archive/data/note-tweet.js").as_bytes(), |notes| {
        let others = archive.iter().filter(|(name, _)| name.ends_with("/account.js") || name.ends_with("/tweets.js"));
        check(&zipped(others.cloned().chain([("note-tweet.js".into(), notes.to_vec())])));
    });
}

#[test]
fn no_request_or_frame_breaks_its_parser() {
    let check = |outcome: Result<Vec<Record>, _>| {
        outcome.unwrap_or_else(|cause| vec![Record::Rejected(cause)]).iter().for_each(assert_sound);
    };
    mutate(fixture_text("events.jsonl").as_bytes(), |body| {
        check(parse_body(body, NOW).map(|all| all.into_iter().map(|(_, record)| record).collect()));
    });
    let statuses = fixture_text("mastodon.jsonl");
    let deliveries =
        statuses.lines().map(|status| format!(r#"{{"event":"status.updated","created_at":"","object":{status}}}"#));
    for delivery in deliveries.chain([fixture_text("mastodon-account-webhook.json")]) {
        mutate(delivery.as_bytes(), |body| check(parse_mastodon_webhook(body, NOW)));
    }
    for frame in (fixture_text("jetstream-v1.jsonl") + &fixture_text("jetstream-v2.jsonl")).lines() {
        mutate(frame.as_bytes(), |frame| check(parse_jetstream_frame(frame, NOW).map(|frame| vec![frame.record])));
    }
}
