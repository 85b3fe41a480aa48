//! Bounded queues for blocking work. Each kind of work has its own, so that no kind can starve another.

use std::sync::Arc;

use actix_web::rt::task::{JoinHandle, spawn_blocking};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::http::{ApiError, Result};

/// The lanes of a service.
pub struct Lanes {
    /// Lists and profiles, which only compute.
    pub reads: Lane,
    /// Lists that may sleep on the generator. There are more at once than its queue holds, so that when that is full
    /// the others still go out, without it.
    pub generating: Lane,
    /// Events, which wait for the disk. One batch is parsed while another is synced.
    pub writes: Lane,
    /// Work that reads the whole log or the whole graph.
    pub scans: Lane,
    /// Rebuilds on request.
    pub rebuilds: Lane,
}

impl Lanes {
    pub fn new(threads: usize) -> Self {
        Self {
            reads: Lane::new("reads", 2 * threads, 256),
            generating: Lane::new("generating", 48 + threads, 256),
            writes: Lane::new("writes", 2, 62),
            scans: Lane::new("scans", 2, 14),
            rebuilds: Lane::new("rebuilds", 1, 1),
        }
    }

    pub fn all(&self) -> [&Lane; 5] {
        [&self.reads, &self.generating, &self.writes, &self.scans, &self.rebuilds]
    }
}

/// A few jobs at a time, and a bounded number waiting.
pub struct Lane {
    pub name: &'static str,
    /// How many jobs run at once.
    pub width: usize,
    capacity: usize,
    places: Arc<Semaphore>,
    turns: Arc<Semaphore>,
}

/// A place in a lane.
pub struct Ticket {
    place: OwnedSemaphorePermit,
    turns: Arc<Semaphore>,
}

impl Lane {
    fn new(name: &'static str, width: usize, waiting: usize) -> Self {
        let capacity = width + waiting;
        let (places, turns) = (Arc::new(Semaphore::new(capacity)), Arc::new(Semaphore::new(width)));
        Self { name, width, capacity, places, turns }
    }

    /// Takes a place, or refuses at once if there is none.
    pub fn enter(&self) -> Result<Ticket> {
        let place = Arc::clone(&self.places).try_acquire_owned().map_err(|_| {
            ApiError::unavailable("overloaded", format!("too many {} are waiting; try again shortly", self.name))
        })?;
        Ok(Ticket { place, turns: Arc::clone(&self.turns) })
    }

    /// Jobs that are running or waiting.
    pub fn occupied(&self) -> usize {
        self.capacity - self.places.available_permits()
    }
}

impl Ticket {
    /// Waits for a turn and starts `work` on a thread. The place stays taken until it ends, even if its caller has left.
    pub async fn start<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
        let held = (self.place, self.turns.acquire_owned().await);
        spawn_blocking(move || {
            let _held = held;
            work()
        })
    }

    /// Runs `work` to its end.
    pub async fn run<T: Send + 'static>(self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        self.start(work).await.await.map_err(ApiError::internal)?
    }
}
