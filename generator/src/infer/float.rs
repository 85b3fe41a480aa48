//! f32 arithmetic on candle, which writes the same tokens as `transformers`.

use candle_core::{Device, Tensor};
use indicatif::ProgressBar;

use super::{Arithmetic, Engine, Rows, keep_best};
use crate::beam::{Choice, Choices};
use crate::checkpoint::{Checkpoint, Stored};
use crate::error::Result;
use crate::simd::{Isa, math};
use crate::t5::{Load, T5, Tables};

pub(crate) struct Float {
    output: Tensor,
}

struct Loader<'a>(&'a ProgressBar);

impl Load for Loader<'_> {
    type Matrix = Tensor;
    type Vector = Vec<f32>;

    fn matrix(&mut self, stored: &Stored) -> Result<Tensor> {
        self.0.inc(1);
        stored.tensor(&Device::Cpu)
    }

    fn vector(&mut self, stored: &Stored) -> Result<Vec<f32>> {
        stored.read()
    }
}

impl Float {
    pub(crate) fn load(checkpoint: &Checkpoint, progress: &ProgressBar) -> Result<Engine<Self>> {
        let mut loader = Loader(progress);
        let layers = T5::load(checkpoint, &mut loader)?;
        let tables = Tables::find(checkpoint)?;
        let output = loader.matrix(&tables.output)?;
        Ok(Engine::new(checkpoint, layers, tables, Self { output }))
    }
}

fn multiply(rows: &Rows, matrix: &Tensor, product: &mut Rows) -> Result<()> {
    let input = Tensor::from_slice(&rows.values, (rows.count(), rows.width), &Device::Cpu)?;
    // With the weights on the left, the product reads them where they lie instead of repacking.
    product.values = matrix.matmul(&input.t()?)?.t()?.flatten_all()?.to_vec1()?;
    product.width = matrix.dim(0)?;
    Ok(())
}

impl Arithmetic for Float {
    type Matrix = Tensor;

    fn project<const N: usize>(&mut self, rows: &Rows, matrices: [&Tensor; N]) -> Result<[Rows; N]> {
        let mut products = std::array::from_fn(|_| Rows::new(0, 0));
        for (matrix, product) in matrices.into_iter().zip(&mut products) {
            multiply(rows, matrix, product)?;
        }
        Ok(products)
    }

    fn choose(&mut self, rows: &Rows, choices: &mut [Choices]) -> Result<()> {
        let mut logits = Rows::new(0, 0);
        multiply(rows, &self.output, &mut logits)?;
        for (logits, Choices { wanted, best }) in logits.iter().zip(choices) {
            let peak = math::max(logits);
            let mass = Isa::chosen().vectorise(
                #[inline(always)]
                || math::mass(logits, peak),
            );
            let offset = mass.ln();
            let scores = logits.iter().map(|logit| logit - peak - offset);
            best.clear();
            best.extend((0..).zip(scores).map(|(token, score)| Choice { token, score }));
            keep_best(best, *wanted);
        }
        Ok(())
    }
}
