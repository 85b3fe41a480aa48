//! One tag's public history.

use serde::{Deserialize, Serialize};

use super::Change;
use super::series::{Bucket, Buckets, Heads, Series};
use super::user::{Around, Neighbours};
use crate::clock::{DAY, HOUR, Moment};
use crate::ids::{PostId, UserId};
use crate::packed::prefetch;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Use {
    pub time: Moment,
    pub post: PostId,
    pub user: UserId,
}

#[derive(Default, Serialize, Deserialize)]
pub struct TagHistory {
    /// Oldest first.
    pub uses: Vec<Use>,
    /// Everyone who has used it, under the time of their last use, oldest first.
    pub users: Vec<(Moment, UserId)>,
    pub hours: Series,
    pub days: Series,
}

impl TagHistory {
    pub(super) fn change_use(&mut self, change: Change, this: Use, repost: bool, around: &Around) {
        change.in_sorted(&mut self.uses, this);
        if around.any.next.is_none() {
            change.latest(&mut self.users, this.user, around.any.previous, this.time);
        }
        for (series, width) in [(&mut self.hours, HOUR), (&mut self.days, DAY)] {
            series.change(this.time / width, |bucket| {
                change.count(&mut bucket.uses);
                if repost {
                    change.count(&mut bucket.reposts);
                }
            });
            if !repost {
                splice(series, width, change, this.time, around.written, |bucket| &mut bucket.writers);
            }
            splice(series, width, change, this.time, around.any, |bucket| &mut bucket.users);
        }
    }

    /// Asks for the places and lengths of its lists.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(&self.uses);
        prefetch(&self.users);
        prefetch(&self.hours);
        prefetch(&self.days);
    }

    /// The uses from `since` on, oldest first.
    pub fn uses_since(&self, since: Moment) -> &[Use] {
        &self.uses[self.uses.partition_point(|one| one.time < since)..]
    }

    /// The hours that overlap the time from `since` on.
    #[inline]
    pub fn hours_since(&self, since: Moment) -> impl Buckets {
        self.hours.since(since / HOUR)
    }

    /// Its users from the most recent back, with the time of each one's last use.
    pub fn latest_users(&self) -> impl Iterator<Item = (Moment, UserId)> + '_ {
        self.users.iter().rev().copied()
    }

    /// How many have used it from `since` on.
    pub fn users_since(&self, since: Moment) -> usize {
        self.users.len() - self.users.partition_point(|&(time, _)| time < since)
    }
}

/// Head counts follow from the gaps between one person's uses, so a use replaces one gap with two.
fn splice(
    series: &mut Series,
    width: u32,
    change: Change,
    time: Moment,
    Neighbours { previous, next }: Neighbours,
    heads: impl Fn(&mut Bucket) -> &mut Heads,
) {
    for (change, from, to) in
        [(change.opposite(), previous, next), (change, previous, Some(time)), (change, Some(time), next)]
    {
        if let Some(to) = to.filter(|to| from.is_none_or(|from| from / width != to / width)) {
            series.change(to / width, |bucket| {
                change.count(&mut heads(bucket).all);
                if from.is_none() {
                    change.count(&mut heads(bucket).first);
                }
            });
        } else if let (Some(from), None) = (from, to) {
            series.change(from / width, |bucket| change.count(&mut heads(bucket).last));
        }
    }
}
