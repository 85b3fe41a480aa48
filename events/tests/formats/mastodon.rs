//! Mastodon's statuses, exports and webhooks.

use serde_json::json;
use tagweave_events::{MastodonIds, ReadOptions, parse_mastodon_webhook, verify_mastodon_signature};

use crate::support::{NOW, Outcome, as_json, bytes, file, fixture, fixture_text, members, saved, zipped};

fn status_webhook(line: usize) -> String {
    let statuses = fixture_text("mastodon.jsonl");
    let status = statuses.lines().nth(line).expect("the fixture has this line");
    format!(r#"{{"event": "status.created", "created_at": "2024-03-10T00:00:00Z", "object": {status}}}"#)
}

#[test]
fn statuses_keep_spellings_and_the_stricter_visibility() {
    let expected = json!([
        {"type": "profile", "user": "1", "handle": "heron"},
        {"type": "post", "id": "10", "user": "1", "time": "2024-03-09T10:00:00Z", "edited": "2024-03-09T10:05:00Z",
         "text": "@wren it's https://example.org/a#b\n#Blåmeis (#aside)\n#SøndagsTur",
         "tags": ["Blåmeis", "SøndagsTur", "hidden"], "lang": "no", "mentions": ["2"],
         "reply_to_user": "2", "reply_to_post": "9", "followers": 12},
        {"type": "profile", "user": "3", "handle": "kite@far.example", "opt_out": true, "time": "2024-03-09T12:00:00Z"},
        {"type": "post", "id": "12", "user": "1", "time": "2024-03-09T12:00:00Z", "text": "Up #High",
         "tags": ["High"], "lang": "en", "mentions": [], "visibility": "unlisted", "followers": 12,
         "repost": true, "repost_of_user": "3", "repost_of_post": "11"},
        {"type": "profile", "user": "2", "handle": "wren", "opt_out": true, "time": "2024-03-09T14:00:00Z"},
        {"type": "suspend", "user": "2", "time": "2024-03-09T14:00:00Z"},
        {"type": "post", "id": "14", "user": "2", "time": "2024-03-09T14:00:00Z", "text": "", "visibility": "direct"},
    ]);
    assert_eq!(file(fixture("mastodon.jsonl")).json(), expected);
}

#[test]
fn statuses_from_several_servers_can_be_keyed_by_address() {
    let options = ReadOptions { mastodon_ids: MastodonIds::Url, ..ReadOptions::default() };
    let outcome = Outcome::of_file(&fixture("mastodon.jsonl"), &options);
    let (post, boost, wren) = (outcome.posts()[0], outcome.posts()[1], "https://home.example/@wren");
    assert_eq!([&post.id, &post.user], ["https://home.example/users/heron/statuses/10", "https://home.example/@heron"]);
    assert_eq!((post.reply_to_user.as_deref(), &post.reply_to_post), (Some(wren), &None));
    assert_eq!(post.mentions, Some(vec![wren.into()]));
    assert_eq!(boost.repost_of_user.as_deref(), Some("https://far.example/@kite"));
}

#[test]
fn an_export_s_visibility_follows_from_its_addressing() {
    let (me, kite) = ("https://home.example/users/heron", "https://far.example/users/kite");
    let (own, parent) = (|path| format!("{me}/statuses/{path}"), format!("{kite}/statuses/9"));
    let mut expected = vec![
        json!({"type": "profile", "user": me, "opt_out": true}),
        json!({"type": "post", "id": own("1"), "user": me, "time": "2024-03-09T11:00:00Z",
               "edited": "2024-03-09T11:30:00Z", "text": "@kite #Blåmeis", "tags": ["Blåmeis"], "lang": "no",
               "mentions": [kite], "reply_to_user": kite, "reply_to_post": parent}),
        json!({"type": "post", "id": own("2"), "user": me, "time": "2024-03-09T12:00:00Z",
               "text": "Quiet", "tags": [], "mentions": [], "visibility": "unlisted"}),
        json!({"type": "post", "id": own("3"), "user": me, "time": "2024-03-09T13:00:00Z",
               "text": "Followers", "tags": [], "mentions": [], "visibility": "private"}),
        json!({"type": "post", "id": own("4"), "user": me, "time": "2024-03-09T14:00:00Z",
               "text": "", "visibility": "direct"}),
        json!({"type": "post", "id": own("5/activity"), "user": me, "time": "2024-03-09T15:00:00Z",
               "text": "", "repost": true, "repost_of_user": kite, "repost_of_post": parent}),
        json!({"type": "post", "id": own("6/activity"), "user": me, "time": "2024-03-09T16:00:00Z",
               "text": "Followers", "tags": [], "mentions": [], "visibility": "private",
               "repost": true, "repost_of_user": me, "repost_of_post": own("3")}),
    ];
    assert_eq!(file(fixture("mastodon-export")).json(), json!(expected));
    assert_eq!(saved(&zipped(members("mastodon-export", ""))).json(), json!(expected));
    expected.rotate_left(1);
    assert_eq!(file(fixture("mastodon-export/outbox.json")).json(), json!(expected));
}

#[test]
fn an_outbox_that_is_cut_short_keeps_its_whole_activities() {
    let outbox = fixture_text("mastodon-export/outbox.json");
    let outcome = bytes(outbox.lines().take(3).collect::<Vec<_>>().join("\n"));
    assert_eq!(outcome.summary(), [(2, "post"), (3, "post"), (3, "bad_json")]);
}

#[test]
fn a_webhook_gives_the_post_that_a_file_does() {
    let records = parse_mastodon_webhook(status_webhook(0).as_bytes(), NOW).unwrap();
    assert_eq!(as_json(&records), json!([file(fixture("mastodon.jsonl")).json()[1]]));
}

#[test]
fn an_account_s_webhook_sets_and_lifts_its_restrictions() {
    let body = fixture_text("mastodon-account-webhook.json");
    for (from, to, opt_out, standing) in [
        ("account.updated", "account.created", false, "unsuspend"),
        ("\"discoverable\": true", "\"discoverable\": false", true, "unsuspend"),
        ("\"silenced\": false", "\"silenced\": true", true, "unsuspend"),
        ("\"suspended\": false", "\"suspended\": true", false, "suspend"),
    ] {
        let records = parse_mastodon_webhook(body.replace(from, to).as_bytes(), NOW).unwrap();
        let expected = json!([
            {"type": "profile", "user": "2", "handle": "wren", "opt_out": opt_out, "time": "2024-03-10T08:00:00Z"},
            {"type": standing, "user": "2", "time": "2024-03-10T08:00:00Z"},
        ]);
        assert_eq!(as_json(&records), expected);
    }
    let report = parse_mastodon_webhook(body.replace("account.updated", "report.created").as_bytes(), NOW);
    assert_eq!(as_json(&report.unwrap()), json!([{"skipped": "report.created"}]));
}

#[test]
fn neither_records_nor_errors_hold_a_webhook_s_secrets() {
    let (direct, account) = (status_webhook(2), fixture_text("mastodon-account-webhook.json"));
    for (body, is_readable) in [
        (direct.replace("\"content\"", "\"reblog\""), false),
        (account.replace("\"suspended\": false", "\"suspended\": \"wren@example.org\""), false),
        (direct, true),
        (account, true),
    ] {
        let outcome = parse_mastodon_webhook(body.as_bytes(), NOW);
        let shown = format!("{outcome:?}").to_lowercase();
        assert_eq!(outcome.is_ok(), is_readable);
        assert!(["secret", "party", "wren@", "192.0"].iter().all(|word| !shown.contains(word)), "{shown}");
    }
}

#[test]
fn only_the_right_signature_passes() {
    // The second test case of RFC 4231.
    let body = b"what do ya want for nothing?";
    let header = b"sha256=5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";
    assert!(verify_mastodon_signature(b"Jefe", header, body));
    assert!(!verify_mastodon_signature(b"jefe", header, body));
    assert!(!verify_mastodon_signature(b"Jefe", header, &body[1..]));
    assert!((0..header.len()).all(|length| !verify_mastodon_signature(b"Jefe", &header[..length], body)));
    let of_nothing = b"sha256=b613679a0814d9ec772f95d778c35fc5ff1697c493715653c6c712144292c5ad";
    assert!(!verify_mastodon_signature(b"", of_nothing, b""));
}
