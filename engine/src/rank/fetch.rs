//! Reads that would each wait for memory, asked for in tight passes so that the processor overlaps them.
//!
//! A request touches thousands of posts and tags scattered over the history, and spends much of its time waiting.

use std::hint::select_unpredictable;

use super::Ask;
use crate::clock::Moment;
use crate::ids::{PostId, TagId, UserId};
use crate::index::Use;
use crate::ledger::Card;
use crate::packed::{prefetch, prefetch_end};

/// Tags fetched at a time: enough to keep memory busy, and few enough to stay in the nearest caches.
pub const BATCH: usize = 64;

/// About how many of a candidate's hours, and of its days, are read.
const BUCKETS: usize = 32;

impl Ask<'_> {
    /// The posts' cards, with their content on the way to the cache.
    pub fn fetch_posts(&self, posts: impl Iterator<Item = PostId>) -> Vec<Card> {
        let posts: Vec<PostId> = posts.inspect(|&post| prefetch(&self.cards[post])).collect();
        let cards: Vec<Card> = posts.iter().map(|&post| self.cards[post]).collect();
        cards.iter().for_each(|card| self.ledger.prefetch(card.content));
        cards
    }

    /// The tags in turn, each with its last day of hours, and its last `days` days, on the way to the cache.
    pub fn with_recent_buckets(&self, tags: impl Iterator<Item = TagId>, days: usize) -> impl Iterator<Item = TagId> {
        let (mut tags, index) = (tags.fuse(), self.index);
        let batches = std::iter::from_fn(move || {
            let batch: Vec<TagId> = tags.by_ref().take(BATCH).inspect(|&tag| index.tags[tag].prefetch()).collect();
            for history in batch.iter().map(|&tag| &index.tags[tag]) {
                history.hours.prefetch(24);
                history.days.prefetch(days);
            }
            (!batch.is_empty()).then_some(batch)
        });
        batches.flatten()
    }

    /// Asks for up to `most` of each tag's latest users.
    pub fn fetch_users(&self, tags: impl Iterator<Item = TagId>, most: usize) {
        tags.for_each(|tag| prefetch_end(&self.index.tags[tag].users, most));
    }

    /// Asks for up to `most` of each user's latest tags.
    pub fn fetch_tags(&self, users: &[UserId], most: usize) {
        users.iter().for_each(|&user| prefetch(&self.index.users[user].tags));
        users.iter().for_each(|&user| prefetch_end(&self.index.users[user].tags, most));
    }

    /// Brings into the cache what a search for `time` will read of each tag's uses, taking all the searches in step.
    pub fn fetch_uses_at(&self, tags: &[TagId], time: Moment) {
        let mut left: Vec<&[Use]> = tags.iter().map(|&tag| &self.index.tags[tag].uses[..]).collect();
        left.retain(|uses| uses.first().is_some_and(|first| first.time < time));
        while !left.is_empty() {
            for uses in &mut left {
                let half = uses.len() / 2;
                *uses = &uses[select_unpredictable(uses[half].time < time, half, 0)..][..uses.len() - half];
                prefetch(&uses[uses.len() / 2]);
            }
            left.retain(|uses| uses.len() > 4);
        }
    }

    /// Asks for both ends of each tag's uses, and the newest of its buckets.
    pub fn fetch_histories(&self, tags: &[TagId]) {
        tags.iter().for_each(|&tag| self.index.tags[tag].prefetch());
        for history in tags.iter().map(|&tag| &self.index.tags[tag]) {
            history.uses.first().into_iter().for_each(prefetch);
            prefetch_end(&history.uses, 3);
            history.hours.prefetch(BUCKETS);
            history.days.prefetch(BUCKETS);
        }
        tags.iter().for_each(|&tag| self.ledger.tags.prefetch(tag));
    }
}
