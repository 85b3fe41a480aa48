//! The generator from outside. Ignored tests need the network or the stand-in model.

mod checkpoints;
mod hub;
mod parity;
mod training;

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use tagweave_generator::{Generator, Options, Precision, Result, Source};
use tempfile::TempDir;

const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/tiny-mt5");
const FILES: [&str; 4] = ["config.json", "generation_config.json", "model.safetensors", "tokenizer.json"];

fn options(precision: Precision) -> Options {
    Options { precision, threads: NonZeroUsize::new(1), quantised_cache: None, ..Options::default() }
}

fn load(folder: impl AsRef<Path>, precision: Precision) -> Result<Generator> {
    Generator::load(&Source::Folder(folder.as_ref().into()), &options(precision))
}

fn tiny_file(name: &str) -> PathBuf {
    Path::new(TINY).join(name)
}

fn scratch() -> TempDir {
    TempDir::new().expect("a temporary folder")
}

/// A copy of the tiny model, to change or to break.
fn tiny_copy() -> TempDir {
    let folder = scratch();
    for name in FILES {
        fs::copy(tiny_file(name), folder.path().join(name)).expect("the fixture exists");
    }
    folder
}

/// The message of the error that `result` must be.
fn failure<T>(result: Result<T>) -> String {
    result.err().expect("it should fail").to_string()
}
