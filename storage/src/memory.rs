//! A log that lives as long as the process.

use std::io::{self, Write};
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::{Entry, Error, Log, Position, Snapshot, format};

/// A log in memory, for the demo, evaluation and tests. It keeps no snapshot.
pub struct MemoryLog {
    id: u128,
    /// The entry at each position, encoded, which takes far less memory than its strings.
    slots: Mutex<Vec<Slot>>,
    rewriting: Mutex<()>,
}

/// `None` where a rewrite has dropped the entry.
type Slot = Option<Arc<[u8]>>;

impl Default for MemoryLog {
    fn default() -> Self {
        Self { id: rand::random(), slots: Mutex::default(), rewriting: Mutex::default() }
    }
}

impl MemoryLog {
    /// Shares the entries at `positions`, so that callbacks run without the lock.
    fn share(&self, positions: RangeInclusive<Position>) -> Vec<(Position, Arc<[u8]>)> {
        let slots = self.slots.lock();
        let held = (*positions.start()).max(1)..=(*positions.end()).min(slots.len() as Position);
        held.filter_map(|at| Some((at, slots[at as usize - 1].clone()?))).collect()
    }
}

impl Log for MemoryLog {
    fn id(&self) -> u128 {
        self.id
    }

    fn end(&self) -> Result<Position, Error> {
        Ok(self.slots.lock().len() as Position)
    }

    fn append(&self, entries: &[Entry]) -> Result<Position, Error> {
        let mut slots = self.slots.lock();
        let stored = format::encode_after(slots.len() as Position, entries);
        slots.extend(stored.into_iter().map(|(_, bytes)| Some(bytes.into())));
        Ok(slots.len() as Position)
    }

    fn read(
        &self,
        positions: RangeInclusive<Position>,
        visit: &mut dyn FnMut(Position, Entry) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        for (position, bytes) in self.share(positions) {
            if visit(position, format::decode(position, &bytes)?).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn rewrite(&self, through: Position, edit: &mut dyn FnMut(Position, &mut Entry)) -> Result<(), Error> {
        let _alone = self.rewriting.lock();
        let mut edited = Vec::new();
        for (position, bytes) in self.share(1..=through) {
            edited.push((position, format::edited(position, &bytes, edit)?.map(Arc::from)));
        }
        let mut slots = self.slots.lock();
        for (position, slot) in edited {
            slots[position as usize - 1] = slot;
        }
        Ok(())
    }

    fn save_snapshot(&self, _write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        Ok(())
    }

    fn load_snapshot(&self) -> Result<Option<Snapshot>, Error> {
        Ok(None)
    }
}
