//! What an installation can set.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How the model is built.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// How many periods the history is cut into for the graph, from 1 to 255.
    pub periods: u8,
    /// How many LDA topics are fitted.
    pub topics: usize,
    /// Seeds every random choice.
    pub seed: u64,
    /// Whether a rebuild trains the rankers on this installation's history. Without it the shipped ones serve.
    pub train: bool,
    /// A rebuild forgets, for good, the posts older than this. `None` keeps everything.
    pub retain: Option<Duration>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { periods: 5, topics: tagweave_graph::Settings::default().topics, seed: 0, train: true, retain: None }
    }
}

impl Settings {
    pub(crate) fn graph(&self) -> tagweave_graph::Settings {
        tagweave_graph::Settings { topics: self.topics, seed: self.seed, ..Default::default() }
    }
}
