//! Trains an installation's own trees during the replay, and checks them on the held-out days.
//!
//! It trains as soon as those days begin, and keeps only the margins of their rows, so most examples are never in
//! memory together.

use super::lesson::Student;
use super::ranker::{Ranker, shipped};
use super::trust::{Trial, Trust};
use super::{Boosting, Examples, Task, Trees};
use crate::error::Result;
use crate::writer::TagWriter;

/// With fewer right answers than this to learn from, or to be checked on, the shipped trees serve alone.
const FEWEST_TO_TRAIN: usize = 300;
const FEWEST_TO_CHECK: usize = 30;

/// An installation's own trees only correct the shipped ones, so few and shallow ones do.
pub const OWN: Boosting = Boosting { rounds: 80, depth: 5, learning_rate: 0.08, penalty: 20.0, features: 0.4, seed: 0 };

pub struct Trainee {
    seed: u64,
    /// `None` once it has been trained on.
    training: Option<Examples>,
    own: Option<Trees>,
    /// The held-out questions without their features, and their margins by the shipped trees and with its own.
    held_out: Examples,
    by_shipped: Vec<f32>,
    with_own: Vec<f32>,
}

fn answers(examples: &Examples) -> usize {
    examples.labels.iter().filter(|&&label| label > 0.0).count()
}

impl Student for Trainee {
    fn study(&mut self, examples: Examples) -> Result<()> {
        self.training.iter_mut().for_each(|training| training.append(&examples));
        Ok(())
    }

    fn sit(&mut self, mut held_out: Examples) -> Result<()> {
        let shipped = shipped(held_out.task);
        if let Some(training) = self.training.take().filter(|training| answers(training) >= FEWEST_TO_TRAIN) {
            self.own = Some(Trees::fit(&training, Some(shipped), Boosting { seed: self.seed, ..OWN })?);
        }
        let values = std::mem::take(&mut held_out.values);
        let mut margins = shipped.margins(&values)?;
        self.by_shipped.extend(&margins);
        if let Some(own) = &self.own {
            own.add_margins(&values, &mut margins)?;
        }
        self.with_own.extend(margins);
        self.held_out.append(&held_out);
        Ok(())
    }
}

impl Trainee {
    pub fn new(task: Task, seed: u64) -> Self {
        let (training, held_out) = (Some(Examples::new(task)), Examples::new(task));
        Self { seed, training, own: None, held_out, by_shipped: Vec::new(), with_own: Vec::new() }
    }

    /// The ranker that should serve: with its own trees only if they did no worse.
    pub fn graduate(self, generator: Option<&dyn TagWriter>, trials: &[Trial]) -> Ranker {
        let Self { own, held_out, by_shipped, with_own, .. } = self;
        let (task, checked) = (held_out.task, answers(&held_out) >= FEWEST_TO_CHECK);
        let (shipped, trained) = (held_out.score(&by_shipped), held_out.score(&with_own));
        tracing::debug!(?task, ?shipped, ?trained, "checked on the held-out days");
        let own = own.filter(|_| checked && trained.loss <= shipped.loss);
        let (scores, margins) = if own.is_some() { (trained, with_own) } else { (shipped, by_shipped) };
        let trust = generator.map_or(Trust::untested(task), |mt5| Trust::earned(mt5, trials, &held_out, &margins));
        Ranker { task, own, held_out: checked.then_some(scores), trust }
    }
}
