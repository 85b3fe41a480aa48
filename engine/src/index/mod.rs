//! Who used what and when, arranged for reading. It holds only integers, so that removing a post undoes adding it.

mod change;
mod postings;
mod series;
mod tag;
mod timeline;
mod user;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tagweave_events::Language;

pub use self::change::Change;
pub use self::postings::{POSTINGS_READ, Postings};
pub use self::series::{Bucket, Series};
pub use self::tag::{TagHistory, Use};
pub use self::timeline::Timeline;
pub use self::user::UserHistory;
use crate::clock::{HOUR, Moment};
use crate::ids::{PostId, TagId, TermId, UserId};
use crate::ledger::{Cards, Ledger};
use crate::packed::Table;

/// Only `users` knows of posts that are not public.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    pub tags: Table<TagId, TagHistory>,
    pub users: Table<UserId, UserHistory>,
    /// How many tags each user has used in public. A request reads it of thousands, so it has an array of its own.
    pub breadth: Table<UserId, u32>,
    pub postings: Table<TermId, Postings>,
    /// How many posts, tagged or not, have each term as a word.
    pub frequency: Table<TermId, u32>,
    pub posts: u32,
    /// Tagged posts: all of them, and those of each known language.
    pub stream: Timeline,
    by_language: BTreeMap<Language, Timeline>,
    untagged: Timeline,
    /// Each tag under the hour of its last use.
    active: BTreeSet<(u32, TagId)>,
    /// Tag uses by quarter of an hour.
    volume: BTreeMap<u32, u32>,
}

const QUARTER: u32 = HOUR / 4;

impl Index {
    /// Makes room for every id in the ledger.
    pub fn fit(&mut self, ledger: &Ledger) {
        self.tags.grow(ledger.tags.len());
        self.users.grow(ledger.users.len());
        self.breadth.grow(ledger.users.len());
        self.postings.grow(ledger.terms.len());
        self.frequency.grow(ledger.terms.len());
    }

    /// Adds or removes a post wherever posts are ordered by time.
    pub fn change_histories(&mut self, change: Change, ledger: &Ledger, id: PostId) {
        let (Some(card), cards) = (ledger.card(id), ledger.cards()) else { return };
        self.users[card.user].posts.change(change, cards, id);
        ledger.tag_ids_of(card.content).for_each(|tag| self.change_use(change, cards, tag, id));
        if !card.is_public() {
            return;
        }
        change.count(&mut self.posts);
        self.breadth[card.user] = self.users[card.user].tags.len() as u32;
        if let Some(source) = card.source.filter(|&source| source != card.user) {
            self.users[source].responses.change(change, cards, id);
        }
        if card.content.tag_count() == 0 {
            return self.untagged.change(change, cards, id);
        }
        self.stream.change(change, cards, id);
        if card.language.is_known() {
            self.by_language.entry(card.language).or_default().change(change, cards, id);
        }
    }

    /// Adds or removes a post under its terms, where posts are ordered by id.
    pub fn change_terms(&mut self, change: Change, ledger: &Ledger, id: PostId) {
        let card = ledger.cards()[id];
        if !card.is_public() {
            return;
        }
        ledger.words_of(card.content).for_each(|term| change.count(&mut self.frequency[term]));
        if card.content.tag_count() > 0 {
            ledger.indexed_terms_of(card.content).for_each(|term| self.postings[term].change(change, id));
        }
    }

    fn change_use(&mut self, change: Change, cards: &Cards, tag: TagId, post: PostId) {
        let (card, history) = (&cards[post], &mut self.tags[tag]);
        let Some(around) = self.users[card.user].change_use(change, cards, tag, post) else { return };
        let last_hour = |history: &TagHistory| history.hours.last().map(|bucket| bucket.at);
        let before = last_hour(history);
        history.change_use(change, Use { time: card.time, post, user: card.user }, card.is_repost(), &around);
        if before != last_hour(history) {
            before.map(|hour| self.active.remove(&(hour, tag)));
            self.active.extend(last_hour(history).map(|hour| (hour, tag)));
        }
        change.in_map(&mut self.volume, card.time / QUARTER);
    }

    /// The times of the first and the newest public post.
    pub fn span(&self, cards: &Cards) -> Option<(Moment, Moment)> {
        let spans = [&self.stream, &self.untagged].into_iter().filter_map(|posts| posts.span(cards));
        spans.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)))
    }

    /// The tags last used in the hour that holds `since`, or later.
    pub fn used_since(&self, since: Moment) -> impl DoubleEndedIterator<Item = TagId> + '_ {
        self.active.range((since / HOUR, TagId::default())..).map(|&(_, tag)| tag)
    }

    /// Tag uses in the quarter hours that start within `from..to`.
    pub fn volume(&self, from: Moment, to: Moment) -> u32 {
        self.volume.range(from.div_ceil(QUARTER)..to.max(from).div_ceil(QUARTER)).map(|(_, uses)| uses).sum()
    }

    /// The tagged public posts in one language, or all if it has none.
    pub fn stream_in(&self, language: Option<Language>) -> &Timeline {
        let stream = language.and_then(|language| self.by_language.get(&language));
        stream.filter(|posts| !posts.is_empty()).unwrap_or(&self.stream)
    }
}
