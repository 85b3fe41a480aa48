//! When each request of a load is due.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// How long after its end a load that has fallen behind goes on sending.
const GRACE: Duration = Duration::from_secs(1);
/// The longest sleep, so that a slow load notices that it has been stopped.
const NAP: Duration = Duration::from_millis(50);

/// Shared by all of a load's connections.
pub struct Schedule {
    pub began: Instant,
    /// Requests a second, whatever the replies do. With none, each is due when a connection is free.
    rate: Option<u32>,
    longest: Duration,
    stopped: OnceLock<Duration>,
    taken: AtomicU64,
}

impl Schedule {
    pub fn begin(rate: Option<u32>, longest: Duration) -> Self {
        Self { began: Instant::now(), rate, longest, stopped: OnceLock::new(), taken: AtomicU64::new(0) }
    }

    /// Waits until the next request is due, and gives the moment that it was, unless the load is over.
    pub fn next(&self) -> Option<Instant> {
        let due = match self.rate {
            Some(rate) => Duration::from_secs(self.taken.fetch_add(1, Ordering::Relaxed)) / rate,
            None => self.began.elapsed(),
        };
        while let Some(left) = due.min(self.end()).checked_sub(self.began.elapsed()) {
            sleep(left.min(NAP));
        }
        (due < self.end()).then(|| self.began + due)
    }

    /// No more requests fall due.
    pub fn stop(&self) {
        self.stopped.get_or_init(|| self.began.elapsed().min(self.longest));
    }

    /// Whether it is too late to send those that are overdue.
    pub fn has_given_up(&self) -> bool {
        self.began.elapsed().saturating_sub(self.end()) > GRACE
    }

    fn end(&self) -> Duration {
        self.stopped.get().copied().unwrap_or(self.longest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stall_moves_no_request_of_an_open_loop() {
        let schedule = Schedule::begin(Some(1_000), Duration::from_millis(5));
        sleep(Duration::from_millis(10));
        let due: Vec<_> =
            std::iter::from_fn(|| schedule.next()).map(|due| (due - schedule.began).as_millis()).collect();
        assert_eq!(due, [0, 1, 2, 3, 4]);
    }
}
