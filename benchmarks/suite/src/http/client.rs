//! The least that speaks HTTP/1.1 to the server, since it shares the server's cores.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

/// How long a reply may take, unless it is a rebuild's.
const PATIENCE: Duration = Duration::from_secs(60);
/// Room for any list, so that one read is enough.
const BUFFER_BYTES: usize = 64 << 10;

/// Where the server is, on loopback, and its key.
pub struct Address {
    pub port: u16,
    pub key: String,
}

/// A request's bytes, ready to be written.
pub struct Request(Vec<u8>);

impl Address {
    pub fn get(&self, path: &str) -> Request {
        self.request("GET", path, "", &[])
    }

    pub fn post(&self, path: &str, json: &[u8]) -> Request {
        self.request(
            "POST",
            path,
            &format!("Content-Type: application/json\r\nContent-Length: {}\r\n", json.len()),
            json,
        )
    }

    fn request(&self, method: &str, path: &str, headers: &str, body: &[u8]) -> Request {
        let key = &self.key;
        let head =
            format!("{method} {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n{headers}\r\n");
        Request([head.as_bytes(), body].concat())
    }

    /// A connection that the server has taken up, so that no timed request pays for that.
    pub fn connect(&self) -> Result<Connection> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).context("could not reach the server")?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let mut connection = Connection { stream, buffer: vec![0; BUFFER_BYTES] };
        connection.send(&self.get("/health"))?.ok()?;
        Ok(connection)
    }
}

pub struct Connection {
    stream: TcpStream,
    buffer: Vec<u8>,
}

pub struct Reply<'a> {
    status: u16,
    body: &'a [u8],
}

impl Connection {
    /// Waits for replies however long they take.
    pub fn patient(self) -> Result<Self> {
        self.stream.set_read_timeout(None)?;
        Ok(self)
    }

    pub fn send(&mut self, request: &Request) -> Result<Reply<'_>> {
        self.stream.write_all(&request.0).context("could not send the request")?;
        let mut filled = 0;
        loop {
            if filled == self.buffer.len() {
                self.buffer.resize(2 * filled, 0);
            }
            let read = self.stream.read(&mut self.buffer[filled..]).context("no reply came")?;
            ensure!(read > 0, "the server closed the connection");
            filled += read;
            if let Some((status, body)) = head(&self.buffer[..filled])?.filter(|(_, body)| body.end <= filled) {
                return Ok(Reply { status, body: &self.buffer[body] });
            }
        }
    }
}

/// The status and the place of the body, once the head is whole.
fn head(bytes: &[u8]) -> Result<Option<(u16, std::ops::Range<usize>)>> {
    let mut headers = [httparse::EMPTY_HEADER; 24];
    let mut reply = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(start) = reply.parse(bytes)? else { return Ok(None) };
    let length = reply.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
    let length: usize = str::from_utf8(length.context("the reply has no length")?.value)?.parse()?;
    Ok(reply.code.map(|status| (status, start..start + length)))
}

impl<'a> Reply<'a> {
    /// Whether the server is overloaded or not yet ready.
    pub fn is_refusal(&self) -> bool {
        self.status == 503
    }

    pub fn ok(self) -> Result<&'a [u8]> {
        ensure!(self.status == 200, "status {}: {}", self.status, String::from_utf8_lossy(self.body));
        Ok(self.body)
    }
}
