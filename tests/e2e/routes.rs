//! What each route answers.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn served() -> (Installation, Server) {
    let app = Installation::with(&network());
    let server = app.serve(&[]);
    (app, server)
}

#[test]
fn each_list_takes_its_parameters() {
    let (_app, server) = served();
    let list = server.get("/v1/users/avocet/recommendations?method=community&limit=1");
    assert_eq!(tags(&list), ["Owls"]);
    assert!(tags(&server.get("/v1/users/avocet/recommendations?lang=de")).is_empty());
    assert!(tags(&server.get("/v1/users/avocet/recommendations?text=%23owls")).iter().all(|&tag| tag != "Owls"));

    let list = server.post("/v1/suggestions", json!({"user": "avocet", "text": "A heron", "exclude": ["OWLS"]}));
    assert!(tags(&list).contains(&"Birds") && !tags(&list).contains(&"Owls"), "{list}");
    assert_eq!(tags(&server.get("/v1/completions?prefix=b&user=rye")), ["Baking", "Birds"]);
    assert_eq!(tags(&server.get("/v1/completions?prefix=b&user=egret")), ["Birds", "Baking"]);
    assert_eq!(tags(&server.get("/v1/tags/birds/related")), ["Owls"]);
    assert_eq!(tags(&server.get("/v1/trends"))[0], "Eclipse");
    assert!(!tags(&server.get("/v1/trends?user=egret")).contains(&"Eclipse"));
    assert_eq!(tags(&server.get("/v1/trends/forecast?min_authors=6")).len(), 3);
}

#[test]
fn json_output_is_the_same_object_as_the_reply() {
    let (app, server) = served();
    let reply = server.get("/v1/users/avocet/recommendations");
    server.stop();
    assert_eq!(app.json(&["recommend", "avocet"]), reply);
}

#[test]
fn at_moves_now_forward_but_never_back() {
    let old = json!({"id": "1", "user": "a", "text": "#x", "time": "2020-01-01T00:00:00Z"});
    let app = Installation::with(&[old]);
    let server = app.serve(&[]);
    assert_eq!(server.get("/v1/trends?at=2019-01-01T00:00:00Z")["as_of"], "2020-01-01T00:00:00Z");
    assert_eq!(server.get("/v1/trends?at=2021-01-01T02:00:00+02:00")["as_of"], "2021-01-01T00:00:00Z");
    drop(server);

    let (before, server) = (ago(1), app.serve_live(&[]));
    assert!(server.get("/v1/trends?at=2021-01-01T00:00:00Z")["as_of"].as_str().unwrap() >= before.as_str());
}

#[test]
fn events_count_at_once_and_each_bad_line_is_named() {
    let app = Installation::new();
    let server = app.serve(&[]);
    assert!(tags(&server.get("/v1/users/a/recommendations")).is_empty());
    let body = format!("{}\n\n{{oops\n{}\n{}", post("1", "a", "#Fresh"), json!({"type": "like"}), json!({"id": "2"}));
    let reply = server.send("POST", "/v1/events", &body).ok();
    assert_eq!((&reply["accepted"], &reply["skipped"]), (&json!(1), &json!(1)));
    let position = reply["position"].as_u64().unwrap();
    assert_eq!(server.get(&format!("/v1/status?after={position}"))["engine"]["position"], position);
    assert_eq!(server.send("GET", &format!("/v1/trends?after={}", position + 1), "").error(), "400 bad_parameter");
    assert_eq!(reply["skipped_kinds"], json!({"like": 1}));
    assert_eq!(each(&reply["rejected"], "code"), ["bad_json", "missing_field"]);
    assert_eq!((&reply["rejected"][0]["line"], &reply["rejected"][1]["line"]), (&json!(3), &json!(5)));
    assert_eq!(tags(&server.get("/v1/completions?prefix=fr")), ["Fresh"]);

    let follow = json!({"type": "follow", "user": "a", "target": "b", "time": ago(9)});
    assert_eq!(server.post("/v1/events", json!([follow]))["unchanged"], 0);
    assert_eq!(server.post("/v1/events", json!([follow]))["unchanged"], 1);
}

#[test]
fn any_id_can_be_asked_about() {
    let id = "https://example.org/users/å b+%2F?#{x}";
    let app = Installation::with(&[post("1", id, "#One"), post("2", "42", "#Two")]);
    let server = app.serve(&[]);
    let escaped: String = id.bytes().map(|byte| format!("%{byte:02X}")).collect();
    assert_eq!(server.get(&format!("/v1/users/{escaped}"))["behavioural"]["tags"], json!(["One"]));
    let suggested = |user: Value| server.post("/v1/suggestions", json!({"user": user, "text": ""}));
    assert_eq!(suggested(json!(42)), suggested(json!("42")));
    assert_ne!(suggested(json!(42)), suggested(json!(null)));
}

