//! Reading, and comparing what was read with JSON that a test spells out.

#![expect(clippy::unwrap_used, reason = "a test's helper fails by panicking")]

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tagweave_events::{Event, Item, Post, ReadError, ReadOptions, Record, Time, read, read_from};

/// 2027-01-01T00:00:00Z, the wall clock of every test.
pub const NOW: Time = Time::from_seconds(1_798_761_600);

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn fixture(name: &str) -> PathBuf {
    in_repository("fixtures/formats").join(name)
}

pub fn fixture_text(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

/// All that came of reading one input.
#[derive(Debug, Default)]
pub struct Outcome {
    pub records: Vec<(u64, Record)>,
    pub bytes_read: u64,
    pub error: Option<ReadError>,
}

impl Outcome {
    pub fn of_file(path: &Path, options: &ReadOptions) -> Self {
        let mut outcome = Self::default();
        outcome.error = read(path, options, NOW, |item| outcome.take(item)).err();
        outcome
    }

    pub fn of_bytes(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Self {
        let mut outcome = Self::default();
        outcome.error = read_from("input", bytes.as_ref(), options, NOW, |item| outcome.take(item)).err();
        outcome
    }

    fn take(&mut self, item: Item<'_>) -> Result<(), ReadError> {
        self.records.push((item.line, item.record));
        self.bytes_read = item.bytes_read;
        Ok(())
    }

    /// The records of an input that was read to its end.
    pub fn json(&self) -> Value {
        assert_eq!(self.error, None);
        as_json(self.records.iter().map(|(_, record)| record))
    }

    /// Each record's line, with its event's type or its rejection's code.
    pub fn summary(&self) -> Vec<(u64, &str)> {
        assert_eq!(self.error, None);
        self.records.iter().map(|(line, record)| (*line, label(record))).collect()
    }

    pub fn posts(&self) -> Vec<&Post> {
        let posts = self.records.iter().filter_map(|(_, record)| match record {
            Record::Event(Event::Post(post)) => Some(post),
            _ => None,
        });
        posts.collect()
    }

    /// The code and message of the file's failure, or else of its first rejection.
    pub fn complaint(&self) -> (&str, &str) {
        let rejections = self.records.iter().filter_map(|(_, record)| match record {
            Record::Rejected(cause) => Some((cause.code, cause.message.as_str())),
            _ => None,
        });
        let failure = self.error.iter().map(|error| (error.code, error.message.as_str()));
        failure.chain(rejections).next().unwrap_or(("none", ""))
    }

    #[track_caller]
    pub fn assert_complaint(&self, code: &str, remedy: &str) {
        let (actual, message) = self.complaint();
        assert!(actual == code && message.contains(remedy), "{actual}: {message}");
    }
}

pub fn file(path: impl AsRef<Path>) -> Outcome {
    Outcome::of_file(path.as_ref(), &ReadOptions::default())
}

pub fn bytes(bytes: impl AsRef<[u8]>) -> Outcome {
    Outcome::of_bytes(bytes, &ReadOptions::default())
}

pub fn label(record: &Record) -> &str {
    match record {
        Record::Event(event) => event.kind(),
        Record::Skipped(_) => "skipped",
        Record::Rejected(cause) => cause.code,
    }
}

pub fn as_json<'a>(records: impl IntoIterator<Item = &'a Record>) -> Value {
    let values = records.into_iter().map(|record| match record {
        Record::Event(event) => json!(event),
        Record::Skipped(kind) => json!({"skipped": kind}),
        Record::Rejected(cause) => json!({"rejected": cause.code}),
    });
    values.collect()
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zipped(members: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A fixture folder's files as a zip's members, under a prefix.
pub fn members(folder: &str, prefix: &str) -> Vec<(String, Vec<u8>)> {
    let member = |entry: std::fs::DirEntry| {
        (format!("{prefix}{}", entry.file_name().display()), std::fs::read(entry.path()).unwrap())
    };
    let mut members: Vec<_> = fixture(folder).read_dir().unwrap().flatten().map(member).collect();
    members.sort();
    members
}

/// Reads bytes by way of a file, as a zip must be.
pub fn saved(bytes: &[u8]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("download");
    std::fs::write(&path, bytes).unwrap();
    file(path)
}
