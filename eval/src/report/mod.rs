//! What an evaluation found, as data, as text and as a page.

mod ablation;
mod forecast;
mod html;
mod ranking;
mod setup;
mod table;

use std::fmt;

use serde::Serialize;

pub use self::ablation::AblationReport;
pub use self::forecast::{Curves, ForecastReport, ForecastScores, Forecaster, Growth, Importance};
pub use self::ranking::{ActivityGroup, AtDepth, Comparison, Estimate, MethodScores, RankingReport};
pub use self::setup::{History, Setup};
use crate::wording::{counted, name_of};

/// The results of one evaluation. It displays as plain tables.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// How it was run.
    pub setup: Setup,
    /// What it was run on.
    pub history: History,
    /// The results for discovery and for drafts.
    pub rankings: Vec<RankingReport>,
    /// The results for the forecast.
    pub forecast: Option<ForecastReport>,
    /// What each source adds, for each task.
    pub ablations: Vec<AblationReport>,
    /// What a reader should know, such as why a task is missing.
    pub notes: Vec<String>,
}

impl Report {
    /// Recall alone, a row for each method and baseline.
    pub fn recall_table(&self) -> String {
        let tables = self.rankings.iter().map(|ranking| ranking.recall().to_string());
        tables.collect::<Vec<_>>().join("\n")
    }

    fn introduction(&self) -> [String; 2] {
        let History { posts, users, tags, follows, start, cut, end, held_out_posts } = self.history;
        let sizes = [(posts, "post"), (users, "user"), (tags, "tag"), (follows, "follow"), (held_out_posts, "post")];
        let [posts, users, tags, follows, held_out] = sizes.map(|(count, noun)| counted(count, noun));
        [
            format!("{posts}, {users}, {tags} and {follows}, from {start}."),
            format!("The {} protocol holds out {held_out}, from {cut} to {end}.", name_of(self.setup.protocol)),
        ]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.introduction().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        let rankings = self.rankings.iter().flat_map(RankingReport::tables);
        let forecast = self.forecast.iter().flat_map(ForecastReport::tables);
        let mut tables = rankings.chain(forecast).chain(self.ablations.iter().map(AblationReport::table));
        tables.try_for_each(|table| write!(f, "\n{table}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "\nNote: {note}."))
    }
}
