//! A seeded, simulated social network, for the demo and for benchmarks at any size.

mod calendar;
mod chance;
mod draft;
mod people;
mod tags;
#[cfg(test)]
mod tests;
mod timeline;
mod words;

use std::sync::Arc;

use tagweave_events::{Event, Time};

use people::People;
use timeline::Timeline;

/// The size, time and seed of a simulated network.
///
/// Its communities and tags are planted, so it shows speed and wiring, never quality.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Simulation {
    /// The number of users.
    pub users: usize,
    /// The days that the posts span. Zero counts as one.
    pub days: u32,
    /// The mean number of posts and reposts by a user.
    pub posts_per_user: usize,
    /// About the mean number of users that a user follows.
    pub follows_per_user: usize,
    /// The seed of every random choice.
    pub seed: u64,
    /// Every post is before this moment.
    pub end: Time,
}

impl Simulation {
    /// Eight communities with readable topics, over twelve weeks that end on 2026-01-01 UTC.
    pub fn demo() -> Self {
        let end = Time::from_seconds(1_767_225_600);
        Self { users: 300, days: 84, posts_per_user: 100, follows_per_user: 14, seed: 1, end }
    }

    /// The network of the large benchmarks: 10 posts and 20 follows for each user, over five weeks.
    pub fn with_users(users: usize) -> Self {
        Self { users, days: 35, posts_per_user: 10, follows_per_user: 20, ..Self::demo() }
    }

    /// The time of the profiles and follows. No post is earlier.
    pub fn start(&self) -> Time {
        let span = Time::from_seconds(i64::from(self.days.max(1)) * calendar::DAY as i64);
        Time::from_micros(self.end.micros().saturating_sub(span.micros()))
    }

    /// The id and handle of the `nth` user. The first, `quiet_heron`, is among the most active.
    pub fn user(nth: usize) -> String {
        people::handle_at(nth)
    }

    /// The profiles, the follows, and then the posts and reposts in order of time.
    /// The stream holds a few dozen bytes for each user, however many events it yields.
    pub fn events(&self) -> impl Iterator<Item = Event> + Send + use<> {
        let (people, start) = (Arc::new(People::new(self)), self.start());
        let (joining, following) = (Arc::clone(&people), Arc::clone(&people));
        let profiles = (0..self.users).map(move |nth| joining.profile(joining.joiner(nth), start));
        let follows = (0..self.users).flat_map(move |nth| following.follows(following.joiner(nth), start));
        profiles.chain(follows).chain(Timeline::new(self, people))
    }
}
