//! The highest-scoring few of many.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

#[derive(Clone, Copy)]
struct Scored<K>(K, f32);

impl<K: Ord> Ord for Scored<K> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.1.total_cmp(&other.1).then_with(|| other.0.cmp(&self.0))
    }
}

impl<K: Ord> PartialOrd for Scored<K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K: Ord> PartialEq for Scored<K> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<K: Ord> Eq for Scored<K> {}

/// Which scores are positive cannot be foreseen, so they are picked without a branch.
fn positive<K: Copy>(scored: impl IntoIterator<Item = (K, f32)>) -> Vec<Scored<K>> {
    let mut all: Vec<_> = scored.into_iter().map(|(key, score)| Scored(key, score)).collect();
    let mut kept = 0;
    for at in 0..all.len() {
        let entry = all[at];
        all[kept] = entry;
        kept += usize::from(entry.1 > 0.0);
    }
    all.truncate(kept);
    all
}

/// The keys with a positive score, best first, ordered only as far as they are read. A tie goes to the lower
/// key, so the order in which they come does not matter.
pub fn best_first<K: Ord + Copy>(scored: impl IntoIterator<Item = (K, f32)>) -> impl Iterator<Item = (K, f32)> {
    let mut heap = BinaryHeap::from(positive(scored));
    std::iter::from_fn(move || heap.pop().map(|Scored(key, score)| (key, score)))
}

/// The `count` keys that [`best_first`] starts with, in no particular order.
pub fn best_of<K: Ord + Copy>(scored: impl IntoIterator<Item = (K, f32)>, count: usize) -> Vec<(K, f32)> {
    let mut all = positive(scored);
    if all.len() > count {
        all.select_nth_unstable_by(count, |a, b| b.cmp(a));
        all.truncate(count);
    }
    all.into_iter().map(|Scored(key, score)| (key, score)).collect()
}
