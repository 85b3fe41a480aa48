//! The model's operations for training, on candle's automatic differentiation.
//!
//! A batch's tokens lie end to end, so projections waste nothing on padding. Only attention pads.

use candle_core::{D, Device, Tensor};
use rand::distr::{Bernoulli, Distribution};
use rand_chacha::ChaCha8Rng;

use super::fused;
use super::parameters::Weight;
use crate::checkpoint::Config;
use crate::error::{Error, Result};
use crate::t5::{Buckets, Ops, Side};

/// Added to the score of a key that a query must not see.
const HIDDEN: f32 = -1e9;

/// The way between sequences that lie end to end and the same sequences padded to one length.
struct Packing {
    longest: usize,
    /// For each padded place, a packed row. Padding repeats its sequence's last.
    pad: Tensor,
    /// For each packed row, its padded place.
    unpad: Tensor,
    /// Hides padding as a key: sequences by 1 by 1 by keys.
    mask: Tensor,
}

impl Packing {
    fn new(lengths: &[usize], device: &Device) -> Result<Self> {
        let longest = lengths.iter().copied().max().unwrap_or(0);
        let (mut pad, mut unpad, mut mask) = (Vec::new(), Vec::new(), Vec::new());
        for &length in lengths {
            for position in 0..longest {
                if position < length {
                    unpad.push(pad.len() as u32);
                }
                pad.push(unpad.len() as u32 - 1);
                mask.push(if position < length { 0.0 } else { HIDDEN });
            }
        }
        let mask = Tensor::from_vec(mask, (lengths.len(), 1, 1, longest), device)?;
        Ok(Self { longest, pad: Tensor::new(pad, device)?, unpad: Tensor::new(unpad, device)?, mask })
    }

    /// From packed rows to sequences by heads by positions by the head's width.
    fn split(&self, rows: &Tensor, config: &Config) -> Result<Tensor> {
        let padded = rows.index_select(&self.pad, 0)?;
        let heads = padded.reshape(((), self.longest, config.num_heads, config.d_kv))?;
        Ok(heads.transpose(1, 2)?.contiguous()?)
    }

    fn join(&self, heads: &Tensor) -> Result<Tensor> {
        let padded = heads.transpose(1, 2)?.contiguous()?.reshape((self.pad.dim(0)?, ()))?;
        Ok(padded.index_select(&self.unpad, 0)?)
    }
}

/// Seeded dropout, since candle's own cannot be seeded on a CPU.
pub(super) struct Dropout {
    pub rate: f64,
    pub random: ChaCha8Rng,
}

impl Dropout {
    fn apply(&mut self, values: Tensor) -> Result<Tensor> {
        if self.rate == 0.0 {
            return Ok(values);
        }
        let keep = Bernoulli::new(1.0 - self.rate).map_err(Error::compute)?;
        let scale = (1.0 - self.rate).recip() as f32;
        let kept = keep.sample_iter(&mut self.random).take(values.elem_count());
        let mask = kept.map(|kept| f32::from(kept) * scale).collect();
        Ok((&values * Tensor::from_vec(mask, values.shape(), values.device())?)?)
    }
}

/// One batch's way through the model.
pub(super) struct Graph<'a> {
    dropout: Dropout,
    config: &'a Config,
    sources: Packing,
    targets: Packing,
    /// For each decoder layer, the keys and values of the encoded prompts.
    encoded: Vec<[Tensor; 2]>,
    /// The running stack's position biases and mask, which all of its layers share.
    bias: Option<Tensor>,
}

impl<'a> Graph<'a> {
    /// `lengths` are those of the batch's prompts and of its targets.
    pub(super) fn new(config: &'a Config, lengths: [&[usize]; 2], dropout: Dropout, device: &Device) -> Result<Self> {
        let (sources, targets) = (Packing::new(lengths[0], device)?, Packing::new(lengths[1], device)?);
        Ok(Self { dropout, config, sources, targets, encoded: Vec::new(), bias: None })
    }

