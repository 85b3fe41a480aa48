//! Two HTTP clients: one that behaves, and one that sends what it is told.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

use super::{PATIENCE, lines};

pub const KEY: &str = "the-full-key-of-the-tests";
pub const READ_KEY: &str = "the-read-key-of-the-tests";

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    port: u16,
    header: (&'static str, String),
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Client {
    pub fn new(port: u16) -> Self {
        let config = Agent::config_builder().http_status_as_error(false).proxy(None).timeout_global(Some(PATIENCE));
        Self { agent: config.build().into(), port, header: ("Authorization", format!("Bearer {KEY}")) }
    }

    /// The same client with this header in place of its key.
    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        Self { header: (name, value.into()), ..self.clone() }
    }

    pub fn with_key(&self, key: &str) -> Self {
        self.with_header("Authorization", &format!("Bearer {key}"))
    }

    pub fn keyless(&self) -> Self {
        self.with_header("Accept", "*/*")
    }

    pub fn try_send(&self, method: &str, path: &str, body: &str) -> Result<Reply, ureq::Error> {
        let address = format!("http://127.0.0.1:{}{path}", self.port);
        let request = Request::builder().method(method).uri(address).header(self.header.0, &self.header.1);
        let reply =
            if method == "GET" { self.agent.run(request.body(())?) } else { self.agent.run(request.body(body)?) };
        let (head, mut body) = reply?.into_parts();
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, body: body.read_to_vec()? })
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: &str) -> Reply {
        self.try_send(method, path, body).unwrap()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.send("GET", path, "").ok()
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.send("POST", path, &body.to_string()).ok()
    }

    /// Sends events, all of which must be accepted.
    #[track_caller]
    pub fn tell(&self, events: &[Value]) {
        let reply = self.send("POST", "/v1/events", &lines(events)).ok();
        assert_eq!(reply["accepted"], events.len(), "{reply}");
    }

    /// The value of a metric, named with its labels.
    pub fn metric(&self, name: &str) -> Option<f64> {
        self.send("GET", "/metrics", "").text().lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok())
    }

    pub fn raw(&self) -> RawClient {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        RawClient(BufReader::new(stream))
    }
}

impl Reply {
    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The status and the code of an error, which must have a message.
    #[track_caller]
    pub fn error(&self) -> String {
        let error = &serde_json::from_slice::<Value>(&self.body).unwrap()["error"];
        assert!(error["message"].as_str().is_some_and(|message| !message.is_empty()), "{}", self.text());
        format!("{} {}", self.status, error["code"].as_str().unwrap())
    }
}

pub struct RawClient(BufReader<TcpStream>);

impl RawClient {
    pub fn write(&mut self, text: &str) {
        self.0.get_mut().write_all(text.as_bytes()).unwrap();
    }

    /// Sends a request's headers, which promise a body of this length.
    pub fn begin(mut self, path: &str, length: usize) -> Self {
        self.write(&format!(
            "POST {path} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {KEY}\r\nContent-Length: {length}\r\n\r\n"
        ));
        self
    }

    pub fn reply(&mut self) -> Reply {
        let head: Vec<_> = (&mut self.0).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let fields = head.iter().filter_map(|line| line.split_once(": "));
        let headers: HeaderMap = fields.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        let mut body = vec![0; headers["content-length"].to_str().unwrap().parse().unwrap()];
        self.0.read_exact(&mut body).unwrap();
        Reply { status: head[0].split(' ').nth(1).unwrap().parse().unwrap(), headers, body }
    }

    /// Whether the server closes the connection before our patience ends.
    pub fn is_closed(&mut self) -> bool {
        let outcome = self.0.read_to_end(&mut Vec::new());
        outcome.err().is_none_or(|error| error.kind() == std::io::ErrorKind::ConnectionReset)
    }
}
