//! Mastodon's webhook, and trends in its shape.

use std::fs;

use hmac::{Hmac, Mac};
use serde_json::{Value, json};

use crate::support::*;

const ROUTE: &str = "/v1/webhooks/mastodon";
const SECRET: &str = "the-secret-of-the-tests";

fn signed(server: &Server, secret: &str, body: &str) -> Client {
    let mac = Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap().chain_update(body);
    server.with_header("X-Hub-Signature", &format!("sha256={}", hex::encode(mac.finalize().into_bytes())))
}

fn delivery(id: &str, visibility: &str, word: &str) -> String {
    let status = json!({
        "id": id, "uri": format!("https://example.org/{id}"), "created_at": ago(60), "visibility": visibility,
        "content": format!("<p>#<span>{word}</span></p>"), "tags": [{"name": word.to_lowercase()}], "mentions": [],
        "account": {"id": "1", "acct": "heron"},
    });
    json!({"event": "status.created", "created_at": ago(60), "object": status}).to_string()
}

#[test]
fn the_webhook_is_off_until_a_secret_is_set() {
    let (app, body) = (Installation::new(), delivery("1", "public", "Birds"));
    let server = app.serve(&[]);
    assert_eq!(signed(&server, "", &body).send("POST", ROUTE, &body).error(), "404 webhook_off");
}

#[test]
fn only_a_signed_delivery_counts_and_a_retry_changes_nothing() {
    let (app, body) = (Installation::new(), delivery("1", "public", "Birds"));
    let server = app.serve(&["--mastodon-secret", SECRET]);
    for forger in [server.with_key(KEY), signed(&server, "another", &body), signed(&server, SECRET, "another body")] {
        assert_eq!(forger.send("POST", ROUTE, &body).error(), "401 bad_signature");
    }
    assert!(tags(&server.get("/v1/completions")).is_empty());

    let deliver = || signed(&server, SECRET, &body).send("POST", ROUTE, &body).ok();
    assert_eq!(deliver()["unchanged"], 0);
    assert_eq!(tags(&server.get("/v1/completions")), ["Birds"]);
    let again = deliver();
    assert_eq!(again["unchanged"], again["accepted"]);
}

#[test]
fn direct_messages_and_addresses_reach_neither_the_disk_nor_the_log() {
    let app = Installation::new();
    let server = app.serve(&["--mastodon-secret", SECRET, "--log-level", "trace"]);
    let account = fs::read_to_string(in_checkout("fixtures/formats/mastodon-account-webhook.json")).unwrap();
    let broken = delivery("3", "direct", "hushword").replace("\"mentions\":[]", "\"mentions\":\"hushword\"");
    for (body, status) in [
        (delivery("1", "public", "openword"), 200),
        (delivery("2", "direct", "hushword"), 200),
        (account, 200),
        (broken, 400),
    ] {
        assert_eq!(signed(&server, SECRET, &body).send("POST", ROUTE, &body).status, status, "{body}");
    }
    assert_eq!(server.get("/v1/users/2")["demographic"]["handle"], "wren");
    let log = server.stop();
    assert!(app.holds("openword"));
    for private in ["hushword", "wren@example.org", "192.0.2.7", SECRET] {
        assert!(!app.holds(private) && !log.contains(private), "{private}");
    }
}

#[test]
fn trends_come_in_mastodons_shape() {
    let posts: Vec<_> =
        BAKERS.map(|user| json!({"id": user, "user": user, "text": "#Café", "time": "2024-03-09T10:00:00Z"})).into();
    let app = Installation::with(&posts);
    let server = app.serve(&["--tag-url", "https://example.org/tags/"]);
    let day = |back: i64| {
        let count = if back == 0 { "6" } else { "0" };
        json!({"day": (1_709_942_400 - back * 86_400).to_string(), "uses": count, "accounts": count})
    };
    let history: Value = (0..7).map(day).collect();
    let expected =
        json!([{"id": "café", "name": "Café", "url": "https://example.org/tags/caf%C3%A9", "history": history}]);
    assert_eq!(server.get("/api/v1/trends/tags?limit=100"), expected);
    assert_eq!(server.get("/api/v1/trends/tags?offset=1"), json!([]));
}
