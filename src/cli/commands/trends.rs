//! `tagweave trends`

use anyhow::Result;
use clap::builder::FalseyValueParser;
use tagweave::Query;
use tagweave::engine::{MAX_FORECAST_LIMIT, MIN_AUTHORS};

use super::recommend::note_if_unknown;
use crate::cli::data::Data;
use crate::cli::flags::{Output, Scope, up_to};
use crate::cli::model::{Download, Model};
use crate::cli::print;

const EXAMPLES: &str = "\
Examples:
  tagweave trends --data data --lang de
  tagweave trends --data data --forecast";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    data: Data,
    /// List what will trend in the next hour, scored by probability
    #[arg(long, env = "TAGWEAVE_FORECAST", value_parser = FalseyValueParser::new())]
    forecast: bool,
    /// The fewest people who must have written a tag in the forecast
    #[arg(long, env = "TAGWEAVE_MIN_AUTHORS", value_name = "N", default_value_t = MIN_AUTHORS)]
    min_authors: u32,
    /// Only what is rising in this user's community
    #[arg(long, env = "TAGWEAVE_USER")]
    user: Option<String>,
    /// The most tags in the list
    #[arg(long, env = "TAGWEAVE_LIMIT", value_name = "N", default_value_t = Query::default().limit)]
    #[arg(value_parser = up_to(MAX_FORECAST_LIMIT))]
    limit: usize,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    model: Model,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if self.forecast && self.user.is_some() {
            tracing::warn!("the forecast is the same for everyone, so --user has no effect on it");
        }
        let (engine, query) = (self.model.open(&self.data, Download::Never)?, self.scope.query(self.limit));
        let list = if self.forecast {
            engine.forecast(self.min_authors, &query)?
        } else {
            note_if_unknown(&engine, self.user.as_deref());
            engine.trends(self.user.as_deref(), &query)?
        };
        print::tags(&list, self.output.json)
    }
}
