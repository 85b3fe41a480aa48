//! Writes the events of any readable files as JSON Lines, and what was not read to standard error.
//!
//! `cargo run --release -p tagweave-events --features cli --example convert -- FILE...`

use std::error::Error;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use clap::Parser;
use tagweave_events::{Item, ReadOptions, Record, Time, read};

#[derive(Parser)]
struct Arguments {
    /// Files, archives or `-`
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: ReadOptions,
}

fn main() -> ExitCode {
    convert(&Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn convert(arguments: &Arguments) -> Result<ExitCode, Box<dyn Error>> {
    let now = Time::from_seconds(SystemTime::UNIX_EPOCH.elapsed()?.as_secs().try_into()?);
    let mut output = BufWriter::new(std::io::stdout().lock());
    let mut status = ExitCode::SUCCESS;
    for path in &arguments.files {
        read(path, &arguments.options, now, |Item { file, line, record, .. }| {
            match record {
                Record::Event(event) => writeln!(output, "{}", serde_json::to_string(&event)?)?,
                Record::Skipped(kind) => eprintln!("{file}:{line}: skipped {kind}"),
                Record::Rejected(cause) => {
                    eprintln!("{file}:{line}: {cause}");
                    status = ExitCode::FAILURE;
                }
            }
            Ok::<_, Box<dyn Error>>(())
        })?;
    }
    output.flush()?;
    Ok(status)
}
