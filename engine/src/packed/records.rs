//! Short lists of numbers, end to end, each number in as many bits as the largest of its list needs.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Table, prefetch};

/// Records start at multiples of this many bytes, so that 32 bits address 16 GiB.
const ALIGNMENT: usize = 4;

/// Every number is read as this many bytes, so that many follow the last record.
const WORD: usize = size_of::<u64>();

/// A record is its width in one byte, then its numbers, low bits first. The caller remembers its length.
#[derive(Clone, Serialize, Deserialize)]
pub struct Records(Table<(), u8>);

impl Default for Records {
    fn default() -> Self {
        Self::with_room(0)
    }
}

impl Records {
    fn with_room(bytes: usize) -> Self {
        let mut table = Table::with_room(bytes);
        table.grow(WORD);
        Self(table)
    }

    /// None, with room for as many as there are here.
    pub fn emptied(&self) -> Self {
        Self::with_room(self.0.len())
    }

    /// Returns where the record starts.
    pub fn push(&mut self, numbers: &[u32]) -> u32 {
        let width = (u32::BITS - numbers.iter().fold(0, |all, number| all | number).leading_zeros()) as usize;
        let start = self.0.len() - WORD;
        self.0.grow(start + (1 + (numbers.len() * width).div_ceil(8)).next_multiple_of(ALIGNMENT) + WORD);
        let bytes = &mut self.0.values_mut()[start..];
        bytes[0] = width as u8;
        for (&number, bit) in numbers.iter().zip((0..).map(|place| 8 + place * width)) {
            let word = word_at(bytes, bit / 8) | u64::from(number) << (bit % 8);
            bytes[bit / 8..][..WORD].copy_from_slice(&word.to_le_bytes());
        }
        u32::try_from(start / ALIGNMENT).expect("one process holds at most 16 GiB of posts' tags and terms")
    }

    /// A way to read the record at `start`, by the places of its numbers.
    #[inline]
    pub fn reader(&self, start: u32) -> impl Fn(usize) -> u32 + '_ {
        let bytes = &self.0.values()[start as usize * ALIGNMENT..];
        let width = usize::from(bytes[0]);
        let mask = (1 << width) - 1;
        move |place| {
            let bit = 8 + place * width;
            (word_at(bytes, bit / 8) >> (bit % 8) & mask) as u32
        }
    }

    #[inline]
    pub fn read(&self, start: u32, places: Range<usize>) -> impl Iterator<Item = u32> + '_ {
        places.map(self.reader(start))
    }

    /// Asks for a record of `len` numbers, which seldom take over three bytes each.
    #[inline]
    pub fn prefetch(&self, start: u32, len: usize) {
        let bytes = &self.0.values()[start as usize * ALIGNMENT..];
        [bytes.first(), bytes.get(3 * len)].into_iter().flatten().for_each(prefetch);
    }
}

#[inline]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(bytes[at..at + WORD].try_into().expect("the slice has that length"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn list() -> impl Strategy<Value = Vec<u32>> {
        (0..=32u32)
            .prop_flat_map(|shift| prop::collection::vec(any::<u32>().prop_map(move |n| n.unbounded_shr(shift)), 0..9))
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn lists_of_any_width_come_back(lists in prop::collection::vec(list(), 1..12)) {
            let mut records = Records::default();
            let starts: Vec<u32> = lists.iter().map(|list| records.push(list)).collect();
            for (list, start) in lists.iter().zip(starts) {
                prop_assert_eq!(&records.read(start, 0..list.len()).collect::<Vec<_>>(), list);
            }
        }
    }
}
