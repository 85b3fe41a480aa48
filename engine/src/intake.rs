//! From incoming events to log entries: validated, stripped of what must not be stored, stamped, and new.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashSet};
use tagweave_events::{Event, Post, Rejection, Time, tag_key};
use tagweave_storage::{Entry, Log, Position};

use crate::error::Result;
use crate::ledger::Ledger;

/// An entry is closed at this many events, so that readers wait little while it is applied, and fetching one post's
/// text stays cheap.
const ENTRY_EVENTS: usize = 256;

/// An entry stays within this many bytes, unless one event has more, so that it fits a message of a shared log.
const ENTRY_BYTES: usize = 512 << 10;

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

/// Stamps undated events in the order in which they arrive, whatever this clock or another replica's does.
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

    /// `place` is the event's place in its batch, whose earlier events the ledger lacks.
    fn stamp(&mut self, ledger: &Ledger, event: &mut Event, place: usize, arrival: Time) {
        if event.time().is_some() {
            return;
        }
        let earliest = Time::from_micros(ledger.last_set(event).micros() + 1 + place as i64);
        let time = match event {
            Event::Post(_) => return,
            Event::Link(link) => &mut link.time,
            Event::Profile(profile) => &mut profile.time,
            Event::DeletePost(deletion) => &mut deletion.time,
            Event::Account(account) => &mut account.time,
            Event::Dismiss(dismiss) => &mut dismiss.time,
            Event::Ban(ban) => &mut ban.time,
        };
        self.last_stamp = arrival.max(Time::from_micros(self.last_stamp.micros() + 1));
        *time = Some(self.last_stamp.max(earliest));
    }

    pub fn prepare(&mut self, ledger: &Ledger, events: Vec<Event>, arrival: Time) -> (Vec<Entry>, Receipt) {
        let (mut entries, mut receipt) = (Vec::<Entry>::new(), Receipt::default());
        let (mut subjects, mut bytes) = (HashSet::new(), 0);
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
            self.stamp(ledger, &mut event, place, arrival);
            // An entry never holds two versions of a post, so its position names the version.
            let is_edit = repeated && matches!(event, Event::Post(_));
            let weight = weight(&event);
            bytes += weight;
            match entries
                .last_mut()
                .filter(|entry| entry.events.len() < ENTRY_EVENTS && bytes <= ENTRY_BYTES && !is_edit)
            {
                Some(entry) => entry.events.push(event),
                None => {
                    entries.push(Entry::from(vec![event]));
                    bytes = weight;
                }
            }
        }
        (entries, receipt)
    }
}

/// About the bytes that an event takes in the log.
fn weight(event: &Event) -> usize {
    let total = |names: &[&Option<String>]| names.iter().copied().flatten().map(String::len).sum::<usize>();
    let each = |list: &Option<Vec<String>>| list.iter().flatten().map(|name| name.len() + 2).sum::<usize>();
    match event {
        Event::Post(post) => {
            let Post { lang, repost_of_user, repost_of_post, reply_to_user, reply_to_post, .. } = post;
            let names = total(&[lang, repost_of_user, repost_of_post, reply_to_user, reply_to_post]);
            post.id.len() + post.user.len() + post.text.len() + names + each(&post.tags) + each(&post.mentions)
        }
        Event::Link(link) => link.user.len() + total(&[&link.target, &link.id]),
        Event::Profile(profile) => profile.user.len() + total(&[&profile.handle, &profile.location]),
        // A full entry of these is within the limit, however long their ids.
        Event::DeletePost(_) | Event::Account(_) | Event::Dismiss(_) | Event::Ban(_) => ENTRY_BYTES / ENTRY_EVENTS,
    }
}

/// Makes entries durable, and pairs each with its position. `None` if another writer has appended since `end`, so that
/// only the log knows the order.
pub fn append(
    log: &dyn Log,
    end: Position,
    entries: Vec<Entry>,
    receipt: &mut Receipt,
) -> Result<Option<impl Iterator<Item = (Position, Entry)> + use<>>> {
    receipt.position = if entries.is_empty() { end } else { log.append(&entries)? };
    Ok((receipt.position == end + entries.len() as Position).then(|| (end + 1..).zip(entries)))
}

/// Reads the entries after `position`, and returns the end of the log.
pub fn read_after(log: &dyn Log, position: Position, mut visit: impl FnMut(Position, Entry)) -> Result<Position> {
    let end = log.end()?;
    if end > position {
        log.read(position + 1..=end, &mut |position, entry| {
            visit(position, entry);
            std::ops::ControlFlow::Continue(())
        })?;
    }
    Ok(end.max(position))
}
