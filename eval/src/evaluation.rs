//! What to measure, and how.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tagweave_engine::{Method, Settings, TagWriter};

use crate::error::{Error, Result};

/// What the engine is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// The tags that a user will take up
    Discover,
    /// The tags that the author gives a draft
    Suggest,
    /// Whether a tag grows by half in the coming hour
    Forecast,
}

/// Which part of the history is held out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    /// Learn from all periods but the last, and score on all of the last
    #[default]
    Period,
    /// The same, scored on each user's last tagged post
    LastPost,
    /// Replay the last weeks post by post, with a rebuild at the start of each
    Weekly,
}

/// The options of one evaluation.
#[derive(Clone)]
pub struct Evaluation {
    /// What is asked.
    pub tasks: Vec<Task>,
    /// What is held out.
    pub protocol: Protocol,
    /// How many weeks the weekly protocol holds out.
    pub weeks: u32,
    /// The engine's methods that are scored. The first is compared with every other row.
    pub methods: Vec<Method>,
    /// The most questions for each task, or for a forecast the most hours. `None` takes each task's default.
    pub questions: Option<usize>,
    /// Whether the baselines are scored too.
    pub baselines: bool,
    /// Whether a ranker is also trained without each source in turn, which is slow.
    pub ablation: bool,
    /// Files of other systems' predictions, which are scored beside the methods.
    pub score: Vec<PathBuf>,
    /// Where the methods' predictions are written.
    pub predictions: Option<PathBuf>,
    /// The engine's settings. `periods` counts the held-out period too, and `seed` also seeds the statistics.
    pub settings: Settings,
    /// mT5, if it is to be a source.
    pub generator: Option<Arc<dyn TagWriter>>,
}

impl Default for Evaluation {
    /// Discovery and drafts on the last of five periods, by both methods and the baselines.
    fn default() -> Self {
        Self {
            tasks: vec![Task::Discover, Task::Suggest],
            protocol: Protocol::default(),
            weeks: 8,
            methods: vec![Method::Learned, Method::Community],
            questions: None,
            baselines: true,
            ablation: false,
            score: Vec::new(),
            predictions: None,
            settings: Settings::default(),
            generator: None,
        }
    }
}

impl Evaluation {
    /// Discovery alone, by the shipped ranker, which saves the time of training.
    pub fn quick() -> Self {
        Self {
            tasks: vec![Task::Discover],
            settings: Settings { train: false, ..Settings::default() },
            ..Self::default()
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let has_lists = self.tasks.iter().any(|&task| task != Task::Forecast);
        Err(Error::Options(if self.tasks.is_empty() {
            "no task is chosen"
        } else if self.protocol != Protocol::Weekly && self.settings.periods < 2 {
            "the last period is held out, so --periods must be 2 or more"
        } else if !has_lists && (self.predictions.is_some() || !self.score.is_empty()) {
            "--predictions and --score need --task discover or suggest"
        } else if self.methods.is_empty() && self.predictions.is_some() {
            "no method is run, so --predictions has nothing to write"
        } else {
            return Ok(());
        }))
    }

    /// The defaults are enough for an interval of a point or two, and for every hour of eight weeks.
    pub(crate) fn most_questions(&self, task: Task) -> usize {
        self.questions.unwrap_or(match task {
            Task::Discover => 20_000,
            Task::Suggest => 3_000,
            Task::Forecast => 8 * 7 * 24,
        })
    }
}
