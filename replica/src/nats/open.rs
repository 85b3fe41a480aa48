//! Opening a log, making a new one, and making one from a backup.

use std::io::Read;
use std::sync::Arc;

use parking_lot::Mutex;
use tagweave_storage::{Position, backup};

use super::base::Draft;
use super::head::{self, BaseRecord, Head, Record};
use super::lease::Leases;
use super::news::News;
use super::streams::Streams;
use super::tail::Tail;
use super::{NatsLog, OpenError, Options};

impl NatsLog {
    /// Opens the log, and creates it if need be.
    pub fn open(options: &Options) -> Result<Self, OpenError> {
        let streams = Streams::connect(options)?;
        let record = match head::find(&streams.head)? {
            Some(record) => record,
            None => {
                prepare(&streams)?;
                head::found(&streams.head, &Record::new(0, BaseRecord::default()))?
            }
        };
        Self::of(options, streams, &record)
    }

    /// Opens the log, or fails with [`OpenError::NoLog`].
    pub fn open_existing(options: &Options) -> Result<Self, OpenError> {
        let streams = Streams::connect(options)?;
        let record = head::find(&streams.head)?.ok_or_else(|| OpenError::NoLog(options.address.to_string()))?;
        Self::of(options, streams, &record)
    }

    fn of(options: &Options, streams: Streams, record: &Record) -> Result<Self, OpenError> {
        streams.verify(options)?;
        let head = Arc::new(Head::new(streams.head.clone(), record.id));
        let tail = Tail::new(streams.tail.clone(), record.offset);
        let (end, through) = (tail.end()?, record.base.through);
        if end < through {
            return Err(streams.tail.damaged(format_args!("ends at entry {end}, but once reached {through}")).into());
        }
        Ok(Self {
            id: record.id,
            leases: Leases::new(Arc::clone(&head), options.lease),
            news: News::listen(Arc::clone(&streams.head.link), &options.address.name),
            head,
            tail,
            streams,
            base: Mutex::default(),
            builder: Mutex::default(),
            upkeep: Mutex::default(),
            handled: Mutex::default(),
        })
    }
}

/// Makes a log from what [`Log::backup`](tagweave_storage::Log::backup) wrote, and returns its end.
///
/// It refuses a name that has a log, and makes none from a damaged or cut backup. Positions stay as they were.
pub fn restore(backup: impl Read, options: &Options) -> Result<Position, OpenError> {
    let (streams, occupied) = (Streams::connect(options)?, OpenError::Occupied(options.address.to_string()));
    if head::find(&streams.head)?.is_some() {
        return Err(occupied);
    }
    prepare(&streams)?;
    let mut draft = Draft::new(&streams.base);
    let written = backup::read(backup, |(position, entry)| draft.push(position, &entry));
    let refusal = match written.and_then(|end| draft.finish(1, end)) {
        Ok(base) => {
            let record = Record::new(base.through, base);
            // After an error here the log may stand, so its messages must stay.
            if head::found(&streams.head, &record)?.id == record.id {
                return Ok(record.offset);
            }
            occupied
        }
        Err(cause) => cause.into(),
    };
    if let Err(cause) = streams.base.erase(draft.written.into_iter()) {
        tracing::warn!("what had been copied stays until a log of this name is rebuilt: {cause}");
    }
    Err(refusal)
}

/// Creates the streams, and refuses to start a new log over the entries of one whose head has been deleted.
fn prepare(streams: &Streams) -> Result<(), OpenError> {
    streams.create()?;
    // In this order, entries that a rival has just appended come with its head.
    if streams.tail.span()?.end > 1 && head::find(&streams.head)?.is_none() {
        return Err(streams.head.damaged("is empty, though there are entries").into());
    }
    Ok(())
}
