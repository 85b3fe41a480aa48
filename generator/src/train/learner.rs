//! A model that is being trained, and its loss.

use std::num::NonZeroUsize;

use candle_core::{Device, Tensor};
use rand_chacha::ChaCha8Rng;

use super::graph::{Dropout, Graph};
use super::parameters::{Parameters, Weight};
use crate::checkpoint::{Checkpoint, Config};
use crate::error::Result;
use crate::t5::{T5, Tables};

/// An example as tokens. Both end with the end token.
pub(super) struct Tokens {
    pub source: Vec<u32>,
    pub target: Vec<u32>,
}

pub(super) struct Learner {
    pub parameters: Parameters,
    config: Config,
    start_token: u32,
    layers: T5<Weight, Tensor>,
    source_table: Tensor,
    target_table: Tensor,
    output: Weight,
}

impl Learner {
    pub(super) fn load(
        checkpoint: &Checkpoint,
        lora: Option<NonZeroUsize>,
        random: ChaCha8Rng,
        device: Device,
    ) -> Result<Self> {
        let mut parameters = Parameters::new(device, lora.map(NonZeroUsize::get), random);
        let tables = Tables::find(checkpoint)?;
        Ok(Self {
            config: checkpoint.config.clone(),
            start_token: checkpoint.search.decoder_start_token_id,
            layers: T5::load(checkpoint, &mut parameters)?,
            source_table: parameters.plain(&tables.source)?.base,
            target_table: parameters.plain(&tables.target)?.base,
            output: parameters.plain(&tables.output)?,
            parameters,
        })
    }

    /// The mean cross-entropy of the batch's target tokens.
    pub(super) fn loss(&self, batch: &[Tokens], dropout: Dropout) -> Result<Tensor> {
        let device = &self.parameters.device;
        let lengths: (Vec<_>, Vec<_>) = batch.iter().map(|it| (it.source.len(), it.target.len())).unzip();
        let mut graph = Graph::new(&self.config, [&lengths.0, &lengths.1], dropout, device)?;

        let sources = Tensor::from_iter(batch.iter().flat_map(|it| &it.source).copied(), device)?;
        self.layers.encode(&mut graph, self.source_table.index_select(&sources, 0)?)?;

        let shifted =
            batch.iter().flat_map(|it| [&self.start_token].into_iter().chain(&it.target).take(it.target.len()));
        let shifted = Tensor::from_iter(shifted.copied(), device)?;
        let rows = self.layers.decode(&mut graph, self.target_table.index_select(&shifted, 0)?)?;
        let logits = self.output.project(&(rows * f64::from(self.config.output_scale()))?)?;
        let targets = Tensor::from_iter(batch.iter().flat_map(|it| &it.target).copied(), device)?;
        Ok(candle_nn::loss::cross_entropy(&logits, &targets)?)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use serde_json::Value;

    use super::*;

    const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/tiny-mt5");

    /// The tiny model, and cases of different lengths with the score that `transformers` gives.
    fn tiny(lora: usize) -> (Learner, Vec<Tokens>, Vec<f64>) {
        let checkpoint = Checkpoint::open(TINY.as_ref()).unwrap();
        let random = ChaCha8Rng::seed_from_u64(0);
        let learner = Learner::load(&checkpoint, NonZeroUsize::new(lora), random, Device::Cpu);
        let lines = std::fs::read_to_string(format!("{TINY}/expected.jsonl")).unwrap();
        let cases = lines.lines().skip(10).take(3).map(|line| {
            let case: Value = serde_json::from_str(line).unwrap();
            let ids = |key: &str| serde_json::from_value::<Vec<u32>>(case[key].clone()).unwrap();
            let tokens = Tokens { source: ids("input_ids"), target: ids("output_ids").split_off(1) };
            (tokens, case["score"].as_f64().unwrap())
        });
        let (batch, scores) = cases.unzip();
        (learner.unwrap(), batch, scores)
    }

    fn loss(learner: &Learner, batch: &[Tokens], rate: f64) -> (Tensor, f64) {
        let loss = learner.loss(batch, Dropout { rate, random: ChaCha8Rng::seed_from_u64(1) }).unwrap();
        let value = loss.to_scalar::<f32>().unwrap().into();
        (loss, value)
    }

    #[test]
    fn the_loss_of_a_padded_batch_is_what_transformers_scores() {
        let (learner, batch, scores) = tiny(2);
        let lengths = || batch.iter().map(|tokens| tokens.target.len() as f64);
        let total: f64 = lengths().zip(scores).map(|(length, score)| length * score).sum();
        let expected = -total / lengths().sum::<f64>();
        assert!((loss(&learner, &batch, 0.0).1 - expected).abs() < 1e-4);
    }

    /// Moves each variable both ways along its gradient, where the loss must change by its norm.
    fn check_gradients(learner: &Learner, batch: &[Tokens]) {
        let gradients = loss(learner, batch, 0.1).0.backward().unwrap();
        for (name, variable) in &learner.parameters.trained {
            let gradient = gradients.get(variable).unwrap_or_else(|| panic!("{name} has none"));
            let norm = f64::from(gradient.norm().unwrap().to_scalar::<f32>().unwrap());
            let (start, step) = (variable.detach().copy().unwrap(), 2e-3 / norm.max(0.1));
            let [ahead, behind, _] = [step, -step, 0.0].map(|by| {
                variable.set(&(&start + (gradient * (by / norm)).unwrap()).unwrap()).unwrap();
                if by == 0.0 { 0.0 } else { loss(learner, batch, 0.1).1 }
            });
            let slope = (ahead - behind) / (2.0 * step);
            assert!((slope / norm - 1.0).abs() < 0.01, "{name}: {norm} against {slope}");
        }
    }

    #[test]
    fn every_gradient_matches_finite_differences() {
        for (lora, variables) in [(0, 52), (2, 72)] {
            let (learner, mut batch, _) = tiny(lora);
            for (tokens, length) in batch.iter_mut().zip([3, 6, 4]) {
                tokens.source.drain(..tokens.source.len() - 2 * length);
                tokens.target.truncate(length);
            }
            // While an adapter's second half is zero, its first has no gradient to check.
            for (_, up) in learner.parameters.trained.iter().filter(|(name, _)| name.ends_with(".up")) {
                let ramp = Tensor::arange(0.0, up.elem_count() as f32, up.device()).unwrap();
                up.set(&(ramp.sin().unwrap() * 0.05).unwrap().reshape(up.shape()).unwrap()).unwrap();
            }
            assert_eq!(learner.parameters.trained.len(), variables);
            check_gradients(&learner, &batch);
        }
    }
}
