//! What is durable? The event log, its snapshot and its backups.
//!
//! The [`Log`] is the only truth, and a [`Snapshot`] is a cache of what was derived from it.
//! [`DiskLog`] keeps both in a folder, and [`MemoryLog`] serves runs that keep nothing.
//!
//! ```
//! use std::ops::ControlFlow;
//! use tagweave_events::{Event, Post};
//! use tagweave_storage::{DiskLog, Entry, Log};
//!
//! let folder = tempfile::tempdir()?;
//! let post = Post { id: "1".into(), user: "ada".into(), text: "#birds".into(), ..Post::default() };
//! let entry = Entry::from(vec![Event::Post(post)]);
//! DiskLog::open(&folder)?.append(&[entry.clone()])?;
//!
//! let log = DiskLog::open_existing(&folder)?;
//! let mut replayed = Vec::new();
//! log.read(1..=log.end()?, &mut |position, entry| {
//!     replayed.push((position, entry));
//!     ControlFlow::Continue(())
//! })?;
//! assert_eq!(replayed, [(1, entry)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod backup;
mod disk;
mod error;
pub mod format;
mod log;
mod memory;
mod summed;
#[cfg(test)]
mod tests;

pub use disk::{DiskLog, restore};
pub use error::Error;
pub use log::{Cursor, Entry, Log, Position, Snapshot};
pub use memory::MemoryLog;
