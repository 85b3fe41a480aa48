//! Reads the public history for the graph, on ids that nothing private can shift.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tagweave_events::{Time, tag_key};
use tagweave_graph::{Activity, Demographics, Posts};

use super::census::Census;
use crate::clock::{DAY, Moment, moment};
use crate::ids::{Id, TagId, TermId, UserId};
use crate::ledger::{Ledger, User};
use crate::packed::Table;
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

/// The graph's input, read from the ledger as it is asked for, and what its ids stand for.
pub struct Survey<'a> {
    ledger: &'a Ledger,
    until: Time,
    /// The user at each node, in ascending order.
    pub nodes: Vec<UserId>,
    /// When each period starts.
    pub periods: Vec<Moment>,
    /// The number of the first post of each period, and of the one after the last.
    bounds: Vec<usize>,
    pub last_use: Table<UserId, Option<Moment>>,
    demographics: Vec<Demographics>,
    node_of: Table<UserId, Option<u32>>,
    /// The graph's term for each stem and for each tag. Those of the tags come last.
    stems: Table<TermId, Option<u32>>,
    tags: Table<TagId, Option<u32>>,
    /// Whether each tag is long enough to count for topics.
    topical: Table<TagId, bool>,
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

/// Whom the user followed at `until`, visible or not, and since when.
fn followed(ledger: &Ledger, user: UserId, until: Time) -> impl Iterator<Item = (UserId, Time)> {
    ledger.users[user].follows.on().filter(move |&(target, since)| since <= until && target != user)
}

impl<'a> Survey<'a> {
    /// Covers the public ones of a compacted ledger's first `posts`, and the follows and profiles that held at `until`.
    pub fn of(ledger: &'a Ledger, posts: usize, until: Time, period_count: u8) -> Self {
        let Census { span, active, last_use, frequency, used } = Census::of(ledger, posts);
        let (first, newest) = span.unwrap_or_default();
        let start = first.max(newest.saturating_sub(LONGEST_SPAN));
        let count = u32::from(period_count.max(1));
        let periods: Vec<Moment> = (0..count).map(|period| start + (newest - start) / count * period).collect();
        let later = periods[1..].iter().map(|&start| ledger.posts_before(start).min(posts));
        let bounds = [0].into_iter().chain(later).chain([posts]).collect();

        let visible: Table<UserId, bool> = ledger.users.iter().map(|(_, user)| user.is_visible()).collect();
        let mut present: Table<UserId, bool> = ledger.users.iter().map(|_| false).collect();
        for (id, user) in ledger.users.iter().filter(|&(id, _)| visible[id]) {
            for (target, _) in followed(ledger, id, until).filter(|&(target, _)| visible[target]) {
                (present[id], present[target]) = (true, true);
            }
            present[id] = present[id] || active[id] || place(user, until).is_some();
        }
        let node_of: Table<UserId, _> = numbered(present.iter().map(|(_, &present)| present), 0);
        let nodes: Vec<UserId> = kept(&node_of).collect();

        let stems: Table<TermId, _> =
            numbered(frequency.iter().map(|(term, &posts)| posts > 1 && is_word(ledger.terms.name(term))), 0);
        let first_tag = kept(&stems).count() as u32;
        let tags = numbered(used.values().iter().copied(), first_tag);
        let is_long = |tag: TagId| ledger.tags.name(tag).chars().count() >= SHORTEST_TOPIC_TAG;
        let topical = used.ids().map(is_long).collect();

        let mut places: FxHashMap<String, u32> = FxHashMap::default();
        let demographics = |user: &User| {
            let next = places.len() as u32;
            let location = place(user, until).map(|place| *places.entry(place).or_insert(next));
            Demographics { age: user.age.value.filter(|_| user.age.time <= until), location }
        };
        let demographics = nodes.iter().map(|&id| &ledger.users[id]).map(demographics).collect();
        Self { ledger, until, nodes, periods, bounds, last_use, demographics, node_of, stems, tags, topical }
    }

    /// What each of the graph's terms stands for.
    pub fn vocabulary(&self) -> Vec<Word> {
        kept(&self.stems).map(Word::Stem).chain(kept(&self.tags).map(Word::Tag)).collect()
    }

    /// How many follow each node.
    pub fn followers(&self) -> Vec<u32> {
        let mut followers = vec![0; self.nodes.len()];
        let follows = self.nodes.iter().flat_map(|&user| followed(self.ledger, user, self.until));
        follows.filter_map(|(target, _)| self.node_of[target]).for_each(|node| followers[node as usize] += 1);
        followers
    }

    fn period_of(&self, time: Moment) -> usize {
        self.periods.partition_point(|&start| start <= time).saturating_sub(1)
    }
}

impl Activity for Survey<'_> {
    fn users(&self) -> &[Demographics] {
        &self.demographics
    }

    fn period_count(&self) -> usize {
        self.periods.len()
    }

    fn follows(&self, node: u32, follows: &mut Vec<(u32, usize)>) {
        let held = followed(self.ledger, self.nodes[node as usize], self.until);
        follows.extend(held.filter_map(|(target, since)| Some((self.node_of[target]?, self.period_of(moment(since))))));
    }

    fn posts(&self, node: u32, period: usize, Posts { reposts, tags, terms }: &mut Posts) {
        let ledger = self.ledger;
        let cards = ledger.cards_by(self.nodes[node as usize], self.bounds[period]..self.bounds[period + 1]);
        for (rank, card) in cards.filter(|card| card.is_public()).take(POSTS_PER_PERIOD).enumerate() {
            let used = || ledger.tag_ids_of(card.content);
            reposts.extend(card.source.and_then(|source| self.node_of[source]));
            tags.extend(used().filter_map(|tag| self.tags[tag]));
            if rank < POSTS_FOR_TOPICS {
                terms.extend(used().filter(|&tag| self.topical[tag]).filter_map(|tag| self.tags[tag]));
                terms.extend(ledger.words_of(card.content).filter_map(|term| self.stems[term]));
            }
        }
    }
}
