//! Adding to the index and removing from it, as one operation with a sign.

use std::collections::BTreeMap;

use crate::clock::Moment;
use crate::packed::{self, Sorted};

/// Whether a post is coming into the counts or leaving them.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Add,
    Remove,
}

impl Change {
    pub(super) fn opposite(self) -> Self {
        if self == Self::Add { Self::Remove } else { Self::Add }
    }

    pub(super) fn count(self, count: &mut u32) {
        if self == Self::Add { *count += 1 } else { *count -= 1 }
    }

    pub(super) fn in_map<K: Ord + Copy>(self, counts: &mut BTreeMap<K, u32>, key: K) {
        let count = counts.entry(key).or_default();
        self.count(count);
        if *count == 0 {
            counts.remove(&key);
        }
    }

    /// In a list by time of last use, moves `key` between its `previous` use, if any, and one at `time`.
    pub(super) fn latest<K: Ord + Copy>(
        self,
        list: &mut Vec<(Moment, K)>,
        key: K,
        previous: Option<Moment>,
        time: Moment,
    ) {
        if let Some(previous) = previous {
            self.opposite().in_sorted(list, (previous, key));
        }
        self.in_sorted(list, (time, key));
    }

    pub(super) fn in_sorted<T: Ord>(self, list: &mut Vec<T>, item: T) {
        // Nearly every post is the newest.
        let at = if list.last().is_none_or(|last| *last < item) {
            list.len()
        } else {
            list.partition_point(|other| *other < item)
        };
        if self == Self::Add { packed::insert(list, at, item) } else { drop(list.remove(at)) }
    }

    pub(super) fn in_runs<T: PartialEq>(self, list: &mut Sorted<T>, item: T, is_before: impl Fn(&T) -> bool) {
        if self == Self::Add { list.insert(item, is_before) } else { list.remove(is_before, |other| *other == item) }
    }
}
