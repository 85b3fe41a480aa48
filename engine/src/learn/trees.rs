//! Gradient-boosted symmetric trees, which answer in a few table lookups a row.

use hessboost::config::{GrowPolicy, MaxDeltaStep};
use hessboost::objective::{CustomLoss, GradPair};
use hessboost::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Examples, Task, sigmoid, softmax};
use crate::error::Result;

/// Rows scored at a time. hessboost spreads a larger batch over threads, which a request should not wait for.
const BATCH: usize = 240;

/// hessboost scores this many rows at once by table, and walks the trees for any left over, which is far slower.
const LANES: usize = 16;

/// How trees are grown.
#[derive(Clone, Copy, Debug)]
pub struct Boosting {
    /// How many trees.
    pub rounds: usize,
    /// The splits in each.
    pub depth: usize,
    /// How much of its step each tree takes.
    pub learning_rate: f64,
    /// The L2 penalty on leaves, in units of the loss's curvature.
    pub penalty: f64,
    /// The share of the features that each tree may use.
    pub features: f64,
    /// Seeds that choice.
    pub seed: u64,
}

/// A trained set of trees. It holds only feature numbers, thresholds and leaf values.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>", into = "Vec<u8>")]
pub struct Trees {
    model: BoostedModel,
    bytes: Vec<u8>,
}

impl TryFrom<Vec<u8>> for Trees {
    type Error = HessboostError;

    fn try_from(bytes: Vec<u8>) -> std::result::Result<Self, HessboostError> {
        Ok(Self { model: BoostedModel::decode(&bytes, ModelFormat::Binary)?, bytes })
    }
}

impl From<Trees> for Vec<u8> {
    fn from(trees: Trees) -> Self {
        trees.bytes
    }
}

/// Log loss for a forecast. For a list, the cross-entropy between the softmax of its margins and its right answer.
fn loss(examples: &Examples) -> CustomLoss {
    let (task, questions): (_, Vec<_>) = (examples.task, examples.questions().collect());
    CustomLoss::new("tagweave", 1, move |margins, labels, _, out| {
        let pair = |mass: f32, chance: f32, label: f32| {
            GradPair::new(mass * chance - label, (mass * chance * (1.0 - chance)).max(1e-9))
        };
        if task == Task::Forecast {
            (out.iter_mut().zip(margins).zip(labels))
                .for_each(|((out, &margin), &label)| *out = pair(1.0, sigmoid(margin), label));
            return;
        }
        let mut chances = margins.to_vec();
        for rows in &questions {
            softmax(&mut chances[rows.clone()]);
            let mass = labels[rows.clone()].iter().sum();
            rows.clone().for_each(|row| out[row] = pair(mass, chances[row], labels[row]));
        }
    })
}

impl Trees {
    /// Fits trees to what `base`, if given, leaves unexplained.
    pub fn fit(examples: &Examples, base: Option<&Self>, boosting: Boosting) -> Result<Self> {
        let mut start = examples.offsets.clone();
        if let Some(base) = base {
            base.add_margins(&examples.values, &mut start)?;
        }
        let matrix = DMatrix::from_dense(&examples.values, examples.labels.len(), examples.columns.len())?;
        let matrix = matrix.with_labels(&examples.labels)?.with_base_margin(&start)?;
        let parameters = TrainingParams::builder()
            .objective(Objective::Custom(std::sync::Arc::new(loss(examples))))
            .tree_method(TreeMethod::Hist)
            .grow_policy(GrowPolicy::Symmetric)
            .max_depth(boosting.depth)
            .max_bin(64)
            .eta(boosting.learning_rate)
            .lambda(boosting.penalty)
            .min_child_weight(0.0)
            // A rare, strong signal would otherwise overshoot in its first trees.
            .max_delta_step(MaxDeltaStep::Bounded(2.0))
            .colsample_bytree(boosting.features)
            .seed(boosting.seed)
            .build()?;
        let model = train(&parameters, &matrix, boosting.rounds)?;
        Ok(Self { bytes: model.encode(ModelFormat::Binary)?, model })
    }

    /// How many features a row has.
    pub fn width(&self) -> usize {
        self.model.n_features()
    }

    /// The margin of each row.
    pub fn margins(&self, values: &[f32]) -> Result<Vec<f32>> {
        let mut margins = vec![0.0; values.len() / self.width()];
        self.add_margins(values, &mut margins)?;
        Ok(margins)
    }

    /// Adds each row's margin to `margins`.
    pub fn add_margins(&self, values: &[f32], margins: &mut [f32]) -> Result<()> {
        let (whole, rest) = values.split_at(margins.len() / LANES * LANES * self.width());
        let mut padded = rest.to_vec();
        padded.resize(rest.len().next_multiple_of(LANES * self.width()), 0.0);
        let mut margins = margins.iter_mut();
        for rows in [whole, &padded].into_iter().flat_map(|rows| rows.chunks(BATCH * self.width())) {
            let more = self.model.predict_margin_rows(rows, Iterations::Best)?;
            more.as_slice().iter().zip(&mut margins).for_each(|(more, margin)| *margin += more);
        }
        Ok(())
    }
}
