//! What only the builder does: rewriting the log, and saving its snapshot.
//!
//! Each writes new messages, names them in the head in one step, and then erases what the head no longer names. So a
//! crash at any point loses nothing, and the next builder erases what was left.

use std::ops::{ControlFlow, Range};

use tagweave_storage::{Entry, Error, Position, format};

use super::base::Draft;
use super::head::Record;
use super::lease::Term;
use super::snapshot::{self, Writes};
use super::{NatsLog, built};

impl NatsLog {
    pub(super) fn rewrite_base(
        &self,
        through: Position,
        edit: &mut dyn FnMut(Position, &mut Entry),
    ) -> Result<(), Error> {
        let (_alone, term) = (self.upkeep.lock(), self.term()?);
        // The entries of any earlier base have been erased by this, so that none of them can be read and brought back.
        let old = self.sweep(&term)?.base;
        let end = through.min(self.tail.end()?).max(old.through);
        let (mut draft, mut pushed) = (Draft::new(&self.streams.base), Ok(()));
        self.scan(1..=end, &mut |position, mut entry| {
            if position <= through {
                edit(position, &mut entry);
            }
            if position > through || !entry.is_empty() {
                pushed = draft.push(position, &format::encode(position, &entry));
            }
            if pushed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        let base = pushed.and_then(|()| draft.finish(old.generation + 1, end))?;
        commit(&term, |record| (record.base, record.snapshot) = (base.clone(), None))?;
        self.load_base(base)?;
        self.sweep(&term).map(drop)
    }

    pub(super) fn replace_snapshot(&self, write: Writes) -> Result<(), Error> {
        let (_alone, term) = (self.upkeep.lock(), self.term()?);
        self.sweep(&term)?;
        let saved = snapshot::upload(&self.streams.snapshots, term.began, write)?;
        commit(&term, |record| record.snapshot = Some(saved.clone()))?;
        *self.handled.lock() = Some(built(&saved));
        self.sweep(&term).map(drop)
    }

    fn term(&self) -> Result<Term, Error> {
        self.builder.lock().clone().ok_or_else(no_lease)
    }

    /// Erases every message that the head does not name, and returns the head.
    ///
    /// The spans are taken before the lease is confirmed. Whatever a later builder writes lies past them, so even a
    /// process that stalls here for hours erases nothing that is in use.
    fn sweep(&self, term: &Term) -> Result<Record, Error> {
        let (base, snapshots) = (self.streams.base.span()?, self.streams.snapshots.span()?);
        let record = commit(term, |_| {})?;
        let snapshot = record.snapshot.as_ref().map_or(0..0, |snapshot| snapshot.messages.clone());
        self.tail.erase_through(record.base.through)?;
        self.streams.base.erase(outside(base, record.base.messages.clone()))?;
        self.streams.snapshots.erase(outside(snapshots, snapshot))?;
        Ok(record)
    }
}

fn outside(span: Range<u64>, kept: Range<u64>) -> impl Iterator<Item = u64> {
    span.filter(move |number| !kept.contains(number))
}

fn commit(term: &Term, change: impl Fn(&mut Record)) -> Result<Record, Error> {
    term.commit(change)?.ok_or_else(no_lease)
}

fn no_lease() -> Error {
    let cause = "this process does not hold the builder's lease".into();
    Error::Remote { action: "change the shared model".into(), cause }
}
