//! The output layer, which is most of mT5's weights, in two passes.
//!
//! The first estimates every logit from 4-bit weights. The second recomputes the best of them from
//! the checkpoint's own rows. That also shows how wrong the estimates are for this model and this
//! input, and the second pass goes deeper until no token below it is likely to matter.

use std::ops::Range;

use rayon::prelude::*;

use super::store::{Packed, Store};
use super::{quantise, room};
use crate::beam::{Choice, Choices};
use crate::checkpoint::Stored;
use crate::error::Result;
use crate::infer::{Rows, keep_best};
use crate::simd::{Block, Isa, Line, PANEL, Tile, math};

/// Rows that share one reading of the weights. More gain nothing, and each takes 1 MB in mT5.
const ROWS_AT_ONCE: usize = 16;
/// Tokens that are recomputed at first, for each one that is wanted.
const FIRST_DEPTH: usize = 6;
/// The most tokens that are recomputed, for each one that is wanted.
const LAST_DEPTH: usize = 96;
/// By how many typical errors the best estimate left must trail the worst token that is wanted.
const SAFETY: f32 = 3.0;
/// Rows from which the columns' means and spreads are taken.
const SAMPLE: usize = 4096;

pub(super) struct Output {
    exact: Stored,
    coarse: Packed<4>,
    /// Each column's mean and then each one's spread, which are taken out before quantising.
    /// A shift of all logits changes no probability, so 4 bits are spent only on what does.
    columns: Range<usize>,
    scaled: Vec<f32>,
    inputs: Vec<Block>,
    tiles: Vec<Tile>,
    scratch: Vec<Scratch>,
}

#[derive(Default, Clone)]
struct Scratch {
    estimates: Vec<f32>,
    peaks: Vec<f32>,
    ranked: Vec<Choice>,
    weights: Vec<f32>,
}

impl Output {
    pub(super) fn reserve(exact: &Stored, end: &mut usize) -> Self {
        let coarse = Packed::reserve(exact, end);
        let start = *end;
        *end += (2 * exact.width() * size_of::<f32>()).div_ceil(size_of::<Line>());
        let (scaled, inputs, tiles, scratch) = Default::default();
        Self { exact: exact.clone(), coarse, columns: start..*end, scaled, inputs, tiles, scratch }
    }

    pub(super) fn pack(&self, store: &mut Store) -> Result<()> {
        let width = self.exact.width();
        let tokens = (0..self.exact.rows()).step_by(self.exact.rows().div_ceil(SAMPLE));
        let mut sample = vec![0.0; tokens.len() * width];
        for (token, row) in tokens.zip(sample.chunks_exact_mut(width)) {
            self.exact.read_rows(token, row)?;
        }
        let average = |column: usize, of: &dyn Fn(f32) -> f32| {
            let values = sample[column..].iter().step_by(width);
            values.map(|value| of(*value)).sum::<f32>() / (sample.len() / width) as f32
        };
        let means: Vec<f32> = (0..width).map(|column| average(column, &|value| value)).collect();
        let spread = |column: usize| average(column, &|value| (value - means[column]).powi(2)).sqrt();
        let spreads: Vec<f32> = (0..width).map(|column| spread(column).max(1e-6)).collect();
        store.put_floats(&self.columns, &[means.as_slice(), &spreads].concat());
        store.pack(&self.coarse, &self.exact, |row| {
            for ((weight, mean), spread) in row.iter_mut().zip(&means).zip(&spreads) {
                *weight = (*weight - mean) / spread;
            }
        })
    }

