//! Each tag's public uses over time, and the two forecasts that need no training.

use rustc_hash::{FxHashMap, FxHashSet};
use tagweave_engine::training::poisson_tail;

use crate::corpus::{Corpus, Post};
use crate::protocol::HOUR;

/// The growth that counts as trending, in percent.
pub const GROWTH: u32 = 50;

/// The half-lives in hours that the Poisson baseline chooses from, and the hours that it looks back over.
pub const HALF_LIVES: [f64; 3] = [6.0, 96.0, 24.0];
const MEMORY: i64 = 14 * 24;

/// Mastodon scores no tag with fewer authors in the day.
const FEWEST_AUTHORS: usize = 5;

/// The fewest uses that count as growth of `percent` over the last hour's.
///
/// This is the paper's rule for any threshold. It decides the right answers, so it is not taken from the engine.
pub fn needed(last_hour: u32, percent: u32) -> u32 {
    (last_hour * (100 + percent)).div_ceil(100).max(1)
}

/// Hours are counted from the epoch, and `hour` is the one about to begin.
pub struct Rates<'a> {
    by_tag: Vec<Vec<&'a Post>>,
    /// All tags' uses in each hour.
    volume: FxHashMap<i64, f64>,
    /// For each hour back, its share of a rate at each half-life.
    weights: Vec<[f64; 3]>,
}

pub fn hour_of(post: &Post) -> i64 {
    post.time.seconds().div_euclid(HOUR)
}

impl<'a> Rates<'a> {
    pub fn of(corpus: &'a Corpus) -> Self {
        let (mut by_tag, mut volume) = (vec![Vec::new(); corpus.tags.len()], FxHashMap::default());
        for post in &corpus.posts {
            post.public_tags().iter().for_each(|&tag| by_tag[tag as usize].push(post));
            *volume.entry(hour_of(post)).or_default() += post.public_tags().len() as f64;
        }
        let share = |back: i64, half_life: f64| {
            let left = |hours: i64| (-hours as f64 / half_life).exp2();
            (left(back) - left(back + 1)) / (1.0 - left(MEMORY))
        };
        let weights = (0..MEMORY).map(|back| HALF_LIVES.map(|half_life| share(back, half_life))).collect();
        Self { by_tag, volume, weights }
    }

    pub fn uses(&self, tag: u32, hours: std::ops::Range<i64>) -> &[&'a Post] {
        let posts = &self.by_tag[tag as usize];
        let [from, to] = [hours.start, hours.end].map(|hour| posts.partition_point(|post| hour_of(post) < hour));
        &posts[from..to]
    }

    /// The square of the rise in authors from the day before to the last, over those of the day before.
    pub fn mastodon(&self, tag: u32, hour: i64) -> f32 {
        let [today, yesterday] = [hour - 24..hour, hour - 48..hour - 24].map(|day| {
            let authors = self.uses(tag, day).iter().filter(|post| !post.repost).map(|post| post.user);
            authors.collect::<FxHashSet<_>>().len()
        });
        let expected = yesterday.max(1);
        if today < expected.max(FEWEST_AUTHORS) { 0.0 } else { (today - expected).pow(2) as f32 / expected as f32 }
    }

    /// How busy this hour of the day was over the last week, where 1 is the mean.
    pub fn season(&self, hour: i64) -> f64 {
        let volume = |back: i64| self.volume.get(&(hour - back)).copied().unwrap_or(0.0);
        let (same_hour, week) =
            ((1..=7).map(|day| volume(24 * day)).sum::<f64>(), (1..=7 * 24).map(volume).sum::<f64>());
        (same_hour + 1.0) / (week / 24.0 + 1.0)
    }

    /// At each half-life, the chance of enough uses if they come at random at their recent rate.
    pub fn poisson(&self, tag: u32, hour: i64, season: f64) -> [f32; 3] {
        let mut rates = [0.0; 3];
        for post in self.uses(tag, hour - MEMORY..hour) {
            let weights = self.weights[(hour - 1 - hour_of(post)) as usize];
            rates.iter_mut().zip(weights).for_each(|(rate, weight)| *rate += weight);
        }
        let needed = needed(self.uses(tag, hour - 1..hour).len() as u32, GROWTH);
        rates.map(|rate| poisson_tail((rate * season) as f32, needed))
    }
}
