//! Rebuilds: at start-up, on request and on a schedule.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tagweave_engine::{Engine, Error, Status};
use tagweave_events::Time;
use tagweave_replica::Replica;

use crate::clock::{self, Clock};
use crate::options::Schedule;
use crate::service::State;

/// How often the schedule is consulted.
const TICK: Duration = Duration::from_millis(500);

/// A busy feed always has something to erase. Resting this many times as long as a rebuild took keeps rebuilds to a
/// tenth of the time.
const REST_PER_WORK: u32 = 9;

/// What is known of the rebuilds so far.
#[derive(Default)]
pub struct Rebuilds(Mutex<Record>);

#[derive(Clone, Default)]
pub struct Record {
    pub running: usize,
    /// When the last one ended, and how long it took.
    pub last: Option<(Instant, Duration)>,
    /// Why the last one failed.
    pub error: Option<String>,
}

impl Rebuilds {
    pub fn record(&self) -> Record {
        self.0.lock().clone()
    }
}

/// Counts a rebuild as running until it ends, even by a panic.
struct Running<'a>(&'a Rebuilds, Instant);

impl<'a> Running<'a> {
    fn begin(rebuilds: &'a Rebuilds) -> Self {
        rebuilds.0.lock().running += 1;
        Self(rebuilds, Instant::now())
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let mut record = self.0.0.lock();
        record.running -= 1;
        record.last = Some((Instant::now(), self.1.elapsed()));
    }
}

/// What must happen before the service is ready. Under the wall clock training is left to the background.
pub fn prepare(state: &State, replica: &Replica) -> Result<(), Error> {
    if state.options.clock == Clock::Events {
        return replica.build_if(Engine::needs_rebuild, |engine| rebuild(state, engine, None)).map(drop);
    }
    let built =
        replica.build_if(|engine| engine.status().model.is_none(), |engine| engine.refresh(Some(clock::wall())));
    // Without a model the live state still ranks, so a full disk need not keep the service down.
    if let Err(cause) = built {
        tracing::error!("the first model could not be built, so there are no communities yet: {cause}");
    }
    Ok(())
}

/// Rebuilds, and records how it went. The caller has this replica's turn to build.
pub fn rebuild(state: &State, engine: &Engine, at: Option<Time>) -> Result<Status, Error> {
    let running = Running::begin(&state.rebuilds);
    tracing::info!("rebuilding the model");
    let outcome = engine.rebuild(state.options.clock.at(at));
    let milliseconds = running.1.elapsed().as_millis() as u64;
    match &outcome {
        Ok(status) => tracing::info!(posts = status.posts, milliseconds, "rebuilt the model"),
        Err(cause) => tracing::error!(milliseconds, "the rebuild failed, and the old model still serves: {cause}"),
    }
    state.rebuilds.0.lock().error = outcome.as_ref().err().map(Error::to_string);
    state.metrics.count_rebuild(outcome.is_ok());
    state.map.clear();
    outcome
}

/// Rebuilds whenever one is due and no other replica does it first, until the service stops.
pub fn run(state: &State, replica: &Replica) {
    let wanted = |engine: &Engine| {
        let record = state.rebuilds.record();
        // Another replica's rebuild calls for the same rest as one's own.
        let last = record.last.max(replica.following().and_then(|following| following.adopted));
        let rested = last.map(|(ended, took)| (ended.elapsed(), took));
        let age = engine.status().model.map(|model| age(model.built_for));
        record.running == 0
            && !state.is_stopping()
            && is_due(state.options.schedule, rested, age, engine.needs_rebuild())
    };
    while state.rest(TICK) {
        // A failure is logged and recorded, and the next attempt comes after the usual rest.
        let attempt = || replica.build_if(wanted, |engine| Ok(rebuild(state, engine, None).is_ok()));
        match catch_unwind(AssertUnwindSafe(attempt)) {
            Ok(Ok(_)) => {}
            Ok(Err(cause)) => tracing::warn!("a rebuild is due, and could not begin: {cause}"),
            Err(_) => state.metrics.count_rebuild(false),
        }
    }
}

/// How long ago a moment was, by the wall clock.
pub fn age(moment: Time) -> Duration {
    Duration::from_micros(clock::wall().micros().saturating_sub(moment.micros()).try_into().unwrap_or(0))
}

/// `last` is how long ago the last rebuild ended, and how long it took.
fn is_due(schedule: Schedule, last: Option<(Duration, Duration)>, age: Option<Duration>, needed: bool) -> bool {
    let rest = |took: Duration| schedule.pause.max(took * REST_PER_WORK).min(schedule.every);
    last.is_none_or(|(ago, took)| ago >= rest(took)) && (needed || age.is_none_or(|age| age >= schedule.every))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn due(last: Option<(u64, u64)>, age: u64, needed: bool) -> bool {
        let seconds = Duration::from_secs;
        let schedule = Schedule { every: seconds(3600), pause: seconds(60) };
        is_due(schedule, last.map(|(ago, took)| (seconds(ago), seconds(took))), Some(seconds(age)), needed)
    }

    #[test]
    fn an_old_model_is_rebuilt_though_nothing_has_changed() {
        assert!(!due(None, 3599, false));
        assert!(due(None, 3600, false));
    }

    #[test]
    fn a_needed_rebuild_waits_for_the_pause_or_for_nine_times_the_last_one() {
        assert!(due(None, 0, true));
        assert!(!due(Some((59, 1)), 60, true));
        assert!(due(Some((60, 1)), 61, true));
        assert!(!due(Some((899, 100)), 999, true));
        assert!(due(Some((900, 100)), 1000, true));
    }

    #[test]
    fn a_slow_rebuild_does_not_put_off_the_schedule() {
        assert!(due(Some((3600, 1000)), 4600, false));
    }
}
