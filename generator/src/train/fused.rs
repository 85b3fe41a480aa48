//! Operations with a backward pass of our own, where candle's is slow on a CPU.
//!
//! candle's own fused norm and softmax have no backward pass at all and silently cut the gradient,
//! so training never uses them. On a GPU these functions fall back to candle's plain operations.

use candle_core::{CpuStorage, CustomOp1, D, Layout, Result, Shape, Tensor};

use crate::simd::{Isa, math};

/// A result that is already computed, and the way from its gradient to its input's.
struct Known<F> {
    value: parking_lot::Mutex<Vec<f32>>,
    shape: Shape,
    backward: F,
}

impl<F: Fn(&Tensor, &Tensor, &Tensor) -> Result<Tensor>> CustomOp1 for Known<F> {
    fn name(&self) -> &'static str {
        "known"
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout) -> Result<(CpuStorage, Shape)> {
        Ok((CpuStorage::F32(std::mem::take(&mut self.value.lock())), self.shape.clone()))
    }

    fn bwd(&self, input: &Tensor, output: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        (self.backward)(&input.detach(), &output.detach(), gradient).map(Some)
    }
}

/// `backward` gets the input, the output and the output's gradient.
fn known(
    input: &Tensor,
    value: Vec<f32>,
    shape: &Shape,
    backward: impl Fn(&Tensor, &Tensor, &Tensor) -> Result<Tensor> + Send + Sync + 'static,
) -> Result<Tensor> {
    input.apply_op1(Known { value: value.into(), shape: shape.clone(), backward })
}

fn floats(tensor: &Tensor) -> Result<Vec<f32>> {
    tensor.flatten_all()?.to_vec1()
}

/// The values of `tensor` after `edit` has seen each row, along with that row's number.
#[inline(always)]
fn edit_rows(tensor: &Tensor, edit: impl Fn(usize, &mut [f32])) -> Result<Vec<f32>> {
    let (mut values, width) = (floats(tensor)?, tensor.dim(D::Minus1)?);
    Isa::chosen().vectorise(
        #[inline(always)]
        || {
            for (index, row) in values.chunks_exact_mut(width).enumerate() {
                edit(index, row);
            }
        },
    );
    Ok(values)
}

/// `gradient` after `edit` has seen each row, along with the same row of `other`.
#[inline(always)]
fn edit_gradient(gradient: &Tensor, other: &Tensor, edit: impl Fn(&mut [f32], &[f32])) -> Result<Tensor> {
    let other = floats(other)?;
    let values = edit_rows(
        gradient,
        #[inline(always)]
        |index, row| edit(row, &other[index * row.len()..][..row.len()]),
    )?;
    Tensor::from_vec(values, gradient.shape(), gradient.device())
}

/// `rows × weightᵀ`. candle would compute a frozen weight's gradient too, a third of all the work.
pub(super) fn project(rows: &Tensor, weight: &Tensor) -> Result<Tensor> {
    if weight.track_op() || !rows.device().is_cpu() {
        return rows.matmul(&weight.t()?);
    }
    let (product, weight) = (rows.detach().matmul(&weight.t()?)?, weight.clone());
    known(rows, floats(&product)?, product.shape(), move |_, _, gradient| gradient.matmul(&weight))
}

pub(super) fn gelu(rows: &Tensor) -> Result<Tensor> {
    if !rows.device().is_cpu() {
        return rows.gelu();
    }
    let value = edit_rows(
        rows,
        #[inline(always)]
        |_, row| {
            for x in row {
                *x *= math::gelu_factor(*x);
            }
        },
    )?;
    known(rows, value, rows.shape(), |input, _, gradient| {
        edit_gradient(
            gradient,
            input,
            #[inline(always)]
            |gradient, input| {
                for (gradient, x) in gradient.iter_mut().zip(input) {
                    let (factor, slope) = (math::gelu_factor(*x), math::GELU[0] + 3.0 * math::GELU[1] * x * x);
                    *gradient *= factor * (1.0 + x * (1.0 - factor) * slope);
                }
            },
        )
    })
}

pub(super) fn softmax(scores: &Tensor) -> Result<Tensor> {
    if !scores.device().is_cpu() {
        return candle_nn::ops::softmax(scores, D::Minus1);
    }
    let value = edit_rows(
        scores,
        #[inline(always)]
        |_, row| {
            math::softmax(row);
            // Products of such weights with gradients are subnormal, which slows every later step.
            row.iter_mut().for_each(|weight| *weight = if *weight < 1e-12 { 0.0 } else { *weight });
        },
    )?;
    known(scores, value, scores.shape(), |_, output, gradient| {
        edit_gradient(
            gradient,
            output,
            #[inline(always)]
            |gradient, weights| {
                let mean = math::dot(gradient, weights);
                for (gradient, weight) in gradient.iter_mut().zip(weights) {
                    *gradient = weight * (*gradient - mean);
                }
            },
        )
    })
}
