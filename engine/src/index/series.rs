//! A tag's counts by hour or by day.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::packed;

/// How many distinct people used a tag in one hour or day.
#[derive(Clone, Copy, Default)]
pub struct Heads {
    pub all: u32,
    /// Those who never had before.
    pub first: u32,
    /// Those who have not since. Summed over a recent span, it counts each person once.
    pub last: u32,
}

/// A tag's counts for one hour or day.
#[derive(Clone, Copy, Default)]
pub struct Bucket {
    /// Hours or days since the epoch.
    pub at: u32,
    /// Posts and reposts.
    pub uses: u32,
    pub reposts: u32,
    /// People who posted or reposted it.
    pub users: Heads,
    /// People who wrote it in a post of their own.
    pub writers: Heads,
}

type Row<Count> = (u32, [Count; 8]);

impl<Count: Into<u32>> From<Row<Count>> for Bucket {
    #[inline]
    fn from((at, counts): Row<Count>) -> Self {
        let [uses, reposts, users @ .., all, first, last] = counts.map(Into::into);
        let users = Heads { all: users[0], first: users[1], last: users[2] };
        Self { at, uses, reposts, users, writers: Heads { all, first, last } }
    }
}

impl Bucket {
    fn counts(self) -> [u32; 8] {
        let Self { uses, reposts, users, writers, .. } = self;
        [uses, reposts, users.all, users.first, users.last, writers.all, writers.first, writers.last]
    }
}

/// The buckets that have any use, oldest first. Nearly every tag's counts fit a byte each.
#[derive(Serialize, Deserialize)]
pub enum Series {
    Quiet(Vec<Row<u8>>),
    Busy(Vec<Row<u32>>),
}

impl Default for Series {
    fn default() -> Self {
        Self::Quiet(Vec::new())
    }
}

/// Some buckets in a row.
pub trait Buckets: DoubleEndedIterator<Item = Bucket> + ExactSizeIterator + Clone {}

impl<I: DoubleEndedIterator<Item = Bucket> + ExactSizeIterator + Clone> Buckets for I {}

impl Series {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Quiet(rows) => rows.len(),
            Self::Busy(rows) => rows.len(),
        }
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Bucket {
        match self {
            Self::Quiet(rows) => rows[index].into(),
            Self::Busy(rows) => rows[index].into(),
        }
    }

    #[inline]
    fn among(&self, indices: Range<usize>) -> impl Buckets {
        indices.map(|index| self.get(index))
    }

    /// How many are before `at`. No two have the same number, so only the end need be searched.
    #[inline]
    fn count_before(&self, at: u32) -> usize {
        let most = self.last().map_or(0, |last| (last.at + 1).saturating_sub(at)) as usize;
        let skipped = self.len().saturating_sub(most);
        skipped
            + match self {
                Self::Quiet(rows) => rows[skipped..].partition_point(|row| row.0 < at),
                Self::Busy(rows) => rows[skipped..].partition_point(|row| row.0 < at),
            }
    }

    #[inline]
    pub fn last(&self) -> Option<Bucket> {
        self.len().checked_sub(1).map(|index| self.get(index))
    }

    /// Asks for up to `most` of the newest.
    #[inline]
    pub fn prefetch(&self, most: usize) {
        match self {
            Self::Quiet(rows) => packed::prefetch_end(rows, most),
            Self::Busy(rows) => packed::prefetch_end(rows, most),
        }
    }

    /// Up to `most` of the newest, oldest first.
    #[inline]
    pub fn newest(&self, most: usize) -> impl Buckets {
        self.among(self.len().saturating_sub(most)..self.len())
    }

    #[inline]
    pub fn since(&self, first: u32) -> impl Buckets {
        self.among(self.count_before(first)..self.len())
    }

    #[inline]
    pub fn between(&self, first: u32, last: u32) -> impl Buckets {
        self.among(self.count_before(first)..self.count_before(last + 1))
    }

    /// The bucket at `at`, which is empty if the tag had no use then.
    pub fn at(&self, at: u32) -> Bucket {
        self.found(self.count_before(at), at)
    }

    fn found(&self, index: usize, at: u32) -> Bucket {
        let bucket = self.among(index..self.len()).next();
        bucket.filter(|bucket| bucket.at == at).unwrap_or(Bucket { at, ..Bucket::default() })
    }

    /// Changes the bucket at `at`. One that is left with no use goes.
    pub(super) fn change(&mut self, at: u32, change: impl FnOnce(&mut Bucket)) {
        fn put<Count>(rows: &mut Vec<Row<Count>>, index: usize, row: Row<Count>, is_empty: bool) {
            match rows.get_mut(index).filter(|old| old.0 == row.0) {
                Some(_) if is_empty => drop(rows.remove(index)),
                Some(old) => *old = row,
                None => packed::insert(rows, index, row),
            }
        }
        let index = self.count_before(at);
        let mut bucket = self.found(index, at);
        change(&mut bucket);
        let (counts, is_empty) = (bucket.counts(), bucket.counts() == [0; 8]);
        if matches!(self, Self::Quiet(_)) && counts.iter().any(|&count| count > u8::MAX.into()) {
            *self = Self::Busy(self.since(0).map(|bucket| (bucket.at, bucket.counts())).collect());
        }
        match self {
            Self::Quiet(rows) => put(rows, index, (at, counts.map(|count| count as u8)), is_empty),
            Self::Busy(rows) => put(rows, index, (at, counts), is_empty),
        }
    }
}
