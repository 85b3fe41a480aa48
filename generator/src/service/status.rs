//! What a service says of itself.

/// How far the model is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum State {
    /// It is being read from disk, which is brief enough for a readiness check to wait on.
    Loading,
    /// It is being downloaded, or loaded after a download.
    Downloading,
    /// It answers.
    Ready,
    /// It could not be had, for this cause. After a network failure the service tries again.
    Failed(String),
}

/// A service at one moment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Status {
    /// How far the model is.
    pub state: State,
    /// Texts that wait for their turn.
    pub queued: usize,
}

/// Why a call got no tags.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    /// The model is being read from disk, and the call has a deadline.
    #[error("the model is loading")]
    Loading,
    /// The model is being downloaded.
    #[error("the model is downloading")]
    Downloading,
    /// The queue is full.
    #[error("the generator is busy")]
    Busy,
    /// The deadline passed.
    #[error("the generator did not answer in time")]
    Late,
    /// The model could not be had, or failed on this text.
    #[error("{0}")]
    Failed(String),
}

impl State {
    pub(super) fn availability(&self) -> Result<(), Unavailable> {
        match self {
            Self::Ready => Ok(()),
            Self::Loading => Err(Unavailable::Loading),
            Self::Downloading => Err(Unavailable::Downloading),
            Self::Failed(cause) => Err(Unavailable::Failed(cause.clone())),
        }
    }
}