    fn packing(&self, side: Side) -> &Packing {
        match side {
            Side::Encoder => &self.sources,
            Side::Decoder => &self.targets,
        }
    }

    fn position_bias(&self, side: Side, table: &Tensor) -> Result<Tensor> {
        let (size, device) = (self.packing(side).longest, table.device());
        let pairs = || (0..size).flat_map(|query| (0..size).map(move |key| (query, key)));
        let (buckets, mask) = match side {
            Side::Encoder => (Buckets::encoder(self.config), self.sources.mask.clone()),
            // Padding lies ahead of every real token, so hiding the future hides it too.
            Side::Decoder => {
                let future = pairs().map(|(query, key)| if key > query { HIDDEN } else { 0.0 });
                (Buckets::decoder(self.config), Tensor::from_vec(future.collect(), (size, size), device)?)
            }
        };
        let buckets = Tensor::from_iter(pairs().map(|(query, key)| buckets.get(query, key)), device)?;
        let bias = table.index_select(&buckets, 0)?.t()?.reshape((1, (), size, size))?;
        Ok(bias.broadcast_add(&mask)?)
    }

    fn mix(&mut self, side: Side, queries: &Tensor, [keys, values]: &[Tensor; 2], bias: &Tensor) -> Result<Tensor> {
        let queries = self.packing(side).split(queries, self.config)?;
        let scores = queries.matmul(&keys.t()?)?.broadcast_add(bias)?;
        let weights = self.dropout.apply(fused::softmax(&scores)?)?;
        self.packing(side).join(&weights.matmul(values)?)
    }

    fn split_both(&self, side: Side, [keys, values]: [Tensor; 2]) -> Result<[Tensor; 2]> {
        let packing = self.packing(side);
        Ok([packing.split(&keys, self.config)?, packing.split(&values, self.config)?])
    }
}

impl Ops for Graph<'_> {
    type Rows = Tensor;
    type Matrix = Weight;
    type Vector = Tensor;

    fn norm(&mut self, rows: &Tensor, gain: &Tensor) -> Result<Tensor> {
        let mean_square = rows.sqr()?.mean_keepdim(D::Minus1)?;
        let scale = (mean_square + f64::from(self.config.epsilon()))?.sqrt()?.recip()?;
        Ok(rows.broadcast_mul(&scale)?.broadcast_mul(gain)?)
    }

    fn project<const N: usize>(&mut self, rows: &Tensor, matrices: [&Weight; N]) -> Result<[Tensor; N]> {
        let products = matrices.iter().map(|it| it.project(rows)).collect::<Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|index| products[index].clone()))
    }

    fn attend(
        &mut self,
        side: Side,
        layer: usize,
        table: &Tensor,
        [queries, keys, values]: [Tensor; 3],
    ) -> Result<Tensor> {
        let bias = match self.bias.take() {
            Some(bias) if layer > 0 => bias,
            _ => self.position_bias(side, table)?,
        };
        let mixed = self.mix(side, &queries, &self.split_both(side, [keys, values])?, &bias);
        self.bias = Some(bias);
        mixed
    }

    fn keep_source(&mut self, _: usize, keys_and_values: [Tensor; 2]) -> Result<()> {
        self.encoded.push(self.split_both(Side::Encoder, keys_and_values)?);
        Ok(())
    }

    fn attend_to_source(&mut self, layer: usize, queries: Tensor) -> Result<Tensor> {
        self.mix(Side::Decoder, &queries, &self.encoded[layer].clone(), &self.sources.mask.clone())
    }

    fn activate(&mut self, up: Tensor, gate: Option<Tensor>) -> Result<Tensor> {
        self.dropout.apply(match gate {
            Some(gate) => (fused::gelu(&up)? * gate)?,
            None => up.relu()?,
        })
    }

    fn add(&mut self, stream: Tensor, update: Tensor) -> Result<Tensor> {
        Ok((stream + self.dropout.apply(update)?)?)
    }

    fn dropout(&mut self, rows: Tensor) -> Result<Tensor> {
        self.dropout.apply(rows)
    }
}
