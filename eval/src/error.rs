//! What can go wrong.

use std::io;
use std::path::{Path, PathBuf};

use tagweave_events::{ReadError, Rejection};

/// Why an evaluation could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The history gives nothing to learn from, or nothing to ask.
    #[error("too little history to evaluate: {0}")]
    TooLittleHistory(String),
    /// The options contradict each other.
    #[error("{0}")]
    Options(&'static str),
    /// An event is not valid.
    #[error("an event is not valid: {0}")]
    Event(#[from] Rejection),
    /// A file of events could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A line of a predictions file cannot be used.
    #[error("{}:{line}: {message}", file.display())]
    Prediction {
        /// The file.
        file: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// The cause, and where possible the remedy.
        message: String,
    },
    /// A file of predictions or a report could not be read or written.
    #[error("{}: {cause}", file.display())]
    File {
        /// The file.
        file: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The results could not be printed.
    #[error("the results could not be written: {0}")]
    Output(#[from] io::Error),
    /// The generator did not answer, so the lists are not those that were asked for.
    #[error("the generator gave no answer; check that its model loads, or evaluate with --generator none")]
    Generator,
    /// One of the paper's classifiers could not be trained.
    #[error("a classifier for the forecast could not be trained: {0}")]
    Classifier(String),
    /// The engine failed.
    #[error(transparent)]
    Engine(#[from] tagweave_engine::Error),
}

impl Error {
    pub(crate) fn in_file(file: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { file: file.into(), cause }
    }
}

pub type Result<T> = std::result::Result<T, Error>;
