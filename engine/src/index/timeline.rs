//! Posts in order of time.

use serde::{Deserialize, Serialize};

use super::Change;
use crate::clock::Moment;
use crate::ids::PostId;
use crate::ledger::{Card, Cards};
use crate::packed::Sorted;

/// It holds only ids, and finds their times on their cards.
#[derive(Default, Serialize, Deserialize)]
pub struct Timeline(Sorted<PostId>);

impl Timeline {
    pub(super) fn change(&mut self, change: Change, cards: &Cards, post: PostId) {
        let place = (cards[post].time, post);
        change.in_runs(&mut self.0, post, |&other| (cards[other].time, other) < place);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.iter().count()
    }

    pub fn newest_first(&self) -> impl Iterator<Item = PostId> + '_ {
        self.0.iter().rev().copied()
    }

    pub fn cards_newest_first<'a>(&'a self, cards: &'a Cards) -> impl Iterator<Item = (PostId, &'a Card)> {
        self.newest_first().map(|post| (post, &cards[post]))
    }

    /// The posts from `time` on, oldest first.
    pub fn since<'a>(&'a self, cards: &'a Cards, time: Moment) -> impl Iterator<Item = &'a PostId> {
        self.0.around(move |&post| cards[post].time < time).1
    }

    pub fn count_since(&self, cards: &Cards, time: Moment) -> usize {
        self.since(cards, time).count()
    }

    /// The times of the first post and the last.
    pub fn span(&self, cards: &Cards) -> Option<(Moment, Moment)> {
        Some((cards[*self.0.iter().next()?].time, cards[self.newest_first().next()?].time))
    }
}
