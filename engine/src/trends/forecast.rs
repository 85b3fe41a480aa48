//! The tags likeliest to grow by half in the coming hour.

use super::outlook::Outlook;
use super::poisson::{needed, poisson_tail};
use super::rising::authors;
use crate::best::best_first;
use crate::clock::{DAY, HOUR, fade};
use crate::error::Result;
use crate::features::{Rows, Source};
use crate::ids::TagId;
use crate::learn::{Task, sigmoid};
use crate::rank::{Ask, counting, display, history};
use crate::reply::{RankedTag, ReasonCode};

/// A cheap estimate leaves the trees this many more tags than were asked for.
const SPARE: usize = 70;

/// The tags used in the last 24 hours.
pub fn live_tags<'a>(ask: &'a Ask) -> impl Iterator<Item = TagId> + 'a {
    let since = ask.now.saturating_sub(DAY);
    let is_live = move |&tag: &TagId| {
        let history = &ask.index.tags[tag];
        // Only in the hour that the day begins in does the minute matter.
        history.hours.last().is_some_and(|hour| hour.at > since / HOUR)
            || history.uses.last().is_some_and(|last| last.time >= since)
    };
    ask.with_recent_buckets(ask.index.used_since(since), 0).filter(is_live)
}

/// The chance of growth if the tag went on at its recent rate.
fn rough_chance(ask: &Ask, tag: TagId) -> f32 {
    let hours = ask.index.tags[tag].hours.newest(24).rev();
    let (mut rate, mut last_hour) = (0.0, 0.0);
    for hour in hours {
        let age = ask.age(hour.at * HOUR);
        rate += hour.uses as f32 * fade(age, [6 * HOUR])[0] / 9.0;
        last_hour += hour.uses as f32 * (2.0 - age as f32 / HOUR as f32).clamp(0.0, 1.0);
    }
    // A busy tag can still surge, however unlikely its own rate makes that.
    poisson_tail(rate, needed(last_hour as usize)) + 0.2 * rate / (rate + 1.0)
}

/// A tag that has only been reposted has one author: whoever wrote it.
pub fn forecast(ask: &Ask, min_authors: u32) -> Result<Vec<RankedTag>> {
    let enough = |tag: &TagId| min_authors <= 1 || authors(ask, *tag) >= min_authors;
    let rough = live_tags(ask).filter(enough).map(|tag| (tag, rough_chance(ask, tag)));
    let tags: Vec<TagId> =
        best_first(rough).map(|(tag, _)| tag).filter(|&tag| ask.allows(tag)).take(ask.limit + SPARE).collect();

    let (mut outlook, mut rows) = (Outlook::new(ask), Rows::default());
    tags.iter().for_each(|&tag| outlook.describe(tag, &mut rows));
    let margins = ask.model.rankers.of(Task::Forecast).margins(&rows.values)?;
    let scored = tags.into_iter().zip(margins).map(|(tag, margin)| ((ask.ledger.tags.name(tag), tag), sigmoid(margin)));
    let entry = |((_, tag), chance): ((&str, TagId), f32)| {
        let users = ask.index.tags[tag]
            .latest_users()
            .take_while(|&(time, _)| ask.age(time) <= DAY)
            .filter(|&(_, user)| ask.hears(user));
        let reason = counting(ReasonCode::Popular, users.count(), false, Some(1));
        let entry =
            RankedTag::new(display(ask, tag), chance, [Source::Popular].into_iter(), reason.into_iter().collect());
        RankedTag { history: Some(history(ask, tag)), ..entry }
    };
    Ok(best_first(scored).take(ask.limit).map(entry).collect())
}