#[test]
fn users_can_be_found_described_and_exported() {
    let (_app, server) = served();
    assert_eq!(server.get("/v1/users?limit=2")["users"], json!(["avocet", "bittern"]));
    assert_eq!(server.get("/v1/users?prefix=sp")["users"], json!(["spelt"]));
    assert_eq!(server.get("/v1/users/egret")["social"]["followers"], 5);
    assert_eq!(server.get("/v1/users/nobody")["known"], false);
    let export = server.get("/v1/users/egret/export");
    assert_eq!(each(&export["events"], "user"), ["egret"; 5 + 10]);
    assert_eq!(export["profile"], server.get("/v1/users/egret"));
    assert_eq!(server.get("/v1/communities?limit=1")["communities"][0]["size"], 6);
}

#[test]
fn the_map_is_a_fair_sample_that_a_deleted_user_leaves_at_once() {
    let (_app, server) = served();
    let map = server.get("/v1/graph?limit=4");
    let users = each(&map["nodes"], "user");
    assert_eq!((users.len(), users.iter().filter(|user| BIRDERS.contains(user)).count()), (4, 2));
    let layers = map["layers"].as_array().unwrap();
    assert_eq!(layers.len(), 2 * 5);
    let is_birder = |node: &Value| BIRDERS.contains(&users[node.as_u64().unwrap() as usize]);
    let follows = layers[0]["edges"].as_array().unwrap();
    assert_eq!(follows.len(), 4);
    assert!(follows.iter().all(|edge| is_birder(&edge["source"]) == is_birder(&edge["target"])));
    let moved: u64 = map["flows"].as_array().unwrap().iter().map(|flow| flow["users"].as_u64().unwrap()).sum();
    assert_eq!(moved, 12 * (5 - 1));

    server.tell(&[json!({"type": "delete_user", "user": users[0]})]);
    let map = server.get("/v1/graph");
    assert_eq!(map["users"], 11);
    assert!(!each(&map["nodes"], "user").contains(&users[0]));
}

#[test]
fn status_and_metrics_report_what_happened() {
    let app = Installation::with(&network());
    let server = app.serve(&["--generator", in_checkout("fixtures/tiny-mt5").to_str().unwrap()]);
    server.send("POST", "/v1/events", &lines(&[post("new", "rye", "#x"), json!({})]));
    server.get("/v1/users/rye/recommendations");
    let status = server.get("/v1/status");
    assert_eq!((&status["clock"], &status["generator"]["state"]), (&json!("events"), &json!("ready")));
    assert_eq!(status["engine"]["posts"], 127);
    for (name, value) in [
        ("tagweave_posts", 127.0),
        ("tagweave_generator_ready", 1.0),
        ("tagweave_generator_queue", 0.0),
        (r#"tagweave_events_total{source="http",outcome="accepted"}"#, 1.0),
        (r#"tagweave_events_total{source="http",outcome="rejected"}"#, 1.0),
        (r#"tagweave_request_duration_seconds_count{route="/v1/users/{user}/recommendations"}"#, 1.0),
    ] {
        assert_eq!(server.metric(name), Some(value), "{name}");
    }
    assert!(server.metric("tagweave_model_age_seconds") >= Some(60.0));
}

#[test]
fn logs_are_json_and_hold_no_text_user_or_key() {
    let app = Installation::new();
    let server = app.serve(&["--log-format", "json", "--log-level", "trace"]);
    server.tell(&[post("1", "hushuser", "hushword #hushtag")]);
    server.send("POST", "/v1/events", &json!({"id": "2", "user": "a", "text": "x", "time": "hushtime"}).to_string());
    server.get("/v1/users/hushuser/recommendations?text=hushword");
    server.with_key("hushkey").send("GET", "/v1/tags/hushtag/related", "");
    server.post("/v1/rebuild", json!({}));
    let log = server.stop();
    let entries: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(entries.iter().any(|entry| entry["route"] == "/v1/tags/{tag}/related" && entry["status"] == 401));
    assert!(!log.contains("hush") && !log.contains(KEY), "{log}");
}

#[test]
fn the_committed_openapi_document_is_the_one_that_is_served() {
    let app = Installation::new();
    let server = app.serve(&[]);
    let (served, file) = (server.keyless().send("GET", "/docs/openapi.json", ""), in_checkout("docs/openapi.json"));
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        fs::write(&file, served.text()).unwrap();
    }
    assert!(fs::read_to_string(file).unwrap() == served.text(), "it has drifted; run this test with UPDATE_OPENAPI=1");
    assert!(server.keyless().send("GET", "/docs", "").text().contains("swagger-ui-bundle.js"));
    assert!(server.keyless().send("GET", "/docs/swagger-initializer.js", "").text().contains("\"openapi.json\""));
}
