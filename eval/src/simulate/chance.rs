//! Random draws that are a function of what they are for, so that they need not be stored.

use rand::{Rng, SeedableRng, rngs::SmallRng};

/// What a generator decides. Each gives independent draws for the same number.
#[derive(Clone, Copy)]
pub(super) enum About {
    Profile,
    Habits,
    Followee,
    Appeal,
    Burst,
    Posting,
    Wording,
}

/// The generator for one thing, such as one user's profile.
pub(super) fn generator(seed: u64, about: About, number: u64) -> SmallRng {
    let stream = SmallRng::seed_from_u64(seed.rotate_left(8) ^ about as u64).random::<u64>();
    SmallRng::seed_from_u64(stream ^ number)
}

/// A rank below `count`, whose chance is about proportional to one over the rank.
pub(super) fn zipf(rng: &mut SmallRng, count: usize) -> usize {
    (((count + 1) as f64).powf(rng.random()) as usize - 1).min(count - 1)
}

/// A rank below `count`, whose chance is about proportional to one over its square root.
pub(super) fn skewed(rng: &mut SmallRng, count: usize) -> usize {
    (rng.random::<f64>().powi(2) * count as f64) as usize
}

/// One of the words, each as likely.
pub(super) fn pick(rng: &mut SmallRng, words: &[&'static str]) -> &'static str {
    words[rng.random_range(0..words.len())]
}
