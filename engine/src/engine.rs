//! The engine's life: opening a log, and taking events.

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use serde::{Deserialize, Serialize};
use tagweave_events::{Event, Time};
use tagweave_storage::{Cursor, Entry, Log, MemoryLog, Position};

use crate::error::Result;
use crate::intake::{Intake, Receipt, append, read_after};
use crate::model::Model;
use crate::settings::Settings;
use crate::snapshot;
use crate::state::State;
use crate::writer::TagWriter;

/// The state, and the model that shares its ids. A rebuild replaces both at once.
#[derive(Default, Serialize, Deserialize)]
pub struct World {
    pub state: State,
    pub model: Model,
    /// Events applied since the model was built.
    pub changes: u64,
}

impl World {
    pub fn apply(&mut self, position: Position, entry: &Entry) {
        self.state.apply_entry(position, entry);
        self.changes += entry.events.len() as u64;
    }

    pub fn catch_up(&mut self, log: &dyn Log) -> Result<()> {
        let end = read_after(log, self.state.ledger.position, |position, entry| self.apply(position, &entry))?;
        self.state.ledger.position = end;
        Ok(())
    }

    /// Catches up on a long stretch of the log, by indexing everything afresh.
    fn catch_up_in_bulk(self, log: &dyn Log) -> Result<Self> {
        let Self { state: State { mut ledger, .. }, model, mut changes } = self;
        ledger.position = read_after(log, ledger.position, |position, entry| {
            ledger.apply_entry(position, &entry);
            changes += entry.events.len() as u64;
        })?;
        Ok(Self { state: State::indexed(ledger), model, changes })
    }
}

/// A recommender over one log. It is shared between threads by reference, and reads no clock: a caller that ranks
/// for the wall clock passes it as [`Query::at`](crate::Query::at).
pub struct Engine {
    pub(crate) log: Arc<dyn Log>,
    pub(crate) settings: Settings,
    pub(crate) generator: Option<Arc<dyn TagWriter>>,
    pub(crate) world: RwLock<World>,
    /// Held from judging a batch to applying it, so that the state follows the log's order.
    pub(crate) intake: Mutex<Intake>,
    pub(crate) rebuilding: Mutex<()>,
}

impl Engine {
    /// Loads the snapshot, if there is a usable one, and applies the rest of the log. It answers at once, but has
    /// communities and trained rankers only once it has been rebuilt: see [`Engine::needs_rebuild`].
    pub fn open(log: Arc<dyn Log>, settings: Settings) -> Result<Self> {
        let world = match snapshot::load(&*log)? {
            // Past a quarter of the log, indexing afresh costs little more and cannot meet a slow order of events.
            Some(mut world) if 4 * (log.end()? - world.state.ledger.position) <= world.state.ledger.position => {
                world.catch_up(&*log)?;
                world
            }
            Some(world) => world.catch_up_in_bulk(&*log)?,
            None => World::default().catch_up_in_bulk(&*log)?,
        };
        Ok(Self::of(log, settings, world))
    }

    /// An empty engine that keeps nothing on disk.
    pub fn in_memory(settings: Settings) -> Self {
        Self::of(Arc::new(MemoryLog::default()), settings, World::default())
    }

    fn of(log: Arc<dyn Log>, settings: Settings, world: World) -> Self {
        world.state.ledger.wake();
        Self {
            log,
            settings,
            generator: None,
            world: RwLock::new(world),
            intake: Mutex::default(),
            rebuilding: Mutex::default(),
        }
    }

    /// Adds mT5, or anything else that writes tags, as a source.
    #[must_use]
    pub fn with_generator(self, generator: Arc<dyn TagWriter>) -> Self {
        Self { generator: Some(generator), ..self }
    }

    /// The log, for a backup.
    pub fn log(&self) -> &dyn Log {
        &*self.log
    }

    /// Validates events, makes them durable and applies them. `arrival` is the wall clock: it stamps undated events,
    /// and one dated well past it is rejected. After an error, send the batch again: a second copy changes nothing.
    pub fn ingest(&self, events: Vec<Event>, arrival: Time) -> Result<Receipt> {
        self.ingest_with(events, None, arrival)
    }

    /// Like [`Engine::ingest`], storing with the events the point from which their feed resumes.
    pub fn ingest_from_feed(&self, events: Vec<Event>, cursor: Cursor, arrival: Time) -> Result<Receipt> {
        self.ingest_with(events, Some(cursor), arrival)
    }

    /// The point from which a feed resumes.
    pub fn cursor(&self, feed: &str) -> Option<u64> {
        self.world.read().state.ledger.cursors.get(feed).copied()
    }

    fn ingest_with(&self, events: Vec<Event>, cursor: Option<Cursor>, arrival: Time) -> Result<Receipt> {
        let mut intake = self.intake.lock();
        // Another replica may have written, or an append that reported a failure reached the disk all the same.
        let judged_at = self.apply_the_rest(&intake)?;
        let (mut entries, mut receipt) = intake.prepare(&self.world.read().state.ledger, events, arrival);
        match entries.last_mut() {
            Some(last) => last.cursor = cursor,
            None => entries.extend(cursor.map(|cursor| Entry { events: Vec::new(), cursor: Some(cursor) })),
        }
        match append(&*self.log, judged_at, entries, &mut receipt)? {
            Some(entries) => entries.for_each(|(position, entry)| self.apply(&intake, position, &entry)),
            None => drop(self.apply_the_rest(&intake)?),
        }
        Ok(receipt)
    }
}
