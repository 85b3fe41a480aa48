//! One user's history.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Change;
use crate::clock::Moment;
use crate::ids::{PostId, TagId};
use crate::ledger::Card;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Manner {
    Written,
    Reposted,
    /// In a post that is not public.
    Hidden,
}

type Key = (TagId, Manner, Moment, PostId);

/// The times of the same user's uses of a tag on either side of one use.
#[derive(Clone, Copy)]
pub(super) struct Neighbours {
    pub previous: Option<Moment>,
    pub next: Option<Moment>,
}

/// A use's neighbours among all public uses, and among those that are no reposts.
pub(super) struct Around {
    pub any: Neighbours,
    pub written: Neighbours,
}

#[derive(Default, Serialize, Deserialize)]
pub struct UserHistory {
    /// Their posts of every visibility, oldest first.
    pub posts: Vec<(Moment, PostId)>,
    /// Other people's public reposts of them and replies to them, oldest first.
    pub responses: Vec<(Moment, PostId)>,
    /// Each tag that they have used in public, under the time of its last use, oldest first.
    pub tags: Vec<(Moment, TagId)>,
    uses: BTreeSet<Key>,
}

impl UserHistory {
    /// Returns what the tag's public counts need, or `None` if the post is not public.
    pub(super) fn change_use(&mut self, change: Change, tag: TagId, post: PostId, card: &Card) -> Option<Around> {
        let manner = match (card.public, card.repost) {
            (false, _) => Manner::Hidden,
            (true, false) => Manner::Written,
            (true, true) => Manner::Reposted,
        };
        let key = (tag, manner, card.time, post);
        self.uses.remove(&key);
        let around = card.public.then(|| {
            let [written, reposted] =
                [Manner::Written, Manner::Reposted].map(|manner| self.neighbours((tag, manner, card.time, post)));
            let next = [written.next, reposted.next].into_iter().flatten().min();
            Around { any: Neighbours { previous: written.previous.max(reposted.previous), next }, written }
        });
        if change == Change::Add {
            self.uses.insert(key);
        }
        if let Some(Neighbours { previous, next: None }) = around.as_ref().map(|around| around.any) {
            change.latest(&mut self.tags, tag, previous, card.time);
        }
        around
    }

    fn neighbours(&self, key: Key) -> Neighbours {
        let time =
            |other: Option<&Key>| other.filter(|other| (other.0, other.1) == (key.0, key.1)).map(|other| other.2);
        Neighbours { previous: time(self.uses.range(..key).next_back()), next: time(self.uses.range(key..).next()) }
    }

    fn range(&self, tag: TagId, first: Manner, last: Manner) -> impl DoubleEndedIterator<Item = &Key> {
        self.uses.range((tag, first, 0, PostId(0))..=(tag, last, Moment::MAX, PostId(u32::MAX)))
    }

    pub fn has_used(&self, tag: TagId) -> bool {
        self.uses.range((tag, Manner::Written, 0, PostId(0))..).next().is_some_and(|key| key.0 == tag)
    }

    /// Their latest uses of a tag, up to `most` each of posts, reposts and posts that are not public.
    pub fn uses_of(&self, tag: TagId, most: usize) -> impl Iterator<Item = (Moment, PostId)> + '_ {
        let manners: &[Manner] =
            if self.has_used(tag) { &[Manner::Written, Manner::Reposted, Manner::Hidden] } else { &[] };
        manners
            .iter()
            .flat_map(move |&manner| self.range(tag, manner, manner).rev().take(most))
            .map(|key| (key.2, key.3))
    }

    /// Every tag that they have used, in public or not, in ascending order.
    pub fn used_tags(&self) -> impl Iterator<Item = TagId> + '_ {
        let after = |tag: u32| self.uses.range((TagId(tag), Manner::Written, 0, PostId(0))..).next().map(|key| key.0);
        std::iter::successors(after(0), move |tag| after(tag.0 + 1))
    }
}
