//! Turns the public history into the graph's input, on ids that nothing private can shift.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tagweave_events::{Time, tag_key};
use tagweave_graph::{Activity, Demographics, Period};

use crate::clock::{DAY, Moment, moment};
use crate::ids::{Id, Table, TagId, TermId, UserId};
use crate::ledger::User;
use crate::state::State;
use crate::terms::is_word;

/// The periods share this much of the past equally. Anything older joins the first.
const LONGEST_SPAN: u32 = 365 * DAY;

/// The latest posts of a user's that are read in each period, and how many of them give their words to LDA.
const POSTS_PER_PERIOD: usize = 2_000;
const POSTS_FOR_TOPICS: usize = 60;

/// A shorter tag says too little about a topic. It is still recommended.
const SHORTEST_TOPIC_TAG: usize = 3;

/// An entry of the topic model's vocabulary.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Word {
    Stem(TermId),
    Tag(TagId),
}

/// The graph's input, and what its ids stand for.
pub struct Survey {
    pub activity: Activity,
    /// The user at each node, in ascending order.
    pub nodes: Vec<UserId>,
    pub vocabulary: Vec<Word>,
    /// When each period starts.
    pub periods: Vec<Moment>,
}

/// Where a user said they were, if they had by `until`, in the form that places are compared in.
pub fn place(user: &User, until: Time) -> Option<String> {
    let location = user.location.value.as_deref().filter(|_| user.location.time <= until)?;
    Some(tag_key(location.trim())).filter(|place| !place.is_empty())
}

/// Numbers, from `first`, the ids that are kept.
fn numbered<I: Id>(kept: impl Iterator<Item = bool>, first: u32) -> Table<I, Option<u32>> {
    let mut numbers = first..;
    kept.map(|kept| if kept { numbers.next() } else { None }).collect()
}

fn kept<I: Id>(numbers: &Table<I, Option<u32>>) -> impl Iterator<Item = I> {
    numbers.iter().filter(|(_, number)| number.is_some()).map(|(id, _)| id)
}

fn counted(node: u32, mut items: Vec<u32>) -> Vec<(u32, u32, u32)> {
    items.sort_unstable();
    items.chunk_by(|a, b| a == b).map(|run| (node, run[0], run.len() as u32)).collect()
}

impl Survey {
    /// Reads the indexed public posts, and the follows and profiles that held at `until`.
    pub fn of(state: &State, period_count: u8, until: Time) -> Self {
        let State { ledger, index } = state;
        let (first, newest) = index.span().unwrap_or_default();
        let start = first.max(newest.saturating_sub(LONGEST_SPAN));
        let count = u32::from(period_count.max(1));
        let periods: Vec<Moment> = (0..count).map(|period| start + (newest - start) / count * period).collect();
        let period_of = |time: Moment| periods.partition_point(|&start| start <= time).saturating_sub(1);

        let follows = |user: UserId| {
            let held = ledger.users[user].follows.on().filter(move |&(target, since)| since <= until && target != user);
            held.filter(|&(target, _)| ledger.users[target].is_visible())
        };
        let mut present: Table<UserId, bool> = ledger.users.iter().map(|_| false).collect();
        for (id, user) in ledger.users.iter().filter(|(_, user)| user.is_visible()) {
            present[id] |= place(user, until).is_some() || index.posts_by(id).any(|(_, card)| card.public);
            present[id] |= !index.users[id].responses.is_empty();
            follows(id).for_each(|(target, _)| (present[id], present[target]) = (true, true));
        }
        let node_of: Table<UserId, _> = numbered(present.iter().map(|(_, &present)| present), 0);
        let nodes: Vec<UserId> = kept(&node_of).collect();

        let stems: Table<TermId, _> =
            numbered(index.frequency.iter().map(|(term, &posts)| posts > 1 && is_word(ledger.terms.name(term))), 0);
        let mut vocabulary: Vec<Word> = kept(&stems).map(Word::Stem).collect();
        let tags: Table<TagId, _> = numbered(index.tags.iter().map(|(_, history)| !history.uses.is_empty()), 0);
        let first_tag = vocabulary.len() as u32;
        vocabulary.extend(kept(&tags).map(Word::Tag));

        let read_period = |period: usize, node: usize| {
            let posts = &index.users[nodes[node]].posts;
            let posts = &posts[posts.partition_point(|post| period_of(post.0) < period)
                ..posts.partition_point(|post| period_of(post.0) <= period)];
            let (mut reposts, mut used, mut terms) = (Vec::new(), Vec::new(), Vec::new());
            let cards = posts.iter().rev().map(|&(_, id)| &index.cards[id]).filter(|card| card.public);
            for (rank, card) in cards.take(POSTS_PER_PERIOD).enumerate() {
                reposts.extend(card.source.filter(|&source| source != card.user).and_then(|source| node_of[source]));
                used.extend(ledger.tags_of(card.content).iter().filter_map(|written| tags[written.tag]));
                if rank < POSTS_FOR_TOPICS {
                    let long = ledger
                        .tags_of(card.content)
                        .iter()
                        .filter(|written| ledger.tags.name(written.tag).chars().count() >= SHORTEST_TOPIC_TAG);
                    terms.extend(long.filter_map(|written| Some(first_tag + tags[written.tag]?)));
                    terms.extend(ledger.words_of(card.content).iter().filter_map(|&term| stems[term]));
                }
            }
            Period {
                reposts: counted(node as u32, reposts),
                tags: counted(node as u32, used),
                terms: counted(node as u32, terms),
            }
        };
        let join = |mut all: Period, more: Period| {
            all.reposts.extend(more.reposts);
            all.tags.extend(more.tags);
            all.terms.extend(more.terms);
            all
        };

        let mut places: FxHashMap<String, u32> = FxHashMap::default();
        let demographics = |user: &User| {
            let next = places.len() as u32;
            let location = place(user, until).map(|place| *places.entry(place).or_insert(next));
            Demographics { age: user.age.value.filter(|_| user.age.time <= until), location }
        };
        let activity = Activity {
            users: nodes.iter().map(|&id| &ledger.users[id]).map(demographics).collect(),
            follows: (nodes.iter().zip(0..))
                .flat_map(|(&user, node)| follows(user).map(move |(target, since)| (node, target, moment(since))))
                .filter_map(|(node, target, since)| Some((node, node_of[target]?, period_of(since) as u8)))
                .collect(),
            periods: (0..periods.len())
                .into_par_iter()
                .map(|period| (0..nodes.len()).map(|node| read_period(period, node)).fold(Period::default(), join))
                .collect(),
        };
        Self { activity, nodes, vocabulary, periods }
    }
}
