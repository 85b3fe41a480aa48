//! The `evaluate` command.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use tagweave_engine::{Method, Settings, TagWriter};
use tagweave_events::{ReadOptions, Record, Time, read};

use crate::error::{Error, Result};
use crate::evaluation::{Evaluation, Protocol, Task};

/// Measure recall on held-out history, beside the baselines
#[derive(Clone, Debug, clap::Args)]
#[group(id = "evaluate")]
pub struct Args {
    /// Files of events, in any order
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// What to measure
    #[arg(long, env = "TAGWEAVE_TASK", value_delimiter = ',', default_value = "discover,suggest")]
    pub task: Vec<Task>,

    /// What to hold out
    #[arg(long, env = "TAGWEAVE_PROTOCOL", default_value = "period")]
    pub protocol: Protocol,

    /// The methods to score
    #[arg(long, env = "TAGWEAVE_METHOD", value_delimiter = ',', default_value = "learned,community")]
    pub method: Vec<Method>,

    /// Print the results as JSON
    #[arg(long, env = "TAGWEAVE_JSON")]
    pub json: bool,

    #[command(flatten)]
    #[expect(missing_docs, reason = "clap would show it as the command's description")]
    pub read: ReadOptions,
}

/// Runs the command, and returns how many records were rejected. Each is reported on standard error.
pub fn run(
    args: Args,
    settings: Settings,
    generator: Option<Arc<dyn TagWriter>>,
    wall_clock: Time,
    out: &mut dyn Write,
) -> Result<usize> {
    let (mut events, mut rejected) = (Vec::new(), 0);
    for file in &args.files {
        read(file, &args.read, wall_clock, |item| {
            match item.record {
                Record::Event(event) => events.push(event),
                Record::Skipped(_) => {}
                Record::Rejected(cause) => {
                    eprintln!("{}:{}: {cause}", item.file, item.line);
                    rejected += 1;
                }
            }
            Ok::<_, Error>(())
        })?;
    }
    let Args { task: tasks, protocol, method: methods, .. } = args;
    let evaluation = Evaluation { tasks, protocol, methods, settings, generator, ..Evaluation::default() };
    let report = crate::evaluate(events, &evaluation)?;
    if args.json {
        serde_json::to_writer_pretty(&mut *out, &report).map_err(std::io::Error::from)?;
        writeln!(out)?;
    } else {
        write!(out, "{report}")?;
    }
    Ok(rejected)
}
