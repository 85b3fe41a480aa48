//! The candidates that the sources put forward.

use rustc_hash::FxHashMap;

use super::Ask;
use crate::best::best_first;
use crate::features::{Source, Sources};
use crate::ids::TagId;

/// How far down a source's list its tags count as its own in a reply.
const CREDITED_PLACES: usize = 40;

#[derive(Clone, Copy)]
pub struct Candidate {
    pub tag: TagId,
    /// Every source that put it forward.
    pub proposers: Sources,
    /// Those that put it near their top, or else the first.
    pub credited: Sources,
    /// Its best place in any source's list, from zero.
    pub place: usize,
}

pub struct Pool<'a> {
    ask: &'a Ask<'a>,
    pub candidates: Vec<Candidate>,
    /// Where each tag offered so far stands in `candidates`, or `None` if policy refused it.
    seen: FxHashMap<TagId, Option<usize>>,
}

impl<'a> Pool<'a> {
    pub fn new(ask: &'a Ask<'a>) -> Self {
        Self { ask, candidates: Vec::new(), seen: FxHashMap::default() }
    }

    /// Takes the first `quota` tags that policy allows.
    pub fn take(&mut self, source: Source, quota: usize, tags: impl IntoIterator<Item = TagId>) {
        let Self { ask, candidates, seen } = self;
        let mut tags = tags.into_iter();
        let mut place = 0;
        while let Some(tag) = (place < quota).then(|| tags.next()).flatten() {
            let slot = *seen.entry(tag).or_insert_with(|| {
                ask.allows(tag).then(|| {
                    candidates.push(Candidate { tag, proposers: source.into(), credited: source.into(), place });
                    candidates.len() - 1
                })
            });
            let Some(candidate) = slot.map(|slot| &mut candidates[slot]) else { continue };
            candidate.proposers.insert(source);
            if place < CREDITED_PLACES {
                candidate.credited.insert(source);
            }
            candidate.place = candidate.place.min(place);
            place += 1;
        }
    }

    /// Takes the `quota` highest-scoring tags that policy allows.
    pub fn take_best(&mut self, source: Source, quota: usize, scored: impl IntoIterator<Item = (TagId, f32)>) {
        if quota > 0 {
            let mut tags = best_first(scored).map(|(tag, _)| tag);
            // Policy reads each tag's history, and lets most through.
            let first: Vec<_> = tags.by_ref().take(quota).inspect(|&tag| self.ask.index.tags[tag].prefetch()).collect();
            self.take(source, quota, first.into_iter().chain(tags));
        }
    }
}
