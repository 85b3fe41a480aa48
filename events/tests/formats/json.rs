//! The ways in which JSON records are laid out in a file, and broken.

use std::error::Error;

use tagweave_events::{Format, ReadOptions, input_size, read};

use crate::support::{NOW, Outcome, bytes, file, fixture, fixture_text, gzipped, saved, zipped};

const BAN: &str = r#"{"type":"ban_tag","tag":"a\\\"}"}"#;
const LAID_OUT: &str = "{\n  \"type\": \"ban_tag\",\n  \"tag\": \"a\"\n}";

#[test]
fn records_may_stand_on_lines_in_arrays_or_together() {
    for (text, lines) in [
        (format!("\u{feff}{BAN}\r\n\r\n\u{feff}{BAN}"), [1, 3]),
        (format!("{BAN}{BAN}"), [1, 1]),
        (format!("[{BAN}]\n[\n{BAN}]"), [1, 3]),
        (format!("[{LAID_OUT},\n{LAID_OUT}]"), [1, 5]),
    ] {
        assert_eq!(bytes(&text).summary(), lines.map(|line| (line, "ban_tag")), "{text}");
    }
    assert_eq!(bytes("").summary(), []);
}

#[test]
fn a_record_cut_anywhere_costs_no_other() {
    let post = fixture_text("events.jsonl").lines().nth(1).unwrap().to_owned();
    for length in 1..post.len() {
        let text = [BAN.as_bytes(), &post.as_bytes()[..length], BAN.as_bytes(), BAN.as_bytes()].join(&b'\n');
        let expected = [(1, "ban_tag"), (2, "bad_json"), (3, "ban_tag"), (4, "ban_tag")];
        assert_eq!(bytes(text).summary(), expected, "{length}");
    }
}

#[test]
fn reading_goes_on_after_whatever_is_no_record() {
    let broken = LAID_OUT.replace("\"a\"", "\"a");
    let outcome = bytes(format!("{broken}\n{LAID_OUT}"));
    assert_eq!(outcome.summary(), [(1, "bad_json"), (5, "ban_tag")]);
    let outcome = bytes(format!("\"half\"}}\n{BAN}\nConnection closed\n[7, {BAN}"));
    let expected = [(1, "bad_json"), (2, "ban_tag"), (3, "bad_json"), (4, "bad_json"), (4, "ban_tag"), (4, "bad_json")];
    assert_eq!(outcome.summary(), expected);
    assert_eq!(
        bytes([b"{\"tag\":\"\xff\"}\n", BAN.as_bytes()].concat()).summary(),
        [(1, "bad_encoding"), (2, "ban_tag")]
    );
}

#[test]
fn records_are_whole_across_the_reader_s_buffers() {
    let outcome = bytes(format!("[{}]", vec![BAN; 30_000].join(",\n")));
    assert!(outcome.summary().into_iter().eq((1..=30_000).map(|line| (line, "ban_tag"))));
}

#[test]
fn compression_is_recognised_by_content() {
    let plain = fixture_text("events.jsonl").into_bytes();
    let expected = bytes(&plain).json();
    let (first, second) = plain.split_at(100);
    assert_eq!(bytes([gzipped(first), gzipped(second)].concat()).json(), expected);
    let members = [("a/events.jsonl.gz", gzipped(&plain)), ("README", vec![1]), ("__MACOSX/._a.json", vec![0])];
    assert_eq!(saved(&zipped(members.map(|(name, bytes)| (name.into(), bytes)))).json(), expected);
}

#[test]
fn what_cannot_be_read_says_what_it_is() {
    let packed = gzipped(fixture_text("events.jsonl").as_bytes());
    bytes(&packed[..packed.len() / 2]).assert_complaint("unreadable", "cut short");
    let workbook = zipped([("[Content_Types].xml".into(), Vec::new())]);
    saved(&workbook).assert_complaint("unknown_format", "spreadsheet");
    saved(&workbook[..20]).assert_complaint("unreadable", "zip is damaged");
    bytes(&workbook).assert_complaint("unknown_format", "name its file");
    bytes(b"PAR1\0\0").assert_complaint("unknown_format", "not UTF-8 text");
    bytes("Dear diary,\nthe time has come").assert_complaint("unknown_format", "neither JSON nor a table");
    bytes(r#"{"name": "x"}"#).assert_complaint("missing_field", "no format that tagweave reads");
    file(fixture("postgres")).assert_complaint("unknown_format", "name the files");
    assert!(file("no\u{1b}where").error.unwrap().to_string().starts_with("no\u{fffd}where: "));
}

#[test]
fn a_given_format_overrides_the_content() {
    let options = ReadOptions { format: Some(Format::Mastodon), ..ReadOptions::default() };
    Outcome::of_bytes(BAN, &options).assert_complaint("missing_field", "`id`");
}

#[test]
fn progress_reaches_the_size_and_the_caller_can_stop() {
    let path = fixture("events.jsonl");
    assert_eq!(Some(file(&path).bytes_read), input_size(&path));
    let mut calls = 0;
    let outcome: Result<(), Box<dyn Error>> = read(&path, &ReadOptions::default(), NOW, |_| {
        calls += 1;
        Err("disk full".into())
    });
    assert_eq!((calls, outcome.unwrap_err().to_string().as_str()), (1, "disk full"));
}
