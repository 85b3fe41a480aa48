//! The tags whose distinct authors have risen above their own usual number.
//!
//! Only people who write a tag count, each once, so neither one busy account nor a much-reposted post makes a trend.

use rustc_hash::FxHashSet;

use crate::best::best_first;
use crate::clock::{DAY, HOUR, Moment, WEEK, fade};
use crate::features::{Source, ratio};
use crate::ids::{TagId, UserId};
use crate::index::Use;
use crate::rank::{Ask, community_of, community_tags, display, history, reason};
use crate::reply::{RankedTag, ReasonCode, ReasonValues};

/// The fewest authors that make a trend, and by default a forecast.
pub const MIN_AUTHORS: u32 = 3;

/// A trend has this many times its usual authors, and is this many standard deviations above them.
const MIN_RISE: f32 = 1.5;
const MIN_SURPRISE: f32 = 1.5;

/// How long an author takes to count half toward a trend's place in the list.
const HALF_LIFE: u32 = 6 * HOUR;

/// For a narrowed list: the tags examined, and the uses read of each in the last day and in the week before.
const NARROWED_TAGS: usize = 120;
const NARROWED_USES: usize = 200;

/// The last day starts on the hour, 23 to 24 hours ago.
fn day_start(ask: &Ask) -> Moment {
    (ask.now / HOUR).saturating_sub(23) * HOUR
}

/// How many wrote the tag in the last day.
pub fn authors(ask: &Ask, tag: TagId) -> u32 {
    let (hours, first) = (ask.index.tags[tag].hours.newest(24).rev(), day_start(ask) / HOUR);
    hours.take_while(|hour| hour.at >= first).map(|hour| hour.writers.last).sum()
}

#[derive(Clone, Copy)]
struct Level {
    /// Authors in the last day, and on an ordinary day of the week before.
    authors: f32,
    usual: f32,
    /// The mean weight of those authors, from one for all in the last minutes down to nothing.
    freshness: f32,
}

impl Level {
    fn of(ask: &Ask, tag: TagId, first_post: Moment) -> Option<Self> {
        let (history, start) = (&ask.index.tags[tag], day_start(ask));
        let authors = Some(authors(ask, tag)).filter(|&authors| authors >= MIN_AUTHORS)? as f32;
        let hours = history.hours_since(start);
        let fresh: f32 =
            hours.map(|hour| hour.writers.last as f32 * fade(ask.age(hour.at * HOUR + HOUR / 2), [HALF_LIFE])[0]).sum();

        // Whole days, then the hours of the day in which the last 24 hours begin.
        let first_day = (start / DAY).saturating_sub(WEEK / DAY);
        let days = history.days.between(first_day, start / DAY);
        let whole: u32 = days.clone().filter(|day| day.at < start / DAY).map(|day| day.writers.all).sum();
        let rest: u32 = history
            .hours_since(start / DAY * DAY)
            .take_while(|hour| hour.at < start / HOUR)
            .map(|hour| hour.writers.all)
            .sum();
        let rest = rest.min(days.clone().next_back().map_or(0, |day| day.writers.all));
        // A young installation has seen less than a week.
        let watched = start.saturating_sub(first_post.max(first_day * DAY)).max(DAY);
        Some(Self { authors, usual: (whole + rest) as f32 * DAY as f32 / watched as f32, freshness: fresh / authors })
    }

    /// The level among the authors and posts that `counts` accepts.
    fn among(self, ask: &Ask, tag: TagId, counts: &impl Fn(&Use) -> bool) -> Self {
        let (history, start) = (&ask.index.tags[tag], day_start(ask));
        let share = |uses: &[Use]| {
            let (mut all, mut accepted) = (FxHashSet::<UserId>::default(), FxHashSet::<UserId>::default());
            let uses = &uses[uses.len().saturating_sub(10 * NARROWED_USES)..];
            for one in uses.iter().rev().filter(|one| !ask.cards[one.post].is_repost()).take(NARROWED_USES) {
                all.insert(one.user);
                accepted.extend(counts(one).then_some(one.user));
            }
            ratio(accepted.len() as f32, all.len() as f32)
        };
        let (week, day) = (history.uses_since(start.saturating_sub(WEEK)), history.uses_since(start));
        let authors = (self.authors * share(day)).round();
        let earlier = if authors < MIN_AUTHORS as f32 { &[] } else { &week[..week.len() - day.len()] };
        Self { authors, usual: self.usual * share(earlier), ..self }
    }

    /// Zero unless it is a trend.
    fn score(self) -> f32 {
        let surprise = (self.authors - self.usual) / (self.usual + 1.0).sqrt();
        let is_trend =
            self.authors >= MIN_AUTHORS as f32 && self.authors >= MIN_RISE * self.usual && surprise >= MIN_SURPRISE;
        if is_trend { surprise * self.freshness.sqrt() } else { 0.0 }
    }
}

/// With a user, the trends of their community; with a language, those of its posts.
pub fn rising(ask: &Ask) -> Vec<RankedTag> {
    let first_post = ask.span().map_or(0, |(first, _)| first);
    let level = |tag: TagId| Some((tag, Level::of(ask, tag, first_post)?));
    let community = community_of(ask);
    let blocks = ask.controls.blocks.on().next().is_some();
    let mut levels: Vec<_> =
        ask.with_recent_buckets(ask.index.used_since(day_start(ask)), 9).filter_map(level).collect();
    if community.is_some() || ask.language.is_some() || blocks {
        // The site's own trends may hold here too, and so may what these people have just written.
        let local = community.map(|community| community_tags(ask, community)).unwrap_or_default();
        let newest = ask.latest(ask.language).take(ask.language.map_or(0, |_| 2_000));
        let spoken: FxHashSet<TagId> =
            newest.flat_map(|(_, card)| ask.ledger.tags_of(card.content)).map(|written| written.tag).collect();
        let promise = |tag: &TagId, level: &Level| {
            1e-3 + level.score()
                + 10.0 * local.get(tag).unwrap_or(&0.0)
                + if spoken.contains(tag) { level.authors } else { 0.0 }
        };
        let counts = |one: &Use| {
            ask.hears(one.user)
                && ask.language.is_none_or(|language| language == ask.cards[one.post].language)
                && community.is_none_or(|community| ask.model.society.community(one.user) == Some(community))
        };
        let promising = best_first(levels.iter().enumerate().map(|(at, (tag, level))| (at, promise(tag, level))));
        let promising = promising.take(NARROWED_TAGS.max(ask.limit)).map(|(at, _)| levels[at]);
        levels = promising.map(|(tag, level)| (tag, level.among(ask, tag, &counts))).collect();
    }

    let scored = levels.iter().enumerate().map(|(at, (tag, level))| ((ask.ledger.tags.name(*tag), at), level.score()));
    let entry = |((_, at), score): ((&str, usize), f32)| {
        let (tag, level) = levels[at];
        let values =
            ReasonValues { count: Some(level.authors as u32), days: Some(1), usual: Some(level.usual), at_least: None };
        let source = if community.is_some() { Source::Community } else { Source::Popular };
        let entry =
            RankedTag::new(display(ask, tag), score, [source].into_iter(), vec![reason(ReasonCode::Trending, values)]);
        RankedTag { history: Some(history(ask, tag)), ..entry }
    };
    best_first(scored).filter(|&((_, at), _)| ask.allows(levels[at].0)).take(ask.limit).map(entry).collect()
}
