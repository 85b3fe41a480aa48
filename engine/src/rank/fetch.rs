//! Reads that would each wait for memory, made in tight passes so that the processor overlaps them.
//!
//! A request touches thousands of posts and tags scattered over the history, and spends most of its time waiting.

use std::hint::{black_box, select_unpredictable};

use super::Ask;
use crate::clock::Moment;
use crate::ids::{PostId, TagId, UserId};
use crate::index::{Series, Use};
use crate::ledger::Card;

/// Tags fetched at a time: enough to keep memory busy, and few enough to stay in the nearest caches.
pub const BATCH: usize = 64;

impl Ask<'_> {
    /// The posts' cards, with their content on the way to the cache.
    pub fn fetch_posts(&self, posts: impl Iterator<Item = PostId>) -> Vec<Card> {
        let posts: Vec<PostId> = posts.collect();
        let cards: Vec<Card> = posts.iter().map(|&post| self.cards[post]).collect();
        black_box(cards.iter().fold(0, |all, card| all ^ self.ledger.touch(card.content)));
        cards
    }

    /// The tags in turn, each with its last day of hours, and its last `days` days, already in the cache.
    pub fn with_recent_buckets(&self, tags: impl Iterator<Item = TagId>, days: usize) -> impl Iterator<Item = TagId> {
        let (mut tags, index) = (tags.fuse(), self.index);
        let batches = std::iter::from_fn(move || {
            let batch: Vec<TagId> = tags.by_ref().take(BATCH).collect();
            let histories = batch.iter().map(|&tag| &index.tags[tag]);
            black_box(histories.clone().fold(0, |all, history| all ^ history.hours.len() ^ history.days.len()));
            black_box(histories.fold(0, |all, history| all ^ touch(&history.hours, 24) ^ touch(&history.days, days)));
            (!batch.is_empty()).then_some(batch)
        });
        batches.flatten()
    }

    /// Brings up to `most` of each tag's latest users into the cache.
    pub fn fetch_users(&self, tags: impl Iterator<Item = TagId>, most: usize) {
        touch_ends(tags.map(|tag| &self.index.tags[tag].users[..]), most);
    }

    /// Brings up to `most` of each user's latest tags into the cache.
    pub fn fetch_tags(&self, users: impl Iterator<Item = UserId>, most: usize) {
        touch_ends(users.map(|user| &self.index.users[user].tags[..]), most);
    }

    /// Brings into the cache what a search for `time` will read of each tag's uses, taking all the searches in step.
    pub fn fetch_uses_at(&self, tags: &[TagId], time: Moment) {
        let mut left: Vec<&[Use]> = tags.iter().map(|&tag| &self.index.tags[tag].uses[..]).collect();
        left.retain(|uses| uses.first().is_some_and(|first| first.time < time));
        while !left.is_empty() {
            for uses in &mut left {
                let half = uses.len() / 2;
                *uses = &uses[select_unpredictable(uses[half].time < time, half, 0)..][..uses.len() - half];
            }
            left.retain(|uses| black_box(uses).len() > 4);
        }
    }

    /// Brings the newest end of each tag's history into the cache.
    pub fn fetch_histories(&self, tags: impl Iterator<Item = TagId> + Clone) {
        let histories = tags.clone().map(|tag| &self.index.tags[tag]);
        black_box(histories.clone().fold(0, |all, history| all ^ history.uses.len() ^ history.days.len()));
        black_box(tags.fold(0, |all, tag| all ^ self.ledger.tags.name(tag).len()));
        black_box(histories.fold(0, |all, history| {
            let uses = history.uses.first().map_or(0, |one| one.time) ^ history.uses.last().map_or(0, |one| one.time);
            let buckets = touch(&history.hours, 8) ^ touch(&history.days, 12);
            all ^ uses ^ buckets ^ history.users.last().map_or(0, |user| user.0)
        }));
    }
}

/// Reads one item in each cache line at the end of each list.
fn touch_ends<'a, K: 'a>(lists: impl Iterator<Item = &'a [(Moment, K)]>, most: usize) {
    let lists: Vec<_> = lists.collect();
    // Listing the places first keeps the loop that waits for them free of branches.
    let mut places = Vec::with_capacity(4 * lists.len());
    lists.iter().for_each(|list| places.extend(list[list.len().saturating_sub(most)..].iter().rev().step_by(8)));
    black_box(places.iter().fold(0, |all, item| all ^ item.0));
}

/// Reads both ends of the newest buckets. The value means nothing.
fn touch(series: &Series, most: usize) -> u32 {
    let mut newest = series.newest(most);
    newest.next().map_or(0, |bucket| bucket.at) ^ newest.next_back().map_or(0, |bucket| bucket.at)
}
