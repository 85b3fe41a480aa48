//! Float loops written so that the compiler vectorises them inside [`super::Isa::vectorise`].

/// Partial results that a reduction keeps. It is fixed, so sums do not depend on the processor.
const LANES: usize = 16;

type Lanes = [f32; LANES];

/// Adding this to a small float rounds it to an integer, which lands in the low mantissa bits.
const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
fn fold(lanes: Lanes, join: impl Fn(f32, f32) -> f32) -> f32 {
    // If the compiler sees the tree below, it splits the caller's whole vectors to match it.
    let lanes = std::hint::black_box(lanes);
    let mut four = [0.0; 4];
    for (at, joined) in four.iter_mut().enumerate() {
        *joined = join(join(lanes[at], lanes[at + 8]), join(lanes[at + 4], lanes[at + 12]));
    }
    let four = std::hint::black_box(four);
    join(join(four[0], four[2]), join(four[1], four[3]))
}

/// Joins `map` of every value, starting from the neutral `start`.
#[inline(always)]
pub(crate) fn reduce(values: &[f32], start: f32, map: impl Fn(f32) -> f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = join(lanes[lane], map(chunk[lane]));
        }
    }
    let mut result = fold(lanes, &join);
    for value in rest {
        result = join(result, map(*value));
    }
    result
}

#[inline(always)]
pub(crate) fn add(a: f32, b: f32) -> f32 {
    a + b
}

/// Unlike `f32::max`, this is a single instruction.
#[inline(always)]
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(crate) fn max(values: &[f32]) -> f32 {
    reduce(values, f32::NEG_INFINITY, |value| value, larger)
}

#[inline(always)]
pub(crate) fn sum(values: &[f32]) -> f32 {
    reduce(values, 0.0, |value| value, add)
}

/// Partial sums of the products of `a` and `b`.
#[inline(always)]
pub(crate) fn products(a: &[f32], b: &[f32]) -> Lanes {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for ((lane, a), b) in lanes.iter_mut().zip(a_rest).zip(b_rest) {
        *lane = a * b;
    }
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    lanes
}

#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    fold(products(a, b), add)
}

/// Joins the two halves of `values`, lane by lane.
#[inline(always)]
pub(crate) fn halve(values: &[f32; 2 * LANES], join: impl Fn(f32, f32) -> f32) -> Lanes {
    let mut lanes = [0.0; LANES];
    for lane in 0..LANES {
        lanes[lane] = join(values[lane], values[LANES + lane]);
    }
    lanes
}

/// Sets each of `results` to the join of its `lanes`. Many short reductions are several times
/// faster together than one by one, because their last steps then fill whole vectors too.
#[inline(always)]
pub(crate) fn fold_each(results: &mut [f32], mut lanes: impl FnMut(usize) -> Lanes, join: impl Fn(f32, f32) -> f32) {
    const TOGETHER: usize = 32;
    let (mut wide, mut narrow) = ([[0.0; LANES]; TOGETHER], [0.0; 4 * TOGETHER]);
    for (group, results) in results.chunks_mut(TOGETHER).enumerate() {
        for (index, wide) in wide[..results.len()].iter_mut().enumerate() {
            *wide = lanes(group * TOGETHER + index);
        }
        quarter(wide[..results.len()].as_flattened(), &mut narrow, &join);
        quarter(&narrow, results, &join);
    }
}

#[inline(always)]
fn quarter(values: &[f32], results: &mut [f32], join: impl Fn(f32, f32) -> f32) {
    // With its length hidden, the loop is vectorised as a loop instead of being unrolled.
    let fours = std::hint::black_box(values.as_chunks::<4>().0);
    for (result, four) in results.iter_mut().zip(fours) {
        *result = join(join(four[0], four[1]), join(four[2], four[3]));
    }
}

/// The nearest integer, for values below 2²².
#[inline(always)]
pub(crate) fn round(value: f32) -> i32 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}

/// `e^x` to about one part in 10⁷. It saturates at `e^±60`, so that products with its result
/// neither overflow nor become subnormal, which is slow.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    // ln 2 in two parts, the first so short that multiples of it are exact.
    const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    let x = x.clamp(-60.0, 60.0);
    let power = round(x * std::f32::consts::LOG2_E);
    let rest = x - power as f32 * LN_2[0] - power as f32 * LN_2[1];
    let mut series = 1.0 / 5040.0;
    for factorial in [720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series * rest + 1.0 / factorial;
    }
    series * f32::from_bits((power.wrapping_add(127) as u32) << 23)
}

/// The sum of `e^(logit - peak)`.
#[inline(always)]
pub(crate) fn mass(logits: &[f32], peak: f32) -> f32 {
    let mut total = 0.0;
    // In pieces, so that thousands of tiny terms are not lost against one large partial sum.
    for piece in logits.chunks(512) {
        total += reduce(
            piece,
            0.0,
            #[inline(always)]
            |logit| exp(logit - peak),
            add,
        );
    }
    total
}

/// Turns scores into probabilities.
#[inline(always)]
pub(crate) fn softmax(scores: &mut [f32]) {
    let peak = max(scores);
    for score in scores.iter_mut() {
        *score = exp(*score - peak);
    }
    let scale = sum(scores).recip();
    for score in scores {
        *score *= scale;
    }
}

/// The tanh form of GELU is `x * sigmoid(GELU[0] * x + GELU[1] * x³)`.
pub(crate) const GELU: [f32; 2] = [1.595_769, 1.595_769 * 0.044_715];

/// What GELU multiplies `x` by.
#[inline(always)]
pub(crate) fn gelu_factor(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x * (GELU[0] + GELU[1] * x * x)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_and_gelu_agree_with_the_standard_library() {
        for x in (-6000..6000).map(|step| step as f32 / 100.0) {
            let wide = f64::from(x);
            assert!((f64::from(exp(x)) / wide.exp() - 1.0).abs() < 3e-7, "exp({x})");
            let inner = (2.0 / std::f64::consts::PI).sqrt() * (wide + 0.044_715 * wide.powi(3));
            let factor = 0.5 * (1.0 + inner.tanh());
            assert!((f64::from(gelu_factor(x)) - factor).abs() < 3e-7, "gelu({x})");
        }
    }
}
