//! The command line: what it takes, and which file runs each command.

mod commands;
mod data;
mod flags;
mod logs;
mod model;
mod print;
mod span;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use commands::*;
pub use print::printable;
use tagweave_generator::cli::{GenerateArgs, GeneratorCommand};

const EXAMPLES: &str = "\
Examples:
  tagweave demo
  tagweave import --data data posts.csv follows.csv
  tagweave recommend --data data ada
  tagweave serve --data data

Results go to standard output, and progress and logs to standard error. The exit status is 0, 1 for a failure or a \
rejected record, or 2 for wrong usage.";

const GENERATE_EXAMPLES: &str = r#"Examples:
  echo '{"text": "Sunset over the harbour"}' | tagweave generate"#;

const GENERATOR_EXAMPLES: &str = "\
Examples:
  tagweave generator prepare --data data --dataset posts
  tagweave generator train --help
  tagweave generator evaluate --dataset posts";

/// Recommends hashtags to the users of a social app
#[derive(Parser)]
#[command(name = "tagweave", version, after_help = EXAMPLES, max_term_width = 120)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,

    /// The most threads that compute at once [default: one for each core]
    #[arg(long, global = true, env = "TAGWEAVE_THREADS", value_name = "N", help_heading = logs::HEADING)]
    threads: Option<NonZeroUsize>,

    #[command(flatten)]
    logs: logs::Logs,
}

#[derive(Subcommand)]
enum Command {
    /// Try it on a simulated community, with no set-up
    Demo(demo::Args),
    /// Add events from files
    Import(import::Args),
    /// Write the events that still hold, as JSON Lines
    Export(export::Args),
    /// List tags that a user has not used
    Recommend(recommend::Args),
    /// List tags for a draft, the user's own included
    Suggest(suggest::Args),
    /// Write every user's recommendations, as JSON Lines or CSV
    Batch(batch::Args),
    /// List what is rising, or is about to
    Trends(trends::Args),
    /// List the communities, or export their members, topics or graph
    Communities(communities::Args),
    /// Run the HTTP service
    Serve(serve::Args),
    /// Measure recall on held-out history, beside the baselines
    Evaluate(evaluate::Args),
    /// Run mT5 alone, from JSON Lines on standard input
    #[command(after_help = GENERATE_EXAMPLES)]
    Generate(GenerateArgs),
    /// Fine-tune mT5 on your own posts
    #[command(subcommand, after_help = GENERATOR_EXAMPLES)]
    Generator(GeneratorCommand),
    /// Rebuild the model now, and erase what has been deleted
    Rebuild(rebuild::Args),
    /// Write a backup to standard output
    Backup(backup::Args),
    /// Make a new data folder, or a new log on NATS, from a backup
    Restore(restore::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        self.logs.start();
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global()?;
        }
        match self.command {
            Command::Import(args) => return args.run(),
            Command::Evaluate(args) => return args.run(),
            Command::Demo(args) => args.run(),
            Command::Export(args) => args.run(),
            Command::Recommend(args) => args.run(),
            Command::Suggest(args) => args.run(),
            Command::Batch(args) => args.run(),
            Command::Trends(args) => args.run(),
            Command::Communities(args) => args.run(),
            Command::Serve(args) => args.run(),
            Command::Generate(args) => Ok(args.run(tuning_options(self.threads))?),
            Command::Generator(command) => generator::run(command, tuning_options(self.threads)),
            Command::Rebuild(args) => args.run(),
            Command::Backup(args) => args.run(),
            Command::Restore(args) => args.run(),
            Command::Completions(args) => args.run(),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

fn tuning_options(threads: Option<NonZeroUsize>) -> tagweave::generator::Options {
    tagweave::generator::Options { threads, ..Default::default() }
}
