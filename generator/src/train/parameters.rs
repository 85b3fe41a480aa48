//! The weights during training: all of them free, or frozen under LoRA adapters.

use std::collections::BTreeMap;

use candle_core::{DType, Device, Tensor, Var};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::fused;
use crate::checkpoint::Stored;
use crate::error::Result;
use crate::t5::Load;

/// What an adapter's output is multiplied by: the usual alpha of twice the rank.
const LORA_SCALE: f64 = 2.0;

/// A weight, and the low-rank pair that is added to it under LoRA.
#[derive(Clone)]
pub(super) struct Weight {
    pub base: Tensor,
    adapter: Option<[Tensor; 2]>,
}

impl Weight {
    pub(super) fn project(&self, rows: &Tensor) -> Result<Tensor> {
        let product = fused::project(rows, &self.base)?;
        let Some([down, up]) = &self.adapter else { return Ok(product) };
        Ok((product + (rows.matmul(&down.t()?)? * LORA_SCALE)?.matmul(&up.t()?)?)?)
    }

    fn merged(&self) -> Result<Tensor> {
        let Some([down, up]) = &self.adapter else { return Ok(self.base.detach()) };
        Ok((&self.base + (up.matmul(down)? * LORA_SCALE)?)?.detach())
    }
}

/// Loads weights, and keeps track of them by name.
pub(super) struct Parameters {
    pub device: Device,
    /// What the optimiser changes.
    pub trained: BTreeMap<String, Var>,
    weights: BTreeMap<String, Weight>,
    rank: Option<usize>,
    random: ChaCha8Rng,
}

impl Parameters {
    pub(super) fn new(device: Device, rank: Option<usize>, random: ChaCha8Rng) -> Self {
        Self { device, trained: BTreeMap::new(), weights: BTreeMap::new(), rank, random }
    }

    fn train(&mut self, name: String, start: &Tensor) -> Result<Tensor> {
        let variable = Var::from_tensor(start)?;
        self.trained.insert(name, variable.clone());
        Ok(variable.into_inner())
    }

    /// A weight that gets no adapter. Asking twice gives the same one, which keeps tables tied.
    pub(super) fn plain(&mut self, stored: &Stored) -> Result<Weight> {
        if let Some(weight) = self.weights.get(&stored.name) {
            return Ok(weight.clone());
        }
        let mut base = stored.tensor(&self.device)?;
        if self.rank.is_none() {
            base = self.train(stored.name.clone(), &base)?;
        }
        let weight = Weight { base, adapter: None };
        self.weights.insert(stored.name.clone(), weight.clone());
        Ok(weight)
    }

    /// Every weight as a checkpoint stores it, with its adapter merged in.
    pub(super) fn merged(&self) -> Result<Vec<(String, Tensor)>> {
        self.weights.iter().map(|(name, weight)| Ok((name.clone(), weight.merged()?))).collect()
    }
}

impl Load for Parameters {
    type Matrix = Weight;
    type Vector = Tensor;

    fn matrix(&mut self, stored: &Stored) -> Result<Weight> {
        let mut weight = self.plain(stored)?;
        if let Some(rank) = self.rank {
            let bound = (stored.width() as f32).sqrt().recip();
            let down = (0..rank * stored.width()).map(|_| self.random.random_range(-bound..bound));
            let down = Tensor::from_vec(down.collect(), (rank, stored.width()), &self.device)?;
            // Zero, so that training starts from the base model itself.
            let up = Tensor::zeros((stored.rows(), rank), DType::F32, &self.device)?;
            weight.adapter = Some([
                self.train(format!("{}.down", stored.name), &down)?,
                self.train(format!("{}.up", stored.name), &up)?,
            ]);
            self.weights.insert(stored.name.clone(), weight.clone());
        }
        Ok(weight)
    }

    fn vector(&mut self, stored: &Stored) -> Result<Tensor> {
        Ok(self.plain(stored)?.base)
    }
}
