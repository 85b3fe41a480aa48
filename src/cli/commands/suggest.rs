//! `tagweave suggest`

use anyhow::Result;

use super::recommend::note_if_unknown;
use crate::cli::data::Data;
use crate::cli::flags::{Output, Ranking};
use crate::cli::model::{Download, Model};
use crate::cli::print;

const EXAMPLES: &str = "\
Examples:
  tagweave suggest --data data 'A heron by the river'
  tagweave suggest --data data --user ada --generator none 'A heron by the river'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The draft
    text: String,
    #[command(flatten)]
    data: Data,
    /// The draft's author
    #[arg(long, env = "TAGWEAVE_USER")]
    user: Option<String>,
    #[command(flatten)]
    ranking: Ranking,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    model: Model,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let engine = self.model.open(&self.data, Download::Wait)?;
        note_if_unknown(&engine, self.user.as_deref());
        print::tags(&engine.suggest(self.user.as_deref(), &self.text, &self.ranking.query())?, self.output.json)
    }
}
