//! Which moments of a history are asked about.

use super::Task;
use crate::clock::{DAY, HOUR, Moment, WEEK};
use crate::ids::PostId;

/// How much history is turned into examples.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// The weeks before the held-out days that are trained on.
    pub weeks: u32,
    /// The latest days, which are only checked on. A short history holds out a fifth of itself.
    pub held_out_days: u32,
    /// For each task, about how many questions are trained on, or for a forecast how many rows.
    pub training: [usize; 3],
    /// The same for the held-out days.
    pub held_out: [usize; 3],
    /// For discovery and for drafts, the held-out questions kept for mT5 to be tried on.
    pub trials: [usize; 2],
}

impl Plan {
    /// What a rebuild can afford.
    pub const REBUILD: Self = Self {
        weeks: 12,
        held_out_days: 7,
        training: [2_500, 4_000, 80_000],
        held_out: [500, 800, 40_000],
        trials: [0, 0],
    };

    fn budget(&self, task: Task, held_out: bool) -> usize {
        if held_out { self.held_out[task as usize] } else { self.training[task as usize] }
    }

    /// The stops in order, for a history that spans `first..=last`. `drafts` lists the examples of a span.
    pub(super) fn stops<Drafts: Iterator<Item = (Moment, PostId)> + Clone>(
        &self,
        (first, last): (Moment, Moment),
        now: Moment,
        drafts: impl Fn(Moment, Moment) -> Drafts,
    ) -> Vec<Stop> {
        // Days stay in step with `now`, however long the history has been silent.
        let end = now - now.saturating_sub(last) / DAY * DAY;
        let span = end.saturating_sub(first);
        let split = end - (self.held_out_days * DAY).min(span / 5);
        // The first weeks are too bare to be like the present.
        let start = split.saturating_sub(self.weeks * WEEK).max(first + span / 8);

        let mut stops = self.days(start, split, end);
        for (held_out, from, to) in [(false, start, split), (true, split, end)] {
            let hours = from.div_ceil(HOUR)..to / HOUR;
            let rows = self.budget(Task::Forecast, held_out).div_ceil(hours.len().max(1));
            stops.extend(hours.filter(|_| rows > 0).map(|hour| Stop {
                at: hour * HOUR,
                held_out,
                about: About::Tags(rows),
            }));
            let drafts = spread(drafts(from, to), self.budget(Task::Suggest, held_out));
            stops.extend(drafts.map(|(at, post)| Stop { at, held_out, about: About::Draft(post) }));
        }
        stops.sort_by_key(|stop| (stop.at, matches!(stop.about, About::Draft(_))));
        stops
    }

    /// A week's answers must all be in by the end, and the training weeks must end before a held-out one starts.
    /// The days that this leaves out have a stop too, which only renews the shortlist.
    fn days(&self, start: Moment, split: Moment, end: Moment) -> Vec<Stop> {
        let last_held_out = end.saturating_sub(WEEK);
        let first_held_out = last_held_out.saturating_sub((end - split).saturating_sub(3 * DAY));
        let days: Vec<Moment> =
            (1..).map_while(|back| end.checked_sub(back * DAY).filter(|&day| day >= start)).collect();
        let is_asked = |day: Moment, held_out: bool| {
            if held_out { (first_held_out..=last_held_out).contains(&day) } else { day + WEEK <= first_held_out }
        };
        let stop = |&at: &Moment| {
            let held_out = is_asked(at, true);
            let alike = days.iter().filter(|&&day| is_asked(day, held_out)).count();
            let users = if is_asked(at, held_out) { self.budget(Task::Discover, held_out).div_ceil(alike) } else { 0 };
            Stop { at, held_out, about: About::Users(users) }
        };
        days.iter().map(stop).collect()
    }
}

/// A moment at which the replay asks something.
pub(super) struct Stop {
    pub at: Moment,
    pub held_out: bool,
    pub about: About,
}

#[derive(Clone, Copy)]
pub(super) enum About {
    /// The coming week of this many users.
    Users(usize),
    /// The coming hour of this many tags.
    Tags(usize),
    Draft(PostId),
}

/// `count` of the items, evenly spread.
fn spread<T>(items: impl Iterator<Item = T> + Clone, count: usize) -> impl Iterator<Item = T> {
    let total = items.clone().count();
    items.enumerate().filter(move |(at, _)| (at + 1) * count / total > at * count / total).map(|(_, item)| item)
}
