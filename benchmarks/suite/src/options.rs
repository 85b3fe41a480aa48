//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, ValueEnum, value_parser};

use crate::input::Input;

/// Time tagweave's command, library and HTTP service, and print Markdown tables
#[derive(Parser)]
pub struct Options {
    /// `small` for the demo's simulation, a number of simulated users, or a folder of .jsonl and .csv files
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<Input>,
    /// The tagweave command, built from the same source as this one
    #[arg(long, value_name = "FILE", default_value = "target/release/tagweave")]
    pub binary: PathBuf,
    /// Where generated events and data folders are kept, and found again
    #[arg(long, value_name = "DIR", default_value = "target/benchmark")]
    pub work: PathBuf,
    /// Write every row to this file too
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Measure only these parts. A missing import or snapshot is still made
    #[arg(long, value_name = "PARTS", value_delimiter = ',')]
    only: Vec<Part>,
    /// Leave out these parts
    #[arg(long, value_name = "PARTS", value_delimiter = ',', hide_possible_values = true)]
    skip: Vec<Part>,
    /// A Python that has the peer's requirements
    #[arg(long, value_name = "FILE", default_value = "python3")]
    pub python: PathBuf,
    /// The most calls of each feature
    #[arg(long, value_name = "N", default_value_t = 2_000, value_parser = value_parser!(u32).range(1..))]
    pub calls: u32,
    /// How long each load lasts, and the longest that one feature or the ingestion is timed
    #[arg(long, value_name = "N", default_value = "10", value_parser = seconds)]
    pub seconds: Duration,
    /// The connections that a load asks for lists on
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u16).range(1..))]
    pub connections: u16,
    /// Lists a second in the open loop
    #[arg(long, value_name = "N", default_value_t = 1_000, value_parser = value_parser!(u32).range(1..))]
    pub rate: u32,
    /// Lists a second during the server's rebuild
    #[arg(long, value_name = "N", default_value_t = 1_000, value_parser = value_parser!(u32).range(1..))]
    pub rebuild_rate: u32,
    /// The longest that lists are asked for during the server's rebuild
    #[arg(long, value_name = "N", default_value = "600", value_parser = seconds)]
    pub rebuild_seconds: Duration,
    /// Lists a second during the ingestion
    #[arg(long, value_name = "N", default_value_t = 1_000, value_parser = value_parser!(u32).range(1..))]
    pub ingest_rate: u32,
    /// Events a second during the first ingestion. The second goes as fast as it can
    #[arg(long, value_name = "N", default_value_t = 20_000, value_parser = value_parser!(u32).range(1..))]
    pub event_rate: u32,
    /// The most batches in each ingestion
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u32).range(1..))]
    pub batches: u32,
    /// Be the child process that times the library on this input's folder
    #[arg(long, hide = true)]
    pub library_in: Option<PathBuf>,
}

/// A group of measurements that can be run alone.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// `import` into an empty folder, which discards the snapshot too
    Import,
    /// `rebuild` from the log alone
    Rebuild,
    /// The commands that answer from the snapshot
    Commands,
    /// `export`
    Export,
    /// Each feature of the library
    Library,
    /// Adding one event through the library
    Add,
    /// The library's `recommend` beside implicit's
    Peer,
    /// Each feature over HTTP
    Http,
    /// Lists in a closed loop and in an open one
    Load,
    /// Lists during `POST /v1/rebuild`
    LiveRebuild,
    /// Batches of events while lists are served
    Ingest,
}

impl Part {
    pub const IN_LIBRARY: [Self; 3] = [Self::Library, Self::Add, Self::Peer];
    pub const OVER_HTTP: [Self; 4] = [Self::Http, Self::Load, Self::LiveRebuild, Self::Ingest];
}

impl Options {
    /// Whether any of these parts is to be measured.
    pub fn wants(&self, parts: &[Part]) -> bool {
        parts.iter().any(|part| (self.only.is_empty() || self.only.contains(part)) && !self.skip.contains(part))
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let span = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    span.filter(|span| !span.is_zero()).ok_or("write a number of seconds above zero")
}
