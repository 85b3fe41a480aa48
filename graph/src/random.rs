//! Seeded choices that do not depend on the order in which threads make them.

use rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

/// A well-spread number for `value` under `seed`, by SplitMix64's finaliser.
pub(crate) fn hash(seed: u64, value: u64) -> u64 {
    let mut x = seed.wrapping_add(value.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// As [`hash`], from 0 up to but not including 1.
pub(crate) fn fraction(seed: u64, value: u64) -> f32 {
    (hash(seed, value) >> 40) as f32 / (1 << 24) as f32
}

/// The items in a random order.
pub(crate) fn shuffled<T>(items: impl IntoIterator<Item = T>, seed: u64) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    items
}
