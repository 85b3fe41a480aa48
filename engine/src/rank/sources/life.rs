//! A tag's life: how many use it, how many take it up, and how that is changing.

use rustc_hash::FxHashMap;

use super::Evidence;
use crate::clock::{DAY, HOUR, decay, fade};
use crate::features::Source::Popular;
use crate::features::{Rows, ratio};
use crate::ids::TagId;
use crate::index::{Bucket, Series, TagHistory};
use crate::rank::Ask;
use crate::rank::pool::Pool;

/// The half-lives over hourly counts and how far back those are read, then the same for daily counts.
const HOURLY: [u32; 3] = [2 * HOUR, 8 * HOUR, 24 * HOUR];
const HOURS_READ: u32 = 72;
const DAILY: [u32; 3] = [4 * DAY, 14 * DAY, 60 * DAY];
const DAYS_READ: u32 = 120;
const SCALES: [&str; 6] = ["2h", "8h", "1d", "4d", "14d", "60d"];

/// The newest tagged posts whose tags are considered, so that a tag born since the last rebuild is too.
const NEWEST_POSTS: usize = 240;

/// Tags in use now, each with its recent users. `depth` says how far down the model's list to go.
pub fn popular_now(ask: &Ask, depth: usize) -> FxHashMap<TagId, f32> {
    let newest = ask.latest(ask.language).take(ask.either(NEWEST_POSTS, NEWEST_POSTS / 4).max(depth));
    let newest = newest.flat_map(|(_, card)| ask.ledger.tags_of(card.content).take(10)).map(|written| written.tag);
    let listed = ask.model.shortlist.recent.iter().copied().filter(|&tag| ask.allows(tag)).take(depth);
    let weight = |day: Bucket| fade(ask.age(day.at * DAY), [2 * DAY])[0];
    let tags: Vec<TagId> = newest.chain(listed).collect();
    tags.iter().for_each(|&tag| ask.index.tags[tag].prefetch());
    tags.iter().for_each(|&tag| ask.index.tags[tag].days.prefetch(5));
    let mut scores = FxHashMap::default();
    for tag in tags {
        let days = ask.index.tags[tag].days.newest(5).rev();
        scores
            .entry(tag)
            .or_insert_with(|| days.map(|day| (day.users.last + day.users.first) as f32 * weight(day)).sum());
    }
    scores
}

/// A value at each of three half-lives, and a spare that makes it one vector register.
type Lanes = [f32; 4];

/// The weights, by age in buckets, of three half-lives.
struct Kernel {
    width: u32,
    current: u32,
    weights: Vec<Lanes>,
}

/// Sums at three half-lives.
#[derive(Default)]
struct Faded {
    users: Lanes,
    adopters: Lanes,
    uses: Lanes,
    writers: Lanes,
    active: Lanes,
}

impl Kernel {
    fn new(now: u32, width: u32, length: u32, half_lives: [u32; 3]) -> Self {
        // A bucket's age is that of its middle, and the current one is only partly over.
        let half_lives = [half_lives[0], half_lives[1], half_lives[2], half_lives[2]];
        let step = half_lives.map(|half_life| decay(width, half_life));
        let previous = half_lives.map(|half_life| decay(now % width + width / 2, half_life));
        let earlier = std::iter::successors(Some(previous), |weights| {
            Some(std::array::from_fn(|scale| weights[scale] * step[scale]))
        });
        let first = half_lives.map(|half_life| decay(now % width / 2, half_life));
        let weights = [first].into_iter().chain(earlier.map(|weights| weights.map(|weight| weight.max(1e-12))));
        Self { width, current: now / width, weights: weights.take(length as usize).collect() }
    }

    fn sum(&self, series: &Series) -> Faded {
        let mut sums = Faded::default();
        for bucket in series.newest(self.weights.len()).rev() {
            let Some(weights) = self.weights.get(self.current.saturating_sub(bucket.at) as usize) else {
                break;
            };
            let add = |sums: &mut Lanes, count: u32| {
                sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += count as f32 * weight)
            };
            add(&mut sums.users, bucket.users.last);
            add(&mut sums.adopters, bucket.users.first);
            add(&mut sums.uses, bucket.uses);
            add(&mut sums.writers, bucket.writers.last);
            add(&mut sums.active, u32::from(bucket.users.first > 0));
        }
        sums
    }
}

