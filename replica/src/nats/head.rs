//! The one record that says what the log is made of, and who holds its leases.
//!
//! It changes only by compare-and-set. Since a builder's lease is in the record that it commits to, one that has lost
//! the lease can commit nothing. The record has a stream to itself, because a 2.9 cluster compares the last number of a
//! whole stream atomically, but not that of one key in a bucket.

use std::collections::BTreeMap;
use std::ops::Range;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tagweave_storage::{Error, Position};

use super::stream::Stream;

/// The version of the record, and of the layout of the streams.
const FORMAT: u32 = 1;

const MAX_CONFLICTS: usize = 200;
const AFTER_CONFLICT: Duration = Duration::from_millis(50);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    format: u32,
    pub id: u128,
    /// Where a restored backup ended. Message `n` of the tail is the entry at `offset + n`.
    pub offset: Position,
    pub base: BaseRecord,
    pub snapshot: Option<SnapshotRecord>,
    pub leases: BTreeMap<String, Holder>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BaseRecord {
    /// Greater for a later base.
    pub generation: u64,
    /// It stands for every entry up to here.
    pub through: Position,
    /// Where its pieces and pages lie in their stream.
    pub messages: Range<u64>,
    /// The messages that hold its index, and the CRC-32 of that.
    pub pages: Vec<u64>,
    pub checksum: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SnapshotRecord {
    /// Where its chunks lie in their stream, and the subject that tells them from any others there.
    pub messages: Range<u64>,
    pub subject: String,
    pub checksum: u32,
    pub took: Duration,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Holder {
    /// Random, and new each time that the lease is taken.
    pub id: u64,
    pub renewals: u64,
}

impl Record {
    pub fn new(offset: Position, base: BaseRecord) -> Self {
        Self { format: FORMAT, id: rand::random(), offset, base, ..Self::default() }
    }
}

pub struct Head {
    pub stream: Stream,
    id: u128,
    /// Keeps the threads of one process from spoiling each other's attempts.
    updating: Mutex<()>,
}

impl Head {
    pub fn new(stream: Stream, id: u128) -> Self {
        Self { stream, id, updating: Mutex::default() }
    }

    pub fn read(&self) -> Result<Record, Error> {
        self.revision().map(|(_, record)| record)
    }

    fn revision(&self) -> Result<(u64, Record), Error> {
        let ours = last(&self.stream)?.filter(|(_, record)| record.id == self.id);
        ours.ok_or_else(|| self.stream.damaged("no longer describes the log that this process opened"))
    }

    /// Stores what `change` makes of the record, and returns that. `change` may meet its own result, and must keep it.
    pub fn update(&self, mut change: impl FnMut(&mut Record)) -> Result<Record, Error> {
        let _alone = self.updating.lock();
        for _ in 0..MAX_CONFLICTS {
            let (revision, old) = self.revision()?;
            let mut new = old.clone();
            change(&mut new);
            if new == old || store(&self.stream, revision, &new)? {
                return Ok(new);
            }
            thread::sleep(AFTER_CONFLICT.mul_f64(rand::random()));
        }
        let action = format!("write to the NATS stream {}", self.stream.config.name);
        Err(Error::Remote { action, cause: "other processes keep changing it first".into() })
    }
}

/// The record, if a log has been made.
pub fn find(stream: &Stream) -> Result<Option<Record>, Error> {
    Ok(if stream.info()?.is_some() { last(stream)?.map(|(_, record)| record) } else { None })
}

/// Makes a log with this record, unless another has been made first. Returns the record that stands.
pub fn found(stream: &Stream, record: &Record) -> Result<Record, Error> {
    store(stream, 0, record)?;
    find(stream)?.ok_or_else(|| stream.damaged("has lost its messages"))
}

fn last(stream: &Stream) -> Result<Option<(u64, Record)>, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let Some(message) = stream.last()? else { return Ok(None) };
    let malformed = |cause| stream.damaged(format_args!("has a malformed record: {cause}"));
    match serde_json::from_slice::<Versioned>(&message.payload).map_err(malformed)?.format {
        FORMAT => Ok(Some((message.sequence, serde_json::from_slice(&message.payload).map_err(malformed)?))),
        newer => Err(Error::NewerFormat { what: format!("the log on NATS (format {newer})") }),
    }
}

fn store(stream: &Stream, revision: u64, record: &Record) -> Result<bool, Error> {
    stream.publish_after(revision, serde_json::to_vec(record).expect("a record has only string keys").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_in_format_1_keeps_its_meaning() {
        let stored = concat!(
            r#"{"format":1,"id":340282366920938463463374607431768211455,"offset":7,"#,
            r#""base":{"generation":2,"through":9,"messages":{"start":3,"end":6},"pages":[5],"checksum":11},"#,
            r#""snapshot":{"messages":{"start":1,"end":4},"subject":"s","checksum":13,"took":{"secs":8,"nanos":0}},"#,
            r#""leases":{"builder":{"id":17,"renewals":19}}}"#,
        );
        let record: Record = serde_json::from_str(stored).unwrap();
        assert_eq!((record.id, record.offset, record.base.through), (u128::MAX, 7, 9));
        assert_eq!(serde_json::to_string(&record).unwrap(), stored);
    }
}
