//! The quantised product with AVX2.
//!
//! AVX2 multiplies bytes into 16-bit pairs that saturate. 8-bit weights therefore give their sign
//! to the inputs, so that a pair stays within 2 × 127², while 4-bit weights are so small that a
//! whole block, at most 16 × 15 × 127, adds up in 16 bits.
#![allow(unsafe_code, reason = "calling code for an instruction set that is detected at run time")]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::x86::{Kernel, PREFETCH_LINES, four};
use super::{Block, Line, PANEL, Tile, lines_per_block};

/// Proof that the processor has AVX2.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }

    #[inline(always)]
    pub(super) fn vectorise<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2")]
        fn run<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: only `detect` makes an `Avx2`, and it found AVX2.
        unsafe { run(work) }
    }
}

impl Kernel for Avx2 {
    #[inline(always)]
    fn multiply<const BITS: usize, const ROWS: usize>(self, panel: &[Line], rows: [&[Block]; ROWS]) -> [Tile; ROWS] {
        // SAFETY: only `detect` makes an `Avx2`, and it found AVX2.
        unsafe { kernel::<BITS, ROWS>(panel, rows) }
    }
}

#[target_feature(enable = "avx2")]
fn kernel<const BITS: usize, const ROWS: usize>(panel: &[Line], rows: [&[Block]; ROWS]) -> [Tile; ROWS] {
    let mut totals = [[_mm256_setzero_ps(); PANEL / 8]; ROWS];
    for (index, lines) in panel.chunks_exact(lines_per_block(BITS)).enumerate() {
        let blocks = rows.map(|row| &row[index]);
        for line in lines {
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(line).wrapping_add(PREFETCH_LINES).cast());
        }
        // A register holds half a line: 8 outputs from each half of the panel.
        for part in 0..2 {
            let sums = if BITS == 8 { bytes(lines, part, blocks) } else { nibbles(lines, part, blocks) };
            let both = load(&lines[0], part);
            let scales = [_mm256_slli_epi32::<16>(both), _mm256_and_si256(both, _mm256_set1_epi32(!0xffff))];
            for row in 0..ROWS {
                let input_scale = _mm256_set1_ps(blocks[row].scale);
                for half in 0..2 {
                    let scale = _mm256_mul_ps(_mm256_castsi256_ps(scales[half]), input_scale);
                    let product = _mm256_mul_ps(_mm256_cvtepi32_ps(sums[half][row]), scale);
                    let total = &mut totals[row][2 * half + part];
                    *total = _mm256_add_ps(*total, product);
                }
            }
        }
    }
    totals.map(cast)
}

/// A block's groups of four inputs. Their number is hidden from the compiler, which would unroll
/// the loop and run out of registers.
#[inline(always)]
fn groups() -> std::ops::Range<usize> {
    0..std::hint::black_box(8).min(8)
}

#[inline(always)]
fn load(line: &Line, part: usize) -> __m256i {
    cast(line.as_chunks::<32>().0[part])
}

#[inline]
#[target_feature(enable = "avx2")]
fn bytes<const ROWS: usize>(lines: &[Line], part: usize, blocks: [&Block; ROWS]) -> [[__m256i; ROWS]; 2] {
    let mut sums = [[_mm256_setzero_si256(); ROWS]; 2];
    for group in groups() {
        let signed =
            |half: usize| _mm256_xor_si256(load(&lines[1 + 2 * group + half], part), _mm256_set1_epi8(i8::MIN));
        let weights = [signed(0), signed(1)];
        for row in 0..ROWS {
            let inputs = _mm256_set1_epi32(four(blocks[row], group));
            for half in 0..2 {
                let pairs =
                    _mm256_maddubs_epi16(_mm256_abs_epi8(weights[half]), _mm256_sign_epi8(inputs, weights[half]));
                sums[half][row] = _mm256_add_epi32(sums[half][row], _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
            }
        }
    }
    sums
}

#[inline]
#[target_feature(enable = "avx2")]
fn nibbles<const ROWS: usize>(lines: &[Line], part: usize, blocks: [&Block; ROWS]) -> [[__m256i; ROWS]; 2] {
    let nibble = _mm256_set1_epi8(15);
    let mut sums = [[_mm256_setzero_si256(); ROWS]; 2];
    for group in groups() {
        let both = load(&lines[1 + group], part);
        let high = _mm256_srli_epi32::<4>(both);
        let weights = [_mm256_and_si256(both, nibble), _mm256_and_si256(high, nibble)];
        for row in 0..ROWS {
            let inputs = _mm256_set1_epi32(four(blocks[row], group));
            for half in 0..2 {
                let pairs = _mm256_maddubs_epi16(weights[half], inputs);
                sums[half][row] = _mm256_add_epi16(sums[half][row], pairs);
            }
        }
    }
    for half in &mut sums {
        for (sum, block) in half.iter_mut().zip(blocks) {
            let wide = _mm256_madd_epi16(*sum, _mm256_set1_epi16(1));
            *sum = _mm256_add_epi32(wide, _mm256_set1_epi32(block.correction));
        }
    }
    sums
}
