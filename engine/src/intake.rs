//! From incoming events to log entries: validated, stripped of what must not be stored, stamped, and new.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashSet};
use tagweave_events::{Event, Rejection, Time, tag_key};
use tagweave_storage::{Entry, Log, Position};

use crate::error::Result;
use crate::ledger::Ledger;

/// An entry is closed at this many events, so that fetching one post's text stays cheap.
const ENTRY_EVENTS: usize = 256;

/// What became of a batch of events.
#[derive(Debug, Default)]
pub struct Receipt {
    /// The valid events, which are now durable.
    pub accepted: usize,
    /// Those of them that changed nothing, such as a second copy.
    pub unchanged: usize,
    /// The others, each with its place in the batch, from zero.
    pub rejected: Vec<(usize, Rejection)>,
    /// The end of the log after the batch.
    pub position: Position,
}

/// Stamps undated events in the order in which they arrive, whatever the clock does.
#[derive(Default)]
pub struct Intake {
    last_stamp: Time,
    hasher: DefaultHashBuilder,
}

impl Intake {
    /// Stands for whatever an event sets. Two events in a batch that set the same thing both go to the log, since
    /// the second cannot be judged by a ledger that lacks the first.
    fn subject(&self, event: &Event) -> u64 {
        match event {
            Event::Post(post) => self.hasher.hash_one(&post.id),
            Event::DeletePost(deletion) => self.hasher.hash_one(&deletion.id),
            Event::Link(link) => self.hasher.hash_one((link.relation, &link.user)),
            Event::Profile(profile) => self.hasher.hash_one((0, &profile.user)),
            Event::Account(account) => self.hasher.hash_one((1, &account.user)),
            Event::Dismiss(dismiss) => self.hasher.hash_one((&dismiss.user, tag_key(&dismiss.tag))),
            Event::Ban(ban) => self.hasher.hash_one((2, tag_key(&ban.tag))),
        }
    }

    fn stamp(&mut self, event: &mut Event, arrival: Time) {
        let time = match event {
            Event::Post(_) => return,
            Event::Link(link) => &mut link.time,
            Event::Profile(profile) => &mut profile.time,
            Event::DeletePost(deletion) => &mut deletion.time,
            Event::Account(account) => &mut account.time,
            Event::Dismiss(dismiss) => &mut dismiss.time,
            Event::Ban(ban) => &mut ban.time,
        };
        time.get_or_insert_with(|| {
            self.last_stamp = arrival.max(Time::from_micros(self.last_stamp.micros() + 1));
            self.last_stamp
        });
    }

    pub fn prepare(&mut self, ledger: &Ledger, events: Vec<Event>, arrival: Time) -> (Vec<Entry>, Receipt) {
        let (mut entries, mut receipt) =
            (Vec::<Entry>::new(), Receipt { position: ledger.position, ..Receipt::default() });
        let mut subjects = HashSet::new();
        for (place, event) in events.into_iter().enumerate() {
            if let Err(rejection) = event.validate(arrival) {
                receipt.rejected.push((place, rejection));
                continue;
            }
            receipt.accepted += 1;
            let mut event = ledger.sanitise(event);
            let subject = self.subject(&event);
            let repeated = subjects.contains(&subject);
            if !repeated && !ledger.is_news(&event) {
                receipt.unchanged += 1;
                continue;
            }
            subjects.insert(subject);
            self.stamp(&mut event, arrival);
            // An entry never holds two versions of a post, so its position names the version.
            let is_edit = repeated && matches!(event, Event::Post(_));
            match entries.last_mut().filter(|entry| entry.events.len() < ENTRY_EVENTS && !is_edit) {
                Some(entry) => entry.events.push(event),
                None => entries.push(Entry { events: vec![event], cursor: None }),
            }
        }
        (entries, receipt)
    }
}

/// Makes entries durable, and pairs each with its position.
pub fn append(
    log: &dyn Log,
    entries: Vec<Entry>,
    receipt: &mut Receipt,
) -> Result<impl Iterator<Item = (Position, Entry)> + use<>> {
    if !entries.is_empty() {
        receipt.position = log.append(&entries)?;
    }
    Ok((receipt.position + 1 - entries.len() as Position..).zip(entries))
}

/// Reads the entries after `position`.
pub fn read_after(log: &dyn Log, position: Position, mut visit: impl FnMut(Position, Entry)) -> Result<()> {
    Ok(log.read(position + 1..=log.end()?, &mut |position, entry| {
        visit(position, entry);
        std::ops::ControlFlow::Continue(())
    })?)
}
