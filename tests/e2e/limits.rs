//! Bad requests, overload, slow clients and shutting down.

use serde_json::json;

use crate::support::*;

const WRITES: &str = r#"tagweave_lane_jobs{lane="writes"}"#;

#[test]
fn each_fault_has_its_own_code() {
    let app = Installation::new();
    let server = app.serve(&[]);
    for (path, expected) in [
        ("/v1/trends?limit=0", "400 limit_out_of_range"),
        ("/v1/trends?limit=1001", "400 limit_out_of_range"),
        ("/v1/trends/forecast?limit=10001", "400 limit_out_of_range"),
        ("/v1/graph?limit=1001", "400 limit_out_of_range"),
        ("/v1/trends?limit=ten", "400 bad_parameter"),
        ("/v1/trends?at=yesterday", "400 bad_time"),
        ("/v1/trends?lang=english", "400 bad_lang"),
        ("/v1/users/a/recommendations?method=best", "400 unknown_method"),
        ("/v1/events", "405 wrong_method"),
        ("/v1/nothing", "404 no_such_route"),
    ] {
        assert_eq!(server.send("GET", path, "").error(), expected, "{path}");
    }
    for (path, body, expected) in [
        ("/v1/suggestions", "{".into(), "400 bad_json"),
        ("/v1/suggestions", "[\"text\"]".into(), "400 bad_json"),
        ("/v1/suggestions", "{}".into(), "400 missing_field"),
        ("/v1/suggestions", json!({"text": "", "limit": "2"}).to_string(), "400 bad_field"),
        ("/v1/suggestions", json!({"text": "x".repeat(102_401)}).to_string(), "400 text_too_long"),
        ("/v1/suggestions", json!({"text": "", "exclude": vec!["x"; 1_001]}).to_string(), "400 too_many_excluded"),
        ("/v1/events", "[{}".into(), "400 bad_json"),
        ("/v1/events", "{}\n".repeat(10_001), "413 too_many_events"),
        ("/v1/rebuild", json!({"at": ago(-3_600)}).to_string(), "400 future_time"),
    ] {
        assert_eq!(server.send("POST", path, &body).error(), expected, "{path}");
    }

    let with = |field: &str, value| {
        let mut event = post("1", "a", "");
        event[field] = value;
        event
    };
    let oversized = [
        with("text", json!("x".repeat(102_401))),
        with("tags", json!(vec!["x"; 101])),
        with("tags", json!(["x".repeat(641)])),
    ];
    let reply = server.post("/v1/events", json!(oversized));
    assert_eq!(each(&reply["rejected"], "code"), ["text_too_long", "too_many_tags", "tag_too_long"]);
}

#[test]
fn a_large_or_compressed_body_is_refused_before_it_is_sent() {
    let app = Installation::new();
    let server = app.serve(&[]);
    assert_eq!(server.raw().begin("/v1/events", (16 << 20) + 1).reply().error(), "413 body_too_large");
    assert_eq!(server.raw().begin("/v1/suggestions", (1 << 20) + 1).reply().error(), "413 body_too_large");

    let head = format!("POST /v1/suggestions HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {KEY}\r\n");
    let mut compressed = server.raw();
    compressed.write(&format!("{head}Content-Encoding: gzip\r\nContent-Length: 9\r\n\r\n"));
    assert_eq!(compressed.reply().error(), "415 unsupported_encoding");

    let mut chunked = server.raw();
    chunked.write(&format!("{head}Transfer-Encoding: chunked\r\n\r\n100001\r\n{}\r\n", " ".repeat(0x10_0001)));
    assert_eq!(chunked.reply().error(), "413 body_too_large");
}

#[test]
fn too_many_writes_are_refused_while_reads_go_on() {
    let app = Installation::new();
    let server = app.serve(&[]);
    let mut waiting: Vec<_> = (0..64).map(|_| server.raw().begin("/v1/events", 2)).collect();
    eventually("every place is taken", || server.metric(WRITES).filter(|&jobs| jobs == 64.0));

    let refusal = server.send("POST", "/v1/events", "[]");
    assert_eq!(refusal.error(), "503 overloaded");
    assert_eq!(refusal.headers["retry-after"], "1");
    server.get("/v1/trends");

    // Half finish and half hang up. Both give their places back.
    for client in waiting.iter_mut().take(32) {
        client.write("[]");
        client.reply().ok();
    }
    drop(waiting);
    eventually("the places are free", || server.metric(WRITES).filter(|&jobs| jobs == 0.0));
    server.tell(&[post("1", "a", "#x")]);
}

#[test]
fn slow_clients_are_cut_off() {
    let app = Installation::new();
    let server = app.serve(&["--client-timeout", "2s"]);
    let (mut silent, mut slow_body, mut slow_headers) =
        (server.raw(), server.raw().begin("/v1/events", 9), server.raw());
    slow_headers.write("GET /health HTTP/1.1\r\nHost: test\r\n\r\n");
    slow_headers.reply().ok();
    slow_headers.write("GET /health HT");
    assert_eq!(slow_body.reply().error(), "408 request_timeout");
    assert!(silent.is_closed() && slow_body.is_closed() && slow_headers.is_closed());
}

#[test]
fn sigterm_lets_a_request_finish_and_then_exits() {
    let app = Installation::new();
    let (server, body) = (app.serve(&[]), post("last", "a", "#x").to_string());
    let mut client = server.raw().begin("/v1/events", body.len());
    eventually("the request has begun", || server.metric(WRITES).filter(|&jobs| jobs == 1.0));
    server.terminate();
    eventually("it is draining", || server.log().contains("finishing").then_some(()));
    client.write(&body);
    assert_eq!(client.reply().ok()["accepted"], 1);
    server.ended();
    assert!(app.post_ids().contains("last"));
}
