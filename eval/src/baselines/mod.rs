//! The published methods that ours is set beside. They share no ranking code with the engine.

mod discover;
mod posts;
mod suggest;
mod tally;
mod usage;

use crate::corpus::Corpus;
use crate::evaluation::Task;
use crate::protocol::Folds;
use crate::ranking::{Answers, Sheet};

/// Each baseline's answers, from what had happened by each question's moment.
pub fn answer(corpus: &Corpus, folds: Folds, sheet: &Sheet) -> Vec<Answers> {
    match sheet.task {
        Task::Discover => discover::discover(corpus, folds, &sheet.questions),
        Task::Suggest => suggest::suggest(corpus, &sheet.questions),
        Task::Forecast => Vec::new(),
    }
}

/// From every method's list for each question to each method's lists.
fn by_method<const N: usize>(names: [&str; N], lists: Vec<[Vec<u32>; N]>) -> Vec<Answers> {
    let mut answers = names.map(|name| Answers { method: name.into(), lists: Vec::new() });
    for lists in lists {
        answers.iter_mut().zip(lists).for_each(|(answers, list)| answers.lists.push(list));
    }
    answers.into()
}
