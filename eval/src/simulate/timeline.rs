//! The posts, in order: who writes, what they take from those they follow, and which tags they use.

use std::sync::Arc;

use rand::{Rng, rngs::SmallRng};
use tagweave_events::{Event, Post};

use super::Simulation;
use super::calendar::Calendar;
use super::chance::{About, generator, skewed, zipf};
use super::draft::{Draft, Writer};
use super::people::People;
use super::tags::{Births, Tag, theme_of};
use super::words::COMMON_TAGS;

/// The chance of reposting the followee's post that the author has just read.
const REPOST: f64 = 0.2;
/// The chance of taking up that post's tag instead.
const IMITATE: f64 = 0.3;
/// Failing both, the chance of using a tag that is in fashion in the author's community.
const FASHION: f64 = 0.5;
/// The chances of also using the subject's own tag, or else one that everyone uses.
const SECOND_TAG: (f64, f64) = (0.25, 0.12);
/// The share of a burst's posts that come from the community where it began.
const BURST_AT_HOME: f64 = 0.75;
/// The share of a polyglot's posts that are not in English.
const TRANSLATED: f64 = 0.3;

pub(super) struct Timeline {
    people: Arc<People>,
    calendar: Calendar,
    births: Births,
    writer: Writer,
    rng: SmallRng,
    /// Each user's latest post of their own, which is what their followers read.
    latest: Vec<Option<Draft>>,
    written: u64,
    total: u64,
}

impl Timeline {
    pub fn new(simulation: &Simulation, people: Arc<People>) -> Self {
        let calendar = Calendar::new(simulation, people.communities());
        let total = simulation.users as u64 * simulation.posts_per_user as u64;
        Self {
            births: Births::new(simulation, &people, calendar.span),
            writer: Writer::new(simulation.seed, simulation.users, total),
            rng: generator(simulation.seed, About::Posting, 0),
            latest: vec![None; simulation.users],
            written: 0,
            total,
            calendar,
            people,
        }
    }

    /// The author, the draft, and who first wrote it if it is a repost.
    fn compose(&mut self, moment: f64) -> (usize, Draft, Option<usize>) {
        let Self { people, births, rng, .. } = self;
        let burst = self.calendar.cause(moment, rng);
        let crowd = match burst {
            Some(burst) if rng.random_bool(BURST_AT_HOME) => burst.community,
            _ => people.home_of(rng.random_range(0..people.count())),
        };
        let author = people.member(crowd, rng);
        let habits = people.habits(author);
        let (own, moved) = habits.community_at(moment / self.calendar.span);
        let followee = people.followee(author, &habits, moved, rng);
        let read = followee.and_then(|followee| self.latest[followee]);
        let caught = read.and_then(|read| read.tags[0]).filter(|&tag| births.is_catching(tag, moment));
        let tag = match (burst, read) {
            (Some(burst), _) => Some(births.next(burst.community, burst.start)),
            (None, Some(read)) if rng.random_bool(REPOST) => return (author, read, followee),
            _ if caught.is_some() && rng.random_bool(IMITATE) => caught,
            _ => rng.random_bool(FASHION).then(|| births.current(own, moment, rng)),
        };
        let (community, subject) =
            tag.and_then(Tag::origin).unwrap_or_else(|| (own, skewed(rng, theme_of(own).subjects.len())));
        let second = if rng.random_bool(SECOND_TAG.0) {
            Some(Tag::staple(community, subject))
        } else {
            rng.random_bool(SECOND_TAG.1).then(|| Tag::Common { nth: zipf(rng, COMMON_TAGS.len()) as u8 })
        };
        let draft = Draft {
            number: self.written,
            community: community as u16,
            subject: subject as u8,
            translated: habits.polyglot && rng.random_bool(TRANSLATED),
            tags: [tag, second],
        };
        self.latest[author] = Some(draft);
        (author, draft, None)
    }
}

impl Iterator for Timeline {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        if self.written == self.total {
            return None;
        }
        let moment = self.calendar.moment((self.written as f64 + self.rng.random::<f64>()) / self.total as f64);
        self.written += 1;
        let (author, draft, source) = self.compose(moment);
        let (language, text) = self.writer.write(&draft);
        Some(Event::Post(Post {
            id: self.written.to_string(),
            user: self.people.handle(author),
            time: self.calendar.time(moment),
            text,
            lang: Some(language.to_owned()),
            repost: source.is_some(),
            repost_of_user: source.map(|source| self.people.handle(source)),
            repost_of_post: source.map(|_| draft.number.to_string()),
            ..Post::default()
        }))
    }
}
