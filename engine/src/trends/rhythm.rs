//! A tag's daily and weekly rhythm.

use crate::clock::{HOUR, Moment, fade};
use crate::features::Rows;
use crate::features::Source::{Popular, Season};
use crate::index::{Bucket, TagHistory};

/// The latest hours of use that are read.
const HOURS: usize = 240;

/// How the tag has behaved at this hour on earlier days, and whether its hours come in runs.
pub fn describe_rhythm(now: Moment, history: &TagHistory, rows: &mut Rows) {
    let coming = (now + HOUR / 2) / HOUR;
    let hours = history.hours.newest(HOURS).collect::<Vec<_>>();
    let (mut same, mut near, mut lately) = (0.0, 0.0, 0.0);
    for back in hours.iter().map(|hour| coming.saturating_sub(hour.at)).filter(|&back| back > 12) {
        same += f32::from(back % 24 == 0);
        near += f32::from(matches!(back % 24, 23 | 0 | 1));
        lately += f32::from(back % 24 == 0) * fade(back, [96])[0];
    }
    let days = hours.first().map_or(0, |first| coming.saturating_sub(first.at) / 24) as f32 + 1.0;
    let count = hours.len() as f32;
    rows.put_each(
        Season,
        "this_hour",
        ["per_day", "share", "near_share", "lately"],
        [same / days, (same + 0.1) / (count + 2.4), (near + 0.3) / (count + 2.4), lately],
    );
    let at = |back: u32| {
        hours
            .binary_search_by_key(&coming.saturating_sub(back), |hour| hour.at)
            .map_or(0.0, |found| hours[found].uses as f32)
    };
    rows.put_each(Season, "this_hour", ["yesterday", "last_week"], [at(24), at(168) + at(336)]);
    let share =
        |holds: &dyn Fn(&[Bucket]) -> bool| hours.windows(2).filter(|pair| holds(pair)).count() as f32 / (count + 1.0);
    // The tag's use at about this hour on earlier days, against its use in the hours just gone on those days.
    let around = |from: u32, to: u32| {
        hours
            .iter()
            .filter(|hour| coming > hour.at + 12 && (from..=to).contains(&((coming - hour.at + 1) % 24)))
            .count() as f32
    };
    let today = hours.iter().rev().take_while(|hour| hour.at + 6 >= coming).count() as f32;
    rows.put(Season, "paced", (around(0, 2) / 3.0 + 0.3) / (around(2, 7) + 2.0) * (today + 0.2));
    rows.put(Popular, "runs", share(&|pair| pair[0].at + 1 == pair[1].at));
    // How often a silence as long as the present one has ended in the very next hour.
    let silence = hours.last().map_or(0, |last| coming.saturating_sub(last.at));
    let gap = |pair: &[Bucket]| pair[1].at - pair[0].at;
    let ended = share(&|pair| gap(pair) == silence);
    rows.put(Popular, "hazard", ended / (share(&|pair| gap(pair) >= silence) + 2.0 / (count + 1.0)));
}
