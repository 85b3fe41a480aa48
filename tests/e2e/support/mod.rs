//! What the tests share: a scratch installation, a server, a client and a small network.

mod client;
mod installation;
mod network;
mod server;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use client::{Client, KEY, READ_KEY};
pub use installation::{Installation, Ran};
pub use network::{BAKERS, BIRDERS, ago, lines, network, post};
use serde_json::Value;
pub use server::Server;

/// Only a test that is going to fail waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Waits until `probe` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    within(PATIENCE, what, probe)
}

#[track_caller]
pub fn within<T>(patience: Duration, what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(began.elapsed() < patience, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Whether this file, or any beneath this folder, has these bytes.
pub fn holds(path: &Path, text: &str) -> bool {
    match fs::read_dir(path) {
        Ok(files) => files.flatten().any(|file| holds(&file.path(), text)),
        Err(_) => fs::read(path).is_ok_and(|bytes| bytes.windows(text.len()).any(|window| window == text.as_bytes())),
    }
}

/// A path in the checkout.
pub fn in_checkout(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// One string field of each object in an array.
#[track_caller]
pub fn each<'a>(array: &'a Value, field: &str) -> Vec<&'a str> {
    array.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

/// The tags in a list of ranked tags.
#[track_caller]
pub fn tags(list: &Value) -> Vec<&str> {
    each(&list["tags"], "tag")
}
