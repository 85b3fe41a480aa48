//! A service's life: made, started on an engine, and stopped.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use actix_web::HttpResponse;
use actix_web::http::header::ContentType;
use actix_web::web::{Data, ServiceConfig};
use parking_lot::{Condvar, Mutex};
use serde::Serialize;
use tagweave_engine::Engine;
use tagweave_replica::{Following, Replica};

use crate::http::{ApiError, Result};
use crate::lanes::{Lane, Lanes, Ticket};
use crate::map::MapCache;
use crate::metrics::Metrics;
use crate::upkeep::{self, Rebuilds};
use crate::{Clock, GeneratorStatus, Options, feeds, routes};

/// The routes, and the background work behind them. Clones share one service.
#[derive(Clone)]
pub struct Service(pub(crate) Data<State>);

/// What the handlers and the background threads share.
pub struct State {
    pub options: Options,
    pub lanes: Lanes,
    pub metrics: Metrics,
    pub rebuilds: Rebuilds,
    pub map: MapCache,
    pub feed_connected: AtomicBool,
    replica: OnceLock<Replica>,
    stopping: (Mutex<bool>, Condvar),
}

impl Service {
    /// A service that answers `/health`, and 503 elsewhere until it is [started](Self::start).
    pub fn new(options: Options) -> Self {
        Self(Data::new(State {
            options,
            lanes: Lanes::new(rayon::current_num_threads()),
            metrics: Metrics::default(),
            rebuilds: Rebuilds::default(),
            map: MapCache::default(),
            feed_connected: AtomicBool::new(false),
            replica: OnceLock::new(),
            stopping: Default::default(),
        }))
    }

    /// Builds a first model if need be, which blocks, then becomes ready and begins the scheduled rebuilds and the
    /// feed. It takes an `Arc<Engine>`, or a [`Replica`] if the log is shared. A second call does nothing.
    pub fn start(&self, replica: impl Into<Replica>) -> std::result::Result<(), tagweave_engine::Error> {
        let (state, replica) = (&self.0, replica.into());
        if state.replica.get().is_some() {
            return Ok(());
        }
        upkeep::prepare(state, &replica)?;
        if state.replica.set(replica.clone()).is_ok() {
            if state.options.clock == Clock::Wall {
                self.spawn(&replica, upkeep::run);
            }
            if let Some(url) = state.options.jetstream.clone() {
                self.spawn(&replica, move |state, replica| feeds::follow(state, replica, &url));
            }
            tracing::info!("ready");
        }
        Ok(())
    }

    /// Adds the routes to an app or to a scope. They check keys themselves, and leave the app's own routes alone.
    pub fn configure(&self, config: &mut ServiceConfig) {
        routes::mount(config, &self.0);
    }

    /// Ends the scheduled rebuilds and the feed, and makes `/ready` answer 503.
    pub fn stop(&self) {
        *self.0.stopping.0.lock() = true;
        self.0.stopping.1.notify_all();
    }

    fn spawn(&self, replica: &Replica, work: impl FnOnce(&State, &Replica) + Send + 'static) {
        let (state, replica) = (self.0.clone(), replica.clone());
        thread::spawn(move || work(&state, &replica));
    }
}

impl State {
    pub fn replica(&self) -> Result<&Replica> {
        let starting = || ApiError::unavailable("not_ready", "the service is still loading; try again shortly");
        self.replica.get().ok_or_else(starting)
    }

    pub fn engine(&self) -> Result<&Arc<Engine>> {
        self.replica().map(Replica::engine)
    }

    /// How it is keeping up with a shared log, if it has one.
    pub fn following(&self) -> Option<Following> {
        self.replica.get()?.following()
    }

    pub fn generator(&self) -> GeneratorStatus {
        self.options.generator.as_ref().map(|status| status()).unwrap_or_default()
    }

    pub fn is_following_feed(&self) -> Option<bool> {
        self.options.jetstream.as_ref().map(|_| self.feed_connected.load(Ordering::Relaxed))
    }

    pub fn is_stopping(&self) -> bool {
        *self.stopping.0.lock()
    }

    /// Sleeps, and says whether to go on.
    pub fn rest(&self, time: Duration) -> bool {
        let mut stopping = self.stopping.0.lock();
        self.stopping.1.wait_while_for(&mut stopping, |stopping| !*stopping, time);
        !*stopping
    }

    /// The lane for a list that asks the generator.
    pub fn ranking_lane(&self) -> &Lane {
        if self.options.generator.is_some() { &self.lanes.generating } else { &self.lanes.reads }
    }

    /// Replies with the JSON of what `work` finds. Both happen off the thread that serves connections.
    pub async fn answer<T: Serialize>(
        &self,
        ticket: Ticket,
        work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
    ) -> Result<HttpResponse> {
        let engine = Arc::clone(self.engine()?);
        let json = ticket.run(move || serde_json::to_vec(&work(&engine)?).map_err(ApiError::internal)).await?;
        Ok(HttpResponse::Ok().content_type(ContentType::json()).body(json))
    }
}
