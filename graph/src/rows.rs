//! Sparse rows of `(id, weight)` in two flat arrays, and the sums that build them.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// An id and its weight.
pub(crate) type Entry = (u32, f32);

/// Rows that a thread builds at a time: enough to pay for the hand-over, few enough to balance.
const ROWS_PER_TASK: usize = 128;
/// Tasks whose output waits in memory before it is joined, so that a large result is not held twice.
const TASKS_PER_WAVE: usize = 512;

/// A sparse matrix by rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rows {
    ends: Vec<u32>,
    entries: Vec<Entry>,
}

impl Rows {
    /// Builds `count` rows in parallel. `fill` is given an empty row and working space from
    /// `scratch`, on whose earlier use the row must not depend.
    pub fn build_with<S: Send>(
        count: usize,
        scratch: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, usize, &mut Vec<Entry>) + Sync,
    ) -> Self {
        let (mut rows, spare) = (Self::default(), parking_lot::Mutex::new(Vec::new()));
        let starts: Vec<usize> = (0..count).step_by(ROWS_PER_TASK).collect();
        for wave in starts.chunks(TASKS_PER_WAVE) {
            let task = |&start: &usize| {
                let reused = spare.lock().pop();
                let mut space = reused.unwrap_or_else(&scratch);
                let (mut part, mut row) = (Self::default(), Vec::new());
                for index in start..count.min(start + ROWS_PER_TASK) {
                    row.clear();
                    fill(&mut space, index, &mut row);
                    part.push(row.iter().copied());
                }
                spare.lock().push(space);
                part
            };
            for part in wave.par_iter().map(task).collect::<Vec<_>>() {
                let base = rows.entries.len() as u32;
                rows.ends.extend(part.ends.iter().map(|end| base + end));
                rows.entries.extend(part.entries);
            }
        }
        rows.entries.shrink_to_fit();
        rows
    }

    /// As [`Self::build_with`], without working space.
    pub fn build(count: usize, fill: impl Fn(usize, &mut Vec<Entry>) + Sync) -> Self {
        Self::build_with(count, || (), |(), index, row| fill(index, row))
    }

    /// Groups `(row, entry)` pairs by row, keeping their order. They are read twice.
    pub fn group<I: Iterator<Item = (u32, Entry)>>(count: usize, pairs: impl Fn() -> I) -> Self {
        let mut ends = vec![0u32; count];
        pairs().for_each(|(row, _)| ends[row as usize] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut entries = vec![(0, 0.0); total as usize];
        pairs().for_each(|(row, entry)| {
            let end = &mut ends[row as usize];
            entries[*end as usize] = entry;
            *end += 1;
        });
        Self { ends, entries }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Entry>) {
        self.entries.extend(row);
        self.ends.push(self.entries.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The number of entries in all rows.
    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// The row, which is empty past the last one.
    #[inline]
    pub fn row(&self, index: usize) -> &[Entry] {
        let Some(&end) = self.ends.get(index) else { return &[] };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.entries.get(start as usize..end as usize).unwrap_or_default()
    }

    /// Every `(row, id, weight)`.
    pub fn triples(&self) -> impl Iterator<Item = (u32, u32, f32)> + Clone {
        (0..self.len()).flat_map(|r| self.row(r).iter().map(move |&(id, w)| (r as u32, id, w)))
    }

    pub fn transposed(&self, columns: usize) -> Self {
        Self::group(columns, || self.triples().map(|(row, id, weight)| (id, (row, weight))))
    }
}

/// Sums positive weights by id, and is emptied in time proportional to the ids it holds.
pub(crate) struct Tally {
    sums: Vec<f32>,
    ids: Vec<u32>,
    held: usize,
}

impl Tally {
    pub fn new(ids: usize) -> Self {
        Self { sums: vec![0.0; ids], ids: vec![0; ids + 1], held: 0 }
    }

    #[inline]
    pub fn add(&mut self, id: u32, weight: f32) {
        // Whether an id is new cannot be predicted, so this is written without a branch.
        let sum = &mut self.sums[id as usize];
        self.ids[self.held] = id;
        self.held += usize::from((*sum == 0.0) & (weight > 0.0));
        *sum += weight;
    }

    #[inline]
    pub fn get(&self, id: u32) -> f32 {
        self.sums[id as usize]
    }

    /// The sums in order of first appearance. Reading them all empties the tally.
    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = Entry> {
        let (held, sums) = (std::mem::take(&mut self.held), &mut self.sums);
        self.ids[..held].iter().map(|&id| (id, std::mem::take(&mut sums[id as usize])))
    }
}

/// Orders positive weights from the heaviest, and equal ones by id.
fn rank(&(id, weight): &Entry) -> u64 {
    u64::from(!weight.to_bits()) << 32 | u64::from(id)
}

/// Keeps the `most` heaviest entries, in no particular order.
pub(crate) fn keep_heaviest(row: &mut Vec<Entry>, most: usize) {
    if row.len() > most {
        row.select_nth_unstable_by_key(most, rank);
        row.truncate(most);
    }
}

/// Keeps the `most` heaviest entries, heaviest first.
pub(crate) fn keep_ranked(row: &mut Vec<Entry>, most: usize) {
    keep_heaviest(row, most);
    row.sort_unstable_by_key(rank);
}

/// Sorts by id and sums the weights of equal ids.
pub(crate) fn merge_equal(row: &mut Vec<Entry>) {
    row.sort_unstable_by_key(|&(id, weight)| u64::from(id) << 32 | u64::from(weight.to_bits()));
    row.dedup_by(|next, kept| {
        let equal = next.0 == kept.0;
        if equal {
            kept.1 += next.1;
        }
        equal
    });
}

/// The entries with their weights multiplied by `factor`, less any that this leaves weightless.
pub(crate) fn scaled(row: &[Entry], factor: f32) -> impl Iterator<Item = Entry> {
    row.iter().map(move |&(id, weight)| (id, weight * factor)).filter(|entry| entry.1 > 0.0)
}

/// The entries scaled so that their weights sum to `total`.
pub(crate) fn shared_out(row: &[Entry], total: f32) -> impl Iterator<Item = Entry> {
    scaled(row, total / row.iter().map(|entry| entry.1).sum::<f32>())
}
