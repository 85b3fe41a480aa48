//! A sorted list that is as small as an array, and quick to change in the middle however long it grows.

use serde::{Deserialize, Serialize};

/// The most items in one run.
const RUN: usize = if cfg!(test) { 4 } else { 1_024 };

/// The caller keeps the order: each method takes a test that holds for the items before some place, and for no others.
/// So an item can be ordered by something that it does not hold.
#[derive(Clone, Serialize, Deserialize)]
pub enum Sorted<T> {
    Short(Vec<T>),
    /// Two runs or more, none of them empty.
    Long(Box<[Vec<T>]>),
}

impl<T> Default for Sorted<T> {
    fn default() -> Self {
        Self::Short(Vec::new())
    }
}

impl<T> Sorted<T> {
    fn runs(&self) -> &[Vec<T>] {
        match self {
            Self::Short(run) => std::slice::from_ref(run),
            Self::Long(runs) => runs,
        }
    }

    fn run_mut(&mut self, run: usize) -> &mut Vec<T> {
        match self {
            Self::Short(only) => only,
            Self::Long(runs) => &mut runs[run],
        }
    }

    fn change_runs(&mut self, change: impl FnOnce(&mut Vec<Vec<T>>)) {
        let mut runs = match std::mem::take(self) {
            Self::Short(run) => vec![run],
            Self::Long(runs) => runs.into_vec(),
        };
        runs.reserve_exact(1);
        change(&mut runs);
        *self = if runs.len() == 1 { Self::Short(runs.swap_remove(0)) } else { Self::Long(runs.into()) };
    }

    /// A run, and an offset in it.
    #[inline]
    fn place(&self, is_before: impl Fn(&T) -> bool) -> (usize, usize) {
        let (runs, last) = (self.runs(), self.runs().len() - 1);
        let is_past = |run: &Vec<T>| run.last().is_none_or(&is_before);
        // Most changes are at the end.
        if is_past(&runs[last]) {
            return (last, runs[last].len());
        }
        let run = runs[..last].partition_point(is_past);
        (run, runs[run].partition_point(&is_before))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Short(run) if run.is_empty())
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.runs().iter().flatten()
    }

    /// The items before a place, backwards, and those from it on.
    #[inline]
    pub fn around<F: Fn(&T) -> bool>(
        &self,
        is_before: F,
    ) -> (impl Iterator<Item = &T> + use<'_, T, F>, impl Iterator<Item = &T> + use<'_, T, F>) {
        let (runs, (run, at)) = (self.runs(), self.place(is_before));
        let (before, after) = runs[run].split_at(at);
        (
            before.iter().rev().chain(runs[..run].iter().flatten().rev()),
            after.iter().chain(runs[run + 1..].iter().flatten()),
        )
    }

    /// The first item from a place on.
    #[inline]
    pub fn at(&self, is_before: impl Fn(&T) -> bool) -> Option<&T> {
        let (run, at) = self.place(is_before);
        self.runs()[run].get(at)
    }

    pub fn insert(&mut self, item: T, is_before: impl Fn(&T) -> bool) {
        let (run, at) = self.place(is_before);
        let items = self.run_mut(run);
        super::insert(items, at, item);
        if items.len() > RUN {
            // A list that grows at its end is left with full runs.
            let rest = items.split_off(if at == RUN { RUN } else { RUN / 2 });
            items.shrink_to_fit();
            self.change_runs(|runs| runs.insert(run + 1, rest));
        }
    }

    /// Removes the first item from a place on, if it is the one that `is_it` looks for.
    pub fn remove(&mut self, is_before: impl Fn(&T) -> bool, is_it: impl Fn(&T) -> bool) {
        let (run, at) = self.place(is_before);
        let items = self.run_mut(run);
        if items.get(at).is_some_and(is_it) {
            items.remove(at);
            if items.is_empty() && matches!(self, Self::Long(_)) {
                self.change_runs(|runs| drop(runs.remove(run)));
            }
        }
    }
}

/// Items that carry their own order.
impl<T: Ord + Copy> Sorted<T> {
    pub fn add(&mut self, item: T) {
        self.insert(item, |other| *other < item);
    }

    pub fn discard(&mut self, item: T) {
        self.remove(|other| *other < item, |other| *other == item);
    }
}

/// Pairs, as a map from the first to several of the second.
impl<K: Ord + Copy, V: Copy> Sorted<(K, V)> {
    pub fn under(&self, key: K) -> impl Iterator<Item = V> + '_ {
        let (_, from) = self.around(move |pair| pair.0 < key);
        from.take_while(move |pair| pair.0 == key).map(|pair| pair.1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_behaves_like_a_sorted_array(changes in prop::collection::vec((prop::bool::weighted(0.55), 0..24u8), 0..200)) {
            let (mut sorted, mut plain) = (Sorted::default(), Vec::new());
            for (adds, item) in changes {
                if adds {
                    sorted.add(item);
                    plain.insert(plain.partition_point(|&other| other < item), item);
                } else {
                    sorted.discard(item);
                    plain.binary_search(&item).map(|at| plain.remove(at)).ok();
                }
                let (before, after) = plain.split_at(plain.partition_point(|&other| other < item));
                let around = sorted.around(|&other| other < item);
                prop_assert!(around.0.eq(before.iter().rev()) && around.1.eq(after) && sorted.iter().eq(&plain));
                prop_assert_eq!(sorted.at(|&other| other < item), after.first());
            }
        }
    }
}
