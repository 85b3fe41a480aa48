//! Arithmetic on a value for each topic, in blocks that the compiler keeps in vector registers.

use std::array::from_fn;

/// A block of topics.
pub(crate) type Lanes = [f32; LANES];
pub(crate) const LANES: usize = 8;

/// Evaluates the expression with `$blocks` as a constant if it is small, which unrolls its loops.
macro_rules! unrolled {
    ($blocks:ident => $work:expr) => {
        unrolled!($blocks => $work; 1 2 3 4)
    };
    ($blocks:ident => $work:expr; $($width:literal)*) => {
        match $blocks {
            $($width => {
                let $blocks = $width;
                $work
            })*
            _ => $work,
        }
    };
}
pub(super) use unrolled;

#[inline(always)]
pub(crate) fn dot(left: &[Lanes], right: &[Lanes]) -> f32 {
    total(left.iter().zip(right).map(|(left, right)| from_fn(|lane| left[lane] * right[lane])))
}

#[inline(always)]
pub(super) fn sum(row: &[Lanes]) -> f32 {
    total(row.iter().copied())
}

#[inline(always)]
pub(super) fn add_scaled(sums: &mut [Lanes], row: &[Lanes], factor: f32) {
    for (sum, row) in sums.iter_mut().zip(row) {
        *sum = from_fn(|lane| sum[lane] + row[lane] * factor);
    }
}

/// Adds in a fixed order, so that the result is the same with any width of register.
#[inline(always)]
fn total(blocks: impl Iterator<Item = Lanes>) -> f32 {
    let sums = blocks.reduce(|sums, block| from_fn(|lane| sums[lane] + block[lane])).unwrap_or_default();
    let half: [f32; LANES / 2] = from_fn(|lane| sums[lane] + sums[lane + LANES / 2]);
    (half[0] + half[2]) + (half[1] + half[3])
}
