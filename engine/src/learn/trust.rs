//! How much mT5's tags count: as much as they have been right on a few held-out questions.

use serde::{Deserialize, Serialize};
use tagweave_events::tag_key;

use super::{Examples, Task, softmax};
use crate::writer::{TagWriter, merged};

/// A held-out question that mT5 can be tried on.
pub struct Trial {
    /// Which of the held-out questions it is.
    pub question: usize,
    pub texts: Vec<String>,
    /// The identities of its candidates, row by row, of its right tags, and of tags that it would not be offered.
    pub candidates: Vec<String>,
    pub right: Vec<String>,
    pub used: Vec<String>,
}

/// The right answers imagined at the untested rate, so that a lucky hit or two moves little.
const PRIOR_HITS: f32 = 5.0;
const PRIOR_TAGS: f32 = 100.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Trust {
    /// How many times likelier a candidate is to be right if mT5 wrote it too.
    boost: f32,
    /// The chance of a tag that mT5 alone puts forward.
    alone: f32,
}

impl Trust {
    pub fn untested(task: Task) -> Self {
        Self { boost: 1.25, alone: if task == Task::Suggest { 0.01 } else { 0.002 } }
    }

    /// The chance of a tag that mT5 wrote, given the ranker's, which is zero for one that was no candidate.
    pub fn raise(self, chance: f32) -> f32 {
        let odds = self.boost * chance;
        (odds / (odds + 1.0 - chance)).max(self.alone)
    }

    /// `margins` are the serving ranker's for the held-out rows.
    pub(super) fn earned(generator: &dyn TagWriter, trials: &[Trial], held_out: &Examples, margins: &[f32]) -> Self {
        let prior = Self::untested(held_out.task);
        let questions: Vec<_> = held_out.questions().collect();
        let (mut hits, mut expected, mut hits_alone, mut alone) = (0.0, 0.0, 0.0, 0.0);
        for trial in trials {
            let texts: Vec<&str> = trial.texts.iter().map(String::as_str).collect();
            let Some(written) = generator.write_patiently(&texts) else { return prior };
            let rows = questions[trial.question].clone();
            // Chances are shares of the right answer among the candidates, so hits are counted the same way.
            let mass: f32 = held_out.labels[rows.clone()].iter().sum();
            let mut chances = margins[rows].to_vec();
            softmax(&mut chances);
            for key in merged(written).iter().map(|tag| tag_key(tag)).filter(|key| !trial.used.contains(key)) {
                let hit = f32::from(trial.right.contains(&key)) / trial.right.len() as f32;
                match trial.candidates.iter().position(|candidate| *candidate == key) {
                    Some(row) => (hits, expected) = (hits + hit, expected + mass * chances[row]),
                    None => (hits_alone, alone) = (hits_alone + hit, alone + 1.0),
                }
            }
        }
        Self {
            boost: ((hits + PRIOR_HITS * prior.boost) / (expected + PRIOR_HITS)).max(1.0),
            alone: (hits_alone + PRIOR_TAGS * prior.alone) / (alone + PRIOR_TAGS),
        }
    }
}
