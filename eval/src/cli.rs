//! The `evaluate` command.

use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use tagweave_engine::{Method, Settings, TagWriter};
use tagweave_events::{ReadOptions, Record, Time, read};

use crate::error::{Error, Result};
use crate::evaluation::{Evaluation, Protocol, Task};
use crate::run::evaluate_sieved;
use crate::sieve::Sieve;
use crate::wording::counted;

const EXAMPLES: &str = "\
Examples:
  tagweave evaluate posts.jsonl follows.csv
  tagweave evaluate posts.jsonl --protocol weekly --task discover,suggest,forecast --report report.html
  tagweave evaluate posts.jsonl --task forecast --generator none
  tagweave evaluate posts.jsonl --method learned --predictions ours.jsonl
  tagweave evaluate posts.jsonl --score theirs.jsonl --no-baselines";

const OUTPUT: &str = "Predictions and reports";

/// Measure recall on held-out history, beside the baselines
#[derive(Clone, Debug, clap::Args)]
#[group(id = "evaluate")]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files of events, in any order; - is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// What to measure, as a list with commas
    #[arg(long, env = "TAGWEAVE_TASK", value_delimiter = ',', default_value = "discover,suggest")]
    pub task: Vec<Task>,

    /// What to hold out
    #[arg(long, env = "TAGWEAVE_PROTOCOL", default_value = "period")]
    pub protocol: Protocol,

    /// How many weeks the weekly protocol holds out
    #[arg(long, env = "TAGWEAVE_WEEKS", value_name = "N", default_value_t = 8, value_parser = 1..=520)]
    pub weeks: i64,

    /// The methods to score, as a list with commas; the first is tested against every other row
    #[arg(
        long,
        env = "TAGWEAVE_METHOD",
        value_delimiter = ',',
        default_value = "learned,community",
        value_parser = PossibleValuesParser::new(["learned", "community"]).try_map(|name| name.parse::<Method>())
    )]
    pub method: Vec<Method>,

    /// The most questions for each task [default: 20000 users, 3000 drafts, 1344 hours]
    #[arg(long, env = "TAGWEAVE_QUESTIONS", value_name = "N")]
    pub questions: Option<NonZero<usize>>,

    /// Leave out the baselines for discovery and drafts
    #[arg(long, env = "TAGWEAVE_NO_BASELINES", value_parser = BoolishValueParser::new())]
    pub no_baselines: bool,

    /// Also train a ranker without each source in turn, which takes minutes
    #[arg(long, env = "TAGWEAVE_ABLATION", value_parser = BoolishValueParser::new())]
    pub ablation: bool,

    /// Print the results as JSON
    #[arg(long, env = "TAGWEAVE_JSON", value_parser = BoolishValueParser::new())]
    pub json: bool,

    /// Also write the results as one HTML page, with plots
    #[arg(long, env = "TAGWEAVE_REPORT", value_name = "FILE", help_heading = OUTPUT)]
    pub report: Option<PathBuf>,

    /// Write each question with the methods' lists, as JSON Lines
    #[arg(long, env = "TAGWEAVE_PREDICTIONS", value_name = "FILE", help_heading = OUTPUT)]
    pub predictions: Option<PathBuf>,

    /// Also score the predictions in this file; give it once for each file
    #[arg(long, env = "TAGWEAVE_SCORE", value_name = "FILE", help_heading = OUTPUT)]
    pub score: Vec<PathBuf>,

    /// Score those files without running tagweave's own methods
    #[arg(
        long,
        env = "TAGWEAVE_SCORE_ONLY",
        value_parser = BoolishValueParser::new(),
        help_heading = OUTPUT
    )]
    pub score_only: bool,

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
    for output in args.report.iter().chain(&args.predictions) {
        check_output(output, args.files.iter().chain(&args.score)).map_err(Error::in_file(output))?;
    }
    let evaluation = Evaluation {
        tasks: distinct(args.task),
        protocol: args.protocol,
        weeks: args.weeks as u32,
        methods: if args.score_only { Vec::new() } else { distinct(args.method) },
        questions: args.questions.map(NonZero::get),
        baselines: !args.no_baselines,
        ablation: args.ablation,
        score: args.score,
        predictions: args.predictions,
        settings,
        generator,
    };
    if args.score_only && evaluation.score.is_empty() {
        return Err(Error::Options("--score-only needs a file of predictions, given with --score"));
    }
    evaluation.check()?;

    let (mut sieve, mut rejected) = (Sieve::new()?, 0);
    for file in &args.files {
        read(file, &args.read, wall_clock, |item| match item.record {
            Record::Event(event) => sieve.add(event),
            Record::Skipped(_) => Ok(()),
            Record::Rejected(cause) => {
                rejected += 1;
                Ok(writeln!(io::stderr(), "{}:{}: {cause}", item.file, item.line)?)
            }
        })?;
    }
    let mut report = evaluate_sieved(sieve, &evaluation)?;
    report.setup.command = command_line();
    if rejected > 0 {
        report.notes.push(format!("the results leave out {}", counted(rejected, "rejected record")));
    }

    // Either result is kept even if the other cannot be written.
    let page = args.report.map(|file| std::fs::write(&file, report.html()).map_err(Error::in_file(&file)));
    if args.json {
        serde_json::to_writer_pretty(&mut *out, &report).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        write!(out, "{report}")?;
    }
    page.transpose()?;
    Ok(rejected)
}

fn distinct<T: PartialEq>(items: Vec<T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// Finds the likely mistakes before the run, which may be long.
fn check_output<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a PathBuf>) -> io::Result<()> {
    let is_output = |input: &PathBuf| input.canonicalize().is_ok_and(|input| Some(input) == output.canonicalize().ok());
    let fault = if output.is_dir() {
        "it is a folder; give the name of a file"
    } else if !std::path::absolute(output)?.parent().is_some_and(Path::is_dir) {
        "its folder does not exist"
    } else if inputs.any(is_output) {
        "it is also an input, and would be overwritten"
    } else {
        return Ok(());
    };
    Err(io::Error::other(fault))
}

fn command_line() -> Option<String> {
    let words: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let quote = |word: &String| {
        let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./,=@:+".contains(c));
        if is_plain { word.clone() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    words
        .iter()
        .any(|word| word == "evaluate")
        .then(|| format!("tagweave {}", words.iter().map(quote).collect::<Vec<_>>().join(" ")))
}
