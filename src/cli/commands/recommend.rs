//! `tagweave recommend`

use anyhow::Result;
use tagweave::engine::Engine;
use tagweave::events::quoted;

use crate::cli::data::Data;
use crate::cli::flags::{Output, Ranking};
use crate::cli::model::{Download, Model};
use crate::cli::print;

const EXAMPLES: &str = "\
Examples:
  tagweave recommend --data data ada
  tagweave recommend --data data ada --text 'A heron by the river' --limit 5 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The user's id
    user: String,
    #[command(flatten)]
    data: Data,
    /// A draft that the tags should fit
    #[arg(long, env = "TAGWEAVE_TEXT", value_name = "DRAFT")]
    text: Option<String>,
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
        note_if_unknown(&engine, Some(&self.user));
        print::tags(&engine.recommend(&self.user, self.text.as_deref(), &self.ranking.query())?, self.output.json)
    }
}

/// An unknown user is no error, but at a terminal it is likely a slip.
pub fn note_if_unknown(engine: &Engine, user: Option<&str>) {
    if let Some(user) = user.filter(|user| !engine.profile(user).known) {
        tracing::warn!("no event names the user {}, so this list is not personal", quoted(user));
    }
}
