//! Learning to rank from history: examples from a replay, boosted trees, and the choice of what serves.

mod asked;
mod examples;
mod lesson;
mod pass;
mod plan;
mod ranker;
mod replay;
mod study;
mod trainee;
mod trees;
mod trust;

use serde::{Deserialize, Serialize};

pub use self::asked::without_hashtags;
pub use self::examples::{Examples, Scores};
pub use self::lesson::{Lesson, Lessons};
pub use self::plan::Plan;
pub use self::ranker::Rankers;
pub use self::replay::Replay;
pub use self::study::{Ablation, ablate, train_default};
pub use self::trainee::OWN;
pub use self::trees::{Boosting, Trees};

/// What a ranker is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// The tags that a user will take up in the coming week.
    Discover,
    /// The tags that the author gives a draft.
    Suggest,
    /// Whether a tag grows by half in the coming hour.
    Forecast,
}

impl Task {
    /// Every task.
    pub const ALL: [Self; 3] = [Self::Discover, Self::Suggest, Self::Forecast];
}

/// Turns margins into shares that add up to one.
pub fn softmax(margins: &mut [f32]) {
    let highest = margins.iter().copied().fold(f32::MIN, f32::max);
    margins.iter_mut().for_each(|margin| *margin = (*margin - highest).exp());
    let total: f64 = margins.iter().copied().map(f64::from).sum();
    margins.iter_mut().for_each(|share| *share /= total as f32);
}

pub fn sigmoid(margin: f32) -> f32 {
    1.0 / (1.0 + (-margin).exp())
}
