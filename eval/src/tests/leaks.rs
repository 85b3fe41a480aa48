//! Nothing that is predicted depends on what comes after it.

use tagweave_events::{Event, Link, Post, Relation, Time};

use super::{load, simulated, small};
use crate::forecast::HourTable;
use crate::protocol::{DAY, Folds};
use crate::ranking::Sheet;
use crate::replay::Replay;
use crate::{Evaluation, Protocol, Task, baselines};

/// From `from` on, posts change hands, words and tags, their authors follow each other, and the old follows end.
fn rewritten(events: &[Event], from: Time) -> Vec<Event> {
    let (mut changed, mut previous) = (Vec::new(), String::from("newcomer"));
    for event in events {
        match event {
            Event::Post(post) if post.time >= from => {
                let user = std::mem::replace(&mut previous, post.user.clone());
                let (target, time) = (Some(post.user.clone()), Some(post.time));
                let follow =
                    Link { relation: Relation::Follow, active: true, user: user.clone(), target, id: None, time };
                let text = format!("{} and more #later #later{}", post.text.replace('#', ""), changed.len() % 7);
                changed.push(Event::Post(Post { id: post.id.clone(), user, time: post.time, text, ..Post::default() }));
                changed.extend((follow.target.as_ref() != Some(&follow.user)).then_some(Event::Link(follow)));
            }
            Event::Link(link) => {
                changed.extend([event.clone(), Event::Link(Link { active: false, time: Some(from), ..link.clone() })]);
            }
            _ => changed.push(event.clone()),
        }
    }
    changed
}

/// Every method's and baseline's list for each question, with the question's time. Users must have the same ids.
fn predictions(
    events: Vec<Event>,
    folds: Folds,
    sheets: &[Sheet],
    evaluation: &Evaluation,
) -> Vec<(Time, Vec<String>)> {
    let (corpus, events) = load(events);
    let ours = Replay::new(events, evaluation).run(&corpus, folds, sheets, None).unwrap();
    let mut all = Vec::new();
    for (sheet, mut methods) in sheets.iter().zip(ours) {
        let spell = |list: &Vec<u32>| list.iter().map(|&tag| corpus.tag(tag).to_owned()).collect();
        methods.extend(baselines::answer(&corpus, folds, sheet).iter().map(|of| of.lists.iter().map(spell).collect()));
        for lists in methods {
            assert!(lists.iter().any(|list| !list.is_empty()));
            all.extend(sheet.questions.iter().map(|question| question.moment.time).zip(lists));
        }
    }
    all
}

/// Each prediction's time and whether it changes, when the history is rewritten from `days` after the cut.
fn changes(protocol: Protocol, days: i64) -> (Time, Vec<(Time, bool)>) {
    let (evaluation, (corpus, events)) = (Evaluation { protocol, ..small() }, load(simulated()));
    let folds = Folds::of(&corpus, &evaluation).unwrap();
    let (sheets, from) = (Sheet::all(&corpus, folds, &evaluation), Time::from_seconds(folds.start + days * DAY));
    assert_eq!(sheets.len(), 2);
    let [after, before] =
        [rewritten(&events, from), events].map(|events| predictions(events, folds, &sheets, &evaluation));
    (from, before.iter().zip(&after).map(|(before, after)| (before.0, before != after)).collect())
}

#[test]
fn changing_the_held_out_period_changes_no_prediction() {
    assert!(changes(Protocol::Period, 0).1.iter().all(|&(_, changed)| !changed));
    // The same change, begun earlier, does show.
    assert!(changes(Protocol::Period, -2).1.iter().any(|&(_, changed)| changed));
}

#[test]
fn a_weekly_prediction_depends_only_on_what_came_before_it() {
    let (from, changes) = changes(Protocol::Weekly, 3);
    let (earlier, later): (Vec<_>, Vec<_>) = changes.into_iter().partition(|&(time, _)| time < from);
    assert!(!earlier.is_empty() && earlier.iter().all(|&(_, changed)| !changed));
    assert!(later.iter().any(|&(_, changed)| changed));
}

#[test]
fn adding_later_events_changes_no_feature_and_no_forecast() {
    let evaluation = Evaluation { tasks: vec![Task::Forecast], protocol: Protocol::Weekly, questions: None, ..small() };
    let (corpus, events) = load(simulated());
    let folds = Folds::of(&corpus, &evaluation).unwrap();
    let until = Time::from_seconds(folds.start + 9 * DAY);
    let rows = |events: Vec<Event>| {
        let (corpus, events) = load(events);
        let mut table = HourTable::new(&corpus, folds);
        Replay::new(events, &evaluation).run(&corpus, folds, &[], Some(&mut table)).unwrap();
        assert!(table.held_out.iter().all(|row| row.ours > 0.0));
        let rows = table.training.iter().chain(&table.held_out).filter(|row| row.hour * 3_600 <= until.seconds());
        rows.map(|row| (row.hour, row.tag, table.distinct[row.features], row.ours, row.mastodon, row.poisson))
            .collect::<Vec<_>>()
    };
    let without_later = rows(events.iter().filter(|event| event.time() < Some(until)).cloned().collect());
    assert_eq!(without_later.last().unwrap().0 * 3_600, until.seconds());
    assert!(without_later == rows(events));
}
