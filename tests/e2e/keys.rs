//! Who may call what.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

const KEYLESS: [&str; 3] = ["/health", "/ready", "/v1/webhooks/mastodon"];
const RANKED_TAGS: [&str; 7] = [
    "/v1/users/{user}/recommendations",
    "/v1/suggestions",
    "/v1/completions",
    "/v1/tags/{tag}/related",
    "/v1/trends",
    "/v1/trends/forecast",
    "/api/v1/trends/tags",
];

#[test]
fn every_route_needs_a_key_and_the_read_key_opens_only_ranked_tags() {
    let app = Installation::new();
    let server = app.serve(&[]);
    let document = server.keyless().get("/docs/openapi.json");
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.len() > KEYLESS.len() + RANKED_TAGS.len());
    for (pattern, item) in paths.iter().filter(|(pattern, _)| !KEYLESS.contains(&pattern.as_str())) {
        let (method, path) = (if item["get"].is_object() { "GET" } else { "POST" }, pattern.replace(['{', '}'], ""));
        let call = |client: Client| client.send(method, &path, r#"{"text": ""}"#);
        let strangers = [
            server.keyless(),
            server.with_key(""),
            server.with_key(&format!("{KEY}x")),
            server.with_key(&KEY.to_uppercase()),
            server.with_header("Authorization", KEY),
        ];
        for refusal in strangers.map(call) {
            assert_eq!(refusal.error(), "401 unauthorized", "{pattern}");
            assert_eq!(refusal.headers["www-authenticate"], "Bearer");
        }
        let expected = if RANKED_TAGS.contains(&pattern.as_str()) { 200 } else { 403 };
        assert_eq!(call(server.with_key(READ_KEY)).status, expected, "{pattern}");
        assert_eq!(call(server.with_key(KEY)).status, 200, "{pattern}");
    }
    server.keyless().get("/health");
}

#[test]
fn generated_keys_are_private_unlogged_and_kept() {
    let app = Installation::new();
    let mode = |name| fs::metadata(app.path(name)).unwrap().permissions().mode() & 0o777;
    let log = app.start(&mut app.command(&["serve"])).stop();
    let [full, read] = ["data/api-key", "data/read-key"].map(|name| fs::read_to_string(app.path(name)).unwrap());
    assert_eq!([mode("data/api-key"), mode("data/read-key")], [0o600; 2]);
    assert!(!log.contains(full.trim()) && !log.contains(read.trim()));

    fs::set_permissions(app.path("data/api-key"), fs::Permissions::from_mode(0o644)).unwrap();
    let server = app.start(&mut app.command(&["serve"]));
    server.with_key(full.trim()).get("/v1/status");
    server.with_key(read.trim()).get("/v1/trends");
    assert_eq!(mode("data/api-key"), 0o600);
}

#[test]
fn an_unusable_key_stops_the_server_and_is_not_repeated() {
    let app = Installation::new();
    assert!(app.fails(&["serve", "--api-key", ""]).contains("--api-key"));
    assert!(!app.fails(&["serve", "--api-key", "hush hush"]).contains("hush"));
    assert!(app.fails(&["serve", "--api-key", KEY, "--read-key", KEY]).contains("the same"));
    assert!(!Ran::of(app.command(&["serve", "--help"]).env("TAGWEAVE_API_KEY", KEY)).out.contains(KEY));
}
