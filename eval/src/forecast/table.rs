//! The hashtag-hour table: a row for each tag of the last day, at the top of each hour.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tagweave_engine::{Engine, MAX_FORECAST_LIMIT, Query, TagHour};
use tagweave_events::{Time, tag_key};

use super::rates::{Rates, hour_of, needed};
use crate::corpus::Corpus;
use crate::error::Result;
use crate::protocol::{Folds, HOUR};

type Feature = (&'static str, fn(&TagHour) -> f32);

/// The paper's features, group after group.
pub const FEATURES: [Feature; 11] = [
    ("posts", |hour| hour.posts),
    ("users", |hour| hour.users),
    ("followers", |hour| hour.followers),
    ("reposts", |hour| hour.reposts),
    ("engagement", |hour| hour.engagement),
    ("previous hour", |hour| hour.previous),
    ("growth", |hour| hour.growth),
    ("velocity", |hour| hour.velocity),
    ("acceleration", |hour| hour.acceleration),
    ("repost velocity", |hour| hour.repost_velocity),
    ("trend score", |hour| hour.trend_score),
];

/// Each group, and how many features there are up to its end.
pub const GROUPS: [(&str, usize); 4] =
    [("activity", 3), ("+ engagement", 5), ("+ temporal", 10), ("+ trend score", 11)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub hour: i64,
    pub tag: u32,
    /// A place in [`HourTable::distinct`].
    pub features: usize,
    pub last_hour: u32,
    pub next_hour: u32,
    /// Our forecaster's probability. It is asked only about held-out hours.
    pub ours: f32,
    pub mastodon: f32,
    pub poisson: [f32; 3],
}

impl Row {
    pub fn grows(&self, percent: u32) -> bool {
        self.next_hour >= needed(self.last_hour, percent)
    }
}

pub struct HourTable<'a> {
    corpus: &'a Corpus,
    rates: Rates<'a>,
    cut: i64,
    /// The bits of each different row of features. Most tags are quiet in most hours, so there are few.
    pub distinct: IndexSet<[u32; FEATURES.len()], FxBuildHasher>,
    pub training: Vec<Row>,
    pub held_out: Vec<Row>,
}

impl<'a> HourTable<'a> {
    pub fn new(corpus: &'a Corpus, folds: Folds) -> Self {
        let (rates, distinct) = (Rates::of(corpus), IndexSet::default());
        Self { corpus, rates, cut: folds.start, distinct, training: Vec::new(), held_out: Vec::new() }
    }

    /// The starts of the whole hours that have rows: at most `most` before the cut, and as many after it.
    pub fn hours(corpus: &Corpus, folds: Folds, most: usize, seed: u64) -> [Vec<i64>; 2] {
        let busy: BTreeSet<i64> =
            corpus.posts.iter().filter(|post| !post.public_tags().is_empty()).map(hour_of).collect();
        let live: BTreeSet<i64> =
            busy.into_iter().flat_map(|hour| hour + 1..=hour + 24).map(|hour| hour * HOUR).collect();
        // A random choice cannot fall into step with the day, as an even one can.
        [i64::MIN..folds.start, folds.start..folds.end()].map(|span| {
            let hours = live.range(span.clone()).copied().filter(|start| start + HOUR <= span.end);
            hours.choose_multiple(&mut ChaCha8Rng::seed_from_u64(seed), most.min(live.len()))
        })
    }

    /// Adds the rows of the hour that starts `at`. The engine must have seen just what came before.
    pub fn record(&mut self, engine: &Engine, at: Time) -> Result<()> {
        let (corpus, hour, is_held_out) = (self.corpus, at.seconds() / HOUR, at.seconds() >= self.cut);
        let features: FxHashMap<String, TagHour> = engine.hour_table(Some(at)).into_iter().collect();
        let mut ours: FxHashMap<String, f32> = FxHashMap::default();
        if is_held_out {
            let forecast =
                engine.forecast(1, &Query { limit: MAX_FORECAST_LIMIT, at: Some(at), ..Query::default() })?;
            ours.extend(forecast.tags.iter().map(|ranked| (tag_key(&ranked.tag), ranked.score)));
        }
        let day = &corpus.posts[corpus.before(Time::from_seconds((hour - 24) * HOUR))..corpus.before(at)];
        let season = self.rates.season(hour);
        for tag in day.iter().flat_map(|post| post.public_tags()).copied().collect::<BTreeSet<u32>>() {
            let described = features.get(corpus.tag(tag)).copied().unwrap_or_default();
            let row = Row {
                hour,
                tag,
                features: self.distinct.insert_full(FEATURES.map(|(_, feature)| feature(&described).to_bits())).0,
                last_hour: self.rates.uses(tag, hour - 1..hour).len() as u32,
                next_hour: self.rates.uses(tag, hour..hour + 1).len() as u32,
                ours: ours.get(corpus.tag(tag)).copied().unwrap_or(0.0),
                mastodon: self.rates.mastodon(tag, hour),
                poisson: self.rates.poisson(tag, hour, season),
            };
            if is_held_out { &mut self.held_out } else { &mut self.training }.push(row);
        }
        Ok(())
    }
}
