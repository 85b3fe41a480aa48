//! From floats to the blocks and panels that [`crate::simd`] multiplies.

use half::bf16;

use crate::simd::{BLOCK, Block, Isa, Line, lines_per_block, math};

/// Blocks of inputs that are quantised together.
const GROUP: usize = 16;
/// One level of an input, as a share of the largest in its block.
const LEVEL: f32 = 1.0 / 127.0;

/// Replaces `blocks` with rows of `width` values, for a product with `BITS`-bit weights.
pub(super) fn inputs<const BITS: usize>(values: &[f32], width: usize, blocks: &mut Vec<Block>) {
    let per_row = width.div_ceil(BLOCK);
    blocks.resize(values.len() / width * per_row, Block::default());
    Isa::chosen().vectorise(
        #[inline(always)]
        || {
            for (row, blocks) in values.chunks_exact(width).zip(blocks.chunks_exact_mut(per_row)) {
                let (whole, rest) = row.as_chunks::<BLOCK>();
                for (values, blocks) in whole.chunks(GROUP).zip(blocks.chunks_mut(GROUP)) {
                    input_blocks::<BITS>(values, blocks);
                }
                if !rest.is_empty() {
                    input_blocks::<BITS>(&[padded(rest)], &mut blocks[whole.len()..]);
                }
            }
        },
    );
}

#[inline(always)]
fn padded(values: &[f32]) -> [f32; BLOCK] {
    let mut block = [0.0; BLOCK];
    block[..values.len()].copy_from_slice(values);
    block
}

#[inline(always)]
fn input_blocks<const BITS: usize>(values: &[[f32; BLOCK]], blocks: &mut [Block]) {
    let (mut peaks, mut inverses, mut sums) = ([0.0; GROUP], [0.0; GROUP], [0.0; GROUP]);
    math::fold_each(
        &mut peaks[..values.len()],
        #[inline(always)]
        |index| math::halve(&values[index], |a, b| math::larger(a.abs(), b.abs())),
        math::larger,
    );
    for (peak, result) in peaks.iter().zip(&mut inverses) {
        *result = inverse(peak * LEVEL);
    }
    math::fold_each(
        &mut sums[..values.len()],
        #[inline(always)]
        |index| {
            let (mut rounded, mut levels, inverse) = (values[index], [0; BLOCK], inverses[index]);
            for (level, value) in levels.iter_mut().zip(&mut rounded) {
                let whole = math::round(*value * inverse);
                (*level, *value) = (whole as i8, whole as f32);
            }
            blocks[index].values = levels;
            math::halve(&rounded, math::add)
        },
        math::add,
    );
    for ((block, peak), sum) in blocks[..values.len()].iter_mut().zip(peaks).zip(sums) {
        block.scale = peak * LEVEL;
        block.correction = math::round(-sum) << (BITS - 1);
    }
}

#[inline(always)]
fn inverse(scale: f32) -> f32 {
    if scale.abs() >= f32::MIN_POSITIVE { scale.recip() } else { 0.0 }
}

/// Fills a zeroed `panel` from up to [`crate::simd::PANEL`] rows of `width` weights.
pub(super) fn panel<const BITS: usize>(weights: &[f32], width: usize, panel: &mut [Line]) {
    Isa::chosen().vectorise(
        #[inline(always)]
        || {
            for (output, row) in weights.chunks_exact(width).enumerate() {
                let (half, lane) = (output / 16, output % 16);
                let blocks = panel.chunks_exact_mut(lines_per_block(BITS));
                for (values, lines) in row.chunks(BLOCK).zip(blocks) {
                    let (scale, levels) = weight_block::<BITS>(&padded(values));
                    lines[0].as_chunks_mut().0[2 * lane + half] = scale.to_le_bytes();
                    for (group, four) in levels.as_chunks::<4>().0.iter().enumerate() {
                        let (line, shift) = if BITS == 8 { (2 * group + half, 0) } else { (group, 4 * half) };
                        let bytes = &mut lines[1 + line].as_chunks_mut().0[lane];
                        let merged = u32::from_le_bytes(*bytes) | u32::from_le_bytes(*four) << shift;
                        *bytes = merged.to_le_bytes();
                    }
                }
            }
        },
    );
}

