//! The tagged posts that hold one term.

use serde::{Deserialize, Serialize};

use super::Change;
use crate::ids::PostId;

/// No request reads further back than this.
pub const POSTINGS_READ: usize = 8_000;

/// A list is cut back to the first of these when it reaches the second. The spare ones make up for deletions until the
/// next rebuild.
const KEPT: (usize, usize) = (9_000, 10_000);

#[derive(Default, Serialize, Deserialize)]
pub struct Postings {
    /// By id. Ids follow time, but for late arrivals since the last rebuild.
    pub newest: Vec<PostId>,
    /// How many more there are.
    older: u32,
}

impl Postings {
    pub fn total(&self) -> usize {
        self.newest.len() + self.older as usize
    }

    pub(super) fn change(&mut self, change: Change, post: PostId) {
        let is_older = match change {
            Change::Add => self.older > 0 && self.newest.first().is_some_and(|&first| post < first),
            Change::Remove => self.newest.binary_search(&post).is_err(),
        };
        if is_older {
            return change.count(&mut self.older);
        }
        change.in_sorted(&mut self.newest, post);
        if self.newest.len() == KEPT.1 {
            self.older += self.newest.drain(..KEPT.1 - KEPT.0).len() as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ids::Id;

    #[test]
    fn a_long_list_keeps_its_count_and_all_that_is_read() {
        let (mut postings, all) = (Postings::default(), 25_000);
        (0..all).for_each(|post| postings.change(Change::Add, PostId::new(post)));
        (0..all).step_by(10).for_each(|post| postings.change(Change::Remove, PostId::new(post)));
        postings.change(Change::Add, PostId::new(0));
        assert_eq!(postings.total(), all - all / 10 + 1);
        let left = (0..all).rev().filter(|post| post % 10 != 0).map(PostId::new);
        assert!(postings.newest.iter().rev().copied().take(POSTINGS_READ).eq(left.take(POSTINGS_READ)));
        assert!(postings.newest.len() < KEPT.1);
    }
}
