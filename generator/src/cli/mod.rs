//! The `generate` and `generator` commands, for a binary to mount.
//!
//! No flag here is called `--threads`, so that the binary can have one for all its commands. It
//! passes that on in [`Options`], with whatever else it sets for every model.

mod generate;
mod tuning;

use std::io::Write;

use clap::Args;
use serde::Serialize;

pub use self::generate::GenerateArgs;
pub use self::tuning::{EvaluateArgs, GeneratorCommand, PrepareArgs, TrainArgs};
use crate::error::AtPath;
use crate::{DEFAULT_MODEL, Error, Generator, Options, Precision, Result, Source};

/// The flags that choose a model to run.
#[derive(Debug, Args)]
struct ModelArgs {
    /// The model: a Hugging Face id[@revision] or a folder
    #[arg(long, env = "TAGWEAVE_GENERATOR", value_name = "MODEL", default_value = DEFAULT_MODEL)]
    #[arg(value_parser = model)]
    generator: Source,
    /// f32 writes the same tokens as transformers; int8 is many times faster
    #[arg(long, env = "TAGWEAVE_PRECISION", value_name = "f32|int8", default_value = "int8")]
    precision: Precision,
}

/// Other commands take `none` for no model, and share the variable.
fn model(text: &str) -> Result<Source> {
    match text {
        "none" => Err(Error::Input("this command needs a model".into())),
        _ => text.parse(),
    }
}

impl ModelArgs {
    fn load(&self, options: Options) -> Result<Generator> {
        let options = Options { precision: self.precision, progress: true, ..options };
        Generator::load(&self.generator, &options)
    }
}

/// The flag that chooses how results are printed.
#[derive(Debug, Args)]
struct Print {
    /// Print JSON instead of a table
    #[arg(long, env = "TAGWEAVE_JSON", value_parser = clap::builder::FalseyValueParser::new())]
    json: bool,
}

impl Print {
    /// Prints a flat record of numbers, in the order of its fields.
    fn figures(&self, record: &impl Serialize) -> Result<()> {
        let mut text = serde_json::to_string(record).map_err(Error::compute)? + "\n";
        if !self.json {
            // A parsed object would sort its keys. No name or number holds a comma or a colon.
            let fields = text.trim_matches(['{', '}', '\n']).split(',');
            let row = |(name, value): (&str, &str)| {
                let fraction = value.parse::<f64>().ok().filter(|_| value.parse::<u64>().is_err());
                let value = fraction.map_or(value.into(), |number| format!("{number:.4}"));
                format!("{:<22}{value:>10}\n", name.trim_matches('"').replace('_', " "))
            };
            text = fields.filter_map(|field| field.split_once(':')).map(row).collect();
        }
        std::io::stdout().write_all(text.as_bytes()).at("standard output")
    }
}
