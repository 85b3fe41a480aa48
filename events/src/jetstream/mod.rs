//! Bluesky's Jetstream, in both of its wire formats.

mod commit;

use commit::Commit;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::outside::parse;
use crate::{Account, Event, Profile, Record, Rejection, Standing, Time, quoted};

pub use commit::JETSTREAM_COLLECTIONS;

/// What one frame from Jetstream holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JetstreamFrame {
    /// A validated event, or why there is none.
    pub record: Record,
    /// The `cursor` parameter that resumes at this frame: `time_us` in v1 and `seq` in v2.
    ///
    /// Resuming is inclusive, and a repeated frame gives the same event.
    pub cursor: Option<u64>,
    /// An error or a notice from the server, such as `ConsumerTooSlow`. Safe to print.
    pub notice: Option<String>,
}

/// A v1 frame, a v2 frame, or the payload of one.
#[derive(Deserialize)]
struct Message<'a> {
    #[serde(rename = "$type", alias = "kind")]
    kind: String,
    #[serde(borrow)]
    payload: Option<Box<Message<'a>>>,
    did: Option<String>,
    time_us: Option<u64>,
    time: Option<Time>,
    seq: Option<u64>,
    /// v1 nests a commit's fields here, and v2 has them in the next four.
    commit: Option<Commit<'a>>,
    operation: Option<String>,
    collection: Option<String>,
    rkey: Option<String>,
    record: Option<&'a RawValue>,
    identity: Option<Identity>,
    account: Option<Status>,
    #[serde(alias = "name")]
    error: Option<String>,
    message: Option<String>,
}

#[derive(Deserialize)]
struct Identity {
    handle: Option<String>,
}

#[derive(Deserialize)]
struct Status {
    active: bool,
    status: Option<String>,
}

/// Reads one text frame of either wire format.
///
/// A frame whose record is unusable still gives its cursor. An error means that the frame is not
/// Jetstream's at all.
pub fn parse_jetstream_frame(frame: &[u8], arrival: Time) -> Result<JetstreamFrame, Rejection> {
    let frame = read(str::from_utf8(frame).map_err(|_| Rejection::not_utf8())?, arrival)?;
    Ok(JetstreamFrame { record: frame.record.validated(arrival), ..frame })
}

pub(crate) fn read(json: &str, arrival: Time) -> Result<JetstreamFrame, Rejection> {
    let mut frame: Message = parse(json)?;
    let message = frame.payload.take().map_or(frame, |payload| *payload);
    let notice = message.error.as_deref().map(|name| match &message.message {
        Some(detail) => format!("{}: {}", quoted(name), quoted(detail)),
        None => quoted(name),
    });
    let cursor = message.time_us.or(message.seq);
    let record = message.into_record(arrival).unwrap_or_else(Record::Rejected);
    Ok(JetstreamFrame { record, cursor, notice })
}

impl Message<'_> {
    fn into_record(self, arrival: Time) -> Result<Record, Rejection> {
        let kind = self.kind.rsplit('#').next().unwrap_or_default();
        if !matches!(kind, "commit" | "identity" | "account") {
            return Ok(Record::skipped(kind));
        }
        // The server's time is the same on every replay, which our own clock is not.
        let witnessed = self.time_us.and_then(|micros| micros.try_into().ok()).map(Time::from_micros);
        let seen = witnessed.or(self.time).ok_or_else(|| Rejection::missing("time"))?.min(arrival);
        let (user, time) = (self.did.ok_or_else(|| Rejection::missing("did"))?, Some(seen));
        Ok(Record::Event(match (kind, self.identity, self.account) {
            ("commit", ..) => {
                let inline = || {
                    let (operation, collection) = (self.operation?, self.collection?);
                    Some(Commit { operation, collection, rkey: self.rkey?, record: self.record })
                };
                let commit = self.commit.or_else(inline);
                return commit.ok_or_else(|| Rejection::missing("commit"))?.read(user, seen);
            }
            (_, Some(Identity { handle: Some(handle) }), _) if handle != "handle.invalid" => {
                Event::Profile(Profile { user, time, handle: Some(handle), ..Profile::default() })
            }
            (_, _, Some(Status { active, status })) => {
                let standing = match status.as_deref() {
                    _ if active => Standing::Active,
                    Some("deleted") => Standing::Deleted,
                    _ => Standing::Suspended,
                };
                Event::Account(Account { user, standing, time })
            }
            _ => return Ok(Record::skipped(kind)),
        }))
    }
}
