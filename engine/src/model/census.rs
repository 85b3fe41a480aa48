//! What one pass over the public posts says of users, terms and tags.

use crate::clock::Moment;
use crate::ids::{Id, PostId, TagId, TermId, UserId};
use crate::ledger::Ledger;
use crate::packed::Table;

pub struct Census {
    /// The times of the first post and the last.
    pub span: Option<(Moment, Moment)>,
    /// Whether each user has posted, or been reposted or answered.
    pub active: Table<UserId, bool>,
    /// When each user last used a tag.
    pub last_use: Table<UserId, Option<Moment>>,
    /// How many posts have each term as a word, up to 255.
    pub frequency: Table<TermId, u8>,
    pub used: Table<TagId, bool>,
}

impl Census {
    /// Covers the first `posts` of a compacted ledger.
    pub fn of(ledger: &Ledger, posts: usize) -> Self {
        let mut census = Self {
            span: None,
            active: Table::of_defaults(ledger.users.len()),
            last_use: Table::of_defaults(ledger.users.len()),
            frequency: Table::of_defaults(ledger.terms.len()),
            used: Table::of_defaults(ledger.tags.len()),
        };
        for card in (0..posts).map(|post| &ledger.cards()[PostId::new(post)]).filter(|card| card.is_public()) {
            census.span.get_or_insert((card.time, card.time)).1 = card.time;
            card.source.into_iter().chain([card.user]).for_each(|user| census.active[user] = true);
            for term in ledger.words_of(card.content) {
                census.frequency[term] = census.frequency[term].saturating_add(1);
            }
            for tag in ledger.tag_ids_of(card.content) {
                (census.used[tag], census.last_use[card.user]) = (true, Some(card.time));
            }
        }
        census
    }
}
