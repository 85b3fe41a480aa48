//! Who used what and when, arranged for reading. It holds only integers, so that removing a post undoes adding it.

mod tag;
mod user;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tagweave_events::Language;

pub use self::tag::{Bucket, TagHistory, Use};
pub use self::user::UserHistory;
use crate::clock::{HOUR, Moment};
use crate::ids::{PostId, Table, TagId, TermId, UserId};
use crate::ledger::{Card, Ledger};

/// Whether a post is coming into the counts or leaving them.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Add,
    Remove,
}

impl Change {
    fn opposite(self) -> Self {
        if self == Self::Add { Self::Remove } else { Self::Add }
    }

    fn count(self, count: &mut u32) {
        if self == Self::Add { *count += 1 } else { *count -= 1 }
    }

    fn in_map<K: Ord + Copy>(self, counts: &mut BTreeMap<K, u32>, key: K) {
        let count = counts.entry(key).or_default();
        self.count(count);
        if *count == 0 {
            counts.remove(&key);
        }
    }

    fn in_set<T: Ord>(self, set: &mut BTreeSet<T>, item: T) {
        if self == Self::Add {
            set.insert(item)
        } else {
            set.remove(&item)
        };
    }

    /// In a list by time of last use, moves `key` between its `previous` use, if any, and one at `time`.
    fn latest<K: Ord + Copy>(self, list: &mut Vec<(Moment, K)>, key: K, previous: Option<Moment>, time: Moment) {
        if let Some(previous) = previous {
            self.opposite().in_sorted(list, (previous, key));
        }
        self.in_sorted(list, (time, key));
    }

    fn in_sorted<T: Ord>(self, list: &mut Vec<T>, item: T) {
        // Nearly every post is the newest.
        let at = if list.last().is_none_or(|last| *last < item) {
            list.len()
        } else {
            list.partition_point(|other| *other < item)
        };
        if self == Self::Add { list.insert(at, item) } else { drop(list.remove(at)) }
    }
}

/// Only `users` knows of posts that are not public.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// Meaningful for the posts that some other field lists.
    pub cards: Table<PostId, Card>,
    pub tags: Table<TagId, TagHistory>,
    pub users: Table<UserId, UserHistory>,
    /// The tagged posts that hold each term. Ids follow time, but for late arrivals since the last rebuild.
    pub postings: Table<TermId, Vec<PostId>>,
    /// How many posts, tagged or not, have each term as a word.
    pub frequency: Table<TermId, u32>,
    pub posts: u32,
    /// Set while posts are added in bulk, until [`Index::order_postings`].
    pub unordered_postings: bool,
    /// Tagged posts by time: all of them, and those of each known language.
    pub stream: BTreeSet<(Moment, PostId)>,
    pub by_language: BTreeMap<Language, BTreeSet<(Moment, PostId)>>,
    /// Each tag under the hour of its last use.
    active: BTreeSet<(u32, TagId)>,
    /// Tag uses by quarter of an hour.
    volume: BTreeMap<u32, u32>,
    /// Posts by second.
    times: BTreeMap<Moment, u32>,
}

const QUARTER: u32 = HOUR / 4;

impl Index {
    /// Makes room for every id in the ledger.
    pub fn fit(&mut self, ledger: &Ledger) {
        self.cards.grow(ledger.post_ids());
        self.tags.grow(ledger.tags.len());
        self.users.grow(ledger.users.len());
        self.postings.grow(ledger.terms.len());
        self.frequency.grow(ledger.terms.len());
    }

    pub fn change(&mut self, change: Change, ledger: &Ledger, id: PostId, card: Card) {
        self.cards[id] = card;
        let (tags, entry) = (ledger.tags_of(card.content), (card.time, id));
        change.in_sorted(&mut self.users[card.user].posts, entry);
        for written in tags {
            self.change_use(change, written.tag, id, &card);
        }
        if !card.public {
            return;
        }
        change.count(&mut self.posts);
        change.in_map(&mut self.times, card.time);
        if let Some(source) = card.source.filter(|&source| source != card.user) {
            change.in_sorted(&mut self.users[source].responses, entry);
        }
        for &term in ledger.words_of(card.content) {
            change.count(&mut self.frequency[term]);
        }
        if tags.is_empty() {
            return;
        }
        change.in_set(&mut self.stream, entry);
        if card.language.is_known() {
            change.in_set(self.by_language.entry(card.language).or_default(), entry);
        }
        for &term in ledger.indexed_terms_of(card.content) {
            if self.unordered_postings {
                self.postings[term].push(id)
            } else {
                change.in_sorted(&mut self.postings[term], id)
            }
        }
    }

    fn change_use(&mut self, change: Change, tag: TagId, post: PostId, card: &Card) {
        let (user, history) = (&mut self.users[card.user], &mut self.tags[tag]);
        let Some(around) = user.change_use(change, tag, post, card) else { return };
        let last_hour = |history: &TagHistory| history.hours.last().map(|bucket| bucket.at);
        let before = last_hour(history);
        history.change_use(change, Use { time: card.time, post, user: card.user }, card.repost, &around);
        if before != last_hour(history) {
            before.map(|hour| self.active.remove(&(hour, tag)));
            self.active.extend(last_hour(history).map(|hour| (hour, tag)));
        }
        change.in_map(&mut self.volume, card.time / QUARTER);
    }

    pub fn order_postings(&mut self) {
        (0..self.postings.len() as u32).for_each(|term| self.postings[TermId(term)].sort());
        self.unordered_postings = false;
    }

    /// The times of the first and the newest public post.
    pub fn span(&self) -> Option<(Moment, Moment)> {
        Some((*self.times.first_key_value()?.0, *self.times.last_key_value()?.0))
    }

    /// The tags last used in the hour that holds `since`, or later.
    pub fn used_since(&self, since: Moment) -> impl DoubleEndedIterator<Item = TagId> + '_ {
        self.active.range((since / HOUR, TagId(0))..).map(|&(_, tag)| tag)
    }

    /// Tag uses in the quarter hours that start within `from..to`.
    pub fn volume(&self, from: Moment, to: Moment) -> u32 {
        self.volume.range(from.div_ceil(QUARTER)..to.max(from).div_ceil(QUARTER)).map(|(_, uses)| uses).sum()
    }

    /// Tagged public posts, newest first: those in one language, or all.
    pub fn latest(&self, language: Option<Language>) -> impl Iterator<Item = (PostId, &Card)> {
        let stream = language.and_then(|language| self.by_language.get(&language)).filter(|posts| !posts.is_empty());
        stream.unwrap_or(&self.stream).iter().rev().map(|&(_, id)| (id, &self.cards[id]))
    }

    /// A user's posts of every visibility, newest first.
    pub fn posts_by(&self, user: UserId) -> impl Iterator<Item = (PostId, &Card)> {
        self.users[user].posts.iter().rev().map(|&(_, id)| (id, &self.cards[id]))
    }
}
