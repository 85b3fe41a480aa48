//! The rankers that serve: the shipped trees, and on top of them this installation's own if they are no worse.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::replay::Lesson;
use super::trust::Trust;
use super::{Boosting, Lessons, Scores, Task, Trees};
use crate::error::Result;
use crate::reply::RankerStatus;
use crate::writer::TagWriter;

/// In the order of [`Task::ALL`].
const SHIPPED_BYTES: [&[u8]; 3] = [
    include_bytes!("../../defaults/discover.bin"),
    include_bytes!("../../defaults/suggest.bin"),
    include_bytes!("../../defaults/forecast.bin"),
];

static SHIPPED: LazyLock<[Trees; 3]> = LazyLock::new(|| {
    SHIPPED_BYTES.map(|bytes| bytes.to_vec().try_into().expect("the shipped rankers are checked by a test"))
});

/// With fewer right answers than this to learn from, or to be checked on, the shipped trees serve alone.
const FEWEST_TO_TRAIN: usize = 300;
const FEWEST_TO_CHECK: usize = 30;

/// An installation's own trees only correct the shipped ones, so few and shallow ones do.
pub const OWN: Boosting = Boosting { rounds: 80, depth: 5, learning_rate: 0.08, penalty: 20.0, features: 0.4, seed: 0 };

#[derive(Clone, Serialize, Deserialize)]
pub struct Ranker {
    task: Task,
    own: Option<Trees>,
    /// How the serving trees did on the held-out days.
    held_out: Option<Scores>,
    pub trust: Trust,
}

impl Ranker {
    fn shipped(task: Task) -> Self {
        Self { task, own: None, held_out: None, trust: Trust::untested(task) }
    }

    pub fn margins(&self, values: &[f32]) -> Result<Vec<f32>> {
        let mut margins = SHIPPED[self.task as usize].margins(values)?;
        if let Some(own) = &self.own {
            own.add_margins(values, &mut margins)?;
        }
        Ok(margins)
    }

    fn learn(lesson: &Lesson, seed: u64) -> Result<Self> {
        let Lesson { training, held_out, .. } = lesson;
        let answers = |labels: &[f32]| labels.iter().filter(|&&label| label > 0.0).count();
        let mut ranker = Self::shipped(training.task);
        if answers(&held_out.labels) < FEWEST_TO_CHECK {
            return Ok(ranker);
        }
        let shipped = held_out.score(&ranker.margins(&held_out.values)?);
        ranker.held_out = Some(shipped);
        if answers(&training.labels) < FEWEST_TO_TRAIN {
            return Ok(ranker);
        }
        let own = Trees::fit(training, Some(&SHIPPED[ranker.task as usize]), Boosting { seed, ..OWN })?;
        let trained = Self { own: Some(own), ..ranker.clone() };
        let scores = held_out.score(&trained.margins(&held_out.values)?);
        tracing::debug!(task = ?ranker.task, ?shipped, trained = ?scores, "checked on the held-out days");
        Ok(if scores.loss <= shipped.loss { Self { held_out: Some(scores), ..trained } } else { ranker })
    }

    pub fn status(&self) -> RankerStatus {
        let scores = self.held_out.unwrap_or_default();
        RankerStatus {
            trained: self.own.is_some(),
            held_out: scores.questions,
            held_out_recall: scores.recall.map(|recall| recall[1]),
        }
    }
}

/// In the order of [`Task::ALL`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Rankers(Vec<Ranker>);

impl Default for Rankers {
    fn default() -> Self {
        Self(Task::ALL.map(Ranker::shipped).into())
    }
}

impl Rankers {
    pub fn of(&self, task: Task) -> &Ranker {
        &self.0[task as usize]
    }

    pub fn learn(lessons: &Lessons, generator: Option<&dyn TagWriter>, seed: u64) -> Result<Self> {
        // One at a time, since each holds a second copy of its examples while it trains.
        let mut rankers: Vec<Ranker> =
            lessons.0.iter().map(|lesson| Ranker::learn(lesson, seed)).collect::<Result<_>>()?;
        for (ranker, lesson) in rankers.iter_mut().zip(&lessons.0) {
            if let Some(generator) = generator {
                ranker.trust = Trust::earned(generator, lesson, &ranker.margins(&lesson.held_out.values)?);
            }
        }
        Ok(Self(rankers))
    }

    /// Changes whenever the shipped trees do, since an installation's own are worthless on top of others.
    pub fn fingerprint() -> u64 {
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, SHIPPED_BYTES)
    }
}
