//! One evaluation, from events to a report.

use rayon::prelude::*;
use tagweave_engine::Method;
use tagweave_events::{Event, Time, tag_key};

use crate::corpus::{Corpus, Sieve, intern};
use crate::error::Result;
use crate::evaluation::{Evaluation, Task, name_of};
use crate::protocol::{Folds, Moment};
use crate::ranking::{Answers, questions, score};
use crate::replay::Replay;
use crate::report::{History, Report, Setup};

/// Holds out the end of a history and scores the engine on it. The events may come in any order.
pub fn evaluate(events: impl IntoIterator<Item = Event>, evaluation: &Evaluation) -> Result<Report> {
    let mut sieve = Sieve::new()?;
    events.into_iter().try_for_each(|event| sieve.add(event))?;
    let events = sieve.finish()?;
    let mut corpus = Corpus::of(&events);
    let folds = Folds::of(&corpus, evaluation)?;
    let cut = Moment::at(folds.start, &corpus);
    let history = History {
        posts: corpus.posts.len(),
        users: corpus.users.len(),
        tags: corpus.tags.len(),
        follows: corpus.follows.len(),
        start: corpus.posts[0].time,
        cut: cut.time,
        end: Time::from_seconds(folds.end()),
        held_out_posts: corpus.posts.len() - cut.posts,
    };
    let mut sheets = Vec::new();
    for &task in &evaluation.tasks {
        let ask = if task == Task::Discover { questions::discover } else { questions::suggest };
        let asked = ask(&corpus, folds, evaluation.protocol, evaluation.most_questions(task));
        let answers = evaluation.methods.iter().map(|method| Answers { method: name_of(method), lists: Vec::new() });
        sheets.extend((!asked.is_empty()).then(|| (task, asked, answers.collect::<Vec<_>>())));
    }
    let mut stops: Vec<(Moment, Option<usize>)> = folds.cuts().map(|cut| (Moment::at(cut, &corpus), None)).collect();
    for (nth, (_, asked, _)) in sheets.iter().enumerate() {
        stops.extend(asked.iter().map(|question| (question.moment, Some(nth))));
    }
    stops.sort();
    stops.dedup();
    let mut replay = Replay::new(events, evaluation);
    for (moment, stop) in stops {
        replay.advance(moment)?;
        let Some(nth) = stop else {
            if evaluation.methods.contains(&Method::Learned) {
                replay.engine.rebuild(Some(moment.time))?;
            } else {
                replay.engine.refresh(Some(moment.time))?;
            }
            continue;
        };
        let (_, asked, answers) = &mut sheets[nth];
        for (&method, answers) in evaluation.methods.iter().zip(answers) {
            let due = &asked[answers.lists.len()..asked.partition_point(|question| question.moment <= moment)];
            let lists: Vec<_> = due.par_iter().map(|due| replay.ask(&corpus, due, method)).collect::<Result<_>>()?;
            for list in lists {
                answers.lists.push(list.iter().map(|tag| intern(&mut corpus.tags, &tag_key(tag))).collect());
            }
        }
    }
    let settings = &evaluation.settings;
    let setup = Setup {
        version: env!("CARGO_PKG_VERSION"),
        protocol: evaluation.protocol,
        periods: settings.periods,
        topics: settings.topics,
        seed: settings.seed,
        trained: settings.train,
        generator: evaluation.generator.is_some(),
        command: None,
    };
    let rankings = sheets.iter().map(|(task, asked, answers)| score(*task, &corpus, asked, answers, settings.seed));
    Ok(Report { setup, history, rankings: rankings.collect(), notes: Vec::new() })
}