pub struct Life<'a> {
    ask: &'a Ask<'a>,
    hours: Kernel,
    days: Kernel,
    /// How many users the model has.
    people: f32,
}

impl<'a> Life<'a> {
    pub fn gather(ask: &'a Ask<'a>) -> Self {
        Self {
            ask,
            people: ask.model.society.nodes.len() as f32,
            hours: Kernel::new(ask.now, HOUR, HOURS_READ, HOURLY),
            days: Kernel::new(ask.now, DAY, DAYS_READ, DAILY),
        }
    }

    /// Seconds since its `back`th latest use, counted from zero.
    fn idle(&self, history: &TagHistory, back: usize) -> f32 {
        history.uses.iter().rev().nth(back).map_or(1e9, |one| self.ask.age(one.time) as f32)
    }
}

impl Evidence for Life<'_> {
    fn propose(&self, pool: &mut Pool) {
        let ask = self.ask;
        // This source makes up for whatever the others leave a long list short of.
        let short_of = |pool: &Pool, wanted: usize| wanted.saturating_sub(pool.candidates.len());
        let recent = ask.either(60.max(ask.limit + 10), 12).max(2 * short_of(pool, ask.limit + 10));
        pool.take_best(Popular, recent, popular_now(ask, recent));
        let lasting = ask.either(40, 0).max(short_of(pool, 2 * ask.limit));
        pool.take(Popular, lasting, ask.model.shortlist.lasting.iter().copied());
    }

    fn describe(&self, tag: TagId, rows: &mut Rows) {
        let history = &self.ask.index.tags[tag];
        let (hours, days) = (self.hours.sum(&history.hours), self.days.sum(&history.days));
        let both = |of: fn(&Faded) -> Lanes| -> [f32; 6] {
            std::array::from_fn(|at| if at < 3 { of(&hours)[at] } else { of(&days)[at - 3] })
        };
        let (users, adopters, uses) = (both(|sums| sums.users), both(|sums| sums.adopters), both(|sums| sums.uses));
        rows.put_each(Popular, "users", SCALES, users);
        rows.put_each(Popular, "adopters", SCALES, adopters);
        rows.put_each(Popular, "uses", ["8h", "4d", "60d"], [uses[1], uses[3], uses[5]]);
        rows.put_each(
            Popular,
            "rise",
            ["2h", "8h", "1d", "4d", "14d"],
            std::array::from_fn(|at| ratio(users[at], users[at + 1])),
        );
        rows.put(Popular, "adoption_rise", ratio(adopters[2], adopters[4]));
        rows.put_each(Popular, "new_share", ["4d", "60d"], [3, 5].map(|at| ratio(adopters[at], users[at])));
        rows.put_each(Popular, "uses_per_user", ["4d", "60d"], [3, 5].map(|at| ratio(uses[at], users[at])));
        rows.put_each(Popular, "writer_share", ["4d", "60d"], [0, 2].map(|at| ratio(days.writers[at], days.users[at])));
        rows.put_each(Popular, "days_with_adopters", ["4d", "14d", "60d"], [0, 1, 2].map(|at| days.active[at]));
        // Few are left to take up a tag that nearly everyone has, so each who does says more.
        let left = (self.people - history.users.len() as f32).max(0.0) + 0.1 * self.people + 1.0;
        rows.put_each(Popular, "adoption_rate", ["1d", "14d", "60d"], [2, 4, 5].map(|at| adopters[at] / left));
        rows.put(Popular, "users_ever", history.users.len() as f32);
        rows.put(Popular, "days_ever", history.days.len() as f32);
        let age = history.uses.first().map_or(0, |first| self.ask.age(first.time));
        rows.put(Popular, "age", age as f32);
        rows.put(Popular, "days_share", history.days.len() as f32 / (age / self.days.width + 3) as f32);
        rows.put_each(Popular, "idle", ["1", "3"], [self.idle(history, 0), self.idle(history, 2)]);
        rows.put(Popular, "length", self.ask.ledger.tags.name(tag).chars().count() as f32);
    }
}
