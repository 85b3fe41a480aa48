//! Reading through the base and then the tail, while a rewrite may move entries from one to the other.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tagweave_storage::{Error, Position};

use super::base::Base;
use super::head::BaseRecord;
use super::link::Patience;
use super::{NatsLog, Reached, Visit};

/// A leader that has just been elected may lack a message for a moment. One that stays missing has been lost.
const LOOKS: usize = 50;
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);

impl NatsLog {
    pub(super) fn scan(&self, positions: RangeInclusive<Position>, visit: Visit) -> Result<(), Error> {
        let (mut next, asked) = ((*positions.start()).max(1), *positions.end());
        let mut last = if asked <= self.tail.known_end() { asked } else { asked.min(self.tail.end()?) };
        // One entry is asked for when a list needs a post's text.
        let patience = if next == asked { Patience::Short } else { Patience::Full };
        let (mut gap, mut looks) = (0, 0);
        while next <= last {
            let cached = self.base.lock().clone();
            let (reached, through) = match cached {
                // A rewrite may have dropped a post in favour of an edit past `last`, so a backup must take that too.
                Some(base) if next <= base.record.through => {
                    let through = asked.min(base.record.through);
                    last = last.max(through);
                    (base.read(next..=through, patience, visit)?, through)
                }
                Some(_) => (self.tail.read(next..=last, patience, visit)?, last),
                None => (Reached::Gap(next), last),
            };
            match reached {
                Reached::Stop => break,
                Reached::End => next = through + 1,
                Reached::Gap(position) if self.load_base(self.head.read()?.base)? => next = position,
                Reached::Gap(position) => {
                    (next, gap, looks) = (position, position, if position == gap { looks + 1 } else { 0 });
                    if looks == LOOKS {
                        return Err(Error::Damaged { reason: format!("entry {position} is missing from NATS") });
                    }
                    thread::sleep(BETWEEN_LOOKS);
                }
            }
        }
        Ok(())
    }

    /// Reads from this base from now on, unless the present one is as new. Returns whether it does.
    pub(super) fn load_base(&self, record: BaseRecord) -> Result<bool, Error> {
        let generation = record.generation;
        let is_older =
            |cached: &Option<Arc<Base>>| cached.as_ref().is_none_or(|old| old.record.generation < generation);
        if !is_older(&self.base.lock()) {
            return Ok(false);
        }
        let Some(base) = Base::load(&self.streams.base, record)? else { return Ok(false) };
        let mut cached = self.base.lock();
        if is_older(&cached) {
            *cached = Some(Arc::new(base));
        }
        Ok(true)
    }
}
