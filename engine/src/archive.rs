//! Bulk work on a log that needs no ranking: import and export.

use std::ops::ControlFlow;
use std::sync::Arc;

use tagweave_events::{Event, Post, Time};
use tagweave_storage::Log;

use crate::error::Result;
use crate::intake::{Intake, Receipt, append, read_after};
use crate::ledger::{Fate, Ledger};

/// A log opened for import or export. It reads no text and builds no index, so it is much quicker than an
/// [`Engine`](crate::Engine).
pub struct Archive {
    log: Arc<dyn Log>,
    ledger: Ledger,
    intake: Intake,
}

impl Archive {
    /// Reads what the log holds.
    pub fn open(log: Arc<dyn Log>) -> Result<Self> {
        let mut archive = Self { log, ledger: Ledger::default(), intake: Intake::default() };
        archive.catch_up()?;
        Ok(archive)
    }

    fn catch_up(&mut self) -> Result<()> {
        let Self { log, ledger, .. } = self;
        ledger.position = read_after(&**log, ledger.position, |position, entry| ledger.skim_entry(position, &entry))?;
        Ok(())
    }

    /// Makes a batch of events durable. Each call costs one sync, so thousands at a time are quickest.
    pub fn add(&mut self, events: Vec<Event>, arrival: Time) -> Result<Receipt> {
        self.catch_up()?;
        let (entries, mut receipt) = self.intake.prepare(&self.ledger, events, arrival);
        match append(&*self.log, self.ledger.position, entries, &mut receipt)? {
            Some(entries) => entries.for_each(|(position, entry)| self.ledger.skim_entry(position, &entry)),
            None => self.catch_up()?,
        }
        Ok(receipt)
    }

    /// Visits the posts that everyone may see, reposts aside, each with those of its tags that are not banned.
    pub fn public_posts(&self, mut visit: impl FnMut(Post)) -> Result<()> {
        let ledger = &self.ledger;
        let is_public = |post: &Post| {
            ledger
                .post_id(&post.id)
                .and_then(|id| ledger.card(id))
                .is_some_and(|card| card.is_public() && !card.is_repost())
        };
        self.export(|event| {
            if let Event::Post(mut post) = event
                && is_public(&post)
            {
                post.tags
                    .iter_mut()
                    .for_each(|tags| tags.retain(|tag| !ledger.tag(tag).is_some_and(|tag| ledger.bans.is_on(tag))));
                visit(post);
            }
            ControlFlow::Continue(())
        })
    }

    /// Visits the events that still hold, in the order they arrived, each post with its tags.
    pub fn export(&self, mut visit: impl FnMut(Event) -> ControlFlow<()>) -> Result<()> {
        Ok(self.log.read(1..=self.ledger.position, &mut |position, entry| {
            entry
                .events
                .into_iter()
                .filter_map(|event| surviving(&self.ledger, position, event))
                .try_for_each(&mut visit)
        })?)
    }
}

/// An event as it is exported, if it still holds.
pub(crate) fn surviving(ledger: &Ledger, position: u64, event: Event) -> Option<Event> {
    let Fate::Survives(mut event) = ledger.fate(position, event) else { return None };
    if let Event::Post(post) = &mut event {
        let card = ledger.card(ledger.post_id(&post.id)?)?;
        post.tags = Some(
            ledger.tags_of(card.content).map(|written| ledger.spellings.name(written.spelling).to_owned()).collect(),
        );
    }
    Some(event)
}
