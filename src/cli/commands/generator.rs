//! `tagweave generator`

use std::path::Path;

use anyhow::Result;
use tagweave::engine::Archive;
use tagweave::generator::Options;
use tagweave_generator::cli::GeneratorCommand;

use crate::cli::data::Data;

pub fn run(command: GeneratorCommand, options: Options) -> Result<()> {
    Ok(match command {
        GeneratorCommand::Prepare(args) => args.run(public_posts(&args.data)?),
        GeneratorCommand::Train(args) => args.run(options),
        GeneratorCommand::Evaluate(args) => args.run(options),
    }?)
}

/// The text and tags of each post that may shape what other users see.
fn public_posts(folder: &Path) -> Result<Vec<(String, Vec<String>)>> {
    let (archive, mut posts) = (Archive::open(Data::in_folder(folder).open()?.log())?, Vec::new());
    archive.public_posts(|post| posts.push((post.text, post.tags.unwrap_or_default())))?;
    Ok(posts)
}
