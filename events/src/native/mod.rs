//! tagweave's own events: as JSON in both directions, and as the fields that a table also carries.

mod body;
mod fields;
mod read;
mod write;

pub use body::{MAX_EVENTS_PER_BODY, parse_body};
pub(crate) use fields::{Field, Fields, Value};
pub(crate) use read::{from_fields, from_json, whole_number};
