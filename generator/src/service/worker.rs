//! The thread that owns the model.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use tagweave_events::hashtags;

use super::{Job, Shared, State, Unavailable};
use crate::error::{Error, Result};
use crate::generator::{BATCH, Generator};
use crate::prompt::distinct;

/// The pause after a first network failure. It doubles up to [`LONGEST_PAUSE`].
const FIRST_PAUSE: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);

/// What the worker needs of a model.
pub(super) trait Write {
    fn write(&self, texts: &[&str]) -> Result<Vec<Vec<String>>>;
}

impl Write for Generator {
    /// The card counts any non-ASCII character as part of a tag, such as the `…` in `#news…`, so
    /// each tag is read again by the rules that posts are read by.
    fn write(&self, texts: &[&str]) -> Result<Vec<Vec<String>>> {
        let valid = |tags: &[String]| distinct(hashtags(&format!("#{}", tags.join(" #"))));
        Ok(self.generate(texts)?.iter().map(|generation| valid(&generation.tags)).collect())
    }
}

/// A panic must not end the worker, or its callers would wait for ever.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::compute("it panicked")))
}

pub(super) fn run<W: Write>(shared: &Shared, load: impl FnMut() -> Result<W>) {
    let Some(model) = load_with_retries(shared, load) else { return };
    while let Some(jobs) = next_batch(shared) {
        answer(shared, &model, &jobs);
    }
}

fn load_with_retries<W>(shared: &Shared, mut load: impl FnMut() -> Result<W>) -> Option<W> {
    let mut pause = FIRST_PAUSE;
    loop {
        let loaded = guarded(&mut load);
        let mut inner = shared.inner.lock();
        inner.state = loaded.as_ref().map_or_else(|cause| State::Failed(cause.to_string()), |_| State::Ready);
        shared.changed.notify_all();
        let Err(cause) = loaded else { return loaded.ok() };
        tracing::warn!("the generator is unavailable: {cause}");
        if !matches!(cause, Error::Network { .. }) {
            return None;
        }
        shared.changed.wait_while_for(&mut inner, |inner| !inner.closed, pause);
        if inner.closed {
            return None;
        }
        inner.state = State::Downloading;
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}

/// The next jobs that need the model, or `None` once the service is dropped.
fn next_batch(shared: &Shared) -> Option<Vec<Job>> {
    let (mut inner, mut jobs) = (shared.inner.lock(), Vec::new());
    while jobs.is_empty() {
        shared.changed.wait_while(&mut inner, |inner| inner.queue.is_empty() && !inner.closed);
        if inner.closed {
            return None;
        }
        while jobs.len() < BATCH
            && let Some(job) = inner.queue.pop_front()
        {
            if let Some(tags) = inner.remembered(&job.key) {
                job.reply.send(Ok(tags)).ok();
            } else if job.deadline.is_none_or(|deadline| Instant::now() < deadline) {
                jobs.push(job);
            }
        }
        shared.changed.notify_all();
    }
    Some(jobs)
}

fn answer(shared: &Shared, model: &impl Write, jobs: &[Job]) {
    let mut texts: Vec<&str> = jobs.iter().map(|job| job.text.as_str()).collect();
    texts.sort_unstable();
    texts.dedup();
    match (guarded(|| model.write(&texts)), jobs) {
        (Ok(written), _) => {
            let mut inner = shared.inner.lock();
            for job in jobs {
                let tags = &written[texts.partition_point(|text| *text < job.text.as_str())];
                if let Some(cache) = &mut inner.cache {
                    cache.put(job.key, tags.clone());
                }
                job.reply.send(Ok(tags.clone())).ok();
            }
        }
        (Err(cause), [job]) => {
            tracing::warn!("the generator failed on a text: {cause}");
            job.reply.send(Err(Unavailable::Failed(cause.to_string()))).ok();
        }
        // One at a time, so that a bad text fails only its own caller.
        (Err(_), _) => jobs.chunks(1).for_each(|job| answer(shared, model, job)),
    }
}
