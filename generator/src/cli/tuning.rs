//! `generator prepare`, `generator train` and `generator evaluate`.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{ModelArgs, Print, model};
use crate::progress::{Unit, progress_bar};
use crate::{DEFAULT_MODEL, Dataset, Example, Options, Recipe, Report, Result, Source, Training};

/// Steps between lines of progress when standard error is not a terminal.
const LOG_EVERY: usize = 10;

/// Fine-tune the generator on your own posts
#[derive(Debug, Subcommand)]
pub enum GeneratorCommand {
    /// Clean the public posts, and split them into training, validation and test files
    Prepare(PrepareArgs),
    /// Fine-tune a model on prepared files; repeat the command to resume after a stop
    Train(TrainArgs),
    /// Score a model's tags against the authors' own
    Evaluate(EvaluateArgs),
}

/// The flags of `generator prepare`.
#[derive(Debug, Args)]
pub struct PrepareArgs {
    /// The data folder whose public posts are used
    #[arg(long, env = "TAGWEAVE_DATA", value_name = "DIR")]
    pub data: PathBuf,
    /// The folder to write train.jsonl, validation.jsonl and test.jsonl into
    #[arg(long, env = "TAGWEAVE_DATASET", value_name = "DIR")]
    dataset: PathBuf,
    /// Seeds the split
    #[arg(long, env = "TAGWEAVE_SEED", default_value_t = Recipe::default().seed)]
    seed: u64,
    #[command(flatten)]
    print: Print,
}

impl PrepareArgs {
    /// The caller reads [`PrepareArgs::data`], and gives the text and tags of each public post.
    pub fn run(&self, posts: impl IntoIterator<Item = (String, Vec<String>)>) -> Result<()> {
        let dataset = Dataset::prepare(posts, self.seed);
        dataset.write(&self.dataset)?;
        self.print.figures(&dataset.counts)
    }
}

/// The flags of `generator train`.
#[derive(Debug, Args)]
pub struct TrainArgs {
    /// The folder that `prepare` wrote
    #[arg(long, env = "TAGWEAVE_DATASET", value_name = "DIR")]
    dataset: PathBuf,
    /// The folder to write the model into
    #[arg(long, env = "TAGWEAVE_OUT", value_name = "DIR")]
    out: PathBuf,
    /// The model to start from: a Hugging Face id[@revision] or a folder
    #[arg(long, env = "TAGWEAVE_BASE", value_name = "MODEL", default_value = DEFAULT_MODEL)]
    #[arg(value_parser = model)]
    base: Source,
    #[command(flatten)]
    recipe: Recipe,
    #[command(flatten)]
    print: Print,
}

impl TrainArgs {
    /// Trains, with progress on standard error.
    pub fn run(&self, options: Options) -> Result<()> {
        let training = Training {
            base: &self.base,
            train: &Example::read_all(&self.dataset.join(Dataset::TRAIN))?,
            validation: &Example::read_all(&self.dataset.join(Dataset::VALIDATION))?,
            recipe: &self.recipe,
            output: &self.out,
            options: &Options { progress: true, ..options },
        };
        let mut bar = None;
        let report = training.run(|&Report { step, steps, loss, base_f1, last_f1, .. }| {
            let bar = bar.get_or_insert_with(|| {
                progress_bar(true, "training", steps as u64, Unit::Items).with_position(step as u64)
            });
            bar.set_position(step as u64);
            bar.set_message(format!("loss {loss:.3}"));
            let line = format!("step {step} of {steps}: loss {loss:.3}");
            if let Some(f1) = last_f1 {
                bar.suspend(|| eprintln!("{line}, validation F1 {f1:.4} (at the start {base_f1:.4})"));
            } else if bar.is_hidden() && step.is_multiple_of(LOG_EVERY) {
                eprintln!("{line}");
            }
            ControlFlow::Continue(())
        })?;
        drop(bar);
        self.print.figures(&report)
    }
}

/// The flags of `generator evaluate`.
#[derive(Debug, Args)]
pub struct EvaluateArgs {
    /// The folder that `prepare` wrote, whose test file is used, or a file of {"text", "tags"} lines
    #[arg(long, env = "TAGWEAVE_DATASET", value_name = "PATH")]
    dataset: PathBuf,
    /// Score only this many examples, from the start of the file
    #[arg(long, env = "TAGWEAVE_EXAMPLES", value_name = "N")]
    examples: Option<NonZeroUsize>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    print: Print,
}

impl EvaluateArgs {
    /// Prints the model card's metrics.
    pub fn run(&self, options: Options) -> Result<()> {
        let path = &self.dataset;
        let mut examples = Example::read_all(&if path.is_dir() { path.join(Dataset::TEST) } else { path.clone() })?;
        examples.truncate(self.examples.map_or(usize::MAX, usize::from));
        self.print.figures(&self.model.load(options)?.evaluate(&examples, true)?)
    }
}
