//! Whole seconds, and decay over them.

use tagweave_events::Time;

/// Seconds since the Unix epoch.
pub type Moment = u32;

pub const MINUTE: u32 = 60;
pub const HOUR: u32 = 60 * MINUTE;
pub const DAY: u32 = 24 * HOUR;
pub const WEEK: u32 = 7 * DAY;

/// The latest moment. It leaves room to add a span without overflow.
const LAST: Moment = Moment::MAX - 400 * DAY;

pub fn moment(time: Time) -> Moment {
    time.seconds().clamp(0, LAST.into()) as Moment
}

pub fn time(moment: Moment) -> Time {
    Time::from_seconds(moment.into())
}

/// The weight left to something `age` seconds old.
pub fn decay(age: u32, half_life: u32) -> f32 {
    // The floor keeps old weights ordered and clear of slow subnormal numbers.
    let halvings = age as f32 / half_life as f32;
    if halvings < 40.0 { (-halvings).exp2() } else { 3e-11 / halvings }
}

/// The hour of the day, with its fraction, in UTC.
pub fn hour_of_day(moment: Moment) -> f32 {
    (moment % DAY) as f32 / HOUR as f32
}

/// The day of the week in UTC, from 0 for Monday.
pub fn weekday(moment: Moment) -> f32 {
    ((moment / DAY + 3) % 7) as f32
}

/// The calendar year, give or take a day.
pub fn year(moment: Moment) -> u32 {
    1970 + moment / 31_556_952
}

/// Like [`decay`] at each of several half-lives, with a longer tail and at a fraction of the cost.
#[inline]
pub fn fade<const N: usize>(age: u32, half_lives: [u32; N]) -> [f32; N] {
    half_lives.map(|half_life| {
        let age = age as f32 * (1.0 / half_life as f32);
        1.0 / (1.0 + age * age)
    })
}
