//! Where every reader's records go: dated, validated, placed, and handed to the caller.

use std::io;

use rustc_hash::FxHashSet;

use super::bytes::Meter;
use super::{Item, ReadError, ReadOptions};
use crate::{Event, Link, Profile, Record, Rejection, Time};

/// How many authors' profiles are remembered, so that memory stays level.
const REMEMBERED_PROFILES: usize = 50_000;

/// Why reading ends early.
pub(super) enum Stop {
    Failed(Rejection),
    Cancelled,
}

impl From<Rejection> for Stop {
    fn from(cause: Rejection) -> Self {
        Self::Failed(cause)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.downcast().unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => Rejection::new("unreadable", "the file is cut short"),
            _ => Rejection::new("unreadable", error.to_string()),
        }))
    }
}

pub(super) struct Sink<'a> {
    pub options: &'a ReadOptions,
    pub wall_clock: Time,
    pub meter: Meter,
    file: String,
    profiles: FxHashSet<Profile>,
    on_item: &'a mut dyn FnMut(Item<'_>) -> Result<(), Stop>,
}

/// Runs a reader, keeping the caller's error type out of it so that it is compiled once.
pub(super) fn run<E: From<ReadError>>(
    name: &str,
    meter: Meter,
    options: &ReadOptions,
    wall_clock: Time,
    mut on_item: impl FnMut(Item<'_>) -> Result<(), E>,
    reader: impl FnOnce(&mut Sink<'_>) -> Result<(), Stop>,
) -> Result<(), E> {
    let mut outcome = Ok(());
    let on_item = &mut |item: Item<'_>| {
        outcome = on_item(item);
        if outcome.is_ok() { Ok(()) } else { Err(Stop::Cancelled) }
    };
    let (file, profiles) = (printable_path(name), FxHashSet::default());
    let mut sink = Sink { options, wall_clock, meter, file, profiles, on_item };
    match reader(&mut sink) {
        Err(Stop::Failed(Rejection { code, message })) => Err(ReadError { file: sink.file, code, message }.into()),
        Ok(()) | Err(Stop::Cancelled) => outcome,
    }
}

impl Sink<'_> {
    /// Names the file that the next records, or the next failure, come from.
    pub fn enter(&mut self, name: &str) {
        self.file = printable_path(name);
    }

    pub fn put(&mut self, line: u64, mut record: Record) -> Result<(), Stop> {
        if let Record::Event(Event::Link(Link { time, active: true, .. }) | Event::Profile(Profile { time, .. })) =
            &mut record
        {
            time.get_or_insert(Time::ALWAYS);
        }
        let (record, bytes_read) = (record.validated(self.wall_clock), self.meter.bytes_read());
        (self.on_item)(Item { file: &self.file, line, bytes_read, record })
    }

    /// Like `put`, for formats that repeat the author's profile with every post.
    pub fn put_distinct(&mut self, line: u64, record: Record) -> Result<(), Stop> {
        if let Record::Event(Event::Profile(profile @ Profile { time: None, .. })) = &record {
            if self.profiles.contains(profile) {
                return Ok(());
            }
            if self.profiles.len() == REMEMBERED_PROFILES {
                self.profiles.clear();
            }
            self.profiles.insert(profile.clone());
        }
        self.put(line, record)
    }
}

fn printable_path(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}
