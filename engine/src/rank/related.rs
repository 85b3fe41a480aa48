//! The tags that people write beside a given one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::present::usage;
use super::reasons::counting;
use super::{Ask, display};
use crate::best::best_first;
use crate::features::Source;
use crate::ids::TagId;
use crate::reply::{RankedTag, ReasonCode};

/// The tag's latest posts that are read.
const POSTS: usize = 1_000;

/// Ranks by the cosine between two tags' sets of users, counting those who wrote both in one post.
pub fn related(ask: &Ask, spelling: &str) -> Vec<RankedTag> {
    let Some(given) = ask.ledger.tag(spelling).filter(|&tag| !ask.ledger.bans.is_on(tag)) else {
        return Vec::new();
    };
    let history = &ask.index.tags[given];
    let mut counted = FxHashSet::default();
    let mut writers: FxHashMap<TagId, usize> = FxHashMap::default();
    for one in history.uses.iter().rev().take(POSTS).filter(|one| ask.hears(one.user)) {
        let card = &ask.cards[one.post];
        for written in ask.ledger.tags_of(card.content).filter(|written| !card.is_repost() && written.tag != given) {
            *writers.entry(written.tag).or_default() += usize::from(counted.insert((one.user, written.tag)));
        }
    }
    // The added users keep a tag that one person wrote once from looking like a perfect match.
    let cosine = |tag: TagId, both: usize| {
        both as f32 / ((history.users.len() * (ask.index.tags[tag].users.len() + 3)) as f32).sqrt()
    };
    let ranked = best_first(writers.iter().map(|(&tag, &both)| ((ask.ledger.tags.name(tag), tag), cosine(tag, both))));
    let entry = |((_, tag), score): ((&str, TagId), f32)| {
        let reason = counting(ReasonCode::Related, writers[&tag], history.uses.len() > POSTS, None);
        let entry =
            RankedTag::new(display(ask, tag), score, [Source::Related].into_iter(), reason.into_iter().collect());
        RankedTag { usage: Some(usage(ask, tag)), ..entry }
    };
    ranked.filter(|&((_, tag), _)| ask.allows(tag)).take(ask.limit).map(entry).collect()
}
