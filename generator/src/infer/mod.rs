//! Inference: encodes a batch of prompts, then lets beam search drive the decoder.

mod attention;
mod float;
mod pass;
mod rows;

pub(crate) use self::float::Float;
use self::pass::Pass;
pub(crate) use self::rows::Rows;
use crate::beam::{self, Beam, Choice, Choices, Decoder, Hypothesis};
use crate::checkpoint::{Checkpoint, Search, Stored};
use crate::error::Result;
use crate::t5::{T5, Tables};

/// The products with weights, which are all that differs between f32 and int8.
pub(crate) trait Arithmetic: Send {
    type Matrix: Send;

    fn project<const N: usize>(&mut self, rows: &Rows, matrices: [&Self::Matrix; N]) -> Result<[Rows; N]>;

    /// The output layer: each row's likeliest tokens, with their log-probabilities.
    fn choose(&mut self, rows: &Rows, choices: &mut [Choices]) -> Result<()>;
}

/// A loaded model of any precision.
pub(crate) trait Model: Send {
    /// The best sequence for each prompt.
    fn search(&mut self, prompts: &[Vec<u32>], settings: &Search) -> Result<Vec<Hypothesis>>;
}

/// A model with its working memory.
pub(crate) struct Engine<A: Arithmetic> {
    layers: T5<A::Matrix, Vec<f32>>,
    tables: Tables,
    output_scale: f32,
    pass: Pass<A>,
}

impl<A: Arithmetic> Engine<A> {
    pub(crate) fn new(
        Checkpoint { config, .. }: &Checkpoint,
        layers: T5<A::Matrix, Vec<f32>>,
        tables: Tables,
        arithmetic: A,
    ) -> Self {
        let pass = Pass::new(arithmetic, config);
        Self { layers, tables, output_scale: config.output_scale(), pass }
    }
}

impl<A: Arithmetic> Model for Engine<A> {
    fn search(&mut self, prompts: &[Vec<u32>], settings: &Search) -> Result<Vec<Hypothesis>> {
        self.pass.start_batch(prompts);
        // One prompt has rows enough to keep the processor busy, and alone it needs no padding.
        for prompt in prompts {
            let embedded = embed(&self.tables.source, prompt.iter().copied())?;
            self.layers.encode(&mut self.pass, embedded)?;
        }
        beam::search(self, prompts.len(), settings)
    }
}

impl<A: Arithmetic> Decoder for Engine<A> {
    fn step(&mut self, beams: &[Beam], choices: &mut [Choices]) -> Result<()> {
        self.pass.start_step(beams);
        let embedded = embed(&self.tables.target, beams.iter().map(|beam| beam.token))?;
        let mut rows = self.layers.decode(&mut self.pass, embedded)?;
        rows.values.iter_mut().for_each(|value| *value *= self.output_scale);
        self.pass.arithmetic.choose(&rows, choices)
    }
}

fn embed(table: &Stored, tokens: impl ExactSizeIterator<Item = u32>) -> Result<Rows> {
    let mut rows = Rows::new(tokens.len(), table.width());
    for (token, row) in tokens.zip(rows.iter_mut()) {
        table.read_rows(token as usize, row)?;
    }
    Ok(rows)
}

/// Keeps the `count` best of `choices`, in no particular order. Ties go to the lower token.
pub(crate) fn keep_best(choices: &mut Vec<Choice>, count: usize) {
    if count < choices.len() {
        choices.select_nth_unstable_by(count, Choice::best_first);
        choices.truncate(count);
    }
}
