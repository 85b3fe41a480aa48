//! `tagweave rebuild`

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use tagweave::Settings;

use crate::cli::data::Data;
use crate::cli::flags::Output;
use crate::cli::model::{Download, Model};
use crate::cli::print::{json_line, to_stdout, working};
use crate::cli::span::retention;

const EXAMPLES: &str = "\
Examples:
  tagweave rebuild --data data
  tagweave rebuild --data data --retain 365d";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    data: Data,
    /// Erase, for good, the posts that are this much older than the newest one, as in 365d
    #[arg(long, env = "TAGWEAVE_RETAIN", value_name = "SPAN", value_parser = retention)]
    retain: Option<Duration>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    model: Model,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let settings = Settings { retain: self.retain, ..self.model.settings() };
        let replica = self.model.open_as_it_is(&self.data, settings, Download::Never)?;
        let status = working("Building the model", || replica.build(|engine| engine.rebuild(None)))?;
        let (users, communities) = status.model.as_ref().map_or((0, 0), |model| (model.users, model.communities));
        to_stdout(|out| {
            Ok(if self.output.json {
                json_line(out, &status)
            } else {
                writeln!(out, "Public posts: {}. Users: {users}. Communities: {communities}.", status.posts)
            }?)
        })
    }
}
