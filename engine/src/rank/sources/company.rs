//! What a tag's own latest posts are like: their words, and the other tags in them.

use rustc_hash::FxHashMap;

use super::{Evidence, newest_and_older};
use crate::clock::{DAY, fade};
use crate::features::Source::{Habit, Related, Text};
use crate::features::{Rows, ratio};
use crate::ids::{PostId, TagId};
use crate::index::Use;
use crate::packed::prefetch;
use crate::rank::Ask;
use crate::rank::pool::Pool;
use crate::rank::probe::{MAX_TERMS, Probe, rarity};

/// The posts read of each candidate, without a draft and with one.
const POSTS: [usize; 2] = [4, 14];

/// The user's latest tags that count as their interests, and how many of those have their posts read for others.
const INTERESTS: usize = 200;
const SEEDS: usize = 10;
const POSTS_PER_SEED: usize = 20;

pub struct Company<'a> {
    ask: &'a Ask<'a>,
    probe: &'a Probe,
    /// The user's tags and the draft's, each with how current it is.
    interests: FxHashMap<TagId, f32>,
    /// Tags by how often they stand beside those.
    beside: FxHashMap<TagId, f32>,
}

impl<'a> Company<'a> {
    pub fn gather(ask: &'a Ask<'a>, probe: &'a Probe) -> Self {
        let own = ask.history().map_or(&[][..], |history| &history.tags);
        let newest = own.last().map_or(0, |&(time, _)| time);
        let own = own.iter().rev().take(INTERESTS).map(|&(time, tag)| (tag, fade(newest - time, [10 * DAY])[0]));
        let drafted = ask.draft.iter().flat_map(|draft| &draft.tags).map(|&tag| (tag, 4.0));
        let interests: Vec<(TagId, f32)> = drafted.chain(own).collect();

        let mut beside: FxHashMap<TagId, f32> = FxHashMap::default();
        for &(seed, weight) in interests.iter().take(ask.either(SEEDS, SEEDS / 5)) {
            let others = ask.index.tags[seed]
                .uses
                .iter()
                .rev()
                .take(5 * POSTS_PER_SEED)
                .filter(|one| Some(one.user) != ask.user && ask.hears(one.user));
            for card in ask.fetch_posts(others.take(POSTS_PER_SEED).map(|one| one.post)) {
                let vote =
                    weight * (0.2 + fade(ask.age(card.time), [7 * DAY])[0]) / (card.content.tag_count() as f32).sqrt();
                let others = ask.ledger.tag_ids_of(card.content).filter(|&tag| tag != seed);
                others.for_each(|tag| *beside.entry(tag).or_default() += vote);
            }
        }
        Self { ask, probe, interests: interests.into_iter().rev().collect(), beside }
    }

    fn sample_uses(&self, tag: TagId) -> impl Iterator<Item = &'a Use> + use<'a> {
        newest_and_older(&self.ask.index.tags[tag].uses, self.ask.either(POSTS[0], POSTS[1]))
    }

    fn sample(&self, tag: TagId) -> impl Iterator<Item = PostId> + use<'a> {
        self.sample_uses(tag).map(|one| one.post)
    }
}

impl Evidence for Company<'_> {
    fn propose(&self, pool: &mut Pool) {
        pool.take_best(Related, self.ask.either(12, 8), self.beside.iter().map(|(&tag, &votes)| (tag, votes)));
    }

    fn fetch(&self, tags: &[TagId]) {
        tags.iter().for_each(|&tag| self.sample_uses(tag).for_each(prefetch));
        self.ask.fetch_posts(tags.iter().flat_map(|&tag| self.sample(tag)));
    }

    fn describe(&self, tag: TagId, rows: &mut Rows) {
        let (ask, probe) = (self.ask, self.probe);

        let mut counts = [0u8; MAX_TERMS];
        let (mut echoes, mut slots, mut own) = (0.0, 0.0, 0.0);
        let (mut posts, mut words, mut alone, mut familiar, mut current, mut best) = (0.0, 0.0, 0.0, 0.0, 0.0, 0f32);
        for card in self.sample(tag).map(|post| &ask.cards[post]) {
            let mut overlap = 0.0;
            for place in probe.matches(ask, card) {
                counts[place] += 1;
                overlap += probe.terms[place].weight.powi(2);
            }
            best = best.max(overlap);
            let mut interest = 0f32;
            for written in ask.ledger.tags_of(card.content) {
                if written.tag == tag {
                    echoes += f32::from(written.echoed);
                } else if let Some(&weight) = self.interests.get(&written.tag) {
                    interest = interest.max(weight);
                }
            }
            posts += 1.0;

            if let Some(draft) = &ask.draft {
                let shared = ask.ledger.slots_of(card.content).filter(|slot| draft.slots.contains(slot));
                slots +=
                    shared.map(|slot| rarity(ask.index, ask.index.postings[slot].total() as u32)).fold(0.0, f32::max);
                own += f32::from(Some(card.user) == ask.user);
            }
            words += card.content.word_count() as f32;
            alone += 1.0 / card.content.tag_count() as f32;
            familiar += f32::from(interest > 0.0);
            current += interest;
        }
        let (mut dot, mut covered, mut surprise, mut typical) = (0.0, 0.0, 0.0, 0f32);
        for (term, &count) in probe.terms.iter().zip(&counts).filter(|(_, count)| **count > 0) {
            let share = f32::from(count) / (posts + 1.0);
            dot += term.weight * term.rarity * share;
            covered += term.weight.powi(2);
            // How many bits likelier the term is with this tag than anywhere.
            let bits = (term.rarity + share.log2()).max(0.0);
            surprise += bits * ask.either(term.weight, 1.0);
            typical = typical.max(bits * share);
        }
        let scale = rarity(ask.index, 0);
        rows.put(Text, "centroid", ratio(dot, scale * (words / (posts + 1.0) + 2.0).sqrt()));
        rows.put_each(
            Text,
            "tag_posts",
            ["covered", "best", "surprise", "typical"],
            [covered, best, ratio(surprise, scale), ratio(typical, scale)],
        );
        rows.put(Text, "echoes", echoes / (posts + 0.5));
        if ask.draft.is_some() {
            rows.put(Text, "probe_terms", probe.terms.len() as f32);
            rows.put(Text, "same_slots", ratio(slots / (posts + 1.0), scale));
            rows.put(Habit, "own_part_lately", own / (posts + 0.5));
        }
        rows.put(Related, "alone", ratio(alone, posts));
        rows.put_each(
            Related,
            "with_own_tags",
            ["any", "current"],
            [familiar / (posts + 1.0), current / (posts + 1.0)],
        );
        rows.put(Related, "beside_own_tags", self.beside.get(&tag).copied().unwrap_or(0.0));
    }
}
