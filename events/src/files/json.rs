//! Hands each JSON object of a file to the reader of its format.

use super::bytes::Text;
use super::sink::{Sink, Stop};
use super::split::Splitter;
use crate::{Format, Record, Rejection, jetstream, mastodon, native, x};

/// Reads a file of JSON, and says which format it turned out to be.
pub(super) fn read(text: Text<'_>, mut format: Option<Format>, sink: &mut Sink<'_>) -> Result<Option<Format>, Stop> {
    let mut splitter = Splitter::new(text);
    splitter.enter_member(b"\"orderedItems\"");
    while let Some((line, json)) = splitter.next()? {
        if let (None, Ok(json)) = (format, &json) {
            format = Format::of_record(json)?;
        }
        let (is_unknown, format) = (format.is_none(), format.unwrap_or(Format::Events));
        let records = match json.and_then(|json| records(json, format, sink)) {
            Err(cause) if cause.code == x::NO_POSTS => return Err(cause.into()),
            Err(mut cause) if is_unknown && cause.code == "missing_field" => {
                cause.message += ", or else this JSON is in no format that tagweave reads";
                vec![Record::Rejected(cause)]
            }
            outcome => outcome.unwrap_or_else(|cause| vec![Record::Rejected(cause)]),
        };
        for record in records {
            match format {
                Format::Events => sink.put(line, record)?,
                _ => sink.put_distinct(line, record)?,
            }
        }
    }
    Ok(format)
}

fn records(json: &str, format: Format, sink: &Sink<'_>) -> Result<Vec<Record>, Rejection> {
    match format {
        Format::XV1 => x::v1::read(json),
        Format::XV2 => x::v2::read(json),
        Format::XComplianceTweets => Ok(vec![x::compliance::read_tweet(json)?]),
        Format::XComplianceUsers => Ok(vec![x::compliance::read_user(json)?]),
        Format::Mastodon => mastodon::status::read(json, sink.options.mastodon_ids),
        Format::Outbox => Ok(vec![mastodon::outbox::read(json)?]),
        Format::Jetstream => Ok(vec![jetstream::read(json, sink.wall_clock)?.record]),
        Format::Events | Format::Table | Format::XArchive => {
            Ok(vec![native::from_json(json, sink.options.date_order)?])
        }
    }
}
