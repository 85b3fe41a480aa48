//! AdamW with gradient clipping. candle's keeps its moments private, so a run could not resume.

use std::collections::BTreeMap;

use candle_core::backprop::GradStore;
use candle_core::{Tensor, Var};

use super::Recipe;
use crate::error::{Error, Result};

const BETAS: [f64; 2] = [0.9, 0.999];
const EPSILON: f64 = 1e-8;

struct Slot {
    name: String,
    value: Var,
    /// Running means of the gradient and of its square.
    moments: [Var; 2],
}

pub(super) struct AdamW(Vec<Slot>);

impl AdamW {
    pub(super) fn new(variables: &BTreeMap<String, Var>) -> Result<Self> {
        let slot = |(name, value): (&String, &Var)| {
            let zeros = || Var::zeros(value.shape(), value.dtype(), value.device());
            Ok(Slot { name: name.clone(), value: value.clone(), moments: [zeros()?, zeros()?] })
        };
        variables.iter().map(slot).collect::<Result<_>>().map(Self)
    }

    /// Everything that changes from step to step, by name.
    pub(super) fn state(&self) -> impl Iterator<Item = (String, &Var)> {
        self.0.iter().flat_map(|Slot { name, value, moments: [mean, square] }| {
            [(name.clone(), value), (format!("{name}.mean"), mean), (format!("{name}.square"), square)]
        })
    }

    /// Makes update number `step`, counted from zero, of a run of `steps`.
    pub(super) fn step(&self, gradients: &GradStore, recipe: &Recipe, step: usize, steps: usize) -> Result<()> {
        let of = |slot: &Slot| {
            let missing = || Error::compute(format!("`{}` gets no gradient", slot.name));
            gradients.get(&slot.value).ok_or_else(missing)
        };
        let squares = self.0.iter().map(|slot| Ok(of(slot)?.sqr()?.sum_all()?));
        let squares = Tensor::stack(&squares.collect::<Result<Vec<_>>>()?, 0)?;
        let norm = f64::from(squares.sum_all()?.to_scalar::<f32>()?).sqrt();
        if !norm.is_finite() {
            return Err(Error::compute("training diverged; try a lower learning rate"));
        }
        let (clip, rate) = ((recipe.max_grad_norm / (norm + 1e-6)).min(1.0), recipe.rate(step, steps));
        let unbias = BETAS.map(|beta| (1.0 - beta.powf(step as f64 + 1.0)).recip());
        for slot in &self.0 {
            let (gradient, [mean, square]) = ((of(slot)? * clip)?, &slot.moments);
            mean.set(&((mean.detach() * BETAS[0])? + (&gradient * (1.0 - BETAS[0]))?)?)?;
            square.set(&((square.detach() * BETAS[1])? + (gradient.sqr()? * (1.0 - BETAS[1]))?)?)?;
            let spread = ((square.detach() * unbias[1])?.sqrt()? + EPSILON)?;
            let update = ((mean.detach() * (rate * unbias[0]))? / spread)?;
            // As in `transformers`, norms and position biases do not decay.
            let exempt = slot.name.contains("layer_norm") || slot.name.contains("bias");
            let kept = if exempt { 1.0 } else { 1.0 - rate * recipe.weight_decay };
            slot.value.set(&((slot.value.detach() * kept)? - update)?)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Device;
    use candle_nn::{Optimizer, ParamsAdamW};

    use super::*;

    #[test]
    fn unclipped_steps_match_candles_adamw() {
        let [ours, theirs] = [(); 2].map(|()| Var::new(&[1f32, -2.0, 0.5], &Device::Cpu).unwrap());
        let gradients = |value: &Var| value.powf(4.0).unwrap().sum_all().unwrap().backward().unwrap();
        let recipe = Recipe { learning_rate: Some(0.1), max_grad_norm: 1e9, ..Recipe::default() };
        let optimiser = AdamW::new(&[("weight".into(), ours.clone())].into()).unwrap();
        let mut reference = candle_nn::AdamW::new(vec![theirs.clone()], ParamsAdamW::default()).unwrap();
        for step in 0..5 {
            optimiser.step(&gradients(&ours), &recipe, step, 5).unwrap();
            reference.set_learning_rate(recipe.rate(step, 5));
            reference.step(&gradients(&theirs)).unwrap();
        }
        let gap = (ours.as_tensor() - theirs.as_tensor()).unwrap().norm().unwrap();
        assert!(gap.to_scalar::<f32>().unwrap() < 1e-5);
    }
}
