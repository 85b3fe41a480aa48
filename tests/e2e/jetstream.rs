//! The Jetstream consumer, against a server of the test's own.

use std::net::{TcpListener, TcpStream};

use serde_json::json;
use tungstenite::WebSocket;
use tungstenite::handshake::server::{ErrorResponse, Request, Response};

use crate::support::*;

const V1: &str = "/subscribe";
pub const V2: &str = "/xrpc/network.bsky.jetstream.subscribeEvents";

/// 2024-03-09T10:00:00Z
const FIRST_MICROS: u64 = 1_709_978_400_000_000;

pub struct Feed {
    listener: TcpListener,
    path: &'static str,
}

impl Feed {
    pub fn new(path: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { listener, path }
    }

    pub fn follower(&self, app: &Installation) -> Server {
        let url = format!("ws://{}{}", self.listener.local_addr().unwrap(), self.path);
        app.serve(&["--no-train", "--jetstream", &url])
    }

    /// Answers the next connection with this status, and gives the cursor that it asked for.
    pub fn answer(&self, status: u16) -> (Option<u64>, Option<WebSocket<TcpStream>>) {
        let (stream, _) = eventually("the consumer connects", || self.listener.accept().ok());
        stream.set_nonblocking(false).unwrap();
        let mut cursor = None;
        #[allow(clippy::result_large_err, reason = "tungstenite chooses the type")]
        let respond = |request: &Request, response: Response| -> Result<Response, ErrorResponse> {
            let mut pairs = request.uri().query().unwrap().split('&');
            cursor = pairs.find_map(|pair| pair.strip_prefix("cursor=")?.parse().ok());
            if status == 101 { Ok(response) } else { Err(Response::builder().status(status).body(None).unwrap()) }
        };
        let socket = tungstenite::accept_hdr(stream, respond).ok();
        (cursor, socket)
    }

    /// The cursor of the frame with this number.
    fn cursor(&self, number: u64) -> u64 {
        if self.path == V1 { FIRST_MICROS + number } else { number }
    }

    pub fn send(&self, socket: &mut WebSocket<TcpStream>, numbers: impl IntoIterator<Item = u64>) {
        for number in numbers {
            let mut commit = json!({
                "operation": "create", "collection": "app.bsky.feed.post", "rkey": number.to_string(),
                "record": {"createdAt": "2099-01-01T00:00:00Z", "text": "A heron", "tags": ["Birds"]},
            });
            let frame = if self.path == V1 {
                json!({"did": "did:plc:wren", "time_us": self.cursor(number), "kind": "commit", "commit": commit})
            } else {
                commit["$type"] = "network.bsky.jetstream.subscribeEvents#commit".into();
                (commit["did"], commit["seq"]) = ("did:plc:wren".into(), number.into());
                commit["time"] = "2024-03-09T10:00:00Z".into();
                json!({"$type": "message", "payload": commit})
            };
            socket.send(frame.to_string().into()).unwrap();
        }
    }
}

fn posts_held(server: &Server) -> u64 {
    server.get("/v1/status")["engine"]["posts"].as_u64().unwrap()
}

pub fn wait_for_posts(server: &Server, count: u64) {
    eventually("the posts arrive", || (posts_held(server) >= count).then_some(()));
}

#[test]
fn a_kill_loses_and_repeats_nothing_in_either_format() {
    for feed in [V1, V2].map(Feed::new) {
        let app = Installation::new();
        let (server, (cursor, socket)) = (feed.follower(&app), feed.answer(101));
        let mut socket = socket.unwrap();
        assert_eq!(cursor, None);
        feed.send(&mut socket, 1..=50);
        wait_for_posts(&server, 50);
        // These are on their way, or in a batch, when the process dies.
        feed.send(&mut socket, 51..=100);
        drop(server);

        let stored = app.post_ids().len() as u64;
        let (server, (cursor, socket)) = (feed.follower(&app), feed.answer(101));
        let mut socket = socket.unwrap();
        assert_eq!(cursor, Some(feed.cursor(stored)));
        feed.send(&mut socket, stored..=150);
        wait_for_posts(&server, 150);
        assert_eq!(server.get("/v1/completions?prefix=birds")["tags"][0]["usage"]["uses"], 150);
        // The client's own date is in the future, so the time of arrival stands.
        assert_eq!(server.get("/v1/status")["engine"]["newest_post"], "2024-03-09T10:00:00Z");
    }
}

#[test]
fn it_comes_back_after_bad_frames_a_hang_up_an_outage_and_a_stale_cursor() {
    let (app, feed) = (Installation::new(), Feed::new(V2));
    let (server, mut socket) = (feed.follower(&app), feed.answer(101).1.unwrap());
    socket.send("not a frame".into()).unwrap();
    feed.send(&mut socket, 1..=3);
    wait_for_posts(&server, 3);
    assert_eq!(server.get("/v1/status")["jetstream_connected"], true);
    drop(socket);

    assert_eq!(feed.answer(503).0, Some(3));
    assert_eq!(server.get("/v1/status")["jetstream_connected"], false);
    assert_eq!(feed.answer(400).0, Some(3));
    let (cursor, socket) = feed.answer(101);
    let mut socket = socket.unwrap();
    assert_eq!(cursor, Some(1_000_000_000_000_000));
    feed.send(&mut socket, 2..=5);
    wait_for_posts(&server, 5);
    assert_eq!(posts_held(&server), 5);
    let log = server.stop();
    assert!(["about 500ms", "about 1s", "about 2s"].iter().all(|pause| log.contains(pause)), "{log}");
}
