//! The quantised product with AVX-512 VNNI.
#![allow(unsafe_code, reason = "calling code for an instruction set that is detected at run time")]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::x86::{Kernel, PREFETCH_LINES, four};
use super::{Block, Line, Tile, lines_per_block};

/// Proof that the processor has AVX-512 with VNNI.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Avx512(());

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vnni");
        found.then_some(Self(()))
    }

    #[inline(always)]
    pub(super) fn vectorise<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512f,avx512bw")]
        fn run<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: only `detect` makes an `Avx512`, and it found these features.
        unsafe { run(work) }
    }
}

impl Kernel for Avx512 {
    #[inline(always)]
    fn multiply<const BITS: usize, const ROWS: usize>(self, panel: &[Line], rows: [&[Block]; ROWS]) -> [Tile; ROWS] {
        // SAFETY: only `detect` makes an `Avx512`, and it found the kernel's features.
        unsafe { kernel::<BITS, ROWS>(panel, rows) }
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
fn kernel<const BITS: usize, const ROWS: usize>(panel: &[Line], rows: [&[Block]; ROWS]) -> [Tile; ROWS] {
    let load = |line: &Line| -> __m512i {
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(line).wrapping_add(PREFETCH_LINES).cast());
        // SAFETY: both types are 64 bytes, and any bytes are a valid vector.
        unsafe { transmute::<Line, __m512i>(*line) }
    };
    let nibble = _mm512_set1_epi8(15);
    let mut totals = [[_mm512_setzero_ps(); 2]; ROWS];
    for (index, lines) in panel.chunks_exact(lines_per_block(BITS)).enumerate() {
        let mut sums = [[_mm512_setzero_si512(); 2]; ROWS];
        for row in 0..ROWS {
            sums[row] = [_mm512_set1_epi32(rows[row][index].correction); 2];
        }
        for group in 0..8 {
            let weights = if BITS == 8 {
                [load(&lines[1 + 2 * group]), load(&lines[2 + 2 * group])]
            } else {
                let both = load(&lines[1 + group]);
                let high = _mm512_srli_epi32::<4>(both);
                [_mm512_and_si512(both, nibble), _mm512_and_si512(high, nibble)]
            };
            for row in 0..ROWS {
                let inputs = _mm512_set1_epi32(four(&rows[row][index], group));
                for half in 0..2 {
                    sums[row][half] = _mm512_dpbusd_epi32(sums[row][half], weights[half], inputs);
                }
            }
        }
        let both = load(&lines[0]);
        let scales = [_mm512_slli_epi32::<16>(both), _mm512_and_si512(both, _mm512_set1_epi32(!0xffff))];
        for row in 0..ROWS {
            let input_scale = _mm512_set1_ps(rows[row][index].scale);
            for half in 0..2 {
                let scale = _mm512_mul_ps(_mm512_castsi512_ps(scales[half]), input_scale);
                let product = _mm512_mul_ps(_mm512_cvtepi32_ps(sums[row][half]), scale);
                totals[row][half] = _mm512_add_ps(totals[row][half], product);
            }
        }
    }
    // SAFETY: both types are 32 floats.
    totals.map(|total| unsafe { transmute::<[__m512; 2], Tile>(total) })
}
