//! The connection, as blocking calls that outlast a change of leader.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use async_nats::connection::State;
use async_nats::{Client, jetstream};
use parking_lot::Mutex;
use tagweave_storage::Error;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};

use super::{OpenError, Options};

/// How long a request is tried for. Servers take 4 to 9 seconds over an election, and a tie takes another.
const PATIENCE: Duration = Duration::from_secs(20);
/// The same where a list is waiting, counted from when the servers stopped answering.
const SHORT_PATIENCE: Duration = Duration::from_secs(5);
/// The first attempt waits this long for its answer, and each later one half as long again.
const FIRST_WAIT: Duration = Duration::from_secs(4);
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(100);
/// Requests in flight for one caller. Their answers must fit the 64 MB that a server holds for a client.
const WINDOW: usize = 16;

/// Why an attempt failed.
pub type Fault = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    Full,
    Short,
}

pub struct Link {
    pub client: Client,
    pub jetstream: jetstream::Context,
    pub runtime: Handle,
    outage: Arc<Mutex<Outage>>,
    _threads: Threads,
}

#[derive(Default)]
struct Outage {
    /// The first failure since the last success.
    began: Option<Instant>,
    last_failure: Option<Instant>,
}

/// A runtime that can be dropped anywhere, even inside another.
struct Threads(Option<Runtime>);

impl Drop for Threads {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

/// Work that is under way. Dropping this ends it.
pub struct Pending<T>(mpsc::Receiver<T>, AbortHandle);

impl<T> Pending<T> {
    fn spawn(runtime: &Handle, work: impl Future<Output = T> + Send + 'static) -> Self
    where
        T: Send + 'static,
    {
        let (done, outcome) = mpsc::sync_channel(1);
        Self(outcome, runtime.spawn(async move { done.send(work.await).is_ok() }).abort_handle())
    }

    pub fn wait(self) -> T {
        self.0.recv().expect("the task panicked")
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        self.1.abort();
    }
}

/// The outcomes of `requests` in order, with several in flight.
pub fn pipelined<T>(mut requests: impl Iterator<Item = Pending<T>>) -> impl Iterator<Item = T> {
    let mut sent = VecDeque::new();
    std::iter::from_fn(move || {
        sent.extend(requests.by_ref().take(WINDOW - sent.len()));
        sent.pop_front().map(Pending::wait)
    })
}

impl Link {
    pub fn connect(options: &Options) -> Result<Self, OpenError> {
        let threads = Builder::new_multi_thread().worker_threads(2).thread_name("nats").enable_all().build();
        let threads = threads.map_err(|cause| options.unusable(format!("could not start its threads: {cause}")))?;
        let (runtime, options) = (threads.handle().clone(), options.clone());
        let _threads = Threads(Some(threads));
        let connecting = async move {
            let client = options.connect().await?;
            let mut jetstream = jetstream::new(client.clone());
            jetstream.set_timeout(PATIENCE);
            Ok::<_, OpenError>((client, jetstream))
        };
        let (client, jetstream) = Pending::spawn(&runtime, connecting).wait()?;
        Ok(Self { client, jetstream, runtime, outage: Arc::default(), _threads })
    }

    pub fn spawn<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> Pending<T> {
        Pending::spawn(&self.runtime, work)
    }

    /// Whether any attempt has failed since `moment`.
    pub fn has_failed_since(&self, moment: Instant) -> bool {
        self.outage.lock().last_failure.is_some_and(|failure| failure > moment)
    }

    /// Makes attempts until one succeeds. One that got no answer may have had its effect all the same.
    pub fn ask<T, F>(
        &self,
        action: String,
        patience: Patience,
        attempt: impl Fn() -> F + Send + 'static,
    ) -> Pending<Result<T, Error>>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Fault>> + Send,
    {
        let (client, outage) = (self.client.clone(), Arc::clone(&self.outage));
        let deadline = match patience {
            Patience::Full => Instant::now() + PATIENCE,
            Patience::Short => outage.lock().began.unwrap_or_else(Instant::now) + SHORT_PATIENCE,
        };
        self.spawn(async move {
            let (mut wait, mut cause) = (FIRST_WAIT, "NATS does not answer".to_owned());
            while Instant::now() < deadline {
                // A request made now would be queued, and sent long after its caller was told that it had failed.
                if client.connection_state() != State::Connected {
                    cause = "no NATS server can be reached".into();
                } else {
                    let attempt = attempt();
                    match timeout(wait.min(deadline - Instant::now()), attempt).await {
                        Ok(Ok(answer)) => {
                            outage.lock().began = None;
                            return Ok(answer);
                        }
                        Ok(Err(fault)) => cause = fault.to_string(),
                        Err(_) => wait += wait / 2,
                    }
                }
                outage.lock().note_failure();
                sleep(BETWEEN_ATTEMPTS).await;
            }
            Err(Error::Remote { action, cause })
        })
    }
}

impl Outage {
    fn note_failure(&mut self) {
        self.last_failure = Some(Instant::now());
        self.began = self.began.or(self.last_failure);
    }
}
