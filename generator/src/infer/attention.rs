//! Attention of one query to cached keys and values.

use super::Rows;
use crate::simd::{Isa, math};
use crate::t5::Buckets;

/// The head width of every published T5 and mT5 below 3B, which gets unrolled loops.
const USUAL_WIDTH: usize = 64;

/// One layer's keys and values. Rows are only ever added, and beams refer to them by number, so
/// reordering beams copies nothing.
#[derive(Default, Clone)]
pub(super) struct Memory {
    keys: Vec<f32>,
    values: Vec<f32>,
}

/// The position biases that one query adds to its scores.
pub(super) struct Bias<'a> {
    pub table: &'a [f32],
    pub buckets: &'a Buckets,
    pub position: usize,
}

impl Memory {
    pub(super) fn clear(&mut self) {
        self.keys.clear();
        self.values.clear();
    }

    pub(super) fn push(&mut self, keys: &Rows, values: &Rows) {
        self.keys.extend_from_slice(&keys.values);
        self.values.extend_from_slice(&values.values);
    }

    /// Replaces `query` with its mix of values. There is a key for each of `scores`, and `row`
    /// says where it lies.
    pub(super) fn attend(
        &self,
        query: &mut [f32],
        heads: usize,
        row: impl Fn(usize) -> usize,
        bias: Option<Bias>,
        scores: &mut [f32],
    ) {
        let bias = bias.as_ref();
        Isa::chosen().vectorise(
            #[inline(always)]
            || match query.len() / heads {
                USUAL_WIDTH => self.mix::<USUAL_WIDTH>(query, USUAL_WIDTH, &row, bias, scores),
                width => self.mix::<1>(query, width, &row, bias, scores),
            },
        );
    }

    /// Values are summed `STEP` at a time, which must divide the head's `width`.
    #[inline(always)]
    fn mix<const STEP: usize>(
        &self,
        query: &mut [f32],
        width: usize,
        row: impl Fn(usize) -> usize,
        bias: Option<&Bias>,
        scores: &mut [f32],
    ) {
        let (stride, heads) = (query.len(), query.len() / width);
        for (head, query) in query.chunks_exact_mut(width).enumerate() {
            math::fold_each(
                scores,
                #[inline(always)]
                |key| math::products(query, &self.keys[row(key) * stride + head * width..][..width]),
                math::add,
            );
            if let Some(Bias { table, buckets, position }) = bias {
                for (key, score) in scores.iter_mut().enumerate() {
                    *score += table[buckets.get(*position, key) as usize * heads + head];
                }
            }
            math::softmax(scores);
            for (part, output) in query.as_chunks_mut::<STEP>().0.iter_mut().enumerate() {
                let mut sums = [0.0; STEP];
                for (key, weight) in scores.iter().enumerate() {
                    let values = &self.values[row(key) * stride + head * width + part * STEP..][..STEP];
                    for index in 0..STEP {
                        sums[index] += weight * values[index];
                    }
                }
                *output = sums;
            }
        }
    }
}
