//! `tagweave serve` as a child process.

use std::fs::{self, File};
use std::ops::Deref;
use std::path::PathBuf;
use std::process::{Child, Command};

use super::{Client, Installation, KEY, READ_KEY, eventually};

/// A server that is ready, and a client with its full key. Dropping it sends SIGKILL.
pub struct Server {
    child: Child,
    client: Client,
    log: PathBuf,
}

impl Installation {
    /// Serves on the events clock, so that nothing happens unless a test asks for it.
    pub fn serve(&self, flags: &[&str]) -> Server {
        self.serve_live(&[flags, &["--clock", "events"]].concat())
    }

    /// Serves on the wall clock.
    pub fn serve_live(&self, flags: &[&str]) -> Server {
        let keys = [("TAGWEAVE_API_KEY", KEY), ("TAGWEAVE_READ_KEY", READ_KEY)];
        self.start(self.command(&["serve"]).args(flags).envs(keys))
    }

    /// Starts any command that serves, and that prints its address.
    pub fn start(&self, command: &mut Command) -> Server {
        let log = self.path("server.log");
        let file = File::create(&log).unwrap();
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        let mut server = Server { child, client: Client::new(0), log };
        let port = eventually("the server listens", || {
            let log = server.running_log();
            let (port, _) = log.split_once("http://127.0.0.1:")?.1.split_once(|c: char| !c.is_ascii_digit())?;
            port.parse().ok()
        });
        server.client = Client::new(port);
        eventually("the server is ready", || {
            server.running_log();
            server.try_send("GET", "/ready", "").ok().filter(|reply| reply.status == 200)
        });
        server
    }
}

impl Server {
    /// All that it has written to standard output and standard error.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    fn running_log(&mut self) -> String {
        assert!(self.child.try_wait().unwrap().is_none(), "the server ended: {}", self.log());
        self.log()
    }

    pub fn terminate(&self) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -TERM {}", self.child.id())]).status().unwrap().success()
        );
    }

    /// Waits for it to exit, which it must do with status 0, and gives its log.
    pub fn ended(mut self) -> String {
        let status = eventually("the server exits", || self.child.try_wait().unwrap());
        assert!(status.success(), "{status}: {}", self.log());
        self.log()
    }

    /// Sends SIGKILL, and gives its log.
    pub fn kill(self) -> String {
        let log = self.log.clone();
        drop(self);
        fs::read_to_string(log).unwrap()
    }

    pub fn stop(self) -> String {
        self.terminate();
        self.ended()
    }
}

impl Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        if std::thread::panicking() {
            eprintln!("{}", fs::read_to_string(&self.log).unwrap_or_default());
        }
    }
}
