//! Keeping up with a log that holds more than this engine has applied, as when replicas share it.

use parking_lot::{MutexGuard, RwLockWriteGuard};
use tagweave_storage::{Entry, Position};

use crate::engine::{Engine, World};
use crate::error::Result;
use crate::intake::{Intake, read_after};
use crate::snapshot;

impl Engine {
    /// The last log entry that replies reflect.
    pub fn position(&self) -> Position {
        self.world.read().state.ledger.position
    }

    /// Applies what others have appended to the log, and returns the position reached. Reads go on meanwhile.
    pub fn catch_up(&self) -> Result<Position> {
        self.apply_the_rest(&self.intake.lock())
    }

    /// Serves from the log's snapshot, which another replica may have built. Returns whether there was a usable one.
    pub fn adopt_snapshot(&self) -> Result<bool> {
        let _one_at_a_time = self.rebuilding.lock();
        let Some(world) = snapshot::load(&*self.log)? else { return Ok(false) };
        self.swap_in(world)?;
        Ok(true)
    }

    pub(crate) fn apply_the_rest(&self, turn: &MutexGuard<Intake>) -> Result<Position> {
        let end = read_after(&*self.log, self.position(), |position, entry| self.apply(turn, position, &entry))?;
        // Erasure may have dropped the last entries.
        if end > self.position() {
            self.world.write().state.ledger.advance(end, None);
        }
        Ok(end)
    }

    /// Only the holder of the intake may change the state, so that it follows the log's order.
    pub(crate) fn apply(&self, _turn: &MutexGuard<Intake>, position: Position, entry: &Entry) {
        let mut world = self.world.write();
        world.apply(position, entry);
        // Readers get in between entries.
        RwLockWriteGuard::unlock_fair(world);
    }

    /// Brings a world up to date, and serves from it.
    pub(crate) fn swap_in(&self, mut world: World) -> Result<()> {
        world.state.ledger.wake();
        // The first pass does nearly all of it, so that writers wait only for the second.
        world.catch_up(&*self.log)?;
        let intake = self.intake.lock();
        world.catch_up(&*self.log)?;
        let old = std::mem::replace(&mut *self.world.write(), world);
        drop((intake, old));
        Ok(())
    }
}
