//! `tagweave backup`

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};

use crate::cli::data::Data;
use crate::cli::print::{to_stdout, working};

const EXAMPLES: &str = "\
Examples:
  tagweave backup --data data > tagweave.backup

While `tagweave serve` has the folder, GET /v1/backup gives the same.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    data: Data,
}

impl Args {
    pub fn run(self) -> Result<()> {
        ensure!(!io::stdout().is_terminal(), "a backup is not text; send it to a file with `> tagweave.backup`");
        let log = self.data.open()?.log();
        to_stdout(|out| Ok(working("Writing the backup", || log.backup(out))?))
    }
}
