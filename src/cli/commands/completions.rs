//! `tagweave completions`

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Cli;
use crate::cli::print::to_stdout;

const EXAMPLES: &str = "\
Examples:
  source <(tagweave completions bash)
  tagweave completions fish > ~/.config/fish/completions/tagweave.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<()> {
        // clap_complete panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "tagweave", &mut script);
        to_stdout(|out| Ok(out.write_all(&script)?))
    }
}
