//! Fits the topics by collapsed variational inference (CVB0).
//!
//! Where Gibbs sampling gives each token one topic, this gives each term of a document a share of
//! every topic. It needs far fewer passes, and each is dense arithmetic with no random draws.

use std::array::from_fn;

use super::lanes::{LANES, Lanes, add_scaled, sum, unrolled};
use super::{ALPHA, BETA, Corpus, Lda};
use crate::entry::Entry;
use crate::random::hash;

/// The share of a document that starts in one random topic, which breaks the topics' symmetry.
const LEANING: f32 = 0.9;

impl Lda {
    /// Fits `topics` topics (at least one) in `passes` passes over the corpus, on one thread.
    /// It holds four bytes for each topic and each distinct term of each document meanwhile.
    pub fn fit(corpus: &Corpus, topics: usize, passes: usize, seed: u64) -> Self {
        let (topics, documents) = (topics.max(1), &corpus.documents);
        let blocks = topics.div_ceil(LANES);
        let zeros = |rows: usize| vec![[0.0; LANES]; rows * blocks];
        let counts = vec![[BETA; LANES]; corpus.terms * blocks];
        let mut model = Self { topics, blocks, counts, normaliser: zeros(1) };
        let (mut shares, mut tokens) = (Vec::with_capacity(documents.entries().len() * blocks), zeros(documents.len()));
        let (mut start, mut odds) = (zeros(1), zeros(1));
        for (index, tokens) in tokens.chunks_mut(blocks).enumerate() {
            start.as_flattened_mut()[..topics].fill((1.0 - LEANING) / topics as f32);
            start.as_flattened_mut()[(hash(seed, index as u64) % topics as u64) as usize] += LEANING;
            for &(term, count) in documents.row(index) {
                shares.extend_from_slice(&start);
                add_scaled(tokens, &start, count);
                add_scaled(&mut model.counts[term as usize * blocks..][..blocks], &start, count);
            }
        }
        for _ in 0..passes {
            let (mut totals, mut rest) = (model.totals(), &mut shares[..]);
            for (index, tokens) in tokens.chunks_mut(blocks).enumerate() {
                let document = documents.row(index);
                let (own, later) = rest.split_at_mut(document.len() * blocks);
                rest = later;
                model.normalise(&totals);
                add_scaled(&mut totals, tokens, -1.0);
                let Self { counts, normaliser, .. } = &mut model;
                unrolled!(blocks => revise(blocks, document, own, tokens, counts, normaliser, &mut odds));
                add_scaled(&mut totals, tokens, 1.0);
            }
        }
        // Rounding in all the additions and subtractions can leave a count just under its prior.
        model.counts.as_flattened_mut().iter_mut().for_each(|count| *count = count.max(BETA));
        model.normalise(&model.totals());
        model
    }

    fn totals(&self) -> Vec<Lanes> {
        let mut totals = vec![[0.0; LANES]; self.blocks];
        self.counts.chunks_exact(self.blocks).for_each(|term| add_scaled(&mut totals, term, 1.0));
        totals
    }

    fn normalise(&mut self, totals: &[Lanes]) {
        let normalisers = &mut self.normaliser.as_flattened_mut()[..self.topics];
        for (normaliser, total) in normalisers.iter_mut().zip(totals.as_flattened()) {
            *normaliser = total.max(BETA).recip();
        }
    }
}

/// Shares out each term of one document anew, by what the rest of the corpus says of the term
/// and the rest of the document says of its topics.
#[inline(always)]
fn revise(
    blocks: usize,
    document: &[Entry],
    shares: &mut [Lanes],
    tokens: &mut [Lanes],
    counts: &mut [Lanes],
    normaliser: &[Lanes],
    odds: &mut [Lanes],
) {
    let (tokens, normaliser, odds) = (&mut tokens[..blocks], &normaliser[..blocks], &mut odds[..blocks]);
    // `f32::max` also handles NaN, which takes several instructions in place of one.
    let at_least = |floor: f32, value: f32| if value > floor { value } else { floor };
    for (&(term, count), shares) in document.iter().zip(shares.chunks_exact_mut(blocks)) {
        let counts = &mut counts[term as usize * blocks..][..blocks];
        // Blocks are copied out before any is written, or the compiler will not vectorise them.
        for b in 0..blocks {
            let (term, own, share, scale) = (counts[b], tokens[b], shares[b], normaliser[b]);
            odds[b] = from_fn(|l| {
                let elsewhere = at_least(BETA, term[l] - count * share[l]);
                elsewhere * at_least(ALPHA, own[l] - share[l] + ALPHA) * scale[l]
            });
        }
        let scale = sum(odds).recip();
        for b in 0..blocks {
            let (term, own, share, odds) = (counts[b], tokens[b], shares[b], odds[b]);
            let revised: Lanes = from_fn(|l| odds[l] * scale);
            let change: Lanes = from_fn(|l| count * (revised[l] - share[l]));
            shares[b] = revised;
            counts[b] = from_fn(|l| term[l] + change[l]);
            tokens[b] = from_fn(|l| own[l] + change[l]);
        }
    }
}
