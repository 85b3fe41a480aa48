//! `tagweave evaluate`

use std::process::ExitCode;

use anyhow::Result;

use crate::cli::model::{Download, Model};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    evaluation: tagweave_eval::cli::Args,
    #[command(flatten)]
    model: Model,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        // Every question would skip a generator that has failed, so the evaluation goes without it.
        let generator = self.model.start_generator(None, Download::Wait, None);
        let generator = generator.filter(|generator| generator.service().wait_until_ready().is_ok());
        let (settings, generator) = (self.model.settings(), generator.map(|generator| generator as _));
        let mut out = std::io::stdout().lock();
        let rejected = tagweave_eval::cli::run(self.evaluation, settings, generator, tagweave::now(), &mut out)?;
        Ok(if rejected == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
