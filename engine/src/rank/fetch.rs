//! Reads that would each wait for memory, made in tight passes so that the processor overlaps them.
//!
//! A request touches thousands of posts and tags scattered over the history, and spends most of its time waiting.

use std::hint::black_box;

use super::Ask;
use crate::ids::{PostId, TagId};
use crate::index::Bucket;
use crate::ledger::Card;

/// Tags fetched at a time: enough to keep memory busy, and few enough to stay in the nearest caches.
pub const BATCH: usize = 64;

fn last<T>(items: &[T], most: usize) -> &[T] {
    &items[items.len().saturating_sub(most)..]
}

impl Ask<'_> {
    /// The posts' cards, with their tags on the way to the cache.
    pub fn fetch_tagged(&self, posts: impl Iterator<Item = PostId>) -> Vec<Card> {
        let posts: Vec<PostId> = posts.collect();
        let cards: Vec<Card> = posts.iter().map(|&post| self.index.cards[post]).collect();
        black_box(
            cards
                .iter()
                .filter_map(|card| self.ledger.tags_of(card.content).first())
                .fold(0, |all, written| all ^ written.tag.0),
        );
        cards
    }

    /// The same, and their terms too.
    pub fn fetch_whole(&self, posts: impl Iterator<Item = PostId>) -> Vec<Card> {
        let cards = self.fetch_tagged(posts);
        let ends = |card: &Card| {
            let terms = self.ledger.indexed_terms_of(card.content);
            terms.first().map_or(0, |term| term.0) ^ terms.last().map_or(0, |term| term.0)
        };
        black_box(cards.iter().fold(0, |all, card| all ^ ends(card)));
        cards
    }

    /// The tags in turn, each with its last day of hours, and its last `days` days, already in the cache.
    pub fn with_recent_buckets(&self, tags: impl Iterator<Item = TagId>, days: usize) -> impl Iterator<Item = TagId> {
        let (mut tags, index) = (tags.fuse(), self.index);
        let batches = std::iter::from_fn(move || {
            let batch: Vec<TagId> = tags.by_ref().take(BATCH).collect();
            let histories = batch.iter().map(|&tag| &index.tags[tag]);
            let ends = histories.flat_map(|history| [last(&history.hours, 24), last(&history.days, days)]);
            // Listing the places first keeps the loop that waits for them free of branches.
            let mut places: Vec<&Bucket> = Vec::with_capacity(BATCH * (24 + days));
            ends.for_each(|end| places.extend(end));
            black_box(places.iter().fold(0, |all, bucket| all ^ bucket.at));
            (!batch.is_empty()).then_some(batch)
        });
        batches.flatten()
    }

    /// Brings the newest end of each tag's history into the cache.
    pub fn fetch_histories(&self, tags: impl Iterator<Item = TagId> + Clone) {
        let histories = tags.clone().map(|tag| &self.index.tags[tag]);
        black_box(histories.clone().fold(0, |all, history| all ^ history.uses.len() ^ history.days.len()));
        black_box(tags.fold(0, |all, tag| all ^ self.ledger.tags.name(tag).len()));
        black_box(histories.fold(0, |all, history| {
            let earlier = [4, 8, 16].map(|back| history.days.iter().nth_back(back).map_or(0, |day| day.at));
            let uses = earlier[0]
                ^ earlier[1]
                ^ earlier[2]
                ^ history.uses.first().map_or(0, |one| one.time)
                ^ history.uses.last().map_or(0, |one| one.time);
            let buckets = history.hours.last().map_or(0, |hour| hour.at) ^ history.days.last().map_or(0, |day| day.at);
            all ^ uses ^ buckets ^ history.users.last().map_or(0, |user| user.0)
        }));
    }
}
