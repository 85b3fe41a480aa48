//! Turns ranked ids into a reply.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::policy::Offer;
use super::{Ask, Reasons};
use crate::clock::{DAY, HOUR, time};
use crate::features::{Source, Sources};
use crate::ids::{SpellingId, TagId};
use crate::ledger::Card;
use crate::reply::{Day, History, RankedTag, Usage};

/// The latest users who vote on a tag's spelling.
const VOTERS: usize = 9;

/// The latest uses searched for those voters.
const BALLOT_USES: usize = 400;

fn spelling_in(ask: &Ask, tag: TagId, card: &Card) -> Option<SpellingId> {
    ask.ledger.tags_of(card.content).find(|written| written.tag == tag).map(|written| written.spelling)
}

/// The spelling that the user last gave the tag.
pub fn own_spelling<'a>(ask: &Ask<'a>, tag: TagId) -> Option<&'a str> {
    let uses = ask.history()?.uses_of(tag, 1);
    let (.., post) = uses.map(|post| (!ask.cards[post].is_repost(), ask.cards[post].time, post)).max()?;
    Some(ask.ledger.spellings.name(spelling_in(ask, tag, &ask.cards[post])?))
}

/// The spelling that most of the tag's latest users give it. A tie goes to mixed case, which a screen reader can say.
pub fn display<'a>(ask: &Ask<'a>, tag: TagId) -> &'a str {
    let mut voters = FxHashSet::default();
    let mut votes: FxHashMap<SpellingId, u32> = FxHashMap::default();
    let history = &ask.index.tags[tag];
    let uses = history.uses.iter().rev().take(BALLOT_USES).filter(|one| ask.hears(one.user) && voters.insert(one.user));
    let cards = ask.fetch_posts(uses.take(VOTERS.min(history.users.len())).map(|one| one.post));
    for spelling in cards.iter().filter_map(|card| spelling_in(ask, tag, card)) {
        *votes.entry(spelling).or_default() += 1;
    }
    let mixed = |name: &str| name.chars().any(char::is_uppercase) && name.chars().any(char::is_lowercase);
    let named = votes.into_iter().map(|(spelling, votes)| (ask.ledger.spellings.name(spelling), votes));
    let winner = named.max_by_key(|&(name, votes)| (votes, mixed(name), Reverse(name))).map(|(name, _)| name);
    winner.or_else(|| own_spelling(ask, tag)).unwrap_or_else(|| ask.ledger.tags.name(tag))
}

pub fn usage(ask: &Ask, tag: TagId) -> Usage {
    let history = &ask.index.tags[tag];
    Usage { uses: history.uses.len() as u32, accounts: history.users.len() as u32 }
}

pub fn history(ask: &Ask, tag: TagId) -> History {
    let history = &ask.index.tags[tag];
    let mut hours = vec![0; 24];
    for bucket in history.hours_since(ask.now.saturating_sub(23 * HOUR)) {
        hours[23 - (ask.now / HOUR - bucket.at) as usize] = bucket.uses;
    }
    let days = (0..7).rev().filter_map(|back| (ask.now / DAY).checked_sub(back)).map(|day| {
        let bucket = history.days.at(day);
        Day { day: time(day * DAY), uses: bucket.uses, accounts: bucket.users.all }
    });
    History { hours, days: days.collect() }
}

/// Credits mT5 with a tag. `rescore` is given the tag's score so far, which is zero if the list lacked it.
pub fn add_generated(scored: &mut Vec<(Offer, f32, Sources)>, offer: Offer, rescore: impl FnOnce(f32) -> f32) {
    match scored.iter_mut().find(|entry| entry.0 == offer) {
        Some((_, score, sources)) => {
            *score = rescore(*score);
            sources.insert(Source::Generator);
        }
        None => scored.push((offer, rescore(0.0), Source::Generator.into())),
    }
}

/// Orders scored tags, with ties broken by their text, and words the first of them.
pub fn present(ask: &Ask, mut scored: Vec<(Offer, f32, Sources)>, reasons: &Reasons) -> Vec<RankedTag> {
    fn key<'a>(ask: &Ask<'a>, offer: &'a Offer) -> &'a str {
        match offer {
            Offer::Known(tag) => ask.ledger.tags.name(*tag),
            Offer::Invented { key, .. } => key,
        }
    }
    scored.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| key(ask, &a.0).cmp(key(ask, &b.0))));
    let entry = |(offer, score, sources): (Offer, f32, Sources)| {
        let (name, tag) = match &offer {
            Offer::Known(tag) => (display(ask, *tag), Some(*tag)),
            Offer::Invented { spelling, .. } => (spelling.as_str(), None),
        };
        RankedTag::new(name, score, sources.iter(), reasons.explain(tag, sources))
    };
    ask.cut(scored).into_iter().map(entry).collect()
}
