//! Matches one partition's groups with another's, by the users they share.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::structure::NONE;

/// Each pair of labels that share users, from the largest overlap down.
fn overlaps(left: &[u32], right: impl Iterator<Item = u32>) -> impl Iterator<Item = (u32, u32)> {
    let mut counts = FxHashMap::<(u32, u32), u32>::default();
    for pair in left.iter().copied().zip(right).filter(|pair| pair.0 != NONE && pair.1 != NONE) {
        *counts.entry(pair).or_default() += 1;
    }
    let mut pairs: Vec<_> = counts.into_iter().map(|(pair, count)| (Reverse(count), pair)).collect();
    pairs.sort_unstable();
    pairs.into_iter().map(|(_, pair)| pair)
}

/// An id for each of `count` groups. An earlier id goes to the group with most of its members,
/// unless that group has a better claim to another. The rest get ids that were not in use.
pub(crate) fn carry_ids(labels: &[u32], count: usize, previous: &[Option<u32>]) -> Vec<u32> {
    let (mut ids, mut given) = (vec![NONE; count], FxHashSet::default());
    for (group, id) in overlaps(labels, previous.iter().map(|id| id.unwrap_or(NONE))) {
        if ids[group as usize] == NONE && given.insert(id) {
            ids[group as usize] = id;
        }
    }
    let used: FxHashSet<u32> = previous.iter().flatten().copied().collect();
    let next = used.iter().max().map_or(0, |last| last.saturating_add(1));
    let unused = (next..NONE).chain(0..next).filter(|id| !used.contains(id));
    ids.iter_mut().filter(|id| **id == NONE).zip(unused).for_each(|(id, new)| *id = new);
    ids
}

/// Renames each of a period's groups after the stable group that most of its members are in.
pub(crate) fn rename_after(period: &mut [u32], stable: &[u32]) {
    let mut names = FxHashMap::default();
    for (group, name) in overlaps(period, stable.iter().copied()) {
        names.entry(group).or_insert(name);
    }
    period.iter_mut().for_each(|label| *label = names.get(label).copied().unwrap_or(NONE));
}
