//! The background work of a replica: applying what others append, and serving the models that they build.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tagweave_engine::{Engine, Error};

use crate::Shared;

/// How often the log is asked for entries that came without news, and for a new snapshot.
const POLL: Duration = Duration::from_millis(500);

/// A snapshot that does not load is tried again after a pause that doubles between these. It may have been cut off, or
/// may come from another version.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// How a replica is keeping up.
#[derive(Clone, Debug, Default)]
pub struct Following {
    /// The end of the log, when it last answered.
    pub end: u64,
    /// Why the log cannot be followed now.
    pub error: Option<String>,
    /// When another replica's model was last adopted, and how long that had taken to build.
    pub adopted: Option<(Instant, Duration)>,
}

pub struct Follower {
    pub log: Arc<dyn Shared>,
    engine: Arc<Engine>,
    pub following: Mutex<Following>,
    /// Held to adopt a model or to build one.
    pub model: Mutex<Serving>,
    stopped: AtomicBool,
}

/// Which snapshot the engine serves from.
#[derive(Default)]
pub struct Serving {
    pub number: u64,
    refused: Option<Refused>,
}

struct Refused {
    number: u64,
    at: Instant,
    pause: Duration,
}

/// A follower whose threads run for as long as this lives.
pub struct Running(Arc<Follower>);

impl Running {
    /// Catches up, and then keeps up.
    pub fn start(log: Arc<dyn Shared>, engine: Arc<Engine>) -> Result<Self, Error> {
        let loaded = log.handled_snapshot().filter(|_| engine.status().model.is_some());
        let model = Mutex::new(Serving { number: loaded.map_or(0, |built| built.number), refused: None });
        let following = Mutex::new(Following { end: engine.catch_up()?, ..Following::default() });
        let follower = Arc::new(Follower { log, engine, following, model, stopped: AtomicBool::new(false) });
        for step in [Follower::follow_entries, Follower::follow_models] {
            let follower = Arc::clone(&follower);
            thread::spawn(move || {
                while !follower.stopped.load(Ordering::Relaxed) {
                    step(&follower);
                }
            });
        }
        Ok(Self(follower))
    }
}

impl Deref for Running {
    type Target = Follower;

    fn deref(&self) -> &Follower {
        &self.0
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::Relaxed);
    }
}

impl Follower {
    fn follow_entries(&self) {
        self.log.await_news(POLL);
        let error = self.catch_up().err().map(|cause| cause.to_string());
        match (std::mem::replace(&mut self.following.lock().error, error.clone()), error) {
            (None, Some(cause)) => tracing::error!("the log is out of reach, so lists may be stale: {cause}"),
            (Some(_), None) => tracing::info!("the log is in reach again"),
            _ => {}
        }
    }

    /// It asks for the end first, so that writers do not wait for it while there is nothing to apply.
    fn catch_up(&self) -> Result<(), Error> {
        let end = self.log.end()?;
        self.following.lock().end = end;
        if end > self.engine.position() {
            self.engine.catch_up()?;
        }
        Ok(())
    }

    fn follow_models(&self) {
        thread::sleep(POLL);
        if let Err(cause) = self.adopt(&mut self.model.lock()) {
            tracing::warn!("could not look for a newer model: {cause}");
        }
    }

    /// Serves from the log's snapshot, if that is newer.
    pub fn adopt(&self, serving: &mut Serving) -> Result<(), Error> {
        let Some(newest) = self.log.newest_snapshot()?.filter(|built| built.number > serving.number) else {
            return Ok(());
        };
        let refused = serving.refused.as_ref().filter(|refused| refused.number == newest.number);
        if refused.is_some_and(|refused| refused.at.elapsed() < refused.pause) {
            return Ok(());
        }
        let pause = refused.map_or(FIRST_PAUSE, |refused| LONGEST_PAUSE.min(2 * refused.pause));
        if self.engine.adopt_snapshot()? {
            let adopted = self.log.handled_snapshot().unwrap_or(newest);
            serving.number = adopted.number;
            self.following.lock().adopted = Some((Instant::now(), adopted.took));
            tracing::info!("adopted a model that another process built");
        } else {
            serving.refused = Some(Refused { number: newest.number, at: Instant::now(), pause });
        }
        Ok(())
    }
}
