//! The chance of growth at a steady rate.

use crate::learn::sigmoid;

/// The chance that a Poisson count with this mean reaches `needed`.
pub fn poisson_tail(mean: f32, needed: u32) -> f32 {
    if needed > 60 || mean > 60.0 {
        // The logistic curve stands in for the normal one, which the count is close to by now.
        return sigmoid(1.7 * (mean - needed as f32 + 0.5) / (mean + 1e-3).sqrt());
    }
    let terms = (1..needed).scan(1.0, |term: &mut f64, count| {
        *term *= f64::from(mean) / f64::from(count);
        Some(*term)
    });
    (1.0 - f64::from(-mean).exp() * (1.0 + terms.sum::<f64>())).max(0.0) as f32
}

/// The uses that the next hour needs in order to count as growth.
pub fn needed(last_hour: usize) -> u32 {
    (3 * last_hour as u32).div_ceil(2).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_poisson_tail_matches_the_tables() {
        assert!((poisson_tail(2.0, 1) - 0.8647).abs() < 1e-4);
        assert!((poisson_tail(2.0, 4) - 0.1429).abs() < 1e-4);
        assert!((poisson_tail(100.0, 111) - 0.147).abs() < 0.01);
    }
}
