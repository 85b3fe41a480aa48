//! The engine, on the wall clock.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use tagweave_engine::{Engine, Error, MIN_AUTHORS, Query, RankedTags, Receipt, Settings, Status, TagWriter};
use tagweave_events::{Event, Time};
use tagweave_replica::{Replica, Shared};
use tagweave_storage::DiskLog;

type Result<T> = std::result::Result<T, Error>;

/// The wall clock.
pub fn now() -> Time {
    Time::from_micros(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as i64))
}

/// How a [`Recommender`] is set up.
#[derive(Clone, Default)]
pub struct Options {
    /// How the model is built.
    pub settings: Settings,
    /// mT5, or anything else that writes tags for a text. There is none by default.
    pub generator: Option<Arc<dyn TagWriter>>,
}

/// A recommender that ranks for the present moment.
///
/// Clones share one engine, and any thread can use one. Every call blocks, so async code makes it on a blocking thread.
#[derive(Clone)]
pub struct Recommender(Replica);

impl Recommender {
    /// Opens a data folder, or creates it. One process at a time can have it open.
    pub fn open(folder: impl AsRef<Path>, options: Options) -> Result<Self> {
        let engine = Engine::open(Arc::new(DiskLog::open(folder)?), options.settings)?;
        Ok(Self(assembled(engine, options.generator).into()))
    }

    /// Becomes one of the replicas of a shared log, and returns once it has caught up. Threads of its own then apply what
    /// the others add, and adopt the models that they build.
    pub fn join(log: impl Shared + 'static, options: Options) -> Result<Self> {
        let log = Arc::new(log);
        let engine = assembled(Engine::open(log.clone(), options.settings)?, options.generator);
        Replica::join(log, engine).map(Self)
    }

    /// An empty recommender that keeps nothing on disk.
    pub fn in_memory(options: Options) -> Self {
        Self(assembled(Engine::in_memory(options.settings), options.generator).into())
    }

    /// Makes the valid events durable and applies them. The receipt lists the others.
    pub fn add(&self, events: impl IntoIterator<Item = Event>) -> Result<Receipt> {
        self.engine().ingest(events.into_iter().collect(), now())
    }

    /// Tags that the user has not used. An unknown user gets what is popular now.
    pub fn recommend(&self, user: &str, query: &Query) -> Result<RankedTags> {
        self.engine().recommend(user, None, &present(query))
    }

    /// Tags for a draft, the user's own included, and none that it has already.
    pub fn suggest(&self, user: Option<&str>, draft: &str, query: &Query) -> Result<RankedTags> {
        self.engine().suggest(user, draft, &present(query))
    }

    /// Tags that start with what has been typed.
    pub fn complete(&self, user: Option<&str>, prefix: &str, query: &Query) -> Result<RankedTags> {
        self.engine().complete(user, prefix, &present(query))
    }

    /// Tags that people write beside `tag`.
    pub fn related(&self, user: Option<&str>, tag: &str, query: &Query) -> Result<RankedTags> {
        self.engine().related(user, tag, &present(query))
    }

    /// What is trending now. With a user, in their community.
    pub fn trends(&self, user: Option<&str>, query: &Query) -> Result<RankedTags> {
        self.engine().trends(user, &present(query))
    }

    /// What will trend in the next hour. Each score is a probability.
    pub fn forecast(&self, query: &Query) -> Result<RankedTags> {
        self.engine().forecast(MIN_AUTHORS, &present(query))
    }

    /// Whether there is no model yet, something waits to be erased, or much has changed.
    pub fn needs_rebuild(&self) -> bool {
        self.engine().needs_rebuild()
    }

    /// Finds the communities, trains the rankers, and erases what has been deleted. Other calls go on meanwhile.
    /// A replica first waits for any other that is rebuilding.
    pub fn rebuild(&self) -> Result<Status> {
        self.0.build(|engine| engine.rebuild(Some(now())))
    }

    /// The engine itself, for profiles, communities and backups. It reads no clock: its "now" is the
    /// newest public post.
    pub fn engine(&self) -> &Arc<Engine> {
        self.0.engine()
    }

    /// The engine with its place among the replicas, if it has any, for the HTTP service.
    pub fn replica(&self) -> &Replica {
        &self.0
    }
}

fn assembled(engine: Engine, generator: Option<Arc<dyn TagWriter>>) -> Arc<Engine> {
    Arc::new(generator.into_iter().fold(engine, Engine::with_generator))
}

fn present(query: &Query) -> Query {
    Query { at: query.at.max(Some(now())), ..query.clone() }
}
