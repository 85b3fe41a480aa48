//! An export made of several files, in a zip or a folder.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;
use zip::result::ZipError;

use super::bytes::{Meter, Stored, Text, ZIP_MAGIC};
use super::sink::{Sink, Stop};
use super::{json, read_text, unknown_format, x_archive};
use crate::{Format, Rejection};

/// The members that are read from a zip that is no network's export.
const DATA_EXTENSIONS: [&str; 6] = [".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".gz"];

pub(super) struct Archive {
    path: PathBuf,
    /// Paths below `path`, with `/` between their parts, in order.
    members: Vec<String>,
    zip: Option<ZipArchive<BufReader<Stored<File>>>>,
}

impl Archive {
    /// The archive at this path, or `None` for any other file.
    pub fn open(path: &Path, meter: &Meter) -> Result<Option<Self>, Stop> {
        if path.is_dir() {
            return Ok(Some(Self::folder(path)?));
        }
        // Looking into a pipe would use up its start.
        if !path.is_file() {
            return Ok(None);
        }
        let (mut file, mut magic) = (File::open(path)?, Vec::new());
        file.by_ref().take(ZIP_MAGIC.len() as u64).read_to_end(&mut magic)?;
        if magic != ZIP_MAGIC {
            return Ok(None);
        }
        let zip = ZipArchive::new(BufReader::new(meter.stored(file))).map_err(damaged)?;
        let names = zip.file_names().flatten().filter(|name| !name.starts_with("__MACOSX/"));
        let mut members: Vec<String> = names.map(Into::into).collect();
        members.sort();
        Ok(Some(Self { path: path.to_owned(), members, zip: Some(zip) }))
    }

    /// The folder that holds this file.
    pub fn beside(file: &Path) -> io::Result<Self> {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
        Self::folder(folder.unwrap_or(Path::new(".")))
    }

    fn folder(path: &Path) -> io::Result<Self> {
        let mut members = Vec::new();
        // X keeps the files that matter under `data`.
        for prefix in ["", "data/"].into_iter().filter(|prefix| path.join(prefix).is_dir()) {
            for entry in path.join(prefix).read_dir()? {
                members.push(format!("{prefix}{}", entry?.file_name().to_string_lossy()));
            }
        }
        members.sort();
        Ok(Self { path: path.to_owned(), members, zip: None })
    }

    /// The members whose file names pass a test.
    pub fn find(&self, test: impl Fn(&str) -> bool) -> Vec<String> {
        let passes = |member: &&String| member.rsplit('/').next().is_some_and(&test);
        self.members.iter().filter(passes).cloned().collect()
    }

    /// Opens a member, and makes it the file that records and failures are placed in.
    pub fn enter(&mut self, member: &str, sink: &mut Sink<'_>) -> Result<Text<'_>, Stop> {
        let path = self.path.join(member);
        sink.enter(&path.to_string_lossy());
        let meter = &sink.meter;
        match &mut self.zip {
            Some(zip) => Text::new(meter.expanded(zip.by_name(member).map_err(damaged)?), meter),
            None => Text::new(meter.stored(File::open(path)?), meter),
        }
    }

    pub fn read(mut self, sink: &mut Sink<'_>) -> Result<(), Stop> {
        if !self.find(x_archive::holds_tweets).is_empty() {
            return x_archive::read(&mut self, sink);
        }
        if !self.find(|name| name == "[Content_Types].xml" || name == "content.xml").is_empty() {
            return Err(unknown_format("this is a spreadsheet; save it as \"CSV UTF-8\""));
        }
        let mut members = self.find(|name| name == "outbox.json");
        if !members.is_empty() {
            self.read_actor(sink)?;
        } else if self.zip.is_some() {
            members = self.find(|name| DATA_EXTENSIONS.iter().any(|end| name.ends_with(end)));
        }
        if members.is_empty() {
            return Err(unknown_format(match self.zip {
                Some(_) => "this zip holds no X archive, Mastodon export, table or JSON",
                None => "this folder is no X archive or Mastodon export; name the files to read",
            }));
        }
        members.iter().try_for_each(|member| read_text(self.enter(member, sink)?, None, sink))
    }

    /// Reads a Mastodon export's `actor.json`, which says whether its owner is discoverable.
    pub fn read_actor(&mut self, sink: &mut Sink<'_>) -> Result<(), Stop> {
        for member in self.find(|name| name == "actor.json") {
            json::read(self.enter(&member, sink)?, Some(Format::Outbox), sink)?;
        }
        Ok(())
    }
}

fn damaged(error: ZipError) -> Stop {
    Rejection::new("unreadable", format!("the zip is damaged or cannot be opened: {error}")).into()
}
