//! Discovery and drafts: the questions, and how well ranked lists answer them.

mod metrics;
pub mod questions;
mod resample;
mod score;

pub use self::metrics::recall;
use self::questions::Question;
pub use self::score::score;
use crate::corpus::Corpus;
use crate::evaluation::{Evaluation, Task};
use crate::protocol::Folds;

/// The places at which a list is cut and scored.
pub const DEPTHS: [usize; 5] = [1, 5, 10, 20, 30];

/// The length of a list.
pub const DEEPEST: usize = DEPTHS[DEPTHS.len() - 1];

/// The place in [`DEPTHS`] of the depth at which methods are compared.
pub const HEADLINE: usize = 2;

/// One method's list of distinct tags for each question.
#[derive(Clone, Debug, PartialEq)]
pub struct Answers {
    pub method: String,
    pub lists: Vec<Vec<u32>>,
}

/// One task's questions, in order of moment, and the answers so far.
pub struct Sheet {
    pub task: Task,
    pub questions: Vec<Question>,
    pub answers: Vec<Answers>,
}

impl Sheet {
    /// A sheet for each task that has questions.
    pub fn all(corpus: &Corpus, folds: Folds, evaluation: &Evaluation) -> Vec<Self> {
        let sheet = |&task: &Task| {
            let ask = match task {
                Task::Discover => questions::discover,
                Task::Suggest => questions::suggest,
                Task::Forecast => return None,
            };
            let questions = ask(corpus, folds, evaluation.protocol, evaluation.most_questions(task));
            (!questions.is_empty()).then_some(Self { task, questions, answers: Vec::new() })
        };
        evaluation.tasks.iter().filter_map(sheet).collect()
    }
}
