//! One user's history.

use serde::{Deserialize, Serialize};

use super::{Change, Timeline};
use crate::clock::Moment;
use crate::ids::{Id, PostId, TagId};
use crate::ledger::Cards;
use crate::packed::Sorted;

#[derive(Clone, Copy)]
enum Manner {
    Written,
    Reposted,
    /// In a post that is not public.
    Hidden,
}

/// A tag and a manner of using it, as one number that sorts by tag.
type Kind = u32;

fn kind(tag: TagId, manner: Manner) -> Kind {
    (tag.index() as u32) << 2 | manner as u32
}

fn tag_of(kind: Kind) -> TagId {
    TagId::new(kind as usize >> 2)
}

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
    /// Their posts of every visibility.
    pub posts: Timeline,
    /// Other people's public reposts of them and replies to them.
    pub responses: Timeline,
    /// Each tag that they have used in public, under the time of its last use, oldest first.
    pub tags: Vec<(Moment, TagId)>,
    /// By kind, then by time.
    uses: Sorted<(Kind, PostId)>,
}

impl UserHistory {
    /// Returns what the tag's public counts need, or `None` if the post is not public.
    pub(super) fn change_use(&mut self, change: Change, cards: &Cards, tag: TagId, post: PostId) -> Option<Around> {
        let card = &cards[post];
        let is_before = |wanted: Kind| {
            move |&(kind, other): &(Kind, PostId)| {
                kind < wanted || kind == wanted && (cards[other].time, other) < (card.time, post)
            }
        };
        let around = card.is_public().then(|| {
            let [written, reposted] = [Manner::Written, Manner::Reposted].map(|manner| {
                let wanted = kind(tag, manner);
                let (mut before, mut after) = self.uses.around(is_before(wanted));
                let time =
                    |found: Option<&(Kind, PostId)>| found.filter(|one| one.0 == wanted).map(|one| cards[one.1].time);
                Neighbours { previous: time(before.next()), next: time(after.find(|one| **one != (wanted, post))) }
            });
            let next = [written.next, reposted.next].into_iter().flatten().min();
            Around { any: Neighbours { previous: written.previous.max(reposted.previous), next }, written }
        });
        let manner = match (card.is_public(), card.is_repost()) {
            (false, _) => Manner::Hidden,
            (true, false) => Manner::Written,
            (true, true) => Manner::Reposted,
        };
        change.in_runs(&mut self.uses, (kind(tag, manner), post), is_before(kind(tag, manner)));
        if let Some(Neighbours { previous, next: None }) = around.as_ref().map(|around| around.any) {
            change.latest(&mut self.tags, tag, previous, card.time);
        }
        around
    }

    /// The first tag that they have used, from this number on.
    fn used_from(&self, tag: usize) -> Option<TagId> {
        let first = kind(TagId::new(tag), Manner::Written);
        self.uses.at(|one| one.0 < first).map(|one| tag_of(one.0))
    }

    pub fn has_used(&self, tag: TagId) -> bool {
        self.used_from(tag.index()) == Some(tag)
    }

    /// Their latest uses of a tag, up to `most` each of posts, reposts and posts that are not public.
    pub fn uses_of(&self, tag: TagId, most: usize) -> impl Iterator<Item = PostId> + '_ {
        let manners: &[Manner] =
            if self.has_used(tag) { &[Manner::Written, Manner::Reposted, Manner::Hidden] } else { &[] };
        manners.iter().flat_map(move |&manner| {
            let wanted = kind(tag, manner);
            let (before, _) = self.uses.around(move |one| one.0 <= wanted);
            before.take_while(move |one| one.0 == wanted).take(most).map(|one| one.1)
        })
    }

    /// Every tag that they have used, in public or not, in ascending order.
    pub fn used_tags(&self) -> impl Iterator<Item = TagId> + '_ {
        std::iter::successors(self.used_from(0), |tag| self.used_from(tag.index() + 1))
    }
}
