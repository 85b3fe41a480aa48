//! The body of a request that sends events.

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::read::from_json;
use crate::{Record, Rejection, Time};

/// The most records in one request.
pub const MAX_EVENTS_PER_BODY: usize = 10_000;

/// Reads JSON Lines, a JSON array or one JSON object, and validates each event.
///
/// Each record comes with its line, or in an array its position, counted from 1. An event without
/// a time keeps `None`. The whole body is refused only if it is a broken array or is too long.
pub fn parse_body(body: &[u8], wall_clock: Time) -> Result<Vec<(u64, Record)>, Rejection> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let records: Vec<(u64, &[u8])> = if body.trim_ascii_start().starts_with(b"[") {
        let items: Vec<&RawValue> = serde_json::from_slice(body).map_err(Rejection::json)?;
        (1..).zip(items.iter().map(|item| item.get().as_bytes())).collect()
    } else if serde_json::from_slice::<IgnoredAny>(body).is_ok() {
        vec![(1, body)]
    } else {
        let lines = (1..).zip(body.split(|&byte| byte == b'\n'));
        lines.filter(|(_, line)| !line.trim_ascii().is_empty()).collect()
    };
    if records.len() > MAX_EVENTS_PER_BODY {
        let count = records.len();
        let message = format!("{count} events in one request; the limit is {MAX_EVENTS_PER_BODY}");
        return Err(Rejection::new("too_many_events", message));
    }
    let read = |json| {
        let json = str::from_utf8(json).map_err(|_| Rejection::not_utf8())?;
        from_json(json, None)
    };
    let outcome = |json| read(json).unwrap_or_else(Record::Rejected).validated(wall_clock);
    Ok(records.into_iter().map(|(line, json)| (line, outcome(json))).collect())
}
