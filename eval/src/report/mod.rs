//! What an evaluation found, as data, as text and as a page.

mod ranking;
mod table;

use std::fmt;

use serde::Serialize;
use tagweave_events::Time;

pub use self::ranking::{ActivityGroup, AtDepth, Comparison, Estimate, MethodScores, RankingReport};
use self::table::Table;
use crate::evaluation::{Protocol, name_of};

/// The results of one evaluation. It displays as plain tables.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// How it was run.
    pub setup: Setup,
    /// What it was run on.
    pub history: History,
    /// The results for discovery and for drafts.
    pub rankings: Vec<RankingReport>,
    /// What a reader should know, such as why a task is missing.
    pub notes: Vec<String>,
}

/// The settings of an evaluation.
#[derive(Clone, Debug, Serialize)]
pub struct Setup {
    /// The version of tagweave.
    pub version: &'static str,
    /// What was held out.
    pub protocol: Protocol,
    /// How many periods the history was cut into.
    pub periods: u8,
    /// How many topics were fitted.
    pub topics: usize,
    /// The seed of every random choice.
    pub seed: u64,
    /// Whether the rankers were trained on this history.
    pub trained: bool,
    /// Whether mT5 was a source.
    pub generator: bool,
    /// The command that repeats the run, if it came from one.
    pub command: Option<String>,
}

/// The size and span of a history, after duplicates, edits and deletions are settled.
#[derive(Clone, Debug, Serialize)]
pub struct History {
    /// Posts and reposts.
    pub posts: usize,
    /// The users who posted, follow or are followed.
    pub users: usize,
    /// Distinct tags.
    pub tags: usize,
    /// Follows.
    pub follows: usize,
    /// The time of the first post.
    pub start: Time,
    /// The start of the held-out span.
    pub cut: Time,
    /// The end of the held-out span.
    pub end: Time,
    /// The posts in the held-out span.
    pub held_out_posts: usize,
}

impl Report {
    /// Recall alone, a row for each method and baseline.
    pub fn recall_table(&self) -> String {
        let tables = self.rankings.iter().map(|ranking| ranking.recall().to_string());
        tables.collect::<Vec<_>>().join("\n")
    }

    fn introduction(&self) -> [String; 2] {
        let History { posts, users, tags, follows, start, cut, end, held_out_posts } = &self.history;
        let protocol = name_of(self.setup.protocol);
        [
            format!("{posts} posts, {users} users, {tags} tags and {follows} follows, from {start}."),
            format!("The {protocol} protocol holds out {held_out_posts} posts, from {cut} to {end}."),
        ]
    }

    fn tables(&self) -> Vec<Table> {
        self.rankings.iter().flat_map(RankingReport::tables).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.introduction().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        self.tables().iter().try_for_each(|table| write!(f, "\n{table}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "\nNote: {note}."))
    }
}
