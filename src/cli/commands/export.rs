//! `tagweave export`

use std::ops::ControlFlow;

use anyhow::Result;
use tagweave::engine::Archive;

use crate::cli::data::Data;
use crate::cli::print::{json_line, to_stdout};

const EXAMPLES: &str = "\
Examples:
  tagweave export --data data | gzip > events.jsonl.gz";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    data: Data,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let archive = Archive::open(self.data.open()?.log())?;
        to_stdout(|out| {
            let mut written = Ok(());
            archive.export(|event| {
                written = json_line(out, &event);
                if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            Ok(written?)
        })
    }
}
