//! Leases, kept in the head. One expires when a rival has watched it go unrenewed, so no two clocks are compared.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tagweave_storage::Error;

use super::head::{Head, Holder, Record};
use crate::Lease;

const RENEWALS_PER_LIFE: u32 = 5;

pub struct Leases {
    head: Arc<Head>,
    life: Duration,
    /// Each role's holder, and since when it has been seen unchanged.
    watched: Mutex<HashMap<String, (Holder, Instant)>>,
}

/// One spell of holding a lease.
#[derive(Clone)]
pub struct Term {
    head: Arc<Head>,
    role: String,
    id: u64,
    pub began: Instant,
}

pub struct Held {
    pub term: Term,
    /// Dropping it ends the renewals.
    stop: Option<mpsc::Sender<()>>,
    renewing: JoinHandle<()>,
}

impl Leases {
    pub fn new(head: Arc<Head>, life: Duration) -> Self {
        Self { head, life, watched: Mutex::default() }
    }

    pub fn try_take(&self, role: &str) -> Result<Option<Held>, Error> {
        let term = Term { head: Arc::clone(&self.head), role: role.into(), id: rand::random(), began: Instant::now() };
        let record = self.head.update(|record| {
            if record.leases.get(role).is_none_or(|&holder| holder.id != term.id && self.has_expired(role, holder)) {
                record.leases.insert(role.into(), Holder { id: term.id, renewals: 0 });
            }
        })?;
        Ok(term.is_in(&record).then(|| Held::keep(term, self.life / RENEWALS_PER_LIFE)))
    }

    fn has_expired(&self, role: &str, holder: Holder) -> bool {
        let mut watched = self.watched.lock();
        match watched.get(role) {
            // While the servers were out of reach, the holder had no chance to renew.
            Some(&(seen, since)) if seen == holder && !self.head.stream.link.has_failed_since(since) => {
                since.elapsed() >= self.life
            }
            _ => {
                watched.insert(role.into(), (holder, Instant::now()));
                false
            }
        }
    }
}

impl Term {
    fn is_in(&self, record: &Record) -> bool {
        record.leases.get(&self.role).is_some_and(|holder| holder.id == self.id)
    }

    /// Renews the lease and changes the record in one step. It does neither, and gives `None`, if the lease is lost.
    pub fn commit(&self, change: impl Fn(&mut Record)) -> Result<Option<Record>, Error> {
        let record = self.head.update(|record| {
            if let Some(holder) = record.leases.get_mut(&self.role).filter(|holder| holder.id == self.id) {
                holder.renewals += 1;
                change(record);
            }
        })?;
        Ok(self.is_in(&record).then_some(record))
    }
}

impl Held {
    fn keep(term: Term, interval: Duration) -> Self {
        let ((stop, stopped), kept) = (mpsc::channel(), term.clone());
        let renewing = thread::spawn(move || {
            while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                if let Ok(None) = kept.commit(|_| {}) {
                    return tracing::warn!(role = kept.role, "another process has taken over the lease");
                }
            }
        });
        Self { term, stop: Some(stop), renewing }
    }
}

impl Lease for Held {
    fn is_held(&self) -> bool {
        !self.renewing.is_finished()
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.stop = None;
        let Term { head, role, id, .. } = &self.term;
        if let Err(cause) = head.update(|record| record.leases.retain(|_, holder| holder.id != *id)) {
            tracing::warn!(role, "the lease could not be given up, and is left to expire: {cause}");
        }
    }
}
