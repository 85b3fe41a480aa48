//! Finds one document's topics under a fitted model, by expectation maximisation.

use std::array::from_fn;

use super::lanes::{LANES, Lanes, add_scaled, dot, unrolled};
use super::{ALPHA, Lda};
use crate::entry::Entry;

/// Rounds of inference. A few bring out the leading topics, and only those are used.
const ROUNDS: usize = 6;

/// Buffers that one thread reuses from document to document.
#[derive(Default)]
pub(crate) struct Workspace {
    /// The document's rows of the model, side by side so that each round reads them in order.
    rows: Vec<Lanes>,
    /// For each topic, the document's share of it times its normaliser.
    weights: Vec<Lanes>,
    /// For each term, its count over its probability in the document.
    ratios: Vec<f32>,
}

impl Lda {
    /// Fills `tokens`, which starts at zero, with the document's expected tokens in each topic.
    pub(crate) fn infer(&self, document: &[Entry], tokens: &mut [Lanes], space: &mut Workspace) {
        let blocks = self.blocks;
        unrolled!(blocks => self.infer_blocks(blocks, document, tokens, space));
    }

    #[inline(always)]
    fn infer_blocks(&self, blocks: usize, document: &[Entry], tokens: &mut [Lanes], space: &mut Workspace) {
        space.rows.clear();
        for &(term, _) in document {
            space.rows.extend_from_slice(&self.term(term)[..blocks]);
        }
        space.weights.resize(blocks, [0.0; LANES]);
        space.ratios.resize(document.len(), 0.0);
        let (weights, rows) = (&mut space.weights[..blocks], || space.rows.chunks_exact(blocks));
        let (tokens, normaliser) = (&mut tokens[..blocks], &self.normaliser[..blocks]);
        for _ in 0..ROUNDS {
            for b in 0..blocks {
                weights[b] = from_fn(|l| (tokens[b][l] + ALPHA) * normaliser[b][l]);
            }
            for ((row, entry), ratio) in rows().zip(document).zip(&mut space.ratios) {
                *ratio = entry.1 / dot(row, weights);
            }
            for b in 0..blocks {
                let mut sum = [[0.0; LANES]];
                rows().zip(&space.ratios).for_each(|(row, &r)| add_scaled(&mut sum, &row[b..=b], r));
                tokens[b] = from_fn(|l| sum[0][l] * weights[b][l]);
            }
        }
    }
}
