//! Intervals and significance. Both resample users, since one user's questions are not independent.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::corpus::Names;
use crate::report::Estimate;

const RESAMPLES: usize = 1_000;

/// With the observed signs, this makes 10,000 arrangements.
const SIGN_FLIPS: usize = 9_999;

/// The same resamples for every method and metric, so that differences between them are paired.
pub struct Resampler {
    /// For each question, its user's place among those asked.
    groups: Vec<usize>,
    users: usize,
    /// For each resample, how often it holds each user, and how many questions that makes.
    draws: Vec<(Vec<u8>, f64)>,
    seed: u64,
}

impl Resampler {
    /// `users` has the user of each question, and must not be empty.
    pub fn new(users: impl Iterator<Item = u32>, seed: u64) -> Self {
        let mut asked = indexmap::IndexSet::<u32, rustc_hash::FxBuildHasher>::default();
        let groups = users.map(|user| asked.insert_full(user).0).collect();
        let mut resampler = Self { groups, users: asked.len(), draws: Vec::new(), seed };
        let (sizes, mut random) = (resampler.by_user(std::iter::repeat(1.0)), ChaCha8Rng::seed_from_u64(seed));
        for _ in 0..RESAMPLES {
            let mut times = vec![0u8; sizes.len()];
            (0..sizes.len()).for_each(|_| times[random.random_range(0..sizes.len())] += 1);
            let questions = weighted(&times, &sizes);
            resampler.draws.push((times, questions));
        }
        resampler
    }

    pub fn users(&self) -> usize {
        self.users
    }

    fn by_user(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.users];
        self.groups.iter().zip(values).for_each(|(&user, value)| sums[user] += value);
        sums
    }

    /// The mean of one value for each question, with its percentile interval.
    pub fn mean(&self, values: &[f64]) -> Estimate {
        let sums = self.by_user(values.iter().copied());
        let means = self.draws.iter().map(|(times, questions)| weighted(times, &sums) / questions);
        estimate(values.iter().sum::<f64>() / values.len() as f64, means.collect())
    }

    /// The share of `catalogue` that is in some list. `is_listed` says which of the `tags` belong to it.
    pub fn coverage(&self, lists: &[Vec<u32>], tags: &Names, is_listed: impl Fn(u32) -> bool) -> Estimate {
        let catalogue = (0..tags.len() as u32).filter(|&tag| is_listed(tag)).count().max(1) as f64;
        let shown = lists.iter().zip(&self.groups).flat_map(|(list, &user)| list.iter().map(move |&tag| (tag, user)));
        let mut shown: Vec<_> = shown.filter(|&(tag, _)| is_listed(tag)).collect();
        shown.sort_unstable();
        shown.dedup();
        let audiences: Vec<_> = shown.chunk_by(|a, b| a.0 == b.0).collect();
        let covered = |times: &[u8]| audiences.iter().filter(|of| of.iter().any(|&(_, user)| times[user] > 0)).count();
        let shares: Vec<f64> = self.draws.iter().map(|(times, _)| covered(times) as f64 / catalogue).collect();
        // A resample leaves out a third of the users and so always covers less. Only its spread is of use.
        let value = audiences.len() as f64 / catalogue;
        let bias = shares.iter().sum::<f64>() / RESAMPLES as f64 - value;
        estimate(value, shares.into_iter().map(|share| (share - bias).clamp(0.0, 1.0)).collect())
    }

    /// The two-sided chance of a mean difference this large, if each user's could as well have had the other sign.
    pub fn p_value(&self, differences: &[f64]) -> f64 {
        let mut sums = self.by_user(differences.iter().copied());
        sums.retain(|&sum| sum != 0.0);
        // The margin keeps rounding from breaking a tie.
        let observed = sums.iter().sum::<f64>().abs() - 1e-9;
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let mut flipped = |sums: &[f64]| {
            let signs: u64 = random.random();
            sums.iter().enumerate().map(|(bit, sum)| f64::from_bits(sum.to_bits() ^ signs >> bit << 63)).sum::<f64>()
        };
        let as_large = (0..SIGN_FLIPS).filter(|_| sums.chunks(64).map(&mut flipped).sum::<f64>().abs() >= observed);
        (as_large.count() + 1) as f64 / (SIGN_FLIPS + 1) as f64
    }
}

fn weighted(times: &[u8], values: &[f64]) -> f64 {
    times.iter().zip(values).map(|(&times, value)| f64::from(times) * value).sum()
}

fn estimate(value: f64, mut resampled: Vec<f64>) -> Estimate {
    resampled.sort_unstable_by(f64::total_cmp);
    let tail = RESAMPLES / 40;
    Estimate { value, low: resampled[tail], high: resampled[RESAMPLES - 1 - tail] }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn half_width(estimate: Estimate) -> f64 {
        (estimate.high - estimate.low) / 2.0
    }

    #[test]
    fn the_interval_of_a_fair_coin_is_the_textbook_one() {
        let tosses: Vec<f64> = (0..400).map(|toss| f64::from(toss % 2)).collect();
        let mean = Resampler::new(0..400, 0).mean(&tosses);
        assert_eq!(mean.value, 0.5);
        assert!((half_width(mean) - 1.96 * 0.5 / 20.0).abs() < 0.006, "{mean:?}");
    }

    #[test]
    fn asking_the_same_users_again_does_not_narrow_the_interval() {
        let tosses: Vec<f64> = (0..1600).map(|toss| f64::from(toss % 2)).collect();
        let mean = Resampler::new((0..1600).map(|toss| toss % 100), 0).mean(&tosses);
        assert!((half_width(mean) - 1.96 * 0.5 / 10.0).abs() < 0.012, "{mean:?}");
    }

    #[test]
    fn equal_wins_and_losses_give_the_sign_test() {
        // Nine wins of ten: 2 × (1 + 10) / 1024.
        let mut differences = [1.0; 10];
        differences[3] = -1.0;
        let resampler = Resampler::new(0..10, 0);
        assert!((resampler.p_value(&differences) - 22.0 / 1024.0).abs() < 0.005);
        assert_eq!(resampler.p_value(&[0.0; 10]), 1.0);
    }
}
