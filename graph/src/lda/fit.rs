//! Fits the topics, one small batch of documents at a time.

use rayon::prelude::*;

use super::infer::{LANES, Lanes, Workspace, add_scaled};
use super::{BETA, Corpus, Lda};
use crate::random::{fraction, hash, shuffled};

/// Steps in one pass over the corpus. Each also touches every term, which bounds their number.
const BATCHES: usize = 8;
/// Rounds of inference each time a document is visited. It resumes from the last visit.
const ROUNDS: usize = 4;
/// The share of the model that the first batch replaces. Later steps shrink towards `1 / BATCHES`,
/// where the model remembers about one pass.
const FIRST_STEP: f32 = 0.7;
/// The steps after which the part of the step size above its floor has halved.
const STEP_HALF_LIFE: f32 = 16.0;
/// The fewest documents worth handing to another thread.
const DOCUMENTS_PER_TASK: usize = 16;

impl Lda {
    /// Fits `topics` topics (at least one) in `passes` passes over the corpus.
    pub fn fit(corpus: &Corpus, topics: usize, passes: usize, seed: u64) -> Self {
        let mut model = Self::random(corpus, topics.max(1), seed);
        let (blocks, documents) = (model.blocks, &corpus.documents);
        let order = shuffled(0..documents.len(), seed);
        let batch_size = order.len().div_ceil(BATCHES).max(1);
        let mut tokens = vec![[0.0; LANES]; order.len() * blocks];
        let mut evidence = vec![[0.0; LANES]; model.counts.len()];
        let mut steps = 0.0;
        for _ in 0..passes {
            for (batch, tokens) in
                order.chunks(batch_size).zip(tokens.chunks_mut(batch_size * blocks))
            {
                let inferred: Vec<_> = (batch.par_iter().zip(tokens.par_chunks_mut(blocks)))
                    .with_min_len(DOCUMENTS_PER_TASK)
                    .map_init(Workspace::default, |space, (&document, tokens)| {
                        model.refine(documents.row(document), tokens, ROUNDS, space);
                        (space.weights.clone(), space.ratios.clone())
                    })
                    .collect();
                // One thread sums, in the batch's order, so that rounding is always the same.
                for (&document, (weights, ratios)) in batch.iter().zip(&inferred) {
                    for (&(term, _), &ratio) in documents.row(document).iter().zip(ratios) {
                        add_scaled(
                            &mut evidence[term as usize * blocks..][..blocks],
                            weights,
                            ratio,
                        );
                    }
                }
                let floor = 1.0 / BATCHES as f32;
                let step = floor + (FIRST_STEP - floor) * 0.5f32.powf(steps / STEP_HALF_LIFE);
                model.step(&mut evidence, step, order.len() as f32 / batch.len() as f32);
                steps += 1.0;
            }
        }
        model
    }

    /// Spreads each term's tokens unevenly over the topics, to break their symmetry.
    fn random(corpus: &Corpus, topics: usize, seed: u64) -> Self {
        let blocks = topics.div_ceil(LANES);
        let mut frequencies = vec![0.0; corpus.terms];
        corpus.documents.triples().for_each(|(_, term, count)| frequencies[term as usize] += count);
        let mut counts = vec![[0.0; LANES]; corpus.terms * blocks];
        for (term, row) in counts.chunks_mut(blocks).enumerate() {
            let (mean, seed) = (frequencies[term] / topics as f32, hash(seed, term as u64));
            for (topic, count) in row.as_flattened_mut()[..topics].iter_mut().enumerate() {
                *count = BETA + mean * (0.5 + fraction(seed, topic as u64));
            }
        }
        let mut model = Self { topics, blocks, counts, normaliser: vec![[0.0; LANES]; blocks] };
        model.normalise();
        model
    }

    /// Moves the counts by `step` towards those of a corpus made of `copies` of the batch,
    /// and clears its evidence.
    fn step(&mut self, evidence: &mut [Lanes], step: f32, copies: f32) {
        for (count, evidence) in
            self.counts.as_flattened_mut().iter_mut().zip(evidence.as_flattened_mut())
        {
            *count += step * (BETA + *count * (copies * std::mem::take(evidence) - 1.0));
        }
        self.normalise();
    }

    fn normalise(&mut self) {
        let mut totals = vec![[0.0; LANES]; self.blocks];
        self.counts.chunks_exact(self.blocks).for_each(|term| add_scaled(&mut totals, term, 1.0));
        let normalisers = &mut self.normaliser.as_flattened_mut()[..self.topics];
        for (normaliser, total) in normalisers.iter_mut().zip(totals.as_flattened()) {
            *normaliser = total.recip();
        }
    }
}
