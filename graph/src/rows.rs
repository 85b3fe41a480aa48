//! Rows of any length in two flat arrays.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cache::{BEYOND_CACHE, prefetch};
use crate::entry::Entry;

/// Rows that a thread builds at a time: enough to pay for the hand-over, few enough to balance.
pub(crate) const ROWS_PER_TASK: usize = 128;
/// About how many entries wait in memory before they are joined, so that a large result is not held twice.
const ENTRIES_PER_WAVE: usize = 1 << 20;

/// A sparse matrix by rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rows<T = Entry> {
    ends: Vec<u32>,
    entries: Vec<T>,
}

impl<T: Copy + Default + Send> Rows<T> {
    /// Builds `count` rows in parallel, with `room` for their entries set aside so that none is moved.
    /// `fill` is given an empty row and working space from `scratch`, on whose earlier use the row must not depend.
    pub fn build_with<S: Send>(
        count: usize,
        room: usize,
        scratch: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, usize, &mut Vec<T>) + Sync,
    ) -> Self {
        let (mut rows, spare) = (Self::with_capacity(count, room), parking_lot::Mutex::new(Vec::new()));
        let starts: Vec<usize> = (0..count).step_by(ROWS_PER_TASK).collect();
        let room_per_task = (room / starts.len().max(1)).max(1);
        for wave in starts.chunks((ENTRIES_PER_WAVE / room_per_task).max(4 * rayon::current_num_threads())) {
            let task = |&start: &usize| {
                let reused = spare.lock().pop();
                let (mut space, mut row) = reused.unwrap_or_else(|| (scratch(), Vec::new()));
                let mut part = Self::with_capacity(ROWS_PER_TASK, room_per_task);
                for index in start..count.min(start + ROWS_PER_TASK) {
                    row.clear();
                    fill(&mut space, index, &mut row);
                    part.push(row.iter().copied());
                }
                spare.lock().push((space, row));
                part
            };
            wave.par_iter().map(task).collect::<Vec<_>>().into_iter().for_each(|part| rows.append(part));
        }
        rows.entries.shrink_to_fit();
        rows
    }

    /// As [`Self::build_with`], without working space.
    pub fn build(count: usize, room: usize, fill: impl Fn(usize, &mut Vec<T>) + Sync) -> Self {
        Self::build_with(count, room, || (), |(), index, row| fill(index, row))
    }

    /// Groups `(row, entry)` pairs by row, keeping their order. They are read twice.
    pub fn group<I: Iterator<Item = (u32, T)>>(count: usize, pairs: impl Fn() -> I) -> Self {
        let mut ends = vec![0u32; count];
        in_batches(pairs(), &mut ends, |batch, ends| batch.iter().for_each(|pair| ends[pair.0 as usize] += 1));
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut entries = vec![T::default(); total as usize];
        in_batches(pairs(), &mut ends, |batch, ends| {
            // All places are found before any is written to, so that the writes do not wait for each other.
            for (row, _) in &mut *batch {
                let end = &mut ends[*row as usize];
                *row = std::mem::replace(end, *end + 1);
            }
            batch.iter().for_each(|&(place, entry)| entries[place as usize] = entry);
        });
        Self { ends, entries }
    }

    pub fn with_capacity(rows: usize, entries: usize) -> Self {
        Self { ends: Vec::with_capacity(rows), entries: Vec::with_capacity(entries) }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.entries.extend(row);
        self.ends.push(self.entries.len() as u32);
    }

    pub fn append(&mut self, more: Self) {
        let base = self.entries.len() as u32;
        self.ends.extend(more.ends.iter().map(|end| base + end));
        self.entries.extend(more.entries);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The entries of all rows.
    pub fn entries(&self) -> &[T] {
        &self.entries
    }

    /// The row, which is empty past the last one.
    #[inline]
    pub fn row(&self, index: usize) -> &[T] {
        let Some(&end) = self.ends.get(index) else { return &[] };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.entries.get(start as usize..end as usize).unwrap_or_default()
    }

    /// Every `(row, entry)`.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, T)> {
        (0..self.len()).flat_map(|index| self.row(index).iter().map(move |&entry| (index as u32, entry)))
    }
}

/// Hands over `(row, entry)` pairs a few at a time, with their rows' `ends` in the cache.
fn in_batches<T: Copy + Default>(
    pairs: impl Iterator<Item = (u32, T)>,
    ends: &mut [u32],
    mut work: impl FnMut(&mut [(u32, T)], &mut [u32]),
) {
    const BATCH: usize = 512;
    let mut batch = [Default::default(); BATCH];
    let left = pairs.fold(0, |held, pair| {
        batch[held] = pair;
        if held + 1 < BATCH {
            return held + 1;
        }
        if ends.len() > BEYOND_CACHE {
            prefetch(batch.iter().map(|pair| ends[pair.0 as usize]));
        }
        work(&mut batch, ends);
        0
    });
    work(&mut batch[..left], ends);
}
