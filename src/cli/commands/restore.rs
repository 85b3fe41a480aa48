//! `tagweave restore`

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::cli::data::Data;
use crate::cli::print::working;

const EXAMPLES: &str = "\
Examples:
  tagweave restore --data new-data tagweave.backup
  zcat tagweave.backup.gz | tagweave restore --data new-data -
  tagweave backup --data data | tagweave restore --log nats://127.0.0.1:4222 -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The backup; - is standard input
    file: PathBuf,
    #[command(flatten)]
    data: Data,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let backup: Box<dyn Read> = if self.file == Path::new("-") {
            Box::new(io::stdin().lock())
        } else {
            Box::new(File::open(&self.file).with_context(|| format!("could not read {}", self.file.display()))?)
        };
        let place = working("Restoring", || self.data.restore(backup))?;
        tracing::info!("restored into {place}");
        Ok(())
    }
}
