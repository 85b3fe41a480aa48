//! How an evaluation was run, and on what.

use rustc_hash::FxHashSet;
use serde::Serialize;
use tagweave_engine::Method;
use tagweave_events::Time;

use crate::corpus::Corpus;
use crate::evaluation::{Evaluation, Protocol, Task};
use crate::protocol::Folds;

/// The settings of an evaluation.
#[derive(Clone, Debug, Serialize)]
pub struct Setup {
    /// The version of tagweave.
    pub version: &'static str,
    /// What was asked.
    pub tasks: Vec<Task>,
    /// The engine's methods that were scored.
    pub methods: Vec<Method>,
    /// What was held out.
    pub protocol: Protocol,
    /// How many weeks, under the weekly protocol.
    pub weeks: Option<u32>,
    /// The limit on each task's questions, if one was set.
    pub questions: Option<usize>,
    /// How many periods the history was cut into.
    pub periods: u8,
    /// How many topics were fitted.
    pub topics: usize,
    /// The seed of every random choice.
    pub seed: u64,
    /// Whether rebuilds were to train the rankers on this history.
    pub trained: bool,
    /// Whether mT5 was a source.
    pub generator: bool,
    /// The command that repeats the run, if it came from one.
    pub command: Option<String>,
}

impl Setup {
    pub(crate) fn of(evaluation: &Evaluation) -> Self {
        let Evaluation { protocol, weeks, questions, ref settings, .. } = *evaluation;
        Self {
            version: env!("CARGO_PKG_VERSION"),
            tasks: evaluation.tasks.clone(),
            methods: evaluation.methods.clone(),
            protocol,
            weeks: (protocol == Protocol::Weekly).then_some(weeks),
            questions,
            periods: settings.periods,
            topics: settings.topics,
            seed: settings.seed,
            trained: settings.train,
            generator: evaluation.generator.is_some(),
            command: None,
        }
    }
}

/// The size and span of a history, after duplicates, edits and deletions are settled.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct History {
    /// Posts and reposts.
    pub posts: usize,
    /// The users who posted, follow or are followed.
    pub users: usize,
    /// Distinct tags.
    pub tags: usize,
    /// Distinct follows, those undone later included.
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

impl History {
    pub(crate) fn of(corpus: &Corpus, folds: Folds) -> Self {
        let [cut, end] = [folds.start, folds.end()].map(Time::from_seconds);
        Self {
            posts: corpus.posts.len(),
            users: corpus.users.len(),
            tags: corpus.tags.len(),
            follows: corpus.follows.iter().filter(|of| of.active).map(|of| of.users).collect::<FxHashSet<_>>().len(),
            start: corpus.posts.first().map_or(cut, |post| post.time),
            cut,
            end,
            held_out_posts: corpus.before(end) - corpus.before(cut),
        }
    }
}
