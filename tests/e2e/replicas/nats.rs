//! NATS servers as child processes, on loopback.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::Mutex;
use std::time::Duration;

use serde_json::{Value, json};
use tagweave::replica::nats::Options;
use tempfile::TempDir;

use crate::support::{eventually, holds};

/// Dropping it kills them.
pub struct Nats {
    servers: Vec<Node>,
    folder: TempDir,
}

struct Node {
    port: u16,
    process: Option<Child>,
}

/// A port that stays free while its server is down. It lies below the range that the system hands out, and holding its
/// UDP twin keeps other runs of these tests off it.
fn free_port() -> u16 {
    static RESERVED: Mutex<Vec<UdpSocket>> = Mutex::new(Vec::new());
    let reserve = |port| {
        let twin = UdpSocket::bind(("127.0.0.1", port)).ok()?;
        TcpListener::bind(("127.0.0.1", port)).ok()?;
        RESERVED.lock().unwrap().push(twin);
        Some(port)
    };
    (20_000..32_000).find_map(reserve).unwrap()
}

impl Nats {
    pub fn alone() -> Self {
        Self::configured("")
    }

    /// One server, with these lines in its configuration.
    pub fn configured(lines: &str) -> Self {
        Self::of(&[lines.into()])
    }

    /// Three servers that have found each other.
    pub fn cluster() -> Self {
        let ports = [(); 3].map(|()| free_port());
        let routes = ports.map(|port| format!("nats://127.0.0.1:{port}")).join(", ");
        let nats = Self::of(
            &ports.map(|port| format!("cluster {{ name: test, listen: 127.0.0.1:{port}, routes: [{routes}] }}")),
        );
        let probe = json!({"name": "probe", "num_replicas": 3});
        eventually("the cluster forms", || {
            nats.try_ask("STREAM.CREATE.probe", &probe).filter(|reply| reply["error"].is_null())
        });
        nats
    }

    fn of(configurations: &[String]) -> Self {
        let mut nats = Self { servers: Vec::new(), folder: tempfile::tempdir().unwrap() };
        for (server, lines) in configurations.iter().enumerate() {
            let (port, store) = (free_port(), nats.file(server, "store"));
            let usual =
                format!("server_name: s{server}\nlisten: 127.0.0.1:{port}\njetstream {{ store_dir: {store:?} }}");
            fs::write(nats.file(server, "conf"), format!("{usual}\n{lines}\n")).unwrap();
            nats.servers.push(Node { port, process: None });
            nats.start(server);
        }
        nats
    }

    fn file(&self, server: usize, kind: &str) -> PathBuf {
        self.folder.path().join(format!("{server}.{kind}"))
    }

    pub fn start(&mut self, server: usize) {
        let (log, mut command) = (self.file(server, "log"), Command::new("nats-server"));
        command.arg("--config").arg(self.file(server, "conf")).stderr(File::create(&log).unwrap());
        let process = self.servers[server].process.insert(command.spawn().expect("nats-server is installed"));
        eventually("nats-server listens", || {
            let log = fs::read_to_string(&log).unwrap();
            assert!(process.try_wait().unwrap().is_none(), "nats-server ended: {log}");
            log.contains("Server is ready").then_some(())
        });
    }

    pub fn kill(&mut self, server: usize) {
        if let Some(mut process) = self.servers[server].process.take() {
            process.kill().ok();
            process.wait().ok();
        }
    }

    pub fn hosts(&self) -> String {
        Vec::from_iter(self.servers.iter().map(|server| format!("127.0.0.1:{}", server.port))).join(",")
    }

    pub fn address(&self) -> String {
        format!("nats://{}", self.hosts())
    }

    pub fn options(&self, name: &str) -> Options {
        Options::new(format!("{}/{name}", self.address()).parse().unwrap())
    }

    /// Whether any file of any server has these bytes.
    pub fn holds(&self, text: &str) -> bool {
        holds(self.folder.path(), text)
    }

    /// The same, for the files of the streams alone, without the journals that replicate them.
    pub fn streams_hold(&self, text: &str) -> bool {
        (0..self.servers.len()).any(|server| holds(&self.file(server, "store").join("jetstream/$G"), text))
    }

    /// The server that leads a stream, once all three have caught up with it.
    pub fn leader(&self, stream: &str) -> usize {
        eventually("the stream has a leader and two followers", || {
            let group = self.try_ask(&format!("STREAM.INFO.{stream}"), &json!({}))?["cluster"].take();
            let current = group["replicas"].as_array()?.iter().filter(|peer| peer["current"] == true).count();
            group["leader"].as_str()?.strip_prefix('s')?.parse().ok().filter(|_| current == 2)
        })
    }

    /// Calls JetStream's own API, as an operator's tool would.
    #[track_caller]
    pub fn ask(&self, what: &str, request: &Value) -> Value {
        let reply = eventually("JetStream answers", || self.try_ask(what, request));
        assert!(reply["error"].is_null(), "{reply}");
        reply
    }

    fn try_ask(&self, what: &str, request: &Value) -> Option<Value> {
        let (server, body) = (self.servers.iter().find(|server| server.process.is_some())?, request.to_string());
        let mut socket = TcpStream::connect(("127.0.0.1", server.port)).ok()?;
        socket.set_read_timeout(Some(Duration::from_secs(3))).ok()?;
        let (inbox, length) = (rand::random::<u64>(), body.len());
        write!(socket, "CONNECT {{}}\r\nSUB {inbox} 1\r\nPUB $JS.API.{what} {inbox} {length}\r\n{body}\r\n").ok()?;
        let mut lines = BufReader::new(socket).lines().map_while(Result::ok);
        lines.find(|line| line.starts_with("MSG"))?;
        serde_json::from_str(&lines.next()?).ok()
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        for server in 0..self.servers.len() {
            self.kill(server);
            if std::thread::panicking() {
                eprintln!("{}", fs::read_to_string(self.file(server, "log")).unwrap_or_default());
            }
        }
    }
}
