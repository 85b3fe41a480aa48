//! Tags that come back: each year, or on the same day of the week.

use super::Evidence;
use crate::clock::{DAY, hour_of_day, weekday, year};
use crate::features::Source::Season as Source;
use crate::features::{Rows, ratio};
use crate::ids::TagId;
use crate::model::YEAR_IN_DAYS;
use crate::rank::Ask;
use crate::rank::pool::Pool;

/// The latest days of use in which a weekly rhythm is looked for.
const RHYTHM_DAYS: usize = 20;

pub struct Season<'a> {
    ask: &'a Ask<'a>,
    today: u32,
    /// Whether the history reaches back a year. If not, nothing is known of seasons, which is not the same as none.
    has_year: bool,
    year: String,
}

impl<'a> Season<'a> {
    pub fn gather(ask: &'a Ask<'a>) -> Self {
        let has_year = ask.span().is_some_and(|(first, _)| ask.age(first) > (YEAR_IN_DAYS - 3) * DAY);
        Self { ask, today: ask.now / DAY, has_year, year: format!("{:02}", year(ask.now) % 100) }
    }
}

impl Evidence for Season<'_> {
    fn propose(&self, pool: &mut Pool) {
        pool.take(Source, self.ask.either(35, 8), self.ask.model.shortlist.seasonal.iter().copied());
    }

    fn describe(&self, tag: TagId, rows: &mut Rows) {
        let history = &self.ask.index.tags[tag];
        let then = self.today.saturating_sub(YEAR_IN_DAYS);
        let is_old = history.uses.first().is_some_and(|first| first.time / DAY <= then + 20);
        let around = is_old.then(|| history.days.between(then.saturating_sub(14), then + 20));
        let around = || around.clone().into_iter().flatten();
        let users = |from: i64, to: i64| {
            let days = around().filter(|day| (from..=to).contains(&(i64::from(day.at) - i64::from(then))));
            if self.has_year { days.map(|day| day.users.all).sum::<u32>() as f32 } else { -1.0 }
        };
        // A fixed date comes back after 365 days, and a fixed weekday after 364.
        let [on_date, on_weekday] = self.ask.either([users(0, 6), users(1, 7)], [users(0, 0), users(1, 1)]);
        let (coming, before, after) = (on_date.min(on_weekday), users(-14, -1), users(8, 20));
        rows.put_each(
            Source,
            "year_ago",
            ["date", "weekday", "both", "before", "after"],
            [on_date, on_weekday, coming, before, after],
        );
        rows.put(Source, "year_ago_share", ratio(on_date.max(on_weekday), history.users.len() as f32 + 1.0));
        rows.put(Source, "year_ago_peak", ratio(on_date.max(on_weekday), before + after + 3.0));

        // A yearly tag peaked on one of the coming days a year ago, and has been quiet since.
        let coming_days = || around().filter(|day| (then..then + 8).contains(&day.at));
        let peak = coming_days().max_by_key(|day| day.users.all);
        rows.put(Source, "year_ago_peak_day", peak.map_or(-1.0, |day| (day.at - then) as f32));
        rows.put(Source, "year_ago_adopters", coming_days().map(|day| day.users.first).sum::<u32>() as f32);
        rows.put(Source, "year_ago_writers", coming_days().map(|day| day.writers.all).sum::<u32>() as f32);
        let since = || history.days.between(then + 21, self.today.saturating_sub(14)).len() as f32;
        rows.put(Source, "days_between_years", if peak.is_some() { since() } else { -1.0 });

        let earlier = || history.days.newest(RHYTHM_DAYS + 1).rev().filter(|day| day.at < self.today).take(RHYTHM_DAYS);
        let mut by_weekday = [0u32; 7];
        earlier().for_each(|day| by_weekday[((self.today - day.at) % 7) as usize] += day.users.all);
        let total = by_weekday.iter().sum::<u32>() as f32 + 3.5;
        rows.put(Source, "weekday_share", (by_weekday[0] as f32 + 0.5) / total);
        rows.put(Source, "weekday_peak", (by_weekday.iter().copied().max().unwrap_or(0) as f32 + 0.5) / total);

        let name = self.ask.ledger.tags.name(tag);
        let digits = name.bytes().filter(u8::is_ascii_digit).count();
        rows.put(Source, "digits", digits as f32);
        let dated = if name.contains(&self.year) { 1.0 } else { -f32::from(matches!(digits, 2 | 4)) };
        rows.put(Source, "this_year", dated);
        rows.put(Source, "weekday", weekday(self.ask.now));
        if self.ask.draft.is_some() {
            rows.put(Source, "hour", hour_of_day(self.ask.now));
        }
    }
}
