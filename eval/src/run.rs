//! One evaluation, from events to a report.

use tagweave_events::Event;

use crate::ablation::ablation;
use crate::corpus::Corpus;
use crate::error::{Error, Result};
use crate::evaluation::{Evaluation, Task};
use crate::forecast::{HourTable, experiment};
use crate::protocol::{Folds, Moment};
use crate::ranking::{Answers, Sheet, score};
use crate::replay::Replay;
use crate::report::{History, Report, Setup};
use crate::sieve::Sieve;
use crate::wording::{counted, name_of};
use crate::{baselines, predictions};

/// Holds out the end of a history and scores the engine on it. The events may come in any order.
///
/// A task with too little history is left out with a note. It is an error if that leaves none.
pub fn evaluate(events: impl IntoIterator<Item = Event>, evaluation: &Evaluation) -> Result<Report> {
    let mut sieve = Sieve::new()?;
    events.into_iter().try_for_each(|event| sieve.add(event))?;
    evaluate_sieved(sieve, evaluation)
}

pub(crate) fn evaluate_sieved(sieve: Sieve, evaluation: &Evaluation) -> Result<Report> {
    evaluation.check()?;
    let (events, seed) = (sieve.finish()?, evaluation.settings.seed);
    let mut corpus = Corpus::of(&events);
    let folds = Folds::of(&corpus, evaluation)?;
    let (history, mut notes) = (History::of(&corpus, folds), Vec::new());
    let mut sheets = Sheet::all(&corpus, folds, evaluation);
    let wants_forecast = evaluation.tasks.contains(&Task::Forecast);
    if sheets.is_empty() && !wants_forecast {
        return Err(nothing_to_ask(evaluation, &history));
    }
    // Files come first, so that a mistake in one costs no replay.
    for file in &evaluation.score {
        let strays = predictions::read(file, &mut corpus, folds, &mut sheets)?;
        if strays > 0 {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            notes.push(format!("{name} has {} for no question of this run", counted(strays, "line")));
        }
    }

    let mut replay = Replay::new(events, evaluation);
    let mut hours = wants_forecast.then(|| HourTable::new(&corpus, folds));
    let lists = replay.run(&corpus, folds, &sheets, hours.as_mut())?;
    let forecast = hours.map(|hours| experiment(&hours, seed)).transpose()?.flatten();
    if sheets.is_empty() && forecast.is_none() {
        return Err(nothing_to_ask(evaluation, &history));
    }
    let has_results =
        |task| sheets.iter().any(|sheet| sheet.task == task) || task == Task::Forecast && forecast.is_some();
    notes.extend(evaluation.tasks.iter().filter(|&&task| !has_results(task)).map(|&task| lack(task)));

    let mut ablations = Vec::new();
    if evaluation.ablation {
        tracing::info!("training a ranker without each source");
        replay.advance(Moment::at(folds.end(), &corpus))?;
        for report in ablation(&replay.engine, folds, evaluation)? {
            if report.rankers.is_empty() {
                notes.push(format!("the history is too short for an ablation of {}", name_of(report.task)));
            } else {
                ablations.push(report);
            }
        }
    }
    drop(replay);

    for (sheet, lists) in sheets.iter_mut().zip(lists) {
        let ours = evaluation.methods.iter().zip(lists).map(|(method, lists)| Answers {
            method: name_of(method),
            lists: lists.iter().map(|list| corpus.list(list)).collect(),
        });
        sheet.answers.splice(..0, ours);
        if evaluation.baselines {
            tracing::info!("running the baselines for {}", name_of(sheet.task));
            sheet.answers.extend(baselines::answer(&corpus, folds, sheet));
        }
    }
    if let Some(file) = &evaluation.predictions {
        predictions::write(file, &corpus, &sheets, evaluation.methods.len()).map_err(Error::in_file(file))?;
    }
    let rankings: Vec<_> =
        sheets.iter().filter(|sheet| !sheet.answers.is_empty()).map(|sheet| score(sheet, &corpus, seed)).collect();
    notes.extend(rankings.iter().flat_map(|ranking| ranking.cautions()));
    Ok(Report { setup: Setup::of(evaluation), history, rankings, forecast, ablations, notes })
}

fn lack(task: Task) -> String {
    let needs = match task {
        Task::Discover => "a user who posts before the held-out span and takes up a new tag in it",
        Task::Suggest => "a held-out public post, not a repost, with 1 to 20 tags and 4 or more words",
        Task::Forecast => "whole hours in which some tags grow and others do not, before the held-out span and in it",
    };
    format!("{} has no results, since it needs {needs}", name_of(task))
}

fn nothing_to_ask(evaluation: &Evaluation, history: &History) -> Error {
    let lacks: Vec<_> = evaluation.tasks.iter().map(|&task| lack(task)).collect();
    let History { posts, held_out_posts, cut, .. } = history;
    Error::TooLittleHistory(format!(
        "the held-out span starts at {cut} and has {held_out_posts} of {}; {}",
        counted(*posts, "post"),
        lacks.join("; ")
    ))
}
