//! The settings of a training run.

use std::num::NonZeroUsize;

use serde::Serialize;

use crate::error::{Error, Result};

/// How to fine-tune. The defaults are the model card's recipe.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Recipe {
    /// Train LoRA adapters of this rank instead of every weight; 16 suits a CPU
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_LORA", value_name = "RANK"))]
    pub lora: Option<NonZeroUsize>,
    /// The peak learning rate (by default 0.0001, or 0.001 with LoRA)
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_LEARNING_RATE", value_name = "RATE"))]
    pub learning_rate: Option<f64>,
    /// Passes over the examples
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_EPOCHS", default_value_t = CARD.epochs))]
    pub epochs: usize,
    /// The most examples to train on, drawn at random
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_EXAMPLES", default_value_t = CARD.examples))]
    pub examples: usize,
    /// Examples in a step
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_BATCH_SIZE", default_value_t = CARD.batch_size))]
    pub batch_size: usize,
    /// AdamW's weight decay
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_WEIGHT_DECAY", default_value_t = CARD.weight_decay))]
    pub weight_decay: f64,
    /// The share of steps over which the learning rate rises, before it falls linearly to zero
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_WARMUP", default_value_t = CARD.warmup))]
    pub warmup: f64,
    /// Gradients with a larger norm are scaled down to this
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_MAX_GRAD_NORM", default_value_t = CARD.max_grad_norm))]
    pub max_grad_norm: f64,
    /// The dropout rate
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_DROPOUT", default_value_t = CARD.dropout))]
    pub dropout: f64,
    /// Seeds the choice and order of examples, dropout and the adapters
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_SEED", default_value_t = CARD.seed))]
    pub seed: u64,
    /// Steps between validations (by default an epoch)
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_VALIDATE_EVERY", value_name = "STEPS"))]
    pub validate_every: Option<NonZeroUsize>,
    /// The most examples to validate on
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_VALIDATE_ON", default_value_t = CARD.validate_on))]
    pub validate_on: usize,
    /// Steps between saves of the state that a stopped run resumes from
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_SAVE_EVERY", default_value_t = CARD.save_every))]
    #[serde(skip)]
    pub save_every: usize,
}

const CARD: Recipe = Recipe {
    lora: None,
    learning_rate: None,
    epochs: 3,
    examples: 100_000,
    batch_size: 16,
    weight_decay: 0.01,
    warmup: 0.05,
    max_grad_norm: 1.0,
    dropout: 0.1,
    seed: 42,
    validate_every: None,
    validate_on: 1000,
    save_every: 50,
};

impl Default for Recipe {
    fn default() -> Self {
        CARD
    }
}

impl Recipe {
    pub(super) fn check(&self) -> Result<()> {
        let counts = [self.epochs, self.examples, self.batch_size, self.validate_on, self.save_every];
        let rules = [
            (!counts.contains(&0), "counts of epochs, examples and steps must be at least 1"),
            (self.peak_rate() > 0.0 && self.peak_rate() <= 1.0, "the learning rate must be in (0, 1]"),
            ((0.0..=1.0).contains(&self.weight_decay), "the weight decay must be in [0, 1]"),
            ((0.0..=1.0).contains(&self.warmup), "the warm-up must be in [0, 1]"),
            ((0.0..1.0).contains(&self.dropout), "the dropout must be in [0, 1)"),
            (self.max_grad_norm > 0.0, "the gradient norm must be above 0"),
            (self.lora.is_none_or(|rank| rank.get() <= 1024), "the LoRA rank must be at most 1024"),
        ];
        match rules.iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(Error::Input(rule.to_string())),
            None => Ok(()),
        }
    }

    fn peak_rate(&self) -> f64 {
        // Adapters start at zero and are few, so they need far larger steps.
        self.learning_rate.unwrap_or(if self.lora.is_some() { 1e-3 } else { 1e-4 })
    }

    /// The learning rate of `step`, counted from zero, in a run of `steps`.
    pub(super) fn rate(&self, step: usize, steps: usize) -> f64 {
        let (step, steps) = (step as f64, steps as f64);
        let warm = (self.warmup * steps).ceil();
        self.peak_rate() * if step < warm { (step + 1.0) / warm } else { (steps - step) / (steps - warm) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_rises_for_a_twentieth_and_then_falls_linearly() {
        let recipe = Recipe { learning_rate: Some(1.0), ..Recipe::default() };
        assert_eq!([0, 1, 2, 21, 39].map(|step| recipe.rate(step, 40)), [0.5, 1.0, 1.0, 0.5, 1.0 / 38.0]);
    }
}
