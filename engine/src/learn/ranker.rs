//! The rankers that serve: the shipped trees, and on top of them this installation's own if they are no worse.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::trust::Trust;
use super::{Scores, Task, Trees};
use crate::error::Result;
use crate::reply::RankerStatus;

/// In the order of [`Task::ALL`].
const SHIPPED_BYTES: [&[u8]; 3] = [
    include_bytes!("../../defaults/discover.bin"),
    include_bytes!("../../defaults/suggest.bin"),
    include_bytes!("../../defaults/forecast.bin"),
];

static SHIPPED: LazyLock<[Trees; 3]> = LazyLock::new(|| {
    SHIPPED_BYTES.map(|bytes| bytes.to_vec().try_into().expect("the shipped rankers are checked by a test"))
});

pub fn shipped(task: Task) -> &'static Trees {
    &SHIPPED[task as usize]
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ranker {
    pub(super) task: Task,
    pub(super) own: Option<Trees>,
    /// How the serving trees did on the held-out days.
    pub(super) held_out: Option<Scores>,
    pub trust: Trust,
}

impl Ranker {
    fn untrained(task: Task) -> Self {
        Self { task, own: None, held_out: None, trust: Trust::untested(task) }
    }

    pub fn margins(&self, values: &[f32]) -> Result<Vec<f32>> {
        let mut margins = shipped(self.task).margins(values)?;
        if let Some(own) = &self.own {
            own.add_margins(values, &mut margins)?;
        }
        Ok(margins)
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
pub struct Rankers(pub(super) [Ranker; 3]);

impl Default for Rankers {
    fn default() -> Self {
        Self(Task::ALL.map(Ranker::untrained))
    }
}

impl Rankers {
    pub fn of(&self, task: Task) -> &Ranker {
        &self.0[task as usize]
    }

    /// Changes whenever the shipped trees do, since an installation's own are worthless on top of others.
    pub fn fingerprint() -> u64 {
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, SHIPPED_BYTES)
    }
}
