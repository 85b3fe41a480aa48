//! `tagweave import`

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::FalseyValueParser;
use indicatif::ProgressBar;
use serde::Serialize;
use tagweave::Event;
use tagweave::engine::Archive;
use tagweave::events::{Item, ReadError, ReadOptions, Record, Rejection, input_size, read};

use crate::cli::data::Data;
use crate::cli::flags::Output;
use crate::cli::print::{Table, json_line, printable, progress, to_stdout};

const EXAMPLES: &str = "\
Examples:
  tagweave import --data data posts.csv follows.csv users.csv
  tagweave import --dry-run --column user=Poster export.csv
  zcat day-*.jsonl.gz | tagweave import --data data -";

/// Each batch costs a sync. It ends at this many events, or at this much text.
const BATCH_EVENTS: usize = 16_384;
const BATCH_BYTES: usize = 16 << 20;

/// Rejections of one kind that are printed, so that one fault in every row does not bury the others.
const SHOWN: u64 = 100;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("data", |data| {
    data.help("The data folder, which is created if need be").required_unless_present("dry_run")
}))]
pub struct Args {
    /// Files, archives or folders of events; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    data: Data,
    /// Read and check everything, and store nothing
    #[arg(long, env = "TAGWEAVE_DRY_RUN", value_parser = FalseyValueParser::new())]
    dry_run: bool,
    /// Print every rejected record, not only the first 100 of each kind
    #[arg(long, env = "TAGWEAVE_ALL_REJECTIONS", value_parser = FalseyValueParser::new())]
    all_rejections: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    read: ReadOptions,
}

/// What became of the records, by kind or by reason.
#[derive(Default, Serialize)]
struct Counts {
    accepted: BTreeMap<&'static str, u64>,
    /// Accepted events that the folder held already. A dry run does not look.
    unchanged: Option<u64>,
    skipped: BTreeMap<String, u64>,
    rejected: BTreeMap<&'static str, u64>,
    /// Files that could not be read to their end.
    unreadable: BTreeMap<&'static str, u64>,
}

struct Import {
    archive: Option<Archive>,
    batch: Vec<Event>,
    batch_bytes: usize,
    counts: Counts,
    shown: u64,
    bar: ProgressBar,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        // A slip in a name should not cost an hour's import, nor leave an empty folder.
        for file in self.files.iter().filter(|file| *file != Path::new("-")) {
            file.metadata().with_context(|| format!("could not read {}", file.display()))?;
        }
        let archive = if self.dry_run { None } else { Some(Archive::open(self.data.open_or_create()?.log())?) };
        let mut import = Import {
            archive,
            batch: Vec::new(),
            batch_bytes: 0,
            counts: Counts::default(),
            shown: if self.all_rejections { u64::MAX } else { SHOWN },
            bar: progress("Importing", self.files.iter().map(|file| input_size(file)).sum()),
        };
        for file in &self.files {
            import.file(file, &self.read)?;
        }
        import.store()?;
        import.bar.finish_and_clear();

        let counts = import.counts;
        to_stdout(|out| Ok(if self.output.json { json_line(out, &counts) } else { counts.print(out) }?))?;
        Ok(if counts.rejected.is_empty() && counts.unreadable.is_empty() {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

impl Import {
    /// A file that cannot be read is reported, and the others are still read. A failure to store ends the import.
    fn file(&mut self, file: &Path, options: &ReadOptions) -> Result<()> {
        let before = self.bar.position();
        let outcome = read(file, options, tagweave::now(), |Item { file, line, bytes_read, record }| {
            self.bar.set_position(before + bytes_read);
            match record {
                Record::Event(event) => return self.add(event),
                Record::Skipped(kind) => *self.counts.skipped.entry(kind).or_default() += 1,
                Record::Rejected(rejection) => self.reject(format_args!("{file}:{line}"), &rejection),
            }
            Ok(())
        });
        if let Err(error) = outcome {
            let unreadable = error.downcast::<ReadError>()?;
            *self.counts.unreadable.entry(unreadable.code).or_default() += 1;
            self.report(&format!("error: {unreadable}"));
        }
        Ok(())
    }

    fn add(&mut self, event: Event) -> Result<()> {
        *self.counts.accepted.entry(event.kind()).or_default() += 1;
        if let Event::Post(post) = &event {
            self.batch_bytes += post.text.len();
        }
        self.batch.push(event);
        if self.batch.len() >= BATCH_EVENTS || self.batch_bytes >= BATCH_BYTES { self.store() } else { Ok(()) }
    }

    fn store(&mut self) -> Result<()> {
        let (batch, _) = (std::mem::take(&mut self.batch), std::mem::take(&mut self.batch_bytes));
        let Some(archive) = &mut self.archive else { return Ok(()) };
        let kinds: Vec<_> = batch.iter().map(Event::kind).collect();
        let receipt = archive.add(batch, tagweave::now())?;
        *self.counts.unchanged.get_or_insert(0) += receipt.unchanged as u64;
        // The readers check the same things, so this takes a clock that has been set back meanwhile.
        for (place, rejection) in receipt.rejected {
            self.counts.accepted.entry(kinds[place]).and_modify(|count| *count -= 1);
            self.reject(format_args!("a {}", kinds[place]), &rejection);
        }
        Ok(())
    }

    fn reject(&mut self, place: std::fmt::Arguments, rejection: &Rejection) {
        let count = *self.counts.rejected.entry(rejection.code).and_modify(|count| *count += 1).or_insert(1);
        if count <= self.shown {
            self.report(&format!("{place}: {rejection}"));
        } else if count - 1 == self.shown {
            self.report(&format!("more records have the fault {}; --all-rejections prints them", rejection.code));
        }
    }

    fn report(&self, line: &str) {
        self.bar.suspend(|| writeln!(io::stderr(), "{}", printable(line)).ok());
    }
}

impl Counts {
    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        fn rows<K: ToString>(outcome: &str, counts: &BTreeMap<K, u64>) -> impl Iterator<Item = [String; 3]> {
            counts.iter().map(move |(kind, count)| [outcome.to_owned(), kind.to_string(), count.to_string()])
        }
        let rows = rows("accepted", &self.accepted)
            .chain(rows("skipped", &self.skipped))
            .chain(rows("rejected", &self.rejected))
            .chain(rows("unreadable file", &self.unreadable));
        write!(out, "{}", Table::new(["Outcome", "Kind", ">Count"], rows))?;
        let accepted: u64 = self.accepted.values().sum();
        match self.unchanged {
            Some(unchanged) => writeln!(out, "\nEvents accepted: {accepted}. Of those, already held: {unchanged}."),
            None => writeln!(out, "\nEvents accepted: {accepted}. This was a dry run, so nothing was stored."),
        }
    }
}
