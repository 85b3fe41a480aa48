//! What can go wrong.

/// Why the engine could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request is at fault.
    #[error("{message}")]
    Invalid {
        /// A stable name for the cause.
        code: &'static str,
        /// The cause, and what to do about it.
        message: String,
    },
    /// The log could not be read or written.
    #[error(transparent)]
    Storage(#[from] tagweave_storage::Error),
    /// A ranker could not be trained or run.
    #[error("the ranker failed: {0}")]
    Ranker(#[from] hessboost::error::HessboostError),
    /// The threads for a rebuild could not be started.
    #[error("the rebuild could not start its threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

pub type Result<T> = std::result::Result<T, Error>;