/// A block's scale and stored levels. The weight farthest from zero goes to about the lowest
/// level, and of a few such scales the one with the least squared error wins.
#[inline(always)]
fn weight_block<const BITS: usize>(values: &[f32; BLOCK]) -> (bf16, [u8; BLOCK]) {
    let offset = 1 << (BITS - 1);
    // AVX2 cannot take the size of -128.
    let (lowest, highest) = ((-offset).max(-127), offset - 1);
    let level = |value: f32, inverse: f32| math::round(value * inverse).clamp(lowest, highest);
    let (top, bottom) = (math::max(values), -math::reduce(values, f32::MIN, |it| -it, math::larger));
    let extreme = if top > -bottom { top } else { bottom };
    let mut best = (f32::INFINITY, bf16::ZERO);
    for slack in [0.0, -0.8, -0.4, 0.4, 0.8] {
        let scale = bf16::from_f32(extreme / (lowest as f32 + slack));
        let (step, inverse) = (scale.to_f32(), inverse(scale.to_f32()));
        let mut errors = *values;
        for error in &mut errors {
            *error -= level(*error, inverse) as f32 * step;
        }
        let error = math::dot(&errors, &errors);
        if error < best.0 {
            best = (error, scale);
        }
    }
    let (inverse, mut levels) = (inverse(best.1.to_f32()), [0; BLOCK]);
    for (stored, value) in levels.iter_mut().zip(values) {
        *stored = (level(*value, inverse) + offset) as u8;
    }
    (best.1, levels)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::simd::PANEL;

    /// Checks every instruction set against the portable one, and that against plain floats.
    fn check<const BITS: usize>(tolerance: f32, mut draw: impl FnMut() -> f32) {
        for (rows, width, outputs) in [(1, 24, 32), (2, 32, 7), (3, 70, 17), (4, 64, 32), (9, 384, 32)] {
            let weights: Vec<f32> = (0..outputs * width).map(|_| draw()).collect();
            let values: Vec<f32> = (0..rows * width).map(|_| draw()).collect();
            let mut lines = vec![[0; 64]; usize::div_ceil(width, BLOCK) * lines_per_block(BITS)];
            let mut blocks = Vec::new();
            panel::<BITS>(&weights, width, &mut lines);
            inputs::<BITS>(&values, width, &mut blocks);
            let product = |isa: Isa| {
                let mut tiles = vec![[f32::NAN; PANEL]; rows];
                isa.multiply::<BITS>(&lines, &blocks, &mut tiles);
                tiles
            };
            let reference = product(Isa::Portable);
            for isa in Isa::available() {
                assert_eq!(product(isa), reference, "{isa:?}");
            }
            for (row, tile) in values.chunks(width).zip(reference) {
                for (weights, found) in weights.chunks(width).zip(tile) {
                    let terms = || row.iter().zip(weights).map(|(a, b)| a * b);
                    let (exact, size) = (terms().sum::<f32>(), terms().map(f32::abs).sum::<f32>());
                    assert!((found - exact).abs() <= tolerance * size, "{found} is not {exact}");
                }
            }
        }
    }

    #[test]
    fn every_instruction_set_gives_the_same_bits_close_to_the_float_product() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        check::<8>(0.01, || random.random_range(-3.0..3.0));
        check::<4>(0.1, || random.random_range(-3.0..3.0));
    }

    #[test]
    fn the_largest_levels_do_not_saturate_and_zeros_stay_zero() {
        let mut random = ChaCha8Rng::seed_from_u64(2);
        for value in [1.0, -1.0, 0.0] {
            check::<8>(0.01, || value);
            check::<4>(0.01, || value);
        }
        check::<8>(0.01, || if random.random() { 1.0 } else { -1.0 });
        check::<4>(0.1, || if random.random_bool(0.95) { 1.0 } else { -1.0 });
    }
}
