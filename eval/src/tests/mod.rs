//! Tests that cross modules.

mod baselines;
#[cfg(feature = "cli")]
mod command;
mod leaks;
mod questions;

use tagweave_events::{Event, Post, Time};

use crate::corpus::Corpus;
use crate::protocol::{DAY, HOUR};
use crate::sieve::Sieve;
use crate::{Evaluation, Simulation};

/// Midnight on 2024-01-01.
const START: i64 = 1_704_067_200;

/// A post at noon, `day` days after [`START`].
fn post(user: &str, day: i64, text: &str) -> Post {
    let time = Time::from_seconds(START + day * DAY + 12 * HOUR);
    Post { id: format!("{user} {day} {text}"), user: user.into(), time, text: text.into(), ..Post::default() }
}

fn posts(rows: &[(&str, i64, &str)]) -> Vec<Event> {
    rows.iter().map(|&(user, day, text)| Event::Post(post(user, day, text))).collect()
}

fn load(events: Vec<Event>) -> (Corpus, Vec<Event>) {
    let mut sieve = Sieve::new().unwrap();
    events.into_iter().for_each(|event| sieve.add(event).unwrap());
    let events = sieve.finish().unwrap();
    (Corpus::of(&events), events)
}

fn simulated() -> Vec<Event> {
    Simulation { users: 40, days: 42, posts_per_user: 40, ..Simulation::demo() }.events().collect()
}

/// Few questions and few topics keep a run short.
fn small() -> Evaluation {
    let mut evaluation = Evaluation { weeks: 2, questions: Some(60), ..Evaluation::default() };
    evaluation.settings.topics = 4;
    evaluation
}
