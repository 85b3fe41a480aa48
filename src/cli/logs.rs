//! Logs, on standard error.

use std::io::{self, IsTerminal};

use clap::ValueEnum;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

pub const HEADING: &str = "Every command";

#[derive(clap::Args)]
pub struct Logs {
    /// error, warn, info, or debug, which adds a line for each request
    #[arg(long, global = true, env = "TAGWEAVE_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    #[arg(help_heading = HEADING)]
    log_level: Level,

    /// How log lines are written
    #[arg(long, global = true, env = "TAGWEAVE_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    #[arg(help_heading = HEADING)]
    log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl Logs {
    pub fn start(&self) {
        // A library's detailed lines can hold what a request held, so only ours follow the level.
        let filter =
            Targets::new().with_default(self.log_level.min(Level::WARN)).with_target("tagweave", self.log_level);
        let lines = fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
        let lines = match self.log_format {
            LogFormat::Json => lines.json().flatten_event(true).boxed(),
            LogFormat::Text if io::stderr().is_terminal() => lines.without_time().boxed(),
            LogFormat::Text => lines.boxed(),
        };
        tracing_subscriber::registry().with(lines).with(filter).init();
    }
}
