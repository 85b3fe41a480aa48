//! What can go wrong, in words that name the cause.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be fetched, loaded, run or trained.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument or a line of input is wrong.
    #[error("{0}")]
    Input(String),
    /// The hub could not be reached or a transfer broke off. Trying again may work.
    #[error("cannot download {model}: {cause}")]
    Network {
        /// The model's hub id.
        model: String,
        /// What happened.
        cause: String,
    },
    /// The hub does not give out this model, or may not be asked.
    #[error("cannot download {model}: {cause}")]
    Refused {
        /// The model's hub id.
        model: String,
        /// What the hub said, and what to do about it.
        cause: String,
    },
    /// A checkpoint is broken, partial or of a kind that is not supported.
    #[error("{}: {cause}", path.display())]
    Checkpoint {
        /// The file or folder at fault.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The computation failed.
    #[error("the model failed: {0}")]
    Compute(String),
}

impl Error {
    pub(crate) fn checkpoint(path: &Path, cause: impl Display) -> Self {
        Self::Checkpoint { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn compute(cause: impl Display) -> Self {
        Self::Compute(cause.to_string())
    }
}

impl From<candle_core::Error> for Error {
    fn from(cause: candle_core::Error) -> Self {
        Self::compute(cause)
    }
}

/// Names the file in an I/O error.
pub(crate) trait AtPath<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> AtPath<T> for std::io::Result<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.as_ref().to_owned(), cause })
    }
}
