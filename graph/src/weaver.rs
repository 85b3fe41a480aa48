//! Builds the multiplex graph one period at a time, so that a large one is never held whole.

use std::sync::Arc;

use crate::digest::Digest;
use crate::edges::Edges;
use crate::entry::{Entry, merge_equal, shared_out};
use crate::links::{Links, any_follow_begins};
use crate::random::hash;
use crate::rows::Rows;
use crate::settings::Limits;
use crate::similarity::{by_demographics, by_overlap, by_topics};
use crate::topics::{TopicVectors, Topics};
use crate::{Activity, Settings};

/// The layers of one period. Periods in which no follow begins share one following layer.
pub(crate) struct Slice {
    pub following: Arc<Edges>,
    pub retweet: Edges,
}

impl Slice {
    /// The edges that leave a user in either layer.
    pub fn edges_of(&self, user: usize) -> impl Iterator<Item = Entry> + Clone {
        self.following.row(user).chain(self.retweet.row(user))
    }
}

/// What is learned about the users while a period's layers are built.
pub(crate) struct Likeness<'a> {
    pub vectors: TopicVectors,
    pub by_tags: &'a Edges,
    pub by_topics: &'a Edges,
}

pub(crate) struct Weaver<'a> {
    activity: &'a dyn Activity,
    settings: &'a Settings,
    topics: &'a Topics,
    limits: Limits,
    links: Links,
    by_demographics: Edges,
    /// The last following layer, if the next period has the same one.
    following: Option<Arc<Edges>>,
}

impl<'a> Weaver<'a> {
    pub fn new(activity: &'a dyn Activity, settings: &'a Settings, topics: &'a Topics) -> Self {
        let users = activity.users().len();
        let limits = Limits::for_users(users);
        let links = Links { users, most: limits.links, seed: settings.seed };
        let by_demographics = by_demographics(activity.users(), limits.hints, settings.seed);
        Self { activity, settings, topics, limits, links, by_demographics, following: None }
    }

    /// The period's layers. Periods are asked for in order.
    pub fn period(&mut self, period: usize, observe: impl FnOnce(Likeness)) -> Slice {
        let retweet = self.retweet_layer(period, observe);
        let following = self.following.take().unwrap_or_else(|| Arc::new(self.following_layer(period)));
        let lasts = period + 1 < self.activity.period_count() && !any_follow_begins(self.activity, period + 1);
        self.following = lasts.then(|| Arc::clone(&following));
        Slice { following, retweet }
    }

    fn following_layer(&self, period: usize) -> Edges {
        let (Settings { mix, seed, .. }, limits) = (self.settings, self.limits);
        let follows = self.links.follows(self.activity, period);
        let followers = Rows::group(follows.len(), || follows.triples().map(|(from, to, _)| (to, from)));
        let alike = by_overlap(followers, limits.hints, limits.postings, *seed);
        weave([(&follows, mix.follows), (&alike, mix.shared_followers), (&self.by_demographics, mix.demographics)])
    }

    fn retweet_layer(&self, period: usize, observe: impl FnOnce(Likeness)) -> Edges {
        let (mix, limits, seed) = (&self.settings.mix, self.limits, hash(self.settings.seed, period as u64));
        let Digest { reposts, tags, vectors } = Digest::of(self.activity, period, self.topics, self.links);
        let by_tags = &by_overlap(tags, limits.nearest, limits.postings, seed);
        let by_topics = &by_topics(&vectors, limits.hints, limits.comparisons, seed);
        observe(Likeness { vectors, by_tags, by_topics });
        weave([(&reposts, mix.reposts), (by_tags, mix.shared_tags), (by_topics, mix.topics)])
    }
}

/// Makes a layer, sorted, from kinds of edges, each with the weight that a user shares out among them.
fn weave(kinds: [(&Edges, f32); 3]) -> Edges {
    Edges::build(kinds[0].0.len(), kinds.iter().map(|kind| kind.0.size()).sum(), |user, row| {
        for (kind, total) in kinds {
            shared_out(kind.row(user), total).for_each(|edge| row.push(edge));
        }
        merge_equal(row);
    })
}
