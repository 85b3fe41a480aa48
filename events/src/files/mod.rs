//! Reads files of any known format as a stream of records.

mod archive;
mod bytes;
mod format;
mod json;
mod options;
mod sink;
mod split;
mod table;
mod x_archive;

use std::io::{self, Read};
use std::path::Path;

use archive::Archive;
pub use bytes::MAX_RECORD_BYTES;
use bytes::{Meter, Text};
pub use format::Format;
pub use options::{ColumnMapping, ReadOptions};
use sink::{Sink, Stop};

use crate::{Record, Rejection, Time};

/// One record of a file, and where it stands.
#[derive(Debug)]
pub struct Item<'a> {
    /// The file's name, or `archive.zip/member`. Safe to print.
    pub file: &'a str,
    /// The line on which the record starts, counted from 1.
    pub line: u64,
    /// How much of this input has been read, in bytes as stored. See [`input_size`].
    pub bytes_read: u64,
    /// A validated event, or why there is none. One line can give several records.
    pub record: Record,
}

/// Why a file cannot be read, or read to its end. The records already given stand.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {message}")]
pub struct ReadError {
    /// The file's name. Safe to print.
    pub file: String,
    /// A stable name for the cause, such as `missing_column`.
    pub code: &'static str,
    /// The cause, and where possible the remedy. Safe to print.
    pub message: String,
}

/// Streams the records of a file, an archive or a folder. The path `-` is standard input.
///
/// Events are validated against `wall_clock`. A follow, block or profile without a time gets
/// [`Time::ALWAYS`], and any other keeps `None`. An error from `on_item` ends the reading.
pub fn read<E: From<ReadError>>(
    path: &Path,
    options: &ReadOptions,
    wall_clock: Time,
    on_item: impl FnMut(Item<'_>) -> Result<(), E>,
) -> Result<(), E> {
    if path == Path::new("-") {
        return read_from("standard input", io::stdin().lock(), options, wall_clock, on_item);
    }
    let (name, meter) = (path.to_string_lossy(), Meter::new(input_size(path)));
    sink::run(&name, meter, options, wall_clock, on_item, |sink| {
        if let Some(archive) = Archive::open(path, &sink.meter)? {
            return archive.read(sink);
        }
        let text = Text::new(sink.meter.stored(std::fs::File::open(path)?), &sink.meter)?;
        read_text(text, Some(path), sink)
    })
}

/// Like [`read`], for bytes that are not a file. `name` stands for them in messages.
///
/// ```
/// use tagweave_events::{Event, ReadError, ReadOptions, Record, Time, read_from};
///
/// let table = "Tweet ID;Author;Created At;Text\n1;ada;2024-03-09 14:30;Out for #Birds\n";
/// let (options, now) = (ReadOptions::default(), "2025-01-01T00:00:00Z".parse::<Time>().unwrap());
/// let mut posts = Vec::new();
/// read_from("posts.csv", table.as_bytes(), &options, now, |item| {
///     if let Record::Event(Event::Post(post)) = item.record {
///         posts.push(post);
///     }
///     Ok::<_, ReadError>(())
/// })?;
/// assert_eq!(posts[0].tag_spellings(), ["Birds"]);
/// # Ok::<_, ReadError>(())
/// ```
pub fn read_from<E: From<ReadError>>(
    name: &str,
    mut bytes: impl Read,
    options: &ReadOptions,
    wall_clock: Time,
    on_item: impl FnMut(Item<'_>) -> Result<(), E>,
) -> Result<(), E> {
    sink::run(name, Meter::new(None), options, wall_clock, on_item, |sink| {
        let bytes: &mut dyn Read = &mut bytes;
        read_text(Text::new(sink.meter.stored(bytes), &sink.meter)?, None, sink)
    })
}

/// The most that [`Item::bytes_read`] reaches, where that is known beforehand.
pub fn input_size(path: &Path) -> Option<u64> {
    let metadata = path.metadata().ok().filter(|_| path != Path::new("-"))?;
    metadata.is_file().then_some(metadata.len())
}

/// `path` is where to look for the other files of an export that this one belongs to.
fn read_text(text: Text<'_>, path: Option<&Path>, sink: &mut Sink<'_>) -> Result<(), Stop> {
    match sink.options.format.or_else(|| Format::of_text(&text.head)) {
        Some(Format::Table) => table::read(text, sink),
        Some(Format::XArchive) => x_archive::read_part(text, path, sink),
        format => match (json::read(text, format, sink)?, path) {
            (Some(Format::Outbox), Some(path)) => Archive::beside(path)?.read_actor(sink),
            _ => Ok(()),
        },
    }
}

fn unknown_format(message: impl Into<String>) -> Stop {
    Rejection::new("unknown_format", message).into()
}
