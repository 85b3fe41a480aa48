//! When posts are written: a daily rhythm, with bursts on top.

use std::f64::consts::{PI, TAU};

use rand::{Rng, rngs::SmallRng};
use tagweave_events::Time;

use super::Simulation;
use super::chance::{About, generator};

pub(super) const DAY: f64 = 24.0 * HOUR;
const HOUR: f64 = 3_600.0;
/// The seconds over which the rate of posting is constant.
const SLOT: f64 = 600.0;
/// The busiest hour of the day in UTC, and how far the rate swings about its mean of 1.
const RHYTHM: (f64, f64) = (17.0, 0.7);
/// Seconds from one burst to the next, on average.
const BURST_SPACING: f64 = 1.5 * DAY;
/// The seconds that a burst lasts.
const BURST_LENGTH: f64 = 10.0 * HOUR;
/// The most that a burst adds to the rate at its peak.
const BURST_HEIGHT: f64 = 1.2;
/// How long before the end the last bursts begin, so that there are trends to show.
const LAST_BURSTS: [f64; 2] = [5.0 * HOUR, 2.5 * HOUR];

/// A few hours in which one community crowds around a new tag.
#[derive(Clone, Copy)]
pub(super) struct Burst {
    /// Seconds from the start of the simulation.
    pub start: f64,
    pub community: usize,
    height: f64,
}

impl Burst {
    fn rate(&self, moment: f64) -> f64 {
        self.height * (PI * (moment - self.start) / BURST_LENGTH).sin()
    }
}

/// Deals out the moments of a fixed number of posts, in order.
pub(super) struct Calendar {
    start: Time,
    /// The simulated seconds.
    pub span: f64,
    bursts: Vec<Burst>,
    /// For each slot and for the end, the sum of the rates of the slots before it.
    before: Vec<f64>,
}

impl Calendar {
    pub fn new(simulation: &Simulation, communities: usize) -> Self {
        let span = f64::from(simulation.days.max(1)) * DAY;
        let rng = &mut generator(simulation.seed, About::Burst, 0);
        let mut bursts = Vec::new();
        for _ in 0..(span / BURST_SPACING) as usize {
            let (start, community) = (rng.random_range(0.0..span), rng.random_range(0..communities));
            bursts.push(Burst { start, community, height: BURST_HEIGHT * rng.random_range(0.2..1.0) });
        }
        for (nth, lead) in LAST_BURSTS.iter().enumerate() {
            bursts.push(Burst { start: span - lead, community: nth % communities, height: BURST_HEIGHT });
        }
        bursts.sort_by(|a, b| a.start.total_cmp(&b.start));
        let mut calendar = Self { start: simulation.start(), span, bursts, before: vec![0.0] };
        let mut total = 0.0;
        for slot in 0..(span / SLOT) as usize {
            let moment = (slot as f64 + 0.5) * SLOT;
            total += calendar.rhythm(moment);
            total += calendar.bursts_at(moment).iter().map(|burst| burst.rate(moment)).sum::<f64>();
            calendar.before.push(total);
        }
        calendar
    }

    /// The moment, in seconds from the start, by which this share (below 1) of the posts is written.
    pub fn moment(&self, share: f64) -> f64 {
        let slots = self.before.len() - 1;
        let target = share * self.before[slots];
        let slot = self.before[..slots].partition_point(|&sum| sum <= target) - 1;
        let within = (target - self.before[slot]) / (self.before[slot + 1] - self.before[slot]);
        ((slot as f64 + within) * SLOT).min(self.span - 1.0)
    }

    pub fn time(&self, moment: f64) -> Time {
        Time::from_micros(self.start.micros().saturating_add(Time::from_seconds(moment as i64).micros()))
    }

    /// The burst that a post at this moment is part of, if any.
    pub fn cause(&self, moment: f64, rng: &mut SmallRng) -> Option<Burst> {
        let bursts = Some(self.bursts_at(moment)).filter(|bursts| !bursts.is_empty())?;
        let rate = self.rhythm(moment) + bursts.iter().map(|burst| burst.rate(moment)).sum::<f64>();
        let mut draw = rng.random::<f64>() * rate;
        bursts.iter().copied().find(|burst| {
            draw -= burst.rate(moment);
            draw < 0.0
        })
    }

    fn rhythm(&self, moment: f64) -> f64 {
        let since_peak = self.start.seconds() as f64 + moment - RHYTHM.0 * HOUR;
        1.0 + RHYTHM.1 * (TAU * (since_peak / DAY).fract()).cos()
    }

    fn bursts_at(&self, moment: f64) -> &[Burst] {
        let begun_by = |moment: f64| self.bursts.partition_point(|burst| burst.start <= moment);
        &self.bursts[begun_by(moment - BURST_LENGTH)..begun_by(moment)]
    }
}
