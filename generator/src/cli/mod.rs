//! The `generate` and `generator` commands, for a binary to mount.
//!
//! No flag here is called `--threads`, so that the binary can have one for all its commands. It
//! passes that on in [`Options`], with whatever else it sets for every model.

mod generate;

use clap::Args;

pub use self::generate::GenerateArgs;
use crate::{DEFAULT_MODEL, Generator, Options, Precision, Result, Source};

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
        "none" => Err(crate::Error::Input("this command needs a model".into())),
        _ => text.parse(),
    }
}

impl ModelArgs {
    fn load(&self, options: Options) -> Result<Generator> {
        let options = Options { precision: self.precision, progress: true, ..options };
        Generator::load(&self.generator, &options)
    }
}
