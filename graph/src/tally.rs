//! Sums of weights by id, for one row after another.

use crate::cache::{BEYOND_CACHE, prefetch};
use crate::entry::Entry;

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

    /// Gets ready to add to these ids.
    #[inline]
    pub fn prefetch(&self, ids: impl Iterator<Item = u32>) {
        if self.sums.len() > BEYOND_CACHE {
            prefetch(ids.map(|id| self.get(id).to_bits()));
        }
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

/// A [`Tally`] for a few ids out of many. It is a hash table, and so stays in the nearest cache.
pub(crate) struct SparseTally {
    slots: Tally,
    /// The id in each slot. It is empty if there are so few ids that each is its own slot.
    owners: Vec<u32>,
}

impl SparseTally {
    /// It holds at `most` so many of the `ids` at a time.
    pub fn new(ids: usize, most: usize) -> Self {
        // A collision is a mispredicted branch, so the table is kept nearly empty.
        const SLOTS_PER_ID: usize = 32;
        let slots = (most * SLOTS_PER_ID).next_power_of_two();
        let (slots, owners) = if ids <= slots.max(BEYOND_CACHE) { (ids, Vec::new()) } else { (slots, vec![0; slots]) };
        Self { slots: Tally::new(slots), owners }
    }

    #[inline]
    pub fn add_all(&mut self, entries: impl Iterator<Item = Entry>) {
        let Some(mask) = (self.owners.len() as u32).checked_sub(1) else {
            return entries.for_each(|(id, weight)| self.slots.add(id, weight));
        };
        entries.for_each(|(id, weight)| {
            // The factor scatters runs of ids.
            let mut slot = id.wrapping_mul(0x9e37_79b9) & mask;
            // The slot has another owner and a sum, tested in one branch.
            while (self.owners[slot as usize] ^ id).min(self.slots.get(slot).to_bits()) != 0 {
                slot = (slot + 1) & mask;
            }
            self.owners[slot as usize] = id;
            self.slots.add(slot, weight);
        });
    }

    /// As [`Tally::drain`].
    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = Entry> {
        self.slots.drain().map(|(slot, sum)| (self.owners.get(slot as usize).copied().unwrap_or(slot), sum))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_that_want_the_same_slot_keep_their_own_sums() {
        let mut tally = SparseTally::new(1 << 30, 3);
        for ids in [[5, 5 + (1 << 20), 5 + (1 << 21)], [5 + (1 << 21), 0, 5]] {
            tally.add_all([0, 1, 0, 2, 1].map(|at| ids[at]).into_iter().zip([1.0, 2.0, 4.0, 8.0, 16.0]));
            assert_eq!(tally.drain().collect::<Vec<_>>(), [(ids[0], 5.0), (ids[1], 18.0), (ids[2], 8.0)]);
        }
    }
}
