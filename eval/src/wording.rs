//! Names and numbers in sentences.

use serde::Serialize;

use crate::evaluation::Task;

impl Task {
    /// The heading of its part of a report.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Discover => "Discovery",
            Self::Suggest => "Drafts",
            Self::Forecast => "Forecast",
        }
    }
}

/// A task's, protocol's, method's or source's name, as in JSON and on the command line.
pub fn name_of(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|name| Some(name.as_str()?.to_owned())).unwrap_or_default()
}

/// Such as "1 post" and "12,500 posts".
pub fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if count == 1 { "" } else { "s" })
}
