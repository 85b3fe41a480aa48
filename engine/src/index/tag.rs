//! One tag's public history.

use serde::{Deserialize, Serialize};

use super::Change;
use super::user::{Around, Neighbours};
use crate::clock::{DAY, HOUR, Moment};
use crate::ids::{PostId, UserId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Use {
    pub time: Moment,
    pub post: PostId,
    pub user: UserId,
}

/// How many distinct people used a tag in one hour or day.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Heads {
    pub all: u32,
    /// Those who never had before.
    pub first: u32,
    /// Those who have not since. Summed over a recent span, it counts each person once.
    pub last: u32,
}

/// A tag's counts for one hour or day.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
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

#[derive(Default, Serialize, Deserialize)]
pub struct TagHistory {
    /// Oldest first.
    pub uses: Vec<Use>,
    /// Everyone who has used it, under the time of their last use, oldest first.
    pub users: Vec<(Moment, UserId)>,
    /// The hours and the days in which it was used, oldest first.
    pub hours: Vec<Bucket>,
    pub days: Vec<Bucket>,
}

impl TagHistory {
    pub(super) fn change_use(&mut self, change: Change, this: Use, repost: bool, around: &Around) {
        change.in_sorted(&mut self.uses, this);
        if around.any.next.is_none() {
            change.latest(&mut self.users, this.user, around.any.previous, this.time);
        }
        for (buckets, width) in [(&mut self.hours, HOUR), (&mut self.days, DAY)] {
            let mut series = Series { buckets, width };
            let bucket = series.bucket(this.time);
            change.count(&mut bucket.uses);
            if repost {
                change.count(&mut bucket.reposts);
            } else {
                series.splice(change, this.time, around.written, |bucket| &mut bucket.writers);
            }
            series.splice(change, this.time, around.any, |bucket| &mut bucket.users);
            series.drop_if_empty(this.time);
        }
    }

    /// The uses from `since` on, oldest first.
    pub fn uses_since(&self, since: Moment) -> &[Use] {
        &self.uses[self.uses.partition_point(|one| one.time < since)..]
    }

    /// The hours that overlap the time from `since` on.
    pub fn hours_since(&self, since: Moment) -> &[Bucket] {
        from(&self.hours, since / HOUR)
    }

    /// The days from `first` to `last`, counted from the epoch.
    pub fn days_between(&self, first: u32, last: u32) -> &[Bucket] {
        let days = from(&self.days, first);
        &days[..days.partition_point(|bucket| bucket.at <= last)]
    }

    /// Its users from the most recent back, with the time of each one's last use.
    pub fn latest_users(&self) -> impl Iterator<Item = (Moment, UserId)> + '_ {
        self.users.iter().rev().copied()
    }
}

/// The buckets from `first` on. No two have the same number, so only the end need be searched.
fn from(buckets: &[Bucket], first: u32) -> &[Bucket] {
    let most = buckets.last().map_or(0, |last| (last.at + 1).saturating_sub(first)) as usize;
    let end = &buckets[buckets.len().saturating_sub(most)..];
    &end[end.partition_point(|bucket| bucket.at < first)..]
}

struct Series<'a> {
    buckets: &'a mut Vec<Bucket>,
    width: u32,
}

impl Series<'_> {
    fn find(&self, time: Moment) -> Result<usize, usize> {
        let at = time / self.width;
        match self.buckets.last() {
            Some(last) if last.at == at => Ok(self.buckets.len() - 1),
            _ => self.buckets.binary_search_by_key(&at, |bucket| bucket.at),
        }
    }

    fn bucket(&mut self, time: Moment) -> &mut Bucket {
        let index = self.find(time).unwrap_or_else(|index| {
            self.buckets.insert(index, Bucket { at: time / self.width, ..Bucket::default() });
            index
        });
        &mut self.buckets[index]
    }

    fn drop_if_empty(&mut self, time: Moment) {
        if let Some(index) = self.find(time).ok().filter(|&index| self.buckets[index].uses == 0) {
            self.buckets.remove(index);
        }
    }

    /// Head counts follow from the gaps between one person's uses, so a use replaces one gap with two.
    fn splice(&mut self, change: Change, time: Moment, around: Neighbours, heads: fn(&mut Bucket) -> &mut Heads) {
        let Neighbours { previous, next } = around;
        for (change, from, to) in
            [(change.opposite(), previous, next), (change, previous, Some(time)), (change, Some(time), next)]
        {
            if let Some(to) = to.filter(|to| from.is_none_or(|from| from / self.width != to / self.width)) {
                let heads = heads(self.bucket(to));
                change.count(&mut heads.all);
                if from.is_none() {
                    change.count(&mut heads.first);
                }
            } else if let (Some(from), None) = (from, to) {
                change.count(&mut heads(self.bucket(from)).last);
            }
        }
    }
}
