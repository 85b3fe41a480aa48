//! Fine-tuning on candle, by the model card's recipe or with LoRA.

mod fused;
mod graph;
mod learner;
mod optimiser;
mod output;
mod parameters;
mod recipe;

use std::ops::ControlFlow;
use std::path::Path;

use candle_core::Device;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use self::graph::Dropout;
use self::learner::{Learner, Tokens};
use self::optimiser::AdamW;
use self::output::Output;
pub use self::recipe::Recipe;
use crate::checkpoint::Checkpoint;
use crate::dataset::Example;
use crate::error::{Error, Result};
use crate::generator::{Generator, Options};
use crate::hash::{hex, sha256};
use crate::hub::Source;
use crate::prompt::Vocabulary;
use crate::threads::thread_pool;

/// The card's limit on a target, in tokens, the end token included.
const MAX_TARGET_TOKENS: usize = 64;

/// How far a run is. F1 is the macro F1 on the validation examples.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Steps that are done.
    pub step: usize,
    /// Steps in the whole run.
    pub steps: usize,
    /// The loss of the latest step.
    pub loss: f64,
    /// The base model's F1.
    pub base_f1: f64,
    /// The F1 after the latest step, if that one was validated.
    pub last_f1: Option<f64>,
    /// The F1 of the model in the output folder.
    pub best_f1: Option<f64>,
    /// The step that model is from.
    pub best_step: usize,
}

/// A fine-tuning run.
#[derive(Debug, Clone, Copy)]
pub struct Training<'a> {
    /// The model to start from.
    pub base: &'a Source,
    /// Examples to learn from.
    pub train: &'a [Example],
    /// Examples to choose the best checkpoint by.
    pub validation: &'a [Example],
    /// The settings.
    pub recipe: &'a Recipe,
    /// The folder for the result: a new one, or that of a stopped run, which is then resumed.
    pub output: &'a Path,
    /// How to fetch the base model and validate. Training uses every core unless this says less.
    pub options: &'a Options,
}

impl Training<'_> {
    /// Trains, calling `watch` after every step. If that breaks, the run saves its state and stops.
    /// A run that is stopped or killed and then resumed ends with the very same weights.
    pub fn run(&self, mut watch: impl FnMut(&Report) -> ControlFlow<()>) -> Result<Report> {
        let recipe = self.recipe;
        recipe.check()?;
        if self.train.is_empty() || self.validation.is_empty() {
            return Err(Error::Input("training needs training and validation examples".into()));
        }
        let base = Checkpoint::open(&self.options.hub.fetch(self.base, self.options.progress)?)?;
        let output = Output::open(self.output, self.identity(&base)?)?;
        let vocabulary = base.vocabulary()?;
        let learner = Learner::load(&base, recipe.lora, self.random("adapters", 0), device()?)?;
        let optimiser = AdamW::new(&learner.parameters.trained)?;
        let pool = thread_pool(self.options.threads, usize::MAX)?;

        let examples = self.sample(self.train, recipe.examples);
        let per_epoch = examples.len().div_ceil(recipe.batch_size);
        let steps = per_epoch.saturating_mul(recipe.epochs);
        let mut report = match output.resume(&optimiser)? {
            Some(report) => report,
            None => Report { steps, base_f1: self.validate(&base.folder)?, ..Report::default() },
        };
        for epoch in report.step / per_epoch..recipe.epochs {
            let mut order = examples.clone();
            order.shuffle(&mut self.random("order", epoch));
            for batch in order.chunks(recipe.batch_size).skip(report.step % per_epoch) {
                let batch: Vec<_> = batch.iter().map(|it| tokens(it, &vocabulary, &base)).collect::<Result<_>>()?;
                let dropout = Dropout { rate: recipe.dropout, random: self.random("dropout", report.step) };
                report.loss = pool.install(|| -> Result<f64> {
                    let loss = learner.loss(&batch, dropout)?;
                    optimiser.step(&loss.backward()?, recipe, report.step, steps)?;
                    Ok(loss.to_scalar::<f32>()?.into())
                })?;
                report.step += 1;

                let every = recipe.validate_every.map_or(per_epoch, usize::from);
                report.last_f1 = None;
                if report.step.is_multiple_of(every) || report.step == steps {
                    output.save_candidate(&base, pool.install(|| learner.parameters.merged())?)?;
                    report.last_f1 = Some(self.validate(&output.work)?);
                    // A tie goes to the later model, which has the lower loss.
                    if report.last_f1 >= report.best_f1 {
                        output.promote(&base)?;
                        (report.best_f1, report.best_step) = (report.last_f1, report.step);
                    }
                }
                let stop = watch(&report).is_break();
                let due = report.last_f1.is_some() || report.step.is_multiple_of(recipe.save_every);
                if report.step < steps && (stop || due) {
                    output.save_state(&optimiser, &report)?;
                    if stop {
                        return Ok(report);
                    }
                }
            }
        }
        output.finish()?;
        Ok(report)
    }

    /// A generator of its own for each use, so that resuming needs no random state.
    fn random(&self, purpose: &str, number: usize) -> ChaCha8Rng {
        ChaCha8Rng::from_seed(sha256(format!("{} {purpose} {number}", self.recipe.seed)))
    }

    fn sample<'a>(&self, examples: &'a [Example], limit: usize) -> Vec<&'a Example> {
        let mut sample: Vec<_> = examples.iter().collect();
        sample.shuffle(&mut self.random("sample", 0));
        sample.truncate(limit);
        sample
    }

    fn identity(&self, base: &Checkpoint) -> Result<String> {
        let run = (self.recipe, self.train, self.validation, format!("{:?}", base.config), &base.tensors.stamp);
        Ok(hex(&sha256(serde_json::to_vec(&run).map_err(Error::compute)?)))
    }

    /// Scores the model in `folder` just as it would be served.
    fn validate(&self, folder: &Path) -> Result<f64> {
        let options = Options { quantised_cache: None, progress: false, ..self.options.clone() };
        let generator = Generator::load(&Source::Folder(folder.to_owned()), &options)?;
        let examples: Vec<_> = self.sample(self.validation, self.recipe.validate_on).into_iter().cloned().collect();
        Ok(generator.evaluate(&examples, false)?.macro_f1)
    }
}

fn tokens(example: &Example, vocabulary: &Vocabulary, base: &Checkpoint) -> Result<Tokens> {
    let tags: Vec<_> = example.tags.iter().map(|tag| format!("#{tag}")).collect();
    let (mut target, end) = (vocabulary.encode(&tags.join(" "))?, base.search.eos_token_id);
    target.pop_if(|token| *token == end);
    target.truncate(MAX_TARGET_TOKENS - 1);
    target.push(end);
    Ok(Tokens { source: vocabulary.prompt(&example.text)?, target })
}

/// The first GPU if the crate is built for one, and otherwise the CPU.
fn device() -> Result<Device> {
    Ok(match (cfg!(feature = "cuda"), cfg!(feature = "metal")) {
        (true, _) => Device::new_cuda(0)?,
        (_, true) => Device::new_metal(0)?,
        _ => Device::Cpu,
    })
}
