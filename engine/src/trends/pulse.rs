//! Whether a person is posting now, and whether they usually are at this hour.

use crate::clock::{DAY, HOUR, MINUTE, WEEK, fade};
use crate::ids::UserId;
use crate::rank::Ask;

/// The latest posts that are read.
const POSTS: usize = 400;

/// How one person is posting.
#[derive(Clone, Copy, Default)]
pub struct Pulse {
    /// Posts, weighed by how lately: over minutes, about an hour, and a few hours.
    pub recent: [f32; 3],
    /// Posts on earlier days in the coming hour, per day.
    pub usual: f32,
    /// The same on this day of earlier weeks, per week.
    pub weekly: f32,
    /// Posts in the last week.
    pub week: f32,
    /// The share of their hours of posting that another followed at once.
    pub streak: f32,
    /// Reposts of them and replies to them in the last week, per post.
    pub responses: f32,
    pub idle: f32,
}

impl Pulse {
    pub fn of(ask: &Ask, user: UserId) -> Self {
        let mut pulse = Self { idle: 1e9, ..Self::default() };
        let (mut oldest, mut hours, mut joined, mut later_hour) = (0, 0.0, 0.0, None);
        let ages = ask.index.users[user]
            .posts
            .cards_newest_first(ask.cards)
            .filter(|(_, card)| card.is_public())
            .map(|(_, card)| ask.age(card.time));
        for age in ages.take(POSTS).take_while(|&age| age < 4 * WEEK) {
            pulse.idle = pulse.idle.min(age as f32);
            pulse
                .recent
                .iter_mut()
                .zip(fade(age, [8 * MINUTE, 40 * MINUTE, 3 * HOUR]))
                .for_each(|(sum, weight)| *sum += weight);
            pulse.usual += in_coming_hour(age);
            pulse.weekly += in_coming_hour(age) * f32::from((age + DAY / 2) % WEEK < DAY);
            pulse.week += f32::from(age < WEEK);
            if later_hour != Some(age / HOUR) {
                hours += 1.0;
                joined += f32::from(later_hour.is_some_and(|later| later + 1 == age / HOUR));
            }
            (oldest, later_hour) = (age, Some(age / HOUR));
        }
        let answered = ask.index.users[user].responses.count_since(ask.cards, ask.now.saturating_sub(WEEK));
        Self {
            usual: pulse.usual / (oldest / DAY + 1) as f32,
            weekly: pulse.weekly / (oldest / WEEK + 1) as f32,
            streak: joined / (hours + 1.0),
            responses: answered as f32 / (pulse.week + 1.0),
            ..pulse
        }
    }
}

/// How nearly something this old happened in the coming hour of an earlier day.
fn in_coming_hour(age: u32) -> f32 {
    let phase = (age + HOUR / 2) % DAY;
    if age < DAY / 2 { 0.0 } else { fade(phase.min(DAY - phase), [40 * MINUTE])[0].powi(2) }
}
