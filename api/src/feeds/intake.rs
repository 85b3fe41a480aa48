//! Hands a batch of records to the engine, and counts what became of them.

use std::collections::BTreeMap;

use serde::Serialize;
use tagweave_engine::{Engine, Error};
use tagweave_events::{Record, Rejection};
use tagweave_storage::Cursor;
use utoipa::ToSchema;

use crate::clock;
use crate::service::State;

/// What became of the records in a request.
#[derive(Serialize, ToSchema)]
pub struct EventsReply {
    /// Valid events, which are now durable and applied.
    accepted: usize,
    /// Those of them that changed nothing, such as a second copy.
    unchanged: usize,
    /// Records of kinds that a recommender has no use for, such as likes.
    skipped: usize,
    /// The same by kind, which is where a misspelt `type` shows.
    skipped_kinds: BTreeMap<String, usize>,
    /// The records that could not be used.
    pub rejected: Vec<RejectedRecord>,
    /// The place in the log that covers them. A read with this as `after` reflects them, on any replica.
    position: u64,
}

/// A record that could not be used.
#[derive(Serialize, ToSchema)]
pub struct RejectedRecord {
    /// Its line, or its position in an array, from 1.
    line: u64,
    /// A stable name for the cause.
    pub code: &'static str,
    /// The cause.
    message: String,
}

/// `source` labels the counts. A feed's `cursor` is stored in the same step as its events.
pub fn take_in(
    state: &State,
    engine: &Engine,
    source: &'static str,
    records: impl IntoIterator<Item = (u64, Record)>,
    cursor: Option<Cursor>,
) -> Result<EventsReply, Error> {
    // Otherwise each waiting write would find that out in turn, and slowly.
    if state.following().is_some_and(|following| following.error.is_some()) {
        let (action, cause) = ("store events".into(), "the log is out of reach".into());
        return Err(tagweave_storage::Error::Remote { action, cause }.into());
    }
    let (mut events, mut lines, mut rejected) = (Vec::new(), Vec::new(), Vec::new());
    let mut skipped_kinds = BTreeMap::new();
    for (line, record) in records {
        match record {
            Record::Event(event) => {
                events.push(event);
                lines.push(line);
            }
            Record::Skipped(kind) => *skipped_kinds.entry(kind).or_default() += 1,
            Record::Rejected(rejection) => rejected.push((line, rejection)),
        }
    }
    let receipt = match cursor {
        Some(cursor) => engine.ingest_from_feed(events, cursor, clock::wall()),
        None => engine.ingest(events, clock::wall()),
    }?;
    rejected.extend(receipt.rejected.into_iter().map(|(place, rejection)| (lines[place], rejection)));
    rejected.sort_by_key(|&(line, _)| line);
    let skipped = skipped_kinds.values().sum();
    for (outcome, count) in [("accepted", receipt.accepted), ("skipped", skipped), ("rejected", rejected.len())] {
        state.metrics.count_events(source, outcome, count);
    }
    let rejected =
        rejected.into_iter().map(|(line, Rejection { code, message })| RejectedRecord { line, code, message });
    Ok(EventsReply {
        accepted: receipt.accepted,
        unchanged: receipt.unchanged,
        skipped,
        skipped_kinds,
        rejected: rejected.collect(),
        position: receipt.position,
    })
}
