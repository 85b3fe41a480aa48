//! Where a history is cut into what is learned from and what is held out.

use tagweave_events::Time;

use crate::corpus::Corpus;
use crate::error::{Error, Result};
use crate::evaluation::{Evaluation, Protocol};
use crate::wording::counted;

pub const HOUR: i64 = 3_600;
pub const DAY: i64 = 24 * HOUR;
pub const WEEK: i64 = 7 * DAY;

/// A point in a replay. The count tells apart posts of the same instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// How many posts have been seen.
    pub posts: usize,
    pub time: Time,
}

impl Moment {
    pub fn at(seconds: i64, corpus: &Corpus) -> Self {
        let time = Time::from_seconds(seconds);
        Self { posts: corpus.before(time), time }
    }
}

/// Held-out spans of equal length, one after another, each starting with a rebuild. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Folds {
    pub start: i64,
    pub length: i64,
    pub count: i64,
}

impl Folds {
    pub fn of(corpus: &Corpus, evaluation: &Evaluation) -> Result<Self> {
        let mut times = corpus.posts.iter().filter(|post| post.public).map(|post| post.time.seconds());
        let too_little = |cause: String| Err(Error::TooLittleHistory(cause));
        let Some(first) = times.next() else { return too_little("there are no public posts".into()) };
        let last = times.next_back().unwrap_or(first);
        if corpus.posts.iter().all(|post| post.public_tags().is_empty()) {
            return too_little("no public post has a hashtag".into());
        }
        if evaluation.protocol == Protocol::Weekly {
            let count = i64::from(evaluation.weeks.max(1));
            let start = (last.div_euclid(DAY) + 1) * DAY - count * WEEK;
            if start <= first {
                let (days, weeks) =
                    (counted(((last - first) / DAY + 1) as usize, "day"), counted(count as usize, "week"));
                return too_little(format!(
                    "the posts span {days}, and none is earlier than the {weeks} held out; \
                     lower --weeks, or use --protocol period"
                ));
            }
            return Ok(Self { start, length: WEEK, count });
        }
        let periods = i64::from(evaluation.settings.periods);
        let length = (last + 1 - first) / periods;
        if length == 0 {
            return too_little(format!("the posts span under {periods} seconds, too short to cut into periods"));
        }
        Ok(Self { start: last + 1 - length, length, count: 1 })
    }

    pub fn end(&self) -> i64 {
        self.start + self.count * self.length
    }

    /// The start of each fold.
    pub fn cuts(self) -> impl Iterator<Item = i64> {
        (0..self.count).map(move |fold| self.start + fold * self.length)
    }
}

/// At most `most` of the items, evenly spread from the first to the last.
pub fn evenly_spread<T>(items: Vec<T>, most: usize) -> Vec<T> {
    if items.len() <= most {
        return items;
    }
    let step = (items.len() - 1) as f64 / (most.max(2) - 1) as f64;
    let mut places = (0..most).map(|nth| (nth as f64 * step).round_ties_even() as usize).peekable();
    items.into_iter().enumerate().filter_map(|(place, item)| places.next_if_eq(&place).map(|_| item)).collect()
}
