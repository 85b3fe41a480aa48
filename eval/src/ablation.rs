//! What each source adds: a ranker trained without it, and scored on the held-out days.

use tagweave_engine::Engine;
use tagweave_engine::training::{Plan, ablate};
use tagweave_events::Time;

use crate::error::Result;
use crate::evaluation::{Evaluation, Task};
use crate::protocol::{DAY, Folds};
use crate::report::AblationReport;

/// The tasks in the order of the engine's lessons.
const TASKS: [Task; 3] = [Task::Discover, Task::Suggest, Task::Forecast];

/// The questions, or for a forecast the rows, that are scored on. Every candidate's features are in memory at once.
const HELD_OUT: [usize; 3] = [1_000, 1_500, 100_000];

/// The engine must hold the whole history. A task with too little of it gets no rows.
pub fn ablation(engine: &Engine, folds: Folds, evaluation: &Evaluation) -> Result<Vec<AblationReport>> {
    let if_wanted = |sizes: [usize; 3]| {
        std::array::from_fn(|nth| if evaluation.tasks.contains(&TASKS[nth]) { sizes[nth] } else { 0 })
    };
    let plan = Plan {
        held_out_days: ((folds.end() - folds.start + DAY - 1) / DAY) as u32,
        training: if_wanted(Plan::REBUILD.training),
        held_out: if_wanted(HELD_OUT),
        ..Plan::REBUILD
    };
    let lessons = engine.lessons(plan, Some(Time::from_seconds(folds.end())))?;
    let wanted = TASKS.into_iter().zip(lessons.0).filter(|(task, _)| evaluation.tasks.contains(task));
    wanted
        .map(|(task, lesson)| Ok(AblationReport { task, rankers: ablate(&lesson, evaluation.settings.seed)? }))
        .collect()
}
