//! The tags that single terms of the text have lately gone with, and those written in its slots.

use rustc_hash::FxHashMap;

use super::{Evidence, newest_and_older};
use crate::clock::{DAY, fade};
use crate::features::Rows;
use crate::features::Source::Text;
use crate::ids::{TagId, TermId};
use crate::packed::prefetch;
use crate::rank::Ask;
use crate::rank::pool::Pool;
use crate::rank::probe::Probe;

/// The newest posts read for each term, without a draft and with one, and the terms read.
const POSTS: [usize; 2] = [36, 44];
const TERMS: [usize; 2] = [44, 28];

/// Posts imagined to have the term and no tag, so that one sighting is no certainty.
const DOUBT: f32 = 1.0;

/// A tag's chance given a term: summed over terms, the highest, summed by their weight, and summed for recent posts.
#[derive(Clone, Copy, Default)]
struct Chance {
    sum: f32,
    best: f32,
    weighted: f32,
    recent: f32,
    own: f32,
    terms: f32,
    breadth: f32,
}

pub struct Associations<'a> {
    ask: &'a Ask<'a>,
    words: FxHashMap<TagId, Chance>,
    slots: FxHashMap<TagId, Chance>,
}

fn associate(ask: &Ask, terms: impl Iterator<Item = (TermId, f32)>) -> FxHashMap<TagId, Chance> {
    let mut chances: FxHashMap<TagId, Chance> = FxHashMap::default();
    let mut counts: FxHashMap<TagId, [f32; 3]> = FxHashMap::default();
    let terms: Vec<_> = terms.take(ask.either(TERMS[0], TERMS[1])).collect();
    let sample = |term: TermId| newest_and_older(&ask.index.postings[term].newest, ask.either(POSTS[0], POSTS[1]));
    terms.iter().for_each(|&(term, _)| sample(term).for_each(prefetch));
    let fetched: Vec<_> = terms.iter().map(|&(term, _)| ask.fetch_posts(sample(term).copied())).collect();
    for (cards, (_, weight)) in fetched.into_iter().zip(terms) {
        let mut totals = [DOUBT; 3];
        for card in
            cards.iter().filter(|card| ask.hears(card.user) && (ask.draft.is_some() || Some(card.user) != ask.user))
        {
            let post = [1.0, fade(ask.age(card.time), [3 * DAY])[0], f32::from(Some(card.user) == ask.user)];
            let add = |sums: &mut [f32; 3]| sums.iter_mut().zip(post).for_each(|(sum, weight)| *sum += weight);
            add(&mut totals);
            ask.ledger.tags_of(card.content).for_each(|written| add(counts.entry(written.tag).or_default()));
        }
        for (tag, counts) in counts.drain() {
            let (chance, given) = (chances.entry(tag).or_default(), counts[0] / totals[0]);
            chance.sum += given;
            chance.best = chance.best.max(given);
            chance.weighted += given * weight;
            chance.recent += counts[1] / totals[1];
            chance.own += counts[2] / totals[2];
            chance.terms += 1.0;
            chance.breadth += weight * given.sqrt();
        }
    }
    chances
}

impl<'a> Associations<'a> {
    pub fn gather(ask: &'a Ask<'a>, probe: &Probe) -> Self {
        // A slot that often holds a tag is the likelier to be a real gap in this draft.
        let slots = ask
            .draft
            .iter()
            .flat_map(|draft| &draft.slots)
            .map(|&slot| (slot, (ask.index.postings[slot].total() as f32).ln_1p()));
        Self {
            ask,
            words: associate(ask, probe.terms.iter().map(|term| (term.term, term.weight))),
            slots: associate(ask, slots),
        }
    }
}

impl Evidence for Associations<'_> {
    fn propose(&self, pool: &mut Pool) {
        let words = |by: fn(&Chance) -> f32| self.words.iter().map(move |(&tag, chance)| (tag, by(chance)));
        pool.take_best(Text, self.ask.either(50, 30), words(|chance| chance.breadth));
        pool.take_best(Text, self.ask.either(15, 15), words(|chance| chance.recent));
        pool.take_best(Text, 18, self.slots.iter().map(|(&tag, chance)| (tag, chance.weighted + chance.own)));
    }

    fn describe(&self, tag: TagId, rows: &mut Rows) {
        let of = |chances: &FxHashMap<TagId, Chance>| {
            let Chance { sum, best, weighted, recent, own, terms, .. } = chances.get(&tag).copied().unwrap_or_default();
            [sum, best, weighted, recent, own, terms]
        };
        let [sum, best, weighted, recent, own, terms] = of(&self.words);
        rows.put_each(Text, "given_words", ["best", "weighted", "recent", "terms"], [best, weighted, recent, terms]);
        rows.put(Text, "given_words_rare", sum / (self.ask.index.tags[tag].uses.len() as f32 + 2.0).sqrt());
        rows.put(Text, "given_words_broadly", self.words.get(&tag).map_or(0.0, |chance| chance.breadth));
        if self.ask.draft.is_some() {
            rows.put(Text, "given_words_own", own);
            rows.put_each(Text, "given_slots", ["sum", "best", "weighted", "recent", "own", "terms"], of(&self.slots));
        }
    }
}
