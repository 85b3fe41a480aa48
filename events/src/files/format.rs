//! The formats, and how each is recognised.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::x_archive::ASSIGNMENT;
use crate::Rejection;

/// A format that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// tagweave's own events, as JSON Lines or a JSON array
    #[cfg_attr(feature = "cli", value(alias = "jsonl"))]
    Events,
    /// A table with a header, separated by commas, semicolons, tabs or bars
    #[cfg_attr(feature = "cli", value(alias = "csv", alias = "tsv"))]
    Table,
    /// Tweets from X's API v1.1
    XV1,
    /// Tweets from X's API v2 or twarc2
    XV2,
    /// An X account's archive
    XArchive,
    /// The result of an X compliance job on tweets
    XComplianceTweets,
    /// The result of an X compliance job on users
    XComplianceUsers,
    /// Statuses from Mastodon's REST API
    Mastodon,
    /// An ActivityPub outbox, as in a Mastodon account's export
    Outbox,
    /// Frames from Bluesky's Jetstream, in either wire format
    Jetstream,
}

impl Format {
    /// The format of a text that starts so, or `None` for JSON, whose records tell.
    pub(super) fn of_text(head: &[u8]) -> Option<Self> {
        let head = head.trim_ascii_start();
        let inside_arrays = head.iter().find(|&&byte| byte != b'[' && !byte.is_ascii_whitespace());
        // A capture can begin in the middle of a record, and a table's title with a bracket.
        let has_json_line = || memchr::memmem::find(head, b"}\n{\"").is_some();
        if head.starts_with(ASSIGNMENT) {
            Some(Self::XArchive)
        } else if matches!(inside_arrays, None | Some(b'{' | b']')) || has_json_line() {
            None
        } else {
            Some(Self::Table)
        }
    }

    /// The format that a JSON object belongs to, if its keys tell.
    pub(super) fn of_record(json: &str) -> Result<Option<Self>, Rejection> {
        let Ok(object) = serde_json::from_str::<BTreeMap<String, &RawValue>>(json) else {
            return Ok(None);
        };
        let has = |key: &str| object.contains_key(key);
        let any = |keys: &[&str]| keys.iter().copied().any(has);
        let nests = |key: &str| object.get(key).is_some_and(|value| value.get().starts_with('{'));
        // Our own events come first, because they may carry any other field as well.
        let format = if has("user") && !nests("user") && any(&["time", "type"]) {
            Self::Events
        } else if has("time_us") || has("$type") && any(&["payload", "error"]) {
            Self::Jetstream
        } else if has("type") && any(&["actor", "@context"]) {
            Self::Outbox
        } else if nests("account") && any(&["content", "reblog"]) {
            Self::Mastodon
        } else if has("type") {
            return Ok(None);
        } else if any(&["id_str", "statuses"]) || ["user", "delete", "limit"].into_iter().any(nests) {
            Self::XV1
        } else if any(&["data", "meta", "author_id", "edit_history_tweet_ids"]) {
            Self::XV2
        } else if has("action") && has("reason") {
            return Err(Rejection::new(
                "ambiguous_format",
                "this is the result of an X compliance job, which does not say whether its ids \
                 are tweets or users; pass --format x-compliance-tweets or x-compliance-users",
            ));
        } else {
            return Ok(None);
        };
        Ok(Some(format))
    }
}
