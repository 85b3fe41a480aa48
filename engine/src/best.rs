//! The highest-scoring few of many.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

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

/// The keys with a positive score, best first, ordered only as far as they are read. A tie goes to the lower
/// key, so the order in which they come does not matter.
pub fn best_first<K: Ord>(scored: impl IntoIterator<Item = (K, f32)>) -> impl Iterator<Item = (K, f32)> {
    let mut heap: BinaryHeap<_> =
        scored.into_iter().filter(|(_, score)| *score > 0.0).map(|(key, score)| Scored(key, score)).collect();
    std::iter::from_fn(move || heap.pop().map(|Scored(key, score)| (key, score)))
}

/// The `count` keys that [`best_first`] starts with, in no particular order.
pub fn best_of<K: Ord + Copy>(scored: impl IntoIterator<Item = (K, f32)>, count: usize) -> Vec<(K, f32)> {
    let mut all: Vec<_> = scored.into_iter().filter(|(_, score)| *score > 0.0).collect();
    if all.len() > count {
        all.select_nth_unstable_by(count, |a, b| Scored(b.0, b.1).cmp(&Scored(a.0, a.1)));
        all.truncate(count);
    }
    all
}
