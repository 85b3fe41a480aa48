//! Training from nothing: the shipped rankers, and what each source adds.

use serde::Serialize;

use super::Lesson;
use super::{Boosting, Examples, Scores, Trees};
use crate::error::Result;
use crate::features::Source;

/// In the order of `Task::ALL`. Drafts have the least noisy answers, so they repay the most trees.
const SHIPPED: [Boosting; 3] = [
    Boosting { rounds: 300, depth: 6, learning_rate: 0.1, penalty: 10.0, features: 0.25, seed: 0 },
    Boosting { rounds: 600, depth: 6, learning_rate: 0.15, penalty: 3.0, features: 0.2, seed: 0 },
    Boosting { rounds: 400, depth: 6, learning_rate: 0.08, penalty: 30.0, features: 0.3, seed: 0 },
];

/// Fewer, bolder trees, since an ablation fits them once for every source.
const ABLATED: Boosting = Boosting { rounds: 150, depth: 5, learning_rate: 0.2, penalty: 10.0, features: 0.4, seed: 0 };

/// Trains a default ranker on several installations' examples of one task.
pub fn train_default<'a>(parts: impl IntoIterator<Item = &'a Examples>) -> Result<Option<Trees>> {
    let mut parts = parts.into_iter();
    let Some(mut all) = parts.next().cloned() else { return Ok(None) };
    parts.for_each(|part| all.append(part));
    Trees::fit(&all, None, SHIPPED[all.task as usize]).map(Some)
}

/// How a ranker does without some sources.
#[derive(Clone, Debug, Serialize)]
pub struct Ablation {
    /// The sources that gave it neither candidates nor features.
    pub without: Vec<Source>,
    /// Its scores on the held-out days.
    pub scores: Scores,
}

/// Trains on the lesson alone: with every source, without each in turn, and without all three that read the graph.
/// Empty if the lesson has nothing to train or to check on.
pub fn ablate(lesson: &Lesson, seed: u64) -> Result<Vec<Ablation>> {
    if lesson.training.labels.is_empty() || lesson.held_out.labels.is_empty() {
        return Ok(Vec::new());
    }
    let gives = |source: &Source| lesson.training.columns.iter().any(|column| column.source == *source);
    let graph: Vec<_> = [Source::Network, Source::Community, Source::SimilarUsers].into_iter().filter(gives).collect();
    let choices =
        [Vec::new()].into_iter().chain(Source::ALL.into_iter().filter(gives).map(|source| vec![source])).chain([graph]);
    choices
        .map(|without| {
            let (training, held_out) = (lesson.training.without(&without), lesson.held_out.without(&without));
            let trees = (!training.labels.is_empty())
                .then(|| Trees::fit(&training, None, Boosting { seed, ..ABLATED }))
                .transpose()?;
            let margins =
                trees.map_or(Ok(vec![0.0; held_out.labels.len()]), |trees| trees.margins(&held_out.values))?;
            Ok(Ablation { without, scores: held_out.score(&margins) })
        })
        .collect()
}
