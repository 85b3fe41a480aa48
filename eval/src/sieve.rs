//! From events in any order, with duplicates, edits and deletions, to a history in order of time.

use std::ops::ControlFlow;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tagweave_engine::{Archive, Receipt};
use tagweave_events::{Account, Ban, Dismiss, Event, Link, Profile, Standing, Time};
use tagweave_storage::MemoryLog;

use crate::error::Result;

/// The arrival of every event, in the year 2100. An undated unfollow or dismissal thus comes after every question.
pub const ARRIVAL: Time = Time::from_seconds(4_102_444_800);

/// Events handed to the engine at once.
pub const BATCH: usize = 4_096;

/// What takes content away (an edit, a deletion, a ban, a suspension, an opt-out) is settled by the engine's own
/// rules, and holds for the whole history. Links, profiles and dismissals keep their times: if only the last of
/// each were kept, the held-out span would change what is known before it.
pub struct Sieve {
    archive: Archive,
    batch: Vec<Event>,
    timed: Vec<Event>,
    deleted_users: FxHashSet<String>,
}

impl Sieve {
    pub fn new() -> Result<Self> {
        let archive = Archive::open(Arc::new(MemoryLog::default()))?;
        Ok(Self { archive, batch: Vec::new(), timed: Vec::new(), deleted_users: FxHashSet::default() })
    }

    pub fn add(&mut self, event: Event) -> Result<()> {
        event.validate(ARRIVAL)?;
        // As in a file, a follow or a profile without a time has always held.
        match event {
            Event::Link(link) => {
                let time = link.time.or(Some(if link.active { Time::ALWAYS } else { ARRIVAL }));
                self.timed.push(Event::Link(Link { time, ..link }));
            }
            Event::Dismiss(dismiss) => {
                self.timed.push(Event::Dismiss(Dismiss { time: dismiss.time.or(Some(ARRIVAL)), ..dismiss }));
            }
            Event::Profile(profile) => {
                let (time, opt_out) = (profile.time.or(Some(Time::ALWAYS)), profile.opt_out);
                let choice = || Profile { user: profile.user.clone(), time, opt_out, ..Profile::default() };
                self.batch.extend(opt_out.map(|_| Event::Profile(choice())));
                if profile.handle.is_some() || profile.location.is_some() || profile.age.is_some() {
                    self.timed.push(Event::Profile(Profile { time, opt_out: None, ..profile }));
                }
            }
            event => {
                if let Event::Account(Account { user, standing: Standing::Deleted, .. }) = &event {
                    self.deleted_users.insert(user.clone());
                }
                self.batch.push(event);
            }
        }
        if self.batch.len() < BATCH { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<()> {
        all_accepted(self.archive.add(std::mem::take(&mut self.batch), ARRIVAL)?)
    }

    /// Every event has a time. Posts of the same instant keep the order they came in.
    pub fn finish(mut self) -> Result<Vec<Event>> {
        self.flush()?;
        let (mut events, is_deleted) = (self.timed, |user: &String| self.deleted_users.contains(user));
        events.retain(|event| match event {
            Event::Link(link) => !is_deleted(&link.user) && !link.target.as_ref().is_some_and(is_deleted),
            Event::Profile(Profile { user, .. }) | Event::Dismiss(Dismiss { user, .. }) => !is_deleted(user),
            _ => true,
        });
        self.archive.export(|mut event| {
            if let Event::Account(Account { time, .. })
            | Event::Ban(Ban { time, .. })
            | Event::Profile(Profile { time, .. }) = &mut event
            {
                *time = Some(Time::from_seconds(0));
            }
            events.push(event);
            ControlFlow::Continue(())
        })?;
        events.sort_by_cached_key(|event| (event.time(), matches!(event, Event::Post(_))));
        Ok(events)
    }
}

pub fn all_accepted(receipt: Receipt) -> Result<()> {
    receipt.rejected.into_iter().next().map_or(Ok(()), |(_, rejection)| Err(rejection.into()))
}
