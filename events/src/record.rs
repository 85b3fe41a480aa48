//! What becomes of one record of input.

use serde::Serialize;

use crate::{Event, Time};

/// How many characters of a user's text a message repeats.
const QUOTED_CHARS: usize = 60;

/// The outcome of reading one record.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "nearly every record is an event")]
pub enum Record {
    /// An event to apply.
    Event(Event),
    /// A record of a kind that a recommender has no use for, such as `like`. Safe to print.
    Skipped(String),
    /// A record that cannot be used.
    Rejected(Rejection),
}

impl Record {
    /// A skipped record, whose kind may come from the input.
    pub(crate) fn skipped(kind: &str) -> Self {
        Self::Skipped(printable(kind))
    }

    /// Turns an event that is not valid into its rejection.
    pub(crate) fn validated(self, wall_clock: Time) -> Self {
        match &self {
            Self::Event(event) => event.validate(wall_clock).map_or_else(Self::Rejected, |()| self),
            _ => self,
        }
    }
}

/// Why a record cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Rejection {
    /// A stable name for the cause, such as `future_time`.
    pub code: &'static str,
    /// The cause, and where possible the remedy. Safe to print.
    pub message: String,
}

impl Rejection {
    /// A rejection. Pass any text that came from a user through [`quoted`].
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub(crate) fn missing(field: &str) -> Self {
        Self::new("missing_field", format!("`{field}` is missing or empty"))
    }

    pub(crate) fn not_utf8() -> Self {
        Self::new("bad_encoding", "the record is not valid UTF-8")
    }

    /// Says what is wrong with JSON without repeating it, since it may be private.
    pub(crate) fn json(error: serde_json::Error) -> Self {
        use serde_json::error::Category;
        let place = match (error.line(), error.column()) {
            (0 | 1, column) => format!("column {column}"),
            (line, column) => format!("column {column} of the record's line {line}"),
        };
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
        match (error.classify(), cause.rsplit_once(", expected ")) {
            (Category::Eof, _) => Self::new("bad_json", "the JSON is cut short"),
            (Category::Data, Some((_, expected))) => Self::new("bad_field", format!("expected {expected} at {place}")),
            (Category::Data, None) if cause.starts_with("missing field") => Self::new("missing_field", cause),
            (Category::Data, None) => Self::new("bad_field", format!("{cause} at {place}")),
            _ => Self::new("bad_json", format!("not valid JSON: {cause} at {place}")),
        }
    }
}

/// A user's text for a message: in quotes, cut short, and unable to control a terminal.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", printable(text))
}

fn printable(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", text.split_at(end).0.escape_debug()),
        None => text.escape_debug().to_string(),
    }
}
