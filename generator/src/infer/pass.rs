//! The model's operations for inference, with the keys and values of the posts in hand.

use std::ops::Range;

use rayon::prelude::*;

use super::attention::{Bias, Memory};
use super::{Arithmetic, Rows};
use crate::beam::Beam;
use crate::checkpoint::Config;
use crate::error::Result;
use crate::simd::{Isa, math};
use crate::t5::{Buckets, Ops, Side};

pub(super) struct Pass<A> {
    pub arithmetic: A,
    heads: usize,
    epsilon: f32,
    encoder_buckets: Buckets,
    decoder_buckets: Buckets,
    /// The encoder's current layer, for one post.
    encoder: Memory,
    /// For each decoder layer, every post's encoded tokens.
    sources: Vec<Memory>,
    /// For each decoder layer, the newest token of every beam of every step so far.
    targets: Vec<Memory>,
    /// Each post's rows in `sources`.
    spans: Vec<Range<usize>>,
    /// Each beam's post.
    posts: Vec<usize>,
    /// Each beam's `length` rows in `targets`, end to end, and a spare to build the next step's in.
    paths: [Vec<usize>; 2],
    length: usize,
    target_rows: usize,
}

impl<A> Pass<A> {
    pub(super) fn new(arithmetic: A, config: &Config) -> Self {
        Self {
            arithmetic,
            heads: config.num_heads,
            epsilon: config.epsilon(),
            encoder_buckets: Buckets::encoder(config),
            decoder_buckets: Buckets::decoder(config),
            encoder: Memory::default(),
            sources: vec![Memory::default(); config.decoder_layers()],
            targets: vec![Memory::default(); config.decoder_layers()],
            spans: Vec::new(),
            posts: Vec::new(),
            paths: Default::default(),
            length: 0,
            target_rows: 0,
        }
    }

    /// Forgets the last batch, and expects these prompts to be encoded in order.
    pub(super) fn start_batch(&mut self, prompts: &[Vec<u32>]) {
        self.sources.iter_mut().chain(&mut self.targets).for_each(Memory::clear);
        (self.length, self.target_rows) = (0, 0);
        self.spans.clear();
        for prompt in prompts {
            let start = self.spans.last().map_or(0, |span| span.end);
            self.spans.push(start..start + prompt.len());
        }
    }

    /// Gives each beam its parent's rows, and one more for its newest token.
    pub(super) fn start_step(&mut self, beams: &[Beam]) {
        self.paths.swap(0, 1);
        let [paths, previous] = &mut self.paths;
        paths.clear();
        self.posts.clear();
        for beam in beams {
            paths.extend_from_slice(&previous[beam.parent * self.length..][..self.length]);
            paths.push(self.target_rows);
            self.target_rows += 1;
            self.posts.push(beam.post);
        }
        self.length += 1;
    }
}

/// Runs `attend` on every query in parallel, with its number and room for `keys` scores.
fn each_query(mut queries: Rows, keys: usize, attend: impl Fn(usize, &mut [f32], &mut [f32]) + Sync) -> Rows {
    let mut scores = Rows::new(queries.count(), keys);
    let width = queries.width;
    (queries.values.par_chunks_mut(width).zip(scores.values.par_chunks_mut(keys)).enumerate())
        .for_each(|(index, (query, scores))| attend(index, query, scores));
    queries
}

/// Updates each value of `rows` from its counterpart in `other`.
#[inline(always)]
fn combine(mut rows: Rows, other: &Rows, join: impl Fn(f32, f32) -> f32) -> Rows {
    Isa::chosen().vectorise(
        #[inline(always)]
        || {
            for (value, other) in rows.values.iter_mut().zip(&other.values) {
                *value = join(*value, *other);
            }
        },
    );
    rows
}

impl<A: Arithmetic> Ops for Pass<A> {
    type Rows = Rows;
    type Matrix = A::Matrix;
    type Vector = Vec<f32>;

    fn norm(&mut self, rows: &Rows, gain: &Vec<f32>) -> Result<Rows> {
        let mut normed = Rows::new(rows.count(), rows.width);
        Isa::chosen().vectorise(
            #[inline(always)]
            || {
                for (row, normed) in rows.iter().zip(normed.iter_mut()) {
                    let mean_square = math::dot(row, row) / row.len() as f32;
                    let scale = (mean_square + self.epsilon).sqrt().recip();
                    for ((normed, value), gain) in normed.iter_mut().zip(row).zip(gain) {
                        *normed = value * scale * gain;
                    }
                }
            },
        );
        Ok(normed)
    }

    fn project<const N: usize>(&mut self, rows: &Rows, matrices: [&A::Matrix; N]) -> Result<[Rows; N]> {
        self.arithmetic.project(rows, matrices)
    }

    fn attend(
        &mut self,
        side: Side,
        layer: usize,
        table: &Vec<f32>,
        [queries, keys, values]: [Rows; 3],
    ) -> Result<Rows> {
        let heads = self.heads;
        Ok(match side {
            Side::Encoder => {
                self.encoder.clear();
                self.encoder.push(&keys, &values);
                let (memory, buckets, count) = (&self.encoder, &self.encoder_buckets, keys.count());
                each_query(queries, count, |position, query, scores| {
                    let bias = Bias { table, buckets, position };
                    memory.attend(query, heads, |key| key, Some(bias), scores);
                })
            }
            Side::Decoder => {
                self.targets[layer].push(&keys, &values);
                let (memory, buckets) = (&self.targets[layer], &self.decoder_buckets);
                let (paths, length) = (&self.paths[0], self.length);
                each_query(queries, length, |beam, query, scores| {
                    let path = &paths[beam * length..][..length];
                    let bias = Bias { table, buckets, position: length - 1 };
                    memory.attend(query, heads, |key| path[key], Some(bias), scores);
                })
            }
        })
    }

    fn keep_source(&mut self, layer: usize, [keys, values]: [Rows; 2]) -> Result<()> {
        self.sources[layer].push(&keys, &values);
        Ok(())
    }

    fn attend_to_source(&mut self, layer: usize, queries: Rows) -> Result<Rows> {
        let Self { sources, spans, posts, heads, .. } = &*self;
        let longest = spans.iter().map(Range::len).max().unwrap_or(1);
        Ok(each_query(queries, longest, |beam, query, scores| {
            let span = &spans[posts[beam]];
            sources[layer].attend(query, *heads, |key| span.start + key, None, &mut scores[..span.len()]);
        }))
    }

    fn activate(&mut self, mut up: Rows, gate: Option<Rows>) -> Result<Rows> {
        let Some(gate) = gate else {
            up.values.iter_mut().for_each(|value| *value = value.max(0.0));
            return Ok(up);
        };
        Ok(combine(
            up,
            &gate,
            #[inline(always)]
            |value, gate| value * math::gelu_factor(value) * gate,
        ))
    }

    fn add(&mut self, stream: Rows, update: Rows) -> Result<Rows> {
        Ok(combine(stream, &update, |value, update| value + update))
    }
}
