//! The words that a request is matched by: the draft's, or else those typical of the user's latest posts.

use rustc_hash::FxHashMap;

use super::Ask;
use crate::best::best_first;
use crate::clock::{DAY, decay};
use crate::ids::{Id, TermId};
use crate::index::Index;
use crate::ledger::Card;

/// The latest posts that make up a user's words, and how long each takes to count half.
const PROFILE_POSTS: usize = 100;
const PROFILE_HALF_LIFE: u32 = 14 * DAY;

/// The most terms matched.
pub const MAX_TERMS: usize = 64;

/// So many more than the terms that nearly every other term meets an empty slot at once.
const SLOTS: usize = 1 << 12;

/// The slots in which a term may be, in the order that they are tried.
#[inline]
fn slots(term: TermId) -> impl Iterator<Item = usize> {
    (term.index()..).map(|slot| slot % SLOTS)
}

/// A base-2 logarithm that is exact at powers of two and straight between them, which is enough for a weight.
#[inline]
fn rough_log2(value: u32) -> f32 {
    (value as f32).to_bits() as f32 * (1.0 / (1 << 23) as f32) - 127.0
}

/// How much it says that a post has a term that `frequency` posts have.
#[inline]
pub fn rarity(index: &Index, frequency: u32) -> f32 {
    rough_log2(index.posts + 2) - rough_log2(frequency + 1)
}

/// A unit vector of terms, weighted by rarity.
pub struct Probe {
    /// Heaviest first.
    pub terms: Vec<Weighted>,
    /// For each term of the user's latest posts, in how many it stands, the older ones counting less.
    pub written: FxHashMap<TermId, f32>,
    /// An open-addressed table of places in `terms`, counted from one.
    places: [u8; SLOTS],
}

pub struct Weighted {
    pub term: TermId,
    pub weight: f32,
    pub rarity: f32,
}

impl Probe {
    pub fn of(ask: &Ask) -> Self {
        let index = ask.index;
        let rarity_of = |term: Option<TermId>| rarity(index, term.map_or(0, |term| index.frequency[term]));
        let findable = |term: &TermId| !index.postings[*term].newest.is_empty();
        let mut written = FxHashMap::with_capacity_and_hasher(ask.either(15 * PROFILE_POSTS, 0), Default::default());
        let (chosen, length): (Vec<_>, f32) = if let Some(draft) = &ask.draft {
            let weighted =
                draft.terms.iter().flatten().copied().filter(findable).map(|term| (term, rarity_of(Some(term))));
            (
                best_first(weighted).take(MAX_TERMS).collect(),
                draft.terms.iter().map(|&term| rarity_of(term).powi(2)).sum(),
            )
        } else {
            let newest = ask.own_posts().next().map_or(0, |(_, card)| card.time);
            for card in ask.fetch_posts(ask.own_posts().take(PROFILE_POSTS).map(|(post, _)| post)) {
                let weight = 0.1 + decay(newest - card.time, PROFILE_HALF_LIFE);
                ask.ledger.matched_terms_of(card.content).for_each(|term| *written.entry(term).or_default() += weight);
            }
            // A term that only the user writes leads nowhere.
            let shared = written.iter().filter(|&(term, &count)| index.frequency[*term] as f32 > 1.5 * count);
            let weighted = shared.map(|(&term, &count): (_, &f32)| (term, count.ln_1p() * rarity_of(Some(term))));
            let chosen: Vec<_> = best_first(weighted).filter(|(term, _)| findable(term)).take(MAX_TERMS).collect();
            let length = chosen.iter().map(|(_, weight)| weight * weight).sum();
            (chosen, length)
        };
        let mut places = [0; SLOTS];
        for (&(term, _), place) in chosen.iter().zip(1..) {
            if let Some(free) = slots(term).find(|&slot| places[slot] == 0) {
                places[free] = place;
            }
        }
        Self {
            places,
            terms: chosen
                .iter()
                .map(|&(term, weight)| Weighted { term, weight: weight / length.sqrt(), rarity: rarity_of(Some(term)) })
                .collect(),
            written,
        }
    }

    /// Where in `terms` the ones that a post has stand.
    #[inline]
    pub fn matches<'a>(&'a self, ask: &Ask<'a>, card: &Card) -> impl Iterator<Item = usize> + use<'a> {
        ask.ledger.matched_terms_of(card.content).filter_map(|term| {
            let mut places = slots(term).map_while(|slot| usize::from(self.places[slot]).checked_sub(1));
            places.find(|&place| self.terms[place].term == term)
        })
    }

    pub fn cosine(&self, ask: &Ask, card: &Card) -> f32 {
        let dot: f32 = self.matches(ask, card).map(|place| self.terms[place].weight * self.terms[place].rarity).sum();
        if dot == 0.0 {
            return 0.0;
        }
        let words = ask.ledger.words_of(card.content);
        let length: f32 = words.map(|term| rarity(ask.index, ask.index.frequency[term]).powi(2)).sum();
        // The words inside a post's tags match but do not lengthen it, so that it equals its own text without them.
        dot / length.sqrt().max(dot)
    }
}
