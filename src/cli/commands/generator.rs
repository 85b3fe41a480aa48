//! `tagweave generator`

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::Result;
use tagweave::Event;
use tagweave::engine::Archive;
use tagweave::events::{Standing, Visibility};
use tagweave::generator::Options;
use tagweave_generator::cli::GeneratorCommand;

use crate::cli::flags::Data;

pub fn run(command: GeneratorCommand, options: Options) -> Result<()> {
    Ok(match command {
        GeneratorCommand::Prepare(args) => args.run(public_posts(&args.data)?),
        GeneratorCommand::Train(args) => args.run(options),
        GeneratorCommand::Evaluate(args) => args.run(options),
    }?)
}

/// The text and tags of each post that may shape what other users see.
fn public_posts(folder: &Path) -> Result<Vec<(String, Vec<String>)>> {
    let (mut posts, mut hidden) = (Vec::new(), HashSet::new());
    Archive::open(Data { folder: folder.into() }.log()?)?.export(|event| {
        match event {
            Event::Post(post) if post.visibility == Visibility::Public && !post.is_repost() => posts.push(post),
            Event::Profile(profile) if profile.opt_out == Some(true) => hidden.extend([profile.user]),
            Event::Account(account) if account.standing != Standing::Active => hidden.extend([account.user]),
            _ => {}
        }
        ControlFlow::Continue(())
    })?;
    posts.retain(|post| !hidden.contains(&post.user));
    Ok(posts.into_iter().map(|post| (post.text, post.tags.unwrap_or_default())).collect())
}
