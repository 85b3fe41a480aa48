//! A scratch folder in which the command runs.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::{holds, lines};

pub struct Installation {
    folder: TempDir,
    /// The address of a shared log, which its commands use in place of the data folder.
    log: Option<String>,
}

/// A command that has ended.
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Installation {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), log: None }
    }

    /// One machine of those that share the log at this address.
    pub fn sharing(address: &str) -> Self {
        Self { log: Some(address.into()), ..Self::new() }
    }

    /// One that has imported these events.
    pub fn with(events: &[Value]) -> Self {
        let installation = Self::new();
        installation.import(events);
        installation
    }

    pub fn import(&self, events: &[Value]) {
        self.write("events.jsonl", lines(events));
        self.ok(&["import", "events.jsonl"]);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Any program, in the folder, with settings that keep tagweave off the network and out of the home folder.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env_clear().env("HF_HOME", self.path("hf")).envs([
            ("TAGWEAVE_DATA", "data"),
            ("TAGWEAVE_GENERATOR", "none"),
            ("TAGWEAVE_LISTEN", "127.0.0.1:0"),
            ("TAGWEAVE_THREADS", "2"),
            ("HF_HUB_OFFLINE", "1"),
        ]);
        command.envs(self.log.iter().map(|address| ("TAGWEAVE_LOG", address)));
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_tagweave"));
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let Ran { status, out, err } = self.run(arguments);
        assert_eq!(status, 0, "{arguments:?}: {err}");
        out
    }

    /// The standard error of a command that must exit with 1.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> String {
        let Ran { status, err, .. } = self.run(arguments);
        assert_eq!(status, 1, "{arguments:?}: {err}");
        err
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[arguments, &["--json"]].concat())).unwrap()
    }

    #[track_caller]
    pub fn json_lines(&self, arguments: &[&str]) -> Vec<Value> {
        self.ok(arguments).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The ids of the posts that an export holds.
    #[track_caller]
    pub fn post_ids(&self) -> BTreeSet<String> {
        let posts = self.json_lines(&["export"]).into_iter().filter(|event| event["type"] == "post");
        posts.map(|post| post["id"].as_str().unwrap().to_owned()).collect()
    }

    /// Whether any file in the data folder has these bytes.
    pub fn holds(&self, text: &str) -> bool {
        holds(&self.path("data"), text)
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}
