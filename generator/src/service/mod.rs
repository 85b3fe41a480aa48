//! The generator inside a server: one worker behind a bounded queue, a cache and a deadline.

mod status;
#[cfg(test)]
mod tests;
mod worker;

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use lru::LruCache;
use parking_lot::{Condvar, Mutex};

pub use self::status::{State, Status, Unavailable};
use self::worker::Write;
use crate::error::Result;
use crate::generator::{BATCH, Generator, Options};
use crate::hash::{Hash, sha256};
use crate::hub::Source;
use crate::prompt::clean;

/// What a service may use, and how long its callers wait.
#[derive(Debug, Clone)]
pub struct Limits {
    /// Texts that may wait for the worker. A call with a deadline that finds no room is refused.
    pub queue: usize,
    /// Texts whose tags are remembered. Zero turns the cache off.
    pub cache: usize,
    /// How long [`Service::tags`] waits. Without one it acts as [`Service::tags_waiting`].
    pub deadline: Option<Duration>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { queue: 32, cache: 50_000, deadline: Some(Duration::from_millis(500)) }
    }
}

type Answer = Result<Vec<String>, Unavailable>;

struct Job {
    text: String,
    key: Hash,
    deadline: Option<Instant>,
    reply: mpsc::Sender<Answer>,
}

struct Inner {
    state: State,
    queue: VecDeque<Job>,
    /// By the hash of the cleaned text, so that no post stays in memory after it is deleted.
    cache: Option<LruCache<Hash, Vec<String>>>,
    closed: bool,
}

impl Inner {
    fn remembered(&mut self, key: &Hash) -> Option<Vec<String>> {
        self.cache.as_mut()?.get(key).cloned()
    }
}

struct Shared {
    inner: Mutex<Inner>,
    changed: Condvar,
}

/// A generator that many threads share. Texts from all of them are batched, and the calls block,
/// so an async caller makes them on a blocking thread. Dropping it stops the worker.
pub struct Service {
    shared: Arc<Shared>,
    limits: Limits,
}

impl Service {
    /// Returns at once. The model is loaded, and downloaded if need be, in the background.
    pub fn start(source: Source, options: Options, limits: Limits) -> Self {
        let state = if options.hub.needs_download(&source) { State::Downloading } else { State::Loading };
        Self::spawn(state, limits, move || Generator::load(&source, &options))
    }

    fn spawn<W: Write>(state: State, limits: Limits, load: impl FnMut() -> Result<W> + Send + 'static) -> Self {
        let cache = NonZeroUsize::new(limits.cache).map(LruCache::new);
        let inner = Inner { state, queue: VecDeque::new(), cache, closed: false };
        let shared = Arc::new(Shared { inner: Mutex::new(inner), changed: Condvar::new() });
        let for_worker = Arc::clone(&shared);
        let thread = std::thread::Builder::new().name("generator".into());
        if let Err(cause) = thread.spawn(move || worker::run(&for_worker, load)) {
            shared.inner.lock().state = State::Failed(format!("cannot start a thread: {cause}"));
        }
        Self { shared, limits: Limits { queue: limits.queue.max(1), ..limits } }
    }

    /// How far the model is, and how much work waits.
    pub fn status(&self) -> Status {
        let inner = self.shared.inner.lock();
        Status { state: inner.state.clone(), queued: inner.queue.len() }
    }

    /// Blocks until the model is ready or has failed, through a download too.
    pub fn wait_until_ready(&self) -> Result<(), Unavailable> {
        let mut inner = self.shared.inner.lock();
        let under_way = |inner: &mut Inner| matches!(inner.state, State::Loading | State::Downloading);
        self.shared.changed.wait_while(&mut inner, under_way);
        inner.state.availability()
    }

    /// Each text's valid hashtags, in the order written and without `#`, within the deadline.
    /// What was begun when the deadline passes is still finished and cached for the next call.
    pub fn tags(&self, texts: &[&str]) -> Result<Vec<Vec<String>>, Unavailable> {
        self.ask(texts, self.limits.deadline.and_then(|limit| Instant::now().checked_add(limit)))
    }

    /// As [`Service::tags`] with no deadline. It waits for room in the queue and for a model that
    /// is loading from disk, but not for a download.
    pub fn tags_waiting(&self, texts: &[&str]) -> Result<Vec<Vec<String>>, Unavailable> {
        self.ask(texts, None)
    }

    fn ask(&self, texts: &[&str], deadline: Option<Instant>) -> Result<Vec<Vec<String>>, Unavailable> {
        let mut tags = Vec::with_capacity(texts.len());
        // A batch at a time, so that a long call cannot keep the queue to itself.
        for texts in texts.chunks(BATCH.min(self.limits.queue)) {
            for answer in self.submit(texts, deadline)? {
                let left = deadline.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
                tags.push(answer.recv_timeout(left).unwrap_or(Err(Unavailable::Late))?);
            }
        }
        Ok(tags)
    }

    /// Answers what the cache knows and queues the rest, all of it or none.
    fn submit(&self, texts: &[&str], deadline: Option<Instant>) -> Result<Vec<mpsc::Receiver<Answer>>, Unavailable> {
        let (mut jobs, answers): (Vec<_>, Vec<_>) = (texts.iter())
            .map(|text| {
                let (text, (reply, answer)) = (clean(text), mpsc::channel());
                (Job { key: sha256(&text), text, deadline, reply }, answer)
            })
            .unzip();
        let mut inner = self.shared.inner.lock();
        jobs.retain(|job| inner.remembered(&job.key).map(|tags| job.reply.send(Ok(tags))).is_none());
        loop {
            let full = inner.queue.len() + jobs.len() > self.limits.queue;
            match inner.state.availability().and(if full { Err(Unavailable::Busy) } else { Ok(()) }) {
                Ok(()) => break,
                Err(Unavailable::Loading | Unavailable::Busy) if deadline.is_none() => {
                    self.shared.changed.wait(&mut inner);
                }
                Err(cause) => return Err(cause),
            }
        }
        if !jobs.is_empty() {
            inner.queue.extend(jobs);
            self.shared.changed.notify_all();
        }
        Ok(answers)
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.shared.inner.lock().closed = true;
        self.shared.changed.notify_all();
    }
}

impl std::fmt::Debug for Service {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Service").field(&self.status()).finish()
    }
}
