//! An engine among others, or alone.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tagweave_engine::{Engine, Error};

use crate::follower::{Following, Running};
use crate::{BUILDER, Lease, Shared};

/// How often a replica that waits for the builder's lease asks for it.
const ASK_AGAIN: Duration = Duration::from_millis(200);

/// An engine that keeps up with a shared log, and takes turns with the other replicas.
///
/// One made [`from`](From::from) an engine is alone, and always has its turn. Clones are one replica, and its background
/// work ends when the last is dropped.
#[derive(Clone)]
pub struct Replica {
    engine: Arc<Engine>,
    follower: Option<Arc<Running>>,
}

struct Unopposed;

impl Lease for Unopposed {
    fn is_held(&self) -> bool {
        true
    }
}

impl From<Arc<Engine>> for Replica {
    fn from(engine: Arc<Engine>) -> Self {
        Self { engine, follower: None }
    }
}

impl Replica {
    /// Returns once `engine`, which must have been opened on `log`, has caught up.
    pub fn join(log: Arc<dyn Shared>, engine: Arc<Engine>) -> Result<Self, Error> {
        Ok(Self { follower: Some(Arc::new(Running::start(log, Arc::clone(&engine))?)), engine })
    }

    /// The engine, for writes and reads.
    pub fn engine(&self) -> &Arc<Engine> {
        &self.engine
    }

    /// How it is keeping up, unless it is alone.
    pub fn following(&self) -> Option<Following> {
        self.follower.as_ref().map(|follower| follower.following.lock().clone())
    }

    /// The lease on a role, such as following a feed, unless another replica has it.
    pub fn try_lease(&self, role: &str) -> Result<Option<Box<dyn Lease>>, Error> {
        match &self.follower {
            Some(follower) => Ok(follower.log.try_lease(role)?),
            None => Ok(Some(Box::new(Unopposed))),
        }
    }

    /// Waits for the builder's lease, and runs `build`, which may rebuild the engine.
    pub fn build<T>(&self, build: impl FnOnce(&Engine) -> Result<T, Error>) -> Result<T, Error> {
        self.build_if(|_| true, build).map(|built| built.expect("a build that is always wanted is never given up"))
    }

    /// Like [`Replica::build`], but gives up once the build is not `wanted`, as when another replica's model has come.
    pub fn build_if<T>(
        &self,
        wanted: impl Fn(&Engine) -> bool,
        build: impl FnOnce(&Engine) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let engine = &*self.engine;
        let Some(follower) = &self.follower else { return wanted(engine).then(|| build(engine)).transpose() };
        // This also keeps the process from taking the lease anew while a build that lost it is still running.
        let mut serving = follower.model.lock();
        let _lease = loop {
            if !wanted(engine) {
                return Ok(None);
            }
            let lease = follower.log.try_lease(BUILDER)?;
            follower.adopt(&mut serving)?;
            match lease {
                Some(lease) => break lease,
                None => thread::sleep(ASK_AGAIN),
            }
        };
        engine.catch_up()?;
        if !wanted(engine) {
            return Ok(None);
        }
        let built = build(engine)?;
        serving.number = follower.log.handled_snapshot().map_or(serving.number, |built| built.number);
        Ok(Some(built))
    }
}