    pub(super) fn choose(&mut self, store: &Store, rows: &Rows, choices: &mut [Choices]) -> Result<()> {
        let (isa, width) = (Isa::chosen(), rows.width);
        let (means, spreads) = store.floats(&self.columns)[..2 * width].split_at(width);
        let groups = rows.values.chunks(ROWS_AT_ONCE * width);
        for (values, choices) in groups.zip(choices.chunks_mut(ROWS_AT_ONCE)) {
            let count = choices.len();
            self.scaled.clear();
            for row in values.chunks_exact(width) {
                self.scaled.extend(row.iter().zip(spreads).map(|(value, spread)| value * spread));
            }
            quantise::inputs::<4>(&self.scaled, width, &mut self.inputs);
            let tiles = room(&mut self.tiles, self.coarse.panels() * count);
            tiles.par_chunks_mut(count).enumerate().for_each(|(panel, tiles)| {
                isa.multiply::<4>(store.panel(&self.coarse, panel), &self.inputs, tiles);
            });
            let work = room(&mut self.scratch, count).par_iter_mut().zip(choices).enumerate();
            work.try_for_each(|(row, (scratch, Choices { wanted, best }))| {
                let input = &values[row * width..][..width];
                isa.vectorise(
                    #[inline(always)]
                    || {
                        scratch.gather(tiles[row..].iter().step_by(count), self.exact.rows());
                        scratch.refine(&self.exact, input, math::dot(input, means), *wanted, best)
                    },
                )
            })?;
        }
        Ok(())
    }
}

impl Scratch {
    /// Collects one row's estimates, and the best of each panel.
    #[inline(always)]
    fn gather<'a>(&mut self, tiles: impl Iterator<Item = &'a Tile>, tokens: usize) {
        self.estimates.resize(tokens.next_multiple_of(PANEL), 0.0);
        for (estimates, tile) in self.estimates.as_chunks_mut().0.iter_mut().zip(tiles) {
            *estimates = *tile;
        }
        self.estimates[tokens..].fill(f32::NEG_INFINITY);
        self.peaks.resize(tokens.div_ceil(PANEL), 0.0);
        let panels = self.estimates.as_chunks().0;
        math::fold_each(
            &mut self.peaks,
            #[inline(always)]
            |panel| math::halve(&panels[panel], math::larger),
            math::larger,
        );
    }

    /// Ranks the `depth` best estimates without sorting the vocabulary: none of them lies below
    /// the `depth`-th best of the panels' peaks, so most panels are never opened.
    #[inline(always)]
    fn rank(&mut self, depth: usize) {
        let mut floor = f32::MIN;
        if depth < self.peaks.len() {
            self.weights.clone_from(&self.peaks);
            floor = *self.weights.select_nth_unstable_by(depth, |a, b| b.total_cmp(a)).1;
        }
        self.ranked.clear();
        for (panel, _) in self.peaks.iter().enumerate().filter(|(_, peak)| **peak >= floor) {
            let scores = (panel as u32 * PANEL as u32..).zip(&self.estimates[panel * PANEL..][..PANEL]);
            let high = scores.filter(|(_, score)| **score >= floor);
            self.ranked.extend(high.map(|(token, &score)| Choice { token, score }));
        }
        keep_best(&mut self.ranked, depth);
        self.ranked.sort_unstable_by(Choice::best_first);
    }

    /// Fills `choices` with exact logits, less `shift`, and turns them into log-probabilities.
    #[inline(always)]
    fn refine(
        &mut self,
        exact: &Stored,
        input: &[f32],
        shift: f32,
        wanted: usize,
        choices: &mut Vec<Choice>,
    ) -> Result<()> {
        choices.clear();
        let (mut depth, mut squared_error) = (FIRST_DEPTH * wanted, 0.0);
        loop {
            self.rank(depth);
            self.weights.resize(input.len(), 0.0);
            for &Choice { token, score: estimate } in &self.ranked[choices.len()..] {
                exact.read_rows(token as usize, &mut self.weights)?;
                let score = math::dot(&self.weights, input) - shift;
                squared_error += (score - estimate).powi(2);
                choices.push(Choice { token, score });
            }
            choices.sort_unstable_by(Choice::best_first);
            let (Some(last), Some(worst)) = (self.ranked.last(), choices.get(wanted - 1)) else {
                break;
            };
            let error = (squared_error / choices.len() as f32).sqrt();
            if last.score + SAFETY * error < worst.score || depth >= LAST_DEPTH * wanted {
                break;
            }
            depth *= 2;
        }
        for choice in choices.iter() {
            self.estimates[choice.token as usize] = choice.score;
        }
        let peak = choices.first().map_or(0.0, |best| best.score);
        let offset = math::mass(&self.estimates, peak).ln();
        choices.truncate(wanted);
        choices.iter_mut().for_each(|choice| choice.score = choice.score - peak - offset);
        Ok(())
    }
}
