//! X's APIs, archive and compliance jobs.

use serde_json::{Value, json};
use tagweave_events::{Format, ReadOptions, Visibility};

use crate::support::{Outcome, bytes, file, fixture, fixture_text, members, saved, zipped};

/// The fixtures' post that was made at 13:00 and edited at 13:05.
const FIRST_VERSION: &str = "1766448853021622272";

#[test]
fn a_v1_stream_gives_whole_texts_originals_and_deletions() {
    let expected = json!([
        {"skipped": "stream notice"},
        {"type": "profile", "user": "11", "handle": "heron", "location": "Oslo"},
        {"type": "post", "id": "1766400000000000001", "user": "11", "time": "2024-03-09T10:00:00Z",
         "text": "Tea & a long walk &lt;3 with @wren #Birds", "tags": ["Birds"], "mentions": ["12"],
         "lang": "en", "reply_to_user": "12", "reply_to_post": "900", "followers": 1200},
        {"type": "profile", "user": "13", "handle": "kite"},
        {"type": "post", "id": "102", "user": "11", "time": "2024-03-09T11:00:00Z",
         "text": "Up and away #High", "tags": ["High"], "mentions": [], "lang": "en",
         "repost": true, "repost_of_user": "13", "repost_of_post": "90", "followers": 1201},
        {"type": "profile", "user": "12", "handle": "wren", "opt_out": true, "time": "2024-03-09T12:00:00Z"},
        {"type": "post", "id": "103", "user": "12", "time": "2024-03-09T12:00:00Z",
         "text": "Look #Nest", "tags": ["Nest"], "mentions": [], "visibility": "private"},
        {"type": "delete_post", "id": "102", "time": "2024-03-09T13:00:00Z"},
    ]);
    assert_eq!(file(fixture("x-v1.jsonl")).json(), expected);
    let statuses = fixture_text("x-v1.jsonl").trim().replace('\n', ",");
    assert_eq!(bytes(format!(r#"{{"statuses": [{statuses}], "search_metadata": {{}}}}"#)).json(), expected);
}

#[test]
fn v2_pages_are_joined_to_their_includes() {
    let expected = json!([
        {"type": "profile", "user": "11", "handle": "heron"},
        {"type": "profile", "user": "13", "handle": "kite"},
        {"type": "post", "id": "201", "user": "11", "time": "2024-03-09T10:00:00Z",
         "text": "Up and away #High", "tags": ["High"], "mentions": [], "lang": "en",
         "repost": true, "repost_of_user": "13", "repost_of_post": "90", "followers": 1200},
        {"type": "post", "id": "202", "user": "11", "time": "2024-03-09T11:00:00Z",
         "text": "RT @wren: Gone #Nest", "tags": ["Nest"], "mentions": ["12"],
         "repost": true, "repost_of_user": "12", "repost_of_post": "91", "followers": 1200},
        {"type": "post", "id": "203", "user": "11", "time": "2024-03-09T12:00:00Z",
         "text": "@kite A long story & more #Essay", "tags": ["Essay"], "mentions": ["13"],
         "lang": "en", "reply_to_user": "13", "reply_to_post": "90", "followers": 1200},
        {"skipped": "page without tweets"},
        {"type": "post", "id": FIRST_VERSION, "user": "11", "time": "2024-03-09T13:00:00Z",
         "text": "Mended #Typo", "edited": "2024-03-09T13:05:00Z"},
        {"type": "profile", "user": "14", "handle": "owl", "opt_out": true, "time": "2024-03-09T14:00:00Z"},
        {"type": "post", "id": "205", "user": "14", "time": "2024-03-09T14:00:00Z",
         "text": "Up and away #High", "tags": ["High"], "mentions": [], "visibility": "private",
         "repost": true, "repost_of_user": "13", "repost_of_post": "90"},
    ]);
    assert_eq!(file(fixture("x-v2.jsonl")).json(), expected);
}

#[test]
fn v2_files_without_usable_tweets_say_why() {
    bytes(r#"{"data": [{"id": "1", "text": "a"}]}"#).assert_complaint("missing_field", "tweet.fields=author_id");
    bytes(r#"{"data": [{"tweet_count": 4}]}"#).assert_complaint("no_posts", "tweet counts");
    bytes(r#"{"data": [{"id": "1", "username": "a"}]}"#).assert_complaint("no_posts", "user accounts");
}

#[test]
fn a_compliance_result_needs_its_kind() {
    let findings = ["protected", "suspended", "deleted", "scrub_geo"]
        .map(|reason| json!({"id": "7", "action": "delete", "reason": reason}).to_string())
        .join("\n");
    bytes(&findings).assert_complaint("ambiguous_format", "--format x-compliance-tweets");
    for (format, expected) in [
        (Format::XComplianceTweets, ["delete_post", "delete_post", "delete_post", "skipped"]),
        (Format::XComplianceUsers, ["profile", "suspend", "delete_user", "skipped"]),
    ] {
        let outcome = Outcome::of_bytes(&findings, &ReadOptions { format: Some(format), ..ReadOptions::default() });
        assert!(outcome.summary().iter().map(|(_, label)| *label).eq(expected));
    }
}

fn archive_events() -> Value {
    json!([
        {"type": "profile", "user": "11", "handle": "heron"},
        {"type": "block", "user": "11", "target": "15"},
        {"type": "follow", "user": "12", "target": "11"},
        {"type": "follow", "user": "11", "target": "13"},
        {"type": "post", "id": "301", "user": "11", "time": "2024-03-09T10:00:00Z", "mentions": [],
         "text": "A long account of the morning at the fjord, which runs on to its end #Essay"},
        {"type": "post", "id": "302", "user": "11", "time": "2024-03-09T11:00:00Z", "mentions": ["13"],
         "text": "RT @kite: Up with @gone #High", "tags": ["High"], "repost": true, "repost_of_user": "13"},
        {"type": "post", "id": FIRST_VERSION, "user": "11", "time": "2024-03-09T13:00:00Z", "mentions": [],
         "text": "Mended #Typo", "tags": ["Typo"], "edited": "2024-03-09T13:05:00Z"},
    ])
}

#[test]
fn an_archive_is_the_same_as_a_zip_a_folder_or_its_tweets() {
    for path in ["x-archive", "x-archive/data", "x-archive/data/tweets.js"] {
        assert_eq!(file(fixture(path)).json(), archive_events(), "{path}");
    }
    assert_eq!(saved(&zipped(members("x-archive/data", "twitter-2024/data/"))).json(), archive_events());
}

#[test]
fn an_archive_s_tweets_need_an_author_and_deleted_ones_are_not_read() {
    let tweets = fixture_text("x-archive/data/tweets.js");
    saved(tweets.as_bytes()).assert_complaint("missing_author", "--archive-owner");
    let options = ReadOptions { archive_owner: Some("99".into()), ..ReadOptions::default() };
    assert_eq!(Outcome::of_bytes(tweets, &options).posts()[2].user, "99");
    file(fixture("x-archive/data/deleted-tweets.js")).assert_complaint("no_posts", "deleted_tweets");
}

#[test]
fn an_archive_is_private_if_its_account_was_last_protected() {
    for (first, last, visibility) in
        [("Unprotect", "Protect", Visibility::Private), ("Protect", "Unprotect", Visibility::Public)]
    {
        let change = |day, action| json!({"protectedHistory": {"protectedAt": day, "action": action}});
        let history = json!([change("2024-02-02", last), change("2024-02-01", first)]);
        let mut members = members("x-archive/data", "data/");
        members.push((
            "data/protected-history.js".into(),
            format!("window.YTD.protected_history.part0 = {history}").into(),
        ));
        let outcome = saved(&zipped(members));
        assert_eq!(outcome.posts()[0].visibility, visibility);
        assert_eq!(outcome.json()[0]["opt_out"] == true, visibility == Visibility::Private);
    }
}
