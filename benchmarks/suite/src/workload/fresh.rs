//! New events in the likeness of the input's, dated just after its newest post.

use tagweave::events::{Link, Relation};
use tagweave::{Event, Post, Time};

use super::{Workload, cycle};

/// The events' own time from one new post, or one new follow, to the next.
const SPACING_MICROS: i64 = 10_000;

impl Workload {
    /// Posts and follows in turn.
    pub fn new_event(&self, nth: usize) -> Event {
        if nth.is_multiple_of(2) { self.new_post(nth / 2) } else { self.new_follow(nth / 2) }
    }

    /// A post of the input's, written again by its author.
    pub fn new_post(&self, nth: usize) -> Event {
        let like = self.post(nth);
        Event::Post(Post {
            id: format!("benchmark-{nth}"),
            user: like.user.clone(),
            time: self.new_time(nth),
            text: like.text.clone(),
            tags: like.tags.clone(),
            lang: like.lang.clone(),
            ..Post::default()
        })
    }

    fn new_follow(&self, nth: usize) -> Event {
        let target = cycle(&self.followees, nth);
        let user = if self.user(nth) == target { self.user(nth + 1) } else { self.user(nth) };
        Event::Link(Link {
            relation: Relation::Follow,
            active: true,
            user: user.into(),
            target: Some(target.clone()),
            id: None,
            time: Some(self.new_time(nth)),
        })
    }

    fn new_time(&self, nth: usize) -> Time {
        Time::from_micros(self.newest_post.micros() + SPACING_MICROS * (nth as i64 + 1))
    }
}
