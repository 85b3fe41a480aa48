//! What replicas need of a log, beyond what one engine does.

use std::time::Duration;

use tagweave_storage::{Error, Log};

/// The role whose lease lets a handle rewrite a shared log and save its snapshot.
pub const BUILDER: &str = "builder";

/// A log that several processes have open at once.
pub trait Shared: Log {
    /// The lease on a role, unless a live process has it. One that has died loses it to a caller that keeps asking.
    fn try_lease(&self, role: &str) -> Result<Option<Box<dyn Lease>>, Error>;

    /// Sleeps until another process may have appended, or for `longest`. One thread at a time may wait.
    fn await_news(&self, longest: Duration);

    /// The snapshot that the log holds now.
    fn newest_snapshot(&self) -> Result<Option<Built>, Error>;

    /// The snapshot that this handle last saved or began to load.
    fn handled_snapshot(&self) -> Option<Built>;
}

/// A role that one process has at a time. It is renewed in the background, and given up when dropped.
pub trait Lease: Send {
    /// Whether no other process is known to have taken it.
    fn is_held(&self) -> bool;
}

/// Tells one snapshot from another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Built {
    /// Greater for a later snapshot.
    pub number: u64,
    /// How long its builder had been at work.
    pub took: Duration,
}
