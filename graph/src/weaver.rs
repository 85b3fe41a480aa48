//! Builds the multiplex graph one period at a time, so that a large one is never held whole.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::activity::ByUser;
use crate::multiplex::{LayerGraph, Slice, weave};
use crate::random::hash;
use crate::rows::{Rows, keep_heaviest};
use crate::settings::Limits;
use crate::similarity::{by_demographics, by_overlap, by_topics};
use crate::topics::{TopicVectors, Topics};
use crate::{Activity, Multiplex, Period, Settings};

/// The temporal multiplex graph of the activity.
pub fn layers(activity: &Activity, settings: &Settings) -> Multiplex {
    let topics = Topics::fit(activity, settings);
    let mut weaver = Weaver::new(activity, settings, &topics);
    let slices = (0..activity.periods.len()).map(|period| weaver.period(period, |_| ())).collect();
    Multiplex { users: activity.users.len(), slices }
}

/// What is learned about the users while a period's layers are built.
pub(crate) struct Likeness {
    pub vectors: TopicVectors,
    pub by_tags: Rows,
    pub by_topics: Rows,
}

pub(crate) struct Weaver<'a> {
    activity: &'a Activity,
    settings: &'a Settings,
    topics: &'a Topics,
    limits: Limits,
    by_demographics: Rows,
    following: Option<Arc<LayerGraph>>,
}

impl<'a> Weaver<'a> {
    pub fn new(activity: &'a Activity, settings: &'a Settings, topics: &'a Topics) -> Self {
        let limits = Limits::for_users(activity.users.len());
        let by_demographics = by_demographics(&activity.users, limits.hints, settings.seed);
        Self { activity, settings, topics, limits, by_demographics, following: None }
    }

    /// The period's layers. Periods are asked for in order.
    pub fn period(&mut self, index: usize, observe: impl FnOnce(&Likeness)) -> Slice {
        let changed = self.activity.follows.iter().any(|follow| usize::from(follow.2) == index);
        let unchanged = self.following.take().filter(|_| !changed);
        let following = unchanged.unwrap_or_else(|| Arc::new(self.following_layer(index)));
        self.following = Some(Arc::clone(&following));
        let seed = hash(self.settings.seed, index as u64);
        Slice { following, retweet: self.retweet_layer(&self.activity.periods[index], seed, observe) }
    }

    fn following_layer(&self, period: usize) -> LayerGraph {
        let (users, limits) = (self.activity.users.len(), self.limits);
        let Settings { mix, seed, .. } = self.settings;
        let follows = self.links(&self.activity.follows, |since| f32::from(usize::from(since) <= period));
        let alike = by_overlap(&follows.transposed(users), users, limits.hints, limits.postings, *seed);
        weave(
            users,
            [(&follows, mix.follows), (&alike, mix.shared_followers), (&self.by_demographics, mix.demographics)],
        )
    }

    fn retweet_layer(&self, period: &Period, seed: u64, observe: impl FnOnce(&Likeness)) -> LayerGraph {
        let (users, limits, mix) = (self.activity.users.len(), self.limits, &self.settings.mix);
        let (used, tags) = tags_used(period, users);
        let by_tags = by_overlap(&used, tags, limits.nearest, limits.postings, seed);
        let vectors = self.topics.infer(period, users);
        let by_topics = by_topics(&vectors, limits.hints, limits.comparisons, seed);
        let likeness = Likeness { vectors, by_tags, by_topics };
        observe(&likeness);
        drop((used, likeness.vectors));
        weave(
            users,
            [
                (&self.links(&period.reposts, |count| (count as f32).ln_1p()), mix.reposts),
                (&likeness.by_tags, mix.shared_tags),
                (&likeness.by_topics, mix.topics),
            ],
        )
    }

    /// Each user's heaviest links to other users, with ties settled at random.
    fn links<T: Copy + Sync>(&self, links: &[(u32, u32, T)], weight: impl Fn(T) -> f32 + Sync) -> Rows {
        let users = self.activity.users.len();
        let links = ByUser::new(links, users);
        Rows::build(users, |user, row| {
            let valid = |link: &&(u32, u32, T)| link.1 != link.0 && (link.1 as usize) < users;
            // Ties go to the lower id, so ids are masked by a number of the user's own meanwhile.
            let mask = hash(self.settings.seed, user as u64) as u32;
            let masked = |id: u32| (id ^ mask).reverse_bits();
            row.extend(links.of(user).iter().filter(valid).map(|link| (masked(link.1), weight(link.2))));
            row.retain(|link| link.1 > 0.0);
            keep_heaviest(row, self.limits.links);
            row.iter_mut().for_each(|link| link.0 = link.0.reverse_bits() ^ mask);
        })
    }
}

/// Each user's tags under dense ids, and the number of tags. A tag counts once however often it
/// is used: what makes users alike is which tags they take up.
fn tags_used(period: &Period, users: usize) -> (Rows, usize) {
    let (uses, mut ids, mut rows) = (ByUser::new(&period.tags, users), FxHashMap::default(), Rows::default());
    for user in 0..users {
        rows.push(uses.of(user).iter().filter(|used| used.2 > 0).map(|used| {
            let next = ids.len() as u32;
            (*ids.entry(used.1).or_insert(next), 1.0)
        }));
    }
    (rows, ids.len())
}
