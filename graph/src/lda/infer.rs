//! Finds one document's topics while the model stands still.

use super::{ALPHA, Lda};
use crate::rows::Entry;

/// A block of topics, as wide as a vector register or two.
pub(crate) type Lanes = [f32; LANES];
pub(super) const LANES: usize = 8;

/// Buffers that one thread reuses from document to document.
#[derive(Default)]
pub(crate) struct Workspace {
    /// The document's rows of the model, side by side so that later rounds read them in order.
    rows: Vec<Lanes>,
    sums: Vec<Lanes>,
    /// For each topic, the document's share of it times its normaliser.
    pub(super) weights: Vec<Lanes>,
    /// For each term, its count over its probability in the document.
    pub(super) ratios: Vec<f32>,
}

#[inline(always)]
pub(crate) fn dot(left: &[Lanes], right: &[Lanes]) -> f32 {
    let mut sums = [0.0; LANES];
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    let half: [f32; LANES / 2] = std::array::from_fn(|lane| sums[lane] + sums[lane + LANES / 2]);
    (half[0] + half[2]) + (half[1] + half[3])
}

#[inline(always)]
pub(super) fn add_scaled(sums: &mut [Lanes], row: &[Lanes], factor: f32) {
    for (sum, row) in sums.iter_mut().zip(row) {
        *sum = std::array::from_fn(|lane| sum[lane] + row[lane] * factor);
    }
}

impl Lda {
    /// Refines `tokens`, the document's expected tokens in each topic. Zeros are a fair start.
    pub(crate) fn refine(
        &self,
        document: &[Entry],
        tokens: &mut [Lanes],
        rounds: usize,
        space: &mut Workspace,
    ) {
        // A width known at compile time unrolls the inner loops.
        match self.blocks {
            1 => self.refine_blocks(1, document, tokens, rounds, space),
            2 => self.refine_blocks(2, document, tokens, rounds, space),
            3 => self.refine_blocks(3, document, tokens, rounds, space),
            4 => self.refine_blocks(4, document, tokens, rounds, space),
            blocks => self.refine_blocks(blocks, document, tokens, rounds, space),
        }
    }

    #[inline(always)]
    fn refine_blocks(
        &self,
        blocks: usize,
        document: &[Entry],
        tokens: &mut [Lanes],
        rounds: usize,
        space: &mut Workspace,
    ) {
        space.rows.clear();
        for &(term, _) in document {
            space.rows.extend_from_slice(&self.term(term)[..blocks]);
        }
        space.sums.resize(blocks, [0.0; LANES]);
        space.weights.resize(blocks, [0.0; LANES]);
        space.ratios.resize(document.len(), 0.0);
        let (sums, weights) = (&mut space.sums[..blocks], &mut space.weights[..blocks]);
        let (tokens, normaliser) = (&mut tokens[..blocks], &self.normaliser[..blocks]);
        for _ in 0..rounds {
            for block in 0..blocks {
                weights[block] = std::array::from_fn(|lane| {
                    (tokens[block][lane] + ALPHA) * normaliser[block][lane]
                });
            }
            let rows = || space.rows.chunks_exact(blocks);
            for ((row, entry), ratio) in rows().zip(document).zip(&mut space.ratios) {
                *ratio = entry.1 / dot(row, weights);
            }
            for block in 0..blocks {
                let mut sum = [[0.0; LANES]];
                for (row, &ratio) in rows().zip(&space.ratios) {
                    add_scaled(&mut sum, &row[block..=block], ratio);
                }
                sums[block] = sum[0];
            }
            for block in 0..blocks {
                tokens[block] =
                    std::array::from_fn(|lane| sums[block][lane] * weights[block][lane]);
            }
        }
    }
}
