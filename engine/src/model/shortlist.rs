//! Tags that are worth considering for anyone, and that only a pass over all tags can find.

use serde::{Deserialize, Serialize};

use crate::best::best_first;
use crate::clock::{DAY, Moment, fade};
use crate::ids::TagId;
use crate::index::{Bucket, Index, TagHistory};

pub const YEAR_IN_DAYS: u32 = 365;

/// Tags in each list: enough to be left with plenty after a busy user's own are taken out.
const LENGTH: usize = 1_500;

/// Each list has its best tag first.
#[derive(Default, Serialize, Deserialize)]
pub struct Shortlist {
    /// By their users in the last days.
    pub recent: Vec<TagId>,
    /// By how steadily people take them up.
    pub lasting: Vec<TagId>,
    /// By their users in the coming days one year ago.
    pub seasonal: Vec<TagId>,
}

impl Shortlist {
    pub fn of(index: &Index, now: Moment) -> Self {
        let today = now / DAY;
        // The tags of one person alone are most of them, and are for the other sources to find.
        let used: Vec<_> = index.tags.iter().filter(|(_, history)| history.users.len() > 1).collect();
        let list = |score: &dyn Fn(&TagHistory) -> f32| {
            best_first(used.iter().map(|&(tag, history)| (tag, score(history))))
                .take(LENGTH)
                .map(|(tag, _)| tag)
                .collect()
        };
        let faded = |history: &TagHistory, half_life: u32, count: fn(Bucket) -> f32| {
            let days = history.days.since((today + 1).saturating_sub(8 * half_life)).rev();
            days.map(|day| count(day) * fade(today.saturating_sub(day.at), [half_life])[0]).sum()
        };
        let year_ago = today.saturating_sub(YEAR_IN_DAYS);
        Self {
            recent: list(&|history| faded(history, 4, |day| day.users.last as f32)),
            lasting: list(&|history| faded(history, 45, |day| (day.users.first as f32).sqrt())),
            seasonal: list(&|history| {
                let days = history.days.between(year_ago.saturating_sub(1), year_ago + 9);
                days.map(|day| (day.users.all + day.users.first) as f32).sum()
            }),
        }
    }
}
